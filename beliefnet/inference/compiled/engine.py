"""Chooses how each question is run.

The first time, a question gets a quick plan of its own, cut to its evidence. When the same kind of question
comes again, it is worth a better plan that takes any evidence, compiled to a circuit. A total too small to
trust is worked again in logarithms.
"""

import functools
import math
import threading
from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from beliefnet.inference.compiled.circuit import Circuit
from beliefnet.inference.compiled.kernels import LOG_SUM, PLAIN, Algebra
from beliefnet.inference.compiled.problem import CASE, NOMINAL_CASES, Problem
from beliefnet.inference.compiled.schedule import Schedule
from beliefnet.inference.compiled.traceback import likeliest
from beliefnet.inference.compiled.tree import PLANNING_PER_LEAF, Tree, plan
from beliefnet.inference.engine import SAFE_TOTAL, Column, Engine, Findings, Report, ZeroProbabilityError
from beliefnet.inference.factors import Scope
from beliefnet.inference.limits import check_memory, memory_limit
from beliefnet.model.errors import TooLargeError
from beliefnet.model.network import Network
from beliefnet.model.tables import Array

EXPECTED_RUNS = 300  # of a question that has come twice
MOST_CIRCUITS = 16
BATCH_BYTES = 24e6  # small enough to stay in the processor's cache
Key = tuple[Scope, bool]  # the variables kept, and whether marginals are wanted


class CompiledEngine(Engine):
    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self._circuits: dict[Key, tuple[Circuit, int] | None] = {}  # with its memory; None if too large
        self._asked: Counter[Key] = Counter()
        self._compiling = threading.Lock()
        self._batch_schedule = functools.lru_cache(MOST_CIRCUITS)(self._plan_batch)

    def _weigh(self, findings: Findings, targets: Scope, given: Scope) -> tuple[Array, Array, float]:
        key = given, bool(targets)
        compiled = self._circuits.get(key) or self._compile_if_due(key, len(targets))
        algebras = (PLAIN, LOG_SUM)
        if compiled and compiled[1] <= memory_limit():
            answer = compiled[0].run(findings)
            if (answer[-1].sum() if given else answer[-1]) >= SAFE_TOTAL:
                return answer[-1], answer[:-1], 0.0
            algebras = (LOG_SUM, LOG_SUM)

        answer = np.full(
            (self.factors.offsets[-1] + 1 if targets else 1, *(self.factors.sizes[v] for v in given)), np.nan
        )
        schedules = list(self._plan_once(findings, targets, given))
        weights = np.ones(len(answer))
        for finding in findings if targets else ():
            weights[self.factors.span(finding.variable)] = finding.weights
        soft = {f.variable: f.weights for f in findings if f.state is None}
        for algebra in algebras:
            for schedule in schedules:
                schedule.collect(schedule.run(soft, algebra).__getitem__, answer, self.factors.offsets, algebra.zero)
            answer = algebra.times(answer.T, algebra.encode(weights)).T
            if algebra is LOG_SUM:
                break
            if answer[-1].sum() >= SAFE_TOTAL:
                return answer[-1], answer[:-1], 0.0
        log_scale = float(answer[-1].max())
        if log_scale == -math.inf:
            raise ZeroProbabilityError
        answer = np.exp(answer - log_scale)
        return answer[-1], answer[:-1], log_scale

    def _plan_once(self, findings: Findings, targets: Scope, given: Scope) -> Iterator[Schedule]:
        """Plan for this evidence alone. If that is too large, plan for the targets in smaller groups."""
        observed = [finding for finding in findings if finding.state is not None]
        soft = [finding.variable for finding in findings if finding.state is None]
        problem = Problem(self.factors, targets=targets, weighted=soft, kept=given, observed=observed)
        try:
            try:
                tree = plan(problem, runs=0)
                costly = tree.cost > 4 * PLANNING_PER_LEAF * len(problem.scopes) or tree.memory > memory_limit()
            except TooLargeError:
                costly = True
            if costly:
                problem = Problem(
                    self.factors, targets=targets, weighted=soft, kept=given, observed=observed, narrow=True
                )
                tree = plan(problem)
            check_memory(tree.memory)
        except TooLargeError:
            if len(targets) <= 1:
                raise
        else:
            yield Schedule(problem, tree)
            return
        # The deepest targets go first: if any is too large even alone, it is likeliest to be one of them.
        wanted = set(targets)
        deepest = tuple(variable for variable in reversed(self.factors.order) if variable in wanted)
        for half in (deepest[: len(deepest) // 2], deepest[len(deepest) // 2 :]):
            yield from self._plan_once(findings, half, given)

    def general_plan(self, given: Scope = (), *, marginals: bool = True, runs: float = 1) -> tuple[Problem, Tree]:
        """Plan for any evidence at all."""
        targets = self.visible if marginals else ()
        problem = Problem(self.factors, targets=targets, weighted=self.visible, kept=given, narrow=True)
        return problem, plan(problem, runs)

    def _compile_if_due(self, key: Key, target_count: int) -> tuple[Circuit, int] | None:
        with self._compiling:
            if key in self._circuits:
                return self._circuits[key]
            if len(self._asked) > 100 * MOST_CIRCUITS:
                self._asked.clear()
            self._asked[key] += 1
            if self._asked[key] < 2:
                return None
            if len(self._circuits) >= MOST_CIRCUITS:
                oldest = next(iter(self._circuits))
                del self._circuits[oldest], self._asked[oldest]
            compiled = None
            try:
                problem, tree = self.general_plan(key[0], marginals=key[1], runs=EXPECTED_RUNS)
                check_memory(2 * tree.memory)  # compiling holds the derivatives too
                compiled = Circuit(Schedule(problem, tree)), tree.memory
            except TooLargeError:
                pass
            self._circuits[key] = compiled
            return compiled

    def most_probable(self, findings: Findings, chosen: Scope) -> tuple[list[int], float]:
        states, log_joint = likeliest(self.factors, findings, chosen)
        total, _, log_scale = self._weigh(findings, (), ())
        return states, min(0.0, log_joint - math.log(total) - log_scale)

    def _plan_batch(self, variables: Scope, targets: Scope, runs: int) -> Schedule:
        problem = Problem(self.factors, targets=targets, weighted=variables, kept=(CASE,), narrow=runs > 1)
        return Schedule(problem, plan(problem, runs))

    def cases(
        self, columns: Mapping[int, Column], count: int, targets: Scope, report: Report = None
    ) -> tuple[Array, Array]:
        try:
            if not columns:
                beliefs, logs = super().cases({}, 1, targets)
                return beliefs.repeat(count, axis=1), logs.repeat(count)
            schedule = self._batch_schedule(tuple(columns), targets, 1 if count <= NOMINAL_CASES else EXPECTED_RUNS)
            check_memory(schedule.memory / NOMINAL_CASES * 8)
        except TooLargeError:  # each case's own evidence may still cut it down to size
            return super().cases(columns, count, targets, report)
        sizes = self.factors.sizes
        tables = {
            variable: np.array([f.weights if f else np.ones(sizes[variable]) for f in column.readings]).T.copy()
            for variable, column in columns.items()
        }
        beliefs, logs = np.empty((sum(sizes[target] for target in targets), count)), np.empty(count)
        stride = int(np.clip(BATCH_BYTES * NOMINAL_CASES / schedule.memory, 8, 4096))

        def run(chosen: slice | np.ndarray, algebra: Algebra) -> None:
            weights = {v: tables[v].take(column.codes[chosen], axis=1) for v, column in columns.items()}
            beliefs[:, chosen], logs[chosen] = self._run_batch(schedule, weights, algebra)

        for start in range(0, count, stride):
            run(slice(start, start + stride), PLAIN)
            if report:
                report(min(count, start + stride))
        (doubtful,) = (logs < math.log(SAFE_TOTAL)).nonzero()
        for start in range(0, len(doubtful), stride):
            run(doubtful[start : start + stride], LOG_SUM)
        for variable in self.decisions.intersection(columns):
            logs += math.log(sizes[variable]) * columns[variable].filled()
        return beliefs, np.minimum(logs, 0)

    def _run_batch(self, schedule: Schedule, weights: dict[int, Array], algebra: Algebra) -> tuple[Array, Array]:
        sizes, starts, rows = self.factors.sizes, {}, 0
        for target in schedule.problem.targets:
            starts[target], rows = rows, rows + sizes[target]
        answer = np.empty((rows + 1, next(iter(weights.values())).shape[1]))
        schedule.collect(schedule.run(weights, algebra).__getitem__, answer, starts, algebra.zero)
        with np.errstate(divide="ignore", invalid="ignore"):
            for target, start in starts.items():
                found = answer[start : start + sizes[target]]
                if target in weights:
                    found[:] = algebra.times(found, algebra.encode(weights[target]))
                if algebra is LOG_SUM:
                    found[:] = np.exp(found - answer[-1])
                found /= found.sum(axis=0)
            return answer[:-1], answer[-1] if algebra is LOG_SUM else np.log(answer[-1])
