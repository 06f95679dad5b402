"""Checking the nodes of one step against one another, their lagged copies and the nodes outside."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from beliefnet.model.checking import CheckedNodes
from beliefnet.model.errors import NetworkError, naming
from beliefnet.model.formula_tables import formulas_in, tabulate
from beliefnet.model.formulas.syntax import Formula, kept_text, looks_like_formula, parse
from beliefnet.model.labels import by_label, is_labelled
from beliefnet.model.names import Names, first_repeat, listing
from beliefnet.model.nodes import NO_TEXTS, Chance, Decision, Node, Utility
from beliefnet.model.parameters import Parameter, Parameters, Values
from beliefnet.model.rules import Rule
from beliefnet.model.tables import Array
from beliefnet.model.time.slices import STEP, TimeSlices, at_step, lagged, split_index
from beliefnet.model.time.step_groups import first_alike_steps


class Template:
    """`slices` has the nodes with their names properly spelt and their tables read.

    `tables` holds each shared table once, as a plain network's nodes. It has a uniform stand-in for each node outside
    and each lagged one, then the step's own nodes with no costs or conditions, and then each `first` table as a node
    named as at step 0. There, `t` is a parameter.
    """

    def __init__(self, slices: TimeSlices, outside: Sequence[Node], parameters: Parameters) -> None:
        self.names = Names([node.name for node in slices.nodes], "a node of the time slices")
        _check_names(self.names, [*(node.name for node in outside), *parameters])
        self._lags: dict[str, str] = {}  # each node that is used with a lag, by its lagged name
        typed = [self._respelt(node) for node in slices.nodes]
        stand_ins = [stand_in(node, node.name) for node in outside if not isinstance(node, Utility)]
        stand_ins += [stand_in(slices[name], lagged_name) for lagged_name, name in self._lags.items()]
        members = [*parameters.values(), Parameter(STEP, 1), *stand_ins, *map(without_conditions, typed)]
        self.tables = CheckedNodes(tuple(members), None)
        self._members = [*members[: -len(typed)], *self.tables.nodes[-len(typed) :]]
        if firsts := [self._first(node) for node in typed if self._needs_first(node)]:
            self.tables = CheckedNodes((*self._members, *firsts), None)
        self.slices = replace(slices, nodes=[self._with_tables(node, self.tables.nodes) for node in typed])

    def _name(self, typed: str) -> str:
        """Spell a reference from within a step: "Rain[t]" is "Rain", and a lag is "Rain[t-1]"."""
        if not (indexed := split_index(typed)) or self.names.knows(typed):
            return typed
        if not self.names.knows(indexed.name):
            if indexed.step.startswith(STEP):
                raise NetworkError(f"only a node of the time slices has a step. {self.names.say_unknown(indexed.name)}")
            return typed
        name = self.names.match(indexed.name)
        if indexed.step == STEP:
            return name
        if indexed.step != "t-1":
            raise NetworkError(_say_unsupported(name, indexed.step))
        self._lags[lagged(name)] = name
        return lagged(name)

    def _text(self, typed: Any) -> Any:
        """Spell the references in whatever is a formula or a rule, and leave anything else."""
        if isinstance(typed, Rule) and typed.per_parent and is_labelled(entries := getattr(typed, typed.per_parent)):
            by_name = {self._name(name): entry for name, entry in by_label(entries).items()}
            if len(by_name) < len(entries):
                raise NetworkError(f"its {typed.per_parent} have '{first_repeat(map(self._name, entries))}' twice.")
            return typed.with_arguments(**{typed.per_parent: by_name})
        if isinstance(typed, Formula):
            return typed.renamed({name: self._name(name) for name in typed.names}, {})
        if isinstance(typed, str) and "[" in typed and looks_like_formula(typed) and ":" not in typed:
            return kept_text(self._text(parse(typed)))
        if isinstance(typed, dict):
            return {key: self._text(entry) for key, entry in typed.items()}
        return [self._text(entry) for entry in typed] if isinstance(typed, list) else typed

    def _respelt(self, node: Any) -> Any:
        with naming(node.name):
            parents = tuple(map(self._name, node.parents))
            if isinstance(node, Decision):
                return replace(node, observes=parents, only_if=self._text(dict(node.only_if)) or NO_TEXTS)
            fields = {key: self._text(getattr(node, key)) for key in ("table", "cost", "only_if") if hasattr(node, key)}
            if isinstance(node.first, Rule | Formula):  # as text, it may be the name of a state
                fields["first"] = self._text(node.first)
            formula = fields["table"] if isinstance(fields["table"], Formula) else None
            return node.with_checked(parents=parents, formula=formula, **fields)

    def node(self, name: str) -> Any:
        """Return one of the nodes in `tables`."""
        return self.tables.nodes[self.tables.index[name]]

    def unlagged(self, name: str) -> str | None:
        """Return the node that a lagged name is of, or None for any other name."""
        return self._lags.get(name)

    def _needs_first(self, node: Any) -> bool:
        if isinstance(node, Decision):
            return False
        lags = [parent for parent in self.node(node.name).parents if parent in self._lags]
        if lags and node.first is None:
            example = "first=0" if isinstance(node, Utility) else "first=0.5" if len(node.states) == 2 else ""
            raise NetworkError(
                f"{node.name} depends on {listing(lags)}, which step 0 does not have. Give it a `first` table for that "
                f"step, such as {example or f'first={node.states[0]!r}'}."
            )
        return node.first is not None

    def _first(self, node: Any) -> Node:
        """A first table is over the parents that are not lagged. One row, or one state, stands for all its rows."""
        parents = [parent for parent in self.node(node.name).parents if parent not in self._lags]
        first, name, own = node.first, at_step(node.name, 0), self.tables.state_index[self.tables.index[node.name]]
        if isinstance(first, str) and own.knows(first) and (looks_like_formula(first) or len(own) != 2):
            if self.tables.parameters.index.knows(first):
                raise NetworkError(f"{node.name}: its first table, '{first}', is both a state and a parameter.")
            first = np.eye(len(own))[own[first]]

        def checked(table: Any, over: Sequence[str]) -> Chance | Utility:
            bare = replace(
                without_conditions(node), name=name, parents=over, table=table, formula=None, **_no_sample_size(node)
            )
            read = CheckedNodes((*self._members, bare), None).nodes[-1]
            assert not isinstance(read, Decision)
            return read

        try:
            return checked(first, parents)
        except NetworkError as error:
            with contextlib.suppress(NetworkError):
                if parents and isinstance(row := checked(first, ()).table, np.ndarray):
                    sizes = [len(self.node(parent).states) for parent in parents]
                    return checked(np.broadcast_to(row, (*sizes, *row.shape)), parents)
            raise NetworkError(f"{node.name}: in its first table, {str(error).removeprefix(f'{name}: ')}") from None

    def _with_tables(self, node: Any, tables: Iterable[Node]) -> Node:
        by_name: dict[str, Any] = {each.name: each for each in tables}
        own = by_name[node.name]
        if isinstance(node, Decision):
            return node.with_checked(observes=own.parents)
        fields = {key: getattr(own, key) for key in ("parents", "table", "formula", "sample_size") if hasattr(own, key)}
        first = by_name.get(at_step(node.name, 0))
        return node.with_checked(**fields, first=first and first.table)  # type: ignore[no-any-return]

    def with_tables(self, tables: Iterable[Node]) -> TimeSlices:
        """Return the slices with the tables of these nodes, which are those of `tables` with some changed."""
        tables = list(tables)
        return replace(self.slices, nodes=[self._with_tables(node, tables) for node in self.slices.nodes])

    def owner(self, name: str, step: int) -> Any:
        """Return the node of `tables` whose table a node has at a step."""
        return self.node(first if not step and (first := at_step(name, 0)) in self.tables.index else name)

    @cached_property
    def alike_steps(self) -> dict[str, np.ndarray]:
        """For each node with a table, and each step, the earliest step at which it has the same table."""
        found = {}
        for node in (node for node in self.slices.nodes if not isinstance(node, Decision)):
            steps = np.arange(0 if node.first is None else 1, self.slices.steps)
            found[node.name] = np.append([0][: node.first is not None], first_alike_steps(node.table, steps)).astype(
                int
            )
        return found

    def numbers(self, name: str, step: int, values: Values) -> Array:
        """Return a node's table at a step, before discounting, indexed [parent 1]...[own state][draw]."""
        owner = self.owner(name, step)
        variable = self.tables.index[owner.name]
        states, parents = self.tables.state_index[variable], self.tables.parent_states(variable)
        with naming(at_step(name, step)):
            if formulas_in(owner.table):
                return tabulate(owner.table, states or None, parents, {**values, STEP: np.float64(step)})
            table = owner.table.whole_table(states, parents) if isinstance(owner.table, Rule) else owner.table
        return np.asarray(table)[..., None]

    def parameters_in(self, table: Any) -> list[str]:
        known: Callable[[str], bool] = self.tables.parameters.__contains__
        return [name for formula in formulas_in(table) for name in formula.names if known(name) and name != STEP]


def _check_names(names: Names, others: Sequence[str]) -> None:
    for name in (*names, *others):
        if name == STEP:
            raise NetworkError(f"With time slices, t is the step. Give '{name}' another name.")
    for name in others:
        if (indexed := split_index(name)) and indexed.name in names:
            raise NetworkError(f"'{name}' is outside the time slices, but is named like a node in them. Rename it.")
    for indexed in filter(None, map(split_index, names)):
        raise NetworkError(f"A node of the time slices is named with no step: write {indexed.name}.")


def _say_unsupported(name: str, index: str) -> str:
    if index.startswith("t-"):
        return (
            f"{name}[{index}] reaches back more than one step, which is not supported. Add a node that copies "
            f"{lagged(name)}, and use that with a lag of one."
        )
    if index.startswith("t+"):
        return f"{name}[{index}] is in the future. Turn the arc round: give {name} a parent at [t-1]."
    return f"in time slices, write {name} for this step or {lagged(name)} for the one before, and not {name}[{index}]."


def stand_in(node: Any, name: str) -> Node:
    if isinstance(node, Utility):
        raise NetworkError(f"The utility node {node.name} cannot be a parent.")
    uniform = np.full(len(node.states), 1 / len(node.states))
    return Chance(name, node.states, table=uniform, values=node.values, present=node.present, label=node.label)


def _no_sample_size(node: Node) -> dict[str, None]:
    return {"sample_size": None} if isinstance(node, Chance) else {}


def without_conditions(node: Node) -> Any:
    """Conditions and costs are checked once the slices are unrolled, where what they name can be known."""
    if isinstance(node, Decision):
        return node.with_checked(only_if=NO_TEXTS)
    return node.with_checked(
        first=None, **{"cost": None, "only_if": "", "when": ()} if isinstance(node, Chance) else {}
    )
