"""Combining the files of answers that participants hand in."""

import functools
import warnings
from collections.abc import Callable, Mapping

from beliefnet.formats.files import FilePath
from beliefnet.model.errors import BeliefNetError, ConversionWarning, FileError
from beliefnet.workshop.answers import Answers, Attempt, Guess
from beliefnet.workshop.exercise_files import Exercise, exercises
from beliefnet.workshop.exercise_listing import listed_files
from beliefnet.workshop.room import MarkedGuess, Room, room_of


def combine(files: Mapping[str, bytes], *, folder: FilePath | None = None) -> Room:
    """Tally the participants' files of answers, and pool their guesses.

    Parameters
    ----------
    files : mapping of str to bytes
        The content of each file, by a name to use in warnings. Of two from one person, the later counts.
        Files of format 1 hold no time, so of two such the fuller counts.
    folder : str or path, optional
        The folder of your own exercises, if any were answered.

    Returns
    -------
    Room

    Raises
    ------
    FileError
        If no guess can be counted.

    Warns
    -----
    ConversionWarning
        For each file or exercise that is left out, with the reason.

    Examples
    --------
    >>> files = {}
    >>> for name, guess in {"ann": "1:1", "bob": "9:1"}.items():
    ...     answers = Answers()
    ...     answers.record(exercises(["odds_form"])[0], [guess])
    ...     files[name] = answers.to_bytes()
    >>> round(combine(files).tallies[0].pool, 2)  # odds of 3:1
    0.75
    """
    offered = listed_files(folder)
    read = functools.cache(lambda number, seed: exercises([str(number)], seed=seed, folder=folder)[0])
    marked: dict[tuple[str, tuple[str, str]], MarkedGuess] = {}
    for name, answers in _latest(files):
        for attempt in answers.attempts:
            namesakes = [file.number for file in offered if file.short_name == attempt.exercise]
            try:
                exercise = _answered(attempt, [functools.partial(read, each, attempt.seed) for each in namesakes])
            except BeliefNetError as error:
                _leave_out(f"the answers to {attempt.exercise} in {name}: {error}")
                continue
            guesses = [Guess(exercise, *each) for each in attempt.by_question(exercise).items()]
            if gone := len(attempt.guesses) - len(guesses):
                _leave_out(f"{gone} of the answers to {exercise.name} in {name}: what was asked is no longer there.")
            for guess in guesses:
                try:
                    marking = guess.marked()
                except BeliefNetError as error:
                    _leave_out(f"the answer to question {guess.question + 1} of {exercise.name} in {name}: {error}")
                    continue
                who = answers.participant
                marked[who, guess.key] = MarkedGuess(who, exercise, guess.question, marking)
    if not marked:
        raise FileError("There are no guesses to combine.")
    return room_of(list(marked.values()))


def _latest(files: Mapping[str, bytes]) -> list[tuple[str, Answers]]:
    """Return each participant's latest file, whatever the order of the files."""
    people: dict[str, tuple[str, Answers]] = {}
    for name, content in files.items():
        try:
            answers = Answers.from_bytes(content, name)
        except FileError as error:
            _leave_out(str(error))
            continue
        if earlier := people.get(answers.participant):
            both = sorted([earlier, (name, answers)], key=lambda each: (each[1].recency, each[1].to_bytes()))
            (lesser_name, lesser), (name, answers) = both
            _leave_out(f"{lesser_name}: it is from the same participant as {name}{_why_preferred(answers, lesser)}")
        people[answers.participant] = name, answers
    return list(people.values())


def _why_preferred(kept: Answers, other: Answers) -> str:
    if kept.changed > other.changed:
        return ", which is later."
    if kept.to_bytes() == other.to_bytes():
        return "."
    return ". They differ, and do not say which is later, so remove the one that should not count."


def _answered(attempt: Attempt, readers: list[Callable[[], Exercise]]) -> Exercise:
    """Find the exercise among the files that have its name, of which some may be broken."""
    readable, faults = [], []
    for read in readers:
        try:
            readable.append(read())
        except BeliefNetError as error:
            faults.append(error)
    if exercise := attempt.as_answered(readable):
        return exercise
    if faults:
        raise faults[0]
    if not readers:
        raise FileError("there is no such exercise here. Its folder of exercises is needed too.")
    raise FileError("the exercise has changed since it was answered.")


def _leave_out(reason: str) -> None:
    warnings.warn(f"Left out {reason}", ConversionWarning, stacklevel=3)
