"""What a node's states stand for when they are not mere labels: a number each, or an interval each."""

import itertools
import math
import numbers
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from beliefnet.model.errors import NetworkError
from beliefnet.model.names import Names, fold
from beliefnet.model.odds import read_number


def read_end(typed: Any) -> float:
    """Read the end of an interval, which may be infinite."""
    return float(typed) if typed in (-math.inf, math.inf) else read_number(typed)


@dataclass(frozen=True, order=True)
class Interval:
    """A state that stands for the numbers from `low` up to, but not including, `high`.

    As a state it is named "0 to 10", "below 0" or "above 10".

    Parameters
    ----------
    low, high : float
        The ends, of which either may be infinite. If they are equal, the interval holds just that number.

    Raises
    ------
    NetworkError
        If an end is not a number, or `low` is above `high`.

    Examples
    --------
    >>> import math, beliefnet as bn
    >>> size = bn.Chance("Size", [bn.Interval(0, 10), bn.Interval(10, math.inf)], table=[0.7, 0.3])
    >>> size.states, size.values[0].high, 10 in size.values[1]
    (('0 to 10', 'above 10'), 10.0, True)
    """

    low: float
    high: float

    def __post_init__(self) -> None:
        low, high = read_end(self.low), read_end(self.high)
        if low > high or (low == high and math.isinf(low)):
            raise NetworkError(f"an interval runs from its low end to its high end, not from {low:g} to {high:g}.")
        vars(self).update(low=low + 0.0, high=high + 0.0)  # adding 0 turns -0 into 0

    @classmethod
    def between(cls, low: float, high: float) -> "Interval":
        """Make one from floats that are known to be in order."""
        interval = object.__new__(cls)
        vars(interval).update(low=low + 0.0, high=high + 0.0)
        return interval

    def __contains__(self, number: float) -> bool:
        return self.low <= number < self.high or number == self.low

    def __str__(self) -> str:
        return _spelt(self, "{:.15g}".format)


Values = tuple[float, ...] | tuple[Interval, ...]


def _spelt(interval: Interval, say: Callable[[float], str]) -> str:
    if math.isinf(interval.low) == math.isinf(interval.high):
        return f"{say(interval.low)} to {say(interval.high)}"
    return f"below {say(interval.high)}" if math.isinf(interval.low) else f"above {say(interval.low)}"


def plain_number(number: float) -> float:
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def plain_values(values: Sequence[float | Interval]) -> list[float | str]:
    """Return values as a file holds them, with every digit, for `read_values` to read back.

    >>> plain_values((40.0, 0.5)), plain_values((Interval(-math.inf, 0.1 + 0.2),))
    ([40, 0.5], ['below 0.30000000000000004'])
    """
    return [
        _spelt(value, lambda end: repr(plain_number(end))) if isinstance(value, Interval) else plain_number(value)
        for value in values
    ]


def read_value(typed: object) -> float | Interval:
    """Read a number, or an interval as it is spelt.

    >>> read_value("2.5"), read_value("Above 10")
    (2.5, Interval(low=10.0, high=inf))
    """
    if isinstance(typed, Interval):
        return typed
    text = re.sub("^above (.*)", r"\1 to inf", re.sub("^below ", "-inf to ", fold(typed)))
    low, is_interval, high = text.partition(" to ")
    try:
        ends = [
            float(end) if end in ("inf", "-inf") and is_interval else read_number(end) for end in (low, high or low)
        ]
    except NetworkError:
        raise NetworkError(f"{typed!r} is neither a number nor an interval such as '0 to 10' or 'above 10'.") from None
    return Interval(*ends) if is_interval else ends[0]


def read_values(given: Any, states: Sequence[str]) -> Values:
    """Read one value for each state, from a list or a mapping by state. Intervals may leave gaps, but not overlap."""
    values = list(map(read_value, Names(states, "one of its states").arrange(given)))
    intervals = tuple(value for value in values if isinstance(value, Interval))
    if not intervals:
        return tuple(value for value in values if not isinstance(value, Interval))
    if len(intervals) < len(values):
        raise NetworkError("its states must be all numbers or all intervals.")
    for lower, upper in itertools.pairwise(sorted(intervals)):
        if upper.low < lower.high or upper == lower:
            raise NetworkError(f"the intervals '{lower}' and '{upper}' overlap.")
    return intervals


def are_values(states: Sequence[object]) -> bool:
    """Say whether states were given as numbers or intervals. Numbers among labels, as in [0, 1, "more"], are labels."""
    kinds = set(map(type, states))
    if Interval in kinds and len(kinds) > 1:
        raise NetworkError("if one state is an interval, all must be.")
    return Interval in kinds or (str not in kinds and all(map(_is_finite_number, states)))


def _is_finite_number(state: Any) -> bool:
    # Unlike isfinite, a comparison cannot overflow on a huge whole number.
    is_number = isinstance(state, numbers.Real) and not isinstance(state, bool)
    return is_number and bool(abs(state) <= sys.float_info.max)


def intervals_between(cuts: Iterable[float]) -> list[Interval]:
    """Return the interval between each cut and the next. The cuts may rise or fall."""
    return [Interval(*sorted(ends)) for ends in itertools.pairwise(cuts)]


def cuts_of(values: Sequence[float | Interval]) -> list[float] | None:
    """Return the ends of intervals that rise without a gap, and None for any other values."""
    intervals = [value for value in values if isinstance(value, Interval)]
    if not intervals or any(lower.high != upper.low for lower, upper in itertools.pairwise(intervals)):
        return None
    return [intervals[0].low, *(interval.high for interval in intervals)]
