"""A node that is a number."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from beliefnet.model.errors import NetworkError
from beliefnet.model.interval_names import ANY_NUMBER
from beliefnet.model.nodes import Chance
from beliefnet.model.state_values import intervals_between, read_end

MOST_CUTS = 1001


@dataclass(frozen=True, eq=False)
class Quantity(Chance):
    """A continuous chance node: a number, which is cut into intervals for each question.

    Evidence on it is a number, a bound such as ``"> 60"``, or a range such as ``"55 to 60"``.

    Parameters
    ----------
    name : str
        Unique in its network.
    formula : str or judgement
        A distribution or a formula over other nodes and parameters, such as ``"normal(Demand, 4)"``; or what
        `beliefnet.judgement` elicits or pools. The nodes that it names become parents.
    unit : str, optional
        What it is counted in.
    cuts : list of float, optional
        The ends of its intervals, in rising order; the outer two may be infinite. By default the intervals follow the
        evidence. With cuts it has states, over which its own table or a child's can be typed.
    parents, table : list of str, and mapping or array
        With cuts, in the place of a formula: the chance of each interval, within which it is spread evenly.
    cost, when, only_if, observable, label, note, position
        As for `Chance`.
    first, sample_size, phrases, faults, present
        As for `Chance`, where it has cuts.

    Raises
    ------
    NetworkError
        If there is neither a formula nor a table, or the cuts do not rise. `Network` checks the formula.

    Examples
    --------
    >>> import beliefnet as bn
    >>> net = bn.Network([bn.Quantity("Depth", "normal(0, 1)"), bn.Quantity("Sonar", "normal(Depth, 0.5)")])
    >>> round(bn.beliefs(net, {"Sonar": 1})["Depth"].mean, 2)
    0.8
    """

    formula: Any = field(default=None, repr=False)
    states: Sequence[Any] = field(default=(ANY_NUMBER,), init=False, repr=False)
    values: Sequence[Any] | None = field(default=None, init=False, repr=False)
    parents: Sequence[str] = field(default=(), kw_only=True)
    table: Any = field(default=None, repr=False, kw_only=True)
    unit: str = field(default="", kw_only=True)
    cuts: Sequence[float] | None = field(default=None, kw_only=True)

    def _tidied(self) -> dict[str, Any]:
        if not isinstance(self.unit, str):
            raise NetworkError(f"a unit is text, not {self.unit!r}.")
        if self.formula is None and self.table is None:
            raise NetworkError('give it a formula, such as "normal(50, 8)".')
        cuts = None if self.cuts is None else _read_cuts(self.cuts)
        formula = self.formula.as_formula() if hasattr(self.formula, "as_formula") else self.formula
        vars(self).update(states=intervals_between(cuts) if cuts else (ANY_NUMBER,), values=None, formula=formula)
        fields = super()._tidied()
        if not cuts and fields["formula"] is None:
            raise NetworkError("a table is over intervals, so give `cuts` too, or else a formula.")
        if not cuts and (fields.get("phrases") or fields["faults"] or fields["present"]):
            raise NetworkError("with no `cuts` it has no states to name. Add a chance node with a formula on it.")
        if fields["formula"] is not None and self.sample_size is not None:
            raise NetworkError("a formula has no sample size.")
        return {**fields, "cuts": cuts}


@dataclass(frozen=True, eq=False)
class CutQuantity(Chance):
    """A quantity as one question sees it: its states are intervals, in rising order, and any single numbers."""

    unit: str = field(default="", kw_only=True)


class PartOfFormula(CutQuantity):
    """A part of a long formula, named by its text. Analyses add it, and never offer it or give it a belief."""


def _read_cuts(given: Any) -> tuple[float, ...]:
    if isinstance(given, str | set | frozenset) or not hasattr(given, "__iter__") or hasattr(given, "items"):
        raise NetworkError(f"cuts are a list of numbers, not {given!r}.")
    cuts = tuple(map(read_end, given))
    if not 3 <= len(cuts) <= MOST_CUTS:
        raise NetworkError(f"cuts are the ends of its intervals, outer ends included: give from 3 to {MOST_CUTS:,}.")
    for lower, upper in itertools.pairwise(cuts):
        if lower >= upper:
            raise NetworkError(f"cuts must rise, but {upper:g} follows {lower:g}.")
    return cuts
