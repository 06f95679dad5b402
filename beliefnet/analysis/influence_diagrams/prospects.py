"""Comparing prospects without losing the digits that tell them apart.

A prospect is the chance of each prize of each utility node, on a last axis (see `inference/utility_variables.py`).
Chances are only added and multiplied, so each is accurate however small it is. Utilities come in last, when two
prospects are compared: what both share cancels prize by prize, and the rest is measured from where most of it lies. So
precision is relative to the difference between those two, whatever else the diagram holds.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from beliefnet.model.tables import Array

ROUNDING = 4e-15  # the share of a sum of like-signed terms that is put down to rounding
PLAINLY_APART = 1e-3  # of their sizes, so that subtracting two expected utilities loses few digits
CHANCES_AT_ONCE = 1_000_000


class Gain(NamedTuple):
    """A difference in worth, and how much of it could be rounding. It is exactly 0 if all of it could."""

    amount: float
    rounding: float = 0.0

    def less(self, *others: "Gain") -> "Gain":
        amount = math.fsum([self.amount, *(-other.amount for other in others)])
        rounding = self.rounding + sum(other.rounding for other in others)
        return Gain(amount if abs(amount) > rounding else 0.0, rounding)


class Scale:
    """The prizes of some utility nodes, end to end. Every `prospects` argument is indexed [...][prize]."""

    def __init__(self, own: Sequence[Array]) -> None:
        self.prizes, counts = np.concatenate(own), list(map(len, own))
        self.spread = sum(float(prizes[-1]) - float(prizes[0]) for prizes in own)
        self._owners = np.repeat(np.arange(len(own)), counts)
        self._starts = np.cumsum([0, *counts[:-1]])
        self._roundings = ROUNDING * np.abs(self.prizes)

    def probability(self, prospects: Array) -> Array:
        """Return the total probability of each prospect, which is below 1 if it is joint with other states."""
        return np.asarray(_dot(prospects, self._owners == 0))

    def worth(self, prospects: Array) -> Array:
        """Return the expected utilities, as exactly 0 where gains and losses leave only rounding."""
        worth = _dot(prospects, self.prizes)
        return np.where(np.abs(worth) > _dot(prospects, self._roundings), worth, 0.0)

    def rounding(self, prospects: Array) -> Array:
        """Return how much of each expected utility could be rounding."""
        return _dot(prospects, self._roundings)

    def origins(self, chances: Array) -> Array:
        """Return, in the place of each prize, the likeliest prize of the same node."""
        likeliest = chances == np.maximum.reduceat(chances, self._starts, axis=-1)[..., self._owners]
        origins = np.maximum.reduceat(np.where(likeliest, self.prizes, -np.inf), self._starts, axis=-1)
        return np.asarray(origins[..., self._owners])

    def gain(self, prospects: Array, others: Array) -> Gain:
        """Return how much more all these prospects are worth than the others, in total."""
        return Gain(*(float(part.sum()) for part in self.advantage(prospects, others)))

    def advantage(self, prospects: Array, others: Array) -> tuple[Array, Array]:
        """Return how much more each prospect is worth than an equally probable one, and the rounding in that."""
        if prospects.shape != others.shape:
            prospects, others = np.broadcast_arrays(prospects, others)
        mine, theirs = (each.reshape(-1, len(self.prizes)) for each in (prospects, others))
        moved = mine - theirs
        amounts, roundings = moved @ self.prizes, mine @ self._roundings + theirs @ self._roundings
        differ = moved.any(axis=1)
        roundings *= differ
        close = np.flatnonzero(differ & (np.abs(amounts) * (ROUNDING / PLAINLY_APART) <= roundings))
        for part in self._in_parts(close):
            amounts[part], roundings[part] = self._close_advantage(mine[part], theirs[part])
        return amounts.reshape(prospects.shape[:-1]), roundings.reshape(prospects.shape[:-1])

    def _close_advantage(self, mine: Array, theirs: Array) -> tuple[Array, Array]:
        """Compare nearly equal prospects, each indexed [case][prize], by only the chances in which they differ."""
        noise = ROUNDING * (mine + theirs)
        shared = np.abs(mine - theirs) <= noise
        moved, live = np.where(shared, 0, mine - theirs), np.where(shared, 0, noise)
        # If the moves do not balance, the rest is hidden in the rounding of a likelier prize, as 1e-20 is in 1.
        hidden = np.abs(self._by_node(moved))
        hidden *= hidden > self._by_node(live)
        heights = self.prizes - self.origins(np.where(hidden > 0, noise, live))
        amounts = (moved * heights).sum(axis=1)
        roundings = (np.where(shared, np.minimum(hidden, noise), noise) * np.abs(heights)).sum(axis=1)
        return np.where(np.abs(amounts) > roundings, amounts, 0), roundings

    def _by_node(self, chances: Array) -> Array:
        return np.asarray(np.add.reduceat(chances, self._starts, axis=1)[:, self._owners])

    def _in_parts(self, places: np.ndarray) -> list[np.ndarray]:
        stride = max(1, CHANCES_AT_ONCE // len(self.prizes))
        return [places[start : start + stride] for start in range(0, len(places), stride)]

    def best(self, prospects: Array, preferred: np.ndarray | None = None) -> np.ndarray:
        """Return the best option along the axis before the prizes. A tie goes to the preferred, or else the first."""
        shape, flat = prospects.shape[:-2], prospects.reshape(-1, *prospects.shape[-2:])
        worth, rounding = _dot(flat, self.prizes), _dot(flat, self._roundings)
        contenders = worth + rounding >= (worth - rounding).max(axis=1, keepdims=True)
        best, cells = contenders.argmax(axis=1), np.arange(len(flat))
        if np.count_nonzero(contenders) > len(flat):
            if preferred is not None:
                preferred = np.broadcast_to(preferred, shape).ravel()
                best = np.where(contenders[cells, preferred], preferred, best)
            contenders &= (flat != flat[cells, best, None]).any(axis=2)
            for option in np.flatnonzero(contenders.any(axis=0)):
                for part in self._in_parts(np.flatnonzero(contenders[:, option])):
                    best[part[self._close_advantage(flat[part, option], flat[part, best[part]])[0] > 0]] = option
        return np.asarray(best.reshape(shape))


def _dot(prospects: Array, weights: np.ndarray) -> Array:
    return np.asarray((prospects.reshape(-1, len(weights)) @ weights).reshape(prospects.shape[:-1]))


def picked(prospects: Array, options: np.ndarray) -> Array:
    """From prospects indexed [...][option][prize], take the option that `options` names in each place."""
    shape, flat = prospects.shape[:-2], prospects.reshape(-1, *prospects.shape[-2:])
    chosen = options if options.shape == shape else np.broadcast_to(options, shape)
    return np.asarray(flat[np.arange(len(flat)), chosen.ravel()].reshape(*shape, flat.shape[-1]))


def total(prospects: Array, kept: int = 1) -> Array:
    """Sum out all but the last axes. The rounding stays small, as NumPy adds the entries of one row in pairs."""
    if prospects.ndim == kept:
        return prospects
    shape = prospects.shape[-kept:]
    return np.asarray(np.ascontiguousarray(prospects.reshape(-1, math.prod(shape)).T).sum(axis=1).reshape(shape))


def one_hot(choices: np.ndarray | int, count: int) -> Array:
    return np.asarray(np.asarray(choices)[..., None] == np.arange(count), dtype=float)
