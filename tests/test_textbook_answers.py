"""Worked problems from the literature. Each network's file credits its source."""

import math

import pytest

import beliefnet as bn
from tests.shapes import textbook


def findings(text):
    return dict(finding.split("=") for finding in text.split())


@pytest.mark.parametrize(
    ("network", "hypothesis", "evidence", "expected"),
    [
        ("asia", "tub", "asia=yes dysp=yes", 0.087750965),
        ("asia", "lung", "asia=yes dysp=yes", 0.0995251451),
        ("asia", "bronc", "asia=yes dysp=yes", 0.8114020716),
        ("asia", "tub", "asia=yes dysp=yes xray=yes", 0.39171172),
        ("asia", "lung", "asia=yes dysp=yes xray=yes", 0.4442705078),
        ("asia", "bronc", "asia=yes dysp=yes xray=yes", 0.628821776),
        ("burglary", "Burglary", "John=yes Mary=yes", 0.2841718354),
        ("burglary", "Burglary", "John=yes Mary=yes Quake=yes", 0.0032622416),
        ("burglary", "Burglary", "Alarm=yes", 0.3735512283),
        ("burglary", "Burglary", "Alarm=yes John=yes", 0.3735512283),
        ("fire_alarm", "Tampering", "Report=yes", 0.3991689039),
        ("fire_alarm", "Fire", "Report=yes", 0.2305046014),
        ("fire_alarm", "Tampering", "Report=yes Smoke=yes", 0.0284357146),
        ("fire_alarm", "Fire", "Report=yes Smoke=yes", 0.9642343186),
        ("fire_alarm", "Tampering", "Report=yes Smoke=no", 0.5007970091),
        ("intercausal", "Smart", "Faculty=yes", 0.5263157895),
        ("intercausal", "Smart", "Faculty=yes Political=yes", 0.1),
        ("intercausal", "Smart", "Neutral=yes", 0.3076923077),
        ("intercausal", "Smart", "Neutral=yes Political=yes", 0.3076923077),
        ("intercausal", "Smart", "Synergy=yes", 0.2666666667),
        ("intercausal", "Smart", "Synergy=yes Political=yes", 0.5),
        ("mammography", "Cancer", "Mammogram=positive", 0.0776397516),
        ("mammography", "Cancer", "Mammogram=positive SecondTest=positive", 0.6024096386),
        ("mammography", "Cancer", "Mammogram=positive SecondTest=positive ThirdTest=positive", 0.8413461538),
        ("cloudy_sprinkler", "WetGrass", "", 0.6471),
        ("cloudy_sprinkler", "Sprinkler", "WetGrass=yes", 0.4297635605),
        ("cloudy_sprinkler", "Rain", "WetGrass=yes", 0.7079276773),
        ("cloudy_sprinkler", "Sprinkler", "WetGrass=yes Rain=yes", 0.1944990177),
        ("cloudy_sprinkler", "Sprinkler", "Rain=yes", 0.18),
    ],
)
def test_beliefs(network, hypothesis, evidence, expected, engine):
    net, evidence = textbook(network), findings(evidence)
    assert bn.beliefs(net, evidence, engine=engine)[hypothesis]["yes"] == pytest.approx(expected, abs=1e-9)
    assert bn.explain(net, hypothesis, "yes", evidence, engine=engine).posterior == pytest.approx(expected, abs=1e-9)


def test_probability_of_evidence_and_entropy(engine):
    asia = textbook("asia")
    assert bn.beliefs(asia, findings("asia=yes dysp=yes"), engine=engine).probability == pytest.approx(0.004501375)
    assert bn.value_of_information(asia, target="bronc", engine=engine).entropy * math.log(2) == pytest.approx(
        0.6881388137
    )


def test_weights_of_evidence(engine):
    net = textbook("mammography")
    ledger = bn.explain(net, "Cancer", "yes", net.scenarios["Three positive results"], engine=engine)
    assert [step.decibels for step in ledger.steps] == pytest.approx([9.2081875395, 12.552725051, 5.4406804435])


@pytest.mark.parametrize(
    ("network", "evidence", "memory", "expected"),
    [
        ("asia_treatment", "asia=yes dysp=yes", "perfect", -14.3400627586),
        ("entrepreneur", "", "perfect", 2),
        ("investment", "", "perfect", 680),
        ("monty_hall", "", "perfect", 2 / 3),
        ("monty_hall", "Final=1", "perfect", 1 / 3),
        ("monty_two_decisions", "", "perfect", 2 / 3),
        ("monty_two_decisions", "Final=2", "perfect", 1 / 3),
        ("oil_wildcatter", "", "perfect", 20),
        ("oil_two_decisions", "", "perfect", 22.5),
        ("oil_two_decisions", "Test=no", "perfect", 20),
        ("party", "", "perfect", 48),
        ("pig_breeding", "", "limited", 726.8121),
        ("pig_breeding", "", "perfect", 729.225),
        ("three_tests", "", "perfect", 9.6162384),
        ("umbrella", "", "perfect", 70),
        ("umbrella", "Umbrella=take", "perfect", 35),
        ("used_car", "", "perfect", 290),
    ],
)
def test_expected_utilities(network, evidence, memory, expected, engine):
    advice = bn.decide(textbook(network), findings(evidence), memory=memory, engine=engine)
    assert advice.expected_utility == pytest.approx(expected, abs=1e-9)
    assert advice.optimal


@pytest.mark.parametrize(
    ("network", "evidence", "values", "ceiling"),
    [
        (
            "asia_treatment",
            "asia=yes dysp=yes",
            {
                "xray": 2.7965069007,
                "smoke": 0.0311293771,
                "sputum": 2.3832190164,
                "ct": 2.9264946822,
                "spiro": 0.6898142234,
            },
            8.2872455639,
        ),
        ("entrepreneur", "", {"Survey": 1.25, "Market": 3.5}, 3.5),
        ("investment", "", {"Market": 350}, 350),
        ("oil_wildcatter", "", {"Seismic": 12.5, "Oil": 35}, 35),
        ("oil_two_decisions", "Test=no", {"Seismic": 0, "Oil": 35}, 35),
        ("party", "", {"Weather": 22, "Detector": 11.2}, 22),
        ("umbrella", "", {"Forecast": 7, "Weather": 21}, 21),
        ("used_car", "", {"Pass": 0, "Good": 60}, 60),
    ],
)
def test_values_of_information(network, evidence, values, ceiling, engine):
    ranking = bn.value_of_information(textbook(network), findings(evidence), candidates=values, engine=engine)
    assert {name: ranking[name].value for name in values} == pytest.approx(values, abs=1e-9)
    assert ranking.ceiling == pytest.approx(ceiling, abs=1e-9)


@pytest.mark.parametrize(
    ("network", "evidence", "seen", "expected"),
    [
        ("entrepreneur", "", ["Survey"], 3.25),
        ("asia_treatment", "asia=yes dysp=yes", ["xray", "smoke"], 4.3779903363 - 14.3400627586),
        ("asia_treatment", "asia=yes dysp=yes", ["xray", "sputum"], 5.4149125434 - 14.3400627586),
        ("asia_treatment", "asia=yes dysp=yes", ["tub", "lung"], 8.2872455639 - 14.3400627586),
    ],
)
def test_deciding_after_seeing(network, evidence, seen, expected, engine):
    net = textbook(network)
    decision = net.nodes[net.decisions[0]]
    informed = net.replace(bn.Decision(decision.name, decision.options, observes=seen))
    assert bn.decide(informed, findings(evidence), engine=engine).expected_utility == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("risk", [bn.Exponential(50 / math.log(2)), lambda money: 1 - 2 ** (-money / 50)])
def test_the_party_under_risk_aversion(risk, engine):
    party = textbook("party")
    advice = bn.decide(party, risk=risk, engine=engine)
    assert (advice.best, advice.certain_equivalent) == ("indoors", pytest.approx(45.8322271028))
    assert advice.expected_utility == pytest.approx(1 - 2 ** (-45.8322271028 / 50))
    ranking = bn.value_of_information(party, risk=risk, engine=engine)
    assert [ranking["Weather"].value, ranking["Detector"].value] == pytest.approx([20.2641776416, 8.8175808048])
