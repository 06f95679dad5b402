"""Advice for a batch of cases that pose the same problem, and differ only in their chances."""

import math
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from beliefnet.analysis.cases.joints import Cases, ProspectsByCase, joint_by_case
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.histories import Histories, RolledBack
from beliefnet.analysis.influence_diagrams.risk import ExponentialAttitude
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.value_of_information.mutual_information import ROUNDING_BITS, bits_by_state, rounded
from beliefnet.analysis.value_of_information.valued_candidate import Candidate
from beliefnet.analysis.value_of_information.valued_nodes import by_net
from beliefnet.inference.factors import Scope
from beliefnet.model.tables import Array

Cells = tuple[Any, ...]
NO_TEST: Cells = (None, 0.0)


class _Tests:
    """The tests on offer, with their costs. Their states lie end to end."""

    def __init__(self, query: Query, prices: Mapping[int, float]) -> None:
        self.variables, self.costs = tuple(prices), np.array(list(prices.values()))
        self.names = [query.network.nodes[variable].name for variable in prices]
        sizes = np.array([query.engine.factors.sizes[variable] for variable in prices], dtype=np.intp)
        self.owners, self.starts = np.repeat(np.arange(len(sizes)), sizes), sizes.cumsum() - sizes

    def unseen(self, cases: Cases) -> np.ndarray:
        """Return whether each is still to be seen, indexed [test][case]."""
        return np.array([cases.states(variable) < 0 for variable in self.variables], bool).reshape(-1, cases.size)


class BitsBatch:
    """Finds each case's most telling test for its cost, as `value_of_information` does with only a target."""

    def __init__(self, query: Query, target: int, prices: Mapping[int, float]) -> None:
        self.engine, self.target, self.tests = query.engine, target, _Tests(query, prices)
        self.runs = self.engine.factors.sizes[target]
        self.chances_for_a_case = self.runs * (len(self.tests.owners) + 1)

    def advise(self, cases: Cases) -> list[Cells]:
        tests = self.tests
        if not tests.variables:
            return [NO_TEST] * cases.size
        belief, joint = joint_by_case(self.engine, cases, (self.target,), tests.variables)
        bits = np.add.reduceat(bits_by_state(np.moveaxis(joint, -1, 0), belief.T[:, None]), tests.starts)
        bits *= (bits >= ROUNDING_BITS) & tests.unseen(cases)
        merits = rounded(bits)
        if tests.costs.any():
            with np.errstate(divide="ignore"):
                ratios = rounded(np.divide(bits, tests.costs[:, None], out=np.zeros(bits.shape), where=bits > 0))
            merits *= ratios == ratios.max(axis=0)
        best = merits.argmax(axis=0)
        found = zip(best.tolist(), bits[best, np.arange(cases.size)].tolist(), strict=True)
        return [(tests.names[test], most) if most else NO_TEST for test, most in found]


class ChoiceBatch:
    """Finds each case's best option, as `decide` does. The solver's evidence is only what the cases share."""

    def __init__(self, solver: Solver, cases: Cases) -> None:
        self.solver, self.prospects = solver, _prospects_of(solver, cases)
        self.runs = self.prospects.histories.size
        self.chances_for_a_case = self.runs * len(solver.diagram.scale.prizes)

    def advise(self, cases: Cases) -> list[Cells]:
        histories, table = self.prospects.histories, self.prospects.alone(cases)
        return _choices(self.solver, histories, histories.roll_back(table, self.solver.diagram.scale))


class ValueBatch:
    """Finds each case's test of most net value, as `value_of_information` does. Any risk attitude is exponential.

    `with_choice` puts the cells of a `ChoiceBatch` first, from the same tables.
    """

    def __init__(self, solver: Solver, cases: Cases, prices: Mapping[int, float], *, with_choice: bool) -> None:
        self.solver, self.tests, self.with_choice = solver, _Tests(solver.query, prices), with_choice
        self.prospects = _prospects_of(solver, cases, self.tests.variables)
        self.runs = self.prospects.runs_by_state
        cells = max(self.runs, self.prospects.histories.size * len(solver.diagram.scale.prizes))
        self.chances_for_a_case = cells * (len(self.tests.owners) + 1)

    def advise(self, cases: Cases) -> list[Cells]:
        histories, wanted = self.prospects.histories, self.tests.unseen(cases)[self.tests.owners]
        alone, by_state = self.prospects.by_state(cases, self.tests.variables, wanted)
        without = histories.roll_back(alone, self.solver.diagram.scale)
        tests = self._first_by_net(*self._values(without, by_state, wanted)) if wanted.any() else [NO_TEST] * cases.size
        return list(map(operator.add, _choices(self.solver, histories, without), tests)) if self.with_choice else tests

    def _values(self, without: RolledBack, by_state: Array, wanted: np.ndarray) -> tuple[Array, Array]:
        """Return the values of information and their rounding, each indexed [test][case]."""
        histories, scale, tests = self.prospects.histories, self.solver.diagram.scale, self.tests
        (states, own_cases), shape = wanted.nonzero(), (len(tests.variables), wanted.shape[1])
        places = tests.owners[states] * shape[1] + own_cases
        usual = {decision: each[own_cases] for decision, each in without.options.items()}
        informed = histories.roll_back(by_state, scale, usual=usual)
        differences = [(informed.options[d] != usual[d]).reshape(len(states), -1) for d in usual]
        changed = np.flatnonzero(np.concatenate(differences, axis=1).any(axis=1))
        unchanged = histories.follow(by_state[changed], {decision: each[changed] for decision, each in usual.items()})

        def by_test(amounts: Array, rows: np.ndarray | slice) -> Array:
            return np.bincount(places[rows], amounts, math.prod(shape)).reshape(shape).astype(float, copy=False)

        values, roundings = (by_test(each, changed) for each in scale.advantage(informed.prospects[changed], unchanged))
        if isinstance(attitude := self.solver.attitude, ExponentialAttitude):
            prospects = np.stack([by_test(prize, slice(None)) for prize in informed.prospects.T], axis=-1)
            gaining = (values > 0).nonzero()
            prices = attitude.buying_prices(without.prospects[gaining[1]], prospects[gaining], values[gaining])
            values[gaining], roundings[gaining] = prices, prices * roundings[gaining] / values[gaining]
        return values, roundings

    def _first_by_net(self, values: Array, roundings: Array) -> list[Cells]:
        """Only the tests that rounding could put first are ranked."""
        names, costs = self.tests.names, self.tests.costs.tolist()
        nets = values - self.tests.costs[:, None]
        cases, tests = ((nets > 0) & (nets + 2 * roundings >= (nets - 2 * roundings).max(axis=0))).T.nonzero()
        contenders: dict[int, list[Candidate]] = {}
        figures = (each.tolist() for each in (cases, tests, values[tests, cases], roundings[tests, cases]))
        for case, test, value, rounding in zip(*figures, strict=True):
            candidate = Candidate(names[test], costs[test], None, "never_decisive", value, _rounding=rounding)
            contenders.setdefault(case, []).append(candidate)
        found = [NO_TEST] * values.shape[1]
        for case, own in contenders.items():
            first = by_net(own)[0] if len(own) > 1 else own[0]
            found[case] = (first.name, net) if (net := first.net or 0) > 0 else NO_TEST
        return found


def _choices(solver: Solver, histories: Histories, solved: RolledBack) -> list[Cells]:
    """An option is named only if it is the best in every situation that can arise."""
    count = len(solved.prospects)
    names = list[str | None]([None] * count)
    if histories.decisions:
        first = histories.decisions[0]
        options, states = solved.options[first].reshape(count, -1), solver.query.network.nodes[first].states
        arises = solver.diagram.scale.probability(solved.by_option[first][..., 0, :]).reshape(count, -1) > 0
        best = np.where(arises, options, -1).max(axis=1)
        is_only = ((options == best[:, None]) | ~arises).all(axis=1)
        names = list(map([*states, None].__getitem__, np.where(is_only, best, -1).tolist()))
    worths = solver.worths(solved.prospects)
    scores = [map(solver.attitude.curve, worths)] if solver.attitude else []
    return list(zip(names, *scores, worths, strict=True))


def _prospects_of(solver: Solver, cases: Cases, tests: Scope = ()) -> ProspectsByCase:
    query, filled = solver.diagram.query, (v for v, column in cases.columns.items() if column.filled().any())
    return ProspectsByCase(query.engine, Histories(solver.diagram, maybe=[*filled, *tests]), query.network.utilities)


Batch = BitsBatch | ChoiceBatch | ValueBatch
