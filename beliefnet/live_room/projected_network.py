"""The network on the instructor's page, into whose nodes the room's answers are pooled."""

import itertools
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from beliefnet.analysis.posteriors.beliefs import beliefs
from beliefnet.formats import toml
from beliefnet.judgement import pool, with_row
from beliefnet.judgement.cpt_rows import find_row
from beliefnet.live_room.interval_pools import NinetyPercent, pool_of_intervals
from beliefnet.live_room.open_questions import OpenQuestion
from beliefnet.live_room.polls import Poll
from beliefnet.live_room.saved_rooms import SavedRoom
from beliefnet.model.errors import BeliefNetError, QuestionError, attempt
from beliefnet.model.names import fold, listing, new_name
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Node
from beliefnet.model.odds import say_percent
from beliefnet.model.quantity import Quantity
from beliefnet.model.state_values import Interval
from beliefnet.present.document import Document, Table, say_number, shortened
from beliefnet.present.graphviz import Drawing
from beliefnet.present.html import render_html
from beliefnet.present.network_drawing import draw
from beliefnet.workshop.room import pool_of_chances
from beliefnet.workshop.room_views import say_people
from beliefnet.workspace.edit_history import check_size

MOST_MOVES = 10
SCALED_UNIT = re.compile(r"%|‰|per ?cent|thousand|illion|000", re.IGNORECASE)
SMALLEST_MOVE = 0.0005  # less would print as no change


@dataclass(frozen=True)
class Pooling:
    """The answers to an open question, as they stood when they were put into a node."""

    question: OpenQuestion
    answers: Sequence[Any]
    node: str
    is_new: bool
    state: str | None = None
    given: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, poll: Poll, node: str, is_new: bool, state: str | None, given: Mapping[str, str]) -> "Pooling":
        if not isinstance(poll.question, OpenQuestion) or poll.kind == "choice":
            raise QuestionError("Only the answers to an open question for a probability or an interval go into a node.")
        if poll.shown == "nothing" or not (answers := poll.values(poll.round)):
            raise QuestionError("There are no answers to pool until a round with some in it has closed.")
        return cls(poll.question, list(answers.values()), node.strip(), is_new, state, given)

    @cached_property
    def pooled(self) -> Any:
        if self.question.kind == "probability":
            return pool_of_chances(self.answers)
        return pool_of_intervals([NinetyPercent(*each) for each in self.answers], self.question.unit)

    def shares_row_with(self, other: "Pooling") -> bool:
        return fold(self.node) == fold(other.node) and self.given == other.given

    def into(self, network: Network, earlier: Sequence["Pooling"]) -> Network:
        is_chance = self.question.kind == "probability"
        if self.is_new:
            if is_chance:
                return network.replace(Chance(self.node, table=self.pooled, note=self.question.text))
            return network.replace(Quantity(self.node, self.pooled, unit=self.question.unit, note=self.question.text))
        node: Any = network[self.node]
        if self.question.kind not in kinds_taken(network, node):
            raise QuestionError(f"{node.name} cannot take {'a probability' if is_chance else 'an interval'}.")
        self._check_unit(node)
        if isinstance(node, Quantity) and node.formula is not None:
            return network.replace(replace(node, formula=self.pooled))
        network = network.replace(replace(node, table=network.table(node.name)))  # a rule becomes rows
        row = self._row_with_chance(network, earlier) if is_chance else self._row_of_intervals(node)
        return with_row(network, node.name, pool([row]), self.given)

    def _check_unit(self, node: Node) -> None:
        theirs, ours = getattr(node, "unit", ""), self.question.unit
        if theirs and ours and fold(theirs) != fold(ours):
            raise QuestionError(f"{node.name} is in {theirs}, but the room answered in {ours}.")
        if not theirs and SCALED_UNIT.search(ours):
            raise QuestionError(
                f"The room answered in {ours}, but {node.name} has no unit, so its scale may be another. "
                "Ask again with no unit, for numbers as the node has them."
            )

    def _row_with_chance(self, network: Network, earlier: Sequence["Pooling"]) -> dict[str, float]:
        """States that the room has judged keep their chances. The others share the rest in their proportions."""
        node, position = find_row(network, self.node, self.given)
        states = network.state_index[network.index[node.name]]
        judged = {states.match(each.state): each.pooled for each in (*earlier, self) if each.shares_row_with(self)}
        if (rest := 1 - sum(judged.values())) < -1e-12:
            chances = listing(f"{say_percent(chance)} for {state}" for state, chance in judged.items())
            raise QuestionError(f"The room's {chances} add up to more than 100%. Take one out, or ask again.")
        others = {
            name: share for name, share in zip(node.states, node.table[position], strict=True) if name not in judged
        }
        if len(others) == 1:
            others = dict.fromkeys(others, 1.0)
        if not (total := sum(others.values())):
            raise QuestionError(
                f"The other states of {node.name} have no chance now, so the rest cannot be shared out."
            )
        return judged | {name: max(0, rest) * share / total for name, share in others.items()}

    def _row_of_intervals(self, node: Any) -> dict[str, float]:
        """The lowest and the highest state also take what lies beyond them."""
        rising = sorted(zip(node.values, node.states, strict=True))
        shares = self.pooled.discretize([interval.low for interval, _ in rising[1:]])
        return {state: share for (_, state), share in zip(rising, shares, strict=True)}

    def sentence(self, opened: Network) -> str:
        given = f", given {listing(map(' = '.join, self.given.items()))}," if self.given else ""
        source = f"from {say_people(len(self.answers))} on “{self.question.text}”"
        if self.question.kind == "probability":
            return f"{self.node} = {self.state or 'yes'}{given} has a chance of {say_percent(self.pooled)}, {source}"
        ends, _ = self.question.say_pool(self.pooled)
        intervals = () if self.is_new else getattr(opened[self.node], "values", None)
        if not intervals:
            return f"{self.node}{given} has a 90% interval of {ends}, {source}"
        span = min(each.low for each in intervals), max(each.high for each in intervals)
        beyond = 1 - float(np.diff(self.pooled.cdf(span))[0])
        folded = f" (its outer states take the {say_percent(beyond)} that lies outside {self.question.say(span)})"
        folded = folded if beyond >= SMALLEST_MOVE else ""
        return f"{self.node}{given} is shared out by a pool with a 90% interval of {ends}{folded}, {source}"


def kinds_taken(network: Network, node: Node) -> list[str]:
    """Return the kinds of open question whose answers can go into a node."""
    if isinstance(node, Quantity) and node.formula is not None:
        return [] if node.parents else ["interval"]
    variable = network.index[node.name]
    if not isinstance(node, Chance) or variable in network.uncut_tables or variable in network.table_parameters:
        return []
    if len(node.states) < 2 or (network.timeline and network.timeline.place_of(variable)):
        return []
    intervals = sorted(each for each in node.values or () if isinstance(each, Interval) and each.low < each.high)
    is_gapless = all(lower.high == upper.low for lower, upper in itertools.pairwise(intervals))
    return ["probability", "interval"] if len(intervals) == len(node.states) and is_gapless else ["probability"]


@dataclass(frozen=True, eq=False)
class ProjectedNetwork:
    """`opened` is the network before any pooling. A change returns a new one, which `save` checks and keeps."""

    opened: Network
    name: str
    poolings: Sequence[Pooling] = ()
    evidence: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def load(cls, saved: SavedRoom) -> "ProjectedNetwork | None":
        if not (record := saved.get("network")):
            return None
        poolings = [Pooling(**each | {"question": OpenQuestion(**each["question"])}) for each in record["poolings"]]
        return cls(toml.read(saved.get("opened network").encode()), record["name"], poolings, record["evidence"])

    def save(self, saved: SavedRoom, earlier: "ProjectedNetwork | None") -> "ProjectedNetwork":
        records: dict[str, Any] = {}
        if earlier is None or earlier.opened is not self.opened:
            check_size(self.opened)
            records["opened network"] = toml.write(self.opened)
        _ = self.view  # so that what cannot be shown is refused, and nothing changes
        poolings = list(map(asdict, self.poolings))
        saved.put(records | {"network": {"name": self.name, "poolings": poolings, "evidence": dict(self.evidence)}})
        return self

    def with_pooling(self, pooling: Pooling) -> "ProjectedNetwork":
        """It replaces what was pooled into its row. Other states keep theirs, as long as one state stays free."""
        if pooling.is_new:
            new_name(pooling.node, list(self.opened), "node")
        in_row, kept = [each for each in self.poolings if each.shares_row_with(pooling)], []
        if not pooling.is_new and (free := len(self.opened[pooling.node].states) - 2) > 0 and pooling.state:
            kept = [each for each in in_row if each.state not in (None, pooling.state)][-free:]
        return replace(
            self, poolings=[*(each for each in self.poolings if each not in in_row or each in kept), pooling]
        )

    def without_pooling(self, sentence: str) -> "ProjectedNetwork":
        """A node that the pooling made goes too, and so does any evidence on it."""
        kept = [each for each in self.poolings if each.sentence(self.opened) != sentence]
        gone = {each.node for each in self.poolings if each not in kept and each.is_new}
        evidence = {node: given for node, given in self.evidence.items() if node not in gone}
        return replace(self, poolings=kept, evidence=evidence)

    def observing(self, node: str, given: str) -> "ProjectedNetwork":
        """Empty text withdraws the finding."""
        evidence = {**self.evidence, self.network.index.match(node): given.strip()}
        return replace(self, evidence={name: typed for name, typed in evidence.items() if typed})

    @cached_property
    def network(self) -> Network:
        network = self.opened
        for number, pooling in enumerate(self.poolings):
            network = pooling.into(network, self.poolings[:number])
        return network

    @cached_property
    def drawing(self) -> Drawing:
        return draw(self.network, self.evidence)

    @cached_property
    def view(self) -> dict[str, Any]:
        network = self.network
        nodes = [
            {
                "name": node.name,
                "states": [] if isinstance(node, Quantity) and not node.cuts else list(node.states),
                "parents": list(node.parents),
                "takes": kinds_taken(network, node) if node.name in self.opened else [],
            }
            for node in network.nodes
            if node.kind != "utility"
        ]
        return {
            "name": self.name,
            "nodes": nodes,
            "svg": self.drawing.svg,
            "moves": render_html(self._moves()),
            "poolings": [each.sentence(self.opened) for each in self.poolings],
            "evidence": list(self.evidence.items()),
        }

    def _moves(self) -> Document:
        """Set the beliefs that the room's numbers moved most beside what they were, under the same evidence."""
        if not self.poolings:
            return []
        evidence = {node: given for node, given in self.evidence.items() if node in self.opened}
        before, after = attempt(lambda: beliefs(self.opened, evidence)), beliefs(self.network, self.evidence)
        if isinstance(before, BeliefNetError):
            return [f"There is nothing to compare with, since before the pooling: {before}"]
        moves = []
        for name in (node.name for node in self.opened.nodes if node.name in before):
            old: Any = before[name]
            new: Any = after[name]
            if hasattr(old, "sd"):
                size = abs(new.quantile(0.5) - old.quantile(0.5)) / (4 * max(old.sd, new.sd) or 1)
                medians = (say_number(each.quantile(0.5), 3) for each in (old, new))
                moves.append((size, [f"{name}, median", *medians]))
            else:
                sizes = np.round([abs(new[state] - old[state]) for state in old], 12)
                state = list(old)[int(sizes.argmax())]
                chances = (say_percent(each.settled()[name][state]) for each in (before, after))
                moves.append((sizes.max(), [f"{name} = {state}", *chances]))
        moves.sort(key=lambda move: -move[0])
        rows = [row for size, row in moves if size >= SMALLEST_MOVE and row[1] != row[2]]
        if not rows:
            return ["The room's numbers move no other belief by enough to show."]
        return shortened(Table(["Belief", "Before", "With the room's numbers"], "<>>", rows), "moved less", MOST_MOVES)
