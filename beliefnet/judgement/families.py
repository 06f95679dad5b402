"""The named distributions, with the parameters in which people think of them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from beliefnet.judgement.discrete_judgements import state_of_one_number
from beliefnet.judgement.distributions import ScipyDistribution
from beliefnet.model.display import Record
from beliefnet.model.errors import JudgementError
from beliefnet.model.labels import by_label
from beliefnet.model.names import Names


class Family(ScipyDistribution):
    """A distribution of a named family, as `normal`, `lognormal`, `gamma`, `uniform` and `loguniform` return.

    Attributes
    ----------
    family : str
        The family's name.
    parameters : tuple of float
        The arguments that its function takes.
    scipy : frozen SciPy distribution
        The same distribution.

    Examples
    --------
    >>> str(normal(2, 0.5).times(100))
    'normal(200, 50)'
    """

    def times(self, factor: float) -> "Family":
        """Return the distribution of a multiple, as when the unit changes."""
        _require(factor > 0 and self.family != "beta", "Only a quantity with a unit can be scaled, by a factor above 0")
        scaled = {"lognormal": (factor, 1), "gamma": (1, factor)}.get(self.family, (factor, factor))
        multiple: Family = FAMILIES[self.family](*np.multiply(self.parameters, scaled))
        return multiple


def _require(holds: bool, message: str, *numbers: float) -> None:
    if not holds or not all(map(math.isfinite, numbers)):
        raise JudgementError(f"{message}{', unlike ' + ', '.join(f'{n:g}' for n in numbers) if numbers else ''}.")


def normal(mean: float, sd: float) -> Family:
    """Return a normal distribution.

    Parameters
    ----------
    mean : float
        Its centre.
    sd : float
        Its standard deviation.

    Returns
    -------
    Family

    Raises
    ------
    JudgementError
        Unless both are finite, and `sd` is above 0.

    Examples
    --------
    >>> round(normal(0, 1).quantile(0.95), 3)
    1.645
    """
    _require(sd > 0, "A normal distribution needs a mean, and a standard deviation above 0", mean, sd)
    return Family("normal", (mean, sd), stats.norm(mean, sd))


def lognormal(median: float, spread: float) -> Family:
    """Return a lognormal distribution, for a positive quantity known to within a factor.

    Parameters
    ----------
    median : float
        Its median.
    spread : float
        The geometric standard deviation: about two thirds of the mass lies within this factor of the median.

    Returns
    -------
    Family

    Raises
    ------
    JudgementError
        Unless the median is above 0 and the spread above 1.

    Examples
    --------
    >>> round(lognormal(100_000, 1.2).entropy(), 4)
    11.2299
    """
    _require(
        median > 0 and spread > 1, "A lognormal needs a median above 0 and a spread factor above 1", median, spread
    )
    return Family("lognormal", (median, spread), stats.lognorm(math.log(spread), scale=median))


def gamma(shape: float, scale: float) -> Family:
    """Return a gamma distribution.

    Parameters
    ----------
    shape, scale : float
        Their product is the mean.

    Returns
    -------
    Family

    Raises
    ------
    JudgementError
        Unless both are above 0.

    Examples
    --------
    >>> gamma(3, 2).mean()
    6.0
    """
    _require(shape > 0 and scale > 0, "A gamma distribution needs a shape and a scale above 0", shape, scale)
    return Family("gamma", (shape, scale), stats.gamma(shape, scale=scale))


def uniform(low: float, high: float) -> Family:
    """Return a distribution that is flat between two ends.

    Parameters
    ----------
    low, high : float
        The ends.

    Returns
    -------
    Family

    Raises
    ------
    JudgementError
        Unless `low` is below `high`.

    Examples
    --------
    >>> uniform(10, 30).quantile(0.25)
    15.0
    """
    _require(low < high, "A uniform distribution needs a low end below its high end", low, high)
    return Family("uniform", (low, high), stats.uniform(low, high - low))


def loguniform(low: float, high: float) -> Family:
    """Return a distribution that is flat in the logarithm, so that each order of magnitude is as likely.

    Parameters
    ----------
    low, high : float
        The ends.

    Returns
    -------
    Family

    Raises
    ------
    JudgementError
        Unless 0 < `low` < `high`.

    Examples
    --------
    >>> round(loguniform(1, 100).quantile(0.5), 9)
    10.0
    """
    _require(0 < low < high, "A log-uniform distribution needs a low end between 0 and its high end", low, high)
    return Family("loguniform", (low, high), stats.loguniform(low, high))


class Beta(Family):
    """A beta distribution: a judgement about a rate, as firm as so many successes and failures would make it.

    Parameters
    ----------
    alpha, beta : float
        The successes and the failures.

    Attributes
    ----------
    sample_size : float
        The equivalent sample size, `alpha + beta`.

    Raises
    ------
    JudgementError
        Unless both are above 0.

    Examples
    --------
    >>> Beta(2, 6).mean(), Beta(2, 6).updated(3, 1).sample_size
    (0.25, 12.0)
    """

    def __init__(self, alpha: float, beta: float) -> None:
        _require(alpha > 0 and beta > 0, "A beta distribution needs two parameters above 0", alpha, beta)
        super().__init__("beta", (alpha, beta), stats.beta(alpha, beta))
        self.alpha, self.beta, self.sample_size = float(alpha), float(beta), float(alpha + beta)

    def updated(self, successes: float, failures: float) -> "Beta":
        """Return the posterior after seeing these counts."""
        _require(successes >= 0 and failures >= 0, "Counts are at least 0", successes, failures)
        return Beta(self.alpha + successes, self.beta + failures)

    def predictive(self, trials: int) -> list[float]:
        """Return the probability of each number of successes in so many trials, from 0 (the beta-binomial)."""
        _require(
            trials == int(trials) and 0 < trials <= 10**6, "The trials are a whole number, up to a million", trials
        )
        return list(stats.betabinom(int(trials), self.alpha, self.beta).pmf(np.arange(trials + 1)).tolist())

    def narrowed(self, factor: float) -> "Beta":
        """Keep the mode, and multiply the evidence behind it. A factor below 1 widens."""
        _require(factor > 0, "The factor must be above 0", factor)
        if min(self.alpha, self.beta) < 1:  # there is no mode inside the range, so keep the mean
            return Beta(self.alpha * factor, self.beta * factor)
        return Beta(1 + (self.alpha - 1) * factor, 1 + (self.beta - 1) * factor)


@dataclass(frozen=True, repr=False)
class Dirichlet(Record):
    """A Dirichlet distribution: a judgement about a row of probabilities, as firm as these counts would make it.

    Parameters
    ----------
    counts : mapping
        A pseudocount for each state.

    Attributes
    ----------
    sample_size : float
        The equivalent sample size: the total of the counts.
    means : dict
        The expected probability of each state.

    Raises
    ------
    JudgementError
        Unless there are two or more counts, all above 0.

    Examples
    --------
    >>> Dirichlet({"dry": 5, "wet": 3, "soaking": 2}).means
    {'dry': 0.5, 'wet': 0.3, 'soaking': 0.2}
    """

    counts: Mapping[str, float]

    def __post_init__(self) -> None:
        vars(self)["counts"] = by_label(self.counts)
        counts = self.counts.values()
        _require(len(counts) > 1 and min(counts) > 0, "A Dirichlet needs two or more counts above 0", *counts)

    @property
    def sample_size(self) -> float:
        return math.fsum(self.counts.values())

    @property
    def means(self) -> dict[str, float]:
        return {state: count / self.sample_size for state, count in self.counts.items()}

    def rate(self, state: str) -> Beta:
        """Return the marginal distribution of one state's probability."""
        count = self.counts[Names(list(self.counts), "one of its states").match(state)]
        return Beta(count, self.sample_size - count)

    def as_formula(self) -> str:
        """Return the formula that `Parameter` takes for it: the `rate` of yes, or the like, among two states."""
        return self.rate(state_of_one_number(list(self.counts), "judgement.rate({})")).as_formula()

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"state": state, "count": count, "mean": count / self.sample_size} for state, count in self.counts.items()
        ]


FAMILIES: Mapping[str, Any] = {
    "beta": Beta,
    "normal": normal,
    "lognormal": lognormal,
    "gamma": gamma,
    "uniform": uniform,
    "loguniform": loguniform,
}
