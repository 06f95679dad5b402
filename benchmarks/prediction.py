"""`predict` against a pyAgrum loop: 50,000 cases of text, with a column for every node and 30% of cells empty."""

import statistics
from functools import partial

import numpy as np

import beliefnet as bn
from benchmarks import harness as h

TARGETS = {"alarm": "HYPOVOLEMIA", "hepar2": "Cirrhosis", "win95pts": "PrtOn", "hailfinder": "R5Fcst"}
CASES, PEER_CASES = 50_000, 500


def draw_cases(network, without, count, seed):
    cases = bn.sample(network, count, seed=seed).drop(columns=without)
    return cases.mask(np.random.default_rng(seed).random(cases.shape) < 0.3)


def loop(engine, target, cases):
    engine.eraseAllTargets()
    engine.addTarget(target)
    rows = (
        {name: state for name, state in case.items() if isinstance(state, str)} for case in cases.to_dict("records")
    )
    return [h.pyagrum_beliefs(engine, [target], evidence)[0] for evidence in rows]


def first_call(name, cases, **options):
    """One call is noisy, so this is the median over five freshly opened networks."""
    calls = (partial(bn.predict, h.load(name), targets=[TARGETS[name]], **options) for _ in range(5))
    return statistics.median(h.timed(call, cases)[0] for call in calls)


def run(names=TARGETS):
    h.heading(
        "network",
        "pyAgrum µs a case",
        "ours, first call",
        "ratio",
        "later calls",
        "ratio",
        "as Python objects",
        "ratio",
        "first call with log_probability",
        "ratio",
    )
    for name in names:
        network, target = h.load(name), TARGETS[name]
        predict = partial(bn.predict, network, targets=[target])
        tables = [draw_cases(network, [], CASES, seed) for seed in range(4)]
        first, found = first_call(name, tables[0]), predict(tables[0])
        later, _ = h.time_each(predict, tables[1:])
        as_objects, _ = h.time_each(predict, [table.astype(object) for table in tables[1:]])
        with_logs = first_call(name, tables[0], log_probability=True)
        engines = h.pyagrum_engines(h.to_pyagrum(network))
        theirs, expected = min((h.timed(loop, e, target, tables[0][:PEER_CASES]) for e in engines), key=lambda r: r[0])
        np.testing.assert_allclose(found[:PEER_CASES], expected, rtol=0, atol=1e-9)
        theirs *= 1e6 / PEER_CASES
        ours = [1e6 * seconds / CASES for seconds in (first, later, as_objects, with_logs)]
        h.row(name, theirs, *(cell for each in ours for cell in (each, theirs / each)))
