"""The best set of tests to order all at once."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from beliefnet.analysis.evidence.deciding_over_time import for_deciding, with_costs_at_every_step
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.diagram import Memory
from beliefnet.analysis.influence_diagrams.prospects import ROUNDING
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.test_selection.information_states import information_states
from beliefnet.analysis.test_selection.offer import Offer
from beliefnet.analysis.value_of_information.candidates import Costs
from beliefnet.analysis.value_of_information.objectives import objective_of
from beliefnet.model.convert import NetworkLike
from beliefnet.model.display import Record
from beliefnet.model.findings import Evidence
from beliefnet.model.names import several


@dataclass(frozen=True, repr=False)
class BestTests(Record):
    """The best set of tests to order at once, as `best_tests` returns it.

    Attributes
    ----------
    given : tuple of str
        The interventions and evidence, in words.
    unit : {"utility", "bits"}
    tests : tuple of str
    schedule : mapping of str to tuple of str
        The tests to buy before each decision, in order. One with a condition is bought wherever that holds.
    value, cost : float
        The value of information of the set (with a risk attitude, its buying price), and what it costs on average.
    net : float or None
        The gain over testing nothing; None for bits.
    exact : bool
        False if there were too many tests to try them all.
    most_missed : float
        A bound on how much better the true best could then be.
    untried : tuple of str
        The tests that were then left out.
    unpriced : tuple of str
        Its tests that were named as candidates but have no cost, and so were taken to be free.
    left_out : mapping of str to str
        The reason for each node that has a cost but could not be offered, such as one that follows a decision.

    Examples
    --------
    >>> import beliefnet as bn
    >>> best = bn.best_tests(bn.load("oil_wildcatter"))
    >>> best.tests, round(best.net, 9)
    (('Seismic',), 2.5)
    """

    given: tuple[str, ...]
    unit: str
    tests: tuple[str, ...]
    value: float
    cost: float
    net: float | None
    exact: bool
    most_missed: float
    untried: tuple[str, ...]
    left_out: Mapping[str, str]
    unpriced: tuple[str, ...]
    schedule: Mapping[str, tuple[str, ...]]
    _is_staged: bool = field(default=False, repr=False, compare=False)
    _conditional: tuple[str, ...] = field(default=(), repr=False, compare=False)  # its tests that have an `only_if`
    _is_ordered: bool = field(default=False, repr=False, compare=False)


def best_tests(
    network: NetworkLike,
    evidence: Evidence | None = None,
    *,
    costs: Costs | None = None,
    candidates: Iterable[str] | None = None,
    budget: float | None = None,
    target: str | None = None,
    before: str | None = None,
    memory: Memory = "perfect",
    risk: Risk | None = None,
    do: Evidence | None = None,
    engine: str = "compiled",
) -> BestTests:
    """Return the best set of tests to order at once: that of greatest net value, or of most bits about a target.

    Parameters
    ----------
    network : Network or pgmpy model
    evidence : mapping, optional
        Findings by node.
    costs : mapping of str to float, optional
        Costs by node, laid over the network's own.
    candidates : list of str, optional
        The tests to consider. By default, every node that has a cost.
    budget : float, optional
        The most to spend.
    target : str, optional
        A node to know about. Values are then bits of mutual information with it, not utility.
    before : str, optional
        The decision before which to observe. By default, the first open one.
    memory : {"perfect", "limited"}
        Whether a decision recalls all that earlier ones saw and chose, or knows only what it observes (a LIMID).
    risk : Exponential, function or mapping, optional
        A utility curve for the total of the utility nodes. By default one is risk-neutral.
    do : mapping, optional
        Interventions, as states by node.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    BestTests

    Raises
    ------
    QuestionError
        If no node has a cost, a named test is a consequence of the decision, or there is neither decision nor target.
    ImpossibleEvidenceError
        If the findings cannot all be true.

    Examples
    --------
    >>> import beliefnet as bn
    >>> best = bn.best_tests(bn.load("asia_treatment"), {"asia": "yes", "dysp": "yes"})
    >>> best.tests, round(best.net, 4)
    (('smoke', 'xray', 'sputum'), 3.5066)
    """
    candidates = None if candidates is None else several(candidates)
    network, costs = with_costs_at_every_step(network, costs)
    network = for_deciding(network, evidence, do, candidates, costs, target, risk=risk)
    with Query(network, evidence, engine, do, tests=candidates) as query:
        offer = Offer(objective_of(query, target, risk=risk, memory=memory, before=before), candidates, costs, budget)
        return _best_schedule(offer) if offer.has_stages else _best_set(offer)


def _best_schedule(offer: Offer) -> BestTests:
    induction, query = offer.whole_induction, offer.objective.query
    schedule, exact = induction.best_schedule()
    policies, names = induction.solve(schedule), query.network.index.names
    by_decision = {
        names[stage.stage.decision]: tuple(names[stage.stage.tests[place]] for place in places)
        for stage, places in zip(induction.graph.stages, schedule, strict=True)
        if places
    }
    tests = tuple(dict.fromkeys(test for each in by_decision.values() for test in each))
    net, cost = induction.net(policies), induction.expected_cost(policies)
    missed = 0.0 if exact else induction.net(induction.solve()) - net  # no schedule beats the best plan
    conditional = tuple(test for test in tests if query.network.index[test] in query.source.conditions.tests)
    figures = net + cost, cost, net, not missed, missed, ()
    return BestTests(
        tuple(query.premises),
        "utility",
        tests,
        *figures,
        offer.left_out,
        offer.unpriced(tests),
        by_decision,
        True,
        conditional,
        any(map(induction.order_matters, induction.graph.stages)),
    )


def _best_set(offer: Offer) -> BestTests:
    states, query = information_states(offer, adaptive=False), offer.objective.query
    totals = states.score
    for axis in range(len(states.tests)):  # each axis becomes [run, not run]
        totals = np.add.reduceat(totals, [0, totals.shape[axis] - 1], axis)
    charges = states.over_runs(states.charges, totals.shape)
    merits = np.where(states.affordable(totals.shape), totals - charges, -np.inf)
    # Of the sets that only rounding keeps from being the best, take the best of those with the fewest tests.
    top = np.unravel_index(merits.argmax(), merits.shape)
    cells = tuple(-1 if skipped else slice(0, -1) for skipped in top)
    tied = merits >= merits[top] - states.rounding[cells].sum() - ROUNDING * charges[top]
    counts = np.where(tied, states.over_runs([1] * len(states.tests), totals.shape), np.inf)
    best = np.unravel_index(np.where(counts == counts.min(), merits, -np.inf).argmax(), merits.shape)
    chosen = [variable for variable, skipped in zip(states.tests, best, strict=True) if not skipped]
    gain = states.value_of_set([not skipped for skipped in best])
    value, cost = gain.amount, float(sum(states.costs[variable] for variable in chosen))
    net, missed = states.appraise(gain, cost)
    given, unit = tuple(query.premises), states.objective.unit
    return BestTests(
        given,
        unit,
        states.names(chosen),
        value,
        cost,
        net,
        not missed,
        missed,
        states.untried,
        offer.left_out,
        offer.unpriced(states.names(chosen)),
        {offer.objective.subject.name: states.names(chosen)} if chosen and offer.solver else {},
    )
