"""Cost per unit of effect: incremental cost-effectiveness ratios (ICERs) along the efficient frontier."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from beliefnet.model.display import Record
from beliefnet.model.errors import NetworkError, QuestionError
from beliefnet.model.formula_tables import formulas_in
from beliefnet.model.formulas.evaluation import StateCodes, evaluate
from beliefnet.model.formulas.syntax import looks_like_formula
from beliefnet.model.names import Names, listing
from beliefnet.model.network import Network
from beliefnet.model.odds import read_number
from beliefnet.model.parameters import Values
from beliefnet.model.tables import Array

POINTS_COMPARED = 32


@dataclass(frozen=True)
class CostedOption:
    """One option's line in a `CostEffectiveness`.

    Attributes
    ----------
    option : str
    cost, effect : float
    status : {"efficient", "dominated", "extendedly dominated"}
        Dominated if another does as much for no more. Extendedly dominated if a mix of two others does.
    against : str or None
        For an efficient option, the next cheaper efficient one.
    ratio : float or None
        The extra cost for each extra unit of effect against that (its ICER).

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.decide(bn.load("new_treatment")).cost_per_effect("Costs", "Health", price="wtp")["new"].against
    'standard'
    """

    option: str
    cost: float
    effect: float
    status: Literal["efficient", "dominated", "extendedly dominated"]
    against: str | None = None
    ratio: float | None = None


@dataclass(frozen=True, repr=False)
class CostEffectiveness(Record):
    """What `Advice.cost_per_effect` returns. Index it by option.

    Attributes
    ----------
    given : tuple of str
        The interventions and evidence, in words.
    cost, effect : str
        The two utility nodes.
    options : tuple of CostedOption
        Cheapest first.

    Examples
    --------
    >>> import beliefnet as bn
    >>> found = bn.decide(bn.load("new_treatment")).cost_per_effect("Costs", "Health", price="wtp")
    >>> round(found["new"].ratio, -3)
    59000.0
    """

    given: tuple[str, ...]
    cost: str
    effect: str
    options: tuple[CostedOption, ...]
    _errors: Mapping[str, Sequence[float]] = field(default_factory=dict)  # of an option's cost, effect and ratio

    def __getitem__(self, option: str) -> CostedOption:
        return self.options[Names([each.option for each in self.options], "an option")[option]]

    def _rows(self) -> list[dict[str, Any]]:
        return [vars(each) for each in self.options]


def price_of_effect(network: Network, effect: str, price: float | str | None) -> float:
    """Return what the effect's node multiplies a unit of effect by. A parameter must really be such a factor."""
    from beliefnet.inference.cohorts import declared_network

    network = declared_network(network)
    known = network.parameters
    if price is None:
        fixed = [name for name, each in known.items() if each.kind == "fixed" and known.base_values[name] not in (0, 1)]
        if prices := _factors_of(network, effect, fixed):
            raise QuestionError(
                f"{effect} is multiplied by {listing(prices)}, so it may not be in units of effect. Give "
                f"{listing(prices, 'or')} as the price to divide that out, or a price of 1 to leave it in."
            )
        return 1.0
    if isinstance(price, str) and looks_like_formula(price):
        if known.sources[name := known.index.match(price)]:
            raise QuestionError(f"{name} is uncertain, so it cannot be divided out. Fix it at some value.")
        if (price := known.base_values[name]) > 0 and not _factors_of(network, effect, [name]):
            raise QuestionError(
                f"{effect} is not a multiple of {name}, so that is not the price of a unit of effect. Give the "
                f"parameter or number that multiplies the whole of {effect}."
            )
    if not (each := read_number(price)) > 0:
        raise QuestionError(f"The price of a unit of effect must be above 0, not {each:g}.")
    return each


def _factors_of(network: Network, effect: str, names: Collection[str]) -> list[str]:
    """Return those of these parameters to which the effect's node is exactly proportional."""
    known, copies = network.parameters, network.timeline.at_every_step([effect]) if network.timeline else [effect]
    used = [name for each in copies for name in _names_in(network, network.index[each]) if name in known]
    used = list(dict.fromkeys(used))
    for name in used:
        formula = known[name].formula
        used += [each for each in (formula.names if formula else ()) if each in known and each not in used]
    # Not in the base case, where an uncertain effect may be just 0.
    levels = np.random.default_rng(0).random((known.dimensions, POINTS_COMPARED))

    def utilities(name: str, share: float) -> Array:
        values = known.draw(levels, {name: share * known.base_values[name]})
        return np.concatenate([_utilities_at(network, network.index[each], values).ravel() for each in copies])

    def is_proportional(name: str) -> bool:
        try:
            own, scaled = utilities(name, 1), utilities(name, 0.75)
        except NetworkError:  # the formulas do not allow that value, so it is no price
            return False
        return bool(own.any() and np.allclose(scaled, 0.75 * own, rtol=1e-9, atol=0, equal_nan=True))

    return list(filter(is_proportional, sorted(set(used).intersection(names))))


def _names_in(network: Network, utility: int) -> Iterable[str]:
    return (name for formula in formulas_in(vars(network.nodes[utility])["table"]) for name in formula.names)


def _utilities_at(network: Network, utility: int, values: Values) -> Array:
    """Return a node's utilities. A formula on quantities has no table, so it is tried at some values of its parents."""
    node: Any = network.nodes[utility]
    if utility not in network.uncut_tables:
        return network.table_at(utility, values) if utility in network.base_tables else network.table(node.name)
    rng, parents = np.random.default_rng(0), dict[str, Any]()
    for name, parent in zip(node.parents, network.parents[utility], strict=True):
        if parent in network.quantities:
            parents[name] = rng.lognormal(0, 5, POINTS_COMPARED)
        else:
            states = network.state_index[parent]
            parents[name] = StateCodes(rng.integers(len(states), size=POINTS_COMPARED), states)
    return np.asarray(evaluate(node.table, {**values, **parents}))


def changes_in(lines: Sequence[CostedOption], figures: Mapping[str, tuple[float, float]]) -> Array:
    """Return how far other `figures` move each line's cost, effect and ratio. The ratio's is to first order."""
    own = {line.option: np.array([line.cost, line.effect]) for line in lines}
    changes = np.zeros((len(lines), 3))
    for line, change in zip(lines, changes, strict=True):
        change[:2] = figures[line.option] - own[line.option]
        if line.against is not None and line.ratio is not None:
            cost, effect = np.subtract(figures[line.option], figures[line.against])
            change[2] = (cost - line.ratio * effect) / (line.effect - own[line.against][1])
    return changes


def frontier(figures: Mapping[str, tuple[float, float]]) -> tuple[CostedOption, ...]:
    """`figures` has each option's cost and effect."""

    def ratio(cheaper: str, dearer: str) -> float:
        return (figures[dearer][0] - figures[cheaper][0]) / (figures[dearer][1] - figures[cheaper][1])

    by_cost, efficient, dominated = (
        sorted(figures, key=lambda o: (figures[o][0], -figures[o][1])),
        list[str](),
        set[str](),
    )
    for option in by_cost:
        if efficient and figures[option][1] <= figures[efficient[-1]][1]:
            dominated.add(option)
            continue
        while len(efficient) > 1 and ratio(efficient[-1], option) < ratio(efficient[-2], efficient[-1]):
            efficient.pop()
        efficient.append(option)
    against = dict(zip(efficient[1:], efficient, strict=False))

    def line(option: str) -> CostedOption:
        if option not in efficient:
            return CostedOption(
                option, *figures[option], "dominated" if option in dominated else "extendedly dominated"
            )
        cheaper = against.get(option)
        return CostedOption(
            option, *figures[option], "efficient", cheaper, None if cheaper is None else ratio(cheaper, option)
        )

    return tuple(map(line, by_cost))
