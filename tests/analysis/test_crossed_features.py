"""Pairs of features whose meeting has a closed form."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import beliefnet as bn
from beliefnet.analysis.evidence import jeffreys_rule
from beliefnet.workspace.case_sources import CaseSource


def gauged():
    level = bn.Quantity("X", "normal(10, 2)", cuts=[-np.inf, 8, 12, np.inf])
    return bn.Network([level, bn.Quantity("Y", "normal(X, 1.5)"), bn.Chance("Other", table=0.5)])


@pytest.mark.parametrize("most_tabulated", [1, 10**6])
def test_a_set_belief_in_a_quantitys_states_leaves_the_shape_within_each_to_the_evidence(monkeypatch, most_tabulated):
    monkeypatch.setattr(jeffreys_rule, "MOST_TABULATED", most_tabulated)
    mean, sd = 12.56, 1.2  # given Y = 14
    edges = (np.array([-np.inf, 8, 12, np.inf]) - mean) / sd
    means = stats.truncnorm.mean(edges[:-1], edges[1:], mean, sd)
    found = bn.beliefs(gauged(), {"Y": 14, "X": bn.SetBelief([0.1, 0.7, 0.2]), "Other": bn.SetBelief(0.3)})["X"]
    assert list(found.values()) == pytest.approx([0.1, 0.7, 0.2])
    assert found.mean == pytest.approx(means @ [0.1, 0.7, 0.2], abs=0.005)


def test_a_ledger_gives_every_share_of_a_set_belief():
    ledger = bn.explain(bn.load("oil_wildcatter"), "Seismic", "open", {"Oil": bn.SetBelief([0.2, 0.5, 0.3])})
    assert "(dry 20%, wet 50%, soaking 30%)" in ledger.steps[0].sentence


def test_a_named_candidate_keeps_a_cost_that_depends_on_the_case():
    """The test is perfect, and so worth 50."""
    test = bn.Chance("T", parents=["S"], table={"yes": 1, "no": 0}, cost="60 if Hard == 'yes' else 30")
    deciding = [bn.Decision("D", observes=["Hard"]), bn.Utility("U", ["S", "D"], [[100, 0], [-100, 0]])]
    net = bn.Network([bn.Chance("S", table=0.5), bn.Chance("Hard", table=0.5), test, *deciding])
    found = bn.predict(net, pd.DataFrame({"Hard": ["yes", "no"]}), [], next_observation=["T"])
    assert found["next_net_value"].tolist() == pytest.approx([0, 20])


def test_an_option_is_evidence_only_beside_what_opens_it():
    build = bn.Decision("Build", ["tower", "shed"], observes=["Survey"], only_if={"tower": "Survey != 'bad'"})
    survey = bn.Chance("Survey", ["good", "fair", "bad"], table=[0.3, 0.3, 0.4])
    net = bn.Network([survey, build, bn.Utility("U", ["Build"], [5, 1])])
    with pytest.raises(bn.EvidenceError, match="only beside what was seen of Survey"):
        bn.sample(net, 10, {"Build": "tower"})
    assert bn.beliefs(net, {"Build": "tower", "Survey": bn.RuledOut("bad")})["Survey"]["good"] == pytest.approx(0.5)
    cases = pd.DataFrame({"Survey": ["good", "bad", None], "Build": "tower"})
    with pytest.raises(bn.EvidenceError, match="Row 2: Build = tower"):
        bn.predict(net, cases, ["Survey"])
    with pytest.raises(bn.ImpossibleEvidenceError, match="Row 1 shows an option"):
        bn.fit(net, cases[:2])
    assert bn.beliefs(net, {"Build": "shed"})["Survey"]["bad"] == pytest.approx(0.4)


@pytest.mark.parametrize(("cost", "paid"), [("Look=3", 3 + 3 / 2), ("Look[1]=4", 2 + 4 / 2)])
def test_a_cost_that_is_given_for_a_repeating_test_is_discounted(run, tmp_path, cost, paid):
    look = bn.Chance("Look", parents=["Bad"], table={"yes": 1, "no": 0}, cost=2)
    step = [
        bn.Chance("Bad", table=0.2),
        look,
        bn.Decision("Swap"),
        bn.Utility("Loss", ["Swap", "Bad"], [[-30, -30], [-100, 0]]),
    ]
    bn.save(bn.Network([bn.TimeSlices(2, step, discount=1)]), path := tmp_path / "machine.toml")
    assert f"on average costs {paid:g}," in run("plan", str(path), "--cost", cost)[1]


def test_the_same_cases_are_known_in_a_workbook_and_with_decimal_commas():
    net = bn.Network([bn.Chance("Size", [bn.Interval(0, 10), bn.Interval(10, 20)], table=[0.5, 0.5])])
    tables = [pd.DataFrame({"Size": cells}) for cells in ([14.23, 3.0], ["14,23", "3"], ["14,24", "3"])]
    first, same, other = (CaseSource("a", net, table, None, None).digest for table in tables)
    assert first == same != other


def test_a_tail_that_only_hurts_the_loser_leaves_the_lead_sure_and_is_named_for_a_plan(run, tmp_path):
    """Under exponential utility a lognormal cost is infinitely bad, so one always waits."""
    test = bn.Chance("Test", parents=["Ill"], table={"yes": 0.9, "no": 0.2}, cost=5)
    loss = bn.Utility("U", formula="-c * (Act == 'treat') - loss * (Ill == 'yes') * (Act == 'wait')")
    members = [bn.Chance("Ill", table=0.3), test, bn.Decision("Act", ["treat", "wait"]), loss]
    net = bn.Network(members, parameters={"c": "lognormal(60, 3)", "loss": 400})
    advice = bn.decide(net.at(loss=40), risk=bn.Exponential(2000))
    assert (advice.best, "within its own error" in repr(advice)) == ("wait", False)
    with pytest.raises(bn.PrecisionError, match="A risk attitude weighs a long tail"):
        bn.plan_tests(net, risk=bn.Exponential(500))
    bn.save(net, path := tmp_path / "costly.toml")
    code, printed, _ = run("decide", str(path), "--risk", "500")
    assert (code, "does better" in printed) == (0, False)
