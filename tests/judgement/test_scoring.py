import dataclasses
import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import beliefnet as bn
from beliefnet import judgement as j


def test_scores():
    forecast = j.lognormal(100_000, 1.2)
    assert (j.crps(forecast, 120_000), j.log_score(forecast, 120_000)) == (
        pytest.approx(11864.06, abs=5e-3),
        pytest.approx(11.4122, abs=5e-5),
    )
    assert [j.brier_score(0.7, True), j.log_score("70%", "no"), j.interval_score(5, 10, 12)] == pytest.approx(
        [0.09, -math.log(0.3), 45]
    )
    assert j.ranked_probability_score({"low": 0.2, "mid": 0.5, "high": 0.3}, "mid") == pytest.approx(0.13)
    assert j.crps(j.normal(0, 1), 1e6) == pytest.approx(1e6 - 1 / math.sqrt(math.pi), abs=1e-4)


def test_a_correction_needs_support_and_never_worsens_the_score():
    happened = np.array([0, 1] * 20)
    sure = j.score_forecasts(np.where(happened, 0.99, 0.01), happened)
    assert (sure.slope, sure.shift) == (1, 0)
    assert "no clear reason to correct" in str(sure)
    timid = j.score_forecasts(np.where(happened, 0.6, 0.4), happened)
    assert timid.corrected(0.6) == pytest.approx((40 + 2 * 0.6) / 42)


def test_a_scored_network_names_the_event():
    card = j.score_network(bn.load("oil_wildcatter"), pd.DataFrame({"Oil": ["dry", "wet"]}), "Oil")
    assert str(card).startswith("2 forecasts of Oil = dry (against its 2 other states together)")


def test_overconfidence_is_measured_and_corrected():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(0, 1.5, 50_000)
    happened = rng.random(50_000) < expit(log_odds)
    honest, bold = (j.score_forecasts(expit(factor * log_odds), happened) for factor in (1, 2))
    assert (honest.slope, bold.slope, bold.corrected(expit(2))) == pytest.approx((1, 0.5, expit(1)), abs=0.02)
    assert abs(honest.overconfidence) < 0.01 < bold.overconfidence
    assert honest.brier_score == pytest.approx(np.mean((expit(log_odds) - happened) ** 2))
    assert sum(each.low <= each.forecast <= each.high for each in honest.calibration) >= 7
    assert sum(each.low <= each.forecast <= each.high for each in bold.calibration) <= 3


def test_a_network_is_scored_without_seeing_the_answer():
    cases = pd.DataFrame({"Rain": ["yes", "no", None, "no"], "WetGrass": [None, None, "yes", None]})
    assert j.score_network(bn.load("sprinkler"), cases, "Rain").brier_score == pytest.approx((0.64 + 2 * 0.04) / 3)


def test_choosing_among_predictions():
    oil = bn.load("oil_wildcatter")
    twice = oil.replace(dataclasses.replace(oil["Seismic"], name="Again"))
    found = j.dominance(twice, "Oil", {"one": ["Seismic"], "two": ["Seismic", "Again"]})
    assert (found.dominant, found.gaps["one"], found.sharpest_misleads) == (
        ("two",),
        pytest.approx(0.1291, abs=5e-5),
        pytest.approx(0.326, abs=5e-4),
    )
    seen = {"first": {"Seismic": "diffuse"}, "both": {"Seismic": "diffuse", "Again": "closed"}}
    predictions = {name: bn.beliefs(twice, evidence)["Oil"] for name, evidence in seen.items()}
    choice = j.choose_prediction(predictions, informed="both")
    bits = np.array([*choice.entropies.values(), choice.expected_losses["first"]]) / math.log(2)
    assert (choice.best, bits) == ("both", pytest.approx([1.023, 1.457, 1.734], abs=5e-4))
    assert "fallback" in repr(j.choose_prediction(predictions))

    choice = j.choose_prediction({"early": j.Beta(1, 1).updated(0, 11), "late": j.Beta(3, 12)}, informed="late")
    assert [*choice.entropies.values(), choice.expected_losses["early"]] == pytest.approx(
        [-1.5682, -0.9441, 0.0636], abs=5e-5
    )
    choice = j.choose_prediction({"derived": j.uniform(5, 7).times(2), "direct": j.uniform(10, 20)}, informed="direct")
    assert [*choice.entropies.values(), choice.expected_losses["derived"]] == pytest.approx(
        [1.3863, 2.3026, math.inf], abs=5e-5
    )
    assert "rules out 60%" in choice.conflicts[0]


@pytest.mark.parametrize("seed", range(20))
def test_thresholds_match_a_plain_scan(seed):
    rng = np.random.default_rng(seed)
    outcome = np.append(rng.random(28) < 0.4, [True, False])
    marker = (rng.normal(size=30) + outcome).round(seed % 2)
    payoffs = j.Payoffs(rng.integers(0, 3, 30), 1, -rng.integers(0, 4, 30), -2)

    def each_case(cut):
        return np.where(marker > cut, np.where(outcome, payoffs.hit, payoffs.false_alarm), np.where(outcome, -2, 1))

    def best_cuts(cases):
        scores = {cut: each_case(cut)[cases].sum() for cut in [-np.inf, *np.unique(marker[cases])]}
        return [cut for cut, score in scores.items() if score == max(scores.values())]

    found = j.best_threshold(marker, outcome, payoffs)
    assert (list(found.cuts), found.score) == (best_cuts(np.arange(30)), each_case(found.cut).sum())
    assert found.held_out_score == sum(each_case(best_cuts(np.arange(30) != i)[0])[i] for i in range(30))
    assert (found.always, found.never) == (each_case(-np.inf).sum(), each_case(np.inf).sum())
    assert found.auc == pytest.approx(roc_auc_score(outcome, marker))


def test_the_reference_thresholds(public_data):
    folder = public_data / "judgement-data"
    for row in pd.read_csv(folder / "threshold_reference.csv", dtype={"best_cuts": str}).itertuples():
        data = pd.read_csv(folder / f"{row.data}_markers.csv")
        found = j.best_threshold(
            data[row.marker], data.iloc[:, 0], j.Payoffs(row.gain_tp, row.gain_tn, -row.cost_fp, -row.cost_fn)
        )
        assert found.cuts == tuple(map(float, row.best_cuts.split()))
        assert (found.hits, found.misses, found.false_alarms, found.correct_rejections) == (
            row.tp,
            row.fn,
            row.fp,
            row.tn,
        )
        assert (found.score, found.always, found.never, found.skill, found.auc) == pytest.approx(
            (row.score, row.always, row.never, row.skill, row.auc), abs=1e-6
        )
        assert math.isnan(row.loo_score) or found.held_out_score == row.loo_score
        assert row.marker != "s100b" or found.youden_cut == 0.19
    data = pd.read_csv(folder / "dcurves_simulated.csv")
    assert j.net_benefit(data["risk"], data["cancer"], [0.1, 0.2, 0.3]).model == pytest.approx(
        (0.087407, 0.067333, 0.054667), abs=1e-6
    )


def test_net_benefit_acts_at_the_threshold_itself():
    assert j.net_benefit([0.2, 0.2, 0.1, 0.9], [1, 0, 1, 0], [0.2]).model == pytest.approx([(1 - 2 * 0.25) / 4])


def test_a_threshold_and_its_payoffs_go_into_a_network():
    payoffs = j.Payoffs(hit=0, correct_rejection=0, false_alarm=-1, miss=-4)
    found = j.best_threshold(
        [1, 2, 3, 4, 5, 6, 7], ["well"] * 3 + ["ill", "well", "ill", "ill"], payoffs, positive="ill"
    )
    net = bn.Network([bn.Chance("Ill", table=payoffs.act_above), bn.Decision("Treat")])
    net = net.replace(found.node(net, "Test", ("Ill", "yes")), payoffs.node(net, "U", ("Ill", "yes"), ("Treat", "yes")))
    assert (net.table("Test")[:, 0].tolist(), net["Test"].sample_size.tolist()) == ([3.5 / 4, 1.5 / 5], [4, 5])
    assert bn.decide(net).options == pytest.approx({"yes": -0.8, "no": -0.8})


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: j.best_threshold([1, 2], [1, 1]), "Every outcome is positive"),
        (lambda: j.best_threshold([1, math.nan], [1, 0]), "marker at position 1 is not a number"),
        (lambda: j.best_threshold([1, 2, 3], [1, 0, math.nan]), "outcome at position 2 is missing"),
        (lambda: j.best_threshold([1, 2], [1, 2]), "Say which one is positive"),
        (lambda: j.best_threshold([1, 2, 3], [1, 0]), "one outcome for each case"),
        (lambda: j.best_threshold([1, 2], [1, 0], j.Payoffs(hit=[1, 2, 3])), "one value for each case"),
        (lambda: j.Payoffs(0, 0, 1, 4), "write a cost as negative"),
        (lambda: j.score_forecasts([0.5, 70], [1, 0]), "70, not a probability"),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(bn.JudgementError, match=message):
        ask()


def test_outcomes_are_read_as_a_spreadsheet_leaves_them():
    assert j.best_threshold([1, 2, 3], ["0", "1.0", "1"], positive=1).hits == 2
    with pytest.raises(bn.JudgementError, match="position 1 is missing"):
        j.best_threshold([1, 2, 3], ["0", "?", "1"], positive=1)


def test_a_risk_typed_as_a_percentage_reaches_its_own_threshold():
    assert j.net_benefit(["0.7%", "0.1%"], [1, 0], [0.007]).model == (0.5,)  # one hit in two cases


def test_crps_reads_a_typed_outcome_as_other_scores_do():
    assert j.crps(j.uniform(0, 12), "6,0") == pytest.approx(1)  # a twelfth of the width, in the middle
