"""Rooms in the app's store, and which of them a host goes on with."""

import datetime
import itertools
import os
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import psutil

from beliefnet.model.errors import FileError, QuestionError
from beliefnet.model.names import fold, new_name
from beliefnet.workspace.store import Store

FORMAT = 1
INDEX = "rooms"  # the owner in the store of one record for each room's name
HOURS_TO_GO_ON = 12  # after a longer break it is probably another class


@dataclass(frozen=True)
class SavedRoom:
    store: Store
    name: str

    @property
    def _owner(self) -> str:
        return f"room {self.name}"

    def get(self, key: str, default: Any = None) -> Any:
        return self.store.get(self._owner, key, default)

    def under(self, prefix: str) -> dict[str, Any]:
        return self.store.under(self._owner, prefix)

    def put(self, values: Mapping[str, Any]) -> None:
        self.store.put(self._owner, values)

    @property
    def is_new(self) -> bool:
        return self.get("key") is None

    def check_free(self) -> None:
        if self.get("format", FORMAT) > FORMAT:
            raise FileError(f"The room {self.name} was saved by a newer beliefnet.")
        if (server := self.get("server")) and server != _identity(os.getpid()) and server == _identity(server[0]):
            raise QuestionError(f"The room {self.name} is being served already. Start another with --room NAME.")

    def claim(self) -> str:
        """Become the room's one server, and return the instructor's key."""
        key: str = self.get("key") or secrets.token_urlsafe(18)
        self.put({"format": FORMAT, "key": key, "server": _identity(os.getpid()), "used": time.time()})
        self.store.put(INDEX, {self.name: True})
        return key


def _identity(process_id: int) -> list[float] | None:
    """Return what tells a running process from any later one with the same id."""
    try:
        process = psutil.Process(process_id)
        return None if process.status() == psutil.STATUS_ZOMBIE else [process_id, process.create_time()]
    except psutil.Error:
        return None


def saved_rooms(store: Store) -> list[SavedRoom]:
    """Return every room, with the last used first."""
    rooms = (SavedRoom(store, name) for name in store.under(INDEX, ""))
    return sorted(rooms, key=lambda room: room.get("used", 0), reverse=True)


def room_to_host(store: Store, name: str | None) -> SavedRoom:
    """Return the room of that name; or the last one, if it was in use just now; or a new one, named for the day."""
    rooms = saved_rooms(store)
    by_name = {fold(room.name): room for room in rooms}
    if name is not None:
        return by_name.get(fold(name)) or SavedRoom(store, new_name(name, (), "room"))
    if rooms and time.time() - rooms[0].get("used", 0) < 3600 * HOURS_TO_GO_ON:
        return rooms[0]
    today = datetime.date.today().isoformat()
    names = itertools.chain([today], (f"{today}-{number}" for number in itertools.count(2)))
    return SavedRoom(store, next(each for each in names if fold(each) not in by_name))
