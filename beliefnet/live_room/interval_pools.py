"""The distribution that a 90% interval stands for, and the pool of a room's intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.special import logit

from beliefnet.judgement import Distribution, gamma, lognormal, normal, pool
from beliefnet.judgement.distributions import ScipyDistribution
from beliefnet.model.tables import Array

NARROWEST = 1e-9  # an interval's width, as a share of its ends
DEVIATIONS = NormalDist().inv_cdf(0.95)  # from the middle of a 90% interval to an end
WHOLES = {"%": 100.0, "percent": 100.0, "per cent": 100.0, "": 1.0}  # the largest share, by unit


class _Share(ScipyDistribution):
    """Formulas have no name for these families, so they are written as quantiles."""

    as_formula = Distribution.as_formula

    def knots(self) -> Array:
        """That formula gathers the last of a tail at the last knot, which is therefore kept off the bound."""
        return np.minimum(super().knots(), self.support[1] * (1 - NARROWEST))


class NinetyPercent(NamedTuple):
    low: float
    high: float

    def as_amount(self, is_never_negative: bool) -> Distribution:
        """Return the lognormal with these 5% and 95% points, the normal, or the exponential with this 95% point."""
        if is_never_negative and not self.low:
            return gamma(1, self.high / math.log(20))
        if self.low > 0:
            return lognormal(math.sqrt(self.low * self.high), (self.high / self.low) ** (0.5 / DEVIATIONS))
        return normal((self.low + self.high) / 2, (self.high - self.low) / (2 * DEVIATIONS))

    def as_share(self, whole: float) -> Distribution:
        """Return the logit-normal with these 5% and 95% points or, if an end is a bound, a beta with the other."""
        low, high = self.low / whole, self.high / whole
        if low > 0 and high < 1:
            slope = 2 * DEVIATIONS / (logit(high) - logit(low))
            return _Share("logit-normal", self, stats.johnsonsb(-DEVIATIONS - slope * logit(low), slope, scale=whole))
        alpha = math.log(0.05) / math.log(low) if low > 0 else 1
        beta = math.log(0.05) / math.log1p(-high) if high < 1 else 1
        return _Share("beta", self, stats.beta(alpha, beta, scale=whole))


def pool_of_intervals(intervals: Sequence[NinetyPercent], unit: str) -> Distribution:
    """Return the linear pool. A logarithmic one would be ruled by whoever gave the narrowest interval.

    Zero is a bound if nobody goes below it, and then so is 100%, or 1 with no unit, if nobody goes above that.
    """
    whole, is_never_negative = WHOLES.get(unit.casefold(), 0), all(each.low >= 0 for each in intervals)
    is_share = is_never_negative and all(each.high <= whole for each in intervals)
    pooled: Distribution = pool(
        [each.as_share(whole) if is_share else each.as_amount(is_never_negative) for each in intervals]
    )
    return pooled


def middle_ninety(pooled: Distribution) -> tuple[float, float, float]:
    """Return the 5%, 50% and 95% points, with 0 for one that differs from it only by the error of the search."""
    low, median, high = map(pooled.quantile, (0.05, 0.5, 0.95))
    noise = 0 if pooled.support[0] >= 0 else NARROWEST * (high - low)
    low, median, high = (0.0 if abs(point) < noise else point for point in (low, median, high))
    return low, median, high
