"""The ranges of a belief in which to act or to test first (Pauker and Kassirer 1980).

Each way of going on has an expected utility that is a straight line in the belief, so the best is their upper
envelope. Its corners are found exactly, by crossing the best lines at a range's two ends.
"""

import functools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.prospects import ROUNDING, Scale, picked, total
from beliefnet.analysis.influence_diagrams.rare_tails import check_tails
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.value_of_information.candidates import Costs, read_costs
from beliefnet.analysis.value_of_information.objectives import ExpectedUtility
from beliefnet.inference.factors import Scope
from beliefnet.model.convert import NetworkLike
from beliefnet.model.display import Record
from beliefnet.model.errors import QuestionError, TooLargeError
from beliefnet.model.findings import Evidence
from beliefnet.model.odds import share_of, uncertain
from beliefnet.model.tables import Array


@dataclass(frozen=True)
class Range:
    """A range of belief over which one way of going on is best.

    Attributes
    ----------
    low, high : float
    test : str or None
        The one test to run first, if any.
    choose : str or None
        Otherwise the option, unless it depends on what the decision observes.

    Examples
    --------
    >>> import beliefnet as bn
    >>> [each.test or each.choose for each in bn.thresholds(bn.load("oil_wildcatter"), "Oil", "dry").ranges]
    ['yes', 'Seismic', 'no']
    """

    low: float
    high: float
    test: str | None
    choose: str | None


@dataclass(frozen=True, repr=False)
class Thresholds(Record):
    """The test and treatment thresholds of a belief, as `thresholds` returns them.

    Attributes
    ----------
    given : tuple of str
        The interventions and evidence, in words.
    hypothesis : str
    belief : float
        The belief in it now.
    ranges : tuple of Range
        From a belief of 0 to one of 1.
    tests : tuple of str
    stands : float or None
        The same-decision probability: the chance that the present choice would survive all the tests. None if they are
        too many, depend on each other, or options are restricted.

    Examples
    --------
    >>> import beliefnet as bn
    >>> round(bn.thresholds(bn.load("oil_wildcatter"), "Oil", "dry").stands, 9)
    0.59
    """

    given: tuple[str, ...]
    hypothesis: str
    belief: float
    ranges: tuple[Range, ...]
    tests: tuple[str, ...]
    stands: float | None

    def _rows(self) -> list[dict[str, Any]]:
        return [vars(each) for each in self.ranges]


class _Way(NamedTuple):
    test: str | None
    cost: float
    sides: Array  # the objective's table given that the hypothesis is false, and given that it is true


class _Line(NamedTuple):
    prospects: Array  # if the hypothesis is false, and if it is true
    cost: float
    test: str | None
    choose: str | None


def thresholds(
    network: NetworkLike,
    node: str,
    state: Any,
    evidence: Evidence | None = None,
    *,
    costs: Costs | None = None,
    candidates: Iterable[str] | None = None,
    risk: Risk | None = None,
    do: Evidence | None = None,
    engine: str = "compiled",
) -> Thresholds:
    """Return the ranges of a belief in which each option, or running one test first, is best.

    All else stays as it is, given the truth or falsehood of the hypothesis.

    Parameters
    ----------
    network : Network or pgmpy model
    node, state : str
        The belief in question: that this node is in this state.
    evidence : mapping, optional
        Findings by node.
    costs : mapping of str to float, optional
        Costs by node, laid over the network's own.
    candidates : list of str, optional
        The tests to consider. By default, every node that has a cost.
    risk : Exponential, function or mapping, optional
        A utility curve for the total of the utility nodes. By default one is risk-neutral.
    do : mapping, optional
        Interventions, as states by node.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    Thresholds

    Raises
    ------
    QuestionError
        If there is not exactly one open decision, or the evidence settles the hypothesis.
    ImpossibleEvidenceError
        If the findings cannot all be true.

    Examples
    --------
    >>> import beliefnet as bn
    >>> [(round(r.high, 3), r.choose) for r in bn.thresholds(bn.load("party"), "Weather", "sun").ranges]
    [(0.375, 'indoors'), (0.667, 'porch'), (1.0, 'outdoors')]
    """
    with Query(network, evidence, engine, do, tests=None) as query:
        if not query.network.decisions:
            raise QuestionError("A threshold is where a choice changes, and this network has no decision.")
        solver, nodes = Solver(query, risk=risk), query.network.nodes
        objective = ExpectedUtility(solver)
        if len(solver.diagram.knowledge) > 1:
            raise QuestionError(
                "Finding thresholds needs one open decision. Fix the others by giving their options as evidence."
            )
        check_tails(solver)
        variable = objective.candidate(node)
        has_costs = read_costs(query.network, costs) or query.network.costs
        found = objective.tests(candidates if has_costs or candidates else [], costs)
        tests = tuple(test for test in found.variables if test not in solver.diagram.observed)
        objective.allow_for([variable, *tests])
        if solver.diagram.is_restricted:  # solving raises if some point has no option left
            for seen in ((), *zip(solver.diagram.opening_or_closing(tests))):
                solver.strategy_seeing(seen)
        states = query.network.state_index[variable]
        hypothesis = f"{nodes[variable].name} = {states.match(state)}"
        sides = np.array(
            [np.arange(len(states)) != states[state], np.arange(len(states)) == states[state]], dtype=float
        )
        chances = sides @ objective.probability(objective.through(variable))
        if not chances.all():
            raise QuestionError(f"The evidence settles whether {hypothesis}, so there is no belief to vary.")
        prices: dict[int | None, float] = {None: 0.0} | {test: found.costs[test] for test in tests}
        # A utility curve applies after paying, so then the price is in the table, and nothing is left to charge.
        diagrams = solver.paying_each(prices.values()) if solver.attitude else {}
        ways = []
        for test, price in prices.items():
            paid = objective.on(diagrams.get(price, solver.diagram), () if test is None else (test,))
            joint = paid.through(variable) if test is None else paid.table((variable, test)).joint
            by_side = np.tensordot(sides / chances[:, None], joint, axes=1)
            ways.append(_Way(None if test is None else nodes[test].name, 0.0 if diagrams else price, by_side))
        stands = _same_decision_probability(objective, tests)
    ranges = _envelope(ways, paid.scale, np.array(objective.subject.states)[objective.options_taken()])
    names = tuple(nodes[test].name for test in tests)
    return Thresholds(tuple(query.premises), hypothesis, uncertain(chances[1]), ranges, names, stands)


def _envelope(ways: list[_Way], scale: Scale, option_names: np.ndarray) -> tuple[Range, ...]:
    """Return the upper envelope. A belief is kept as [P(false), P(true)], to have as many digits near 1 as near 0."""

    def leads(line: _Line, other: _Line) -> tuple[Array, Array]:
        """Return by how much one line is above another at both ends, and the rounding in that."""
        amounts, roundings = scale.advantage(line.prospects, other.prospects)
        amounts, roundings = amounts - (line.cost - other.cost), roundings + ROUNDING * abs(line.cost - other.cost)
        return np.where(np.abs(amounts) > roundings, amounts, 0), roundings

    def is_above(line: _Line, other: _Line, belief: Array) -> bool:
        amounts, roundings = leads(line, other)
        return bool(belief @ amounts > belief @ (roundings * (amounts != 0)))

    def best_line(belief: Array) -> _Line:
        lines = []
        for test, cost, sides in ways:
            options = scale.best(belief[0] * sides[0] + belief[1] * sides[1])
            chosen = set(option_names[np.arange(len(options)), options].tolist()) if test is None else set()
            fixed = chosen.pop() if len(chosen) == 1 else None
            lines.append(_Line(np.array([total(picked(side, options)) for side in sides]), cost, test, fixed))
        return functools.reduce(lambda best, line: line if is_above(line, best, belief) else best, lines)

    def corners(left: _Line, right: _Line) -> list[tuple[float, _Line]]:
        """Return each belief at which a new line takes over."""
        if_false, if_true = leads(right, left)[0]
        if if_true <= 0:
            return []
        behind = max(0.0, -if_false)
        crossing = np.array([if_true, behind]) / (if_true + behind)
        middle = best_line(crossing)
        if is_above(middle, left, crossing) and is_above(middle, right, crossing):
            return corners(left, middle) + corners(middle, right)
        return [(share_of(behind, if_true), right)]

    first, last = map(best_line, np.eye(2))
    starts = [(0.0, first), *corners(first, last)]
    ranges: list[Range] = []
    for (low, line), high in zip(starts, [*(start for start, _ in starts[1:]), 1.0], strict=True):
        if ranges and (ranges[-1].test, ranges[-1].choose) == (line.test, line.choose):
            low = ranges.pop().low
        if high > low:
            ranges.append(Range(low, high, line.test, line.choose))
    return tuple(ranges)


def _same_decision_probability(objective: ExpectedUtility, tests: Scope) -> float | None:
    """Return the chance that the choice survives all the tests (Choi, Xue and Darwiche), or None if they are many."""
    try:
        if objective.diagram.is_restricted:  # a result could close the present option, which no table of gains shows
            return None
        if objective.query.source.conditions.depending_on_each_other(tests):  # they may not all be run
            return None
        joint, scale = objective.table(tests).joint, objective.scale
    except TooLargeError:
        return None
    usual = scale.best(total(joint, len(objective.cell)))
    stands, chances = scale.best(joint, usual) == usual, scale.probability(joint[..., 0, :])
    return share_of((chances * stands).sum(), (chances * ~stands).sum())
