"""The advice, the risk attitude and the walk through the plan, as the Decisions page has them."""

import pytest

import beliefnet as bn
from beliefnet.present.reports.evidence import say_given
from beliefnet.workspace import actions, panels
from beliefnet.workspace.analyses import Analyses
from beliefnet.workspace.cached_advice import CachedAdvice
from beliefnet.workspace.costs_panel import costs_panel
from beliefnet.workspace.decision_actions import set_budget, set_risk
from beliefnet.workspace.edit_history import EditHistory
from beliefnet.workspace.parameter_actions import hold_parameter
from beliefnet.workspace.plan_walk import PlanWalk, make_move
from beliefnet.workspace.python_script import as_python
from beliefnet.workspace.saved_works import SavedWorks
from beliefnet.workspace.store import Store
from beliefnet.workspace.work import Work

OIL = bn.load("oil_wildcatter")


def walk(history):
    return PlanWalk(CachedAdvice.of(history), history.work)


def labels(history):
    return [move.label for move in walk(history).moves()]


def press(history, label):
    """Return the click, so that it can be sent again."""
    number = next(number for number, each in enumerate(labels(history)) if label in each)
    click = CachedAdvice.of(history), walk(history).place, number
    history.change(make_move, *click)
    return click


def test_a_walk_gives_each_results_chance_and_ends_on_the_worth_after_costs():
    history = EditHistory(Work.on(OIL))
    assert [move.chance for move in walk(history).moves()] == ["41%", "35%", "24%"]
    press(history, "closed")
    step, worth = walk(history).now()
    assert (step.text, labels(history)) == ("Last step: Drill.", ["Back", "Start again"])
    assert "$77,500" in worth  # (0.05 × −70 + 0.09 × 50 + 0.1 × 200) / 0.24 − 10
    assert walk(history).so_far()[-1] == "Spent on tests: $10,000."
    press(history, "Back")
    assert not history.work.settings.trail


def test_a_walk_outlasts_a_new_title_and_names_a_renamed_state():
    history = EditHistory(Work.on(OIL))
    press(history, "no structure")
    history.change(actions.describe_network, "Mine")
    assert "−$10,000 for certain" in walk(history).now()[1]
    assert CachedAdvice.of(history).recommendation.network.title == "Mine"
    history.change(actions.rename_state, "Seismic", "diffuse", "flat")
    assert "“diffuse” has been renamed or removed" in walk(history).now()[0]


def test_the_page_says_findings_in_words_and_counts_no_steps_beside_those_of_time():
    advice = CachedAdvice(actions.toggle(Work.on(OIL), "Oil", "dry"))
    assert say_given(advice.words) == "Given: the site is dry."
    assert walk(EditHistory(Work.on(bn.load("bridge")))).now()[0].text == "Next: Leave the girder at step 0."


def test_a_late_click_moves_nothing():
    history = EditHistory(Work.on(bn.load("pig_tests")))
    history.change(make_move, *press(history, "Done"))
    assert history.work.settings.trail == (("Treat1", "pass"),)
    click = CachedAdvice.of(history), walk(history).place, 0
    history.change(set_budget, "1000")
    history.change(make_move, *click)
    assert len(history.work.settings.trail) == 1


@pytest.mark.parametrize(
    ("change", "still_fits"),
    [
        (lambda work: actions.set_costs(work, costs={"Seismic": "11"}), True),
        (lambda work: set_risk(work, "500"), True),
        (lambda work: set_budget(work, "5"), False),
        (lambda work: actions.toggle(work, "Oil", "dry"), False),
    ],
)
def test_a_trail_is_not_followed_into_another_problem_unasked(change, still_fits):
    history = EditHistory(Work.on(OIL))
    press(history, "closed")
    history.change(actions.choose_hypothesis, "Oil", "wet")
    assert not walk(history).is_stale
    history.change(change)
    assert "changed since you recorded that the seismic test shows a closed structure" in walk(history).now()[0]
    assert labels(history) == (["Keep these steps", "Start again"] if still_fits else ["Start again"])
    press(history, labels(history)[0])
    assert (walk(history).is_stale, len(history.work.settings.trail)) == (False, still_fits)


@pytest.mark.parametrize("name", ["oil_wildcatter", "pig_tests", "car_buyer"])
def test_settings_outlive_undo_and_a_restart(tmp_path, name):
    saved_works = SavedWorks(Store(tmp_path), "mine")
    history = saved_works.history(work_id := saved_works.add(bn.load(name), name))
    history.change(actions.arrange)
    history.change(actions.describe_network, "Mine")
    history.change(set_budget, "200")
    history.change(set_risk, "5000")
    history.undo()
    press(history, "")
    again = SavedWorks(Store(tmp_path), "mine").history(work_id)
    assert (again.work.settings, again.work.risk) == (history.work.settings, bn.Exponential(5000))
    assert walk(again).so_far() == walk(history).so_far() != []


@pytest.mark.parametrize(
    ("change", "typed", "message"),
    [
        (set_budget, "lots", "The budget must be a plain number"),
        (set_budget, "-1", "at least zero"),
        (set_risk, "0", "cannot be zero"),
        (set_risk, "$300", "The risk tolerance must be a plain number"),
        (set_risk, "lots", r"Amounts here are in \$1,000, so 25 means \$25,000"),
        (set_risk, "0.01", "too small for outcomes"),
        (set_risk, "0=0, 0=1", "each at a different amount"),
        (set_risk, "0=1, 100=0", "must rise with money"),
    ],
)
def test_a_bad_setting_is_refused(change, typed, message):
    with pytest.raises(bn.QuestionError, match=message):
        change(Work.on(OIL), typed)


def test_the_attitude_reaches_every_analysis_and_the_canvas_says_that_it_has_none():
    history, risk = EditHistory(Work.on(OIL)), bn.Exponential(300)
    neutral = CachedAdvice.of(history)
    assert CachedAdvice.of(history) is neutral
    history.change(set_risk, "300")
    analyses, value = Analyses(history.work), bn.value_of_information(OIL, risk=risk)["Seismic"].value
    assert float(costs_panel(history)["rows"][1]["value"]) == pytest.approx(value, rel=1e-3)
    assert analyses.best_set().value == pytest.approx(value)
    assert analyses.options().certain_equivalent == bn.decide(OIL, risk=risk).certain_equivalent
    assert analyses.thresholds() == bn.thresholds(OIL, *history.work.inference.hypothesis, risk=risk)
    assert analyses.tornado().subject == "certain equivalent"
    assert "a tolerance of $300,000" in analyses.report().html
    assert as_python(history.work, "oil.toml").count("risk=bn.Exponential(300.0)") == 3
    assert panels.canvas(history)["riskIgnored"]


def test_the_report_names_what_ifs_and_interventions():
    network = bn.Network([
        bn.Parameter("p", 0.3),
        bn.Chance("Cloud", table=0.5),
        bn.Chance("Rain", table=["p", "rest"]),
        bn.Decision("Go", ["out", "in"]),
        bn.Utility("Joy", ["Rain", "Go"], [[0, 1], [2, 1]]),
    ])  # fmt: skip
    work = actions.enter(hold_parameter(Work.on(network), "p", "0.9"), "Cloud", "do", ["yes"])
    html = Analyses(work, "Outing").report().html
    assert all(text in html for text in ("Outing", "What if p = 0.9.", "Set by intervention: Cloud", "Choose “in”."))


def test_only_small_problems_are_worked_out_unasked():
    tests = [bn.Chance(f"T{n}", parents=["Oil"], table=[[0.3, 0.7], [0.5, 0.5], [0.6, 0.4]], cost=1) for n in range(12)]
    small, large = CachedAdvice(Work.on(OIL)), CachedAdvice(Work.on(OIL.replace(*tests)))
    assert [each.is_ready(part) for each in (small, large) for part in ("advice", "firmness")] == [1, 1, 0, 0]


def test_a_walk_over_time_gives_a_tests_price_and_not_its_present_value():
    nodes = [
        bn.Chance("Ill", table=0.5),
        bn.Chance("Scan", parents=["Ill"], table=[[1, 0], [0, 1]], cost=4),
        bn.Decision("Treat", ["yes", "no"]),
        bn.Utility("Health", ["Ill", "Treat"], [[100, 0], [0, 100]]),
    ]
    history = EditHistory(Work.on(bn.Network([bn.TimeSlices(2, nodes, discount=0.25)])))
    for _ in range(2):
        press(history, labels(history)[0])
    assert walk(history).now()[0].text.endswith("“Scan[1]”, at a cost of 4.")
    press(history, labels(history)[0])
    assert walk(history).so_far()[-1] == "Spent on tests: 8."
    worth = walk(history).now()[1]
    assert worth.startswith("Result from here: 173 ")  # 96 + 96 / 1.25
    assert "in present value" in worth
