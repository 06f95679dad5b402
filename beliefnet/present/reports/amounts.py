"""Amounts in a network's unit, and chances, rounded to what matters."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from beliefnet.model.odds import say_percent, say_probability

SYMBOL, THOUSANDS = "[A-Z]{0,2}[$€£¥₹]", "1(?:,?000)*"
CURRENCY = re.compile(  # as in "$", "US$", "$1,000", "1,000 €", "£m" or "$ million"
    rf"(?:({THOUSANDS})\s?)?({SYMBOL})(?:\s?({THOUSANDS})|([kKmM]|bn| (?:thousand|million|billion))s?)?"
)
DIGITS, DIGITS_OF_A_GAP, DIGITS_BESIDE_A_RIVAL, MOST_DIGITS = 3, 2, 5, 12
TYPED_DIGITS = 7
LONGEST_REPEATED_UNIT = 5  # characters


def _place(number: float, digits: int) -> int:
    """Return the power of ten of the last of so many significant digits."""
    return math.floor(math.log10(abs(number)) + 1e-9) + 1 - digits


def _zeros(currency: re.Match[str]) -> int:
    return f"{currency[1]}{currency[3]}".count("0")


def digits_apart(number: float, gap: float) -> int:
    """Return how many digits of a number it takes to show two of a gap."""
    needed = _place(number, 0) - _place(gap, DIGITS_OF_A_GAP) if number and gap else 0
    return min(max(DIGITS, needed), MOST_DIGITS)


@dataclass(frozen=True)
class Amounts:
    """Writes amounts. `place` is the power of ten that worths are rounded to, so that they can be compared.

    >>> Amounts("$1,000").say(-22.5), Amounts("$").say(32.8667, 4), Amounts("QALYs").say(1 / 3), Amounts().say(1234.5)
    ('−$22,500', '$32.87', '0.333 QALYs', '1,230')
    """

    unit: str = ""
    place: int | None = None

    def telling_apart(self, worth: float, gain: float, lead: float) -> "Amounts":
        """Return amounts that show a worth, its gain from tests, and within reason its lead over the runner-up."""
        figures = (worth, DIGITS), (gain, DIGITS_OF_A_GAP), (lead, DIGITS_OF_A_GAP)
        places = [_place(figure, digits) for figure, digits in figures if figure]
        if worth and lead:
            places[-1] = max(places[-1], _place(worth, DIGITS_BESIDE_A_RIVAL))
        return replace(self, place=min(places, default=None))

    def for_table(self, columns: Iterable[Sequence[float]]) -> "Amounts":
        """Return amounts with a digit more than worths have, and within reason enough to compare down each column."""
        most = (self.place or 0) - 1
        places = [most]
        for each in columns:
            figures = (max(map(abs, each)), DIGITS), (max(each) - min(each), DIGITS_OF_A_GAP)
            places += [_place(figure, digits) for figure, digits in figures if figure >= 10.0 ** (most - 1)]
        return replace(self, place=self.shown_place(min(places)))

    def brief(self) -> "Amounts":
        """Return amounts with no unit, if it is too long to repeat."""
        is_short = CURRENCY.fullmatch(self.unit.strip()) or len(self.unit.strip()) <= LONGEST_REPEATED_UNIT
        return self if is_short else replace(self, unit="")

    def say(self, amount: float, digits: int = DIGITS) -> str:
        return self._written(amount, _place(amount, digits) if amount else 0)

    def apart(self, amount: float, gap: float) -> str:
        """Write an amount with the digits to tell it from another that is so far off."""
        return self.say(amount, digits_apart(amount, gap))

    def around(self, low: float, high: float) -> tuple[str, str]:
        """Write the ends of a range, rounded outwards so that it holds no less."""

        def outwards(end: float, rounding: Callable[[float], int]) -> str:
            place = self.shown_place(_place(end, digits_apart(end, high - low))) if end else 0
            return self._written(rounding(round(end / 10.0**place, 6)) * 10.0**place, place)

        return outwards(low, math.floor), outwards(high, math.ceil)

    def shown_place(self, place: int) -> int:
        """Money is written with two decimals or none, so rounding it to one would leave a false zero."""
        currency = CURRENCY.fullmatch(self.unit.strip())
        return place - 1 if currency and not currency[4] and place + _zeros(currency) == -1 else place

    def worth(self, amount: float) -> str:
        """Write a worth, or a gap between two. One that is not zero never reads as zero."""
        if self.place is None or not amount:
            return self.say(amount)
        return self._written(amount, min(self.place, _place(amount, DIGITS_OF_A_GAP)))

    def stated(self, amount: float) -> str:
        """Write one of the model's own numbers, with all the digits that it is likely to have been typed with."""
        return self.say(amount, TYPED_DIGITS)

    def _written(self, amount: float, place: int) -> str:
        unit, sign, place = self.unit.strip(), "−" if amount < 0 else "", self.shown_place(place)
        size, symbol, suffix = round(abs(amount), -place), "", ""
        if currency := CURRENCY.fullmatch(unit):
            zeros, suffix = _zeros(currency), currency[4] or ""
            size, place, symbol, unit = size * 10**zeros, place + zeros, currency[2], ""
        if size and not 1e-6 <= size < 1e15:
            figure = f"{size:.{max(1, _place(size, 0) - place)}g}"
        else:
            whole, _, decimals = f"{size:,.{max(0, -place)}f}".partition(".")
            decimals = decimals.rstrip("0")
            figure = f"{whole}.{decimals.ljust(2 if symbol and not suffix else 0, '0')}" if decimals else whole
        return f"{sign}{symbol}{figure}{suffix}{' × ' if unit[:1].isdigit() else ' '}{unit}".rstrip()


def say_chance(probability: float) -> str:
    """Write a chance in whole percents, unless it is within a tenth of 0 or 1.

    >>> say_chance(0.4142), say_chance(0.004)
    ('41%', '0.4%')
    """
    return f"{probability:.0%}" if 0.1 <= probability <= 0.9 else say_percent(probability)


def say_percentage(probability: float, digits: int) -> str:
    """Write a percentage to so many significant digits, and more if it would otherwise read as 100%."""
    if (written := say_probability(probability, digits)).startswith(">"):
        return ">99.9999999%"
    return f"{Amounts().say(100 * float(written), 10)}%"
