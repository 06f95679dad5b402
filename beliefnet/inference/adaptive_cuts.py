"""Cutting quantities to suit the evidence (dynamic discretisation: Neil, Tailor and Marquez 2007).

Coarse cuttings are made until each posterior spans several intervals, and the last of them places the fine one.
"""

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from beliefnet.inference.compiled import CompiledEngine
from beliefnet.inference.compiled.traceback import draw_cases
from beliefnet.inference.engine import ZeroProbabilityError
from beliefnet.inference.unresolved_cuts import (
    pairs_used_again,
    refuse_lost_ties,
    refuse_thin_ridge,
    refuse_unresolved,
    suspects,
)
from beliefnet.model.errors import PrecisionError, naming
from beliefnet.model.findings import Finding
from beliefnet.model.intervention import cut
from beliefnet.model.network import Network
from beliefnet.model.quantities.cutting import MOST_UNDEFINED, USUAL_REACH, Cutting, Plan, undefined_error
from beliefnet.model.quantities.grids import Spread
from beliefnet.model.quantities.sizes import interval_counts
from beliefnet.model.quantities.splitting import Splitting
from beliefnet.model.tables import Array

FARTHER_REACHES = 14.0, 24.0, 36.0  # a normal tail underflows soon after the last
COARSE_SHARE, FEWEST_COARSE, MOST_ROUNDS, CUTTINGS_KEPT = 0.2, 24, 16, 6
MOST_IN_AN_INTERVAL, MOST_AT_AN_END = 0.2, 1e-6
MOST_MOVED = 0.2  # a normal score
FEWEST_TRUSTED, TRIAL_DRAWS = 28, 10_000  # intervals, below which a loop of formulas is tried on numbers


class Fineness(NamedTuple):
    """A cutting with a `share` of the usual intervals, and tails that are `shorter` by so many normal scores."""

    share: float = 1.0
    shorter: float = 0.0


USUAL = Fineness()
COARSER = Fineness(0.55, 0.7), Fineness(0.4, 1.0)  # by which an error is judged


class Known(tuple[Finding, ...]):
    """Findings that are equal to others if they say the same, so that they can key a cache."""

    __slots__ = ()

    def _key(self) -> frozenset[Any]:
        return frozenset((each.text, each.weights.tobytes()) for each in self)

    def __hash__(self) -> int:
        return hash(self._key())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Known) and self._key() == other._key()


def cut_to_evidence(
    network: Network,
    findings: Sequence[Finding],
    done: Sequence[Finding],
    fineness: Fineness = USUAL,
    tests: Sequence[str] = (),
    marks: Sequence[Finding] = (),
) -> Cutting:
    """Impossible evidence is not refused here.

    The results of the `tests` are to be listed in every combination. `marks` get cuts, as findings do.
    """
    numbers = (each for each in findings if isinstance(each.typed, float) and each.variable in network.uncut_tables)
    read = frozenset(each.node for each in numbers if network.parents[each.variable])
    splitting = network.derived(_splittings)(
        frozenset(each.node for each in done), read if len(read) > 1 else frozenset()
    )
    adapted, kept = network.derived(_cuttings), Known(done)
    network.derived(_checks)(splitting, kept, adapted)
    return adapted(splitting, Known(findings), kept, fineness, tuple(tests), Known(marks))


def _splittings(network: Network) -> Callable[..., Splitting]:
    return functools.lru_cache(CUTTINGS_KEPT)(functools.partial(Splitting, network))


def _cuttings(network: Network) -> Callable[..., Cutting]:
    return functools.lru_cache(CUTTINGS_KEPT)(_adapted)


def _checks(network: Network) -> Callable[..., None]:
    return functools.lru_cache(CUTTINGS_KEPT)(_check_resolution)


def _check_resolution(splitting: Splitting, done: Known, adapted: Callable[..., Cutting]) -> None:
    """This goes by the prior, since evidence rightly draws a posterior to where a comparison is close."""
    set_by_hand = {finding.node for finding in done}
    doubted = [each for each in suspects(splitting) if each.owner not in set_by_hand]
    if doubted and min((counts := interval_counts(splitting)).values()) < FEWEST_TRUSTED:
        engine, _ = _engine_and_findings(cutting := Cutting(splitting, done, Plan(counts)), Known(), done)
        refuse_lost_ties(cutting, draw_cases(engine.factors, (), TRIAL_DRAWS, np.random.default_rng(0)), set_by_hand)
    for definition in doubted:
        cutting = adapted(splitting, Known(), done, USUAL, (), Known())
        refuse_unresolved(cutting, definition, _joint_of_parents(cutting, definition.name, Known(), done))


def _joint_of_parents(cutting: Cutting, name: str, findings: Known, done: Known) -> Array:
    engine, found = _engine_and_findings(cutting, findings, done)
    return engine.joint(found, cutting.network.parents[cutting.network.index[name]]).probabilities


def _adapted(
    splitting: Splitting, findings: Known, done: Known, fineness: Fineness, tests: Sequence[str], marks: Known
) -> Cutting:
    read = [each.node for each in (*findings, *done) if isinstance(each.typed, float)]
    usual = interval_counts(splitting, tests, read)
    counts = {name: max(3, round(count * fineness.share)) for name, count in usual.items()}
    coarse = {name: max(FEWEST_COARSE, int(count * COARSE_SHARE)) for name, count in usual.items()}
    coarse = {name: min(count, max(usual[name], FEWEST_COARSE // 2)) for name, count in coarse.items()}
    plan = Plan(coarse, USUAL_REACH - fineness.shorter)
    farther, known = [reach - fineness.shorter for reach in FARTHER_REACHES], [*findings, *done, *marks]
    for _ in range(MOST_ROUNDS):
        cutting = Cutting(splitting, known, plan)
        beliefs = _posteriors(cutting, findings, done)
        has_moved = bool(beliefs) and _has_moved(plan, cutting, beliefs)
        if beliefs:
            plan = plan._replace(earlier=cutting, beliefs=beliefs)
        if farther and (not beliefs or _is_past_an_end(cutting, beliefs)):
            coarse = {name: max(count, min(usual[name], 2 * FEWEST_COARSE)) for name, count in coarse.items()}
            plan = plan._replace(counts=coarse, reach=farther.pop(0))
        elif not beliefs or (_is_resolved(cutting, beliefs, coarse) and not has_moved):
            break
    else:
        _refuse_unsettled(cutting, beliefs)
    cutting = Cutting(splitting, known, plan._replace(counts=counts))
    if fineness == USUAL:
        _refuse_undefined(cutting, findings, done)
        _refuse_thin_ridges(cutting, findings, done)
    return cutting


def _refuse_thin_ridges(cutting: Cutting, findings: Known, done: Known) -> None:
    for definition in pairs_used_again(cutting, findings) if findings else ():
        with contextlib.suppress(ZeroProbabilityError):
            joint = _joint_of_parents(cutting, definition.name, findings, done)
            refuse_thin_ridge(cutting, definition, joint.reshape(-1, *joint.shape[-2:]).sum(axis=0))


def _engine_and_findings(cutting: Cutting, findings: Known, done: Known) -> tuple[CompiledEngine, list[Finding]]:
    """The engine is new, since only a first question takes parts of formulas for targets."""
    network = cut(cutting.network, cutting.evidence(done)) if done else cutting.network
    return CompiledEngine(network), cutting.network.findings(cutting.evidence(findings))


def _posteriors(cutting: Cutting, findings: Known, done: Known) -> dict[str, Array]:
    """Return nothing if the evidence is impossible on these intervals."""
    definitions, index = cutting.splitting.definitions.values(), cutting.network.index
    names = {*cutting.grids, *(name for each in definitions for name in each.context)}
    engine, found = _engine_and_findings(cutting, findings, done)
    try:
        values, _ = engine.marginals(found, tuple(sorted(index[name] for name in names)))
    except ZeroProbabilityError:
        return {}
    return {name: values[engine.factors.span(index[name])] for name in names}


def _is_past_an_end(cutting: Cutting, beliefs: dict[str, Array]) -> bool:
    return any(
        is_open and beliefs[name][end] > MOST_AT_AN_END
        for name, grid in cutting.grids.items()
        for is_open, end in zip(grid.is_open, (0, -1), strict=True)
    )


def _has_moved(plan: Plan, cutting: Cutting, beliefs: dict[str, Array]) -> bool:
    """Say whether any median lies outside the middle of the posterior that its cuts were made for."""
    for name, grid in cutting.grids.items() if plan.earlier else ():
        assert plan.earlier
        before, now = (
            Spread.of_belief(plan.earlier.grids[name], plan.beliefs[name]),
            Spread.of_belief(grid, beliefs[name]),
        )
        if before and now and not grid.per_unit and abs(np.interp(np.interp(0, *now[::-1]), *before)) > MOST_MOVED:
            return True
    return False


def _is_resolved(cutting: Cutting, beliefs: dict[str, Array], counts: dict[str, int]) -> bool:
    for name, grid in cutting.grids.items():
        most = MOST_IN_AN_INTERVAL * max(1, FEWEST_COARSE / counts[name])
        if name not in cutting.fixed and (beliefs[name][grid.can_split] > most).any():
            return False
    return True


def _refuse_unsettled(cutting: Cutting, beliefs: dict[str, Array]) -> None:
    for name, grid in cutting.grids.items() if beliefs else ():
        if name not in cutting.fixed and (beliefs[name][grid.can_split] > 0.5).any():
            raise PrecisionError(
                f"The intervals of {cutting.splitting.definitions[name].owner} do not settle on this evidence. Narrow "
                "any priors that are far wider than the readings need."
            )


def _refuse_undefined(cutting: Cutting, findings: Known, done: Known) -> None:
    set_by_hand = {finding.node for finding in done}
    for name, chances in cutting.undefined.items():
        definition = cutting.splitting.definitions[name]
        if definition.owner in set_by_hand:
            continue
        try:
            chance = float((_joint_of_parents(cutting, name, findings, done) * chances).sum())
        except ZeroProbabilityError:
            return
        if chance > MOST_UNDEFINED:
            with naming(definition.owner):
                raise undefined_error(definition, chance)
