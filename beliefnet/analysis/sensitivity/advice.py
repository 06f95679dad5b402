"""The sensitivity of advice: which numbers would change the best strategy, and at what values."""

import contextlib
import itertools
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from beliefnet.analysis.evidence.jeffreys_rule import refuse_set_beliefs
from beliefnet.analysis.progress import Progress, tracking
from beliefnet.analysis.sensitivity.advice_inputs import AdviceInputs
from beliefnet.analysis.sensitivity.advice_search import MOST_POINTS, ChangeSearch
from beliefnet.analysis.sensitivity.curves import Curve, Sensitivity
from beliefnet.analysis.sensitivity.ranges import drawn_followers
from beliefnet.analysis.sensitivity.table_entries import TableEntry
from beliefnet.analysis.sensitivity.trial_search import TrialSearch, VariedNumbers
from beliefnet.analysis.test_selection.plans import Plan
from beliefnet.analysis.test_selection.points import count_points
from beliefnet.analysis.test_selection.problems import DecisionProblem
from beliefnet.analysis.test_selection.protocols import PROTOCOL_BOXES
from beliefnet.analysis.test_selection.steps import PlanStep, first_steps
from beliefnet.model.errors import BeliefNetError, QuestionError, TooLargeError
from beliefnet.model.findings import Evidence

MOST_WORK = 6.0  # seconds, as the search estimates them, for each of its two rounds
MOST_SEARCHED = 500  # numbers
NAMED = "cost", "parameter"


@dataclass(frozen=True)
class AdviceChange:
    """A value of one number past which the best strategy is another (a switching value).

    Attributes
    ----------
    parameter : TableEntry
        The number: a table entry, a test's cost or a named parameter.
    to : float
        The switching value.
    rises : bool
        Whether the advice changes above that value, and not below it.
    distance : float
        How far it is from the present value, where 1 is the end of the number's bar in the tornado.
    is_first_step : bool
        Whether what to do first changes, and not only a later step.
    after : mapping of str to str
        The results and choices that lead to the earliest step that changes.
    was, then : PlanStep
        That step in the present advice, and just past the switching value. Further on, it may change again.
    is_once_known : bool
        Whether the number is an uncertain parameter, and merely knowing it to be at its base value changes the advice.
    until : float or None
        For such a parameter, the nearest value past which knowing it leaves that advice as it is, if one was found.
    moves_too : tuple of str
        For a parameter, the others whose distributions are defined from it, and so shift with it.
    is_inclusive : bool
        Whether the advice jumps, and is already the other at the switching value itself.

    Examples
    --------
    >>> import beliefnet as bn
    >>> change = bn.sensitivity(bn.load("party"), candidates=[]).change("Weather", "sun")
    >>> round(change.to, 9), change.rises, change.then.option
    (0.375, False, 'indoors')
    """

    parameter: TableEntry
    to: float
    rises: bool
    distance: float
    is_first_step: bool
    after: Mapping[str, str]
    was: PlanStep
    then: PlanStep
    is_once_known: bool = False
    until: float | None = None
    moves_too: tuple[str, ...] = ()
    is_inclusive: bool = False


def mirror_images(numbers: Iterable[TableEntry]) -> set[str]:
    """Name each probability that only restates an earlier one, since the two make up their whole row."""
    earlier: dict[Hashable, list[TableEntry]] = {}
    mirrors = set()
    for number in {str(each): each for each in numbers if each.kind == "probability"}.values():
        row = earlier.setdefault((number.node, *number.given.items()), [])
        if any(abs(other.value + number.value - 1) < 1e-15 for other in row):
            mirrors.add(str(number))
        row.append(number)
    return mirrors


class AdviceSensitivity(Sensitivity):
    """What `sensitivity` returns for advice: a `Sensitivity` in which the strategy is chosen afresh at each value.

    Attributes
    ----------
    value : float
        The worth of the advice, after the costs of its tests.
    first_step : PlanStep or None
        None if that depends on what the first decision observes.
    changes : tuple of AdviceChange
        For each number and direction, the nearest change to the advice, and the nearest to its first step. Changes to
        the first step lead, nearest first. `change(...)` gives any one number's.
    is_afresh : bool
        False if the problem is too large to solve many times. The plan is then compared only with running no test.
    boxes : int or None
        If the plan is too large to follow, the size of the `Plan.protocol` that stands for it here.
    unchecked : int
        How many numbers were not searched, for want of time. `unchecked_in` names their parameters and nodes.
    is_of_opening : bool
        With decisions in time slices, changes are sought only up to the first choice that follows something seen.
    is_point_based : bool
        Whether such a strategy is solved afresh only at likely beliefs, which gave the exact result as things stand.
    unnamed : list of str
        What was not varied: tables and costs with numbers in or beside a formula, and parameters of 0 with no range.

    Examples
    --------
    >>> import beliefnet as bn
    >>> found = bn.sensitivity(bn.load("oil_wildcatter"))
    >>> round(found.value, 9), round(found.curve("Seismic")(15), 9)
    (22.5, 20.0)
    """

    boxes: int | None = None
    is_of_opening = is_point_based = False
    _numbers: VariedNumbers
    _search: TrialSearch

    def __init__(self, problem: DecisionProblem, plan: Plan, odds_factor: float, progress: Progress = False) -> None:
        refuse_set_beliefs(problem.query.findings, "change")
        if not problem.induction:
            problem.untested.solve()  # which raises if there are no rivals to compare the plan with
        self._begin(problem, plan, odds_factor)
        if count_points(plan.start) > MOST_POINTS or not problem.has_whole_plan:
            plan, self.boxes = _protocol_of(plan, problem), PROTOCOL_BOXES
        self._numbers = inputs = AdviceInputs(problem, odds_factor)
        self._search = search = ChangeSearch(inputs, plan.start, is_best=plan.exact and not self.boxes)
        self._entries, self.is_afresh, steps = (
            inputs.entries,
            search.is_afresh,
            first_steps(plan.start, problem.decisions[-1]),
        )
        self.first_step, self.left_out = steps[0] if len(steps) == 1 else None, inputs.left_out
        self.value = problem.solve().worth if search.is_afresh else search.lines.worth_now(search.advice)
        self.unnamed = inputs.unnamed
        self._at_ends = np.full((2, len(inputs)), self.value)
        self._search_all(*self._in_order(inputs, search), progress)
        self._finish(search.advice.now[1])

    def _begin(self, problem: DecisionProblem, plan: Plan, odds_factor: float) -> None:
        self.given, self.subject, self.odds_factor = plan.given, plan.measure, odds_factor
        self._parameters, self.is_averaged = problem.query.source.parameters, problem.query.is_averaged
        self._found: dict[int, list[AdviceChange]] = {}

    def _finish(self, rounding: float) -> None:
        self._swings = np.ptp([*self._at_ends, np.full(len(self._numbers), self.value)], axis=0)
        self._swings[self._swings <= 1e-12 * abs(self.value) + rounding] = 0
        found = [change for position in self._found for change in self._found[position]]
        twice = mirror_images(change.parameter for change in found)
        found = [change for change in found if str(change.parameter) not in twice]
        self.changes = tuple(sorted(found, key=lambda change: (not change.is_first_step, change.distance)))

    def _in_order(self, inputs: AdviceInputs, search: ChangeSearch) -> tuple[list[int], list[int]]:
        """Return the numbers to search by trial, with those that have names first, and along lines, nearest first."""
        lines = search.lines
        linear = np.flatnonzero(inputs.is_varied & inputs.is_linear)
        others = np.flatnonzero(inputs.is_varied & ~inputs.is_linear).tolist()
        others.sort(key=lambda position: inputs[position].kind not in NAMED)
        nearness = np.full(len(linear), np.inf)
        for rival, side in itertools.product(lines.known[1:], (-1, 1)):
            values = lines.crossings(search.advice, rival, linear, side)
            inside = (inputs.limits[0, linear] <= values) & (values <= inputs.limits[1, linear])
            np.fmin(nearness, np.where(inside, inputs.distance(linear, values), np.inf), out=nearness)
        reach = np.abs(search.advice.slopes[0] * np.diff(inputs.ends, axis=0)[0])[linear]
        order = linear[np.lexsort([-reach, nearness])].tolist()
        if search.knows_every_strategy or not search.is_afresh:  # so the lines say all that can be said
            self._at_ends[:, linear] = [lines.worths(linear, ends[linear]) for ends in inputs.ends]
            order = order[: min(MOST_SEARCHED, int(np.isfinite(nearness).sum()))]
        if not search.is_afresh:
            self.left_out = [*self.left_out, *(str(inputs[position]) for position in others)]
            others = []
        return others, order

    def _search_all(self, by_trial: list[int], along_lines: list[int], progress: Progress) -> None:
        """Search until the work runs out, and first those numbers that turn the advice at an end of their bars."""
        numbers, search, steady = self._numbers, self._search, set[int]()
        with tracking(progress, 100, "%") as report:

            def while_work_lasts(queue: list[int], most: float, percent: int) -> Iterator[int]:
                started = search.work
                for done, position in enumerate(queue):
                    if (used := (search.work - started) / most) > 1:
                        return
                    report(percent + int(50 * max(done / len(queue), used)))
                    yield position

            for position in while_work_lasts(by_trial, MOST_WORK, 0):
                self._find_ends(position)
                if search.turns_within_bar(position):
                    self._searched(position)
                elif not (numbers[position].kind in NAMED and self._is_searched_past_bar(position)):
                    steady.add(position)
            by_trial = sorted((each for each in by_trial if each not in self._found), key=steady.__contains__)
            queue = [each for pair in itertools.zip_longest(by_trial, along_lines) for each in pair if each is not None]
            for position in while_work_lasts(queue, MOST_WORK, 50):
                self._searched(position)
            report(100)
        left = [position for position in queue if position not in self._found]
        self.unchecked, self.unchecked_in = len(left), list(dict.fromkeys(numbers[each].node for each in left))

    def _is_searched_past_bar(self, position: int) -> bool:
        return bool(self._numbers.limits[1, position] > self._numbers.ends[1, position])

    def _find_ends(self, position: int) -> None:
        for side, end in enumerate(self._numbers.ends[:, position].tolist()):
            try:
                self._at_ends[side, position] = self._search.worth_at(position, end)
            except BeliefNetError:  # the model has no meaning there
                self._numbers.ends[side, position] = self._numbers.values[position]

    def _searched(self, position: int) -> list[AdviceChange]:
        if position not in self._found:
            numbers, number = self._numbers, self._numbers[position]
            is_parameter = number.kind == "parameter"
            moves_too = tuple(drawn_followers(self._parameters, number.node)) if is_parameter else ()
            self._found[position] = [
                AdviceChange(
                    number, value, side > 0, round(float(numbers.distance(position, value)), 9),
                    parting.is_first_step, dict(parting.after), parting.was, parting.then, moves_too=moves_too,
                    is_inclusive=is_inclusive,
                )
                for side in (-1, 1)
                for value, parting, is_inclusive in self._search.changes(position, side)
            ]  # fmt: skip
            if is_parameter and self._parameters.sources[number.node]:
                self._found[position] = [self._once_known(position, change) for change in self._found[position]]
            self._find_ends(position)
        return self._found[position]

    def _once_known(self, position: int, change: AdviceChange) -> AdviceChange:
        if change.distance:
            return change
        until = self._search.return_of_advice(position, only_first_step=change.is_first_step)
        return replace(change, is_once_known=True, until=until)

    def _curve(self, position: int) -> Curve:
        number, (low, high) = self._numbers[position], self._numbers.ends[:, position].tolist()
        search, worth_at = self._search, partial(self._search.worth_at, position)
        if (
            isinstance(search, ChangeSearch)
            and search.inputs.is_linear[position]
            and not search.problem.solver.attitude
        ):
            slope = search.lines.slope_now(search.advice, position)
        else:
            below, above = (number.value + (end - number.value) * 1e-4 for end in (low, high))
            slope = (worth_at(above) - worth_at(below)) / (above - below) if above > below else 0.0
        at_low, at_high = self._at_ends[:, position].tolist()
        return Curve(number, None, slope, low, high, at_low, at_high, worth_at)

    def _position(self, node: str, state: Any, given: Evidence | None) -> int:
        self._searched(position := self._locate(node, state, given))
        return position

    def _locate(self, node: str, state: Any, given: Evidence | None) -> int:
        inputs = self._numbers
        assert isinstance(inputs, AdviceInputs)
        network, position = inputs.problem.query.source, None
        if state is None and given is None:
            position = inputs.position_of(network.formula_names.match(node))
        position = super()._position(node, state, given) if position is None else position
        if not inputs.is_varied[position] and network.table_parameters.get(network.index[node]):
            raise QuestionError(f"{inputs[position]} follows from parameters. Ask about one of those.")
        if not (self.is_afresh or inputs.is_linear[position]):
            raise TooLargeError(f"To vary {inputs[position]} the problem must be solved afresh, and it is too large.")
        return position

    def change(self, node: str, state: Any = None, given: Evidence | None = None) -> AdviceChange | None:
        """Return the change that leads among those of one number, which is named as for `curve`, or None."""
        found = self._searched(self._position(node, state, given))
        return min(found, key=lambda change: (not change.is_first_step, change.distance), default=None)

    def _data(self) -> Mapping[str, Any]:
        own = (
            "first_step",
            "changes",
            "is_afresh",
            "boxes",
            "unchecked",
            "unchecked_in",
            "unnamed",
            "is_of_opening",
            "is_point_based",
        )
        return {**super()._data(), **{key: getattr(self, key) for key in own}}


def _protocol_of(plan: Plan, problem: DecisionProblem) -> Plan:
    if problem.has_whole_plan:
        with contextlib.suppress(QuestionError):
            if (short := plan.protocol(PROTOCOL_BOXES)).tests:
                return short
    raise TooLargeError("The strategy has too many branches to vary. Offer fewer tests, or give more evidence.")
