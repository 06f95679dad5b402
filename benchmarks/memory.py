"""Peak memory: all beliefs on the widest networks, and `predict` as the cases grow."""

import tracemalloc

import beliefnet as bn
from benchmarks import harness as h
from benchmarks.prediction import draw_cases


def peak_megabytes(work, *arguments):
    """Python and NumPy report their allocations to tracemalloc."""
    tracemalloc.start()
    answer = work(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6, answer


def run(names=("munin1", "link")):
    h.heading("work", "peak MB", "`check` foresees MB")
    for name in names:
        network = h.load(name)
        peak, _ = peak_megabytes(h.time_each, lambda e, n=network: h.our_beliefs(n, e), [{}] * 3)
        h.row(f"{name}, all beliefs, three calls", peak, bn.check(network).memory_bytes / 1e6)
    network = h.load("alarm")
    for count in (100_000, 1_000_000):
        peak, found = peak_megabytes(bn.predict, network, draw_cases(network, "BP", count, 0), ["BP"])
        h.row(
            f"alarm, `predict` on {count:,} cases, beyond input and output", peak - found.memory_usage().sum() / 1e6, ""
        )
