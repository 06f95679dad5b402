"""What every kind of question does: it works out its answer, shows the working, and knows the usual slips."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from beliefnet.model.findings import Evidence
from beliefnet.model.intervention import intervene
from beliefnet.model.network import Network
from beliefnet.model.odds import say_percent
from beliefnet.present.document import Document
from beliefnet.workshop.typed_guesses import read_chance

SLIPS = {
    "prior ignored": "That is what the evidence would say from even odds. It has to multiply the prior odds.",
    "conditional reversed": "That is the chance of the evidence given the claim, not of the claim given the evidence.",
    "evidence ignored": "That is the prior, as if the evidence said nothing.",
    "dependent findings multiplied": "That multiplies what each finding says alone, but they are not independent.",
    "explaining away missed": "That is the belief before the rival cause was known. A rival takes credit away.",
    "reinforcement missed": "That is the belief before the other cause was known, which here strengthens the case.",
    "doing taken for seeing": "That is the belief after seeing it. Making it happen says nothing of its causes.",
    "opinions averaged": "That is the average opinion. Separate evidence adds up, so multiply the odds instead.",
    "odds taken for a probability": "That is the odds written as a fraction. Odds of 1:3 are 1 in 4, not 1 in 3.",
    "sides swapped": "That is the answer for the other side.",
    "costs ignored": "Even odds are the turning point only when both mistakes cost the same.",
    "information taken for value": "However much a result tells you, it has value only if it can change a choice.",
    "test taken as perfect": "That is what knowing the truth would be worth. This test is sometimes wrong.",
    "baseline not subtracted": "That is what you can expect with the test. Subtract what you can expect without it.",
    "value scaled with size": "That scales up what a smaller study is worth. Worth does not grow in step with size.",
    "known rival ignored": "That is what the finding would say alone. A cause already known explains it, in part.",
    "values added": "That adds up what each is worth alone. Together they can be worth more, or less.",
}


class Slip(NamedTuple):
    name: str
    leads_to: float


@dataclass(frozen=True, eq=False)
class Question(ABC):
    """One question of an exercise. Its kinds ask for a belief, a pooled belief, a threshold, a choice or a value.

    Attributes
    ----------
    network : Network
        The exercise's network.
    name : str
        What the exercise's checks call it.
    text : str
        What is asked.
    given, do : mapping
        The evidence and the interventions that it supposes.
    answer : float or str
        The exact answer: a probability, a value of information, or the best option.
    choices : sequence of str
        The options of a choice. Empty for the other kinds.
    slips : sequence of Slip
        The usual mistakes, each with its `name` and the guess that it `leads_to`.

    Examples
    --------
    >>> from beliefnet.workshop import exercises
    >>> question = exercises(["odds_form"])[0].questions[0]
    >>> question.say(question.answer), question.read("1:3")
    ('76.9%', 0.25)
    """

    keyword: ClassVar[str]
    hint: ClassVar[str]

    network: Network
    name: str
    text: str
    given: Evidence
    do: Evidence

    @property
    @abstractmethod
    def answer(self) -> Any: ...

    @abstractmethod
    def read(self, typed: str) -> Any:
        """Read a guess, or raise why it cannot be read."""

    @abstractmethod
    def working(self) -> Document: ...

    def say(self, answer: Any) -> str:
        return str(answer)

    @property
    def slips(self) -> Sequence[Slip]:
        return ()

    @property
    def choices(self) -> Sequence[str]:
        return ()

    @property
    def hypothesis(self) -> tuple[str, str] | None:
        return None

    @property
    def _intervened(self) -> Network:
        """The network after the question's interventions."""
        return intervene(self.network, self.do) if self.do else self.network


@dataclass(frozen=True, eq=False)
class ProbabilityQuestion(Question, ABC):
    hint = "such as 30%, 0.3, 3/10 or 3:7"

    node: str
    state: str

    @property
    def hypothesis(self) -> tuple[str, str]:
        return self.node, self.state

    def read(self, typed: str) -> float:
        return read_chance(typed)

    def say(self, answer: float) -> str:
        return say_percent(answer)
