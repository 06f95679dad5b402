"""Marking a guess: how far off it is, how it would score, and which slip would have led to it."""

import math
from dataclasses import dataclass, field
from typing import Any

from beliefnet.model.display import Record
from beliefnet.model.odds import decibels
from beliefnet.present.document import Document, Heading, Item, say_number, view
from beliefnet.workshop.questions import LESSONS, Belief, Choice, ProbabilityQuestion, Question

RIGHT_DECIBELS, CLOSE_DECIBELS = 0.5, 3.0  # near even odds, about 3 points and 17
RIGHT_SHARE, CLOSE_SHARE = 0.05, 0.25  # of an amount
SLIP_TOLERANCE = 2.0  # as a multiple of what counts as right
MOST_SLIPS = 2


@dataclass(frozen=True, repr=False)
class Mark(Record):
    """For a belief, `brier` is the score that the guess can expect, and `best_brier` that of the answer."""

    guess: Any
    answer: Any
    verdict: str
    slips: tuple[str, ...]
    decibels: float | None
    brier: float | None
    best_brier: float | None
    _question: Question = field(compare=False)


def log_odds(probability: float) -> float:
    return (
        math.log(probability / (1 - probability)) if 0 < probability < 1 else math.copysign(math.inf, probability - 0.5)
    )


def error_in_decibels(guess: float, answer: float) -> float:
    return 0.0 if math.isclose(guess, answer, rel_tol=1e-12) else decibels(log_odds(guess) - log_odds(answer))


def _distance(question: Question, guess: float, other: float) -> float:
    """Return how far apart two figures are, where 1 is the most that counts as the same."""
    if isinstance(question, ProbabilityQuestion):
        return abs(error_in_decibels(guess, other)) / RIGHT_DECIBELS
    return abs(guess - other) / (RIGHT_SHARE * abs(other) or 1e-9)


def mark(question: Question, typed: str) -> Mark:
    """Mark a guess as it was typed. Raises a BeliefNetError that says how to type one that cannot be read.

    >>> from beliefnet.workshop import exercises
    >>> found = mark(exercises(["base_rates"])[0].questions[0], "80%")
    >>> found.slips, round(found.decibels, 1)
    (('conditional reversed',), 16.8)
    """
    guess, answer = question.read(str(typed)), question.answer
    if isinstance(question, Choice):
        return Mark(guess, answer, "off" if question.regret(guess) > 1e-9 else "right", (), None, None, None, question)
    off, is_probability = _distance(question, guess, answer), isinstance(question, ProbabilityQuestion)
    close = CLOSE_DECIBELS / RIGHT_DECIBELS if is_probability else CLOSE_SHARE / RIGHT_SHARE
    verdict = "right" if off <= 1 else "close" if off <= close else "off"
    slips = () if verdict == "right" else _slips(question, guess, off)
    if not is_probability:
        slips += ("information taken for value",) * (answer == 0 < guess)
        return Mark(guess, answer, verdict, slips, None, None, None, question)
    if not isinstance(question, Belief):  # a threshold is no forecast, so it has no score
        return Mark(guess, answer, verdict, slips, error_in_decibels(guess, answer), None, None, question)
    best = answer * (1 - answer)
    return Mark(
        guess, answer, verdict, slips, error_in_decibels(guess, answer), best + (guess - answer) ** 2, best, question
    )


def _slips(question: Question, guess: float, off: float) -> tuple[str, ...]:
    """Name the slips that lead nearer to the guess than the right answer is. Swapped sides are the last resort."""
    near = sorted(
        ((_distance(question, guess, s.leads_to), s.name) for s in question.slips), key=lambda e: round(e[0], 6)
    )
    near = [(distance, name) for distance, name in near if distance < min(SLIP_TOLERANCE, off / 2)]
    near = [(distance, name) for distance, name in near if name != "sides swapped"] or near
    return tuple(name for distance, name in near[:MOST_SLIPS] if distance < near[0][0] + 0.5)


@view.register
def _(found: Mark) -> Document:
    question = found._question
    verdict = {"right": "Right", "close": "Close", "off": "Not quite"}[found.verdict]
    document: Document = [
        Heading(f"{verdict}. You said {question.say(found.guess)}, and it is {question.say(found.answer)}.")
    ]
    if found.decibels is not None:
        document.append(_say_error(found.decibels, found.guess))
    if found.brier is not None:
        document.append(
            f"Your Brier score would average {found.brier:.3f}; the lowest possible is {found.best_brier:.3f}."
        )
    if isinstance(question, Choice) and found.verdict == "off":
        document.append(f"On average that gives up {say_number(question.regret(found.guess), 4)}.")
    return document + [
        Item(f"{'Or perhaps' if number else 'Perhaps'} {name}:", LESSONS[name])
        for number, name in enumerate(found.slips)
    ]


def _say_error(error: float, guess: float) -> str:
    if math.isinf(error):
        reason = "no evidence could ever move a certainty" if guess in (0, 1) else "this one is certain"
        return f"In decibels that is infinitely far off, since {reason}."
    if abs(error) < 0.05:
        return "That is 0.0 dB off."
    factor = say_number(10 ** min(300, abs(error) / 10), 3)
    return f"That is {abs(error):.1f} dB too {'high' if error > 0 else 'low'}: a factor of {factor} in the odds."
