"""A strategy over many steps, in a client's words."""

from collections.abc import Iterable, Mapping, Sequence

from beliefnet.analysis.test_selection.steps import PlanStep
from beliefnet.model.names import listing
from beliefnet.present.node_phrases import state_statement
from beliefnet.present.reports.words import Words
from beliefnet.present.views.policies import PolicyWording


class ClientWording(PolicyWording):
    off_the_rules = "If the rules are departed from, the plan must be worked out afresh."
    past_those_shown = "On reaching one, ask for the rest of the plan."

    def __init__(self, words: Words) -> None:
        self.words = words

    def title(self, node: str) -> str:
        return self.words.title(node)

    def step(self, node: str, option: str | None = None) -> str:
        return self.words.step(PlanStep(node, option))

    def results(self, test: str, states: Sequence[str]) -> str:
        statement = state_statement(self.words.node(test), states)
        return statement.text if statement.is_phrase else listing(states, "or")

    def belief(self, node: str, state: str) -> tuple[str, str]:
        clause = self.words.clause(node, [state])
        return f"chance at that time that {clause}", f"Chance that {clause}"

    def seen(self, states: Iterable[tuple[str, str]]) -> str:
        return self.words.clauses(states)

    def chosen(self, options: Iterable[tuple[str, str]], verb: str = "") -> str:
        return listing(self.step(*each) for each in options)

    def on_average(self, times: Mapping[tuple[str, str | None], str]) -> str:
        return f"On average you will {listing(f'{self.step(*step)} {count}' for step, count in times.items())}."
