"""Expected counts over many cases, for EM: one reverse pass that sums the cases out on its way to the tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from beliefnet.inference.compiled.batch import stride_for, weight_tables
from beliefnet.inference.compiled.kernels import LOG_SUM, PLAIN
from beliefnet.inference.compiled.problem import CASE, Problem
from beliefnet.inference.compiled.schedule import Schedule
from beliefnet.inference.compiled.tree import plan
from beliefnet.inference.engine import SAFE_TOTAL, Column, logarithm
from beliefnet.inference.factors import Factors, align
from beliefnet.inference.threads import map_cases
from beliefnet.model.tables import Array

EXPECTED_ROUNDS = 100


class Counter:
    """Planned once for some cases, and then run under any tables of the network's shapes."""

    def __init__(self, factors: Factors, columns: Mapping[int, Column], count: int) -> None:
        self._problem = problem = Problem(factors, weighted=columns, kept=(CASE,))
        self._schedule = Schedule(problem, plan(problem, EXPECTED_ROUNDS), by_table=True)
        self._columns, self._count, self._stride = columns, count, stride_for(self._schedule)
        self._weights = weight_tables(factors, columns)
        self._underflowing: set[int] = set()  # strides that needed logarithms once, and so will again

    def run(self, tables: Sequence[Array]) -> tuple[dict[int, Array], Array]:
        """Return the counts for each table that the cases bear on, and each case's log probability.

        The counts mean nothing if a case is impossible.
        """
        problem, schedule = self._problem, self._schedule
        cut = problem.cut_tables(tables)

        def work(start: int) -> tuple[list[Array], Array]:
            cases = slice(start, start + self._stride)
            weights = {
                v: self._weights[v].take(column.codes[cases], axis=1, mode="wrap")
                for v, column in self._columns.items()
            }
            with np.errstate(all="ignore"):
                values = [] if start in self._underflowing else schedule.run(weights, PLAIN, cut)
                if not (safe := bool(values) and values[schedule.total].min() >= SAFE_TOTAL):
                    self._underflowing.add(start)
                    values = schedule.run(weights, LOG_SUM, cut)
                slopes = [
                    align(values[slot], schedule.scopes[slot], scope)
                    for slot, scope in zip(schedule.derivatives.values(), problem.scopes, strict=False)
                ]
                if safe:
                    return list(map(np.multiply, cut, slopes)), np.log(values[schedule.total])
                return [np.exp(logarithm(table) + slope) for table, slope in zip(cut, slopes, strict=False)], values[
                    schedule.total
                ]

        counts = {variable: np.zeros(tables[variable].shape) for variable in problem.variables}
        logs = []
        for parts, log in map_cases(work, range(0, self._count, self._stride), self._count):
            logs.append(log)
            for total, part in zip(counts.values(), parts, strict=True):
                total += part.reshape(total.shape)
        return counts, np.concatenate(logs)
