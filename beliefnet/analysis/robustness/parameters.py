"""A network's numbers, one by one, and how a linear quantity moves with each.

When one probability moves, the others in its row keep their proportions. Any belief or expected utility is
then one straight line divided by another (Coupé and van der Gaag 2002).
"""

import bisect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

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


class _Block(ABC):
    """One node's parameters."""

    values: Array

    def __init__(self, network: Network, variable: int, node: Chance | Utility) -> None:
        self.variable, self.node, self.parents = variable, node, network.parent_states(variable)

    @abstractmethod
    def slopes(self, derivative: Array) -> Array:
        """Turn a derivative by the node's table into one by each parameter."""

    @abstractmethod
    def describe(self, position: int) -> Parameter: ...

    def _row(self, row: int) -> dict[str, str]:
        states = np.unravel_index(row, list(map(len, self.parents.values())))
        return {
            parent: own.names[int(state)] for (parent, own), state in zip(self.parents.items(), states, strict=True)
        }


class _Utilities(_Block):
    def __init__(self, network: Network, variable: int, node: Utility) -> None:
        super().__init__(network, variable, node)
        self.values = node.table.ravel()

    def slopes(self, derivative: Array) -> Array:
        return np.ravel(derivative)

    def describe(self, position: int) -> Parameter:
        return Parameter(self.node.name, None, self._row(position), "utility", float(self.values[position]))


class _Probabilities(_Block):
    def __init__(self, network: Network, variable: int, node: Chance) -> None:
        super().__init__(network, variable, node)
        count = len(node.states)
        self._rows, self._listed = network.table(node.name).reshape(-1, count), count if count > 2 else count - 1
        self.values = self._rows[:, : self._listed].ravel()

    def slopes(self, derivative: Array) -> Array:
        rows, count = self._rows, len(self.node.states)
        derivative, others = derivative.reshape(rows.shape), 1 - np.eye(count)
        rest = rows @ others
        evenly = derivative @ others / (count - 1)  # how a certain state gives way
        giving_way = np.divide((derivative * rows) @ others, rest, out=evenly, where=rest > 0)
        return np.ravel((derivative - giving_way)[:, : self._listed])

    def describe(self, position: int) -> Parameter:
        row, state = divmod(position, self._listed)
        value = float(self.values[position])
        return Parameter(self.node.name, self.node.states[state], self._row(row), "probability", value)


class _Links(_Block):
    def __init__(self, network: Network, variable: int, node: Chance) -> None:
        super().__init__(network, variable, node)
        self._states = network.state_index[variable]
        self.values = np.array([*node.table.links.values(), node.table.leak])

    def _table_with(self, position: int, value: float) -> Array:
        *links, leak = np.where(np.arange(len(self.values)) == position, value, self.values).tolist()
        return NoisyOr(links, leak).expand(self._states, self.parents)

    def slopes(self, derivative: Array) -> Array:
        changes = (self._table_with(i, 1) - self._table_with(i, 0) for i in range(len(self.values)))
        return np.array([np.sum(derivative * change) for change in changes])

    def describe(self, position: int) -> Parameter:
        given = {parent: self.parents[parent].names[0] for parent in self.node.parents[position : position + 1]}
        return Parameter(self.node.name, None, given, "link" if given else "leak", float(self.values[position]))


class Parameters:
    """All parameters laid end to end. A two-state row has one, and a gate has none."""

    def __init__(self, network: Network, skipped: list[str]) -> None:
        self.network = network
        self._blocks = [block for block in self._find(skipped) if len(block.values)]
        self.starts = np.cumsum([0, *(len(block.values) for block in self._blocks)]).tolist()
        self.values = self._joined(lambda block: block.values)
        # The range of a utility's node, and 0 for a probability.
        self.ranges = self._joined(
            lambda b: np.full(len(b.values), (np.ptp(b.values) or 1) * isinstance(b, _Utilities))
        )

    def _find(self, skipped: list[str]) -> Iterator[_Block]:
        for variable, node in enumerate(self.network.nodes):
            if isinstance(node, Utility):
                yield _Utilities(self.network, variable, node)
            elif isinstance(node, Chance) and node.name not in skipped and not isinstance(node.table, OrGate):
                yield (_Links if isinstance(node.table, NoisyOr) else _Probabilities)(self.network, variable, node)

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
