"""Naming a smallest set of findings that cannot all be true."""

import dataclasses
import functools
import math
from collections import deque
from collections.abc import Callable

import numpy as np

from beliefnet.inference.engine import Engine, Findings
from beliefnet.model.errors import EvidenceError, ImpossibleEvidenceError, PrecisionError, TooLargeError
from beliefnet.model.graph import reachable
from beliefnet.model.names import listing
from beliefnet.model.network import Network

Subset = tuple[int, ...]

MOST_SEARCHES = 40  # past this, the clash is one from which no finding can be dropped, if not the smallest
ONLY_AS_DRAWN = " That holds in every draw of the parameters, so it may instead be too rare to have been drawn."
TOO_FAR = " A reading over 36 standard deviations out counts as impossible."


def impossible_evidence(
    engine: Engine, findings: Findings, done: Findings, *, is_drawn: bool, on_quantities: bool
) -> ImpossibleEvidenceError:
    """Return the error that names a smallest conflict among the findings. `done` are the interventions in force.

    The findings may depend on draws of parameters, or be on quantities, where what is very rare looks impossible.
    """
    supports = [dataclasses.replace(finding, weights=np.sign(finding.weights)) for finding in findings]

    @functools.cache
    def clashes(subset: Subset) -> bool:
        try:
            return engine.log_probability([supports[i] for i in subset]) == -math.inf
        except (PrecisionError, TooLargeError):  # not shown to clash, so nothing is dropped on its account
            return False

    clash = [findings[i] for i in sorted(_smallest(tuple(range(len(findings))), clashes))]
    verdict = {1: "can never be true", 2: "cannot both be true"}.get(len(clash), "cannot all be true")
    after = f" after {listing(f'do({finding})' for finding in done)}" if done else ""
    advice = "Withdraw it" if len(clash) == 1 else "Withdraw one"
    suspect = f"what the formulas allow.{TOO_FAR}" if on_quantities else "the zeros in the tables."
    doubt = ONLY_AS_DRAWN if is_drawn else ""
    return ImpossibleEvidenceError(
        f"The evidence is impossible: {listing(clash)} {verdict} in this network{after}. {advice}, or check "
        f"{suspect}{doubt}",
        [finding.node for finding in clash],
    )


def _smallest(everything: Subset, clashes: Callable[[Subset], bool]) -> Subset:
    """Return the smallest conflict found, as positions of findings.

    Any other conflict lacks some member of the one found, so the search is repeated without each member in turn.
    """
    best, pending, searches = everything, deque([everything]), 0
    while pending and len(best) > 1 and searches < MOST_SEARCHES:
        within = pending.popleft()
        if searches and not clashes(within):
            continue
        searches += 1
        found = _irreducible((), within, clashes)
        best = min(best, found, key=len)
        pending.extend(tuple(i for i in within if i != member) for member in found)
    return best


def _irreducible(base: Subset, candidates: Subset, clashes: Callable[[Subset], bool]) -> Subset:
    """Return the candidates that the base needs in order to clash (Junker's QuickXplain)."""
    if base and clashes(tuple(sorted(base))):
        return ()
    if len(candidates) == 1:
        return candidates
    first, second = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
    from_second = _irreducible(base + first, second, clashes)
    return _irreducible(base + from_second, first, clashes) + from_second


def refuse_closed_options(network: Network, findings: Findings) -> None:
    """Raise if an option is chosen although the findings settle that it is not available, or leave that open."""
    states = {finding.variable: finding.state for finding in findings if finding.state is not None}
    for decision, conditions in network.conditions.options.items():
        condition = conditions.get(states.get(decision, -1))
        if condition and condition.nodes.keys() <= states.keys() and not condition.at(states):
            node = network.nodes[decision]
            raise ImpossibleEvidenceError(
                f"{node.name} = {node.states[states[decision]]} is available only if {condition.formula}, which does "
                "not hold here.",
                [network.nodes[variable].name for variable in (*condition.nodes, decision)],
            )
        if condition and (unknown := _observed_before(network, decision).intersection(condition.nodes) - states.keys()):
            weights = {v: np.ones(len(condition.nodes[v])) for v in unknown}
            weights |= {each.variable: each.weights for each in findings if each.variable in unknown}
            possible = dict(zip(weights, np.ix_(*map(np.flatnonzero, weights.values())), strict=True))
            if not condition.at(states | possible).all():
                node, names = network.nodes[decision], listing(network.nodes[v].name for v in sorted(unknown))
                raise EvidenceError(
                    f"{node.name} = {node.states[states[decision]]} is available only if {condition.formula}, so it "
                    f"can be evidence only beside what was seen of {names}."
                )


def _observed_before(network: Network, decision: int) -> set[int]:
    """Return the chance nodes that a decision, or one that leads to it, observes."""
    earlier = set(network.decisions).intersection(reachable([decision], network.parents))
    return {seen for each in earlier for seen in network.parents[each]}.difference(network.decisions)
