"""Marking a guess: how far off it is, how it would score, and which slip would have led to it."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from beliefnet.model.display import Record
from beliefnet.model.odds import decibels, log_odds_of
from beliefnet.workshop.belief_questions import Belief
from beliefnet.workshop.decision_questions import Choice
from beliefnet.workshop.questions import ProbabilityQuestion, Question
from beliefnet.workshop.typed_guesses import refuse_long

RIGHT_DECIBELS, CLOSE_DECIBELS = 0.5, 3.0  # near even odds, about 3 points and 17
RIGHT_SHARE, CLOSE_SHARE = 0.05, 0.25  # of an amount
GENERAL = ("prior ignored", "conditional reversed", "evidence ignored")  # these fit any question, so yield to the rest
COINCIDENCES = ("sides swapped", "odds taken for a probability")  # an ordinary miss can land near these
REACH, GENERAL_REACH, COINCIDENCE_REACH = 3.0, 2.0, 0.3  # in multiples of what counts as right
NEARLY_CERTAIN = 0.05
MOST_SLIPS = 2


@dataclass(frozen=True, repr=False)
class Marking(Record):
    """How a guess compares with the answer, as `mark` returns it.

    Attributes
    ----------
    guess, answer : float or str
        A probability, an amount or an option.
    verdict : {"right", "close", "off"}
        A probability is right within 0.5 dB and close within 3 dB, and an amount within 5% and 25%.
    slips : tuple of str
        The usual mistakes that would lead near this guess, with the most particular first.
    decibels : float or None
        For a probability, the guess's log odds less the answer's. Positive is too high.
    brier, best_brier : float or None
        For a belief, the expected Brier score of the guess, and that of the answer.

    Examples
    --------
    >>> from beliefnet.workshop import exercises
    >>> found = mark(exercises(["odds_form"])[0].questions[0], "50%")
    >>> found.verdict, round(found.brier, 2)
    ('off', 0.25)
    """

    guess: Any
    answer: Any
    verdict: str
    slips: tuple[str, ...]
    decibels: float | None
    brier: float | None
    best_brier: float | None
    _question: Question = field(compare=False)


def error_in_decibels(guess: float, answer: float) -> float:
    return 0.0 if math.isclose(guess, answer, rel_tol=1e-12) else decibels(log_odds_of(guess) - log_odds_of(answer))


def _distance(question: Question, guess: float, other: float) -> float:
    """Return how far apart two figures are, where 1 is the most that counts as the same."""
    if isinstance(question, ProbabilityQuestion):
        return abs(error_in_decibels(guess, other)) / RIGHT_DECIBELS
    if not other:
        return math.inf if abs(guess) > 1e-9 else 0.0
    return round(abs(guess - other) / (RIGHT_SHARE * abs(other)), 9)  # so that 105 is within 5% of 99.99999999999999


def is_marked_right(question: Question, guess: float) -> bool:
    return _distance(question, guess, question.answer) <= 1


def verdict_on(question: Question, guess: float, answer: float) -> str:
    off, is_probability = _distance(question, guess, answer), isinstance(question, ProbabilityQuestion)
    if is_probability and answer in (0, 1) and off > 1 and round(abs(guess - answer), 12) <= NEARLY_CERTAIN:
        return "close"
    close = CLOSE_DECIBELS / RIGHT_DECIBELS if is_probability else CLOSE_SHARE / RIGHT_SHARE
    return "right" if off <= 1 else "close" if off <= close else "off"


def roundings(question: Question, figure: float) -> set[float]:
    """Return a figure as people would type it: whole, to a decimal, or to two digits, but never rounded to nothing."""
    if not math.isfinite(figure):
        return {figure}
    is_probability = isinstance(question, ProbabilityQuestion)
    decimals = (2, 3) if is_probability else (0, 1)
    # Either way, since people round a half up, and its float may lie just below.
    near = (figure * (1 - 1e-12), figure * (1 + 1e-12))
    rounded = {round(each, count) for each in near for count in decimals} | {float(f"{each:.2g}") for each in near}
    return {figure} | (rounded - ({0, 1} if is_probability else {0}))


def mark(question: Question, typed: str) -> Marking:
    """Mark a guess, and name the usual mistakes that would lead to it.

    Parameters
    ----------
    question : Question
        One of an exercise's `questions`.
    typed : str
        The guess as it was typed: a chance such as "30%", "0.3", "3/10" or "3:7", an amount, or an option.

    Returns
    -------
    Marking

    Raises
    ------
    BeliefNetError
        If the guess cannot be read. It says how to type one.

    Examples
    --------
    >>> from beliefnet.workshop import exercises
    >>> found = mark(exercises(["base_rates"])[0].questions[0], "80%")
    >>> found.slips, round(found.decibels, 1)
    (('conditional reversed',), 16.8)
    """
    refuse_long(str(typed))
    guess, answer = question.read(str(typed)), question.answer
    if isinstance(question, Choice):
        return Marking(
            guess, answer, "off" if question.regret(guess) > 1e-9 else "right", (), None, None, None, question
        )
    verdict, slips = verdict_on(question, guess, answer), slips_near(question, guess)
    if not isinstance(question, ProbabilityQuestion):
        if answer == 0 < guess and verdict != "right":
            slips += ("information taken for value",)
        return Marking(guess, answer, verdict, slips, None, None, None, question)
    if not isinstance(question, Belief):  # a threshold is no forecast, so it has no score
        return Marking(guess, answer, verdict, slips, error_in_decibels(guess, answer), None, None, question)
    best = answer * (1 - answer)
    return Marking(
        guess, answer, verdict, slips, error_in_decibels(guess, answer), best + (guess - answer) ** 2, best, question
    )


def count_slips(marks: Iterable[Marking]) -> dict[str, int]:
    """Count each guess's likeliest slip, with the commonest first."""
    return dict(Counter(each.slips[0] for each in marks if each.slips).most_common())


def slips_near(question: Question, guess: float) -> tuple[str, ...]:
    """Name the slips that lead much nearer to the guess than the right answer is, with the most particular first."""
    if (off := _distance(question, guess, question.answer)) <= 1:
        return ()
    found = []
    for slip in question.slips:
        rank = 2 if slip.name in COINCIDENCES else 1 if slip.name in GENERAL else 0
        distance = _distance(question, guess, slip.leads_to)
        is_rounded = any(math.isclose(guess, each) for each in roundings(question, slip.leads_to))
        if is_rounded and rank < 2 and not is_marked_right(question, slip.leads_to):
            distance = 0
        if distance < min((REACH, GENERAL_REACH, COINCIDENCE_REACH)[rank], off / 1.5):
            found.append((rank, round(distance, 6), slip.name))
    found.sort(key=lambda each: each[:2])
    return tuple(name for _, distance, name in found[:MOST_SLIPS] if distance < found[0][1] + 0.5)
