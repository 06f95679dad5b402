"""The decisions that are still to be made, what each will know, and what the choices are worth."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from beliefnet.analysis.situation import Situation
from beliefnet.analysis.trails import Trails
from beliefnet.inference.engine import Engine, Findings
from beliefnet.inference.factors import Scope
from beliefnet.model.errors import QuestionError
from beliefnet.model.names import Names
from beliefnet.model.network import reachable
from beliefnet.model.tables import Array

Memory = Literal["perfect", "limited"]
Knowledge = dict[int, frozenset[int]]  # each open decision, in order, with the nodes that it will know

MEMORIES = Names(["perfect", "limited"], "a kind of memory")
TIE = 1e-12  # options whose worth differs by less than this share are equally good


class Diagram:
    """A situation's open decisions. Under perfect memory each knows all that earlier ones saw and chose."""

    def __init__(self, situation: Situation, memory: str = "perfect") -> None:
        self.situation = situation
        self.network = network = situation.network
        self.remembers = MEMORIES.match(memory) == "perfect"
        if not network.utilities:
            raise QuestionError("There is no utility node, so no option is better than another. Add one.")
        if not network.decisions:
            raise QuestionError("There is no decision node, so there is nothing to decide. Add one.")
        self.observed = frozenset(f.variable for f in situation.findings if f.state is not None)
        self.knowledge: Knowledge = {}
        for decision in filter(set(network.decisions).difference(self.observed).__contains__, network.order):
            knows = set(network.parents[decision])
            if self.remembers and len(network.decisions) > 1:
                for earlier in reachable(knows, network.parents).intersection(network.decisions):
                    knows.update((earlier, *network.parents[earlier]))
                self._check_order(decision, knows)
            self.knowledge[decision] = frozenset(knows - self.observed)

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

    def needs(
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
        trails = Trails(self.network, self.situation.findings, known=knows, maybe=maybe, informed=others)
        affected = reachable([decision], trails.children).intersection(self.network.utilities)
        return tuple(sorted(trails.connected(affected) & knows))

    def unseeable(self, before: int) -> set[int]:
        """Return the nodes that come about only after this decision."""
        return reachable([before], self.network.children)


class Payoffs(NamedTuple):
    """For each joint state of some variables, its probability, and that times the expected utility in it.

    Decisions among the variables are conditioned on. Each utility is measured from its own origin, and the
    origins add up to `origin`. The last two tables have a first axis for all nodes' states, end to end.
    """

    probability: Array
    worth: Array
    origin: float
    state_probability: Array
    state_worth: Array


def payoffs(engine: Engine, findings: Findings, given: Scope, utilities: Iterable[int], targets: Scope = ()) -> Payoffs:
    """Make one pass for each utility node, which serves all options and all targets at once."""
    factors = engine.factors
    options = math.prod(factors.sizes[variable] for variable in given if variable in engine.decisions)
    origin, worth, state_worth = 0.0, np.zeros(()), np.zeros(())
    for utility in utilities:
        own_origin, spread = factors.utility_scale[utility]
        alone, with_states, _ = engine.joint(findings, (*given, utility), targets)
        origin += own_origin
        worth = worth + alone[..., 0] * (spread * options)
        state_worth = state_worth + with_states[..., 0] * (spread * options)
    return Payoffs(alone.sum(axis=-1) * options, worth, origin, with_states.sum(axis=-1) * options, state_worth)


def from_origin(origin: float, worth: float) -> float:
    """Return the utility at this distance from the origin, as exactly 0 if only rounding is left."""
    return origin + worth if abs(origin + worth) > 1e-14 * abs(origin) else 0.0


def best_options(worth: Array, preferred: np.ndarray | None = None) -> np.ndarray:
    """Return the best option along the last axis. A tie goes to the preferred option, or else the first."""
    most = worth.max(axis=-1, keepdims=True)
    tied = worth >= most - TIE * np.abs(most)
    best: np.ndarray = tied.argmax(axis=-1)
    if preferred is None:
        return best
    preferred = np.broadcast_to(preferred, best.shape)
    return np.where(picked(tied, preferred), preferred, best)


def picked(table: np.ndarray, options: np.ndarray) -> np.ndarray:
    """Return the entries of the table's last axis that the options name."""
    return np.take_along_axis(table, np.broadcast_to(options, table.shape[:-1])[..., None], axis=-1)[..., 0]
