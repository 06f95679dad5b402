"""The ranges over which parameters are varied."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from beliefnet.inference.draws import power_of_two
from beliefnet.model.errors import NetworkError, QuestionError, naming
from beliefnet.model.formulas.levels import sobol_levels
from beliefnet.model.labels import by_label
from beliefnet.model.names import several
from beliefnet.model.network import Network
from beliefnet.model.parameters import Parameters, read_range
from beliefnet.model.tables import Array

Range = tuple[float, float]
Ranges = Mapping[str, Range]

DRAWS_FOR_AN_INTERVAL, NUMBERS_FOR_INTERVALS = 2**14, 8_000_000
NARROWINGS, PAST_CERTAINTY = 6, 1.01
SHARE_FOR_A_FREE_TEST = 0.01  # of the gap between the best outcome and the worst


def read_names(known: Parameters, names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(known.index.match, several(names))))


def read_ranges(known: Parameters, ranges: Ranges | None) -> dict[str, tuple[float, float]]:
    if ranges is not None and not hasattr(ranges, "items"):
        raise QuestionError(f"The ranges go by parameter, as in {{'p': (0.1, 0.3)}}, unlike {ranges!r}.")
    found = {}
    for name, ends in known.index.respell(by_label({} if ranges is None else ranges)).items():
        with naming(name):
            found[name] = read_range(ends)
    return found


def ranges_of(known: Parameters, names: Sequence[str], given: Ranges) -> dict[str, tuple[float, float]]:
    """Return the range given for each, or else its own, its 90% interval or, if that is one value, its extremes."""
    for name in given.keys() - set(names):
        raise QuestionError(f"{name} is given a range, but is not among the parameters that are varied.")
    found, drawn = {}, None
    for name in names:
        if ends := given.get(name) or known[name].range:
            found[name] = ends
        elif known.sources[name]:
            count = power_of_two(min(DRAWS_FOR_AN_INTERVAL, NUMBERS_FOR_INTERVALS / len(known)))
            drawn = drawn or known.draw(sobol_levels(known.dimensions, count, [0]))
            low, high = np.quantile(drawn[name], [0.05, 0.95], method="inverted_cdf").tolist()
            found[name] = (low, high) if low < high else (float(np.min(drawn[name])), float(np.max(drawn[name])))
        else:
            raise QuestionError(f"{name} is not uncertain, and has no range. Give it one.")
    return found


def usual_ranges(network: Network, factor: float) -> dict[str, tuple[float, float]]:
    """Return a range for each parameter that is not derived, whether or not it has one of its own."""
    known = network.parameters
    names = [name for name, each in known.items() if each.range or each.kind != "derived"]
    stated = ranges_of(known, [name for name in names if known[name].range or known.sources[name]], {})
    return {name: stated.get(name) or _scaled_range(network, name, factor) for name in names}


def by_side(ranges: Sequence[Range]) -> Array:
    return np.array(ranges, dtype=float).reshape(-1, 2).T


def cost_ranges(costs: Iterable[float], factor: float, spread: float) -> tuple[list[Range], list[Range]]:
    """Return each cost's bar, and how far it is searched. No test is worth more than the `spread` of the outcomes."""
    bars = [(cost / factor, cost * factor or SHARE_FOR_A_FREE_TEST * spread) for cost in costs]
    return bars, [(0.0, high + spread) for _, high in bars]


def parameter_limits(network: Network, ranges: Ranges, spread: float) -> list[Range]:
    """Return how far each parameter is searched: over its bar, unless it is just a name for the cost of a test."""
    known, nodes = network.parameters, (*(network.slices.nodes if network.slices else ()), *network.nodes)
    costs = {cost.strip() for node in nodes if isinstance(cost := getattr(node, "cost", None), str)}
    in_tables = set[str]().union(*network.table_parameters.values())
    named = {name for name in costs - in_tables if name in known and not (known[name].range or known.sources[name])}
    return [(0.0, high + spread) if name in named and high else (low, high) for name, (low, high) in ranges.items()]


def followers(known: Parameters, name: str) -> list[str]:
    """Return the parameters that are defined from one, and so move with it."""
    moving = {name}
    uses = {other: set(each.formula.names) for other, each in known.items() if each.formula}
    while more := {other for other, used in uses.items() if other not in moving and used & moving}:
        moving |= more
    return [other for other in known if other in moving and other != name]


def drawn_followers(known: Parameters, name: str) -> list[str]:
    """Return the followers that have distributions of their own, which a reader would not expect to move."""
    return [other for other in followers(known, name) if known[other].kind == "uncertain"]


def _scaled_range(network: Network, name: str, factor: float) -> tuple[float, float]:
    """Scale a fixed parameter as far as the tables allow. Its odds are scaled if it is a probability, or may be one."""
    base, ends = network.parameters.base_values[name], []
    by_odds = 0 < base < 1 and (base * factor >= 1 or not _allows(network, name, PAST_CERTAINTY))
    for each in (1 / factor, factor):
        end = base * each / (base * each + 1 - base) if by_odds else base * each
        tried = (base + (end - base) / 2**narrowing for narrowing in range(NARROWINGS))
        ends.append(next((value for value in tried if _allows(network, name, value)), base))
    return min(ends), max(ends)


def _allows(network: Network, name: str, value: float) -> bool:
    try:
        network.at({name: value})
    except NetworkError:
        return False
    return True
