"""An influence diagram's open decisions, the information set of each, and tables of what their options lead to."""

import copy
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from beliefnet.analysis.d_separation import ActiveTrails
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.prospects import Scale, one_hot
from beliefnet.analysis.influence_diagrams.restrictions import Restriction, known_states
from beliefnet.inference.engine import Engine, Findings, supposing
from beliefnet.inference.factors import Factors, Scope, align
from beliefnet.inference.limits import check_memory
from beliefnet.model.errors import QuestionError, TooLargeError
from beliefnet.model.graph import reachable
from beliefnet.model.names import Names
from beliefnet.model.network import Network
from beliefnet.model.tables import Array

Memory = Literal["perfect", "limited"]
Knowledge = dict[int, frozenset[int]]  # each open decision, in order, with the nodes that it will know

MEMORIES = Names(["perfect", "limited"], "a kind of memory")
BYTES_FOR_A_CHANCE = 40  # in a table of prospects, with the copies that comparing them takes
MOST_CHANCES_AT_ONCE, MOST_CHANCES = 10_000_000, 1_000_000_000


class Diagram:
    """A query's open decisions. Under perfect memory each knows all that earlier ones saw and chose."""

    def __init__(self, query: Query, memory: str = "perfect") -> None:
        self.query = query
        self.network = network = query.network
        self.remembers = MEMORIES.match(memory) == "perfect"
        if not network.utilities:
            raise QuestionError("There is no utility node, so no option is better than another. Add one.")
        if not network.decisions:
            raise QuestionError("There is no decision node, so there is nothing to decide. Add one.")
        self.scale, uncut = network.derived(full_scale), query.uncut
        self.observed = frozenset(f.variable for f in query.findings if f.state is not None)
        self.knowledge: Knowledge = {}
        self._coming_after: dict[int, frozenset[int]] = {}
        for decision in filter(set(network.decisions).difference(self.observed).__contains__, uncut.order):
            knows = set(network.parents[decision])
            if not self.remembers:
                knows.difference_update(map(network.index.__getitem__, getattr(network.nodes[decision], "follows", ())))
            elif len(network.decisions) > 1:
                for earlier in reachable(knows, uncut.parents).intersection(network.decisions):
                    knows.update((earlier, *network.parents[earlier]))
                self._check_order(decision, knows)
            self.knowledge[decision] = frozenset(knows - self.observed)
        self.is_restricted = not query.source.conditions.options.keys().isdisjoint(self.knowledge)
        self.lifted: Collection[int] = ()  # nodes whose conditions on options are waived
        if self.is_restricted and not self.remembers:
            self._check_recall()

    def _check_recall(self) -> None:
        source = self.query.source
        for decision, knows in self.knowledge.items():
            for variable in source.conditions.named_by(decision) - knows - known_states(self.query).keys():
                if (name := source.nodes[variable].name) not in source.costs:
                    raise QuestionError(
                        f"The options of {source.nodes[decision].name} depend on {name}, which under limited memory it "
                        "does not know. Let it observe that."
                    )

    def restriction(self, decision: int, knows: Collection[int]) -> Restriction | None:
        """Return which options a decision has if it knows these nodes, or None if it always has them all."""
        return Restriction.of(self.query, decision, knows, self.lifted) if self.is_restricted else None

    def restricted(self, table: np.ndarray, axes: Scope, trailing: int, bought: Collection[int] = ()) -> np.ndarray:
        """Give each closed option the entries of the one that it stands for, in a table [...][axes][trailing axes]."""
        for decision, knows in reversed(self.knowledge.items()):
            if restriction := self.restriction(decision, knows.union(bought)):
                table = restriction.applied(table, axes, trailing)
        return table

    def opening_or_closing(self, variables: Collection[int]) -> list[int]:
        """Return those of these nodes whose being seen could change which options there are."""
        conditions, settled = self.query.source.conditions, known_states(self.query)
        named = set().union(*(conditions.named_by(decision) - knows for decision, knows in self.knowledge.items()))
        return sorted(named.intersection(variables) - settled.keys())

    def options_always_open(self) -> list[int]:
        """Return those of the first decision's options that are available whatever it turns out to observe."""
        decision = self.decision()
        if not (restriction := self.restriction(decision, self.knowledge[decision])):
            return list(range(len(self.network.nodes[decision].states)))
        possible = np.asarray(self.query.engine.joint(self.query.findings, restriction.variables).probabilities) > 0
        return list(np.flatnonzero(restriction.allowed[possible].all(axis=0)).tolist())

    def on(self, network: Network, more: Findings = ()) -> "Diagram":
        """Return these decisions on a variant of the network, such as one with other utilities."""
        moved = copy.copy(self)
        moved.query, moved.network, moved.scale = self.query.on(network, more), network, network.derived(full_scale)
        return moved

    def _check_order(self, decision: int, knows: Collection[int]) -> None:
        for earlier in self.knowledge:
            if earlier not in knows:
                first, second = self.network.nodes[earlier].name, self.network.nodes[decision].name
                raise QuestionError(
                    f"Nothing says whether {first} or {second} is decided first. Add the earlier one to what the "
                    "later one observes, or use limited memory if each is made without knowing the other."
                )

    def decision(self, name: Any = None) -> int:
        """Return the open decision of this name, or else the first."""
        if not self.knowledge:
            raise QuestionError("The evidence fixes every decision, so nothing is left to decide. Withdraw one.")
        decision = next(iter(self.knowledge)) if name is None else self.network.index[name]
        if decision not in self.knowledge:
            raise QuestionError(f"{self.network.nodes[decision].name} is not a decision that is still to be made.")
        return decision

    def seeing(self, variables: Iterable[int], before: int) -> Knowledge:
        """Return what each decision would know, were these nodes seen just before one of them."""
        order = list(self.knowledge)
        informed = order[order.index(before) :] if self.remembers else [before]
        seen = frozenset(variables) - self.observed
        return {decision: knows | seen if decision in informed else knows for decision, knows in self.knowledge.items()}

    def requisite_observations(
        self,
        decision: int,
        knows: frozenset[int],
        others: Mapping[int, Collection[int]],
        maybe: Collection[int] = (),
    ) -> Scope:
        """Return those of the known nodes that can bear on a utility which the decision affects.

        `others` gives the nodes on which other decisions' policies depend, and `maybe` what else might be seen.
        """
        if not knows:
            return ()
        trails = ActiveTrails(self.network, self.query.findings, known=knows, maybe=maybe, informed=others)
        affected = reachable([decision], trails.children).intersection(self.network.utilities)
        settling = self.query.source.conditions.named_by(decision) if self.is_restricted else ()
        return tuple(sorted(trails.connected(affected).union(settling) & knows))

    def coming_after(self, before: int) -> frozenset[int]:
        """Return the nodes that come about only after this decision."""
        if before not in self._coming_after:
            later = reachable([before], self.query.uncut.children).intersection(self.network.decisions)
            self._coming_after[before] = frozenset(reachable(later, self.network.children))
        return self._coming_after[before]


def full_scale(network: Network) -> Scale:
    """Return the prizes of all the network's utility nodes."""
    return Scale(list(network.derived(Factors).utility_scale.values()))


class JointProspects(NamedTuple):
    """P(states of some variables, prize | evidence). Any decisions among the variables are conditioned on."""

    prospects: Array  # [variable 1]...[prize]
    by_state: Array  # [all nodes' states end to end][variable 1]...[prize], also joint with that state


def joint_prospects(
    engine: Engine, findings: Findings, given: Scope, utilities: Scope, targets: Scope = ()
) -> JointProspects:
    """Tabulate the prospects by the `given` variables, and by each target, in one pass for each utility node."""
    sizes = engine.factors.sizes
    check_memory(BYTES_FOR_A_CHANCE * _count_chances(engine, given, utilities, targets), "Observe fewer nodes")
    options = math.prod(sizes[variable] for variable in given if variable in engine.decisions)
    alone, by_state, _ = zip(*(engine.joint(findings, (*given, u), targets) for u in utilities), strict=True)
    found = JointProspects(np.concatenate(alone, axis=-1), np.concatenate(by_state, axis=-1))
    for table in found:
        table *= options
    return found


def with_own_states(factors: Factors, joint: Array, by_state: Array, given: Scope) -> Array:
    """Fill in the rows that an engine leaves out of a joint by state: the given variables', and zeros for the rest."""
    by_state = np.fmax(by_state, 0)
    for axis, variable in enumerate(given):
        diagonal = align(np.eye(factors.sizes[variable]), (-1, axis), (-1, *range(joint.ndim)))
        by_state[factors.span(variable)] = joint * diagonal
    return by_state


def joint_prospects_in_parts(
    engine: Engine, findings: Findings, given: Scope, utilities: Scope, targets: Scope = ()
) -> Iterator[tuple[tuple[int, ...], JointProspects]]:
    """Yield `joint_prospects` in slices that fit in memory, each with the states of the first variables there."""
    split, sizes = 0, engine.factors.sizes
    while split < len(given) - 1 and _count_chances(engine, given[split:], utilities, targets) > MOST_CHANCES_AT_ONCE:
        split += 1
    if not split:
        yield (), joint_prospects(engine, findings, given, utilities, targets)
        return
    if (count := _count_chances(engine, given, utilities, targets)) > MOST_CHANCES:
        raise TooLargeError(
            f"Weighing every option in every situation takes {count:,} numbers, and the limit is {MOST_CHANCES:,}. "
            "Let the decision observe fewer nodes, or give some of them as evidence."
        )
    chances = engine.joint(findings, given[:split]).probabilities
    for states in np.argwhere(chances).tolist():
        supposed = findings
        for variable, state in zip(given, states, strict=False):
            supposed = supposing(supposed, variable, one_hot(state, sizes[variable]))
        part = joint_prospects(engine, supposed, given[split:], utilities, targets)
        yield tuple(states), JointProspects(*(table * chances[tuple(states)] for table in part))


def _count_chances(engine: Engine, given: Scope, utilities: Scope, targets: Scope) -> int:
    sizes, rows = engine.factors.sizes, engine.factors.offsets[-1] if targets else 1
    return rows * math.prod(sizes[variable] for variable in given) * sum(sizes[utility] for utility in utilities)
