"""Inputs on which other libraries underflow, run out of memory, or answer wrongly in silence."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import beliefnet as bn
from tests import enumeration as brute
from tests.shapes import CHAIN, chain, child, grid, hub, root


def test_impossible_evidence_far_from_the_question(engine):
    net = bn.Network([root("Q", 0.4), child("A", "Q", 0.7, 0.2), child("B", "A", 1, 0)])
    evidence = {"A": "t", "B": "f"}
    for ask in (
        lambda: bn.beliefs(net, evidence, nodes=["Q"], engine=engine),
        lambda: bn.explain(net, "Q", "t", evidence, engine=engine),
        lambda: bn.joint(net, ["Q"], evidence, engine=engine),
        lambda: bn.most_probable(net, evidence, engine=engine),
        lambda: bn.value_of_information(net, evidence, target="Q", engine=engine),
        lambda: bn.sample(net, 1, evidence),
    ):
        with pytest.raises(bn.ImpossibleEvidenceError, match="A = t and B = f cannot both be true"):
            ask()


@pytest.mark.parametrize(("rate", "expected"), [(0.6, 0.490909091), (0.8, 0.872727273)])
def test_a_hub_with_1200_findings(rate, expected):
    net = hub(1200, rate, 1 - rate)
    evidence = {f"X{i}": "t" if i < 601 else "f" for i in range(1200)}
    log_probability = 599 * math.log(rate * (1 - rate)) + math.log(0.3 * rate**2 + 0.7 * (1 - rate) ** 2)
    for _ in range(3):
        found = bn.beliefs(net, evidence)
        assert (found["C"]["t"], found.log_probability) == pytest.approx((expected, log_probability), abs=1e-8)
    row = bn.predict(net, pd.DataFrame([evidence]), ["C"], log_probability=True).iloc[0]
    assert (row["C=t"], row["log_probability"]) == pytest.approx((expected, log_probability), abs=1e-8)
    assert bn.most_probable(net, evidence).probability == pytest.approx(max(expected, 1 - expected))
    with pytest.raises(bn.PrecisionError, match="compiled engine"):
        bn.beliefs(net, evidence, engine="pgmpy")


def test_a_ledger_passes_through_odds_that_no_float_holds():
    net = hub(200, 1 - 1e-5, 1e-5)
    ledger = bn.explain(net, "C", "t", {f"X{i}": "t" if i < 100 else "f" for i in range(200)})
    assert ledger.steps[99].log_odds == pytest.approx(math.log(3 / 7) + 100 * math.log(99_999))
    assert ledger.posterior == pytest.approx(0.3)
    assert "100%" not in repr(ledger)


def test_a_long_hidden_chain():
    net = chain(1000, first=0.5).replace(*(child(f"O{i}", f"X{i}", 0.3, 0.1) for i in range(1000)))
    for _ in range(2):
        assert bn.beliefs(net, {f"O{i}": "t" for i in range(1000)})["X999"]["t"] == pytest.approx(0.950764888)


def test_one_tiny_finding_is_not_taken_for_impossible():
    net = bn.Network([root("A", 1e-200), child("B", "A", 1e-200, 0)])
    assert bn.beliefs(net, {"B": "t"}).log_probability == pytest.approx(-400 * math.log(10))
    with pytest.raises(bn.PrecisionError):
        bn.beliefs(net, {"B": "t"}, engine="pgmpy")


def test_ten_thousand_nodes_need_no_deep_recursion():
    assert bn.beliefs(chain(10_000))["X9999"]["t"] == pytest.approx(2 / 3)


@pytest.mark.parametrize("count", [30, 200])
def test_noisy_or_with_many_parents(count, engine):
    causes = [root(f"C{i}", 0.1) for i in range(count)]
    net = bn.Network([*causes, bn.Chance("E", ["t", "f"], [c.name for c in causes], bn.NoisyOr([0.5] * count))])
    expected = 0.1 * (1 - 0.5 * 0.95 ** (count - 1)) / (1 - 0.95**count)
    assert bn.beliefs(net, {"E": "t"}, nodes=["C7"], engine=engine)["C7"]["t"] == pytest.approx(expected)


def test_the_most_probable_explanation_of_a_long_chain():
    best = bn.most_probable(chain(40))
    assert (set(best.states.values()), best.probability) == ({"t"}, pytest.approx(0.6 * 0.9**39))
    with pytest.raises(bn.TooLargeError):
        bn.most_probable(chain(40), engine="pgmpy")


def test_a_likelihood(engine):
    assert bn.beliefs(CHAIN, {"B": bn.Likelihood("4:1")}, engine=engine)["A"]["t"] == pytest.approx(0.497757848)


def test_a_number_is_a_name_and_never_a_position(engine):
    net = bn.Network([bn.Chance("Bit", ["1", "0"], table=0.3), bn.Chance("Word", table=0.5)])
    assert bn.beliefs(net, {"Bit": 1}, engine=engine).probability == pytest.approx(0.3)
    for position in (0, 1, True):
        with pytest.raises(bn.UnknownNameError):
            bn.beliefs(net, {"Word": position}, engine=engine)


def test_a_large_grid_is_refused_with_its_size(engine):
    with pytest.raises(bn.TooLargeError, match=r"needs .* [GTP]B of memory, and the limit is 3 GB"):
        bn.beliefs(grid(40), {"G39_39": "t"}, engine=engine)


def test_a_large_grid_answers_what_pruning_allows():
    net = grid(40)
    for _ in range(3):
        assert bn.beliefs(net, nodes=["G0_1"])["G0_1"]["t"] == pytest.approx(1 - 0.8 * (1 - 0.2 * 0.5))
    assert not bn.check(net).fits


def test_a_large_grid_answers_what_slicing_allows():
    net = grid(40)
    evidence = {name: "t" for name in net if name != "G39_39"}
    for _ in range(2):
        assert bn.beliefs(net, evidence)["G39_39"]["t"] == pytest.approx(1 - 0.8 * 0.5 * 0.5)
    assert bn.predict(net, pd.DataFrame([evidence]), ["G39_39"]).iloc[0, 0] == pytest.approx(0.8)


def test_all_beliefs_are_found_in_groups_if_together_they_are_too_large():
    rng = np.random.default_rng(0)
    causes = [root(f"C{i}", 0.1) for i in range(60)]
    effects = [
        bn.Chance(f"E{i}", ["t", "f"], [f"C{c}" for c in rng.choice(60, 4, replace=False)], bn.NoisyOr([0.5] * 4))
        for i in range(300)
    ]
    net = bn.Network(causes + effects)
    assert not bn.check(net).fits
    found = bn.beliefs(net)
    assert [found[effect.name]["t"] for effect in effects] == pytest.approx([1 - 0.95**4] * 300)


def test_the_memory_limit_can_be_changed():
    net = grid(14)
    bn.set_memory_limit(1e-5)
    with pytest.raises(bn.TooLargeError, match="limit is 10 kB"):
        bn.beliefs(net)
    bn.set_memory_limit(1)
    assert bn.beliefs(net)["G0_0"]["t"] == pytest.approx(0.2)


def test_a_network_pickles_after_use():
    net = bn.load("asia_treatment")
    before = [bn.beliefs(net, {"dysp": "yes"})["tub"]["yes"] for _ in range(2)]
    copy = pickle.loads(pickle.dumps(net))
    assert copy == net
    assert bn.beliefs(copy, {"dysp": "yes"})["tub"]["yes"] == before[0]


def test_threads_share_one_network():
    rng = np.random.default_rng(1)
    net = brute.random_network(rng, 10, zeros=0, sizes=(2, 3))
    questions = [brute.possible_evidence(rng, net) for _ in range(40)]
    expected = [brute.belief(net, "N4", evidence) for evidence in questions]
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda evidence: list(bn.beliefs(net, evidence)["N4"].values()), questions * 50))
    assert np.array(found) == pytest.approx(np.array(expected * 50), abs=1e-9)


@pytest.mark.parametrize("signs", [120, 600])  # within the span that a table's logarithms may have, and far past it
def test_cases_in_which_evidence_piles_up_on_both_sides(signs):
    nodes = [bn.Chance("H", table=0.25), bn.Chance("Same", parents=["H"], table=np.eye(2))]
    for number in range(signs):
        nodes.append(bn.Chance(f"for {number}", parents=["H"], table={"yes": 0.1, "no": 0.01}))
        nodes.append(bn.Chance(f"against {number}", parents=["Same"], table={"yes": 0.01, "no": 0.1}))
    cases = pd.DataFrame([["yes"] * 2 * signs, ["yes"] * (2 * signs - 1) + [None]], columns=[n.name for n in nodes[2:]])
    assert list(bn.predict(bn.Network(nodes), cases, ["H"])["H=yes"]) == pytest.approx([1 / 4, 10 / 13])
