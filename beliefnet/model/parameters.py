"""Parameters: named numbers that any table may use, and which may be uncertain. They are not on the graph."""

import contextlib
import graphlib
import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal

import numpy as np

from beliefnet.model.errors import NetworkError, TooLargeError, naming
from beliefnet.model.formulas.distributions import FAMILIES
from beliefnet.model.formulas.evaluation import checked, distributions_in, evaluate
from beliefnet.model.formulas.levels import sobol_levels
from beliefnet.model.formulas.syntax import REST, Formula, kept_text, looks_like_formula, parse
from beliefnet.model.names import LONGEST_NAME, Names, fold
from beliefnet.model.odds import read_number, read_probability
from beliefnet.model.tables import Array

Values = Mapping[str, Any]  # for each parameter, one number or an array indexed [draw]

MOST_PARAMETERS = 10_000
DRAWS_FOR_A_MEAN = 2**16


@dataclass(frozen=True)
class Parameter:
    """A named number that tables, utilities and costs can use: fixed, derived from others, or uncertain.

    Parameters
    ----------
    name : str
        Unique among the network's parameters and nodes.
    value : number, str or judgement
        A number; a formula over other parameters, which may hold distributions, such as ``"beta(15, 85)"`` or the
        90% interval ``"normal_interval(10, 20)"``; or what `beliefnet.judgement` elicits or pools.
    base : float, optional
        Its value in the base case, if it is uncertain. By default that is its mean.
    range : (float, float), optional
        The values between which sensitivity analysis varies it. By default, an uncertain one's 90% interval.
    label, note : str, optional
        A longer name, and any remarks.

    Raises
    ------
    NetworkError
        If the value is neither a number nor a formula. `Network` checks the names in a formula.

    Examples
    --------
    >>> import beliefnet as bn
    >>> net = bn.Network([bn.Parameter("p", "beta(2, 6)"), bn.Chance("A", table="p"), bn.Chance("B", table="p")])
    >>> round(bn.beliefs(net, {"A": "yes"})["B"]["yes"], 3), net.parameters.base_values["p"]
    (0.333, 0.25)
    """

    name: str
    value: Any
    _: KW_ONLY
    base: float | None = None
    range: tuple[float, float] | None = None
    label: str = field(default="", repr=False)
    note: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not 0 < len(self.name.strip()) <= LONGEST_NAME or fold(self.name) == REST:
            raise NetworkError(f"A parameter's name must be short text other than '{REST}', not {self.name!r}.")
        with naming(self.name):
            if not isinstance(self.label, str) or not isinstance(self.note, str):
                raise NetworkError("a label or note must be text.")
            vars(self)["value"] = _read_value(self.value)
            vars(self)["range"] = None if self.range is None else read_range(self.range)
            if self.base is not None and self.kind != "uncertain":
                raise NetworkError("only a parameter with a distribution has a `base` apart from its value.")
            vars(self)["base"] = None if self.base is None else _read_plain(self.base)

    @property
    def formula(self) -> Formula | None:
        return parse(self.value) if isinstance(self.value, str) else None

    @property
    def kind(self) -> Literal["fixed", "derived", "uncertain"]:
        """Whether it has a distribution of its own, or else depends on other parameters, or neither."""
        formula = self.formula
        return (
            "fixed"
            if not formula
            else "uncertain"
            if distributions_in(formula)
            else "derived"
            if formula.names
            else "fixed"
        )


def _read_plain(typed: Any) -> float:
    """Read a number, which may be written as a percentage, a fraction or odds."""
    if isinstance(typed, str):
        with contextlib.suppress(NetworkError):
            return read_probability(typed)
        if not looks_like_formula(typed) and ("%" in typed or "/" in typed):
            typed = evaluate(parse(typed), {})
    return read_number(typed)


def _read_value(given: Any) -> float | str:
    if hasattr(given, "as_formula"):
        given = given.as_formula()
    try:
        return _read_plain(given)
    except NetworkError:
        if not looks_like_formula(given):
            raise
    return kept_text(parse(given))


def read_range(given: Any) -> tuple[float, float]:
    if isinstance(given, str) or not hasattr(given, "__len__") or len(given) != 2:
        raise NetworkError(f"a range is two numbers, not {given!r}.")
    low, high = map(_read_plain, given)
    if not low < high:
        raise NetworkError(f"a range goes from a lower number to a higher one, unlike {low:g} to {high:g}.")
    return low, high


class Parameters(Mapping[str, Parameter]):
    """A network's parameters by name, checked together.

    `base_values` has each one's value in the base case. `sources` has, for each, the uncertain parameters that it
    varies with, which include itself if it is one. `dimensions` counts the distributions in all of them.
    """

    def __init__(self, parameters: Iterable[Parameter]) -> None:
        listed = list(parameters)
        if len(listed) > MOST_PARAMETERS:
            raise TooLargeError(f"A network has up to {MOST_PARAMETERS:,} parameters, not {len(listed):,}.")
        self.index = Names([parameter.name for parameter in listed], "a parameter")
        self._by_name = {parameter.name: self._spelt(parameter) for parameter in listed}
        self._formulas = {name: each.formula for name, each in self._by_name.items() if each.formula}
        self._uses = {name: [used for used in f.names if used in self.index] for name, f in self._formulas.items()}
        self.order = self._sorted()
        self._counts = {name: len(distributions_in(formula)) for name, formula in self._formulas.items()}
        ends = list(itertools.accumulate(self._counts.values(), initial=0))
        self._first_level, self.dimensions = dict(zip(self._counts, ends, strict=False)), ends[-1]
        self.sources: dict[str, frozenset[str]] = {}
        for name in self.order:
            own = frozenset([name] if self._counts.get(name) else [])
            self.sources[name] = own.union(*(self.sources[used] for used in self._uses.get(name, ())))
        self.base_values: dict[str, float] = {}
        for name in self.order:
            self.base_values[name] = self._base_value(name)

    def _spelt(self, parameter: Parameter) -> Parameter:
        if not parameter.formula:
            return parameter
        with naming(parameter.name):
            text = kept_text(checked(parameter.formula, self.index, {}))
        return parameter if text == parameter.value else replace(parameter, value=text)

    def _sorted(self) -> list[str]:
        try:
            return list(graphlib.TopologicalSorter({name: self._uses.get(name, ()) for name in self}).static_order())
        except graphlib.CycleError as error:
            cycle = " → ".join(reversed(error.args[1]))
            raise NetworkError(f"These parameters each use the next, in a cycle: {cycle}.") from None

    def _base_value(self, name: str) -> float:
        """An uncertain parameter's is its mean, with those that it uses at their base values."""
        parameter, count = self._by_name[name], self._counts.get(name, 0)
        if parameter.base is not None:
            self._evaluate(name, self.base_values, np.full((count, 1), 0.5))  # which checks the distribution
            return parameter.base
        last = self._formulas[name].steps[-1] if count else None
        if last is None or (count == 1 and last.kind == "call" and last.text in FAMILIES and FAMILIES[last.text].mean):
            return float(self._evaluate(name, self.base_values, None))
        return float(np.mean(self._evaluate(name, self.base_values, sobol_levels(count, DRAWS_FOR_A_MEAN, [0]))))

    def _evaluate(self, name: str, values: Values, levels: Array | None) -> Any:
        if name not in self._formulas:
            return np.float64(self._by_name[name].value)
        with naming(name):
            uses = {used: np.asarray(values[used], dtype=float) for used in self._uses[name]}
            found = evaluate(self._formulas[name], uses, None if levels is None else iter(levels))
            if not (finite := np.isfinite(found)).all():
                raise NetworkError(
                    f"“{self._formulas[name]}” has no finite value{say_when(uses, int(finite.argmin()))}."
                )
            return found

    def draw(self, levels: Array | None, fixed: Values | None = None) -> dict[str, Any]:
        """Return every parameter's values at these levels, indexed [distribution][draw], with some held `fixed`.

        With no levels, the uncertain parameters that are not fixed stay at their base values.
        """
        values = dict(fixed or {})
        for name in self.order:
            if name in values:
                continue
            if levels is None and self._counts.get(name):
                values[name] = self.base_values[name]
            else:
                values[name] = self._evaluate(
                    name, values, None if levels is None else levels[self._first_level.get(name, 0) :]
                )
        return values

    @property
    def uncertain(self) -> list[str]:
        """The names of those that have a distribution of their own."""
        return [name for name, count in self._counts.items() if count]

    def determined_by(self, known: Iterable[str]) -> set[str]:
        """Return the parameters whose values follow from these."""
        found = set(known)
        for name in self.order:
            if not self._counts.get(name) and found.issuperset(self._uses.get(name, ())):
                found.add(name)
        return found

    def __getitem__(self, name: str) -> Parameter:
        return self._by_name[self.index.match(name)]

    def __contains__(self, name: object) -> bool:
        return name in self.index

    def __iter__(self) -> Iterator[str]:
        return iter(self.index)

    def __len__(self) -> int:
        return len(self.index)

    def __repr__(self) -> str:
        return repr(self._by_name)


NO_PARAMETERS = Parameters([])


def say_when(values: Values, draw: int) -> str:
    """Say at which values something went wrong, as the end of a sentence."""
    settings = [f"{name} = {np.ravel(each)[draw if np.size(each) > 1 else 0]:.6g}" for name, each in values.items()]
    return f" when {', '.join(settings[:6])}" if settings else ""
