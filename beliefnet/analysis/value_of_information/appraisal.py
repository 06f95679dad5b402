"""The value of each of many nodes alone, and which of its results would change the choice."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from beliefnet.analysis.influence_diagrams.diagram import (
    BYTES_FOR_A_CHANCE,
    MOST_CHANCES_AT_ONCE,
    joint_prospects,
    joint_prospects_in_parts,
    with_own_states,
)
from beliefnet.analysis.influence_diagrams.histories import ROW, Histories, Options, has_perfect_recall
from beliefnet.analysis.influence_diagrams.prospects import Gain, one_hot, picked, total
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.value_of_information.buying_prices import BuyingPrices
from beliefnet.inference.factors import Scope, align, with_repeated_axes
from beliefnet.inference.limits import check_memory
from beliefnet.model.errors import TooLargeError
from beliefnet.model.odds import share_of
from beliefnet.model.tables import Array

HISTORIES_FOR_A_SOLUTION = 500  # a table with this many costs about as much as solving the diagram once more


class Appraisal(NamedTuple):
    gain: Gain = Gain(0.0)
    change_probability: float = 0.0
    changed_by: Mapping[str, str] = {}  # each result that can change the choice, with the likeliest new option
    changes: str | None = None  # the decision whose choice that is


def appraise_each(solver: Solver, candidates: Scope) -> dict[int, Appraisal]:
    known = solver.diagram.knowledge[solver.before] | solver.diagram.observed
    unknown = tuple(variable for variable in candidates if variable not in known)
    found = dict.fromkeys(candidates, Appraisal())
    if len(solver.diagram.knowledge) == 1 and not solver.diagram.is_restricted:
        return found | dict(_in_one_pass(solver, unknown))
    changing_options = solver.diagram.opening_or_closing(unknown)
    together = _over_histories(solver, tuple(variable for variable in unknown if variable not in changing_options))
    return found | together | {v: _by_solving_again(solver, v) for v in unknown if v not in together}


def _in_one_pass(solver: Solver, candidates: Scope) -> Iterator[tuple[int, Appraisal]]:
    """With one decision left, one table indexed [state of any node][what is seen][option][prize] answers for all."""
    if not candidates:
        return
    diagram, decision = solver.diagram, solver.before
    query, scale, factors = diagram.query, diagram.scale, diagram.query.engine.factors
    # What bears on nothing alone may still matter beside a candidate, if an open trail joins the two.
    histories = Histories(diagram, maybe=candidates)
    count, prizes, states = factors.sizes[decision], len(scale.prizes), factors.offsets[-1]
    check_memory(BYTES_FOR_A_CHANCE * states * count * prizes, "Keep fewer options or states")
    # By state: the gain, its rounding and the chance of no change; the chance of a change to each option; the prospect.
    sums, switches, prospects = np.zeros((3, states)), np.zeros((states, count)), np.zeros((states, prizes))
    given, utilities = histories.axes, diagram.network.utilities
    for _, table in joint_prospects_in_parts(query.engine, query.findings, given, utilities, candidates):
        usual = scale.best(table.prospects.reshape(-1, count, prizes))
        by_state = np.fmax(table.by_state, 0).reshape(states, -1, count, prizes)  # other nodes have NaN
        informed, chances = scale.best(by_state, usual), scale.probability(by_state[:, :, 0])
        rows, cells = (informed != usual).nonzero()
        options = informed[rows, cells]
        gains, roundings = scale.advantage(by_state[rows, cells, options], by_state[rows, cells, usual[cells]])
        np.add.at(switches, (rows, options), chances[rows, cells] * (gains > 0))
        chances[rows, cells] *= gains <= 0
        sums += np.bincount(rows, gains, states), np.bincount(rows, roundings, states), chances.sum(axis=1)
        if solver.attitude:
            prospects += picked(by_state, informed).sum(axis=1)
    values, roundings, stays = np.add.reduceat(sums, factors.offsets[:-1], axis=1).tolist()
    prices = BuyingPrices(solver, candidates, histories)
    for variable in candidates:
        if values[variable] <= 0:
            continue
        gain, span = Gain(values[variable], roundings[variable]), factors.span(variable)
        if solver.attitude:
            gain = prices.of(variable, gain, total(prospects[span]))
        yield variable, _appraisal(solver, decision, variable, gain, switches[span], stays[variable])


def _over_histories(solver: Solver, candidates: Scope) -> dict[int, Appraisal]:
    """Roll back one table indexed [state of any node][history][prize]. Return nothing if that is not the quick way."""
    diagram, strategy = solver.diagram, solver.strategy
    if not (candidates and has_perfect_recall(diagram)):
        return {}
    is_first = solver.before == diagram.decision()
    histories = Histories(diagram, maybe=candidates, informed=() if is_first else candidates)
    if (table := _table_by_state(solver, histories, candidates)) is None:
        return {}
    scale, factors, place = diagram.scale, diagram.query.engine.factors, histories.decisions.index(solver.before)
    earlier, later = histories.decisions[:place], histories.decisions[place:]
    usual = {d: align(each.options, each.variables, histories.before(d)) for d, each in strategy.policies.items()}

    def by_node(by_state: Array) -> Array:
        return np.asarray(np.add.reduceat(by_state, factors.offsets[:-1]))

    informed, unchanged = histories.roll_back(table, scale, later, usual), histories.follow(table, usual, later)
    if earlier:  # they are made before the result is known, but in the knowledge that it will be
        prospects, first_options, _ = histories.roll_back(by_node(informed.prospects), scale, earlier, usual)
        gains, roundings = scale.advantage(prospects, histories.follow(by_node(unchanged), usual, earlier))
    else:
        prospects, first_options = by_node(informed.prospects), {}
        gains, roundings = map(by_node, scale.advantage(informed.prospects, unchanged))
    options = {**informed.options, **{decision: each[factors.owners] for decision, each in first_options.items()}}
    chances = {decision: scale.probability(each[..., 0, :]) for decision, each in informed.by_option.items()}
    changes, prices = list(_changes(histories, chances, options, usual)), BuyingPrices(solver, candidates, histories)

    def appraise(variable: int) -> Appraisal:
        gain, span = Gain(float(gains[variable]), float(roundings[variable])), factors.span(variable)
        if gain.amount <= 0:
            return Appraisal()
        gain = prices.of(variable, gain, prospects[variable]) if solver.attitude else gain
        for decision, switches, stays in changes:  # up to the first whose choice it changes
            if switches[span].any():
                return _appraisal(solver, decision, variable, gain, switches[span], float(stays[span].sum()))
        return Appraisal(gain)

    return {variable: appraise(variable) for variable in candidates}


def _table_by_state(solver: Solver, histories: Histories, candidates: Scope) -> Array | None:
    query, given = solver.diagram.query, histories.axes
    entries = query.engine.factors.offsets[-1] * histories.size * len(solver.diagram.scale.prizes)
    if entries > MOST_CHANCES_AT_ONCE or histories.size > HISTORIES_FOR_A_SOLUTION * len(candidates):
        return None
    try:
        joint = joint_prospects(query.engine, query.findings, given, query.network.utilities, candidates)
    except TooLargeError:
        return None
    return with_own_states(query.engine.factors, *joint, given)


def _changes(
    histories: Histories, chances: Mapping[int, Array], options: Options, usual: Options
) -> Iterator[tuple[int, Array, Array]]:
    """Yield each decision that has `chances` of its histories, with `_appraisal`'s switches and stays by state."""
    reached, axes = np.ones(1), tuple[int, ...]([ROW])
    for decision in histories.decisions:
        before, count = histories.before(decision), histories.shape[histories.axes.index(decision)]
        reached, taken = align(reached, axes, before), one_hot(options[decision], count)
        if decision in chances:
            met, differs = chances[decision] * reached, options[decision] != usual[decision]
            switches = (taken * (met * differs)[..., None]).reshape(len(met), -1, count).sum(axis=1)
            yield decision, switches, (met * ~differs).reshape(len(met), -1).sum(axis=1)
        reached, axes = reached[..., None] * taken, (*before, decision)


def _by_solving_again(solver: Solver, variable: int) -> Appraisal:
    informed = solver.strategy_seeing([variable])
    if not (gain := solver.price_of_seeing([variable], informed.gain_over(solver.strategy), informed.prospect)).amount:
        return Appraisal()
    order = list(solver.diagram.knowledge)
    for decision in order[order.index(solver.before) :]:  # up to the first whose choice it changes
        needed, usual = solver.strategy.policies[decision]
        axes = (variable, *needed, decision)
        joint = informed.engine.joint(solver.query.findings, tuple(dict.fromkeys(axes))).probabilities
        joint = with_repeated_axes(joint, axes)
        changes = joint * (1 - one_hot(usual, joint.shape[-1]))
        if changes.any():
            switches = changes.reshape(len(joint), -1, joint.shape[-1]).sum(axis=1)
            return _appraisal(solver, decision, variable, gain, switches, (joint - changes).sum())
    return Appraisal(gain)


def _appraisal(
    solver: Solver, decision: int, variable: int, gain: Gain, switches: np.ndarray, stays: float
) -> Appraisal:
    """`switches` is P(result, a change to this option), indexed [result][option], and `stays` P(no change)."""
    nodes = solver.query.network.nodes
    options = nodes[decision].states
    rows = dict(zip(nodes[variable].states, switches.tolist(), strict=True))
    changed_by = {state: options[row.index(max(row))] for state, row in rows.items() if any(row)}
    return Appraisal(gain, share_of(sum(map(sum, rows.values())), stays), changed_by, nodes[decision].name)
