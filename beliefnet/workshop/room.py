"""A room's guesses, and their pool, beside the right answers."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from beliefnet.model.display import Record
from beliefnet.workshop.decision_questions import Choice
from beliefnet.workshop.exercise_files import Exercise
from beliefnet.workshop.marking import Marking, count_slips, error_in_decibels
from beliefnet.workshop.questions import ProbabilityQuestion, Question

CERTAINTY = 0.001  # a guess of 0 or 1 is pooled as at least this near it


@dataclass(frozen=True)
class Tally:
    """Everyone's guesses at one question.

    Attributes
    ----------
    exercise : str
        The exercise's name.
    seed : int or None
        The seed that drew its numbers.
    question : int
        The question's number, from 1.
    answer : float or str
        The exact answer.
    guesses : tuple
        Every guess, sorted.
    median, mean : float or None
        Of the guesses. None for a choice.
    pool : float or None
        The logarithmic pool, which averages log odds. Certainty counts as 99.9% or more. None unless a probability.
    slips : mapping of str to int
        How often each usual mistake was the likeliest, with the commonest first.
    """

    exercise: str
    seed: int | None
    question: int
    answer: Any
    guesses: tuple[Any, ...]
    median: float | None
    mean: float | None
    pool: float | None
    slips: Mapping[str, int]
    _title: str = field(repr=False)
    _asked: Question = field(repr=False)

    @property
    def pool_beats(self) -> int:
        """How many guesses are further off than the pool, in decibels."""
        error = abs(error_in_decibels(self.pool or 0, self.answer))
        return sum(abs(error_in_decibels(guess, self.answer)) > error + 1e-9 for guess in self.guesses)


@dataclass(frozen=True, repr=False)
class Room(Record):
    """The guesses of all participants, as `combine` returns them.

    Attributes
    ----------
    participants : int
        How many different people handed in a file.
    tallies : tuple of Tally
        One for each question that anyone answered, and for each set of numbers that it was asked with.

    Examples
    --------
    >>> from beliefnet.workshop import combine, exercises
    >>> from beliefnet.workshop.answers import Answers
    >>> answers = Answers()
    >>> answers.record(exercises(["odds_form"])[0], ["1:3"])
    >>> room = combine({"ann": answers.to_bytes()})
    >>> room.participants, room.tallies[0].guesses
    (1, (0.25,))
    """

    participants: int
    tallies: tuple[Tally, ...]

    def _rows(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = self.to_dict()["tallies"]
        return rows


class MarkedGuess(NamedTuple):
    participant: str
    exercise: Exercise
    question: int  # its index in the exercise
    marking: Marking


def room_of(guesses: Sequence[MarkedGuess]) -> Room:
    asked: dict[tuple[int, str, str, int], list[MarkedGuess]] = {}
    for each in guesses:
        exercise = each.exercise
        asked.setdefault((exercise.number or 0, exercise.name, exercise.version, each.question), []).append(each)
    tallies = (
        _tally(own[0].exercise, own[0].question, [each.marking for each in own]) for _, own in sorted(asked.items())
    )
    return Room(len({each.participant for each in guesses}), tuple(tallies))


def _tally(exercise: Exercise, number: int, marks: list[Marking]) -> Tally:
    from beliefnet.judgement.pooling import pool

    question, guesses = exercise.questions[number], tuple(sorted(each.guess for each in marks))
    median, mean = (
        (None, None) if isinstance(question, Choice) else (statistics.median(guesses), statistics.fmean(guesses))
    )
    pooled = None
    if isinstance(question, ProbabilityQuestion):
        nearest = min([CERTAINTY, *(min(guess, 1 - guess) for guess in guesses if 0 < guess < 1)])
        pooled = pool([{0: nearest, 1: 1 - nearest}.get(guess, guess) for guess in guesses], method="log")["yes"]
    slips = count_slips(marks)
    title = exercise.heading + ("" if exercise.seed is None else f" (seed {exercise.seed})")
    return Tally(
        exercise.name, exercise.seed, number + 1, question.answer, guesses, median, mean, pooled, slips, title, question
    )
