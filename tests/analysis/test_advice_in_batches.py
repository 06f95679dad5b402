"""Many candidates before two decisions, and many cases, get the answers that each would get alone."""

import itertools

import numpy as np
import pandas as pd
import pytest

import beliefnet as bn
from beliefnet.analysis.cases.advice import CaseAdviser
from beliefnet.analysis.value_of_information import appraisal
from tests import enumeration as brute


def own_curve(money):
    return np.sqrt(money + 100)


def two_decisions(shift=0.0):
    """Twin tests A and B, and C, which the second decision sees anyway. The first decision sharpens R."""
    report = [[[0.9, 0.1], [0.5, 0.5]], [[0.2, 0.8], [0.5, 0.5]]]
    return bn.Network(
        [
            bn.Chance("H", table=0.4),
            *(bn.Chance(name, parents=["H"], table=[[0.8, 0.2], [0.3, 0.7]]) for name in "AB"),
            bn.Chance("C", parents=["H"], table=[[1, 0], [0.6, 0.4]]),
            bn.Decision("First", ["a", "b"]),
            bn.Chance("R", parents=["H", "First"], table=report),
            bn.Decision("Second", ["a", "b"], ["First", "C"]),
            bn.Utility("Early", ["R", "First"], np.array([[9, 1], [-8, 1]]) - shift),
            bn.Utility("Late", ["H", "Second"], [[20, 0], [-19, 1]]),
        ]
    )


@pytest.mark.parametrize("before", ["First", "Second"])
@pytest.mark.parametrize("risk", [None, bn.Exponential(30), own_curve])
def test_values_before_either_of_two_decisions_come_from_one_table(before, risk, monkeypatch):
    monkeypatch.delattr(appraisal, "_by_solving_again")
    ranking = bn.value_of_information(two_decisions(), before=before, risk=risk, candidates=["A", "C"])
    curve = np.vectorize(risk or float)
    without = brute.best_expected_utility(two_decisions(), {}, {"First": [], "Second": ["C"]}, curve)
    for name, candidate in ranking.items():
        knows = {"First": [name] if before == "First" else [], "Second": sorted({name, "C"})}
        paid = brute.best_expected_utility(two_decisions(candidate.value), {}, knows, curve)
        assert paid == pytest.approx(without, abs=1e-12)
    if risk is None:  # A = yes changes the first choice; A = no with C = yes changes the second
        chance = 0.4 * 0.8 + 0.6 * 0.3 if before == "First" else 0.4 * 0.2 + 0.6 * 0.7 * 0.6
        assert (ranking["A"].changes, ranking["A"].change_probability) == (before, pytest.approx(chance))


def named(cell):
    return None if cell is pd.NA else cell


def every_case(*names):
    return pd.DataFrame(itertools.product([None, "yes", "no"], repeat=len(names)), columns=names)


@pytest.fixture
def no_loop(monkeypatch):
    monkeypatch.setattr("beliefnet.analysis.cases.advice.FEWEST_IN_A_BATCH", 1)
    for method in "_find_choice", "_find_next":
        monkeypatch.setattr(CaseAdviser, method, lambda *_: pytest.fail("a case was solved by itself"))


@pytest.mark.usefixtures("no_loop")
@pytest.mark.parametrize("options", [{}, {"risk": bn.Exponential(30)}, {"do": {"B": "yes"}}])
def test_each_case_gets_its_own_advice(options):
    network = two_decisions().replace(
        bn.Decision("First", ["a", "b"], ["A"]),
        bn.Decision("Second", ["a", "b", "c"], ["First", "C"], only_if={"c": 'C == "yes"'}),
        bn.Utility("Late", ["H", "Second"], [[20, 0, 9], [-19, 1, -2]]),
    )
    cases, costs = every_case("A", "B", "C"), {"B": 0.1, "H": 5}
    cases["First"], cases["H"] = [None, None, "b", None] * 6 + [None] * 3, [None] * 26 + ["yes"]
    found = bn.predict(network, cases, decision=True, next_observation=True, costs=costs, **options)
    assert found["impossible"].iloc[-1]
    for row, cells in found[~found["impossible"]].iterrows():
        evidence = cases.loc[row].dropna().to_dict()
        advice = bn.decide(network, evidence, **options)
        test = bn.value_of_information(network, evidence, costs=costs, **options).best
        assert (named(cells.best_option), named(cells.next_observation)) == (advice.best, test and test.name)
        expected = advice.expected_utility, test.net if test else 0
        assert (cells.expected_utility, cells.next_net_value) == pytest.approx(expected)


@pytest.mark.usefixtures("no_loop")
@pytest.mark.parametrize("deciding", [True, False])
def test_of_equal_tests_each_case_gets_the_first_that_is_unseen(deciding):
    twins = [bn.Chance(name, parents=["H"], table=[[0.93, 0.07], [0.01, 0.99]], cost=0.01) for name in "ABCD"]
    choice = [bn.Decision("Act", ["a", "b"]), bn.Utility("U", ["H", "Act"], [[7, 0], [-3, 0]])] if deciding else []
    cases = pd.DataFrame(
        {"A": [None, "yes", None, "no"], "B": [None, "no", "no", None], "D": [None, None, "yes", "yes"]}
    )
    found = bn.predict(bn.Network([bn.Chance("H", table=0.3), *twins, *choice]), cases, ["H"], next_observation=True)
    assert found["next_observation"].tolist() == ["A", "C", "A", "B"]
