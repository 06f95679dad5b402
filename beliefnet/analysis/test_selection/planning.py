"""Finding the best adaptive plan, by the method that suits the problem."""

import math
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from beliefnet.analysis.evidence.deciding_over_time import for_deciding, with_costs_at_every_step
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.progress import Progress, tracking
from beliefnet.analysis.test_selection.grown_plans import NEGLIGIBLE, GrowingPlan
from beliefnet.analysis.test_selection.information_states import can_tabulate, information_states, useful_tests
from beliefnet.analysis.test_selection.losses import FEWEST_DRAWS, Losses, losses_of
from beliefnet.analysis.test_selection.offer import Offer
from beliefnet.analysis.test_selection.one_stage_plans import OneStagePlanner
from beliefnet.analysis.test_selection.plans import Plan, tests_of
from beliefnet.analysis.test_selection.staged_points import StagedPoints
from beliefnet.analysis.value_of_information.candidates import Costs
from beliefnet.analysis.value_of_information.objectives import objective_of
from beliefnet.inference.compiled.engine import CompiledEngine
from beliefnet.model.convert import NetworkLike
from beliefnet.model.errors import PrecisionError, QuestionError, TooLargeError
from beliefnet.model.findings import Evidence
from beliefnet.model.names import several
from beliefnet.model.odds import read_number

if TYPE_CHECKING:  # most networks never need a long strategy
    from beliefnet.analysis.influence_diagrams.value_vectors import Controller

Heading = tuple[tuple[str, ...], str, str]  # what is given, the unit and the subject

USUAL_WORK = 4e9  # nanoseconds of propagation, as estimated from the engine's plan and not read from a clock
FEWEST_POINTS, MOST_USUAL_POINTS = 100, 10_000
MOST_TREE_BYTES = 5e8
MOST_DRAWS = 4000
QUICK_SHORTLIST = 1000  # options times combinations of causes, up to which searching one shortlist is quick
AMPLE_SECONDS = 5  # the least allowance that has room for that


def plan_tests(
    network: NetworkLike,
    evidence: Evidence | None = None,
    *,
    costs: Costs | None = None,
    candidates: Iterable[str] | None = None,
    budget: float | None = None,
    target: str | None = None,
    risk: Risk | None = None,
    do: Evidence | None = None,
    seconds: float | None = None,
    progress: Progress = True,
    engine: str = "compiled",
) -> Plan:
    """Return the best adaptive plan, in which each test is chosen by the results so far.

    It has the greatest net value, or the most bits about a target. With several decisions it is one strategy over all
    of them: before each, one sees what it observes, and may then buy the tests that can be bought there.

    With too many tests to search exactly, a tree is grown where most is at stake, with every test weighed afresh at
    each point. Its `net` is exact for that tree, and `most_missed` compares it with having every test free, by
    simulation. Interrupting this (Ctrl-C) returns the best plan so far. Under a risk attitude, or if the decision
    observes something, one shortlist of tests is searched instead.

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
        The most to spend on any branch.
    target : str, optional
        A node to know about. Values are then bits of mutual information with it, not utility.
    risk : Exponential, function or mapping, optional
        A utility curve for the total of the utility nodes. By default one is risk-neutral.
    do : mapping, optional
        Interventions, as states by node.
    seconds : float, optional
        About how long to spend on growing a tree; an exact search is never cut short. By default the amount of work
        is fixed, so that the same call gives the same plan.
    progress : bool or function, default True
        Whether to show a bar if growing takes long, or a function to call with the percentage done and 100.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    Plan

    Raises
    ------
    QuestionError
        If no node has a cost, a named test follows the last decision, there is neither decision nor target, some
        point has no option left, or `seconds` is not above zero.
    TooLargeError
        If a strategy over stages has too many different beliefs.
    ImpossibleEvidenceError
        If the findings cannot all be true.

    Examples
    --------
    >>> import beliefnet as bn
    >>> round(bn.plan_tests(bn.load("asia_treatment"), {"asia": "yes", "dysp": "yes"}).net, 4)
    5.4333
    """
    started, seconds = time.monotonic(), None if seconds is None else read_number(seconds)
    if seconds is not None and not seconds > 0:
        raise QuestionError(f"The time allowed must be more than zero seconds, not {seconds}.")
    network, costs = with_costs_at_every_step(network, costs)
    candidates = None if candidates is None else several(candidates)
    network = for_deciding(network, evidence, do, candidates, costs, target, risk=risk)
    with Query(network, evidence, engine, do, tests=candidates) as query:
        offer = Offer(objective_of(query, target, risk=risk), candidates, costs, budget)
        return best_plan(offer, progress=progress, seconds=seconds, started=started)


def best_plan(offer: Offer, *, progress: Progress, seconds: float | None = None, started: float = 0.0) -> Plan:
    """`seconds` count from `started`, on the monotonic clock."""
    offer.check_costs_stay(offer.tests)
    objective, solver = offer.objective, offer.solver
    measure = "belief" if solver is None else "certain equivalent" if solver.attitude else "expected utility"
    heading = tuple(objective.query.premises), objective.unit, objective.subject.name
    if offer.is_staged:
        try:
            return _staged_plan(offer, heading, measure)
        except (TooLargeError, PrecisionError) as error:
            if isinstance(error, TooLargeError) and offer.controller:
                return _long_plan(offer, offer.controller, heading, measure)
            if offer.is_over_time and offer.why_no_controller != str(error):
                raise type(error)(f"{error} {offer.why_no_controller}") from None
            if offer.has_stages or offer.is_over_time:
                raise
    if not can_tabulate(objective, tests := tuple(useful_tests(offer))):
        with suppress(TooLargeError):
            if isinstance(objective.query.engine, CompiledEngine) and (losses := losses_of(objective, tests)):
                return _grown_plan(offer, losses, heading, measure, _Effort(losses, started, seconds), progress)
    return _one_stage_plan(offer, heading, measure)


class _Effort:
    """How much to do among many tests: a fixed number of `points`, or else as many as the time allows."""

    def __init__(self, losses: Losses, started: float, seconds: float | None) -> None:
        engine = losses.objective.query.engine
        assert isinstance(engine, CompiledEngine)
        each = engine.general_plan((losses.causes, True), runs=0)[1].cost
        usual = min(max(int(USUAL_WORK / each), FEWEST_POINTS), MOST_USUAL_POINTS)
        self._started, self._seconds = started, seconds
        most = int(MOST_TREE_BYTES / (64 * len(losses.prior) + 5000))  # a point holds about eight joints
        self.points = min(usual, most) if seconds is None else most
        self.draws = min(max(usual, FEWEST_DRAWS), MOST_DRAWS)
        is_quick = math.prod(losses.objective.stage_sizes) * len(losses.prior) <= QUICK_SHORTLIST
        self.has_room_for_shortlist = is_quick and (seconds is None or seconds >= AMPLE_SECONDS)

    def percent_done(self, points: int) -> int:
        timed = 0.0 if self._seconds is None else (time.monotonic() - self._started) / self._seconds
        return int(100 * min(1, max(points / self.points, timed)))


def _grown_plan(
    offer: Offer, losses: Losses, heading: Heading, measure: str, effort: _Effort, progress: Progress
) -> Plan:
    """Grow a tree, and return it unless the exact search of one shortlist does better."""
    growing, shortlisted, least_loss = GrowingPlan(losses, offer.costs, offer.budget), None, 0.0
    with suppress(KeyboardInterrupt), tracking(progress, 100, "%") as report:

        def grow_until(percent: int) -> None:
            while effort.percent_done(growing.size) < percent and growing.grow():
                report(effort.percent_done(growing.size))

        growing.grow()  # however short the allowance
        grow_until(20)  # most of the gain comes early, so have it in hand in case of an interruption
        least_loss = losses.least_with_every_test(effort.draws, lambda: effort.percent_done(0) < 40)
        if effort.has_room_for_shortlist:
            with suppress(TooLargeError):
                shortlisted = _one_stage_plan(offer, heading, measure)
        grow_until(100)
        report(100)
    start, gain, cost = growing.pruned()
    in_bits = offer.objective.unit == "bits"
    value, net = (gain, None) if in_bits else (gain + cost, gain)
    plan = Plan(
        *heading, value, cost, net, False, 0.0, (), offer.left_out, offer.unpriced(tests_of(start)), start, measure
    )
    if shortlisted and (found := shortlisted.value if shortlisted.net is None else shortlisted.net) >= gain:
        plan, gain = shortlisted, found
    least_paid = 0.0 if in_bits else min(offer.costs[test] for test in losses.tests)
    perfect = growing.loss_untested - least_paid - gain
    # A simulated bound that the plan itself passes is wrong, and simulation alone never shows a plan to be the best.
    rounding = NEGLIGIBLE * growing.loss_untested
    missed = next((bound for bound in (perfect - least_loss, perfect) if bound > rounding), 0.0)
    return replace(plan, exact=not missed, most_missed=missed, untried=())


def _staged_plan(offer: Offer, heading: Heading, measure: str) -> Plan:
    induction = offer.induction
    policies = induction.best
    net, cost, start = (
        induction.net(policies),
        induction.expected_cost(policies),
        StagedPoints(induction, policies).start(),
    )
    left = (), offer.left_out, offer.unpriced(tests_of(start))
    policy = None
    if offer.is_over_time and offer.controller:
        from beliefnet.analysis.influence_diagrams.compact_policies import compact_policy

        policy = compact_policy(offer.controller)
    return Plan(*heading, net + cost, cost, net, True, 0.0, *left, start, measure, policy=policy)


def _long_plan(offer: Offer, controller: "Controller", heading: Heading, measure: str) -> Plan:
    from beliefnet.analysis.influence_diagrams.compact_policies import compact_policy
    from beliefnet.analysis.influence_diagrams.value_vectors import Controller
    from beliefnet.analysis.test_selection.controller_points import ControllerPoints

    untested = Controller(controller.model, buys=False) if offer.tests else controller
    best = max(controller, untested, key=lambda each: each.worth)  # which differ so only if vectors were left out
    policy, start = compact_policy(best), ControllerPoints(best, untested).start()
    tests, cost = tuple(node for node, option in policy.chances if option is None), policy.expected_cost
    net, missed = best.worth - untested.worth if tests else 0.0, controller.missed
    left = (), offer.left_out, offer.unpriced(tests)
    return Plan(*heading, net + cost, cost, net, not missed, missed, *left, start, measure, None, policy, tests)


def _one_stage_plan(offer: Offer, heading: Heading, measure: str) -> Plan:
    states = information_states(offer, adaptive=True)
    planner = OneStagePlanner(states)
    gain, start = states.value_of_plan(planner.ends, planner.cost), planner.start()
    net, missed = states.appraise(gain, planner.cost)
    if offer.observes_first:  # a plan that saw what the decision observes before testing could do better
        missed = max(missed, states.ceiling - (net or 0))
    left = states.untried, offer.left_out, offer.unpriced(tests_of(start))
    return Plan(*heading, gain.amount, planner.cost, net, not missed, missed, *left, start, measure)
