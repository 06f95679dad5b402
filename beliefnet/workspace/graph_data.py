"""The shape of the graph that the canvas is sent."""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

from beliefnet.present import node_layout
from beliefnet.workspace import quantity_figures

Role = Literal["", "unfilled", "found", "hypothesis", "candidate", "idle"]  # idle: d-separated from the hypothesis
ArcStyle = Literal["plain", "open", "closed", "cut", "informs"]  # cut by an intervention; informs a decision
Mark = Literal["", "seen", "out"]


class Row(TypedDict, total=False):
    """A line of a node's box. It has a `state`, or else a `text` such as "12 more"."""

    state: str
    text: str
    mark: Mark
    figure: str
    aside: str  # "best" or "always", beside an option
    share: float  # the belief, which `exact` says in words
    exact: str
    prior: float  # which `was` says in words
    was: str
    moved: Literal[1, -1]  # by the last change of evidence, from `earlier`
    earlier: str


class Chart(TypedDict):
    """A node's beliefs over time. A column is one step, or the mean of several if there are many."""

    states: Sequence[str]
    columns: list[list[float] | None]  # the belief in each state, if there is one
    marks: list[tuple[int, int]]  # a column with a finding, and the place of its state
    cursor: float  # the step that is shown, from 0 to 1


class TimedArc(TypedDict):
    arc: int  # its place in `arcs`
    parent: str  # with its lag or its step
    label: str
    lagged: bool


class GraphNode(TypedDict):
    name: str
    label: str
    kind: str
    at: node_layout.Point
    box: node_layout.Box
    beyond: int  # how many of its neighbours are not drawn
    role: Role
    remark: str
    shade: float  # its value as a test, as a share of the best one's
    rows: list[Row]
    gist: NotRequired[tuple[str, str]]  # some states and their belief, to stand for rows that are too small to read
    change: NotRequired[float]  # in that belief, by the last change of evidence
    fault: NotRequired[bool]
    states: NotRequired[Sequence[str]]  # if there are too many to draw
    chart: NotRequired[Chart]
    histogram: NotRequired[quantity_figures.Histogram | None]  # of a quantity
    unit: NotRequired[str]
    takesNumbers: NotRequired[bool]  # its states are numbers or intervals


class Graph(TypedDict):
    nodes: list[GraphNode]
    arcs: list[tuple[int, int, ArcStyle]]  # the parent's and the child's places in `nodes`
    timedArcs: NotRequired[list[TimedArc]]
