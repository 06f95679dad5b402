"""A diagnosis: the faults in order, the findings that bear on each, and the tests that best tell them apart."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from beliefnet.analysis.diagnosis.information import bits_about_faults, mutual_bits
from beliefnet.analysis.evidence.deciding_over_time import with_costs_at_every_step
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.explanation.explain import read_hypothesis
from beliefnet.analysis.explanation.weights import (
    NO_FINDINGS,
    Hypothesis,
    OddsCalculator,
    Retraction,
    log_odds,
    weight,
    weightiest,
)
from beliefnet.analysis.value_of_information.candidates import (
    Costs,
    by_bits_for_cost,
    find_candidates,
    find_tests,
    read_costs,
)
from beliefnet.inference.factors import Scope
from beliefnet.model.convert import NetworkLike
from beliefnet.model.display import Result
from beliefnet.model.errors import QuestionError
from beliefnet.model.findings import Evidence
from beliefnet.model.graph import reachable
from beliefnet.model.names import first_repeat, fold, listing
from beliefnet.model.odds import probability_from_log_odds
from beliefnet.model.states import ABSENT
from beliefnet.model.tables import Array

MOST_CAUSES = 6  # that stand in for faults, where none is marked
NOT_CAUSES = (*ABSENT, "normal", "ok")
LEAST_RISE, LEAST_SHARE_OF_RISE = 1e-9, 1 / 10
MOST_SUBJECTS, LEAST_SHARE_OF_BITS = 2, 1 / 3


@dataclass(frozen=True)
class Fault:
    """One line of a diagnosis: a node being in any of its fault states.

    Attributes
    ----------
    node : str
        The node's name.
    states : tuple of str
        Its fault states.
    belief, prior : float
        The probability of any of those states, with the findings and without them.
    by_state : mapping
        The belief in each of those states.
    findings_for, findings_against : tuple of str
        The nodes of up to two findings that count most each way, and of any that tie with them, the weightiest first.
    log_odds, log_prior_odds : float
        `belief` and `prior` as natural log odds.

    Examples
    --------
    >>> import beliefnet as bn
    >>> (fault,) = bn.diagnose(bn.load("asia"), {"dysp": "yes"}, faults={"lung": ["yes"]}).faults
    >>> round(fault.prior, 3), round(fault.belief, 3)
    (0.055, 0.103)
    """

    node: str
    states: tuple[str, ...]
    belief: float
    prior: float
    by_state: Mapping[str, float] = field(repr=False)
    findings_for: tuple[str, ...]
    findings_against: tuple[str, ...]
    log_odds: float = field(repr=False)
    log_prior_odds: float = field(repr=False)


@dataclass(frozen=True)
class DiagnosticTest:
    """A test that a diagnosis offers.

    Attributes
    ----------
    name : str
        The node to observe.
    bits : float
        Its mutual information with all the faults together.
    cost : float or None
        What it costs, if it has a cost.
    error : float
        The standard error of `bits`. It is 0 unless there were so many faults that they were sampled.
    about : tuple of Fault
        Up to two faults that it says most about, taken singly.

    Examples
    --------
    >>> import beliefnet as bn
    >>> (test,) = bn.diagnose(bn.load("asia"), faults={"lung": ["yes"]}, costs={"xray": 5}).tests
    >>> test.name, test.cost, test.error
    ('xray', 5.0, 0.0)
    """

    name: str
    bits: float
    cost: float | None
    error: float
    about: tuple[Fault, ...] = field(repr=False)


@dataclass(frozen=True, repr=False)
class Diagnosis(Result):
    """The result of `diagnose`.

    Attributes
    ----------
    faults : tuple of Fault
        The likeliest first.
    tests : tuple of DiagnosticTest
        The best first: by bits, or by bits for the cost where tests have costs.
    marked : bool
        False if no faults were named. `faults` then holds the findings' unobserved causes whose belief rose most.
    summary : str
        The diagnosis in words.
    query : Query
        The network and evidence that were asked about, which views draw on.

    Examples
    --------
    >>> import beliefnet as bn
    >>> found = bn.diagnose(bn.load("asia"), {"dysp": "yes"}, faults={"tub": ["yes"], "lung": ["yes"]})
    >>> [fault.node for fault in found.faults]
    ['lung', 'tub']
    """

    query: Query = field(compare=False)
    marked: bool
    faults: tuple[Fault, ...]
    tests: tuple[DiagnosticTest, ...]

    @property
    def summary(self) -> str:
        from beliefnet.present.views.diagnosis import summarise

        return summarise(self)

    def _rows(self) -> list[dict[str, Any]]:
        keys = "node states belief prior by_state findings_for findings_against"
        return [{key: getattr(fault, key) for key in keys.split()} for fault in self.faults]

    def _data(self) -> Mapping[str, Any]:
        tests = [
            {**vars(test), "about": [{"node": each.node, "states": each.states} for each in test.about]}
            for test in self.tests
        ]
        heading = {"given": self.query.premises, "summary": self.summary, "marked": self.marked}
        return {**heading, "faults": self._rows(), "tests": tests}


def diagnose(
    network: NetworkLike,
    evidence: Evidence | None = None,
    *,
    faults: Mapping[str, Any] | None = None,
    candidates: Iterable[str] | None = None,
    costs: Costs | None = None,
    do: Evidence | None = None,
    engine: str = "compiled",
) -> Diagnosis:
    """Rank the faults by posterior probability, and the tests by their mutual information with the faults.

    Parameters
    ----------
    network : Network
        The network, or a pgmpy model.
    evidence : mapping, optional
        Findings by node: a state, `RuledOut`, or soft evidence (`Likelihood`, `SetBelief`).
    faults : mapping, optional
        Fault states by node, in place of those that the network marks. Where all of a node's states are named, each is
        a fault of its own, as in a differential diagnosis.
    candidates : iterable of str, optional
        The tests. By default the nodes with a cost, or else the observable ones, or else all but the faults.
    costs : mapping, optional
        Costs by node, laid over the network's own: each adds a test, or changes its cost.
    do : mapping, optional
        Interventions, as a state by node. Each node is cut from its causes (the do-operator).
    engine : {"compiled", "pgmpy"}, default "compiled"
        Which exact engine answers.

    Returns
    -------
    Diagnosis

    Raises
    ------
    QuestionError
        If `faults` or `costs` is malformed, or a fault is among the candidates or the costs.
    ImpossibleEvidenceError
        If the evidence has probability zero.
    UnknownNameError
        If a node or state is not in the network.
    TooLargeError
        If an exact answer would pass the memory limit.

    Examples
    --------
    >>> import beliefnet as bn
    >>> found = bn.diagnose(bn.load("asia"), {"dysp": "yes"}, faults={"tub": ["yes"], "lung": ["yes"]})
    >>> found.faults[0].node, round(found.faults[0].belief, 3), found.faults[0].findings_for
    ('lung', 0.103, ('dysp',))
    """
    network, costs = with_costs_at_every_step(network, costs)
    with Query(network, evidence, engine, do) as query:
        query.engine.marginals(query.findings, ())  # raises if the evidence is impossible
        named = query.network.faults if faults is None else faults
        marked = bool(query.network.faults) or faults is not None
        hypotheses = _read_faults(query, named) if marked else _risen_causes(query)
        if not hypotheses:
            return Diagnosis(query, marked, (), ())
        calculator = OddsCalculator(query, hypotheses)
        prices = _prices(query, calculator.variables, candidates, costs)
        nodes = {*calculator.variables, *prices, *(finding.variable for finding in calculator.findings)}
        (now,) = calculator.retract([calculator.everything], nodes)
        found = _weigh_faults(calculator, hypotheses, now)
        tests = _rank_tests(query, found, prices, now)
    found.sort(key=lambda fault: -float(f"{fault.log_odds:.10g}"))
    return Diagnosis(query, marked, tuple(found), tuple(tests))


def _read_faults(query: Query, faults: Any) -> list[Hypothesis]:
    if not hasattr(faults, "items") or not len(faults):
        raise QuestionError(f"Faults give states by node, as in {{'Battery': ['dead']}}, not {faults!r}.")
    named = [read_hypothesis(query, node, states) for node, states in faults.items()]
    if repeated := first_repeat(each.node for each in named):
        raise QuestionError(f"{repeated} is named twice among the faults: list its states together.")
    hypotheses = []
    for each in named:  # "any state" would be certain, so such states are rivals, as in a differential diagnosis
        are_rivals = len(each.states) == len(query.network[each.node].states)
        hypotheses += [Hypothesis(each.node, (state,)) for state in each.states] if are_rivals else [each]
    return hypotheses


def _risen_causes(query: Query) -> list[Hypothesis]:
    """Return the unobserved causes of the findings whose belief rose most, with the states that did."""
    network, engine, findings = query.network, query.engine, query.findings
    options = [finding for finding in findings if finding.variable in engine.decisions]
    known = {finding.variable for finding in (*findings, *query.done)}
    above = reachable((finding.variable for finding in findings if finding not in options), engine.factors.parents)
    causes = tuple(variable for variable in engine.visible if variable in above and variable not in known)
    if not causes:
        return []
    priors = engine.marginals(options, causes)[0]
    rises = engine.marginals(findings, causes)[0] - priors
    risen = [
        (round(rises[row], 12), priors[row], Hypothesis(network.nodes[cause].name, (state,)))
        for cause in causes
        for row, state in zip(engine.factors.rows([cause]), network.nodes[cause].states, strict=True)
        if rises[row] >= LEAST_RISE and fold(state) not in NOT_CAUSES
    ]
    risen.sort(key=lambda each: -each[0])
    # What was the usual state of affairs anyway explains little, unless nothing rose more.
    return [
        hypothesis
        for place, (rise, prior, hypothesis) in enumerate(risen)
        if rise >= LEAST_SHARE_OF_RISE * risen[0][0] and (prior <= 0.5 + LEAST_RISE or not place)
    ][:MOST_CAUSES]


def _prices(
    query: Query, faults: Sequence[int], names: Iterable[str] | None, costs: Costs | None
) -> dict[int, float | None]:
    """Return the tests that could be run now, each with its cost if it has one."""
    network = query.network
    untestable = {*faults, *map(network.index.__getitem__, network.faults)}
    found = find_candidates(query, names, costs, skipped={*untestable, *(f.variable for f in query.done)})
    if named := [network.nodes[variable].name for variable in found.variables if variable in untestable]:
        raise QuestionError(f"A fault cannot be a test: take {listing(named)} out of the candidates.")
    added = read_costs(network, costs)
    if named := [name for name in added if network.index[name] in untestable]:
        raise QuestionError(f"A fault cannot be a test: take {listing(named)} out of the costs.")
    priced = {network.index[name] for name in (*network.costs, *added)}
    offered = found.variables if names is not None else find_tests(network, costs, deciding=False)
    return {v: found.costs[v] if v in priced else None for v in found.variables if v in offered}


def _weights_to_list(calculator: OddsCalculator, now: Retraction) -> tuple[Array, Array]:
    """Return each finding's weight taken first and last, with shape (faults, findings).

    The last is NaN, which keeps a finding off the lists, if withdrawing it says the opposite or changes nothing. But
    findings that only repeat one another change nothing one at a time, so those are withdrawn together.
    """
    alone, last = calculator.alone(), calculator.last(now)
    with np.errstate(invalid="ignore"):
        last[(alone + last) * last < 0] = np.nan
    for sign, (number, odds) in itertools.product((1, -1), enumerate(log_odds(now.totals))):
        if idle := np.flatnonzero((last[number] == 0) & (sign * alone[number] > 0)).tolist():
            without = log_odds(calculator.totals([calculator.everything.difference(idle)]))[number, 0]
            if sign * weight(without, odds) <= 0:
                last[number, idle] = np.nan
    return alone, last


def _weigh_faults(calculator: OddsCalculator, hypotheses: Sequence[Hypothesis], now: Retraction) -> list[Fault]:
    """Return a `Fault` for each hypothesis. `now` holds the log probabilities under all the findings."""
    network, names = calculator.network, [finding.node for finding in calculator.findings]
    alone, last = _weights_to_list(calculator, now)
    priors, posteriors = log_odds(calculator.totals([NO_FINDINGS]))[:, 0].tolist(), log_odds(now.totals).tolist()
    beliefs = np.exp(now.joint[:, 0] - np.logaddexp(*now.totals.T)[:, None])
    faults = []
    for number, (hypothesis, variable) in enumerate(zip(hypotheses, calculator.variables, strict=True)):
        own = beliefs[number, calculator.engine.factors.span(variable)].tolist()
        favouring, opposing = weightiest(alone[number].tolist(), last[number].tolist(), names)
        fault = Fault(
            hypothesis.node,
            hypothesis.states,
            probability_from_log_odds(posteriors[number]),
            probability_from_log_odds(priors[number]),
            {state: own[network.state_index[variable][state]] for state in hypothesis.states},
            tuple(names[position] for position in favouring),
            tuple(names[position] for position in opposing),
            posteriors[number],
            priors[number],
        )
        faults.append(fault)
    return faults


def _rank_tests(
    query: Query, faults: Sequence[Fault], prices: Mapping[int, float | None], now: Retraction
) -> list[DiagnosticTest]:
    """Return the tests in `prices`, with the most bits for the cost first."""
    if not prices:
        return []
    network, tests = query.network, tuple(prices)
    states: dict[int, set[int]] = {}
    for fault in faults:
        variable = network.index[fault.node]
        states.setdefault(variable, set()).update(network.state_index[variable][state] for state in fault.states)
    together = bits_about_faults(query, states, tests)
    ranked = []
    for test, singly in zip(tests, _bits_singly(query, tests, now).T.tolist(), strict=True):
        bits, error = together[test]
        order = sorted(range(len(faults)), key=singly.__getitem__, reverse=True)[:MOST_SUBJECTS]
        about = tuple(faults[each] for each in order if singly[each] > LEAST_SHARE_OF_BITS * max(singly))
        ranked.append(DiagnosticTest(network.nodes[test].name, bits, prices[test], error, about))
    ranked.sort(key=lambda test: -float(f"{test.bits:.10g}"))
    return sorted(ranked, key=lambda test: by_bits_for_cost(test.bits, math.inf if test.cost is None else test.cost))


def _bits_singly(query: Query, tests: Scope, now: Retraction) -> Array:
    """Return each test's mutual information with each fault on its own, with shape (faults, tests)."""
    factors = query.engine.factors
    joints = np.exp(now.joint[..., factors.rows(tests)] - np.logaddexp(*now.totals.T)[:, None, None])
    return np.array([mutual_bits(factors, tests, joint.T) for joint in joints])
