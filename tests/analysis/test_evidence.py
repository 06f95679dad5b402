import numpy as np
import pytest

import beliefnet as bn
from tests.shapes import CHAIN, child, root, textbook


def test_the_kinds_are_not_confused(engine):
    oil = textbook("oil_wildcatter")

    def belief(given):
        return list(bn.beliefs(oil, {"Oil": given}, engine=engine)["Oil"].values())

    assert belief("wet") == [0, 1, 0]
    assert belief(bn.RuledOut("dry")) == pytest.approx([0, 0.6, 0.4])
    assert belief(bn.Likelihood("1:1:2")) == pytest.approx(np.array([0.5, 0.3, 0.4]) / 1.2)
    assert belief(bn.Likelihood({"soaking": 2e300, "dry": 1e300, "wet": 1e300})) == pytest.approx(
        belief(bn.Likelihood("1:1:2"))
    )
    assert belief(bn.SetBelief("1:1:2")) == pytest.approx([0.25, 0.25, 0.5])


def test_several_set_beliefs_all_hold_in_any_order(engine):
    evidence = {"A": bn.SetBelief(0.8), "C": bn.SetBelief("10%")}
    first, second = (
        bn.beliefs(CHAIN, dict(items), engine=engine) for items in (evidence.items(), reversed(evidence.items()))
    )
    assert (first["A"]["t"], first["C"]["t"], first["B"]["t"]) == pytest.approx((0.8, 0.1, second["B"]["t"]))


def test_set_beliefs_that_cannot_hold():
    twins = bn.Network([root("A", 0.5), child("B", "A", 1, 0)])
    with pytest.raises(bn.ImpossibleEvidenceError, match="A and B cannot all hold"):
        bn.beliefs(twins, {"A": bn.SetBelief(0.8), "B": bn.SetBelief(0.3)})
    with pytest.raises(bn.ImpossibleEvidenceError, match=r"B set to .* rule out a state"):
        bn.beliefs(twins, {"A": "t", "B": bn.SetBelief(0.3)})


def test_names_match_as_people_type_them():
    found = bn.beliefs(textbook("sprinkler"), {" wetgrass": "YES "})
    assert found["sprinkler"]["Yes"] == pytest.approx(0.3309, abs=1e-4)


def test_a_name_that_matches_twice_must_be_exact():
    net = bn.Network([bn.Chance("Gene", ["AA", "Aa", "aa"], table="1:2:1")])
    assert bn.beliefs(net, {"Gene": "Aa"}).probability == pytest.approx(0.5)
    with pytest.raises(bn.UnknownNameError, match="type it exactly"):
        bn.beliefs(net, {"Gene": "aA"})


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ({"Oli": "dry"}, "Did you mean 'Oil'"),
        ({"Oil": "soking"}, "Did you mean 'soaking'. Choose from dry, wet or soaking"),
        ({"Oil": "dry", "oil": "wet"}, "two findings on Oil"),
        ({"Oil": [0.2, 0.3, 0.5]}, "RuledOut, Likelihood or SetBelief"),
        ({"Oil": bn.Likelihood("4:1")}, "one value for each of dry, wet and soaking"),
        ({"Oil": bn.Likelihood([0, 0, 0])}, "rules out every state"),
        ({"Oil": bn.Likelihood([1, -1, 1])}, "negative"),
        ({"Oil": bn.Likelihood([1, float("nan"), 1])}, "not a number"),
        ({"Oil": bn.RuledOut("dry", "wet", "soaking")}, "rules out every state"),
        ({"Oil": bn.SetBelief([0.5, 0.5, 0.5])}, "sums to 1.5"),
        ({"Profit": "high"}, "utility node"),
        (["Oil"], "maps nodes to states"),
    ],
)
def test_bad_evidence(evidence, message, engine):
    with pytest.raises(bn.BeliefNetError, match=message):
        bn.beliefs(textbook("oil_wildcatter"), evidence, engine=engine)


def test_doing_is_not_seeing():
    net = textbook("cloudy_sprinkler")
    assert bn.beliefs(net, {"Sprinkler": "yes"})["Cloudy"]["yes"] == pytest.approx(1 / 6)
    assert bn.beliefs(net, do={"Sprinkler": "yes"})["Cloudy"]["yes"] == pytest.approx(0.5)
    with pytest.raises(bn.ImpossibleEvidenceError, match=r"after do\(Sprinkler = yes\)"):
        bn.beliefs(net, {"Sprinkler": "no"}, do={"Sprinkler": "yes"})


@pytest.mark.parametrize("either", [0.5, 0.5001, 0.9])
def test_set_beliefs_at_the_edge_of_the_possible(either):
    found = bn.beliefs(textbook("asia"), {"lung": bn.SetBelief(0.5), "either": bn.SetBelief(either)})
    assert (found["lung"]["yes"], found["either"]["yes"]) == pytest.approx((0.5, either), abs=1e-10)
