"""Holds each name and sentence in a ledger to its claim, by enumeration or by pyAgrum."""

import functools
import math
import random
import re
from collections import Counter

import networkx as nx
import pytest

import beliefnet as bn
from beliefnet.model.odds import say_percent
from tests import peer
from tests.ledger_oracle import Oracle, check_ledger, random_oracle
from tests.shapes import child, hub, root, textbook


@pytest.mark.parametrize(
    ("network", "hypothesis", "evidence", "effect", "because_of", "alone", "here"),
    [
        ("sprinkler", "Sprinkler=yes", "Rain=yes WetGrass=yes", "explains_away", "Rain", 6.5, 0.4),
        ("sprinkler", "Sprinkler=yes", "WetGrass=yes Rain=no", "reinforces", "WetGrass", 0, 12.6),
        ("cloudy_sprinkler", "Sprinkler=yes", "WetGrass=yes Rain=yes", "explains_away", "WetGrass", -2.9, -4.9),
        ("stolen_weights", "Stolen=yes", "SomeLeft=yes NothingElseGone=yes", "overlaps", "SomeLeft", -4.6, -1.1),
        ("alarm", "HYPOVOLEMIA=TRUE", "BP=LOW CVP=HIGH", "direct", "", 11.4, 11.5),
        ("alarm", "HYPOVOLEMIA=TRUE", "BP=LOW CVP=HIGH HRBP=HIGH", "negligible", "", 0, 0),
        ("alarm", "HYPOVOLEMIA=TRUE", "BP=LOW CVP=HIGH HRBP=HIGH PCWP=HIGH", "overlaps", "CVP", 11.7, 1.1),
        ("hepar2", "PBC=present", "jaundice=present ESR=a200_50", "direct", "", 8.9, 8.8),
        ("burglary", "Burglary=yes", "Alarm=no Quake=yes", "modified", "Alarm", 0, 0.7),
    ],
)
def test_named_cases(network, hypothesis, evidence, effect, because_of, alone, here, engine):
    findings = dict(each.split("=") for each in evidence.split())
    step = bn.explain(bn.load(network), *hypothesis.split("="), findings, engine=engine).steps[-1]
    assert (step.effect, step.because_of) == (effect, tuple(because_of.split()))
    assert (10 * math.log10(step.ratio_alone), step.decibels) == pytest.approx((alone, here), abs=0.051)


def test_explaining_away_is_told_in_either_order():
    wet_first, rain_first = (
        bn.explain(textbook("sprinkler"), "Sprinkler", "yes", dict.fromkeys(order, "yes")).steps[1]
        for order in (["WetGrass", "Rain"], ["Rain", "WetGrass"])
    )
    assert wet_first.sentence.startswith(
        "“It rained” is another explanation for “the grass is wet”, and explains it away."
    )
    assert rain_first.sentence.startswith("“It rained” already explains “the grass is wet”, which therefore says less.")
    assert (rain_first.common_effect, rain_first.rival) == ("WetGrass", "Rain")


@pytest.mark.parametrize("before", [["Alarm", "John"], ["John", "Alarm"], ["Alarm", "John", "Mary"]])
def test_a_screened_off_finding_changes_nothing_in_the_next_step(before):
    plain, crowded = (
        bn.explain(textbook("burglary"), "Burglary", "yes", dict.fromkeys([*earlier, "Quake"], "yes")).steps[-1]
        for earlier in (["Alarm"], before)
    )
    assert (crowded.sentence, crowded.because_of, crowded.path) == (plain.sentence, ("Alarm",), plain.path)


@pytest.mark.parametrize(
    ("hypothesis", "evidence", "rival", "path"),
    [
        (
            "FuelPump=failed",
            "WontStart=yes DimLights=yes",
            "Cranking",
            "DimLights LowPower Cranking WontStart Starved FuelPump",
        ),
        ("Plugs=fouled", "WeakSpark=yes Voltage=normal", "LowPower", "Voltage LowCharge LowPower WeakSpark Plugs"),
        ("Plugs=fouled", "RoughIdle=yes DimLights=yes", "LowPower", "DimLights LowPower WeakSpark Plugs"),
    ],
)
def test_the_rival_and_its_path_are_those_that_carry_the_change(hypothesis, evidence, rival, path):
    findings = dict(each.split("=") for each in evidence.split())
    step = bn.explain(bn.load("car_trouble"), *hypothesis.split("="), findings).steps[-1]
    assert (step.rival, step.path) == (rival, tuple(path.split()))


def test_a_state_is_not_the_rival_if_the_change_remains_without_it():
    # By pyAgrum, the ratio grows from 158 to 794, and with AML ruled out still from 173 to 858.
    step = bn.explain(peer.bnlearn("pathfinder"), "F96", "LC", {"F71": "Irregular", "F94": "No_nucleoli"}).steps[1]
    assert (step.effect, "AML" in step.sentence) == ("reinforces", False)


def test_the_summary_names_a_finding_that_counts_only_alone_or_only_in_company():
    summary = bn.explain(textbook("faculty"), "Smart", "yes", {"Faculty": "yes", "Political": "yes"}).summary
    assert re.search(
        r"faculty” \(by itself\) counts most for it, while .* \(given the rest\) counts most against", summary
    )


def test_a_set_belief_is_said_to_hold():
    evidence = {"Alarm": bn.SetBelief("80%"), "John": "yes"}
    step = bn.explain(textbook("burglary"), "Burglary", "yes", evidence).steps[1]
    assert "counts for nothing because “a fixed belief that the alarm rang (80%)” must still hold" in step.sentence


def test_only_one_state_can_be_weighed_against():
    with pytest.raises(bn.UnknownNameError, match="Expected a state of Oil"):
        bn.explain(textbook("oil_wildcatter"), "Oil", "wet", against=["dry", "soaking"])


def by_two_paths(directly, through):
    table = {(h, m): 0.1 + directly * (h == "t") + through * (m == "t") for h in "tf" for m in "tf"}
    return bn.Network([root("H", 0.3), child("M", "H", 0.9, 0.1), bn.Chance("F", ["t", "f"], ["H", "M"], table)])


@pytest.mark.parametrize(("directly", "through", "path"), [(0.02, 0.7, "F M H"), (0.7, 0.02, "F H")])
def test_the_path_is_the_one_that_carries_the_weight(directly, through, path, engine):
    (step,) = bn.explain(by_two_paths(directly, through), "H", "t", {"F": "t"}, engine=engine).steps
    assert step.path == tuple(path.split())


def test_the_path_follows_what_the_other_findings_leave_working():
    table = {(s, a, b): 0.9 if (a if s == "t" else b) == "t" else 0.1 for s in "tf" for a in "tf" for b in "tf"}
    relays = [child("A", "H", 0.9, 0.1), child("Far", "H", 0.95, 0.05), child("B", "Far", 0.95, 0.05)]
    net = bn.Network(
        [root("H", 0.3), root("Switch", 0.5), *relays, bn.Chance("F", ["t", "f"], ["Switch", "A", "B"], table)]
    )
    paths = [bn.explain(net, "H", "t", {"Switch": state, "F": "t"}).steps[1].path for state in "tf"]
    assert paths == [("F", "A", "H"), ("F", "B", "Far", "H")]


ALL_CLAIMS = {"independent", "screened_off", "negligible", "direct", "overlaps", "reinforces", "modified"}
ALL_CLAIMS |= {"explains_away by a rival", "explains_away after a rival", "reinforces by a rival", "expected", "shared"}


def test_claims_on_random_networks():
    met = sum((check_ledger(random_oracle(seed)) for seed in range(250)), Counter())
    assert {claim for claim in ALL_CLAIMS if met[claim] < 3} == set()


@pytest.mark.parametrize("seed", range(12))
def test_claims_on_the_pgmpy_engine(seed):
    assert check_ledger(random_oracle(seed), "pgmpy") == check_ledger(random_oracle(seed))


@pytest.mark.parametrize("name", ["asia", "sachs", "child", "alarm", "insurance", "hepar2", "win95pts", "hailfinder"])
def test_claims_on_sampled_cases_of_real_networks(name):
    net, met = peer.bnlearn(name), Counter()
    graph = nx.Graph(net.arcs)
    for seed in range(12):
        rng, case = random.Random(seed), peer.sampled_case(net, seed)
        hypothesis = rng.choice([node for node in graph if net.children[net.index[node]]])
        near = sorted(nx.ego_graph(graph, hypothesis, 3, center=False))
        evidence = {node: case[node] for node in rng.sample(near, min(6, len(near)))}
        met += check_ledger(Oracle(net, functools.partial(peer.joint_weights, name), hypothesis, evidence))
    assert met["direct"]
    assert met["overlaps"] + met["explains_away"] + met["reinforces"] + met["modified"]


def test_many_findings_that_say_the_same_are_withdrawn_together():
    net = bn.Network([root("H", 0.3), child("C", "H", 0.8, 0.3), *hub(30, 0.7, 0.3).nodes[1:]])

    def log_odds(signs):
        return math.log((0.8 * 0.7**signs + 0.2 * 0.3**signs) / (0.3 * 0.7**signs + 0.7 * 0.3**signs))

    weights = [log_odds(signs + 1) - log_odds(signs) for signs in range(30)]
    left = max(signs for signs, weight in enumerate(weights) if weight >= (weights[0] + weights[29]) / 2)
    step = bn.explain(net, "H", "t", {f"X{i}": "t" for i in range(30)}).steps[-1]
    assert (step.effect, len(step.because_of)) == ("overlaps", 29 - left)
    assert "other findings" in step.sentence


@pytest.mark.parametrize("name", ["hepar2", "andes"])
def test_a_long_ledger_fits_a_screen_and_its_ratios_still_multiply(name):
    net = peer.bnlearn(name)
    hypothesis, case = {"hepar2": "PBC", "andes": "SNode_27"}[name], peer.sampled_case(net, 1)
    state = case.pop(hypothesis)
    ledger = bn.explain(net, hypothesis, state, dict(random.Random(1).sample(sorted(case.items()), 65)))
    text = repr(ledger)
    assert len(text.splitlines()) <= 50
    table = [line for line in text.splitlines() if re.match(r"\s*\d+  |\s+\d+ [\w-]+ findings?  ", line)]
    counted = [re.match(r"\s+(\d+) [\w-]+ findings?  ", line) for line in table]
    assert sum(int(each[1]) if each else 1 for each in counted) == 65
    weights = [
        float(re.search(r":[\d.,]+ +(?:\S+:\S+ +)?≈?([-+]?[\d.∞]+)(?!\S)", line)[1].replace("∞", "inf"))
        for line in table
    ]
    total = 10 * math.log10(ledger.posterior_odds / ledger.prior_odds)
    assert sum(weights) == pytest.approx(total, abs=0.05 * len(weights))


def test_negligible_findings_share_a_line():
    net = bn.Network([root("H", 0.3), *(child(name, "H", 0.51, 0.5) for name in "AB"), child("C", "H", 0.9, 0.1)])
    text = repr(bn.explain(net, "H", "t", dict.fromkeys("ABC", "t")))
    assert "2 negligible findings" in text
    assert "A = t and B = t each make little or no difference." in text


@pytest.mark.parametrize(
    ("network", "hypothesis", "evidence", "said"),
    [
        ("sprinkler", "Sprinkler=yes", {"WetGrass": bn.RuledOut("no")}, "“The grass is wet” has a chance of 83.8%"),
        ("fire_alarm", "Fire=yes", {"Smoke": bn.RuledOut("no")}, "Smoke = yes has a chance of"),
        ("sprinkler", "Sprinkler=yes", {"WetGrass": bn.Likelihood("1:4")}, "“A hint (4:1) that the grass is dry”"),
        ("monty_hall", "Car=3", {"Host": "2"}, "50% if the car is behind door 3, and 25% otherwise"),
    ],
)
def test_words(network, hypothesis, evidence, said):
    assert said in bn.explain(textbook(network), *hypothesis.split("="), evidence).steps[-1].sentence


def test_a_decibel_is_explained_once():
    assert repr(bn.explain(textbook("gift"), "Liked", "yes", {"SaidSo": "yes"})).count("Decibels (dB) measure") == 1


def test_any_of_several_states_is_a_hypothesis(engine):
    ledger = bn.explain(textbook("oil_wildcatter"), "Oil", ["soaking", "WET"], {"Seismic": "closed"}, engine=engine)
    assert (ledger.prior, ledger.posterior) == pytest.approx((0.5, 0.19 / 0.24))
    assert say_percent(0.19 / 0.24) in ledger.summary


def test_progress_is_reported_and_far_too_many_findings_are_refused():
    net, heard = hub(2001, 0.6, 0.4), []
    evidence = {f"X{i}": "t" for i in range(2001)}
    with pytest.raises(bn.TooLargeError, match="up to 2,000 findings"):
        bn.explain(net, "C", "t", evidence)
    bn.explain(
        hub(260, 0.6, 0.4), "C", "t", dict(list(evidence.items())[:260]), progress=lambda *done: heard.append(done)
    )
    assert heard == [(250, 260), (260, 260)]
