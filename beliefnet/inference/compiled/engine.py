"""The compiled engine, which chooses how each question is run.

A *kind* of question is a `Key`: the variables of the joint, and whether marginals are wanted too. The first question
gets a quick plan that is cut to its evidence (`single`). A kind that comes again is worth a better plan that takes
any evidence, compiled to a `circuit`. A joint that is seldom asked for is put together from runs of the plain circuit
(marginals, and no joint), until that has cost as much as compiling its own would. Many cases go to a `batch`.
"""

import contextlib
import functools
import itertools
import math
import threading
from collections import defaultdict, deque
from collections.abc import Mapping

import numpy as np

from beliefnet.inference.compiled.batch import FEWEST_SCREENED, Batch, runs_for
from beliefnet.inference.compiled.circuit import Circuit
from beliefnet.inference.compiled.problem import NOMINAL_CASES, Problem
from beliefnet.inference.compiled.schedule import Schedule
from beliefnet.inference.compiled.screening import Blankets, Mask
from beliefnet.inference.compiled.single import derivatives_once, weigh_once
from beliefnet.inference.compiled.traceback import likeliest
from beliefnet.inference.compiled.tree import Tree, plan
from beliefnet.inference.engine import (
    SAFE_TOTAL,
    Column,
    Engine,
    Findings,
    Report,
    ZeroProbabilityError,
    each_case,
    logarithm,
)
from beliefnet.inference.factors import Factors, Scope
from beliefnet.inference.limits import check_memory, memory_limit
from beliefnet.model.errors import TooLargeError
from beliefnet.model.findings import Finding
from beliefnet.model.network import Network
from beliefnet.model.tables import Array

EXPECTED_RUNS = 300  # of a question that has come twice
MOST_PLANS = 16
# Rough nanoseconds: for each variable to plan and run once, or to compile; and to start a circuit.
ONCE_PER_VARIABLE, COMPILING_PER_VARIABLE, STARTING = 50_000, 300_000, 10_000
BATCH_PER_VARIABLE, CASE_PER_VARIABLE = 150_000, 500  # to plan a batch, and to enter one case into a circuit
Key = tuple[Scope, bool]  # the variables kept, and whether marginals are wanted
PLAIN: Key = (), True


class CompiledEngine(Engine):
    def __init__(self, network: Network, factors: Factors | None = None) -> None:
        super().__init__(network, factors)
        self._circuits: dict[Key, Circuit | None] = {}  # None if it would be too large
        self._spent: dict[Key, float] = defaultdict(float)  # on each kind of question, for want of its circuit
        self._quick = ONCE_PER_VARIABLE * len(self.factors.sizes) / 4  # no pruning could beat a circuit this cheap
        self._recent: deque[Key] = deque(maxlen=4)
        self._compiling = threading.Lock()
        self._batch = functools.lru_cache(MOST_PLANS)(functools.partial(Batch, self.factors))

    def _weigh(self, findings: Findings, targets: Scope, given: Scope) -> tuple[Array, Array, float]:
        circuit = self._circuits.get((given, bool(targets)))
        if (
            circuit
            and circuit.memory <= memory_limit()
            and (len(targets) == len(self.visible) or circuit.cost < self._quick)
        ):
            answer: Array | None = circuit.run(findings)
        else:
            answer = self._run_if_worthwhile(findings, targets, given)
        if answer is not None and (answer[-1].sum() if given else answer[-1]) >= SAFE_TOTAL:
            return answer[-1], answer[:-1], 0.0
        return weigh_once(self.factors, findings, targets, given, known_small=answer is not None)

    def _run_if_worthwhile(self, findings: Findings, targets: Scope, given: Scope) -> Array | None:
        """Answer by a circuit, compiled now if it is due, unless a plan for this question alone would be quicker."""
        key = given, bool(targets)
        recent = tuple(self._recent)
        self._recent.append(key)
        if not recent:
            return None
        relevant = self.factors.ancestors([*targets, *given, *(finding.variable for finding in findings)])
        once = ONCE_PER_VARIABLE * len(relevant)
        if len(relevant) < len(self.factors.sizes) / 2 and self._plain_cost > 4 * once:
            return None  # most of a costly network has no bearing on this question
        if given and key not in self._circuits and key not in recent:
            usable = self._plain_cost < once and self.factors.utility_scale.keys().isdisjoint(given)
            plain = self._circuit(((), key[1])) if usable else None
            by_state = math.prod(self.factors.sizes[v] for v in given) * (plain.cost + STARTING) if plain else math.inf
            if len(self._spent) > 1000 * MOST_PLANS:
                self._spent.clear()
            self._spent[key] += min(once, by_state)
            if self._spent[key] < COMPILING_PER_VARIABLE * len(self.factors.sizes):
                return self._run_by_state(plain, findings, given) if plain and by_state < once else None
        circuit = self._circuit(key)
        return circuit.run(findings) if circuit else None

    def _run_by_state(self, circuit: Circuit, findings: Findings, given: Scope) -> Array:
        """Build a joint by running the plain circuit once for each combination of the given variables' states.

        The result is laid out as `Circuit.run`'s. In a circuit, a later finding on a node replaces an earlier one.
        """
        weights = {finding.variable: finding.weights for finding in findings}
        choices = []
        for variable in given:
            rows = np.eye(self.factors.sizes[variable]) * weights.get(variable, 1.0)
            choices.append([Finding("", variable, "state", None, row, state, "") for state, row in enumerate(rows)])
        answers = np.array([circuit.run([*findings, *supposed]) for supposed in itertools.product(*choices)])
        return answers.T.reshape(-1, *map(len, choices))

    @functools.cached_property
    def _plain_cost(self) -> float:
        """The estimated nanoseconds of all marginals under any evidence; infinite if planning gives up."""
        try:
            return self.general_plan(runs=0)[1].cost
        except TooLargeError:
            return math.inf

    def general_plan(self, key: Key = PLAIN, runs: float = 1) -> tuple[Problem, Tree]:
        """Plan a kind of question for any evidence, with as much effort as this many runs would repay."""
        given, marginals = key
        targets = self.visible if marginals else ()
        problem = Problem(self.factors, targets=targets, weighted=self.visible, kept=given, narrow=True)
        return problem, plan(problem, runs)

    def _circuit(self, key: Key) -> Circuit | None:
        """Return the circuit for a kind of question, compiled if need be, or None if it is past the memory limit."""
        with self._compiling:
            if key not in self._circuits:
                if len(self._circuits) >= MOST_PLANS:
                    oldest = next(other for other in self._circuits if other[0])
                    del self._circuits[oldest]
                    self._spent.pop(oldest, None)
                try:
                    problem, tree = self.general_plan(key, EXPECTED_RUNS)
                    check_memory(2 * tree.memory)  # compiling holds the derivatives too
                    self._circuits[key] = Circuit(Schedule(problem, tree))
                except TooLargeError:
                    self._circuits[key] = None
            circuit = self._circuits[key]
        return circuit if circuit and circuit.memory <= memory_limit() else None

    def derivatives(self, findings: Findings) -> tuple[float, dict[int, Array]]:
        return derivatives_once(self.factors, findings)

    def most_probable(self, findings: Findings, chosen: Scope) -> tuple[list[int], float]:
        states, log_joint = likeliest(self.factors, findings, chosen)
        total, _, log_scale = self._weigh(findings, (), ())
        return states, min(0.0, log_joint - math.log(total) - log_scale)

    def cases(
        self, columns: Mapping[int, Column], count: int, targets: Scope, report: Report = None
    ) -> tuple[Array, Array]:
        if not columns and not targets:
            return np.empty((0, count)), np.zeros(count)
        try:
            batch = self._batch(tuple(columns), targets, runs_for(count))
        except TooLargeError:  # each case's own evidence may still cut it down to size
            return super().cases(columns, count, targets, report)
        beliefs, logs = batch.run(columns, count, report)
        for variable in self.decisions.intersection(columns):
            logs += math.log(self.factors.sizes[variable]) * columns[variable].filled()
        return beliefs, np.minimum(logs, 0)

    def case_beliefs(
        self, columns: Mapping[int, Column], count: int, targets: Scope, report: Report = None
    ) -> tuple[Array, Mask]:
        blankets = Blankets(self.factors, columns, count, targets)
        if columns and (screened := int(blankets.screened.sum())) >= FEWEST_SCREENED:
            with contextlib.suppress(TooLargeError):
                batch = self._batch(tuple(columns), targets, runs_for(count - screened))
                return batch.run_unscreened(columns, blankets, report)
        return super().case_beliefs(columns, count, targets, report)

    def retractions(self, columns: Mapping[int, Column], count: int, targets: Scope) -> tuple[Array, Array]:
        """Run the plain circuit for each case, or a batch planned for these cases, whichever should be quicker."""
        planning = BATCH_PER_VARIABLE * len(self.factors.ancestors([*columns, *targets]))
        batch = None
        if self._circuit_time(count) > planning:
            batch = self._retracting_batch(columns, count, targets)
            batch_time = planning + count * batch.time_per_case if batch else math.inf
            self._spent[PLAIN] += batch_time
            if self._spent[PLAIN] > 2 * COMPILING_PER_VARIABLE * len(self.factors.sizes):
                self._circuit(PLAIN)
            if batch_time <= self._circuit_time(count):
                return self._retract_by(batch, columns, count, targets)
        circuit = self._circuits[PLAIN]
        assert circuit
        retracted = frozenset(targets)
        answers = np.array([circuit.run(findings, retracted) for findings in each_case(columns, count)]).T
        logs, totals = logarithm(answers[self.factors.rows(targets)]), logarithm(answers[-1])
        if len(doubtful := np.flatnonzero(answers[-1] < SAFE_TOTAL)) and self._may_underflow(columns):
            few = {variable: Column(each.readings, each.codes[doubtful]) for variable, each in columns.items()}
            batch = self._retracting_batch(few, len(doubtful), targets)
            logs[:, doubtful], totals[doubtful] = self._retract_by(batch, few, len(doubtful), targets)
        return logs, totals

    def _circuit_time(self, count: int) -> float:
        """Return the estimated nanoseconds of this many cases on the plain circuit; infinite if it is not at hand."""
        circuit = self._circuits.get(PLAIN)
        if not circuit or circuit.memory > memory_limit():
            return math.inf
        return count * (circuit.cost + CASE_PER_VARIABLE * len(self.factors.sizes))

    def _may_underflow(self, columns: Mapping[int, Column]) -> bool:
        weights = (column.weights(self.factors.sizes[variable]) for variable, column in columns.items())
        return self.factors.may_underflow(range(len(self.factors.sizes)), weights)

    def _retracting_batch(self, columns: Mapping[int, Column], count: int, targets: Scope) -> Batch | None:
        """Plan a batch for these cases, or return None if none can be planned.

        A state that all the cases observe is sliced out of the tables, unless its node is a target, and so to be
        retracted.
        """
        alike = (each.readings[each.codes[0]] for each in columns.values() if (each.codes == each.codes[0]).all())
        observed = [each for each in alike if each and each.state is not None and each.variable not in targets]
        varying = tuple(columns.keys() - {finding.variable for finding in observed})
        if varying or targets:
            with contextlib.suppress(TooLargeError, ZeroProbabilityError):
                return Batch(self.factors, varying, targets, min(1, count / NOMINAL_CASES), observed)
        return None

    def _retract_by(
        self, batch: Batch | None, columns: Mapping[int, Column], count: int, targets: Scope
    ) -> tuple[Array, Array]:
        """Run the batch. With none, go case by case, as each one's own evidence may make it small enough."""
        return batch.run(columns, count, retracting=True) if batch else super().retractions(columns, count, targets)
