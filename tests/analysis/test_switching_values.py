"""Switching values over time, among many parameters, and between the values that a tornado first tries."""

import math

import pytest

import beliefnet as bn
from beliefnet.analysis.recommendation import Recommendation
from beliefnet.analysis.sensitivity import advice, advice_over_time
from beliefnet.analysis.sensitivity.point_based import PointBasedController
from beliefnet.analysis.sensitivity.settings import SettingSolver


def machine(steps: int, cost: str = "price") -> bn.Network:
    """Each step's part is bad with chance 0.2. Using a bad one loses 100, and a spare 30, so a look is worth 14."""
    nodes = [
        bn.Chance("Bad", table=0.2),
        bn.Chance("Look", parents=["Bad"], table={"yes": 1, "no": 0}, cost=cost),
        bn.Decision("Swap"),
        bn.Utility("Loss", ["Swap", "Bad"], [[-30, -30], [-100, 0]]),
    ]
    return bn.Network([bn.Parameter("price", 2), bn.TimeSlices(steps, nodes)])


@pytest.mark.parametrize("is_point_based", [False, True])
def test_the_cost_at_which_a_repeated_test_stops_paying(monkeypatch, is_point_based):
    monkeypatch.setattr(advice, "MOST_WORK", 0.001)
    monkeypatch.setattr(advice_over_time, "MOST_WORK_EXACTLY", 0 if is_point_based else 1)
    monkeypatch.setattr(advice_over_time, "MOST_STAGES_AT_EVERY_BELIEF", 0)
    found = bn.sensitivity(machine(2))
    (change,) = found.changes
    assert (change.to, str(change.then)) == (pytest.approx(14, abs=1e-3), "choose Swap[0] = no")
    assert (found.value, found.is_point_based) == (pytest.approx(-16), is_point_based)
    assert found.unchecked_in == ["Bad", "Loss"]


@pytest.mark.parametrize("cost", ["18 * 1.02 ** t", "2 * (1 + t)"])
def test_a_cost_that_is_a_formula_over_time_is_said_not_to_be_varied(cost):
    assert "the cost of Look" in bn.sensitivity(machine(2, cost)).unnamed


@pytest.mark.parametrize("stages", [0, 6])
def test_a_utilitys_switching_value_over_time_has_all_its_digits(monkeypatch, stages):
    """A look at 13.71 saves 0.2 of the loss less the spare's 30, so it stops paying at a loss of 98.55."""
    monkeypatch.setattr(advice_over_time, "MOST_STAGES_AT_EVERY_BELIEF", stages)
    change = bn.sensitivity(machine(2).at(price=13.71)).change("Loss", None, {"Swap": "no", "Bad": "yes"})
    assert (change.to, str(change.then)) == (pytest.approx(-98.55, abs=1e-5), "choose Swap[0] = no")


def test_a_turn_that_is_seen_is_listed_though_the_time_is_up(monkeypatch):
    """At 10, a look pays from a chance of 1/7. The price is looked at first, and cannot turn the advice."""
    monkeypatch.setattr(advice, "MOST_WORK", 0.008)
    found = bn.sensitivity(machine(2).replace(bn.Parameter("price", 10, range=(9, 11))))
    assert found.unchecked
    assert found.changes[0].to == pytest.approx(1 / 7)


def test_a_report_does_not_lead_with_reassurance_when_the_time_ran_out(monkeypatch):
    monkeypatch.setattr(advice, "MOST_WORK", 1e-6)
    assert "The first step may not be firm: there was no time to check" in bn.report(machine(2)).html


def test_a_change_to_the_first_step_is_sought_past_one_to_the_second():
    """Going earns x - 2 at step 0, and x - 1 at step 1."""
    slices = bn.TimeSlices(2, [bn.Decision("Go"), bn.Utility("U", formula="(Go == 'yes') * (x - 2 + t)")])
    found = bn.sensitivity(bn.Network([bn.Parameter("x", 0.5, range=(0, 3)), slices]))
    assert [(each.to, each.is_first_step) for each in found.changes] == [(2, True), (1, False)]


@pytest.mark.parametrize(
    ("test", "said"), [("age >= 64", "64 or more"), ("age > 64", "above 64"), ("age >= 80", "80 or more")]
)
def test_a_jump_is_put_on_its_proper_side(test, said):
    payoff = bn.Utility("U", formula=f"(Go == 'yes') * (1 - 2 * ({test}))")
    net = bn.Network([bn.Parameter("age", 60, range=(40, 80)), bn.Decision("Go"), payoff])
    assert said in repr(bn.sensitivity(net))
    assert said in bn.report(net).html


def test_a_small_parameter_is_scaled_by_its_odds_only_if_it_is_a_probability():
    nodes = [bn.Chance("Win", table="p"), bn.Decision("Go"), bn.Utility("U", formula="(Win == 'yes') * exp(k) * q")]
    found = bn.sensitivity(bn.Network(nodes, parameters={"p": 0.25, "k": 0.25, "q": 0.75}))
    ends = [end for name in "pkq" for end in (found.curve(name).low, found.curve(name).high)]
    assert ends == pytest.approx([1 / 7, 2 / 5, 0.125, 0.5, 3 / 5, 6 / 7])


def test_a_tornado_places_a_smooth_switch_in_a_few_solutions(monkeypatch):
    solve, calls = SettingSolver.solve, []
    monkeypatch.setattr(SettingSolver, "solve", lambda *given: calls.append(given) or solve(*given))
    payoff = bn.Utility("U", formula="(D == 'yes') * (exp(x) - 3)")
    (bar,) = bn.tornado(bn.Network([bn.Parameter("x", 0, range=(0, 5)), bn.Decision("D"), payoff])).bars
    assert bar.switches[0].value == pytest.approx(math.log(3), abs=1e-11)
    assert len(calls) < 12


def test_a_cohort_that_is_kept_between_prices_moves_again_with_its_chances():
    """A machine that lasts each step with chance p earns its rent times 1 + p + p², where selling it earns 2."""
    works = bn.Chance("Works", parents=["Works[t-1]"], table={"yes": "p", "no": 0}, first=1)
    slices = bn.TimeSlices(3, [works, bn.Utility("Earns", formula="rent * (Works == 'yes') * (Sell == 'no')")])
    parameters = [bn.Parameter("rent", 1, range=(0, 2)), bn.Parameter("p", 0.8, range=(0.1, 0.9))]
    net = bn.Network([*parameters, bn.Decision("Sell"), bn.Utility("Price", ["Sell"], [2, 0]), slices])
    found = {each.parameter.node: each.to for each in bn.sensitivity(net).changes}
    assert (found["rent"], found["p"]) == pytest.approx((2 / 2.44, (5**0.5 - 1) / 2), abs=1e-6)


def test_a_point_based_strategy_is_worth_what_the_exact_one_is():
    exact = Recommendation(bn.load("bridge")).problem.offer.controller
    assert PointBasedController(exact.model, 32).worth == pytest.approx(exact.worth, rel=1e-6)


def test_a_number_that_turns_the_advice_is_searched_before_those_that_do_not(monkeypatch):
    monkeypatch.setattr(advice, "MOST_WORK", 0.015)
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


def test_a_bar_keeps_the_utilities_that_its_parameter_does_not_reach():
    """Seeing A makes p a beta(3, 6), so that B's loss is 30 / 3. Guarding halves the loss from C, and costs 10."""
    parameters = [bn.Parameter("p", "beta(2, 6)"), bn.Parameter("q", "uniform(0, 1)", range=(0, 1))]
    risk = bn.Chance("C", parents=["Guard"], table={"yes": "q / 2", "no": "q"})
    losses = [bn.Utility("U", ["B"], [-30, 0]), bn.Utility("V", ["C"], [-100, 0]), bn.Utility("W", ["Guard"], [-10, 0])]
    net = bn.Network([*parameters, *(bn.Chance(name, table="p") for name in "AB"), bn.Decision("Guard"), risk, *losses])
    (bar,) = bn.tornado(net, {"A": "yes"}, parameters=["q"]).bars
    assert (bar.least, bar.most, bar.switches[0].value) == pytest.approx((-70, -10, 0.2), abs=0.01)
