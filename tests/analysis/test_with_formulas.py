"""Analyses that know nothing of formulas, on networks that have them. With p ~ beta(2, 6), E[p²] is 1/12."""

import dataclasses
import itertools

import pandas as pd
import pytest

import beliefnet as bn
from beliefnet import judgement, workshop
from beliefnet.present.fit_summary import what_was_learnt

SIGN = bn.Chance("C", parents=["A"], table={"yes": 0.9, "no": 0.2}, cost="k / 100")
SHARED = bn.Network(
    [
        bn.Parameter("p", "beta(2, 6)", base=0.5),
        bn.Parameter("k", 10),
        bn.Chance("A", table="p", faults=["yes"]),
        bn.Chance("B", formula="p"),
        SIGN,
    ]
)
SEPARATE = SHARED.replace(bn.Chance("B", table=0.5))
BET = [bn.Decision("Bet"), bn.Utility("Win", formula="(Bet == 'yes') * (k * (B == 'yes') - 12 * p ^ 2 - 2 * p - 1.3)")]
CASES = pd.DataFrame({"A": ["yes", "no", None]})


def test_predict_averages_case_by_case(engine):
    found = bn.predict(SHARED, CASES, ["B"], log_probability=True, engine=engine)
    assert found["B=yes"].tolist() == pytest.approx([1 / 3, 2 / 9, 1 / 4], abs=1e-3)
    assert found["log_probability"][0] == pytest.approx(-1.3863, abs=1e-3)


@pytest.mark.parametrize("start", [SHARED, SEPARATE.at(p=0.3, k="lognormal(4, 2)")], ids=["shared", "separate"])
@pytest.mark.parametrize("risk", [None, bn.Exponential(50)])
def test_predict_advises_as_decide_does(start, risk):
    net = start.replace(*BET)
    if risk:  # which refuses an uncertain cost
        net = net.replace(dataclasses.replace(SIGN, cost=0.1))
    found = bn.predict(net, CASES, decision=True, next_observation=True, risk=risk)
    for row, evidence in zip(found.itertuples(), [{"A": "yes"}, {"A": "no"}, {}], strict=True):
        advice, best = bn.decide(net, evidence, risk=risk), bn.value_of_information(net, evidence, risk=risk).best
        assert (row.best_option, row.expected_utility) == (advice.best, pytest.approx(advice.expected_utility))
        assert row.next_net_value == pytest.approx(best.net if best else 0)


def test_a_case_that_leaves_too_few_draws_is_refused():
    signs = [bn.Chance(f"X{number}", table="p") for number in range(13)]
    net = bn.Network([bn.Parameter("p", "beta(1, 99)"), *signs, bn.Chance("Never", table=0)])
    rows = {"usual": ["no"] * 14, "impossible": ["yes"] * 14, "telling": ["yes"] * 13 + ["no"]}
    cases = pd.DataFrame(rows.values(), index=list(rows), columns=list(net))
    assert bn.predict(net, cases[:2], ["X0"], hide_targets=True)["X0=yes"].iloc[0] == pytest.approx(1 / 112, rel=0.01)
    with pytest.raises(bn.PrecisionError, match="Row telling favours so few draws"):
        bn.predict(net, cases, ["X0"], hide_targets=True)
    with pytest.raises(bn.PrecisionError, match="Row telling"):
        judgement.score_network(net, cases.drop("impossible"), "X0")
    with pytest.raises(bn.PrecisionError, match="Row telling"):
        bn.fit(net.replace(bn.Chance("Never", table=0.5)), cases.drop("impossible").assign(Never=["no", None]))


def test_each_case_has_its_own_mean_cost():
    nodes = [bn.Parameter("p", "beta(1, 1)"), bn.Chance("Sign", table="p"), bn.Chance("Good", table=0.5, cost="30 * p")]
    nodes += [bn.Chance(name, table=0.5) for name in "AB"]
    net = bn.Network([*nodes, bn.Decision("Buy"), bn.Utility("Gain", ["Buy", "Good"], [[100, -100], [0, 0]])])
    cases = pd.DataFrame(itertools.product(["yes", "no"], repeat=3), columns=["Sign", "A", "B"])
    found = bn.predict(net, cases, next_observation=True)
    assert found["next_net_value"].tolist() == pytest.approx([50 - 20] * 4 + [50 - 10] * 4, abs=0.05)


def test_predicted_advice_has_the_posterior_of_the_parameters():
    found = bn.predict(SHARED.replace(*BET).at(k=20), CASES[:1], decision=True)  # p is then beta(3, 6)
    assert found["expected_utility"][0] == pytest.approx(20 / 3 - 12 * 2 / 15 - 2 / 3 - 1.3, abs=0.01)


def test_samples_scenarios_and_scores_are_averaged():
    drawn = bn.sample(SHARED, 20_000, {"A": "yes"}, seed=1)
    assert list(drawn) == ["A", "B", "C"]
    assert (drawn["B"] == "yes").mean() == pytest.approx(1 / 3, abs=0.012)
    beliefs = bn.compare_scenarios(SHARED, {"seen": {"A": "yes"}}).outlooks["seen"].beliefs
    assert (list(beliefs), beliefs["B"]["yes"]) == (["A", "B", "C"], pytest.approx(1 / 3, abs=1e-3))
    card = judgement.score_network(SHARED, pd.DataFrame({"A": ["yes", "yes"], "B": ["yes", "no"]}), "B")
    assert card.brier_score == pytest.approx((4 / 9 + 1 / 9) / 2, abs=1e-3)


def test_a_drawing_and_an_overview_show_only_the_networks_own_nodes():
    dot, overview = bn.draw(SHARED, {"A": "yes"}).dot, bn.check(SHARED)
    assert ("draw" in dot, dot.count("->"), "33.3%" in dot) == (False, 1, True)
    assert (overview.chance_nodes, overview.arcs, overview.parameters, overview.uncertain_parameters) == (3, 1, 2, 1)
    assert overview.memory_bytes > bn.check(SEPARATE).memory_bytes


@pytest.mark.parametrize("node", ["A", "B"])
def test_an_intervention_replaces_one_formula_and_keeps_the_rest(node):
    after, other = bn.intervene(SHARED, {node: "yes"}), "B" if node == "A" else "A"
    assert (after.parameters, after[other], after.table(node).tolist()) == (SHARED.parameters, SHARED[other], [1, 0])
    assert bn.beliefs(after)[other]["yes"] == pytest.approx(0.25, abs=1e-4)


def test_fit_keeps_formulas_and_says_so():
    cases = pd.DataFrame({"A": ["yes"] * 50, "B": "no", "C": "no"})
    fitted = bn.fit(SHARED, cases)
    assert fitted.replace(SIGN) == SHARED
    assert (fitted.table("C")[0, 0], fitted["C"].cost) == (pytest.approx(0.45), "k / 100")
    said = what_was_learnt(SHARED, fitted, cases, None, by_default=True)
    assert "Unchanged, having formulas: A and B." in said
    at_mean = bn.fit(SHARED.at(p=0.25), cases[["C"]]).table("C")
    assert bn.fit(SHARED, cases[["C"]]).table("C") == pytest.approx(at_mean, abs=1e-3)
    with pytest.raises(bn.QuestionError, match="A has formulas"):
        bn.fit(SHARED, cases, nodes=["A"])
    with pytest.raises(bn.ImpossibleEvidenceError, match="A=yes a probability of 0"):
        bn.fit(SHARED.at(p=0), cases)
    with pytest.raises(bn.ImpossibleEvidenceError, match="no draw of its parameters allows it"):
        bn.fit(SHARED.at(p="bernoulli(0.5)"), cases)


def test_fit_averages_each_case_over_the_parameters():
    signs = [bn.Chance(name, parents=["Bad"], table={"yes": 1, "no": "p"}) for name in "AB"]
    net = bn.Network([bn.Parameter("p", "beta(2, 6)"), bn.Chance("Bad", table=0.5), *signs])
    cases = pd.DataFrame({"A": ["yes", "no"], "B": ["yes", None], "N": [1, 3]})
    found = bn.fit(net, cases, counts="N", prior_strength=0).table("Bad")[0]
    assert found + (1 - found) / 12 == pytest.approx(1 / 4, abs=1e-3)  # P(A and B) is the share of such cases


def test_a_judged_row_keeps_the_parameters_and_never_replaces_a_formula():
    changed = judgement.with_row(SHARED, "C", judgement.Beta(1, 3), {"A": "no"})
    assert (changed.table("C")[1, 0], changed.replace(SIGN)) == (0.25, SHARED)
    assert SHARED.replace(judgement.as_node("New", judgement.Beta(1, 3))).parameters == SHARED.parameters
    with pytest.raises(bn.JudgementError, match="Make the judgement a parameter"):
        judgement.with_row(SHARED, "A", judgement.Beta(1, 3))


def test_an_exercise_takes_fixed_parameters_only(tmp_path):
    def exercise(value):
        (tmp_path / "own.toml").write_text(
            f'title = "T"\nstory = "S"\nnumbers.x = ["20%", "40%"]\n[parameters]\np = "{value}"\n'
            '[chance.A]\ntable = "p / 2"\n[[question]]\ntext = "?"\nbelief = { A = "yes" }'
        )
        return workshop.exercises([str(tmp_path / "own.toml")])[0]

    assert exercise("{x}").questions[0].answer == pytest.approx(0.1)
    with pytest.raises(bn.FileError, match="not a distribution, for p"):
        exercise("beta(2, 6)")


def test_a_column_named_after_a_parameter_is_not_ignored_in_silence():
    with pytest.warns(bn.UnusedColumnWarning, match="'P' is not used: it names a parameter"):
        bn.predict(SHARED, CASES.assign(P=0.3), ["B"])


def test_a_remedy_says_that_it_is_of_the_base_case():
    (problem,) = judgement.check_estimate(SHARED, "A", "yes", "70%").problems
    assert "implies 25%" in problem
    assert problem.endswith("from 0.5 to 0.7. That is in the base case.")
