"""A schedule compiled for many runs with changing evidence.

A small step costs NumPy far less to do than to start. So all small steps at one depth are taken apart into their terms,
less those that are always zero or that nothing reads, and are done together over one flat buffer (`fusing`).
Large steps stay with their kernels, and shrink to the observed state of each variable that has one.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from beliefnet.inference.compiled.fusing import FusedSchedule, Large
from beliefnet.inference.compiled.schedule import Schedule
from beliefnet.inference.compiled.sums_of_products import (
    Calls,
    calls_for,
)
from beliefnet.inference.engine import Findings
from beliefnet.inference.factors import Scope
from beliefnet.model.tables import Array

WHOLE = slice(None)


class Workspace(NamedTuple):
    """A buffer, with the calls that fill it. One run at a time has it."""

    buffer: Array
    weights: Array
    by_node: list[Array]
    levels: list[tuple[Calls, list[Large]]]


class Circuit:
    """An arithmetic circuit (Darwiche 2003) for a schedule in which every node that can be observed takes weights."""

    def __init__(self, schedule: Schedule) -> None:
        self.memory, self.cost = schedule.memory, schedule.cost
        self._problem, self._scopes = schedule.problem, schedule.scopes
        compiled = FusedSchedule(schedule)
        self._start, self._length = compiled.start, compiled.length
        self._levels, self._answer = compiled.levels, compiled.answer
        self._has_large_steps = any(level.large for level in self._levels)
        self._idle: list[Workspace] = []  # as many as have run at once

    def _new_workspace(self) -> Workspace:
        factors, buffer = self._problem.factors, np.zeros(self._length)
        buffer[: len(self._start)] = self._start
        scratch = np.empty(max((len(each.positions) for level in self._levels for each in level.gathers), default=0))
        levels: list[tuple[Calls, list[Large]]] = []
        for gathers, large in self._levels:
            calls = [call for gather in gathers for call in calls_for(gather, buffer, scratch)]
            levels.append((levels.pop()[0] + calls if levels and not levels[-1][1] else calls, large))
        by_node = [buffer[factors.span(variable)] for variable in range(len(factors.offsets) - 1)]
        return Workspace(buffer, buffer[: factors.offsets[-1] + 1], by_node, levels)

    def run(self, findings: Findings, retracted: Collection[int] | None = None) -> Array:
        """Return shape (states + 1, *kept): P(state, kept, evidence), and in the last row P(kept, evidence).

        With no targets there is only that last row. With `retracted`, only those nodes' rows count, and each leaves out
        the node's own finding.
        """
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = self._new_workspace()
        buffer, weights, by_node, levels = workspace
        weights.fill(1)
        for finding in findings:
            by_node[finding.variable][...] = finding.weights
        cuts = self._cut(findings, retracted or ()) if self._has_large_steps else {}
        values: dict[int, Any] = {}
        for calls, large in levels:
            for call, arguments in calls:
                call(*arguments)
            if large:
                self._run_large(large, buffer, cuts, values)
        answer: Array = buffer[self._answer]
        if retracted is None and len(answer) > 1:
            flipped = answer.T
            flipped *= weights
        self._idle.append(workspace)
        return answer

    def _run_large(self, steps: list[Large], buffer: Array, cuts: dict[int, slice], values: dict[int, Any]) -> None:
        scopes = self._scopes
        for kernel, result, left, right, loads, store, spent in steps:
            for slot, source in loads:
                part = _part(source, scopes[slot], cuts)
                values[slot] = part if source.dtype.kind == "f" else buffer.take(part, mode="wrap")
            made = values[result] = kernel(values[left], values[right], None)
            if store:
                whole = buffer[store.span].reshape(store.shape)
                if made.size < whole.size:
                    whole.fill(0)
                _part(whole, scopes[result], cuts)[...] = made
            for done in spent:
                del values[done]

    def _cut(self, findings: Findings, retracted: Collection[int]) -> dict[int, slice]:
        """Return for each observed variable the part of its window that the large steps have to cover."""
        cuts = {}
        for finding in findings:
            if finding.state is not None and finding.variable not in retracted:
                state = finding.state - self._problem.windows[finding.variable].start
                possible = 0 <= state < self._problem.sizes[finding.variable]  # if not, its weights make the total 0
                cuts[finding.variable] = slice(state, state + 1) if possible else slice(0, 1)
        return cuts


def _part(table: np.ndarray, scope: Scope, cuts: dict[int, slice]) -> np.ndarray:
    if cuts.keys().isdisjoint(scope):
        return table
    return table[tuple([cuts.get(variable, WHOLE) for variable in scope])]
