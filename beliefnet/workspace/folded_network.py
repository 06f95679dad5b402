"""A network over time, folded into a plain one in which each shared table stands once, so that the editor can edit it.

Beside the declared nodes it has *copies* of those that repeat: a stand-in ``Rain[t-1]``, a stand-in such as ``Rain[5]``
for each step that a node outside the slices depends on, and ``Rain[t=0]``, whose table is the `first` one of Rain.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from beliefnet.model.errors import NetworkError, TooLargeError
from beliefnet.model.graph import reachable
from beliefnet.model.network import Network
from beliefnet.model.nodes import NO_TEXTS, Chance, Decision, Node
from beliefnet.model.parameters import Parameter
from beliefnet.model.time.slices import STEP, TimeSlices, at_step, lagged, split_index
from beliefnet.present.node_layout import ChartedNode

MOST_UNROLLED_NODES = 50_000
LAG, FIRST = "t-1", "t=0"
NO_CONDITIONS: Mapping[str, Mapping[str, Any]] = {
    "chance": {"cost": None, "only_if": "", "when": ()},
    "decision": {"only_if": NO_TEXTS},
}


@dataclass(frozen=True)
class TimeSettings:
    steps: int
    discount: float = 0.0
    once: frozenset[str] = frozenset()  # the nodes outside the slices; a new node repeats


def first_of(name: str) -> str:
    return f"{name}[{FIRST}]"


def stand_in(node: Any, name: str) -> Chance:
    uniform = np.full(len(node.states), 1 / len(node.states))
    return Chance(name, node.states, table=uniform, values=node.values, present=node.present)


def as_first(node: Any, **fields: Any) -> Any:
    """Return the node that holds a `first` table, which has only what a table needs of its owner."""
    table = {"parents": node.parents, "table": node.table, **fields}
    if isinstance(node, Chance):
        return Chance(first_of(node.name), node.states, values=node.values, present=node.present, **table)
    return type(node)(first_of(node.name), **table)


class FoldedNetwork(Network):
    """Its costs, conditions and scenarios name steps, so they are checked only when it is `unfolded`."""

    time: TimeSettings

    def __init__(self, members: Iterable[Any], time: TimeSettings, **fields: Any) -> None:
        members, scenarios = list(members), fields.pop("scenarios", None) or {}
        typed = [member for member in members if not isinstance(member, Parameter)]
        bare = (node.with_checked(**NO_CONDITIONS.get(node.kind, {})) for node in typed)
        parameters = (member for member in members if isinstance(member, Parameter) and member.name != STEP)
        super().__init__([*bare, *parameters, Parameter(STEP, 1)], **fields)
        nodes = tuple(
            node.with_checked(**{key: getattr(own, key) for key in NO_CONDITIONS.get(node.kind, ())})
            for node, own in zip(self.nodes, typed, strict=True)
        )
        vars(self).update(nodes=nodes, time=time, scenarios=MappingProxyType(dict(scenarios)))

    @classmethod
    def of(cls, network: Network) -> "FoldedNetwork":
        assert network.timeline
        timeline, slices = network.timeline, network.timeline.slices
        declared = (*timeline.outside[: timeline.start], *slices.nodes, *timeline.outside[timeline.start :])
        nodes = [node if isinstance(node, Decision) else node.with_checked(first=None) for node in declared]
        nodes += [stand_in(node, lagged(node.name)) for node in slices.nodes if node.states]
        for node in (node for node in slices.nodes if getattr(node, "first", None) is not None):
            first = timeline.template.owner(node.name, 0)
            nodes.append(as_first(node, parents=first.parents, table=first.table))
        parents = dict.fromkeys(parent for node in timeline.outside for parent in node.parents)
        nodes += [stand_in(network[name], name) for name in parents if timeline.place_of(network.index[name])]
        time = TimeSettings(slices.steps, slices.discount, frozenset(node.name for node in timeline.outside))
        folded = cls(nodes, time, **network.fields())
        vars(folded)["unfolded"] = network
        return folded

    @classmethod
    def field_defaults(cls) -> Mapping[str, Any]:
        return Network.field_defaults()

    def copy_with(self, nodes: Iterable[Any] | None = None, **fields: Any) -> "FoldedNetwork":
        time = fields.pop("time", self.time)
        return FoldedNetwork(self.nodes if nodes is None else nodes, time, **self.fields() | fields)

    def own_fields(self) -> dict[str, Any]:
        """Return the fields without the parameter that stands for the step."""
        return self.fields() | {"parameters": {name: each for name, each in self.parameters.items() if name != STEP}}

    def split(self, name: str) -> tuple[str, str]:
        """Return the declared node that a name is of, and what stands in its brackets if it is a copy."""
        return (name, "") if name in self.time.once else split_index(name) or (name, "")

    def repeats(self, name: str) -> bool:
        return name in self and name not in self.time.once and not self.split(name)[1]

    @cached_property
    def declared(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if not self.split(node.name)[1])

    def copies(self, name: str) -> list[str]:
        return [other for other in self if other != name and self.split(other)[0] == name]

    def at_every_step(self, name: str) -> list[str]:
        return [at_step(name, step) for step in range(self.time.steps)] if self.repeats(name) else [name]

    @cached_property
    def outline(self) -> Network:
        """The declared nodes and their arcs, for laying them out, but for any lagged arc that would close a cycle."""
        places = {node.name: place for place, node in enumerate(self.declared)}
        arcs = [(*self.split(parent), places[node.name]) for node in self.declared for parent in node.parents]
        parents: list[list[int]] = [[] for _ in places]
        for name, index, child in sorted(arcs, key=lambda arc: arc[1] == LAG):
            if places[name] not in parents[child] and not (
                index == LAG and child in reachable([places[name]], parents)
            ):
                parents[child].append(places[name])

        def drawn(node: Node, own: list[int]) -> Decision:
            names = [self.declared[parent].name for parent in own]
            kind = ChartedNode if node.states and self.repeats(node.name) else Decision
            return kind(node.name, node.states or ["expected"], names, label=node.label, position=node.position)

        return Network(map(drawn, self.declared, parents))

    @cached_property
    def unfolded(self) -> Network:
        """The network with its time slices, which is what is saved and asked."""
        repeating = [self._with_first(node) for node in self.declared if self.repeats(node.name)]
        if not repeating:
            raise NetworkError("Time slices need a node that repeats. To do without, turn them off under “Over time”.")
        check_unrolled_size(self.time.steps, len(repeating))
        members: list[Any] = [node for node in self.declared if not self.repeats(node.name)]
        slices = TimeSlices(self.time.steps, repeating, discount=self.time.discount)
        members.insert([node.name for node in self.declared].index(repeating[0].name), slices)
        return Network(members, **self.own_fields())

    def _with_first(self, node: Any) -> Any:
        if first_of(node.name) not in self:
            return node
        return replace(node, first=vars(self[first_of(node.name)])["table"])


def check_unrolled_size(steps: int, repeating: int) -> None:
    if steps * repeating > MOST_UNROLLED_NODES:
        raise TooLargeError(
            f"The app holds up to {MOST_UNROLLED_NODES:,} nodes over all the steps, not {steps:,} steps of "
            f"{repeating:,}. The command line and Python take more."
        )
