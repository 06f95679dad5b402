"""A network's numbers, one by one, and how a linear quantity moves with each.

When one probability moves, the others in its row keep their proportions. Any belief or expected utility is
then one straight line divided by another (Coupé and van der Gaag 2002).
"""

import bisect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from beliefnet.analysis.robustness.gradients import Linear
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Utility
from beliefnet.model.rules import NoisyOr, OrGate
from beliefnet.model.tables import Array


@dataclass(frozen=True)
class Parameter:
    """A probability P(node = state | given), a utility, or a noisy-OR's link (`given` names the parent) or leak."""

    node: str
    state: str | None
    given: Mapping[str, str]
    kind: str  # "probability", "utility", "link" or "leak"
    value: float

    def __str__(self) -> str:
        given = ", ".join(f"{node} = {state}" for node, state in self.given.items())
        if self.kind == "probability":
            return f"P({self.node} = {self.state}{' | ' * bool(given)}{given})"
        if self.kind == "utility":
            return f"{self.node}({given})"
        return f"link {next(iter(self.given))} → {self.node}" if self.given else f"leak of {self.node}"


class _Block(NamedTuple):
    """One node's parameters."""

    variable: int
    values: Array
    slopes: Callable[[Array], Array]  # from the derivative by the table
    describe: Callable[[int], Parameter]


class Parameters:
    """All parameters laid end to end. A two-state row has one, and a gate has none."""

    def __init__(self, network: Network, skipped: list[str]) -> None:
        self.network = network
        self._blocks = [block for block in self._find(skipped) if len(block.values)]
        self.starts = np.cumsum([0, *(len(block.values) for block in self._blocks)]).tolist()
        self.values = self._joined(lambda block: block.values)
        # The range of a utility's node, and 0 for a probability.
        self.ranges = self._joined(
            lambda block: np.full(
                len(block.values), (np.ptp(block.values) or 1) * (block.variable in network.utilities)
            )
        )

    def _joined(self, each: Callable[[_Block], Array]) -> Array:
        return np.concatenate([np.zeros(0), *map(each, self._blocks)])

    def slopes(self, quantity: Linear) -> Array:
        tables = quantity.by_table
        return self._joined(lambda b: b.slopes(tables[b.variable]) if b.variable in tables else np.zeros(len(b.values)))

    def __getitem__(self, position: int) -> Parameter:
        block = bisect.bisect_right(self.starts, position) - 1
        return self._blocks[block].describe(position - self.starts[block])

    def of_node(self, variable: int) -> range:
        spans = (range(*self.starts[i : i + 2]) for i, block in enumerate(self._blocks) if block.variable == variable)
        return next(spans, range(0))

    def _find(self, skipped: list[str]) -> Iterator[_Block]:
        for variable, node in enumerate(self.network.nodes):
            if isinstance(node, Utility):
                yield self._utilities(variable, node)
            elif isinstance(node, Chance) and node.name not in skipped and not isinstance(node.table, OrGate):
                yield (self._links if isinstance(node.table, NoisyOr) else self._probabilities)(variable, node)

    def _row(self, variable: int, row: int) -> dict[str, str]:
        parents = self.network.parent_states(variable)
        position = np.unravel_index(row, [len(states) for states in parents.values()])
        return {
            parent: states.names[int(state)] for (parent, states), state in zip(parents.items(), position, strict=True)
        }

    def _utilities(self, variable: int, node: Utility) -> _Block:
        values = node.table.ravel()
        return _Block(
            variable,
            values,
            np.ravel,
            lambda i: Parameter(node.name, None, self._row(variable, i), "utility", float(values[i])),
        )

    def _probabilities(self, variable: int, node: Chance) -> _Block:
        count = len(node.states)
        rows = self.network.table(node.name).reshape(-1, count)
        listed = count if count > 2 else count - 1
        others = 1 - np.eye(count)

        def slopes(derivative: Array) -> Array:
            derivative = derivative.reshape(rows.shape)
            rest = rows @ others
            evenly = derivative @ others / (count - 1)  # how a certain state gives way
            giving_way = np.divide((derivative * rows) @ others, rest, out=evenly, where=rest > 0)
            return np.ravel((derivative - giving_way)[:, :listed])

        def describe(position: int) -> Parameter:
            row, state = divmod(position, listed)
            return Parameter(
                node.name, node.states[state], self._row(variable, row), "probability", float(rows[row, state])
            )

        return _Block(variable, rows[:, :listed].ravel(), slopes, describe)

    def _links(self, variable: int, node: Chance) -> _Block:
        states, parents = self.network.state_index[variable], self.network.parent_states(variable)
        values = np.array([*node.table.links.values(), node.table.leak])

        def table_with(position: int, value: float) -> Array:
            *links, leak = np.where(np.arange(len(values)) == position, value, values).tolist()
            return NoisyOr(links, leak).expand(states, parents)

        def slopes(derivative: Array) -> Array:
            return np.array([np.sum(derivative * (table_with(i, 1) - table_with(i, 0))) for i in range(len(values))])

        def describe(position: int) -> Parameter:
            given = {parent: parents[parent].names[0] for parent in node.parents[position : position + 1]}
            return Parameter(node.name, None, given, "link" if given else "leak", float(values[position]))

        return _Block(variable, values, slopes, describe)
