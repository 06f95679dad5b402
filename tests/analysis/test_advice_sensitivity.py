"""Switching values of advice, against closed forms and a full decision tree."""

import dataclasses
import json
import pickle

import numpy as np
import pytest

import beliefnet as bn
from beliefnet.analysis.sensitivity import advice
from tests.advice_problems import Problem, random_problem
from tests.staged_problems import pigs


def test_a_small_lead_turns_on_a_probability(engine):
    """Drilling is worth 109.2 if the site is not dry, so it breaks even at 109.2 / (109.2 + 70)."""
    oil = bn.load("oil_wildcatter").replace(bn.Chance("Oil", ["dry", "wet", "soaking"], table=[0.62, 0.23, 0.15]))
    found, otherwise = bn.sensitivity(oil, candidates=[], engine=engine), (0.23 * 50 + 0.15 * 200) / 0.38
    first = found.changes[0]
    assert (str(first.parameter), first.to, first.rises) == (
        "P(Oil = dry)",
        pytest.approx(otherwise / (otherwise + 70)),
        False,
    )
    assert (found.first_step, first.then) == (bn.PlanStep("Drill", "no"), bn.PlanStep("Drill", "yes"))
    assert "below 0.609" in repr(found).splitlines()[5]


def test_advice_to_test_turns_on_its_cost_and_accuracy():
    """The test saves 70 on a dry site that it rules out, and forgoes 4.5 + 4 on the others, for a price of 10."""
    found = bn.sensitivity(bn.load("oil_wildcatter"))
    assert found.change("Seismic").to == pytest.approx(0.5 * 0.6 * 70 - 8.5)
    assert found.change("Seismic", "diffuse", {"Oil": "dry"}).to == pytest.approx((10 + 8.5) / (0.5 * 70))
    assert json.loads(json.dumps(found.to_dict()))["first_step"] == {"node": "Seismic", "option": None}
    assert pickle.loads(pickle.dumps(found)).changes == found.changes


@pytest.mark.parametrize("seed", [0, 1, 2, 4])
def test_changes_are_where_the_full_tree_turns_and_none_is_missed(seed):
    problem = random_problem(seed)
    found, start = bn.sensitivity(problem.net, **problem.options), bn.plan_tests(problem.net, **problem.options).start
    assert (found.value, found.unchecked) == (pytest.approx(max(problem.by_first_step().values())), 0)
    assert found.changes
    for change in found.changes[:: 1 + len(found.changes) // 8]:
        step = (1e-4 if change.rises else -1e-4) * (abs(change.to) or 1)
        before, after = (problem.at(change.parameter, change.to + side * step) for side in (-1, 1))
        ways, best = after.by_first_step(), max(before.by_first_step().values())
        if change.is_first_step:
            assert before.by_first_step()[found.first_step] == pytest.approx(best, abs=1e-9)
            assert ways[found.first_step] + 1e-10 < ways[change.then] == pytest.approx(max(ways.values()), abs=1e-9)
        else:
            assert before.following(start) == pytest.approx(best, abs=1e-8)
            assert after.following(start) + 1e-9 < max(ways.values())
    for curve in found.curves[:: 1 + len(found) // 6]:
        for value, worth in ((curve.low, curve.at_low), (curve.high, curve.at_high)):
            ways = problem.at(curve.parameter, value).by_first_step()
            assert worth == pytest.approx(max(ways.values()))
            own = (each for each in found.changes if each.parameter == curve.parameter and each.is_first_step)
            if not any(each.distance <= 1 and each.rises == (value > curve.parameter.value) for each in own):
                assert ways[found.first_step] == pytest.approx(worth)


def bet(chance, **more):
    return bn.Network(
        [
            bn.Parameter("p", chance, **more),
            bn.Chance("Win", table="p"),
            bn.Decision("Bet"),
            bn.Utility("Money", formula="(30 if Win == 'yes' else -10) * (Bet == 'yes')"),
        ]
    )


def test_parameters_and_the_numbers_in_a_formula_are_varied():
    found = bn.sensitivity(bet(0.3))
    assert {str(each.parameter): each.to for each in found.changes} == pytest.approx(
        {"p": 0.25, "the 30 in Money": 7 / 0.3, "the 10 in Money": 9 / 0.7}, rel=1e-5
    )
    with pytest.raises(bn.QuestionError, match="follows from"):
        found.curve("Win", "yes")


def test_a_number_that_a_formula_repeats_is_varied_in_each_place():
    net = bet(0.9).replace(bn.Utility("Money", formula="100 * (Bet == 'yes') * (Win == 'yes') + 100 * (Bet == 'no')"))
    found = {str(each.parameter): each.to for each in bn.sensitivity(net).changes}
    assert found == pytest.approx({"the 100 in Money (no. 1)": 100 / 0.9, "the 100 in Money (no. 2)": 90}, rel=1e-5)


def test_a_free_test_is_no_change_while_the_first_step_is_as_good():
    oil = bn.load("oil_wildcatter")
    free = bn.Chance("Rumour", parents=["Oil"], table={"dry": 0.45, "wet": 0.5, "soaking": 0.55}, cost=0)
    problem = Problem(oil.replace(free), {"Drill": ["Seismic", "Rumour"]}, {}, None, None)
    found = bn.sensitivity(problem.net)
    for change in [each for each in found.changes if each.is_first_step][:6]:
        ways = problem.at(change.parameter, change.to + (1e-4 if change.rises else -1e-4)).by_first_step()
        assert ways[found.first_step] < max(ways.values()) - 1e-9


def test_typed_numbers_are_varied_beside_a_shared_uncertain_parameter():
    """After one win, the chance of another is 3/9. The bet then needs a prize of twice the stake."""
    net = bet("beta(2, 6)").replace(
        bn.Chance("Last", table="p"), bn.Utility("Money", ["Win", "Bet"], [[30.0, 0.0], [-10.0, 0.0]])
    )
    found = bn.sensitivity(net, evidence={"Last": "yes"})
    assert found.change("Money", given={"Win": "yes", "Bet": "yes"}).to == pytest.approx(20, rel=2e-3)
    assert found.change("p").to == pytest.approx(0.25, rel=2e-3)


def test_a_payoff_that_all_options_share_costs_no_digits():
    oil = bn.load("oil_wildcatter").replace(bn.Utility("Wealth", table=1e9))
    assert bn.sensitivity(oil).change("Seismic").to == pytest.approx(12.5, abs=1e-9)


def test_a_budget_makes_a_cost_decisive_where_it_is_reached():
    change = bn.sensitivity(bn.load("oil_wildcatter"), budget=11).change("Seismic")
    assert (change.to, str(change.then)) == (11, "choose Drill = yes")


def test_what_is_not_searched_is_counted(monkeypatch):
    monkeypatch.setattr(advice, "MOST_WORK", 0.01)
    found = bn.sensitivity(pigs(4, 1))
    assert found.unchecked > 20
    assert f"{found.unchecked} numbers were not searched, in {found.unchecked_in[0]}" in repr(found)


def test_a_plan_among_many_tests_is_compared_with_running_none():
    """With dear tests but for one, the plan runs only that. It is worth 20 * (0.9 - 0.5) before its cost."""
    dear = [bn.Chance(f"T{n}", parents=["H"], table={"yes": 0.6, "no": 0.4}, cost=9) for n in range(16)]
    cheap = dataclasses.replace(dear[0], name="Cheap", table={"yes": 0.9, "no": 0.1}, cost=1)
    net = bn.Network(
        [bn.Chance("H", table=0.5), bn.Decision("D"), bn.Utility("U", ["H", "D"], 20 * np.eye(2)), cheap, *dear]
    )
    found = bn.sensitivity(net)
    assert (found.is_afresh, found.value, found.change("Cheap").to) == (False, pytest.approx(17), pytest.approx(8))
    assert "compared only with running no test" in " ".join(repr(found).split())


def test_tests_are_refused_where_none_can_be_run():
    oil = bn.load("oil_wildcatter")
    with pytest.raises(bn.QuestionError, match="no bearing on a belief"):
        bn.sensitivity(oil, "Oil", "dry", budget=5)
    with pytest.raises(bn.QuestionError, match="chosen afresh"):
        bn.sensitivity(oil, hold_choice=True, costs={"Seismic": 1})
