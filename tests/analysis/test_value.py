import numpy as np
import pytest

import beliefnet as bn
from tests import enumeration as brute
from tests.shapes import CHAIN, root, textbook


def test_the_seismic_test(engine):
    ranking = bn.value_of_information(textbook("oil_wildcatter"), engine=engine)
    seismic = ranking["seismic"]
    assert (seismic.value, seismic.cost, seismic.net, seismic.change_probability) == pytest.approx(
        (12.5, 10, 2.5, 0.41)
    )
    assert (seismic.changed_by, ranking.choice, list(ranking)) == ({"diffuse": "no"}, "yes", ["Oil", "Seismic"])


def test_costs_change_the_order():
    assert list(bn.value_of_information(textbook("oil_wildcatter"), costs={"oil": 40})) == ["Seismic", "Oil"]


def test_each_reason_for_a_value_of_zero(engine):
    net = textbook("used_car").replace(
        bn.Chance("Red", table=0.5), bn.Chance("Sticker", parents=["Pass"], table={"yes": 0.9, "no": 0.1})
    )
    ranking = bn.value_of_information(net, engine=engine)
    assert [ranking[name].reason for name in ("Good", "Pass", "Red")] == [None, "never_decisive", "independent"]
    ranking = bn.value_of_information(net, {"Pass": "no"}, candidates=["Sticker", "Pass"], engine=engine)
    assert (ranking["Sticker"].reason, ranking["Sticker"].blocked_by) == ("screened_off", ("Pass",))
    assert (ranking["Pass"].reason, ranking.best) == ("known", None)


def test_a_candidate_can_make_a_useless_observation_useful(engine):
    same = {"t": {"t": 1, "f": 0}, "f": {"t": 0, "f": 1}}
    net = bn.Network(
        [
            root("Secret", 0.5),
            root("Key", 0.5),
            bn.Chance("Cipher", parents=["Secret", "Key"], table=same),
            bn.Decision("Guess", ["t", "f"], observes=["Key"]),
            bn.Utility("Right", ["Secret", "Guess"], same),
        ]
    )
    assert bn.value_of_information(net, engine=engine)["Cipher"].value == pytest.approx(0.5)


def test_a_consequence_is_left_out_or_refused():
    net = textbook("oil_two_decisions")
    assert "only after the decision Test" in bn.value_of_information(net).left_out["Seismic"]
    with pytest.raises(bn.QuestionError, match="Seismic cannot be observed first"):
        bn.value_of_information(net, candidates=["Seismic"])


@pytest.mark.parametrize("seed", range(30))
def test_bits_match_enumeration(seed, engine):
    rng = np.random.default_rng(seed)
    net = brute.random_network(rng, 7)
    for _ in range(3 if engine == "compiled" else 1):
        evidence = brute.possible_evidence(rng, net)
        ranking = bn.value_of_information(net, evidence, target="N2", candidates=list(net), engine=engine)
        expected = [brute.mutual_information(net, [name], "N2", evidence) for name in ranking]
        assert [candidate.bits for candidate in ranking.values()] == pytest.approx(expected, abs=1e-9)
        assert expected == pytest.approx(sorted(expected, reverse=True), abs=1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "name a target"),
        ({"target": "A", "costs": {"B": -1}}, "cost of B must be"),
        ({"target": "A", "costs": {"B": float("nan")}}, "cost of B must be"),
        ({"target": "A", "candidates": ["Z"]}, "'Z' is not a node"),
        ({"target": "A", "engine": "pgmy"}, "Did you mean 'pgmpy'"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(bn.BeliefNetError, match=message):
        bn.value_of_information(CHAIN, **options)
