"""A schedule for tables that vary by draw, without the work that could only give ones.

Rows sum to 1. So a product of tables that holds no evidence is all ones once each table's own variable is summed out,
whatever the draw. Far from the evidence that is about half of all steps (lazy propagation: Madsen and Jensen 1999).
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from beliefnet.inference.compiled.kernels import Algebra, Groups, Kernel, StepFunction
from beliefnet.inference.compiled.problem import CASE, NOMINAL_CASES, Problem
from beliefnet.inference.compiled.scaling import BatchSchedule
from beliefnet.inference.compiled.schedule import Step
from beliefnet.inference.compiled.tree import Tree, plan
from beliefnet.inference.engine import Findings
from beliefnet.inference.factors import Factors, Scope
from beliefnet.model.tables import Array

CHEAP_COST = 16  # times the entries of the tables: no search would find a much better plan
EXPECTED_RUNS = 4  # each of the nominal number of draws
MOST_UPWARD_ENTRIES = 1e9
LARGE_STEP = 2048 * NOMINAL_CASES  # terms, past which laying the tables out as matrices repays the copies


class DrawnSchedule(BatchSchedule):
    """The `varying` variables' tables have a last axis of draws. `memory` is the peak for the nominal number.

    `narrow` is as `Problem` has it, and is sound only if every draw keeps the tables' zeros.
    """

    def __init__(
        self, factors: Factors, findings: Findings, varying: Collection[int], given: Scope, targets: Scope, narrow: bool
    ) -> None:
        observed = [finding for finding in findings if finding.state is not None]
        soft = [finding.variable for finding in findings if finding.state is None]
        problem = Problem(factors, targets=targets, weighted=soft, kept=given, observed=observed, narrow=narrow)
        problem.kept += (CASE,)
        for leaf, variable in enumerate(problem.variables):
            problem.scopes[leaf] += (CASE,) if variable in varying else ()
        super().__init__(problem, _plan(problem))
        self._ones = len(self.scopes)  # the slot that stands for every table of ones
        self.scopes.append(())
        self._drop_ones({finding.variable for finding in observed}.union(_cut_short(problem)), soft)
        self.memory = 8 * self._peak_entries()

    def _drop_ones(self, cut_short: Collection[int], soft: Collection[int]) -> None:
        problem, scopes = self.problem, self.scopes
        # For each slot that holds no evidence, the variables in its scope whose own tables are multiplied into it.
        heads = {leaf: {v} & set(scopes[leaf]) for leaf, v in enumerate(problem.variables) if v not in cut_short}
        heads |= {leaf: set() for variable, leaf in problem.weight_leaves.items() if variable not in soft}
        same = {slot: self._ones for slot, own in heads.items() if not own}
        planned, self.steps = self.steps, []
        for result, left, right in planned:
            if left in heads and right in heads:
                heads[result] = (heads[left] | heads[right]).intersection(scopes[result])
                if not heads[result]:
                    same[result] = self._ones
                    continue
            left, right = same.get(left, left), same.get(right, right)
            scopes[result] = tuple(filter({*scopes[left], *scopes[right]}.__contains__, scopes[result]))
            left = self._summed(left, {*scopes[right], *scopes[result]})
            right = self._summed(right, {*scopes[left], *scopes[result]})
            if self._ones in (left, right):
                same[result] = left if right == self._ones else right
            else:
                self.steps.append(Step(result, left, right))
        self.total = same.get(self.total, self.total)
        self.derivatives = {target: same.get(slot, slot) for target, slot in self.derivatives.items()}

    def _summed(self, slot: int, wanted: set[int]) -> int:
        """Return a slot that has this one's table summed over all but the wanted variables."""
        if wanted.issuperset(self.scopes[slot]):
            return slot
        self.steps.append(Step(len(self.scopes), slot, self._ones))
        self.scopes.append(tuple(filter(wanted.__contains__, self.scopes[slot])))
        return len(self.scopes) - 1

    def _peak_entries(self) -> int:
        """Return the most entries that a run's results hold at once, with a few copies of the largest."""
        needed, peak = {self.total, *self.derivatives.values()}, 0
        entries = {step.result: _entries(self.problem, self.scopes[step.result]) for step in self.steps}
        live = sum(entries.get(slot, 0) for slot in needed)
        for result, left, right in reversed(self.steps):
            if result in needed:
                live += sum(entries.get(slot, 0) for slot in {left, right} - needed)
                needed.update((left, right))
                peak = max(peak, live + 4 * entries[result])
                live -= entries[result]
        return peak + 1

    def kernel(self, step: Step) -> StepFunction:
        scope, other, result = self.scopes[step.left], self.scopes[step.right], self.scopes[step.result]
        if step.right != self._ones:
            is_large = CASE in scope and CASE in other and _entries(self.problem, {*scope, *other}) > LARGE_STEP
            if is_large and all(Groups.of(scope, other, result)):
                return Kernel(scope, other, result, self.problem.sizes)
            return super().kernel(step)
        summed = tuple(axis for axis, variable in enumerate(scope) if variable not in result)
        return lambda table, _, plus: (plus or np.add).reduce(table, axis=summed)

    def leaves(self, weights: Mapping[int, Array], algebra: Algebra, tables: Sequence[Array] = ()) -> list[Any]:
        values = super().leaves(weights, algebra, tables)
        values[self._ones] = algebra.encode(np.ones(()))
        return values


def _entries(problem: Problem, scope: Collection[int]) -> int:
    return math.prod(map(problem.sizes.__getitem__, scope))


def _cut_short(problem: Problem) -> Iterator[int]:
    """Yield the variables whose rows no longer sum to 1, as states that they allow are outside the window."""
    factors = problem.factors
    for variable, table in zip(problem.variables, problem.tables, strict=False):
        if problem.sizes[variable] < factors.sizes[variable]:
            rows = factors.tables[variable][tuple(problem.cut[parent] for parent in factors.parents[variable])]
            if np.count_nonzero(rows) > np.count_nonzero(table):
                yield variable


def _plan(problem: Problem) -> Tree:
    """Summing out children before parents leaves the most ones, so that order is taken unless it is much worse."""
    order = [v for v in reversed(problem.factors.order) if problem.sizes.get(v, 1) > 1 and v not in problem.kept]
    if not _is_narrow(problem, order):
        return plan(problem, EXPECTED_RUNS)
    upward = Tree(problem.scopes, problem.sizes, problem.kept, order)
    if upward.cost <= CHEAP_COST * sum(_entries(problem, scope) for scope in problem.scopes):
        return upward
    searched = plan(problem, EXPECTED_RUNS)
    return upward if upward.cost <= 1.5 * searched.cost else searched


def _is_narrow(problem: Problem, order: list[int]) -> bool:
    """Say whether summing out in this order keeps all tables small enough for its tree to be worth building."""
    places = {variable: place for place, variable in enumerate(order)}
    buckets: list[set[int]] = [set() for _ in range(len(order) + 1)]

    def file(scope: Collection[int]) -> None:
        buckets[min((places.get(variable, len(order)) for variable in scope), default=-1)].update(scope)

    for scope in problem.scopes:
        file(scope)
    for variable, bucket in zip(order, buckets, strict=False):
        if _entries(problem, bucket) > MOST_UPWARD_ENTRIES:
            return False
        file(bucket - {variable})
    return True
