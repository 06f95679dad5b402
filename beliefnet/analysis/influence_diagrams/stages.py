"""A problem with several decisions, cut into stages so that a belief can be carried from each to the next.

In a stage one sees what its decision observes, buys any of its tests, and decides. Nodes are brought in when a stage
first needs them. The belief that is *carried* is over those nodes brought in on which anything later depends, so
it holds all that the history says about the future.
"""

import dataclasses
import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from beliefnet.analysis.d_separation import ActiveTrails
from beliefnet.analysis.influence_diagrams.diagram import joint_prospects
from beliefnet.analysis.influence_diagrams.prospects import Scale
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.inference.engine import Findings
from beliefnet.inference.factors import Scope, align, with_repeated_axes
from beliefnet.model.errors import TooLargeError
from beliefnet.model.graph import reachable
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Decision, Node
from beliefnet.model.tables import Array

MOST_ENTRIES = 30_000_000  # in one table of a stage
ENTRY = -1  # stands in scopes for an axis of beliefs


class Stage(NamedTuple):
    decision: int
    observed: Scope  # newly, and for nothing
    tests: Scope
    entering: Scope  # the nodes of the belief on entering
    carried: Scope  # and after the tests
    earlier: Scope  # the decisions on which the nodes that are brought in depend
    utilities: Scope  # those whose last decision this is
    rewarded: Scope  # the decisions on which they depend, this one last
    remembered: Scope  # on leaving: the decisions, and the nodes named in conditions, that later stages need
    sunk: Scope = ()  # in the first stage: utilities that no open decision can change, and that no belief need carry


def cut_into_stages(solver: Solver, tests: Mapping[int, Sequence[int]]) -> list[Stage]:
    """`tests` gives the decisions before which each can be bought."""
    diagram, conditions = solver.diagram, solver.query.source.conditions
    network, decisions = diagram.network, list(diagram.knowledge)
    parents = [() if variable in network.decisions else own for variable, own in enumerate(network.parents)]
    observed, bought = _useful_observations(solver, tests)
    stage_of = {decision: place for place, decision in enumerate(decisions)}
    last: dict[int, int] = {}  # for each node, the place of the last open decision that it depends on
    for variable in network.order:
        last[variable] = max([stage_of.get(variable, -1), *(last[parent] for parent in parents[variable])])
    sunk = {u for u in network.utilities if last[u] < 0} if solver.query.timeline and not solver.attitude else set()
    at_stake = [utility for utility in network.utilities if utility not in sunk]
    paid = [tuple(u for u in at_stake if max(last[u], 0) == place) for place in range(len(decisions))]
    if solver.attitude:  # the curve applies to the total, at the end
        paid = [*[()] * (len(decisions) - 1), network.utilities]

    def frontier(brought_in: set[int], wanted: Iterable[int]) -> Scope:
        wanted = set(wanted)
        to_come = reachable(wanted, parents) - brought_in
        needed = wanted.union(*(parents[variable] for variable in to_come))
        return tuple(sorted((needed & brought_in).difference(network.decisions)))

    def burden(wanted: Sequence[int], place: int, brought_in: set[int]) -> int:
        """Return the size of the belief, times the ways of making the earlier decisions that are still needed."""
        needed = {
            p for v in reachable(wanted, parents) - brought_in for p in parents[v] if stage_of.get(p, place) < place
        }
        return _size(network, (*frontier(brought_in, wanted), *needed))

    stages, brought_in, entering = list[Stage](), set[int](), Scope()
    for place, decision in enumerate(decisions):
        seen_later = [variable for each in (*observed[place + 1 :], *bought[place + 1 :]) for variable in each]
        unpaid = [utility for each in paid[place:] for utility in each]
        now = [*observed[place], *bought[place], *(() if place else (f.variable for f in solver.query.findings))]
        least = brought_in | reachable(now, parents)
        # Bringing in the utilities' causes early often cuts the belief down to a few nodes, but not always.
        most = least | {v for v in reachable(unpaid, parents) if last[v] < place and v not in network.utilities}
        after = min(least, most, key=functools.partial(burden, [*seen_later, *unpaid], place))
        earlier = tuple(sorted({p for variable in after - brought_in for p in parents[variable] if p in stage_of}))
        rewarded = {
            p for variable in reachable(paid[place], parents) - after for p in parents[variable] if p in stage_of
        }
        carried, choices = frontier(after, [*seen_later, *unpaid]), (*sorted(rewarded - {decision}), decision)
        stages.append(
            Stage(decision, observed[place], bought[place], entering, carried, earlier, paid[place], choices, ())
        )
        brought_in, entering = after, frontier(after, [*seen_later, *(u for u in unpaid if u not in paid[place])])
    stages[0] = stages[0]._replace(sunk=tuple(sorted(sunk)))
    needed, known = set[int](), [{stage.decision, *stage.observed, *stage.tests} for stage in stages]
    for place, stage in reversed(list(enumerate(stages))):
        stages[place] = stage._replace(remembered=tuple(sorted(needed & set().union(*known[: place + 1]))))
        needed.update(stage.earlier, stage.rewarded, *map(conditions.named_by, (stage.decision, *stage.tests)))
    return stages


def _useful_observations(solver: Solver, tests: Mapping[int, Sequence[int]]) -> tuple[list[Scope], list[Scope]]:
    """Return for each stage what is newly observed and what can be bought, of all that can bear on anything."""
    diagram, conditions = solver.diagram, solver.query.source.conditions
    seeable = set(tests).union(*diagram.knowledge.values())
    named = set().union(*map(conditions.named_by, (*diagram.knowledge, *tests)))
    trails = ActiveTrails(diagram.network, solver.query.findings, maybe=seeable)
    useful = (trails.connected([*diagram.network.utilities, *(named - trails.known)]) | named) - trails.known
    observed, bought, known = [], [], set[int]()
    for decision, knows in diagram.knowledge.items():
        observed.append(tuple(sorted(useful.intersection(knows) - known)))
        known |= knows
        bought.append(tuple(test for test, own in tests.items() if decision in own and test in useful - known))
    return observed, bought


def _size(network: Network, variables: Iterable[int]) -> int:
    return math.prod(len(network.nodes[variable].states) for variable in variables)


def check_entries(count: int, stage: Stage, solver: Solver) -> None:
    if count > MOST_ENTRIES:
        network = solver.query.network
        draws = [_size(network, [hidden]) for hidden in network.hidden if hidden in (*stage.entering, *stage.carried)]
        why = f" Uncertain parameters multiply it by their {draws[0]:,} draws: the base case has none." if draws else ""
        raise TooLargeError(
            f"An exact strategy needs a table of about 10^{math.log10(count):.0f} numbers at the decision "
            f"{network.nodes[stage.decision].name}, and the limit is {MOST_ENTRIES:,}. Offer fewer tests, "
            f"{'' if why else 'give a budget, '}or give the first decisions and results as evidence.{why}"
        )


class _Part:
    """Only what some variables depend on. The `roots` are uniform, so that a joint with them is a conditional."""

    def __init__(self, solver: Solver, network: Network, wanted: Scope, roots: Scope, findings: Findings) -> None:
        cut = {*roots, *network.decisions}
        needed, pending = {*wanted, *roots}, [*wanted]
        for variable in pending:
            pending += (new := [] if variable in cut else [p for p in network.parents[variable] if p not in needed])
            needed.update(new)
        self._places = {variable: place for place, variable in enumerate(sorted(needed))}
        part = Network([_uniform(network.nodes[v]) if v in cut else network.nodes[v] for v in self._places])
        self.engine = part.derived(type(solver.query.engine))
        own = (finding for finding in findings if finding.variable in needed)
        self.findings = [dataclasses.replace(each, variable=self._places[each.variable]) for each in own]

    def places(self, variables: Iterable[int]) -> Scope:
        return tuple(map(self._places.__getitem__, variables))


def _uniform(node: Any) -> Node:
    if isinstance(node, Decision):
        return Decision(node.name, node.states, present=node.present)
    return Chance(node.name, node.states, table=np.full(len(node.states), 1 / len(node.states)), present=node.present)


def _chances(solver: Solver, stage: Stage, axes: Scope, *, is_first: bool) -> Array:
    """Return the joint of these distinct variables, given the earlier options and the entering nodes among them."""
    query, network = solver.query, solver.query.network
    check_entries(_size(network, axes), stage, solver)
    findings = [finding for finding in query.findings if is_first or finding.variable in network.decisions]
    seen = [finding.variable for finding in findings if is_first]
    part = _Part(solver, network, (*axes, *seen, stage.decision), stage.entering, findings)
    joint = part.engine.joint(part.findings, part.places(axes)).probabilities
    return np.asarray(joint * _size(network, stage.earlier + stage.entering))


def shape_within(solver: Solver, stage: Stage) -> list[int]:
    """Return the sizes of [observed][test 1]...[test n][carried]."""
    return [_size(solver.query.network, group) for group in (stage.observed, *zip(stage.tests), stage.carried)]


def transition(solver: Solver, stage: Stage, *, is_first: bool) -> Array:
    """Return the chances in a stage, indexed [earlier options][entering][observed][test 1]...[test n][carried]."""
    network = solver.query.network
    axes = (*stage.earlier, *stage.entering, *stage.observed, *stage.tests, *stage.carried)
    check_entries(_size(network, axes), stage, solver)
    table = with_repeated_axes(_chances(solver, stage, tuple(dict.fromkeys(axes)), is_first=is_first), axes)
    return table.reshape(_size(network, stage.earlier), _size(network, stage.entering), *shape_within(solver, stage))


def carry_into(solver: Solver, stage: Stage, beliefs: Array, options: np.ndarray, *, is_first: bool) -> Array:
    """Multiply beliefs [entry][entering] by `transition` at each entry's earlier options.

    A node that stays in the belief takes one axis here, not two. The parameters' draw is one, with thousands of states.
    """
    network, within = solver.query.network, (*stage.observed, *stage.tests, *stage.carried)
    staying = tuple(variable for variable in stage.entering if variable in within)
    leaving = tuple(variable for variable in stage.entering if variable not in within)
    new = tuple(variable for variable in dict.fromkeys(within) if variable not in staying)

    def sizes(variables: Scope) -> list[int]:
        return [_size(network, [variable]) for variable in variables]

    table = _chances(solver, stage, (*stage.earlier, *staying, *leaving, *new), is_first=is_first)
    table = table.reshape(-1, *(_size(network, group) for group in (staying, leaving, new)))
    beliefs = align(beliefs.reshape(-1, *sizes(stage.entering)), (ENTRY, *stage.entering), (*staying, ENTRY, *leaving))
    beliefs = beliefs.reshape(table.shape[1], len(options), -1)
    joint = np.empty((*beliefs.shape[:2], table.shape[-1]))
    for option in np.unique(options).tolist():
        joint[:, options == option] = beliefs[:, options == option] @ table[option]
    joint = joint.reshape(*sizes(staying), len(options), *sizes(new))
    joint = align(joint, (*staying, ENTRY, *new), (ENTRY, *dict.fromkeys(within)))
    return with_repeated_axes(joint, within).reshape(len(options), *shape_within(solver, stage))


def rewards(solver: Solver, stage: Stage, prices: Sequence[float]) -> tuple[Array, Array]:
    """Return the stage's expected utilities and their rounding, indexed [price][earlier options][option][carried].

    Only under a risk attitude do they depend on the price that has been paid.
    """
    query, network, given = solver.query, solver.query.network, (*stage.rewarded, *stage.carried)
    shape = (-1, _size(network, stage.rewarded[:-1]), _size(network, [stage.decision]), _size(network, stage.carried))
    if not stage.utilities:
        return np.full((1, *shape[1:]), _sunk_worth(solver, stage)), np.zeros((1, *shape[1:]))
    check_entries(_size(network, given) * len(prices), stage, solver)
    uniform = stage.carried
    if solver.attitude:
        network = solver.attitude.paying_one_of(prices)
        given, uniform = (len(network) - 1, *given), (len(network) - 1, *uniform)
    findings = [finding for finding in query.findings if finding.variable in network.decisions]
    part = _Part(solver, network, (*given, *stage.utilities), stage.carried, findings)
    utilities = part.places(stage.utilities)
    prospects = joint_prospects(part.engine, part.findings, part.places(given), utilities).prospects
    prospects *= _size(network, uniform)
    scale = Scale([part.engine.factors.utility_scale[utility] for utility in utilities])
    return scale.worth(prospects).reshape(shape) + _sunk_worth(solver, stage), scale.rounding(prospects).reshape(shape)


def _sunk_worth(solver: Solver, stage: Stage) -> float:
    if not stage.sunk:
        return 0.0
    query = solver.query
    part = _Part(solver, query.network, (*stage.sunk, *(each.variable for each in query.findings)), (), query.findings)
    utilities = part.places(stage.sunk)
    scale = Scale([part.engine.factors.utility_scale[utility] for utility in utilities])
    return float(scale.worth(joint_prospects(part.engine, part.findings, (), utilities).prospects))
