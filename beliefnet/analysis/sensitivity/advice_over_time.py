"""The sensitivity of advice in a network with time slices, where a shared number changes at every step at once.

Far enough on, nearly any change alters a long strategy somewhere. So only its *opening* is watched: the steps up to
the first choice that is made after something is seen.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from beliefnet.analysis.evidence.jeffreys_rule import refuse_set_beliefs
from beliefnet.analysis.influence_diagrams.value_vectors import Controller, StageModel
from beliefnet.analysis.progress import Progress
from beliefnet.analysis.sensitivity.advice import AdviceSensitivity
from beliefnet.analysis.sensitivity.over_time import NumbersOverTime
from beliefnet.analysis.sensitivity.point_based import PointBasedController
from beliefnet.analysis.sensitivity.trial_search import HALVINGS, ROUGH_HALVINGS, Trial, TrialSearch
from beliefnet.analysis.test_selection.controller_points import ControllerPoints
from beliefnet.analysis.test_selection.plans import Plan
from beliefnet.analysis.test_selection.points import Choose, Point, RunTest, Stop
from beliefnet.analysis.test_selection.problems import DecisionProblem, Solution
from beliefnet.analysis.test_selection.steps import Parting, first_steps
from beliefnet.model.findings import Evidence

# Seconds, of one solution.
FOR_A_NODE, FOR_A_STAGE, FOR_A_BRANCH, FOR_A_STATE, FOR_A_PAIR_OF_VECTORS = 2e-4, 3e-3, 3e-5, 5e-7, 1e-5
MOST_WORK_EXACTLY, MOST_WORK_HALVED_FINELY = 0.1, 0.03
BELIEFS_TRIED = 32, 128, 512  # for each stage and context
AGREEMENT = 1e-7  # of the exact worth, which a point-based solution must reach before it is relied on


class OpeningSearch(TrialSearch):
    """`beliefs` is how many a point-based solution takes, or None if each solution is exact."""

    shares_of_a_bar = 0.5, 1, 4, 16

    def __init__(self, problem: DecisionProblem, numbers: NumbersOverTime, advice: Point) -> None:
        self.numbers, self.problem = numbers, problem
        self._opening = _opening(advice) if problem.offer.is_over_time else advice
        self.beliefs: int | None = None
        self._each = FOR_A_NODE * len(problem.query.network) + FOR_A_STAGE * len(problem.decisions)
        if problem.offer.is_over_time and (exact := problem.offer.controller):
            stages = [stage for by_context in exact.model.by_context for stage in by_context.values()]
            backing_up = FOR_A_BRANCH * sum(len(options) for stage in stages for options in stage.contexts.values())
            pairs = sum(len(each) ** 2 for by_context in exact.vectors for each in by_context.values())
            if (exactly := 4 * backing_up + FOR_A_PAIR_OF_VECTORS * pairs) > MOST_WORK_EXACTLY:
                self.beliefs = next((most for most in BELIEFS_TRIED if self._is_enough(most, exact)), None)
            self._each += backing_up * (1 + self.beliefs / 128) if self.beliefs else exactly
        elif problem.induction:
            self._each += FOR_A_STATE * sum(stage.following.size for stage in problem.induction.graph.stages)
        super().__init__(problem, numbers, HALVINGS if self._each < MOST_WORK_HALVED_FINELY else ROUGH_HALVINGS)
        self._unchanged = Trial(problem.best_worth(), None)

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
        with problem.query:
            start, worth = self._solve(problem)
            return Trial(worth, self.problem.parting(self._opening, start))

    def _solve(self, problem: DecisionProblem) -> Solution:
        offer = problem.offer
        if self.beliefs:
            model = StageModel(problem.solver, offer.points, offer.costs, offer.varying_costs)
            return _following(PointBasedController(model, self.beliefs))
        if offer.is_over_time and offer.controller:
            return _following(offer.controller)
        return problem.solve() if problem.induction else Solution(problem.plan().start, problem.best_worth())

    def _leads(self, parting: Parting) -> bool:
        """A plan often begins by waiting, and then its first test matters as much as its first step."""
        return parting.is_first_step or all(node in self.problem.decisions for node, _ in parting.after)


def _following(controller: Controller) -> Solution:
    return Solution(ControllerPoints(controller, controller).start(), controller.worth)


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
        self.is_of_opening, self.is_point_based = problem.offer.is_over_time, bool(search.beliefs)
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
