"""A step over a batch of cases, which lie along the last axis."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from beliefnet.inference.compiled.kernels import Groups, Kernel, Product, numbered_einsum
from beliefnet.inference.compiled.problem import CASE
from beliefnet.inference.factors import Scope
from beliefnet.model.tables import Array


class CaseKernel(Kernel):
    """A step over a batch. The cases stay on the last axis, long and contiguous, so that nothing is copied."""

    __slots__ = ("_log_product", "_product")

    def __init__(self, left: Scope, right: Scope, result: Scope, sizes: Mapping[int, int]) -> None:
        super().__init__(left, right, result, sizes)
        groups = Groups.of(left, right, result)
        self._product: Product | None = None
        self._log_product: Product | None = None
        if not groups.summed:
            lay_left, lay_right = _aligner(left, result), _aligner(right, result)
            self._product = lambda first, second: lay_left(first) * lay_right(second)
            self._log_product = lambda first, second: lay_left(first) + lay_right(second)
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
        product = self._product if plus is None else self._log_product
        return product(left, right) if product else super().__call__(left, right, plus)


def _aligner(scope: Scope, wanted: Scope) -> Callable[[Array], Array]:
    """Return `align` for these scopes, with its axes worked out once."""
    axes = [scope.index(variable) for variable in wanted if variable in scope]
    widening = (*(slice(None) if variable in scope else None for variable in wanted), ...)
    return lambda table: table.transpose(axes)[widening]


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
    lay_table, lay_cases = _aligner(table, through + new + summed), _aligner(cases, (*through, *summed, CASE))
    lay_result = _aligner((*through, *new, CASE), result)

    def product(numbers: Array, batch: Array) -> Array:
        left = np.ascontiguousarray(lay_table(numbers)).reshape(matrices)
        right = lay_cases(batch).reshape(*stack, inner, -1)
        return lay_result((left @ right).reshape(made))

    return product
