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


class Layout(NamedTuple):
    """How to see a table as a stack of matrices. If `is_flipped`, it is laid out with the last two axes swapped."""

    axes: tuple[int, ...]
    shape: tuple[int, int, int]
    is_flipped: bool = False

    def of(self, table: Array) -> Array:
        stack = table.transpose(self.axes).reshape(self.shape)
        return stack.swapaxes(1, 2) if self.is_flipped else stack


class Kernel:
    """One step. It follows the shapes that it is given, so it serves any cut of the states and any batch."""

    __slots__ = ("_groups", "_lanes", "_layouts", "_scopes")

    def __init__(self, left: Scope, right: Scope, result: Scope, sizes: Mapping[int, int]) -> None:
        self._scopes, self._groups = (left, right, result), Groups.of(left, right, result)
        self._lanes = self._groups.in_lanes(sizes)
        self._layouts: dict[tuple[tuple[int, ...], ...], tuple[Layout, Layout, list[int], list[int]]] = {}

    def _lay_out(self, left: Array, right: Array) -> tuple[Layout, Layout, list[int], list[int]]:
        """Return the layouts of the two inputs, and the shape and order that restore their product's axes.

        Copying into another order takes as long as multiplying. So the axes keep the order that they have in memory,
        and the larger table's where the two differ: then there is often no copy, and otherwise one in long runs.
        """
        strides, lengths = dict[int, int](), dict[int, int]()
        for table, scope in sorted(zip((left, right), self._scopes, strict=False), key=lambda pair: pair[0].size):
            strides.update(zip(scope, table.strides, strict=True))
            lengths.update((v, max(length, lengths.get(v, 0))) for v, length in zip(scope, table.shape, strict=True))
        shared, rows, summed, columns = (sorted(group, key=strides.__getitem__, reverse=True) for group in self._groups)

        def layout(table: Array, scope: Scope, first: list[int], second: list[int]) -> Layout:
            own = dict(zip(scope, table.shape, strict=True))
            long_axes = [(stride, v) for stride, v in zip(table.strides, scope, strict=True) if own[v] > 1]
            innermost = min((each for each in long_axes if each[1] not in shared), default=(0, None))[1]
            is_flipped = not self._lanes and innermost in first
            groups = [first, second, shared] if self._lanes else [shared, *[first, second][:: -1 if is_flipped else 1]]
            shape: Any = tuple([math.prod(map(own.__getitem__, group)) for group in groups])
            return Layout(tuple([scope.index(v) for group in groups for v in group]), shape, is_flipped)

        made = rows + columns + shared if self._lanes else shared + rows + columns
        first, second = layout(left, self._scopes[0], rows, summed), layout(right, self._scopes[1], summed, columns)
        return first, second, list(map(lengths.__getitem__, made)), list(map(made.index, self._scopes[2]))

    def __call__(self, left: Array, right: Array, plus: np.ufunc | None = None) -> Array:
        key = left.shape, right.shape  # other strides than the first time's would be slower, but still right
        if (layouts := self._layouts.get(key)) is None:
            if len(self._layouts) > 256:
                self._layouts.clear()
            layouts = self._layouts[key] = self._lay_out(left, right)
        first, second, shape, order = layouts
        left, right = first.of(left), second.of(right)
        if plus is None:
            made = _lanes_product(left, right) if self._lanes else left * right if left.shape[2] == 1 else left @ right
        elif self._lanes:
            made = _log_product(left.transpose(2, 0, 1), right.transpose(2, 0, 1), plus).transpose(1, 2, 0)
        else:
            made = _log_product(left, right, plus)
        return made.reshape(shape).transpose(order)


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
    if (
        math.prod(map(sizes.__getitem__, union)) <= MOST_SMALL_TERMS
        and 2 * len(union) <= MOST_LABELS
        and CASE not in union
    ):
        return functools.partial(_small_step, left, right, result)
    return Kernel(left, right, result, sizes)
