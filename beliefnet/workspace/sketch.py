"""A network under construction, which may be blank or have rows still to fill.

A network is valid once constructed, so a row that nobody has filled holds a stand-in. Its mark keeps every
number that hangs on it from being shown.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from beliefnet.model.errors import NetworkError
from beliefnet.model.findings import Evidence
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.nodes import Decision, Node
from beliefnet.model.rules import Rule

FILLED, CARRIED, BLANK = 0, 1, 2  # a carried row has numbers from before an edit, which may no longer be meant
Marks = NDArray[np.int8]  # indexed [parent 1]...; a rule has one mark for all its rows


@dataclass(frozen=True, eq=False)
class Sketch:
    drawn: Network | None = None
    marks: Mapping[str, Marks] = field(default_factory=dict)  # of only those nodes that have rows to fill

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.drawn.nodes if self.drawn else ()

    @property
    def network(self) -> Network:
        """The network with its stand-ins."""
        if self.drawn is None:
            raise NetworkError("There are no nodes yet. Add one, or open a network.")
        return self.drawn

    def finished(self) -> Network:
        """Return the network, or raise if any number in it is a stand-in."""
        if self.marks:
            raise NetworkError(f"There are rows still to fill in {listing(self.marks)}.")
        return self.network

    def marks_of(self, name: str) -> Marks:
        node = self.network[name]
        has_rows = not isinstance(node, Decision) and not isinstance(node.table, Rule)
        shape = [len(self.network[parent].states) for parent in node.parents] if has_rows else []
        return self.marks[node.name].copy() if node.name in self.marks else np.zeros(shape, dtype=np.int8)

    def rebuilt(
        self, nodes: Iterable[Node], marks: Mapping[str, Marks], scenarios: Mapping[str, Evidence] | None = None
    ) -> "Sketch":
        """Return a sketch of these nodes, with these marks laid over the present ones."""
        if not (nodes := list(nodes)):
            return Sketch()
        old = self.drawn
        if scenarios is None:
            scenarios = old.scenarios if old else {}
        network = Network(nodes, title=old.title if old else "", note=old.note if old else "", scenarios=scenarios)
        merged = {**self.marks, **marks}
        return Sketch(network, {name: merged[name] for name in network if name in merged and merged[name].any()})

    def replace(self, node: Node, marks: Marks | None = None) -> "Sketch":
        nodes = {each.name: each for each in (*self.nodes, node)}
        return self.rebuilt(nodes.values(), {} if marks is None else {node.name: marks})
