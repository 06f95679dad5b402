"""The distribution functions of the families in formulas, with every digit kept in both tails."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from beliefnet.model.formulas.distributions import COUNTS, FAMILIES, Z_90, beta_through
from beliefnet.model.tables import Array

LARGEST = 1e100  # of a quantity, whose square must not overflow
LAST_EXACT_SCORE = 7.0  # the level of a higher normal score is too near to 1 for a quantile function
Tail = tuple[Any, Any]  # the chance beyond a point on its nearer side, and whether that is the upper one


class Shape(NamedTuple):
    tail: Callable[..., Tail]  # of the points, and then the arguments
    support: Callable[..., tuple[Any, Any]]


def _of_score(scores: Any) -> Tail:
    return special.ndtr(-np.abs(scores)), scores > 0


def _of_share(below: Any, above: Any) -> Tail:
    return np.maximum(np.minimum(below, above), 0), above < below


def _log(x: Any) -> Any:
    return np.log(np.maximum(x, 0))


def _beta(x: Any, a: Any, b: Any) -> Tail:
    x = np.clip(x, 0, 1)
    upper = x * (a + b) > a
    return special.betainc(np.where(upper, b, a), np.where(upper, a, b), np.where(upper, 1 - x, x)), upper


def _gamma(x: Any, shape: Any) -> Tail:
    x, shape = np.broadcast_arrays(np.maximum(x, 0), shape)
    upper, tail = x > shape, np.empty(x.shape)
    tail[upper], tail[~upper] = special.gammaincc(shape[upper], x[upper]), special.gammainc(shape[~upper], x[~upper])
    return tail, upper


def _triangular(x: Any, low: Any, mode: Any, high: Any) -> Tail:
    upper = (x > mode) | (x >= high)
    distance, side = np.maximum(np.where(upper, high - x, x - low), 0), np.where(upper, high - mode, mode - low)
    return np.where(distance > 0, distance**2 / (side * (high - low)), 0), upper


def _pert(x: Any, low: Any, mode: Any, high: Any) -> Tail:
    width = high - low
    return _beta((x - low) / width, 1 + 4 * (mode - low) / width, 1 + 4 * (high - mode) / width)


def _binomial(x: Any, trials: Any, p: Any) -> Tail:
    count = np.floor(x)
    tail, is_low = _beta(p, np.maximum(count, 0) + 1, np.maximum(trials - count, 1))
    return np.where((count < 0) | (count >= trials), 0, tail), (count >= trials) | ((count >= 0) & ~is_low)


def _poisson(x: Any, mean: Any) -> Tail:
    tail, is_low = _gamma(mean, np.floor(np.maximum(x, 0)) + 1)
    return np.where(x < 0, 0, tail), (x >= 0) & ~is_low


def _normal_interval(x: Any, low: Any, high: Any) -> Tail:
    return _of_score((2 * x - low - high) / (high - low) * Z_90)


def _quantiles(x: Any, *pairs: Any) -> Tail:
    known, values = special.ndtri(pairs[::2]), np.array(pairs[1::2])
    slopes = np.diff(known) / np.diff(values)
    beyond = np.where(x < values[0], slopes[0] * (x - values[0]), 0)
    return _of_score(np.interp(x, values, known) + np.where(x > values[-1], slopes[-1] * (x - values[-1]), beyond))


def _quantiles_support(*pairs: Any) -> tuple[Any, Any]:
    return pairs[1] if pairs[1] == pairs[3] else -math.inf, pairs[-1] if pairs[-1] == pairs[-3] else math.inf


def _between(low: float, high: float) -> Callable[..., tuple[Any, Any]]:
    return lambda *_: (low, high)


def _outer_two(*points: Any) -> tuple[Any, Any]:
    return points[0], points[-1]


ANY, POSITIVE, PROBABILITY = _between(-math.inf, math.inf), _between(0, math.inf), _between(0, 1)
SHAPES: dict[str, Shape] = {
    "normal": Shape(lambda x, mean, sd: _of_score((x - mean) / sd), ANY),
    "lognormal": Shape(lambda x, median, spread: _of_score((_log(x) - np.log(median)) / np.log(spread)), POSITIVE),
    "beta": Shape(_beta, PROBABILITY),
    "gamma": Shape(lambda x, shape, scale: _gamma(x / scale, shape), POSITIVE),
    "uniform": Shape(lambda x, a, b: _of_share((x - a) / (b - a), (b - x) / (b - a)), _outer_two),
    "loguniform": Shape(
        lambda x, a, b: _of_share(_log(x / a) / np.log(b / a), -_log(x / b) / np.log(b / a)), _outer_two
    ),
    "exponential": Shape(lambda x, rate: _of_share(-np.expm1(-rate * x), np.exp(-rate * x)), POSITIVE),
    "triangular": Shape(_triangular, _outer_two),
    "pert": Shape(_pert, _outer_two),
    "bernoulli": Shape(lambda x, p: _binomial(x, 1, p), PROBABILITY),
    "binomial": Shape(_binomial, lambda trials, _: (0, trials)),
    "poisson": Shape(_poisson, POSITIVE),
    "normal_interval": Shape(_normal_interval, ANY),
    "lognormal_interval": Shape(lambda x, a, b: _normal_interval(_log(x), np.log(a), np.log(b)), POSITIVE),
    "beta_interval": Shape(lambda x, a, b: _beta(x, *beta_through(float(a), float(b))), PROBABILITY),
    "quantiles": Shape(_quantiles, _quantiles_support),
}


def chances_between(family: str, edges: Array, arguments: list[Any]) -> Array:
    """Return the chance of each interval, on the last axis. The outer two take all that lies beyond them."""
    tail, upper = np.broadcast_arrays(*SHAPES[family].tail(edges[1:-1], *arguments))
    shape = (*tail.shape[:-1], len(edges))
    signed, is_upper = np.zeros(shape), np.zeros(shape, dtype=bool)
    signed[..., 1:-1], is_upper[..., 1:-1], is_upper[..., -1] = np.where(upper, -tail, tail), upper, True
    chances = np.diff(signed) + (is_upper[..., 1:] > is_upper[..., :-1])
    return np.asarray(np.fmax(chances, 0))


def values_at(family: str, scores: Array, arguments: list[Any]) -> Array:
    """Return the quantiles at some normal scores, on the last axis. They only place cuts, so some are rough."""
    support = SHAPES[family].support(*arguments)
    if family in COUNTS:
        mean, p = (arguments[0], 0) if family == "poisson" else (math.prod(arguments), arguments[-1])
        sd = np.sqrt(mean * (1 - p))
        skew = (1 - 2 * p) * scores * np.abs(scores) / 6
        return np.asarray(np.clip(mean + sd * scores + np.where(skew * scores > 0, skew, 0), *support))

    def exact(own: Any) -> Any:
        return FAMILIES[family].quantile(special.ndtr(own), *arguments)

    found = exact(np.minimum(scores, LAST_EXACT_SCORE))
    if (beyond := np.maximum(scores - LAST_EXACT_SCORE, 0)).any():  # each further score adds more by the same factor
        before, near, last = (exact(np.array([LAST_EXACT_SCORE - back])) for back in (2, 1, 0))
        factor = np.nan_to_num((last - near) / (near - before), nan=1, posinf=1) + 1e-9
        found = found + (last - near) * factor * (factor**beyond - 1) / (factor - 1)
    return np.asarray(np.clip(np.nan_to_num(found, posinf=LARGEST), *support).clip(-LARGEST, LARGEST))
