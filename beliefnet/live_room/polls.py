"""A question as it is put to the room, and the guesses that come back in each round."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, NamedTuple

from beliefnet.live_room.open_questions import OpenQuestion
from beliefnet.model.errors import QuestionError
from beliefnet.workshop.exercise_files import Exercise
from beliefnet.workshop.marking import Marking, mark
from beliefnet.workshop.questions import ProbabilityQuestion, Question
from beliefnet.workshop.room import MarkedGuess

Shown = Literal["nothing", "guesses", "answer"]
ROUNDS = (1, 2)
LONGEST_GUESS = 100


class Guess(NamedTuple):
    typed: str
    counts: bool  # one that is made after its round has closed is marked, but is not part of the room's result
    is_marked: bool  # its maker has been given the answer


@dataclass(frozen=True)
class Poll:
    """A round is open while nothing of it is shown. `guesses` holds each round's, by participant."""

    id: str
    question: Question | OpenQuestion
    exercise: Exercise | None = None
    index: int = 0  # of the question in its exercise
    round: int = 1
    shown: Shown = "nothing"
    answer_seen_between_rounds: bool = False
    guesses: Mapping[int, Mapping[str, Guess]] = field(default_factory=lambda: {number: {} for number in ROUNDS})

    @property
    def heading(self) -> str:
        return self.exercise.heading if self.exercise else "A question for the room"

    @property
    def kind(self) -> str:
        """What is asked for: a probability, an amount, an interval or a choice."""
        if isinstance(self.question, OpenQuestion):
            return self.question.kind
        if isinstance(self.question, ProbabilityQuestion):
            return "probability"
        return "choice" if self.question.choices else "amount"

    def record(self) -> dict[str, Any]:
        """Return what is saved beside its guesses, which is enough to list them if the exercise should change."""
        return {
            "exercise": self.exercise and self.exercise.name,
            "index": self.index,
            "text": self.question.text,
            "open": asdict(self.question) if isinstance(self.question, OpenQuestion) else None,
            "state": {name: getattr(self, name) for name in ("round", "shown", "answer_seen_between_rounds")},
        }

    def counted(self, round_number: int) -> dict[str, str]:
        return {participant: each.typed for participant, each in self.guesses[round_number].items() if each.counts}

    def values(self, round_number: int) -> dict[str, Any]:
        return {participant: self.question.read(typed) for participant, typed in self.counted(round_number).items()}

    def marking(self, typed: str) -> Marking:
        assert isinstance(self.question, Question)
        return mark(self.question, typed)

    def marked(self, round_number: int) -> list[MarkedGuess]:
        if not (exercise := self.exercise):
            return []
        guesses = self.counted(round_number).items()
        return [MarkedGuess(participant, exercise, self.index, self.marking(typed)) for participant, typed in guesses]

    def latest_guess(self, participant: str) -> Guess | None:
        return self.guesses[2].get(participant) or self.guesses[1].get(participant)

    def is_marked_for(self, participant: str) -> bool:
        """Say whether someone may see the answer. A second round hides it again, until they have guessed."""
        guess = self.guesses[self.round].get(participant) if self.shown == "nothing" else self.latest_guess(participant)
        return bool(self.exercise and guess and (guess.is_marked or self.shown == "answer"))

    @property
    def is_answer_out(self) -> bool:
        """Whether the answer has been revealed, or anyone has had their guess marked."""
        is_marked = any(guess.is_marked for guesses in self.guesses.values() for guess in guesses.values())
        return self.shown == "answer" or self.answer_seen_between_rounds or is_marked

    def takes_guess_from(self, participant: str) -> bool:
        """A guess can be changed until its round closes or it is marked. After that only a first guess is taken."""
        if self.shown != "nothing":
            return self.latest_guess(participant) is None
        earlier = self.guesses[self.round].get(participant)
        return earlier is None or not earlier.is_marked

    def checked_guess(self, participant: str, round_number: int, typed: str, marked_at_once: bool) -> Guess:
        typed, earlier = " ".join(typed.split()), self.guesses[round_number].get(participant)
        marked_at_once = marked_at_once and self.exercise is not None
        if earlier and earlier.typed == typed and (earlier.counts or self.shown != "nothing"):
            # It was sent twice, or again after a lost reply, or to have it marked.
            return earlier._replace(is_marked=earlier.is_marked or marked_at_once)
        if round_number != self.round or not self.takes_guess_from(participant):
            raise QuestionError(f"“{typed[:LONGEST_GUESS]}” was not counted: it is too late to guess in that round.")
        if not 0 < len(typed) <= LONGEST_GUESS:
            raise QuestionError(f"Type a guess, of at most {LONGEST_GUESS} characters.")
        self.question.read(typed)
        return Guess(typed, self.shown == "nothing", marked_at_once)

    def with_guesses(self, round_number: int, guesses: Mapping[str, Guess | None]) -> "Poll":
        """None removes a participant's guess."""
        merged = {**self.guesses[round_number], **guesses}
        kept = {participant: guess for participant, guess in merged.items() if guess}
        return replace(self, guesses={**self.guesses, round_number: kept})

    def showing(self, round_number: int, shown: Shown) -> "Poll":
        if round_number != self.round:
            raise QuestionError("The second round has begun, perhaps in another tab.")
        if shown == "answer" and not self.exercise:
            raise QuestionError("An open question has no answer to reveal.")
        return self if self.shown == "answer" else replace(self, shown=shown)

    def in_second_round(self) -> "Poll":
        if self.round == 2:
            return self
        return replace(self, round=2, shown="nothing", answer_seen_between_rounds=self.is_answer_out)


def polls_of(exercises: Iterable[Exercise]) -> Iterator[Poll]:
    """An id outlives new wording and new files. It is a hash, since an exercise's name can give its point away."""
    uses = Counter[str]()
    for exercise in exercises:
        for index, version in enumerate(exercise.question_versions):
            uses[key := f"{exercise._file.short_name} {version}"] += 1
            poll_id = hashlib.sha256(f"{key} {uses[key]}".encode()).hexdigest()[:12]
            yield Poll(poll_id, exercise.questions[index], exercise, index)
