import numpy as np
import pandas as pd
import pytest

import beliefnet as bn
from beliefnet.analysis.cases import prediction
from beliefnet.judgement import score_network
from beliefnet.model.errors import UnusedColumnWarning
from tests import enumeration
from tests.shapes import textbook


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_cells_as_people_keep_them(dtype, monkeypatch):
    monkeypatch.setattr(prediction, "CASES_AT_ONCE", 2)
    cases = pd.DataFrame(
        {"id": list("abcde"), " wetgrass": ["yes", "YES ", "", None, " "]}, index=[9, 9, 7, 6, 5], dtype=dtype
    )
    found = bn.predict(textbook("sprinkler"), cases, ["Sprinkler"])
    assert (list(found.columns), list(found.index)) == (["Sprinkler=yes", "Sprinkler=no"], [9, 9, 7, 6, 5])
    assert found["Sprinkler=yes"].tolist() == pytest.approx([0.3309, 0.3309, 0.1, 0.1, 0.1], abs=1e-4)


def test_numbers_are_names():
    cases = pd.DataFrame({"Pick": [1, 1], "Host": [3.0, np.nan]})
    assert bn.predict(textbook("monty_hall"), cases, "Car")["Car=2"].tolist() == pytest.approx([2 / 3, 1 / 3])


def test_an_impossible_case_is_flagged_and_the_rest_go_on(engine):
    cases = pd.DataFrame({"Pick": ["1", "1"], "Host": ["1", "2"]})
    found = bn.predict(textbook("monty_hall"), cases, ["Car"], decision=True, engine=engine)
    assert found["impossible"].tolist() == [True, False]
    assert found.iloc[0].drop("impossible").isna().all()
    assert (found["best_option"][1], found["expected_utility"][1]) == ("3", pytest.approx(2 / 3))


def test_the_best_next_observation():
    cases = pd.DataFrame({"Seismic": [None, "open"]})
    found = bn.predict(textbook("oil_wildcatter"), cases, next_observation=["Seismic"])
    assert found["next_observation"].fillna("none").tolist() == ["Seismic", "none"]
    assert found["next_net_value"].tolist() == pytest.approx([2.5, 0])
    found = bn.predict(textbook("gift"), pd.DataFrame({"UsesIt": [None, "yes"]}), ["Liked"], next_observation=True)
    assert found["next_observation"].tolist() == ["UsesIt", "SaidSo"]


def test_options_taken_are_not_counted_in_the_probability():
    cases = pd.DataFrame({"Test": ["yes"], "Seismic": ["diffuse"]})
    found = bn.predict(textbook("oil_two_decisions"), cases, ["Oil"], log_probability=True)
    assert np.exp(found["log_probability"][0]) == pytest.approx(0.41)


def test_progress_is_reported():
    reports = []
    cases = pd.DataFrame({"Rain": ["yes"] * 10_000})
    bn.predict(textbook("sprinkler"), cases, ["WetGrass"], progress=lambda *report: reports.append(report))
    assert reports[-1] == (10_000, 10_000)


def test_a_misspelt_column_is_pointed_out():
    with pytest.warns(UnusedColumnWarning, match="Did you mean the node 'WetGrass'"):
        bn.predict(textbook("sprinkler"), pd.DataFrame({"Rain": ["no"], "Wet Grass": ["12 mm"]}), ["Sprinkler"])
    with pytest.raises(bn.EvidenceError, match="looks like the node 'WetGrass', and holds its states"):
        bn.predict(textbook("sprinkler"), pd.DataFrame({"Rain": ["no"], "Wet Grass": ["yes"]}), ["Sprinkler"])


def test_a_spare_column_that_holds_a_nodes_states_is_pointed_out(recwarn):
    cases = pd.DataFrame({"dysp": ["yes"], "id": ["no. 7"], "age": [61], "blank": [None], "tags": [["a"]]})
    bn.predict(asia := bn.load("asia"), cases, ["lung"])
    assert not recwarn
    with pytest.warns(UnusedColumnWarning, match="'smoking' is not used.* states of smoke, .*columns: 'tobacco'"):
        bn.predict(asia, cases.assign(smoking="Yes", tobacco=True), ["lung"])


def test_cells_may_hold_soft_evidence():
    net = bn.Network([bn.Chance("Rain", table=0.2)])
    cells = [bn.Likelihood([4, 1]), None, bn.RuledOut("yes"), True, bn.Likelihood({"yes": 1, "no": 4})]
    found = bn.predict(net, pd.DataFrame({"Rain": cells}), ["Rain"])
    assert found["Rain=yes"].tolist() == pytest.approx([0.5, 0.2, 0, 1, 1 / 17])


def test_a_case_that_shows_an_unavailable_option_is_impossible():
    choice = bn.Decision("Build", only_if={"yes": "Permit == 'yes'"})
    net = bn.Network([bn.Chance("Permit", table=0.5, cost=1), choice, bn.Utility("Gain", ["Build"], [3, 1])])
    cases = pd.DataFrame({"Permit": ["no", "yes", "no"], "Build": ["yes", "yes", "no"]})
    found = bn.predict(net, cases, decision=True, log_probability=True)
    assert found["impossible"].tolist() == np.isneginf(found["log_probability"]).tolist() == [True, False, False]
    assert found["expected_utility"][1:].tolist() == pytest.approx([3, 1])
    found = bn.predict(net, cases[["Build"]], ["Permit"], do={"Permit": "no"})
    assert found["impossible"].tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ({"Oil": ["dry", "damp"]}, "Row 1, column 'Oil': 'damp' is not a state of Oil.*dry, wet or soaking"),
        ({"Oil": ["dry"], "OIL": ["wet"]}, "two columns for Oil"),
        ({"Weather": ["fine"]}, "No column is named after a node"),
        ({"Test": ["yes", None], "Seismic": ["open", "open"]}, "Row 1: Seismic depends on the decision Test"),
    ],
)
def test_refusals(cases, message):
    with pytest.raises(bn.BeliefNetError, match=message):
        bn.predict(textbook("oil_two_decisions"), pd.DataFrame(cases), ["Oil"])


@pytest.mark.parametrize("seed", range(20))
def test_advice_for_many_cases_is_that_of_enumeration(seed, engine):
    net = enumeration.random_decision_network(np.random.default_rng(seed), observed=0.3)
    names = [name for name in net if name.startswith("N")]
    cases = bn.sample(net, 6, {"D": net["D"].states[0]}, seed=seed)[names].astype(object)
    cases = cases.mask(np.random.default_rng(seed).random(cases.shape) < 0.3)
    found = bn.predict(net, cases, decision=True, engine=engine)
    for (_, case), worth in zip(cases.iterrows(), found["expected_utility"], strict=True):
        assert worth == pytest.approx(
            enumeration.best_expected_utility(net, case.dropna().to_dict(), {"D": net["D"].parents})
        )


def test_every_bad_cell_is_named_in_the_order_of_rows():
    cases = pd.DataFrame({"Rain": ["yes", "maybe"], "WetGrass": ["yse", "no"]})
    with pytest.raises(bn.UnknownNameError, match=r"^Row 0, column 'WetGrass'.*Also unknown: 'maybe' \(row 1, Rain\)"):
        bn.predict(bn.load("sprinkler"), cases, ["Sprinkler"])


def test_an_index_named_after_a_node_is_evidence():
    asia = bn.load("asia")
    cases = pd.DataFrame({"smoke": ["yes", "yes", "no"], "lung": ["yes", "no", "no"], "N": [15, 35, 900]})
    by_smoke, by_both = cases.set_index("smoke"), cases.groupby(["smoke", "lung"]).sum()
    found = bn.predict(asia, by_smoke, ["lung"], hide_targets=True)
    assert found["lung=yes"].tolist() == pytest.approx([0.1, 0.1, 0.01])
    for table in (by_smoke, by_both):
        assert bn.fit(asia, table, counts="N")["lung"].table[:, 0] == pytest.approx([20 / 100, 0.5 / 950])
        brier = (15 * 0.9**2 + 35 * 0.1**2 + 900 * 0.01**2) / 950
        assert score_network(asia, table, "lung", counts="N").brier_score == pytest.approx(brier)
