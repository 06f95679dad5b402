"""Deterministic sensitivity analysis over named parameters: tornado diagrams, and one- and two-way sweeps."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from beliefnet.analysis.influence_diagrams.diagram import Memory
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.progress import Progress, tracking
from beliefnet.analysis.sensitivity.ranges import Ranges, ranges_of, read_names, read_ranges
from beliefnet.analysis.sensitivity.settings import SettingSolver, SweepPoint
from beliefnet.analysis.sensitivity.switches import Switch, points_across, switches_among
from beliefnet.inference.draws import Sampling
from beliefnet.model.convert import NetworkLike
from beliefnet.model.display import Record
from beliefnet.model.errors import QuestionError
from beliefnet.model.findings import Evidence
from beliefnet.model.names import several

ONE_WAY_DRAWS, TWO_WAY_DRAWS = 8192, 512
USUAL_POINTS, MOST_POINTS, MOST_POINTS_EACH_WAY = 41, 1001, 201


@dataclass(frozen=True)
class TornadoBar:
    """What one parameter does between the ends of its range, as a `Tornado` holds it.

    Attributes
    ----------
    parameter, label : str
    low, high, base : float
        The ends of its range, and its value in the base case.
    worth_low, worth_high : float
        The worth of the best strategy with the parameter fixed at each end.
    least, most : float
        The extremes of that worth among the values tried across the range. They need not be at the ends.
    error : float
        The largest standard error of those.
    best_low, best_high : str or None
        The best first option at each end. None if that depends on what the decision observes.
    switches : tuple of Switch
        Where the best first option changes, lowest first.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bar = bn.tornado(bn.load("new_treatment")).bars[0]
    >>> bar.parameter, bar.best_low, bar.best_high
    ('wtp', 'standard', 'new')
    """

    parameter: str
    label: str
    low: float
    high: float
    base: float
    worth_low: float
    worth_high: float
    least: float
    most: float
    error: float
    best_low: str | None
    best_high: str | None
    switches: tuple[Switch, ...]


@dataclass(frozen=True, repr=False)
class Tornado(Record):
    """How far each parameter moves the worth of the best strategy, as `tornado` returns it.

    Attributes
    ----------
    given : tuple of str
        The interventions and evidence, in words.
    measure : str
        What a worth is: "expected utility", "certain equivalent", or a belief such as "P(Rain = yes)".
    decision : str or None
        The first open decision. None for a belief.
    worth, error : float
        The worth with no parameter fixed, and its standard error.
    best : str or None
        The best first option then.
    bars : tuple of TornadoBar
        Widest first.
    left_out : tuple of str
        The fixed parameters that have no range.
    unbought, only_for_tests : tuple of str
        The tests on offer, which no strategy here buys, and the parameters that have no bar as they bear only on those.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.tornado(bn.load("new_treatment")).left_out
    ('years',)
    """

    given: tuple[str, ...]
    measure: str
    decision: str | None
    worth: float
    error: float
    best: str | None
    bars: tuple[TornadoBar, ...]
    left_out: tuple[str, ...]
    unbought: tuple[str, ...] = ()
    only_for_tests: tuple[str, ...] = ()

    def _rows(self) -> list[dict[str, Any]]:
        return [{**vars(bar), "switches": [switch.value for switch in bar.switches]} for bar in self.bars]


@dataclass(frozen=True, repr=False)
class Sweep(Record):
    """The decision across the range of one parameter, or over a grid of two, as `sweep` returns it.

    Attributes
    ----------
    given : tuple of str
        The interventions and evidence, in words.
    measure : str
        What a worth is: "expected utility", "certain equivalent", or a belief such as "P(Rain = yes)".
    decision : str or None
        The first open decision. None for a belief.
    values : mapping of str to tuple of float
        The values tried, by parameter.
    labels : mapping of str to str
    base : mapping of str to float
        Each parameter's label, and its value in the base case.
    points : tuple of SweepPoint
        One for each value. On a grid, the second parameter changes fastest.
    switches : tuple of Switch
        With one parameter, where the best first option changes, lowest first.
    unbought : tuple of str
        The tests on offer, which no strategy here buys.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.sweep(bn.load("new_treatment"), "wtp", points=3).values
    {'wtp': (20000.0, 60000.0, 100000.0)}
    """

    given: tuple[str, ...]
    measure: str
    decision: str | None
    values: Mapping[str, tuple[float, ...]]
    labels: Mapping[str, str]
    base: Mapping[str, float]
    points: tuple[SweepPoint, ...]
    switches: tuple[Switch, ...]
    unbought: tuple[str, ...] = ()

    def _rows(self) -> list[dict[str, Any]]:
        def row(point: SweepPoint) -> dict[str, Any]:
            figures = {"worth": point.worth, "error": point.error, "best": point.best}
            figures |= {f"worth({option})": worth for option, worth in point.options.items()}
            figures |= {f"chance_best({option})": chance for option, chance in (point.chance_best or {}).items()}
            return {f"{name} (parameter)" if name in figures else name: v for name, v in point.at.items()} | figures

        return list(map(row, self.points))


def tornado(
    network: NetworkLike,
    evidence: Evidence | None = None,
    *,
    parameters: Iterable[str] | None = None,
    ranges: Ranges | None = None,
    belief: tuple[str, str] | None = None,
    memory: Memory = "perfect",
    risk: Risk | None = None,
    do: Evidence | None = None,
    draws: int | None = None,
    seed: int = 0,
    progress: Progress = True,
    engine: str = "compiled",
) -> Tornado:
    """Vary each parameter alone over its range, with the others averaged over and the choice made afresh.

    Each range is tried at 129 values, or at 9 if each is costly, and at more wherever a rival comes near the best.

    Parameters
    ----------
    network : Network
    evidence : mapping, optional
        Findings by node.
    parameters : list of str, optional
        By default, all that are uncertain or have a range.
    ranges : mapping of str to (float, float), optional
        In place of a parameter's own range or, if it has none and is uncertain, its 90% interval before any evidence.
    belief : (str, str), optional
        A node and a state, whose probability to follow in place of the decision.
    memory : {"perfect", "limited"}
        Whether a decision recalls all that earlier ones saw and chose, or knows only what it observes (a LIMID).
    risk : Exponential, function or mapping, optional
        A utility curve for the total of the utility nodes. Each value is then solved alone, which is slower.
    do : mapping, optional
        Interventions, as states by node.
    draws, seed : int
        For averaging over the other parameters, on the same draws at every value. By default 8,192.
    progress : bool or function
        Whether long work shows a bar, or a function to call with the parameters done and their total.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    Tornado

    Raises
    ------
    QuestionError
        If no parameter has a range, one that is named has none, or there is neither a utility nor a belief.
    NetworkError
        If a row leaves [0, 1] within a range.

    Examples
    --------
    >>> import beliefnet as bn
    >>> [bar.parameter for bar in bn.tornado(bn.load("new_treatment")).bars if bar.switches]
    ['wtp', 'Pc', 'Pse', 'lQe', 'LOR']
    """
    sampling = Sampling(ONE_WAY_DRAWS if draws is None else draws, seed)
    solver = SettingSolver(network, evidence, belief, memory, risk, do, sampling, engine)
    known = solver.network.parameters
    given, left_out = read_ranges(known, ranges), list[str]()
    if parameters is None:
        names = [name for name, each in known.items() if name in given or each.range or each.kind == "uncertain"]
        left_out = [name for name, each in known.items() if each.kind == "fixed" and name not in names]
    else:
        names = read_names(known, parameters)
    if not names:
        raise QuestionError("No parameter is uncertain or has a range, so there is nothing to vary. Give one a range.")
    if len(for_tests := solver.only_for_tests(names)) == len(names):
        solver.check_none_is_only_for_tests(names)
    names = [name for name in names if name not in for_tests]
    solver.check_tails([{}])
    (usual,), bars = solver.solve([{}]), []
    with tracking(progress, len(names), "parameters") as report:
        for name, (low, high) in ranges_of(known, names, given).items():
            solver.check_tails([{name: low}, {name: high}])
            points = points_across(solver, name, low, high)
            worths = [point.worth for point in points]
            bar = TornadoBar(
                name, known[name].label, low, high, known.base_values[name], worths[0], worths[-1], min(worths),
                max(worths), max(point.error for point in points), points[0].best, points[-1].best,
                tuple(switches_among(solver, name, points)),
            )  # fmt: skip
            bars.append(bar)
            report(len(bars))
    bars.sort(key=lambda bar: bar.least - bar.most)
    figures = solver.given, solver.measure, solver.decision, usual.worth, usual.error, usual.best
    return Tornado(*figures, tuple(bars), tuple(left_out), solver.unbought, tuple(for_tests))


def sweep(
    network: NetworkLike,
    parameters: str | Sequence[str],
    evidence: Evidence | None = None,
    *,
    ranges: Ranges | None = None,
    points: int = USUAL_POINTS,
    belief: tuple[str, str] | None = None,
    memory: Memory = "perfect",
    risk: Risk | None = None,
    do: Evidence | None = None,
    draws: int | None = None,
    seed: int = 0,
    progress: Progress = True,
    engine: str = "compiled",
) -> Sweep:
    """Solve the decision across the range of one parameter, or over a grid of two (one- and two-way sensitivity).

    With one parameter, it also gives each option's chance of being best. Against willingness to pay, that is the
    cost-effectiveness acceptability curve (CEAC).

    Parameters
    ----------
    network : Network
    parameters : str, or two of them
    evidence : mapping, optional
        Findings by node.
    ranges : mapping of str to (float, float), optional
        In place of a parameter's own range or, if it has none and is uncertain, its 90% interval before any evidence.
    points : int, default 41
        How many evenly spaced values of each: up to 1,001 of one parameter, or 201 of each of two.
    belief : (str, str), optional
        A node and a state, whose probability to follow in place of the decision.
    memory : {"perfect", "limited"}
        Whether a decision recalls all that earlier ones saw and chose, or knows only what it observes (a LIMID).
    risk : Exponential, function or mapping, optional
        A utility curve for the total of the utility nodes. Each point is then solved alone, which is slower.
    do : mapping, optional
        Interventions, as states by node.
    draws, seed : int
        For averaging over the other parameters, on the same draws at every point. By default 8,192, or 512 on a grid.
    progress : bool or function
        Whether long work shows a bar, or a function to call with the points done and their total.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    Sweep

    Raises
    ------
    QuestionError
        If a parameter has no range, there are too many points, or there is neither a utility nor a belief.
    NetworkError
        If a row leaves [0, 1] within a range.

    Examples
    --------
    >>> import beliefnet as bn
    >>> curve = bn.sweep(bn.load("new_treatment"), "wtp", ranges={"wtp": (50_000, 100_000)}, points=3)
    >>> round(curve.points[1].chance_best["new"], 1)
    0.6
    """
    count = len(parameters := list(several(parameters)))
    if count not in (1, 2):
        raise QuestionError(f"A sweep varies one parameter or two, not {count}. A tornado varies each of many.")
    most, usual_draws = (MOST_POINTS, ONE_WAY_DRAWS) if count == 1 else (MOST_POINTS_EACH_WAY, TWO_WAY_DRAWS)
    if not isinstance(points, int | np.integer) or not 2 <= points <= most:
        raise QuestionError(f"The points of this sweep are a whole number from 2 to {most:,}, not {points!r}.")
    sampling = Sampling(usual_draws if draws is None else draws, seed)
    solver = SettingSolver(network, evidence, belief, memory, risk, do, sampling, engine)
    known = solver.network.parameters
    if len(names := read_names(known, parameters)) < count:
        raise QuestionError(f"{names[0]} is named twice. A two-way sweep needs two different parameters.")
    for name in solver.changing_options(names):
        raise QuestionError(f"{name} changes which options there are, so they cannot be followed. Ask for a tornado.")
    solver.check_none_is_only_for_tests(names)
    values = {}
    for name, (low, high) in ranges_of(known, names, read_ranges(known, ranges)).items():
        if low == high:
            raise QuestionError(f"The 90% interval of {name} is the single value {low:g}. Give it a range.")
        values[name] = tuple(np.linspace(low, high, points).tolist())
    settings = [dict(zip(names, each, strict=True)) for each in itertools.product(*values.values())]
    solver.check_tails([settings[corner] for corner in {0, points - 1, len(settings) - points, len(settings) - 1}])
    with tracking(progress, len(settings), "points") as report:
        found = solver.solve(settings, chances=count == 1, done=report)
    switches = tuple(switches_among(solver, names[0], found)) if count == 1 else ()
    labels, base = {name: known[name].label for name in names}, {name: known.base_values[name] for name in names}
    heading = solver.given, solver.measure, solver.decision
    return Sweep(*heading, values, labels, base, tuple(found), switches, solver.unbought)
