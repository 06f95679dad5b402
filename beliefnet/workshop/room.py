"""A room's guesses, and their pool, beside the right answers."""

import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from beliefnet.model.display import Record
from beliefnet.model.odds import uncertain
from beliefnet.workshop.calibration import Calibration, calibration
from beliefnet.workshop.decision_questions import Choice
from beliefnet.workshop.exercise_files import Exercise
from beliefnet.workshop.marking import Marking, count_slips, error_in_decibels
from beliefnet.workshop.questions import ProbabilityQuestion, Question

CERTAINTY = 0.001  # a guess of 0 or 1 is pooled as at least this near it
TIE = 1e-12  # between two scores


def distance(chance: float, answer: float) -> float:
    """Return how far off a chance is: in decibels, or in points if the answer is certain and so infinitely far."""
    return abs(chance - answer) if answer in (0, 1) else abs(error_in_decibels(chance, answer))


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
    right : int
        How many guesses were marked right.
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
    right: int
    slips: Mapping[str, int]
    _title: str = field(repr=False)
    _asked: Question = field(repr=False)

    @property
    def favourites(self) -> list[Any]:
        """The commonest guess, or all that tie for it."""
        return statistics.multimode(self.guesses)

    @property
    def commonest_slips(self) -> list[str]:
        """The commonest slip, or all that tie for it."""
        return [name for name, count in self.slips.items() if count == max(self.slips.values())]

    @property
    def pool_beats(self) -> int:
        """How many guesses are further off than the pool."""
        error = distance(self.pool or 0, self.answer)
        return sum(distance(guess, self.answer) > error + 1e-9 for guess in self.guesses)


@dataclass(frozen=True)
class PoolScore:
    """How the pool did against its members, on the questions about a belief that two or more answered.

    Attributes
    ----------
    questions, members : int
        How many such questions there were, and how many people answered any.
    beats, loses_to : int
        How many members had a worse Brier score than the pool on the questions that they answered, and a better one.
    brier, members_brier, best_brier : float
        The mean expected Brier score of the pool, of its members and of the answers, with each question counted once.
    """

    questions: int
    members: int
    beats: int
    loses_to: int
    brier: float
    members_brier: float
    best_brier: float


@dataclass(frozen=True, repr=False)
class Room(Record):
    """The guesses of all participants, as `combine` returns them.

    Attributes
    ----------
    participants : int
        How many different people's guesses count.
    tallies : tuple of Tally
        One for each question that anyone answered, and for each set of numbers that it was asked with.
    calibration : Calibration
        Of all their guesses together.
    pool_score : PoolScore or None
        Whether the pool beat its members. None if no two people guessed at one belief.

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
    calibration: Calibration
    pool_score: PoolScore | None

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
    groups = [group for _, group in sorted(asked.items())]
    versions: dict[tuple[str, int | None], str] = {}
    tallies = []
    for group in groups:
        tally, version = tally_of(group), group[0].exercise.version
        # Files from before and after a seed's numbers changed have one title, but different answers.
        is_first = versions.setdefault((tally.exercise, tally.seed), version) == version
        tallies.append(tally if is_first else replace(tally, _title=f"{tally._title}, with other numbers"))
    participants = len({each.participant for each in guesses})
    return Room(
        participants, tuple(tallies), calibration(each.marking for each in guesses), _pool_score(groups, tallies)
    )


def pool_of_chances(guesses: Sequence[float]) -> float:
    """Return the logarithmic pool, in which one person's certainty does not overrule everyone else."""
    from beliefnet.judgement.pooling import pool

    if len(set(guesses)) == 1:
        return guesses[0]
    nearest = min([CERTAINTY, *(min(guess, 1 - guess) for guess in guesses if 0 < guess < 1)])
    limits = {0.0: nearest, 1.0: uncertain(1 - nearest)}
    return float(pool([limits.get(guess, guess) for guess in guesses], method="log")["yes"])


def tally_of(guesses: Sequence[MarkedGuess]) -> Tally:
    """Tally the guesses at one question."""
    _, exercise, index, _ = guesses[0]
    question, marks = exercise.questions[index], [each.marking for each in guesses]
    values = tuple(sorted(each.guess for each in marks))
    is_choice = isinstance(question, Choice)
    return Tally(
        exercise.name,
        exercise.seed,
        index + 1,
        question.answer,
        values,
        None if is_choice else statistics.median(values),
        None if is_choice else statistics.fmean(values),
        pool_of_chances(values) if isinstance(question, ProbabilityQuestion) else None,
        sum(each.verdict == "right" for each in marks),
        count_slips(marks),
        exercise.heading + ("" if exercise.seed is None else f" (seed {exercise.seed})"),
        question,
    )


def _pool_score(groups: Sequence[Sequence[MarkedGuess]], tallies: Sequence[Tally]) -> PoolScore | None:
    lead_of_pool: defaultdict[str, float] = defaultdict(float)
    scores = []
    for group, tally in zip(groups, tallies, strict=True):
        if len(group) < 2 or tally.pool is None or (best := group[0].marking.best_brier) is None:
            continue
        pooled, members = best + (tally.pool - tally.answer) ** 2, [each.marking.brier or 0 for each in group]
        scores.append((pooled, statistics.fmean(members), best))
        for each, own in zip(group, members, strict=True):
            lead_of_pool[each.participant] += own - pooled
    if not scores:
        return None
    beats, loses_to = (sum(side * lead > TIE for lead in lead_of_pool.values()) for side in (1, -1))
    return PoolScore(len(scores), len(lead_of_pool), beats, loses_to, *map(statistics.fmean, zip(*scores, strict=True)))
