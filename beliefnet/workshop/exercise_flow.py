"""The way through an exercise: a guess, its marking and working, and then the next question.

`ExerciseStep` holds the rules. The app draws one step on each run of its page, and `run_exercise` takes someone
through all of them in a dialogue.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from beliefnet.dialogues.interview import Interviewer
from beliefnet.model.findings import Evidence
from beliefnet.present.document import Heading, Item
from beliefnet.present.results import document_of
from beliefnet.workshop.belief_questions import Belief
from beliefnet.workshop.exercise_files import Exercise
from beliefnet.workshop.marking import Marking, mark
from beliefnet.workshop.questions import Question
from beliefnet.workshop.typed_guesses import refuse_long


@dataclass(frozen=True)
class ExerciseStep:
    """One question of an exercise, before or after its guess. `guesses` are as typed, for the first so many."""

    exercise: Exercise
    guesses: tuple[str, ...] = ()
    index: int = 0

    @classmethod
    def resume(cls, exercise: Exercise, guesses: Sequence[str], index: int) -> "ExerciseStep":
        """Return the step at `index` or, if that would skip a question, at the first that has no guess."""
        return cls(exercise, tuple(guesses), min(index, len(guesses), len(exercise.questions) - 1))

    @property
    def question(self) -> Question:
        return self.exercise.questions[self.index]

    @property
    def is_answered(self) -> bool:
        return self.index < len(self.guesses)

    @property
    def is_last(self) -> bool:
        return self.index == len(self.exercise.questions) - 1

    @property
    def is_finished(self) -> bool:
        """Whether every question has a guess, so that nothing shown can give an answer away."""
        return len(self.guesses) >= len(self.exercise.questions)

    def withheld(self, evidence: Evidence, do: Evidence) -> set[str]:
        """Return the nodes whose figures, as priors or under a canvas's findings, answer a question with no guess."""
        network, now, names = self.exercise.network, self.question, set[str]()
        is_clicked, in_working = (evidence, do) != (now.given, now.do), (now.hypothesis or [""])[0]

        def settled(*given: Evidence) -> set[tuple[str, object]]:
            """A state is the same whether it is seen, set, or all that is left."""
            findings = (finding for each in given for finding in network.findings(each))
            return {(each.node, each.text if each.state is None else each.state) for each in findings}

        for later in self.exercise.questions[len(self.guesses) :]:
            if not isinstance(later, Belief):
                names |= {node.name for node in network.nodes if node.kind != "chance"}
            elif is_clicked and set() < settled(later.given, later.do) <= settled(evidence, do):
                names.add(network[later.node].name)  # further findings may be screened off, or follow it in the ledger
            elif (later.given, later.do) in ((evidence, do), ({}, {}), ({}, do)):
                names |= {network[later.node].name} - {in_working}
        return names

    @property
    def can_retract(self) -> bool:
        """Only the latest guess can be taken back."""
        return self.index == len(self.guesses) - 1

    @property
    def marking(self) -> Marking:
        return mark(self.question, self.guesses[self.index])

    @property
    def lesson(self) -> str:
        """Empty until the last question has its guess, since it can give the answers away."""
        return self.exercise.takeaway if self.is_last and self.is_answered else ""

    def with_guess(self, typed: str) -> "ExerciseStep":
        """Answer this question. Raises a BeliefNetError that says how to type a guess that cannot be read."""
        refuse_long(typed)
        self.question.read(typed)
        return replace(self, guesses=(*self.guesses[: self.index], typed))

    def retracted(self) -> "ExerciseStep":
        return replace(self, guesses=self.guesses[: self.index])

    def following(self) -> "ExerciseStep | None":
        """Return the next question's step, if there is one and this one has its guess."""
        return replace(self, index=self.index + 1) if self.is_answered and not self.is_last else None


def run_exercise(person: Interviewer, exercise: Exercise) -> None:
    person.tell([Heading(exercise.heading), *exercise.paragraphs])
    step: ExerciseStep | None = ExerciseStep(exercise)
    while step:
        question = step.question
        person.tell([Item(f"{step.index + 1}.", question.text)])
        prompt = "Your guess" if question.choices else f"Your guess ({question.hint})"
        answered = person.ask(prompt, step.with_guess, choices=question.choices)
        person.tell([*document_of(answered.marking), *question.working()])
        if answered.lesson:
            person.tell([Heading("The lesson"), answered.lesson])
        step = answered.following()
