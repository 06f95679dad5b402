"""Evidence on a number: a reading, a bound or a range, and which states it leaves."""

import math
import numbers
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beliefnet.model.errors import NetworkError
from beliefnet.model.names import fold
from beliefnet.model.odds import AMBIGUOUS_COMMA, read_number
from beliefnet.model.state_values import Interval
from beliefnet.model.tables import Array

SIGNS = {"above": ">", "below": "<", "at least": ">=", "at most": "<=", "≥": ">=", "≤": "<="}


def say_exactly(number: float) -> str:
    """Write a number with all its digits, and no more."""
    return repr(number + 0.0).removesuffix(".0")


class NumberRange(NamedTuple):
    """A reading has equal ends. The finite end of a strict bound is left out, and any other end is included."""

    low: float
    high: float
    is_strict: bool = False

    @property
    def is_reading(self) -> bool:
        return self.low == self.high

    @property
    def typed(self) -> float | str:
        """As a person could type it again."""
        if self.is_reading:
            return self.low
        if math.isinf(self.low) or math.isinf(self.high):
            sign, end = ("<", self.high) if math.isinf(self.low) else (">", self.low)
            return f"{sign}{'' if self.is_strict else '='} {say_exactly(end)}"
        return f"{say_exactly(self.low)} to {say_exactly(self.high)}"

    def __str__(self) -> str:
        """As it follows a node's name."""
        typed = say_exactly(self.low) if self.is_reading else str(self.typed)
        return typed.replace(">=", "≥").replace("<=", "≤") if typed[0] in "<>" else f"= {typed}"

    def holds(self, number: float) -> bool:
        return self.low < number < self.high if self.is_strict else self.low <= number <= self.high

    def weights(self, values: Sequence[float | Interval], names: Sequence[str]) -> Array:
        """Return 1 for each state that it leaves. A bound must not fall inside an interval."""
        spans = [(each.low, each.high) if isinstance(each, Interval) else (each, each) for each in values]
        found = np.array(
            [self.holds(low) if low == high else self.low <= low and high <= self.high for low, high in spans]
        )
        if self.is_reading and not found.any():
            found = np.array([low <= self.low < high for low, high in spans])
            if not found.any() and (top := max(spans))[1] == self.low:  # nothing lies above the last end
                found[spans.index(top)] = True
        elif not self.is_reading:
            for (low, high), name in zip(spans, names, strict=True):
                if low < self.low < high or low < self.high < high:
                    raise NetworkError(
                        f"“{self.typed}” cuts through its interval '{name}'. Use one of that one's ends."
                    )
        if not found.any():
            lowest, highest = min(spans)[0], max(spans)[1]
            raise NetworkError(
                f"none of its states, from {lowest:g} to {highest:g}, is {str(self).removeprefix('= ')}."
            )
        return found.astype(float)


def read_number_range(typed: object) -> NumberRange:
    """Read a number, a bound, a range or an `Interval`.

    >>> [str(read_number_range(each)) for each in (61.5, "above 60", "<=1,5", "55 to 60")]
    ['= 61.5', '> 60', '≤ 1.5', '= 55 to 60']
    """
    if isinstance(typed, Interval):
        return NumberRange(typed.low, typed.high, math.isinf(typed.low))
    if isinstance(typed, bool) or not isinstance(typed, str | numbers.Number):
        raise _unreadable(typed)
    text = fold(typed)
    try:
        if bound := re.fullmatch(f"({'|'.join(SIGNS)}|[<>]=?) ?(.*)", text):
            sign, end = SIGNS.get(bound[1], bound[1]), read_number(bound[2])
            return NumberRange(*((end, math.inf) if sign[0] == ">" else (-math.inf, end)), "=" not in sign)
        low, _, high = text.partition(" to ")
        found = NumberRange(read_number(low), read_number(high or low))
    except NetworkError as error:
        raise (error if "comma" in str(error) else _unreadable(typed)) from None
    if found.low > found.high:
        raise NetworkError(f"a range runs from its low end to its high end, unlike “{typed}”.")
    return found


def is_meant_as_number(typed: object) -> bool:
    """Say whether it is a number, a bound or a range, even if a comma that could mark thousands will be refused."""
    return is_number_range(typed) or (isinstance(typed, str) and is_number_range(AMBIGUOUS_COMMA.sub("1", typed)))


def is_number_range(typed: object) -> bool:
    try:
        read_number_range(typed)
    except NetworkError:
        return False
    return True


def _unreadable(typed: object) -> NetworkError:
    instead = f", not {typed!r}" if isinstance(typed, str | numbers.Number) else ": it has no states"
    return NetworkError(f"give a number, a bound such as '> 60' or a range such as '55 to 60'{instead}.")
