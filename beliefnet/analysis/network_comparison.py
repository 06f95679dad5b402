"""Two people's networks on the same evidence: where they differ, and what that would cost each."""

import functools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.diagram import Diagram, Memory, joint_prospects
from beliefnet.analysis.influence_diagrams.prospects import Gain, picked, total
from beliefnet.analysis.influence_diagrams.rare_tails import check_tails
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.influence_diagrams.strategy import Choices, Strategy
from beliefnet.analysis.posteriors.marginals import beliefs_in
from beliefnet.analysis.value_of_information.appraisal import appraise_each
from beliefnet.analysis.value_of_information.candidates import find_candidates
from beliefnet.inference.averaging import averaged
from beliefnet.model.convert import NetworkLike, as_network
from beliefnet.model.display import Record
from beliefnet.model.errors import QuestionError
from beliefnet.model.findings import Evidence
from beliefnet.model.network import Network, refuse_quantities
from beliefnet.model.nodes import Utility
from beliefnet.model.tables import Array

Both = tuple[float, float]  # for the first person, and the second


@dataclass(frozen=True)
class ViewedTest:
    """One observation as two people see it. Each pair is for the first person and the second.

    Attributes
    ----------
    value : tuple of float
        Its value of information, by each one's own network.
    regret : tuple of float
        What each expects to lose by following the other's policy, once it is seen.
    enlightened_price : tuple of float
        What it is really worth to each, acting as they would, if the other is right.

    Examples
    --------
    >>> import beliefnet as bn
    >>> oil = bn.load("oil_wildcatter")
    >>> bn.compare_views(oil, oil).tests["Seismic"].regret
    (0.0, 0.0)
    """

    value: Both
    regret: Both
    enlightened_price: Both


@dataclass(frozen=True, repr=False)
class Comparison(Record):
    """Two networks side by side, as `compare_views` returns them. Each pair is for the first and the second.

    Attributes
    ----------
    given : tuple of str
        The interventions and evidence, in words.
    beliefs : mapping
        A pair of beliefs by node and state. With nothing to decide, the rest is None.
    expected_utility : tuple of float or None
    regret : tuple of float or None
        What each person expects to lose by following the other's policy.
    tests : mapping of str to ViewedTest or None

    Examples
    --------
    >>> import beliefnet as bn
    >>> found = bn.compare_views(bn.load("sprinkler"), bn.load("cloudy_sprinkler"))
    >>> [round(belief, 9) for belief in found.beliefs["Rain"]["yes"]]
    [0.2, 0.5]
    """

    given: tuple[str, ...]
    beliefs: Mapping[str, Mapping[str, Both]]
    expected_utility: Both | None = None
    regret: Both | None = None
    tests: Mapping[str, ViewedTest] | None = None

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"node": node, "state": state, "first": first, "second": second}
            for node, belief in self.beliefs.items()
            for state, (first, second) in belief.items()
        ]


def compare_views(
    first: NetworkLike,
    second: NetworkLike,
    evidence: Evidence | None = None,
    *,
    candidates: Iterable[str] | None = None,
    memory: Memory = "perfect",
    risk: Risk | None = None,
    do: Evidence | None = None,
    engine: str = "compiled",
) -> Comparison:
    """Compare two people's networks on the nodes that they share. Each keeps their own utilities throughout.

    Parameters
    ----------
    first, second : Network or pgmpy model
    evidence : mapping, optional
        Findings by node.
    candidates : list of str, optional
        The only observations to value.
    memory : {"perfect", "limited"}
        Whether a decision recalls all that earlier ones saw and chose, or knows only what it observes (a LIMID).
    risk : Exponential, function or mapping, optional
        A utility curve that both share. Figures are then certain equivalents and buying prices.
    do : mapping, optional
        Interventions, as states by node.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    Comparison

    Raises
    ------
    QuestionError
        If the two share no node, or differ in a shared node's states or in their decisions.
    ImpossibleEvidenceError
        If the findings cannot all be true.

    Examples
    --------
    >>> import beliefnet as bn
    >>> oil = bn.load("oil_wildcatter")
    >>> sceptic = oil.replace(bn.Chance("Oil", oil["Oil"].states, table=[0.8, 0.15, 0.05]))
    >>> [round(value, 2) for value in bn.compare_views(oil, sceptic).tests["Seismic"].value]
    [12.5, 1.65]
    """
    one, other = as_network(first), as_network(second)
    for network in (one, other):
        refuse_quantities(network, "Comparing two points of view")
    views = Query(one, evidence, engine, do), Query(other, evidence, engine, do)
    found = []
    for view in views:
        with view:
            found.append(beliefs_in(view).settled())
    for name in filter(other.__contains__, one):
        if one[name].states != other[name].states or type(one[name]) is not type(other[name]):
            raise QuestionError(
                f"{name} must be the same kind of node, with the same states in the same order, in both."
            )
    shared = [name for name in found[0] if name in other and name in found[1]]
    if not any(map(other.__contains__, one)):
        raise QuestionError("The two networks have no node in common.")
    beliefs = {name: {state: (p, found[1][name][state]) for state, p in found[0][name].items()} for name in shared}
    given = tuple(views[0].premises)
    if not all(view.deciding for view in views):
        return Comparison(given, beliefs)

    people = _Person(views[0], views[1], memory, risk), _Person(views[1], views[0], memory, risk)
    if len({tuple(p.view.network.nodes[d].name for d in p.solver.diagram.knowledge) for p in people}) > 1:
        raise QuestionError("The two networks must have the same decisions, in the same order.")
    listed = None if candidates is None else list(candidates)
    values = [person.values(listed) for person in people]

    def regrets(seeing: tuple[str, ...]) -> Both:
        return people[0].regret(people[1], seeing), people[1].regret(people[0], seeing)

    blind = regrets(())
    tests = {  # a test that is worth nothing to either leaves both acting as they would without it
        name: ViewedTest(both, regrets((name,)), (people[0].enlightened_price(name), people[1].enlightened_price(name)))
        if any(both := (value, values[1][name]))
        else ViewedTest((0.0, 0.0), blind, (0.0, 0.0))
        for name, value in values[0].items()
        if name in values[1]
    }
    return Comparison(given, beliefs, (people[0].worth_now, people[1].worth_now), blind, tests)


class _Person:
    """One side of a comparison. `reference` has the other's beliefs, with this person's utilities."""

    def __init__(self, view: Query, other: Query, memory: Memory, risk: Risk | None) -> None:
        self.view, self.strategy = view, functools.cache(self._find_strategy)
        self.solver = Solver(view, memory=memory, risk=risk)
        check_tails(self.solver)
        self.worth_now = self.solver.worth(self.solver.strategy.prospect)
        reference = _with_own_utilities(other, self.solver.query)
        evidence, do = ({f.node: f.typed for f in findings} for findings in (view.findings, view.done))
        self.reference = Solver(Query(reference, evidence, view.engine_name, do), memory=memory, risk=risk)

    def values(self, names: list[str] | None) -> dict[str, float]:
        found = find_candidates(self.view, names, None, solver=self.solver)
        appraisals = appraise_each(self.solver, found.variables)
        return {self.view.network.nodes[v].name: each.gain.amount for v, each in appraisals.items()}

    def _find_strategy(self, seeing: tuple[str, ...]) -> Strategy:
        return self.solver.strategy_seeing(map(self.view.network.index.__getitem__, seeing))

    def regret(self, other: "_Person", seeing: tuple[str, ...]) -> float:
        diagram, worth = self.solver.diagram, self.solver.worth
        own, borrowed = self.strategy(seeing).prospect, _prospect(other.strategy(seeing), diagram)
        gain = max(0.0, _gain(diagram, own, borrowed).amount)
        return worth(own) - worth(borrowed) if gain and self.solver.attitude else gain

    def enlightened_price(self, name: str) -> float:
        judge, informed = self.reference.diagram, self.strategy((name,))
        without, seeing = _prospect(self.strategy(()), judge), _prospect(informed, judge)
        gain = _gain(judge, seeing, without)
        return self.reference.price(gain, seeing, functools.partial(_prospect, informed), without).amount


def _gain(judge: Diagram, prospect: Array, other: Array) -> Gain:
    """Return how much more one prospect is worth. Sums over many draws, in two orders, differ by more rounding."""
    gain = judge.scale.gain(prospect, other)
    for hidden in judge.network.hidden:
        rounding = float(judge.scale.rounding(prospect).sum()) * math.sqrt(len(judge.network.nodes[hidden].states))
        gain = gain.less(Gain(0.0, rounding))
    return gain


def _with_own_utilities(other: Query, own: Query) -> Network:
    """Return the other person's network with one's own utilities.

    Those are plain numbers, unless they vary with the draws of the parameters. A parameter that the other's beliefs
    rest on is then as the other has it, and the rest are one's own.
    """
    mine, theirs = own.network, other.uncut
    if any(hidden in mine.parents[utility] for hidden in mine.hidden for utility in mine.utilities):
        mine = own.uncut
        believed = (names for variable, names in theirs.table_parameters.items() if variable not in theirs.utilities)
        kept = _with_those_used(theirs, set().union(*believed))
        parameters = {**theirs.parameters, **{name: each for name, each in mine.parameters.items() if name not in kept}}
    else:
        theirs, parameters = averaged(theirs, other.sampling), {}
    utilities = [mine.nodes[utility] for utility in mine.utilities]
    for parent in {parent for node in utilities for parent in node.parents}.difference(theirs):
        raise QuestionError(f"A utility depends on {parent}, which only one of the networks has.")
    nodes = [*(node for node in theirs.nodes if not isinstance(node, Utility)), *utilities]
    return theirs.copy_with(nodes, scenarios=None, parameters=parameters)


def _with_those_used(network: Network, names: set[str]) -> set[str]:
    """Return these parameters, and all that they are worked out from."""
    for name in reversed(network.parameters.order):
        if name in names and (formula := network.parameters[name].formula):
            names = names.union(formula.names)
    return names


def _prospect(strategy: Strategy, judge: Diagram) -> Array:
    """Return the prospect of a strategy from one network, as another network sees it."""
    names, index = strategy.diagram.network.index.names, judge.network.index
    policies = {}
    for decision, (variables, options) in strategy.policies.items():
        for missing in {names[variable] for variable in variables}.difference(index):
            raise QuestionError(f"A policy depends on {missing}, which only one of the networks has.")
        policies[index[names[decision]]] = Choices(tuple(index[names[variable]] for variable in variables), options)
    if len(policies) > 1:
        return Strategy(judge, policies).prospect
    ((decision, (variables, options)),) = policies.items()  # which needs no network of its own
    table = joint_prospects(judge.query.engine, judge.query.findings, (*variables, decision), judge.network.utilities)
    return total(picked(table.prospects, options))
