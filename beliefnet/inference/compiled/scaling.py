"""Running a batch whose cases are too improbable for a float, at about the speed of plain arithmetic.

Each case's part of a table has a scale of its own (Rabiner 1989). That alone is not safe, as the entries of one case
can drift further apart than floats reach, and later findings can pull them back. So each table also carries a bound on
its least positive entry. A step that could underflow first rescales its two tables, and works in logarithms only if
that is not enough. No product ever underflows, so a zero is a true zero.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from beliefnet.inference.compiled.kernels import LOG_SUM, PLAIN, Algebra, StepFunction
from beliefnet.inference.compiled.problem import CASE
from beliefnet.inference.compiled.schedule import Schedule
from beliefnet.inference.engine import logarithm
from beliefnet.model.tables import Array

LOG_LEAST_PRODUCT = -700.0  # floats begin to lose digits at -708
LOG_LEAST_FORWARD = -200.0  # forward tables are rescaled early, or each would need it again in the reverse pass


class Scaled(NamedTuple):
    """A table that stands for `entries` × exp(`log_scale`), or with `in_logs` for exp(`entries`)."""

    entries: Array
    has_cases: bool  # on its last axis, and then `log_scale` may have that axis too
    log_scale: Any = 0.0
    log_floor: float = -math.inf  # no positive entry is less
    in_logs: bool = False

    @classmethod
    def of(cls, entries: Array, has_cases: bool, log_scale: Any = 0.0) -> "Scaled":
        least = entries.min() or np.where(entries > 0, entries, 1).min()
        return cls(entries, has_cases, log_scale, math.log(least))

    def logs(self) -> Array:
        return self.entries if self.in_logs else logarithm(self.entries) + self.log_scale

    def rescaled(self) -> "Scaled":
        """Make each case's entries sum to 1, so that no product overflows. Those too far apart stay in logarithms."""
        entries, log_scale = self.entries, self.log_scale
        states = tuple(range(entries.ndim - self.has_cases))
        if self.in_logs:
            peaks = entries.max(axis=states)
            log_scale = np.where(peaks > -math.inf, peaks, 0)
            entries = entries - log_scale
            if not entries.min(where=entries != -math.inf, initial=0) > LOG_LEAST_PRODUCT:
                return self
            entries = np.exp(entries)
        totals = entries.sum(axis=states)
        totals = np.where(totals > 0, totals, 1)
        return Scaled.of(entries / totals, self.has_cases, log_scale + np.log(totals))


class BatchSchedule(Schedule):
    """A schedule with an axis of cases. Asked for logarithms, it takes them only of its results."""

    def run(self, weights: Mapping[int, Array], algebra: Algebra, tables: Sequence[Array] = ()) -> list[Any]:
        if algebra is not LOG_SUM:
            return super().run(weights, algebra, tables)
        has_cases, tree_size = [CASE in scope for scope in self.scopes], 2 * len(self.problem.scopes) - 1
        values: list[Any] = [
            None if leaf is None else Scaled.of(leaf, own)
            for leaf, own in zip(self.leaves(weights, PLAIN, tables), has_cases, strict=True)
        ]
        for kernel, result, left, right, spent in self._program:
            made = None
            if result != self._seed:  # which divides
                made = _product(kernel, values[left], values[right], has_cases[result])
                if made is None:
                    values[left], values[right] = values[left].rescaled(), values[right].rescaled()
                    made = _product(kernel, values[left], values[right], has_cases[result])
            if made is None:
                logs = kernel(values[left].logs(), values[right].logs(), LOG_SUM.plus)
                made = Scaled(logs, has_cases[result], in_logs=True)
            elif result < tree_size and made.log_floor < LOG_LEAST_FORWARD:
                made = made.rescaled()
            values[result] = made
            for slot in spent:
                values[slot] = None
        return [None if value is None else value.logs() for value in values]


def _product(kernel: StepFunction, left: Scaled, right: Scaled, keeps_cases: bool) -> Scaled | None:
    """Do a step in plain arithmetic, or return None if it could underflow."""
    entries, log_scale, log_floor = left.entries, left.log_scale + right.log_scale, left.log_floor + right.log_floor
    if not keeps_cases and np.ndim(log_scale) and log_floor > LOG_LEAST_PRODUCT:  # cases are added on a common scale
        common = log_scale.max()
        entries, log_floor = entries * np.exp(log_scale - common), log_floor + log_scale.min() - common
        log_scale = common
    if not log_floor > LOG_LEAST_PRODUCT:
        return None
    return Scaled(kernel(entries, right.entries, None), keeps_cases, log_scale, log_floor)
