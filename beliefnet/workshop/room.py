"""A room's guesses, and their pool, beside the right answers."""

import bisect
import functools
import statistics
import warnings
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from beliefnet.formats.files import FilePath
from beliefnet.model.display import Record
from beliefnet.model.errors import BeliefNetError, ConversionWarning, FileError
from beliefnet.model.names import listing
from beliefnet.present.document import Bar, Document, Heading, Item, Table, view
from beliefnet.workshop.answers import Answers
from beliefnet.workshop.decision_questions import Choice
from beliefnet.workshop.exercise_files import Exercise, exercise_paths, exercises
from beliefnet.workshop.marking import Mark, error_in_decibels
from beliefnet.workshop.questions import ProbabilityQuestion, Question

EDGES = (0.01, 0.1, 0.25, 0.5, 0.75, 0.9)
MOST_AMOUNTS = 8
CERTAINTY = 0.001  # a guess of 0 or 1 is pooled as at least this near it


@dataclass(frozen=True)
class Tally:
    """`pool` averages log odds, and is None for an amount or a choice. Certainty counts as 99.9% or more."""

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


@dataclass(frozen=True, repr=False)
class Room(Record):
    participants: int
    tallies: tuple[Tally, ...]

    def _rows(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = self.to_dict()["tallies"]
        return rows


def combine(files: Mapping[str, bytes], *, folder: FilePath | None = None) -> Room:
    """Tally files of answers, given by name. A ConversionWarning names whatever cannot be counted."""
    people: dict[str, tuple[str, Answers]] = {}
    for name, content in files.items():
        try:
            answers = Answers.from_bytes(content, name)
        except FileError as error:
            _leave_out(str(error))
            continue
        if earlier := people.get(answers.participant):
            lesser, (name, answers) = sorted([earlier, (name, answers)], key=lambda each: _count(each[1]))
            _leave_out(f"{lesser[0]}: it is from the same participant as {name}.")
        people[answers.participant] = name, answers
    marks: dict[tuple[int, str], tuple[Exercise, list[list[Mark]]]] = {}
    read = functools.cache(functools.partial(exercises, folder=folder))
    for name, answers in people.values():
        for attempt in answers.attempts:
            try:
                if attempt.exercise not in exercise_paths(folder):
                    raise FileError("there is no such exercise here. Give its folder with --exercises.")
                if (exercise := read((attempt.exercise,), seed=attempt.seed)[0]).version != attempt.version:
                    raise FileError("the exercise has changed since it was answered.")
                own = answers.marks([exercise])
            except BeliefNetError as error:
                _leave_out(f"the answers to {attempt.exercise} in {name}: {error}")
                continue
            marks.setdefault((exercise.number or 0, exercise.version), (exercise, []))[1].append(own)
    if not marks:
        raise FileError("There are no guesses to combine.")
    tallies = (
        _tally(exercise, number, [own[number] for own in rows if number < len(own)])
        for _, (exercise, rows) in sorted(marks.items())
        for number in range(max(map(len, rows)))
    )
    return Room(len(people), tuple(tallies))


def _count(answers: Answers) -> int:
    return sum(len(attempt.guesses) for attempt in answers.attempts)


def _leave_out(reason: str) -> None:
    warnings.warn(f"Left out {reason}", ConversionWarning, stacklevel=3)


def _tally(exercise: Exercise, number: int, marks: list[Mark]) -> Tally:
    from beliefnet.judgement.pooling import pool

    question, guesses = exercise.questions[number], tuple(sorted(each.guess for each in marks))
    median, mean = (
        (None, None) if isinstance(question, Choice) else (statistics.median(guesses), statistics.fmean(guesses))
    )
    pooled = None
    if isinstance(question, ProbabilityQuestion):
        nearest = min([CERTAINTY, *(min(guess, 1 - guess) for guess in guesses if 0 < guess < 1)])
        pooled = pool([{0: nearest, 1: 1 - nearest}.get(guess, guess) for guess in guesses], method="log")["yes"]
    slips = dict(Counter(each.slips[0] for each in marks if each.slips).most_common())
    title = exercise.heading + ("" if exercise.seed is None else f" (seed {exercise.seed})")
    return Tally(
        exercise.name, exercise.seed, number + 1, question.answer, guesses, median, mean, pooled, slips, title, question
    )


def _spread(tally: Tally) -> Table:
    question = tally._asked
    if isinstance(question, ProbabilityQuestion):
        labels = [f"{low:.0%} to {high:.0%}" for low, high in zip((0, *EDGES), (*EDGES, 1), strict=True)]
        counts = Counter(labels[bisect.bisect(EDGES, guess)] for guess in tally.guesses)
        right = labels[bisect.bisect(EDGES, round(tally.answer, 9))]
        labels = [label for label in labels if counts[label] or label == right]
    else:
        counts, right = Counter(map(question.say, tally.guesses)), question.say(tally.answer)
        common = {right, *(label for label, _ in counts.most_common(MOST_AMOUNTS))}
        labels = [
            label
            for label in dict.fromkeys(map(question.say, sorted([*tally.guesses, tally.answer])))
            if label in common
        ]
        if others := sum(count for label, count in counts.items() if label not in common):
            labels.append("others")
            counts["others"] = others
    rows = [
        [each, str(counts[each]), Bar(counts[each] / len(tally.guesses)), "the answer" * (each == right)]
        for each in labels
    ]
    return Table(["Guess", "People", "", ""], ">><<", rows)


def _in_short(tally: Tally) -> list[str]:
    middle = next((each for each in (tally.pool, tally.median) if each is not None), statistics.mode(tally.guesses))
    figures = str(tally.question), str(len(tally.guesses)), *map(tally._asked.say, (tally.answer, middle))
    return [tally._title * (tally.question == 1), *figures, next(iter(tally.slips), "")]


@view.register
def _(room: Room) -> Document:
    document: Document = [Heading(f"The guesses of {room.participants} participant{'s' * (room.participants != 1)}")]
    if len({tally.seed for tally in room.tallies}) > 1:
        document.append("They did not all use the same seed, so those with different numbers are counted apart.")
    document.append(
        Table(
            ["Exercise", "Question", "People", "Answer", "The room", "Commonest slip"],
            "<>>>><",
            list(map(_in_short, room.tallies)),
        )
    )
    for tally in room.tallies:
        say = tally._asked.say
        figures = {"median": tally.median, "mean": tally.mean, "pool in odds": tally.pool}
        room_said = listing(f"{name} {say(figure)}" for name, figure in figures.items() if figure is not None)
        summary = f"The answer is {say(tally.answer)}." + f" The room: {room_said}." * bool(room_said)
        if tally.pool is not None and len(tally.guesses) > 1:
            error = abs(error_in_decibels(tally.pool, tally.answer))
            beaten = sum(abs(error_in_decibels(guess, tally.answer)) > error + 1e-9 for guess in tally.guesses)
            summary += f" The pool is {error:.1f} dB off, and beats {beaten} of {len(tally.guesses)}."
        if tally.slips:
            summary += f" Slips: {listing(f'{name} ({count})' for name, count in tally.slips.items())}."
        document += [Heading(tally._title)] * (tally.question == 1)
        document += [Item(f"{tally.question}.", tally._asked.text), summary, _spread(tally)]
    return document
