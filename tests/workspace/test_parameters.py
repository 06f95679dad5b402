"""Parameters in the app: their edits, what-if values, and what the store keeps."""

import pytest

import beliefnet as bn
from beliefnet.workspace import panels
from beliefnet.workspace.costs_panel import costs_panel
from beliefnet.workspace.edit_history import EditHistory
from beliefnet.workspace.parameter_analyses import ParameterAnalyses, SimulationFile, read_study
from beliefnet.workspace.parameter_edits import rename_parameter
from beliefnet.workspace.python_script import as_python
from beliefnet.workspace.saved_works import SavedWorks
from beliefnet.workspace.store import Store
from beliefnet.workspace.structure_edits import rename_state
from beliefnet.workspace.work import Work


def coins():
    return bn.Network([bn.Parameter("p", "beta(2, 6)"), bn.Chance("A", table="p"), bn.Chance("B", table="p")])


def bet():
    """With p uniform, betting is worth max(0, 2p - 1) once p is known, so the EVPPI is 1/4."""
    return bn.Network([
        bn.Parameter("p", "uniform(0, 1)"), bn.Decision("Bet"), bn.Chance("Win", table="p"),
        bn.Utility("Gain", formula="(Bet == 'yes') * (1 if Win == 'yes' else -1)"),
    ])  # fmt: skip


def refusal(history, action, /, **arguments):
    number = history.received.get("page", 0) + 1
    return history.receive("page", [{"number": number, "name": action, "arguments": arguments}]).get(number)


def do(history, action, /, **arguments):
    assert refusal(history, action, **arguments) is None


def belief(history, node):
    return history.work.inference.beliefs[node]["yes"]


def test_a_held_parameter_moves_beliefs_and_leaves_the_network_alone():
    history = EditHistory(Work.on(coins(), {"A": "yes"}))
    assert belief(history, "B") == pytest.approx(3 / 9, abs=1e-3)
    assert "draw" not in str(panels.canvas(history))
    assert history.work.inference.ledger.posterior == pytest.approx(belief(history, "B"))
    do(history, "hold_parameter", parameter="p", value="60%")
    assert belief(history, "B") == pytest.approx(0.6)
    assert history.work.network_to_save() == coins()
    assert panels.canvas(history)["parameters"]["whatIf"] == "p = 0.6"
    do(history, "rename_node", node="A", name="First")
    do(history, "rename_parameter", parameter="p", name="bias")
    assert (history.work.inference.what_if, belief(history, "B")) == ({"bias": 0.6}, pytest.approx(0.6))
    do(history, "release_parameter")
    assert belief(history, "B") == pytest.approx(3 / 9, abs=1e-3)


def test_a_drag_is_one_step_of_undo():
    history = EditHistory(Work.on(coins()))
    for drag, value in [(1, 0.3), (1, 0.4), (1, 0.5), (2, 0.6), (2, 0.7)]:
        do(history, "hold_parameter", parameter="p", value=value, drag=drag)
    do(history, "undo")
    assert (history.report, belief(history, "A")) == ("Undid holding p at 0.7. Redo takes that back.", 0.5)
    do(history, "toggle", node="B", state="yes")  # as from another tab, in the middle of a drag
    do(history, "hold_parameter", parameter="p", value=0.8, drag=2)
    assert (history.work.inference.evidence, len(history.past)) == ({"B": "yes"}, 3)


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        ("hold_parameter", {"parameter": "p", "value": 1.5}, "does not fit with p = 1.5"),
        ("hold_parameter", {"parameter": "p", "value": "beta(1, 1)"}, "only be held at a number"),
        ("delete_parameter", {"parameter": "p"}, "p is used by A and B"),
        ("add_parameter", {"name": "a", "value": "1"}, "already a node named 'A'"),
        ("add_node", {"name": "P", "kind": "chance"}, "already a parameter named 'p'"),
        ("add_parameter", {"name": "q", "value": "2 * pp"}, "2 * ▶pp"),
        ("add_parameter", {"name": "q", "value": " "}, "q needs a value"),
        ("edit_parameter", {"parameter": "p", "low": "0.1", "high": ""}, "both ends"),
    ],
)
def test_refusals(action, arguments, message):
    history = EditHistory(Work.on(coins()))
    assert message in refusal(history, action, **arguments)
    assert not history.past


def test_a_fault_in_some_draws_is_shown_and_can_be_mended():
    history = EditHistory(Work.on(coins()))
    do(history, "edit_parameter", parameter="p", value="normal(0.5, 1)")
    assert "leaves [0, 1]" in panels.canvas(history)["parameters"]["problem"]
    do(history, "edit_parameter", parameter="p", value="0.4", low="10%", high="0.9")
    (row,) = panels.canvas(history)["parameters"]["rows"]
    assert (row["slider"], row["users"], belief(history, "A")) == ((0.1, 0.9), ["A", "B"], pytest.approx(0.4))


def test_values_of_parameters_wait_to_be_asked_for():
    unaided = EditHistory(Work.on(bn.load("new_treatment")))  # where no node is worth observing
    panels.canvas(unaided)
    assert "_candidates" not in vars(unaided.work.inference.ranking)
    history = EditHistory(Work.on(bet()))
    costs_panel(history)
    assert panels.canvas(history)["parameters"]["rows"][0]["worth"] == ""
    assert "_candidates" not in vars(history.work.inference.ranking)
    do(history, "value_parameters")
    assert float(panels.canvas(history)["parameters"]["rows"][0]["worth"].split()[1]) == pytest.approx(0.25, abs=0.005)


def test_a_typed_study():
    """One toss moves the mean to 1/3 or 2/3, which is worth 1/2 * 1/3."""
    found = ParameterAnalyses(Work.on(bet()).inference).study("Wins = binomial(n, p)\n", "1, 2", "", "")
    assert (list(found), found[1].value) == ([1, 2], pytest.approx(1 / 6, abs=0.005))
    with pytest.raises(bn.QuestionError, match="a name of its own"):
        read_study("binomial(n, p)")


def test_an_uploaded_simulation(tmp_path):
    """It is the bet again, with a column that only numbers the rows."""
    rows = (f"{row},{(row + 0.5) / 1000},0,{(row + 0.5) / 500 - 1}" for row in range(1000))
    (path := tmp_path / "draws.csv").write_text("\n".join(["draw,p,no,yes", *rows]))
    upload = SimulationFile(path)
    path.unlink()
    with pytest.warns(bn.BeliefNetWarning, match="row numbers"):
        found = upload.values(upload.headings[2:])
    assert (list(found), found["p"].value) == (["p"], pytest.approx(0.25, abs=0.01))


def test_the_store_keeps_what_ifs_and_the_parameters_of_a_draft_with_no_nodes(tmp_path):
    works = SavedWorks(Store(tmp_path), "secret")
    history = works.history(work_id := works.add(coins().copy_with(title="Coins"), "coins"))
    do(history, "hold_parameter", parameter="p", value=0.6, drag=1)
    do(history, "hold_parameter", parameter="p", value=0.7, drag=1)
    do(history, "delete_node", node="A")
    do(history, "delete_node", node="B")
    again = SavedWorks(Store(tmp_path), "secret").history(work_id)
    assert panels.canvas(again)["parameters"]["rows"][0]["held"]
    do(again, "add_node", name="C", kind="chance")
    do(again, "fill_row", node="C", row=0, cells=["p", None])
    assert (again.work.title, again.work.draft.parameters["p"].value) == ("Coins", "beta(2, 6)")
    assert belief(again, "C") == pytest.approx(0.7)


def test_the_script_keeps_formulas_and_what_ifs():
    history = EditHistory(Work.on(coins()))
    do(history, "add_node", name="U", kind="utility")
    do(history, "set_formula", node="U", text="3 * p * (A == 'yes')")
    do(history, "set_costs", costs={"B": "2 * p"})
    do(history, "edit_parameter", parameter="p", base="0.3", label="Bias", low="0.1", high="0.5")
    exec(as_python(history.work, "coins.toml"), found := {})
    assert found["net"] == history.work.draft.network
    do(history, "hold_parameter", parameter="p", value=0.4)
    exec(as_python(history.work, "coins.toml"), found)
    assert found["net"].costs == {"B": 0.8}


@pytest.mark.parametrize("edit", ["typed", "parameter", "state"])
def test_a_rule_keeps_a_parameter_that_is_named_like_a_state(edit, tmp_path):
    name = "yes" if edit == "typed" else "p"
    effect = bn.Chance("B", parents=["A"], table=bn.NoisyOr({"A": f"={name}"}, leak="=1-1"))
    draft = Work.on(bn.Network([bn.Parameter(name, 0.6), bn.Chance("A", table=0.5), effect])).draft
    if edit != "typed":
        draft = rename_parameter(draft, "p", "yes") if edit == "parameter" else rename_state(draft, "B", "no", "p")
    bn.save(draft.saved, tmp_path / "net.toml")
    assert bn.beliefs(bn.load(tmp_path / "net.toml"))["B"]["yes"] == pytest.approx(0.3)
