"""Attitudes to risk: a curve that turns the total of a network's utility nodes, as money, into utility."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from beliefnet.inference.factors import align
from beliefnet.model.errors import QuestionError
from beliefnet.model.network import Network
from beliefnet.model.nodes import Utility
from beliefnet.model.odds import read_number
from beliefnet.model.tables import Array, check_table_size

Curve = Callable[[float], float]
LARGEST_EXPONENT = 600
RUIN = 1e30  # how bad it is to be left, after paying, below where the curve starts


@dataclass(frozen=True)
class Exponential:
    """Constant risk aversion: u(x) = 1 − exp(−x / tolerance). A negative tolerance seeks risk.

    The tolerance is about the largest stake at which an even chance to win it or lose half is acceptable.
    """

    tolerance: float

    def __post_init__(self) -> None:
        vars(self)["tolerance"] = read_number(self.tolerance)
        if not self.tolerance:
            raise QuestionError("A risk tolerance cannot be zero.")

    def __call__(self, money: float) -> float:
        exponent = -money / self.tolerance
        return (-math.expm1(exponent) if exponent < 709 else -math.inf) * math.copysign(1, self.tolerance)


Risk = Exponential | Curve | Mapping[float, float]


def solve_increasing(function: Callable[[float], float], low: float, high: float) -> float:
    """Return where a function that increases from `low` to `high` reaches zero."""
    from scipy.optimize import brentq

    if function(low) >= 0:
        return low
    if function(high) <= 0:
        return high
    return float(brentq(function, low, high, xtol=1e-13 * (high - low), maxiter=500))


class Attitude:
    """A risk attitude applied to one network."""

    def __init__(self, network: Network, risk: Risk) -> None:
        self.network = network
        self.curve = _through(risk) if isinstance(risk, Mapping) else risk
        if not callable(self.curve):
            raise QuestionError(f"A risk attitude is Exponential(tolerance), a function or points, not {risk!r}.")
        self.variables, self.money = total_utility(network)
        self.lowest, self.highest = float(self.money.min()), float(self.money.max())
        if isinstance(risk, Exponential) and self.highest - self.lowest > LARGEST_EXPONENT * abs(risk.tolerance):
            raise QuestionError(
                f"A risk tolerance of {risk.tolerance:g} is too small for outcomes from {self.lowest:g} to "
                f"{self.highest:g}. Is it in the same unit?"
            )

    def _score(self, money: float) -> float:
        """Return the curve, or for an exponential one an equivalent that keeps its digits in this range."""
        if isinstance(self.curve, Exponential):
            tolerance = self.curve.tolerance
            return -tolerance * math.expm1(((self.highest if tolerance > 0 else self.lowest) - money) / tolerance)
        try:
            score = float(self.curve(money))
        except (ArithmeticError, ValueError, TypeError):
            score = math.nan
        return score

    def scored(self, price: float = 0.0) -> Network:
        """Return the network whose expected utility is the expected score, after paying a price."""
        amounts, where = np.unique(self.money - price, return_inverse=True)
        scores = np.array([self._score(amount) for amount in amounts.tolist()])
        valid = np.isfinite(scores)
        if not (price or valid.all()):
            raise QuestionError(f"The utility curve has no finite value at {amounts[valid.argmin()]:g}.")
        apart = np.diff(amounts[valid]) > 1e-9 * (self.highest - self.lowest)
        if (np.diff(scores[valid])[apart] <= 0).any():
            raise QuestionError("The utility curve must rise with money, but between two outcomes it does not.")
        scores[~valid] = -RUIN * (np.abs(scores[valid]).max(initial=0) or 1)
        names = self.network.index.names
        first, *others = self.network.utilities
        total = Utility(names[first], [names[v] for v in self.variables], scores[where].reshape(self.money.shape))
        return self.network.replace(total, *(Utility(names[other], table=0) for other in others))

    def certain_equivalent(self, score: float) -> float:
        """Return the sure amount that scores the same."""
        if isinstance(self.curve, Exponential):
            tolerance = self.curve.tolerance
            return (self.highest if tolerance > 0 else self.lowest) - tolerance * math.log1p(-score / tolerance)
        return solve_increasing(lambda money: self._score(money) - score, self.lowest, self.highest)

    def buying_price(self, without: float, best_score: Callable[[float], float]) -> float:
        """Return the price at which `best_score(price)`, with some information, falls to the score without."""
        if isinstance(self.curve, Exponential):  # paying shifts every certain equivalent alike
            return self.certain_equivalent(best_score(0.0)) - self.certain_equivalent(without)
        if best_score(0.0) < without:  # followed by someone mistaken, information can do harm
            return solve_increasing(lambda price: without - best_score(price), self.lowest - self.highest, 0.0)
        # Feel upward for a price that is too high, so that the curve is not asked for far below the outcomes.
        most = self.highest - self.certain_equivalent(without)
        low, high = 0.0, most / 64
        while high < most and best_score(high) > without:
            low, high = high, high * 1.5
        return solve_increasing(lambda price: without - best_score(price), low, high)


def total_utility(network: Network) -> tuple[tuple[int, ...], Array]:
    """Return the parents of all utility nodes, and the sum of the utilities as one table over them."""
    variables = tuple(sorted({parent for utility in network.utilities for parent in network.parents[utility]}))
    shape = [len(network.nodes[variable].states) for variable in variables]
    check_table_size(shape)
    total = np.zeros(shape)
    for utility in network.utilities:
        total += align(network.table(network.nodes[utility].name), network.parents[utility], variables)
    return variables, total


def _through(points: Mapping[float, float]) -> Curve:
    """Join points of (money, utility) by straight lines, which go on past the ends."""
    pairs = sorted((read_number(money), read_number(utility)) for money, utility in points.items())
    if len(pairs) < 2:
        raise QuestionError("A utility curve needs at least two points.")
    amounts, utilities = np.array(pairs).T

    def curve(money: float) -> float:
        left = int(np.clip(np.searchsorted(amounts, money) - 1, 0, len(pairs) - 2))
        slope = (utilities[left + 1] - utilities[left]) / (amounts[left + 1] - amounts[left])
        return float(utilities[left] + slope * (money - amounts[left]))

    return curve
