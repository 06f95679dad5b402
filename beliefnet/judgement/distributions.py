"""A judgement about a continuous quantity.

Integrals use Gauss-Legendre rules between knots that each distribution places at its own quantiles, so they
stay right when distributions lie orders of magnitude apart.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from scipy.optimize import brentq
from scipy.special import expit

from beliefnet.judgement.quantile_formulas import quantiles_formula
from beliefnet.model.display import Record, Result
from beliefnet.model.errors import JudgementError
from beliefnet.model.names import say_values
from beliefnet.model.number_ranges import say_exactly
from beliefnet.model.odds import NEARLY_CERTAIN
from beliefnet.model.tables import Array

KNOT_LEVELS = expit(np.linspace(-30, 30, 241))
MANY_DISTRIBUTIONS = 8
SHOWN_LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)
OVERSHOOT = 0.1  # Cooke widens an item's range by this share on each side
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


def gauss_points(low: Array, high: Array) -> tuple[Array, Array]:
    """Return the points and weights that integrate over each interval, along a new last axis."""
    half = (high - low)[..., None] / 2
    return low[..., None] + half * (_NODES + 1), half * _WEIGHTS


def merged_knots(distributions: Iterable["Distribution"]) -> Array:
    """Return the finite knots of all the distributions, sorted, so that one grid integrates any of them."""
    each_own = [np.unique(np.extract(np.isfinite(knots := each.knots()), knots)) for each in distributions]
    return np.unique(np.concatenate(list(map(_snapped, each_own)) if len(each_own) > MANY_DISTRIBUTIONS else each_own))


def _snapped(knots: Array) -> Array:
    """Move inner knots to a binary grid about as fine as they are, so that many distributions share theirs."""
    if len(knots) < len(KNOT_LEVELS) // 2:  # so few mark corners, which must stay
        return knots
    gaps = np.diff(knots)
    steps = np.exp2(np.floor(np.log2(np.minimum(gaps[:-1], gaps[1:]))))
    return np.concatenate([knots[[0, -1]], np.clip(np.round(knots[1:-1] / steps) * steps, knots[0], knots[-1])])


@dataclass(frozen=True, repr=False)
class Information(Record):
    """How much a judgement says beyond a reference: the result of `Distribution.information`.

    Attributes
    ----------
    nats : float
        The relative entropy KL(judgement ‖ reference), which is the same in any unit.
    reference : str
        The reference distribution.
    outside : float
        The judgement's mass outside the reference's range, which was cut off.

    Examples
    --------
    >>> from beliefnet.judgement import uniform
    >>> round(uniform(0, 1).information(uniform(0, 2)).nats, 4)
    0.6931
    """

    nats: float
    reference: str
    outside: float


class Distribution(Result, ABC):
    """A judgement about a continuous quantity. `str` gives its name and parameters.

    This is the base class of the named families and of pools. A subclass gives `support`, `logpdf`, `cdf` and `knots`.

    Attributes
    ----------
    support : tuple of float
        The lowest and highest possible values.

    Examples
    --------
    >>> from beliefnet.judgement import normal
    >>> round(normal(10, 2).quantile(0.975), 2), normal(10, 2).discretize([10])
    (13.92, [0.5, 0.5])
    """

    support: tuple[float, float]

    @abstractmethod
    def logpdf(self, x: ArrayLike) -> Array:
        """Return the natural logarithm of the density at each value."""

    @abstractmethod
    def cdf(self, x: ArrayLike) -> Array:
        """Return the probability of being at or below each value."""

    @abstractmethod
    def knots(self) -> Array:
        """Return points between which the density is smooth and tame, covering all but 1e-13 of the mass."""

    def pdf(self, x: ArrayLike) -> Array:
        """Return the density at each value."""
        return np.asarray(np.exp(self.logpdf(x)))

    def quantile(self, level: float) -> float:
        """Return the value with probability `level` below it. The level lies strictly between 0 and 1."""
        if not 0 < level < 1:
            raise JudgementError(f"A quantile's level lies between 0 and 1, unlike {level}.")
        knots = merged_knots([self])
        above = int(np.clip(np.searchsorted(self.cdf(knots), level), 1, len(knots) - 1))
        low, high = knots[above - 1 : above + 1]
        if not self.cdf(low) < level < self.cdf(high):
            return float(low if level <= self.cdf(low) else high)
        return float(brentq(lambda x: self.cdf(x) - level, low, high, xtol=1e-14 * (high - low) + 1e-300))

    def expect(self, function: Callable[[Array], Array], beside: Iterable["Distribution"] = ()) -> float:
        """Return the mean of a function, which may bend sharply wherever the distributions `beside` it do."""
        knots = merged_knots([self, *beside])
        points, weights = gauss_points(knots[:-1], knots[1:])
        density = self.pdf(points)
        usable = np.isfinite(density) & (density > 0)
        mass = density[usable] * weights[usable]
        return float(mass @ function(points[usable]) / mass.sum())

    def mean(self) -> float:
        """Return the expected value."""
        return self.expect(np.asarray)

    def sd(self) -> float:
        """Return the standard deviation."""
        mean = self.mean()
        return float(np.sqrt(self.expect(lambda x: (x - mean) ** 2)))

    def entropy(self) -> float:
        """Differential entropy, which changes with the unit. `information` does not."""
        return -self.expect(self.logpdf)

    def mass_outside(self, other: "Distribution") -> float:
        """Return the probability of what the other holds impossible."""
        low, high = self.cdf(other.support)
        overlap = max(self.support[0], other.support[0]) < min(self.support[1], other.support[1])
        return min(max(0.0, float(1 - (high - low))), NEARLY_CERTAIN) if overlap else 1.0

    def cross_entropy(self, forecast: "Distribution") -> float:
        """Return the log loss that a forecast can expect, if this distribution is right."""
        return np.inf if self.mass_outside(forecast) > 1e-12 else -self.expect(forecast.logpdf, [forecast])

    def information(self, reference: "Distribution | None" = None) -> Information:
        """Return the relative entropy against a `reference`, by default flat over Cooke's range of this distribution.

        Raises JudgementError if most of the mass lies outside the reference.
        """
        reference = reference or reference_for([self])
        outside, (low, high) = self.mass_outside(reference), reference.support
        if outside > 0.5:
            raise JudgementError(f"Most of {self} lies outside the reference {reference}. Choose a wider one.")

        def taken_off(x: Array) -> Array:
            """The entropy covers the whole range, and is accurate even where the density has no bound."""
            return np.where((low <= x) & (x <= high), reference.logpdf(x), self.logpdf(x))

        nats = (-self.entropy() - self.expect(taken_off, [reference])) / (1 - outside) - np.log1p(-outside)
        return Information(max(0.0, float(nats)), str(reference), outside)

    def discretize(self, cuts: Sequence[float]) -> list[float]:
        """Return the probability below the first cut, between each two, and above the last."""
        if not len(cuts) or not np.isfinite(cuts).all() or (np.diff(cuts) <= 0).any():
            raise JudgementError(f"Cut points must be numbers in increasing order, unlike {say_values(cuts)}.")
        return list(np.maximum(np.diff([0, *self.cdf(cuts), 1]), 0).tolist())

    def as_formula(self) -> str:
        """Return the formula that `Parameter` takes for it: a named family exactly, any other as close quantiles."""
        return quantiles_formula(self.cdf, merged_knots([self]))

    def _data(self) -> Mapping[str, Any]:
        return self.summary()

    def summary(self) -> Mapping[str, Any]:
        """Return the name, mean, standard deviation, entropy and five quantiles."""
        quantiles = {f"{level:g}": self.quantile(level) for level in SHOWN_LEVELS}
        return {
            "distribution": str(self),
            "mean": self.mean(),
            "sd": self.sd(),
            "entropy": self.entropy(),
            "quantiles": quantiles,
        }

    def _rows(self) -> list[dict[str, Any]]:
        return [{"level": level, "quantile": self.quantile(level)} for level in SHOWN_LEVELS]


class ScipyDistribution(Distribution):
    """One of SciPy's distributions, which is at hand as `scipy`."""

    def __init__(self, family: str, parameters: Sequence[float], frozen: Any) -> None:
        self.family, self.parameters, self.scipy = family, tuple(map(float, parameters)), frozen
        self.support = tuple(map(float, frozen.support()))  # type: ignore[assignment]

    def logpdf(self, x: ArrayLike) -> Array:
        return np.asarray(self.scipy.logpdf(x))

    def cdf(self, x: ArrayLike) -> Array:
        return np.asarray(self.scipy.cdf(x))

    def knots(self) -> Array:
        return np.concatenate([self.scipy.ppf(KNOT_LEVELS), self.support])

    def quantile(self, level: float) -> float:
        return float(self.scipy.ppf(level)) if 0 < level < 1 else super().quantile(level)

    def mean(self) -> float:
        return float(self.scipy.mean())

    def sd(self) -> float:
        return float(self.scipy.std())

    def entropy(self) -> float:
        return float(self.scipy.entropy())

    def as_formula(self) -> str:
        return f"{self.family}({', '.join(map(say_exactly, self.parameters))})"

    def __str__(self) -> str:
        return f"{self.family}({', '.join(f'{parameter:.6g}' for parameter in self.parameters)})"


def reference_for(judgements: Sequence[Distribution]) -> ScipyDistribution:
    """Return Cooke's reference: flat from the lowest 5% point to the highest 95% point, with some overshoot.

    It is flat in the logarithm if every judgement is of a positive quantity with no upper limit.
    """
    ends = np.array([min(each.quantile(0.05) for each in judgements), max(each.quantile(0.95) for each in judgements)])
    positive = all(each.support[0] >= 0 and each.support[1] == math.inf for each in judgements) and ends[0] > 0
    ends = np.log(ends) if positive else ends
    ends += OVERSHOOT * np.ptp(ends) * np.array([-1, 1])
    low, high = np.exp(ends) if positive else ends
    if not -math.inf < low < high < math.inf:
        raise JudgementError(f"There is no range from {low:g} to {high:g} to measure information against.")
    if positive:
        return ScipyDistribution("loguniform", (low, high), stats.loguniform(low, high))
    return ScipyDistribution("uniform", (low, high), stats.uniform(low, high - low))
