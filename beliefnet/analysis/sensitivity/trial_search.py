"""Finding where the advice changes by trying a few values of a number, and bisecting between two that differ."""

import contextlib
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from beliefnet.analysis.sensitivity.table_entries import TableEntry
from beliefnet.analysis.test_selection.problems import DecisionProblem
from beliefnet.analysis.test_selection.steps import Parting
from beliefnet.model.errors import (
    BeliefNetError,
    ImpossibleEvidenceError,
    NetworkError,
    PrecisionError,
    QuestionError,
)
from beliefnet.model.tables import Array

T = TypeVar("T")
Found = tuple[float, Parting]
MEANINGLESS = NetworkError, QuestionError, ImpossibleEvidenceError, PrecisionError

HALVINGS, ROUGH_HALVINGS = 18, 9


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


class TrialSearch(ABC):
    """Work is estimated in seconds, and not read from a clock, so that the same call gives the same answer."""

    shares_of_a_bar: tuple[float, ...] = (0.25, 0.5, 0.75, 1, 2, 4, 8, 16)

    def __init__(self, problem: DecisionProblem, numbers: VariedNumbers, halvings: int) -> None:
        self.problem, self._numbers, self._halvings = problem, numbers, halvings
        self._trials: dict[tuple[int, float], Trial] = {}
        self._solving = 0.0

    @property
    def work(self) -> float:
        """The seconds that the search would have taken so far, on a usual machine."""
        return self._solving

    @abstractmethod
    def _try(self, position: int, value: float) -> Trial: ...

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
        """Return the nearest change as a number falls (-1) or rises (1), and then the nearest to the first step."""
        found: list[Found] = []
        for value, parting in self._outwards(position, side):
            if self._leads(parting):
                return [*found, (value, parting)]
            found = found or [(value, parting)]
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

        def is_as_advised(value: float) -> bool:
            parting = self.trial(position, value).parting
            return not parting or (only_first_step and not parting.is_first_step)

        returns = []
        for values in filter(None, (self._trial_values(position, side) for side in (-1, 1))):
            with contextlib.suppress(*MEANINGLESS):
                returns += [found[0]] if (found := self._first_change(is_as_advised, values)) else []
        return min(returns, key=lambda value: float(self._numbers.distance(position, value)), default=None)

    def _by_trial(self, position: int, side: int, *, only_leading: bool = False) -> Iterator[Found]:
        if not (values := self._trial_values(position, side)):
            return
        now = values[0]

        def any_change(value: float) -> Parting | None:
            return self.trial(position, value).parting

        def leading_change(value: float) -> Parting | None:
            return parting if (parting := any_change(value)) and self._leads(parting) else None

        try:
            for change_at in [leading_change] if only_leading else [any_change, leading_change]:
                if not (found := self._first_change(change_at, values)):
                    return
                if found[0] == now and side > 0 and change_at(now):
                    return  # it differs at the base value itself, which the other direction has said
                yield found
        except MEANINGLESS:
            return  # the model has no meaning past here, as when a row leaves [0, 1] or a utility leaves its curve

    def _first_change(self, change_at: Callable[[float], T | None], values: list[float]) -> tuple[float, T] | None:
        # Known to be at its base value, an uncertain parameter can give other advice than it does while uncertain.
        if parting := change_at(now := values[0]):
            return now, parting
        for near, far in itertools.pairwise(values):
            if parting := change_at(far):
                gone = abs(near - now) or abs(far - now)  # the step to the limit can be far longer than that
                for _ in range(self._halvings + max(0, round(math.log2(abs(far - near) / gone)))):
                    if nearer := change_at(middle := (near + far) / 2):
                        far, parting = middle, nearer
                    else:
                        near = middle
                value = _roundest_between(near, far)
                return (value, parting) if value != values[-1] else None  # at the limit itself, it is only a tie
        return None


def _roundest_between(one: float, other: float) -> float:
    """Return the number with the fewest digits in a narrow interval, since a budget makes round ones decisive."""
    low, high = sorted((one, other))
    rounded = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
    return 0.0 if low <= 0 <= high else next((value for value in rounded if low <= value <= high), low)
