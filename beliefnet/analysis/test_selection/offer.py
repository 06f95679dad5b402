"""The tests that are on offer for a set or a plan: their costs, when each can be bought, and the budget."""

import itertools
import math
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from beliefnet.analysis.influence_diagrams.stages import cut_into_stages
from beliefnet.analysis.test_selection.backward_induction import Induction
from beliefnet.analysis.test_selection.belief_graph import BeliefGraph
from beliefnet.analysis.value_of_information.candidates import Costs, purchase_points, read_costs
from beliefnet.analysis.value_of_information.objectives import ExpectedUtility, Objective
from beliefnet.analysis.value_of_information.uncertain_costs import check_costs_stay
from beliefnet.model.errors import BeliefNetError, QuestionError, TooLargeError, attempt
from beliefnet.model.odds import read_number

if TYPE_CHECKING:  # most networks never need a long strategy
    from beliefnet.analysis.influence_diagrams.value_vectors import Controller

MOST_STATES_OVER_TIME, MOST_DECISIONS_BY_BELIEF = 20_000, 12


class Offer:
    """`has_stages` says that the tests cannot all be taken as one list before one decision, with options to match."""

    def __init__(
        self, objective: Objective, names: Iterable[Any] | None, costs: Costs | None, budget: float | None
    ) -> None:
        budget = None if budget in (None, math.inf) else read_number(budget)
        if budget is not None and budget < 0:
            raise QuestionError(f"A budget must be at least zero, not {budget}.")
        self.objective, self.budget = objective, math.inf if budget is None else budget * (1 + 1e-12)
        self.solver = objective.solver if isinstance(objective, ExpectedUtility) else None
        if isinstance(objective, ExpectedUtility):
            objective.any_stage = objective.diagram.remembers
        self.tests, self.costs, self.left_out = objective.tests(names, costs)
        network, self._given = objective.query.source, read_costs(objective.query.network, costs)
        conditions = network.conditions
        self.varying_costs = {
            v for v in self.tests if v in conditions.costs and network.nodes[v].name not in self._given
        }
        conditional = self.varying_costs.union(conditions.tests.keys() & self.tests)
        self.check_costs_stay(conditional)
        if not (self.solver and self.solver.diagram.remembers):
            for test in (test for test in conditional if conditions.named_by(test).intersection(self.tests)):
                raise QuestionError(
                    f"Whether or at what cost {network.nodes[test].name} can be run depends on other tests. That is "
                    "followed only for decisions with perfect recall."
                )
            self.has_stages = False
            return
        self.points = {test: purchase_points(self.solver, test) for test in self.tests}
        if self.solver.decides_over_time:
            self.points = {test: self._in_its_own_step(test) for test in self.tests}
        is_later = any(points != (self.solver.before,) for points in self.points.values())
        self.has_stages = bool(conditional) or is_later or self.solver.diagram.is_restricted

    def check_costs_stay(self, tests: Iterable[int]) -> None:
        """Raise if what may be seen before one of these tests is bought could change the mean of its cost."""
        seen = set(self.tests).union(*(self.solver.diagram.knowledge.values() if self.solver else ()))
        check_costs_stay(self.objective.query, tests, self._given, seen)

    def _in_its_own_step(self, test: int) -> tuple[int, ...]:
        """A node that is made a test only here must not be bought before its step has come."""
        assert self.solver
        timeline, conditions = self.solver.query.timeline, self.solver.query.source.conditions
        if not timeline or test in conditions.when or not (own := timeline.place_of(test)):
            return self.points[test]
        diagram = self.solver.diagram
        later = (d for d in diagram.knowledge if (place := timeline.place_of(d)) and place[1] >= own[1])
        return tuple(itertools.islice((d for d in later if test not in diagram.coming_after(d)), 1))

    @property
    def observes_first(self) -> bool:
        """Whether the first decision observes something that could bear on which tests to run."""
        return self.solver is not None and self.objective.stage_sizes[0] > 1

    @property
    def is_staged(self) -> bool:
        """Whether a plan has more to it than one list of tests before one decision that observes nothing."""
        return self.has_stages or self.observes_first or len(self.objective.stage_sizes) > 2

    @cached_property
    def induction(self) -> Induction:
        """Raises TooLargeError, and soon if a `controller` can take over."""
        assert self.solver
        most = MOST_STATES_OVER_TIME if self.is_over_time and not isinstance(self._controller, Exception) else None
        if most and len(self.solver.diagram.knowledge) > MOST_DECISIONS_BY_BELIEF:
            raise TooLargeError("The strategy has too many steps to follow belief by belief.")
        return self._induction(most)

    @property
    def whole_induction(self) -> Induction:
        return self._induction(None)

    def _induction(self, most_states: int | None) -> Induction:
        assert self.solver
        stages = cut_into_stages(self.solver, self.points)
        return Induction(BeliefGraph(self.solver, stages, self.costs, self.varying_costs, self.budget, most_states))

    @property
    def is_over_time(self) -> bool:
        """Whether there are several decisions to make in time slices."""
        return self.solver is not None and self.solver.decides_over_time

    @cached_property
    def _controller(self) -> "Controller | BeliefNetError":
        from beliefnet.analysis.influence_diagrams.value_vectors import Controller, StageModel

        if not self.solver or self.solver.attitude or self.budget < math.inf:
            return TooLargeError("A long strategy can be found only with no budget and no risk attitude.")
        solver = self.solver
        return attempt(lambda: Controller(StageModel(solver, self.points, self.costs, self.varying_costs)))

    @property
    def controller(self) -> "Controller | None":
        """The strategy by value vectors, whose size does not grow with the histories, if it can be found."""
        if isinstance(found := self._controller, BeliefNetError) and not isinstance(found, TooLargeError):
            raise found
        return None if isinstance(found, TooLargeError) else found

    @property
    def why_no_controller(self) -> str:
        return str(self._controller)

    def unpriced(self, tests: Iterable[str]) -> tuple[str, ...]:
        """Return those tests that were named as candidates but have no cost, and so were taken to be free."""
        return tuple(
            name for name in tests if name not in self.objective.query.network.costs and name not in self._given
        )
