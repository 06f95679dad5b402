"""Random networks of other shapes, each also at ten times the nodes and the same width."""

import numpy as np

import beliefnet as bn
from benchmarks import harness as h
from benchmarks.beliefs import compare


def network_of(parents, states, rng):
    labels = [f"s{state}" for state in range(states)]
    return bn.Network(
        bn.Chance(f"N{node}", labels, [f"N{p}" for p in own], rng.dirichlet([1] * states, [states] * len(own)))
        for node, own in enumerate(parents)
    )


def chain(count, rng):
    return network_of([[node - 1][:node] for node in range(count)], 3, rng)


def hub(count, rng):
    return network_of([[0][:node] for node in range(count)], 3, rng)


def grid(count, rng, width=8):
    parents = [[node - 1] * bool(node % width) + [node - width] * (node >= width) for node in range(count)]
    return network_of(parents, 2, rng)


def noisy_or(count, rng, reach=10):
    """Two layers, in which each effect has four causes among ten neighbours."""
    causes = [bn.Chance(f"C{cause}", table=rng.uniform(0.02, 0.2)) for cause in range(count // 3)]
    effects = []
    for effect in range(count - len(causes)):
        nearby = min(effect // 2, len(causes) - reach) + rng.choice(reach, 4, replace=False)
        rule = bn.NoisyOr(rng.uniform(0.2, 0.9, 4), leak=0.02)
        effects.append(bn.Chance(f"E{effect}", parents=[causes[cause].name for cause in nearby], table=rule))
    return bn.Network(causes + effects)


SHAPES = {shape.__name__: shape for shape in (chain, hub, grid, noisy_or)}


def run(names=SHAPES):
    h.heading("shape", "nodes", "first call ms", "second call ms", "later calls ms", "pyAgrum ms", "ratio")
    for name in names:
        for count in (100, 1000, 10_000):
            network = SHAPES[name](count, np.random.default_rng(count))
            questions = h.draw_evidence(network, 7, "anywhere", seed=1)
            calls = [1e3 * h.timed(h.our_beliefs, network, evidence)[0] for evidence in questions]
            cells = [float(np.mean(calls[2:])), "", ""]
            if count <= (100 if name == "hub" else 1000):  # LazyPropagation takes minutes on a larger hub
                ours, theirs = compare(network, "anywhere", 22)
                cells = [1e3 * ours, 1e3 * theirs, theirs / ours]
            h.row(name, count, *calls[:2], *cells)
