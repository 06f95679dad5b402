"""States that are numbers or intervals keep their meaning wherever a network goes."""

import math
import pickle

import numpy as np
import pytest

import beliefnet as bn
from beliefnet import judgement
from beliefnet.formats.files import load_bytes, to_bytes
from beliefnet.workspace.edit_history import EditHistory
from beliefnet.workspace.python_script import as_python
from beliefnet.workspace.work import Work
from tests.formats.test_other_programs import HUGIN, NETICA, read
from tests.workspace.test_editing import do

pytestmark = pytest.mark.filterwarnings("ignore::beliefnet.ConversionWarning")
SIZES = bn.Interval(-math.inf, 0), bn.Interval(0, 0.1 + 0.2), bn.Interval(0.1 + 0.2, math.inf)
NET = bn.Network(
    [
        bn.Chance("Size", SIZES, table=[0.2, 0.3, 0.5]),
        bn.Chance("Count", [1, 2.5, 40], ["Size"], dict.fromkeys(SIZES, (0.1, 0.2, 0.7))),
        bn.Chance("Age", ["old", "young"], table=0.5, values={"young": "0 to 18", "old": bn.Interval(65, 120)}),
        bn.Chance("Switch", ["on", "off"], table=0.5, values=[1, 0]),
        bn.Chance("Gaps", [bn.Interval(0, 1), bn.Interval(2, 2)], table=0.5),
        bn.Chance("Label", ["1", "2"], table=0.5),
    ]
)


def test_names_are_text_and_values_are_kept():
    assert (NET["Size"].states, NET["Size"].values) == (("below 0", "0 to 0.3", "above 0.3"), SIZES)
    assert (NET["Count"].states, NET["Count"].values) == (("1", "2.5", "40"), (1, 2.5, 40))
    assert NET["Age"].values == (bn.Interval(65, 120), bn.Interval(0, 18))
    assert bn.Decision("Order", np.arange(40, 61, 10)).values == (40, 50, 60)


@pytest.mark.parametrize("states", [["1", "2"], [True, False], [0, "more"], [0, math.nan]])
def test_anything_else_is_a_label(states):
    assert bn.Decision("D", states).values is None


@pytest.mark.parametrize(
    ("states", "values", "message"),
    [
        ([bn.Interval(0, 2), bn.Interval(1, 3)], None, "'0 to 2' and '1 to 3' overlap"),
        ([bn.Interval(0, 2), "more"], None, "all must be"),
        (["a", "b"], [1, "2 to 3"], "all numbers or all intervals"),
        (["a", "b"], [1], "one value for each of a and b"),
        (["a", "b"], [1, "big"], "neither a number nor an interval"),
        (["a", "b"], ["0 to 1", "3 to 2"], "not from 3 to 2"),
    ],
)
def test_refusals(states, values, message):
    with pytest.raises(bn.NetworkError, match=f"D: .*{message}"):
        bn.Decision("D", states, values=values)


def test_evidence_names_an_interval_or_a_number_in_it():
    assert bn.beliefs(NET, {"Size": SIZES[1], "Count": 40.0})["Size"]["0 to 0.3"] == 1
    assert bn.beliefs(NET, {"Size": 0.1})["Size"]["0 to 0.3"] == 1
    with pytest.raises(bn.EvidenceError, match=r"Evidence on Age: none of its states.* is 30"):
        bn.beliefs(NET, {"Age": "30"})


@pytest.mark.parametrize("name", ["net.toml", "net.net", "net.xdsl", "net.bif", "net.xml"])
def test_files_keep_them(name):
    assert load_bytes(to_bytes(NET, name), name) == NET


def test_copies_and_scripts_keep_them():
    assert pickle.loads(pickle.dumps(NET)) == bn.from_networkx(bn.to_networkx(NET)) == NET
    script = {}
    exec(as_python(Work.on(NET), "net.toml"), script)
    assert script["net"] == NET


def test_they_are_typed_in_toml():
    text = b"""decision.Order.options = [40, 50]
    chance.Size = { values = ["0 to 10", "Above 10"], table = 0.5 }"""
    net = load_bytes(text, "net.toml")
    assert (net["Order"].values, net["Size"].states) == ((40, 50), ("0 to 10", "above 10"))
    assert b"options = [40, 50]" in to_bytes(net, "net.toml")


def test_hugin_and_netica_give_one_form():
    for text, suffix in [(HUGIN, ".net"), (NETICA, ".dne")]:
        assert read(text, suffix)[0]["B"].values == (bn.Interval(0, 5), bn.Interval(5, math.inf))
    falling, _ = read(NETICA.replace("(0, 5, INFINITY)", "(9, 5, 0)"), ".dne")
    assert falling["B"].states == ("5 to 9", "0 to 5")
    assert read(NETICA.replace("numcases", "levels = (1, 0); numcases"), ".dne")[0]["C"].values == (1, 0)
    numbered = HUGIN.replace('label = "Élan";', "subtype = number; state_values = (1 50);")
    assert read(numbered, ".net")[0]["A"].values == (1, 50)


def test_a_judgement_that_is_cut_gives_that_form_too():
    node = judgement.as_node("Size", judgement.normal(0, 1), cuts=[0, 0.1 + 0.2])
    assert (node.states, node.values) == (NET["Size"].states, SIZES)


def test_hugins_own_fields_hold_those_that_rise(tmp_path):
    import pyagrum

    waits = bn.Interval(0, 0.1 + 0.2), bn.Interval(0.1 + 0.2, math.inf)
    text = to_bytes(NET.replace(bn.Chance("Wait", waits, table=0.5)), "net.net").decode().split("% beliefnet")[0]
    held = {node.name: node.values for node in read(text, ".net")[0].nodes if node.values}
    assert held == {"Count": (1, 2.5, 40), "Wait": waits}
    (tmp_path / "net.net").write_text(text)
    assert pyagrum.loadBN(str(tmp_path / "net.net")).size() == 7


@pytest.mark.parametrize(
    ("action", "node", "arguments", "values"),
    [
        ("rename_state", "Count", {"state": "40", "name": "many"}, (1, 2.5, 40)),
        ("rename_state", "Count", {"state": "40", "name": "45"}, (1, 2.5, 45)),
        ("rename_state", "Switch", {"state": "on", "name": "5"}, (1, 0)),
        ("rename_state", "Size", {"state": "above 0.3", "name": "1 to 9"}, (*SIZES[:2], bn.Interval(1, 9))),
        ("add_state", "Count", {"name": "50"}, (1, 2.5, 40, 50)),
        ("delete_state", "Size", {"state": "0 to 0.3"}, SIZES[::2]),
        ("mark_observable", "Size", {"observable": True}, SIZES),
    ],
)
def test_edits_keep_them(action, node, arguments, values):
    history = EditHistory(Work.on(NET))
    do(history, action, node=node, **arguments)
    assert history.work.draft.network[node].values == values


def test_a_new_state_with_no_value_moves_the_others_to_the_note():
    history = EditHistory(Work.on(NET))
    do(history, "add_state", node="Switch", name="broken")
    switch = history.work.draft.network["Switch"]
    assert (switch.values, switch.note) == (None, "on: 1\noff: 0")


@pytest.mark.parametrize("typed", ["1,050", "> 1,050"])
def test_a_comma_that_could_mark_thousands_is_named(typed):
    mass = bn.Chance("Mass", [bn.Interval(0, 2), bn.Interval(2, 2000)], table=0.5)
    for node in (mass, bn.Quantity("Mass", cuts=[0, 2, 2000], table=[0.5, 0.5])):
        with pytest.raises(bn.EvidenceError, match="could mark thousands or decimals"):
            bn.Network([node]).findings({"Mass": typed})
