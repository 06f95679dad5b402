"""One-way sensitivity over time slices. A shared number changes at every step at once, so each end is worked afresh."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.posteriors.over_time import beliefs_over_time
from beliefnet.analysis.progress import Progress, tracking
from beliefnet.analysis.sensitivity.advice_inputs import has_typed_numbers, unnamed_costs
from beliefnet.analysis.sensitivity.curves import Curve, Sensitivity
from beliefnet.analysis.sensitivity.ranges import by_side, cost_ranges, parameter_limits, usual_ranges
from beliefnet.analysis.sensitivity.shared_entries import SharedEntries
from beliefnet.analysis.sensitivity.table_entries import TableEntry
from beliefnet.analysis.sensitivity.trial_search import VariedNumbers
from beliefnet.analysis.test_selection.problems import DecisionProblem
from beliefnet.model.errors import BeliefNetError, TooLargeError, UnknownNameError
from beliefnet.model.findings import Evidence
from beliefnet.model.names import fold
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance

MOST_NODES_REBUILT = 2_000_000  # over all the ends of all the bars


class NumbersOverTime(VariedNumbers):
    """The costs of a `problem`'s tests, the parameters, and then each shared table's entries once.

    `unnamed` lists what has numbers that cannot be varied, for want of a name or a range.
    """

    def __init__(self, network: Network, odds_factor: float, problem: DecisionProblem | None = None) -> None:
        assert network.slices
        self._network, self._shared, self.factor = network, SharedEntries(network), odds_factor
        typed, spread = (_costs_of(problem), problem.solver.spread or 1.0) if problem else ({}, 1.0)
        costs = {name: cost for name, cost in typed.items() if isinstance(cost, float)}
        ranges = usual_ranges(network, odds_factor)
        self.unnamed = [
            *(node.name for node in self._shared.with_formulas if has_typed_numbers(node.table)),
            *unnamed_costs(network, typed),
            *(name for name, (low, high) in ranges.items() if low == high),
        ]
        self._numbers = [
            *(TableEntry(name, None, {}, "cost", cost) for name, cost in costs.items()),
            *(TableEntry(name, None, {}, "parameter", network.parameters.base_values[name]) for name in ranges),
            *self._shared,
        ]
        self.values = np.array([each.value for each in self._numbers])
        self.is_probability = np.array([each.kind not in ("cost", "parameter", "utility") for each in self._numbers])
        shared = self._shared.ends(lambda own: own.bar_ends(odds_factor))
        cost_ends, cost_limits = cost_ranges(costs.values(), odds_factor, spread)
        self.ends = np.hstack([by_side([*cost_ends, *ranges.values()]), shared])
        self.limits = np.hstack([by_side([*cost_limits, *parameter_limits(network, ranges, spread)]), shared])

    def __getitem__(self, position: int) -> TableEntry:
        return self._numbers[position]

    def changed(self, position: int, value: float) -> Network:
        network, number = self._network, self[position]
        if position >= (first := len(self) - len(self._shared)):
            return self._shared.changed(position - first, value)
        if number.kind == "parameter":
            return network.at({number.node: value})
        assert network.slices
        node: Any = network[number.node] if number.node in network else network.slices[number.node]
        return network.replace(replace(node, cost=value))

    def position(self, node: str, state: Any, given: Evidence | None) -> int:
        def key(name: Any, own: Any, row: Mapping[Any, Any]) -> Any:
            return fold(name), own is None or fold(own), {fold(parent): fold(each) for parent, each in row.items()}

        for position, number in enumerate(self._numbers):
            if key(number.node, number.state, number.given) == key(node, state, given or {}):
                return position
        example = next((each for each in self._numbers if fold(each.node) == fold(node)), self._numbers[0])
        raise UnknownNameError(f"{node} has no such number. One that is varied is {example}.")


def _costs_of(problem: DecisionProblem) -> dict[str, Any]:
    """Return the costs as they were typed, with one for all the steps of a test in the slices."""
    network = problem.query.declared
    assert network.slices
    nodes = (node for node in (*network.slices.nodes, *network.members) if isinstance(node, Chance))
    return {node.name: node.cost for node in nodes} | dict(problem.costs) if problem.offer.tests else {}


class SensitivityOverTime(Sensitivity):
    """A belief's tornado. `unnamed` is that of its `NumbersOverTime`."""

    def __init__(
        self, query: Query, subject: str, answer: Callable[[Query], float], odds_factor: float, progress: Progress
    ) -> None:
        self.given, self.subject, self.odds_factor, self.left_out = tuple(query.premises), subject, odds_factor, []
        network, self._query, self._answer = query.declared, query, answer
        assert network.slices
        self._numbers = numbers = NumbersOverTime(network, odds_factor)
        self.value, self.unnamed = answer(query), numbers.unnamed
        if 2 * len(numbers) * len(network) > MOST_NODES_REBUILT:
            raise TooLargeError(
                f"There are {len(numbers):,} numbers to vary over {network.slices.steps:,} steps, which "
                "would take too long. Use fewer steps, or ask for a tornado of parameters."
            )
        self._at_ends = np.full(numbers.ends.shape, self.value)
        with tracking(progress, len(numbers), "numbers") as report:
            for position in range(len(numbers)):
                for side, end in enumerate(numbers.ends[:, position].tolist()):
                    try:
                        self._at_ends[side, position] = self._at(position, end)
                    except BeliefNetError:  # where the model has no meaning, the bar has no length
                        numbers.ends[side, position] = numbers.values[position]
                report(position + 1)
        self._swings = np.ptp([*self._at_ends, np.full(len(numbers), self.value)], axis=0)
        self._swings[self._swings <= 1e-12 * abs(self.value)] = 0

    def _at(self, position: int, value: float) -> float:
        with self._query.with_declared(self._numbers.changed(position, float(value))) as query:
            return self._answer(query)

    def _curve(self, position: int) -> Curve:
        """The derivative is a slope over a thousandth of the bar."""
        number, (low, high) = self._numbers[position], self._numbers.ends[:, position].tolist()
        near = number.value + 1e-3 * (high - number.value or low - number.value)
        slope = (self._at(position, near) - self.value) / (near - number.value) if near != number.value else 0.0
        at_low, at_high = self._at_ends[:, position].tolist()
        return Curve(number, None, slope, low, high, at_low, at_high, partial(self._at, position))

    def _position(self, node: str, state: Any, given: Evidence | None) -> int:
        return self._numbers.position(node, state, given)


def _belief(variable: int, state: int, query: Query) -> float:
    (belief,) = beliefs_over_time(query, (variable,)).values()
    return list(belief.values())[state]


def of_belief(query: Query, node: str, state: Any, odds_factor: float, progress: Progress) -> SensitivityOverTime:
    variable = query.variable(node)
    states = query.network.state_index[variable]
    subject = f"P({query.network.nodes[variable].name} = {states.match(state)})"
    return SensitivityOverTime(query, subject, partial(_belief, variable, states[state]), odds_factor, progress)
