"""The expected value of sample information (EVSI): what a study of the parameters is worth, by its size."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from beliefnet.analysis.evidence.deciding_over_time import for_deciding
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.payoffs_by_draw import PayoffsByDraw, Round
from beliefnet.analysis.influence_diagrams.rare_tails import check_tails
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.progress import Progress
from beliefnet.analysis.value_of_information.estimation import Estimate
from beliefnet.analysis.value_of_information.knowing import Knowing
from beliefnet.analysis.value_of_information.parameter_values import Information, estimate_values
from beliefnet.analysis.value_of_information.regression import Inputs
from beliefnet.inference.draws import USUAL_DRAWS, Row, find_row, sampling_of
from beliefnet.model.convert import NetworkLike
from beliefnet.model.display import Result
from beliefnet.model.errors import NetworkError, QuestionError, UnknownNameError, naming
from beliefnet.model.findings import Evidence
from beliefnet.model.formulas.evaluation import checked, distributions_in, evaluate
from beliefnet.model.formulas.syntax import Formula, parse
from beliefnet.model.labels import by_label
from beliefnet.model.names import Names, listing
from beliefnet.model.network import Network, refuse_quantities
from beliefnet.model.odds import read_number
from beliefnet.model.parameters import say_when

SIZE = "n"
USUAL_SIZES = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
MOST_SIZES, MOST_DATA, LARGEST_SIZE = 200, 24, 10**9
SIZES_PER_DECADE, FINER_SIZES = 3, 8


@dataclass(frozen=True)
class StudySize:
    """A study at one size, as a `StudyValue` holds it.

    Attributes
    ----------
    size : int
    value, error : float
        The EVSI for one decision, and its standard error.
    change_probability : float or None
        The chance that the study's result changes the choice. None with several decisions.
    cost, net : float or None
        What it costs, and its value to the whole population less that (the expected net benefit of sampling).

    Examples
    --------
    >>> import beliefnet as bn
    >>> study = bn.value_of_study(bn.load("new_treatment"), {"Seen": "binomial(n, Pse)"}, sizes=[60])
    >>> round(study[60].value, -2)
    5600.0
    """

    size: int
    value: float
    error: float
    change_probability: float | None
    cost: float | None
    net: float | None


class StudyValue(Result, Mapping[int, StudySize]):
    """Each `StudySize` by its size, smallest first, as `value_of_study` returns them.

    Attributes
    ----------
    given : tuple of str
        The interventions and evidence, in words.
    data : mapping of str to str
        The formula of each thing that the study reports.
    informs : tuple of str
        The uncertain parameters that those formulas name.
    ceiling : Estimate
        The value of knowing them exactly (their EVPPI), which no size can pass.
    population : float
    best : StudySize or None
        The size of greatest net value. None if no cost was given, or no size is worth its cost.

    Examples
    --------
    >>> import beliefnet as bn
    >>> study = bn.value_of_study(bn.load("new_treatment"), {"Seen": "binomial(n, Pse)"}, sizes=[60])
    >>> study.informs, round(study.ceiling.value, -2)
    (('Pse',), 6300.0)
    """

    def __init__(
        self, query: Query, study: "_Study", sizes: Iterable[StudySize], ceiling: Estimate, population: float
    ) -> None:
        self.given, self.informs = tuple(query.premises), study.informs(query.source)
        self.data = {name: formula.text for name, formula in study.formulas.items()}
        self.ceiling, self.population = ceiling, population
        self._sizes = {each.size: each for each in sorted(sizes, key=lambda each: each.size)}

    @property
    def best(self) -> StudySize | None:
        return max(
            (each for each in self.values() if (each.net or 0) > 0), key=lambda each: each.net or 0, default=None
        )

    def __getitem__(self, size: int) -> StudySize:
        if size not in self._sizes:
            raise UnknownNameError(f"The study was not valued at a size of {size!r}, but at {listing(self._sizes)}.")
        return self._sizes[size]

    def __iter__(self) -> Iterator[int]:
        return iter(self._sizes)

    def __len__(self) -> int:
        return len(self._sizes)

    def _rows(self) -> list[dict[str, Any]]:
        return list(map(vars, self.values()))

    def _data(self) -> Mapping[str, Any]:
        heading = {key: getattr(self, key) for key in ("given", "data", "informs", "ceiling", "population")}
        return {**heading, "best": self.best and self.best.size, "sizes": self._rows()}


@dataclass(frozen=True)
class _Study:
    formulas: Mapping[str, Formula]
    entries: Mapping[str, tuple[Row, int]]  # the entries of rows that they name
    size: int = 1

    @classmethod
    def read(cls, network: Network, data: Any) -> "_Study":
        if not hasattr(data, "items") or not 0 < len(data := by_label(data)) <= MOST_DATA:
            raise QuestionError(
                f"A study maps up to {MOST_DATA} names to formulas, as in {{'Cured': 'binomial(n, p)'}}."
            )
        for name in {SIZE, *data}.intersection(network.parameters):
            raise QuestionError(f"A study needs the name '{name}' for itself, but a parameter has it. Rename one.")
        formulas, entries = dict[str, Formula](), dict[str, tuple[Row, int]]()
        for name, text in data.items():
            with naming(f"The study's {name}"):
                formula = parse(str(text))
                for used in formula.names:
                    if found := None if used in network.parameters else find_row(network, used):
                        if found[1] is None:
                            raise NetworkError(f"name one state in '{used}', as in P(Node = state).")
                        entries[used] = found[0], found[1]
                names = Names([SIZE, *network.parameters, *entries, *formulas], f"a parameter, or the size {SIZE}")
                formulas[str(name)] = checked(formula, names, {})
        return cls(formulas, entries)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for formula in self.formulas.values() for name in formula.names))

    @property
    def rows(self) -> tuple[Row, ...]:
        return tuple(dict.fromkeys(row for row, _ in self.entries.values()))

    @property
    def dimensions(self) -> int:
        return sum(len(distributions_in(formula)) for formula in self.formulas.values())

    def subject(self, network: Network) -> Knowing:
        return Knowing(tuple(name for name in self.names if network.parameters.sources.get(name)), self.rows)

    def informs(self, network: Network) -> tuple[str, ...]:
        return (*self.subject(network).parameters, *(row.name(network) for row in self.rows))

    def bears_on(self, table: PayoffsByDraw) -> bool:
        return self.size > 0 and self.subject(table.network).bears_on(table)

    def inputs(self, table: PayoffsByDraw, drawn: Round) -> Inputs:
        values = {**drawn.values, **{name: drawn.rows[row][:, state] for name, (row, state) in self.entries.items()}}
        values[SIZE], levels = np.float64(self.size), iter(drawn.more_levels)
        for name, formula in self.formulas.items():
            with naming(f"The study's {name}"):
                values[name] = np.broadcast_to(evaluate(formula, values, levels), len(drawn.payoffs.weights))
                if not (finite := np.isfinite(values[name])).all():
                    used = {each: values[each] for each in formula.names if each in values}
                    raise NetworkError(f"it has no finite value{say_when(used, int(finite.argmin()))}.")
        return Inputs([values[name] for name in self.formulas])


def value_of_study(
    network: NetworkLike,
    data: Mapping[str, str],
    evidence: Evidence | None = None,
    *,
    sizes: Iterable[int] | None = None,
    cost: float | str | None = None,
    population: float = 1,
    before: str | None = None,
    risk: Risk | None = None,
    do: Evidence | None = None,
    draws: int = USUAL_DRAWS,
    seed: int = 0,
    progress: Progress = True,
    engine: str = "compiled",
) -> StudyValue:
    """Return the expected value of sample information (EVSI) of a study at each size, and the size that is best.

    Parameters
    ----------
    network : Network or pgmpy model
    data : mapping of str to str
        A formula for each figure that the study reports, over the parameters and its size `n`, such as
        ``{"Cured": "binomial(n, p)"}`` or, for a mean of `n` readings, ``{"Mean": "normal(mu, 5 / sqrt(n))"}``.
    evidence : mapping, optional
        Findings by node.
    sizes : list of int, optional
        By default 10 to 5,000 or, given a cost, a search of all sizes that could repay it.
    cost : float or str, optional
        Of the whole study: a number, or a formula such as ``"50000 + 400 * n"``, taken at the base case.
    population : float
        How many decisions the study serves, such as patients treated while its result is current.
    before : str, optional
        The decision before which to observe. By default, the first open one.
    risk : Exponential, function or mapping, optional
        A utility curve for the total of the utility nodes. By default one is risk-neutral.
    do : mapping, optional
        Interventions, as states by node.
    draws, seed : int
        For averaging over uncertain parameters. More draws leave less error.
    progress : bool or function
        Whether long work shows a bar, or a function to call with the steps done and their total.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    StudyValue

    Raises
    ------
    QuestionError
        If there is nothing to decide, or the data name no uncertain parameter.
    NetworkError
        If a formula is faulty.
    PrecisionError
        If the evidence leaves too few effective draws.

    Examples
    --------
    >>> import beliefnet as bn
    >>> trial = {"Control": "binomial(n, Pc)", "Treated": "binomial(n, Pt)"}
    >>> round(bn.value_of_study(bn.load("new_treatment"), trial, sizes=[200])[200].value, -2)
    4100.0
    """
    if not (population := read_number(population)) > 0 or (risk is not None and population != 1):
        raise QuestionError("The population must be above 0, and with a risk attitude 1, since prices do not add up.")
    network = for_deciding(network, evidence, do, risk=risk)
    with Query(network, evidence, engine, do, sampling=sampling_of(draws, seed)) as query:
        refuse_quantities(query.declared, "Sizing a study")
        solver, study = Solver(query, risk=risk, before=before), _Study.read(query.source, data)
        if not study.informs(query.source):
            raise QuestionError(
                "The study's formulas name no uncertain parameter, so there is nothing for it to learn."
            )
        check_tails(solver)
        cost_at = None if cost is None else _cost_by_size(query.source, cost)

        def valued(wanted: Iterable[int]) -> list[StudySize]:
            studies: dict[int, Information] = {size: replace(study, size=size) for size in wanted}
            costs = {size: cost_at(size) for size in studies} if cost_at else {}
            return [
                StudySize(
                    size,
                    each.value,
                    each.error,
                    each.change_probability,
                    costs.get(size),
                    population * each.value - costs[size] if costs else None,
                )
                for size, each in estimate_values(solver, studies, progress=progress).items()
            ]

        ceiling = estimate_values(solver, {0: study.subject(query.source)})[0]
        if sizes is not None or SIZE not in study.names:
            found = valued(_read_sizes([1] if sizes is None else sizes))
        elif cost_at:
            found = _search(valued, cost_at, population * (ceiling.value + 3 * ceiling.error))
        else:
            found = valued(USUAL_SIZES)
    return StudyValue(query, study, found, ceiling, population)


def _read_sizes(given: Any) -> list[int]:
    sizes = list(map(read_number, given if hasattr(given, "__iter__") and not isinstance(given, str) else [given]))
    if not 0 < len(sizes) <= MOST_SIZES or not all(size.is_integer() and 0 <= size <= LARGEST_SIZE for size in sizes):
        raise QuestionError(f"Give up to {MOST_SIZES} sizes, each a whole number from 0 to {LARGEST_SIZE:,}.")
    return list(map(int, sizes))


def _cost_by_size(network: Network, typed: float | str) -> Callable[[int], float]:
    with naming("The study's cost"):
        formula = checked(parse(str(typed)), Names([SIZE, *network.parameters], f"a parameter, or the size {SIZE}"), {})
        for step in distributions_in(formula):
            raise formula.fault(step, "a cost cannot hold a distribution: give its mean")

    def cost_at(size: int) -> float:
        if (
            not 0
            <= (cost := float(evaluate(formula, {**network.parameters.base_values, SIZE: float(size)})))
            < math.inf
        ):
            raise QuestionError(
                f"The study's cost must be a number of at least zero, but at a size of {size} is {cost:g}."
            )
        return cost

    return cost_at


def _search(
    valued: Callable[[Iterable[int]], list[StudySize]], cost_at: Callable[[int], float], most_worth: float
) -> list[StudySize]:
    """Try sizes up to the first that even perfect information would not repay, and then more around the best."""
    coarse = []
    for size in _round_sizes(np.logspace(0, math.log10(LARGEST_SIZE), 9 * SIZES_PER_DECADE + 1), 1):
        coarse.append(size)
        if cost_at(size) > most_worth and len(coarse) > SIZES_PER_DECADE:
            break
    else:
        raise QuestionError(f"The cost hardly grows with {SIZE}, so no size is best. Give the sizes to compare.")
    found = valued(coarse)
    place = int(np.argmax([each.net or 0 for each in found]))
    around = np.geomspace(coarse[max(0, place - 1)], coarse[min(place + 1, len(coarse) - 1)], FINER_SIZES + 2)
    return found + valued(sorted(set(_round_sizes(around, 2)) - set(coarse))) if (found[place].net or 0) > 0 else found


def _round_sizes(sizes: Iterable[float], digits: int) -> list[int]:
    return sorted({round(float(f"{size:.{digits}g}")) for size in sizes})
