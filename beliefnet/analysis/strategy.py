"""Finding the best policy for each decision (Lauritzen and Nilsson 2001).

A decision's best policy, given the others', is read from one table over what it needs to know. Under
perfect memory, one sweep from the last decision to the first is optimal. Under limited memory it may not
be: then every strategy is tried if they are few, and otherwise policies are improved in turn.
"""

import itertools
import math
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from beliefnet.analysis.diagram import TIE, Diagram, Knowledge, best_options, from_origin, payoffs, picked
from beliefnet.inference.engine import Engine
from beliefnet.inference.factors import Scope, align
from beliefnet.model.errors import TooLargeError
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance
from beliefnet.model.tables import Array, check_table_size

MOST_STRATEGIES_TRIED = 20_000
MOST_ENTRIES_TRIED = 5e7  # strategies times the size of the table that scores them
RANDOM_STARTS = 4


class Choices(NamedTuple):
    """A policy as a table: the option to take for each joint state of the variables."""

    variables: Scope
    options: np.ndarray


class Strategy:
    """A policy for each of some decisions. The other decisions pick at random."""

    def __init__(self, diagram: Diagram, policies: Mapping[int, Choices], *, optimal: bool = True) -> None:
        self.diagram, self.policies, self.optimal = diagram, policies, optimal
        self.by_option: list[float] | None = None  # the worth of each option of the decision solved last

    @cached_property
    def network(self) -> Network:
        """The network in which each decision with a policy is a chance node that follows it."""
        nodes = self.diagram.network.nodes
        followers = [
            Chance(
                nodes[d].name,
                nodes[d].states,
                [nodes[v].name for v in variables],
                np.eye(len(nodes[d].states))[options],
            )
            for d, (variables, options) in self.policies.items()
        ]
        return self.diagram.network.replace(*followers) if followers else self.diagram.network

    @property
    def engine(self) -> Engine:
        return self.network.derived(type(self.diagram.situation.engine))

    @cached_property
    def expected_utility(self) -> float:
        table = payoffs(self.engine, self.diagram.situation.findings, (), self.network.utilities)
        return from_origin(table.origin, float(table.worth))

    def respond(self, decision: int, variables: Scope, current: Choices | None = None) -> "Strategy":
        """Add the best policy over these variables for a decision that has none. Ties go to the current one."""
        try:
            check_table_size([self.engine.factors.sizes[variable] for variable in (*variables, decision)])
        except TooLargeError:
            raise TooLargeError(
                f"The policy for {self.network.nodes[decision].name} depends on {len(variables)} nodes at once, "
                "which is too large a table. Let it observe fewer, or use limited memory."
            ) from None
        table = payoffs(self.engine, self.diagram.situation.findings, (*variables, decision), self.network.utilities)
        options = best_options(table.worth, current.options if current else None)
        extended = Strategy(self.diagram, {**self.policies, decision: Choices(variables, options)})
        if len(extended.policies) == len(self.diagram.knowledge):
            extended.expected_utility = from_origin(table.origin, float(picked(table.worth, options).sum()))
            totals = table.worth.reshape(-1, table.worth.shape[-1]).sum(axis=0)
            extended.by_option = [from_origin(table.origin, total) for total in totals.tolist()]
        return extended


def solve(diagram: Diagram, knowledge: Knowledge | None = None) -> Strategy:
    """Return the best strategy, if the decisions know what the diagram says or else what `knowledge` does."""
    knowledge = diagram.knowledge if knowledge is None else knowledge
    if not all(knowledge[first] | {first} <= knowledge[second] for first, second in itertools.pairwise(knowledge)):
        return _search(diagram, knowledge)
    strategy = Strategy(diagram, {})
    for decision in reversed(knowledge):
        later = {other: choices.variables for other, choices in strategy.policies.items()}
        strategy = strategy.respond(decision, diagram.needs(decision, knowledge[decision], later))
    return strategy


def _search(diagram: Diagram, knowledge: Knowledge) -> Strategy:
    """Solve a diagram in which something is forgotten."""
    sizes = diagram.situation.engine.factors.sizes
    needs = _minimal_needs(diagram, knowledge)
    shapes = {decision: [sizes[variable] for variable in variables] for decision, variables in needs.items()}
    log_counts = {
        decision: min(math.prod(shape), 10**9) * math.log(sizes[decision]) for decision, shape in shapes.items()
    }
    richest = max(log_counts, key=log_counts.__getitem__)
    log_count = sum(log_counts.values()) - log_counts[richest]
    involved = tuple(sorted(set(needs).union(*needs.values())))
    log_entries = sum(math.log(sizes[variable]) for variable in involved)
    if log_count <= math.log(MOST_STRATEGIES_TRIED) and log_count + log_entries <= math.log(MOST_ENTRIES_TRIED):
        return _try_all(diagram, needs, involved, richest)
    for shape in shapes.values():
        check_table_size(shape)
    rng = np.random.default_rng(0)
    starts: list[dict[int, Choices]] = [{}]
    starts += [
        {d: Choices(needs[d], np.asarray(rng.integers(sizes[d], size=shapes[d]))) for d in needs}
        for _ in range(RANDOM_STARTS)
    ]
    return max((_improve(diagram, needs, start) for start in starts), key=lambda found: found.expected_utility)


def _minimal_needs(diagram: Diagram, knowledge: Knowledge) -> dict[int, Scope]:
    """Drop what a decision cannot use whatever the other policies are, until nothing more can be dropped."""
    needs = {decision: tuple(sorted(knows)) for decision, knows in knowledge.items()}
    while True:
        before = dict(needs)
        for decision in reversed(needs):
            others = {other: variables for other, variables in needs.items() if other != decision}
            needs[decision] = diagram.needs(decision, frozenset(needs[decision]), others)
        if needs == before:
            return needs


def _try_all(diagram: Diagram, needs: Mapping[int, Scope], involved: Scope, richest: int) -> Strategy:
    """Try every policy of all decisions but one, which responds to them as best it can."""
    engine = diagram.situation.engine
    sizes = engine.factors.sizes
    worth = payoffs(engine, diagram.situation.findings, involved, diagram.network.utilities).worth
    kept = (*needs[richest], richest)
    worth = align(worth, involved, axes := (*(v for v in involved if v not in kept), *kept))

    def policies_of(decision: int) -> list[tuple[int, Choices, Array]]:
        shape = [sizes[variable] for variable in needs[decision]]
        tables = (np.reshape(t, shape) for t in itertools.product(range(sizes[decision]), repeat=math.prod(shape)))
        scope, follows = (*needs[decision], decision), np.eye(sizes[decision])
        return [(decision, Choices(needs[decision], t), align(follows[t], scope, axes)) for t in tables]

    best, best_worth = {}, -math.inf
    for others in itertools.product(*(policies_of(decision) for decision in needs if decision != richest)):
        followed = math.prod((mask for _, _, mask in others), start=worth)
        table = np.sum(followed, axis=tuple(range(len(axes) - len(kept))))
        if (total := table.max(axis=-1).sum()) > best_worth + TIE * abs(total):
            best = {decision: choices for decision, choices, _ in others}
            best[richest], best_worth = Choices(needs[richest], best_options(table)), total
    return Strategy(diagram, best)


def _improve(diagram: Diagram, needs: Mapping[int, Scope], policies: dict[int, Choices]) -> Strategy:
    """Give each decision in turn its best response, until none changes."""
    changed = True
    while changed:
        changed = False
        for decision in reversed(list(needs)):
            current = policies.pop(decision, None)
            policies = dict(Strategy(diagram, policies).respond(decision, needs[decision], current).policies)
            changed |= current is None or not np.array_equal(current.options, policies[decision].options)
    return Strategy(diagram, policies, optimal=False)
