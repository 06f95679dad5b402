import pytest

from beliefnet import workshop
from beliefnet.live_room.room import LiveRoom
from beliefnet.live_room.saved_rooms import SavedRoom
from beliefnet.workspace.store import Store


@pytest.fixture(scope="session")
def exercises():
    return workshop.exercises(["base_rates", "value_of_a_test"])


@pytest.fixture
def room(tmp_path, exercises):
    """A room at its first question, whose answer is 0.008 / (0.008 + 0.99 × 0.096), or 7.8%."""
    room = LiveRoom(SavedRoom(Store(tmp_path), "test"), exercises)
    room.pick(next(iter(room.polls)))
    return room
