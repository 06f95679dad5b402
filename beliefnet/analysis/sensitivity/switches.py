"""Finding the values of a parameter at which the best first option changes."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from beliefnet.analysis.sensitivity.narrowing import narrowed
from beliefnet.analysis.sensitivity.settings import SettingSolver, SweepPoint

POINTS_IF_COSTLY, POINTS_IF_CHEAP, REFINEMENTS = 9, 129, 4
WIDTH, WIDTH_WITH_ERROR = 2**-36, 2**-14  # of the step within which the choice switches


@dataclass(frozen=True)
class Switch:
    """A value of a parameter at which the best first option changes (a threshold, or switching value).

    Attributes
    ----------
    value : float
    error : float or None
        Its standard error, from averaging over the other parameters. None if that is not known.
    below, above : str or None
        The best option on each side. None where that depends on what the decision observes.

    Examples
    --------
    >>> import beliefnet as bn
    >>> (switch,) = bn.sweep(bn.load("new_treatment"), "wtp").switches
    >>> round(switch.value, -3), switch.below, switch.above
    (59000.0, 'standard', 'new')
    """

    value: float
    error: float | None
    below: str | None
    above: str | None


def points_across(solver: SettingSolver, name: str, low: float, high: float) -> list[SweepPoint]:
    """Solve at even steps across a range, and then between any two where another option could be best."""
    count = POINTS_IF_CHEAP if solver.is_cheap([name]) else POINTS_IF_COSTLY
    points = solver.solve([{name: value} for value in np.linspace(low, high, count).tolist()])
    for _ in range(REFINEMENTS if low < high else 0):
        if not (middles := [{name: value} for value in _where_a_rival_nears(name, points)]):
            break
        points = sorted([*points, *solver.solve(middles)], key=lambda point: point.at[name])
    return points


def _where_a_rival_nears(name: str, points: Sequence[SweepPoint]) -> Iterator[float]:
    """Yield the middle of each step in which a lead would vanish, if it went on falling as it does just outside."""
    for place, (left, right) in enumerate(itertools.pairwise(points)):
        if (best := left.best) is None or best != right.best:
            continue
        width = right.at[name] - left.at[name]
        sides = [(left, points[place - 1])] if place else []
        sides += [(right, outer) for outer in points[place + 2 : place + 3]]
        for (inner, outer), rival in itertools.product(sides, left.options.keys() & right.options.keys()):
            if {best, rival} <= outer.options.keys():
                lead, before = (each.options[best] - each.options[rival] for each in (inner, outer))
                if 0 < lead < (before - lead) * width / abs(outer.at[name] - inner.at[name]):
                    yield left.at[name] + width / 2
                    break


def switches_among(solver: SettingSolver, name: str, points: Sequence[SweepPoint]) -> Iterator[Switch]:
    """Find each change of the best option between neighbouring points."""
    for left, right in itertools.pairwise(points):
        start, width = (
            left,
            (right.at[name] - left.at[name]) * (WIDTH_WITH_ERROR if left.error or right.error else WIDTH),
        )
        for _ in range(len({*solver.options, *left.options, *right.options}) + 1):  # others may be best in between
            if start.best == right.best:
                break
            below, above = _either_side(solver, name, start, right, width)
            low, high, error = below.at[name], above.at[name], _switch_error(name, left, right, below.best, above.best)
            yield Switch((low + high) / 2, error and max(error, high - low), below.best, above.best)
            start = above


def _either_side(
    solver: SettingSolver, name: str, start: SweepPoint, stop: SweepPoint, width: float
) -> tuple[SweepPoint, SweepPoint]:
    """Return points just short of and just past where the option that is best at `start` gives way."""
    points, rival = {point.at[name]: point for point in (start, stop)}, stop.best

    def has_changed(value: float) -> bool:
        nonlocal rival
        (points[value],) = solver.solve([{name: value}])
        if is_other := points[value].best != start.best:
            rival = points[value].best
        return is_other

    def gain(value: float) -> float | None:
        worths = points[value].options
        if rival and start.best and {rival, start.best} <= worths.keys():
            return worths[rival] - worths[start.best]
        return None

    low, high = narrowed(start.at[name], stop.at[name], has_changed, gain, lambda *_: width)
    return points[low], points[high]


def _switch_error(name: str, left: SweepPoint, right: SweepPoint, below: str | None, above: str | None) -> float | None:
    """The error of the gap between two options, over the rate at which that gap changes."""
    if not (left.error or right.error):
        return 0.0
    if below is None or above is None or left.options.keys() != right.options.keys():
        return None
    rise = (right.options[above] - right.options[below]) - (left.options[above] - left.options[below])
    return max(left.lead_error, right.lead_error) * (right.at[name] - left.at[name]) / abs(rise) if rise else None
