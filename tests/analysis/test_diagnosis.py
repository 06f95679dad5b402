import dataclasses
import json
import math
import pickle

import numpy as np
import pytest

import beliefnet as bn
from beliefnet.analysis.diagnosis import information
from tests import enumeration as brute
from tests import peer
from tests.shapes import child, hub, root, textbook


def bits_about(net, evidence, faults, test):
    """By enumeration. A node's fault states are told apart, and its other states count as one."""
    joint = peer.enumerated_weights(net, evidence, [test, *faults])
    for axis, (node, states) in enumerate(faults.items(), start=1):
        marked = [net[node].states.index(state) for state in states]
        rest = np.delete(joint, marked, axis).sum(axis, keepdims=True)
        joint = np.concatenate([joint.take(marked, axis), rest], axis)
    return brute.entropy(joint.sum(axis=0)) + brute.entropy(joint.reshape(len(joint), -1).sum(1)) - brute.entropy(joint)


def random_case(seed):
    rng = np.random.default_rng(seed)
    net = brute.random_network(rng, 9, sizes=(2, 2, 3, 4), zeros=0.1, arcs=0.3)
    faults = {name: net[name].states[: rng.integers(1, len(net[name].states))] for name in ("N0", "N1", "N3", "N4")}
    return net, brute.possible_evidence(rng, net, share=0.3), faults


@pytest.mark.parametrize("most_entries", [information.MOST_ENTRIES, 700], ids=["one joint", "in groups"])
@pytest.mark.parametrize("seed", range(25))
def test_beliefs_and_bits_match_enumeration(seed, most_entries, monkeypatch):
    monkeypatch.setattr(information, "MOST_ENTRIES", most_entries)
    check_against_enumeration(*random_case(seed), "compiled")


@pytest.mark.parametrize("seed", range(5))
def test_the_pgmpy_engine_agrees(seed):
    check_against_enumeration(*random_case(seed), "pgmpy")


def check_against_enumeration(net, evidence, faults, engine):
    found = bn.diagnose(net, evidence, faults=faults, engine=engine)

    def belief(fault, given):
        return brute.belief(net, fault.node, given)[: len(fault.states)].sum()

    assert {fault.node: fault.states for fault in found.faults} == faults
    assert (np.diff([fault.belief for fault in found.faults]) <= 1e-9).all()
    for fault in found.faults:
        assert (fault.belief, fault.prior) == pytest.approx((belief(fault, evidence), belief(fault, {})), abs=1e-9)
        assert list(fault.by_state.values()) == pytest.approx(
            brute.belief(net, fault.node, evidence)[: len(fault.states)]
        )
        for way, nodes in ((1, fault.findings_for), (-1, fault.findings_against)):
            for node in nodes:
                without = {name: given for name, given in evidence.items() if name != node}
                settles = belief(fault, {node: evidence[node]}) == pytest.approx((1 + way) / 2)
                assert settles or way * (fault.belief - belief(fault, without)) > -1e-12
                gains = belief(fault, {node: evidence[node]}) - fault.prior, fault.belief - belief(fault, without)
                assert max(way * gain for gain in gains) > 0
    assert not {test.name for test in found.tests} & faults.keys()
    assert (np.diff([test.bits for test in found.tests]) <= 1e-9).all()
    for test in found.tests:
        assert (test.bits, test.error) == pytest.approx((bits_about(net, evidence, faults, test.name), 0), abs=1e-9)
    json.dumps(found.to_dict(), allow_nan=False)


@pytest.mark.parametrize("seed", range(8))
def test_estimated_bits_lie_within_their_errors(seed, monkeypatch):
    monkeypatch.setattr(information, "MOST_ENTRIES", 1)
    net, evidence, faults = random_case(seed)
    for test in bn.diagnose(net, evidence, faults=faults).tests:
        assert test.bits == pytest.approx(bits_about(net, evidence, faults, test.name), abs=4 * test.error + 1e-9)
        assert test.error < 0.02


def test_forty_faults_are_exact_where_few_bear_on_a_test_and_say_so_where_not():
    causes = [bn.Chance(f"F{i}", ["t", "f"], table=0.05, faults=["t"]) for i in range(40)]
    anything = bn.Chance("Any", parents=[each.name for each in causes], table=bn.OrGate())
    found = bn.diagnose(bn.Network([*causes, anything, child("One", "F7", 1, 0)]))
    tests = {test.name: test for test in found.tests}
    assert (tests["One"].bits, tests["One"].error) == pytest.approx((brute.entropy(np.array([0.05, 0.95])), 0))
    expected = brute.entropy(np.array([0.95**40, 1 - 0.95**40]))
    assert 0 < tests["Any"].error < 0.03
    assert tests["Any"].bits == pytest.approx(expected, abs=4 * tests["Any"].error)
    assert "are estimates" in repr(found)


def test_hepar2_agrees_with_pyagrum():
    evidence = {"jaundice": "present", "ESR": "a200_50"}
    faults = {"PBC": ["present"], "Cirrhosis": ["compensate", "decompensate"]}
    found = bn.diagnose(peer.bnlearn("hepar2"), evidence, faults=faults, candidates=["ama"])
    joint = peer.joint_weights("hepar2", evidence, ["ama", "PBC", "Cirrhosis"])
    joint /= joint.sum()
    assert [fault.node for fault in found.faults] == ["PBC", "Cirrhosis"]
    assert [fault.belief for fault in found.faults] == pytest.approx([joint[:, 0].sum(), joint[..., :2].sum()])
    bits = brute.entropy(joint.sum(axis=0)) + brute.entropy(joint.sum(axis=(1, 2))) - brute.entropy(joint)
    assert [(test.name, test.bits) for test in found.tests] == [("ama", pytest.approx(bits))]
    assert found.faults[0].findings_for[0] == "ESR"


def test_the_example_marks_its_faults_and_ranks_tests_for_their_cost():
    car = bn.load("car_trouble")
    found = bn.diagnose(car, car.scenarios["The lights were left on"])
    assert {fault.node for fault in found.faults} == set(car.faults)
    assert {test.name for test in found.tests} == set(car.costs) - {"Voltage"}
    assert (np.diff([test.bits / car.costs[test.name] for test in found.tests]) <= 0).all()
    battery = next(fault for fault in found.faults if fault.node == "Battery")
    assert (battery.findings_for[0], battery.findings_against) == ("Voltage", ("LightsLeftOn",))
    assert repr(pickle.loads(pickle.dumps(found))) == repr(found)
    assert repr(found).count("One bit is") == 1


def test_a_fault_is_never_a_test():
    faults = {"tub": "yes", "lung": "yes"}
    priced = textbook("asia").replace(dataclasses.replace(textbook("asia")["lung"], cost=0))
    assert [test.name for test in bn.diagnose(priced, faults=faults, costs={"xray": 5}).tests] == ["xray"]
    assert "lung" not in [test.name for test in bn.diagnose(priced, faults=faults).tests]
    for option, given in (("candidates", ["lung"]), ("costs", {"LUNG": 5})):
        with pytest.raises(bn.QuestionError, match=f"A fault cannot be a test: take lung out of the {option}"):
            bn.diagnose(textbook("asia"), faults=faults, **{option: given})


def test_a_finding_that_makes_no_difference_is_not_listed_unless_others_only_repeat_it():
    coma = bn.Chance("Coma", parents=["Calcium", "Tumor"], table=[[[0.8, 0.2]] * 2, [[0.8, 0.2], [0.05, 0.95]]])
    net = bn.Network([bn.Chance("Calcium", table=0.3), bn.Chance("Tumor", table=0.1, faults=["yes"]), coma])
    for state in coma.states:
        (fault,) = bn.diagnose(net, {"Calcium": "yes", "Coma": state}).faults
        assert "Coma" not in fault.findings_for + fault.findings_against
    sensors = bn.Network([root("H", 0.3), child("C", "H", 0.8, 0.3), *hub(12, 0.99, 0.01).nodes[1:]])
    (fault,) = bn.diagnose(sensors, {f"X{i}": "t" for i in range(12)}, faults={"H": "t"}).faults
    assert len(fault.findings_for) == 12


def test_health_is_not_called_a_fault():
    found = bn.diagnose(textbook("asia"), {"dysp": "yes"}, faults={"lung": ["yes", "no"]})
    assert found.summary.startswith("The likeliest state is")


def test_intervals_are_said_as_a_bound():
    hue = bn.Chance("Hue", [bn.Interval(low, low + 1) for low in range(6)], table=[1 / 6] * 6)
    net = bn.Network([hue, bn.Chance("Red", parents=["Hue"], table=[[k / 6, 1 - k / 6] for k in range(6)])])
    for given, said in (("> 2", "“Hue > 2”"), (bn.RuledOut(["0 to 1", "1 to 2"]), "“Hue is 2 to 6”")):
        assert f"For: {said}." in str(bn.diagnose(net, {"Hue": given}, faults={"Red": "yes"}))
    assert "“Hue is 2 to 6”" in bn.explain(net, "Hue", "> 2").summary


def test_where_every_state_is_named_each_is_a_fault():
    found = bn.diagnose(textbook("oil_wildcatter"), {"Seismic": "closed"}, faults={"Oil": ["dry", "wet", "soaking"]})
    assert [fault.states for fault in found.faults] == [("soaking",), ("wet",), ("dry",)]
    assert [fault.belief for fault in found.faults] == pytest.approx([10 / 24, 9 / 24, 5 / 24])


def test_with_no_faults_marked_the_causes_that_rose_most_stand_in(engine):
    net, evidence = textbook("burglary"), {"John": "yes", "Mary": "yes"}
    found = bn.diagnose(net, evidence, engine=engine)
    assert not found.marked
    assert [(fault.node, fault.states) for fault in found.faults] == [
        (n, ("yes",)) for n in ("Alarm", "Burglary", "Quake")
    ]
    assert [f.belief for f in found.faults] == pytest.approx(
        [brute.belief(net, f.node, evidence)[0] for f in found.faults]
    )
    assert "No faults are marked, so this lists the unobserved causes" in found.summary
    assert "there are no findings yet" in repr(bn.diagnose(net))


def test_what_is_normal_or_usual_is_no_cause_and_one_node_can_give_several():
    def causes(name, evidence):
        return [(fault.node, *fault.states) for fault in bn.diagnose(peer.bnlearn(name), evidence).faults]

    liver = causes("hepar2", {"jaundice": "present"})
    assert (liver[0], ("sex", "female") in liver) == (("PBC", "present"), False)
    assert ("TPR", "NORMAL") not in causes("alarm", {"BP": "LOW", "HR": "HIGH", "CO": "LOW"})
    lymph_node = causes("pathfinder", {"F44": "Present", "F41": "Absent"})
    assert {("Fault", "Nodular_sclerosis"), ("Fault", "Mixed_cellularity_HD")} <= set(lymph_node)


def test_only_certainty_prints_as_certainty():
    net = hub(400, 0.9, 0.1).replace(root("A", 0.3), child("Proof", "A", 0.5, 0))
    evidence = {"Proof": "t", **{f"X{i}": "t" for i in range(400)}}
    found = bn.diagnose(net, evidence, faults={"A": "t", "C": "t"})
    assert [fault.log_odds for fault in found.faults] == [math.inf, pytest.approx(math.log(3 / 7) + 400 * math.log(9))]
    assert [line.split()[3] for line in repr(found).splitlines() if line[1:6] == " = t "] == ["100%", ">99.9%"]


@pytest.mark.parametrize(
    ("faults", "error", "message"),
    [
        (["tub"], bn.QuestionError, "states by node"),
        ({}, bn.QuestionError, "states by node"),
        ({"tub": []}, bn.QuestionError, "at least one state"),
        ({"tub": "maybe"}, bn.UnknownNameError, "Choose from yes or no"),
        ({"tub": "yes", "TUB": "no"}, bn.QuestionError, "named twice"),
        ({"Treat": "tb"}, bn.QuestionError, "is a decision"),
    ],
)
def test_faults_that_cannot_be_read_are_refused(faults, error, message):
    with pytest.raises(error, match=message):
        bn.diagnose(textbook("asia_treatment"), faults=faults)


def test_the_command(run):
    arguments = "diagnose hepar2 -f PBC=present -f Cirrhosis=compensate,decompensate -e ESR=a200_50 --json"
    code, output, _ = run(*arguments.split())
    faults = [(fault["node"], fault["states"]) for fault in json.loads(output)["faults"]]
    assert (code, faults) == (0, [("PBC", ["present"]), ("Cirrhosis", ["decompensate", "compensate"])])
