"""Following a plan step by step, as each result comes in."""

import hashlib
from typing import Literal, NamedTuple

from beliefnet.analysis.test_selection.points import Choose, Point, RunTest, Stop
from beliefnet.analysis.test_selection.steps import step_at
from beliefnet.model.names import listing
from beliefnet.present.document import Document, Heading, Item
from beliefnet.present.reports.amounts import say_chance
from beliefnet.present.reports.strategy import cost_at
from beliefnet.present.reports.words import capital
from beliefnet.workspace.cached_advice import CachedAdvice, basis_of
from beliefnet.workspace.decision_settings import Trail
from beliefnet.workspace.structure_edits import has_no_states
from beliefnet.workspace.work import Work

CHANGED = "The network, evidence, costs, budget or risk attitude have changed since you recorded that {}."
TYPE_IT = "Its result is a number. Enter that on the Network page, with any steps so far, for the rest of the plan."


class Move(NamedTuple):
    """One button, and the trail that it leaves."""

    kind: Literal["onward", "back"]
    label: str
    chance: str
    trail: Trail


class PlanWalk:
    """Where a work's trail has got to in the whole plan.

    A trail that was recorded for another problem `is_stale`. It is kept, but not followed until the person says so.
    """

    def __init__(self, advice: CachedAdvice, work: Work) -> None:
        self._plan, self._words, self._basis = advice.plan, advice.words, advice.basis
        self._settings, self._trail = work.settings, work.settings.trail
        self._numbers = {node.name for node in work.draft.nodes if has_no_states(node)}  # too many results to list
        self._points: list[Point] = [self._plan.plan.start]
        for node, state in self._trail:
            point = self._points[-1]
            if isinstance(point, Stop) or self._node_at(point) != node or state not in point.branches:
                break
            self._points.append(point.branches[state])
        self._fitting = self._trail[: len(self._points) - 1]
        self.is_stale = bool(self._trail) and (self._settings.trail_basis, self._trail) != (self._basis, self._fitting)

    def _node_at(self, point: Point) -> str:
        return step_at(point, self._plan.last).node

    @property
    def has_steps(self) -> bool:
        """Whether there is anything to follow, or a trail to account for."""
        return self.is_stale or not isinstance(self._points[0], Stop)

    @property
    def place(self) -> str:
        """An id for this point of this plan, which a click sends back to say what it was meant for."""
        return hashlib.sha256(repr((self._basis, self._settings)).encode()).hexdigest()

    def _price(self, point: Point) -> float:
        """Return what is paid at a point, at the time. A plan's own costs are in present value."""
        network = self._words.network
        if not (isinstance(point, RunTest) and network.timeline):
            return cost_at(point)
        place = network.timeline.place_of(network.index[point.test])
        return point.cost / network.timeline.slices.present_value(place[1] if place else 0)

    @property
    def spent(self) -> float:
        return sum(map(self._price, self._points[:-1]))

    def now(self) -> Document:
        """Say what to do at this point."""
        if self.is_stale:
            return [self._say_change()]
        point, number = self._points[-1], len(self._points)
        action = capital(self._plan.action(point))
        # With time slices the action names its own step, which counts from 0.
        lead, last = ("Next", "Last") if self._words.network.slices else (f"Step {number}", "Last step")
        if isinstance(point, Stop):
            costs, slices = sum(map(cost_at, self._points)), self._words.network.slices
            worth = self._plan.worth([point], costs, dict(self._trail))
            discounted = ", in present value" if slices and slices.discount else ""
            paid = ", after the cost of the tests" if costs else ""
            return [Heading(f"{last}: {action}."), f"Result from here: {worth}{discounted}{paid}."]
        price, node = self._price(point), step_at(point, self._plan.last).node
        cost = f", at a cost of {self._words.cost(price, node)}" if price else ""
        return [
            Heading(f"{lead}: {action}{cost}."),
            *([TYPE_IT if point.test in self._numbers else "What did you find?"] if isinstance(point, RunTest) else []),
        ]

    def _say_change(self) -> str:
        recorded = CHANGED.format(listing(self._say_recorded(*each) for each in self._trail))
        if self._fitting == self._trail:
            return f"{recorded} The plan still begins in that way."
        node, state = self._trail[len(self._fitting)]
        if not self._exists(node, state):
            gone = f"“{state}”" if node in self._words.network else f"“{node}”"
            why = f"{gone} has been renamed or removed, so record that step again"
        elif self._fitting:
            why = f"The plan now leaves that path after the first {len(self._fitting)} of those"
        else:
            why = "The plan now begins in another way"
        return f"{recorded} {why}. To use a result that you have, enter it on the Network page."

    def _exists(self, node: str, state: str) -> bool:
        return node in self._words.network and state in self._words.network[node].states

    def _say_recorded(self, node: str, state: str) -> str:
        if self._exists(node, state):
            return self._words.clause(node, [state])
        return f"“{self._words.title(node)}” is {state}"

    def so_far(self) -> Document:
        """Say what has been done, found and spent."""
        if self.is_stale or not self._trail:
            return []
        lines: Document = [Heading("So far")]
        for number, (point, (node, state)) in enumerate(zip(self._points, self._trail, strict=False), start=1):
            is_result = isinstance(point, RunTest)
            said = self._words.clause(node, [state]) if is_result else f"{self._plan.action(point)}: done"
            lines.append(Item(f"{number}.", f"{capital(said)}."))
        spent = f"Spent on tests: {self._words.cost(self.spent, *dict(self._trail))}."
        return [*lines, spent] if self._plan.plan.tests else lines

    def moves(self) -> list[Move]:
        trail, again = self._trail, Move("back", "Start again", "", ())
        if self.is_stale:
            label = "Keep these steps" if self._fitting == trail else f"Keep the first {len(self._fitting)}"
            return [Move("onward", label, "", self._fitting), again] if self._fitting else [again]
        point, onward = self._points[-1], []
        if isinstance(point, Choose):
            onward = [Move("onward", "Done", "", (*trail, (point.decision, point.choose)))]
        elif isinstance(point, RunTest) and point.test not in self._numbers:
            for result in point.branches:
                label, chance = capital(self._words.clause(point.test, [result])), say_chance(point.chance_of(result))
                onward.append(Move("onward", label, chance, (*trail, (point.test, result))))
        return [*onward, Move("back", "Back", "", trail[:-1]), again] if trail else onward


def make_move(work: Work, advice: CachedAdvice, place: str, number: int) -> Work:
    """Make one of the moves that were offered at a `place`. A click that arrives after the walk has left it is idle."""
    if basis_of(work) != advice.basis or (walk := PlanWalk(advice, work)).place != place:
        return work
    return work.with_settings(trail=walk.moves()[number].trail, trail_basis=advice.basis)
