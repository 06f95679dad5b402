"""Taking a schedule's small or sparse steps apart into terms, and finding those that can matter."""

import math
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefnet.inference.compiled.kernels import PLAIN, StepFunction
from beliefnet.inference.compiled.schedule import Schedule, Step
from beliefnet.inference.compiled.sums_of_products import (
    Gather,
    Positions,
    Terms,
    blocks_of,
    gathers_of,
)
from beliefnet.inference.factors import align
from beliefnet.inference.limits import memory_limit
from beliefnet.model.tables import Array

Mask = NDArray[np.bool_]

# A kernel's time, in fused terms: to start, for each entry of its tables, and for each of its own terms.
START, ENTRY, TERM = 3000, 0.15, 0.03
MOST_TERMS_SEARCHED = 1_000_000  # for zeros
BYTES_FOR_A_TERM = 200  # while compiling, with room to spare for the tables
ONE, ZERO, NAN = range(3)  # how far past the weights each of these lies in the buffer


class Place(NamedTuple):
    """Where a table lies in the buffer."""

    span: slice
    shape: list[int]


class Large(NamedTuple):
    """A step that is too large to fuse, and so is run by its kernel. `spent` are the slots that it last uses."""

    kernel: StepFunction
    result: int
    left: int
    right: int
    loads: list[tuple[int, np.ndarray]]  # inputs that no large step has left ready: constants, or positions
    store: Place | None  # where its result goes, if a fused step or the answer needs it
    spent: list[int]


class Level(NamedTuple):
    gathers: list[Gather]
    large: list[Large]


class FusedSchedule:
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
        kernel_time = START + ENTRY * (result.size + left.size + right.size) + TERM * all_terms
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
            store = Place(slice(self.length, self.length + len(numbers)), self._shape(step.result))
            self._places[numbers], self.length = np.arange(self.length, store.span.stop), store.span.stop
        return Large(self._schedule.kernel(step), *step, loads, store, [])

    def _note_last_uses(self) -> None:
        needed: set[int] = set()
        for step in reversed([step for level in self.levels for step in level.large]):
            step.spent.extend({step.result, step.left, step.right} - needed)
            needed.update((step.left, step.right))
