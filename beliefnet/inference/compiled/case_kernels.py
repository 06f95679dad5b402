"""A step over a batch of cases, which lie along the last axis."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from beliefnet.inference.compiled.kernels import Groups, Kernel, Product, numbered_einsum
from beliefnet.inference.compiled.problem import CASE
from beliefnet.inference.factors import Scope, align
from beliefnet.model.tables import Array


class CaseKernel(Kernel):
    """A step over a batch. The cases stay on the last axis, long and contiguous, so that nothing is copied."""

    __slots__ = ("_aligned", "_product")

    def __init__(self, left: Scope, right: Scope, result: Scope, sizes: Mapping[int, int]) -> None:
        super().__init__(left, right, result, sizes)
        groups = Groups.of(left, right, result)
        self._product: Product | None = None
        self._aligned: Callable[[Array, Array], tuple[Array, Array]] | None = None  # if nothing is summed
        if not groups.summed:
            self._aligned = aligned = lambda first, second: (align(first, left, result), align(second, right, result))
            self._product = lambda first, second: np.multiply(*aligned(first, second))
        elif CASE not in left:
            self._product = _table_times_cases(left, right, result, sizes)
        elif CASE not in right:
            product = _table_times_cases(right, left, result, sizes)
            self._product = lambda cases, table: product(table, cases)
        elif min(math.prod(map(sizes.__getitem__, group)) for group in groups[1:]) < 8:
            labels = list(dict.fromkeys(left + right))
            first, second, out = (list(map(labels.index, scope)) for scope in (left, right, result))
            self._product = lambda a, b: numbered_einsum(a, first, b, second, out)

    def __call__(self, left: Array, right: Array, plus: np.ufunc | None = None) -> Array:
        if self._product and plus is None:
            return self._product(left, right)
        if self._aligned and plus is not None:
            return np.asarray(np.add(*self._aligned(left, right)))
        return super().__call__(left, right, plus)


def _table_times_cases(table: Scope, cases: Scope, result: Scope, sizes: Mapping[int, int]) -> Product:
    """Return the product of a table with no case axis and one that has it, as a stack of matrix products.

    The stack has one small matrix for each joint state of the batch's variables that are not summed out.
    """
    _, new, summed, _ = Groups.of(table, cases, result)
    through = tuple(variable for variable in cases if variable in result and variable != CASE)
    stack = [sizes[variable] for variable in through]
    inner = math.prod(map(sizes.__getitem__, summed))
    matrices = (*(sizes[variable] if variable in table else 1 for variable in through), -1, inner)
    made = (*stack, *map(sizes.__getitem__, new), -1)

    def product(numbers: Array, batch: Array) -> Array:
        left = np.ascontiguousarray(align(numbers, table, through + new + summed)).reshape(matrices)
        right = align(batch, cases, (*through, *summed, CASE)).reshape(*stack, inner, -1)
        return align((left @ right).reshape(made), (*through, *new, CASE), result)

    return product
