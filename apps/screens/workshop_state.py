"""What the parts of the Workshop page share: the exercises on offer, and this browser's guesses."""

import contextlib
import logging
import os
import threading
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from beliefnet.model.errors import BeliefNetError
from beliefnet.workshop.answers import Answers
from beliefnet.workshop.exercise_files import Exercise, readable_exercises
from screens import session

FOLDER = Path(named).expanduser().resolve() if (named := os.environ.get("BELIEFNET_EXERCISES")) else None
SEED = int(os.environ["BELIEFNET_SEED"]) if "BELIEFNET_SEED" in os.environ else None
ANSWERS, PART, EXERCISE = "workshop/answers", "workshop/part", "workshop/exercise"
_reading = threading.Lock()  # or a whole room would read a changed folder at once


class Offer(NamedTuple):
    exercises: list[Exercise]
    is_complete: bool


def folder_stamp() -> tuple[object, ...]:
    """Return a value that changes when a file of exercises is added, changed or removed."""
    stamps = []
    for path in sorted(FOLDER.glob("*.toml")) if FOLDER else ():
        with contextlib.suppress(OSError):  # an editor may remove a file while it saves it
            status = path.stat()
            stamps.append((path.name, status.st_mtime_ns, status.st_size))
    return tuple(stamps)


def offer(seed: int | None) -> Offer:
    with _reading:
        return _read(seed, folder_stamp())


@lru_cache(maxsize=32)
def _read(seed: int | None, _stamp: object) -> Offer:
    try:
        found, faults = readable_exercises(seed=seed, folder=FOLDER)
    except BeliefNetError as error:  # the folder itself is empty or gone
        found, faults = readable_exercises(seed=seed)[0], [str(error)]
    for fault in faults:  # for the instructor only, since a fault names paths and can quote the answers
        logging.getLogger(__name__).warning("%s", fault)
    return Offer(found, not faults)


def stored_answers() -> Answers:
    stored = session.saved_works().recall(ANSWERS)
    return Answers.from_dict(stored) if stored else Answers()


def store_answers(answers: Answers) -> None:
    session.saved_works().remember(ANSWERS, answers.to_dict())


def move_to(key: str, place: object) -> None:
    """Move this tab, and any that is opened or reloaded later."""
    st.session_state[key] = place
    session.saved_works().remember(key, place)
