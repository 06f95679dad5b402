"""The buying prices of many nodes under a utility curve, without solving the network again at each price tried."""

import math
from functools import cached_property

import numpy as np

from beliefnet.analysis.influence_diagrams.diagram import MOST_CHANCES_AT_ONCE, with_own_states
from beliefnet.analysis.influence_diagrams.histories import Histories, expected
from beliefnet.analysis.influence_diagrams.prospects import Gain, Scale, one_hot, total
from beliefnet.analysis.influence_diagrams.risk import ExponentialAttitude
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.inference.factors import Scope
from beliefnet.model.errors import TooLargeError
from beliefnet.model.tables import Array


class BuyingPrices:
    """Paying changes what each amount of money scores, and no chance. So one table of chances serves for all prices."""

    def __init__(self, solver: Solver, candidates: Scope, histories: Histories) -> None:
        self.solver, self.candidates, self.histories = solver, candidates, histories

    @cached_property
    def _by_amount(self) -> tuple[Array, np.ndarray] | None:
        """Return P(state, history, amount of money) and a place of each amount in `money`, or None if too large."""
        attitude, query, histories = self.solver.attitude, self.solver.query, self.histories
        assert attitude
        factors, scope = query.engine.factors, tuple(dict.fromkeys((*histories.axes, *attitude.variables)))
        _, places, amounts = np.unique(attitude.money, return_index=True, return_inverse=True)
        cells = max(math.prod(factors.sizes[variable] for variable in scope), histories.size * len(places))
        if max(factors.offsets[-1] * cells, amounts.size * len(places)) > MOST_CHANCES_AT_ONCE:
            return None
        try:
            joint, by_state, _ = query.engine.joint(query.findings, scope, self.candidates)
        except TooLargeError:
            return None
        by_state = with_own_states(factors, joint, by_state, scope)
        by_state *= math.prod(factors.sizes[decision] for decision in histories.decisions)
        lotteries = one_hot(amounts.reshape(attitude.money.shape), len(places))
        return expected(by_state, scope, lotteries, attitude.variables, histories.axes), places

    def of(self, variable: int, gain: Gain, informed: Array) -> Gain:
        """Return what `Solver.price_of_seeing` does."""
        solver, histories, attitude = self.solver, self.histories, self.solver.attitude
        if not attitude or isinstance(attitude, ExponentialAttitude) or not self._by_amount:
            return solver.price_of_seeing([variable], gain, informed)
        by_state, places = self._by_amount
        table, first = by_state[solver.query.engine.factors.span(variable)], histories.decisions.index(solver.before)

        def after_paying(price: float) -> tuple[Scale, Array]:
            scale = Scale([attitude.scores(price).ravel()[places]])
            knowing = histories.roll_back(table, scale, histories.decisions[first:]).prospects
            knowing = knowing.sum(axis=0, keepdims=True)
            return scale, total(histories.roll_back(knowing, scale, histories.decisions[:first]).prospects)

        return attitude.buying_price(solver.strategy.prospect, informed, gain, after_paying)
