"""The instructor's own questions, which have no exact answer."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from beliefnet.judgement import Distribution
from beliefnet.live_room.interval_pools import NARROWEST, NinetyPercent, middle_ninety
from beliefnet.model.errors import QuestionError
from beliefnet.model.names import Names, first_repeat, fold, listing
from beliefnet.model.odds import say_percent
from beliefnet.present.document import say_number
from beliefnet.workshop.questions import ProbabilityQuestion
from beliefnet.workshop.typed_guesses import read_amount, read_chance

HINTS = {"probability": ProbabilityQuestion.hint, "interval": "a number", "choice": "one of the options"}
LONGEST_QUESTION, LONGEST_OPTION, MOST_OPTIONS = 500, 60, 10
LARGEST_AMOUNT = 1e15
MULTIPLES = ("thousand", "million", "billion")
LEAST_DIGITS, TYPED_DIGITS = 4, 15


@dataclass(frozen=True)
class OpenQuestion:
    text: str
    kind: str
    choices: Sequence[str] = ()
    unit: str = ""

    @classmethod
    def typed(cls, text: str, kind: str, options: str = "", unit: str = "") -> "OpenQuestion":
        """`options` has one on each line."""
        text, unit = " ".join(text.split()), re.sub("^per ?cent$", "%", " ".join(unit.split()), flags=re.IGNORECASE)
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
        return self._say_amounts(answer if isinstance(answer, tuple) else (answer,), TYPED_DIGITS)

    def say_pool(self, pooled: Distribution) -> tuple[str, str]:
        """Write a pool's 90% interval and its median, with digits enough to show a hundredth of that width."""
        low, median, high = middle_ninety(pooled)
        size = max(abs(low), abs(high))
        digits = max(LEAST_DIGITS, 2 + math.ceil(math.log10(size / max(high - low, NARROWEST * size))))
        return self._say_amounts((low, high), digits), self._say_amounts((median,), digits)

    def _say_amounts(self, amounts: Sequence[float], digits: int) -> str:
        unit = self.unit if self.unit in ("", "%") else f" {self.unit}"
        written = [say_number(amount, digits) for amount in amounts]
        if max(map(abs, amounts)) < 10_000:  # it may be a year
            written = [each.replace(",", "") for each in written]
        return " to ".join(written) + unit
