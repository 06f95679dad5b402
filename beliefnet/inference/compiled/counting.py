"""Expected counts over many cases, for EM: one reverse pass, from the cases' log probabilities to the tables.

A case bears on a row if its probability depends on how that row is shared among the states. Any other case would
only hand the row its own numbers back, which makes it look firmer and slows EM, so it is left out of that row's counts.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from beliefnet.inference.compiled.batch import stride_for, weight_tables
from beliefnet.inference.compiled.kernels import LOG_SUM, PLAIN, Algebra, StepFunction
from beliefnet.inference.compiled.problem import CASE, Problem
from beliefnet.inference.compiled.scaling import BatchSchedule
from beliefnet.inference.compiled.schedule import Schedule, Step
from beliefnet.inference.compiled.tree import Tree, plan
from beliefnet.inference.engine import SAFE_TOTAL, Column, logarithm
from beliefnet.inference.factors import Factors, Scope, align
from beliefnet.inference.threads import map_cases
from beliefnet.model.tables import Array

EXPECTED_ROUNDS = 100
LEAST_BEARING = 1e-11  # derivatives that differ by a smaller share than this differ only by rounding


class CountingSchedule(BatchSchedule):
    """Derivatives by table of Σ count × log P(case), with the counts given as the weights of `CASE`.

    Only the `wanted` are worked out. Those in `by_case` keep an axis for the cases; the others sum it out early.
    """

    def __init__(self, problem: Problem, tree: Tree, wanted: Collection[int], by_case: Collection[int]) -> None:
        super().__init__(problem, tree, by_table=True)
        self.derivatives = {variable: self.derivatives[variable] for variable in wanted}
        scopes, first = self.scopes, [step.result for step in self.steps].index(self._seed or 0)
        self.steps[first] = self.steps[first]._replace(right=len(scopes))
        scopes.append((CASE,))
        reverse, unsummed = self.steps[first + 1 :], {self.derivatives[variable] for variable in by_case}
        needed = set(self.derivatives.values())
        for result, above, _ in reversed(reverse):
            if result in needed:
                needed.add(above)
            if result in unsummed:
                unsummed.add(above)
        for result, above, sibling in reverse:
            # A kernel sums only over an axis that both sides have.
            keeps = result in unsummed or (CASE in scopes[above] and CASE not in scopes[sibling])
            if keeps and result in needed and CASE not in scopes[result]:
                scopes[result] += (CASE,)
                self.memory += 8 * math.prod(map(problem.sizes.__getitem__, scopes[result]))

    def kernel(self, step: Step) -> StepFunction:
        if step.result == self._seed:
            return lambda total, counts, plus: counts / total if plus is None else counts - total
        return super().kernel(step)

    def leaves(self, weights: Mapping[int, Array], algebra: Algebra, tables: Sequence[Array] = ()) -> list[Any]:
        return [*super().leaves(weights, algebra, tables)[:-1], algebra.encode(weights[CASE])]


class ExpectedCounts:
    """EM's E step. It is planned once for some cases, and then run under any tables of the network's shapes."""

    def __init__(self, factors: Factors, columns: Mapping[int, Column], counts: Array, wanted: Collection[int]) -> None:
        """Each case stands for as many as `counts` says. The `wanted` variables are at or above the columns."""
        self._problem = Problem(factors, weighted=columns, kept=(CASE,))
        self._wanted = {variable: self._problem.variables.index(variable) for variable in wanted}
        self._tree = plan(self._problem, EXPECTED_ROUNDS)
        self._unseen = {v: counts @ (columns[v].states() < 0) / counts.sum() if v in columns else 1 for v in wanted}
        self._schedules: dict[Scope, CountingSchedule] = {}
        self._columns, self._counts, self._weights = columns, counts, weight_tables(factors, columns)
        self._underflowing: set[int] = set()  # strides that needed scaling once, and so will again

    def run(self, tables: Sequence[Array], *, rough: bool = False) -> tuple[dict[int, Array], Array]:
        """Return the expected counts in the shape of each wanted table, and each case's log probability.

        With `rough`, a node that most cases observe also counts the cases that do not bear on its rows. That is
        quicker, and EM's fixed point is the same. The counts mean nothing if a case is impossible.
        """
        by_case = tuple(variable for variable, share in self._unseen.items() if share > (0.5 if rough else 0))
        if by_case not in self._schedules:
            self._schedules[by_case] = CountingSchedule(self._problem, self._tree, self._wanted, by_case)
        schedule, cut = self._schedules[by_case], self._problem.cut_tables(tables)
        stride = stride_for(schedule)

        def work(start: int) -> tuple[list[Array], Array]:
            cases = slice(start, start + stride)
            weights = {
                v: self._weights[v].take(column.codes[cases], axis=1, mode="wrap")
                for v, column in self._columns.items()
            }
            weights[CASE] = self._counts[cases]
            with np.errstate(all="ignore"):
                values = [] if start in self._underflowing else schedule.run(weights, PLAIN, cut)
                if not (safe := bool(values) and values[schedule.total].min() >= SAFE_TOTAL):
                    self._underflowing.add(start)
                    values = schedule.run(weights, LOG_SUM, cut)
                parts = [self._count(schedule, v, cut[leaf], values, safe) for v, leaf in self._wanted.items()]
                return parts, np.log(values[schedule.total]) if safe else values[schedule.total]

        counts = {variable: np.zeros(tables[variable].shape) for variable in self._wanted}
        logs = []
        for parts, log in map_cases(work, range(0, len(self._counts), stride), len(self._counts)):
            logs.append(log)
            for total, part in zip(counts.values(), parts, strict=True):
                total += part.reshape(total.shape)
        return counts, np.concatenate(logs)

    def _count(self, schedule: Schedule, variable: int, table: Array, values: Sequence[Array], safe: bool) -> Array:
        """Return one variable's expected counts: table times derivatives, which are logarithms unless `safe`."""
        slot, scope = schedule.derivatives[variable], self._problem.scopes[self._wanted[variable]]
        found = values[slot], schedule.scopes[slot]
        if CASE not in found[1]:
            summed = align(*found, scope)
            return np.asarray(table * summed if safe else np.exp(logarithm(table) + summed))
        rows = table.reshape(-1, self._problem.sizes[variable])
        slopes = align(*found, (*scope, CASE)).reshape(*rows.shape, -1)
        least, most = slopes.min(axis=1), slopes.max(axis=1)
        if safe:
            bears = least < most * (1 - LEAST_BEARING)
            return np.asarray(rows * (slopes @ bears[..., None].astype(float))[..., 0])
        bears = least < most - LEAST_BEARING * (1 + np.abs(most))
        return np.asarray(np.exp(logarithm(rows)[..., None] + slopes).sum(axis=-1, where=bears[:, None]))
