"""A schedule compiled for many runs with changing evidence.

A small step costs NumPy far less to do than to start. So all small steps at one depth are taken apart into their terms,
less those that are always zero or that nothing reads, and are done together over one flat buffer (`sums_of_products`).
Large steps stay with their kernels, and shrink to the observed state of each variable that has one.
"""

import math
from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefnet.inference.compiled.kernels import PLAIN, StepFunction
from beliefnet.inference.compiled.schedule import Schedule, Step
from beliefnet.inference.compiled.sums_of_products import (
    Calls,
    Gather,
    Positions,
    Terms,
    blocks_of,
    calls_for,
    gathers_of,
)
from beliefnet.inference.engine import Findings
from beliefnet.inference.factors import Scope, align
from beliefnet.inference.limits import memory_limit
from beliefnet.model.tables import Array

Mask = NDArray[np.bool_]

MOST_FUSED_TERMS = 4000  # which take as long as starting a kernel
MOST_TERMS_SEARCHED = 1_000_000  # for zeros
BYTES_FOR_A_TERM = 200  # while compiling, with room to spare for the tables
ONE, ZERO, NAN = range(3)  # how far past the weights each of these lies in the buffer


class Large(NamedTuple):
    """A step that is too large to fuse, and so is run by its kernel. `spent` are the slots that it last uses."""

    kernel: StepFunction
    result: int
    left: int
    right: int
    loads: list[tuple[int, np.ndarray]]  # inputs that no large step has left ready: constants, or positions
    store: slice | None  # where its result goes, if a fused step or the answer needs it
    spent: list[int]


class Level(NamedTuple):
    gathers: list[Gather]
    large: list[Large]


class Workspace(NamedTuple):
    """A buffer, with the calls that fill it. One run at a time has it."""

    buffer: Array
    weights: Array
    by_node: list[Array]
    levels: list[tuple[Calls, list[Large]]]


class Compiler:
    """Numbers every entry that a fused step touches, finds those that matter, and gives them places in the buffer.

    Numbers and places alike begin with all nodes' weights end to end, and then a one, a zero and a NaN.
    """

    def __init__(self, schedule: Schedule) -> None:
        self._schedule, self._problem = schedule, schedule.problem
        factors = schedule.problem.factors
        self._states = factors.offsets[-1]
        self._constants: dict[int, Array] = {}
        self._starts = {
            leaf: factors.offsets[variable] + self._problem.windows[variable].start
            for variable, leaf in self._problem.weight_leaves.items()
        }
        self._count = self._states + 3
        fused, large = self._divide()
        answers = {schedule.total, *schedule.derivatives.values()}
        self._buffered = answers.union(*(step[1:] for steps in fused.values() for step, _ in steps))
        constants = sorted(self._buffered.intersection(self._constants))
        stored = [step.result for steps in large.values() for step in steps if step.result in self._buffered]
        for slot in [*constants, *stored, *(step.result for steps in fused.values() for step, _ in steps)]:
            self._starts[slot], self._count = self._count, self._count + math.prod(self._shape(slot))
        rows = self._states + 1 if self._problem.targets else 1
        answer = np.full((rows, *(factors.sizes[variable] for variable in self._problem.kept)), self._states + NAN)
        schedule.collect(self._numbers, answer, factors.offsets, self._states + ZERO)
        levels = [(self._terms(fused[depth]), large[depth]) for depth in sorted({*fused, *large})]
        self._used = np.zeros(self._count, dtype=bool)
        self._used[answer] = True
        levels = self._without_unused(levels)

        self._places = np.full(self._count, self._states + ZERO)
        self._places[: self._states + 3] = np.arange(self._states + 3)
        self.start = self._place_constants(constants)
        self.length = len(self.start)
        self._ready: set[int] = set()
        self.levels = [Level(self._fuse(terms), list(map(self._large, steps))) for terms, steps in levels]
        self.answer = self._places[answer]
        self._note_last_uses()

    def _divide(self) -> tuple[dict[int, list[tuple[Step, Terms]]], dict[int, list[Step]]]:
        """Sort the steps that evidence bears on by depth: fused ones, with their terms, and large ones."""
        depths = dict.fromkeys(self._problem.weight_leaves.values(), 0)
        for result, left, right in self._schedule.steps:
            if left in depths or right in depths:
                depths[result] = 1 + max(depths.get(left, 0), depths.get(right, 0))
        live, allowed = self._live_entries(depths), memory_limit() / BYTES_FOR_A_TERM
        fused: dict[int, list[tuple[Step, Terms]]] = defaultdict(list)
        large: dict[int, list[Step]] = defaultdict(list)
        for step in self._schedule.steps:
            if step.result in depths and (terms := self._terms_if_few(step, live, allowed)):
                fused[depths[step.result]].append((step, terms))
                allowed -= len(terms.result)
            elif step.result in depths:
                large[depths[step.result]].append(step)
        return fused, large

    def _live_entries(self, varying: Collection[int]) -> list[Mask]:
        """Run with no evidence, keep the constant tables, and return which entries of each slot can matter.

        Evidence only scales terms down, so what is zero now is always zero. An entry does not matter either if the
        total's derivative by it is zero, nor a derivative if its entry is.
        """
        schedule = self._schedule
        values = schedule.leaves({}, PLAIN)
        for step in schedule.steps:
            values[step.result] = schedule.kernel(step)(values[step.left], values[step.right], None)
        self._constants = {slot: value for slot, value in enumerate(values) if slot not in varying}
        live = [np.not_equal(value, 0) for value in values]
        for slot, derivative in schedule.by_slot.items():
            if schedule.scopes[slot] == schedule.scopes[derivative]:
                live[slot] = live[derivative] = live[slot] & live[derivative]
        return live

    def _terms_if_few(self, step: Step, live: list[Mask], allowed: float) -> Terms | None:
        """Return a step's terms that matter, as indexes into its tables, if they are quicker than its kernel."""
        scopes, sizes = self._schedule.scopes, self._problem.sizes
        union = tuple(dict.fromkeys(scopes[step.result] + scopes[step.left] + scopes[step.right]))
        if (all_terms := math.prod(map(sizes.__getitem__, union))) > MOST_TERMS_SEARCHED:
            return None
        result, left, right = (align(live[slot], scopes[slot], union) for slot in step)
        matters = result & left & right
        kernel_time = MOST_FUSED_TERMS + (result.size + left.size + right.size) // 2 + all_terms // 8  # in fused terms
        if np.count_nonzero(matters) > min(kernel_time, allowed):
            return None
        states = dict(zip(union, np.unravel_index(np.flatnonzero(matters), matters.shape or 1), strict=False))
        nowhere = np.zeros(np.count_nonzero(matters), dtype=np.intp)
        return Terms(
            *(
                np.ravel_multi_index([states[v] for v in scopes[slot]], live[slot].shape) if scopes[slot] else nowhere
                for slot in (step.left, step.right, step.result)
            )
        )

    def _shape(self, slot: int) -> list[int]:
        return list(map(self._problem.sizes.__getitem__, self._schedule.scopes[slot]))

    def _numbers(self, slot: int) -> Positions:
        shape = self._shape(slot)
        return np.arange(self._starts[slot], self._starts[slot] + math.prod(shape)).reshape(shape)

    def _terms(self, steps: list[tuple[Step, Terms]]) -> Terms:
        starts, nothing = self._starts, [np.empty(0, dtype=np.intp)]
        return Terms(
            np.concatenate(nothing + [terms.left + starts[step.left] for step, terms in steps]),
            np.concatenate(nothing + [terms.right + starts[step.right] for step, terms in steps]),
            np.concatenate(nothing + [terms.result + starts[step.result] for step, terms in steps]),
        )

    def _without_unused(self, levels: list[tuple[Terms, list[Step]]]) -> list[tuple[Terms, list[Step]]]:
        """Walk back from the answer, dropping terms that nothing reads."""
        used, kept = self._used, []
        for terms, steps in reversed(levels):
            for slot in {slot for step in steps for slot in step[1:]}.intersection(self._starts):
                used[self._numbers(slot)] = True
            terms = terms.where(used[terms.result])
            used[terms.left] = used[terms.right] = True
            kept.append((terms, steps))
        return kept[::-1]

    def _place_constants(self, slots: list[int]) -> Array:
        """Return how the buffer opens. Each different number is there once, which helps the processor's cache."""
        first = self._states + 3
        values = np.concatenate([np.empty(0), *(self._constants[slot].ravel() for slot in slots)])
        distinct, places = np.unique(values, return_inverse=True)
        self._places[first : first + len(values)] = np.where(values == 1, self._states + ONE, first + places)
        return np.concatenate([np.ones(self._states + 1), [0.0, np.nan], distinct])

    def _fuse(self, terms: Terms) -> list[Gather]:
        places, one = self._places, self._states + ONE
        terms = Terms(places[terms.left], places[terms.right], terms.result)
        # A sum whose one term is something times 1 needs no place of its own. Gates and other rules have many.
        is_first = np.diff(terms.result, prepend=-1, append=-1) != 0
        is_copy = is_first[:-1] & is_first[1:] & ((terms.left == one) | (terms.right == one))
        places[terms.result[is_copy]] = (terms.left + terms.right - one)[is_copy]
        if is_copy.all():
            return []
        blocks, results, new_places = blocks_of(terms.where(~is_copy), self.length, self._states + ZERO)
        places[results] = new_places
        self.length += len(results)
        return gathers_of(blocks)

    def _large(self, step: Step) -> Large:
        loads = [
            (slot, self._constants[slot] if slot in self._constants else self._places[self._numbers(slot)])
            for slot in {step.left, step.right} - self._ready
        ]
        self._ready.update(step)
        store = None
        if step.result in self._buffered:
            numbers = self._numbers(step.result).ravel()
            store = slice(self.length, self.length + len(numbers))
            self._places[numbers], self.length = np.arange(store.start, store.stop), store.stop
        return Large(self._schedule.kernel(step), *step, loads, store, [])

    def _note_last_uses(self) -> None:
        needed: set[int] = set()
        for step in reversed([step for level in self.levels for step in level.large]):
            step.spent.extend({step.result, step.left, step.right} - needed)
            needed.update((step.left, step.right))


class Circuit:
    """An arithmetic circuit (Darwiche 2003) for a schedule in which every node that can be observed takes weights."""

    def __init__(self, schedule: Schedule) -> None:
        self.memory, self.cost = schedule.memory, schedule.cost
        self._problem, self._scopes = schedule.problem, schedule.scopes
        compiled = Compiler(schedule)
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
        scopes, sizes, cut = self._scopes, self._problem.sizes, cuts.__getitem__
        for kernel, result, left, right, loads, store, spent in steps:
            for slot, source in loads:
                part = source[(*map(cut, scopes[slot]), ...)]
                values[slot] = part if source.dtype.kind == "f" else buffer.take(part, mode="wrap")
            made = values[result] = kernel(values[left], values[right], None)
            if store:
                whole = buffer[store]
                if made.size < whole.size:
                    whole.fill(0)
                whole.reshape([sizes[variable] for variable in scopes[result]])[(*map(cut, scopes[result]), ...)] = made
            for done in spent:
                del values[done]

    def _cut(self, findings: Findings, retracted: Collection[int]) -> dict[int, slice]:
        """Return for each variable the part of its window that the large steps have to cover."""
        cuts = dict.fromkeys(self._problem.sizes, slice(None))
        for finding in findings:
            if finding.state is not None and finding.variable not in retracted:
                state = finding.state - self._problem.windows[finding.variable].start
                possible = 0 <= state < self._problem.sizes[finding.variable]  # if not, its weights make the total 0
                cuts[finding.variable] = slice(state, state + 1) if possible else slice(0, 1)
        return cuts
