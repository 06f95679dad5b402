"""Cooke's classical model: experts are weighted by how well they did on questions whose answers are known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.special import rel_entr

from beliefnet.judgement.distributions import OVERSHOOT, Distribution
from beliefnet.model.display import Record
from beliefnet.model.errors import JudgementError
from beliefnet.model.names import Names, first_repeat
from beliefnet.model.tables import Array

WEIGHTINGS = Names(["equal", "global", "item"], "a way to weight experts")


@dataclass(frozen=True, eq=False)
class Study:
    """`quantiles` is indexed [expert][item][level], with NaN for no answer. An item with a truth is for calibration."""

    levels: Sequence[float]
    experts: Sequence[str]
    items: Sequence[str]
    quantiles: Any
    truths: Any  # NaN for an item of interest
    log_scale: Any = False  # for each item

    def __post_init__(self) -> None:
        quantiles, truths = np.array(self.quantiles, dtype=float), np.array(self.truths, dtype=float)
        if quantiles.shape != (len(self.experts), len(self.items), len(self.levels)) or truths.shape != (
            len(self.items),
        ):
            raise JudgementError(
                "A study has a quantile for each expert, item and level, and a truth or NaN for each item."
            )
        if len(self.levels) < 2 or not (np.diff([0, *self.levels, 1]) > 0).all():
            raise JudgementError("A study needs two or more levels, rising between 0 and 1.")
        if (twice := first_repeat(self.experts) or first_repeat(self.items)) is not None:
            raise JudgementError(f"'{twice}' is in the study twice.")
        logs = np.broadcast_to(np.array(self.log_scale, dtype=bool), truths.shape)
        blank = np.isnan(quantiles)
        faults = {
            "are only partly given": blank.any(axis=2) & ~blank.all(axis=2),
            "must be finite": np.isinf(quantiles).any(axis=2) | np.isinf(truths),
            "must rise with the level": (np.diff(np.nan_to_num(quantiles, nan=np.nan)) <= 0).any(axis=2),
            "and the truth must be above 0 on a log scale": logs & ((quantiles <= 0).any(axis=2) | (truths <= 0)),
        }
        for fault, where in faults.items():
            for expert, item in np.argwhere(where):
                raise JudgementError(f"The quantiles of {self.experts[expert]} for {self.items[item]} {fault}.")
        for item in np.flatnonzero(blank.all(axis=(0, 2))):
            raise JudgementError(f"No expert answered {self.items[int(item)]}.")
        vars(self).update(quantiles=quantiles, truths=truths, log_scale=logs)

    def without(self, *, expert: int | None = None, item: int | None = None) -> "Study":
        experts = [number for number in range(len(self.experts)) if number != expert]
        items = [
            number
            for number in range(len(self.items))
            if number != item and not np.isnan(self.quantiles[experts, number]).all()
        ]
        return replace(
            self,
            experts=[self.experts[number] for number in experts],
            items=[self.items[number] for number in items],
            quantiles=self.quantiles[experts][:, items],
            truths=self.truths[items],
            log_scale=self.log_scale[items],
        )


class Piecewise(Distribution):
    """A distribution whose cumulative probability runs straight between points, in x or in its logarithm."""

    def __init__(self, points: Array, levels: Array, log_scale: bool) -> None:
        self._points, self._levels, self._log_scale = points, levels, log_scale
        low, high = np.exp(points[[0, -1]]) if log_scale else points[[0, -1]]
        self.support = float(low), float(high)

    def _scaled(self, x: ArrayLike) -> Array:
        return np.asarray(np.log(np.maximum(x, 1e-320)) if self._log_scale else x, dtype=float)

    def cdf(self, x: ArrayLike) -> Array:
        return np.asarray(np.interp(self._scaled(x), self._points, self._levels))

    def logpdf(self, x: ArrayLike) -> Array:
        slopes, scaled = np.pad(np.diff(self._levels) / np.diff(self._points), 1), self._scaled(x)
        with np.errstate(divide="ignore"):
            return np.asarray(
                np.log(slopes[np.searchsorted(self._points, scaled)]) - (scaled if self._log_scale else 0)
            )

    def knots(self) -> Array:
        return (
            np.exp(np.union1d(self._points, np.linspace(self._points[0], self._points[-1], 200)))
            if self._log_scale
            else self._points
        )

    def __str__(self) -> str:
        return f"pooled quantiles from {self.support[0]:.4g} to {self.support[1]:.4g}"


@dataclass(frozen=True)
class Performance:
    calibration: float
    information: float  # on the calibration items
    weight: float | None = None  # with item weights, its mean over the items


@dataclass(frozen=True, repr=False)
class Robustness(Record):
    """How the pool performs when the whole analysis is redone without one expert, or one calibration item."""

    pool: Performance
    without_expert: Mapping[str, Performance]
    without_item: Mapping[str, Performance]

    def _rows(self) -> list[dict[str, Any]]:
        everything = [*self.without_expert.items(), *self.without_item.items()]
        return [{"without": name, "calibration": p.calibration, "information": p.information} for name, p in everything]


@dataclass(frozen=True, repr=False)
class ClassicalModel(Record):
    """`quantiles` are the pool's, by item. An item that no weighted expert answered has none."""

    weighting: str
    cutoff: float
    levels: tuple[float, ...]
    experts: Mapping[str, Performance]
    pool: Performance
    quantiles: Mapping[str, tuple[float, ...]]
    _panel: "_Panel"
    _asked_cutoff: float | None

    @property
    def study(self) -> Study:
        return self._panel.study

    def distribution(self, item: str) -> Distribution:
        """Return the pooled distribution of an item."""
        number = Names(list(self.study.items), "an item")[item]
        if self.study.items[number] not in self.quantiles:
            raise JudgementError(f"No expert with any weight answered {item}.")
        points, levels = self._panel.pooled(number, self._panel.weights(self.weighting, self.cutoff))
        return Piecewise(points, levels, bool(self.study.log_scale[number]))

    @cached_property
    def robustness(self) -> Robustness:
        study = self.study

        def redone(**left_out: int) -> Performance:
            return classical_model(study.without(**left_out), weighting=self.weighting, cutoff=self._asked_cutoff).pool

        experts = {name: redone(expert=number) for number, name in enumerate(study.experts)}
        items = {
            study.items[number]: redone(item=number) for number in np.flatnonzero(~np.isnan(study.truths)).tolist()
        }
        return Robustness(self.pool, experts, items)

    def _rows(self) -> list[dict[str, Any]]:
        return [{"name": name, **vars(each)} for name, each in (*self.experts.items(), ("pool", self.pool))]


class _Panel:
    """A study on its items' own scales, with each expert scored."""

    def __init__(self, study: Study) -> None:
        self.study, logs = study, study.log_scale
        self.values = np.log(study.quantiles, out=study.quantiles.copy(), where=logs[:, None])
        self.truths = np.log(study.truths, out=study.truths.copy(), where=logs)
        low, high = (
            np.fmin(np.nanmin(self.values, axis=(0, 2)), self.truths),
            np.fmax(np.nanmax(self.values, axis=(0, 2)), self.truths),
        )
        self.low, self.high = low - OVERSHOOT * (high - low), high + OVERSHOOT * (high - low)
        self.levels = np.array([0, *study.levels, 1])
        answered = (~np.isnan(self.values[..., 0] + self.truths)).sum(axis=1)
        if not len(answered) or not answered.all():
            who = study.experts[answered.argmin()] if answered.any() else "Nobody"
            raise JudgementError(
                f"{who} answered {'no' if answered.any() else 'any'} item with a known truth, which weights need."
            )
        self.power = int(answered.min())
        self.item_information = np.array(list(map(self._information, self.values)))
        self.scores = list(map(self.score, self.values))
        # Calibrations that are equal but for rounding must fall on one side of any cut-off.
        self.calibrations = np.array([float(f"{score.calibration:.10g}") for score in self.scores])

    def _information(self, values: Array) -> Array:
        widths = np.diff(np.column_stack([self.low, values, self.high])) / (self.high - self.low)[:, None]
        return np.asarray(rel_entr(np.diff(self.levels), widths).sum(axis=1))

    def score(self, values: Array) -> Performance:
        known = ~np.isnan(values[:, 0] + self.truths)
        slack = 1e-12 * (self.high - self.low)  # a truth equal to a quantile goes in the bin below it
        bins = (values < (self.truths - slack)[:, None]).sum(axis=1)[known]
        shares = np.bincount(bins, minlength=len(self.levels) - 1) / known.sum()
        calibration = stats.chi2.sf(2 * self.power * rel_entr(shares, np.diff(self.levels)).sum(), len(shares) - 1)
        return Performance(float(calibration), float(self._information(values)[known].mean()))

    def weights(self, weighting: str, cutoff: float) -> Array:
        """Return shares indexed [expert][item], among those who answered."""
        information = self.item_information if weighting == "item" else np.array([[s.information] for s in self.scores])
        merit = (
            1.0 if weighting == "equal" else (self.calibrations * (self.calibrations >= cutoff))[:, None] * information
        )
        weights = np.where(np.isnan(self.values[..., 0]), 0, merit)
        totals = weights.sum(axis=0)
        return np.asarray(weights / np.where(totals > 0, totals, 1))

    def pooled(self, item: int, weights: Array) -> tuple[Array, Array]:
        experts = np.flatnonzero(weights[:, item])
        own = [np.array([self.low[item], *self.values[expert, item], self.high[item]]) for expert in experts]
        points = np.unique(own)
        return points, weights[experts, item] @ np.array([np.interp(points, each, self.levels) for each in own])

    def pool_quantiles(self, weights: Array) -> Array:
        found = np.full(self.values.shape[1:], np.nan)
        for item in np.flatnonzero(weights.any(axis=0)):
            points, levels = self.pooled(int(item), weights)
            found[item] = np.interp(self.levels[1:-1], levels, points)
        return found


def classical_model(study: Study, *, weighting: str = "global", cutoff: float | None = None) -> ClassicalModel:
    """Score the experts and pool them, with "equal", "global" or "item" weights.

    Experts whose calibration is below `cutoff` get no weight. By default it is the one that makes the pool's own
    calibration times information greatest.
    """
    weighting, panel = WEIGHTINGS.match(weighting), _Panel(study)
    if not panel.calibrations.max() >= max(cutoff or 0, 1e-300):
        raise JudgementError(
            f"No expert's calibration reaches the cut-off: the best is {panel.calibrations.max():.3g}."
        )
    tried = [0.0] if weighting == "equal" else np.unique(panel.calibrations).tolist() if cutoff is None else [cutoff]
    pools = {alpha: panel.pool_quantiles(panel.weights(weighting, alpha)) for alpha in tried}
    scores = {alpha: panel.score(values) for alpha, values in pools.items()}
    best = max(scores, key=lambda alpha: scores[alpha].calibration * scores[alpha].information)
    values = np.exp(pools[best], out=pools[best].copy(), where=study.log_scale[:, None])
    shares = panel.weights(weighting, best).sum(axis=1)
    if weighting != "item":  # one weight for each expert, whatever they left unanswered
        merits = [
            weighting == "equal" or (c >= best) * c * s.information
            for c, s in zip(panel.calibrations, panel.scores, strict=True)
        ]
        shares = np.array(merits, dtype=float)
    return ClassicalModel(
        weighting,
        best,
        tuple(study.levels),
        {
            name: replace(score, weight=float(share / shares.sum()))
            for name, score, share in zip(study.experts, panel.scores, shares, strict=True)
        },
        scores[best],
        {item: tuple(row.tolist()) for item, row in zip(study.items, values, strict=True) if not np.isnan(row[0])},
        panel,
        cutoff,
    )
