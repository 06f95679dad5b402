"""The instructor's own questions, which have no exact answer, and the pool of the room's answers to them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

from beliefnet.judgement import Distribution, gamma, lognormal, normal, pool
from beliefnet.model.errors import QuestionError
from beliefnet.model.names import Names, first_repeat, fold, listing
from beliefnet.model.odds import say_percent
from beliefnet.present.document import say_number
from beliefnet.workshop.questions import ProbabilityQuestion
from beliefnet.workshop.typed_guesses import read_amount, read_chance

HINTS = {"probability": ProbabilityQuestion.hint, "interval": "a number", "choice": "one of the options"}
LONGEST_QUESTION, LONGEST_OPTION, MOST_OPTIONS = 500, 60, 10
LARGEST_AMOUNT, NARROWEST = 1e15, 1e-9
MULTIPLES = ("thousand", "million", "billion")
DEVIATIONS = NormalDist().inv_cdf(0.95)  # from the middle of a 90% interval to an end


class NinetyPercent(NamedTuple):
    low: float
    high: float

    def distribution(self, is_never_negative: bool) -> Distribution:
        """Return the lognormal with these 5% and 95% points, the normal, or the exponential with this 95% point."""
        if is_never_negative and not self.low:
            return gamma(1, self.high / math.log(20))
        if self.low > 0:
            return lognormal(math.sqrt(self.low * self.high), (self.high / self.low) ** (0.5 / DEVIATIONS))
        return normal((self.low + self.high) / 2, (self.high - self.low) / (2 * DEVIATIONS))


def pool_of_intervals(intervals: Sequence[NinetyPercent]) -> Distribution:
    """Return the linear pool. A logarithmic one would be ruled by whoever gave the narrowest interval."""
    is_never_negative = all(each.low >= 0 for each in intervals)  # so a low end of 0 is a bound
    pooled: Distribution = pool([each.distribution(is_never_negative) for each in intervals])
    return pooled


def middle_ninety(pooled: Distribution) -> tuple[float, float, float]:
    """Return the 5%, 50% and 95% points, with 0 for one that differs from it only by the error of the search."""
    low, median, high = map(pooled.quantile, (0.05, 0.5, 0.95))
    noise = 0 if pooled.support[0] >= 0 else NARROWEST * (high - low)
    low, median, high = (0.0 if abs(point) < noise else point for point in (low, median, high))
    return low, median, high


@dataclass(frozen=True)
class OpenQuestion:
    text: str
    kind: str
    choices: Sequence[str] = ()
    unit: str = ""

    @classmethod
    def typed(cls, text: str, kind: str, options: str = "", unit: str = "") -> "OpenQuestion":
        """`options` has one on each line."""
        text, unit = " ".join(text.split()), " ".join(unit.split())
        if kind not in HINTS:
            raise QuestionError(f"A question asks for a {listing(HINTS, 'or')}.")
        if not 0 < len(text) <= LONGEST_QUESTION:
            raise QuestionError(f"Type the question, in at most {LONGEST_QUESTION} characters.")
        if kind != "choice":
            if len(unit) > LONGEST_OPTION:
                raise QuestionError(f"A unit has at most {LONGEST_OPTION} characters.")
            return cls(text, kind, (), unit if kind == "interval" else "")
        choices = [" ".join(line.split()) for line in options.splitlines() if line.strip()]
        if not 2 <= len(choices) <= MOST_OPTIONS or max(map(len, choices)) > LONGEST_OPTION:
            raise QuestionError(
                f"Give 2 to {MOST_OPTIONS} options, one on each line, of at most {LONGEST_OPTION} characters."
            )
        if twice := first_repeat(map(fold, choices)):
            raise QuestionError(f"“{twice}” is there twice.")
        return cls(text, kind, choices)

    @property
    def hint(self) -> str:
        return HINTS[self.kind]

    def read(self, typed: str) -> Any:
        if self.kind == "choice":
            return Names(self.choices, "one of the options").match(typed)
        return read_chance(typed) if self.kind == "probability" else self._read_interval(typed)

    def _read_interval(self, typed: str) -> NinetyPercent:
        ends = [end.strip() for end in f" {typed} ".split(" to ")]
        if len(ends) != 2 or not all(ends):
            raise QuestionError("Give two numbers: a low end and a high end.")
        low, high = map(self._read_end, ends)
        if any(end and not 1 / LARGEST_AMOUNT <= abs(end) <= LARGEST_AMOUNT for end in (low, high)):
            raise QuestionError("Each end must be 0, or between 1e-15 and 1e15 in size.")
        if low > high:
            raise QuestionError(f"The low end, {self.say(low)}, is above the high end, {self.say(high)}.")
        if high - low <= NARROWEST * abs(high):
            raise QuestionError("Leave some room between the two ends, so that you are 90% sure and not certain.")
        return NinetyPercent(low, high)

    def _read_end(self, typed: str) -> float:
        """Any other letters could be another unit: "m" is metres as well as millions."""
        number = typed.casefold().removesuffix(self.unit.casefold())
        allowed = [word for word in MULTIPLES if word not in self.unit.casefold()]
        if any(word not in ("e", *allowed) for word in re.findall(r"[^\W\d_]+", number)):
            raise QuestionError(f"Write “{typed}” as a plain number{f', in {self.unit}' if self.unit else ''}.")
        return read_amount(number)

    def say(self, answer: Any) -> str:
        if self.kind != "interval":
            return say_percent(answer) if self.kind == "probability" else str(answer)
        ends = answer if isinstance(answer, tuple) else (answer,)
        digits = next((d for d in range(4, 12) if len({say_number(end, d) for end in ends}) == len(ends)), 12)
        unit = self.unit if self.unit in ("", "%") else f" {self.unit}"
        written = [say_number(end, digits) for end in ends]
        if max(map(abs, ends)) < 10_000:  # it may be a year
            written = [each.replace(",", "") for each in written]
        return " to ".join(written) + unit
