"""The form that puts a judgement into the open network."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

import beliefnet as bn
from beliefnet.model.errors import attempt
from beliefnet.model.odds import say_percent
from beliefnet.present.document import Heading, Table
from beliefnet.workspace import judged_numbers
from beliefnet.workspace.decision_actions import set_risk
from beliefnet.workspace.decision_settings import as_typed_risk, read_risk, say_risk
from beliefnet.workspace.note_keys import cuts_key, key_for
from beliefnet.workspace.parameter_actions import add_parameter
from beliefnet.workspace.structure_edits import has_no_states
from beliefnet.workspace.work import Work
from screens import session
from screens.widgets import alert, pick, pick_for, pick_state, remembered, show

LONGEST_FORMULA_SHOWN = 200
UNPROVEN = "Held out, this test did no better than ignoring the marker."


class ProposedEdit(NamedTuple):
    change: Callable[[Work], Work]
    choices: object  # all that was picked and typed for it
    caution: str = ""


def form(judged: Any, subject: str) -> None:
    """Cut points are kept for each `subject`, since they are in its units."""
    from beliefnet.judgement.marker_thresholds import Threshold
    from beliefnet.judgement.utility_elicitation import LossRatio, Utilities

    history = session.history()
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            show(Heading(f"Use it in “{history.work.title or session.saved_works().name(session.work_id())}”"))
            is_one_number = hasattr(judged, "as_formula") and isinstance(attempt(judged.as_formula), str)
            as_parameter = is_one_number and remembered(st.toggle, "As a parameter", "adopt/parameter", False)
        forms: dict[type, Callable[[Any, Work], ProposedEdit | None]] = {
            LossRatio: _loss,
            Utilities: _utilities,
            Threshold: _test,
        }
        propose = _parameter if as_parameter else forms.get(type(judged), partial(_row, subject))
        if not (edit := propose(judged, history.work)):
            return
        asked = repr(judged), edit.choices
        if edit.caution:
            alert(edit.caution, "note")
        pressed = st.button("Use this in my network", type="primary")
        if pressed and st.session_state.get("adopted") != (asked, history.work.draft):  # as on a double click
            history.change(edit.change)
            st.session_state["adopted"] = asked, history.work.draft
            st.rerun()
        if st.session_state.get("adopted") == (asked, history.work.draft):
            alert("It is in the network. Undo, on the Network page, takes it back.", "note" if edit.caution else "done")


def risk_form(judged: bn.Exponential | None) -> None:
    """An attitude is a person's, and no part of a network, so it goes to the Decisions page. None is neutral."""
    history = session.history()
    typed, unit = as_typed_risk(judged), history.work.draft.unit
    with st.container(border=True):
        show(Heading(f"Use it in “{history.work.title or session.saved_works().name(session.work_id())}”"))
        same_unit = f" That takes your answers to be in {unit or 'the unit of its utilities'}." if judged else ""
        show([f"The risk attitude will be {say_risk(read_risk(typed), unit)}.{same_unit}"])
        if st.button("Use it on the Decisions page", type="primary"):
            history.change(set_risk, typed)
        if history.work.settings.risk == typed:
            alert("The Decisions page has this attitude.", "done")


def _new_name(label: str) -> str:
    return str(remembered(st.text_input, label, f"adopt/{label}", ""))


def _new_node(make: Callable[..., Any], name: str, *choices: Any, caution: str = "") -> ProposedEdit:
    return ProposedEdit(lambda work: judged_numbers.adopt_node(work, make(name, *choices)), (name, choices), caution)


def _parameter(judged: Any, work: Work) -> ProposedEdit:
    formula, name = judged.as_formula(), _new_name("A name for the parameter")
    value = formula if len(formula) <= LONGEST_FORMULA_SHOWN else "this distribution, written as a long formula"
    show(f"Its value will be {value}. Any cell or formula can then name it.")
    return ProposedEdit(lambda work: add_parameter(work, name, formula), ("parameter", name))


def _loss(judged: Any, work: Work) -> ProposedEdit:
    network, name = work.draft.network, _new_name("A name for the new utility node")
    condition = pick_state("You should act if", "adopt/condition", network)
    action = pick_state("Acting is the decision", "adopt/action", network, bn.Decision)
    return _new_node(partial(judged.node, network), name, condition, action)


def _utilities(judged: Any, work: Work) -> ProposedEdit:
    name, names = (
        _new_name("A name for the new utility node"),
        [node.name for node in work.draft.declared if node.states and not has_no_states(node)],
    )
    label = "The nodes whose states the outcomes are (with commas between, if several)"
    return _new_node(judged.node, name, *remembered(st.multiselect, label, "adopt/parents", [], options=names))


def _test(judged: Any, work: Work) -> ProposedEdit:
    judged.check_is_a_test()
    network, name = work.draft.network, _new_name("A name for the new test node")
    condition = pick_state("It is a test of", "adopt/condition", network)
    caution = UNPROVEN if judged.held_out_score <= judged.baseline else ""
    return _new_node(partial(judged.node, network), name, condition, caution=caution)


def _row(subject: str, judged: Any, work: Work) -> ProposedEdit | None:
    from beliefnet import judgement
    from beliefnet.judgement.cpt_rows import judged_row, read_cuts

    cuts = None
    if judged_numbers.needs_cuts(judged):
        cuts = read_cuts(
            remembered(st.text_input, "Split it into states at", cuts_key(subject), "", placeholder="10; 50")
        )
        if not cuts:
            name = _new_name("A name for the new quantity")
            show("With no cuts it becomes a quantity, which formulas can name.")
            return _new_node(lambda name: bn.Quantity(name, judged), name)
    row, places = judged_row(judged, cuts), ["a row of a node", "a new node"]
    chance = [node.name for node in work.draft.editable if node.kind == "chance" and len(node.states) == len(row)]
    if not chance:
        show(f"No chance node has {len(row)} states, as this has, so it can only be a new node.")
    if not chance or remembered(st.radio, "As", "adopt/as", places[0], options=places, horizontal=True) == "a new node":
        name = _new_name("A name for the new node")
        show(Table(["State", "Will be"], "<>", [[state, say_percent(share)] for state, share in row.items()]))
        return _new_node(lambda name, cuts: judgement.as_node(name, judged, cuts=cuts), name, cuts)
    network, node = work.draft.network, pick("Node", "adopt/node", chance)
    given = {}
    for number, parent in enumerate(network[node].parents, start=1):
        rows = {f"{parent} = {state}": state for state in network[parent].states}
        given[parent] = rows[pick("The row for" if number == 1 else "and", f"adopt/given/{number}", list(rows))]
    if not (matching := _matching(judged, cuts, node, network[node].states)):
        alert("Say which of the node's states each of the judgement's is. Each needs a state of its own.", "note")
        return None
    show(judged_numbers.preview_row(work.draft, node, given, row, matching))
    return ProposedEdit(
        lambda work: judged_numbers.adopt_row(work, node, judged, given, cuts, matching), (node, given, cuts, matching)
    )


def _matching(judged: Any, cuts: list[float] | None, node: str, states: Sequence[str]) -> dict[str, str] | None:
    """Return the node's state for each of the judgement's, once each has its own."""
    from beliefnet.judgement import cpt_rows

    own = list(cpt_rows.judged_row(judged, cuts))
    usual = judged_numbers.suggested_matching(judged, cuts, states)
    if cpt_rows.is_single_probability(judged, cuts):
        first = pick("It is the chance of", f"adopt/state/{node}", states, usual.get(own[0]))
        return dict(zip(own, sorted(states, key=lambda state: state != first), strict=True))
    key = f"adopt/states/{key_for(own, node, states)}"
    with st.container(horizontal=True):
        picked = {
            name: pick_for(f"{name} is", f"State for outcome {n}", f"{key}/{n}", states, usual.get(name), "Choose")
            for n, name in enumerate(own, start=1)
        }
    matching = {name: state for name, state in picked.items() if state is not None}
    return matching if set(matching.values()) == set(states) else None
