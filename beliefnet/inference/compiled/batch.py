"""Many cases at once, as one more axis on the weights."""

import math
from collections.abc import Mapping

import numpy as np

from beliefnet.inference.compiled.kernels import LOG_SUM, PLAIN, Algebra
from beliefnet.inference.compiled.problem import CASE, NOMINAL_CASES, Problem
from beliefnet.inference.compiled.scaling import BatchSchedule
from beliefnet.inference.compiled.schedule import Schedule
from beliefnet.inference.compiled.screening import Blankets, Mask, possible_cases
from beliefnet.inference.compiled.tree import plan
from beliefnet.inference.engine import SAFE_TOTAL, Column, Findings, Report, logarithm
from beliefnet.inference.factors import Factors, Scope
from beliefnet.inference.limits import check_memory, memory_limit
from beliefnet.inference.threads import MOST_THREADS, map_cases
from beliefnet.model.tables import Array

BATCH_BYTES = 60e6  # of which a small part is live at any time, and should stay in the processor's cache
BYTES_FOR_A_STEP = 30_000  # with less, a long schedule would spend its time calling NumPy
TIME_PER_COST = 8  # nanoseconds, forward and in reverse, for each unit of a batch's planned cost
FEWEST_SCREENED = 512  # fewer would save less than the separate search for impossible cases takes
FEWEST_AT_ONCE, MOST_AT_ONCE = 4, 4096


def stride_for(schedule: Schedule) -> int:
    """Return how many cases to take at once, or raise if even a few would need too much memory."""
    bytes_each = schedule.memory / NOMINAL_CASES
    budget = max(BATCH_BYTES, BYTES_FOR_A_STEP * len(schedule.scopes))
    stride = int(np.clip(min(budget, memory_limit() / MOST_THREADS) / bytes_each, FEWEST_AT_ONCE, MOST_AT_ONCE))
    check_memory(bytes_each * stride * MOST_THREADS)
    return stride


def runs_for(count: int) -> int:
    """Return how much planning so many cases repay. It is rounded, so that like numbers of cases share a plan."""
    return int(4 ** math.floor(math.log(max(1, count / NOMINAL_CASES), 4)))


def weight_tables(factors: Factors, columns: Mapping[int, Column]) -> dict[int, Array]:
    """Return each column's likelihoods, with shape (the node's states, readings)."""
    return {variable: column.weights(factors.sizes[variable]) for variable, column in columns.items()}


class Batch:
    """A plan for cases with evidence on some variables, which gives beliefs in some targets."""

    def __init__(
        self, factors: Factors, variables: Scope, targets: Scope, runs: float, observed: Findings = ()
    ) -> None:
        """`runs` says how much planning is worth. The `observed` findings hold in every case, and are sliced out."""
        weighted = (*variables, *targets)
        problem = Problem(factors, targets=targets, weighted=weighted, kept=(CASE,), observed=observed, narrow=runs > 1)
        self._schedule = BatchSchedule(problem, plan(problem, runs))
        self._sizes = factors.sizes
        ends = np.cumsum([0, *(factors.sizes[target] for target in targets)]).tolist()
        self._starts, self._rows = dict(zip(targets, ends, strict=False)), ends[-1]
        self._factors, self._stride = factors, stride_for(self._schedule)
        # With more possible cases than this, even a typical one may underflow, and a plain pass would be wasted.
        self._is_wide = sum(math.log(factors.sizes[variable]) for variable in variables) > -math.log(SAFE_TOTAL)
        self.time_per_case = TIME_PER_COST * self._schedule.cost / NOMINAL_CASES

    def run(
        self, columns: Mapping[int, Column], count: int, report: Report = None, *, retracting: bool = False
    ) -> tuple[Array, Array]:
        """Answer as `Engine.cases` does, or else as `Engine.retractions`."""
        blank = Column([None], np.zeros(count, dtype=np.int8))
        columns = {**dict.fromkeys(self._starts, blank), **columns}
        tables = weight_tables(self._factors, columns)
        beliefs, logs = np.empty((self._rows, count)), np.empty(count)

        def weigh(cases: slice | np.ndarray, algebra: Algebra) -> None:
            weights = {v: tables[v].take(column.codes[cases], axis=1, mode="wrap") for v, column in columns.items()}
            beliefs[:, cases], logs[cases] = self._weigh(weights, algebra, retracting)

        def work(start: int) -> int:
            cases = slice(start, min(count, start + self._stride))
            weigh(cases, LOG_SUM if self._is_wide else PLAIN)
            if not self._is_wide and len(doubtful := np.flatnonzero(logs[cases] < math.log(SAFE_TOTAL))):
                weigh(start + doubtful, LOG_SUM)
            return int(cases.stop)

        for done in map_cases(work, range(0, count, self._stride), count):
            if report:
                report(done)
        return beliefs, logs

    def run_unscreened(self, columns: Mapping[int, Column], blankets: Blankets, report: Report) -> tuple[Array, Mask]:
        """Answer as `Engine.case_beliefs` does, and run the plan only for the cases that need it."""
        count = len(blankets.screened)
        screened, rest = np.flatnonzero(blankets.screened), np.flatnonzero(~blankets.screened)
        possible = possible_cases(self._schedule, columns, count, self._stride)
        beliefs = np.empty((self._rows, count))
        for target, start in self._starts.items():
            beliefs[start : start + self._sizes[target], screened] = blankets.beliefs(target, screened)
        if report:
            report(len(screened))
        few = {variable: Column(column.readings, column.codes.take(rest)) for variable, column in columns.items()}
        beliefs[:, rest], _ = self.run(few, len(rest), report and (lambda done: report(len(screened) + done)))
        beliefs[:, ~possible] = np.nan
        return beliefs, possible

    def _weigh(self, weights: dict[int, Array], algebra: Algebra, retracting: bool) -> tuple[Array, Array]:
        """Answer for one stride of cases. Each variable's `weights` have shape (its states, cases)."""
        answer = np.empty((self._rows + 1, next(iter(weights.values())).shape[1]))
        self._schedule.collect(self._schedule.run(weights, algebra).__getitem__, answer, self._starts, algebra.zero)
        if retracting:
            logs = answer if algebra is LOG_SUM else logarithm(answer)
            return logs[:-1], logs[-1]
        with np.errstate(divide="ignore", invalid="ignore"):
            for target, start in self._starts.items():
                found = answer[start : start + self._sizes[target]]
                found[:] = algebra.times(found, algebra.encode(weights[target]))
                if algebra is LOG_SUM:
                    found[:] = np.exp(found - answer[-1])
                found /= found.sum(axis=0)
            return answer[:-1], answer[-1] if algebra is LOG_SUM else np.log(answer[-1])
