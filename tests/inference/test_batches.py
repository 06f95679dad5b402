"""The short cuts that many cases take: scaling, screening by Markov blankets, and reading text."""

import math

import numpy as np
import pandas as pd
import pytest

import beliefnet as bn
from beliefnet.inference.compiled import counting, scaling
from tests import enumeration as brute
from tests.shapes import chain, child, hub, root


@pytest.mark.parametrize("seed", range(12))
def test_screened_and_impossible_cases_agree_with_enumeration(seed, monkeypatch):
    monkeypatch.setattr("beliefnet.inference.compiled.engine.FEWEST_SCREENED", 0)
    monkeypatch.setattr("beliefnet.inference.compiled.batch.MOST_AT_ONCE", 1)
    rng = np.random.default_rng(seed)
    net = brute.random_network(rng, 6, zeros=0.15 * (seed % 3))
    cases = pd.DataFrame({name: rng.choice([*net[name].states, None], 70) for name in list(net)[seed % 2 :]})
    targets = list(rng.choice(list(net), 1 + seed // 8, replace=False))
    found = bn.predict(net, cases, targets, flag_impossible=True)
    for case, answer in zip(cases.to_dict("records"), found.to_numpy(float), strict=True):
        joint = brute.weighted_joint(net, {name: state for name, state in case.items() if isinstance(state, str)})
        beliefs = np.concatenate([brute.margin(net, joint, [name]) for name in targets]) / (joint.sum() or np.nan)
        np.testing.assert_allclose(answer, [*beliefs, not joint.any()], atol=1e-12)


def test_a_screened_hub_weighs_findings_past_the_range_of_floats(monkeypatch):
    monkeypatch.setattr("beliefnet.inference.compiled.engine.FEWEST_SCREENED", 0)
    cases = pd.DataFrame([["t"] * 20], columns=[f"X{i}" for i in range(20)])
    net = bn.Network([root("C", 0.3), *(child(f"X{i}", "C", *[1, 1e-100][:: 1 if i < 10 else -1]) for i in range(20))])
    assert bn.predict(net, cases, ["C"])["C=t"][0] == pytest.approx(0.3)


def test_a_long_chain_of_rare_findings_is_scaled_without_logarithms(monkeypatch):
    monkeypatch.setattr(scaling.Scaled, "logs", lambda table: np.log(table.entries) + table.log_scale)
    net = chain(60, first=0.5).replace(*(child(f"O{i}", f"X{i}", 3e-9, 1e-9) for i in range(60)))
    belief, log_probability = np.array([0.5, 0.5]), 0.0
    for step in range(60):
        belief = (belief @ net.table(f"X{step}") if step else belief) * [3e-9, 1e-9]
        belief, log_probability = belief / belief.sum(), log_probability + math.log(belief.sum())
    found = bn.predict(net, pd.DataFrame([{f"O{i}": "t" for i in range(60)}]), ["X59"], log_probability=True)
    assert found.iloc[0].tolist() == pytest.approx([*belief, log_probability], rel=1e-12)


@pytest.mark.parametrize("least_product", [-700, -6, -2])
def test_counts_are_the_same_whichever_steps_are_rescaled_or_in_logarithms(least_product, monkeypatch):
    rng = np.random.default_rng(0)
    net = brute.random_network(rng, 7, arcs=0.5)
    cases = bn.sample(net, 30, seed=0).mask(rng.random((30, 7)) < 0.3)
    plain = bn.fit(net, cases, prior_strength=2, tolerance=1e-10)
    monkeypatch.setattr(counting, "SAFE_TOTAL", 2)
    monkeypatch.setattr(scaling, "LOG_LEAST_PRODUCT", least_product)
    monkeypatch.setattr(scaling, "LOG_LEAST_FORWARD", least_product / 3)
    scaled = bn.fit(net, cases, prior_strength=2, tolerance=1e-10)
    for name in net:
        assert scaled.table(name) == pytest.approx(plain.table(name), abs=1e-8)


def test_fitting_a_hidden_hub_whose_findings_pull_far_apart_and_back():
    signs = [child(f"X{i}", "C", *[0.5, 1e-60][:: 1 if i < 8 else -1]) for i in range(16)]
    cases = pd.DataFrame([["t"] * 16, ["t"] * 8 + [None] * 8, [None] * 8 + ["t"] * 8, ["t"] * 9 + [None] * 7])
    cases.columns = [sign.name for sign in signs]
    fitted = bn.fit(bn.Network([root("C", 0.3), *signs]), cases, nodes=["C"], prior_strength=0, tolerance=1e-10)
    assert fitted.table("C")[0] == pytest.approx(2 / 3)  # the first case says nothing


@pytest.mark.parametrize("last", ["t", " T", "n/a"])
def test_a_long_column_of_text_with_a_late_new_label(last):
    cases = pd.DataFrame({"X0": ["F", None] * 1500 + [last]}, dtype="string[pyarrow]")
    found = bn.predict(hub(1, 0.8, 0.2), cases, ["X0"])["X0=t"]
    assert found.tolist() == pytest.approx([0, 0.38] * 1500 + [0.38 if last == "n/a" else 1])
    cases.loc[2999, "X0"] = "maybe"
    with pytest.raises(bn.UnknownNameError, match="Row 2999, column 'X0'"):
        bn.predict(hub(1, 0.8, 0.2), cases, ["C"])
