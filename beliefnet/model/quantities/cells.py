"""Working a definition out over cells: each a combination of its inputs' slices and its other parents' states.

Within a cell the inputs are spread evenly and a formula is nearly straight, so its values have a trapezoid's shape.
"""

import itertools
import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from beliefnet.model.formulas.distributions import FAMILIES
from beliefnet.model.formulas.evaluation import StateCodes, evaluate
from beliefnet.model.formulas.syntax import Formula
from beliefnet.model.quantities import tails
from beliefnet.model.quantities.expressions import ROUNDINGS, Expression
from beliefnet.model.quantities.grids import Grid, on_lattice
from beliefnet.model.states import States

Array = np.ndarray[Any, Any]  # of numbers, or of positions
INSIDE = 1e-9  # of a slice's width: its ends are taken just inside, where log(0) and 1 / 0 have values
ENTRIES_AT_ONCE, MOST_SAMPLED, MOST_DENOMINATOR = 1_000_000, 96, 1000
NARROW_NOISE = 1.5  # standard deviations in a cell's width, past which the cell's middle cannot stand for it


class Context(NamedTuple):
    """A parent that is not a quantity. A comparison has no `states`: it is 0 or 1."""

    states: States | None
    chances: Array


class Cells:
    """Arrays over the cells are flat. `rows` has each one's row of the table, and `shares` its part in that row."""

    def __init__(self, source: Formula, context: Mapping[str, Context], inputs: Mapping[str, Grid], fixed: Any) -> None:
        self._source, self._inputs, self._values = source, inputs, dict(fixed)
        self.table_shape = (*(len(each.chances) for each in context.values()), *map(len, inputs.values()))
        self._shape = (*self.table_shape[: len(context)], *(len(grid.lows) for grid in inputs.values()))
        axes = np.ix_(*map(range, self._shape))
        self._axes = dict(zip(inputs, axes[len(context) :], strict=True))
        for (name, parent), codes in zip(context.items(), axes, strict=False):
            self._values[name] = StateCodes(codes, parent.states) if parent.states else codes.astype(float)
        places = [*axes[: len(context)], *(self._axes[name] // grid.slices for name, grid in inputs.items())]
        strides = [math.prod(self.table_shape[axis + 1 :]) for axis in range(len(places))]
        self.rows = self.flat(sum(place * stride for place, stride in zip(places, strides, strict=True)))
        self.shares = self.flat(math.prod(grid.shares.ravel()[self._axes[name]] for name, grid in inputs.items()) * 1.0)
        chances = [*(each.chances for each in context.values()), *(grid.chances for grid in inputs.values())]
        self.chances = self.shares * np.ravel(reduce(np.multiply.outer, chances, np.ones(())))[self.rows]

    def flat(self, values: Any) -> Array:
        return np.broadcast_to(values, self._shape).ravel()

    def at(self, part: Expression, places: tuple[float, ...] | None = None, own: States | None = None) -> Any:
        """Return a part's values at these shares of each input's slice, or in the middle. They are not yet flat."""
        values = dict(self._values)
        for (name, grid), place in zip(self._inputs.items(), places or itertools.repeat(0.5), strict=False):
            values[name] = (grid.lows + place * (grid.highs - grid.lows))[self._axes[name]]
        return evaluate(part.formula(self._source), values, own=own)

    def are_counts(self, part: Expression) -> bool:
        """Say whether a part has inputs, and all of them take whole numbers only."""
        grids = [self._inputs[name] for name in part.names if name in self._inputs]
        return bool(grids) and all(grid.per_unit == 1 for grid in grids)

    def denominator(self, part: Expression, scale: Any) -> float:
        """Return the least number that makes a part on lattices whole, once it is scaled. If none does, infinity."""
        grids = {name: self._inputs[name] for name in part.names if name in self._inputs}
        if not all(grid.per_unit for grid in grids.values()):
            return math.inf
        firsts = {name: on_lattice(grid.lows, grid.per_unit, np.ceil)[self._axes[name]] for name, grid in grids.items()}
        values = np.unique(scale * evaluate(part.formula(self._source), self._values | firsts) % 1)
        least, values = 1, values[np.isfinite(values)]
        while len(left := values[np.abs(values * least - np.round(values * least)) > 1e-9 * least]):
            more = math.lcm(least, Fraction(left[0]).limit_denominator(MOST_DENOMINATOR).denominator)
            if not least < more <= MOST_DENOMINATOR:
                return math.inf
            least = more
        return least

    @property
    def corners(self) -> list[tuple[float, ...]]:
        return list(itertools.product((INSIDE, 1 - INSIDE), repeat=len(self._inputs)))

    def by_row(self, values: Array) -> Array:
        return np.bincount(self.rows, self.shares * values, math.prod(self.table_shape)).reshape(self.table_shape)


class Trapezoids(NamedTuple):
    """For each cell, a sum of two even spreads. `ramp` is the narrower one's share of the whole width."""

    low: Array
    high: Array
    ramp: Array

    @classmethod
    def through(cls, corners: list[Array], middle: Array) -> "Trapezoids":
        count = int(math.log2(len(corners)))
        cube = np.reshape(corners, (*[2] * count, -1))
        slopes = np.abs(
            [np.diff(cube, axis=axis).sum(axis=tuple(range(count))) for axis in range(count)] or [0 * middle]
        )
        widest = slopes.max(axis=0)
        rest = np.minimum(np.sqrt(np.maximum(((slopes / widest) ** 2).sum(axis=0) - 1, 0)), 1)
        ramp = np.nan_to_num(rest / (1 + rest))
        return cls(reduce(np.minimum, corners, middle), reduce(np.maximum, corners, middle), ramp)

    @classmethod
    def of(cls, cells: Cells, part: Expression) -> "Trapezoids":
        return cls.through([cells.flat(cells.at(part, place)) for place in cells.corners], cells.flat(cells.at(part)))

    def taken(self, which: Any) -> "Trapezoids":
        return Trapezoids(self.low[which], self.high[which], self.ramp[which])

    def below(self, x: Any) -> Array:
        """Return each one's chance of being below x."""
        share = np.nan_to_num((x - self.low) / (self.high - self.low)).clip(0, 1)
        nearer, ramp = np.minimum(share, 1 - share), np.maximum(self.ramp, 1e-300)
        tail = np.where(nearer < ramp, nearer**2 / (2 * ramp), nearer - ramp / 2) / (1 - ramp)
        return np.asarray(np.where(share < 0.5, tail, 1 - tail))

    def over(self, edges: Array) -> tuple[Array, Array, Array]:
        """Return, for each overlap of a trapezoid and an interval, their positions and the chance in it."""
        inner = edges[1:-1]
        first = inner.searchsorted(self.low, "right")
        counts = np.maximum(inner.searchsorted(self.high), first) - first + 1
        which, ends = np.repeat(np.arange(len(first)), counts), counts.cumsum()
        places = np.arange(len(which)) + (first - ends + counts)[which]
        below = self.taken(which).below(edges[places + 1])
        below[ends - 1] = 1
        before = np.roll(below, 1)
        before[ends - counts] = 0
        return which, places, np.maximum(below - before, 0)


class Sample(NamedTuple):
    """Weighted values that stand for a quantity while its cuts are placed. An exact one has a chance of its own."""

    values: Array
    weights: Array
    is_exact: Any
    ends: tuple[float, float]


def pooled(samples: list[Sample]) -> Sample:
    values, weights, are_exact, ends = zip(*samples, strict=True)
    lows, highs = zip(*ends, strict=True)
    return Sample(np.concatenate(values), np.concatenate(weights), np.concatenate(are_exact), (min(lows), max(highs)))


class Branch:
    """The `chosen` cells, in which one expression with no distribution gives a quantity, or else is `undefined`."""

    def __init__(self, cells: Cells, part: Expression, chosen: Any) -> None:
        self.cells, self.part = cells, part
        is_defined = self._work_out()
        self.undefined, self.which = chosen & ~is_defined, np.flatnonzero(chosen & is_defined & (cells.shares > 0))

    def _work_out(self) -> Any:
        self._trapezoids = Trapezoids.of(self.cells, self.part)
        return np.isfinite(self._trapezoids.low + self._trapezoids.high)

    def sample(self, reach: float) -> Sample:
        low, high, _ = self._trapezoids.taken(self.which)
        return Sample((low + high) / 2, self.cells.chances[self.which], low == high, (low.min(), high.max()))

    def add_to(self, grid: Grid, table: Array, fine_chances: Array) -> None:
        """Add to the flat table [row][interval], and to the chance of each slice."""
        self._add_trapezoids(self._trapezoids.taken(self.which), self.which, 1.0, grid, table, fine_chances)

    def _add_trapezoids(self, own: Trapezoids, cells: Array, part: Any, grid: Grid, table: Array, fine: Array) -> None:
        which, places, chances = own.over(grid.fine_edges)
        shares, forward = ((each[cells] * part)[which] for each in (self.cells.shares, self.cells.chances))
        entries = self.cells.rows[cells][which] * len(grid) + places // grid.slices
        table += np.bincount(entries, chances * shares, table.size).reshape(table.shape)
        fine += np.bincount(places, chances * forward, len(fine))


class RoundedBranch(Branch):
    """The cells in which a rounding gives a quantity. Each spread is moved to have the results for nearest numbers."""

    def _work_out(self) -> Any:
        cells, (argument, *digits) = self.cells, self.part.operands
        (low, high, ramp), scale = Trapezoids.of(cells, argument), 10.0 ** cells.at(digits[0]) if digits else 1.0
        # A run of counts is spread from half a count below it, and ties must fall on the right side of an edge.
        parts = cells.denominator(argument, scale)
        from_zero = np.sign(low + high) * (parts % 2 == 0) / parts
        shifts = {"floor": 1 / parts - 1, "ceil": 1 - 1 / parts, "round": from_zero}
        shift, exact = shifts[self.part.operation] / 2 / cells.flat(scale), cells.flat(cells.at(self.part))
        moved = [np.where(low == high, exact, end + shift) for end in (low, high)]
        self._trapezoids = Trapezoids(moved[0], moved[1], ramp)
        return np.isfinite(low + high + exact)


class RandomBranch(Branch):
    """The cells in which one distribution gives a quantity."""

    def _work_out(self) -> Any:
        self.family = self.part.operation
        self._arguments = self._arguments_at(None)
        are_finite = reduce(np.logical_and, map(np.isfinite, self._arguments))
        return self._of_each_cell(FAMILIES[self.family].allows(*self._arguments) & are_finite)

    def _of_each_cell(self, values: Any) -> Array:
        return np.broadcast_to(values, self.cells.rows.shape)

    def _arguments_at(self, place: tuple[float, ...] | None) -> list[Any]:
        found = [self.cells.at(each, place) for each in self.part.operands]
        if self.family == "binomial" and place is None and self.cells.are_counts(self.part.operands[0]):
            found[0] = np.round(found[0])  # the middle of a run of whole numbers may be a half
        return [self.cells.flat(each) if np.ndim(each) else each for each in found]

    def _columns(self, which: Array) -> list[Any]:
        return [each[which, None] if np.ndim(each) else each for each in self._arguments]

    def sample(self, reach: float) -> Sample:
        """Neighbouring cells are pooled, since quantiles are slow. The extremes of each argument are kept."""
        varying = [each[self.which] for each in self._arguments if np.ndim(each)]
        order = self.which[np.lexsort(varying[::-1])] if varying else self.which
        starts = np.unique(np.linspace(0, len(order) - 1, MOST_SAMPLED).astype(int))
        weights, scores = np.add.reduceat(self.cells.chances[order], starts), np.linspace(-reach - 1, reach + 1, 69)
        arguments = self._columns(order[(starts + np.append(starts[1:], len(order))) // 2])
        values = np.broadcast_to(tails.values_at(self.family, scores, arguments), (len(starts), len(scores)))
        low, high = tails.SHAPES[self.family].support(*self._columns(self.which))
        is_exact = np.repeat(np.ptp(values, axis=1) == 0, len(scores))
        density = np.exp(-(scores**2) / 2)
        return Sample(
            values.ravel(), np.outer(weights, density / density.sum()).ravel(), is_exact, (np.min(low), np.max(high))
        )

    @cached_property
    def _smeared(self) -> tuple[Trapezoids, Array]:
        """Where the noise is narrower than a cell, return the trapezoid that stands for it, and its share."""
        mean = FAMILIES[self.family].mean
        if not mean or not any(map(np.ndim, self._arguments)):
            return Trapezoids(*np.zeros((3, len(self.which)))), np.zeros(len(self.which))
        means = [
            self._of_each_cell(mean(*self._arguments_at(place)))[self.which] for place in (*self.cells.corners, None)
        ]
        low, high, ramp = Trapezoids.through(means[:-1], means[-1])
        arguments = self._columns(self.which)
        sd = np.ptp(tails.values_at(self.family, np.array([-1.0, 1.0]), arguments), axis=-1) / 2
        width, noise = high - low, math.sqrt(12) * sd
        share = np.where(sd > 0, np.nan_to_num(width / sd / NARROW_NOISE - 1).clip(0, 0.999), 1.0)
        noise = np.hypot(noise, ramp * width)
        width, ends = width * (1 - ramp), [np.ravel(end) for end in tails.SHAPES[self.family].support(*arguments)]
        middle, half = (low + high) / 2, (width + noise) / 2
        ramp = np.nan_to_num(np.minimum(width, noise) / (2 * half))
        return Trapezoids(np.clip(middle - half, *ends), np.clip(middle + half, *ends), ramp), share

    def add_to(self, grid: Grid, table: Array, fine_chances: Array) -> None:
        trapezoids, share = self._smeared
        if (some := share > 0).any():
            self._add_trapezoids(trapezoids.taken(some), self.which[some], share[some], grid, table, fine_chances)
        order = self.cells.rows[self.which].argsort(kind="stable")
        for part in np.array_split(order, math.ceil(len(order) * len(grid.lows) / ENTRIES_AT_ONCE)):
            which, rest = self.which[part], 1 - share[part]
            chances = tails.chances_between(self.family, grid.fine_edges, self._columns(which))
            chances = np.broadcast_to(chances, (len(which), len(grid.lows)))
            fine_chances += np.einsum("c,cs->s", self.cells.chances[which] * rest, chances)
            by_interval = sum(chances[:, each :: grid.slices] for each in range(grid.slices))
            rows, starts = np.unique(self.cells.rows[which], return_index=True)
            table[rows] += np.add.reduceat(by_interval * (self.cells.shares[which] * rest)[:, None], starts)


def branches_of(cells: Cells, part: Expression, chosen: Any = True) -> Iterator[Branch]:
    if part.operation == "if" and part.has_distribution:
        holds = cells.flat(cells.at(part.operands[0])) != 0
        yield from branches_of(cells, part.operands[1], chosen & holds)
        yield from branches_of(cells, part.operands[2], chosen & ~holds)
    else:
        kind = RandomBranch if part.is_distribution else RoundedBranch if part.operation in ROUNDINGS else Branch
        yield kind(cells, part, chosen)


def chances_that(cells: Cells, comparison: Expression, is_whole: bool) -> Array:
    """Return the chance in each cell that a comparison holds, or NaN where it is undefined."""
    gaps, half = Trapezoids.of(cells, comparison.operands[0].operated("-", comparison.operands[1])), is_whole / 2
    less, at_most = gaps.below(-half), gaps.below(half)
    ways = {"<": less, "<=": at_most, "==": at_most - less}
    ways |= {">=": 1 - less, ">": 1 - at_most, "!=": 1 - ways["=="]}
    chances = np.where(gaps.low == gaps.high, cells.flat(cells.at(comparison)), ways[comparison.operation])
    return np.where(np.isnan(gaps.low + gaps.high), np.nan, chances)
