import itertools
import math

import numpy as np
import pytest

import beliefnet as bn
from tests import enumeration as brute


def effect_of(rule, count=2, states=("yes", "no")):
    causes = [bn.Chance(f"C{i}", table=0.1 * (i + 1)) for i in range(count)]
    return bn.Network([*causes, bn.Chance("E", states, [cause.name for cause in causes], rule)])


def test_noisy_or_follows_its_formula():
    table = effect_of(bn.NoisyOr({"c1": "80%", "C0": 0.9}, leak=0.01)).table("E")
    assert table[..., 1] == pytest.approx(0.99 * np.array([[0.1 * 0.2, 0.1], [0.2, 1]]))


def test_a_tiny_link_keeps_its_digits():
    assert effect_of(bn.NoisyOr([1e-30, 0.5])).table("E")[0, 1, 0] == 1e-30


def test_gates():
    assert effect_of(bn.OrGate()).table("E")[..., 0].tolist() == [[1, 1], [1, 0]]
    assert effect_of(bn.AndGate()).table("E")[..., 0].tolist() == [[1, 0], [0, 0]]


@pytest.mark.parametrize("direction", [1, -1])
def test_noisy_max_multiplies_cumulative_distributions(direction):
    effects = {"C0": {"yes": [0.2, 0.5, 0.3][::direction]}, "C1": {"yes": [0.6, 0.3, 0.1][::direction]}}
    table = effect_of(bn.NoisyMax(effects, absent="none"), states=["none", "mild", "bad"][::direction]).table("E")
    assert table[0, 0, ::direction] == pytest.approx([0.12, 0.51, 0.37])
    assert table[1, 1, ::direction].tolist() == [1, 0, 0]


def test_the_odds_rule_multiplies_odds():
    table = effect_of(bn.OddsRule("1:4", {"C0": "3:1", "C1": {"no": 0.5}})).table("E")
    assert table[..., 0] / table[..., 1] == pytest.approx(np.array([[0.75, 0.375], [0.25, 0.125]]))


RULES = [
    (bn.NoisyOr(np.linspace(0.2, 1, 7), leak=0.05), ("yes", "no")),
    (bn.AndGate(), ("yes", "no")),
    (bn.OrGate(), ("yes", "no")),
    (bn.NoisyMax({f"C{i}": {"yes": f"3:{i}:2"} for i in range(7)}, "none", leak="8:1:1"), ("none", "mild", "bad")),
]


@pytest.mark.parametrize(("rule", "states"), RULES)
def test_a_chain_gives_the_same_answers_as_the_whole_table(rule, states, engine):
    net = effect_of(rule, 7, states)
    for state, name in itertools.product(states, ["C0", "C6"]):
        found = bn.beliefs(net, {"E": state}, nodes=[name], engine=engine)
        assert list(found[name].values()) == pytest.approx(brute.belief(net, name, {"E": state}))
    joint = brute.weighted_joint(net, {"E": states[0]})
    assert bn.most_probable(net, {"E": states[0]}, engine=engine).probability == pytest.approx(
        joint.max() / joint.sum()
    )


def test_an_and_gate_of_200_parents():
    causes = [bn.Chance(f"C{i}", table=0.99) for i in range(200)]
    net = bn.Network([*causes, bn.Chance("E", parents=[cause.name for cause in causes], table=bn.AndGate())])
    assert bn.beliefs(net, {"E": "yes"}).log_probability == pytest.approx(200 * math.log(0.99))


@pytest.mark.parametrize(
    ("rule", "states", "message"),
    [
        (bn.NoisyOr([0.5]), "ab", "one value for each of C0 and C1"),
        (bn.NoisyOr({"C0": 0.5}), "ab", "nothing is given for C1"),
        (bn.NoisyOr([0.5, 2]), "ab", "above 1"),
        (bn.OrGate(), "abc", "needs a node with two states"),
        (bn.NoisyMax({"C0": {}, "C1": {}}, absent="b"), "abc", "'b' first or last"),
        (bn.OddsRule(1, [2, 2]), "ab", "must be uncertain"),
    ],
)
def test_refusals(rule, states, message):
    with pytest.raises(bn.NetworkError, match=message):
        effect_of(rule, states=list(states))
