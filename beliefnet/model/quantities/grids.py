"""The intervals of one quantity, and where to put their ends."""

import functools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from beliefnet.model.interval_names import IntervalName
from beliefnet.model.number_ranges import say_exactly
from beliefnet.model.state_values import Interval
from beliefnet.model.tables import Array

SLICES = 3  # of an interval, whose shares give it a shape
POINT_WIDTH, ROUNDING = 1e-6, 1e-13  # of a single number's interval: as shares of its neighbour's, and of the number
BULK, POSTERIOR_REACH, FAR = 4.0, 6.5, 10.0  # normal scores; a prior is covered far out only for surprising evidence
KNOTS, WIDENING, LUMPED, NARROW = 145, 6, 0.3, 0.1

NARROWEST, NARROWEST_AT_ZERO = (
    1e-7,
    1e-12,
)  # of an interval worth splitting: shares of its number, and of the prior's width


def step_of(per_unit: int) -> float:
    return 1 / per_unit if per_unit else 0.0


def on_lattice(numbers: Any, per_unit: int, way: Callable[[Any], Any] = np.round) -> Any:
    """Round to the numbers that a grid with this `per_unit` takes, which for 0 are all numbers."""
    if not per_unit:
        return numbers
    nearest = np.round(numbers * per_unit) / per_unit
    return np.where(nearest == numbers, nearest, way(numbers * per_unit) / per_unit)[()]


class Grid:
    """`edges` are finite, and the outer intervals take what lies beyond them.

    A reading, or a value that has a chance of its own, gets a very narrow interval: `points` has its number, and NaN
    for other intervals. A quantity on a lattice takes `per_unit` numbers in each unit, as 1 for whole numbers and 10
    for tenths, and has its edges halfway between them. Each interval has slices, from `lows` to `highs`.
    `shares` [interval][slice] and `chances` [interval] come from a forward pass that takes parents to be independent.
    """

    shares: Array
    chances: Array
    exact: Sequence[int] = ()  # the single numbers that have a chance, and not a density
    is_open = False, False  # whether it could go below the first edge, and above the last
    support = -math.inf, math.inf  # its least and greatest value, as far as its inputs' intervals reach
    stops_short = False  # of that support, by more than a sliver

    def __init__(
        self, edges: Array, points: Iterable[float], per_unit: int, slices: int, prior: "Spread | None" = None
    ) -> None:
        self.per_unit, self.slices, is_whole, scale = per_unit, slices, per_unit > 0, per_unit or 1
        self._narrowest = NARROWEST_AT_ZERO * prior.width if prior else 0.0
        if is_whole:  # it is laid out in steps of the lattice
            edges, points = np.floor(edges * scale) + 0.5, [float(round(point * scale)) for point in points]
            prior = Spread(prior.values * scale, prior.scores) if prior else None
        edges, numbers = _with_points(np.unique(edges), points, is_whole)
        fine, lows, highs = _sliced(edges, numbers, is_whole, slices, prior)
        self.edges, self.points, self.fine_edges = edges / scale, numbers / scale, fine / scale
        self.lows, self.highs = lows / scale, highs / scale
        self.middles, self.is_point = (self.edges[1:] + self.edges[:-1]) / 2, ~np.isnan(numbers)

    def __len__(self) -> int:
        return len(self.middles)

    @property
    def can_split(self) -> Any:
        """Say of each interval whether it is too wide to pass for one number."""
        return ~self.is_point & (np.diff(self.edges) > np.maximum(NARROWEST * np.abs(self.middles), self._narrowest))

    def take_shape(self, fine_chances: Array) -> None:
        by_interval = fine_chances.reshape(-1, self.slices)
        self.chances = by_interval.sum(axis=1)
        shapes = np.where(
            self.chances[:, None] > 1e-290, by_interval, np.diff(self.fine_edges).reshape(-1, self.slices)
        )
        totals = shapes.sum(axis=1, keepdims=True)
        self.shares = np.where(totals > 0, shapes / np.where(totals > 0, totals, 1), 1 / self.slices)

    def draw_within(self, places: np.ndarray, rng: np.random.Generator) -> Array:
        """Return a number in each of these intervals."""
        slices = (self.shares.cumsum(axis=1)[places, :-1] < rng.random(len(places))[:, None]).sum(axis=1)
        found = rng.uniform(*(ends[places * self.slices + slices] for ends in (self.lows, self.highs)))
        return np.asarray(on_lattice(found, self.per_unit))

    def intervals(self) -> list[Interval]:
        """Return what the states stand for. A run on a lattice is given by its first and its last."""
        lows = on_lattice(self.edges[:-1].copy(), self.per_unit, np.ceil)
        highs = on_lattice(self.edges[1:].copy(), self.per_unit, np.floor)
        if not self.per_unit:
            highs[:-1] = np.where(self.is_point[1:], self.points[1:], highs[:-1])
            lows[1:] = np.where(self.is_point[:-1], self.points[:-1], lows[1:])
        lows[0], highs[-1] = -math.inf, math.inf
        lows, highs = (np.where(self.is_point, self.points, ends).tolist() for ends in (lows, highs))
        return list(map(Interval.between, lows, highs))

    def names(self, intervals: Sequence[Interval]) -> list[str]:
        @functools.cache  # each end is said up to four times
        def say(end: float) -> str:
            return say_exactly(end) if math.isfinite(end) else ""

        own, step = np.array([(each.low, each.high) for each in intervals]), step_of(self.per_unit)
        ends = np.hstack([own, on_lattice(own + np.array([-step, step]), self.per_unit)]).tolist()
        return [IntervalName.of(place, place, *map(say, each)) for place, each in enumerate(ends)]


def _with_points(edges: Array, points: Iterable[float], is_whole: bool) -> tuple[Array, Array]:
    """Return the edges with an interval for each point, and the single number in each interval or else NaN."""
    isolated = list[tuple[float, float]]()
    for point in points:
        place = np.clip(edges.searchsorted(point), 1, len(edges) - 1)
        half = 0.5 if is_whole else max(POINT_WIDTH * (edges[place] - edges[place - 1]), ROUNDING * abs(point))
        if all(abs(point - other) >= half + its_half for other, its_half in isolated):
            isolated.append((point, half))
    for point, half in isolated:
        outer = [point + side * (1.5 if is_whole else half / POINT_WIDTH) for side in (-1, 1)]
        beyond = [outer[0]] * int(point - half <= edges[0]) + [outer[1]] * int(point + half >= edges[-1])
        edges = np.unique([*edges[np.abs(edges - point) > half], point - half, point + half, *beyond])
    numbers = np.where(is_whole & (np.diff(edges) == 1), edges[:-1] + 0.5, np.nan)
    for point, _ in isolated:
        numbers[edges.searchsorted(point) - 1] = point
    return edges, numbers


def _sliced(
    edges: Array, numbers: Array, is_whole: bool, slices: int, prior: "Spread | None"
) -> tuple[Array, Array, Array]:
    """Return the edges of the slices, and each one's low and high, which are equal if it holds a single number."""
    starts = np.linspace(edges[:-1], edges[1:], slices, endpoint=False, axis=1)
    if prior:  # even in its scores, so that a wide interval in a heavy tail keeps its weight at the near end
        scores = np.interp(edges, *prior)
        curved = np.interp(np.linspace(scores[:-1], scores[1:], slices, endpoint=False, axis=1), *prior[::-1])
        curved[:, 0] = edges[:-1]
        rises: Any = (np.diff(np.column_stack([curved, edges[1:]])) > 0).all(axis=1)
        starts = np.where(rises[:, None], curved, starts)
    fine = np.append(starts, edges[-1])
    fine = np.floor(fine) + 0.5 if is_whole else fine
    single = np.repeat(numbers, slices)
    if is_whole:
        single = np.where(np.diff(fine) <= 1, np.minimum(fine[:-1] + 0.5, np.repeat(edges[1:] - 0.5, slices)), single)
    lows, highs = (np.where(np.isnan(single), ends, single) for ends in (fine[:-1], fine[1:]))
    return fine, lows, highs


class Spread(NamedTuple):
    """A distribution, as rising values and the normal score of each."""

    values: Array
    scores: Array

    @classmethod
    def of_points(cls, values: Array, weights: Array, ends: tuple[float, float], reach: float) -> "Spread":
        """`ends` are the least and the greatest value, which may be infinite. No score passes `reach`."""
        order = values.argsort()
        values, weights = values[order], weights[order] / weights.sum()
        scores = _scores(weights.cumsum() - weights / 2, weights[::-1].cumsum()[::-1] - weights / 2)
        low, high = (end if math.isfinite(end) else value for end, value in zip(ends, values[[0, -1]], strict=True))
        knots = [min(-reach, scores[0] - 0.1), *np.maximum.accumulate(scores), max(reach, scores[-1] + 0.1)]
        wanted = np.linspace(-reach, reach, KNOTS)
        return cls(np.interp(wanted, knots, np.concatenate([[low], values, [high]])), wanted)

    @classmethod
    def of_belief(cls, grid: Grid, belief: Array) -> "Spread | None":
        """Single numbers need no more intervals, so they are left out, and with them perhaps all of it."""
        chances = belief if grid.per_unit else np.where(grid.is_point, 0, belief)
        if (total := chances.sum()) < 1e-9:
            return None
        below, above = np.append(0, chances.cumsum()), np.append(chances[::-1].cumsum()[::-1], 0)
        return cls(grid.edges, _scores(below / total, above / total).clip(-POSTERIOR_REACH, POSTERIOR_REACH))

    def refined(self, prior: "Spread") -> "Spread":
        """Add the prior's values, taking this to have the prior's shape between its own."""
        values = np.unique(
            [*self.values, *prior.values[(prior.values > self.values[0]) & (prior.values < self.values[-1])]]
        )
        own, every = (
            np.interp(each, *prior) + 1e-6 * (each - values[0]) / np.ptp(values) for each in (self.values, values)
        )
        return Spread(values, np.interp(every, own, self.scores))

    @property
    def width(self) -> float:
        """Of its middle two thirds."""
        return float(np.ptp(np.interp([-1, 1], self.scores, self.values)))

    def widened(self) -> "Spread":
        middle = np.interp(0, self.scores, self.values)
        return Spread(middle + WIDENING * (self.values - middle), self.scores)

    def by_score(self) -> Array:
        """Return a measure from 0 to 1 at each value, which is the same on any scale."""
        return _from_0_to_1(ndtr(self.scores / math.sqrt(3)))

    def by_tails(self) -> Array:
        return _from_0_to_1(self.scores)

    def by_width(self) -> Array:
        """Return the measure of the density's cube root, which makes the error in a variance least."""
        chances = np.diff(ndtr(self.scores.clip(-BULK, BULK)))
        return _from_0_to_1(np.append(0, np.cumsum(np.cbrt(chances) * np.cbrt(np.diff(self.values)) ** 2)))


def _from_0_to_1(measure: Array) -> Array:
    return np.asarray((measure - measure[0]) / (np.ptp(measure) or 1))


def _scores(below: Array, above: Array) -> Array:
    return np.asarray(np.where(below < above, 1, -1) * ndtri(np.minimum(below, above).clip(1e-320, 0.5)))


def place_edges(prior: Spread, posterior: Spread | None, count: int) -> Array:
    """Return the edges of about so many intervals. Some follow the prior, so that evidence can be withdrawn."""
    main, is_far = posterior.refined(prior) if posterior else prior, prior.scores[-1] > FAR
    is_narrow = main.width < NARROW * prior.width
    measures = [
        (main, 0.33 * main.by_score() + 0.25 * main.by_width() + 0.14 * main.by_tails()),
        (prior, 0.12 * prior.by_score() + (0.4 if is_far else 0.16) * prior.by_tails()),
        (main.widened(), (0.2 if is_far or is_narrow else 0) * main.by_score()),  # the evidence may pull it further
    ]
    values = np.concatenate([spread.values for spread, _ in measures])
    values = np.unique(values.clip(prior.values[0], prior.values[-1]))
    total = sum(np.interp(values, spread.values, measure) for spread, measure in measures) + np.zeros(len(values))
    edges = np.unique(np.interp(np.linspace(total[0], total[-1], count + 1), total, values))
    edges = np.unique([values[0], *_rounded(edges), values[-1]])
    if posterior and (jumps := np.diff(ndtr(posterior.scores))).max() > LUMPED:
        # The posterior may lie at one end of that interval, which must not be merged with a wide neighbour.
        edges = np.unique([*edges, *posterior.values[jumps.argmax() :][:2].clip(values[0], values[-1])])
    is_apart = np.diff(edges) > 10 * ROUNDING * np.abs(edges[1:])
    edges = np.append(edges[0], edges[1:][is_apart])
    return edges if len(edges) > 1 else edges[0] + np.array([-1, 1]) * (abs(edges[0]) or 1)


def _rounded(edges: Array) -> list[float]:
    """Return the inner edges with no more digits than tell them apart."""
    gaps = np.diff(edges)
    digits = -np.floor(np.log10(np.minimum(gaps[1:], gaps[:-1]) / 2))
    return [round(edge, int(places)) for edge, places in zip(edges[1:-1].tolist(), digits.tolist(), strict=True)]
