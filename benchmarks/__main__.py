"""Print the tables behind docs/reference/performance.md."""

import argparse

from benchmarks import (
    app,
    beliefs,
    decisions,
    drop_in,
    explaining,
    features,
    files,
    first_answer,
    fitting,
    growth,
    live_room,
    many_tests,
    memory,
    parameters,
    prediction,
    quantities,
    ranking,
    shapes,
    startup,
    thresholds,
    time_slices,
)

SUITES = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        beliefs,
        ranking,
        explaining,
        decisions,
        many_tests,
        time_slices,
        quantities,
        parameters,
        prediction,
        first_answer,
        shapes,
        drop_in,
        fitting,
        files,
        thresholds,
        memory,
        app,
        live_room,
        startup,
        features,
        growth,
    )
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("suite", nargs="?", choices=SUITES, help="run only this one")
parser.add_argument("networks", nargs="*", help="and only on these networks")
arguments = parser.parse_args()
for name in [arguments.suite] if arguments.suite else SUITES:
    print(f"\n### {name}\n")
    SUITES[name].run(*([arguments.networks] if arguments.networks else []))
