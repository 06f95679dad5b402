"""The one solver of decisions and of values of information. Every analysis that weighs a choice starts here."""

import copy
import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.diagram import Diagram
from beliefnet.analysis.influence_diagrams.prospects import Gain, Scale
from beliefnet.analysis.influence_diagrams.risk import Risk, attitude_to
from beliefnet.analysis.influence_diagrams.strategy import Strategy, solve
from beliefnet.model.errors import TooLargeError
from beliefnet.model.nodes import Chance
from beliefnet.model.tables import Array

MOST_HISTORIES = 300_000


class Solver:
    """A query's decision problem, under a kind of memory and a risk attitude.

    With a risk attitude, `diagram` has the curve's scores for utilities. All figures that leave the solver are in the
    network's own unit: worths are then certain equivalents, and values of information are buying prices.
    Information arrives just before the decision named in `before`, or else the first.
    """

    def __init__(
        self, query: Query, *, memory: str = "perfect", risk: Risk | None = None, before: str | None = None
    ) -> None:
        query = query if risk is None else query.with_spread_utilities()
        self.query, self.memory, self.risk, self._before = query, memory, risk, before
        self.diagram = Diagram(query, memory)
        chances_of = (lambda scope: query.engine.joint(query.findings, scope).probabilities) if query.cutting else None
        self.attitude = None if risk is None else attitude_to(query.network, risk, chances_of)
        if self.attitude:
            self.diagram = self.diagram.on(self.attitude.scored)
        self._has_local_optimum = False

    def on(self, query: Query) -> "Solver":
        """Return a solver with the same options for another query."""
        return Solver(query, memory=self.memory, risk=self.risk, before=self._before)

    def informed_before(self, decision: int) -> "Solver":
        """Return this solver for information that arrives before another decision."""
        moved = copy.copy(self)
        moved.before, moved._before, moved.strategy = decision, self.query.network.nodes[decision].name, self.strategy
        return moved

    @property
    def has_named_decision(self) -> bool:
        return self._before is not None

    @property
    def decides_over_time(self) -> bool:
        """Whether several decisions in time slices are open."""
        timeline = self.query.timeline
        return timeline is not None and sum(timeline.place_of(each) is not None for each in self.diagram.knowledge) > 1

    @property
    def has_too_many_histories(self) -> bool:
        if not (self.decides_over_time and self.diagram.remembers):
            return False
        *_, known = self.diagram.knowledge.values()
        return math.prod(len(self.query.network.nodes[variable].states) for variable in known) > MOST_HISTORIES

    @cached_property
    def before(self) -> int:
        return self.diagram.decision(self._before)

    @cached_property
    def strategy(self) -> Strategy:
        """The best strategy without more information."""
        if self.has_too_many_histories:
            raise TooLargeError(
                "This needs a policy for every history, and over these steps there are too many. Use fewer steps. The "
                "advice and the plan of tests need no such policy, unless there is a risk attitude or a budget."
            )
        return solve(self.diagram)

    @property
    def optimal(self) -> bool:
        """Whether every strategy found so far is surely the best, which under limited memory it may not be."""
        return self.strategy.optimal and not self._has_local_optimum

    @property
    def spread(self) -> float:
        """The difference between the best outcome and the worst."""
        return self.attitude.highest - self.attitude.lowest if self.attitude else self.diagram.scale.spread

    def worths(self, prospects: Array) -> list[float]:
        """Return the expected utility, or the certain equivalent, of each of the prospects [prospect][prize]."""
        if self.attitude:
            return list(map(self.attitude.certain_equivalent, prospects))
        return list(map(float, self.diagram.scale.worth(prospects)))

    def worth(self, prospect: Array) -> float:
        return self.worths(prospect[None])[0]

    def strategy_seeing(self, variables: Iterable[int]) -> Strategy:
        """Return the best strategy for someone who sees these nodes."""
        informed = solve(self.diagram, self.diagram.seeing(variables, self.before))
        self._has_local_optimum |= not informed.optimal
        return informed

    def price(
        self, gain: Gain, informed: Array, after_paying: Callable[[Diagram], Array], without: Array | None = None
    ) -> Gain:
        """Turn what information gains in the diagram's utilities into its value.

        `informed` is the prospect with the information. `after_paying` finds it again in a diagram whose outcomes
        are less by some price, which only a utility curve other than the exponential needs. `without` is the prospect
        to compare it with, if that is not the best strategy's.
        """
        if not (attitude := self.attitude):
            return gain

        def paid(price: float) -> tuple[Scale, Array]:
            diagram = self.diagram.on(attitude.paying(price))
            return diagram.scale, after_paying(diagram)

        return attitude.buying_price(self.strategy.prospect if without is None else without, informed, gain, paid)

    def price_of_seeing(self, variables: Iterable[int], gain: Gain, informed: Array) -> Gain:
        """Return `price` for seeing the states of these nodes. It is below zero only if that closes options."""
        if gain.amount == 0 or (gain.amount < 0 and not self.diagram.is_restricted):
            return Gain(0.0)
        knowledge = self.diagram.seeing(variables, self.before)
        return self.price(gain, informed, lambda diagram: solve(diagram, knowledge).prospect)

    def value_of_seeing(self, variables: Sequence[int]) -> Gain:
        """Return the value of seeing all these nodes together (their EVPPI)."""
        informed = self.strategy_seeing(variables)
        return self.price_of_seeing(variables, informed.gain_over(self.strategy), informed.prospect)

    def value_of_report(self, variable: int, channel: Array, believed: Array | None = None) -> Gain:
        """Return the value of a report on a node, given P(answer | state) indexed [answer][state].

        With `believed`, one acts as would be best if that were the channel, and the value can be negative.
        """
        network = self.query.network
        name, report = max(network, key=len) + " report", [len(network)]  # longer than any name, so it is new

        def with_report(table: Array) -> Solver:
            node = Chance(name, list(map(str, range(len(table)))), [network.nodes[variable].name], table.T)
            return self.on(self.query.on(network.replace(node)))

        actual = with_report(channel)
        if believed is None:
            return actual.value_of_seeing(report)
        policies = with_report(believed).strategy_seeing(report).policies
        trusting = Strategy(actual.diagram, policies)
        gain = trusting.gain_over(actual.strategy)
        return actual.price(gain, trusting.prospect, lambda diagram: Strategy(diagram, policies).prospect)

    def evpi(self) -> float:
        """Return the expected value of perfect information: of seeing every node that could be seen."""
        network = self.diagram.network
        others = self.diagram.coming_after(self.before).union(
            network.utilities, network.decisions, network.hidden, network.parts_of_formulas
        )
        visible, solver = sorted(set(range(len(network))) - others), self
        if self.diagram.is_restricted:  # or seeing fewer nodes could leave more options, and be worth more
            solver = copy.copy(self)
            solver.strategy, solver.diagram = self.strategy, copy.copy(self.diagram)
            solver.diagram.lifted = set(visible).difference(self.diagram.observed, self.diagram.knowledge[self.before])
        return solver.value_of_seeing(visible).amount

    def paying_each(self, prices: Iterable[float]) -> dict[float, Diagram]:
        """Under a risk attitude, return the diagram after paying each price. All of them share one scale."""
        assert self.attitude
        distinct = sorted(set(prices))
        network = self.attitude.paying_one_of(distinct)
        paid = network.nodes[-1]
        findings = (network.findings({paid.name: state}) for state in paid.states)
        return {price: self.diagram.on(network, each) for price, each in zip(distinct, findings, strict=True)}
