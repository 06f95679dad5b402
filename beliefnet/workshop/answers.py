"""One participant's guesses, which are both their progress and what they hand in."""

import json
import math
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from beliefnet.formats.files import naming_file
from beliefnet.formats.text import decode
from beliefnet.model.errors import FileError
from beliefnet.workshop.earlier_questions import earlier_question_versions, plain_questions
from beliefnet.workshop.exercise_files import Exercise
from beliefnet.workshop.marking import Marking, mark

FORMAT = 2


@dataclass(eq=False)
class Attempt:
    """The guesses at one exercise under one set of numbers. Format 1 had only the first four fields."""

    exercise: str  # its short name, which stays the same when files are renumbered or a namesake is added
    seed: int | None
    version: str
    guesses: list[str]  # as typed
    questions: list[str] = field(default_factory=list)  # the version of each guess's question
    listed_as: str = ""  # the exercise's name, which tells it from its namesakes

    def may_be_at(self, exercise: Exercise) -> bool:
        return self.exercise == exercise._file.short_name and self.listed_as not in exercise._file.namesakes

    def by_question_version(self, exercise: Exercise) -> dict[str, str]:
        """Return the guesses, or nothing if they are not known to have been made under this exercise's numbers."""
        if not self.may_be_at(exercise):
            return {}
        versions: Sequence[str] = self.questions
        if not versions and self.version == exercise.version:
            versions = exercise.question_versions
        elif not versions and self.seed == exercise.seed:
            # A namesake with one question more is likelier than a question removed.
            removable = () if exercise._file.namesakes else plain_questions(exercise.network)
            versions = earlier_question_versions(self.version, exercise._numbers_text, exercise._asked, removable)
        if set(versions).isdisjoint(exercise.question_versions):
            return {}
        return dict(zip(versions, self.guesses, strict=False))

    def by_question(self, exercise: Exercise) -> dict[int, str]:
        guesses = self.by_question_version(exercise)
        return {index: guesses[each] for index, each in enumerate(exercise.question_versions) if each in guesses}

    def as_answered(self, exercises: Iterable[Exercise]) -> Exercise | None:
        """Return the exercise that was answered, with the numbers that were shown, which its seed may now pass over."""
        named = [each for each in exercises if self.may_be_at(each)]
        if same := [each for each in named if each.version == self.version]:
            return same[0]
        named += [other for each in named if each.seed == self.seed for other in each._other_draws]
        named.sort(key=lambda each: each.version != self.version)
        return next((each for each in named if self.by_question(each)), None)


class Guess(NamedTuple):
    exercise: Exercise
    question: int  # its index in the exercise
    typed: str

    @property
    def key(self) -> tuple[str, str]:
        return self.exercise.name, self.exercise.question_versions[self.question]

    def marked(self) -> Marking:
        return mark(self.exercise.questions[self.question], self.typed)


@dataclass
class Answers:
    participant: str = field(default_factory=lambda: uuid.uuid4().hex)  # so that a file handed in twice counts once
    attempts: list[Attempt] = field(default_factory=list)
    changed: float = field(default_factory=time.time, compare=False)  # in seconds since 1970. 0 in format 1

    @property
    def recency(self) -> list[float]:
        """Larger for the later of one participant's hand-ins or, where neither has a time, for the fuller."""
        return [self.changed, sum(len(attempt.guesses) for attempt in self.attempts)]

    def guesses_by_question(self, exercise: Exercise) -> dict[int, str]:
        """Return each guess as typed, by its question's index. A question that was inserted later leaves a gap."""
        found = {index: typed for each in self.attempts for index, typed in each.by_question(exercise).items()}
        return dict(sorted(found.items()))

    def guesses(self, exercise: Exercise) -> list[str]:
        """Return the guesses up to the first question that has none."""
        found = self.guesses_by_question(exercise)
        return [typed for place, (index, typed) in enumerate(found.items()) if place == index]

    def record(self, exercise: Exercise, guesses: Sequence[str]) -> None:
        """Replace what `guesses` returns. Guesses beyond a gap are kept."""
        replaced = len(self.guesses(exercise))
        later = {index: typed for index, typed in self.guesses_by_question(exercise).items() if index >= replaced}
        self.record_by_question(exercise, later | dict(enumerate(guesses)))

    def record_by_question(self, exercise: Exercise, guesses: dict[int, str]) -> None:
        """Replace every guess at the exercise's questions. Those at removed ones are kept, in case they return."""
        versions, kept = exercise.question_versions, dict[str, str]()
        for attempt in list(self.attempts):
            if earlier := attempt.by_question_version(exercise):
                self.attempts.remove(attempt)
                kept |= {version: typed for version, typed in earlier.items() if version not in versions}
        kept = {version: guesses[index] for index, version in enumerate(versions) if index in guesses} | kept
        if kept:
            name, typed = exercise._file.short_name, list(kept.values())
            self.attempts.append(Attempt(name, exercise.seed, exercise.version, typed, list(kept), exercise.name))
        self.changed = max(time.time(), math.nextafter(self.changed, math.inf))  # even if the clock is set back

    def marks(self, exercises: Iterable[Exercise]) -> list[Marking]:
        """Mark the guesses at these exercises, each against the numbers that were shown."""
        offered = list(exercises)
        return self.marks_under_every_seed(lambda _: offered)

    def marks_under_every_seed(self, exercises_for: Callable[[int | None], Iterable[Exercise]]) -> list[Marking]:
        """An exercise that has the same numbers under two seeds counts once."""
        offered = {seed: list(exercises_for(seed)) for seed in dict.fromkeys(each.seed for each in self.attempts)}
        guesses = (
            Guess(exercise, index, typed)
            for attempt in self.attempts
            if (exercise := attempt.as_answered(offered[attempt.seed]))
            for index, typed in attempt.by_question(exercise).items()
        )
        return [each.marked() for each in {guess.key: guess for guess in guesses}.values()]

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
                list(map(str, a.get("questions", ()))),
                str(a.get("listed_as", "")),
            )
            for a in data["attempts"]
        ]
        changed = float(data.get("changed", 0))
        if not math.isfinite(changed) or any(len(a.questions) not in (0, len(a.guesses)) for a in attempts):
            raise FileError("it is not a file of workshop answers.")
        return cls(str(data["participant"]), attempts, changed)

    @classmethod
    def from_bytes(cls, content: bytes, filename: str) -> "Answers":
        with naming_file(filename):
            try:
                return cls.from_dict(json.loads(decode(content, "utf-8")))
            except (KeyError, TypeError, ValueError, OverflowError, AttributeError):
                raise FileError("it is not a file of workshop answers.") from None
