"""Attitudes to risk: a curve that turns the total of a network's utility nodes, as money, into utility."""

import bisect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from beliefnet.analysis.influence_diagrams.diagram import full_scale
from beliefnet.analysis.influence_diagrams.prospects import ROUNDING, Gain, Scale
from beliefnet.inference.factors import align
from beliefnet.inference.limits import check_memory
from beliefnet.model.errors import PrecisionError, QuestionError, TooLargeError
from beliefnet.model.labels import by_label, is_labelled
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Utility
from beliefnet.model.odds import read_number
from beliefnet.model.tables import Array, check_table_size

Curve = Callable[[float], float]
AfterPaying = Callable[[float], tuple[Scale, Array]]  # from a price to a prospect, with the scores that are its prizes
Chances = Callable[[tuple[int, ...]], Array]
LARGEST_EXPONENT, FLAT = 600, 40  # tolerances
RARE, FAR_TAIL = 1e-3, 1e-9
NEARLY_STRAIGHT = 7  # tolerances, over which an exponential curve flattens a thousandfold
MOST_AMOUNTS = 1_000_000  # that are put through a curve one by one
BYTES_FOR_AN_OUTCOME = 150  # its money, its score, its lottery, and their copies
LARGEST_EXPONENT_PAID = 680  # a loss so far past every outcome need only stay finite
RUIN = 1e30  # how bad it is to be left, after paying, below where the curve starts


@dataclass(frozen=True)
class Exponential:
    """Constant absolute risk aversion (CARA): the utility curve u(x) = 1 − exp(−x / tolerance).

    Parameters
    ----------
    tolerance : float
        About the largest stake at which an even chance to win it or lose half of it is acceptable, in the unit of
        the utility nodes. A negative tolerance seeks risk.

    Raises
    ------
    QuestionError
        If the tolerance is zero.

    Examples
    --------
    >>> round(Exponential(100)(100), 4)
    0.6321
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
    return float(brentq(function, low, high, xtol=1e-300, rtol=ROUNDING, maxiter=500, disp=False))


class Attitude:
    """A utility curve applied to one network. The total of its utility nodes is money, and the curve's value a score.

    `scored` is the network with scores for utilities, whose risk-neutral solution is best under this attitude.
    `money` has an axis for each of `variables`, the parents of all the utility nodes.
    """

    def __init__(self, network: Network, curve: Curve) -> None:
        self.network, self.curve = network, curve
        remedy = "A risk attitude weighs the total of all the utility nodes, so use fewer of them, parents or steps"
        check_memory(BYTES_FOR_AN_OUTCOME * count_outcomes(network), remedy)
        self.variables, self.money = total_utility(network)
        self.lowest, self.highest = float(self.money.min()), float(self.money.max())

    @cached_property
    def scored(self) -> Network:
        return self.paying(0.0)

    def paying(self, price: float) -> Network:
        """Return the network whose expected utility is the expected score, after paying a price."""
        return self._with_scores(self.scores(price))

    def paying_one_of(self, prices: Sequence[float]) -> Network:
        """Return `paying` for all these prices at once, with a new last node whose state says which is paid."""
        check_table_size([len(prices), *self.money.shape])
        name = max(self.network, key=len) + " price"  # longer than any name, so it is new
        paid = Chance(name, list(map(str, range(len(prices)))), table=np.full(len(prices), 1 / len(prices)))
        return self._with_scores(np.array([self.scores(price) for price in prices]), paid)

    def _with_scores(self, scores: Array, *first_parents: Chance) -> Network:
        names = self.network.index.names
        first, *others = self.network.utilities
        parents = [*(node.name for node in first_parents), *(names[variable] for variable in self.variables)]
        total = Utility(names[first], parents, scores)
        return self.network.replace(total, *(Utility(names[other], table=0) for other in others), *first_parents)

    def score(self, amounts: Array) -> Array:
        """Return the score of each amount of money, or NaN where the curve has no value."""
        return np.array([self._score(amount) for amount in amounts.ravel().tolist()]).reshape(amounts.shape)

    def amount_scoring(self, score: float, low: float, high: float) -> float:
        """Return the amount of money that has this score, which lies between `low` and `high`."""
        if low <= 0 <= high and math.isclose(self._score(0.0), score, rel_tol=ROUNDING):
            return 0.0
        return solve_increasing(lambda money: float(np.nan_to_num(self._score(money) - score, nan=-RUIN)), low, high)

    def amount_after_paying(self, score: float, price: float) -> float:
        """Return the sure amount which, once a price is paid out of it, has this score."""
        if math.isclose(self.score(np.array([-price]))[0], score, rel_tol=4 * ROUNDING):
            return 0.0
        return self.amount_scoring(score, self.lowest - price, self.highest - price) + price

    def _score(self, money: float) -> float:
        try:
            return float(self.curve(money))
        except (ArithmeticError, ValueError, TypeError):
            return math.nan

    def scores(self, price: float) -> Array:
        """Return the score of each entry of `money`, after paying a price."""
        amounts, where = np.unique(self.money - price, return_inverse=True)
        if len(amounts) > MOST_AMOUNTS:
            raise TooLargeError(
                f"A curve of your own allows {MOST_AMOUNTS:,} different outcomes, and there are {len(amounts):,}. "
                "Round the utilities, or use an exponential curve."
            )
        scores = self.score(amounts)
        valid = np.isfinite(scores)
        if not (price or valid.all()):
            raise QuestionError(f"The utility curve has no finite value at {amounts[valid.argmin()]:g}.")
        sizes = np.maximum(np.abs(amounts[valid][1:]), np.median(np.abs(amounts)))
        apart = np.diff(amounts[valid]) > 1e-9 * np.minimum(sizes, self.highest - self.lowest)
        if not price and (np.diff(scores)[apart] <= 0).any():
            raise QuestionError("The utility curve must rise with money, but between two outcomes it does not.")
        scores[~valid] = -RUIN * (np.abs(scores[valid]).max(initial=0) or 1)
        return np.asarray(scores[where].reshape(self.money.shape))

    def _split(self, prospect: Array, scale: Scale | None = None) -> tuple[float, float]:
        """Return an expected score in two parts, which keep more digits: its likeliest prize, and the rest."""
        scale = scale or self.scored.derived(full_scale)
        origins = scale.origins(prospect)
        return float(origins[0]), float(prospect @ (scale.prizes - origins))

    def certain_equivalent(self, prospect: Array) -> float:
        """Return the sure amount that scores the same as a prospect of the scored network."""
        origin, rest = self._split(prospect)
        scores = self.scored.table(self.network.nodes[self.network.utilities[0]].name)
        if not rest and len(sure := self.money[scores == origin]):
            return float(sure[np.abs(sure).argmin()])
        if self.lowest <= 0 <= self.highest and abs(self._score(0.0) - origin - rest) <= ROUNDING * abs(origin):
            return 0.0
        low = self.money.max(where=scores < origin + rest, initial=self.lowest)
        high = self.money.min(where=scores > origin + rest, initial=self.highest)
        return solve_increasing(lambda money: self._score(money) - origin - rest, float(low), float(high))

    def buying_price(self, without: Array, informed: Array, gain: Gain, paid: AfterPaying) -> Gain:
        """Return the price at which information that gains some score leaves one no better off than without it.

        `paid` gives the prospect with the information once it is paid for.
        """
        origin, rest = self._split(without)

        def loss(price: float) -> float:
            if not price:
                return -gain.amount
            scale, prospect = paid(price)
            new_origin, new_rest = self._split(prospect, scale)
            return (origin - new_origin) + (rest - new_rest)

        if not gain.amount:
            return Gain(0.0)
        # Feel outward for a price that is too much, so that the curve is not asked for far from the outcomes.
        # Followed by someone mistaken, information can do harm, and then the price is negative.
        most = self.highest - self.certain_equivalent(without) if gain.amount > 0 else self.lowest - self.highest
        near, far = 0.0, most / 64
        while abs(far) < abs(most) and loss(far) * gain.amount < 0:
            near, far = far, far * 1.5
        price = solve_increasing(loss, *sorted((near, far)))
        return Gain(price, abs(price * gain.rounding / gain.amount))


class ExponentialAttitude(Attitude):
    """Scores by an equivalent of the curve that keeps its digits over this network's outcomes.

    A nearly straight curve is measured from the outcome nearest to no money. Any other is measured from the level
    that it flattens to, or all the outcomes that are near that level would score alike.
    """

    def __init__(self, network: Network, curve: Exponential, chances_of: Chances | None = None) -> None:
        super().__init__(network, curve)
        if chances_of:
            self._refuse_unseen_tail(chances := chances_of(self.variables), curve.tolerance)
            self._cap_rare_gains(chances, curve.tolerance)
        self.tolerance, self.sign = curve.tolerance, math.copysign(1, curve.tolerance)
        if self.highest - self.lowest > LARGEST_EXPONENT * abs(self.tolerance):
            raise QuestionError(
                f"A risk tolerance of {self.tolerance:g} is too small for outcomes from {self.lowest:g} to "
                f"{self.highest:g}. Is it in the same unit?"
            )
        self.anchor = min(max(0.0, self.lowest), self.highest)
        flattest = self.highest if self.tolerance > 0 else self.lowest
        self.straight = (flattest - self.anchor) / self.tolerance <= NEARLY_STRAIGHT

    def _refuse_unseen_tail(self, chances: Array, tolerance: float) -> None:
        """Refuse a curve that rests on the furthest intervals. `chances` has the axes of `money`."""
        choices = [axis for axis, variable in enumerate(self.variables) if variable in self.network.decisions]
        count = math.prod(self.money.shape[axis] for axis in choices)
        exponents, chances = (
            np.moveaxis(each, choices, range(len(choices))).reshape(count, -1)
            for each in (-self.money / tolerance, chances)
        )
        order = np.argsort(-exponents, axis=1)
        exponents, chances = (np.take_along_axis(each, order, 1) for each in (exponents, chances))
        weights = chances * np.exp(exponents - exponents[:, :1])
        is_far = chances.cumsum(axis=1) < FAR_TAIL * chances.sum(axis=1, keepdims=True)
        if ((weights * is_far).sum(axis=1) > 0.01 * weights.sum(axis=1)).any():
            raise PrecisionError(
                "This risk attitude gives much weight to outcomes with a chance below one in a billion, which the "
                "quantities' intervals do not reach. Use a milder one, or bound the outcomes with min(…) or max(…)."
            )

    def _cap_rare_gains(self, chances: Array, tolerance: float) -> None:
        """The curve is flat long before the cap, so that a quantity's far upper tail need not widen the span."""
        cap = self.lowest + (LARGEST_EXPONENT - 1) * tolerance
        if tolerance > 0 and self.highest > cap and chances[self.money > cap - FLAT * tolerance].sum() < RARE:
            self.money, self.highest = np.minimum(self.money, cap), cap

    def scores(self, price: float) -> Array:
        return self.score(self.money - price)

    def score(self, amounts: Array) -> Array:
        exponents = np.minimum((self.anchor - amounts) / self.tolerance, LARGEST_EXPONENT_PAID)
        return np.asarray(-self.sign * (np.expm1 if self.straight else np.exp)(exponents))

    def amount_scoring(self, score: float, low: float, high: float) -> float:
        if self._shortfall(score) <= 0:
            return high if self.tolerance > 0 else low
        return self.anchor - self.tolerance * (math.log1p if self.straight else math.log)(-self.sign * score) + 0.0

    def _shortfall(self, score: Any) -> Any:
        """Return how far a score is from the level that the curve flattens to."""
        return (1 if self.straight else 0) - self.sign * score

    def certain_equivalent(self, prospect: Array) -> float:
        origin, rest = self._split(prospect)
        exponent = (math.log1p if self.straight else math.log)(-self.sign * origin)
        exponent += math.log1p(-self.sign * rest / self._shortfall(origin))
        return self.anchor - self.tolerance * exponent + 0.0

    def buying_price(self, without: Array, informed: Array, gain: Gain, paid: AfterPaying) -> Gain:
        price = float(self.buying_prices(without, informed, np.array(gain.amount)))
        return Gain(price, abs(price * gain.rounding / gain.amount) if price else 0.0)

    def buying_prices(self, without: Array, informed: Array, gains: Array) -> Array:
        """Paying shifts every certain equivalent alike, so each price is the difference between two of them."""
        scale, prospects = self.scored.derived(full_scale), np.array([without, informed])
        origins = scale.origins(prospects)
        before, after = self._shortfall(origins[..., 0] + (prospects * (scale.prizes - origins)).sum(axis=-1))
        fall = self.sign * gains / before
        exponents = np.where(np.abs(fall) < 0.5, -np.log1p(-np.minimum(fall, 0.5)), np.log(before) - np.log(after))
        return np.asarray(self.tolerance * exponents + 0.0)


def attitude_to(network: Network, risk: Risk, chances_of: Chances | None = None) -> Attitude:
    """Apply a risk attitude, in any form that users give one, to a network.

    A network whose quantities were cut has far tails, and needs `chances_of` for a joint belief in variables.
    """
    if isinstance(risk, Exponential):
        return ExponentialAttitude(network, risk, chances_of)
    curve = _through(by_label(risk)) if is_labelled(risk) else risk
    if not callable(curve):
        raise QuestionError(f"A risk attitude is Exponential(tolerance), a function or points, not {risk!r}.")
    return Attitude(network, curve)


def count_outcomes(network: Network) -> int:
    """Return the number of combinations of all utility nodes' parents."""
    parents = {parent for utility in network.utilities for parent in network.parents[utility]}
    return math.prod(len(network.nodes[parent].states) for parent in parents)


def total_utility(network: Network, each: Callable[[Array], Array] = np.asarray) -> tuple[tuple[int, ...], Array]:
    """Return the parents of all utility nodes, and the sum of `each` of the utilities as one table over them."""
    variables = tuple(sorted({parent for utility in network.utilities for parent in network.parents[utility]}))
    shape = [len(network.nodes[variable].states) for variable in variables]
    check_table_size(shape)
    total = np.zeros(shape)
    for utility in network.utilities:
        total += align(each(network.table(network.nodes[utility].name)), network.parents[utility], variables)
    return variables, total


def _through(points: Mapping[float, float]) -> Curve:
    """Join points of (money, utility) by straight lines, which go on past the ends."""
    pairs = sorted((read_number(money), read_number(utility)) for money, utility in points.items())
    if len(dict(pairs)) < max(2, len(pairs)):
        raise QuestionError("A utility curve needs at least two points, each at a different amount.")
    amounts = [amount for amount, _ in pairs]

    def curve(money: float) -> float:
        right = bisect.bisect_left(amounts, money, 1, len(pairs) - 1)
        (x0, u0), (x1, u1) = pairs[right - 1], pairs[right]
        nearer, utility = (x0, u0) if money - x0 < x1 - money else (x1, u1)
        return utility + (u1 - u0) / (x1 - x0) * (money - nearer)

    return curve
