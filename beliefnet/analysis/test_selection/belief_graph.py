"""Every state that a strategy over tests and decisions can reach, with histories that lead to the same belief merged.

A state is a belief, what is remembered for later conditions and tables, and what has been paid if that matters. All
the states of a stage are worked on together, as arrays.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from beliefnet.analysis.influence_diagrams.restrictions import allowed_options, known_states, no_option_left
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.influence_diagrams.stages import Stage, carry_into, check_entries, rewards, shape_within
from beliefnet.model.errors import NetworkError, TooLargeError
from beliefnet.model.formulas.evaluation import UNSEEN
from beliefnet.model.tables import Array

MOST_STATES = 4_000_000  # in all stages together
IGNORED_BITS = 10  # of each probability's 52, when beliefs are compared
NOWHERE = -1


class Entering(NamedTuple):
    """The distinct states in which a stage can begin."""

    beliefs: Array  # [entry][the stage's entering nodes]
    codes: dict[int, np.ndarray]  # by remembered variable, [entry]
    paid: Array  # [entry], or zeros if it does not matter


class Purchase(NamedTuple):
    """Buying one test, in some states that have all bought equally many."""

    test: int  # its place among the stage's
    states: np.ndarray
    results: np.ndarray  # [state][result]: the state that follows, or NOWHERE
    costs: Array


class StageGraph:
    """A stage's states. Each has a `row` (an entry and what was observed) and a `cell` (the results so far).

    `chances` has the probability of each, given its entry, and a last 0 for NOWHERE. The first states are the `starts`,
    where nothing is bought yet. `following` gives, by [state][option], the next stage's entry, or NOWHERE if the
    option is not available.
    """

    following: np.ndarray

    def __init__(self, graph: "BeliefGraph", stage: Stage, entering: Entering, *, is_first: bool) -> None:
        self.solver, self.stage, self.network = graph.solver, stage, graph.solver.query.source
        self._graph, self._entering, self.entries = graph, entering, len(entering.paid)
        self.observations, *self._sizes, carried = shape_within(self.solver, stage)
        cells = math.prod(size + 1 for size in self._sizes)
        check_entries(self.entries * self.observations * cells * carried, stage, self.solver)
        graph.expect(self.entries * self.observations * cells if graph.budget == math.inf else 0, stage)
        options = self._combined(stage.earlier, entering.codes, self.entries)
        joint = carry_into(self.solver, stage, entering.beliefs, options, is_first=is_first)
        for axis in range(2, joint.ndim - 1):  # a last place on each test's axis, for "not bought"
            joint = np.concatenate([joint, joint.sum(axis, keepdims=True)], axis)
        self._joint = joint.reshape(-1, cells, carried)
        self._strides = [math.prod(size + 1 for size in self._sizes[place + 1 :]) for place in range(len(self._sizes))]
        self.over_budget: list[tuple[int, np.ndarray]] = []  # a test's place, and states that cannot afford it
        self._enumerate(self._joint.sum(axis=-1))
        graph.count(len(self.row), stage)
        self.allowed = allowed_options(
            self.network, stage.decision, codes := self.codes(self.row, self.cell), self.row.shape
        )
        if not (is_open := self.allowed.any(axis=1)).all():
            point = {v: int(np.broadcast_to(each, is_open.shape)[is_open.argmin()]) for v, each in codes.items()}
            raise no_option_left(self.network, stage.decision, point)

    def _combined(self, decisions: Sequence[int], codes: Mapping[int, Any], count: int) -> np.ndarray:
        combined = np.zeros(count, dtype=np.intp)
        for decision in decisions:
            combined = combined * len(self.network.nodes[decision].states) + codes[decision]
        return combined

    def codes(self, rows: np.ndarray, cells: np.ndarray) -> dict[int, Any]:
        """Return what is known in some states, by variable."""
        entries, observations = np.divmod(rows, self.observations)
        codes = known_states(self.solver.query) | {v: each[entries] for v, each in self._entering.codes.items()}
        sizes = [len(self.network.nodes[variable].states) for variable in self.stage.observed]
        codes |= zip(self.stage.observed, np.unravel_index(observations, sizes) if sizes else (), strict=True)
        for test, size, stride in zip(self.stage.tests, self._sizes, self._strides, strict=True):
            if test in self._graph.named:
                results = cells // stride % (size + 1)
                codes[test] = np.where(results < size, results, codes.get(test, UNSEEN))
        return codes

    def _enumerate(self, chances: Array) -> None:
        """Go through the states by the number of tests that they have bought."""
        rows = np.flatnonzero(chances[:, -1])
        layer = rows, np.full(len(rows), chances.shape[1] - 1), self._entering.paid[rows // self.observations]
        layers, self.purchases, self.starts, first = [], list[Purchase](), len(rows), 0
        while len(layer[0]):
            layers.append(layer)
            offers = [self._offer(place, first, *layer, chances) for place in range(len(self._sizes))]
            if not offers:
                break
            reached = [np.concatenate([offer[part] for offer in offers]) for part in (3, 4, 5)]
            keys = [
                reached[0] * chances.shape[1] + reached[1],
                *([_comparable(reached[2])] if self._graph.tracks_paid else []),
            ]
            distinct, where = _distinct(keys)
            following, used = first + len(layer[0]), 0
            for place, (states, costs, possible, *_) in enumerate(offers):
                results, count = np.full(possible.shape, NOWHERE), int(possible.sum())
                results[possible], used = following + where[used : used + count], used + count
                self.purchases += [Purchase(place, first + states, results, costs)] if len(states) else []
            first, layer = following, tuple(each[distinct] for each in reached)
            self._graph.expect(first + len(distinct), self.stage)
        self.row, self.cell, self.paid = map(np.concatenate, zip(*layers, strict=True))
        self.chances = np.append(chances[self.row, self.cell], 0.0)

    def _offer(
        self, place: int, first: int, rows: np.ndarray, cells: np.ndarray, paid: Array, chances: Array
    ) -> tuple[np.ndarray, ...]:
        """Return the states that can buy a test, its costs, its possible results, and then the rows, cells and paid."""
        test, size, stride, conditions = (
            self.stage.tests[place],
            self._sizes[place],
            self._strides[place],
            self.network.conditions,
        )
        states = np.flatnonzero(cells // stride % (size + 1) == size)
        if test in conditions.tests and len(states):
            is_open = conditions.tests[test].at(self.codes(rows[states], cells[states])) != 0
            states = states[np.broadcast_to(is_open, states.shape)]
        costs = np.full(len(states), self._graph.costs[test])
        if test in self._graph.varying_costs and len(states):
            costs[:] = conditions.costs[test].at(self.codes(rows[states], cells[states]))
            if costs.min() < 0:
                raise NetworkError(
                    f"{conditions.costs[test].subject} is {costs.min():g} at some point, and cannot be negative."
                )
        affordable = paid[states] + costs <= self._graph.budget
        self.over_budget += [] if affordable.all() else [(place, first + states[~affordable])]
        states, costs = states[affordable], costs[affordable]
        after = cells[states, None] + (np.arange(size) - size) * stride
        possible = chances[rows[states, None], after] > 0
        buyers = possible.nonzero()[0]
        sums = (paid[states] + costs)[buyers] if self._graph.tracks_paid else np.zeros(len(buyers))
        return states, costs, possible, rows[states][buyers], after[possible], sums

    def _beliefs(self) -> Array:
        return np.asarray(self._joint[self.row, self.cell] / self.chances[:-1, None])

    def rewards(self, more: float = 0.0) -> tuple[Array, Array]:
        """Return the expected utility of each [state][option] in this stage, and its rounding. `more` is paid too."""
        prices, paying = np.unique(
            self.paid if self.solver.attitude and self.stage.utilities else 0.0, return_inverse=True
        )
        tables = np.stack(rewards(self.solver, self.stage, (prices + more).tolist()))
        options = self._combined(self.stage.rewarded[:-1], self.codes(self.row, self.cell), len(self.row))
        groups, beliefs = paying * tables.shape[2] + options, self._beliefs()
        order, found = np.argsort(groups, kind="stable"), np.empty((2, len(groups), tables.shape[3]))
        for part in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
            price, option = divmod(int(groups[part[0]]), tables.shape[2])
            found[:, part] = beliefs[part] @ tables[:, price, option].transpose(0, 2, 1)
        return found[0], found[1]

    def leave(self, next_stage: Stage | None) -> Entering:
        """Set `following`, and return the next stage's entries."""
        self.following = np.full(self.allowed.shape, NOWHERE)
        if next_stage is None:
            self.following[self.allowed] = 0
            return Entering(np.ones((1, 1)), {}, np.zeros(1))
        nodes, carried = self.solver.query.network.nodes, self.stage.carried
        dropped = tuple(1 + axis for axis, variable in enumerate(carried) if variable not in next_stage.entering)
        beliefs = (
            self._beliefs()
            .reshape(-1, *(len(nodes[v].states) for v in carried))
            .sum(axis=dropped)
            .reshape(len(self.row), -1)
        )
        codes, remembered = self.codes(self.row, self.cell), self.stage.remembered
        known = {v: np.broadcast_to(codes[v], self.row.shape) for v in remembered if v != self.stage.decision}
        _, kinds = _distinct([*_comparable(beliefs).T, *known.values(), _comparable(self.paid)])
        states, options = self.allowed.nonzero()
        distinct, self.following[states, options] = _distinct(
            [kinds[states], *([options] if self.stage.decision in remembered else [])]
        )
        states, options = states[distinct], options[distinct]
        kept = {v: each[states] for v, each in known.items()} | (
            {self.stage.decision: options} if self.stage.decision in remembered else {}
        )
        return Entering(beliefs[states], kept, self.paid[states])


class BeliefGraph:
    """`costs` are those of the tests, except where `varying_costs` says that a formula gives them."""

    def __init__(
        self,
        solver: Solver,
        stages: Sequence[Stage],
        costs: Mapping[int, float],
        varying_costs: set[int],
        budget: float,
        most_states: int | None = None,
    ) -> None:
        self._most_states = most_states or MOST_STATES
        self.solver, self.costs, self.varying_costs, self.budget = solver, costs, varying_costs, budget
        self.tracks_paid, self._states = budget < math.inf or solver.attitude is not None, 0
        named_by = solver.query.source.conditions.named_by
        self.named = set().union(
            *(named_by(variable) for stage in stages for variable in (stage.decision, *stage.tests))
        )
        self.stages: list[StageGraph] = []
        entering = Entering(np.ones((1, 1)), {}, np.zeros(1))
        for stage, next_stage in zip(stages, [*stages[1:], None], strict=True):
            self.stages.append(StageGraph(self, stage, entering, is_first=not self.stages))
            entering = self.stages[-1].leave(next_stage)

    def expect(self, states: int, stage: Stage) -> None:
        if self._states + states > self._most_states:
            raise TooLargeError(
                f"An exact strategy has over {self._most_states:,} different beliefs to weigh by the decision "
                f"{self.solver.query.network.nodes[stage.decision].name}. Offer fewer tests, give a budget, or give "
                "the first decisions and results as evidence."
            )

    def count(self, states: int, stage: Stage) -> None:
        self.expect(states, stage)
        self._states += states


def _comparable(numbers: Array) -> np.ndarray:
    """Return integers that are equal where numbers of at least 0 differ only by rounding."""
    return (np.ascontiguousarray(numbers).view(np.int64) + (1 << (IGNORED_BITS - 1))) >> IGNORED_BITS


def _distinct(columns: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return the first of each set of equal rows, and for each row the number of its set."""
    rows = np.ascontiguousarray(np.stack(columns, axis=1), dtype=np.int64)
    keys = rows[:, 0] if len(columns) == 1 else rows.view(np.dtype((np.void, 8 * len(columns)))).ravel()
    _, first, where = np.unique(keys, return_index=True, return_inverse=True)
    return first, where
