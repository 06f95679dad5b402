"""Data that carries labels is read by them, wherever it comes in."""

from collections import namedtuple

import numpy as np
import pandas as pd
import pytest

import beliefnet as bn
from beliefnet import judgement
from beliefnet.model.convert import import_pgmpy
from tests.shapes import textbook

BACKWARDS = pd.Series({"no": 0.9, "yes": 0.1})
CASES = pd.DataFrame(
    [("yes", "hot", "yes")] * 3 + [("yes", "hot", "no"), ("yes", "cold", "yes"), ("yes", "cold", "no")]
    + [("no", "hot", "yes")] + [("no", "hot", "no")] * 4 + [("no", "cold", "yes")] + [("no", "cold", "no")] * 9,
    columns=["Rain", "Heat", "Wet"],
)  # fmt: skip
WET = [[0.75, 0.5], [0.2, 0.1]]  # by [Rain][Heat], counted from those cases
CAUSES = [bn.Chance("Rain", table=0.5), bn.Chance("Heat", ["hot", "cold"], table=0.5)]
CROSSTAB = pd.crosstab([CASES.Rain, CASES.Heat], CASES.Wet, normalize="index")


@pytest.mark.parametrize(
    "row",
    [
        BACKWARDS,
        BACKWARDS.to_frame("share"),
        BACKWARDS.to_frame().T,
        BACKWARDS[["no"]],
        namedtuple("Row", "no yes")(0.9, 0.1),
        pd.Series([0.1, 0.9]),
    ],
)
def test_a_row(row):
    assert bn.Network([bn.Chance("A", table=row)]).table("A") == pytest.approx([0.1, 0.9])


@pytest.mark.parametrize("values", [[0, 0, 0, 1], [1, 1, 1, 0]])
def test_counted_numbers_are_labels_whichever_is_commonest(values):
    with pytest.raises(bn.NetworkError, match="is not a state of A"):
        bn.Network([bn.Chance("A", table=pd.Series(values).value_counts(normalize=True))])


def test_numbers_are_labels_where_the_states_are_those_numbers():
    assert bn.Network([bn.Chance("A", ["1", "0"], table=pd.Series([0.9, 0.1]))]).table("A").tolist() == [0.1, 0.9]


@pytest.mark.parametrize(
    "table",
    [
        CROSSTAB,
        CROSSTAB.T,
        CROSSTAB.swaplevel(),
        CROSSTAB.rename_axis([None, None]).rename_axis(columns=None),
        CROSSTAB.reset_index().iloc[::-1],
        CROSSTAB["yes"],
        CROSSTAB[["no"]],
        CROSSTAB["yes"].unstack().T,
        CASES.groupby(["Heat", "Rain"]).Wet.value_counts(normalize=True),
        {rain: CROSSTAB.loc[rain] for rain in ("no", "yes")},
        {rain: CROSSTAB.loc[rain, "yes"] for rain in ("no", "yes")},
        dict(CROSSTAB.iterrows()),
        [CROSSTAB.loc["yes"], CROSSTAB.loc["no"]],
        [[CROSSTAB.loc[rain, heat] for heat in ("hot", "cold")] for rain in ("yes", "no")],
    ],
)
def test_a_table(table):
    net = bn.Network([*CAUSES, bn.Chance("Wet", parents=["Rain", "Heat"], table=table)])
    assert net.table("Wet")[..., 0] == pytest.approx(np.array(WET))


@pytest.mark.parametrize("flip", [lambda table: table, lambda table: table.T, lambda table: table.stack()])
def test_utilities_and_sample_sizes(flip):
    counts = flip(pd.crosstab(CASES.Rain, CASES.Heat))
    wet = bn.Chance("Wet", parents=["Rain", "Heat"], table=CROSSTAB, sample_size=counts)
    net = bn.Network([*CAUSES, wet, bn.Utility("U", ["Rain", "Heat"], counts)])
    assert net.table("U").tolist() == net["Wet"].sample_size.tolist() == [[4, 2], [5, 10]]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (CROSSTAB.rename_axis(["a", "b"]), "levels a and b must be named after Rain and Heat"),
        (CROSSTAB.rename(columns={"no": "dry"}), "'dry' is not a state of Wet"),
        (CROSSTAB.iloc[1:], "Rain=no, Heat=cold is missing"),
        (pd.concat([CROSSTAB, CROSSTAB]), "is given twice"),
        (BACKWARDS, "has 1 levels of labels"),
    ],
)
def test_labels_that_do_not_fit_are_refused(table, message):
    with pytest.raises(bn.NetworkError, match=message):
        bn.Network([*CAUSES, bn.Chance("Wet", parents=["Rain", "Heat"], table=table)])


def test_rules():
    by_parent = pd.Series({"Heat": 0.2, "Rain": 0.9})
    effects = {"Heat": pd.Series({"hot": 0.2}), "Rain": pd.DataFrame({"no": [0.1], "yes": [0.9]}, ["yes"])}
    for rule, expected in [
        (bn.NoisyOr(by_parent), [[0.92, 0.9], [0.2, 0]]),
        (bn.NoisyMax(effects, "no"), [[0.92, 0.9], [0.2, 0]]),
        (bn.OddsRule(0.5, by_parent), [[0.18 / 1.18, 0.9 / 1.9], [0.2 / 1.2, 0.5]]),
    ]:
        net = bn.Network([*CAUSES, bn.Chance("Wet", parents=["Rain", "Heat"], table=rule)])
        assert net.table("Wet")[..., 0] == pytest.approx(np.array(expected))


@pytest.mark.parametrize(("given", "expected"), [(bn.SetBelief(BACKWARDS), 0.1), (bn.Likelihood(BACKWARDS), 1 / 37)])
def test_evidence(given, expected):
    assert bn.beliefs(textbook("sprinkler"), pd.Series({"Rain": given}))["Rain"]["yes"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("states", "typed", "meant"),
    [
        (["0", "1"], True, "1"),
        (["1", "0"], np.False_, "0"),
        (["0", "1"], "TRUE", "1"),
        (["FALSE", "TRUE"], 1, "TRUE"),
        (["no", "yes"], True, None),
        (["0.0", "1.0", "2.0"], 1, "1.0"),
        (["0.0", "1.0"], "1", "1.0"),
        (["01", "1"], 1.0, "1"),
        (["1", "2", "3"], True, None),
        (["1.0", "1.00"], 1, None),
        (["low", "high"], 1, None),
    ],
)
def test_a_number_or_truth_value_finds_its_state_however_that_is_written(states, typed, meant):
    net = bn.Network([bn.Chance("A", states, table=np.full(len(states), 1 / len(states)))])
    if meant:
        assert bn.beliefs(net, {"A": typed})["A"][meant] == 1
    else:
        with pytest.raises(bn.UnknownNameError):
            bn.beliefs(net, {"A": typed})


@pytest.mark.parametrize("named", [{"no": 0.2, "yes": 0.8}, pd.Series({"no": 0.2, "yes": 0.8})])
@pytest.mark.parametrize("single", [0.8, "4:1", {"no": 0.2}])
def test_a_pool_is_the_same_in_any_order(named, single):
    for experts in ([named, single], [single, named]):
        assert judgement.pool(experts)["yes"] == pytest.approx(0.8)
    assert judgement.pool([named, named], method="odds", prior=0.8)["yes"] == pytest.approx(0.8)
    assert judgement.choose_prediction({"a": named, "b": 0.5}, informed=single).best == "a"


@pytest.mark.parametrize("experts", [[{"dry": 0.2, "wet": 0.8}, 0.8], [[0.8, 0.2], {"no": 0.2, "yes": 0.8}]])
def test_a_pool_does_not_guess_which_state_a_number_is_for(experts):
    with pytest.raises(bn.JudgementError, match="say which of"):
        judgement.pool(experts)


@pytest.mark.parametrize(
    "experts", [{"a": 1, "b": 0}, pd.Series({"a": 1, "b": 0}), pd.DataFrame({"no": [0, 1], "yes": [1, 0]}, ["a", "b"])]
)
def test_experts_and_their_weights(experts):
    assert judgement.pool(experts, pd.Series({"b": 9, "a": 1}))["yes"] == pytest.approx(0.1)


@pytest.mark.parametrize("states", [["absent", "present"], ["no", "yes"], ["none", "some"]])
def test_a_judged_rate_is_of_the_present_state(states):
    assert judgement.as_node("A", judgement.Beta(1, 9), states=states).table == pytest.approx([0.9, 0.1])


def test_columns_of_cases_are_paired_by_their_index():
    marker, outcome = pd.Series([1, 2, 3, 4], list("abcd")), pd.Series([1, 1, 0, 0], list("dcba"))
    miss = pd.Series([-7, -1, -1, -1], list("dabc"))
    found = judgement.best_threshold(marker, outcome, judgement.Payoffs(miss=miss))
    assert (found.cut, found.auc) == (2, 1)
    assert found.scores[-2:].tolist() == [-1, -8]
    assert judgement.net_benefit(marker / 5, outcome, [0.5]).model == (0.5,)
    assert judgement.score_forecasts(marker / 5, outcome).brier_score == pytest.approx(0.1)
    with pytest.raises(bn.JudgementError, match="labelled differently"):
        judgement.best_threshold(marker, outcome.reset_index(drop=True))


@pytest.mark.parametrize("state", [(0, 1), ""])
def test_a_pgmpy_models_odd_states_can_be_evidence(state):
    import_pgmpy()
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork()
    model.add_node("B")
    model.add_cpds(TabularCPD("B", 2, [[0.3], [0.7]], state_names={"B": ["other", state]}))
    assert bn.beliefs(model, {"B": state}).probability == pytest.approx(0.7)


EVIDENCE, DO, COSTS = {"dysp": "yes", "asia": "yes"}, {"smoke": "yes"}, {"xray": 2, "ct": 1}


@pytest.mark.parametrize(
    "ask",
    [
        lambda net, kind: bn.beliefs(net, kind(EVIDENCE), do=kind(DO)),
        lambda net, kind: bn.diagnose(net, costs=kind(COSTS), faults=kind({"tub": "yes", "lung": "yes"})),
        lambda net, kind: bn.decide(net, kind(EVIDENCE), risk=kind({0: 1, -150: 0, -50: 0.9})),
        lambda net, kind: bn.value_of_information(net, costs=kind(COSTS), do=kind(DO)),
        lambda net, kind: bn.plan_tests(net, kind(EVIDENCE), costs=kind(COSTS)),
        lambda net, kind: bn.thresholds(net, "lung", "yes", costs=kind(COSTS)),
        lambda _, kind: bn.report(textbook("sprinkler"), kind({"WetGrass": "yes"}), costs=kind({"Rain": 1})).html,
    ],
)
def test_a_series_serves_wherever_a_mapping_does(ask):
    net = textbook("asia_treatment")
    assert repr(ask(net, pd.Series)) == repr(ask(net, dict))
