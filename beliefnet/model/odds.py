"""Probabilities and odds, read as people type them and written as people say them."""

import contextlib
import math
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from fractions import Fraction
from typing import Any

from beliefnet.model.errors import ConversionWarning, NetworkError
from beliefnet.model.names import Names, listing
from beliefnet.model.states import States, named_present

Probability = float | str
Row = Probability | Sequence[Probability] | Mapping[Any, Probability]

SPOKEN_TERMS = 100, 10  # the largest: 10:3 is clearer than 3.33:1, but 43:15 is not clearer than 2.87:1
DECIMAL_UNITS = 10**12  # a number with more decimals than these was computed, and not typed
BARELY_POSSIBLE, NEARLY_CERTAIN = math.nextafter(0, 1), math.nextafter(1, 0)
AMBIGUOUS_COMMA = re.compile(r"[1-9]\d*,\d{3}(?!\d)")
_in_binary = ContextVar("in_binary", default=False)
_in_format_1 = ContextVar("in_format_1", default=False)


@contextlib.contextmanager
def _setting(variable: ContextVar[bool], value: bool) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextlib.contextmanager
def reading_in_binary() -> Iterator[None]:
    """Read "0.7%" as 0.7 / 100, and the rest of 0.8 as 1 - 0.8, for a hash that depends on their last digits."""
    with _setting(_in_binary, True):
        yield


def reading_in_format(version: int | None) -> contextlib.AbstractContextManager[None]:
    """In format 1 of the network file, a single probability is the first state's even where that is no."""
    return _setting(_in_format_1, version == 1)


def _hundredth(number: float) -> float:
    """Return the decimal that a percentage stands for: 0.7 / 100 is 0.006999999999999999."""
    if number.is_integer() or abs(number) > 100 or _in_binary.get():
        return number / 100
    units = round(number * DECIMAL_UNITS)
    return units / (100 * DECIMAL_UNITS) if units / DECIMAL_UNITS == number else number / 100


def read_number(typed: object) -> float:
    """Read a finite number, which as text may have a decimal comma."""
    if type(typed) is float and math.isfinite(typed):
        return typed
    if isinstance(typed, str) and re.fullmatch(r"\s*[-−]?[1-9]\d{0,2}(,\d{3}){2,}\s*", typed):
        typed = typed.replace(",", "")  # two commas can only mark thousands
    if isinstance(typed, str) and AMBIGUOUS_COMMA.search(typed):
        raise NetworkError(f"the comma in '{typed}' could mark thousands or decimals: write it without one.")
    try:
        number = float(str(typed).replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise NetworkError(f"{typed!r} is not a number.")
    return number


def read_number_or_percentage(typed: object) -> float:
    text = str(typed).strip()
    return _hundredth(read_number(text[:-1])) if text.endswith("%") else read_number(typed)


def read_weight(typed: object) -> float:
    """Read a number of at least zero, which may be a percentage or a fraction."""
    text = str(typed).strip()
    parts = re.split(r"/| in | out of ", text)
    if len(parts) == 2 and not text.endswith("%") and all(re.search(r"\d", part) for part in parts):
        if re.search(r"\d\s*[-−%]", text):
            raise NetworkError(f"'{text}' is not a number or a plain fraction. A formula such as that starts with =.")
        above, below = map(read_number, parts)
        if not below:
            raise NetworkError(f"'{typed}' divides by zero.")
        weight = above / below
    else:
        weight = read_number_or_percentage(typed)
    if weight < 0:
        raise NetworkError(f"{typed!r} is negative.")
    return weight


def read_weights(typed: Sequence[object]) -> list[float]:
    """Read weights that share a scale. Beside "80%", 0.2 is 20%, but 20 could be 20% or 2000%."""
    weights, texts = list(map(read_weight, typed)), [str(each).strip() for each in typed]
    percentages = [text for text in texts if text.endswith("%")]
    bare = [text for text, weight in zip(texts, weights, strict=True) if weight >= 1 and not text.endswith("%")]
    if percentages and bare:
        raise NetworkError(f"'{bare[0]}' beside '{percentages[0]}' is ambiguous: write % on every number, or on none.")
    return weights


def read_odds(typed: str) -> list[float]:
    """Read odds such as 1:4 or 1:2:3 as shares that sum to 1."""
    weights = read_weights(typed.split(":"))
    total = sum(weights)
    if not 0 < total < math.inf:
        raise NetworkError(f"the odds '{typed}' must have a finite part above zero.")
    return [weight / total for weight in weights]


def read_probability(typed: object) -> float:
    """Read one probability.

    >>> [read_probability(typed) for typed in (0.2, "20%", "1/5", "1 in 5", "1:4")]
    [0.2, 0.2, 0.2, 0.2, 0.2]
    """
    if type(typed) is float and 0.0 <= typed <= 1.0:
        return typed
    if isinstance(typed, str) and typed.count(":") == 1:
        return read_odds(typed)[0]
    probability = read_weight(typed)
    if probability > 1 + 1e-12:
        hint = (
            f' For a percentage, write "{typed}%".'
            if probability <= 100 and not re.search("[%/a-z]", str(typed))
            else ""
        )
        raise NetworkError(f"{typed!r} is above 1, so it is not a probability.{hint}")
    return min(probability, 1.0)


def remainder(*probabilities: float) -> float:
    """Return what these leave of 1. For typed decimals it is the decimal that one would type.

    >>> remainder(0.8), 1 - 0.8, remainder(0.7, 0.2), remainder(1 / 3) == 1 - 1 / 3
    (0.2, 0.19999999999999996, 0.1, True)
    """
    if _in_binary.get():
        return 1 - math.fsum(probabilities)
    left = DECIMAL_UNITS
    for probability in probabilities:
        if not 0 <= probability <= 1 or (units := round(probability * DECIMAL_UNITS)) / DECIMAL_UNITS != probability:
            return 1 - math.fsum(probabilities)
        left -= units
    return left / DECIMAL_UNITS


def _refuse_if_ambiguous(typed: object, states: Names) -> None:
    """A single probability is the first state's. Where the second is the present one, it may be meant for either."""
    marked = states.marked_present if isinstance(states, States) else ()
    if len(states) != 2 or (marked[0] if marked else named_present(states.names)) != states.names[1]:
        return
    first, second = states.names
    if not _in_format_1.get():
        raise NetworkError(
            f"{typed!r} could be the probability of {first}, which comes first, or of {second}. "
            "Name its state, or give one for each."
        )
    message = f"As the file is in format 1, a single probability is that of {first}, and not of {second}."
    warnings.warn(message, ConversionWarning, stacklevel=2)


def read_row(
    typed: Row,
    states: Names,
    read: Callable[[Any], Any] = read_probability,
    complement: Callable[[Any], Any] = remainder,
) -> list[Any]:
    """Read one probability for each state. With two states, one of them is enough.

    >>> [read_row(typed, Names(["yes", "no"], "a state")) for typed in (0.8, "0.7%")]
    [[0.8, 0.2], [0.007, 0.993]]
    """
    if type(typed) is list and len(typed) == len(states):
        return [read(entry) for entry in typed]
    typed = states.labelled(typed)
    if isinstance(typed, str) and ":" in typed:
        return states.arrange(read_odds(typed))
    if isinstance(typed, str) or not hasattr(typed, "__len__"):
        if len(states) > 2:
            raise NetworkError(f"give a probability for each of {listing(states)}, not only {typed!r}.")
        if read(typed) != 0.5:
            _refuse_if_ambiguous(typed, states)
        typed = {states.names[0]: typed}
    if isinstance(typed, Mapping) and len(typed) == 1 and len(states) == 2:
        ((state, given),) = typed.items()
        probability = read(given)
        return [probability, complement(probability)][:: -1 if states[state] else 1]
    return [read(entry) for entry in states.arrange(typed)]


def uncertain(probability: float) -> float:
    """Keep the probability of what may or may not happen off 0 and 1, where rounding can put it."""
    return min(max(float(probability), BARELY_POSSIBLE), NEARLY_CERTAIN)


def share_of(part: float, rest: float) -> float:
    """Return part / (part + rest), which is 1 only if the rest is 0, and 0 only if the part is.

    >>> share_of(0.7 + 0.2 + 0.1, 0), share_of(1, 1e-20) < 1
    (1.0, True)
    """
    return uncertain(part / (part + rest)) if part and rest else float(part > 0)


def shares_of(weights: Iterable[float]) -> list[float]:
    """Return each weight's share of their sum, which is 0 or 1 only where `share_of` would be."""
    parts = list(weights)
    total = math.fsum(parts)
    alone = sum(part > 0 for part in parts) == 1
    return [0.0 if part <= 0 else 1.0 if alone else uncertain(part / total) for part in parts]


def odds_from_log(log_odds: float) -> float:
    return math.exp(log_odds) if log_odds < 709 else math.inf


def probability_from_log_odds(log_odds: float) -> float:
    return 1 / (1 + odds_from_log(-log_odds))


def log_odds_of(probability: float) -> float:
    return (
        math.log(probability / (1 - probability)) if 0 < probability < 1 else math.copysign(math.inf, probability - 0.5)
    )


def decibels(log_odds: float) -> float:
    return 10 * log_odds / math.log(10)


def say_odds(log_odds: float) -> str:
    """Write odds, given by their natural logarithm so that none is too extreme to write.

    >>> [say_odds(math.log(odds)) for odds in (10 / 3, 1 / 9, 4.4512, 1e-6)], say_odds(math.inf)
    (['10:3', '1:9', '4.45:1', '1:1,000,000'], '1:0')
    >>> [say_odds(math.log(odds)) for odds in (1, 1.002, 2.001)]
    ['1:1', '≈1:1', '2:1']
    """
    ratio = odds_from_log(abs(log_odds))
    if math.isinf(log_odds):
        terms = ["1", "0"]
    elif ratio >= 1e12:
        exponent, remainder = divmod(round(abs(log_odds) / math.log(10), 9), 1)
        terms = [f"{10**remainder:.3g}e{exponent:.0f}", "1"]
    else:
        whole = Fraction(ratio).limit_denominator(SPOKEN_TERMS[1])
        if whole.numerator <= SPOKEN_TERMS[0] and math.isclose(whole, ratio, rel_tol=1e-9):
            terms = [str(whole.numerator), str(whole.denominator)]
        elif (rounded := f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3g}") == "1":
            return "≈1:1"
        else:
            terms = [rounded, "1"]
    return ":".join(terms if log_odds >= 0 else terms[::-1])


def say_percent(probability: float) -> str:
    """Write a percentage that reads 0% or 100% only for 0 or 1. A computed one should come from `share_of`.

    >>> [say_percent(p) for p in (0.1, 0.33094, 0.000012, 1e-20, 0.99999, 1)]
    ['10%', '33.1%', '0.0012%', '<0.0001%', '>99.9%', '100%']
    """
    if 0 < probability < 0.00095:
        rounded = f"{100 * probability:.2g}"
        return f"{rounded}%" if float(rounded) >= 0.0001 else "<0.0001%"
    if 0.9995 <= probability < 1:
        return ">99.9%"
    # Two ways of working out 46.25% must not round apart.
    return f"{round(100 * probability, 9):.1f}".removesuffix(".0") + "%"


def say_probability(probability: float, digits: int) -> str:
    """Write a probability as a decimal, with more digits if it would otherwise round to 1.

    >>> [say_probability(p, 3) for p in (0.12345, 0.99998, 1 - 1e-15, 1)]
    ['0.123', '0.99998', '>0.999999999', '1']
    """
    written = (f"{probability:.{more}g}" for more in range(digits, 10))
    return next((text for text in written if text != "1" or probability >= 1), ">0.999999999")
