"""Everything that the canvas is sent: the graph, and the panels beside it."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NotRequired, TypedDict

from beliefnet.analysis.posteriors.marginals import Beliefs
from beliefnet.model.errors import BeliefNetError
from beliefnet.model.odds import say_percent
from beliefnet.model.quantity import Quantity
from beliefnet.present.node_phrases import state_statement
from beliefnet.workspace import graph_panel, quantity_figures, time_panel
from beliefnet.workspace.cached_inference import UNMOVED, CachedInference, settled_states
from beliefnet.workspace.diagnosis_panel import DiagnosisPanel, diagnosis_panel
from beliefnet.workspace.edit_history import EditHistory
from beliefnet.workspace.editor_panel import EditorPanel, editor_panel
from beliefnet.workspace.explanation_panel import ExplanationPanel, explanation_panel
from beliefnet.workspace.graph_data import Graph
from beliefnet.workspace.menu_panel import MenuPanel, menu_panel
from beliefnet.workspace.next_observation_panel import NextObservationPanel, next_observation_panel
from beliefnet.workspace.parameters_panel import ParametersPanel, parameters_panel

MOST_CHANGES_SAID = 2


class EnginePanel(TypedDict):
    name: str
    check: str  # how the other engine's beliefs compare, once that has been asked


class CanvasData(Graph, TypedDict):
    """While `building` it has the `editor`. Otherwise, unless `concealed`, it has the keys from `explanation` on.

    With time slices it has `time`, and of those keys only the `explanation`, once a hypothesis has been chosen.
    """

    name: str  # for the file of a picture
    fixed: bool  # as in an exercise, whose network cannot be edited
    canUndo: bool
    canRedo: bool
    title: str
    note: str
    unit: str
    riskIgnored: bool  # the Decisions page has a risk attitude, and the figures here are risk-neutral
    names: list[tuple[str, str, str]]  # the name, label and kind of every node, drawn or not
    unfilled: list[str]
    tasks: Mapping[str, list[str]]
    concealed: bool
    menu: MenuPanel
    parameters: ParametersPanel
    building: bool
    selected: str | None
    first_row: int
    around: str | None
    problem: NotRequired[str]  # why the quantities cannot be cut
    more: NotRequired[bool]  # the keys from `explanation` on will come with the next answer
    time: NotRequired[time_panel.TimePanel]
    editor: NotRequired[EditorPanel | None]
    explanation: NotRequired[ExplanationPanel]
    diagnosis: NotRequired[DiagnosisPanel | None]
    next: NotRequired[NextObservationPanel]
    change: NotRequired[str]
    engine: NotRequired[EnginePanel]


def canvas(
    history: EditHistory,
    *,
    name: str = "",
    fixed: bool = False,
    concealed: bool = False,
    ranked: bool = True,
    withheld: Collection[str] = (),
) -> CanvasData:
    """An exercise conceals all figures before a guess, and leaves observations unranked until its last question.

    It has the figures of some nodes `withheld`, while those would answer a later question.
    """
    work = history.work
    if not ranked:  # what a click moved from, or to, could answer a later question too
        work = replace(work, inference=work.inference.without_earlier())
    view, inference = work.view, work.inference
    graph_first = _is_graph_first(history) and not (view.building or concealed)
    if (folded := work.draft.folded) and work.draft.drawn:
        graph = time_panel.graph(work, folded, concealed=concealed or bool(withheld))
    else:
        graph = graph_panel.graph(work, concealed=concealed, ranked=ranked and not graph_first, withheld=withheld)
    data: CanvasData = {
        "name": name,
        "fixed": fixed,
        "canUndo": bool(history.past),
        "canRedo": bool(history.future),
        "title": work.title,
        "note": work.draft.note,
        "unit": work.draft.unit,
        "riskIgnored": work.risk is not None,
        "names": [(node.name, node.label, node.kind) for node in work.draft.declared],
        "unfilled": list(work.draft.marks),
        "tasks": work.draft.tasks,
        "concealed": concealed,
        "menu": menu_panel(work),
        "parameters": parameters_panel(inference, building=view.building),
        "building": view.building,
        "selected": view.selected,
        "first_row": view.first_row,
        "around": view.around,
        "nodes": graph["nodes"],
        "arcs": graph["arcs"],
    }
    if folded:
        data["time"], data["timedArcs"] = time_panel.time_panel(work, folded), graph.get("timedArcs", [])
    if work.draft.holder.quantities and not work.draft.marks and isinstance(inference.beliefs, BeliefNetError):
        data["problem"] = str(inference.beliefs)
    if view.building:
        return {**data, "editor": editor_panel(work, work.draft.network[view.selected]) if view.selected else None}
    if concealed:
        return data
    if graph_first:
        return {**data, "more": True}
    if folded:
        is_explained = inference.chosen and inference.can_explain
        return {**data, "explanation": explanation_panel(work, withheld), "next": {}} if is_explained else data
    diagnosis = diagnosis_panel(inference) if inference.diagnosing and not withheld else None
    suggests = ranked and (inference.deciding or not diagnosis)  # a diagnosis has its own tests
    return {
        **data,
        "explanation": explanation_panel(work, withheld),
        "diagnosis": diagnosis,
        "next": next_observation_panel(work) if suggests else {},
        "change": _last_change(inference),
        "engine": {"name": inference.engine, "check": vars(inference).get("second_opinion", "")},
    }


def _is_graph_first(history: EditHistory) -> bool:
    """With quantities the ledger and the ranking take longer than the beliefs, so a click does not wait for them."""
    inference = history.work.inference
    if not inference.draft.holder.quantities:
        return False
    given = inference.evidence, inference.do, inference.what_if
    is_new, history.answers["drawn"] = history.answers.get("drawn") != given, given
    return is_new and inference.earlier is not None and "ledger" not in vars(inference)


def _last_change(inference: CachedInference) -> str:
    """Say which beliefs the last change of evidence moved most."""
    if inference.earlier is None or not inference.is_ready("beliefs") or not isinstance(inference.beliefs, Beliefs):
        return ""
    network, before, after = (
        inference.draft.network,
        settled_states(inference.earlier),
        settled_states(inference.beliefs),
    )
    earlier = inference.earlier.query
    known = {
        *inference.evidence,
        *inference.do,
        *inference.unsure,
        *(each.node for each in (*earlier.findings, *earlier.done)),
    }
    answers: tuple[Any, Any] = inference.earlier, inference.beliefs
    moves, earlier_names = [], set(inference.earlier).intersection(network)
    for name in (name for name in inference.beliefs if name in earlier_names and name not in known):
        if isinstance(network[name], Quantity):
            if shift := quantity_figures.shift(*(each[name] for each in answers)):
                moves.append((abs(shift), name, ""))
            continue
        changes = {state: belief - before[name][state] for state, belief in after[name].items()}
        state = (
            max(changes, key=changes.__getitem__)
            if len(changes) > 2
            else network.state_index[network.index[name]].foremost
        )
        if not math.isclose(before[name][state], after[name][state], rel_tol=UNMOVED):
            moves.append((abs(changes[state]), name, state))
    if not moves:
        # What follows a decision is drawn under the best choice, and may have moved though it has no belief here.
        # A quantity may have narrowed about the same mean.
        return "" if inference.query.undecided or network.quantities else "The last change moved no other belief."
    shown = []
    for _, name, state in sorted(moves, key=lambda move: -move[0])[:MOST_CHANGES_SAID]:
        if isinstance(network[name], Quantity):
            means = (quantity_figures.say_mean(each[name]) for each in answers)
            shown.append(f"the mean of {name}, {' → '.join(means)}")
            continue
        course = " → ".join(say_percent(each[name][state]) for each in (before, after))
        shown.append(f"{state_statement(network[name], [state]).quoted} {course}")
    extent = "most" if len(moves) > len(shown) or network.quantities else "only"
    return f"The last change moved {extent}: {'; '.join(shown)}."
