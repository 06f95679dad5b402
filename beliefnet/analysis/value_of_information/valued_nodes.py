"""Valuing the nodes of a ranking, and putting them in order."""

import math
from collections.abc import Mapping, Sequence
from functools import cmp_to_key
from typing import Any

from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.value_of_information.appraisal import appraise_each
from beliefnet.analysis.value_of_information.candidates import (
    Costs,
    by_bits_for_cost,
    find_candidates,
    purchase_points,
    read_costs,
)
from beliefnet.analysis.value_of_information.valued_candidate import Candidate, NodeErrors, Relevance
from beliefnet.inference.factors import Scope
from beliefnet.model.errors import TooLargeError

MOST_HISTORIES_WEIGHED = 1_500_000  # over all the results of all the candidates: some seconds


def valued_nodes(solver: Solver, variables: Scope, prices: Mapping[int, float], bits: Sequence[Any]) -> list[Candidate]:
    query, diagram, names = solver.query, solver.diagram, solver.query.network.index.names
    affected = diagram.coming_after(solver.before).intersection(query.network.utilities)
    relevance, errors = (
        Relevance(query, affected, diagram.knowledge, solver.before),
        NodeErrors(solver, variables) if query.is_approximate else 0.0,
    )
    before, are_several = names[solver.before], len(diagram.knowledge) > 1
    return [
        Candidate(
            names[v],
            prices.get(v),
            bits[v],
            relevance,
            gain.amount,
            chance,
            changed_by,
            gain.rounding,
            errors,
            False,
            before,
            changes,
            are_several,
        )
        for v, (gain, chance, changed_by, changes) in appraise_each(solver, variables).items()
    ]


def check_work_over_time(solver: Solver, names: list[Any] | None) -> None:
    """Refuse at once where each candidate takes a solution over all the histories of many steps."""
    if not (solver.decides_over_time and solver.diagram.remembers) or solver.has_too_many_histories:
        return
    diagram, network, sizes = solver.diagram, solver.query.network, solver.query.engine.factors.sizes
    if names is None:
        in_time = find_candidates(solver.query, None, None, solver=solver).variables
        names = [*network.costs, *(network.nodes[variable].name for variable in in_time)]
    variables = set(map(network.index.__getitem__, names)) - diagram.observed
    *_, (last, knows) = diagram.knowledge.items()
    histories = math.prod(sizes[seen] for seen in diagram.requisite_observations(last, knows, {}, variables))
    if histories * sum(sizes[variable] for variable in variables) > MOST_HISTORIES_WEIGHED:
        raise TooLargeError(
            f"Valuing a node alone takes a policy for each of {histories:,} histories, which is too much to do for "
            f"{len(variables):,} nodes. Name fewer candidates, use fewer steps, or ask for the plan of tests, which "
            "needs no such policy."
        )


def later_tests(
    solver: Solver, names: list[Any] | None, costs: Costs | None
) -> tuple[Any, list[Candidate], dict[str, str]]:
    """Value each test that must wait for a later decision before the first that it can precede.

    Return the other named candidates, those tests, and the reason for each that is not available even then.
    """
    network, by_decision = solver.query.network, dict[int, list[str]]()
    if len(solver.diagram.knowledge) == 1 or solver.has_named_decision:
        return names, [], {}
    named = None if names is None else {network.index.match(name) for name in names}
    for name in {**network.costs, **read_costs(network, costs)}:
        points, is_seen = purchase_points(solver, network.index[name]), network.index[name] in solver.diagram.observed
        if points and points[0] != solver.before and not is_seen and (named is None or name in named):
            by_decision.setdefault(points[0], []).append(name)
    valued, left_out = list[Candidate](), dict[str, str]()
    for decision in filter(by_decision.__contains__, solver.diagram.knowledge):
        found = find_candidates(
            solver.query, by_decision[decision], costs, solver=(then := solver.informed_before(decision))
        )
        variables = tuple(v for v in found.variables if network.nodes[v].name not in found.left_out)
        valued += by_net(valued_nodes(then, variables, found.costs, [None] * len(network)))
        left_out |= found.left_out
    moved = {name for each in by_decision.values() for name in each}
    return names and [name for name in names if network.index.match(name) not in moved], valued, left_out


def by_net(candidates: list[Candidate]) -> list[Candidate]:
    """Put tests first, and go by net value, value and bits. The order of equals does not hang on rounding."""
    places = {candidate.name: place for place, candidate in enumerate(candidates)}

    def behind(one: Candidate, other: Candidate) -> float:
        rounding, less = one._rounding + other._rounding, (other.value or 0) - (one.value or 0)
        less, rounding = (less, rounding) if abs(less) > rounding else (0, 0)
        net = less + ((one.cost or 0) - (other.cost or 0))
        if lead := other.is_test - one.is_test or (net if abs(net) > rounding else less):
            return lead
        if not math.isclose(one.bits or 0, other.bits or 0, rel_tol=1e-10):
            return (other.bits or 0) - (one.bits or 0)
        return places[one.name] - places[other.name]

    nearly = sorted(candidates, key=lambda each: (each.cost is None, (each.cost or 0) - (each.value or 0)))
    return sorted(nearly, key=cmp_to_key(behind))  # type: ignore[arg-type]


def tests_by_bits_for_cost(candidate: Candidate) -> tuple[float, ...]:
    return not candidate.is_test, *by_bits_for_cost(candidate.bits or 0, candidate.cost or 0)
