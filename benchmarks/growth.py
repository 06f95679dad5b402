"""Parameters, time slices, quantities and diagnosis at a usual size and at ten times that, through each interface."""

import contextlib
import shlex
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import beliefnet as bn
from benchmarks import features
from benchmarks.harness import heading, row, timed
from tests import serving

TIMES = (1, 10)


def risks(count):
    """A guard against so many risks, each with an uncertain chance."""
    rng, members = np.random.default_rng(0), [bn.Decision("Guard"), bn.Utility("Price", ["Guard"], [-5 * count, 0])]
    for number in range(count):
        members += [
            bn.Parameter(f"p{number}", f"beta({rng.integers(2, 6)}, 31)"),
            bn.Chance(f"R{number}", parents=["Guard"], table={"yes": f"p{number} / 2", "no": f"p{number}"}),
            bn.Utility(f"Loss{number}", [f"R{number}"], [-100, 0]),
        ]
    return bn.Network(members)


def cohort(steps):
    rows = {"well": {"yes": ["rest", "p * effect"], "no": ["rest", "p"]}, "ill": {"yes": [0.1, 0.9], "no": [0.1, 0.9]}}
    health = bn.Chance("Health", ["well", "ill"], ["Health[t-1]", "Drug"], rows, first={"yes": [1, 0], "no": [1, 0]})
    worth = bn.Utility("Worth", ["Health", "Drug"], [[93, 100], [43, 50]])
    slices = bn.TimeSlices(steps, [health, worth], discount=0.01)
    return bn.Network([bn.Decision("Drug"), slices], parameters={"p": "beta(10, 90)", "effect": "lognormal(0.5, 1.3)"})


def lasting(example, steps):
    network = bn.load(example)
    return network.replace(replace(network.slices, steps=steps))


def readings(count):
    """A level that drifts along a line of sites, with a gauge at each."""
    nodes = [bn.Quantity("L0", "normal(0, 2)"), bn.Chance("High", formula="L0 > 1")]
    nodes += [bn.Quantity(f"L{number}", f"normal(0.8 * L{number - 1}, 1)") for number in range(1, count)]
    return bn.Network([*nodes, *(bn.Quantity(f"G{number}", f"normal(L{number}, 0.5)") for number in range(count))])


def works(times):
    """Each has its network, a function of that, the same as a command, and the app's page that does it, if any."""
    seen, gauged = features.SEEN, {"G0": 1.5, "G2": 0.4}
    study = {"Cases": "binomial(n, p0)"}
    return {
        "10 parameters: decide": (risks(10 * times), bn.decide, "decide {}", "Decisions"),
        "10 parameters: EVPPI": (risks(10 * times), bn.value_of_information, "voi {}", None),
        "10 parameters: tornado": (risks(10 * times), bn.tornado, "tornado {}", None),
        "10 parameters: study": (
            risks(10 * times),
            lambda net: bn.value_of_study(net, study, sizes=[100]),
            "study {} 'Cases=binomial(n, p0)' --size 100",
            None,
        ),
        "100 steps: beliefs": (
            lasting("umbrella", 100 * times),
            lambda net: bn.beliefs(net, {"Umbrella[1]": "yes"}),
            "query {} -e Umbrella[1]=yes",
            "Network",
        ),
        "100 steps: likeliest": (lasting("umbrella", 100 * times), bn.most_probable, "likeliest {}", None),
        "30 steps of a cohort: decide": (cohort(30 * times), bn.decide, "decide {}", "Decisions"),
        "30 steps of a cohort: EVPPI": (cohort(30 * times), bn.value_of_information, "voi {}", None),
        "20 steps of inspection: plan": (lasting("bridge", 20 * times), bn.plan_tests, "plan {}", None),
        "10 quantities: beliefs": (
            readings(5 * times),
            lambda net: bn.beliefs(net, gauged),
            "query {} -e G0=1.5 -e G2=0.4",
            "Network",
        ),
        "10 quantities: ledger": (
            readings(5 * times),
            lambda net: bn.explain(net, "High", "yes", gauged),
            "explain {} High=yes -e G0=1.5 -e G2=0.4",
            None,
        ),
        "10 quantities: ranking": (
            readings(5 * times),
            lambda net: bn.value_of_information(net, gauged, target="High"),
            "voi {} --target High -e G0=1.5 -e G2=0.4",
            None,
        ),
        "190 nodes: diagnose": (
            features.network(190 * times),
            lambda net: bn.diagnose(net, seen),
            f"diagnose {{}} {features.FINDINGS}",
            None,
        ),
    }


def in_the_app(page, server, title):
    """Time from handing over the file until that page has settled."""

    def open_it():
        serving.open_file(page, "net.toml", Path("net.toml").read_bytes())
        page.get_by_role("dialog").wait_for(state="detached")
        serving.go_to(page, title)
        page.wait_for_timeout(200)
        serving.settle(page)

    page.goto(server.url)
    page.locator("[data-node]").first.wait_for()
    return timed(open_it)[0]


def run():
    times = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        sync_playwright() as playwright,
        serving.Server(Path(folder, "home")) as server,
    ):
        page = serving.visitor(serving.launch(playwright), server.url)
        page.set_default_timeout(120_000)
        for factor in TIMES:
            for name, (network, work, command, title) in works(factor).items():
                bn.save(network, "net.toml")
                if factor == TIMES[0]:
                    features.in_python(work)  # so that importing is counted only for the command line
                line = features.in_a_process("-m", "beliefnet", *shlex.split(command.format("net.toml")))
                app = title and in_the_app(page, server, title)
                times.setdefault(name, []).append((features.in_python(work), line, app))
                print(f"×{factor}, {name}: {times[name][-1]}", file=sys.stderr)
    heading("usual size", *(f"{way} ms, ×{factor}" for way in ("Python", "command", "app") for factor in TIMES))
    for name, by_size in times.items():
        row(name, *("" if seconds is None else 1000 * seconds for way in zip(*by_size, strict=True) for seconds in way))
