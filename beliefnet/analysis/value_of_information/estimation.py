"""The value of knowing something about the draws, from the payoffs under each.

A regression gives the policy: what to choose, given what is learnt. The value is then the mean of the *actual*
payoffs under that policy, so a fit that is slightly off costs only its square. A policy does too well on the draws
that it was fitted to and about as much too badly on others, so the value is the mean of the two, and half their gap
counts towards the error.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from beliefnet.analysis.influence_diagrams.payoffs_by_draw import (
    DrawnPayoffs,
    by_scrambling,
    ratio_with_error,
    roll_back,
)
from beliefnet.analysis.value_of_information.regression import Inputs, Regression
from beliefnet.inference.draws import SCRAMBLINGS
from beliefnet.model.tables import Array

Key = TypeVar("Key", bound=Hashable)

CLEAR = 2  # standard errors, within which two figures cannot be told apart


@dataclass(frozen=True)
class Estimate:
    """A value of information that was found by simulation.

    Attributes
    ----------
    value : float
    error : float
        Its standard error, which allows for the scatter of the draws and for the fit.
    change_probability : float or None
        The chance that the information changes the choice. None with several decisions.

    Examples
    --------
    >>> import beliefnet as bn, pandas as pd
    >>> inputs = pd.DataFrame({"x": [-1, 1] * 100})
    >>> bn.value_from_draws(inputs, pd.DataFrame({"wait": 0, "go": inputs["x"]}))["x"].value
    0.5
    """

    value: float
    error: float
    change_probability: float | None = None


class Worths(NamedTuple):
    """Expected utilities with some information and without, and the standard error of their difference."""

    informed: float
    uninformed: float
    error: float
    change_probability: float | None

    def estimate(self) -> Estimate:
        gain = self.informed - self.uninformed
        is_gain = gain > 1e-13 * abs(self.uninformed)
        return Estimate(
            gain if is_gain else 0.0, self.error, self.change_probability and self.change_probability * is_gain
        )


class _Tally:
    """Running sums by scrambling for one piece of information: as fitted to all the draws, and without each fold."""

    def __init__(self, decisions: int) -> None:
        self.decisions = decisions
        self.regression: Regression | None = None
        self.sums: Array = np.zeros(())
        self.changed = 0.0

    def add(self, inputs: Inputs | None, payoffs: DrawnPayoffs, usual: np.ndarray) -> None:
        utilities, sums = payoffs.utilities, []
        believed = (utilities,) if inputs is None else self._predictions(inputs, payoffs)
        for each in believed:
            sums.append(by_scrambling(roll_back(utilities, each, self.decisions)))
        if utilities.ndim == 3:
            switches = believed[0].max(axis=-1) > np.take_along_axis(believed[0], usual[None, :, None], -1)[..., 0]
            self.changed += float((payoffs.chances * switches).sum())
        self.sums = self.sums + np.array([sums[0], sums[-1]])

    def _predictions(self, inputs: Inputs, payoffs: DrawnPayoffs) -> tuple[Array, ...]:
        utilities = payoffs.utilities
        if not self.regression:
            # With one decision only the differences between options matter, and they are much easier to fit.
            targets = utilities - utilities[..., :1] if utilities.ndim == 3 else utilities
            folded = targets.reshape(SCRAMBLINGS, len(targets) // SCRAMBLINGS, -1)
            self.regression = Regression(inputs, folded, payoffs.weights.reshape(SCRAMBLINGS, -1))
        return tuple(each.reshape(utilities.shape) for each in self.regression.predictions(inputs))


def estimate_worths(
    rounds: Iterable[tuple[DrawnPayoffs, Mapping[Key, Callable[[], Inputs | None]]]],
    informed_decisions: int = 1,
    seen_size: int = 1,
    done: Callable[[], None] = lambda: None,
) -> dict[Key, Worths]:
    """Value each piece of information, given each round's payoffs and, by key, what is known under each draw.

    Inputs of None mean that the whole draw is known. Memory does not grow with the rounds. `seen_size` is as
    `PayoffsByDraw` has it, and `done` is called after each key in each round.
    """
    tallies: dict[Key, _Tally] = {}
    totals, weights, squares, stakes = np.zeros(()), np.zeros(SCRAMBLINGS), 0.0, 0.0
    for payoffs, known in rounds:
        totals = totals + _unseen(by_scrambling(payoffs.utilities), informed_decisions, seen_size)
        weights += by_scrambling(payoffs.weights)
        squares += float(payoffs.weights @ payoffs.weights)
        stakes += _stakes(payoffs)
        usual = np.tile(totals.sum(axis=0).argmax(axis=-1).ravel(), seen_size)
        for key, inputs in known.items():
            tallies.setdefault(key, _Tally(informed_decisions)).add(inputs(), payoffs, usual)
            done()
    decisions = totals.ndim // 2
    uninformed = roll_back(totals, totals.sum(axis=0, keepdims=True), decisions)
    # No gain smaller than that of one draw can be seen.
    resolution = stakes / weights.sum() * squares / weights.sum() ** 2
    found = {}
    for key, tally in tallies.items():
        fitted, held_out = roll_back(tally.sums, tally.sums.sum(axis=1, keepdims=True), decisions - informed_decisions)
        gain, scatter = ratio_with_error((fitted + held_out) / 2 - uninformed, weights)
        error = math.hypot(scatter, (fitted - held_out).sum() / weights.sum() / 2, resolution)
        base, changed = float(uninformed.sum() / weights.sum()), float(tally.changed / weights.sum())
        found[key] = Worths(base + float(gain), base, error, changed if decisions == 1 else None)
    return found


def _unseen(table: Array, informed_decisions: int, seen_size: int) -> Array:
    """Sum out the nodes that are seen only along with the information."""
    axis = table.ndim - 2 * informed_decisions
    return np.asarray(table.reshape(*table.shape[:axis], seen_size, -1, *table.shape[axis + 1 :]).sum(axis=axis))


def _stakes(payoffs: DrawnPayoffs) -> float:
    """Return the sum over the draws of the gap between the best way of acting and the worst."""
    utilities, decisions = payoffs.utilities, payoffs.utilities.ndim // 2
    return float((roll_back(utilities, utilities, decisions) - roll_back(utilities, -utilities, decisions)).sum())
