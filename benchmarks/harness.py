"""What the suites share: fresh evidence, timing, and pyAgrum at its best."""

import gc
import random
import statistics
import time

import numpy as np
import pyagrum as gum

import beliefnet as bn
from beliefnet.formats.examples import bnlearn_files

BNLEARN = (
    "cancer earthquake survey asia sachs child insurance water mildew alarm barley hailfinder hepar2 win95pts "
    "pathfinder munin1 andes diabetes pigs link munin2 munin4 munin munin3"
).split()
TOO_WIDE_FOR_PYAGRUM = ["link"]  # Shafer-Shenoy needs over 12 GB, and LazyPropagation is too slow to repeat


def load(name):
    return bn.load(bnlearn_files()[name])


def draw_evidence(network, count, where, without=(), seed=0):
    """Each question observes other nodes in another sampled case: up to 20 leaves, or a quarter of all nodes."""
    rng = random.Random(seed)
    names = [name for name in network if name not in without and network[name].states]
    parents = {parent for parent, _ in network.arcs}
    pool = [name for name in names if name not in parents] if where == "leaves" else names
    most = min(20, len(pool) if where == "leaves" else max(1, len(pool) // 4))
    cases = bn.sample(network, count, seed=seed).to_dict(orient="records")
    return [{name: case[name] for name in rng.sample(pool, rng.randint((most + 1) // 2, most))} for case in cases]


def timed(work, *arguments):
    """As in timeit, the garbage collector is off: its pauses come from whatever else the process holds."""
    gc.disable()
    start = time.perf_counter()
    answer = work(*arguments)
    seconds = time.perf_counter() - start
    gc.enable()
    return seconds, answer


def time_each(work, questions, budget=float("inf")):
    """Return the mean seconds and the answers, stopping early once the budget is spent."""
    seconds, answers = 0.0, []
    for question in questions:
        took, answer = timed(work, question)
        seconds += took
        answers.append(answer)
        if seconds > budget:
            break
    return seconds / len(answers), answers


def race(ours, peers, questions, budget=2.0):
    """Time ours and the fastest peer on as many questions as the budget allows. Returns both, with answers.

    Each side first warms up on two other questions, except a peer so slow that this could not matter.
    """
    warm_up, questions, best = questions[:2], questions[2:], None
    for peer in peers:
        if (not best or best[0] < budget) and time_each(peer, warm_up, budget)[0] > (
            5 * best[0] if best else float("inf")
        ):
            continue
        seconds, answers = time_each(peer, questions, best[0] * len(questions) if best else budget)
        if not best or (len(answers) == len(questions) and seconds < best[0]):
            best, questions = (seconds, answers), questions[: len(answers)]
    time_each(ours, warm_up)
    return time_each(ours, questions), best


def fill_pyagrum(model, network):
    """Copy the chance nodes' tables in double precision, which pyAgrum's own BIF reader does not keep."""
    for parent, child in network.arcs:
        model.addArc(parent, child)
    for node in network.nodes:
        if not isinstance(node, bn.Decision):
            table = model.cpt(node.name) if isinstance(node, bn.Chance) else model.utility(node.name)
            axes = [[*node.parents, node.name].index(name) for name in reversed(table.names)]
            values = network.table(node.name) if node.states else network.table(node.name)[..., None]
            table.fillWith(values.transpose(axes).ravel().tolist())
    return model


def to_pyagrum(network):
    model = gum.BayesNet()
    for node in network.nodes:
        model.add(gum.LabelizedVariable(node.name, "", list(node.states)))
    return fill_pyagrum(model, network)


def pyagrum_engines(model):
    """Both exact engines, on one thread and on two. They come one at a time, since each can hold gigabytes."""
    for kind in (gum.ShaferShenoyInference, gum.LazyPropagation):
        for threads in (1, 2):
            engine = kind(model)
            engine.setNumberOfThreads(threads)
            yield engine


def pyagrum_beliefs(engine, names, evidence):
    engine.setEvidence(evidence)
    engine.makeInference()
    return [engine.posterior(name).toarray() for name in names]


def our_beliefs(network, evidence):
    found = bn.beliefs(network, evidence)
    return [found[name] for name in found]


def check_beliefs(ours, theirs, tolerance=1e-9):
    for belief, expected in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(list(belief.values()), expected, rtol=0, atol=tolerance)


def figure(number):
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def row(*cells):
    print(
        "| " + " | ".join(figure(cell) if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def heading(*cells):
    row(*cells)
    row("---", *["--:"] * (len(cells) - 1))


def summary(label, ratios):
    ratios = list(ratios)
    if ratios:
        print(f"\n{label}: geometric mean {statistics.geometric_mean(ratios):.1f}×, least {min(ratios):.1f}×.")
