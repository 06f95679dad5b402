"""The checks that keep an exercise's lesson true, whichever numbers are drawn."""

import math
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

from beliefnet.formats.files import naming_file
from beliefnet.model.errors import FileError
from beliefnet.model.names import Names
from beliefnet.model.odds import read_number, read_probability

COMPARISONS: Mapping[str, Callable[[float, float], bool]] = {"<": operator.lt, ">": operator.gt, "=": operator.eq}


def holds(check: str, values: Mapping[str, Any]) -> bool:
    """A check compares two sums, such as `both > first + second + 5%`, or says which option a choice is."""
    with naming_file(f"the check '{check}'"):
        if len(parts := [part.strip() for part in re.split("([<>=])", check)]) != 3:
            raise FileError("it needs exactly one of <, > or =.")
        left, sign, right = parts
        if sign == "=" and isinstance(values.get(left), str) and not re.search(r"\d", values[left]):
            return bool(values[left] == right)
        gap = _sum(left, values) - _sum(right, values)
        return COMPARISONS[sign](0 if math.isclose(gap, 0, abs_tol=1e-12) else gap, 0)


def _sum(side: str, values: Mapping[str, Any]) -> float:
    def amount(term: str) -> float:
        if term.isidentifier():
            term = str(values[Names(list(values), "a question or a number").match(term)])
        return read_probability(term) if re.search("[%:/]", term) else read_number(term)

    return sum(math.prod(amount(factor.strip()) for factor in term.split("*")) for term in side.split("+"))
