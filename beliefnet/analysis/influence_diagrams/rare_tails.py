"""A look at values of the parameters that are too rare to be drawn, in case a payoff there would change the answer.

Each distribution is followed into both tails in turn, with the others at their medians, through slices that halve in
probability. That is too rough to correct an answer by, but tells whether the draws can be trusted.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from beliefnet.analysis.influence_diagrams.payoffs_by_draw import PayoffsByDraw, roll_back
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.inference.averaging import fewest_draws
from beliefnet.model.errors import NetworkError, PrecisionError, QuestionError, TooLargeError
from beliefnet.model.formulas.evaluation import distributions_in
from beliefnet.model.tables import Array

MOST_DISTRIBUTIONS, MOST_PAYOFFS = 20, 200_000
HALVINGS = 32, 16, 6  # the fewer are tried if formulas are not valid so far out
MANY_DRAWS, LEAST_SHARE = 10, 0.001  # a gain counts past so many extreme draws, and this share of the stakes
FEW_DRAWS = 3  # a smooth tail, even a wide lognormal's, adds less than so many of its last draws


class _Tails(NamedTuple):
    names: list[str]  # for each tail, its parameter
    edges: list[float]  # and about the last value of it that is drawn
    drawn: Array  # [cell]: the payoffs as the draws have them
    missed: Array  # [tail][cell]: what each tail would add to those
    last_draws: Array  # [tail][cell]: what the one draw at each edge adds
    surprises: Array  # [tail][cell]: and how much of that an average draw would not
    has_attitude: bool

    def refusal(self, tail: int, effect: str) -> PrecisionError:
        remedy = (
            "A risk attitude weighs a long tail heavily: bound that parameter with min or max, or be less averse."
            if self.has_attitude
            else "Make the rare event a chance node with its own probability, or bound that parameter."
        )
        return PrecisionError(
            f"Values of {self.names[tail]} beyond about {self.edges[tail]:.3g} are too rare to be drawn, but they "
            f"matter enough to {effect}. {remedy}"
        )


def _look(solver: Solver, setting: Mapping[str, float] | None = None) -> _Tails | None:
    query = solver.query
    if not (query.is_averaged and solver.diagram.knowledge) or query.cutting:
        return None
    for halvings in HALVINGS:
        try:
            return _follow(PayoffsByDraw(solver), halvings, setting)
        except TooLargeError:
            break
        except (NetworkError, QuestionError):
            continue
    return None


def _follow(table: PayoffsByDraw, halvings: int, setting: Mapping[str, float] | None) -> _Tails | None:
    query, parameters = table.solver.query, table.network.parameters
    draws, sources = fewest_draws(table.network, query.network, query.sampling), table.sources
    if setting is not None:  # a sweep takes all its draws afresh at each setting
        draws, sources = dict.fromkeys(draws, query.sampling.draws), sources - setting.keys()
    owners = (name for name, each in parameters.items() if each.formula for _ in distributions_in(each.formula))
    followed = [(dimension, name) for dimension, name in enumerate(owners) if name in sources]
    if not 0 < len(followed) <= min(MOST_DISTRIBUTIONS, MOST_PAYOFFS / (2 * halvings * math.prod(table.cell))):
        return None
    # In units of one draw's probability: the middle of the last draw's share, and then the slices that it stands for.
    widths = 0.5 ** np.arange(1, halvings + 1)
    places, widths = np.append(0.5, 1.5 * widths), np.append(-widths.sum(), widths)
    levels = np.full((parameters.dimensions, len(followed), 2, len(places)), 0.5)
    for row, (dimension, name) in enumerate(followed):
        beyond = np.maximum(places / draws[name], np.finfo(float).eps)
        levels[dimension, row] = beyond, 1 - beyond
    fixed = {name: np.full(levels[0].size, value) for name, value in (setting or {}).items()}
    values = parameters.draw(levels.reshape(parameters.dimensions, -1), fixed)
    payoffs = table.tabulate(values, levels[0].size)
    names = [name for _, name in followed for _ in range(2)]
    weights = np.outer(shares := [1 / draws[name] for name in names], widths)
    more_utility, more_weight = (
        np.einsum("ts,ts...->t...", weights, each.reshape(*weights.shape, *each.shape[1:]))
        for each in (payoffs.utilities, payoffs.weights)
    )
    drawn = table.averaged()
    missed = (more_utility - np.multiply.outer(more_weight, drawn)) / (1 + np.maximum(more_weight, 0).sum())
    edges = [float(values[name][tail * len(places)]) for tail, name in enumerate(names)]
    last_draws = np.einsum("t,t...->t...", shares, payoffs.utilities[:: len(places)])
    surprises = last_draws - np.multiply.outer(shares * payoffs.weights[:: len(places)], drawn)
    found = _Tails(names, edges, drawn, missed, last_draws, surprises, bool(table.solver.attitude))
    return found if np.isfinite(missed).all() else None


def check_tails(solver: Solver, setting: Mapping[str, float] | None = None) -> None:
    """Raise if values too rare to be drawn would change the best strategy, or move any worth clearly past its error.

    `setting` fixes some parameters, as a sweep does.
    """
    if tails := _look(solver, setting):
        if not setting:
            _check_choice(tails)
        _check_worths(tails)


def check_choice(solver: Solver) -> None:
    """Raise only if the best strategy would change. That is enough where errors include `missed_by_option`."""
    if tails := _look(solver):
        _check_choice(tails)


def _check_worths(tails: _Tails) -> None:
    def extremes(payoffs: Array) -> Array:
        """Return, for each tail, what the best and the worst strategy would get from it."""
        return np.array([roll_back(payoffs, side * payoffs, tails.drawn.ndim // 2) for side in (1, -1)])

    moved, own = (np.abs(extremes(each)).max(axis=0) for each in (tails.missed, tails.surprises))
    # No stated error is much less than what one draw has at stake.
    usual = own + np.ptp(extremes(tails.last_draws), axis=0).max()
    if (excess := moved - FEW_DRAWS * usual).max() > 1e-9 * np.abs(tails.drawn).max():
        raise tails.refusal(int(excess.argmax()), "move the figures by more than their error")


def _check_choice(tails: _Tails) -> None:
    whole, decisions = tails.drawn + tails.missed.sum(axis=0), tails.drawn.ndim // 2

    def gain_by_changing(payoffs: Array) -> float:
        return float(roll_back(payoffs, whole, decisions) - roll_back(payoffs, tails.drawn, decisions))

    gain, stakes = gain_by_changing(whole), roll_back(whole, whole, decisions) - roll_back(whole, -whole, decisions)
    # Near a tie any tail could tip the choice. That is no more than the draws' usual error, which results state.
    usual = MANY_DRAWS * max(abs(gain_by_changing(each)) for each in tails.last_draws)
    if gain > max(usual, LEAST_SHARE * float(stakes), 1e-9 * float(np.abs(whole).max())):
        raise tails.refusal(int(np.argmax(list(map(gain_by_changing, tails.missed)))), "change the best choice")


def missed_by_option(solver: Solver, worths: Array) -> Array:
    """Return about what the tails would add to the `worths` of the first decision's options that are always open."""
    if not (tails := _look(solver)):
        return np.zeros(len(worths))
    later = tails.drawn.ndim // 2 - 1
    missed = roll_back(tails.missed.sum(axis=0), tails.drawn, later).sum(axis=0)[solver.diagram.options_always_open()]
    if not (attitude := solver.attitude):
        return np.asarray(missed)
    low, high = attitude.lowest - solver.spread, attitude.highest + solver.spread
    amounts = [attitude.amount_scoring(score, low, high) for score in attitude.score(worths) + missed]
    return np.asarray(np.subtract(amounts, worths))
