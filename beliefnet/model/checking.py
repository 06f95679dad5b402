"""Checking nodes and parameters against one another: parents, cycles, tables, formulas and costs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from beliefnet.model.conditions import NO_CONDITIONS, ConditionReader, has_conditions
from beliefnet.model.errors import BeliefNetError, NetworkError, about
from beliefnet.model.formula_tables import FormulaReader, formulas_in, rule_at, tabulate
from beliefnet.model.formulas.evaluation import checked, refuse_distributions
from beliefnet.model.formulas.syntax import Formula
from beliefnet.model.graph import find_cycle, parents_first
from beliefnet.model.labels import by_label
from beliefnet.model.names import Names, first_repeat
from beliefnet.model.nodes import Chance, Decision, HiddenDraw, Node, Utility
from beliefnet.model.odds import read_number
from beliefnet.model.parameters import NO_PARAMETERS, Parameter, Parameters
from beliefnet.model.quantity import PartOfFormula, Quantity
from beliefnet.model.rules import Rule
from beliefnet.model.states import States
from beliefnet.model.tables import (
    ROW_TOLERANCE,
    Array,
    Parents,
    accepted,
    frozen,
    read_numbers,
    read_probabilities,
    worst_misses,
)

T = TypeVar("T")
Explanation = Callable[[object], str]  # of why a name is unknown, or nothing


class NodeNames(Names):
    """Its errors tell a parameter from a node, and never offer the hidden node of an averaged network."""

    def __init__(self, nodes: Sequence[Node], parameters: Parameters, explain: Explanation | None) -> None:
        super().__init__([node.name for node in nodes], "a node of this network")
        self._nodes, self._parameters, self.explain = nodes, parameters, explain

    def say_unknown(self, typed: object) -> str:
        if self.explain and (explanation := self.explain(typed)):
            return explanation
        if self._parameters and self._parameters.index.knows(typed):
            return f"'{typed}' is a parameter, and not a node. Set its value instead."
        visible = [node.name for node in self._nodes if not isinstance(node, HiddenDraw | PartOfFormula)]
        return Names(visible, self.what).say_unknown(typed)


class FormulaNames(Names):
    def __init__(self, nodes: NodeNames, parameters: Parameters) -> None:
        super().__init__([*nodes, *parameters], "a node or a parameter of this network")
        self._explain = nodes.explain

    def say_unknown(self, typed: object) -> str:
        return (self._explain and self._explain(typed)) or super().say_unknown(typed)


class CheckedNodes:
    """Nodes with their names properly spelt and their tables read. Its fields are described in `Network`.

    The tables of the nodes named in `ready` have been checked. It gives the base case of each that has formulas.
    """

    def __init__(
        self,
        members: tuple[Any, ...],
        parameters: Mapping[str, Any] | None,
        ready: Mapping[str, Any] | None = None,
        explain: Explanation | None = None,
    ) -> None:
        _check_members(members)
        self.nodes: tuple[Node, ...] = tuple(member for member in members if not isinstance(member, Parameter))
        has_parameters = parameters or len(self.nodes) < len(members)
        self.parameters = parameters_of(members, parameters) if has_parameters else NO_PARAMETERS
        self.has_formulas, self.base_tables = bool(self.parameters), dict[int, Any]()
        self.index = NodeNames(self.nodes, self.parameters, explain)
        self._ready, self.uncut_tables = ready or {}, set[int]()
        self.quantities = tuple([i for i, node in enumerate(self.nodes) if isinstance(node, Quantity)])
        self.state_index = tuple([States(n.name, n.states, getattr(n, "present", ()), n.values) for n in self.nodes])
        self._utilities = {i for i, node in enumerate(self.nodes) if isinstance(node, Utility)}
        self.parents = self._for_each_node(self._find_parents)
        self.order = self._sorted()
        self.nodes = self._with_tables_checked()
        self.conditions = NO_CONDITIONS
        if any(map(has_conditions, self.nodes)):
            self._check_conditions()

    def _with_tables_checked(self) -> tuple[Node, ...]:
        """Arrays of probabilities are checked all together. Only a node that has more to it is checked alone."""
        nodes: list[Any] = list(self.nodes)
        misses = worst_misses([node.table if self._is_plain(node) else None for node in nodes])
        sizes, names = list(map(len, self.state_index)), self.index.names
        try:
            for variable, (node, parents, miss) in enumerate(zip(nodes, self.parents, misses, strict=True)):
                shape, spelt = [], []
                for parent in parents:
                    shape.append(sizes[parent])
                    spelt.append(names[parent])
                if not miss <= ROW_TOLERANCE or node.table.shape != (*shape, sizes[variable]):
                    nodes[variable] = self._checked(node)
                elif (kept := accepted(node.table, miss)) is not node.table or tuple(spelt) != node.parents:
                    nodes[variable] = node.with_checked(parents=tuple(spelt), table=kept)
        except BeliefNetError as error:
            raise about(node.name, error) from None
        return tuple(nodes)

    def _is_plain(self, node: Node) -> bool:
        if self.quantities or node.name in self._ready:
            return False
        return isinstance(node, Chance) and node.first is None and node.sample_size is None

    def _for_each_node(self, check: Callable[[Node], T]) -> tuple[T, ...]:
        found = []
        for node in self.nodes:
            try:
                found.append(check(node))
            except BeliefNetError as error:
                raise about(node.name, error) from None
        return tuple(found)

    def parent_states(self, variable: int) -> Mapping[str, States]:
        return {self.index.names[parent]: self.state_index[parent] for parent in self.parents[variable]}

    def _find_parents(self, node: Node) -> tuple[int, ...]:
        parents = tuple(map(self.index.__getitem__, node.parents))
        if node.name in self._ready:
            return parents
        if isinstance(formula := getattr(node, "table", None), Formula):
            parents += tuple(
                variable
                for variable in self._nodes_in(formula, self.state_index[self.index[node.name]])
                if variable not in parents
            )
        for parent in parents:
            if parent in self._utilities:
                raise NetworkError(f"the utility node {self.nodes[parent].name} cannot be a parent.")
        if len(set(parents)) < len(parents):
            raise NetworkError(f"its parents have '{first_repeat(map(self.index.match, node.parents))}' twice.")
        return parents

    def _nodes_in(self, formula: Formula, own: States) -> Iterable[int]:
        names, states = self.formula_names, self._states_by_name
        used = (names[name] for name in checked(formula, names, states, own or None).names if name in names)
        return [place for place in used if place < len(self.index)]

    @cached_property
    def formula_names(self) -> Names:
        """The nodes, and then the parameters."""
        return FormulaNames(self.index, self.parameters)

    @cached_property
    def _states_by_name(self) -> dict[str, States]:
        pairs = zip(self.nodes, self.state_index, strict=True)
        return {node.name: states for node, states in pairs if not isinstance(node, Quantity)}

    def _sorted(self) -> Sequence[int]:
        if all(parent < child for child, parents in enumerate(self.parents) for parent in parents):
            return range(len(self.nodes))
        if len(order := parents_first(self.parents)) == len(self.nodes):
            return order
        cycle = " → ".join(self.nodes[variable].name for variable in find_cycle(self.parents))
        raise NetworkError(f"The arcs form a cycle: {cycle}. Remove one of them.")

    def _checked(self, node: Node) -> Node:
        variable = self.index[node.name]
        if node.name in self._ready:
            if self._ready[node.name] is not None:
                self.base_tables[variable] = self._ready[node.name]
            return node
        if getattr(node, "first", None) is not None:
            raise NetworkError("only a node in time slices has a `first` table.")
        parents, states = self.parent_states(variable), self.state_index[variable]
        if isinstance(node, Decision):
            return node.with_checked(observes=tuple(parents))
        if self.quantities and (formula := self._formula_of_numbers(node, parents)):
            self.uncut_tables.add(variable)
            self.has_formulas = True
            return node.with_checked(parents=tuple(parents), table=formula, formula=formula)
        try:
            fields: dict[str, Any] = {"table": _plain_table(node.table, states, parents)}
        except NetworkError:
            if not (fields := self._with_formulas(variable, node.table, parents)):
                raise
        if isinstance(node, Chance):
            fields["sample_size"] = _checked_sample_size(node.sample_size, parents)
            if variable in self.base_tables and node.sample_size is not None:
                raise NetworkError("a table with formulas has no sample size: make its parameters uncertain instead.")
        return node.with_checked(parents=tuple(parents), **fields)

    def _formula_of_numbers(self, node: Chance | Utility, parents: Mapping[str, States]) -> Formula | None:
        """Check a formula of a quantity, or on one. Any other table needs its parents to have states."""
        quantities: list[Any] = [self.nodes[self.index[name]] for name in parents]
        quantities = [each for each in quantities if isinstance(each, Quantity)]
        if not isinstance(node.table, Formula):
            for parent in (each.name for each in quantities if not each.cuts):
                raise NetworkError(
                    f"its parent {parent} is a quantity, which has no states for a table or rule. Give {node.name} a "
                    f"formula, or give {parent} `cuts`."
                )
            return None
        if not quantities and not isinstance(node, Quantity):
            return None
        if getattr(node, "sample_size", None) is not None:
            raise NetworkError("a formula has no sample size.")
        own = None if isinstance(node, Quantity) else self.state_index[self.index[node.name]] or None
        formula = checked(node.table, self.formula_names, self._states_by_name, own)
        if not isinstance(node, Quantity):
            refuse_distributions(formula, "a quantity")
        return formula

    def _with_formulas(self, variable: int, table: Any, parents: Mapping[str, States]) -> dict[str, Any]:
        """Check a table that is not plain numbers, and note its base case. Returns nothing if it has no formula."""
        states, values = self.state_index[variable] or None, self.parameters.base_values
        reader = FormulaReader(states, parents, self.parameters)
        if isinstance(table, Rule):
            if not states or (table := reader.rule(table)) is None:
                return {}
            base: Any = rule_at(table, states, parents, values)
        else:
            table = reader.formula(table, is_whole=True) if isinstance(table, Formula) else reader.cells(table)
            if not isinstance(table, Formula) and not any(isinstance(cell, str) for cell in table.flat):
                return {}
            base = frozen(tabulate(table, states, parents, values)[..., 0].copy())
        if not formulas_in(table):  # only "rest"
            return {"table": base}
        self.base_tables[variable], self.has_formulas = base, True
        return {"table": table, "formula": table if isinstance(table, Formula) else None}

    def _check_conditions(self) -> None:
        reader = ConditionReader(self.nodes, self.state_index, self.parents, self.formula_names, self.parameters)

        def with_conditions(node: Node) -> Node:
            return node.with_checked(**reader.fields(self.index[node.name])) if has_conditions(node) else node

        self.nodes, self.conditions, self.has_formulas = self._for_each_node(with_conditions), reader.found, True


def parameters_of(members: Sequence[Node | Parameter], more: Mapping[str, Any] | None) -> Parameters:
    by_name = {
        name: each if isinstance(each, Parameter) else Parameter(name, each)
        for name, each in by_label(more or {}).items()
    }
    by_name |= {member.name: member for member in members if isinstance(member, Parameter)}
    _check_members((*(member for member in members if not isinstance(member, Parameter)), *by_name.values()))
    return Parameters(by_name.values())


def _check_members(nodes: tuple[Node | Parameter, ...]) -> None:
    if all(isinstance(node, Parameter) for node in nodes):
        raise NetworkError("A network needs at least one node.")
    for node in nodes:
        if not isinstance(node, (Chance, Decision, Utility, Parameter)):
            raise NetworkError(f"{node!r} is not a Chance, Decision or Utility node, or a Parameter.")
    if (repeated := first_repeat(node.name for node in nodes)) is not None:
        kinds = {"parameters" if isinstance(each, Parameter) else "nodes" for each in nodes if each.name == repeated}
        if len(kinds) == 1:
            raise NetworkError(f"There are two {kinds.pop()} named '{repeated}'.")
        raise NetworkError(f"A node and a parameter are both named '{repeated}'.")


def _plain_table(table: Any, states: States, parents: Mapping[str, States]) -> Array | Rule:
    """Check a table of plain numbers. A utility node has no states."""
    if isinstance(table, Formula):
        raise NetworkError("a formula is not a plain table.")
    if not states:
        return read_numbers(table, parents)
    return table.fitted_to(states, parents) if isinstance(table, Rule) else read_probabilities(table, states, parents)


def _checked_sample_size(given: Any, parents: Parents) -> float | Array | None:
    if given is None:
        return None
    by_row = parents and hasattr(given, "__len__") and not isinstance(given, str)
    sizes = read_numbers(given, parents) if by_row else read_number(given)
    if np.min(sizes) < 0 or np.max(sizes) == 0:
        raise NetworkError("a sample size must be above zero, or for some rows 0 if it is not known.")
    return sizes
