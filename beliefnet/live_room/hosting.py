"""Opening a room as `beliefnet workshop host` asks for it, and serving it."""

import hashlib
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import uvicorn

from beliefnet.formats import toml
from beliefnet.formats.files import expanded, load
from beliefnet.live_room.participant_view import working_of
from beliefnet.live_room.projected_network import ProjectedNetwork
from beliefnet.live_room.room import LiveRoom
from beliefnet.live_room.saved_rooms import SavedRoom
from beliefnet.live_room.server import RoomServer
from beliefnet.model.errors import QuestionError
from beliefnet.workshop.exercise_files import readable_exercises

FIRST_NETWORK = "sprinkler"


def open_room(
    saved: SavedRoom, names: Sequence[str], seed: int | None, folder: Path | None
) -> tuple[LiveRoom, list[str]]:
    """Return the room, and notes for its host. What is not given is as the room last had it."""
    earlier: dict[str, Any] = saved.get("settings", {"names": [], "seed": None, "folder": None})
    if seed not in (None, earlier["seed"]) and saved.under("guess/"):
        uses = "no seed" if earlier["seed"] is None else f"the seed {earlier['seed']}"
        raise QuestionError(
            f"The room {saved.name} has guesses under {uses}. Leave out --seed, or start another with --room NAME."
        )
    settings: dict[str, Any] = {
        "names": [_absolute(name) if name.lower().endswith(".toml") else name for name in names] or earlier["names"],
        "seed": earlier["seed"] if seed is None else seed,
        "folder": _absolute(folder) if folder else earlier["folder"],
    }
    exercises, notes = readable_exercises(settings["names"], seed=settings["seed"], folder=settings["folder"])
    room = LiveRoom(saved, list({(each.name, each.version): each for each in exercises}.values()))
    for question in (question for exercise in room.exercises for question in exercise.questions):
        _ = working_of(question), question.slips  # worked out now, and not while a room waits
    saved.put({"settings": settings})
    if count := len(room.former_guesses):
        notes.append(f"Guesses at questions that have changed or gone are kept, but only in the CSV: {count}.")
    return room, notes


def _absolute(path: Path | str) -> str:
    return str(expanded(path).resolve())


def open_network(saved: SavedRoom, source: str | None) -> ProjectedNetwork:
    """The same command again keeps the network as the instructor left it. Another network, or an edited one, opens."""
    kept = ProjectedNetwork.load(saved)
    if kept and not source:
        return kept
    network = load(source := source or FIRST_NETWORK)
    digest = hashlib.sha256(toml.write(network).encode()).hexdigest()
    if kept and digest == saved.get("named network"):
        return kept
    projected = ProjectedNetwork(network, Path(source).name).save(saved, kept)
    saved.put({"named network": digest})
    return projected


class _Server(uvicorn.Server):
    def __init__(self, room_server: RoomServer) -> None:
        # A phone's idle connection is kept, so that a guess need not wait for a new one.
        settings: dict[str, Any] = {"timeout_keep_alive": 60, "timeout_graceful_shutdown": 2, "ws": "none"}
        super().__init__(uvicorn.Config(room_server.application(), log_level="warning", lifespan="off", **settings))
        self.room_server = room_server

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.room_server.is_stopping = True
        self.room_server.wake_all()
        await super().shutdown(sockets)


def serve(room_server: RoomServer, listening: socket.socket) -> None:
    _Server(room_server).run([listening])
