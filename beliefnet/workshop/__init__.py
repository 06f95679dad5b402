"""Exercises in which people guess first and then see the working. Every answer is computed, and none is stored."""

from beliefnet.workshop import views  # noqa: F401 (they register themselves)
from beliefnet.workshop.calibration import calibration
from beliefnet.workshop.exercise_files import exercises
from beliefnet.workshop.marking import mark
from beliefnet.workshop.room import combine
from beliefnet.workshop.worksheet import worksheet

__all__ = ["calibration", "combine", "exercises", "mark", "worksheet"]
