"""What the instructor's page can ask for. A command names the state that it wants, so a repeat is harmless."""

import json
import re
from collections.abc import Callable
from typing import Any, get_args

from beliefnet.live_room.open_questions import OpenQuestion
from beliefnet.live_room.polls import Shown
from beliefnet.live_room.projected_network import Pooling, ProjectedNetwork
from beliefnet.live_room.room import LiveRoom, Screen
from beliefnet.model.errors import QuestionError
from beliefnet.present.document import printable

UNREADABLE = "The room cannot read that request. Reload the page."


class Message(dict[str, Any]):
    @classmethod
    def read(cls, body: bytes) -> "Message":
        try:
            return cls(**json.loads(body))
        except (ValueError, TypeError, RecursionError):
            raise QuestionError(UNREADABLE) from None

    def _field(self, name: str, kind: type, default: Any = None) -> Any:
        if type(value := self.get(name, default)) is not kind:
            raise QuestionError(UNREADABLE)
        return value

    def text(self, name: str) -> str:
        return "\n".join(map(printable, self._field(name, str, "").splitlines()))

    def number(self, name: str) -> int:
        return int(self._field(name, int))

    def flag(self, name: str) -> bool:
        return bool(self._field(name, bool, False))

    def texts(self, name: str) -> dict[str, str]:
        return {key: str(value) for key, value in self._field(name, dict, {}).items()}

    def one_of(self, name: str, literal: Any) -> Any:
        if (value := self.text(name)) not in get_args(literal):
            raise QuestionError(UNREADABLE)
        return value


def steer(room: LiveRoom, message: Message) -> None:
    poll = message.text("poll")
    match message.text("command"):
        case "project":
            room.steer(screen=message.one_of("screen", Screen))
        case "pick":
            room.pick(poll)
        case "pace":
            room.steer(own_pace=message.flag("own"), finished=False)
        case "show":
            room.update(room.poll(poll).showing(message.number("round"), message.one_of("shown", Shown)))
        case "second round":
            room.start_second_round(poll)
        case "ask" if re.fullmatch(r"\w{8,32}", poll):
            room.ask(poll, OpenQuestion.typed(*map(message.text, ("text", "kind", "options", "unit"))))
        case "finish":
            room.steer(screen="summary", finished=True)
        case "remove files":
            room.remove_handed_in()
        case _:
            raise QuestionError(UNREADABLE)


def change_network(room: LiveRoom, message: Message) -> Callable[[ProjectedNetwork], ProjectedNetwork]:
    """Return the change, which is slow and so is made in another thread."""
    node, state = message.text("node"), message.text("state")
    match message.text("command"):
        case "pool":
            poll = room.poll(message.text("poll"))
            pooling = Pooling.of(poll, node, message.flag("new"), state or None, message.texts("given"))
            return lambda projected: projected.with_pooling(pooling)
        case "take out":
            return lambda projected: projected.without_pooling(message.text("pooling"))
        case "observe":
            return lambda projected: projected.observing(node, state)
        case _:
            raise QuestionError(UNREADABLE)
