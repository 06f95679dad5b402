"""How a dialogue reaches a person.

A dialogue is a plain function that asks and tells. A terminal waits for each answer. A web page cannot, so it
keeps the answers and plays the dialogue again from the start, up to the first question that has none.
"""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from beliefnet.model.errors import BeliefNetError
from beliefnet.model.names import Names
from beliefnet.present.document import Document

T = TypeVar("T")


class Prompt(NamedTuple):
    text: str
    choices: Sequence[str] = ()
    default: str | None = None


class Interviewer(ABC):
    @abstractmethod
    def tell(self, document: Document) -> None: ...

    @abstractmethod
    def _hear(self, prompt: Prompt) -> str: ...

    @abstractmethod
    def _object(self, reason: str) -> None:
        """Say why the last answer could not be read."""

    @abstractmethod
    def _accept(self, typed: str) -> None: ...

    def ask(
        self, question: str, read: Callable[[str], T], default: str | None = None, choices: Sequence[str] = ()
    ) -> T:
        """Ask until the answer can be read."""
        while True:
            try:
                answer = read(typed := self._hear(Prompt(question, choices, default)))
            except BeliefNetError as error:
                self._object(str(error))
            else:
                self._accept(typed)
                return answer

    def choose(self, question: str, *choices: str, default: str | None = None) -> str:
        def read(typed: str) -> str:
            starting = [choice for choice in choices if choice.lower().startswith(typed.strip().lower())]
            return starting[0] if len(starting) == 1 else Names(choices, "one of the choices").match(typed)

        return self.ask(question, read, default, choices)


class Answered(NamedTuple):
    question: str
    answer: str


class _UnansweredError(Exception):
    pass


@dataclass
class Replay(Interviewer, Generic[T]):
    """A dialogue played with the answers so far. It ends in a `result`, or at the `prompt` to put next."""

    answers: list[str]
    transcript: list[Document | Answered] = field(default_factory=list)
    prompt: Prompt | None = None
    objection: str = ""
    result: T | None = None

    @classmethod
    def of(cls, dialogue: Callable[[Interviewer], T], answers: Sequence[str]) -> "Replay[T]":
        replay = cls(list(answers))
        with contextlib.suppress(_UnansweredError):
            replay.result, replay.prompt = dialogue(replay), None
        return replay

    @property
    def accepted(self) -> list[str]:
        return [entry.answer for entry in self.transcript if isinstance(entry, Answered)]

    def tell(self, document: Document) -> None:
        self.transcript.append(document)

    def _hear(self, prompt: Prompt) -> str:
        self.prompt = prompt
        if not self.answers:
            raise _UnansweredError
        answer, self.objection = self.answers.pop(0).strip() or prompt.default or "", ""
        return answer

    def _object(self, reason: str) -> None:
        self.objection = reason

    def _accept(self, typed: str) -> None:
        self.transcript.append(Answered(self.prompt.text if self.prompt else "", typed))
