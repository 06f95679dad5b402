"""Finding the values of a number at which the best strategy changes.

Where strategies are straight lines in the number, the problem is solved where the known lines cross. That either
confirms the crossing or finds a better strategy (Eisner and Severance 1976), so no change is missed. Otherwise a few
values are tried, as in `trial_search`.
"""

import itertools
from collections.abc import Iterator

import numpy as np

from beliefnet.analysis.sensitivity.advice_inputs import AdviceInputs
from beliefnet.analysis.sensitivity.strategy_lines import Line, StrategyLines
from beliefnet.analysis.sensitivity.trial_search import Found, Trial, TrialSearch, gain_at_the_start
from beliefnet.analysis.test_selection.points import Point, count_points
from beliefnet.analysis.test_selection.problems import DecisionProblem, Solution
from beliefnet.analysis.test_selection.steps import Parting
from beliefnet.inference.cohorts import declared_network
from beliefnet.inference.compiled.engine import CompiledEngine

TIE = 1e-12  # of a worth
NO_WIDTH = 1e-9  # of the way that a number has moved
MOST_POINTS = 600  # in a plan that is solved afresh
MOST_WORK_ALONG_LINES = 0.3  # for one number and direction: a large plan can change in hundreds of small ways
FOR_A_COHORTS_STEP, FOR_AVERAGING_A_STEP = 6e-5, 3e-4
PASS, PASS_FOR_A_NODE, FOR_A_STATE, AVERAGING, PGMPY_PASS_FOR_A_NODE = 2e-4, 3e-5, 5e-7, 0.01, 1e-3


class ChangeSearch(TrialSearch):
    """Unless `is_afresh`, the advice is compared only with the strategies that are known at the start."""

    def __init__(self, inputs: AdviceInputs, advice: Point, *, is_best: bool) -> None:
        self.inputs, self.lines, problem = inputs, StrategyLines(inputs), inputs.problem
        super().__init__(problem, inputs)
        self.advice = self.lines.of(advice)
        self.is_afresh = is_best and problem.induction is not None
        rivals = [*problem.alternatives, *problem.untested.alternatives[:1]] if self.is_afresh else []
        for rival in rivals or problem.untested.alternatives:
            if count_points(rival.start) <= MOST_POINTS:
                self.lines.of(rival.start)
        self.knows_every_strategy = self.is_afresh and not (problem.offer.tests or problem.offer.is_staged)
        self._solved: dict[tuple[int, float], tuple[DecisionProblem, Solution]] = {}  # of the number in hand
        engine, nodes = problem.query.engine, len(problem.query.network)
        is_compiled = isinstance(engine, CompiledEngine)
        each = 1e-9 * engine.general_plan(runs=0)[1].cost if isinstance(engine, CompiledEngine) else 0.0
        self._pass = PASS + each + nodes * (PASS_FOR_A_NODE if is_compiled else PGMPY_PASS_FOR_A_NODE)

    @property
    def work(self) -> float:
        return self._solving + self.lines.passes * self._pass

    def _try(self, position: int, value: float) -> Trial:
        start, worth = self.solution_at(position, value)
        return Trial(worth, self.problem.parting(self.advice.start, start))

    def _gain(self, position: int, value: float, parting: Parting) -> float | None:
        solved = self._solved.get((position, value))
        return gain_at_the_start(solved[0], parting) if solved else None

    def worth_at(self, position: int, value: float) -> float:
        low, high = self.inputs.limits[:, position]
        is_known = not self.is_afresh or (self.knows_every_strategy and low <= value <= high)
        if self.inputs.is_linear[position] and is_known:
            return float(self.lines.worths(np.array([position]), np.array([value]))[0])
        return super().worth_at(position, value)

    def solution_at(self, position: int, value: float) -> Solution:
        if (position, value) not in self._solved:
            self._solved = {key: solved for key, solved in self._solved.items() if key[0] == position}
            self._solved[position, value] = self._solve(position, value)
        return self._solved[position, value][1]

    def _solve(self, position: int, value: float) -> tuple[DecisionProblem, Solution]:
        problem = self.inputs.problem_with(position, value)
        solution, stages = problem.solve(), problem.offer.induction.graph.stages
        if self._begins_otherwise(solution.start):  # a tie goes to a strategy that begins as the advice does
            least = solution.worth - TIE * abs(solution.worth)
            level = itertools.takewhile(lambda each: each.worth >= least, problem.alternatives)
            solution = next((each for each in level if not self._begins_otherwise(each.start)), solution)
        self._solving += sum(5 * self._pass + FOR_A_STATE * stage.following.size for stage in stages)
        slices = declared_network(problem.query.source).slices
        steps = slices.steps if slices else 0
        self._solving += FOR_A_COHORTS_STEP * steps
        if problem.query.is_averaged and problem.query.source is not self.problem.query.source:
            self._solving += AVERAGING + FOR_AVERAGING_A_STEP * steps
        return problem, solution

    def _begins_otherwise(self, start: Point) -> bool:
        return bool((parting := self.problem.parting(self.advice.start, start)) and parting.is_first_step)

    def best_line_at(self, position: int, value: float) -> Line | None:
        """Solve the problem at a value, unless that can teach nothing, and learn the line of its best strategy."""
        if self.knows_every_strategy or not self.is_afresh:
            return None
        return self.lines.of(self.solution_at(position, value).start)

    def _outwards(self, position: int, side: int) -> Iterator[Found]:
        if not self.inputs.is_linear[position]:
            yield from self._by_trial(position, side)
            return
        started = self.work
        for found in self._along_lines(position, side):
            yield found
            if self.work - started > MOST_WORK_ALONG_LINES:
                yield from self._by_trial(position, side, only_leading=True)
                return

    def _along_lines(self, position: int, side: int) -> Iterator[Found]:
        now, limit = float(self.inputs.values[position]), float(self.inputs.limits[int(side > 0), position])
        best, since = self.advice, now
        while True:
            until, rival = self._next_crossing(best, position, since, limit, side)
            known = len(self.lines.known)
            better = self.best_line_at(position, until)
            if better and len(self.lines.known) > known and self.lines.lead(better, best, position, until) > 0:
                continue
            is_best_somewhere = abs(until - since) > NO_WIDTH * abs(until - now)
            if is_best_somewhere and (parting := self._parting_at(position, (since + until) / 2, best)):
                yield Found(
                    0.0 if abs(since) < NO_WIDTH * abs(now) and not self.inputs.is_probability[position] else since,
                    parting,
                )
            if rival is None:
                return
            best, since = rival, until

    def _parting_at(self, position: int, value: float, best: Line) -> Parting | None:
        """Another strategy may be as good as the `best`, and yet begin as the advice does."""
        parting = self.problem.parting(self.advice.start, best.start)
        if parting and parting.is_first_step and self.is_afresh and not self.knows_every_strategy:
            return self.problem.parting(self.advice.start, self.solution_at(position, value).start)
        return parting

    def _next_crossing(
        self, best: Line, position: int, since: float, limit: float, side: int
    ) -> tuple[float, Line | None]:
        ahead = [line for line in self.lines.known if self.lines.lead(line, best, position, limit) > 0]
        crossings = ((float(self.lines.crossings(best, line, position, side)), line) for line in ahead)
        real = [(value, line) for value, line in crossings if not np.isnan(value)]
        value, rival = min(real, key=lambda each: side * each[0], default=(limit, None))
        return max(value, since, key=lambda each: side * each), rival
