"""A quantity's belief in a few bands between round numbers, for drawings and tables."""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

from beliefnet.model.number_ranges import say_exactly
from beliefnet.model.quantities.grids import Grid, on_lattice, step_of

MOST_CUTS, LEAST_BEYOND = 5, 0.001  # the second is the chance that makes an outer band worth showing


class Bands(NamedTuple):
    """A cut belongs to the band that it starts."""

    cuts: list[float]
    names: list[str]


def round_bands(quantile: Callable[[float], float], grid: Grid, is_logarithmic: bool, is_alone: bool) -> Bands:
    """Return bands across the bulk of a belief. Unless it `is_alone`, their names must suit other beliefs too."""
    cuts = _round_cuts(quantile, grid.per_unit, is_logarithmic)
    if len(cuts) > 1 and cuts[0] == grid.support[0]:  # nothing can lie below it
        del cuts[0]
    step = step_of(grid.per_unit)
    lasts = [float(on_lattice(cut - step, grid.per_unit)) for cut in cuts]  # of the band below each cut

    def between(low: float, high: float) -> str:
        word = "to under" if grid.exact and not step else "to"
        return say_exactly(low) if low == high else f"{say_exactly(low)} {word} {say_exactly(high)}"

    names = [f"below {say_exactly(cuts[0])}", *itertools.starmap(between, zip(cuts, lasts[1:], strict=False))]
    names.append(f"{say_exactly(cuts[-1])} or more")
    if is_alone and step:
        lowest, highest = grid.support
        names[0] = say_exactly(lowest) if lowest == lasts[0] else names[0]
        names[-1] = say_exactly(highest) if highest == cuts[-1] else names[-1]
    return Bands(cuts, names)


def _round_cuts(quantile: Callable[[float], float], per_unit: int, is_logarithmic: bool) -> list[float]:
    least, *points, most = map(quantile, (LEAST_BEYOND, 0.05, 0.25, 0.5, 0.75, 0.95, 1 - LEAST_BEYOND))
    if is_logarithmic:
        return sorted({float(f"{point:.2g}") for point in points})
    if least == most:  # one band around it
        step = step_of(per_unit) or 10.0 ** math.floor(math.log10(abs(least) or 1))
        return [float(f"{(math.floor(least / step + 1e-9) + k) * step:.12g}") for k in (0, 1)]
    width = points[-1] - points[0] or most - least
    places = -math.floor(math.log10(width / 5))
    step = max(on_lattice(round(width / 4, places), per_unit), step_of(per_unit))
    multiples = (round(points[2] / step) + k for k in sorted(range(1 - MOST_CUTS, MOST_CUTS), key=abs))
    cuts = (float(on_lattice(k * step, per_unit) if per_unit else round(k * step, max(places, 0))) for k in multiples)
    return sorted([cut for cut in cuts if least < cut <= most][:MOST_CUTS])
