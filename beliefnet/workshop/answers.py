"""One participant's guesses, which are both their progress and what they hand in."""

import json
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from beliefnet.formats.files import naming_file
from beliefnet.formats.text import decode
from beliefnet.model.errors import FileError
from beliefnet.workshop.exercise_files import Exercise
from beliefnet.workshop.marking import Marking, mark

FORMAT = 1


@dataclass
class Attempt:
    exercise: str
    seed: int | None
    version: str
    guesses: list[str]  # as typed, for the first so many questions


@dataclass
class Answers:
    participant: str = field(default_factory=lambda: uuid.uuid4().hex)  # so that a file handed in twice counts once
    attempts: list[Attempt] = field(default_factory=list)

    def _attempt(self, exercise: Exercise) -> Attempt | None:
        return next((a for a in self.attempts if (a.exercise, a.version) == (exercise.name, exercise.version)), None)

    def guesses(self, exercise: Exercise) -> list[str]:
        return list(attempt.guesses) if (attempt := self._attempt(exercise)) else []

    def guesses_by_question(self, exercise: Exercise) -> dict[int, str]:
        return dict(enumerate(self.guesses(exercise)))

    @property
    def recency(self) -> list[float]:
        return [0, sum(len(attempt.guesses) for attempt in self.attempts)]

    def record(self, exercise: Exercise, guesses: Sequence[str]) -> None:
        if attempt := self._attempt(exercise):
            self.attempts.remove(attempt)
        if guesses:
            self.attempts.append(Attempt(exercise.name, exercise.seed, exercise.version, list(guesses)))

    def marks(self, exercises: Iterable[Exercise]) -> list[Marking]:
        return [mark(*pair) for each in exercises for pair in zip(each.questions, self.guesses(each), strict=False)]

    def marks_under_every_seed(self, exercises_for: Callable[[int | None], Iterable[Exercise]]) -> list[Marking]:
        """An exercise that has the same numbers under two seeds counts once."""
        seeds = dict.fromkeys(attempt.seed for attempt in self.attempts)
        return self.marks({(each.name, each.version): each for seed in seeds for each in exercises_for(seed)}.values())

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    def to_bytes(self) -> bytes:
        return json.dumps(self.to_dict(), indent=1).encode()

    @classmethod
    def from_dict(cls, data: Any) -> "Answers":
        if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT:
            raise FileError(f"it is in format {data['format']}, which needs a newer beliefnet.")
        attempts = [
            Attempt(
                str(a["exercise"]),
                None if a["seed"] is None else int(a["seed"]),
                str(a["version"]),
                list(map(str, a["guesses"])),
            )
            for a in data["attempts"]
        ]
        return cls(str(data["participant"]), attempts)

    @classmethod
    def from_bytes(cls, content: bytes, filename: str) -> "Answers":
        with naming_file(filename):
            try:
                return cls.from_dict(json.loads(decode(content, "utf-8")))
            except (KeyError, TypeError, ValueError, OverflowError):
                raise FileError("it is not a file of workshop answers.") from None
