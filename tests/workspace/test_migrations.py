"""A store as the first release wrote it, beside the answers that it then gave."""

import ast
import base64
import hashlib
import json
import sqlite3
from functools import partial
from pathlib import Path

import pytest

import beliefnet as bn
from beliefnet import workshop
from beliefnet.dialogues import eliciting
from beliefnet.dialogues.interview import Replay
from beliefnet.workshop.answers import Answers
from beliefnet.workshop.own_belief import BELIEF, own_belief
from beliefnet.workspace import actions, panels, work_summaries
from beliefnet.workspace.note_keys import cuts_key, file_key
from beliefnet.workspace.saved_works import SavedWorks
from beliefnet.workspace.store import Store

RELEASED = json.loads(Path(__file__).with_name("store_format_1.json").read_bytes())
RECORDS = RELEASED["records"]
IDS = {card["name"]: key.removeprefix("card/") for key, card in RECORDS.items() if key.startswith("card/")}


@pytest.fixture
def reopen(tmp_path):
    rows = [(hashlib.sha256(b"mine").hexdigest(), key, json.dumps(value)) for key, value in RECORDS.items()]
    with sqlite3.connect(tmp_path / "work.sqlite") as file:
        file.executescript(
            "PRAGMA user_version = 1; CREATE TABLE records (owner, key, value, PRIMARY KEY (owner, key))"
        )
        file.executemany("INSERT INTO records VALUES (?, ?, ?)", rows)
    return lambda: SavedWorks(Store(tmp_path), "mine")


@pytest.mark.parametrize("name", IDS)
def test_a_work_opens_as_it_was_left_and_is_saved_so_again(reopen, name):
    work_id = IDS[name]
    draft, rest = (RECORDS[f"{part}/{work_id}"] for part in ("sketch", "rest"))
    for _ in range(2):
        history = reopen().history(work_id)
        work = history.work
        saved = json.loads(json.dumps(work.rest_as_data()))
        for key in ("evidence", "do", "hypothesis", "positions"):
            assert saved[key] == rest[key]
        assert rest["focus"].items() <= saved["focus"].items()
        assert work.draft_as_data()["marks"] == draft["marks"]
        for node, belief in RELEASED["beliefs"][work_id].items():
            assert list(work.inference.beliefs[node].values()) == pytest.approx(belief)
        json.dumps(panels.canvas(history), allow_nan=False)
        history.change(actions.describe_network, title="Saved again")


def test_costs_scenarios_notes_and_a_budget_are_there(reopen):
    saved = reopen()
    assert [each.partition(" (")[0] for each in work_summaries.labels(saved.summaries()).values()] == [
        "new",
        "draft",
        'lawn: My "lawn"',
        "oil: The oil wildcatter",
    ]
    oil, lawn = saved.history(IDS["oil"]).work, saved.history(saved.recall("open")).work
    assert (oil.costs, oil.settings.budget) == ({"Seismic": 7.5}, "9")
    scenarios = oil.draft.network.scenarios
    assert [each["Oil"] for each in scenarios.values()] == [bn.RuledOut(["soaking"]), bn.Likelihood((1, 2, 4))]
    rain = lawn.draft.network["Rain"]
    assert (rain.label, rain.note, rain.sample_size) == ("Did it *rain*?", "Two\nlines", 8)
    draft = saved.history(IDS["draft"])
    draft.receive("page", [{"number": 1, "name": "toggle", "arguments": {"node": "a + b", "state": "yes"}}])
    assert "a + b" in draft.work.inference.evidence  # the release had applied that click already


def test_a_sheet_and_cuts_go_with_what_they_were_typed_for(reopen):
    saved = reopen()
    upload = file_key("cases", hashlib.sha256(base64.b64decode(saved.recall("cases")[1])).hexdigest())
    assert (saved.recall(f"{upload}/sheet"), saved.recall(cuts_key("elicit/rainfall"))) == ("Mine", "15; 30")


def test_each_dialogue_comes_to_the_same_judgement(reopen):
    saved = reopen()
    for key, expected in RELEASED["judgements"].items():
        _, method, about, states = key.split("/")
        dialogue = partial(eliciting.elicit, method=method, about=about, states=ast.literal_eval(states))
        judged = Replay.of(dialogue, saved.recall(key)).result
        found = vars(judged) if method == "risk" else judged.to_dict()
        for name, value in expected.items():
            assert found[name] == pytest.approx(value), key
    own = Replay.of(own_belief, saved.recall("workshop/belief")).result
    assert bn.beliefs(own.network, own.evidence)[BELIEF]["true"] == pytest.approx(9 / 41)  # 1:4 × 9:8


def test_every_guess_is_marked_against_the_same_answer(reopen):
    saved = reopen()
    answers = Answers.from_dict(saved.recall("workshop/answers"))
    names = {None: (), 2: ["explaining_away"]}
    marks = answers.marks_under_every_seed(lambda seed: workshop.exercises(names[seed], seed=seed))
    assert [each.answer for each in marks] == pytest.approx(RELEASED["answers"])
    (exercise,) = workshop.exercises([saved.recall("workshop/exercise")], seed=saved.recall("workshop/seed/None"))
    assert saved.recall(f"workshop/{exercise.name}/{exercise.version}") == 1
