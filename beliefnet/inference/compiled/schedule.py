"""A contraction tree as a list of steps: forward for the total, then in reverse for its derivatives.

The total is linear in each variable's weights, so weights times derivative is that variable's marginal
(Darwiche 2003). All marginals together cost about twice the forward pass.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from beliefnet.inference.compiled.case_kernels import CaseKernel
from beliefnet.inference.compiled.kernels import Algebra, StepFunction, kernel_for
from beliefnet.inference.compiled.problem import CASE, Problem
from beliefnet.inference.compiled.tree import Tree
from beliefnet.inference.factors import Scope, align
from beliefnet.model.tables import Array


class Step(NamedTuple):
    """Multiply the tables in two slots, and sum out the variables that the `result` slot's scope lacks."""

    result: int
    left: int
    right: int


class Schedule:
    """Steps over numbered slots, each of which holds one table. The tree's nodes come first, then their derivatives.

    `scopes` has each slot's variables. `total` is the slot of P(kept, evidence), and `derivatives` has the slot of the
    total's derivative for each variable that one is wanted for. `by_slot` has those by other slots too.
    """

    def __init__(self, problem: Problem, tree: Tree, *, by_table: bool = False) -> None:
        """The derivatives are by each target's weights or, with `by_table`, by each variable's table.

        For a batch, derivatives by table are those of the sum of the cases' log totals.
        """
        self._seed = -1 if by_table and CASE in problem.kept else None  # the slot of 1 / total
        self.problem = problem
        self.total = tree.root
        self.memory, self.cost = tree.memory, tree.cost
        rank = _rank if CASE in problem.kept else None
        self.scopes: list[Scope] = problem.scopes + [
            tuple(sorted(scope, key=rank)) for scope in tree.scopes[len(problem.scopes) :]
        ]
        self.steps = [Step(node, *tree.children[node]) for node in tree.steps()]
        leaves = {
            target: problem.weight_leaves[target] for target in problem.targets if target in problem.weight_leaves
        }
        if by_table:
            leaves = {variable: leaf for leaf, variable in enumerate(problem.variables)}
        holders = {} if by_table else self._holders(tree, leaves)
        derivatives = self.by_slot = self._differentiate({*leaves.values(), *holders.values()})
        self.derivatives = {target: derivatives[leaf] for target, leaf in leaves.items()}
        for target, slot in holders.items():
            self.derivatives[target] = len(self.scopes)
            self.steps.append(Step(len(self.scopes), slot, derivatives[slot]))
            self.scopes.append((target, *problem.kept))
        if CASE in problem.kept and leaves and not by_table:  # it saves the forward steps from the target to the root
            target, leaf = leaves.popitem()
            self.total = len(self.scopes)
            self.scopes.append(problem.kept)
            self.steps.append(Step(self.total, leaf, self.derivatives[target]))

    def _holders(self, tree: Tree, weighted: Collection[int]) -> dict[int, int]:
        """Return a small table that holds each target with no weights. It times its derivative gives the marginal."""
        problem = self.problem
        if not (targets := [v for v in problem.targets if v not in weighted and problem.sizes[v] > 1]):
            return {}
        holders = dict(zip(problem.variables, range(len(problem.variables)), strict=True))
        for node in sorted(tree.children, key=tree.entries.__getitem__, reverse=True):  # these have derivatives anyway
            holders.update(dict.fromkeys(tree.scopes[node], node))
        return {target: holders[target] for target in targets}

    def _differentiate(self, wanted: set[int]) -> dict[int, int]:
        """Add the reverse steps that lead to the wanted slots, and return where their derivatives are."""
        forward, scopes, kept = self.steps[:], self.scopes, set(self.problem.kept)
        for result, left, right in forward:
            if left in wanted or right in wanted:
                wanted.add(result)
        derivatives: dict[int, int] = {}
        if self._seed is not None:
            self._seed = derivatives[self.total] = len(scopes)
            self.steps.append(Step(self._seed, self.total, self.total))
            scopes.append(scopes[self.total])
            kept.clear()
        for result, left, right in reversed(forward):
            for own, sibling in ((left, right), (right, left)):
                if own not in wanted:
                    continue
                if result not in derivatives:
                    derivatives[own] = sibling
                    continue
                above = derivatives[result]
                derivatives[own] = len(scopes)
                self.steps.append(Step(len(scopes), above, sibling))
                if kept:
                    outside = kept.intersection(scopes[above] + scopes[sibling])
                    scopes.append(tuple(sorted(outside.union(set(scopes[own]) - kept), key=_rank)))
                else:
                    scopes.append(scopes[own])
        return derivatives

    def kernel(self, step: Step) -> StepFunction:
        if step.result == self._seed:
            return lambda total, _, plus: 1 / total if plus is None else -total
        scopes = self.scopes
        make = CaseKernel if CASE in scopes[step.result] else kernel_for
        return make(scopes[step.left], scopes[step.right], scopes[step.result], self.problem.sizes)

    @cached_property
    def _program(self) -> list[tuple[StepFunction, int, int, int, list[int]]]:
        """Each step with its kernel, and the slots that no later step needs."""
        needed = {self.total, *self.derivatives.values()}
        program = []
        for step in reversed(self.steps):
            if step.result not in needed:
                continue
            spent = [slot for slot in {step.left, step.right} if slot not in needed]
            needed.update(spent)
            program.append((self.kernel(step), *step, spent))
        return program[::-1]

    def leaves(self, weights: Mapping[int, Array], algebra: Algebra, tables: Sequence[Array] = ()) -> list[Any]:
        """Return a value for each slot, with the tables and weights filled in. Missing weights are 1."""
        problem = self.problem
        values: list[Any] = [*tables, *problem.tables[len(tables) :]]
        for variable in problem.weight_leaves:
            given = weights[variable] if variable in weights else np.ones(problem.factors.sizes[variable])
            values.append(given[problem.cut[variable], ...])
        return [*map(algebra.encode, values), *[None] * (len(self.scopes) - len(values))]

    def run(self, weights: Mapping[int, Array], algebra: Algebra, tables: Sequence[Array] = ()) -> list[Any]:
        """Return the slots' values, of which the total and the targets' derivatives are sure to be kept."""
        values = self.leaves(weights, algebra, tables)
        plus = algebra.plus
        for kernel, result, left, right, spent in self._program:
            values[result] = kernel(values[left], values[right], plus)
            for slot in spent:
                values[slot] = None
        return values

    def collect(
        self,
        read: Callable[[int], np.ndarray],
        out: np.ndarray,
        starts: Mapping[int, int] | list[int],
        zero: float,
    ) -> None:
        """Write each target's derivative into its rows of `out`, and the total into the last row.

        `out` has shape (states + 1, *kept). `read` gives a slot's value, `starts` each target's first row, and `zero`
        the value for states outside the windows.
        """
        problem, kept = self.problem, self.problem.kept
        kept_windows: tuple[Any, ...] = tuple(problem.windows.get(variable, slice(None)) for variable in kept)
        total = align(read(self.total), self.scopes[self.total], kept)
        out[-1] = zero
        out[(-1, *kept_windows)] = total
        for target in problem.targets:
            rows = out[starts[target] : starts[target] + problem.factors.sizes[target]]
            rows[:] = zero
            slot = self.derivatives.get(target)
            found = total if slot is None else align(read(slot), self.scopes[slot], (target, *kept))
            rows[(problem.windows[target], *kept_windows)] = found


def _rank(variable: int) -> int:
    """Order the axes alike in all tables, with the cases last."""
    return variable % (1 << 60)
