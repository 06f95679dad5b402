"""Which nodes could be observed, and at what cost."""

import itertools
import math
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypeGuard

from beliefnet.analysis.evidence.deciding_over_time import with_costs_at_every_step
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.restrictions import known_states
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.value_of_information.uncertain_costs import costs_moved_by_evidence
from beliefnet.inference.factors import Scope
from beliefnet.model.errors import NetworkError, QuestionError
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, HiddenDraw, Node
from beliefnet.model.odds import read_number
from beliefnet.model.quantity import PartOfFormula
from beliefnet.model.time.timeline import Timeline

Costs = Mapping[str, float]


class Candidates(NamedTuple):
    variables: Scope
    costs: Mapping[int, float]
    left_out: Mapping[str, str]  # each with the reason


def find_candidates(
    query: Query,
    names: Iterable[Any] | None,
    costs: Costs | None,
    *,
    solver: Solver | None = None,
    skipped: Collection[int] = (),
    any_stage: bool = False,
) -> Candidates:
    """Check the named candidates, or else take every chance node that is unknown and could be seen in time.

    With `any_stage`, a test need only be in time for some decision, and its conditions are left for the caller. A
    named test that is not available now is among both the `variables` and those `left_out`.
    """
    network = query.network
    prices = network.derived(_own_costs)
    closed, now = _conditions_now(query, solver) if query.source.has_formulas and not any_stage else ({}, {})
    now |= costs_moved_by_evidence(query)
    prices = prices | now if now else prices
    if costs is not None:
        given = {network.index[name]: cost for name, cost in read_costs(network, costs).items()}
        prices = prices | {variable: cost * _discount(query.timeline, variable) for variable, cost in given.items()}
    if solver:
        diagram, before = solver.diagram, solver.before
        decision = network.nodes[before].name
        late = dict.fromkeys(diagram.coming_after(before), f"it comes about only after the decision {decision}")
        for variable, decisions in query.source.conditions.when.items():
            if before not in decisions:
                late[variable] = (
                    f"it can be bought only before {listing((network.nodes[d].name for d in decisions), 'or')}"
                )
        if any_stage:
            last = network.nodes[list(diagram.knowledge)[-1]].name
            late = {
                v: why
                if v in query.source.conditions.when or solver.has_named_decision
                else f"it comes about only after the decision {last}"
                for v, why in late.items()
                if not purchase_points(solver, v)
            }
        known = dict.fromkeys(diagram.knowledge[before], f"{decision} observes it anyway")
    else:
        late = {v: f"it depends on the decision {network.nodes[d].name}" for v, d in query.undecided.items()}
        known = {}

    if names is not None:
        variables = tuple(dict.fromkeys(_chance(network, name) for name in query.at_every_step(names)))
        for variable in filter(late.__contains__, variables):
            raise QuestionError(f"{network.nodes[variable].name} cannot be observed first: {late[variable]}.")
        return Candidates(variables, prices, {network.nodes[v].name: closed[v] for v in variables if v in closed})
    reasons = closed | late | known
    unwanted = {f.variable for f in (*query.findings, *query.done) if f.state is not None}.union(skipped)
    if solver and (timeline := query.timeline):  # the tests of steps that are past need no mention
        when = query.source.conditions.when
        unwanted.update(v for v in when if timeline.place_of(v) and solver.diagram.observed.issuperset(when[v]))
    left_out = {network.nodes[v].name: reasons[v] for v in sorted(reasons) if v in prices and v not in unwanted}
    unwanted.update(reasons)
    return Candidates(tuple([variable for variable in prices if variable not in unwanted]), prices, left_out)


def _discount(timeline: Timeline | None, variable: int) -> float:
    """A cost that is given for one step is discounted, as the network's own are."""
    return timeline.slices.present_value(place[1]) if timeline and (place := timeline.place_of(variable)) else 1.0


def purchase_points(solver: Solver, variable: int) -> tuple[int, ...]:
    """Return the open decisions just before which a test can be bought."""
    diagram, when = solver.diagram, solver.query.source.conditions.when.get(variable)
    decisions = [solver.before] if solver.has_named_decision else list(diagram.knowledge)
    if when:
        return tuple(decision for decision in decisions if decision in when)
    return tuple(itertools.islice((d for d in decisions if variable not in diagram.coming_after(d)), 1))


def _conditions_now(query: Query, solver: Solver | None) -> tuple[dict[int, str], dict[int, float]]:
    """Return why each test with a condition cannot be run as things stand, and the costs that depend on them."""
    network, settled = query.source, known_states(query)
    conditions, closed = network.conditions, {}
    to_come = solver.diagram.knowledge[solver.before] if solver else frozenset()
    for variable in conditions.tests.keys() | conditions.costs.keys():
        if waiting := sorted(conditions.named_by(variable) & to_come):
            closed[variable] = (
                f"whether and at what cost it can be run depends on {listing(network.nodes[v].name for v in waiting)}"
            )
        elif variable in conditions.tests and not conditions.tests[variable].at(settled):
            closed[variable] = f"it is available only if {conditions.tests[variable].formula}"
    return closed, {v: read_cost(network.nodes[v].name, float(c.at(settled))) for v, c in conditions.costs.items()}


def read_costs(network: Network, costs: Costs | None) -> dict[str, float]:
    """Validate costs that were given beside a network's own, and return them under their nodes' proper names."""
    if costs is None:
        return {}
    if not hasattr(costs, "items"):
        raise QuestionError(f"Costs map nodes to amounts, unlike {costs!r}. A list of nodes goes in `candidates`.")
    return {network.nodes[_chance(network, name)].name: read_cost(name, cost) for name, cost in costs.items()}


def find_tests(network: Network, costs: Costs | None = None, *, deciding: bool) -> frozenset[int]:
    """Return the nodes that advice may offer: those with a cost, or else the observable ones, or else all.

    `costs` count beside the nodes' own. A fault is what tests are meant to find out, so it is one
    itself only if it has a cost and there is a decision to weigh that against.
    """
    priced, faults, unpriced = network.derived(_roles)
    priced = priced if costs is None else priced.union(map(network.index.__getitem__, dict(costs)))
    return (priced if deciding else priced - faults) or unpriced


def _roles(network: Network) -> tuple[frozenset[int], ...]:
    """Return the nodes that have a cost, the faults, and the nodes to offer while none has a cost."""
    chance = {variable: node for variable, node in enumerate(network.nodes) if _is_observable(node)}
    priced, faults = (frozenset(map(network.index.__getitem__, names)) for names in (network.costs, network.faults))
    observable = frozenset(variable for variable, node in chance.items() if node.observable)
    return priced, faults, observable - faults or frozenset(chance) - faults


def by_bits_for_cost(bits: float, cost: float) -> tuple[bool, float]:
    """Sort by this for the most bits for the cost first. A test that says nothing comes last, even if it is free."""
    return not bits, -float(f"{bits / cost if cost else math.inf:.10g}")


def costs_as_tests(network: Network, names: Iterable[Any]) -> dict[str, float]:
    """Return costs that make tests of the named nodes. One with no cost of its own is free, unless it is a fault."""
    nodes = (network.nodes[_chance(network, name)] for name in names)
    return {node.name: 0.0 for node in nodes if node.name not in network.costs and node.name not in network.faults}


def missing_target(network: Network) -> QuestionError:
    instead = " To rank the faults, and the tests that tell them apart, ask for a diagnosis." if network.faults else ""
    return QuestionError(f"With no decision and utility to serve, name a target: the node to know about.{instead}")


def _is_observable(node: Node) -> TypeGuard[Chance]:
    return isinstance(node, Chance) and not isinstance(node, HiddenDraw | PartOfFormula)


def _own_costs(network: Network) -> dict[int, float]:
    return {
        variable: network.costs.get(node.name, 0.0)
        for variable, node in enumerate(network.nodes)
        if _is_observable(node)
    }


def _chance(network: Network, name: Any) -> int:
    node = network[name]
    if not isinstance(node, Chance):
        raise QuestionError(f"{node.name} is a {node.kind} node; only a chance node can be observed.")
    return network.index[name]


def read_cost(name: Any, typed: Any) -> float:
    try:
        if (cost := read_number(typed)) >= 0:
            return cost
    except NetworkError:
        pass
    raise QuestionError(f"The cost of {name} must be a number of at least zero, not {typed!r}.")


def with_costs(network: Network, costs: Mapping[str, Any]) -> Network:
    """Return the network with these costs beside its others. None takes a node off the list of tests."""
    network, costs = with_costs_at_every_step(network, costs)
    if not costs:
        return network
    nodes: list[Any] = [network.nodes[_chance(network, name)] for name in costs]
    priced = (
        None if typed is None else read_cost(name, typed) * _discount(network.timeline, network.index[name])
        for name, typed in costs.items()
    )
    return network.replace(*(node.with_checked(cost=cost) for node, cost in zip(nodes, priced, strict=True)))
