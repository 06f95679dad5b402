"""Finding where the advice changes by trying a few values of a number, and closing in between two that differ."""

import contextlib
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from beliefnet.analysis.sensitivity.narrowing import Gain, narrowed, secant_root
from beliefnet.analysis.sensitivity.table_entries import TableEntry
from beliefnet.analysis.test_selection.problems import DecisionProblem
from beliefnet.analysis.test_selection.steps import Parting, is_observation, step_at
from beliefnet.model.errors import (
    BeliefNetError,
    ImpossibleEvidenceError,
    NetworkError,
    PrecisionError,
    QuestionError,
)
from beliefnet.model.tables import Array

ChangeAt = Callable[[float], Parting | None]
MEANINGLESS = NetworkError, QuestionError, ImpossibleEvidenceError, PrecisionError

# A change is placed to within these shares of its value, and of the way to it. Its digits are shown until it differs
# from the present value. At that value itself, or at zero, there would be no end to it but for a share of the step.
OF_THE_VALUE, OF_THE_WAY, OF_THE_STEP = 1e-5, 1e-2, 1e-7
STEEPEST = 10  # times the slope over the whole step: a gain that changes faster than this is taken to jump


class VariedNumbers(ABC):
    """Numbers by *position*. `ends` [side][position] are their bars', and `limits` how far a change is sought."""

    factor: float
    values: Array
    ends: Array
    limits: Array
    is_probability: np.ndarray

    @abstractmethod
    def __getitem__(self, position: int) -> TableEntry: ...

    def __len__(self) -> int:
        return len(self.values)

    def distance(self, positions: np.ndarray | int, values: Array | float) -> Array:
        """Return how far these values lie from the present ones, where 1 is the end of the tornado's bar."""
        now = self.values[positions]
        with np.errstate(all="ignore"):
            log_odds = np.log(values / now * (1 - now) / (1 - np.asarray(values))) / math.log(self.factor)
            share = (values - now) / (self.ends[np.greater(values, now).astype(int), positions] - now)
        return np.where(values == now, 0.0, np.abs(np.where(self.is_probability[positions], log_odds, share)))


class Trial(NamedTuple):
    """The best strategy at one value of a number."""

    worth: float
    parting: Parting | None  # from the advice


class Found(NamedTuple):
    value: float
    parting: Parting
    is_inclusive: bool = False


class TrialSearch(ABC):
    """Work is estimated in seconds, and not read from a clock, so that the same call gives the same answer."""

    shares_of_a_bar: tuple[float, ...] = (0.25, 0.5, 0.75, 1, 2, 4, 8, 16)

    def __init__(self, problem: DecisionProblem, numbers: VariedNumbers) -> None:
        self.problem, self._numbers = problem, numbers
        self._trials: dict[tuple[int, float], Trial] = {}
        self._solving = 0.0

    @property
    def work(self) -> float:
        """The seconds that the search would have taken so far, on a usual machine."""
        return self._solving

    @abstractmethod
    def _try(self, position: int, value: float) -> Trial: ...

    @abstractmethod
    def _gain(self, position: int, value: float, parting: Parting) -> float | None:
        """Return by how much a parting's new step beats the old at a value that was tried, if that is at hand."""

    def trial(self, position: int, value: float) -> Trial:
        if (position, value) not in self._trials:
            self._trials[position, value] = self._try(position, value)
        return self._trials[position, value]

    def worth_at(self, position: int, value: float) -> float:
        return self.trial(position, value).worth

    def turns_within_bar(self, position: int) -> bool:
        """Say whether the advice is another at either end of a number's bar."""
        for end in self._numbers.ends[:, position].tolist():
            with contextlib.suppress(BeliefNetError):
                if self.trial(position, end).parting:
                    return True
        return False

    def changes(self, position: int, side: int) -> list[Found]:
        """As a number falls (-1) or rises (1), return the nearest change: of all, that leads, and to the first step."""
        found: list[Found] = []
        for change in self._outwards(position, side):
            if change.parting.is_first_step:
                return [*found, change]
            if not found or (self._leads(change.parting) and not self._leads(found[-1].parting)):
                found.append(change)
        return found

    def _leads(self, parting: Parting) -> bool:
        """Say whether a change is of the kind that is sought even past a nearer one."""
        return parting.is_first_step

    def _outwards(self, position: int, side: int) -> Iterator[Found]:
        return self._by_trial(position, side)

    def _trial_values(self, position: int, side: int) -> list[float]:
        """Return values from the present one out to the limit, or none if it is at the limit."""
        numbers, place = self._numbers, int(side > 0)
        now, end, limit = (float(row[position]) for row in (numbers.values, numbers.ends[place], numbers.limits[place]))
        if side * (limit - now) <= 0:
            return []
        tried = (end if share == 1 else now + share * (end - now) for share in self.shares_of_a_bar)
        return [now, *itertools.takewhile(lambda value: side * (limit - value) > 1e-9 * abs(limit), tried), limit]

    def return_of_advice(self, position: int, *, only_first_step: bool) -> float | None:
        """For a number that changes the advice at its present value, return the nearest value at which it does not."""

        def change_at(value: float) -> Parting | None:
            parting = self.trial(position, value).parting
            return parting if parting and (parting.is_first_step or not only_first_step) else None

        returns = []
        for values in filter(None, (self._trial_values(position, side) for side in (-1, 1))):
            with contextlib.suppress(*MEANINGLESS):
                if step := next((pair for pair in itertools.pairwise(values) if not change_at(pair[1])), None):
                    found = self._change_between(position, change_at, *reversed(step))
                    returns += [found.value] if found and found.value != values[-1] else []
        return min(returns, key=lambda value: float(self._numbers.distance(position, value)), default=None)

    def _by_trial(self, position: int, side: int, *, only_leading: bool = False) -> Iterator[Found]:
        if not (values := self._trial_values(position, side)):
            return
        now = values[0]

        def change_of(is_of_kind: Callable[[Parting], bool]) -> ChangeAt:
            return lambda value: each if (each := self.trial(position, value).parting) and is_of_kind(each) else None

        kinds = [lambda parting: True, self._leads, lambda parting: parting.is_first_step]
        try:
            for change_at in map(change_of, kinds[1:] if only_leading else kinds):
                if not (found := self._first_change(position, change_at, values)):
                    return
                if found.value == now and side > 0 and change_at(now):
                    return  # it differs at the base value itself, which the other direction has said
                yield found
        except MEANINGLESS:
            return  # the model has no meaning past here, as when a row leaves [0, 1] or a utility leaves its curve

    def _first_change(self, position: int, change_at: ChangeAt, values: list[float]) -> Found | None:
        # Known to be at its base value, an uncertain parameter can give other advice than it does while uncertain.
        if parting := change_at(values[0]):
            return Found(values[0], parting)
        for near, far in itertools.pairwise(values):
            if found := self._change_between(position, change_at, near, far):
                is_jump = found.is_inclusive and (self._gain(position, far, found.parting) or 0.0) > 0
                return found if found.value != values[-1] or is_jump else None  # else it is a tie at the limit itself
        return None

    def _change_between(self, position: int, change_at: ChangeAt, near: float, far: float) -> Found | None:
        """Return the change that comes first on the way from `near`, where there is none, if there is one at `far`."""
        if not (first := change_at(far)):
            return None
        now, partings = float(self._numbers.values[position]), [first]
        least = OF_THE_STEP * min(abs(far - near), abs(near - now) or math.inf)  # the step to the limit can be vast

        def has_changed(value: float) -> bool:
            partings.extend(filter(None, [parting := change_at(value)]))
            return bool(parting)

        def gain(value: float) -> float | None:
            return self._gain(position, value, partings[-1])

        def width(*ends: float) -> float:
            return max(least, min(min(OF_THE_VALUE * abs(end), OF_THE_WAY * abs(end - now)) for end in ends))

        ends = narrowed(near, far, has_changed, gain, width)
        if _slope(ends, gain) < STEEPEST * _slope((near, far), gain) and (root := secant_root(ends, gain)) is not None:
            root = min(max(root, min(ends)), max(ends))
            return Found(_roundest_between(root - least, root + least), partings[-1])
        value = _roundest_between(*ends)
        is_round = value == round(value) or value == float(f"{value:.3g}")
        return Found(value, partings[-1], is_round and bool(change_at(value)))


def gain_at_the_start(problem: DecisionProblem, parting: Parting) -> float | None:
    """Return by how much one first step beats another, each being followed by what is best."""
    if parting.after:
        return None
    rivals = (each for each in reversed(problem.alternatives) if not is_observation(each.start))
    worths = {step_at(each.start, problem.decisions[-1]): each.worth for each in rivals}
    return worths[parting.then] - worths[parting.was] if {parting.was, parting.then} <= worths.keys() else None


def _slope(ends: tuple[float, float], gain: Gain) -> float:
    one, other = map(gain, ends)
    return math.nan if one is None or other is None else abs((other - one) / (ends[1] - ends[0]))


def _roundest_between(one: float, other: float) -> float:
    """Return the number with the fewest digits in a narrow interval, since a budget makes round ones decisive."""
    low, high = sorted((one, other))
    rounded = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
    return 0.0 if low <= 0 <= high else next((value for value in rounded if low <= value <= high), low)
