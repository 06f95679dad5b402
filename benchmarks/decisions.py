"""The decision value of every candidate, against one pyAgrum influence diagram for each; and exact test plans.

Also how that value grows with the candidates before two decisions, and advice for a table of cases against a loop.
"""

import math
import time
from functools import partial

import numpy as np
import pandas as pd
import pyagrum as gum

import beliefnet as bn
from benchmarks import harness as h

CONDITIONS = {"alarm": ["HYPOVOLEMIA", "LVFAILURE"], "hepar2": ["Cirrhosis", "PBC"]}
RISKS = {"neutral": None, "exponential": bn.Exponential(200), "own curve": lambda money: math.sqrt(money + 1000)}
PARENTS = {
    "hub": lambda number, rng: [0],
    "chain": lambda number, rng: [number - 1],
    "sparse": lambda number, rng: {*rng.integers(number, size=2 if rng.random() < 0.1 else 1).tolist()},
}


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


def cpu_time(work):
    start = time.process_time()
    answer = work()
    return time.process_time() - start, answer


def with_two_decisions(shape, count, observing):
    """Two choices hang on X0. With `observing`, the second sees a report on it, which the first can sharpen."""
    rng = np.random.default_rng(1)
    nodes = [bn.Chance("X0", table=0.5)]
    for number in range(1, count):
        parents = [f"X{parent}" for parent in sorted(PARENTS[shape](number, rng))]
        noise = rng.uniform(0.001, 0.01 if shape == "chain" else 0.3, (2,) * len(parents))
        noise[0] = 1 - noise[0]
        nodes.append(bn.Chance(f"X{number}", parents=parents, table=np.stack([noise, 1 - noise], axis=-1)))
    report = np.array([[[0.8, 0.2], [0.6, 0.4]], [[0.2, 0.8], [0.4, 0.6]]])
    return bn.Network(
        [
            *nodes,
            bn.Decision("First", ["a", "b"]),
            bn.Chance("Report", parents=["X0", "First"], table=report),
            bn.Decision("Second", ["a", "b"], observes=["First", "Report"] if observing else ["First"]),
            bn.Utility("Early", ["X0", "First"], np.array([[40.0, 0], [-45, 0]])),
            bn.Utility("Late", ["X0", "Second"], np.array([[100.0, 0], [-90, 5]])),
        ]
    )


def growth_with_two_decisions():
    h.heading("two decisions", "the second observes", "risk", "50 candidates ms", "500 candidates ms", "ratio")
    for shape in PARENTS:
        for observing in (False, True):
            for label, risk in RISKS.items():
                few, many = (
                    min(  # each a first call, on a new network
                        cpu_time(partial(bn.value_of_information, network, risk=risk))[0]
                        for network in (with_two_decisions(shape, count, observing) for _ in range(3))
                    )
                    for count in (50, 500)
                )
                h.row(shape, "a report" if observing else "nothing", label, 1e3 * few, 1e3 * many, many / few)


def advice_in_a_loop(network, evidence, target, **options):
    ranking = partial(bn.value_of_information, network, evidence, target=target, **options)
    options.pop("costs", None)
    choice = None if target else bn.decide(network, evidence, **options).best
    best = ranking().best
    return choice, best and best.name


def advice_for_cases(name, count=5000, looped=200):
    """The batch is timed on its first call, and the loop once it is warm. A quarter of the nodes are seen at most."""
    plain, hidden = h.load(name), CONDITIONS[name]
    evidence = h.draw_evidence(plain, count, "anywhere", without=hidden)
    cases, tests = pd.DataFrame(evidence), [node for node in plain if node not in hidden]
    costs = dict(zip(tests, np.random.default_rng(0).uniform(0, 0.5, len(tests)).tolist(), strict=True))
    questions = {
        "a decision": (None, {}),
        "a decision, costs": (None, {"costs": costs}),
        "a decision, costs, exponential risk": (None, {"costs": costs, "risk": RISKS["exponential"]}),
        "a target, costs": (hidden[0], {"costs": costs}),
    }
    for label, (target, options) in questions.items():
        network, other = (h.load(name) if target else with_decision(name) for _ in range(2))
        asked = {"targets": [target]} if target else {"decision": True}
        batch, found = cpu_time(
            partial(bn.predict, network, cases, next_observation=True, progress=False, **asked, **options)
        )
        one = partial(advice_in_a_loop, other, target=target, **options)
        list(map(one, evidence[-20:]))
        loop, expected = cpu_time(partial(list, map(one, evidence[:looped])))
        names = found.reindex(columns=["best_option", "next_observation"])[:looped].astype(object)
        assert list(names.where(names.notna(), None).itertuples(index=False, name=None)) == expected
        h.row(name, label, 1e6 * loop / looped, 1e6 * batch / count, loop / looped / (batch / count))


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
    print()
    growth_with_two_decisions()
    print()
    h.heading("advice for 5,000 cases", "with", "loop µs a case", "`predict` µs a case", "ratio")
    for name in names:
        advice_for_cases(name)
