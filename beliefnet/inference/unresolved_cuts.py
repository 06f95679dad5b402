"""Refusing formulas whose results are decided within their inputs' intervals, where no cutting can see."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import ndtri

from beliefnet.model.errors import PrecisionError
from beliefnet.model.findings import Finding
from beliefnet.model.formulas.evaluation import StateCodes, evaluate
from beliefnet.model.graph import reachable
from beliefnet.model.names import listing
from beliefnet.model.quantities.cutting import PERIODIC, Cutting
from beliefnet.model.quantities.splitting import Definition, Splitting
from beliefnet.model.tables import Array

MOST_UNDECIDED, MOST_BLURRED = 0.25, 0.15  # shares of a comparison's chance, and of a quantity's variance
MOST_SWINGING, MOST_CORRELATED = 0.01, 0.99
WIDE, MOST_LEAKED = 2, 0.04  # an interval's width in standard deviations, and the share of a variance in wider ones
MOST_IN_ONE = 10  # even shares in one interval that could be split
MOST_LOST = 0.06  # of a variance, through the ties between parts


def suspects(splitting: Splitting) -> Iterator[Definition]:
    """Yield the definitions that oscillate, or that have no noise and inputs with a cause in common."""
    names = list(splitting.definitions)
    places = {name: place for place, name in enumerate(names)}
    inputs = [[places[name] for name in each.inputs] for each in splitting.definitions.values()]
    for each in splitting.definitions.values():
        if splitting.read.issuperset(each.inputs):
            continue
        causes = [reachable([places[name]], inputs) for name in each.inputs]
        is_loop = len(set().union(*causes)) < sum(map(len, causes))
        if (is_loop and _has_no_noise(each)) or any(part.operation in PERIODIC for part in each.expression.parts()):
            yield each


def _has_no_noise(definition: Definition) -> bool:
    return definition.kind in ("quantity", "comparison") and not definition.expression.has_distribution


def _normal_scores(belief: Array) -> Array:
    """Return each interval's normal score: a scale on which a heavy tail does not dominate."""
    return np.asarray(ndtri((belief.cumsum() - belief / 2).clip(1e-9, 1 - 1e-9)))


def pairs_used_again(cutting: Cutting, findings: Sequence[Finding]) -> Iterator[Definition]:
    """Yield one of each group of functions of the same two quantities that lead to findings, as in a regression."""
    network, groups = cutting.network, defaultdict[frozenset[str], list[Definition]](list)
    above = {network.nodes[v].name for v in reachable((finding.variable for finding in findings), network.parents)}
    read = {finding.node for finding in findings if isinstance(finding.typed, float)}
    for each in cutting.splitting.definitions.values():
        if each.kind == "quantity" and len(each.inputs) == 2 and each.name in above and read.isdisjoint(each.inputs):
            groups[frozenset(each.inputs)].append(each)
    return (group[0] for group in groups.values() if sum(map(_has_no_noise, group)) > 1)


def refuse_thin_ridge(cutting: Cutting, definition: Definition, joint: Array) -> None:
    """Refuse a posterior over two inputs, `joint`, that is a ridge too thin for their intervals.

    Several findings can then each be met at a different place in one wide cell, which gives that cell false weight.
    """
    grids, beliefs = [cutting.grids[name] for name in definition.inputs], (joint.sum(axis=1), joint.sum(axis=0))
    scores = list(map(_normal_scores, beliefs))
    is_leaking = is_lumped = False
    for grid, belief, own in zip(grids, beliefs, scores, strict=True):
        low, middle, high = np.interp([-1, 0, 1], own, grid.middles)
        squares, is_wide = belief * (grid.middles - middle) ** 2, np.diff(grid.edges) > WIDE * (high - low) / 2
        is_leaking |= belief.max() < 0.5 and squares[is_wide].sum() > MOST_LEAKED * squares.sum()
        is_lumped |= belief[grid.can_split].max(initial=0) > MOST_IN_ONE / len(grid)
    spreads = np.sqrt([belief @ own**2 for belief, own in zip(beliefs, scores, strict=True)])
    correlation = abs(scores[0] @ joint @ scores[1]) / (spreads.prod() + 1e-9)
    if is_lumped or correlation > MOST_CORRELATED or (is_leaking and correlation > 0.5):
        raise PrecisionError(
            f"The evidence ties {listing(definition.inputs)} together too closely for intervals to follow. In a "
            "regression, subtract from each x its average, so that the intercept no longer depends on the slope."
        )


def refuse_unresolved(cutting: Cutting, definition: Definition, joint: Array) -> None:
    """`joint` is the prior over its parents."""
    table = cutting.network.table(definition.name)
    rows, chances = table.reshape(-1, table.shape[-1]), joint.ravel()
    if not _has_no_noise(definition):
        is_unresolved = False
    elif definition.kind == "comparison":
        is_unresolved = chances @ (rows.min(axis=1) > 0.02) > MOST_UNDECIDED
    else:
        belief = chances @ rows
        scores = _normal_scores(belief)
        within = chances @ (rows @ scores**2 - (rows @ scores) ** 2)
        is_unresolved = bool(within > MOST_BLURRED * (belief @ scores**2 - (belief @ scores) ** 2) + 1e-9)
    is_swinging = cutting.swinging.get(definition.name, 0) > MOST_SWINGING
    if not (is_unresolved or is_swinging):
        return
    first, last = definition.inputs[0], definition.inputs[-1]
    if is_swinging or first == last:
        cause = f"it swings too fast over the intervals of {first}. Give {first} a range of a few periods"
    else:
        cause = (
            f"{first} and {last} move together too closely for intervals to tell them apart. Write it in terms of what "
            "they do not share, as in Volume * (Price - Cost)"
        )
    raise PrecisionError(f"{definition.owner}: “{definition.source}” cannot be worked out, since {cause}.")


def refuse_lost_ties(cutting: Cutting, drawn: Mapping[int, Any], set_by_hand: Collection[str]) -> None:
    """Refuse a formula whose spread on intervals is not its spread on numbers. `drawn` has states from the prior.

    Terms that share inputs move together within an interval, which their tables cannot know. Coarser cuttings lose
    hardly more of that, so the usual error would not show it.
    """
    network, splitting, rng = cutting.network, cutting.splitting, np.random.default_rng(0)
    values: dict[str, Any] = dict(splitting.network.parameters.base_values)
    looped = {each.name for each in suspects(splitting)}

    def states(name: str) -> Any:
        """A comparison that is part of a formula is 0 or 1."""
        codes = drawn[variable := network.index[name]]
        return StateCodes(codes, network.state_index[variable]) if name in splitting.network else codes.astype(float)

    for name, each in splitting.definitions.items():
        if name not in cutting.grids:
            continue
        values[name] = on_intervals = cutting.grids[name].draw_within(drawn[network.index[name]], rng)
        if _has_no_noise(each) and each.owner not in set_by_hand:
            found = evaluate(each.expression.formula(each.source), values | {p: states(p) for p in each.context})
            values[name] = np.where(np.isfinite(found), found, on_intervals)
            if name in looped and _differ_in_spread(values[name], on_intervals):
                raise PrecisionError(
                    f"{each.owner} cannot be worked out, since too many of its terms share the same quantities for "
                    "intervals to keep them in step. Use fewer terms or fewer uncertain inputs, or take out what the "
                    "terms share, as in Volume * (Price - Cost)."
                )


def _differ_in_spread(numbers: Array, others: Array) -> bool:
    """The two are paired. Their tails are clipped, since a heavy one would be all noise."""
    low, middle, high = np.quantile(numbers, [0.01, 0.5, 0.99])
    squares, other_squares = ((each.clip(low, high) - middle) ** 2 for each in (numbers, others))
    lost = squares - other_squares
    return bool(abs(lost.mean()) > MOST_LOST * squares.mean() + 2 * lost.std() / len(lost) ** 0.5)
