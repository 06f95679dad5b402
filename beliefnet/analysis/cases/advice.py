"""The best option, and what to observe next, for each of many cases."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from beliefnet.analysis.cases.batch_advice import NO_TEST, Batch, BitsBatch, Cells, ChoiceBatch, ValueBatch
from beliefnet.analysis.cases.joints import Cases, Readings, distinct_rows
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.deciding import decide
from beliefnet.analysis.influence_diagrams.diagram import MEMORIES, Memory
from beliefnet.analysis.influence_diagrams.histories import has_perfect_recall
from beliefnet.analysis.influence_diagrams.rare_tails import check_tails
from beliefnet.analysis.influence_diagrams.risk import Exponential, Risk
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.influence_diagrams.strategy import solve
from beliefnet.analysis.value_of_information.candidates import costs_as_tests
from beliefnet.analysis.value_of_information.ranking import Ranking, value_of_information
from beliefnet.inference.engine import Column
from beliefnet.inference.factors import Scope
from beliefnet.model.errors import BeliefNetError
from beliefnet.model.names import several
from beliefnet.model.network import Network

NAME_COLUMNS = ("best_option", "next_observation")  # the other columns of advice hold numbers
MOST_CASES_REMEMBERED = 65_536
MOST_CHANCES_AT_ONCE = 2_000_000
# Past these, solving each case by itself is as quick.
FEWEST_IN_A_BATCH, MOST_RUNS_FOR_A_CASE = 8, 300


def _evidence(readings: Readings) -> dict[str, Any]:
    return {finding.node: finding.typed for finding in readings if finding}


def _has_uncertain_costs(network: Network) -> bool:
    """Such costs can differ from case to case, with what each says about the parameters."""
    formulas = {v for v, node in enumerate(network.nodes) if isinstance(getattr(node, "cost", None), str)}
    return bool(network.parameters.uncertain and formulas.difference(network.conditions.costs))


class CaseAdviser:
    """Gives `predict` its columns of advice, which `headings` names.

    Cases with the same findings are solved once, and those that pose the same problem are solved in batches.
    """

    def __init__(
        self,
        network: Network,
        targets: Scope,
        decision: bool,
        next_observation: bool | Iterable[str],
        *,
        memory: Memory,
        risk: Risk | None,
        engine: str,
    ) -> None:
        MEMORIES.match(memory)  # which a table with no cases would otherwise never check
        self.network, self.memory, self.risk, self.engine = network, memory, risk, engine
        self.wants_choice, self.wants_next = decision, bool(next_observation)
        self.deciding = bool(network.decisions and network.utilities)
        self.candidates = None if isinstance(next_observation, bool) else several(next_observation)
        self.costs = costs_as_tests(network, self.candidates or ())
        self.target = None if self.deciding or not targets else network.nodes[targets[0]].name
        conditions = network.conditions
        self._conditions = set(conditions.options).union(
            *map(conditions.named_by, (*conditions.options, *conditions.tests, *conditions.costs))
        )
        self._shaping = self._conditions.union(network.decisions, *(network.parents[d] for d in network.decisions))
        self.headings: list[str] = []
        if self.wants_choice:
            self.headings += ["best_option", "expected_utility"]
        if self.wants_choice and risk is not None:
            self.headings.append("certain_equivalent")
        if self.wants_next:
            self.headings += ["next_observation", "next_net_value" if self.deciding else "next_bits"]
        self._choice, self._next = map(functools.lru_cache(MOST_CASES_REMEMBERED), (self._find_choice, self._find_next))

    def advise(self, columns: Mapping[int, Column], possible: np.ndarray) -> Iterator[Cells]:
        """Yield a cell under each heading, for each case. `possible` has shape (cases,); other cases get blanks."""
        blanks = tuple(None if heading in NAME_COLUMNS else np.nan for heading in self.headings)
        cases, kinds = Cases(columns, len(possible)).take(np.flatnonzero(possible)).distinct()
        places = np.full(len(possible), -1)
        places[possible] = kinds
        advice = (
            self._in_batches(cases, self._next_batch) if self.wants_next else list[Cells | None]([None] * cases.size)
        )
        left = [place for place, cells in enumerate(advice) if cells is None] if self.wants_choice else []
        choices = dict(
            zip(left, self._in_batches(cases.take(np.array(left, np.intp)), self._choice_batch), strict=True)
        )
        for place in places.tolist():
            if (cells := advice[place] if place >= 0 else blanks) is None:
                cells = advice[place] = self._by_itself(cases, place, choices.get(place))
            yield cells

    def _by_itself(self, cases: Cases, place: int, choice: Cells | None) -> Cells:
        """Work out the cells that no batch has given."""
        choice = (choice or self._choice(cases.readings(place))) if self.wants_choice else ()
        return (*choice, *self._next(cases.readings(place))) if self.wants_next else choice

    def _same_problems(self, cases: Cases) -> list[np.ndarray]:
        """Group the cases by which decisions are open, what those have yet to see, and what the conditions ask."""
        keys = [cases.states(v) if v in self._conditions else cases.states(v) >= 0 for v in self._shaping]
        kinds = distinct_rows(keys, cases.size)[1]
        return np.split(kinds.argsort(kind="stable"), np.bincount(kinds).cumsum()[:-1]) if cases.size else []

    def _in_batches(
        self, cases: Cases, batch_for: Callable[[Cases, dict[str, Any]], Batch | None]
    ) -> list[Cells | None]:
        """Return each case's cells, or None if it has to be solved by itself."""
        found: list[Cells | None] = [None] * cases.size
        if any(each and each.kind == "belief" for column in cases.columns.values() for each in column.readings):
            return found
        for rows in self._same_problems(cases):
            own = cases.take(rows)
            shared = (each for each in own.readings(0) if each and each.variable in self._shaping)
            try:
                batch = batch_for(own, _evidence(tuple(each for each in shared if each.state is not None)))
            except BeliefNetError:  # a case's other findings may avert it, and if not it is raised there
                continue
            if not batch or batch.runs > MOST_RUNS_FOR_A_CASE or batch.chances_for_a_case > MOST_CHANCES_AT_ONCE:
                continue
            stride = MOST_CHANCES_AT_ONCE // batch.chances_for_a_case
            for part in np.array_split(rows, math.ceil(len(rows) / stride)):
                for row, cells in zip(part.tolist(), batch.advise(cases.take(part)), strict=True):
                    found[row] = cells
        return found

    def _choice_batch(self, cases: Cases, shared: dict[str, Any]) -> Batch | None:
        if self.network.timeline and len(self.network.decisions) > 1:  # such strategies have a method of their own
            return None
        solver = Solver(Query(self.network, shared, self.engine), memory=self.memory, risk=self.risk)
        check_tails(solver)
        if solver.diagram.is_restricted:
            solve(solver.diagram)  # raises if some case could be left with no option
        is_plain = self.risk is None and solver.diagram.knowledge.keys() == {*self.network.decisions[:1]}
        if not has_perfect_recall(solver.diagram) or (solver.query.network.hidden and not is_plain):
            return None
        return ChoiceBatch(solver, cases)

    def _next_batch(self, cases: Cases, shared: dict[str, Any]) -> Batch | None:
        network = self.network
        if cases.size < FEWEST_IN_A_BATCH or (network.timeline and network.utilities) or self._is_decided(shared):
            return None
        query = Query(network, shared, self.engine)
        if query.network.hidden or _has_uncertain_costs(network):
            return None
        if not (self.risk is None or isinstance(self.risk, Exponential)):
            return None
        offered = {network.index[test.name]: test.cost or 0.0 for test in self._ranking(shared).tests}
        order = sorted(offered) if self.candidates is None else map(network.index.__getitem__, self.candidates)
        prices = {variable: offered[variable] for variable in order if variable in offered}
        if not (self.deciding or self.wants_choice):
            return BitsBatch(query, query.variable(self.target), prices)
        solver = Solver(query, memory=self.memory, risk=self.risk)
        if not has_perfect_recall(solver.diagram) or solver.diagram.opening_or_closing(prices):
            return None
        return ValueBatch(solver, cases, prices, with_choice=self.wants_choice)

    def _find_choice(self, readings: Readings) -> Cells:
        advice = decide(self.network, _evidence(readings), memory=self.memory, risk=self.risk, engine=self.engine)
        check_tails(advice._solver)  # a table of cases has no column for errors
        if self.risk is None:
            return advice.best, advice.expected_utility
        return advice.best, advice.expected_utility, advice.certain_equivalent

    def _is_decided(self, evidence: Mapping[str, Any]) -> bool:
        return self.deciding and all(self.network.nodes[each].name in evidence for each in self.network.decisions)

    def _ranking(self, evidence: Mapping[str, Any]) -> Ranking:
        return value_of_information(
            self.network,
            evidence,
            target=self.target,
            candidates=self.candidates,
            costs=self.costs,
            memory=self.memory,
            risk=self.risk,
            engine=self.engine,
        )

    def _find_next(self, readings: Readings) -> Cells:
        best = None if self._is_decided(evidence := _evidence(readings)) else self._ranking(evidence).best
        return (best.name, (best.net if self.deciding else best.bits) or 0.0) if best else NO_TEST
