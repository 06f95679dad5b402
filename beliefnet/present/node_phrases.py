"""Nodes, states and findings in the words that the network gives them: its phrases, or else its labels."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from beliefnet.analysis.explanation.weights import Hypothesis
from beliefnet.model.findings import Finding, RuledOut, say_states
from beliefnet.model.interval_names import IntervalName
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.nodes import NO_TEXTS, Decision, Node
from beliefnet.model.odds import say_percent, shares_of
from beliefnet.model.quantity import PartOfFormula
from beliefnet.model.state_values import Interval

MOST_NAMED = 3
LONGEST_ALTERNATIVES = 50  # characters


class Statement(NamedTuple):
    """Something that is true or not: a phrase such as "it rained", or a setting such as "Rain = yes"."""

    text: str
    is_phrase: bool = False

    @property
    def quoted(self) -> str:
        """As a noun. Quotation marks show where it ends, unless it is one word on each side of an equals sign."""
        return self.text if self.text.count(" ") == 2 and self.text.split()[1] == "=" else f"“{self.text}”"

    @property
    def clause(self) -> str:
        """The form that follows "if"."""
        return self.text if self.is_phrase else self.quoted

    def after(self, noun: str) -> str:
        """Follow a noun such as "belief", "odds" or "chance"."""
        if self.is_phrase:
            return f"{noun} that {self.text}"
        return f"{noun} {'in' if noun == 'belief' else 'of'} {self.quoted}"

    @property
    def heading(self) -> str:
        """On its own, as in a table. A name keeps its case."""
        return capitalised(self.text) if self.is_phrase else self.text

    @property
    def opening(self) -> str:
        """At the start of a sentence."""
        return self._replace(text=self.heading).quoted


def capitalised(text: str) -> str:
    """Capitalise the first letter, unless the first word has a case of its own, as "pH" has."""
    return text[:1].upper() + text[1:] if text.split(" ", 1)[0].islower() else text


def title_of(node: Node) -> str:
    return node.label or node.name


def subject_of(network: Network, variable: int) -> str:
    """Name a node by its label, or else by the question that its phrase answers."""
    node, state = network.nodes[variable], network.state_index[variable].foremost
    statement = state_statement(node, [state])
    return f"whether {statement.text}" if statement.is_phrase and not node.label else title_of(node)


def state_statement(node: Node, states: Sequence[str]) -> Statement:
    phrases = getattr(node, "phrases", NO_TEXTS)
    if len(states) > MOST_NAMED or (isinstance(node.states[0], IntervalName) and " " in states[0]):
        return _among(node, states)
    if all(state in phrases for state in states):
        clauses = [_as_clause(phrases[state]) if isinstance(node, Decision) else phrases[state] for state in states]
        return Statement(_either(clauses), is_phrase=True)
    return Statement(f"{title_of(node)} = {listing(states, 'or')}")


def _among(node: Node, states: Sequence[str]) -> Statement:
    """Say briefly that a node is in one of many states. Neighbours that are named for their intervals are joined."""
    intervals = {str(value): value for value in getattr(node, "values", None) or () if isinstance(value, Interval)}
    if isinstance(node.states[0], IntervalName) or not intervals.keys() >= set(node.states):
        return Statement(f"{title_of(node)} {say_states(node.states, states)}")
    runs: list[Interval] = []
    for each in sorted(intervals[state] for state in states):
        if runs and runs[-1].high == each.low < each.high:
            runs[-1] = Interval(runs[-1].low, each.high)
        else:
            runs.append(each)
    return Statement(f"{title_of(node)} is {listing(map(str, runs), 'or')}")


def _as_clause(instruction: str) -> str:
    """Give an option's phrase, which is an imperative, its subject.

    >>> _as_clause("drill"), _as_clause("Walk away"), _as_clause("be patient")
    ('you drill', 'you walk away', 'you are patient')
    """
    verb, *rest = instruction.split()
    verb = verb.lower() if verb[1:].islower() else verb
    return " ".join(["you", "are" if verb == "be" else verb, *rest])


def _either(phrases: list[str]) -> str:
    """Join phrases with "or", saying a shared beginning once.

    >>> _either(["the battery is dead", "the battery is worn"]), _either(["it rained", "the sun shone"])
    ('the battery is dead or worn', 'it rained or the sun shone')
    """
    first, *others = (phrase.split() for phrase in phrases)
    if all(words[:-1] == first[:-1] and not {"no", "not", "never"} & {*words} for words in others):
        return listing([phrases[0], *(words[-1] for words in others)], "or")
    return listing(phrases, "or")


def finding_statement(network: Network, finding: Finding) -> Statement:
    node = network.nodes[finding.variable]
    if finding.kind == "number" or (finding.kind == "ruled_out" and not isinstance(finding.typed, RuledOut)):
        return Statement(title_of(node) + finding.text.removeprefix(node.name))
    if finding.kind == "belief" and len(node.states) > 2:
        shares = finding.text.removeprefix(f"{node.name} set to ")
        return Statement(f"a fixed belief in {title_of(node)} {shares}", is_phrase=True)
    weights = finding.typed.belief if finding.kind == "belief" else finding.weights.tolist()
    favoured = [state for state, weight in zip(node.states, weights, strict=True) if weight == max(weights)]
    if finding.kind == "belief":
        share, claim = say_percent(max(shares_of(weights))), state_statement(node, favoured[:1])
        return Statement(f"a fixed {claim.after('belief')} ({share})", is_phrase=True)
    if set(weights) == {0, 1} or len(weights) == 1:
        seen = state_statement(node, favoured)
        is_brief = len(favoured) == 1 or (seen.is_phrase and len(seen.text) <= LONGEST_ALTERNATIVES)
        return seen if is_brief else _among(node, favoured)
    if len(favoured) == len(weights):
        return Statement(f"a hint about {title_of(node)} that favours no state", is_phrase=True)
    ratio = ":".join(f"{weight:g}" for weight in sorted(finding.typed.weights, reverse=True))
    strength = f" ({ratio})" if len(weights) == 2 else ""
    return Statement(f"a hint{strength} that {state_statement(node, favoured).text}", is_phrase=True)


def hypothesis_statement(network: Network, hypothesis: Hypothesis) -> Statement:
    """State the hypothesis itself, leaving out any state that it is weighed against."""
    return state_statement(network[hypothesis.node], hypothesis.states)


def say_hypothesis(network: Network, hypothesis: Hypothesis, noun: str = "belief") -> str:
    """Say "belief that it rained" or, with another noun, "odds that it rained"."""
    claim = hypothesis_statement(network, hypothesis).after(noun)
    if not hypothesis.against:
        return claim
    return f"{claim} (as against {state_statement(network[hypothesis.node], [hypothesis.against]).quoted})"


def say_several(statements: Iterable[Statement], what: str = "findings", *, opening: bool = False) -> str:
    """List a few as nouns, and count the rest."""
    names = [each.opening if opening and not number else each.quoted for number, each in enumerate(statements)]
    return few_of(names, what)


def few_of(names: Sequence[str], what: str) -> str:
    is_short = len(names) <= MOST_NAMED + 1
    return listing(names if is_short else [*names[:MOST_NAMED], f"{len(names) - MOST_NAMED} other {what}"])


def say_path(network: Network, path: Sequence[str]) -> str:
    """A part of a long formula is said as the node whose formula it is. A name that is no node's is a parameter's."""

    def owner(name: str) -> str:
        while isinstance(network[name], PartOfFormula) and (children := network.children[network.index[name]]):
            name = network.nodes[children[0]].name
        return name

    words = [title_of(network[name]) for name in path[:1]]
    for previous, name in itertools.pairwise(path):
        if name not in network:
            words += ["←", name]
        elif previous not in network:
            words += ["→", title_of(network[owner(name)])]
        elif owner(name) != owner(previous):
            words += ["→" if previous in network[name].parents else "←", title_of(network[owner(name)])]
    return " ".join(words)
