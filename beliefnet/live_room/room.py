"""The state of a live room. Every change is saved before it is taken, so a restart loses nothing."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from beliefnet.live_room.open_questions import OpenQuestion
from beliefnet.live_room.polls import ROUNDS, Guess, Poll, polls_of
from beliefnet.live_room.saved_rooms import SavedRoom
from beliefnet.model.errors import FileError, QuestionError, TooLargeError
from beliefnet.model.names import listing
from beliefnet.workshop.answers import Answers
from beliefnet.workshop.exercise_files import Exercise

MOST_PARTICIPANTS, MOST_OPEN_QUESTIONS = 500, 200
FROM_A_FILE = "file:"  # begins the id of a participant who handed in their answers

Screen = Literal["join", "question", "network", "summary"]
GuessChanges = Mapping[tuple[str, int], Mapping[str, Guess | None]]  # by poll and round, and then by participant


@dataclass(frozen=True)
class Steering:
    """`screen` is what the instructor projects. The rest decides what participants see."""

    screen: Screen = "join"
    poll: str | None = None
    own_pace: bool = False
    finished: bool = False


class LiveRoom:
    def __init__(self, saved: SavedRoom, exercises: Sequence[Exercise]) -> None:
        self.saved, self.exercises = saved, exercises
        self.participants: dict[str, dict[str, Any]] = saved.under("participant/")
        self.polls = {poll.id: poll for poll in polls_of(exercises)}
        records = saved.under("poll/")
        for poll_id, record in sorted(records.items(), key=lambda each: each[1]["index"]):
            if record["open"]:
                self.polls[poll_id] = Poll(poll_id, OpenQuestion(**record["open"]), index=record["index"])
            if poll_id in self.polls:
                self.polls[poll_id] = replace(self.polls[poll_id], **record["state"])
        # Guesses at questions that have since changed or gone stay in the store, and in the CSV.
        self.former_guesses: list[tuple[dict[str, Any], int, str, Guess]] = []
        changes: dict[tuple[str, int], dict[str, Guess]] = {}
        for key, fields in saved.under("guess/").items():
            poll_id, round_number, participant = key.split("/", 2)
            if poll_id in self.polls:
                changes.setdefault((poll_id, int(round_number)), {})[participant] = Guess(*fields)
            else:
                self.former_guesses.append((records[poll_id], int(round_number), participant, Guess(*fields)))
        self._take(changes)
        self.steering = Steering(**saved.get("steering", {}))
        if self.steering.poll and self.steering.poll not in self.polls:
            self.steering = replace(self.steering, screen="join", poll=None)

    def poll(self, poll_id: str | None) -> Poll:
        if poll_id not in self.polls:
            raise QuestionError("That question is no longer in this room.")
        return self.polls[poll_id]

    def polls_beside(self, poll: Poll) -> list[Poll]:
        """Return the polls of the same exercise, in order."""
        return [each for each in self.polls.values() if each.exercise is poll.exercise] if poll.exercise else [poll]

    def join(self, participant: str) -> bool:
        """Let a participant in, and say whether they are new."""
        if is_new := participant not in self.participants:
            self._save(participants={participant: self._new_participant()})
        return is_new

    def guess(self, participant: str, poll_id: str, round_number: int, typed: str) -> None:
        if round_number not in ROUNDS:
            raise QuestionError("There are only two rounds.")
        poll, at_once = self.poll(poll_id), self.steering.own_pace
        guess = poll.checked_guess(participant, round_number, typed, at_once)
        self._save(guesses={(poll_id, round_number): {participant: guess}})

    def steer(self, **changes: Any) -> None:
        self._save(steering=replace(self.steering, **changes))

    def pick(self, poll_id: str) -> None:
        """Project a question. Unless people go at their own pace and it is an exercise's, put it to the room too."""
        own_pace = self.steering.own_pace and self.poll(poll_id).exercise is not None
        self.steer(screen="question", poll=self.poll(poll_id).id, own_pace=own_pace, finished=False)

    def ask(self, poll_id: str, question: OpenQuestion) -> None:
        """The asker makes up the id, so that a question sent twice is asked once."""
        if poll_id not in self.polls:
            if (count := sum(not poll.exercise for poll in self.polls.values())) >= MOST_OPEN_QUESTIONS:
                raise TooLargeError(f"A room holds up to {MOST_OPEN_QUESTIONS} open questions.")
            self.update(Poll(poll_id, question, index=count))
        self.pick(poll_id)

    def start_second_round(self, poll_id: str) -> None:
        steering = Steering("question", poll_id)
        self._save(steering=steering, polls=[self.poll(poll_id).in_second_round()])

    def update(self, poll: Poll) -> None:
        self._save(polls=[poll])

    def hand_in(self, content: bytes, filename: str) -> str:
        """Count a file of answers in the first round, in the place of any earlier one by the same person."""
        answers = Answers.from_bytes(content, filename)
        participant, recency = FROM_A_FILE + answers.participant, list(answers.recency)
        entry = self.participants.get(participant) or self._new_participant()
        if recency < entry.get("recency", recency):
            return f"Left out {filename}: a later file from the same person is in the room."
        ids = {(poll.exercise, poll.index): poll.id for poll in self.polls.values()}
        found = {
            ids[exercise, index]: typed
            for exercise in self.exercises
            for index, typed in answers.guesses_by_question(exercise).items()
        }
        if not found:
            seeds = listing(dict.fromkeys("none" if each.seed is None else each.seed for each in answers.attempts))
            reason = f"its questions or numbers are not this room's (its seed: {seeds})" if seeds else "it is empty"
            raise FileError(f"Left out {filename}: {reason}.")
        for poll_id, typed in found.items():
            self.polls[poll_id].question.read(typed)
        guesses = self._without([participant]) | {
            (poll_id, 1): {participant: Guess(typed, True, True)} for poll_id, typed in found.items()
        }
        again = ", in the place of the same person's other file" if participant in self.participants else ""
        self._save(participants={participant: entry | {"recency": recency}}, guesses=guesses)
        others = sum(len(attempt.guesses) for attempt in answers.attempts) - len(found)
        left_out = f", and {others} at other questions or numbers left out" if others > 0 else ""
        return f"{filename}: {len(found)} counted{again}{left_out}."

    @property
    def handed_in(self) -> list[str]:
        return [participant for participant in self.participants if participant.startswith(FROM_A_FILE)]

    def remove_handed_in(self) -> None:
        self._save(participants=dict.fromkeys(self.handed_in), guesses=self._without(self.handed_in))

    def _new_participant(self) -> dict[str, Any]:
        if len(self.participants) >= MOST_PARTICIPANTS:
            raise TooLargeError(f"The room is full: it holds {MOST_PARTICIPANTS} participants.")
        return {"number": 1 + max((each["number"] for each in self.participants.values()), default=0)}

    def _without(self, participants: Sequence[str]) -> dict[tuple[str, int], Mapping[str, Guess | None]]:
        return {
            (poll.id, 1): dict.fromkeys(gone)
            for poll in self.polls.values()
            if (gone := poll.guesses[1].keys() & participants)
        }

    def _save(
        self,
        *,
        steering: Steering | None = None,
        polls: Sequence[Poll] = (),
        guesses: GuessChanges | None = None,
        participants: Mapping[str, dict[str, Any] | None] | None = None,
    ) -> None:
        """Store all of these changes or none, and only then take them. None removes a guess or a participant."""
        guesses, participants = guesses or {}, participants or {}
        records: dict[str, Any] = {"used": time.time(), "steering": asdict(steering or self.steering)}
        records |= {f"poll/{poll.id}": poll.record() for poll in [*(self.polls[key] for key, _ in guesses), *polls]}
        records |= {f"participant/{participant}": entry for participant, entry in participants.items()}
        for (poll_id, round_number), changed in guesses.items():
            records |= {f"guess/{poll_id}/{round_number}/{who}": guess for who, guess in changed.items()}
        self.saved.put(records)
        self.steering = steering or self.steering
        self.polls = self.polls | {poll.id: poll for poll in polls}
        self.participants = {who: entry for who, entry in {**self.participants, **participants}.items() if entry}
        self._take(guesses)

    def _take(self, guesses: GuessChanges) -> None:
        """The dict of polls is replaced and never changed, so that slow views can read it in another thread."""
        polls = dict(self.polls)
        for (poll_id, round_number), changed in guesses.items():
            polls[poll_id] = polls[poll_id].with_guesses(round_number, changed)
        self.polls = polls
