"""A network as a graph, with a bar for each belief."""

import contextlib
import textwrap
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from beliefnet.analysis.influence_diagrams.deciding import decide
from beliefnet.analysis.posteriors.beliefs import beliefs
from beliefnet.analysis.posteriors.over_time import BeliefsOverTime
from beliefnet.model.convert import NetworkLike
from beliefnet.model.errors import QuestionError, TooLargeError
from beliefnet.model.findings import Evidence
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Decision, Node
from beliefnet.model.odds import say_percent, share_of
from beliefnet.model.tables import Array
from beliefnet.present.document import say_number
from beliefnet.present.graphviz import FONT, MOST_NODES_POLISHED, Drawing, effort_for, label_text
from beliefnet.present.node_layout import MOST_STATES_DRAWN, arranged
from beliefnet.present.over_time import Course, courses_of

BAR_POINTS = 60
MOST_NODES_DRAWN = 2000
MOST_NODES_IN_LAYERS = 40  # past this a layer can be too wide to read, so the canvas's layout is used
POINTS_PER_PIXEL = 0.85
MOST_COLUMNS, COLUMN_POINTS = 24, 16  # of a small chart over time
LAGGED = "#b3402a"


class Colours(NamedTuple):
    border: str
    heading: str


CHANCE = Colours("#5b6b80", "#e8eef7")
OBSERVED = Colours("#a86500", "#ffe3ad")
DECISION = Colours("#2b7a4b", "#d5f0df")
UTILITY = Colours("#8a4aa3", "#efdff6")


def draw(
    network: NetworkLike,
    evidence: Evidence | None = None,
    *,
    do: Evidence | None = None,
    engine: str = "compiled",
) -> Drawing:
    """Draw the network with beliefs on its nodes, and expected utilities on the next decision.

    Time slices are drawn once, in a frame, with their lagged arcs marked and a small chart over time for each state.

    Parameters
    ----------
    network : Network or pgmpy model
        The network to draw.
    evidence : mapping, optional
        Findings by node, as for `beliefs`.
    do : mapping, optional
        Interventions by node. The arcs into those nodes are cut.
    engine : {"compiled", "pgmpy"}
        Which exact engine to use.

    Returns
    -------
    Drawing

    Raises
    ------
    EvidenceError
        If a finding is malformed, or the findings cannot all be true.
    TooLargeError
        Past 2,000 nodes, or if inference would pass the memory limit.

    Examples
    --------
    >>> import beliefnet as bn
    >>> "33.1%" in bn.draw(bn.load("sprinkler"), {"WetGrass": "yes"}).svg
    True
    """
    found = beliefs(network, evidence, do=do, engine=engine)
    query = found.query
    nodes = query.network.nodes
    worths: dict[str | None, Mapping[str, float]] = {}
    with contextlib.suppress(QuestionError, TooLargeError):  # what cannot be decided can still be drawn
        # Solving for a decision at every step can take long, and the template has no place for the answer.
        if not (query.timeline and any(map(query.timeline.place_of, query.network.decisions))):
            advice = decide(network, evidence, do=do, engine=engine)
            worths[advice.decision] = advice.options
    marks = {f.node: "observed" if f.kind == "state" else "evidence" for f in query.findings}
    marks |= {nodes[v].name: "chosen" for v in query.network.decisions if v not in query.undecided}
    marks |= {finding.node: "set" for finding in query.done}
    if isinstance(found, BeliefsOverTime):
        return _drawn_over_time(found, worths, marks)
    if query.cutting:
        numbers: Any = found
        readings = {name: {f"{b.reading:.15g}": 1.0} for name, b in numbers.quantities.items() if b.reading is not None}
        return _drawn(query.declared, numbers.in_bands() | readings, worths, marks)
    return _drawn(query.source, found.settled(), worths, marks)


def draw_structure(network: Network) -> Drawing:
    """Draw the nodes and arcs from left to right, with no numbers."""
    return _drawn(network, {}, {}, {}, rankdir="LR")


def _graph(nodes: int, **layout: Any) -> Any:
    import pydot

    if nodes > MOST_NODES_DRAWN:
        raise TooLargeError(f"A drawing holds at most {MOST_NODES_DRAWN:,} nodes, and this network has {nodes:,}.")
    graph = pydot.Dot("network", graph_type="digraph", bgcolor="white", pad=0.15, nodesep=0.35, ranksep=0.45, **layout)
    graph.get_attributes().update(effort_for(nodes))
    graph.set_node_defaults(shape="plain", fontname=FONT, fontsize=11, fontcolor="#1c2430")
    graph.set_edge_defaults(color="#5b6b80", arrowsize=0.8)
    return graph


def _drawn(
    network: Network,
    found: Mapping[str, Mapping[str, float]],
    worths: Mapping[str | None, Mapping[str, float]],
    marks: Mapping[str, str],
    **layout: Any,
) -> Drawing:
    import pydot

    graph = _graph(len(nodes := network.nodes), **layout)
    places = arranged(network, range(len(nodes))) if MOST_NODES_IN_LAYERS < len(nodes) <= MOST_NODES_POLISHED else {}
    if places:
        graph.get_attributes().update(layout="neato", inputscale=72 / POINTS_PER_PIXEL, splines="true", esep='"+3"')
    # Generated ids, because pydot leaves some names unquoted.
    for variable, node in enumerate(nodes):
        rows = _belief_rows(found[node.name]) if node.name in found else _plain_rows(node, worths.get(node.name, {}))
        pin: dict[str, Any] = {"pos": f'"{places[node.name][0]},{-places[node.name][1]}!"'} if places else {}
        graph.add_node(pydot.Node(f"n{variable}", label=_label(node, marks.get(node.name), rows), **pin))
        for parent in network.parents[variable]:
            graph.add_edge(
                pydot.Edge(f"n{parent}", f"n{variable}", style="dashed" if isinstance(node, Decision) else "solid")
            )
    return Drawing(graph.to_string())


def _drawn_over_time(
    found: BeliefsOverTime, worths: Mapping[str | None, Mapping[str, float]], marks: Mapping[str, str]
) -> Drawing:
    import pydot

    timeline, source, slices = found.timeline, found.query.source, found.timeline.slices
    nodes = [*(source[node.name] for node in timeline.outside), *slices.nodes]  # as any intervention left them
    graph, ids = _graph(len(nodes)), {node.name: f"n{place}" for place, node in enumerate(nodes)}
    caption = f"t = 0 to {slices.steps - 1:,}" + (f", discount {100 * slices.discount:.4g}%" if slices.discount else "")
    frame = pydot.Cluster("slices", label=f'"{caption}"', style='"rounded,dashed"', color=CHANCE.border)
    frame.get_attributes().update(fontname=FONT, fontsize=11, labeljust="l", margin=12)
    graph.add_subgraph(frame)
    courses = {course.name: course for course in courses_of(found)}
    for node in nodes:
        mark, rows = marks.get(node.name), _plain_rows(node, worths.get(node.name, {}))
        if course := courses.get(node.name):
            mark, rows = _say_marks(course), _course_rows(node, course.beliefs)
        elif node.name in found.settled():
            rows = _belief_rows(found.settled()[node.name])
        (frame if node.name in timeline.names else graph).add_node(
            pydot.Node(ids[node.name], label=_label(node, mark, rows))
        )
        for parent in node.parents:
            look: dict[str, Any] = {"style": "dashed" if isinstance(node, Decision) else "solid"}
            if earlier := timeline.template.unlagged(parent):
                parent = earlier
                look |= {"label": '" t-1 "', "color": LAGGED, "fontcolor": LAGGED, "penwidth": 1.6, "constraint": False}
            elif parent not in ids and (place := timeline.place_of(source.index[parent])):
                parent, look["label"] = place[0], f'" t = {place[1]:,} "'
            graph.add_edge(pydot.Edge(ids[parent], ids[node.name], fontname=FONT, fontsize=10, **look))
    return Drawing(graph.to_string())


def _say_marks(course: Course) -> str:
    by_mark: dict[str, list[int]] = {}
    for step, mark in course.marks.items():
        by_mark.setdefault(mark, []).append(step)
    return "; ".join(
        f"{mark} at " + (f"t = {', '.join(map(str, steps))}" if len(steps) <= 3 else f"{len(steps):,} steps")
        for mark, steps in by_mark.items()
    )


def _course_rows(node: Node, beliefs: Array) -> list[str]:
    """Each state has a column for each of some evenly spaced steps, beside its figure at the last."""
    known = np.flatnonzero(~np.isnan(beliefs[:, 0]))
    steps = np.linspace(0, len(beliefs) - 1, min(len(beliefs), MOST_COLUMNS)).round().astype(int)
    shown = sorted(np.argsort(-beliefs[known].max(axis=0), kind="stable")[:MOST_STATES_DRAWN].tolist())
    rows = [_row("", f"t = {known[-1]:,}")]
    for state in shown:
        columns = _columns(beliefs[steps, state].tolist())
        rows.append(_row(node.states[state], say_percent(float(beliefs[known[-1], state])), columns))
    hidden = len(node.states) - len(shown)
    return [*rows, _row(f"{hidden} more", "")] if hidden else rows


def _columns(shares: list[float]) -> str:
    width, bare = max(3, BAR_POINTS // len(shares)), 'border="0" cellspacing="0" cellpadding="0"'

    def column(share: float) -> str:
        filled, rest = (0, "white") if np.isnan(share) else (round(share * COLUMN_POINTS), "#e3e7ee")
        cells = "".join(
            f'<tr><td bgcolor="{colour}" width="{width}" height="{height}" fixedsize="true"></td></tr>'
            for colour, height in ((rest, COLUMN_POINTS - filled), ("#3b7dd8", filled))
            if height
        )
        return f"<td><table {bare}>{cells}</table></td>"

    return f"<table {bare}><tr>{''.join(map(column, shares))}</tr></table>"


def _label(node: Node, mark: str | None, rows: list[str]) -> str:
    kind = "" if isinstance(node, Chance) else node.kind
    colours = OBSERVED if mark else {"": CHANCE, "decision": DECISION, "utility": UTILITY}[kind]
    remarks = [*textwrap.wrap(node.label, 30), ", ".join(filter(None, [kind, mark]))]
    small = "".join(f'<br/><font point-size="9">{label_text(remark)}</font>' for remark in remarks if remark)
    title = f"<b>{label_text(node.name)}</b>{small}"
    heading = f'<tr><td colspan="3" cellpadding="4" bgcolor="{colours.heading}">{title}</td></tr>'
    frame = f'border="1" cellborder="0" cellspacing="0" cellpadding="2" color="{colours.border}" bgcolor="white"'
    return f"<<table {frame}>{heading}{''.join(rows)}</table>>"


def _row(state: str, figure: str, bar: str = "") -> str:
    cells = (("left", label_text(state)), ("right", label_text(f" {figure}")), ("left", bar))
    return "<tr>" + "".join(f'<td align="{side}">{content}</td>' for side, content in cells) + "</tr>"


def _belief_rows(belief: Mapping[str, float]) -> list[str]:
    shown = set(sorted(belief, key=belief.__getitem__, reverse=True)[:MOST_STATES_DRAWN])
    rows = [_row(state, say_percent(share), _bar(share)) for state, share in belief.items() if state in shown]
    if rest := [share for state, share in belief.items() if state not in shown]:
        together = share_of(sum(rest), sum(belief[state] for state in shown))
        rows.append(_row(f"{len(rest)} more", say_percent(together), _bar(together)))
    return rows


def _plain_rows(node: Node, worths: Mapping[str, float]) -> list[str]:
    return [_row(state, say_number(worths.get(state))) for state in node.states]


def _bar(share: float) -> str:
    filled = round(share * BAR_POINTS)
    parts = (("#3b7dd8", filled), ("#e3e7ee", BAR_POINTS - filled))
    cells = "".join(
        f'<td bgcolor="{colour}" width="{width}" height="9" fixedsize="true"></td>' for colour, width in parts if width
    )
    size = f'fixedsize="true" width="{BAR_POINTS}" height="9"'
    return f'<table border="0" cellspacing="0" cellpadding="0" {size}><tr>{cells}</tr></table>'
