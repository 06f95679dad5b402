"""Edits and panels that could change, or contradict, what a network with formulas says."""

import pytest

import beliefnet as bn
from beliefnet.model.renaming import renamed, with_renamed_parameter
from beliefnet.workspace.edit_history import EditHistory
from beliefnet.workspace.explanation_panel import explanation_panel
from beliefnet.workspace.work import Work


def test_a_state_that_is_matched_by_name_is_not_renamed_alone():
    alike = [bn.Chance(name, ["lo", "hi"], table=[0.3, 0.7]) for name in "AB"]
    network = bn.Network([*alike, bn.Chance("Same", formula="A == B")])
    with pytest.raises(bn.NetworkError, match="Same compares A with B"):
        renamed(network, {}, {"A": {"lo": "low"}})
    both = bn.Network(renamed(network, {"A": "C"}, {name: {"lo": "low"} for name in "AB"}))
    assert bn.beliefs(both)["Same"]["yes"] == pytest.approx(0.58)


def test_a_new_name_does_not_take_a_constants_place():
    network = bn.Network([bn.Parameter("r", 2), bn.Parameter("k", "r * pi"), bn.Utility("U", table="k")])
    with pytest.raises(bn.NetworkError, match="k uses the constant pi"):
        with_renamed_parameter(network, "r", "pi")


def test_the_ledger_ends_at_the_averaged_belief():
    network = bn.Network([bn.Parameter("p", "beta(2, 5)"), bn.Chance("A", table="p"), bn.Chance("B", table="p")])
    history = EditHistory(Work.on(network, {"B": "yes"}))
    panel = explanation_panel(history.work)
    assert (panel["hypothesis"], panel["posterior"]["belief"]) == (("A", "yes"), "37.5%")
    assert [step["belief"] for step in panel["steps"]] == ["37.5%"]
