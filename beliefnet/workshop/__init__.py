"""Exercises in which people guess first and then see the working. Every answer is computed, and none is stored."""

from beliefnet.workshop import room_views, views  # noqa: F401 (they register themselves)
from beliefnet.workshop.calibration import Calibration, calibration
from beliefnet.workshop.exercise_files import Exercise, exercises
from beliefnet.workshop.hand_ins import combine
from beliefnet.workshop.marking import Marking, mark
from beliefnet.workshop.room import Room
from beliefnet.workshop.worksheet import worksheet

__all__ = ["Calibration", "Exercise", "Marking", "Room", "calibration", "combine", "exercises", "mark", "worksheet"]
