"""Switching values over time, among many parameters, and between the values that a tornado first tries."""

import pytest

import beliefnet as bn
from beliefnet.analysis.recommendation import Recommendation
from beliefnet.analysis.sensitivity import advice, advice_over_time
from beliefnet.analysis.sensitivity.point_based import PointBasedController


def machine(steps: int) -> bn.Network:
    """Each step's part is bad with chance 0.2. Using a bad one loses 100, and a spare 30, so a look is worth 14."""
    nodes = [
        bn.Chance("Bad", table=0.2),
        bn.Chance("Look", parents=["Bad"], table={"yes": 1, "no": 0}, cost="price"),
        bn.Decision("Swap"),
        bn.Utility("Loss", ["Swap", "Bad"], [[-30, -30], [-100, 0]]),
    ]
    return bn.Network([bn.Parameter("price", 2), bn.TimeSlices(steps, nodes)])


@pytest.mark.parametrize("is_point_based", [False, True])
def test_the_cost_at_which_a_repeated_test_stops_paying(monkeypatch, is_point_based):
    monkeypatch.setattr(advice, "MOST_WORK", 0.001)
    monkeypatch.setattr(advice_over_time, "MOST_WORK_EXACTLY", 0 if is_point_based else 1)
    found = bn.sensitivity(machine(2))
    (change,) = found.changes
    assert (change.to, str(change.then)) == (pytest.approx(14, abs=1e-3), "choose Swap[0] = no")
    assert (found.value, found.is_point_based) == (pytest.approx(-16), is_point_based)
    assert found.unchecked_in == ["Bad", "Loss"]


def test_a_point_based_strategy_is_worth_what_the_exact_one_is():
    exact = Recommendation(bn.load("bridge")).problem.offer.controller
    assert PointBasedController(exact.model, 32).worth == pytest.approx(exact.worth, rel=1e-6)


def test_a_number_that_turns_the_advice_is_searched_before_those_that_do_not(monkeypatch):
    monkeypatch.setattr(advice, "MOST_WORK", 0.04)
    idle = [bn.Parameter(name, 1, range=(0.9, 1.1)) for name in "abc"]
    payoff = bn.Utility("U", formula="(Buy == 'yes') * (a + b + c - price)")
    found = bn.sensitivity(bn.Network([*idle, bn.Parameter("price", 2, range=(1, 5)), bn.Decision("Buy"), payoff]))
    assert found.unchecked
    assert [(each.parameter.node, each.to) for each in found.changes] == [("price", 3)]


def test_a_parameter_takes_along_those_that_are_drawn_around_it():
    parameters = [bn.Parameter("a", "normal(1, 1)"), bn.Parameter("b", "normal(2 * a, 1)")]
    net = bn.Network([*parameters, bn.Decision("Go"), bn.Utility("U", formula="(Go == 'yes') * (b - a)")])
    found = bn.sensitivity(net)
    assert (found.change("a").to, found.change("a").moves_too) == (pytest.approx(0, abs=0.01), ("b",))
    assert "a is not moved alone: b is defined from it" in repr(found)


@pytest.mark.parametrize("noise", [0, "normal(0, 0.001)"])
def test_a_tornado_finds_an_option_that_is_best_only_briefly(noise):
    parameters = [bn.Parameter("x", 50, range=(0, 100)), bn.Parameter("e", noise)]
    payoff = bn.Utility("U", formula="(D == 'yes') * (5 - abs(x - 31) + e)")
    (bar,) = bn.tornado(bn.Network([*parameters, bn.Decision("D"), payoff]), parameters=["x"], draws=256).bars
    assert [each.value for each in bar.switches] == pytest.approx([26, 36], abs=0.01)


def test_no_flips_are_given_for_an_option_that_only_the_base_case_favours():
    """P(Bad) is 42.4% given the three signs, but 86.8% with p at its mean."""
    signs = [bn.Chance(name, parents=["Bad"], table={"yes": 0.5, "no": "p"}) for name in "ABC"]
    fixing = [bn.Decision("Fix"), bn.Utility("V", ["Fix", "Bad"], [[50, -50], [0, 0]])]
    net = bn.Network([bn.Parameter("p", "beta(0.5, 4.5)"), bn.Chance("Bad", table=0.05), *signs, *fixing])
    with pytest.raises(bn.QuestionError, match="where yes is best, but with their uncertainty no is"):
        bn.flip_decision(net, dict.fromkeys("ABC", "yes"))


def test_uncertainty_leaves_out_a_test_for_a_later_stage():
    tests = [bn.Chance(n, parents=["X"], table={"yes": 0.9, "no": 0.2}, cost=1, when=w) for n, w in ("TA", "UB")]
    choices = [bn.Decision("A"), bn.Decision("B", observes=["A"]), bn.Utility("V", ["B", "X"], [[9, -9], [0, 0]])]
    found = bn.uncertainty(bn.Network([bn.Chance("X", table=0.5), *tests, *choices]), sample_size=50, draws=100)
    assert list(found.values) == ["T"]
