import itertools
import math

import numpy as np
import pandas as pd
import pytest

import beliefnet as bn
from beliefnet.inference.compiled import fusing, kernels, sums_of_products
from tests import enumeration as brute


def check_beliefs(net, evidence, engine):
    joint = brute.weighted_joint(net, evidence)
    if not joint.any():
        with pytest.raises(bn.ImpossibleEvidenceError):
            bn.beliefs(net, evidence, engine=engine)
        return
    found = bn.beliefs(net, evidence, engine=engine)
    for name in net:
        assert list(found[name].values()) == pytest.approx(brute.margin(net, joint, [name]) / joint.sum(), abs=1e-9)
    if not any(isinstance(given, bn.SetBelief) for given in evidence.values()):
        assert found.log_probability == pytest.approx(math.log(joint.sum()), abs=1e-9)


@pytest.mark.parametrize("seed", range(60))
def test_beliefs(seed, engine):
    """The first question is planned for its own evidence, and the later ones run on the circuit."""
    rng = np.random.default_rng(seed)
    net = brute.random_network(rng)
    for _ in range(8 if engine == "compiled" else 2):
        check_beliefs(net, brute.random_evidence(rng, net), engine)


@pytest.mark.parametrize("most_terms", [0, 6, 20])
@pytest.mark.parametrize("seed", range(30))
def test_circuits_that_mix_fused_and_large_steps(seed, most_terms, monkeypatch):
    monkeypatch.setattr(fusing, "MOST_TERMS_SEARCHED", most_terms)
    monkeypatch.setattr(sums_of_products, "TERMS_AT_ONCE", 4 ** (seed % 4))
    monkeypatch.setattr(sums_of_products, "TERMS_FOR_A_CALL", 3 * (seed % 3))
    monkeypatch.setattr(kernels, "MOST_SMALL_TERMS", most_terms)
    rng = np.random.default_rng(seed)
    net = brute.random_network(rng, 10, arcs=0.5, zeros=0.35 * (seed % 2))
    for _ in range(8):
        check_beliefs(net, brute.random_evidence(rng, net, share=0.3), "compiled")
        evidence = brute.possible_evidence(rng, net)
        expected = brute.margin(net, brute.weighted_joint(net, evidence), ["N7", "N2"])
        assert bn.joint(net, ["N7", "N2"], evidence).array == pytest.approx(expected / expected.sum(), abs=1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_logarithms_agree_with_plain_arithmetic(seed, monkeypatch):
    monkeypatch.setattr("beliefnet.inference.compiled.engine.SAFE_TOTAL", 2.0)
    monkeypatch.setattr("beliefnet.inference.compiled.single.SAFE_TOTAL", 2.0)
    monkeypatch.setattr("beliefnet.inference.compiled.batch.SAFE_TOTAL", 2.0)
    monkeypatch.setattr(kernels, "TERMS_AT_ONCE", 8)
    monkeypatch.setattr(kernels, "MOST_SMALL_TERMS", 256 * (seed % 2))
    rng = np.random.default_rng(seed)
    net = brute.random_network(rng, 8)
    for _ in range(3):
        check_beliefs(net, brute.random_evidence(rng, net), "compiled")
    check_cases(rng, net, "compiled")


def check_cases(rng, net, engine, count=12):
    names = list(net)
    cases = pd.DataFrame(
        {n: rng.choice([*net[n].states, None, None, None], count) for n in names if rng.random() < 0.7}
    )
    cases = cases.reindex(range(count))
    found = bn.predict(net, cases, names[:2], log_probability=True, flag_impossible=True, engine=engine)
    for row, case in cases.iterrows():
        joint = brute.weighted_joint(net, case.dropna().to_dict())
        assert found["impossible"][row] == (not joint.any())
        assert math.exp(found["log_probability"][row]) == pytest.approx(joint.sum(), rel=1e-9)
        for name in names[:2]:
            beliefs = [found[f"{name}={state}"][row] for state in net[name].states]
            expected = brute.margin(net, joint, [name]) / (joint.sum() or np.nan)
            assert beliefs == pytest.approx(expected, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize("seed", range(25))
def test_tables_of_cases(seed, engine):
    rng = np.random.default_rng(seed)
    check_cases(rng, brute.random_network(rng), engine, 300 if engine == "compiled" and seed < 5 else 6)


@pytest.mark.parametrize("seed", range(40))
def test_joint_beliefs_and_likeliest_states(seed, engine):
    rng = np.random.default_rng(seed)
    net = brute.random_network(rng)
    evidence = brute.possible_evidence(rng, net)
    joint = brute.weighted_joint(net, evidence)
    for chosen in (rng.permutation(list(net))[:3].tolist(), None):
        best = bn.most_probable(net, evidence, nodes=chosen, engine=engine)
        expected = brute.margin(net, joint, list(best.states)) / joint.sum()
        assert bn.joint(net, best.states, evidence, engine=engine).array == pytest.approx(expected, abs=1e-9)
        assert best.probability == pytest.approx(expected.max())
        assert expected[tuple(net[n].states.index(s) for n, s in best.states.items())] == pytest.approx(expected.max())


@pytest.mark.parametrize("seed", range(20))
def test_samples_follow_the_posterior(seed):
    rng = np.random.default_rng(seed)
    net = brute.random_network(rng, 5)
    evidence = brute.possible_evidence(rng, net)
    expected = brute.weighted_joint(net, evidence)
    expected /= expected.sum()
    cases = bn.sample(net, 20_000, evidence, seed=seed)
    counts = np.zeros(expected.shape)
    np.add.at(counts, tuple(pd.Index(net[name].states).get_indexer(cases[name]) for name in net), 1)
    assert not counts[expected == 0].any()
    assert (np.abs(counts - 20_000 * expected) <= 5 * np.sqrt(20_000 * expected) + 2).all()
    assert cases.equals(bn.sample(net, 20_000, evidence, seed=seed))


@pytest.mark.parametrize("seed", range(20))
def test_interventions_drop_the_nodes_own_table(seed, engine):
    rng = np.random.default_rng(seed)
    net = brute.random_network(rng, 6, zeros=0, arcs=0.6)
    node, state = net["N3"], net["N3"].states[-1]
    joint = brute.weighted_joint(net, {"N3": state, "N5": "s0"})
    joint /= brute.spread(net, net.table("N3"), [*node.parents, "N3"])
    found = bn.beliefs(net, {"N5": "s0"}, do={"N3": state}, engine=engine)
    for name in net:
        assert list(found[name].values()) == pytest.approx(brute.margin(net, joint, [name]) / joint.sum(), abs=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_the_named_clash_is_a_smallest_one(seed, engine):
    rng = np.random.default_rng(seed)
    while True:
        net = brute.random_network(rng, 7, zeros=0.4, sizes=(2, 3), arcs=0.6)
        evidence = brute.random_evidence(rng, net, share=0.8, set_belief=False)
        if not brute.weighted_joint(net, evidence).any():
            break

    def clashes(names):
        return not brute.weighted_joint(net, {name: evidence[name] for name in names}).any()

    with pytest.raises(bn.ImpossibleEvidenceError) as raised:
        bn.beliefs(net, evidence, nodes=["N0"], engine=engine)
    assert clashes(raised.value.nodes)
    assert not any(map(clashes, itertools.combinations(evidence, len(raised.value.nodes) - 1)))
    assert all(name in str(raised.value) for name in raised.value.nodes)


@pytest.mark.parametrize("seed", range(15))
def test_joints_put_together_from_the_plain_circuit(seed):
    rng = np.random.default_rng(seed)
    net = brute.random_network(rng, 8)
    for target in rng.permutation(list(net)).tolist():
        evidence = brute.possible_evidence(rng, net, set_belief=False)
        for name, candidate in bn.value_of_information(net, evidence, target=target).items():
            assert candidate.bits == pytest.approx(brute.mutual_information(net, [name], target, evidence), abs=1e-9)


@pytest.mark.parametrize("name", ["insurance", "hailfinder", "water", "pathfinder"])
def test_every_route_agrees_with_pgmpy_on_a_real_network(name):
    net = bn.load(name)
    target, *others = net
    cases = bn.sample(net, 9000, seed=0)[others]
    cases = cases.mask(np.random.default_rng(0).random(cases.shape) < 0.7)
    batch = bn.predict(net, cases, [target])
    for row in (0, 4500, 8999):
        evidence = cases.iloc[row].dropna().to_dict()
        expected = bn.beliefs(net, evidence, nodes=[target], engine="pgmpy")[target]
        assert bn.beliefs(net, evidence)[target] == pytest.approx(expected, abs=1e-9)
        assert batch.iloc[row].tolist() == pytest.approx(list(expected.values()), abs=1e-9)
