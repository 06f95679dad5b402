"""A network with uncertain parameters as a plain network whose answers are the averages over them.

Any probability is linear in each table. So a table that shares no uncertain parameter with another can be replaced
by its mean, exactly. Tables that do share one get a hidden parent whose states are draws of the parameters; then
evidence reweights the draws, and every analysis is exact given them.
"""

import functools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from beliefnet.inference.draws import FEWEST_EFFECTIVE_DRAWS, Sampling, check_weights, power_of_two
from beliefnet.inference.engine import Engine, Findings
from beliefnet.inference.limits import check_memory
from beliefnet.model.errors import NetworkError
from beliefnet.model.formula_tables import cost_at
from beliefnet.model.formulas.levels import sobol_levels
from beliefnet.model.network import Network
from beliefnet.model.nodes import HiddenDraw
from beliefnet.model.rules import Rule
from beliefnet.model.tables import Array, frozen

MOST_AT_ONCE, ENTRIES_AT_ONCE = 8192, 4_000_000
ENTRIES_PER_DRAW = 4000  # tables with more, in all, get fewer draws than were asked for
ENTRIES_OF_A_RULE = 25_000  # a rule is written out draw by draw, which takes as long as this many entries
SHARED_DRAWS_SHARE, MOST_SHARED_DRAWS, FEWEST_DRAWS = 1 / 8, 2**16, 64
MOST_SHARED_ENTRIES = 8_000_000
NETWORKS_KEPT = 4
STREAM = 1 << 20  # keeps these draws apart from the rounds of other analyses


def averaged(network: Network, sampling: Sampling, *, spread_utilities: bool = False) -> Network:
    """Return the plain network, which has the same nodes in the same order and then perhaps a `HiddenDraw`.

    With `spread_utilities` no utility is replaced by its mean, as a risk attitude or a risk profile needs.
    """
    if not network.parameters.uncertain:
        return network.in_plain_numbers
    return network.derived(_cache)(sampling, spread_utilities and has_uncertain_utilities(network))


def has_uncertain_utilities(network: Network) -> bool:
    return network.has_formulas and any(network.table_sources.get(utility) for utility in network.utilities)


def _cache(network: Network) -> Callable[[Sampling, bool], Network]:
    return functools.lru_cache(NETWORKS_KEPT)(functools.partial(build_averaged, network))


def _sharing_parameters(network: Network, spread_utilities: bool) -> list[int]:
    """Return the tables that cannot be replaced by their means. Utilities add up, so may share among themselves."""
    sources = {variable: names for variable, names in network.table_sources.items() if names}
    in_utilities = set().union(*(sources.get(utility, ()) for utility in network.utilities))
    uses = Counter(name for variable in sources.keys() - network.utilities for name in sources[variable])
    shared = {name for name, count in uses.items() if count > 1 or name in in_utilities}
    return [v for v, names in sources.items() if names & shared or (spread_utilities and v in network.utilities)]


def build_averaged(network: Network, sampling: Sampling, spread_utilities: bool) -> Network:
    shared = _sharing_parameters(network, spread_utilities)
    nodes: list[Any] = list(network.in_plain_numbers.nodes)
    for variable, fields in _means(network, _alone(network, shared), sampling).items():
        nodes[variable] = nodes[variable].with_checked(**fields)
    if shared:
        count = _count_shared_draws(network, shared, sampling)
        values = _shared_draws(network, count, sampling)
        name = max(network, key=len) + " draw"  # longer than any name, so it is new
        for variable in shared:
            table = network.table_at(variable, values)
            table = np.moveaxis(np.broadcast_to(table, (*table.shape[:-1], count)), -1, 0)
            nodes[variable] = nodes[variable].with_checked(parents=(name, *nodes[variable].parents), table=table)
        nodes.append(HiddenDraw(name, list(map(str, range(count))), table=np.full(count, 1 / count)))
    return network.in_plain_numbers.copy_with(nodes)


def _alone(network: Network, shared: list[int]) -> list[int]:
    return [variable for variable, names in network.table_sources.items() if names and variable not in shared]


def fewest_draws(network: Network, plain: Network, sampling: Sampling) -> dict[str, int]:
    """Return, for each uncertain parameter, the fewest draws of it behind a table of the `averaged` network."""
    shared = [child for hidden in plain.hidden for child in plain.children[hidden]]
    draws = dict.fromkeys(network.parameters.uncertain, math.prod(_rounds(network, _alone(network, shared), sampling)))
    for name in set[str]().union(*map(network.table_sources.__getitem__, shared)):
        draws[name] = len(plain.nodes[plain.hidden[0]].states)
    return draws


def _count_shared_draws(network: Network, shared: list[int], sampling: Sampling) -> int:
    entries = sum(_entries(network, variable) for variable in shared)
    count = power_of_two(min(sampling.draws * SHARED_DRAWS_SHARE, MOST_SHARED_DRAWS, MOST_SHARED_ENTRIES / entries))
    count = max(count, FEWEST_DRAWS)
    check_memory(40 * count * entries, "Let fewer or smaller tables share an uncertain parameter")
    return count


def _shared_draws(network: Network, count: int, sampling: Sampling) -> dict[str, Any]:
    return network.parameters.draw(sobol_levels(network.parameters.dimensions, count, [sampling.seed, STREAM]))


def _entries(network: Network, variable: int) -> int:
    return math.prod(len(network.state_index[each]) or 1 for each in (*network.parents[variable], variable))


def _rounds(network: Network, variables: list[int], sampling: Sampling) -> tuple[int, int]:
    """Return how many rounds of draws the means of these tables take, and the draws in each."""
    nodes: Any = network.nodes
    entries = sum(_entries(network, variable) for variable in variables) + len(network.parameters)
    work = entries + ENTRIES_OF_A_RULE * sum(isinstance(nodes[variable].table, Rule) for variable in variables)
    draws = max(FEWEST_DRAWS, sampling.draws * min(1, ENTRIES_PER_DRAW / work))
    count = power_of_two(min(draws, MOST_AT_ONCE, ENTRIES_AT_ONCE / entries))
    return math.ceil(draws / count), count


def _means(network: Network, variables: list[int], sampling: Sampling) -> dict[int, dict[str, Any]]:
    """Return the mean `table` of each of these variables, and the mean of each `cost` that is a formula."""
    nodes: Any = network.nodes
    costs = [v for v, node in enumerate(nodes) if isinstance(getattr(node, "cost", None), str)]
    costs = [variable for variable in costs if variable not in network.conditions.costs]
    if not variables and not costs:
        return {}
    rounds, count = _rounds(network, variables, sampling)
    sums: dict[tuple[int, str], Any] = Counter()
    for number in range(rounds):
        levels = sobol_levels(network.parameters.dimensions, count, [sampling.seed, STREAM + 1, number])
        values = network.parameters.draw(levels)
        for variable in variables:
            sums[variable, "table"] += _mean(network.table_at(variable, values))
        for variable in costs:
            sums[variable, "cost"] += _mean_cost(nodes[variable], values)
    means: dict[int, dict[str, Any]] = {variable: {} for variable, _ in sums}
    for (variable, field), total in sums.items():
        means[variable][field] = frozen(np.asarray(total / rounds)) if field == "table" else total / rounds
    return means


def _mean(table: Array) -> Array:
    """An entry that does not vary keeps every digit, so that options which are equal stay tied."""
    return np.asarray(table[..., 0] + (table - table[..., :1]).mean(axis=-1))


def _mean_cost(test: Any, values: Mapping[str, Any], weights: Array | None = None) -> float:
    drawn = np.atleast_1d(cost_at(test.cost, values))
    if not 0 <= (mean := float(_mean(drawn) if weights is None else drawn @ weights)) < math.inf:
        raise NetworkError(f"{test.name}: its cost, “{test.cost}”, has a mean of {mean:g}, and must be at least zero.")
    return mean


def mean_costs_given(
    network: Network, tests: Iterable[int], base: Engine, findings: Findings, sampling: Sampling
) -> dict[int, float]:
    """Return these tests' uncertain costs, with the draws reweighted by the evidence. `base` has the base case."""
    above = base.factors.ancestors([finding.variable for finding in findings])
    varying = [variable for variable in above if network.table_sources.get(variable)]
    count = _count_shared_draws(network, varying, sampling)
    values = _shared_draws(network, count, sampling)
    engine, draw = base.with_draws(network.in_plain_numbers, {v: network.table_at(v, values) for v in varying}, count)
    weights = engine.joint(findings, (draw,)).probabilities
    check_weights(weights, min(FEWEST_EFFECTIVE_DRAWS, count / 8))
    return {test: _mean_cost(network.nodes[test], values, weights) for test in tests}
