"""Tornados and sweeps, against closed forms and against solving each setting alone."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import beliefnet as bn


def bet(**more):
    """Going is worth gain × p − cost, and staying 0."""
    parameters = [
        bn.Parameter("p", "beta(2, 6)"),
        bn.Parameter("gain", 100, range=(20, 200)),
        bn.Parameter("cost", 20),
    ]
    nodes = [
        bn.Chance("Win", table="p"),
        bn.Decision("Act", ["stay", "go"]),
        bn.Utility("U", formula="(Act == 'go') * (gain * (Win == 'yes') - cost)"),
    ]
    return bn.Network([*parameters, *nodes]).at(more)


def with_sign(net, observed=False):
    sign = bn.Chance("Sign", parents=["Win"], table={"yes": "1 - p / 2", "no": 0.2})
    return net.replace(sign, bn.Decision("Act", ["stay", "go"], ["Sign"] if observed else []))


def wildcatter():
    net = bn.load("oil_wildcatter")
    return net.replace(
        bn.Parameter("dry", "beta(5, 5)"),
        bn.Parameter("fee", 10, range=(0, 30)),
        bn.Parameter("wet", "0.6 * (1 - dry)"),
        replace(net["Oil"], table=["dry", "wet", "rest"]),
        bn.Decision("Test", ["yes", "no"]),
        bn.Chance("Told", ["none", *net["Seismic"].states], ["Test", "Seismic"], [np.eye(4)[1:], np.eye(4)[[0] * 3]]),
        bn.Decision(net.nodes[net.decisions[0]].name, ["yes", "no"], ["Test", "Told"]),
        bn.Utility("Fee", formula="-fee * (Test == 'yes')"),
    )


def test_a_tornado_matches_closed_forms(engine):
    found = bn.tornado(bet(), engine=engine, draws=1024)
    low, high = stats.beta(2, 6).ppf([0.05, 0.95])
    p, gain = found.bars
    assert (found.best, found.left_out, p.parameter, gain.parameter) == ("go", ("cost",), "p", "gain")
    assert found.worth == pytest.approx(5, abs=0.05)
    assert (p.low, p.high) == pytest.approx((low, high), abs=3e-4)
    assert (p.worth_low, p.worth_high, p.error) == pytest.approx((0, 100 * p.high - 20, 0))
    assert (gain.worth_low, gain.worth_high) == pytest.approx((0, 30), abs=0.1)
    assert [(s.value, s.below, s.above) for s in p.switches] == [(pytest.approx(0.2, abs=1e-10), "stay", "go")]
    assert gain.switches[0].value == pytest.approx(80, abs=4 * gain.switches[0].error)


def test_an_acceptability_curve_is_the_tail_of_the_distribution():
    for point in bn.sweep(bet(), "gain", points=7).points:
        expected = stats.beta(2, 6).sf(20 / point.at["gain"])
        assert point.chance_best["go"] == pytest.approx(expected, abs=1e-3)
    assert bn.sweep(bet(), "p", points=3).points[0].chance_best is None


def test_rows_with_sample_sizes_count_towards_the_chance_of_being_best():
    net = bet().replace(bn.Chance("Win", table=0.25, sample_size=8))
    for point in bn.sweep(net, "gain", points=4).points:
        assert point.options["go"] == pytest.approx(point.at["gain"] / 4 - 20)
        assert point.chance_best["go"] == pytest.approx(stats.beta(2, 6).sf(20 / point.at["gain"]), abs=0.02)


def test_errors_are_honest_over_many_seeds():
    found = [bn.sweep(bet(), "gain", points=2, draws=256, seed=seed) for seed in range(30)]
    worths = [(each.points[1].worth - 30) / each.points[1].error for each in found]
    switches = [(each.switches[0].value - 80) / each.switches[0].error for each in found]
    assert 0.6 < np.sqrt(np.mean(np.square(worths))) < 1.5
    assert 0.3 < np.sqrt(np.mean(np.square(switches))) < 1.5


def test_a_grid_has_the_best_option_at_each_point():
    found = bn.sweep(bet(), ["gain", "p"], ranges={"P": ("1%", 0.9)}, points=6)
    assert [point.at["p"] for point in found.points[:6]] == pytest.approx(np.linspace(0.01, 0.9, 6))
    for point in found.points:
        going = point.at["gain"] * point.at["p"] - 20
        assert (point.best, point.worth) == ("go" if going > 0 else "stay", pytest.approx(max(going, 0)))
    assert list(found.to_frame()) == ["gain", "p", "worth", "error", "best", "worth(stay)", "worth(go)"]


def test_an_option_that_is_best_only_between_two_points_is_found():
    worths = "-x if D == 'a' else 0.01 if D == 'b' else x"
    net = bn.Network(
        [bn.Parameter("x", 0, range=(-1, 1)), bn.Decision("D", list("abc")), bn.Utility("U", formula=worths)]
    )
    found = bn.sweep(net, "x", points=2).switches
    assert [(round(s.value, 8), s.below, s.above) for s in found] == [(-0.01, "a", "b"), (0.01, "b", "c")]
    (bar,) = (tornado := bn.tornado(net)).bars
    assert (bar.worth_low, bar.worth_high, bar.least) == pytest.approx((1, 1, 0.01))
    assert "extreme inside the range" in " ".join(repr(tornado).split())


@pytest.mark.parametrize(
    ("net", "name", "asked"),
    [
        (with_sign(bet()), "gain", {"evidence": {"Sign": "yes"}}),
        (with_sign(bet()), "p", {"evidence": {"Sign": bn.SetBelief(0.7)}}),
        (with_sign(bet(), observed=True), "gain", {}),
        (with_sign(bet()), "gain", {"do": {"Win": "yes"}}),
        (bet(), "gain", {"risk": bn.Exponential(80)}),
        (bet(cost="normal(gain / 5, 3)"), "gain", {}),
        (wildcatter(), "fee", {}),
        (wildcatter(), "dry", {"memory": "limited"}),
        (bn.load("new_treatment"), "Pt", {}),
    ],
)
def test_each_point_is_the_decision_with_that_parameter_fixed(net, name, asked):
    for point in bn.sweep(net, name, points=3, draws=4096, **asked).points:
        advice = bn.decide(net.at(point.at), draws=8192, **asked)
        close = {"rel": 1e-4, "abs": 0.05}
        assert (point.best, point.options) == (advice.best, pytest.approx(advice.options, **close))
        worth = advice.certain_equivalent if "risk" in asked else advice.expected_utility
        assert point.worth == pytest.approx(worth, **close)
        if point.chance_best:
            assert point.chance_best == pytest.approx(advice.chance_best, abs=0.02)


def test_a_certain_equivalent_matches_its_closed_form():
    (bar,) = bn.tornado(bet(p=0.5), risk=bn.Exponential(80)).bars
    assert bar.worth_high == pytest.approx(-80 * math.log((math.exp(-180 / 80) + math.exp(20 / 80)) / 2))
    assert bar.switches[0].value == pytest.approx(-80 * math.log(2 * math.exp(-20 / 80) - 1))


def test_a_belief_follows_bayes_rule():
    found = bn.sweep(with_sign(bet()), "p", {"Sign": "yes"}, belief=("win", "yes"), points=4)
    assert (found.measure, found.decision, found.switches) == ("P(Win = yes)", None, ())
    for point in found.points:
        p = point.at["p"]
        assert point.worth == pytest.approx(p * (1 - p / 2) / (p * (1 - p / 2) + 0.2 * (1 - p)))
    alone = bn.Network([bn.Parameter("p", 0.5, range=(0, 1)), bn.Chance("A", table="p ^ 2")])
    assert [point.worth for point in bn.sweep(alone, "p", belief=("A", "no"), points=3).points] == [1, 0.75, 0]


def test_many_draws_go_in_rounds_and_report_progress():
    steps = []
    found = bn.sweep(bet(), "gain", points=2, draws=2**17, progress=lambda *step: steps.append(step))
    assert (steps, found.points[1].worth) == ([(1, 2), (2, 2)], pytest.approx(30, abs=1e-3))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: bn.tornado(bn.load("asia")), "no parameters to vary"),
        (lambda: bn.tornado(bn.Network([bn.Parameter("p", "beta(1, 1)"), bn.Chance("A", table="p")])), "name a belief"),
        (lambda: bn.tornado(bet(), parameters=["cost"]), "cost is not uncertain, and has no range"),
        (lambda: bn.tornado(bet(), ranges={"cost": (3, 1)}), "cost: a range goes from a lower"),
        (lambda: bn.tornado(bet(), ranges={"p": (0, 2)}), r"leaves \[0, 1\] when p = 1.01562"),
        (lambda: bn.tornado(bet(), {"Win": "yes"}, ranges={"p": (0, 1)}), "cannot happen when p = 0"),
        (lambda: bn.tornado(bet(), belief=("Win", "yes"), risk=bn.Exponential(5)), "not on a belief"),
        (lambda: bn.sweep(bet(), "gian"), "Did you mean 'gain'"),
        (lambda: bn.sweep(bet(), "gain", ranges={"p": (0, 1)}), "not among the parameters"),
        (lambda: bn.sweep(bet(), "gain", ranges=(0, 1)), "ranges go by parameter"),
        (lambda: bn.sweep(bet(), ["p", "P"]), "named twice"),
        (lambda: bn.sweep(bet(), ["p", "gain", "cost"]), "one parameter or two"),
        (lambda: bn.sweep(bet(), ["p", "gain"], points=202), "from 2 to 201"),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(bn.BeliefNetError, match=message):
        ask()
