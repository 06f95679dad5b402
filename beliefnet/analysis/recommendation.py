"""Everything that a report or the Decisions page says about one decision problem, each part worked out on demand."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from beliefnet.analysis.evidence.deciding_over_time import for_deciding
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.advice import Advice
from beliefnet.analysis.influence_diagrams.deciding import decide
from beliefnet.analysis.influence_diagrams.rare_tails import check_tails
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.progress import Progress
from beliefnet.analysis.sensitivity.advice import AdviceSensitivity
from beliefnet.analysis.sensitivity.advice_over_time import sensitivity_of
from beliefnet.analysis.test_selection.plans import Plan
from beliefnet.analysis.test_selection.points import Point
from beliefnet.analysis.test_selection.problems import DecisionProblem, Solution
from beliefnet.analysis.test_selection.risk_profiles import RiskProfile, risk_profile
from beliefnet.analysis.test_selection.sets import BestTests, best_tests
from beliefnet.analysis.test_selection.steps import PlanStep, first_steps
from beliefnet.analysis.test_selection.thresholds import Thresholds, thresholds
from beliefnet.analysis.value_of_information.candidates import costs_as_tests
from beliefnet.analysis.value_of_information.knowing import split_names
from beliefnet.analysis.value_of_information.ranking import Ranking, value_of_information
from beliefnet.model.errors import BeliefNetError, TooLargeError, attempt
from beliefnet.model.findings import Evidence
from beliefnet.model.names import several
from beliefnet.model.network import Network

ODDS_FACTOR = 2.0
ROUNDING = 1e-11  # of two worths, within which they are equal


class RunnerUp(NamedTuple):
    start: Point
    step: PlanStep
    worth: float
    behind: float


class Recommendation:
    """`candidates` may name parameters too, which are then valued but are not tests.

    For a cohort model, `network` is the diagram of its totals, and `declared` has the time slices.
    """

    def __init__(
        self,
        network: Network,
        evidence: Evidence | None = None,
        *,
        candidates: Iterable[str] | None = None,
        budget: float | None = None,
        risk: Risk | None = None,
        do: Evidence | None = None,
        engine: str = "compiled",
        progress: Progress = False,
    ) -> None:
        self.declared, candidates = network, None if candidates is None else several(candidates)
        self.network = network = for_deciding(network, evidence, do, candidates, risk=risk)
        self.evidence, self.risk, self._progress = evidence, risk, progress
        self.viewpoint: dict[str, Any] = {"do": do, "engine": engine}
        nodes, self._parameters = split_names(network, () if candidates is None else candidates)
        self._tests = None if candidates is None else list(map(network.index.match, nodes))
        with Query(network, evidence, engine, do, tests=candidates) as query:
            self.problem = DecisionProblem(query, risk=risk, candidates=self._tests, budget=budget)
            check_tails(self.problem.solver)
        self.query, self.budget = query, self.problem.budget if self.problem.offer.tests else None

    @cached_property
    def plan(self) -> Plan:
        return self.problem.plan(self._progress)

    @cached_property
    def untested(self) -> Advice:
        """The advice if no test is run."""
        return decide(self.network, self.evidence, risk=self.risk, **self.viewpoint)

    @property
    def untested_worth(self) -> float:
        sure = self.untested.certain_equivalent
        return self.untested.expected_utility if sure is None else sure

    @cached_property
    def worth(self) -> float:
        """The expected utility of the plan after its tests' costs, or its certain equivalent."""
        return self._worth_of(self.problem, self.plan)

    def _worth_of(self, problem: DecisionProblem, plan: Plan) -> float:
        if self.risk is not None and plan.tests and plan.exact and problem.induction:
            return problem.solve().worth  # a buying price is a difference of these only for some curves
        return self.untested_worth + (plan.net or 0.0)

    def first_steps(self, start: Point) -> list[PlanStep]:
        return first_steps(start, self.problem.last_planned)

    @cached_property
    def runner_up(self) -> RunnerUp | None:
        """The best strategy that begins in another way. With too many tests, the best that runs none."""
        problem = self.problem

        def lead_over(rival: Solution) -> float:
            behind = self.worth - rival.worth
            return behind if behind > ROUNDING * (abs(self.worth) + abs(rival.worth)) else 0.0

        def is_other(rival: Solution) -> bool:
            """The same tests in another order are no rival, unless that is worse."""
            if self.first_steps(rival.start) == self.first_steps(self.plan.start):
                return False
            parting = problem.parting(self.plan.start, rival.start)
            return bool(lead_over(rival) or (parting and parting.is_first_step))

        if not problem.has_whole_plan or not (rival := next(filter(is_other, problem.alternatives), None)):
            return None
        return RunnerUp(rival.start, self.first_steps(rival.start)[0], rival.worth, lead_over(rival))

    @cached_property
    def gain_without_budget(self) -> float:
        """How much more the best plan found would gain with no budget."""
        problem = self.problem.changed(budget=None)
        unlimited = self._worth_of(problem, problem.plan(self._progress))
        return unlimited - self.worth if unlimited - self.worth > ROUNDING * (abs(unlimited) + abs(self.worth)) else 0.0

    def _profile(self, start: Point) -> RiskProfile | None:
        found = (
            attempt(lambda: risk_profile(self.problem, start))
            if self.problem.has_whole_plan and not self.plan.is_long
            else None
        )
        return None if isinstance(found, BeliefNetError) else found

    @cached_property
    def risk_profile(self) -> RiskProfile | None:
        """None if there are too many outcomes."""
        return self._profile(self.plan.start)

    @cached_property
    def runner_ups_risk_profile(self) -> RiskProfile | None:
        return self.runner_up and self._profile(self.runner_up.start)

    @cached_property
    def sensitivity(self) -> AdviceSensitivity | BeliefNetError:
        return attempt(lambda: sensitivity_of(self.problem, self.plan, ODDS_FACTOR, self._progress))

    def _refuse_steps_apart(self) -> None:
        """Valuing each step's copy of each node multiplies with the steps, and says little beside a long plan."""
        if self.plan.is_long:
            raise TooLargeError("The strategy has too many steps to value each observation alone.")

    @cached_property
    def ranking(self) -> Ranking:
        """Named candidates are tests here, as they are in the plan."""
        self._refuse_steps_apart()
        named = None if self._tests is None else [*self._tests, *self._parameters]
        costs = costs_as_tests(self.network, self._tests or ())
        asked: dict[str, Any] = {"costs": costs, "candidates": named, "risk": self.risk, "progress": self._progress}
        return value_of_information(self.network, self.evidence, **asked, **self.viewpoint)

    @cached_property
    def best_set(self) -> BestTests:
        asked: dict[str, Any] = {"candidates": self._tests, "budget": self.budget, "risk": self.risk}
        return best_tests(self.network, self.evidence, **asked, **self.viewpoint)

    @cached_property
    def key_question(self) -> tuple[str, str] | None:
        """Of the unknown nodes that are not tests, the one that is worth most to know, in its present state."""
        self._refuse_steps_apart()
        asked: dict[str, Any] = {"risk": self.risk, "progress": False, **self.viewpoint}
        ranking = self.ranking if self._tests is None else value_of_information(self.network, self.evidence, **asked)
        tests = {self.network.nodes[test].name for test in self.problem.offer.tests}
        known = [each for each in ranking.nodes if each.value and each.before == ranking.decision]
        if not (worths := {each.name: each.value for each in known if each.name not in tests}):
            return None
        # Something that is known through the others, such as "A or B", would otherwise hide them.
        direct = {self.network.nodes[p].name for u in self.network.utilities for p in self.network.parents[u]}
        name = max(worths, key=lambda each: (each in direct, worths[each]))
        return name, self.network.state_index[self.network.index[name]].foremost

    def thresholds(self, node: str, state: Any) -> Thresholds:
        """Tests that cost more than the budget are left out."""
        offer = self.problem.offer
        tests = [self.network.nodes[test].name for test in offer.tests if offer.costs[test] <= offer.budget]
        return thresholds(self.network, node, state, self.evidence, candidates=tests, risk=self.risk, **self.viewpoint)
