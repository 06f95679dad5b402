"""Making one quantity's grid from a sample of it, with cuts where formulas, its own states or evidence need them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from beliefnet.model.errors import NetworkError
from beliefnet.model.number_ranges import NumberRange
from beliefnet.model.quantities.cells import Sample
from beliefnet.model.quantities.grids import SLICES, Grid, Spread, on_lattice, place_edges, step_of
from beliefnet.model.quantities.tails import LARGEST
from beliefnet.model.tables import Array

MOST_OUTSIDE, MOST_TOO_LARGE = 1e-3, 1e-6  # the chance beyond a quantity's own cuts, and beyond `LARGEST`
LEAST_EXACT, SLICES_OF_OWN_CUTS = 1e-9, 96  # the first is the chance for which a single number gets an interval
SLIVER = 1e-5  # of a prior's width


@dataclass(frozen=True)
class Placing:
    """What one quantity's grid must allow for. `per_unit` is as for `Grid`, and `reach` as for `Spread`."""

    per_unit: int
    count: int
    reach: float
    own_cuts: Sequence[float] | None
    seen: Sequence[NumberRange]

    def following(self, sample: Sample, posterior: Spread | None, thresholds: Sequence[float]) -> Grid:
        """Return a grid that follows the sample and any earlier posterior, and has a cut at each threshold."""
        points, is_all_exact = self._single_numbers(sample)
        prior, step = self._prior(sample, points, is_all_exact), step_of(self.per_unit)
        edges = place_edges(prior, posterior, self.count)
        if is_all_exact or step:
            edges = self._around_single_numbers(prior, edges, is_all_exact)
        is_open = bool(prior.values[0] > sample.ends[0]), bool(prior.values[-1] < sample.ends[1])
        if step:  # an interval that takes a tail must not pass for a single number
            edges = np.array([*[edges[0] - 2 * step] * is_open[0], *edges, *[edges[-1] + 2 * step] * is_open[1]])
        turns = np.array([*thresholds, *(self.own_cuts or ())])
        turns = turns[(turns > edges[0]) & (turns < edges[-1])]
        below, above = (on_lattice(turns, self.per_unit, way) for way in (np.floor, np.ceil))
        grid = self._with_evidence(np.concatenate([edges, above - step / 2, below + step / 2]), points, SLICES, prior)
        grid.exact = (grid.edges.searchsorted(points) - 1).tolist()
        grid.is_open, grid.support = is_open, (float(sample.ends[0]), float(sample.ends[1]))
        grid.stops_short = max(grid.edges[0] - sample.ends[0], sample.ends[1] - grid.edges[-1]) > SLIVER * prior.width
        return grid

    def at_own_cuts(self, sample: Sample) -> Grid:
        """Return a grid of its own cuts, in which an infinite one is moved to just past the sample."""
        prior, step = self._prior(sample, *self._single_numbers(sample)), step_of(self.per_unit)
        edges, margin = np.array(self.own_cuts), np.ptp(prior.values) / 100 + step or 1
        finite = edges[np.isfinite(edges)]
        ends = min(prior.values[0], finite[0] - margin), max(prior.values[-1], finite[-1] + margin)
        edges = np.where(np.isfinite(edges), edges, edges.clip(*ends))
        return self.at(np.append(on_lattice(edges[:-1], self.per_unit, np.ceil) - step / 2, edges[-1]), prior)

    def at(self, edges: Array, prior: Spread | None = None) -> Grid:
        """Return a grid with these edges. The fewer they are, the more slices each interval gets."""
        return self._with_evidence(edges, np.zeros(0), max(SLICES, SLICES_OF_OWN_CUTS // len(edges)), prior)

    def _single_numbers(self, sample: Sample) -> tuple[Array, bool]:
        """Return the likeliest numbers that have a chance of their own, and whether it takes no others."""
        values, places = np.unique(sample.values[sample.is_exact], return_inverse=True)
        chances = np.bincount(places, sample.weights[sample.is_exact] / sample.weights.sum())
        heaviest = chances.argsort()[::-1]
        if is_all := bool(sample.is_exact.all() and len(values) <= 2 * self.count):
            return values[heaviest], is_all
        return values[heaviest[chances[heaviest] > LEAST_EXACT][: self.count // 2]], is_all

    def _prior(self, sample: Sample, points: Array, is_all_exact: bool) -> Spread:
        """Return the spread of what those single numbers leave, or of all of it if they leave nothing."""
        weights = sample.weights / sample.weights.sum()
        self._refuse_strays(sample.values, weights)
        is_left = ~np.isin(sample.values, points) | is_all_exact | bool(self.per_unit)
        is_left = is_left | (weights[is_left].sum() <= 0)
        return Spread.of_points(sample.values[is_left], weights[is_left], sample.ends, self.reach)

    def _refuse_strays(self, values: Array, weights: Array) -> None:
        if weights[np.abs(values) >= LARGEST].sum() > MOST_TOO_LARGE:
            raise NetworkError(f"it can pass {LARGEST:g}, which is too large. Use a larger unit, or its logarithm.")
        cuts = self.own_cuts
        if cuts and (outside := weights[(values < cuts[0]) | (values > cuts[-1])].sum()) > MOST_OUTSIDE:
            raise NetworkError(
                f"about {outside:.2%} of it lies outside its cuts, {cuts[0]:g} to {cuts[-1]:g}. Widen them, or end "
                "them with -inf and inf."
            )

    def _around_single_numbers(self, prior: Spread, edges: Array, is_all_exact: bool) -> Array:
        """Move the outer edges past the outer numbers. Few enough numbers on a lattice get an interval each."""
        scale, step = self.per_unit or 1, step_of(self.per_unit)
        lowest, highest = on_lattice(prior.values[0], scale, np.floor), on_lattice(prior.values[-1], scale, np.ceil)
        inner = edges[:0] if is_all_exact else edges[1:-1]
        if not is_all_exact and (numbers := round((highest - lowest) * scale)) <= self.count:
            inner = lowest + step * (np.arange(numbers) + 0.5)
        return np.array([lowest - (step / 2 or 1), *inner, highest + (step / 2 or 1)])

    def _with_evidence(self, edges: Array, points: Array, slices: int, prior: Spread | None) -> Grid:
        """Give a reading an interval of its own, and a bound an edge, with an interval beyond it."""
        readings, span = [], np.ptp(edges) / len(edges) + step_of(self.per_unit)
        cuts = self.own_cuts or (-math.inf, math.inf)
        for seen in self.seen:
            for end in (end for end in seen[:2] if math.isfinite(end) and cuts[0] <= end <= cuts[-1]):
                if seen.is_reading or (self.per_unit and on_lattice(end, self.per_unit) == end):
                    readings.append(end)
                else:
                    beyond = [end - span] * int(end <= edges.min()) + [end + span] * int(end >= edges.max())
                    edges = np.append(edges, np.clip([end, *beyond], cuts[0], cuts[-1]))
        return Grid(edges, [*readings, *points.tolist()], self.per_unit, slices, prior)
