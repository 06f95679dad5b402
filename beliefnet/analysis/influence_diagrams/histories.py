"""Backward induction on tables of whole histories, for many problems at once.

Under perfect recall, the open decisions can be solved from one table, indexed [row][what decision 1 newly sees][its
option][what decision 2 newly sees][its option]...[prize]. A row is a problem of its own, such as a case or one result
of a test. Each node has its own axis.
"""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from beliefnet.analysis.influence_diagrams.diagram import Diagram
from beliefnet.analysis.influence_diagrams.prospects import Scale, picked
from beliefnet.inference.factors import Scope
from beliefnet.model.tables import Array

ROW = -1  # stands in scopes for the first axis
Options = Mapping[int, np.ndarray]  # for each decision, the option taken, indexed [row][the axes before its own]


class RolledBack(NamedTuple):
    prospects: Array  # [row][the axes up to the last decision that is left][prize]
    options: Options
    by_option: Mapping[int, Array]  # the table from which each decision chose


def has_perfect_recall(diagram: Diagram) -> bool:
    """Say whether each open decision knows all that earlier ones saw and chose, and any tests that they were shown."""
    return diagram.remembers or len(diagram.knowledge) == 1


class Histories:
    """The open decisions, and those of their observations that can matter beside any of the nodes in `maybe`."""

    def __init__(self, diagram: Diagram, maybe: Collection[int] = (), informed: Collection[int] = ()) -> None:
        """`informed` are nodes that may be seen between two decisions, so that later policies depend on them."""
        self.decisions = list(diagram.knowledge)
        needs: dict[int, Collection[int]] = {}
        requisite = set[int]()
        for decision, knows in reversed(diagram.knowledge.items()):
            requisite.update(seen := diagram.requisite_observations(decision, knows, needs, maybe))
            needs[decision] = {*seen, *set(informed).difference(diagram.coming_after(decision))} if informed else seen
        stages = ((*sorted(knows & requisite), decision) for decision, knows in diagram.knowledge.items())
        self.axes: Scope = tuple(dict.fromkeys(itertools.chain.from_iterable(stages)))
        self.shape = tuple(diagram.query.engine.factors.sizes[variable] for variable in self.axes)
        self.size = math.prod(self.shape)
        self._restrictions = {each: diagram.restriction(each, knows) for each, knows in diagram.knowledge.items()}

    def before(self, decision: int) -> Scope:
        """Return the axes of a decision's `Options`."""
        return (ROW, *self.axes[: self.axes.index(decision)])

    def roll_back(
        self, table: Array, scale: Scale, decisions: Sequence[int] | None = None, usual: Options | None = None
    ) -> RolledBack:
        """Make the table's last decisions, or all, as is best in each row. Ties go to the `usual` options."""
        options, by_option = {}, {}
        for decision in reversed(self.decisions if decisions is None else decisions):
            axes, restriction = self.before(decision), self._restrictions[decision]
            by_option[decision] = table = restriction.applied(table, (*axes, decision)) if restriction else table
            best = scale.best(table, usual[decision] if usual else None)
            options[decision] = restriction.resolved(best, axes) if restriction else best
            table = self._without_last_seen(picked(table, best), decision)
        return RolledBack(table, options, by_option)

    def follow(self, table: Array, options: Options, decisions: Sequence[int] | None = None) -> Array:
        """Return `roll_back`'s prospects if these options are taken."""
        for decision in reversed(self.decisions if decisions is None else decisions):
            table = self._without_last_seen(picked(table, options[decision]), decision)
        return table

    def _without_last_seen(self, table: Array, decision: int) -> Array:
        """Sum out what this decision newly sees, along a last axis so that NumPy adds in pairs."""
        place = self.decisions.index(decision)
        kept = table.shape[: 1 + len(self.before(self.decisions[place - 1])) if place else 1]
        if len(kept) == table.ndim - 1:
            return table
        flat = table.reshape(math.prod(kept), math.prod(table.shape[len(kept) : -1]), table.shape[-1])
        return np.asarray(np.ascontiguousarray(flat.swapaxes(1, 2)).sum(axis=2).reshape(*kept, table.shape[-1]))


def expected(chances: Array, scope: Scope, lotteries: Array, parents: Scope, axes: Scope) -> Array:
    """Return prospects indexed [row][axes][prize], from P(scope) by row and a table indexed [parents][prize].

    An axis that neither has is of length 1.
    """
    labels = {variable: label for label, variable in enumerate(dict.fromkeys((*scope, *parents)), start=2)}
    own, given, kept = ([labels[v] for v in each if v in labels] for each in (scope, parents, axes))
    operands: list[Any] = [chances, [0, *own], lotteries, [*given, 1], [0, *kept, 1]]
    found = np.einsum(*operands, optimize=True)
    return np.expand_dims(found, [place for place, variable in enumerate(axes, start=1) if variable not in labels])
