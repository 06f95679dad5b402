"""A network over time on the canvas: its template drawn once, with a chart on each node, and the findings by step."""

from collections.abc import Mapping
from typing import TypedDict

import numpy as np

from beliefnet.analysis.influence_diagrams.advice import Advice
from beliefnet.analysis.posteriors.marginals import Beliefs
from beliefnet.analysis.posteriors.over_time import BeliefsOverTime
from beliefnet.model.errors import BeliefNetError, attempt
from beliefnet.model.names import listing
from beliefnet.model.nodes import Decision, Node
from beliefnet.present import node_layout
from beliefnet.present.document import say_number
from beliefnet.workspace.cached_inference import TOO_MANY_TO_EXPLAIN
from beliefnet.workspace.folded_network import LAG, FoldedNetwork, first_of
from beliefnet.workspace.graph_data import Chart, Graph, GraphNode, TimedArc
from beliefnet.workspace.graph_panel import GraphBuilder
from beliefnet.workspace.work import Work

MOST_COLUMNS, MOST_FINDINGS_LISTED = 200, 24
SOFT = -1  # in the place of a state, for a finding that names none


class ListedFinding(TypedDict):
    node: str
    text: str
    step: int | None


class TimePanel(TypedDict):
    steps: int
    discount: str
    step: int
    hindsight: bool
    repeating: list[str]
    findings: list[ListedFinding]  # those nearest to the step
    findingCount: int
    waiting: bool  # the beliefs are too slow to work out unasked
    notes: list[str]
    unexplained: str  # why no belief can be explained


def _shown_beliefs(work: Work) -> Beliefs | BeliefNetError | None:
    if not work.inference.is_ready("beliefs"):
        return None
    found = work.inference.beliefs
    return found if work.view.hindsight or not isinstance(found, BeliefsOverTime) else attempt(lambda: found.filtered)


def time_panel(work: Work, folded: FoldedNetwork) -> TimePanel:
    inference, findings, notes = work.inference, list[ListedFinding](), []
    shown = _shown_beliefs(work) if work.draft.drawn else None
    if work.draft.drawn:
        for wording, given in (("{}", inference.query.findings), ("do({})", inference.query.done)):
            for finding in given:
                index = folded.split(finding.node)[1]
                step = int(index) if index else None
                findings.append({"node": finding.node, "text": wording.format(finding), "step": step})
        notes = [str(shown)] if isinstance(shown, BeliefNetError) else _notes(work, folded)
    nearest = sorted(findings, key=lambda each: 0 if each["step"] is None else abs(each["step"] - work.step))
    return {
        "steps": folded.time.steps,
        "discount": f"{100 * folded.time.discount:.12g}%" if folded.time.discount else "",
        "step": work.step,
        "hindsight": work.view.hindsight,
        "repeating": list(filter(folded.repeats, folded)),
        "findings": sorted(nearest[:MOST_FINDINGS_LISTED], key=lambda each: each["step"] or 0),
        "findingCount": len(findings),
        "waiting": bool(work.draft.drawn) and shown is None,
        "notes": notes,
        "unexplained": "" if inference.can_explain else TOO_MANY_TO_EXPLAIN,
    }


def _notes(work: Work, folded: FoldedNetwork) -> list[str]:
    inference, network, notes = work.inference, work.draft.unfolded, []
    names = (network.nodes[variable].name for variable in network.decisions)
    if still_open := dict.fromkeys(folded.split(name)[0] for name in names if name not in inference.evidence):
        notes.append(
            f"Beliefs that follow {listing(still_open)} show once you click the option taken. "
            "The advice is on the Decisions page."
        )
    elif (
        network.utilities and network.decisions and (inference.uncertain_parameters or not inference.is_ready("advice"))
    ):
        notes.append("The totals of the utilities are on the Decisions page.")
    if folded.time.once and not work.view.hindsight:
        notes.append("Nodes that do not repeat are shown given all the evidence.")
    if folded.time.steps > MOST_COLUMNS:
        notes.append("Each column of a chart is the mean over several steps. The figures are for one.")
    return notes


def graph(work: Work, folded: FoldedNetwork, *, concealed: bool) -> Graph:
    outline, around = folded.outline, work.view.around
    shown = node_layout.neighbourhood(outline, outline.index[around]) if around else range(len(outline))
    places = node_layout.arranged(outline, shown) if around else work.places
    builder, nodes = _TemplateBuilder(work, folded, concealed), [folded.declared[variable] for variable in shown]
    numbers = {node.name: number for number, node in enumerate(nodes)}
    drawn: Graph = {"nodes": [], "arcs": []}
    timed = list[TimedArc]()
    for variable, node in zip(shown, nodes, strict=True):
        near = (*outline.parents[variable], *outline.children[variable])
        drawn["nodes"].append(builder.once(node, places[node.name], sum(each not in shown for each in near)))
        is_cut = work.at_step(node.name) in work.inference.do
        for parent in node.parents:
            name, index = folded.split(parent)
            if name not in numbers:
                continue
            if index:
                label = "t−1" if index == LAG else f"step {index}"
                timed.append({"arc": len(drawn["arcs"]), "parent": parent, "label": label, "lagged": index == LAG})
            informs = isinstance(node, Decision)
            drawn["arcs"].append(
                (numbers[name], numbers[node.name], "cut" if is_cut else "informs" if informs else "plain")
            )
    return {**drawn, "timedArcs": timed}


class _TemplateBuilder(GraphBuilder):
    """Describes a node of the slices by its copy at the step that is shown."""

    def __init__(self, work: Work, folded: FoldedNetwork, concealed: bool) -> None:
        super().__init__(work, concealed=True, ranked=False)
        self.folded, self.concealed, self.outside = folded, concealed, dict[str, Mapping[str, float]]()
        shown = None if concealed else _shown_beliefs(work)
        if isinstance(shown, Beliefs) and isinstance(whole := work.inference.beliefs, Beliefs):
            self.beliefs = shown.settled()
            self.outside = {name: whole.settled()[name] for name in folded.time.once if name in whole}

    def _belief(self, name: str) -> Mapping[str, float]:
        return (
            self.outside[name] if name in self.outside and name not in self.inference.unsure else super()._belief(name)
        )

    def once(self, node: Node, at: node_layout.Point, beyond: int) -> GraphNode:
        work, repeats = self.work, self.folded.repeats(node.name)
        variable = self.network.index[work.at_step(node.name)]
        data = self.node(variable, self.network.nodes[variable], at, beyond)
        data["name"], data["label"] = node.name, node.label
        if not node.states:
            data["rows"] = [{"text": "total" if repeats else "expected", "figure": self._total(node)}]
        for task, names in reversed(work.draft.tasks.items()):
            if node.name in names or first_of(node.name) in names:
                data["role"], data["remark"] = "unfilled", f"rows to {task}"
        if node.kind == "chance" and not data["remark"] and variable in self.inference.query.undecided:
            data["remark"] = "waits for a decision"
        if data["role"] != "unfilled":
            when = "once" if not repeats else f"step {work.step:,}" if node.states else "every step"
            data["remark"] = ": ".join(filter(None, [when, data["remark"]]))
        if repeats and node.states:
            data["chart"] = self._chart(node)
        return data

    def _total(self, node: Node) -> str:
        """Return a utility's expected sum over the steps, once nothing is left to decide or to simulate."""
        inference = self.inference
        if self.concealed or inference.query.undecided or inference.uncertain_parameters:
            return "?"
        if not (inference.is_ready("advice") and isinstance(advice := inference.advice, Advice)):
            return "?"
        if isinstance(parts := attempt(lambda: advice.parts), BeliefNetError):
            return "?"
        return say_number(sum(part for name, part in parts.items() if self.folded.split(name)[0] == node.name))

    def _box(self, variable: int) -> node_layout.Box:
        return node_layout.box_of(self.folded.outline[self.folded.split(self.network.index.names[variable])[0]])

    def _chart(self, node: Node) -> Chart:
        names, blank = self.folded.at_every_step(node.name), [np.nan] * len(node.states)
        columns = min(len(names), MOST_COLUMNS)
        column_of = np.arange(len(names)) * columns // len(names)
        shares = np.array([list(self._belief(name).values()) or blank for name in names])
        starts = np.searchsorted(column_of, np.arange(columns))
        means = (np.add.reduceat(shares, starts) / np.bincount(column_of)[:, None]).round(3)
        marks: dict[tuple[int, int], None] = {}
        for column, name in zip(column_of.tolist(), names, strict=True):
            if finding := self.findings.get(name):
                marks[column, SOFT if finding.state is None else finding.state] = None
            elif name in self.inference.do:
                marks[column, node.states.index(self.inference.do[name])] = None
        return {
            "states": node.states,
            "columns": [None if np.isnan(row[0]) else row for row in means.tolist()],
            "marks": list(marks),
            "cursor": (self.work.step + 0.5) / len(names),
        }
