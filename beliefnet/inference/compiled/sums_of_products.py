"""Many small sums of products over one buffer, laid out so that NumPy does them all in a few calls.

The operands are gathered in one call, and multiplied in another. Sums with about as many terms are padded to the same
number and stand side by side, so that one product with a row of ones adds them up, straight into the buffer.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefnet.model.tables import Array

Positions = NDArray[np.intp]
Calls = list[tuple[Callable[..., Any], tuple[Any, ...]]]

TERMS_FOR_A_CALL = 250  # which take as long as starting one more call
TERMS_AT_ONCE = 1 << 14  # so that the gathered operands stay in the processor's cache


class Terms(NamedTuple):
    """Each term is buffer[left] * buffer[right], and belongs to the sum that `result` names."""

    left: Positions
    right: Positions
    result: Positions

    def where(self, kept: NDArray[Any]) -> "Terms":
        return Terms(self.left[kept], self.right[kept], self.result[kept])


class Block(NamedTuple):
    """Sums that go to the buffer from `start` on. `operands` has shape (2, terms in each sum, sums)."""

    operands: Positions
    start: int


def blocks_of(terms: Terms, start: int, zero: int) -> tuple[list[Block], Positions, Positions]:
    """Lay sums out from `start` on. Returns the blocks, the results' names, and where each result goes.

    `terms` is sorted by result, and `zero` is a position that holds 0.
    """
    firsts = np.flatnonzero(np.diff(terms.result, prepend=-1))
    counts = np.diff(firsts, append=len(terms.result))
    order = counts.argsort(kind="stable")
    operands = np.array([np.append(terms.left, zero), np.append(terms.right, zero)])
    blocks = []
    for low, high in _groups(counts[order]):
        sums = order[low:high]
        places = np.arange(counts[sums[-1]])[:, None]
        blocks.append(Block(operands[:, np.where(places < counts[sums], firsts[sums] + places, -1)], start + low))
    return blocks, terms.result[firsts[order]], np.arange(start, start + len(order))


def _groups(counts: Positions) -> list[tuple[int, int]]:
    """Part rising counts of terms into runs, wherever padding to the next count would cost more than a call."""
    changes = [0, *(np.flatnonzero(np.diff(counts)) + 1).tolist(), len(counts)]
    runs: list[list[int]] = []  # from the longest sums down: low, high, and the terms of each
    for low, high in zip(changes[-2::-1], changes[:0:-1], strict=True):
        if runs and (high - low) * (runs[-1][2] - counts[low]) < TERMS_FOR_A_CALL:
            runs[-1][0] = low
        else:
            runs.append([low, high, int(counts[low])])
    return [
        (first, min(first + stride, high))
        for low, high, count in reversed(runs)
        for stride in [max(1, TERMS_AT_ONCE // count)]
        for first in range(low, high, stride)
    ]


class Gather(NamedTuple):
    """Blocks that share one call to gather their operands: all the left ones, and then all the right."""

    positions: Positions
    blocks: list[tuple[int, int, int]]  # the terms in each sum, the sums, and where they go


def gathers_of(blocks: list[Block]) -> list[Gather]:
    groups: list[list[Block]] = []
    room = 0
    for block in blocks:
        if (room := room - block.operands[0].size) < 0:
            groups.append([])
            room = TERMS_AT_ONCE - block.operands[0].size
        groups[-1].append(block)
    return [
        Gather(
            np.concatenate([block.operands.reshape(2, -1) for block in group], axis=1).ravel(),
            [(block.operands.shape[1], block.operands.shape[2], block.start) for block in group],
        )
        for group in groups
    ]


def calls_for(gather: Gather, buffer: Array, scratch: Array) -> Calls:
    """Return each NumPy function with its arguments, which are views made once and for all."""
    gathered = scratch[: len(gather.positions)]
    left, right = gathered.reshape(2, -1)
    calls: Calls = [(buffer.take, (gather.positions, None, gathered, "wrap"))]  # the default mode copies twice
    if all(terms == 1 for terms, _, _ in gather.blocks):
        start = gather.blocks[0][2]
        return [*calls, (np.multiply, (left, right, buffer[start : start + len(left)]))]
    calls.append((np.multiply, (left, right, left)))
    for terms, sums, start in gather.blocks:
        products, left = left[: terms * sums].reshape(terms, sums), left[terms * sums :]
        calls.append((np.ones(terms).dot, (products, buffer[start : start + sums])))
    return calls
