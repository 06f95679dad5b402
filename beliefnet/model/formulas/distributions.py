"""The distributions of formulas. A draw is the quantile at a given level, so that levels can be spread evenly.

Arguments may be arrays, as when one parameter is the mean of another. SciPy loads only when something is drawn.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from beliefnet.model.errors import NetworkError

Z_90 = 1.6448536269514722  # a 90% interval of the normal distribution is this many standard deviations each way
TABULATED_SCORES = np.linspace(-6.5, 6.5, 521)  # standard normal scores; the levels that are drawn lie within them
COUNTS = ("bernoulli", "binomial", "poisson")  # the families that give whole numbers


class Family(NamedTuple):
    arguments: str
    needs: str  # what the arguments must satisfy, in words
    allows: Callable[..., Any]
    mean: Callable[..., Any] | None  # None if it has no closed form
    quantile: Callable[..., Any]  # of the levels, and then the arguments


def _special() -> Any:
    import scipy.special

    return scipy.special


def _normal(levels: Any, mean: Any, sd: Any) -> Any:
    return mean + sd * _special().ndtri(levels)


@functools.lru_cache(maxsize=512)
def _spline(inverse: Callable[..., Any], *shapes: float) -> Callable[[Any], Any] | None:
    """Return the quantile as a function of the normal score, or None if a spline cannot follow it closely."""
    from scipy.interpolate import CubicSpline

    between = (TABULATED_SCORES[1:-1:4] + TABULATED_SCORES[2::4]) / 2
    values, checks = (inverse(*shapes, _special().ndtr(scores)) for scores in (TABULATED_SCORES, between))
    spline: Callable[[Any], Any] = CubicSpline(TABULATED_SCORES, values)
    is_close = np.abs(spline(between) - checks) <= 1e-6 * checks
    return (lambda scores: np.clip(spline(scores), values[0], values[-1])) if is_close.all() else None


def _inverted(inverse: Callable[..., Any], levels: Any, *shapes: Any) -> Any:
    """Inverting a distribution function takes microseconds, so for many levels its result is interpolated."""
    is_worthwhile = np.size(levels) > len(TABULATED_SCORES) and not any(map(np.ndim, shapes))
    spline = _spline(inverse, *map(float, shapes)) if is_worthwhile else None
    return spline(_special().ndtri(levels)) if spline else inverse(*shapes, levels)


def _beta(levels: Any, a: Any, b: Any) -> Any:
    return _inverted(_special().betaincinv, levels, a, b)


def _count(levels: Any, cdf: Callable[..., Any], mean: Any, sd: Any, skew: Any, most: Any, *arguments: Any) -> Any:
    """Return the least count whose `cdf` reaches each level, by stepping from the Cornish–Fisher approximation."""
    scores = _special().ndtri(levels)
    counts = np.clip(np.round(mean + sd * scores + skew * (scores**2 - 1) / 6), 0, most)
    shape = counts.shape
    counts, levels, *flat = (np.broadcast_to(each, shape).flatten() for each in (counts, levels, *arguments))
    for step in (1, -1):
        moving = np.arange(len(counts))
        while len(moving := moving[counts[moving] > 0] if step < 0 else moving):
            reached = cdf(counts[moving] - (step < 0), *(each[moving] for each in flat))
            moving = moving[reached < levels[moving] if step > 0 else reached >= levels[moving]]
            counts[moving] += step
    return counts.reshape(shape)


def _binomial(levels: Any, trials: Any, p: Any) -> Any:
    def cdf(count: Any, trials: Any, p: Any) -> Any:
        return np.where(count < trials, _special().betainc(trials - count, count + 1, 1 - p), 1.0)

    return _count(levels, cdf, trials * p, np.sqrt(trials * p * (1 - p)), 1 - 2 * p, trials, trials, p)


def _poisson(levels: Any, mean: Any) -> Any:
    return _count(levels, _special().pdtr, mean, np.sqrt(mean), 1, np.inf, mean)


def _triangular(levels: Any, low: Any, mode: Any, high: Any) -> Any:
    rising = low + np.sqrt(levels * (high - low) * (mode - low))
    return np.where(rising <= mode, rising, high - np.sqrt((1 - levels) * (high - low) * (high - mode)))


def _pert(levels: Any, low: Any, mode: Any, high: Any) -> Any:
    width = high - low
    return low + width * _beta(levels, 1 + 4 * (mode - low) / width, 1 + 4 * (high - mode) / width)


def _normal_interval(levels: Any, low: Any, high: Any) -> Any:
    return _normal(levels, (low + high) / 2, (high - low) / (2 * Z_90))


@functools.lru_cache(maxsize=512)
def beta_through(low: float, high: float) -> tuple[float, float]:
    """Return the shapes of the beta distribution whose 5% and 95% points are these."""
    from scipy.optimize import brentq

    def second_shape(a: float) -> float:
        return float(_special().btdtrib(a, 0.05, low))

    log_a = brentq(lambda x: _special().betainc(math.exp(x), second_shape(math.exp(x)), high) - 0.95, -7, 30)
    return math.exp(log_a), second_shape(math.exp(log_a))


def _beta_interval(levels: Any, low: Any, high: Any) -> Any:
    if np.ndim(low) or np.ndim(high):
        raise NetworkError("the ends of beta_interval cannot be uncertain")
    return _beta(levels, *beta_through(float(low), float(high)))


def _are_quantiles(*pairs: Any) -> bool:
    if len(pairs) % 2 or any(map(np.ndim, pairs)):
        return False
    return bool(
        pairs[0] > 0 and pairs[-2] < 1 and (np.diff(pairs[::2]) > 0).all() and (np.diff(pairs[1::2]) >= 0).all()
    )


def _through_quantiles(levels: Any, *pairs: float) -> Any:
    """Join the points by straight lines against the normal score, and carry the outer two lines on."""
    known, values, scores = _special().ndtri(pairs[::2]), np.array(pairs[1::2]), _special().ndtri(levels)
    slopes = np.diff(values) / np.diff(known)
    beyond = slopes[0] * np.minimum(scores - known[0], 0) + slopes[-1] * np.maximum(scores - known[-1], 0)
    return np.interp(scores, known, values) + beyond  # so that a flat end is exact, as a bound needs


def _is_probability(p: Any) -> Any:
    return (p >= 0) & (p <= 1)


def _is_peaked(low: Any, mode: Any, high: Any) -> Any:
    return (low <= mode) & (mode <= high) & (low < high)


FAMILIES: dict[str, Family] = {
    "normal": Family("mean, sd", "an sd of at least 0", lambda _, sd: sd >= 0, lambda mean, _: mean, _normal),
    "lognormal": Family(
        "median, spread",
        "a median above 0, and a spread above 1: the factor exp(sd of the logarithm)",
        lambda median, spread: (median > 0) & (spread > 1),
        lambda median, spread: median * np.exp(np.log(spread) ** 2 / 2),
        lambda levels, median, spread: median * spread ** _normal(levels, 0, 1),
    ),
    "beta": Family("a, b", "a and b above 0", lambda a, b: (a > 0) & (b > 0), lambda a, b: a / (a + b), _beta),
    "gamma": Family(
        "shape, scale",
        "a shape and a scale above 0",
        lambda shape, scale: (shape > 0) & (scale > 0),
        np.multiply,
        lambda levels, shape, scale: scale * _inverted(_special().gammaincinv, levels, shape),
    ),
    "uniform": Family(
        "low, high",
        "low below high",
        np.less,
        lambda low, high: (low + high) / 2,
        lambda levels, low, high: low + (high - low) * levels,
    ),
    "loguniform": Family(
        "low, high",
        "low between 0 and high",
        lambda low, high: (low > 0) & (low < high),
        lambda low, high: (high - low) / np.log(high / low),
        lambda levels, low, high: low * (high / low) ** levels,
    ),
    "exponential": Family(
        "rate", "a rate above 0", lambda rate: rate > 0, np.reciprocal, lambda levels, rate: -np.log1p(-levels) / rate
    ),
    "triangular": Family(
        "low, mode, high", "the three in rising order", _is_peaked, lambda *points: sum(points) / 3, _triangular
    ),
    "pert": Family(
        "low, mode, high", "the three in rising order", _is_peaked, lambda a, mode, b: (a + 4 * mode + b) / 6, _pert
    ),
    "bernoulli": Family("p", "p from 0 to 1", _is_probability, np.positive, lambda levels, p: 1.0 * (levels > 1 - p)),
    "binomial": Family(
        "trials, p",
        "a whole number of trials (floor makes one) up to 1e12, and p from 0 to 1",
        lambda trials, p: (trials >= 0) & (trials <= 1e12) & (trials % 1 == 0) & _is_probability(p),
        np.multiply,
        _binomial,
    ),
    "poisson": Family(
        "mean", "a mean from 0 to 1e12", lambda mean: (mean >= 0) & (mean <= 1e12), np.positive, _poisson
    ),
    "normal_interval": Family("low, high", "low below high", np.less, lambda a, b: (a + b) / 2, _normal_interval),
    "lognormal_interval": Family(
        "low, high",
        "low between 0 and high",
        lambda low, high: (low > 0) & (low < high),
        lambda low, high: np.sqrt(low * high) * np.exp((np.log(high / low) / (2 * Z_90)) ** 2 / 2),
        lambda levels, low, high: np.exp(_normal_interval(levels, np.log(low), np.log(high))),
    ),
    "beta_interval": Family(
        "low, high",
        "low below high, and both between 0 and 1",
        lambda low, high: (low > 0) & (low * 1.0001 < high) & (high < 1),
        None,
        _beta_interval,
    ),
    "quantiles": Family(
        "level, value, level, value, …",
        "pairs of fixed numbers in rising order, with levels between 0 and 1",
        _are_quantiles,
        None,
        _through_quantiles,
    ),
}
