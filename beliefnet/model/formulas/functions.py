"""The operators and functions of formulas. Each works on whole arrays; truth is 1 or 0, and NaN spreads."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Function(NamedTuple):
    apply: Callable[..., Any]
    arguments: str  # as they are shown in messages; "…" ends a list of any length


def _truth(test: Callable[..., Any]) -> Callable[..., Any]:
    def tested(*values: Any) -> Any:
        return np.where(functools.reduce(np.logical_or, map(np.isnan, values)), np.nan, test(*values))

    return tested


def _equal(first: Any, second: Any) -> Any:
    """0.1 + 0.2 is 0.3 to whoever types it."""
    return np.isclose(first, second, rtol=1e-14, atol=0)


def _all(*values: Any) -> Any:
    """One false value settles it, even beside an undefined one, so that `x > 0 and log(x) > 1` has a value."""
    is_false = functools.reduce(np.logical_or, (np.equal(value, 0) for value in values))
    return np.where(is_false, 0.0, functools.reduce(np.multiply, (np.abs(np.sign(value)) for value in values)))


def _not(value: Any) -> Any:
    return 1 - np.abs(np.sign(value))


def _any(*values: Any) -> Any:
    return _not(_all(*map(_not, values)))


def _choose(condition: Any, if_true: Any, if_false: Any) -> Any:
    return np.where(np.isnan(condition), np.nan, np.where(condition, if_true, if_false))


def _floor(value: Any) -> Any:
    """What misses a whole number only by binary rounding, as 0.3 / 0.1 does, counts as that number."""
    return np.floor(value + np.minimum(4 * np.finfo(float).eps * np.abs(value), 1e-6))


def _round(value: Any, digits: Any = 0.0) -> Any:
    """Halves go away from zero, and a fraction of a digit is dropped, as in spreadsheets."""
    digits = np.trunc(digits)
    return np.sign(value) * _floor(np.abs(value) * 10.0**digits + 0.5) / 10.0**digits


def _over_all(combine: Callable[[Any, Any], Any]) -> Function:
    return Function(lambda *values: functools.reduce(combine, values), "a, …")


OPERATORS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "negative": np.negative,
    "positive": np.positive,
    "==": _truth(_equal),
    "!=": _truth(lambda a, b: ~_equal(a, b)),
    "<": _truth(lambda a, b: (a < b) & ~_equal(a, b)),
    ">": _truth(lambda a, b: (a > b) & ~_equal(a, b)),
    "<=": _truth(lambda a, b: (a <= b) | _equal(a, b)),
    ">=": _truth(lambda a, b: (a >= b) | _equal(a, b)),
    "and": _all,
    "or": _any,
    "not": _not,
}
FUNCTIONS: dict[str, Function] = {
    **{name: Function(getattr(np, name), "x") for name in "abs sqrt exp log log2 log10 sign".split()},
    **{name: Function(getattr(np, name), "x") for name in "sin cos tan tanh".split()},
    "ln": Function(np.log, "x"),
    "logit": Function(lambda p: np.log(p) - np.log1p(-p), "p"),
    "logistic": Function(lambda x: 1 / (1 + np.exp(-x)), "x"),
    "pow": Function(np.power, "x, power"),
    "mod": Function(np.mod, "a, b"),
    "floor": Function(_floor, "x"),
    "ceil": Function(lambda value: 0.0 - _floor(-value), "x"),
    "round": Function(_round, "x, [digits]"),
    "clip": Function(np.clip, "x, low, high"),
    "min": _over_all(np.minimum),
    "max": _over_all(np.maximum),
    "sum": _over_all(np.add),
    "if": Function(_choose, "condition, a, b"),
    "and": Function(_all, "a, …"),
    "or": Function(_any, "a, …"),
}
CONSTANTS = {"pi": math.pi, "true": 1.0, "false": 0.0}  # unless a parameter or node has the name


def takes(arguments: str, count: int) -> bool:
    """Say whether a function whose arguments are written like this can be given so many."""
    names = arguments.split(", ")
    required = sum(not name.startswith(("[", "…")) for name in names)
    return required <= count <= (math.inf if names[-1] == "…" else len(names))
