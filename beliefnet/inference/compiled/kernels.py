"""Multiplying two tables and summing out variables, as one call to NumPy.

The variables of a step fall into four groups: shared and kept, only on the left, summed out, and only on
the right. With each group flattened to one axis, the step is a stack of matrix products.
"""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from beliefnet.inference.compiled.problem import CASE
from beliefnet.inference.engine import logarithm
from beliefnet.inference.factors import Scope, align
from beliefnet.model.tables import Array

Product = Callable[[Array, Array], Array]
StepFunction = Callable[[Array, Array, np.ufunc | None], Array]  # the last is how to add, as in `Algebra`
Shapes = tuple[tuple[int, ...], tuple[int, ...], tuple[int, ...]]

TERMS_AT_ONCE = 1 << 20
MOST_SMALL_TERMS = 1500
MOST_LABELS = 50  # einsum names axes by letters

numbered_einsum: Callable[..., Array] = np.einsum  # its type stubs lack the form that numbers the axes


class Algebra(NamedTuple):
    """The arithmetic in which a schedule runs: on probabilities, or on their logarithms."""

    encode: Callable[[Array], Array]
    times: Product
    zero: float
    plus: np.ufunc | None  # None leaves sums of products to BLAS


PLAIN = Algebra(np.asarray, np.multiply, 0.0, None)
LOG_SUM = Algebra(logarithm, np.add, -math.inf, np.logaddexp)
LOG_MAX = LOG_SUM._replace(plus=np.maximum)


def _log_product(left: Array, right: Array, plus: np.ufunc) -> Array:
    """Multiply stacks of matrices of logarithms, (stack, m, k) by (stack, k, n), in blocks of bounded size."""
    stride = max(1, TERMS_AT_ONCE * left.shape[2] // (left.size * right.shape[2]))
    total = None
    for start in range(0, left.shape[2], stride):
        part = slice(start, start + stride)
        partial = plus.reduce(left[:, :, part, None] + right[:, None, part, :], axis=2)
        total = partial if total is None else plus(total, partial)
    return np.asarray(total)


def _lanes_product(left: Array, right: Array) -> Array:
    """Multiply many small matrices, (m, k, stack) by (k, n, stack). The stack is last, for long inner loops."""
    if left.shape[1] == 1:
        return left * right.reshape(1, *right.shape[1:])
    return np.asarray(np.einsum("mkb,knb->mnb", left, right))


class Groups(NamedTuple):
    """A step's variables: in both tables and kept, only in the left, summed out, and only in the right."""

    shared: Scope
    left: Scope
    summed: Scope
    right: Scope

    @classmethod
    def of(cls, left: Scope, right: Scope, result: Scope) -> "Groups":
        return cls(
            tuple([v for v in left if v in right and v in result]),
            tuple([v for v in left if v not in right]),
            tuple([v for v in left if v not in result]),
            tuple([v for v in right if v not in left]),
        )

    def in_lanes(self, sizes: Mapping[int, int]) -> bool:
        """Say whether the matrices are so many and so small that a BLAS call for each would be slower."""
        stack, rows, inner, columns = (math.prod(map(sizes.__getitem__, group)) for group in self)
        return stack >= 16 and rows * inner * columns <= 64


class Kernel:
    """One step. It follows the shapes that it is given, so it serves any cut of the states and any batch."""

    __slots__ = ("_axes", "_lanes", "_shapes", "_splits")

    def __init__(self, left: Scope, right: Scope, result: Scope, sizes: Mapping[int, int]) -> None:
        groups = shared, only_left, summed, only_right = Groups.of(left, right, result)
        self._lanes = groups.in_lanes(sizes)
        before, after = ((), shared) if self._lanes else (shared, ())
        made = before + only_left + only_right + after
        self._axes = (
            tuple(map(left.index, before + only_left + summed + after)),
            tuple(map(right.index, before + summed + only_right + after)),
            tuple(map(made.index, result)),
        )
        self._splits = len(before), len(only_left), len(summed), len(only_right)
        self._shapes: dict[tuple[tuple[int, ...], tuple[int, ...]], Shapes] = {}

    def _find_shapes(self, left: tuple[int, ...], right: tuple[int, ...]) -> Shapes:
        """Return the shapes of the two inputs as stacks of matrices, and of their product with its axes restored."""
        before, only_left, summed, only_right = self._splits
        rows = left[before : before + only_left]
        inner = math.prod(right[before : before + summed])
        columns = right[before + summed : before + summed + only_right]
        height, width = math.prod(rows), math.prod(columns)
        if self._lanes:
            return (height, inner, -1), (inner, width, -1), rows + columns + left[only_left + summed :]
        return (-1, height, inner), (-1, inner, width), left[:before] + rows + columns

    def __call__(self, left: Array, right: Array, plus: np.ufunc | None = None) -> Array:
        left_axes, right_axes, result_axes = self._axes
        left, right = left.transpose(left_axes), right.transpose(right_axes)
        key = left.shape, right.shape
        shapes = self._shapes.get(key)
        if shapes is None:
            if len(self._shapes) > 256:
                self._shapes.clear()
            shapes = self._shapes[key] = self._find_shapes(*key)
        left, right = left.reshape(shapes[0]), right.reshape(shapes[1])
        if plus is None:
            made = _lanes_product(left, right) if self._lanes else left * right if shapes[0][2] == 1 else left @ right
        elif self._lanes:
            made = _log_product(left.transpose(2, 0, 1), right.transpose(2, 0, 1), plus).transpose(1, 2, 0)
        else:
            made = _log_product(left, right, plus)
        return made.reshape(shapes[2]).transpose(result_axes)


def _small_step(left: Scope, right: Scope, result: Scope, a: Array, b: Array, plus: np.ufunc | None) -> Any:
    """Do a step of few terms, which would take longer to lay out as matrices than to do."""
    union = result + left
    if plus is None:
        label = union.index
        return numbered_einsum(a, [*map(label, left)], b, [*map(label, right)], range(len(result)))
    union = tuple(dict.fromkeys(union))
    return plus.reduce(align(a, left, union) + align(b, right, union), axis=tuple(range(len(result), len(union))))


def kernel_for(left: Scope, right: Scope, result: Scope, sizes: Mapping[int, int]) -> StepFunction:
    """Return the quickest function that multiplies tables with these scopes into one with the `result` scope."""
    union = {*left, *right}
    if math.prod(map(sizes.__getitem__, union)) <= MOST_SMALL_TERMS and 2 * len(union) <= MOST_LABELS and CASE not in union:
        return functools.partial(_small_step, left, right, result)
    return Kernel(left, right, result, sizes)
