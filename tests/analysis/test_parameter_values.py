"""EVPI, EVPPI and EVSI of uncertain parameters, from a network and from someone's own draws."""

import itertools
import math
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import beliefnet as bn
from tests.parameter_problems import ON_P1, PROBLEMS, TREATMENT, choice, estimates
from tests.shapes import textbook


def normal_loss(mean, sd):
    """The value of seeing a normal gain before choosing between it and nothing."""
    return sd * stats.norm.pdf(mean / sd) - abs(mean) * stats.norm.sf(abs(mean) / sd)


def agrees(found, expected, errors=4):
    return abs(found.value - expected) <= errors * found.error + 1e-9


@pytest.mark.parametrize("problem", PROBLEMS.values(), ids=PROBLEMS)
def test_published_problems_are_within_a_hundredth_of_their_evpi(problem):
    advice = bn.decide(problem.network)
    first, second = advice.options.values()
    assert second - first == pytest.approx(problem.gain, abs=problem.evpi / 1000)
    assert list(advice.chance_best.values())[1] == pytest.approx(problem.chance_second_best, abs=0.003)
    assert bn.value_of_information(problem.network).ceiling == pytest.approx(problem.evpi, rel=0.005)
    for found, expected in estimates(problem):
        assert found.value == pytest.approx(expected, abs=problem.evpi / 100)
        assert agrees(found, expected)


@pytest.mark.parametrize("name", ["new_treatment", "normal_linear"])
def test_errors_are_honest_over_many_seeds(name):
    runs = (estimates(PROBLEMS[name], draws=2048, seed=seed) for seed in range(8))
    scores = np.array([(found.value - expected) / found.error for found, expected in itertools.chain(*runs)])
    assert 0.6 < np.sqrt(np.mean(scores**2)) < 1.4
    assert np.abs(scores).max() < 4


def test_a_seed_repeats_and_both_engines_agree():
    ranked = [
        bn.value_of_information(TREATMENT, candidates=["Pc"], draws=512, **options)["pc"].value
        for options in ({}, {}, {"engine": "pgmpy"}, {"seed": 1})
    ]
    assert ranked[0] == ranked[1] == pytest.approx(ranked[2], rel=1e-7) != ranked[3]


def test_what_cannot_matter_is_worth_exactly_nothing():
    ranking = bn.value_of_information(TREATMENT, candidates=["wtp", "Pc2"])
    assert [(each.value, each.error, each.reason) for each in ranking.values()] == [
        (0, 0, "known"),
        (0, 0, "independent"),
    ]
    assert ranking.best is None


def test_derived_and_hierarchical_parameters():
    net = choice("child", mean="normal(0.5, 1)", child="normal(mean, 2)", other="normal(0, 1)", both="mean + other")
    ranking = bn.value_of_information(net, candidates=["mean", "child", "both"])
    for name, sd in {"mean": 1, "child": math.sqrt(5), "both": math.sqrt(0.5)}.items():
        assert agrees(ranking[name], normal_loss(0.5, sd))
        assert ranking[name].change_probability == pytest.approx(stats.norm.sf(0.5 / sd), abs=0.01)


def test_a_wide_group_in_a_curved_model():
    """The product of lognormals is lognormal, so knowing ten of twelve is a put option."""
    names = [f"x{number}" for number in range(12)]
    net = choice(" * ".join(names) + " - 1", **dict.fromkeys(names, f"lognormal(1, {math.exp(0.3)})"))
    forward, sd = math.exp(12 * 0.045), 0.3 * math.sqrt(10)
    upper = math.log(forward) / sd + sd / 2
    found = bn.value_together(net, names[:10])
    assert agrees(found, stats.norm.cdf(sd - upper) - forward * stats.norm.cdf(-upper))
    assert found.error < found.value / 100


def test_a_row_with_a_sample_size_is_a_parameter():
    party = textbook("party")
    net = party.replace(bn.Chance("Weather", party["Weather"].states, table=[0.4, 0.6], sample_size=10))
    payoffs = (
        party.table("Dollars").reshape(2, 3) if party["Dollars"].parents[0] == "Weather" else party.table("Dollars").T
    )

    def best(sun):
        return max(np.array([sun, 1 - sun]) @ payoffs)

    assert agrees(bn.value_together(net, ["P(Weather)"]), stats.beta(4, 6).expect(best) - 48)
    after = sum(stats.betabinom(5, 4, 6).pmf(k) * best((4 + k) / 15) for k in range(6))
    study = bn.value_of_study(net, {"Sunny": "binomial(n, `P(Weather = sun)`)"}, sizes=[0, 5])
    assert agrees(study[5], after - 48)
    assert study[0].value == 0
    assert bn.decide(net).chance_best["outdoors"] == pytest.approx(stats.beta(4, 6).sf(2 / 3), abs=0.005)


def test_the_best_size_of_a_study_is_near_the_closed_form():
    def net(size):
        return 10_000 * normal_loss(1, math.sqrt(size / (size + 1))) - 100 - 2 * size

    best = max(range(1, 300), key=net)
    study = bn.value_of_study(PROBLEMS["normal_linear"].network, ON_P1, cost="100 + 2 * n", population=10_000)
    assert net(study.best.size) > 0.99 * net(best)
    assert study.best.net == pytest.approx(net(study.best.size), abs=4 * 10_000 * study.best.error)
    assert bn.value_of_study(PROBLEMS["normal_linear"].network, ON_P1, cost="1 + n", draws=512).best is None


def test_memory_is_flat_in_the_draws():
    def peak(draws):
        tracemalloc.start()
        bn.value_of_information(PROBLEMS["normal_linear"].network, candidates=["p1"], draws=draws)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(2**19) < 1.1 * peak(2**17)


def test_progress_is_reported_and_results_pickle():
    steps = []
    ranking = bn.value_of_information(
        TREATMENT, candidates=["Pc", "LOR"], draws=256, progress=lambda *s: steps.append(s)
    )
    assert steps == [(1, 2), (2, 2)]
    later = bn.value_of_information(TREATMENT, draws=256)
    assert pickle.loads(pickle.dumps(later))["Pc"].value == pytest.approx(ranking["Pc"].value)


def simulated(count, seed):
    inputs = pd.DataFrame(
        np.random.default_rng(seed).normal([1, 0, 0], [1, 2, 1], (count, 3)), columns=["p1", "p2", "idle"]
    )
    return inputs, pd.DataFrame({"t1": 0.0, "t2": inputs["p1"] - inputs["p2"]})


def test_own_draws_give_honest_values():
    expected, scores = {"p1": normal_loss(1, 1), "p2": normal_loss(1, 2), "both": normal_loss(1, math.sqrt(5))}, []
    for seed in range(20):
        found = bn.value_from_draws(*simulated(2001, seed), groups={"both": ["p1", "p2"]})
        scores += [(found[name].value - value) / found[name].error for name, value in expected.items()]
        assert agrees(found["idle"], 0)
        assert agrees(found.evpi, expected["both"])
    assert 0.7 < np.sqrt(np.mean(np.square(scores))) < 1.4


def test_own_draws_are_matched_by_label_and_read_as_typed():
    inputs, payoffs = simulated(500, 0)
    expected = bn.value_from_draws(inputs, payoffs).to_dict()
    assert bn.value_from_draws(inputs.astype(str), payoffs[::-1]).to_dict() == expected
    assert expected["evpi"]["value"] == pytest.approx(payoffs.max(axis=1).mean() - payoffs.mean().max())
    assert expected["chance_best"]["t2"] == pytest.approx((payoffs["t2"] > 0).mean())


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: bn.value_of_information(TREATMENT, candidates=["Pcc"]), "Did you mean 'Pc'"),
        (lambda: bn.value_together(TREATMENT, ["Pc"], {"Treat": "new"}, target="Event"), "valued for a decision"),
        (lambda: bn.value_together(textbook("party"), ["P(Weather)"]), "rows of Weather are exact"),
        (lambda: bn.value_of_study(TREATMENT, {"X": "binomial(n, 0.5)"}), "name no uncertain parameter"),
        (lambda: bn.value_of_study(TREATMENT, {"X": "binomial(n, Pce)"}), "The study's X: at character 13"),
        (lambda: bn.value_of_study(TREATMENT, {"X": "binomial(n, LOR)"}), "p from 0 to 1, unlike 10 and -"),
        (lambda: bn.value_of_study(TREATMENT, {"X": "binomial(n, Pc)"}, sizes=[1.5]), "whole number"),
        (lambda: bn.value_of_study(TREATMENT, {"X": "binomial(n, Pc)"}, cost=5), "hardly grows"),
        (lambda: bn.decide(TREATMENT, draws=5), "from 100 to"),
        (lambda: bn.decide(TREATMENT, seed=-1), "seed"),
        (lambda: bn.value_from_draws(simulated(200, 0)[0], simulated(199, 0)[1]), "Row 199 is in only one"),
        (lambda: bn.value_from_draws(*simulated(20, 0)), "100 or more draws"),
        (
            lambda: bn.value_from_draws(simulated(200, 0)[0].shift(), simulated(200, 0)[1]),
            "Row 0, column 'p1': it is blank",
        ),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(bn.BeliefNetError, match=message):
        ask()
