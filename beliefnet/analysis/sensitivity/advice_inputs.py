"""The numbers that advice rests on, how far each is varied, and the problem with one of them changed."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from beliefnet.analysis.sensitivity.gradients import with_whole_tables
from beliefnet.analysis.sensitivity.ranges import by_side, cost_ranges, parameter_limits, usual_ranges
from beliefnet.analysis.sensitivity.shared_entries import SharedEntries
from beliefnet.analysis.sensitivity.table_entries import TableEntries, TableEntry
from beliefnet.analysis.sensitivity.trial_search import VariedNumbers
from beliefnet.analysis.test_selection.problems import DecisionProblem
from beliefnet.inference.cohorts import cohort_of, declared_network
from beliefnet.inference.draws import Sampling
from beliefnet.model.formula_tables import formulas_in, has_cells
from beliefnet.model.formulas.evaluation import evaluate
from beliefnet.model.formulas.syntax import Formula, Token, parse
from beliefnet.model.graph import reachable
from beliefnet.model.network import Network, refuse_quantities
from beliefnet.model.nodes import Decision, Node, Utility
from beliefnet.model.rules import Rule
from beliefnet.model.tables import Array

NEAREST_TO_CERTAINTY = 1e-6  # of the way that is left: at 0 or 1 itself, results and evidence can become impossible
COHORT_DRAWS = 1024
ARITHMETIC = 0, 1, 2


class AdviceInputs(VariedNumbers):
    """Table entries, costs, constants in formulas, parameters and a cohort's shared entries, each at its *position*.

    `is_varied` leaves out what cannot bear on the advice, entries that follow from formulas, and probabilities of 0
    and 1, which state logic and not a judgement. Where `is_linear`, any one strategy's worth × P(evidence) is a
    straight line in the number. `unnamed` lists what has numbers that cannot be varied, for want of a name or a range.
    """

    def __init__(self, problem: DecisionProblem, odds_factor: float) -> None:
        self.problem, self.factor, query = problem, odds_factor, problem.query
        refuse_quantities(query.declared, "Varying the numbers one by one")
        source, offer = query.source, problem.offer
        self.whole, self.left_out = with_whole_tables(query.network)
        self.entries = entries = TableEntries(source.in_plain_numbers, [*self.left_out, *(f.node for f in query.done)])
        tests = [source.nodes[test] for test in offer.tests]
        typed = {node.name: problem.costs.get(node.name, vars(node)["cost"] or 0.0) for node in tests}
        self.costs = costs = {name: cost for name, cost in typed.items() if not isinstance(cost, str)}
        ranges, in_formulas = usual_ranges(source, odds_factor), list(_constants(source))
        constants, self._tokens = [entry for entry, _ in in_formulas], [token for _, token in in_formulas]
        self.unnamed = [
            *(node.name for node in source.nodes if source.has_formulas and _has_unnamed_numbers(source, node)),
            *unnamed_costs(source, typed),
            *(name for name, (low, high) in ranges.items() if low == high),
        ]
        declared = declared_network(source)
        self._shared = SharedEntries(declared, outside=False) if declared.timeline else None
        shared = self._shared.ends(lambda own: own.bar_ends(odds_factor)) if self._shared else np.empty((2, 0))
        if self._shared is not None:
            self.unnamed += [node.name for node in self._shared.with_formulas if has_typed_numbers(node.table)]
        self._others = [
            *(TableEntry(name, None, {}, "cost", cost) for name, cost in costs.items()),
            *constants,
            *(TableEntry(name, None, {}, "parameter", source.parameters.base_values[name]) for name in ranges),
            *(self._shared or ()),
        ]
        count = len(entries.values)
        self.values = np.array([*entries.values, *(each.value for each in self._others)])
        spread = problem.solver.spread or 1.0
        cost_ends, cost_limits = cost_ranges(costs.values(), odds_factor, spread)
        scaled = [(each.value / odds_factor, each.value * odds_factor) for each in constants]
        spans = by_side([*cost_ends, *scaled, *ranges.values()])
        self.ends = np.hstack([entries.bar_ends(odds_factor), spans, shared])
        far = self._shared.ends(lambda own: _limits(own, odds_factor)) if self._shared else shared
        reach = by_side([*cost_limits, *scaled, *parameter_limits(source, ranges, spread)])
        self.limits = np.hstack([_limits(entries, odds_factor), reach, far])
        others = [each.kind not in ("cost", "constant", "parameter", "utility") for each in self._others]
        self.is_probability = np.append(entries.ranges == 0, np.array(others, dtype=bool))
        self.is_varied = np.append(self._free_entries(), np.ones(len(self._others), dtype=bool))
        self.is_linear = np.append(entries.ranges == 0, np.zeros(len(self._others), dtype=bool))
        if not problem.solver.attitude:
            self.is_linear[: count + (len(costs) if offer.budget == math.inf else 0)] = True

    def _free_entries(self) -> np.ndarray:
        query, entries = self.problem.query, self.entries
        source, seen = query.source, [*(finding.variable for finding in query.findings), *self.problem.offer.tests]
        bearing = reachable([*source.utilities, *source.decisions, *seen], source.parents)
        free = entries.is_judgement.copy()
        for variable, node in enumerate(source.nodes):
            if variable not in bearing or getattr(node, "formula", None):
                free[entries.of_node(variable)] = False
            elif source.table_parameters.get(variable) and (own := entries.of_node(variable)):
                table = vars(node)["table"]
                rows = table.reshape(-1, len(node.states) or 1) if has_cells(table) else [table]
                plain = [not any(_names_parameter(source, each.text) for each in formulas_in(row)) for row in rows]
                free[own] &= np.repeat(plain, len(own) // len(plain))
        return np.asarray(free)

    def __getitem__(self, position: int) -> TableEntry:
        count = len(self.entries.values)
        return self.entries[position] if position < count else self._others[position - count]

    def position_of(self, name: str) -> int | None:
        """Return the position of a test's cost, or of a parameter."""
        places = (
            place for place, each in enumerate(self._others) if each.node == name and each.kind in ("cost", "parameter")
        )
        return next((len(self.entries.values) + place for place in places), None)

    def problem_with(self, position: int, value: float) -> DecisionProblem:
        problem, query, number = self.problem, self.problem.query, self[position]
        if self._shared is not None:  # a cohort's totals are costly, and smooth enough for few draws
            query = query.on(query.network)
            query.sampling = Sampling(COHORT_DRAWS, query.sampling.seed)
        if number.kind == "cost":
            return problem.changed(costs={**problem.costs, number.node: value})
        if number.kind == "parameter":
            return problem.changed(query.with_source(query.source.at({number.node: value})))
        if number.kind == "constant":
            node: Any = query.source[number.node]
            token = self._tokens[position - len(self.entries.values) - len(self.costs)]
            changed = Utility(node.name, node.parents, formula=node.table.edited({token: f"({value!r})"}))
            return problem.changed(query.with_source(query.source.replace(changed)))
        if self._shared and position >= (first := len(self) - len(self._shared)):
            return problem.changed(
                query.with_source(cohort_of(self._shared.changed(position - first, value)) or query.source)
            )
        return problem.changed(query.on(self.entries.changed(query.network, position, value)))


def _limits(entries: TableEntries, odds_factor: float) -> Array:
    now, ranges, near = entries.values, entries.ranges, min(NEAREST_TO_CERTAINTY, 1 / odds_factor**2)
    nearly_certain = [now * near, np.minimum(1 - entries.complements * near, np.maximum(now, 1 - 1e-15))]
    return np.where(ranges > 0, now + np.outer([-1, 1], ranges), nearly_certain)


def _literals(formula: Formula) -> list[Token]:
    """Return the numbers in a formula, but for those that are mostly its arithmetic."""
    numbers = {step.token for step in formula.steps if step.kind == "number"}
    return sorted((token for token in numbers if _value_of(token) not in ARITHMETIC), key=lambda token: token.start)


def _value_of(token: Token) -> float:
    return float(evaluate(parse(token.text), {}))


def _constants(network: Network) -> Iterator[tuple[TableEntry, Token]]:
    """Yield the numbers in each utility's formula. Where one is repeated, `state` says which it is."""
    for node in (node for node in network.nodes if isinstance(node, Utility) and node.formula):
        tokens = _literals(node.table)
        values = list(map(_value_of, tokens))
        for place, (token, value) in enumerate(zip(tokens, values, strict=True)):
            which = f"no. {values[: place + 1].count(value)}" if values.count(value) > 1 else None
            yield TableEntry(node.name, which, {}, "constant", value), token


def has_typed_numbers(table: Any) -> bool:
    is_typed = has_cells(table) and any(cell not in (0, 1) for cell in table.flat if not isinstance(cell, str))
    return is_typed or any(map(_literals, formulas_in(table)))


def unnamed_costs(network: Network, costs: Mapping[str, Any]) -> list[str]:
    """Name each cost that is a formula, unless its parameters are all there is to vary."""
    formulas = {name: cost for name, cost in costs.items() if isinstance(cost, str)}
    unnamed = (name for name, cost in formulas.items() if _literals(parse(cost)) or not _names_parameter(network, cost))
    return [f"the cost of {name}" for name in unnamed]


def _has_unnamed_numbers(network: Network, node: Node) -> bool:
    """Say whether a table has numbers that are neither parameters, nor varied as entries or constants."""
    if isinstance(node, Decision) or (isinstance(node, Utility) and node.formula):
        return False
    if node.formula:
        return bool(_literals(node.table))
    rows = node.table.reshape(-1, len(node.states) or 1) if has_cells(node.table) else [node.table]
    for row in rows:
        if any(_names_parameter(network, each.text) for each in formulas_in(row)):
            is_typed = isinstance(row, np.ndarray) and any(cell for cell in row if not isinstance(cell, str))
            if is_typed or isinstance(row, Rule) or any(map(_literals, formulas_in(row))):
                return True
    return False


def _names_parameter(network: Network, formula: str) -> bool:
    return any(name in network.parameters for name in parse(formula).names)
