"""The belief in a quantity, as a mean, a spread, quantiles and tail chances, each with its error."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.posteriors.bands import Bands, round_bands
from beliefnet.analysis.posteriors.far_tails import open_to_far_tails
from beliefnet.analysis.posteriors.marginals import Belief, Beliefs, layout_of
from beliefnet.inference.factors import Scope
from beliefnet.model.approximate import Approximate
from beliefnet.model.errors import ImpossibleEvidenceError, PrecisionError, QuestionError
from beliefnet.model.number_ranges import say_exactly
from beliefnet.model.odds import BARELY_POSSIBLE, read_number, read_probability, shares_of
from beliefnet.model.quantities.grids import on_lattice, step_of
from beliefnet.model.tables import Array

RARE = 0.001  # a smaller tail gets intervals of its own
SKEWED = 30  # the ratio of the 99% point to the 1% point, past which a histogram is on a log scale


class QuantityBelief(Belief):
    """The belief in a quantity: a `Belief` by interval (by its own, if it has `cuts`), with figures that sum it up.

    Each figure is a float with an `error`, which estimates how far the cutting into intervals may have moved it.

    Attributes
    ----------
    mean, sd : float
        Its mean and standard deviation.
    error : float
        The larger of their errors.
    unit : str
        What it is counted in.
    reading : float or None
        The one number that it is known to be, if it is.

    Examples
    --------
    >>> import beliefnet as bn
    >>> size = bn.beliefs(bn.Network([bn.Quantity("Size", "normal(50, 8)")]))["Size"]
    >>> round(size.sd, 1), round(size.quantile(0.9), 1), round(size.above(70), 4), size.error < 0.01
    (8.0, 60.3, 0.0062, True)
    """

    __slots__ = ("_beliefs", "_chances", "_grid", "_highs", "_lows", "_name", "reading", "unit")

    def _attach(self, beliefs: "BeliefsOfQuantities", name: str) -> "QuantityBelief":
        assert beliefs.query.cutting
        grid, chances = beliefs.query.cutting.grids[name], np.array(list(self.values()))
        self._beliefs, self._name, self.unit = beliefs, name, vars(beliefs.query.network[name])["unit"]
        self._grid, fine = grid, (chances[:, None] * grid.shares).ravel()
        self._lows, self._highs, self._chances = grid.lows[fine > 0], grid.highs[fine > 0], fine[fine > 0]
        if name in beliefs.query.declared and (own := beliefs.query.declared[name]).values:  # its own cuts
            by_state = np.bincount(beliefs.query.cutting.declared_states(name), chances, len(own.states))
            self.clear()
            self.update(zip(own.states, by_state.tolist(), strict=True))
        self.reading = float(self._lows[0]) if self._lows[0] == self._highs[-1] else None
        return self

    def _figure(self, of: Callable[["QuantityBelief"], float]) -> Approximate:
        return Approximate(of(self), lambda: (of(other[self._name]) for other in self._beliefs.coarser))

    def _mean(self) -> float:
        return float(self._chances @ (self._lows + self._highs) / 2) if self.reading is None else self.reading

    def _sd(self) -> float:
        middles, widths = (self._lows + self._highs) / 2, self._highs - self._lows
        within = np.maximum(widths**2 - step_of(self._grid.per_unit) ** 2, 0) / 12
        return math.sqrt(self._chances @ ((middles - self._mean()) ** 2 + within))

    @property
    def mean(self) -> Approximate:
        return self._figure(QuantityBelief._mean)

    @property
    def sd(self) -> Approximate:
        return self._figure(QuantityBelief._sd)

    @property
    def error(self) -> float:
        return max(self.mean.error, self.sd.error)

    @property
    def is_whole(self) -> bool:
        return self._grid.per_unit == 1

    def _quantile(self, level: float) -> float:
        below = self._chances.cumsum()
        place = min(int(below.searchsorted(level * (1 - 1e-12))), len(below) - 1)
        share = min(1, max(0, 1 - (below[place] - level) / self._chances[place]))
        value = float(self._lows[place] + share * (self._highs[place] - self._lows[place]))
        return float(on_lattice(value, self._grid.per_unit)) + 0.0

    def quantile(self, level: float | str) -> Approximate:
        """Return the number that it stays below with this probability."""
        if not 0 < (share := read_probability(level)) < 1:
            raise QuestionError(f"A quantile's level is between 0 and 1, not {level}.")
        return self._figure(lambda belief: belief._quantile(share))

    def _beyond(self, number: float, side: int) -> float:
        edge = side * (on_lattice(side * number, self._grid.per_unit, np.floor) + step_of(self._grid.per_unit) / 2)
        near, far = (side * ends for ends in (self._lows, self._highs)[::side])
        with np.errstate(all="ignore"):
            shares = np.where(far > near, (far - side * edge) / (far - near), near > side * number).clip(0, 1)
        return min(1.0, float(self._chances @ shares))

    def _tail(self, typed: Any, side: int) -> Approximate:
        number, query = read_number(typed), self._beliefs.query
        is_free = self._name in query.declared and all(f.node != self._name for f in (*query.findings, *query.done))
        plain = self._figure(lambda belief: belief._beyond(number, side))
        if plain > RARE or not is_free or any(f.kind == "belief" for f in query.findings):
            return plain
        bound = f"{'>' if side > 0 else '<'} {say_exactly(number)}"
        try:
            rare = query.cut_again(more={self._name: bound})
            chance = math.exp(_log_likelihood(rare) - _log_likelihood(query))
        except (ImpossibleEvidenceError, PrecisionError):
            return plain

        def rougher() -> list[float]:
            pairs = zip(rare.coarser(), query.coarser(), strict=True)
            return [math.exp(_log_likelihood(with_it) - _log_likelihood(without)) for with_it, without in pairs]

        return Approximate(chance, rougher)

    def above(self, number: float) -> Approximate:
        """Return the probability that it is above a number."""
        return self._tail(number, 1)

    def below(self, number: float) -> Approximate:
        """Return the probability that it is below a number."""
        return self._tail(number, -1)

    @property
    def is_logarithmic(self) -> bool:
        """Whether it is positive, and so skewed that its histogram is on a log scale."""
        low, middle, high = map(self._quantile, (0.01, 0.5, 0.99))
        return not self._grid.per_unit and low > 0 and high > SKEWED * low and high > 6 * middle

    def histogram(self, bars: int = 24) -> tuple[list[float], list[float]]:
        """Return the edges of up to so many equal bars over the bulk of it, and the probability in each."""
        low, high = self._quantile(0.002), self._quantile(0.998)
        if per_unit := self._grid.per_unit:
            first, last = round(low * per_unit), round(high * per_unit)
            width = math.ceil((last - first + 1) / bars)
            edges: Array = np.arange(first - 0.5, last + width, width) / per_unit
        elif low == high:
            return [low, high], [1 - self._beyond(low, -1) - self._beyond(low, 1)]
        else:
            edges = np.geomspace(low, high, bars + 1) if self.is_logarithmic else np.linspace(low, high, bars + 1)
        below = [*(self._beyond(edge, -1) for edge in edges[:-1]), 1 - self._beyond(edges[-1], 1)]
        return edges.tolist(), np.maximum(np.diff(below), 0).tolist()

    def _round_bands(self, is_alone: bool) -> Bands:
        return round_bands(self._quantile, self._grid, self.is_logarithmic, is_alone)

    def _in_bands(self, bands: Bands) -> Belief:
        below = [0, *(self._beyond(cut, -1) for cut in bands.cuts), 1]
        return Belief(zip(bands.names, np.diff(below).clip(0).tolist(), strict=True))

    def summary(self) -> dict[str, Any]:
        """Return its figures and their errors, as plain data."""
        figures = {"mean": self.mean, "sd": self.sd, **{f"{p}%": self.quantile(p / 100) for p in (5, 50, 95)}}
        errors = {key: figure.error for key, figure in figures.items()}
        return {**{key: float(figure) for key, figure in figures.items()}, "unit": self.unit, "errors": errors}

    def __reduce__(self) -> tuple[Any, ...]:
        return BeliefsOfQuantities.__getitem__, (self._beliefs, self._name)

    def __repr__(self) -> str:
        unit = f" {self.unit}" if self.unit else ""
        if self.reading is not None:
            return f"<{self._name} = {say_exactly(self.reading)}{unit}>"
        low, high = self._quantile(0.05), self._quantile(0.95)
        return f"<{self._name}: mean {self._mean():.4g}{unit}, sd {self._sd():.3g}, 90% from {low:.4g} to {high:.4g}>"


class BeliefsOfQuantities(Beliefs):
    """Where the evidence has a reading, `probability` is a density."""

    def __getitem__(self, name: Any) -> Any:
        assert self.query.cutting
        belief = super().__getitem__(name)
        proper = self.query.network.index.match(name)
        return QuantityBelief(belief)._attach(self, proper) if proper in self.query.cutting.grids else belief

    @functools.cached_property
    def coarser(self) -> list["BeliefsOfQuantities"]:
        return [beliefs_of_quantities(query, query.variables(list(self))) for query in self.query.coarser()]

    @property
    def quantities(self) -> dict[str, QuantityBelief]:
        return {name: belief for name, belief in self.items() if isinstance(belief, QuantityBelief)}

    @property
    def is_density(self) -> bool:
        return _log_widths(self.query) != 0

    @functools.cached_property
    def _open_to_far_tails(self) -> set[str]:
        return open_to_far_tails(self.query)

    def _with_far_tails(self, name: str, belief: Belief) -> Belief:
        least = BARELY_POSSIBLE if name in self._open_to_far_tails else 0
        return Belief(zip(belief, shares_of(max(share, least) for share in belief.values()), strict=True))

    def settled(self) -> Mapping[str, Belief]:
        """Return the beliefs with 0 only for what is impossible, which what lies beyond the cuts is not."""
        found = {**super().settled(), **{name: self[name] for name in self.quantities if self._has_cuts(name)}}
        return {name: self._with_far_tails(name, belief) for name, belief in found.items()}

    def _has_cuts(self, name: str) -> bool:
        return name in self.query.declared and bool(self.query.declared[name].values)

    def in_bands(self, shared: dict[str, Bands] | None = None) -> dict[str, Belief]:
        """Return the settled beliefs, with each quantity's in a few bands. Any that are not yet `shared` are added."""
        found, bands = dict(self.settled()), {} if shared is None else shared
        for name, belief in self.quantities.items():
            if not self._has_cuts(name):
                own = bands.setdefault(name, belief._round_bands(is_alone=shared is None))
                shares = self._with_far_tails(name, belief._in_bands(own))
                found[name] = Belief((band, p) for band, p in shares.items() if p or shared is not None)
        return found

    @functools.cached_property
    def errors(self) -> dict[str, list[float]]:
        """The estimated error of each belief in a node that has states."""
        assert self.query.cutting
        grids, found = self.query.cutting.grids, {}
        for name in (name for name in self if name not in grids):
            others = np.array([list(other[name].values()) for other in self.coarser])
            found[name] = np.abs(others - list(self[name].values())).max(axis=0).tolist()
        return found

    @property
    def error(self) -> float:
        def figures(query: Query) -> list[float]:
            found = beliefs_of_quantities(query, query.variables(self.errors))
            return [share for belief in found.values() for share in belief.values()]

        return float(np.max(self.query.standard_errors(figures), initial=0))

    def to_dict(self) -> dict[str, Any]:
        summaries = {name: belief.summary() for name, belief in self.quantities.items()}
        by_state = {name: dict(belief) for name, belief in self.items()}
        return {**super().to_dict(), "beliefs": by_state, "quantities": summaries, "error": self.error}


def _log_widths(query: Query) -> float:
    """Return what turns the probability of the readings' narrow intervals into a density."""
    assert query.cutting
    total = 0.0
    for finding in query.findings:
        grid = query.cutting.grids.get(finding.node)
        if grid and finding.state is not None and grid.is_point[finding.state] and not grid.per_unit:
            total += 0 if finding.state in grid.exact else math.log(np.diff(grid.edges)[finding.state])
    return total


def _log_likelihood(query: Query) -> float:
    with query:
        return query.engine.marginals(query.findings, ())[1] - _log_widths(query)


def beliefs_of_quantities(query: Query, targets: Scope) -> BeliefsOfQuantities:
    with query:
        values, log_probability = query.engine.marginals(query.findings, targets)
    layout = layout_of(query.network, targets)
    return BeliefsOfQuantities(query, layout, values.tolist(), log_probability - _log_widths(query))
