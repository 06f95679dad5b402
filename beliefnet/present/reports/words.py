"""Steps, results and the model's numbers in a client's words: phrases where the network has them, or else labels."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.sensitivity.table_entries import TableEntry
from beliefnet.analysis.test_selection.steps import PlanStep
from beliefnet.analysis.value_of_information.uncertain_costs import has_uncertain_cost
from beliefnet.model.names import fold, listing
from beliefnet.model.network import Network
from beliefnet.model.nodes import Decision, Node
from beliefnet.model.states import States
from beliefnet.model.time.slices import split_index
from beliefnet.present.node_phrases import MOST_NAMED, state_statement, title_of
from beliefnet.present.reports.amounts import DIGITS, TYPED_DIGITS, Amounts, digits_apart, say_percentage

A_STEP_EARLIER = "a step earlier"
GERUNDS = {"find": "finding", "run": "running", "check": "checking"}


def lowered(text: str) -> str:
    """Undo the capital of a label inside a sentence, unless its first word has a case of its own."""
    first = text.split(" ", 1)[0]
    return text[:1].lower() + text[1:] if first[1:].islower() and "-" not in first[:2] else text


def capital(text: str) -> str:
    """Capitalise the first word, unless it has a case of its own or is a name, as in "asia = yes"."""
    first, *rest = text.split(" ", 2)
    return text[:1].upper() + text[1:] if first.rstrip(",:").islower() and rest[:1] != ["="] else text


class Words:
    """`amounts` leave out a long unit, which `in_full` has, so that it need be said only once."""

    def __init__(self, query: Query, network: Network, amounts: Amounts | None = None) -> None:
        self.query, self.network, self.in_full = query, network, amounts or Amounts(network.unit)
        self.amounts = self.in_full.brief()

    def node(self, name: str) -> Node:
        """Return a node of the network, or else of its template. There a lagged name says so in its phrases."""
        if name in self.network or not self.network.slices:
            return self.network[name]
        base = indexed.name if (indexed := split_index(name)) else name
        node = self.network.slices[base]
        if base == name:
            return node
        phrases = {state: f"{text} {A_STEP_EARLIER}" for state, text in vars(node).get("phrases", {}).items()}
        return node.with_checked(label=f"{title_of(node)} {A_STEP_EARLIER}", phrases=phrases)

    def _is_node(self, name: str) -> bool:
        timeline = self.network.timeline
        return name in self.network or bool(timeline and timeline.say_wrong_step(name))

    def knows(self, name: str) -> bool:
        return self._is_node(name) or name in self.network.formula_names

    def _is_yes_or_no(self, node: str) -> bool:
        return set(map(fold, self.node(node).states)) in ({"yes", "no"}, {"true", "false"})

    def title(self, name: str) -> str:
        """Return the label of a node or a parameter, or else its name."""
        if self._is_node(name):
            return title_of(self.node(name))
        return (self.network.parameters[name].label if name in self.network.parameters else "") or name

    def question(self, name: str) -> str:
        """Name something that could be found out, as the object of "knowing"."""
        if self._is_node(name) and self._is_yes_or_no(name):
            node = self.node(name)
            foremost = States(name, node.states, vars(node)["present"]).foremost
            if (statement := state_statement(node, [foremost])).is_phrase:
                return f"whether {statement.text}"
        return f"“{self.title(name)}”"

    def step(self, step: PlanStep) -> str:
        """Return an instruction, such as "run the seismic test" or "walk away"."""
        node, title = self.node(step.node), self.title(step.node)
        if not isinstance(node, Decision):
            if (question := self.question(step.node)).startswith("whether"):
                return f"find out {question}"
            is_named_as_test = node.label and re.search(r"\b(test|scan|survey|trial)\b", title, re.IGNORECASE)
            if is_named_as_test:
                return f"run the {lowered(title).removeprefix('the ')}"
            return f"run the test “{title}”" if title.count(" ") > 1 else f"check “{title}”"
        if step.option is None:
            return f"decide “{title}” by what is seen"
        if step.option in node.phrases:
            return lowered(node.phrases[step.option].rstrip("."))
        if set(map(fold, node.states)) == {"yes", "no"}:
            return f"say {fold(step.option)} to “{title}”"
        return f"choose “{step.option}”" + (f" as “{title}”" if len(self.network.decisions) > 1 else "")

    def testing(self, test: str) -> str:
        """Return "running the seismic test", or the like."""
        verb, rest = self.step(PlanStep(test)).split(" ", 1)
        return f"{GERUNDS[verb]} {rest}"

    def is_uncertain(self, tests: Collection[str]) -> bool:
        """Say whether any of these tests has a cost that is uncertain, and so counts at its mean."""
        return has_uncertain_cost(self.query.source, tests)

    def cost(self, amount: float, *tests: str, in_full: bool = False) -> str:
        """Write what some tests cost. A mean of draws has fewer true digits than a typed number."""
        amounts = self.in_full if in_full else self.amounts
        return f"about {amounts.say(amount)}" if self.is_uncertain(tests) else amounts.stated(amount)

    def clause(self, name: str, states: Sequence[str]) -> str:
        """Say that a node is in one of these states, in the form that follows "if"."""
        node = self.node(name)
        statement = state_statement(node, states)
        if statement.is_phrase or len(states) > MOST_NAMED:
            return statement.text
        if isinstance(node, Decision):
            return listing((f"you {self.step(PlanStep(name, state))}" for state in states), "or")
        return statement.text if self._is_yes_or_no(name) else f"“{self.title(name)}” is {listing(states, 'or')}"

    def clauses(self, states: Iterable[tuple[str, str]]) -> str:
        return listing(self.clause(node, [state]) for node, state in states)

    def number(self, entry: TableEntry) -> str:
        """Name one of the model's numbers, as the subject of a sentence."""
        when = f" when {self.clauses(entry.given.items())}" if entry.given else ""
        match entry.kind:
            case "probability":
                before = ", before the findings," if self.query.findings and not entry.given else ""
                return f"the chance{before} that {self.clause(entry.node, [str(entry.state)])}{when}"
            case "constant":
                which = f" ({entry.state})" if entry.state else ""
                return f"the {Amounts().stated(entry.value)}{which} in the formula for “{self.title(entry.node)}”"
            case "cost":
                return f"the cost of {self.testing(entry.node)}"
            case "utility" | "parameter":
                return f"“{self.title(entry.node)}”{when}"
            case "link":
                return f"the chance that “{self.title(entry.node)}” is brought about{when}"
            case "leak":
                return f"the chance of “{self.title(entry.node)}” with none of its listed causes"
        return f"the {entry.kind} of “{self.title(entry.node)}”{when}"

    def _writer(self, entry: TableEntry) -> Callable[[float, int], str]:
        if entry.kind in ("utility", "cost"):
            return self.amounts.say
        return Amounts().say if entry.kind in ("parameter", "constant") else say_percentage

    def value(self, entry: TableEntry, value: float) -> str:
        return self._writer(entry)(value, DIGITS)

    def values(self, entry: TableEntry, other: float) -> tuple[str, str]:
        """Write a number's present value and another, with enough digits to tell them apart."""
        write, digits = self._writer(entry), digits_apart(other, other - entry.value)
        is_typed = entry.kind != "probability" and not self.network.parameters.sources.get(entry.node)
        return write(entry.value, max(digits, TYPED_DIGITS if is_typed else 0)), write(other, digits)
