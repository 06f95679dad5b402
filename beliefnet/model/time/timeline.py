"""A network's time slices: where each step's nodes lie, and reading names and evidence that are given by step."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

from beliefnet.model.checking import CheckedNodes, parameters_of
from beliefnet.model.errors import EvidenceError, NetworkError
from beliefnet.model.findings import Evidence
from beliefnet.model.formula_tables import formulas_in
from beliefnet.model.graph import reachable
from beliefnet.model.labels import as_pandas, is_labelled
from beliefnet.model.names import Names, fold, several
from beliefnet.model.nodes import Decision, Node
from beliefnet.model.parameters import Parameter
from beliefnet.model.quantity import Quantity
from beliefnet.model.time.slices import TimeSlices, at_step, split_index
from beliefnet.model.time.template import Template
from beliefnet.model.time.unrolling import Unrolling

Member = Node | Parameter | TimeSlices
STEP_COLUMNS = ("t", "step")


class Timeline:
    """The unrolled nodes stand where the slices stood among the others, from the variable `start` on."""

    def __init__(self, members: Sequence[Member], parameters: Mapping[str, Any] | None) -> None:
        (typed, *more) = (member for member in members if isinstance(member, TimeSlices))
        if more:
            raise NetworkError("A network has one set of time slices. Put all the nodes that repeat in it.")
        others: list[Any] = [member for member in members if member is not typed]
        for quantity in (node for node in (*others, *typed.nodes) if isinstance(node, Quantity)):
            raise NetworkError(
                f"{quantity.name} is a quantity, and a network with time slices cannot have one. Make it a chance node "
                "whose states are intervals, or write the steps out."
            )
        known = parameters_of([*others, *typed.nodes], parameters)
        outside = [member for member in others if isinstance(member, Node)]
        self.template = Template(typed, outside, known)
        self.slices, self.names = self.template.slices, self.template.names
        self.start = sum(isinstance(member, Node) for member in members[: list(map(id, members)).index(id(typed))])
        self.stop = self.start + self.slices.steps * len(self.names)
        unrolled = Unrolling(self.template, self._decisions_before(outside))
        nodes = (*outside[: self.start], *unrolled.nodes, *outside[self.start :])
        self.checked = CheckedNodes(nodes, known, unrolled.base_tables, self.say_wrong_step)
        self.outside: tuple[Node, ...] = (*self.checked.nodes[: self.start], *self.checked.nodes[self.stop :])

    def _decisions_before(self, outside: Sequence[Node]) -> list[str]:
        """Return the decisions outside the slices that do not depend on them."""
        index = Names([node.name for node in outside], "")
        children: list[list[int]] = [[] for _ in range(len(outside) + 1)]  # the last stands for the slices
        for child, node in enumerate(outside):
            for name in (
                *node.parents,
                *(n for each in formulas_in(getattr(node, "formula", None)) for n in each.names),
            ):
                if index.knows(name) or ((indexed := split_index(name)) and self.names.knows(indexed.name)):
                    children[index[name] if index.knows(name) else -1].append(child)
        later = reachable([len(outside)], children)
        return [node.name for place, node in enumerate(outside) if isinstance(node, Decision) and place not in later]

    @property
    def members(self) -> tuple[Member, ...]:
        return (*self.outside[: self.start], self.slices, *self.outside[self.start :])

    def members_with(self, changed: Iterable[Member]) -> list[Member] | None:
        """Return the members with these in the place of any of the same name, or None if one is a step's own copy."""
        members = {getattr(member, "name", ""): member for member in self.members}
        slices, parameters = self.slices, list[Member]()
        for member in changed:
            if isinstance(member, TimeSlices):
                slices = member
            elif isinstance(member, Parameter):
                parameters.append(member)
            elif any(node.name == member.name for node in slices.nodes):
                slices = replace(slices, nodes=[member if n.name == member.name else n for n in slices.nodes])
            elif self.start <= self.checked.index.get(member.name, -1) < self.stop:
                return None
            else:
                members[member.name] = member
        return [*(members | {"": slices}).values(), *parameters]

    def variables(self, name: str) -> range:
        """Return the variable of a template's node at each step."""
        return range(self.start + self.names[name], self.stop, len(self.names))

    def place_of(self, variable: int) -> tuple[str, int] | None:
        """Return the template's node and the step of a variable, or None if it is outside the slices."""
        step, place = divmod(variable - self.start, len(self.names))
        return (self.names.names[place], step) if self.start <= variable < self.stop else None

    def say_wrong_step(self, typed: object) -> str:
        """Explain a name that is of the slices but of no step, or else return nothing."""
        name, index = split_index(typed) or (typed, "")
        if not self.names.knows(name):
            return ""
        name, last = self.names.match(name), self.slices.steps - 1
        if index.isdecimal() and int(index) > last:
            return f"{name} has steps 0 to {last:,}, and not {int(index):,}. Give the time slices more steps."
        return f"{name} is in time slices: name one of its steps, from {at_step(name, 0)} to {at_step(name, last)}."

    def is_template_name(self, name: object) -> bool:
        return name in self.names or (name not in self.checked.index and self.names.knows(name))

    def at_every_step(self, names: Iterable[Any]) -> list[Any]:
        """Return the names, with each of the template's standing for all its copies."""
        every, steps = list[Any](), range(self.slices.steps)
        for name in several(names):
            own = self.names.match(name) if self.is_template_name(name) else None
            every += [at_step(own, step) for step in steps] if own else [name]
        return every

    def by_step(self, evidence: Evidence) -> Iterator[tuple[Any, Any]]:
        """Yield evidence node by node, with each column given for a template's node spread over the steps."""
        if hasattr(evidence := as_pandas(evidence), "columns"):
            evidence = self._indexed_by_step(evidence)
        in_columns: list[tuple[int, str, Any]] = []
        for name, given in evidence.items():
            if not self.is_template_name(name):
                yield name, given
                continue
            own = self.names.match(name)
            in_columns += [(step, own, each) for step, each in self._column(own, given) if not _is_gap(each)]
        yield from ((at_step(name, step), given) for step, name, given in sorted(in_columns, key=lambda row: row[0]))

    def _indexed_by_step(self, frame: Any) -> Any:
        column = next((c for c in frame.columns if fold(c) in STEP_COLUMNS and not self.is_template_name(c)), None)
        frame = frame if column is None else frame.set_index(column)
        for name in (name for name in frame.columns if not self.is_template_name(name)):
            raise EvidenceError(f"A table of evidence has a row for each step. {self.names.say_unknown(name)}")
        return frame

    def _column(self, name: str, given: Any) -> list[tuple[int, Any]]:
        """A list starts at step 0. A mapping or a Series goes by its labels."""
        if isinstance(given, str | set | frozenset) or not hasattr(given, "__iter__"):
            raise EvidenceError(f"{self.say_wrong_step(name)} Or give a list, with a finding or None for each step.")
        cells: list[Any] = list(as_pandas(given).items() if is_labelled(given) else enumerate(given))
        for step, each in cells:
            if type(step) is not int and not _is_whole(step):
                raise EvidenceError(f"Evidence on {name} goes by step, counting from 0, and {step!r} is not a step.")
            if not 0 <= step < self.slices.steps and not _is_gap(each):
                is_offset = step > 0 and not any(label in range(self.slices.steps) for label, _ in cells)
                advice = " Or, if these are years or the like, renumber them: steps count from 0."
                raise EvidenceError(self.say_wrong_step(at_step(name, int(step))) + (advice if is_offset else ""))
        return [(int(step), each) for step, each in cells]


def _is_whole(label: object) -> bool:
    return isinstance(label, Real) and not isinstance(label, bool) and float(label).is_integer()


def _is_gap(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    return (
        cell is None or (isinstance(cell, float) and math.isnan(cell)) or type(cell).__name__ in ("NAType", "NaTType")
    )
