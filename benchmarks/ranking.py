"""Bits about a target for every candidate, against one pyAgrum propagation for each state of the target."""

from functools import partial

import numpy as np

import beliefnet as bn
from benchmarks import harness as h

TARGETS = {
    "alarm": "HYPOVOLEMIA",
    "insurance": "Accident",
    "hepar2": "Cirrhosis",
    "hailfinder": "R5Fcst",
    "pathfinder": "Fault",
}


def ours(network, question):
    evidence, target, _ = question
    ranking = bn.value_of_information(network, evidence, target=target)
    return {name: candidate.bits for name, candidate in ranking.items()}


def theirs(engine, network, question):
    """The target's own belief is given to pyAgrum for free, and turning beliefs into bits is not timed."""
    evidence, target, belief = question
    names = [name for name in network if name != target and name not in evidence]
    found = [h.pyagrum_beliefs(engine, names, {**evidence, target: state}) for state in belief]
    return names, np.array(list(belief.values())), found


def bits(names, belief, found):
    for name, rows in zip(names, zip(*found, strict=True), strict=True):
        joint = np.array(rows) * belief[:, None]
        possible = joint > 0
        yield name, np.sum(joint[possible] * np.log2(joint[possible] / np.outer(belief, joint.sum(axis=0))[possible]))


def compare(network, targets):
    questions = []
    for number, evidence in enumerate(h.draw_evidence(network, 102, "leaves", without=targets)):
        target = targets[number % len(targets)]
        belief = {state: p for state, p in bn.beliefs(network, evidence)[target].items() if p > 0}
        questions.append((evidence, target, belief))
    peers = [partial(theirs, engine, network) for engine in h.pyagrum_engines(h.to_pyagrum(network))]
    (our_seconds, found), (their_seconds, expected) = h.race(partial(ours, network), peers, questions)
    for ranking, answer in zip(found, expected, strict=True):
        assert all(abs(ranking[name] - value) < 1e-9 for name, value in bits(*answer))
    return 1e3 * their_seconds, 1e3 * our_seconds, their_seconds / our_seconds


def run(names=TARGETS):
    h.heading(
        "network",
        "one target: pyAgrum ms",
        "ours ms",
        "ratio",
        "a new target each call: pyAgrum ms",
        "ours ms",
        "ratio",
    )
    fixed, varying = [], []
    for name in names:
        network = h.load(name)
        fixed.append(compare(network, [TARGETS[name]]))
        varying.append(compare(network, sorted({parent for parent, _ in network.arcs})))
        h.row(name, *fixed[-1], *varying[-1])
    h.summary("One target", (cells[-1] for cells in fixed))
    h.summary("A new target each call", (cells[-1] for cells in varying))
