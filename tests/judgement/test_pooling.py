import json
import math

import numpy as np
import pytest

import beliefnet as bn
from beliefnet import judgement as j

EXPERTS = [j.lognormal(100_000, 1.2), j.lognormal(90_000, 2)]


def test_two_lognormals():
    linear, geometric = j.pool(EXPERTS), j.pool(EXPERTS, method="log")
    assert [each.entropy() for each in (*EXPERTS, linear, geometric)] == pytest.approx(
        [11.2299, 12.4600, 12.0896, 11.5362], abs=5e-5
    )
    assert [linear.mean(), *map(linear.quantile, (0.05, 0.5, 0.95))] == pytest.approx(
        [108057, 37022, 97830, 218798], abs=0.6
    )
    assert geometric.quantile(0.5) == pytest.approx(99321, abs=0.6)
    assert geometric.quantile(0.8413447461) / geometric.quantile(0.5) == pytest.approx(1.2832, abs=5e-5)
    assert "less informative than expert 1" in repr(linear)


def test_information_is_the_same_in_any_unit():
    for unit in (1, 1e-3):
        experts, reference = [each.times(unit) for each in EXPERTS], j.loguniform(1e3, 1e7).times(unit)
        found = [each.information(reference).nats for each in (*experts, j.pool(experts))]
        assert found == pytest.approx([2.5034, 1.1679, 1.5909], abs=5e-5)
    assert experts[0].entropy() == pytest.approx(4.32, abs=5e-3)
    for low in (1, 100):
        assert j.uniform(low, 1.7 * low).information(j.uniform(low, 2 * low)).nats == pytest.approx(0.3567, abs=5e-5)
    assert "loguniform(" in repr(EXPERTS[0].information())


@pytest.mark.parametrize("gap", [1e3, 1e12, 1e60])
def test_experts_orders_of_magnitude_apart(gap):
    experts = [j.lognormal(1, 1.1), j.lognormal(gap, 1.1)]
    assert j.pool(experts).entropy() == pytest.approx(
        (experts[0].entropy() + experts[1].entropy()) / 2 + math.log(2), abs=1e-8
    )
    geometric, expected = j.pool(experts, method="log"), j.lognormal(math.sqrt(gap), 1.1)
    assert (geometric.entropy(), geometric.quantile(0.9)) == pytest.approx(
        (expected.entropy(), expected.quantile(0.9)), rel=1e-7
    )


def test_a_narrow_expert_inside_a_wide_one():
    narrow, wide = j.normal(5, 1e-6), j.normal(0, 1e6)
    assert j.pool([narrow, wide]).entropy() == pytest.approx(
        (narrow.entropy() + wide.entropy()) / 2 + math.log(2), abs=1e-6
    )


def test_pooling_in_odds_adds_up_the_evidence():
    pooled = j.pool([j.Beta(2 + 3, 2 + 1), j.Beta(2 + 10, 2 + 5)], method="odds", prior=j.Beta(2, 2))
    assert (pooled.mean(), pooled.entropy()) == pytest.approx((15 / 23, j.Beta(15, 8).entropy()))
    assert j.pool([0.8, "80%"], method="odds", prior="1:1")["yes"] == pytest.approx(16 / 17)


def test_discrete_pools():
    experts = {"a": {"x": 0.5, "y": 0.5, "z": 0}, "b": {"z": 0.2, "x": 0.72, "y": 0.08}}
    assert j.pool(experts, {"b": 1, "a": 3}).probabilities == pytest.approx({"x": 0.555, "y": 0.395, "z": 0.05})
    assert j.pool(experts, method="log").probabilities == pytest.approx({"x": 0.75, "y": 0.25, "z": 0})


@pytest.mark.parametrize(
    ("experts", "options", "message"),
    [
        (EXPERTS, {"weights": [1]}, "weights do not fit"),
        (EXPERTS, {"weights": [1, -1]}, "negative"),
        (EXPERTS, {"weights": [1, math.nan]}, "not a number"),
        ([j.uniform(0, 1), j.uniform(2, 3)], {"method": "log"}, "do not overlap"),
        (
            [j.normal(0, 3), j.normal(0, 3)],
            {"method": "odds", "prior": j.normal(0, 1)},
            "do not pool to a distribution",
        ),
        ([0, 1], {"method": "log"}, "Every state is ruled out"),
        ([0.5, 0.5], {"method": "odds"}, "shared prior"),
        ([0.5, EXPERTS[0]], {}, "distributions with distributions"),
        ([0.5, math.nan], {}, "expert 2"),
        ([], {}, "no experts"),
    ],
)
def test_refusals(experts, options, message):
    with pytest.raises(bn.JudgementError, match=message):
        j.pool(experts, **options)


def study_of(data):
    blank = [None] * len(data["quantile_levels"])
    quantiles = [[item["assessments"].get(expert) or blank for item in data["items"]] for expert in data["experts"]]
    columns = ([item[key] for item in data["items"]] for key in ("id", "realization", "scale"))
    items, truths, scales = columns
    return j.Study(
        data["quantile_levels"], data["experts"], items, quantiles, truths, [scale == "log" for scale in scales]
    )


POOLS = {
    "equal": {"weighting": "equal"},
    "global_alpha0": {"cutoff": 0},
    "global_optimised": {},
    "item_optimised": {"weighting": "item"},
}


@pytest.mark.parametrize("name", ["arkansas", "atcep", "erie_carp", "goodheart", "hemophilia", "tobacco"])
def test_studies_match_excalibur(name, public_data):
    data = json.loads((public_data / "judgement-data" / "cooke" / f"{name}.json").read_text())
    for pool, options in POOLS.items():
        model, expected = j.classical_model(study_of(data), **options), data["reference_excalibur"][pool]
        assert (model.pool.calibration, model.pool.information) == pytest.approx(
            (expected["calibration"], expected["information"]), abs=0.006
        )
    model, expected = (
        j.classical_model(study_of(data), cutoff=0),
        data["reference_anduryl"]["decision_makers"]["global_alpha0"],
    )
    assert np.array(list(model.quantiles.values())) == pytest.approx(np.array(expected["quantiles"]), rel=1e-6)


def test_excaliburs_own_files(public_data):
    study = j.read_study(public_data / "judgement-data" / "cooke" / "tobacco.dtt")
    pools = [j.classical_model(study, **options).pool for options in list(POOLS.values())[:3]]
    assert [figure for pool in pools for figure in (pool.calibration, pool.information)] == pytest.approx(
        [0.2002, 0.4514, 0.6639, 0.5277, 0.6876, 1.0622], abs=5e-5
    )


TABLE = """Expert;Item;5%;50%;95%;Truth;Scale
good;a;0;4;10;4;
good;b;1;10;100;50;log
good;goal;0;1;2;;
bad;a;1;2;3;;
bad;b;1;2;3;;
bad;goal;1,5;2;10;;
"""


def test_a_small_study_by_hand(tmp_path):
    (tmp_path / "study.csv").write_text(TABLE)
    model = j.classical_model(j.read_study(tmp_path / "study.csv"), weighting="equal")
    masses = np.array([0.05, 0.45, 0.45, 0.05])
    information = [(masses * np.log(masses * 12 / np.array(widths))).sum() for widths in ([1, 4, 6, 1], [1, 5, 5, 1])]
    statistic = 4 * math.log(0.5 / 0.45)
    tail = math.erfc(math.sqrt(statistic / 2)) + math.sqrt(2 * statistic / math.pi) * math.exp(-statistic / 2)
    assert (model.experts["good"].calibration, model.experts["good"].information) == pytest.approx(
        (tail, np.mean(information))
    )
    assert model.distribution("goal").cdf(2) == pytest.approx((0.95 + 0.5) / 2)
    assert model.distribution("b").expect(np.ones_like) == pytest.approx(1)
    assert model.distribution("b").quantile(0.5) == pytest.approx(model.quantiles["b"][1])
    assert model.robustness.without_expert["bad"].calibration == pytest.approx(tail)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1;2;3;;\nbad;b", "3;2;1;;\nbad;b", "bad for a must rise"),
        ("1;10;100", "0;10;100", "above 0 on a log scale"),
        ("0;1;2", "0;;2", "only partly given"),
        ("bad;goal", "bad;b", "line 7: .*each pair comes once"),
        ("0;4;10", "0;four;10", "line 2: 'four' is not a number"),
        ("Truth", "Answer", "columns expert, item and truth"),
    ],
)
def test_faulty_studies(old, new, message, tmp_path):
    (tmp_path / "study.csv").write_text(TABLE.replace(old, new))
    with pytest.raises(bn.FileError, match=message):
        j.read_study(tmp_path / "study.csv")


@pytest.mark.parametrize("method", ["linear", "log"])
@pytest.mark.parametrize("expert", [j.Beta(0.95, 0.05), j.Beta(0.2, 9.8), j.Beta(40, 2)], ids=str)
def test_a_pool_of_like_betas_is_that_beta(expert, method):
    pooled = j.pool([expert, expert], method=method)
    assert (pooled.mean(), pooled.entropy()) == pytest.approx((expert.scipy.mean(), expert.scipy.entropy()))
    assert pooled.information(j.uniform(0, 1)).nats == pytest.approx(-expert.scipy.entropy())


def test_betas_that_do_not_pool_and_dirichlets_that_do():
    with pytest.raises(bn.JudgementError, match="do not pool"):
        j.pool([j.Beta(0.4, 5)] * 2, method="odds", prior=j.Beta(1, 1))
    assert j.pool([j.Dirichlet({"a": 1, "b": 3}), j.Dirichlet({"b": 1, "a": 1})])["a"] == pytest.approx(0.375)


def test_many_experts_far_apart_pool_to_the_closed_form():
    experts = [j.normal(1e4 * number, 10.0 ** (number % 5 - 2)) for number in range(30)]
    expected = math.log(30) + sum(math.log(each.sd() * math.sqrt(2 * math.pi * math.e)) for each in experts) / 30
    assert j.pool(experts).entropy() == pytest.approx(expected, abs=1e-8)


def test_a_level_under_two_spellings_is_refused(tmp_path):
    (tmp_path / "study.csv").write_text("expert,item,5%,q5,50%,95%,truth\nAnn,depth,1,2,4,9,5\n")
    with pytest.raises(bn.FileError, match="once each"):
        j.read_study(tmp_path / "study.csv")
