"""The decision value of every candidate, against one pyAgrum influence diagram for each; and exact test plans."""

from functools import partial

import numpy as np
import pyagrum as gum

import beliefnet as bn
from benchmarks import harness as h

CONDITIONS = {"alarm": ["HYPOVOLEMIA", "LVFAILURE"], "hepar2": ["Cirrhosis", "PBC"]}


def with_decision(name):
    """Add a choice of three treatments, whose utilities are random but favour none on average."""
    network, conditions = h.load(name), CONDITIONS[name]
    chances = bn.joint(network, conditions).array[..., None]
    utilities = np.random.default_rng(0).normal(0, 100, (*chances.shape[:-1], 3))
    utilities -= (utilities * chances).sum(axis=(0, 1)) + np.arange(3)
    return network.replace(
        bn.Decision("Treat", ["a", "b", "c"]), bn.Utility("Health", [*conditions, "Treat"], utilities)
    )


def to_diagram(network):
    diagram = gum.InfluenceDiagram()
    adders = {
        bn.Chance: diagram.addChanceNode,
        bn.Decision: diagram.addDecisionNode,
        bn.Utility: diagram.addUtilityNode,
    }
    for node in network.nodes:
        adders[type(node)](gum.LabelizedVariable(node.name, "", list(node.states) or ["utility"]))
    return h.fill_pyagrum(diagram, network)


def ours(network, _):
    return {name: candidate.value for name, candidate in bn.value_of_information(network).items()}


def theirs(diagram, candidates, _):
    def best():
        inference = gum.ShaferShenoyLIMIDInference(diagram)
        inference.makeInference()
        return inference.MEU()["mean"]

    without, values = best(), {}
    for name in candidates:
        diagram.addArc(name, "Treat")
        values[name] = best() - without
        diagram.eraseArc(name, "Treat")
    return values


def run(names=CONDITIONS):
    h.heading("network", "candidates", "pyAgrum ms", "ours, first call", "ratio", "later calls", "ratio")
    for name in names:
        network = with_decision(name)
        first, found = h.timed(ours, network, None)
        peer = partial(theirs, to_diagram(network), list(found))
        (later, _), (seconds, expected) = h.race(partial(ours, network), [peer], [None] * 22)
        assert all(abs(found[candidate] - value) < 1e-8 for candidate, value in expected[0].items())
        h.row(name, len(found), 1e3 * seconds, 1e3 * first, seconds / first, 1e3 * later, seconds / later)
    print()
    h.heading("hepar2 with a decision", "best set s", "exact", "best plan s", "exact")
    network = with_decision("hepar2")
    binary = [name for name in bn.value_of_information(network) if len(network[name].states) == 2]
    binary = [name for name in binary if name not in CONDITIONS["hepar2"]]
    for count in (12, 14, 40):
        cells = []
        for choose in (bn.best_tests, bn.plan_tests):
            seconds, found = h.timed(
                partial(choose, with_decision("hepar2"), costs=dict.fromkeys(binary[:count], 0.05))
            )
            cells += [seconds, "yes" if found.exact else "no"]
        h.row(f"{count} binary tests", *cells)
