"""Joint beliefs and prospects for many cases at once, from batches of marginals.

A joint is built by the chain rule, one batch for each variable, and not from the cases' log probabilities: those lose
the last digits, by which ties are told.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from beliefnet.analysis.influence_diagrams.histories import Histories, expected
from beliefnet.analysis.influence_diagrams.prospects import one_hot
from beliefnet.inference.engine import Column, Engine, supposition
from beliefnet.inference.factors import Scope
from beliefnet.model.findings import Finding
from beliefnet.model.tables import Array

Readings = tuple[Finding | None, ...]


def distinct_rows(keys: list[np.ndarray], count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return one row of each kind, and each row's kind. Rows are of a kind if they are alike in every key."""
    table = np.zeros((count, len(keys) + 1), dtype=np.int32)
    for column, key in enumerate(keys):
        table[:, column] = key
    rows = table.view(f"V{table.itemsize * table.shape[1]}").ravel()
    _, firsts, kinds = np.unique(rows, return_index=True, return_inverse=True)
    return firsts, kinds


class Cases(NamedTuple):
    """The findings of some cases, by variable."""

    columns: Mapping[int, Column]
    size: int

    def take(self, rows: np.ndarray) -> "Cases":
        return Cases({v: Column(each.readings, each.codes.take(rows)) for v, each in self.columns.items()}, len(rows))

    def distinct(self) -> tuple["Cases", np.ndarray]:
        """Return one case of each kind, and each case's place among those."""
        firsts, kinds = distinct_rows([column.codes for column in self.columns.values()], self.size)
        return self.take(firsts), kinds

    def readings(self, row: int) -> Readings:
        return tuple(column.readings[column.codes[row]] for column in self.columns.values())

    def states(self, variable: int) -> np.ndarray:
        """Return the state seen in each case, or -1."""
        return self.columns[variable].states() if variable in self.columns else np.full(self.size, -1)


def joint_by_case(
    engine: Engine, cases: Cases, given: Scope, targets: Scope = (), chosen: Scope = ()
) -> tuple[Array, Array]:
    """Return P(given | case) with shape (cases, *given), and with the targets' states too: (states, cases, *given).

    No case may be impossible. Those `chosen` are decisions, which come first among the given and are conditioned on.
    """
    sizes = engine.factors.sizes
    chances, places, count = np.ones(cases.size), np.arange(cases.size), cases.size  # only of what is possible
    stride = count
    for variable in given:
        if variable in chosen:
            beliefs = np.ones((sizes[variable], cases.size))
        else:
            beliefs = engine.cases(cases.columns, cases.size, (variable,))[0]
        states, rows = beliefs.nonzero()
        chances = chances[rows] * beliefs[states, rows]
        places, stride = places[rows] + stride * states, stride * sizes[variable]
        supposed = [supposition(variable, one_hot(state, sizes[variable])) for state in range(sizes[variable])]
        cases = Cases({**cases.take(rows).columns, variable: Column(supposed, states)}, len(rows))
    joint = np.zeros(stride)
    joint[places] = chances
    by_state = engine.cases(cases.columns, cases.size, targets)[0] if targets else np.empty((0, cases.size))
    by_state *= chances
    if cases.size < len(joint):  # spread them out, with a zero for what is impossible
        sources = np.zeros(len(joint), dtype=np.intp)
        sources[places] = np.arange(cases.size)
        by_state = by_state.take(sources, axis=1) * (joint > 0)
    shape = [count, *(sizes[variable] for variable in given)][::-1]  # each variable went in as a new first axis
    return joint.reshape(shape).T, np.moveaxis(by_state.reshape(len(by_state), *shape).T, -1, 0)


class ProspectsByCase:
    """Tabulates each case's prospects by history. Utility nodes are weighed through their parents, if that is less."""

    def __init__(self, engine: Engine, histories: Histories, utilities: Scope) -> None:
        self.engine, self.histories = engine, histories
        self._through = {
            utility: min(engine.factors.parents[utility], (utility,), key=lambda own: self._count(self._scope(own)))
            for utility in utilities
        }
        self.runs_by_state = sum(self._count(self._scope(each)) for each in self._through.values())  # for each case

    def _count(self, scope: Scope) -> int:
        return math.prod(self.engine.factors.sizes[variable] for variable in scope)

    def _scope(self, through: Scope) -> Scope:
        """Return the variables to tabulate. A decision that changes none of their chances is not one of them."""
        decisions = self.histories.decisions
        chance = [variable for variable in dict.fromkeys((*self.histories.axes, *through)) if variable not in decisions]
        return (*filter(self.engine.factors.ancestors(chance).__contains__, decisions), *chance)

    def alone(self, cases: Cases) -> Array:
        """Return the prospects, indexed [case][history][prize]."""
        axes, decisions = self.histories.axes, tuple(self.histories.decisions)
        scope = tuple(dict.fromkeys((*decisions, *axes)))
        by_prize = joint_by_case(self.engine, cases, scope, tuple(self._through), decisions)[1]
        return np.ascontiguousarray(by_prize.transpose(1, *(2 + scope.index(variable) for variable in axes), 0))

    def by_state(self, cases: Cases, targets: Scope, wanted: np.ndarray) -> tuple[Array, Array]:
        """Return `alone`, and the same with a row for each of the targets' states in each case: those `wanted`."""
        factors, histories = self.engine.factors, self.histories
        alone, by_state = list[Array](), list[Array]()
        for utility, through in self._through.items():
            scope, prizes = self._scope(through), factors.sizes[utility]
            joint, with_states = joint_by_case(self.engine, cases, scope, targets, tuple(histories.decisions))
            lotteries = np.eye(prizes) if through == (utility,) else factors.tables[utility]
            for found, chances in (alone, joint), (by_state, with_states[wanted]):
                table = expected(chances, scope, lotteries, through, histories.axes)
                found.append(np.broadcast_to(table, (len(table), *histories.shape, prizes)))
        return np.concatenate(alone, axis=-1), np.concatenate(by_state, axis=-1)
