"""What observations are valued for: the expected utility of the open decisions, or bits about a target node.

Either is tabulated once, jointly with some nodes that might be observed, and can then be scored under many ways of
observing them. A table is indexed [observed node 1]...[cell]. Summing an observed axis out means not observing that
node, and mixing its slices through a channel means observing it with noise. For bits, the cell is [state of the
target]. For utility it is [what decision 1 newly sees][its option][what decision 2 newly sees][its option]...[prize].
"""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np

from beliefnet.analysis.d_separation import ActiveTrails
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.diagram import Diagram, joint_prospects
from beliefnet.analysis.influence_diagrams.prospects import Gain, Scale, picked, total
from beliefnet.analysis.influence_diagrams.rare_tails import check_tails
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.value_of_information.candidates import (
    Candidates,
    Costs,
    costs_as_tests,
    find_candidates,
    find_tests,
    missing_target,
    read_costs,
)
from beliefnet.analysis.value_of_information.mutual_information import plogp
from beliefnet.analysis.value_of_information.uncertain_costs import check_costs_carry_no_risk
from beliefnet.inference.factors import Scope, align, with_repeated_axes
from beliefnet.model.errors import QuestionError, TooLargeError
from beliefnet.model.nodes import Node
from beliefnet.model.tables import Array, check_table_size


class ObservationTable(NamedTuple):
    joint: Array  # [observed node 1]...[cell]
    probability: Array  # [observed node 1]...
    by_state: Array  # [all nodes' states end to end][observed node 1]...[cell], also joint with that state


class Objective(ABC):
    unit: str  # "utility" or "bits"
    subject: Node  # the decision or the target
    spread: float  # the difference between the best case and the worst

    def __init__(self, query: Query) -> None:
        self.query = query
        self.allow_for(())

    @abstractmethod
    def _stages(self) -> list[Scope]:
        """Return the variables on each axis of a cell."""

    @abstractmethod
    def _joint(self, given: Scope, targets: Scope) -> tuple[Array, Array]:
        """Return the joint with an axis for each given variable, alone and by each target's states."""

    @abstractmethod
    def find_candidates(self, names: Iterable[Any] | None, costs: Costs | None) -> Candidates:
        """Validate the named nodes, or else list all that could be observed."""

    @abstractmethod
    def probability(self, joint: Array) -> Array:
        """Return P(observations), with one axis for each observed node."""

    @abstractmethod
    def gain(self, joint: Array) -> Gain:
        """Return what observing all the leading axes adds, in the table's own utilities or bits."""

    @abstractmethod
    def regret(self, actual: Array, believed: Array) -> Array:
        """Return P(observations) × what is lost by acting on one table when the other is the truth."""

    @abstractmethod
    def gains_by_target(self, table: ObservationTable, targets: Scope) -> Array:
        """Return P(observations) × what seeing each target would add to them, indexed [target][observations]."""

    @abstractmethod
    def evpi(self) -> float:
        """Return a value that no observations can pass."""

    def allow_for(self, observable: Collection[int]) -> None:
        """Choose the cell's axes, adding the observations that become requisite beside one of these nodes."""
        self.observable, self._tables = observable, dict[int, Array]()
        stages = self._stages()
        self.cell_variables = tuple(variable for stage in stages for variable in stage)
        self.stage_sizes = tuple(math.prod(self.sizes(stage)) for stage in stages)

    @property
    def cell(self) -> tuple[int, ...]:
        """The shape of a table at one result of the observations."""
        return self.stage_sizes

    def sizes(self, variables: Iterable[int]) -> list[int]:
        return [self.query.engine.factors.sizes[variable] for variable in variables]

    def candidates(self, names: Iterable[Any] | None, costs: Costs | None = None) -> Candidates:
        """Validate nodes that might be observed, and allow for them."""
        found = self.find_candidates(names, costs)
        self.allow_for(found.variables)
        return found

    def candidate(self, name: Any) -> int:
        return self.candidates([name]).variables[0]

    def changes_options(self, variable: int) -> bool:
        """Say whether seeing this node could open or close an option, which a mere report on it does not."""
        return False

    def tests(self, names: Iterable[Any] | None, costs: Costs | None) -> Candidates:
        """Validate the named tests, or else take all nodes with a cost, and allow for them."""
        network, given = self.query.network, read_costs(self.query.network, costs)
        found, priced = self.find_candidates(names, costs), {**network.costs, **given}
        if names is not None:
            priced |= costs_as_tests(network, (network.nodes[variable].name for variable in found.variables))
        elif not priced:
            raise QuestionError("No node has a cost, so it is not clear which are tests. Give each test a cost.")
        else:
            self.find_candidates(given, None)  # refuses a node that is given a cost here but comes too late
        offered = find_tests(network, priced, deciding=self.unit == "utility")
        tests = tuple(v for v in found.variables if v in offered and network.nodes[v].name in priced)
        tests = tuple(v for v in tests if network.nodes[v].name not in found.left_out)
        self.check_costs(tests, given)
        self.allow_for(tests)
        return Candidates(tests, found.costs, {name: why for name, why in found.left_out.items() if name in priced})

    def check_costs(self, tests: Scope, given: Collection[str]) -> None:  # noqa: B027
        """Raise if the costs of these tests cannot be weighed. `given` names those whose own costs are set aside."""

    def relevant(self) -> set[int]:
        """Return the nodes that could bear on the objective, beside any others that might be observed."""
        trails = ActiveTrails(self.query.network, self.query.findings, maybe=[*self.observable, *self.cell_variables])
        return trails.connected(self._aims()) - trails.known

    def _aims(self) -> Scope:
        return self.cell_variables

    def table(self, observed: Scope, targets: Scope = ()) -> ObservationTable:
        """Tabulate by the observed nodes, and by each state of the `targets`, which must be on no other axis."""
        axes = observed + self.cell_variables
        check_table_size(self.sizes(axes))
        joint, by_state = self._joint(tuple(dict.fromkeys(axes)), targets)
        joint, by_state = (self.laid_out(table, observed) for table in (joint, np.fmax(by_state, 0)))
        return ObservationTable(joint, self.probability(joint), by_state)

    def laid_out(self, table: Array, observed: Scope) -> Array:
        """Reshape a table over distinct variables. A node both observed and in the cell gets a diagonal's two axes."""
        prize_axis = (-1,) * (len(self.cell) - len(self.stage_sizes))
        axes = observed + self.cell_variables + prize_axis
        table = with_repeated_axes(table, axes)
        return table.reshape((*table.shape[: table.ndim - len(axes) + len(observed)], *self.cell))

    def through(self, variable: int, channel: Array | None = None) -> Array:
        """Return the table [answer][cell] for a report on a node.

        The channel is P(answer | state), indexed [answer][state], or None for the state itself.
        """
        if variable not in self._tables:
            self._tables[variable] = self.table((variable,)).joint
        joint = self._tables[variable]
        if channel is None:
            return joint
        return np.asarray((channel @ joint.reshape(len(joint), -1)).reshape(-1, *self.cell))

    def value_of_seeing(self, variables: Scope) -> Gain:
        return self.gain(self.table(variables).joint)

    def value_of_report(self, variable: int, channel: Array | None = None, believed: Array | None = None) -> float:
        """Return the value of a report on a node. It can be negative to someone who believes in another channel."""
        joint = self.through(variable, channel)
        value = max(0.0, self.gain(joint).amount)
        return value if believed is None else value - float(self.regret(joint, self.through(variable, believed)).sum())


class BitsAboutTarget(Objective):
    """Mutual information with one node."""

    unit = "bits"

    def __init__(self, query: Query, target: Any) -> None:
        self.target = query.variable(target)
        self.subject = query.network.nodes[self.target]
        self.spread = math.log2(len(self.subject.states))
        super().__init__(query)

    def _stages(self) -> list[Scope]:
        return [(self.target,)]

    def _joint(self, given: Scope, targets: Scope) -> tuple[Array, Array]:
        return self.query.engine.joint(self.query.findings, given, targets)[:2]

    def find_candidates(self, names: Iterable[Any] | None, costs: Costs | None) -> Candidates:
        return find_candidates(self.query, names, costs, skipped=[self.target])

    def probability(self, joint: Array) -> Array:
        return np.asarray(joint.sum(axis=-1))

    def negentropy(self, joint: Array) -> Array:
        """Return P(observations) × the negative of the target's entropy given them."""
        return np.asarray(plogp(joint).sum(axis=-1) - plogp(joint.sum(axis=-1)))

    def negligible(self, bits: float = 0.0) -> float:
        """Return how much of this many bits could be rounding."""
        return 1e-12 * (abs(bits) or self.spread or 1)

    def gain(self, joint: Array) -> Gain:
        before = float(self.negentropy(total(joint)))
        return Gain(float(self.negentropy(joint).sum()), self.negligible(before)).less(Gain(before))

    def regret(self, actual: Array, believed: Array) -> Array:
        truth, forecast = (t / np.maximum(t.sum(axis=-1, keepdims=True), 1e-300) for t in (actual, believed))
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.where(actual > 1e-15, actual * np.log2(truth / forecast), 0).sum(axis=-1))

    def gains_by_target(self, table: ObservationTable, targets: Scope) -> Array:
        by_state = self.negentropy(table.by_state[self.query.engine.factors.rows(targets)])
        gains = _sum_by_node(by_state, self.sizes(targets)) - self.negentropy(table.joint).ravel()
        return np.where(gains > self.negligible() * table.probability.ravel(), gains, 0)

    def evpi(self) -> float:
        return -float(self.negentropy(self.table(()).joint))


class ExpectedUtility(Objective):
    """The solver's decisions. Its tables assume perfect recall, and information that comes before the first."""

    unit = "utility"
    any_stage = False  # whether tests that can be bought before a later decision are candidates too

    def __init__(self, solver: Solver) -> None:
        self.solver, self.diagram, self.spread = solver, solver.diagram, solver.spread
        self.subject = solver.query.network.nodes[solver.before]
        self._bought: Collection[int] = ()
        super().__init__(solver.query)

    def on(self, diagram: Diagram, bought: Collection[int] = ()) -> "ExpectedUtility":
        """Return the objective with the same axes on a variant of the diagram, such as one with a price paid.

        The tests that are `bought` count as seen in the conditions on options. Tables must then have an axis for them.
        """
        moved = copy.copy(self)
        moved.diagram, moved._bought, moved._tables = (
            diagram,
            bought,
            self._tables if diagram is self.diagram and not bought else {},
        )
        return moved

    @property
    def scale(self) -> Scale:
        return self.diagram.scale

    @property
    def cell(self) -> tuple[int, ...]:
        return (*self.stage_sizes, len(self.scale.prizes))

    def _stages(self) -> list[Scope]:
        stages, known = list[Scope](), set[int]()
        for decision, knows in self.diagram.knowledge.items():
            if len(self.diagram.knowledge) == 1:
                seen = self.diagram.requisite_observations(decision, knows, {}, self.observable)
            else:
                seen = tuple(sorted(knows - known))
            stages += [seen, (decision,)]
            known |= knows | {decision}
        return stages

    def _aims(self) -> Scope:
        return self.query.network.utilities

    def _joint(self, given: Scope, targets: Scope) -> tuple[Array, Array]:
        query = self.diagram.query
        joint, by_state = joint_prospects(query.engine, query.findings, given, query.network.utilities, targets)
        restricted = self.diagram.restricted
        return restricted(joint, given, 1, self._bought), restricted(by_state, given, 1, self._bought)

    def cells_taken(self, bought: Scope = ()) -> np.ndarray:
        """Return the entry that each stands for in a flattened table [each bought test's result][cell variables]."""
        axes = bought + self.cell_variables
        places = np.arange(math.prod(self.sizes(axes))).reshape(self.sizes(axes))
        labels = tuple(v if axes.index(v) == place else -1 - place for place, v in enumerate(axes))  # all distinct
        return self.diagram.restricted(places, labels, 0, bought).ravel()

    def options_taken(self) -> np.ndarray:
        """Return the option that each of the first decision's stands for, indexed [what it sees][option]."""
        decision, seen = self.solver.before, self._stages()[0]
        options = np.arange(len(self.subject.states))
        if restriction := self.diagram.restriction(decision, seen):
            options = align(restriction.taken, (*restriction.variables, decision), (*seen, decision))
        return np.broadcast_to(options, self.sizes((*seen, decision))).reshape(self.stage_sizes[:2])

    def find_candidates(self, names: Iterable[Any] | None, costs: Costs | None) -> Candidates:
        return find_candidates(self.query, names, costs, solver=self.solver, any_stage=self.any_stage)

    def probability(self, joint: Array) -> Array:
        for _ in self.diagram.knowledge:  # whichever option is taken, the chances sum alike
            joint = joint[..., 0, :].sum(axis=-2)
        return self.scale.probability(joint)

    def roll_back(self, actual: Array, believed: Array | None = None, decisions: int | None = None) -> Array:
        """Return the prospect at each result, with the last decisions, or all, made as is best for `believed`."""
        for _ in range(len(self.diagram.knowledge) if decisions is None else decisions):
            options = self.scale.best(actual if believed is None else believed)
            actual = picked(actual, options).sum(axis=-2)
            believed = None if believed is None else picked(believed, options).sum(axis=-2)
        return actual

    def gain(self, joint: Array) -> Gain:
        gain = self.scale.gain(self.roll_back(joint), self.roll_back(joint, total(joint, len(self.cell))))
        return gain if gain.amount > 0 else Gain(0.0)

    def regret(self, actual: Array, believed: Array) -> Array:
        return np.maximum(self.scale.advantage(self.roll_back(actual), self.roll_back(actual, believed))[0], 0)

    def gains_by_target(self, table: ObservationTable, targets: Scope) -> Array:
        by_state = self.regret(table.by_state[self.query.engine.factors.rows(targets)], table.joint)
        return _sum_by_node(by_state, self.sizes(targets))

    @property
    def is_tabular(self) -> bool:
        """Whether a table can hold the problem. Otherwise each way of observing has to be solved by itself."""
        first, *later = self.diagram.knowledge
        return not later or (self.diagram.remembers and self.solver.before == first)

    def changes_options(self, variable: int) -> bool:
        return bool(self.diagram.opening_or_closing([variable]))

    def check_costs(self, tests: Scope, given: Collection[str]) -> None:
        if self.solver.attitude:
            check_costs_carry_no_risk(self.query, tests, given)

    def value_of_seeing(self, variables: Scope) -> Gain:
        return self.solver.value_of_seeing(variables)

    def value_of_report(self, variable: int, channel: Array | None = None, believed: Array | None = None) -> float:
        if not self.is_tabular:
            exact = np.eye(self.sizes([variable])[0])
            return self.solver.value_of_report(variable, exact if channel is None else channel, believed).amount

        def prospect(objective: ExpectedUtility) -> Array:
            acted_on = None if believed is None else objective.through(variable, believed)
            return total(objective.roll_back(objective.through(variable, channel), acted_on))

        gain = super().value_of_report(variable, channel, believed)
        if not self.solver.attitude:
            return gain
        return self.solver.price(Gain(gain), prospect(self), lambda diagram: prospect(self.on(diagram))).amount

    def evpi(self) -> float:
        try:
            return self.solver.evpi()
        except TooLargeError:
            return self.spread

    def margins(self, joint: Array) -> tuple[Array, Array]:
        """Return plain numbers that rank all strategies as the table does, and the rounding at each result.

        The first has the table's axes but the prizes. At each result it is measured from the prospect of least
        size, so what all options share drops out.
        """
        scale, observed = self.scale, joint.shape[: 1 - len(self.cell)]
        flat = joint.reshape(math.prod(observed), -1, joint.shape[-1])
        chances = scale.probability(flat)[..., None]
        given = np.divide(flat, chances, out=np.zeros(flat.shape), where=chances > 0)
        least = np.where(chances[..., 0] > 0, scale.rounding(given), np.inf).argmin(axis=1)
        margins, roundings = scale.advantage(flat, picked(given, least)[:, None] * chances)
        best = margins, roundings = margins.reshape(joint.shape[:-1]), roundings.reshape(joint.shape[:-1])
        for _ in self.diagram.knowledge:
            options = best[0].argmax(axis=-1)[..., None]
            best = tuple(np.take_along_axis(each, options, -1)[..., 0].sum(axis=-1) for each in best)
        return margins, best[1]


def _sum_by_node(by_state: Array, sizes: list[int]) -> Array:
    return np.asarray(np.add.reduceat(by_state.reshape(len(by_state), -1), np.cumsum([0, *sizes[:-1]])))


def objective_of(
    query: Query, target: Any = None, *, risk: Risk | None = None, memory: str = "perfect", before: str | None = None
) -> Objective:
    """Return bits about the target if there is one, and otherwise the expected utility."""
    if target is not None:
        if risk is not None:
            raise QuestionError("A risk attitude has no bearing on bits about a target. Give one or the other.")
        return BitsAboutTarget(query, target)
    if not query.network.utilities:
        raise missing_target(query.network)
    check_tails(solver := Solver(query, memory=memory, risk=risk, before=before))
    return ExpectedUtility(solver)
