"""A whole command, against only importing pgmpy."""

import statistics

from benchmarks.features import in_a_process
from benchmarks.harness import heading, row


def run():
    commands = ("-m", "beliefnet", "voi", "oil_wildcatter"), ("-c", "import pgmpy.inference")
    rounds = [[in_a_process(*command) for command in commands] for _ in range(15)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    heading("`beliefnet voi oil_wildcatter` s", "`import pgmpy.inference` s", "ratio")
    row(ours, theirs, theirs / ours)
