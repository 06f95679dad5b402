"""Combining the files of answers that participants hand in."""

import functools
import warnings
from collections.abc import Mapping

from beliefnet.formats.files import FilePath
from beliefnet.model.errors import BeliefNetError, ConversionWarning, FileError
from beliefnet.workshop.answers import Answers
from beliefnet.workshop.exercise_files import exercise_paths, exercises
from beliefnet.workshop.room import MarkedGuess, Room, room_of


def combine(files: Mapping[str, bytes], *, folder: FilePath | None = None) -> Room:
    """Tally the participants' files of answers, and pool their guesses.

    Parameters
    ----------
    files : mapping of str to bytes
        The content of each file, by a name to use in warnings. Of two from one person, the fuller counts.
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
    marked: list[MarkedGuess] = []
    read = functools.cache(functools.partial(exercises, folder=folder))
    offered = functools.cache(functools.partial(exercise_paths, folder))
    for name, answers in people.values():
        for attempt in answers.attempts:
            try:
                if attempt.exercise not in offered():
                    raise FileError("there is no such exercise here. Its folder of exercises is needed too.")
                if (exercise := read((attempt.exercise,), seed=attempt.seed)[0]).version != attempt.version:
                    raise FileError("the exercise has changed since it was answered.")
                own = answers.marks([exercise])
            except BeliefNetError as error:
                _leave_out(f"the answers to {attempt.exercise} in {name}: {error}")
                continue
            marked += [MarkedGuess(answers.participant, exercise, index, each) for index, each in enumerate(own)]
    if not marked:
        raise FileError("There are no guesses to combine.")
    return room_of(marked)


def _count(answers: Answers) -> int:
    return sum(len(attempt.guesses) for attempt in answers.attempts)


def _leave_out(reason: str) -> None:
    warnings.warn(f"Left out {reason}", ConversionWarning, stacklevel=3)
