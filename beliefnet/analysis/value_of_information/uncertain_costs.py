"""Costs that depend on uncertain parameters. Each counts at its mean given the evidence, where that is exact."""

from collections.abc import Collection, Iterable

from beliefnet.analysis.d_separation import ActiveTrails
from beliefnet.analysis.evidence.query import Query
from beliefnet.inference.averaging import mean_costs_given
from beliefnet.model.errors import QuestionError
from beliefnet.model.formulas.syntax import parse
from beliefnet.model.graph import reachable
from beliefnet.model.names import listing
from beliefnet.model.network import Network

FIX_IT = "Give it a cost that is certain, or fix {}."


def _cost_sources(network: Network) -> dict[int, frozenset[str]]:
    """Return the uncertain parameters that each cost varies with, for the costs that have any."""
    parameters, found = network.parameters, {}
    for variable, node in enumerate(network.nodes if parameters.uncertain else ()):
        if isinstance(cost := getattr(node, "cost", None), str):
            used = filter(parameters.__contains__, parse(cost).names)
            found[variable] = frozenset[str]().union(*map(parameters.sources.__getitem__, used))
    return {variable: sources for variable, sources in found.items() if sources}


def has_uncertain_cost(network: Network, tests: Collection[str]) -> bool:
    return any(network.nodes[variable].name in tests for variable in network.derived(_cost_sources))


def _tables_using(network: Network, sources: frozenset[str], among: Collection[int]) -> list[int]:
    return [variable for variable, own in network.table_sources.items() if own & sources and variable in among]


def costs_moved_by_evidence(query: Query) -> dict[int, float]:
    """Return the mean of each cost whose parameters the evidence says something about."""
    network = query.source
    if not (query.findings and query.is_averaged and (uncertain := network.derived(_cost_sources))):
        return {}
    above = reachable([finding.variable for finding in query.findings], network.parents)
    moved = [test for test, sources in uncertain.items() if _tables_using(network, sources, above)]
    if not moved:
        return {}
    return mean_costs_given(network, moved, query.on(network.in_plain_numbers).engine, query.findings, query.sampling)


def _uncertain(query: Query, tests: Iterable[int], given: Collection[str]) -> dict[int, frozenset[str]]:
    """`given` names the tests whose own costs are set aside."""
    sources, names = query.source.derived(_cost_sources), query.source.index.names
    return {test: sources[test] for test in tests if test in sources and names[test] not in given}


def check_costs_carry_no_risk(query: Query, tests: Iterable[int], given: Collection[str]) -> None:
    """Under a risk attitude, an uncertain cost is not as good as its mean."""
    for test, sources in _uncertain(query, tests, given).items():
        names = listing(sorted(sources))
        raise QuestionError(
            f"The cost of {query.source.nodes[test].name} is uncertain, through {names}, and a risk attitude weighs "
            f"only costs that are certain. {FIX_IT.format(names)}"
        )


def check_costs_stay(query: Query, tests: Iterable[int], given: Collection[str], seen: Collection[int]) -> None:
    """Where buying a test turns on what is `seen`, that must say nothing about its cost."""
    network = query.network
    for test, sources in _uncertain(query, tests, given).items():
        others = set(seen) - {test} - set(network.decisions)
        above = reachable([*others, *(finding.variable for finding in query.findings)], network.parents)
        if not (tables := _tables_using(query.source, sources, above)):
            continue
        trails = ActiveTrails(network, query.findings, maybe=others)
        families = {each for variable in tables for each in (variable, *network.parents[variable])} - trails.known
        if telling := sorted((trails.connected(families) & others) - trails.known):
            names = listing(sorted(sources))
            raise QuestionError(
                f"The cost of {network.nodes[test].name} is uncertain, through {names}, and seeing "
                f"{listing((network.nodes[v].name for v in telling), 'or')} could change its mean, which a plan does "
                f"not follow. {FIX_IT.format(names)}"
            )
