"""The numbers of a network with time slices, each shared table's once, and the network with one of them changed."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from beliefnet.analysis.sensitivity.table_entries import TableEntries, TableEntry
from beliefnet.model.errors import QuestionError
from beliefnet.model.network import Network
from beliefnet.model.time.template import stand_in, without_conditions


def refuse_time_slices(network: Network, what: str, instead: str) -> None:
    """Refuse an analysis that would take each step's copy of a shared table for a table of its own."""
    if network.timeline:
        raise QuestionError(f"{what} would treat each step's copy of a shared table apart. {instead}.")


class SharedEntries:
    """The entries of the template's tables, and with `outside` of the other nodes', that are typed as plain numbers.

    A first table's are named as at step 0. `with_formulas` lists the nodes that are left out for having any.
    """

    def __init__(self, network: Network, *, outside: bool = True) -> None:
        assert network.timeline
        self._network, self._template = network, network.timeline.template
        own = {
            name
            for node in self._template.slices.nodes
            for name in (node.name, self._template.owner(node.name, 0).name)
        }
        parts = [(Network(self._template.tables.nodes, parameters=self._template.tables.parameters), own)]
        if outside and (nodes := network.timeline.outside):
            names = {node.name for node in nodes}
            used = dict.fromkeys(parent for node in nodes for parent in node.parents if parent not in names)
            members = [*(stand_in(network[name], name) for name in used), *nodes]
            parts.append((Network(map(without_conditions, members), parameters=network.parameters), names))
        self._places: list[tuple[int, TableEntries, int]] = []
        self.with_formulas: list[Any] = []
        for number, (plain, names) in enumerate(parts):
            entries = TableEntries(plain.in_plain_numbers, [])
            for variable in sorted(map(plain.index.__getitem__, names)):
                if variable in plain.base_tables:
                    self.with_formulas.append(plain.nodes[variable])
                else:
                    self._places += [(number, entries, p) for p in entries.of_node(variable) if entries.is_judgement[p]]
        self._tables = parts[0][0]

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, position: int) -> TableEntry:
        _, entries, place = self._places[position]
        return entries[place]

    def __iter__(self) -> Iterator[TableEntry]:
        return map(self.__getitem__, range(len(self)))

    def ends(self, of_entries: Callable[[TableEntries], np.ndarray]) -> np.ndarray:
        """Return the ends of each one's range, indexed [side][position], given a way to find a plain network's."""
        bars = {id(entries): of_entries(entries) for _, entries, _ in self._places[:1] + self._places[-1:]}
        return np.array([bars[id(entries)][:, place] for _, entries, place in self._places]).reshape(-1, 2).T

    def changed(self, position: int, value: float) -> Network:
        part, entries, place = self._places[position]
        name = entries[place].node
        table = vars(entries.changed(entries.network, place, value)[name])["table"]
        if part:
            return self._network.replace(self._network[name].with_checked(table=table))
        nodes = (node.with_checked(table=table) if node.name == name else node for node in self._tables.nodes)
        return self._network.replace(self._template.with_tables(nodes))
