"""A network as both engines see it: numbered variables, each with one conditional table.

The network's nodes come first, in its order. A decision is a root with equally likely options. A utility
node is a variable whose states are its prizes (utility_variables.py). A rule with many parents becomes a chain of extra
variables.
"""

import itertools
import math
from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np

from beliefnet.inference.utility_variables import lotteries_of, prizes_of
from beliefnet.model.graph import reachable
from beliefnet.model.network import Network
from beliefnet.model.nodes import Decision, Utility
from beliefnet.model.rules import Rule
from beliefnet.model.tables import Array

Scope = tuple[int, ...]

LARGEST_UNCHAINED_TABLE = 64
LOG_SAFE_PRODUCT = math.log(1e-300)


class Factors:
    """For each variable, its number of states, its parents, and its table indexed [parent 1]...[own state]."""

    def __init__(self, network: Network) -> None:
        network = network.in_plain_numbers
        self.utility_scale = {v: prizes_of(network.table(network.nodes[v].name)) for v in network.utilities}
        self.sizes = [len(self.utility_scale.get(v, states)) for v, states in enumerate(network.state_index)]
        self.offsets = [0, *itertools.accumulate(self.sizes)]  # of each node's states, laid end to end
        self.parents = list(network.parents)
        self.tables: list[Array] = [np.empty(0)] * len(network)
        self.order: list[int] = []  # parents before children
        for variable in network.order:
            self.tables[variable] = self._table(network, variable)
            self.order.append(variable)

    def _table(self, network: Network, variable: int) -> Array:
        node = network.nodes[variable]
        if isinstance(node, Decision):
            self.parents[variable] = ()
            return np.full(len(node.options), 1 / len(node.options))
        if isinstance(node, Utility):
            return lotteries_of(node.table, self.utility_scale[variable])
        if isinstance(node.table, np.ndarray):
            return node.table
        entries = math.prod(self.sizes[member] for member in self.scope(variable))
        link = self.sizes[variable] ** 2  # with many states, one link of a chain can be larger than the whole table
        if isinstance(node.table, Rule) and entries > max(LARGEST_UNCHAINED_TABLE, 2 * link) and node.parents:
            chain = node.table.chain(network.state_index[variable], network.parent_states(variable))
            if chain is not None:
                return self._link(variable, chain)
        return network.table(node.name)

    def _link(self, variable: int, chain: list[Array]) -> Array:
        """Add a variable for each link but the last, and return the last link's table."""
        causes = self.parents[variable]
        table, parents = chain[0], causes[:1]
        for cause, link in zip(causes[1:], chain[1:], strict=True):
            so_far = len(self.sizes)
            self.sizes.append(self.sizes[variable])
            self.parents.append(parents)
            self.tables.append(table)
            self.order.append(so_far)
            table, parents = link, (so_far, cause)
        self.parents[variable] = parents
        return table

    def with_draws(self, network: Network, tables: Mapping[int, Array], count: int) -> "Factors":
        """Return a copy with a new last variable, whose state picks one of `count` draws of some nodes' tables.

        Those are indexed [parent 1]...[own state][draw], by the `network`'s own parents.
        """
        drawn, draw = object.__new__(Factors), len(self.sizes)
        drawn.utility_scale, drawn.offsets, drawn.order = self.utility_scale, self.offsets, [draw, *self.order]
        drawn.sizes, drawn.parents = [*self.sizes, count], [*self.parents, ()]
        drawn.tables = [*self.tables, np.full(count, 1 / count)]
        for variable, table in tables.items():
            drawn.parents[variable] = (*network.parents[variable], draw)
            drawn.tables[variable] = np.broadcast_to(table, (*table.shape[:-1], count)).swapaxes(-1, -2)
        return drawn

    def scope(self, variable: int) -> Scope:
        return (*self.parents[variable], variable)

    def span(self, variable: int) -> slice:
        """Return where a node's states lie when all nodes' states are laid end to end."""
        return slice(self.offsets[variable], self.offsets[variable + 1])

    def rows(self, variables: Iterable[int]) -> list[int]:
        """Return where these nodes' states lie, one node after another."""
        offsets = self.offsets
        return [row for variable in variables for row in range(offsets[variable], offsets[variable + 1])]

    def ancestors(self, variables: Iterable[int]) -> list[int]:
        """Return all that a question about these variables depends on. The rest sums to 1."""
        return sorted(reachable(variables, self.parents))

    def may_underflow(self, variables: Iterable[int], weights: Iterable[Array]) -> bool:
        """Say whether these variables' tables and these weights have a product so small that it could round to 0."""
        return bool(self._log_least_entries[list(variables)].sum() + sum(map(_log_least, weights)) < LOG_SAFE_PRODUCT)

    @cached_property
    def _log_least_entries(self) -> Array:
        return np.array(list(map(_log_least, self.tables)))

    @cached_property
    def owners(self) -> np.ndarray:
        """The node of each state in the end-to-end layout."""
        nodes = len(self.offsets) - 1
        return np.repeat(np.arange(nodes), self.sizes[:nodes])


def _log_least(table: Array) -> float:
    return math.log(table.min(where=table > 0, initial=1))


def align(array: np.ndarray, scope: Scope, wanted: Scope) -> np.ndarray:
    """Return a view whose axes follow `wanted`, with length 1 for the variables that `scope` lacks."""
    if scope == wanted:
        return array
    ordered = array.transpose([scope.index(variable) for variable in wanted if variable in scope])
    return ordered[(*(slice(None) if variable in scope else None for variable in wanted), ...)]


def with_repeated_axes(table: np.ndarray, axes: Scope) -> np.ndarray:
    """Give a table over distinct variables an axis for each time that `axes` names one. Leading axes stay."""
    places = tuple(axes.index(variable) for variable in dict.fromkeys(axes))
    leading = (-1,) * (table.ndim - len(places))
    everything = (*leading, *range(len(axes)))
    table = align(table, leading + places, everything)
    for axis, variable in enumerate(axes):
        if (first := axes.index(variable)) != axis:
            table = table * align(np.eye(table.shape[len(leading) + first]), (first, axis), everything)
    return table
