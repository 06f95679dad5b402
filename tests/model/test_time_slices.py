"""Declaring time slices, and what they unroll to."""

import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest

import beliefnet as bn
from tests.time_problems import pigs, umbrella


def sliced(*nodes, steps=3, outside=(), **more):
    return bn.Network([*outside, bn.TimeSlices(steps, nodes, **more)])


def test_the_template_is_what_is_kept_and_edited():
    net = umbrella(3)
    assert (list(net)[:3], net["Rain[2]"].parents) == (["Rain[0]", "Umbrella[0]", "Rain[1]"], ("Rain[1]",))
    assert pickle.loads(pickle.dumps(net)) == net != umbrella(4)
    wetter = net.replace(dataclasses.replace(net.slices["Umbrella"], table={"yes": 1, "no": 0.5}))
    assert [wetter.table(f"Umbrella[{t}]")[1, 0] for t in range(3)] == [0.5] * 3
    assert net.replace(dataclasses.replace(net.slices, steps=4)) == umbrella(4)
    assert net.replace(bn.Chance("Rain[1]", table=0.1)).slices is None


def test_tables_weights_and_costs_follow_the_step():
    net = sliced(
        bn.Chance("Fail", formula="rate * t if Fail [ t - 1 ] == 'no' else 1", first="no", cost="2 * t"),
        bn.Utility("Loss", ["Fail[t]"], {"yes": "-10 * (t + 1)", "no": 0}),
        outside=[bn.Parameter("rate", 0.1)],
        discount=1.0,
    )
    assert [net.table(f"Fail[{t}]").ravel()[-2] for t in range(3)] == pytest.approx([0, 0.1, 0.2])
    assert [net.table(f"Loss[{t}]")[0] for t in range(3)] == [-10, -10, -7.5]
    assert list(net.costs.values()) == [0, 1, 1]
    assert net.at(rate=0.3).table("Fail[2]")[1, 0] == pytest.approx(0.6)


def test_a_test_is_bought_in_its_own_step():
    net = pigs(3, cost=1)
    assert [net[f"Test[{t}]"].when for t in range(3)] == [(f"Treat[{t}]",) for t in range(3)]


def test_under_limited_memory_a_decision_does_not_know_the_one_before():
    assert bn.decide(pigs(4), memory="limited").expected_utility == pytest.approx(726.8121)


@pytest.mark.parametrize(
    "evidence",
    [
        {"umbrella": [None, "yes", np.nan, "NO"]},
        {"Umbrella": {3: "no", 1: "yes"}},
        {"Umbrella": pd.Series(["no", "yes"], index=[3, 1])},
        pd.DataFrame({"t": [3, 0, 1], "Umbrella": ["no", "", "yes"]}),
    ],
)
def test_evidence_can_be_a_column_with_gaps(evidence):
    assert list(map(str, umbrella(5).findings(evidence))) == ["Umbrella[1] = yes", "Umbrella[3] = no"]


ROWS = {"yes": 0.5, "no": 0.5}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sliced(bn.Chance("A", parents=["A[t-1]"], table=ROWS)), "Give it a `first` table"),
        (lambda: sliced(bn.Chance("A", parents=["A[t-2]"], table=ROWS, first=0.5)), "Add a node that copies A"),
        (lambda: sliced(bn.Chance("A", parents=["A[t+1]"], table=ROWS, first=0.5)), "in the future"),
        (lambda: sliced(bn.Chance("A", parents=["A[t-1]"], table=ROWS, first=2)), "in its first table"),
        (lambda: sliced(bn.Chance("A", table="t / 1.5")), r"A\[2\]: .*leaves \[0, 1\]"),
        (lambda: sliced(bn.Chance("A", table=0.5), outside=[bn.Parameter("t", 1)]), "t is the step"),
        (lambda: sliced(bn.Chance("A", table=0.5), outside=[bn.Utility("U", ["A[3]"], [1, 0])]), "steps 0 to 2"),
        (lambda: bn.Network([bn.Chance("A", table=0.5, first=0.5)]), "only a node in time slices"),
        (lambda: bn.beliefs(umbrella(3), {"Rain[3]": "yes"}), "steps 0 to 2, and not 3. Give the time slices more"),
        (lambda: bn.beliefs(umbrella(2), {"Rain": ["yes"] * 3}), "steps 0 to 1, and not 2"),
        (lambda: bn.beliefs(umbrella(3), {"Rain": "yes"}), r"from Rain\[0\] to Rain\[2\]"),
        (lambda: bn.beliefs(umbrella(3), {"Rain": {"Monday": "yes"}}), "'Monday' is not a step"),
        (lambda: bn.beliefs(umbrella(3), {"Rain": ["yes"], "Rain[0]": "no"}), "two findings"),
        (lambda: umbrella(10**6), "up to 100,000 steps"),
    ],
)
def test_mistakes_say_what_to_do(make, message):
    with pytest.raises(bn.BeliefNetError, match=message):
        make()


@pytest.mark.parametrize("links", [[0.75, 0.5], {"T[t - 1]": 0.5, "H[t]": 0.75}, pd.Series({"T[t-1]": 0.5, "H": 0.75})])
def test_a_rule_takes_its_entries_in_any_form(links):
    effect = bn.Chance("T", parents=["H", "T[t-1]"], table=bn.NoisyOr(links), first=bn.NoisyOr({"H[t]": 0.25}))
    net = sliced(bn.Chance("H", table=0.5), effect)
    assert net.table("T[0]")[:, 0].tolist() == [0.25, 0]
    assert net.table("T[2]")[..., 0].tolist() == [[1 - 0.25 * 0.5, 0.75], [0.5, 0]]


def test_a_discount_typed_as_a_percentage_is_its_decimal():
    assert bn.TimeSlices(2, [bn.Chance("Rain", table=0.5)], discount="0.7%").discount == 0.007
