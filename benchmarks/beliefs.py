"""All beliefs, read out, with fresh evidence at each call."""

from functools import partial

import beliefnet as bn
from benchmarks import harness as h

CORE = "asia alarm insurance hailfinder hepar2 win95pts andes pathfinder pigs water mildew diabetes munin2".split()
TOO_SLOW_FOR_PGMPY = ["barley", "diabetes", "link", "mildew", "munin", "munin1", "munin2", "munin3", "munin4"]


def compare(network, where, count=202):
    """Return our seconds and pyAgrum's, having checked that the answers agree."""
    peers = (partial(h.pyagrum_beliefs, engine, list(network)) for engine in h.pyagrum_engines(h.to_pyagrum(network)))
    (ours, found), (theirs, expected) = h.race(
        partial(h.our_beliefs, network), peers, h.draw_evidence(network, count, where)
    )
    for pair in zip(found, expected, strict=True):
        h.check_beliefs(*pair)
    return ours, theirs


def seconds_alone(network, where):
    ours, questions = partial(h.our_beliefs, network), h.draw_evidence(network, 22, where)
    h.time_each(ours, questions[:2])
    return h.time_each(ours, questions[2:])[0]


def pgmpy_seconds(network):
    model = bn.to_pgmpy(network)
    from pgmpy.inference import VariableElimination

    inference = VariableElimination(model)

    def every_node(evidence):
        return [inference.query([name], evidence, show_progress=False) for name in network if name not in evidence]

    return h.time_each(every_node, h.draw_evidence(network, 10, "leaves"), budget=1)[0]


def run(names=h.BNLEARN):
    h.heading(
        "network",
        "nodes",
        "pgmpy ms",
        "leaves: pyAgrum ms",
        "ours ms",
        "ratio",
        "anywhere: pyAgrum ms",
        "ours ms",
        "ratio",
    )
    ratios = {"leaves": {}, "anywhere": {}}
    for name in names:
        network = h.load(name)
        cells = ["" if name in TOO_SLOW_FOR_PGMPY else 1e3 * pgmpy_seconds(network)]
        for where, found in ratios.items():
            if name in h.TOO_WIDE_FOR_PYAGRUM:
                cells += ["", 1e3 * seconds_alone(network, where), ""]
                continue
            ours, theirs = compare(network, where)
            found[name] = theirs / ours
            cells += [1e3 * theirs, 1e3 * ours, theirs / ours]
        h.row(name, len(network), *cells)
    for where, found in ratios.items():
        h.summary(f"Evidence {where}, all networks", found.values())
        h.summary(f"Evidence {where}, the core networks", (found[name] for name in CORE if name in found))
