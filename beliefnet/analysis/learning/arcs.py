"""Making a network with blank tables out of mere arcs and a table of cases, for `fit` to fill."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from beliefnet.analysis.cases.columns import CaseTable
from beliefnet.analysis.cases.counts import split_counts
from beliefnet.analysis.learning.column_states import USUAL_INTERVALS, read_cuts, read_intervals, states_of
from beliefnet.model.convert import NetworkLike, as_network
from beliefnet.model.errors import EvidenceError, NetworkError, QuestionError, TooLargeError
from beliefnet.model.names import fold, listing
from beliefnet.model.network import Network, refuse_quantities
from beliefnet.model.nodes import Chance

if TYPE_CHECKING:
    import pandas as pd

Arcs = str | Iterable[Any]
ARROW = re.compile("->|→")
# A name, which may be quoted, and then what ends it: an arrow, a separator or the end of the text.
NAME = re.compile(r'(?:[^\S\n]*(["`])((?:(?!\1).)+)\1[^\S\n]*|(.*?))(->|→|[,;\n]|\Z)')
OTHER_MODELS = {"DynamicBayesianNetwork", "LinearGaussianBayesianNetwork", "FunctionalBayesianNetwork"}
MOST_ENTRIES = 10_000_000


def parents_in(given: Any) -> dict[str, list[str]] | None:
    """Return each node's parents if only arcs are given, and None for anything else, such as a model with tables.

    >>> parents_in("A -> B -> C, D -> C, E")
    {'A': [], 'B': ['A'], 'C': ['B', 'D'], 'D': [], 'E': []}
    """
    if (chains := _chains(given)) is None:
        return None
    parents: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    for chain in chains:
        names = [spellings.setdefault(fold(name), str(name).strip()) for name in chain]
        if not all(names):
            raise NetworkError(f"The arc '{' -> '.join(names).strip()}' lacks a node at one end.")
        for name in names:
            parents.setdefault(name, [])
        for parent, child in pairwise(names):
            if parent not in parents[child]:
                parents[child].append(parent)
    if not parents:
        raise NetworkError("There are no arcs or nodes to learn tables for.")
    return parents


def _chains(given: Any) -> list[Any] | None:
    """Return lists of nodes, of which each is a parent of the next."""
    classes = {each.__name__ for each in type(given).__mro__}
    if isinstance(given, Network | Mapping | os.PathLike) or classes & OTHER_MODELS or getattr(given, "cpds", None):
        return None
    if isinstance(given, str):
        return _chains_in_text(given) if ARROW.search(given) else None
    if "PDAG" in classes:
        raise NetworkError("A PDAG leaves the direction of some arcs open. Choose them, as its to_dag() does.")
    if "DiGraph" in classes:
        if any("table" in attributes for attributes in given.nodes.values()):
            return None
        return [*([node] for node in given.nodes), *([parent, child] for parent, child in given.edges())]
    if "Graph" in classes or "DataFrame" in classes or not isinstance(given, Iterable):
        return None
    chains = list(given)
    for arc in chains:
        if not isinstance(arc, str) and not (isinstance(arc, tuple | list) and len(arc) == 2):
            raise NetworkError(f"An arc is a pair (parent, child), and a node with no arcs is a name, not {arc!r}.")
    return [ARROW.split(arc) if isinstance(arc, str) else arc for arc in chains]


def _chains_in_text(text: str) -> list[list[str]]:
    """Split text at its separators and arrows, but not within a name in double quotes or backticks.

    >>> _chains_in_text('A -> "Salt, g" -> `x->y`; 5" nail')
    [['A ', 'Salt, g', 'x->y'], [' 5" nail']]
    """
    chains: list[list[str]] = [[]]
    for _, quoted, bare, ending in NAME.findall(text):
        chains[-1].append(quoted or bare)
        if not ARROW.match(ending):
            chains.append([])
    return [chain for chain in chains if len(chain) > 1 or "".join(chain).strip()]


def _say_if_split(given: Any, columns: Iterable[Any]) -> str:
    """Point out a column that the arcs name, but whose comma or semicolon was taken to end the name."""
    for column in map(str, columns) if isinstance(given, str) else ():
        if re.search("[,;]", column) and re.search(f'(?<!["`]){re.escape(fold(column))}', fold(given)):
            return f' A comma or semicolon ends a name, so put this one in quotes: "{column}".'
    return ""


def network_to_fit(
    given: NetworkLike | Arcs,
    cases: "pd.DataFrame",
    counts: str | None,
    intervals: int | Mapping[str, int] | None,
    cuts: Mapping[str, Iterable[float]] | None,
) -> Network:
    """Return a network as it is. For mere arcs, return one with the states that the cases show, and uniform rows."""
    if (parents := parents_in(given)) is None:
        network = as_network(given)  # type: ignore[arg-type]
        refuse_quantities(network, "Learning")
        if intervals is not None or cuts:
            raise QuestionError("Intervals and cuts are for learning from arcs alone. This network has its states.")
        return network
    outline = _blank(parents, dict.fromkeys(parents, ("any",)))  # which checks the arcs, and finds the columns
    cases, weights = split_counts(cases, counts, outline)
    table = CaseTable(outline, cases)
    if absent := [name for name in parents if outline.index[name] not in table.positions]:
        raise EvidenceError(
            f"No column gives the states of {listing(absent)}. The columns are {listing(cases.columns)}."
            + _say_if_split(given, cases.columns)
        )
    if not isinstance(cuts, Mapping | None):
        raise QuestionError("Give the cuts by column, as in {'Age': [40, 60]}.")
    own_cuts = {name: read_cuts(name, each) for name, each in outline.index.respell(cuts or {}).items()}
    usual, own_intervals = USUAL_INTERVALS, {}
    if isinstance(intervals, Mapping):
        own_intervals = {name: read_intervals(each) for name, each in outline.index.respell(intervals).items()}
    elif intervals is not None:
        usual = read_intervals(intervals)
    if both := [name for name in own_cuts if name in own_intervals]:
        raise QuestionError(f"Give {listing(both)} either cuts or a number of intervals, not both.")
    columns = {name: table.frame.iloc[:, table.positions[outline.index[name]]] for name in parents}
    asked = own_cuts | own_intervals
    return _blank(parents, {name: states_of(cells, weights, asked.get(name), usual) for name, cells in columns.items()})


def _blank(parents: Mapping[str, list[str]], states: Mapping[str, Any]) -> Network:
    nodes = []
    for name, own in parents.items():
        shape = [len(states[member]) for member in (*own, name)]
        if math.prod(shape) > MOST_ENTRIES:
            raise TooLargeError(
                f"The table of {name} would have {math.prod(shape):,} entries. Give it fewer parents or intervals."
            )
        nodes.append(Chance(name, states[name], own, np.full(shape, 1 / shape[-1])))
    return Network(nodes)
