"""The value of observing several nodes together, which is seldom the sum of their values alone."""

import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from beliefnet.analysis.evidence.deciding_over_time import for_deciding, with_costs_at_every_step
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.diagram import Memory
from beliefnet.analysis.influence_diagrams.prospects import Gain
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.progress import Progress
from beliefnet.analysis.value_of_information.candidates import Costs, read_costs
from beliefnet.analysis.value_of_information.estimation import CLEAR
from beliefnet.analysis.value_of_information.knowing import Knowing, require_solver, split_names
from beliefnet.analysis.value_of_information.objectives import ExpectedUtility, Objective, objective_of
from beliefnet.analysis.value_of_information.parameter_values import estimate_values
from beliefnet.inference.draws import USUAL_DRAWS, sampling_of
from beliefnet.inference.factors import Scope
from beliefnet.model.convert import NetworkLike
from beliefnet.model.display import Result
from beliefnet.model.errors import QuestionError
from beliefnet.model.findings import Evidence
from beliefnet.model.names import several

MOST_IN_SIMULATED_PAIRS = 6

Group = tuple[str, ...]


class _Value(NamedTuple):
    gain: Gain
    error: float = 0.0  # the standard error, if it was simulated

    def less(self, *others: "_Value") -> "_Value":
        error = math.hypot(self.error, *(other.error for other in others))
        return _Value(self.gain.less(*(other.gain for other in others)), error)

    @property
    def if_clear(self) -> float:
        """The amount, or 0 if it cannot be told from that."""
        return self.gain.amount if abs(self.gain.amount) > CLEAR * self.error else 0.0


@dataclass(frozen=True)
class Member:
    """One of several nodes that are observed together.

    Attributes
    ----------
    name : str
    alone : float
        Its value by itself.
    beside_the_rest : float
        What it adds to all the others.

    Examples
    --------
    >>> import beliefnet as bn
    >>> round(bn.value_together(bn.load("oil_wildcatter"), ["Oil", "Seismic"]).members["Oil"].beside_the_rest, 9)
    22.5
    """

    name: str
    alone: float
    beside_the_rest: float


@dataclass(frozen=True)
class Pair:
    """How two observations interact.

    Attributes
    ----------
    names : tuple of str
    value : float
        Their value together.
    synergy : float
        That, less the sum of their values alone.
    relation : {"complements", "substitutes", "additive"}

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.value_together(bn.load("oil_wildcatter"), ["Oil", "Seismic"]).pairs[0].relation
    'substitutes'
    """

    names: tuple[str, str]
    value: float
    synergy: float
    relation: Literal["complements", "substitutes", "additive"]


class JointValue(Result):
    """The value of observing several nodes together, as `value_together` returns it.

    Attributes
    ----------
    given : tuple of str
        The interventions and evidence, in words.
    unit : {"utility", "bits"}
    value, cost : float
    error : float
        The standard error of the value, if there are uncertain parameters. Otherwise 0.
    net : float or None
        None for bits.
    members : mapping of str to Member
    pairs : tuple of Pair
        With the greatest synergy first. Empty for more than six, if any is a parameter.

    Examples
    --------
    >>> import beliefnet as bn
    >>> round(bn.value_together(bn.load("oil_wildcatter"), ["Oil", "Seismic"]).net, 9)
    25.0
    """

    def __init__(self, values: "_GroupValues", cost: float) -> None:
        self._values, self.cost = values, cost
        self.given, self.unit = tuple(values.objective.query.premises), values.objective.unit
        (self._whole,) = values.of([values.names]).values()
        self.value = self._whole.gain.amount
        self.net = self._whole.gain.less(Gain(cost)).amount if self.unit == "utility" else None

    @property
    def has_parameters(self) -> bool:
        """Whether any member is a parameter, so that the value comes from a simulation."""
        return bool(self._values.parameters)

    @property
    def is_every_parameter(self) -> bool:
        """Whether the members are just the uncertain parameters, so that the value is their EVPI."""
        return set(self._values.names) == set(self._values.objective.query.source.parameters.uncertain)

    @cached_property
    def error(self) -> float:
        return self._whole.error or self._values.error_of_nodes()

    @cached_property
    def _parts(self) -> dict[Group, _Value]:
        """These take a simulation each where there are parameters, so they are put off until someone asks."""
        names = self._values.names
        return self._values.of([*zip(names), *map(self._without, names), *self._couples()])

    def _without(self, name: str) -> Group:
        return tuple(other for other in self._values.names if other != name)

    def _couples(self) -> list[tuple[str, str]]:
        names = self._values.names
        are_too_many = self._values.parameters and len(names) > MOST_IN_SIMULATED_PAIRS
        return [] if are_too_many else list(itertools.combinations(names, 2))

    def _synergy(self, couple: Group) -> _Value:
        return self._parts[couple].less(*(self._parts[(name,)] for name in couple))

    @cached_property
    def members(self) -> Mapping[str, Member]:
        added = {name: self._whole.less(self._parts[self._without(name)]).if_clear for name in self._values.names}
        return {name: Member(name, self._parts[(name,)].gain.amount, max(0.0, each)) for name, each in added.items()}

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        pairs = (_pair(each, self._parts[each].gain.amount, self._synergy(each).if_clear) for each in self._couples())
        return tuple(sorted(pairs, key=lambda pair: -pair.synergy))

    def _rows(self) -> list[dict[str, Any]]:
        return [vars(member) for member in self.members.values()]

    def _data(self) -> Mapping[str, Any]:
        keys = ["given", "unit", "value", "cost", "net", "members", "pairs", *(["error"] if self.error else [])]
        return {key: getattr(self, key) for key in keys}


class _GroupValues:
    """Values groups of some nodes and parameters: exactly if a group is all nodes, and otherwise by simulation."""

    def __init__(
        self, objective: Objective, variables: Scope, parameters: Mapping[str, Knowing], progress: Progress
    ) -> None:
        self.objective, self.parameters, self.progress = objective, parameters, progress
        self.nodes = {objective.query.network.nodes[variable].name: variable for variable in variables}
        self.names = (*self.nodes, *parameters)
        self.solver = objective.solver if isinstance(objective, ExpectedUtility) else None

    def of(self, groups: Iterable[Group]) -> dict[Group, _Value]:
        found, by_nodes = {}, dict[Scope, dict[Group, Knowing]]()
        for group in dict.fromkeys(groups):
            seen = tuple(self.nodes[name] for name in group if name in self.nodes)
            if known := [self.parameters[name] for name in group if name in self.parameters]:
                together = Knowing(sum((each.parameters for each in known), ()), sum((each.rows for each in known), ()))
                by_nodes.setdefault(seen, {})[group] = together
            else:
                found[group] = _Value(self.objective.value_of_seeing(seen))
        for seen, wanted in by_nodes.items():
            estimates = estimate_values(require_solver(self.solver, self.parameters), wanted, seen, self.progress)
            found |= {group: _Value(Gain(each.value), each.error) for group, each in estimates.items()}
        return found

    def error_of_nodes(self) -> float:
        solver, query, seen = self.solver, self.objective.query, tuple(self.nodes.values())
        if not query.is_averaged or self.parameters:
            return 0.0

        def value(other: Query) -> float:
            objective = (
                ExpectedUtility(solver.on(other)) if solver else objective_of(other, self.objective.subject.name)
            )
            return objective.value_of_seeing(seen).amount

        return float(query.standard_errors(value))


def value_together(
    network: NetworkLike,
    nodes: Iterable[str],
    evidence: Evidence | None = None,
    *,
    target: str | None = None,
    costs: Costs | None = None,
    before: str | None = None,
    memory: Memory = "perfect",
    risk: Risk | None = None,
    do: Evidence | None = None,
    draws: int = USUAL_DRAWS,
    seed: int = 0,
    progress: Progress = True,
    engine: str = "compiled",
) -> JointValue:
    """Return the value of knowing all these nodes or parameters (their EVPPI), and how each pair interacts.

    Parameters
    ----------
    network : Network or pgmpy model
    nodes : list of str
        Nodes and parameters. With all the uncertain parameters, the value is their EVPI.
    evidence : mapping, optional
        Findings by node.
    target : str, optional
        A node to know about. Values are then bits of mutual information with it, not utility.
    costs : mapping of str to float, optional
        Costs by node, laid over the network's own.
    before : str, optional
        The decision before which to observe. By default, the first open one.
    memory : {"perfect", "limited"}
        Whether a decision recalls all that earlier ones saw and chose, or knows only what it observes (a LIMID).
    risk : Exponential, function or mapping, optional
        A utility curve for the total of the utility nodes. By default one is risk-neutral.
    do : mapping, optional
        Interventions, as states by node.
    draws, seed : int
        For averaging over uncertain parameters. More draws leave less error.
    progress : bool or function
        Whether long work shows a bar, or a function to call with the steps done and their total.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    JointValue

    Raises
    ------
    QuestionError
        If a node is a consequence of the decision, or there is neither a decision nor a target.
    ImpossibleEvidenceError
        If the findings cannot all be true.

    Examples
    --------
    >>> import beliefnet as bn
    >>> both = bn.value_together(bn.load("asia_treatment"), ["xray", "smoke"], {"asia": "yes", "dysp": "yes"})
    >>> round(both.value, 2), round(both.members["smoke"].beside_the_rest, 2), both.pairs[0].relation
    (4.38, 1.58, 'complements')
    """
    network, costs = with_costs_at_every_step(network, costs)
    nodes = several(nodes)
    network = for_deciding(network, evidence, do, nodes, costs, target, risk=risk)
    with Query(network, evidence, engine, do, sampling=sampling_of(draws, seed), tests=nodes) as query:
        objective = objective_of(query, target, risk=risk, memory=memory, before=before)
        nodes, parameters = split_names(query.source, nodes)
        found = objective.candidates(nodes, costs)
        if not (found.variables or parameters):
            raise QuestionError("Name the nodes to observe together.")
        for test in query.source.conditions.depending_on_each_other(found.variables):
            raise QuestionError(
                f"Whether or at what cost {query.network.nodes[test].name} can be run depends on another of these "
                "tests. The best set or plan among them allows for that."
            )
        objective.check_costs(found.variables, read_costs(query.network, costs))
        cost = float(sum(found.costs[variable] for variable in found.variables))
        return JointValue(_GroupValues(objective, found.variables, parameters, progress), cost)


def _pair(names: tuple[str, str], value: float, synergy: float) -> Pair:
    return Pair(names, value, synergy, "complements" if synergy > 0 else "substitutes" if synergy else "additive")
