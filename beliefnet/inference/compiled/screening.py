"""Cases whose beliefs need no elimination, as each target is observed or all of its Markov blanket is.

The other findings then matter only if they are impossible together, which is found for 64 cases in each machine word.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beliefnet.inference.compiled.problem import CASE
from beliefnet.inference.compiled.schedule import Schedule
from beliefnet.inference.engine import Column, logarithm
from beliefnet.inference.factors import Factors, Scope, align
from beliefnet.model.tables import Array

Mask = NDArray[np.bool_]
Words = NDArray[np.uint64]

ALL_CASES = ~np.uint64(0)
WORD = 64


class Blankets:
    """The Markov blankets of some targets, in the part of the network that is at or above them and the columns."""

    def __init__(self, factors: Factors, columns: Mapping[int, Column], count: int, targets: Scope) -> None:
        self._factors, self._columns, self._count = factors, columns, count
        self._holders: dict[int, list[int]] = {target: [] for target in targets}  # whose tables have it
        for variable in factors.ancestors([*columns, *targets]):
            for member in self._holders.keys() & factors.scope(variable):
                self._holders[member].append(variable)

    @cached_property
    def screened(self) -> Mask:
        """For each case, whether every target is observed, or has its whole blanket observed."""
        found = np.ones(self._count, dtype=bool)
        for target, holders in self._holders.items():
            surrounded = np.ones(self._count, dtype=bool)
            for member in {member for holder in holders for member in self._factors.scope(holder)} - {target}:
                surrounded &= self._states(member) >= 0
                if not surrounded.any():
                    break
            found &= surrounded | (self._states(target) >= 0)
            if not found.any():
                break
        return found

    def beliefs(self, target: int, cases: NDArray[np.intp]) -> Array:
        """Return a target's beliefs in some screened cases, with shape (states, cases). If impossible they are void."""
        seen = self._states(target, cases)
        beliefs = (seen == np.arange(self._factors.sizes[target])[:, None]).astype(float)
        if len(unseen := np.flatnonzero(seen < 0)):
            logs = self._log_weights(target, cases[unseen])
            with np.errstate(invalid="ignore"):
                weights = np.exp(logs - logs.max(axis=0))
            beliefs[:, unseen] = weights / weights.sum(axis=0)
        return np.asarray(beliefs)

    def _log_weights(self, target: int, cases: NDArray[np.intp]) -> Array:
        factors = self._factors
        logs = np.zeros((factors.sizes[target], len(cases)))
        if column := self._columns.get(target):
            logs += logarithm(column.weights(len(logs))).take(column.codes[cases], axis=1)
        for holder in self._holders[target]:
            others = [member for member in factors.scope(holder) if member != target]
            table = align(factors.tables[holder], factors.scope(holder), (target, *others))
            cells: tuple[Any, ...] = (slice(None), *(self._states(member, cases) for member in others))
            logs += logarithm(table[cells]).reshape(len(logs), -1)
        return logs

    def _states(self, variable: int, cases: NDArray[np.intp] | None = None) -> NDArray[np.int64]:
        column = self._columns.get(variable) or Column([None], np.zeros(self._count, dtype=np.int8))
        return (column if cases is None else Column(column.readings, column.codes[cases])).states()


def possible_cases(schedule: Schedule, columns: Mapping[int, Column], count: int, words_at_once: int) -> Mask:
    """Say which cases have a positive probability, by the steps to a batch's total with "and" and "or" on bits.

    An axis along which nothing varies has length 1, so the parts of the network that have no zeros cost little.
    """
    problem, factors, scopes = schedule.problem, schedule.problem.factors, schedule.scopes
    constrained = {member for v in problem.variables if not factors.tables[v].all() for member in factors.scope(v)}
    leaves = {leaf: np.where(table > 0, ALL_CASES, np.uint64(0)) for leaf, table in enumerate(problem.tables)}
    leaves = {leaf: table for leaf, table in leaves.items() if not table.all()}
    by_case = {}
    for variable, column in columns.items():
        allowed = column.weights(factors.sizes[variable]) > 0
        if variable in constrained or not allowed.any(axis=0).all():
            by_case[problem.weight_leaves[variable]] = _packed(allowed, column.codes)[problem.cut[variable]]
    needed = {schedule.total}
    for result, left, right in reversed(schedule.steps):
        if result in needed:
            needed.update((left, right))
    words = np.empty(-(-count // WORD), dtype=np.uint64)
    for start in range(0, len(words), words_at_once):
        part = slice(start, start + words_at_once)
        values = leaves | {leaf: bits[..., part] for leaf, bits in by_case.items()}  # a slot left out is all ones
        for result, left, right in schedule.steps:
            if result in needed and (tables := [(values.pop(s), scopes[s]) for s in (left, right) if s in values]):
                values[result] = _any_of_all(tables, scopes[result])
        words[part] = values.get(schedule.total, ALL_CASES)
    return np.unpackbits(words.view(np.uint8), count=count).view(bool)


def _any_of_all(tables: list[tuple[Words, Scope]], result: Scope) -> Words:
    """Join one or two tables by "and", and take out by "or" the variables that the result lacks."""
    gone = tuple({variable for _, scope in tables for variable in scope}.difference(result, [CASE]))
    first, *others = (align(bits, scope, gone + result) for bits, scope in tables)
    if not others:
        return np.asarray(np.bitwise_or.reduce(first, axis=tuple(range(len(gone)))))
    first, second = np.broadcast_arrays(first, *others)
    found = np.zeros(first.shape[len(gone) :], dtype=np.uint64)
    for states in np.ndindex(first.shape[: len(gone)]):  # one at a time, so that no table is larger than planned
        found |= first[states] & second[states]
    return found


def _packed(allowed: Mask, codes: NDArray[np.integer[Any]]) -> Words:
    """Turn the states that each reading allows into the cases that allow each state, with shape (states, words)."""
    by_case = np.packbits(allowed, axis=0, bitorder="little").take(codes, axis=1)  # eight states to a byte
    packed = np.zeros((len(allowed), 8 * -(-len(codes) // WORD)), dtype=np.uint8)
    for state, row in enumerate(packed):
        bits = np.packbits(by_case[state // 8] & (1 << state % 8))
        row[: len(bits)] = bits
    return packed.view(np.uint64)
