"""Binary contraction trees: which two tables to multiply next, summing out what no other table holds.

A tree is built from an elimination order and improved by rotations, as in Kalachev, Panteleev and Yung's
annealing of tensor-network contractions. Whole cliques are never built.
"""

import copy
import heapq
import math
import random
from collections.abc import Collection, Iterable, Mapping, Sequence

from beliefnet.inference.compiled.ordering import Heuristic, elimination_order
from beliefnet.inference.compiled.problem import CASE, Problem
from beliefnet.inference.factors import Scope
from beliefnet.model.errors import TooLargeError

Variables = frozenset[int]

# Rough nanoseconds for a step, forward and in reverse. Only their ratios matter.
SMALL_TERM, LARGE_STEP, LARGE_TERM, LARGE_ENTRY, LEVEL = 5.0, 9000.0, 0.5, 8.0, 300.0
PLANNING_PER_LEAF = 15_000.0
HEAT = 0.3  # early in annealing, a rotation that costs this share more is often taken


class Tree:
    """A contraction tree. Its nodes are numbered, leaves first; an inner node is the product of its two `children`.

    By node, `scopes` has the variables that are left, `entries` the size of that table, `costs` the estimated
    nanoseconds of the step, and `heights` the steps below it.
    """

    def __init__(
        self, leaves: Sequence[Scope], sizes: Mapping[int, int], kept: Collection[int], order: Iterable[int]
    ) -> None:
        self._size_of = sizes.__getitem__
        self._batched = CASE in kept
        self.scopes: list[Variables] = list(map(frozenset, leaves))
        self.entries = list(map(self._count, self.scopes))
        self.heights = [0] * len(leaves)
        self.children: dict[int, tuple[int, int]] = {}
        self.costs = [0.0] * len(leaves)
        holders: dict[int, set[int]] = {variable: {-1} for variable in kept}  # so never without a holder
        for leaf, scope in enumerate(leaves):
            for variable in scope:
                holders.setdefault(variable, set()).add(leaf)
        unused = set(range(len(leaves)))
        for variable in order:
            if holders[variable]:
                self._merge(holders[variable], holders, unused)
        self.root = self._merge(unused, holders, unused)

    def _merge(self, nodes: set[int], holders: dict[int, set[int]], unused: set[int]) -> int:
        """Multiply the nodes into one, smallest first. `holders` has the unused nodes with each variable."""
        scopes, entries, heights = self.scopes, self.entries, self.heights
        heap = sorted([(entries[node], heights[node], node) for node in nodes])
        while len(heap) > 1:
            pair = left, right = heapq.heappop(heap)[2], heapq.heappop(heap)[2]
            node, scope = len(scopes), []
            for variable in scopes[left] | scopes[right]:
                others = holders[variable]
                others.difference_update(pair)
                if others:
                    others.add(node)
                    scope.append(variable)
            unused.difference_update(pair)
            unused.add(node)
            self.children[node] = pair
            scopes.append(frozenset(scope))
            entries.append(self._count(scope))
            heights.append(1 + max(heights[left], heights[right]))
            self.costs.append(self._cost(scopes[left], scopes[right], entries[node]))
            heapq.heappush(heap, (entries[node], heights[node], node))
        return heap[0][2]

    def _count(self, scope: Iterable[int]) -> int:
        return math.prod(map(self._size_of, scope))

    def _cost(self, left: Variables, right: Variables, entries: int) -> float:
        """Estimate the time of multiplying two tables into one with this many entries."""
        terms = self._count(left | right)
        if self._batched:  # BLAS takes a step only if the cases lie along one of its tables, not both
            return terms * (1.0 if CASE in left and CASE in right else 0.2) + entries
        return min(SMALL_TERM * terms, LARGE_STEP + LARGE_TERM * terms + LARGE_ENTRY * entries)

    @property
    def cost(self) -> float:
        return sum(self.costs)

    @property
    def memory(self) -> int:
        """The bytes that a run holds at its peak: every forward table, and a few copies of the largest."""
        return 8 * (sum(self.entries) + 4 * max(self.entries))

    def steps(self) -> list[int]:
        """Return the inner nodes, children before parents."""
        found = [self.root] if self.children else []
        for node in found:
            found.extend(child for child in self.children[node] if child in self.children)
        return found[::-1]

    def improve(self, sweeps: int, *, heat: float = 0.0, least_cost: float = 0.0) -> None:
        """Try rotations at each step that costs enough. With heat, early sweeps also accept worse ones."""
        rng = random.Random(0)
        costs = self.costs
        for sweep in range(sweeps):
            temperature = heat * max(0.0, 1 - 1.25 * sweep / sweeps)
            for node in self.steps():
                left, right = self.children[node]
                if costs[node] + costs[left] + costs[right] >= least_cost:
                    self._rotate(node, math.exp(temperature * rng.expovariate(1)))
                self.heights[node] = 1 + max(map(self.heights.__getitem__, self.children[node]))

    def _rotate(self, node: int, tolerance: float) -> None:
        """Swap a child with one of its sibling's children, if the best such swap is within tolerance."""
        scopes, costs, heights = self.scopes, self.costs, self.heights
        level = 0.0 if self._batched else LEVEL
        best, best_ratio = None, tolerance
        left, right = self.children[node]
        for inner, uncle in ((left, right), (right, left)):
            if inner not in self.children:
                continue
            before = costs[node] + costs[inner]
            height = max(heights[inner], heights[uncle])
            first, second = self.children[inner]
            for stays, rises in ((first, second), (second, first)):
                scope = (scopes[stays] | scopes[uncle]) & (scopes[rises] | scopes[node])
                entries = self._count(scope)
                below = self._cost(scopes[stays], scopes[uncle], entries)
                above = self._cost(scope, scopes[rises], self.entries[node])
                taller = max(heights[stays] + 1, heights[uncle] + 1, heights[rises]) - height
                ratio = (below + above + level * taller) / before
                if ratio < best_ratio:
                    best, best_ratio = (inner, stays, uncle, rises, scope, entries, below, above), ratio
        if best:
            (
                inner,
                stays,
                uncle,
                rises,
                scopes[best[0]],
                self.entries[best[0]],
                costs[best[0]],
                costs[node],
            ) = best
            self.children[inner], self.children[node] = (stays, uncle), (inner, rises)
            heights[inner] = 1 + max(heights[stays], heights[uncle])


def greedy_tree(
    problem: Problem, heuristic: Heuristic, last: Collection[int] = (), rng: random.Random | None = None
) -> Tree:
    order = elimination_order(problem.scopes, problem.sizes, problem.kept, heuristic, last=last, rng=rng)
    return Tree(problem.scopes, problem.sizes, problem.kept, order)


def plan(problem: Problem, runs: float = 1, last: Collection[int] = ()) -> Tree:
    """Find a tree, looking harder the more time it could save over this many runs.

    Variables in `last` are eliminated after all others. Effort is counted, not timed, so plans repeat.
    """
    one_try = PLANNING_PER_LEAF * len(problem.scopes)
    rng = random.Random(0)
    tries: list[tuple[Heuristic, random.Random | None]] = [
        ("weight", None),
        ("fill", None),
        ("weighted fill", None),
    ]
    tries += [("fill", rng), ("weighted fill", rng), ("weight", rng)] * 2
    trees: list[Tree] = []
    for number, (heuristic, jitter) in enumerate(tries):
        if trees and runs * min(tree.cost for tree in trees) < one_try * (4 + 22 * (number - 1)):
            break
        try:
            trees.append(greedy_tree(problem, heuristic, last, jitter))
        except TooLargeError:
            if number >= 1 and not trees:
                raise
    if last:  # a rotation could take one of those variables out too early
        return min(trees, key=lambda tree: tree.cost)
    # A batch's cost is spread over all its steps, so in a large tree none has much of a share.
    shares = max(300, len(problem.scopes)) if CASE in problem.kept else 300
    for tree in trees:
        if runs * tree.cost > 4 * one_try:
            tree.improve(3, least_cost=tree.cost / shares)
    best = min(trees, key=lambda tree: tree.cost)
    if (sweeps := min(100, int(runs * best.cost / 20e6 * 300 / shares))) >= 10:
        annealed = copy.copy(best)
        vars(annealed).update({name: copy.copy(value) for name, value in vars(best).items()})
        annealed.improve(sweeps, heat=HEAT, least_cost=best.cost / shares)
        best = min(best, annealed, key=lambda tree: tree.cost)
    if runs > 1 and CASE not in problem.kept:
        height = math.inf
        while best.heights[best.root] < height:  # a circuit pays for each level
            height = best.heights[best.root]
            best.improve(1)
    return best
