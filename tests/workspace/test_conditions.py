"""Conditions on tests and options: typed into the editor, and kept or guarded by every edit, export and panel."""

import pandas as pd
import pytest

import beliefnet as bn
from beliefnet.model.stated_conditions import stated_conditions
from beliefnet.workshop import exercises
from beliefnet.workspace import panels
from beliefnet.workspace.analyses import Analyses
from beliefnet.workspace.costs_panel import costs_panel
from beliefnet.workspace.edit_history import EditHistory
from beliefnet.workspace.python_script import as_python
from beliefnet.workspace.work import Work
from tests.workspace.test_formula_edits import editor
from tests.workspace.test_parameters import do, refusal

STATED = [
    "Core can be bought only if “seen(Survey)”",
    "Core costs “1 if Survey == 'good' else 3”",
    "Core can be bought before Lease or Drill",
    "Drill has the option deep only if “Permit == 'granted'”",
]


def site():
    return bn.Network([
        bn.Chance("Oil", table=0.4),
        bn.Chance("Permit", ["granted", "refused", "late"], table=[0.5, 0.3, 0.2]),
        bn.Chance("Survey", ["good", "poor"], ["Oil"], {"yes": 0.8, "no": 0.3}, cost=2),
        bn.Chance("Core", parents=["Oil"], table={"yes": 0.9, "no": 0.1}, cost="1 if Survey == 'good' else 3",
                  only_if="seen(Survey)", when=["Lease", "Drill"]),
        bn.Decision("Lease", ["sign", "skip"]),
        bn.Decision("Drill", ["deep", "shallow", "none"], ["Lease", "Permit"], only_if={"deep": "Permit == 'granted'"}),
        bn.Utility("Gain", ["Drill", "Oil"], [[200, -50], [60, -30], [0, 0]]),
    ])  # fmt: skip


@pytest.fixture
def history():
    return EditHistory(Work.on(site()))


def stated(history):
    return list(map(str, stated_conditions(history.work.draft.network)))


@pytest.mark.parametrize("suffix", ["xdsl", "net"])
def test_another_format_names_each_lost_condition_and_no_formula_or_parameter(tmp_path, suffix):
    with pytest.warns(bn.ConversionWarning) as said:
        bn.save(site(), tmp_path / f"site.{suffix}")
    (message,) = (str(each.message) for each in said if "conditions" in str(each.message))
    assert all(condition in message for condition in STATED)
    assert "formula" not in message
    assert "parameter" not in message
    assert bn.load(tmp_path / f"site.{suffix}").costs["Core"] == 3


def test_an_export_tells_of_parameters_and_conditions_together(tmp_path):
    with pytest.warns(bn.ConversionWarning) as said:
        bn.save(bn.load("car_buyer"), tmp_path / "car.xdsl")
    assert any("base values of peach" in str(w.message) and "seen(Transmission)" in str(w.message) for w in said)


def test_a_notebook_shows_the_conditions():
    assert "can be bought before Lease or Drill" in site()._repr_html_()


@pytest.mark.parametrize(
    ("action", "arguments", "condition"),
    [
        ("delete_node", {"node": "Survey"}, 0),
        ("delete_node", {"node": "Lease"}, 2),
        ("delete_node", {"node": "Permit"}, 3),
        ("delete_state", {"node": "Permit", "state": "granted"}, 3),
        ("delete_arc", {"parent": "Permit", "child": "Drill"}, 3),
        ("set_costs", {"costs": {"Survey": " "}}, 0),
    ],
)
def test_an_edit_that_would_break_a_condition_names_it(history, action, arguments, condition):
    assert STATED[condition] in refusal(history, action, **arguments)
    assert history.work.draft.network == site()


@pytest.mark.parametrize(
    ("action", "arguments"),
    [
        ("add_node", {"name": "New", "kind": "chance"}),
        ("add_state", {"node": "Core", "name": "unclear"}),
        ("add_state", {"node": "Drill", "name": "wait"}),
        ("delete_state", {"node": "Drill", "state": "shallow"}),
        ("delete_state", {"node": "Permit", "state": "late"}),
        ("delete_node", {"node": "Oil"}),
        ("add_arc", {"parent": "Permit", "child": "Core"}),
        ("set_formula", {"node": "Core", "text": "0.9 if Oil == 'yes' else 0.2"}),
        ("set_costs", {"costs": {"Survey": "2 * 3"}}),
        ("describe_node", {"node": "Drill", "label": "How to drill"}),
        ("move", {"node": "Core", "x": 1, "y": 2}),
    ],
)
def test_other_edits_keep_every_condition_through_a_restart(history, action, arguments):
    do(history, action, **arguments)
    restarted = EditHistory(Work.from_data(history.work.draft_as_data(), history.work.rest_as_data()))
    assert stated(restarted) == STATED
    assert "base case" not in str(panels.canvas(restarted))


def test_conditions_follow_renamings(history):
    do(history, "rename_node", node="Survey", name="Scan")
    do(history, "rename_node", node="Lease", name="Rent")
    do(history, "rename_state", node="Permit", state="granted", name="given")
    do(history, "rename_state", node="Drill", state="deep", name="far")
    expected = "|".join(STATED)
    for old, new in {"Survey": "Scan", "Lease": "Rent", "granted": "given", "deep": "far"}.items():
        expected = expected.replace(old, new)
    assert stated(history) == expected.split("|")


def test_deleting_an_option_says_that_its_condition_went_and_undo_brings_it_back(history):
    do(history, "delete_state", node="Drill", state="deep")
    assert STATED[3] in history.report
    do(history, "undo")
    assert stated(history) == STATED


def test_a_parameter_in_a_condition_cannot_be_deleted(history):
    do(history, "add_parameter", name="allowed", value="1")
    do(history, "set_only_if", node="Lease", option="sign", text="allowed > 0")
    assert "used by Lease" in refusal(history, "delete_parameter", parameter="allowed")


def test_the_editor_builds_the_conditions_and_shows_them():
    history = EditHistory(Work.on(site().in_plain_numbers))
    do(history, "set_costs", costs={"Core": "1 if Survey == 'good' else 3"})
    do(history, "set_only_if", node="Core", text="seen(survey)")
    do(history, "set_when", node="Core", decisions=["Lease", "Drill"])
    do(history, "set_only_if", node="Drill", option="deep", text="Permit == 'granted'")
    assert history.work.draft.network == site()
    core = editor(history, "Core")
    assert (core["costBase"], core["costAtFirst"], core["onlyIf"]) == ("", "3", "seen(Survey)")
    assert editor(history, "Drill")["optionConditions"] == ["Permit == 'granted'", "", ""]
    do(history, "set_only_if", node="Drill", option="deep", text=" ")
    do(history, "set_when", node="Core", decisions=[])
    assert stated(history) == STATED[:2]


@pytest.mark.parametrize(
    ("typed", "reason"),
    [("12o", "must be a number"), ("ten", "must be a number"), ("1 if seen(Survy) else 2", "Survey")],
)
def test_a_mistyped_cost_is_refused_as_what_it_was_meant_to_be(history, typed, reason):
    assert reason in refusal(history, "set_costs", costs={"Core": typed})


def test_learning_keeps_the_conditions():
    cases = pd.DataFrame({"Oil": ["yes", "no"], "Core": ["yes", "no"]})
    assert list(map(str, stated_conditions(bn.fit(site(), cases)))) == STATED


def test_the_python_script_builds_the_same_conditions(history):
    made = {}
    exec(as_python(history.work, "site.toml"), made)
    assert list(map(str, stated_conditions(made["net"]))) == STATED


def test_no_worth_is_shown_for_committing_to_an_option_that_may_be_closed(history):
    assert history.work.inference.option_worths["Drill"] == pytest.approx({"shallow": 0.4 * 60 - 0.6 * 30, "none": 0})


def test_the_graph_and_the_drawing_cope_when_no_option_is_always_open():
    forced = bn.Network([
        bn.Chance("Light", ["green", "red"], table=0.7),
        bn.Decision("Move", ["go", "stop"], ["Light"], only_if={"go": "Light == 'green'", "stop": "Light == 'red'"}),
        bn.Utility("Gain", ["Move"], {"go": 10, "stop": 0}),
    ])  # fmt: skip
    history = EditHistory(Work.on(forced))
    assert history.work.inference.advice.expected_utility == pytest.approx(7)
    assert str(panels.canvas(history)).count("'aside': 'only if'") == 2
    assert "stop" in bn.draw(forced).svg
    assert "has the option go only if" in Analyses(history.work).report().html


def test_pgmpy_is_said_to_lack_a_condition():
    pytest.importorskip("pgmpy")
    network = bn.Network([bn.Chance("A", table=0.5, cost=1), bn.Chance("B", table=0.5, cost=1, only_if="seen(A)")])
    with pytest.warns(bn.ConversionWarning, match=r"^A pgmpy model has no conditions.*B can be bought only if"):
        bn.to_pgmpy(network)


def test_the_costs_panel_says_why_a_test_is_not_listed():
    notes = costs_panel(EditHistory(Work.on(bn.load("car_buyer"))))["notes"]
    assert "Left out: Differential, because it is available only if seen(Transmission)." in notes


def test_tests_are_planned_when_all_that_are_left_come_later():
    pigs = bn.load("pig_tests")
    history = EditHistory(Work.on(pigs))
    do(history, "set_costs", costs={"Test1": ""})
    assert Analyses(history.work).plan().net > 0
    remarks = {row["name"]: row["remark"] for row in costs_panel(history)["rows"]}
    assert remarks["Test3"].startswith("before Treat3")


def test_an_exercise_refuses_a_network_with_conditions(tmp_path):
    path = tmp_path / "car.toml"
    path.write_text(
        'title = "Car"\nstory = "A car."\nnetwork = "car_buyer"\n[[question]]\ntext = "?"\nchoice = "Purchase"'
    )
    with pytest.raises(bn.FileError, match=r"cannot follow conditions.*Steering can be bought only if"):
        exercises([path])
