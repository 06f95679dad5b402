"""Quantities against closed forms and published reliability problems."""

import math
import pickle

import numpy as np
import pytest
from scipy import stats

import beliefnet as bn

INF = math.inf


def network(*others, **formulas):
    return bn.Network([*(bn.Quantity(name, formula) for name, formula in formulas.items()), *others])


def assert_moments(belief, mean, sd):
    assert (belief.mean, belief.sd) == pytest.approx((mean, sd), abs=0.02 * sd)


def said(result):
    return " ".join(repr(result).split())


def test_a_sum():
    net = network(X="normal(10, 3)", Y="normal(-4, 0.1)", Z="normal(100, 4)", S="X + Y + Z")
    found = bn.beliefs(net)
    assert list(found) == ["X", "Y", "Z", "S"]
    assert_moments(found["S"], 106, 5.0009999)
    assert found["S"].above(125) == pytest.approx(7.257017754e-05, rel=0.03)
    given = bn.beliefs(net, {"S": 120})
    assert_moments(given["X"], 15.03798481, 2.400269877)
    assert given.probability == pytest.approx(stats.norm.pdf(120, 106, 5.0009999), rel=0.03)
    assert pickle.loads(pickle.dumps(given["X"])).mean == given["X"].mean


def test_a_heavy_tail_has_an_error_that_covers_the_truth():
    net = network(
        A="lognormal(1, exp(1))", B="lognormal(exp(2), exp(0.5))", C="lognormal(exp(-1), exp(1.5))", P="A*B/C"
    )
    found = bn.beliefs(net)["P"]
    figures = found.mean, found.sd, *map(found.quantile, (0.05, 0.5, 0.95, 0.999))
    truths = 115.5842845, 655.0218815, 0.9256682575, 20.08553692, 435.824379, 6511.305597
    assert figures == pytest.approx(truths, rel=0.03)
    assert all(abs(figure - truth) < figure.error for figure, truth in zip(figures, truths, strict=True))
    assert bn.beliefs(net, {"P": 1000})["A"].mean == pytest.approx(4.36511426, rel=0.01)


def test_evidence_far_in_the_tail():
    net = network(T="normal(0, 1)", Y="normal(T, 0.5)")
    for reading in (1, 5, 10, 30):
        assert_moments(bn.beliefs(net, {"Y": reading})["T"], 0.8 * reading, 0.4472135955)
    assert_moments(bn.beliefs(net, {"Y": 10}, engine="pgmpy")["T"], 8, 0.4472135955)
    assert bn.beliefs(net, {"Y": 10})["T"].above(9) == pytest.approx(0.01267365934, rel=0.03)
    assert bn.beliefs(net, {"Y": "> 6"})["T"].mean == pytest.approx(4.956709343, abs=0.008)
    assert_moments(bn.beliefs(network(T="normal(0, 1)", Y="T + normal(0, 1e-4)"), {"Y": 1.3})["T"], 1.3, 1e-4)


def test_counts():
    coin = bn.beliefs(network(p="beta(1, 1)", K="binomial(10000, p)"), {"K": 3})
    assert_moments(coin["p"], 0.000399920016, 0.0001999100267)
    assert (coin["p"].quantile(0.95), coin.probability) == pytest.approx((0.000775103887, 9.9990001e-05), rel=0.01)
    net = network(q="beta(0.5, 0.5)", J="binomial(20, q)")
    q = bn.beliefs(net, {"J": 0})["q"]
    found = bn.beliefs(net)["J"].below(1), q.mean, q.quantile(0.5)
    assert found == pytest.approx((0.1253706876, 0.02380952381, 0.01116916912), rel=0.01)
    assert_moments(bn.beliefs(network(N="poisson(6)", p="beta(1, 1)", K="binomial(N, p)"))["K"], 3, 6**0.5)


def failing(margin, **inputs):
    return network(bn.Chance("Fails", formula=f"{margin} < 0"), **inputs)


def alike(count, formula):
    return {f"x{number}": formula for number in range(count)}


def test_reliability_problems():
    """From the OpenTURNS benchmarks."""
    beam = failing("R - F / (100 * pi)", R="lognormal(300 / sqrt(1.01), exp(sqrt(log(1.01))))", F="normal(75000, 5000)")
    for net, evidence, chance in (
        (beam, {}, 0.02919819462),
        (beam, {"F": 90000}, 0.3400048495),
        (beam, {"R": "> 270"}, 0.001827452146),
        (failing("2.5 - (x0 + x1) / sqrt(2) + 0.1 * (x0 - x1)^2", **alike(2, "normal(0, 1)")), {}, 0.004207305511),
        (failing(" + ".join(alike(20, "")) + " - 8.951", **alike(20, "exponential(1)")), {}, 0.0009906030725),
    ):
        assert bn.beliefs(net, evidence)["Fails"]["yes"] == pytest.approx(chance, rel=0.03)
    assert bn.beliefs(beam, {"Fails": "yes"})["R"].mean == pytest.approx(246.6745429, abs=0.2)
    for net, chance in (
        (failing(f"5 * sqrt(10) - sum({', '.join(alike(10, ''))})", **alike(10, "normal(0, 1)")), 2.866515719e-07),
        (failing("a * b - 146.14", a="normal(78064, 11710)", b="normal(0.0104, 0.00156)"), 1.453294655e-07),
    ):
        found = bn.beliefs(net)
        assert abs(found["Fails"]["yes"] - chance) < min(found.error, 0.2 * chance)


def newsvendor(options, observes=()):
    """Snyder and Shen, example 4.1."""
    loss = bn.Utility("U", formula="-0.18 * max(Q - D, 0) - 0.7 * max(D - Q, 0)")
    return network(
        bn.Quantity("Y", "normal(D, 4)", cost=0.1), bn.Decision("Q", options, observes), loss, D="normal(50, 8)"
    )


def test_the_newsvendor():
    fine, net = newsvendor([quarter / 4 for quarter in range(80, 321)]), newsvendor(range(30, 81, 5))
    advice, values = bn.decide(fine), bn.value_of_information(fine)
    assert (advice.best, bn.decide(fine, {"Y": 70}).best) == ("56.5", "69.0")
    assert (advice.expected_utility, advice.options["60.0"]) == pytest.approx((-1.997605193, -2.156131553), rel=0.001)
    assert values["Y"].value == pytest.approx(1.104248992, rel=0.01)
    forecast = bn.value_of_information(net)["Y"]
    assert abs(forecast.value - 1.076239055) < forecast.error < 0.01
    assert bn.plan_tests(net).net == pytest.approx(1.076239055 - 0.1, abs=0.01)


def test_advice_on_a_quantity_is_said_in_ranges():
    """Given Y, the mean of X is Y / 2, so acting pays above Y = 2."""
    gain, reading = bn.Utility("U", formula="(X - 1) * (Act == 'yes')"), bn.Quantity("Y", "normal(X, 1)", cost=0.01)
    net = network(reading, bn.Decision("Act"), gain, X="normal(0, 1)")
    for result in (
        bn.plan_tests(net),
        bn.value_of_information(net),
        bn.decide(net.replace(bn.Decision("Act", observes=["Y"]))),
    ):
        assert float(said(result).partition("above ")[2].split()[0].rstrip(",")) == pytest.approx(2, abs=0.05)
    ledger = bn.explain(net, "X", "> 0", {"Y": 1})
    assert ledger.steps[0].belief == pytest.approx(stats.norm.cdf(0.5**0.5), rel=0.001)
    assert "X is above 0" in said(ledger)


@pytest.mark.parametrize("seed", range(8))
def test_linear_gaussian_mixtures_match_their_closed_forms(seed):
    rng, names = np.random.default_rng(seed), list("ABCD")
    slopes = np.tril(rng.uniform(-1, 1, (4, 4)) * (rng.random((4, 4)) < 0.6), -1).round(2)
    shifts, sds, share = rng.normal(0, 1.5, (2, 4)).round(2), rng.uniform(0.7, 2, 4).round(2), 0.3
    formulas = {}
    for i, name in enumerate(names):
        terms = "".join(f" + {slope} * {parent}" for slope, parent in zip(slopes[i], names, strict=True) if slope)
        formulas[name] = f"normal(({shifts[0, i]} if Kind == 'yes' else {shifts[1, i]}){terms}, {sds[i]})"
    spread = np.linalg.inv(np.eye(4) - slopes)
    means, covariance = shifts @ spread.T, spread @ np.diag(sds**2) @ spread.T
    seen = rng.choice(4, 2, replace=False)
    readings, among = (means[0, seen] + rng.normal(0, 3, 2)).round(2), covariance[np.ix_(seen, seen)]
    weights = np.array([share, 1 - share]) * [stats.multivariate_normal.pdf(readings, m[seen], among) for m in means]
    weights, gain = weights / weights.sum(), covariance[:, seen] @ np.linalg.inv(among)
    means, variances = means + (readings - means[:, seen]) @ gain.T, np.diag(covariance - gain @ covariance[seen])
    found = bn.beliefs(
        network(bn.Chance("Kind", table=share), **formulas), {names[i]: x for i, x in zip(seen, readings, strict=True)}
    )
    assert found["Kind"]["yes"] == pytest.approx(weights[0], rel=0.03, abs=3e-5)
    for i in set(range(4)) - set(seen):
        mean = weights @ means[:, i]
        assert_moments(found[names[i]], mean, math.sqrt(variances[i] + weights @ (means[:, i] - mean) ** 2))


@pytest.mark.parametrize(
    ("formula", "peer"),
    [
        ("gamma(2.5, 3)", stats.gamma(2.5, scale=3)),
        ("triangular(1, 2, 5)", stats.triang(0.25, 1, 4)),
        ("pert(0, 1, 4)", stats.beta(2, 4, scale=4)),
        ("loguniform(1, 100)", stats.loguniform(1, 100)),
        ("poisson(1000)", stats.poisson(1000)),
        ("bernoulli(0.3)", stats.bernoulli(0.3)),
        ("quantiles(0.5, 1, 0.841344746, 3)", stats.norm(1, 2)),
        ("normal_interval(-1.644854, 1.644854)^2", stats.chi2(1)),
        ("floor(exponential(log(2))) + 1", stats.geom(0.5)),
        ("max(uniform(0, 1), uniform(0, 1), uniform(0, 1))", stats.beta(3, 1)),
        ("1e6 + uniform(0, 1) / 100", stats.uniform(1e6, 0.01)),
    ],
)
def test_formulas_match_scipy(formula, peer):
    found = bn.beliefs(network(X=formula))["X"]
    assert_moments(found, peer.mean(), peer.std())
    assert found.above(peer.mean()) == pytest.approx(peer.sf(peer.mean()), rel=0.01)


@pytest.mark.parametrize(
    ("mean", "formula", "function"),
    [
        (3, "ceil(N / 4)", lambda n: -(-n // 4)),
        (4000, "ceil(N / 2)", lambda n: -(-n // 2)),
        (40, "round(-N / 2)", lambda n: -n // 2),
        (4, "round(floor(N + 1) * 2)", lambda n: 2 * n + 2),
        (40, "round(N, -1)", lambda n: (n + 5) // 10 * 10),
    ],
)
def test_ties_are_rounded_as_in_any_formula(mean, formula, function):
    found = bn.beliefs(network(N=f"poisson({mean})", R=formula))["R"]
    counts = np.arange(5000)
    assert found.mean == pytest.approx(stats.poisson.pmf(counts, mean) @ function(counts), abs=1e-4)


def test_a_reading_to_one_decimal():
    net, size = network(X="normal(70, 10)", Y="round(X, 1)"), stats.norm(70, 10)
    assert bn.beliefs(net)["Y"].above(70.3) == pytest.approx(size.sf(70.35), abs=1e-5)
    read = bn.beliefs(net, {"Y": 72.3})
    assert read.probability == pytest.approx(size.cdf(72.35) - size.cdf(72.25))
    assert_moments(read["X"], 72.3, 0.1 / 12**0.5)


def present_value(flow, years):
    """Return a network of discounted flows, and draws of their sum."""
    rng, terms = np.random.default_rng(0), [f"({flow}) / (1 + k)^t".replace("^t", f"^{t + 1}") for t in range(years)]
    inputs = {"g": (0, 0.1), "k": (0.06, 0.12), "sales": (70, 130), "cost": (15, 45)}
    draws = {name: rng.uniform(*ends, 100_000) for name, ends in inputs.items()}
    net = network(**{name: f"uniform{ends}" for name, ends in inputs.items()}, V=" + ".join(terms))
    return net, eval(" + ".join(terms).replace("^", "**"), {"min": np.minimum}, draws)


@pytest.mark.parametrize("flow", ["sales * (1 + g)^t", "sales * (1 + g)^t - cost", "min(sales * (1 + g)^t, 130)"])
def test_terms_that_share_their_inputs_keep_their_spread(flow):
    net, draws = present_value(flow, 6)
    found = bn.beliefs(net)["V"]
    assert_moments(found, draws.mean(), draws.std())
    assert found.below(np.quantile(draws, 0.02)) == pytest.approx(0.02, rel=0.1)


def test_a_number_can_have_a_chance_of_its_own():
    net = network(Demand="normal(52, 8)", Sales="min(Demand, 60)")
    sold_out = bn.beliefs(net, {"Sales": 60})
    assert sold_out.probability == pytest.approx(stats.norm.sf(1))
    assert_moments(sold_out["Demand"], stats.truncnorm.mean(1, INF, 52, 8), stats.truncnorm.std(1, INF, 52, 8))
    assert bn.beliefs(net, {"Sales": 55})["Demand"].mean == pytest.approx(55)
    assert bn.beliefs(net, do={"Sales": 10})["Demand"].mean == pytest.approx(52)
    assert bn.beliefs(bn.intervene(net, {"Demand": 55.5}))["Sales"].reading == 55.5
    assert bn.compare_scenarios(net, {"slow": {"Demand": 41.5}}).outlooks["slow"].beliefs["Demand"]["40 to 50"] == 1


def test_bands_are_named_for_what_they_hold():
    bands = bn.beliefs(network(Blue="binomial(20, 0.9)", Cabs="poisson(4)", Wait="exponential(0.1)")).in_bands()
    assert (bands["Blue"]["20"], bands["Cabs"]["2 to 3"], bands["Cabs"]["10 or more"]) == pytest.approx(
        (0.9**20, stats.poisson.pmf([2, 3], 4).sum(), stats.poisson.sf(9, 4))
    )
    assert min(bands["Wait"].values()) > 0.001


def test_only_what_is_impossible_is_shown_as_zero():
    tests = {"Far": "X > 8", "FarSum": "X + U > 50", "Near": "X > 1", "Never": "U > 2"}
    net = network(*(bn.Chance(name, formula=test) for name, test in tests.items()), X="normal(0, 1)", U="uniform(0, 1)")
    for evidence, possible in ({}, {"Far", "FarSum", "Near"}), ({"X": 0.5}, set()):
        settled = bn.beliefs(net, evidence).settled()
        assert {name for name in tests if settled[name]["yes"]} == possible


def test_own_cuts_name_states_and_cost_no_accuracy():
    rough = bn.Quantity("X", "normal(0, 1)", cuts=[-INF, -1, 1, INF])
    alarm = bn.Chance("Alarm", parents=["X"], table={"below -1": 0, "-1 to 1": 0, "above 1": 1})
    net = network(rough, alarm, Y="normal(X, 0.5)")
    found = bn.beliefs(net, {"Y": 1})
    assert_moments(found["X"], 0.8, 0.2**0.5)
    assert [found["X"]["above 1"], found["Alarm"]["yes"]] == pytest.approx([stats.norm.sf(0.2**0.5)] * 2, rel=0.001)
    assert bn.beliefs(net, {"X": "above 1"})["Y"].mean == pytest.approx(stats.truncnorm.mean(1, INF), rel=0.001)
    typed = network(bn.Quantity("H", cuts=[0, 1, 5], table=[0.5, 0.5]), Y="2 * H")
    assert_moments(bn.beliefs(typed, {"H": "> 3"})["Y"], 8, 4 / 12**0.5)


def test_an_uncertain_parameter_is_valued_like_a_quantity():
    nodes = [bn.Quantity("X", "normal(m, 1)"), bn.Decision("Act"), bn.Utility("U", formula="X * (Act == 'yes')")]
    values = bn.value_of_information(bn.Network(nodes, parameters={"m": "normal(0, 1)"}))
    assert (values["m"].value, values["X"].value) == pytest.approx((stats.norm.pdf(0), math.pi**-0.5), rel=0.01)


def test_samples_are_numbers():
    cases = bn.sample(network(X="normal(0, 1)", Y="normal(X, 0.5)"), 4000, {"Y": 1}, seed=0)
    assert (set(cases["Y"]), cases["X"].mean()) == ({1}, pytest.approx(0.8, abs=0.03))


def test_intervals_of_a_chance_node_take_numbers():
    net = bn.Network([bn.Chance("Size", [bn.Interval(0, 1), bn.Interval(1, 5), bn.Interval(5, 9)], table="1:1:2")])
    assert [bn.beliefs(net, {"Size": seen}).probability for seen in (1.3, ">= 1")] == pytest.approx([0.25, 0.75])
    with pytest.raises(bn.EvidenceError, match="cuts through its interval '1 to 5'"):
        bn.beliefs(net, {"Size": "> 2"})


@pytest.mark.parametrize(
    ("formulas", "evidence", "message"),
    [
        ({"X": "normal(1, 2)", "Y": "log(X)"}, {}, r"Y: “log\(X\)” has no value for some values of X.*0\.31"),
        ({"X": "normal(1, 2)", "Y": "normal(0, X)"}, {}, "needs an sd of at least 0"),
        ({"X": "lognormal(1, 2)"}, {"X": -1}, "X = -1 can never be true"),
        ({"X": "uniform(0, 1)", "Y": "X + uniform(0, 1)"}, {"Y": 2.1}, r"Y = 2\.1 can never be true"),
        ({"X": "poisson(3)"}, {"X": 2.5}, "whole number"),
        ({"X": "round(normal(0, 1), 1)"}, {"X": 0.25}, r"rounded to the nearest 0\.1"),
        ({"X": "poisson(3)", "Y": "round(pi, X)"}, {}, "fixed whole number of digits"),
        ({"X": "normal(0, 1)"}, {"X": "high"}, "give a number, a bound"),
    ],
)
def test_what_has_no_answer_is_named(formulas, evidence, message):
    with pytest.raises(bn.BeliefNetError, match=message):
        bn.beliefs(network(**formulas), evidence)


def test_work_that_needs_fixed_tables_is_refused():
    net = newsvendor([40, 50])
    with pytest.raises(bn.UnknownNameError, match="D is a quantity"):
        bn.thresholds(net, "D", "> 50")
    for analysis in bn.sensitivity, bn.uncertainty, bn.report, bn.flip_decision:
        with pytest.raises(bn.QuestionError, match="not offered on a network with quantities"):
            analysis(net)


def test_the_example_matches_a_simulation():
    rng, z = np.random.default_rng(0), 2 * stats.norm.ppf(0.95)

    def between(low, high):
        return rng.normal((low + high) / 2, (high - low) / z, 400_000)

    ranges = (0.01, 0.06), (20, 70), (1.2, 2.2), (90, 160)
    uptake, trips, margin, upkeep = (np.exp(between(*np.log(ends))) for ends in ranges)
    profit = between(70, 90) * uptake * trips * margin - upkeep
    wary = bn.decide(bn.load("bike_share"), risk=bn.Exponential(100))
    assert (wary.best, wary.options["yes"]) == (
        "no",
        pytest.approx(-100 * np.log(np.exp(-profit / 100).mean()), abs=0.5),
    )
    found = bn.beliefs(bn.load("bike_share"))
    assert_moments(found["Profit"], profit.mean(), profit.std())
    assert found["Loss"]["yes"] == pytest.approx(np.mean(profit < 0), abs=0.005)


def test_a_function_is_compared_with_its_own_input_exactly():
    net = network(
        bn.Chance("Short", formula="Sold < Demand"),
        Demand="normal(50, 8)",
        Sold="min(Demand, 60)",
        Lost="Demand - Sold",
    )
    found = bn.beliefs(net)
    assert [found["Short"]["yes"], found["Lost"].above(0)] == pytest.approx([stats.norm.sf(1.25)] * 2, rel=0.001)
    assert bn.beliefs(net, {"Lost": 0})["Demand"].mean == pytest.approx(
        stats.truncnorm.mean(-INF, 1.25, 50, 8), abs=0.02
    )
    assert bn.beliefs(net, do={"Sold": 50})["Short"]["yes"] == pytest.approx(0.5)
    cases = bn.sample(net, 500, seed=0)
    assert (cases["Sold"] == cases["Demand"].clip(upper=60)).all()
    assert ((cases["Short"] == "yes") == (cases["Demand"] > 60)).all()
    near = network(bn.Chance("Near", formula="abs(A - B) < 0.002"), A="normal(0, 1)", B="normal(0, 1)")
    assert bn.beliefs(near)["Near"]["yes"] == pytest.approx(0.002 / math.pi**0.5, rel=0.03)


def test_quantities_with_a_cause_in_common_are_told_apart():
    thin = failing(
        "Sales - Costs", V="lognormal(1000, 2)", P="normal(10, 0.2)", K="normal(9.5, 0.2)", Sales="V * P", Costs="V * K"
    )
    assert bn.beliefs(thin)["Fails"]["yes"] == pytest.approx(stats.norm.sf(0.5 / 0.08**0.5), rel=0.03)
    assert_moments(
        bn.beliefs(network(Before="normal(80, 15)", After="normal(Before - 1, 0.5)", Gap="After - Before"))["Gap"],
        -1,
        0.5,
    )


def test_readings_settle_a_formula_on_them():
    paths = failing("Slow - Fast", A="normal(30, 8)", B="normal(5, 1)", E="normal(6, 1)", Fast="A + B", Slow="A + E")
    assert bn.beliefs(paths, {"Fast": 40, "Slow": 40.1})["Fails"]["yes"] == 0
    assert_moments(bn.beliefs(network(X="normal(0, 1)", Y="normal(X, 1)", T="X + Y"), {"T": 1.5})["X"], 0.6, 0.2**0.5)


def test_a_centred_regression_with_vague_priors():
    xs, ys = np.array([-13.75, -3.75, 1.25, 16.25]), np.array([-9.09, 6.66, 14.35, 36.12])
    readings = {f"Y{place}": f"normal(a + b * {x}, 0.5)" for place, x in enumerate(xs)}
    found = bn.beliefs(
        network(a="normal(0, 100)", b="normal(0, 100)", **readings), dict(zip(readings, ys, strict=True))
    )
    assert_moments(found["a"], ys.mean(), 0.25)
    assert_moments(found["b"], xs @ ys / (xs @ xs), 0.5 / (xs @ xs) ** 0.5)


def regression(xs):
    readings = {f"Y{place}": f"normal(a + b * {x}, 1)" for place, x in enumerate(xs)}
    return network(a="normal(0, 100)", b="normal(0, 100)", **readings), dict(
        zip(readings, (32.9, 35, 39.4), strict=True)
    )


def test_what_intervals_cannot_resolve_is_refused():
    for net, evidence, cause in (
        (network(A="normal(0, 100)", B="normal(A, 0.2)", C="normal(B, 0.2)", Gap="C - A"), {}, "move together"),
        (failing("sin(2 * pi * Day) - 0.9", Day="uniform(0, 365)"), {}, "swings too fast"),
        (present_value("min(sales * (1 + g)^t - cost, 80)", 6)[0], {}, "too many of its terms share"),
        (*regression([20, 22, 24]), "subtract from each x its average"),
        (*regression([2020, 2022, 2024]), "subtract from each x its average"),
    ):
        with pytest.raises(bn.PrecisionError, match=cause):
            bn.beliefs(net, evidence)
    assert_moments(bn.beliefs(*regression([-2, 0, 2]))["b"], 13 / 8, 8**-0.5)


def test_a_risk_attitude_that_rests_on_the_far_tail_is_refused():
    """A normal loss costs its mean, and its variance over twice the tolerance."""
    net = network(
        bn.Decision("Insure"), bn.Utility("U", formula="-300 if Insure == 'yes' else -L"), L="normal(100, 30)"
    )
    assert bn.decide(net, risk=bn.Exponential(15)).certain_equivalent == pytest.approx(-130, abs=0.1)
    with pytest.raises(bn.PrecisionError, match="one in a billion"):
        bn.decide(net, risk=bn.Exponential(2))
