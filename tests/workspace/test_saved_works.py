import sqlite3
import threading
import warnings

import pytest

import beliefnet as bn
from beliefnet.workspace import actions, uploads_and_downloads, warning_capture
from beliefnet.workspace.saved_works import SavedWorks
from beliefnet.workspace.store import Store


def click(number, node="Rain"):
    return {"number": number, "name": "toggle", "arguments": {"node": node, "state": "yes"}}


def test_work_is_found_again_by_its_owner_alone(tmp_path):
    saved_works = SavedWorks(Store(tmp_path), "mine")
    work_id = saved_works.add(bn.load("sprinkler"), "lawn")
    saved_works.history(work_id).receive("page", [click(1)])
    saved_works.history(work_id).change(actions.add_node, "Dew", "chance")
    work = SavedWorks(Store(tmp_path), "mine").history(work_id).work
    assert (work.inference.evidence, list(work.draft.marks)) == ({"Rain": "yes"}, ["Dew"])
    stranger = SavedWorks(Store(tmp_path), "theirs")
    assert not stranger.summaries()
    with pytest.raises(bn.FileError):
        stranger.history(work_id)


def test_an_action_sent_again_is_applied_once_even_after_a_restart(tmp_path):
    saved_works = SavedWorks(Store(tmp_path), "mine")
    work_id = saved_works.add(bn.load("sprinkler"), "lawn")
    saved_works.history(work_id).receive("page", [click(1)])
    history = SavedWorks(Store(tmp_path), "mine").history(work_id)
    refusals = history.receive("page", [click(1), click(2, "Hail"), click(3, "WetGrass")])
    assert list(history.work.inference.evidence) == ["Rain", "WetGrass"]
    assert list(refusals) == [2]


def test_two_servers_do_not_overwrite_each_other(tmp_path):
    first, second = (SavedWorks(Store(tmp_path), "mine") for _ in range(2))
    work_id = first.add(bn.load("sprinkler"), "lawn")
    second.history(work_id).change(actions.toggle, "Rain", "yes")
    first.history(work_id).change(actions.toggle, "WetGrass", "yes")
    assert list(second.history(work_id).work.inference.evidence) == ["Rain", "WetGrass"]


def test_opening_an_example_again_never_replaces_an_edited_copy(tmp_path):
    saved_works, network = SavedWorks(Store(tmp_path), "mine"), bn.load("sprinkler")
    first = saved_works.add(network, "lawn", "sprinkler")
    assert saved_works.add(network, "lawn", "sprinkler") == first
    saved_works.history(first).change(actions.delete_node, "Rain")
    assert saved_works.add(network, "lawn", "sprinkler") != first
    assert sorted(summary["nodes"] for summary in saved_works.summaries().values()) == [2, 3]


def test_a_restart_opens_the_last_work_unless_it_names_another_network(tmp_path):
    def start(example):
        saved_works = SavedWorks(Store(tmp_path), "mine")
        work_id = saved_works.resume(example, example, lambda: bn.load(example), named=True, insist=False)
        return saved_works, saved_works.name(work_id)

    saved_works, _ = start("sprinkler")
    saved_works.remember("open", saved_works.add(None, "mine"))
    assert [start(example)[1] for example in ("sprinkler", "faculty")] == ["mine", "faculty"]
    assert len(saved_works.summaries()) == 3


def test_a_change_that_cannot_be_saved_is_refused(tmp_path):
    saved_works = SavedWorks(Store(tmp_path), "mine")
    history = saved_works.history(saved_works.add(bn.load("sprinkler"), "lawn"))
    with sqlite3.connect(tmp_path / "work.sqlite") as other:
        other.execute("CREATE TRIGGER full BEFORE INSERT ON records BEGIN SELECT RAISE(FAIL, 'disk full'); END")
    with pytest.raises(bn.FileError, match="disk full"):
        history.change(actions.toggle, "Rain", "yes")
    assert not history.work.inference.evidence


def test_a_store_from_a_later_release_is_left_alone(tmp_path):
    sqlite3.connect(tmp_path / "work.sqlite").execute("PRAGMA user_version = 3")
    with pytest.raises(bn.FileError, match="newer"):
        Store(tmp_path)


def test_a_network_past_the_limit_is_refused(tmp_path):
    network = bn.Network(bn.Chance(f"n{number}", table=0.5) for number in range(2001))
    with pytest.raises(bn.TooLargeError, match="2,000 nodes"):
        SavedWorks(Store(tmp_path), "mine").add(network, "wide")


def test_an_upload_is_named_as_the_visitor_named_it():
    with pytest.raises(bn.FileError, match=r"^\.\./my cases\.csv: no row"):
        uploads_and_downloads.read_upload("../my cases.csv", b"a,b\n1,2\n", lambda path: bn.read_cases(path, ["Rain"]))


def test_a_warning_reaches_only_the_visitor_who_caused_it():
    theirs = []

    def other_visitor():
        with warning_capture.capturing_warnings() as notes:
            warnings.warn("theirs", bn.ConversionWarning, stacklevel=1)
        theirs.extend(notes)

    with warnings.catch_warnings():
        warning_capture.route_warnings()
        with warning_capture.capturing_warnings() as mine:
            (thread := threading.Thread(target=other_visitor)).start()
            thread.join()
            warnings.warn("mine", bn.ConversionWarning, stacklevel=1)
    assert (mine, theirs) == (["mine"], ["theirs"])
