"""The sensitivity of advice in a network with time slices, where a shared number changes at every step at once.

Far enough on, nearly any change alters a long strategy somewhere. So only its *opening* is watched: the steps up to
the first choice that is made after something is seen.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from beliefnet.analysis.evidence.jeffreys_rule import refuse_set_beliefs
from beliefnet.analysis.influence_diagrams.value_vectors import Controller, Position, StageModel
from beliefnet.analysis.progress import Progress
from beliefnet.analysis.sensitivity.advice import AdviceSensitivity
from beliefnet.analysis.sensitivity.over_time import NumbersOverTime
from beliefnet.analysis.sensitivity.point_based import PointBasedController
from beliefnet.analysis.sensitivity.trial_search import Trial, TrialSearch, gain_at_the_start
from beliefnet.analysis.test_selection.controller_points import ControllerPoints
from beliefnet.analysis.test_selection.plans import Plan
from beliefnet.analysis.test_selection.points import Choose, Point, RunTest, Stop
from beliefnet.analysis.test_selection.problems import DecisionProblem, Solution
from beliefnet.analysis.test_selection.steps import Parting, PlanStep, first_steps
from beliefnet.model.findings import Evidence
from beliefnet.model.formulas.evaluation import UNSEEN

# Seconds, of one solution.
FOR_A_NODE, FOR_A_STAGE, FOR_A_BRANCH, FOR_A_STATE, FOR_A_PAIR_OF_VECTORS = 1e-4, 1.5e-3, 1.4e-5, 5e-7, 5e-6
MOST_WORK_EXACTLY = 0.05
MOST_STAGES_AT_EVERY_BELIEF = 6
BELIEFS_TRIED = 32, 128, 512  # for each stage and context
AGREEMENT = 1e-7  # of the exact worth, which a point-based solution must reach before it is relied on


class OpeningSearch(TrialSearch):
    """`beliefs` is how many a point-based solution takes, or None if none is used."""

    shares_of_a_bar = 0.5, 1, 4, 16

    def __init__(self, problem: DecisionProblem, numbers: NumbersOverTime, advice: Point) -> None:
        self.numbers, self.problem = numbers, problem
        self._opening = _opening(advice) if problem.offer.is_over_time else advice
        self.beliefs: int | None = None
        self.is_approximate = False
        self._each = FOR_A_NODE * len(problem.query.network) + FOR_A_STAGE * len(problem.decisions)
        if problem.offer.is_over_time and (exact := problem.offer.controller):
            stages = [stage for by_context in exact.model.by_context for stage in by_context.values()]
            backing_up = FOR_A_BRANCH * sum(len(options) for stage in stages for options in stage.contexts.values())
            pairs = sum(len(each) ** 2 for by_context in exact.vectors for each in by_context.values())
            exactly = 4 * backing_up + FOR_A_PAIR_OF_VECTORS * pairs
            is_short = len(exact.vectors) <= MOST_STAGES_AT_EVERY_BELIEF
            if is_short and not PointBasedController(exact.model, BELIEFS_TRIED[-1]).missed:
                self.beliefs = BELIEFS_TRIED[-1]
            elif exactly > MOST_WORK_EXACTLY:
                self.beliefs = next((most for most in BELIEFS_TRIED if self._is_enough(most, exact)), None)
                self.is_approximate = bool(self.beliefs)
            self._each += backing_up * (1 + self.beliefs / 512) if self.beliefs else exactly
        elif problem.induction:
            self._each += FOR_A_STATE * sum(stage.following.size for stage in problem.induction.graph.stages)
        super().__init__(problem, numbers)
        self._solved: dict[tuple[int, float], Controller | DecisionProblem] = {}  # of the number in hand
        self._unchanged = Trial(problem.best_worth(), None)
        self._as_it_is = (problem.offer.is_over_time and problem.offer.controller) or problem

    def _is_enough(self, beliefs: int, exact: Controller) -> bool:
        start, worth = _following(PointBasedController(exact.model, beliefs))
        return worth >= exact.worth - AGREEMENT * abs(exact.worth) and not self.problem.parting(self._opening, start)

    def _try(self, position: int, value: float) -> Trial:
        query, number = self.problem.query, self.numbers[position]
        if value == number.value and not query.source.parameters.sources.get(number.node):
            return self._unchanged
        self._solving += self._each
        if number.kind == "cost" and number.node in self.problem.costs:
            problem = self.problem.changed(costs={**self.problem.costs, number.node: value})
        else:
            problem = self.problem.changed(query.with_declared(self.numbers.changed(position, value)))
        self._solved = {key: solved for key, solved in self._solved.items() if key[0] == position}
        with problem.query:
            self._solved[position, value] = solved = self._solver_of(problem)
            start, worth = _following(solved) if isinstance(solved, Controller) else _solution_of(problem)
            return Trial(worth, self.problem.parting(self._opening, start))

    def _solver_of(self, problem: DecisionProblem) -> Controller | DecisionProblem:
        offer = problem.offer
        if self.beliefs:
            model = StageModel(problem.solver, offer.points, offer.costs, offer.varying_costs)
            if not (controller := PointBasedController(model, self.beliefs)).missed or self.is_approximate:
                return controller
        return offer.controller if offer.is_over_time and offer.controller else problem

    def _gain(self, position: int, value: float, parting: Parting) -> float | None:
        is_unchanged = self._trials.get((position, value)) is self._unchanged
        solved = self._as_it_is if is_unchanged else self._solved.get((position, value))
        if isinstance(solved, Controller):
            return _gain_under(solved, parting)
        return gain_at_the_start(solved, parting) if solved and solved.induction else None

    def _leads(self, parting: Parting) -> bool:
        """A plan often begins by waiting, and then its first test matters as much as its first step."""
        return parting.is_first_step or all(node in self.problem.decisions for node, _ in parting.after)


def _following(controller: Controller) -> Solution:
    return Solution(ControllerPoints(controller, controller).start(), controller.worth)


def _solution_of(problem: DecisionProblem) -> Solution:
    return problem.solve() if problem.induction else Solution(problem.plan().start, problem.best_worth())


def _gain_under(controller: Controller, parting: Parting) -> float | None:
    """Return what a parting's new step adds over the old, times the chance of getting there."""
    model, network = controller.model, controller.model.solver.query.network
    known = {(v := network.index[node]): network.state_index[v][state] for node, state in parting.after}
    at, belief = controller.start, np.ones(1)
    while True:
        own = controller.stage_at(at)
        stage = own.stage
        seen = [known.get(variable, 0) for variable in stage.observed]
        results = tuple(known.get(test, UNSEEN) for test in stage.tests)
        knowledge = int(np.ravel_multi_index(seen, model.sizes(stage.observed))) if seen else 0, results
        if knowledge not in own.joints:
            return None
        if known.get(stage.decision) not in own.contexts[knowledge]:
            break
        belief = controller.carried_on(at, belief @ own.joints[knowledge])
        at = Position(at.place + 1, own.contexts[knowledge][known[stage.decision]], 0)
    joint, decision, worths = belief @ own.joints[knowledge], network.nodes[stage.decision], dict[PlanStep, float]()
    for option, context in own.contexts[knowledge].items():
        ways = own.rewards[option] + controller.onward(at.place, context)
        worths[PlanStep(decision.name, decision.states[option])] = float((ways @ joint).max())
    if not (parting.was.option and parting.then.option):
        moves = controller.moves_at(at.place, at.context, belief[None])
        for place, cost, by_result in own.purchases[knowledge]:
            after = sum(moves[then].vectors[0] @ belief for then in by_result.values())
            worths[PlanStep(network.nodes[stage.tests[place]].name)] = float(after - cost * joint.sum())
    return worths[parting.then] - worths[parting.was] if {parting.was, parting.then} <= worths.keys() else None


def _opening(start: Point) -> Point:
    """Return a copy of a plan that stops at the first choice to follow a test or an observation."""
    top: dict[str, Point] = {}
    pending = [(top, "", start, False)]
    for siblings, name, point, has_seen in pending:
        branches: dict[str, Point] = {}
        siblings[name] = point if isinstance(point, Stop) else replace(point, branches=branches)
        if isinstance(point, RunTest) or (isinstance(point, Choose) and not has_seen):
            pending += [(branches, key, then, isinstance(point, RunTest)) for key, then in point.branches.items()]
    return top[""]


class AdviceOverTime(AdviceSensitivity):
    """Each shared number is tried in its bar, and each test's cost beyond that too."""

    def __init__(self, problem: DecisionProblem, plan: Plan, odds_factor: float, progress: Progress = False) -> None:
        refuse_set_beliefs(problem.query.findings, "change")
        self._begin(problem, plan, odds_factor)
        self._numbers = numbers = NumbersOverTime(problem.query.declared, odds_factor, problem)
        self._search = search = OpeningSearch(problem, numbers, plan.start)
        steps = first_steps(plan.start, problem.last_planned)
        self.first_step, self.value = steps[0] if len(steps) == 1 else None, problem.best_worth()
        self.unnamed, self.left_out, self.is_afresh = numbers.unnamed, [], True
        self.is_of_opening, self.is_point_based = problem.offer.is_over_time, search.is_approximate
        self._at_ends = np.full((2, len(numbers)), self.value)
        self._search_all(list(range(len(numbers))), [], progress)
        self._finish(0.0)

    def _locate(self, node: str, state: Any, given: Evidence | None) -> int:
        assert isinstance(self._numbers, NumbersOverTime)
        return self._numbers.position(node, state, given)


def sensitivity_of(
    problem: DecisionProblem, plan: Plan | None, odds_factor: float, progress: Progress
) -> AdviceSensitivity:
    """`plan` is the problem's, if that has been found."""
    kind = AdviceOverTime if problem.query.timeline else AdviceSensitivity
    return kind(problem, plan or problem.plan(progress), odds_factor, progress)
