"""Every feature through Python, the command line and the app, on made-up inputs of three sizes."""

import contextlib
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

import beliefnet as bn
from beliefnet import judgement, workshop
from beliefnet.workshop.answers import Answers
from benchmarks.harness import heading, row, timed
from tests import serving
from tests.apps.gestures import click_state
from tests.serving import download, go_to, press, settle

SIZES = (19, 190, 1900)  # nodes; there are 100 times as many markers, and a tenth as many experts or participants
CASES = 200
SEEN = {"N6": "a", "N9": "b", "N12": "a"}
FINDINGS = " ".join(f"-e {node}={state}" for node, state in SEEN.items())


def network(size, seed=0):
    """Each node has up to three of the six before it as parents. Eight are tests, and one decision hangs on N4."""
    rng, nodes = np.random.default_rng(seed), []
    counts = rng.integers(2, 4, size - 2).tolist()
    for number, count in enumerate(counts):
        parents = sorted({int(rng.integers(max(0, number - 6), number)) for _ in range(3 * bool(number))})
        table = rng.dirichlet([0.7] * count, [counts[parent] for parent in parents])
        cost = 0.05 if number in (1, 2, 3, 5, 7, 8, 10, 11) else None
        nodes.append(bn.Chance(f"N{number}", list("abc"[:count]), [f"N{p}" for p in parents], table, cost=cost))
    payoff = bn.Utility("Payoff", ["N4", "Act"], [[30, 0]] + [[-20, 0]] * (counts[4] - 1))
    return bn.Network([*nodes, bn.Decision("Act"), payoff], scenarios={"seen": SEEN, "far": {nodes[-1].name: "a"}})


def write_inputs(size):
    net, rng = network(size), np.random.default_rng(0)
    bn.save(net, "net.toml")
    bn.save(net, "net.xdsl")
    bn.save(net.replace(*(n.with_checked(table=n.table[::-1]) for n in net.nodes[:1])), "other.toml")
    cases = bn.sample(net, CASES, {"Act": "no"}, seed=0).drop(columns=["Act", "N4"])
    bn.write_cases(cases.mask(rng.random(cases.shape) < 0.2), "cases.csv")
    risk = rng.random(100 * size)
    bn.write_cases(pd.DataFrame({"risk": risk, "ill": rng.random(len(risk)) < risk}), "markers.csv")
    Path("room").mkdir()
    for number in range(size // 10 + 1):
        answers = Answers()
        for exercise in workshop.exercises():
            answers.record(exercise, [q.choices[0] if q.choices else f"{rng.random():.2f}" for q in exercise.questions])
        Path(f"room/{number}.json").write_bytes(answers.to_bytes())


def features(size):
    """Each has a function of a network that nothing has been asked of, and the same as a command."""
    experts = [f"lognormal({100 + number}, 1.5)" for number in range(size // 10 + 1)]

    def cases(net):
        return bn.read_cases("cases.csv", net)

    def markers():
        return [column for _, column in bn.read_cases("markers.csv").items()]

    def on(verb, rest=""):
        return f"{verb} net.toml {rest} {FINDINGS}"

    return {
        "open TOML, check": (lambda _: bn.check(bn.load("net.toml")), "check net.toml"),
        "convert XDSL": (lambda _: bn.save(bn.load("net.xdsl"), "out.net"), "convert net.xdsl out.net"),
        "beliefs": (lambda net: bn.beliefs(net, SEEN), on("query")),
        "ledger": (lambda net: bn.explain(net, "N4", "a", SEEN), on("explain", "N4=a")),
        "likeliest": (lambda net: bn.most_probable(net, SEEN), on("likeliest")),
        "sample 1,000": (lambda net: len(bn.sample(net, 1000, SEEN)), on("sample", "-n 1000")),
        "scenarios": (bn.compare_scenarios, None),
        "decide": (lambda net: bn.decide(net, SEEN), on("decide")),
        "ranking": (lambda net: bn.value_of_information(net, SEEN), on("voi")),
        "ranking, risk averse": (
            lambda net: bn.value_of_information(net, SEEN, risk=bn.Exponential(50)),
            on("voi", "--risk 50"),
        ),
        "together": (lambda net: bn.value_together(net, ["N3", "N5"], SEEN), on("together", "N3 N5")),
        "best set": (lambda net: bn.best_tests(net, SEEN), on("best-tests")),
        "plan": (lambda net: bn.plan_tests(net, SEEN), on("plan")),
        "thresholds": (lambda net: bn.thresholds(net, "N4", "a", SEEN), on("thresholds", "N4=a")),
        "new test": (
            lambda net: bn.value_of_new_test(net, "N4", "a", SEEN, sensitivity=0.9, specificity=0.8),
            on("new-test", "N4=a --sensitivity 0.9 --specificity 0.8"),
        ),
        "tornado": (lambda net: bn.sensitivity(net, evidence=SEEN), on("sensitivity")),
        "flip a decision": (lambda net: bn.flip_decision(net, SEEN), on("tune")),
        "weigh findings": (lambda net: bn.weigh_findings(net, "N4", "a", SEEN), on("findings", "N4=a")),
        "uncertainty": (lambda net: bn.uncertainty(net, SEEN, sample_size=20), on("uncertainty", "--sample-size 20")),
        "question": (lambda net: bn.value_of_question(net, "N3", ["a"], SEEN), on("question", "N3 a")),
        "reading": (lambda net: bn.coarsest_reading(net, "N3", SEEN), on("reading", "N3")),
        "compare views": (lambda net: bn.compare_views(net, bn.load("other.toml"), SEEN), on("compare", "other.toml")),
        "draw": (lambda net: bn.draw(net, SEEN).save("out.svg"), on("draw", "-o out.svg")),
        "report": (lambda net: bn.report(net, SEEN), on("report", "-o out.html")),
        "predict": (lambda net: len(bn.predict(net, cases(net), ["N4"])), "predict net.toml cases.csv -t N4"),
        "predict decisions": (
            lambda net: len(bn.predict(net, cases(net), decision=True)),
            "predict net.toml cases.csv --decision",
        ),
        "fit": (
            lambda net: bn.fit(net, cases(net), prior_strength=50),
            "fit net.toml cases.csv --prior-strength 50 -o out.toml",
        ),
        "pool": (
            lambda _: judgement.pool(list(map(judgement.read_judgement, experts))),
            shlex.join(["pool", *experts]),
        ),
        "score": (lambda _: judgement.score_forecasts(*markers()), "score markers.csv --forecast risk --outcome ill"),
        "best cut": (
            lambda _: judgement.best_threshold(*markers()),
            "cutoff markers.csv --marker risk --outcome ill",
        ),
        "worksheet key": (
            lambda _: workshop.worksheet(workshop.exercises(seed=size), answers=True),
            f"workshop sheet --answers --seed {size}",
        ),
        "combine answers": (
            lambda _: workshop.combine({str(path): path.read_bytes() for path in Path("room").iterdir()}),
            "workshop combine room",
        ),
    }


def open_advice(page):
    """Go to the Decisions page, and ask for whatever waits for a button before the advice."""
    go_to(page, "Decisions")
    page.get_by_role("heading", name="Decisions and value").wait_for()
    for label in ("Work it out", "Work out the advice"):
        settle(page)
        if page.get_by_role("button", name=label, exact=True).count():
            press(page, label)
    page.get_by_role("heading", name="What to do").wait_for()
    settle(page)


def gestures(page, size):
    """Yield each feature's name and what to time, having first got the page ready for it."""

    def pressing(label):
        return lambda: (press(page, label), settle(page))

    def uploading(name):
        serving.upload(page, name, Path(name).read_bytes())
        page.wait_for_timeout(500)
        settle(page)

    yield (
        "open TOML, check",
        lambda: (
            serving.open_file(page, "net.toml", Path("net.toml").read_bytes()),
            serving.node(page, "N4").wait_for(),
        ),
    )
    click_state(page, "N3", "a")  # which zooms to it
    settle(page)
    for name in ("beliefs", "ledger", "ranking"):  # one click gives all three
        yield name, lambda: (serving.state(page, "N3", "a").click(), settle(page))
    yield "draw", lambda: download(page, "SVG")
    yield "scenarios", lambda: (go_to(page, "Scenarios"), page.get_by_text("Expected utility").first.wait_for())
    yield "plan", lambda: open_advice(page)
    for name, tab, label in (
        ("best set", "Best set", "Find the best set"),
        ("decide", "Options", "Compare the options"),
        ("thresholds", "Thresholds", "Find the thresholds"),
        ("tornado", "Tornado", "Draw the tornado"),
        ("report", "Report", "Write the report"),
    ):
        page.get_by_role("tab", name=tab).click()
        yield name, pressing(label)
    go_to(page, "Cases")
    uploading("cases.csv")
    yield "predict", pressing("Predict")
    page.get_by_text("The best option").click()
    settle(page)
    yield "predict decisions", pressing("Predict")
    page.get_by_role("tab", name="Learn the tables").click()
    page.get_by_label("Prior strength").fill("50")
    yield "fit", lambda: (press(page, "Learn"), page.get_by_role("button", name="Use this in my network").wait_for())
    go_to(page, "Judgement")
    page.get_by_text("Pool", exact=True).click()
    page.get_by_label("One expert's").fill("\n".join(f"lognormal({100 + n}, 1.5)" for n in range(size // 10 + 1)))
    yield "pool", pressing("Pool them")
    page.get_by_text("Threshold", exact=True).click()
    page.get_by_text("Cases with a measured marker").wait_for()
    uploading("markers.csv")
    yield "best cut", pressing("Find the best cut")
    press(page, "Download")
    yield (
        "convert XDSL",
        lambda: (page.get_by_text("Hugin, which").click(), settle(page), download(page, "Save the file")),
    )


def in_python(work):
    with contextlib.suppress(bn.TooLargeError):
        return timed(lambda net: repr(work(net)), bn.load("net.toml"))[0]


def in_a_process(*arguments):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)
    assert not done.returncode, done.stderr
    return time.perf_counter() - start


def in_the_app(size):
    with sync_playwright() as playwright, serving.Server(Path("home").resolve()) as server:
        page = serving.visitor(serving.launch(playwright), server.url)
        page.set_default_timeout(120_000)
        serving.node(page, "Rain").wait_for()
        times = {}
        for name, gesture in gestures(page, size):
            times[name] = timed(gesture)[0]
            assert not page.get_by_role("alert").count(), (name, page.get_by_role("alert").all_inner_texts())
        return times


def run(names=()):
    times = {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            write_inputs(size)
            app = {} if names else in_the_app(size)
            for name, (work, command) in features(size).items():
                if name in names or not names:
                    if size == SIZES[0]:
                        in_python(work)  # so that importing is counted only for the command line
                    line = command and in_a_process("-m", "beliefnet", *shlex.split(command))
                    times.setdefault(name, []).append((in_python(work), line, app.get(name)))
                    print(f"{size} nodes, {name}: {times[name][-1]}", file=sys.stderr)
    heading("feature", *(f"{way} {size:,}" for way in ("Python", "command", "app") for size in SIZES))
    for name, by_size in times.items():
        row(name, *("" if seconds is None else 1000 * seconds for way in zip(*by_size, strict=True) for seconds in way))
