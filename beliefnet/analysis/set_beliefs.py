"""Jeffrey's rule: replacing each set belief by the likelihood that brings it about, given the other findings.

Several hold at once, so their order does not matter. Proportional fitting finds the likelihoods, helped by
Newton's method where the nodes are so tightly linked that it would crawl.
"""

import math
from dataclasses import replace

import numpy as np

from beliefnet.inference.engine import Engine, Findings
from beliefnet.model.errors import ImpossibleEvidenceError, QuestionError, TooLargeError
from beliefnet.model.findings import Finding
from beliefnet.model.names import listing
from beliefnet.model.tables import Array, frozen

MOST_COMBINATIONS = 2**20
PLAIN_ROUNDS, MOST_ROUNDS = 20, 150


def fit_beliefs(engine: Engine, findings: Findings) -> list[Finding]:
    wanted = [finding for finding in findings if finding.kind == "belief"]
    if not wanted:
        return list(findings)
    names, sizes = [finding.node for finding in wanted], [len(finding.weights) for finding in wanted]
    if math.prod(sizes) > MOST_COMBINATIONS:
        raise TooLargeError(f"{len(wanted)} set beliefs are too many to fit at once. Enter some as likelihoods.")
    # A belief of zero rules its state out; what is left to fit is how the other states share the rest.
    supports = [replace(f, weights=np.sign(f.typed.belief)) if f in wanted else f for f in findings]
    joint = engine.joint(supports, tuple(finding.variable for finding in wanted)).probabilities
    aims, starts = np.concatenate([finding.typed.belief for finding in wanted]), np.cumsum([0, *sizes])
    cells = np.argwhere(joint > 1e-150)
    states = cells + starts[:-1]  # of each cell, among all the nodes' states end to end
    if len(lost := np.setdiff1d(np.flatnonzero(aims), states)):
        finding = wanted[np.searchsorted(starts, lost[0], side="right") - 1]
        raise ImpossibleEvidenceError(
            f"{finding} cannot hold: the network and the other evidence rule out a state that it allows.",
            [finding.node],
        )
    logs = _solve(np.log(joint[tuple(cells.T)]), states, aims)
    if logs is None:
        raise ImpossibleEvidenceError(f"The beliefs set for {listing(names)} cannot all hold in this network.", names)
    parts = np.split(np.where(aims > 0, logs, -np.inf), starts[1:-1])
    weights = {finding: frozen(np.exp(part - part.max())) for finding, part in zip(wanted, parts, strict=True)}
    return [replace(f, weights=weights[f]) if f in weights else f for f in findings]


def _solve(log_chances: Array, states: np.ndarray, aims: Array) -> Array | None:
    """Return a log weight for each state, under which the cells' chances have these margins."""
    logs = np.zeros(len(aims))
    by_node = [(column, np.unique(column)) for column in states.T]

    def shares() -> Array:
        tilted = log_chances + logs[states].sum(axis=1)
        weights = np.exp(tilted - tilted.max())
        return np.asarray(weights / weights.sum())

    for number in range(MOST_ROUNDS):
        worst = 0.0
        for column, own in by_node:
            step = np.log(aims[own] / np.maximum(np.bincount(column, shares())[own], 1e-300))
            logs[own] += step
            worst = max(worst, np.abs(step).max())
        if worst < 1e-12:
            return logs
        if number >= PLAIN_ROUNDS:
            members, chances = np.zeros((len(states), len(aims))), shares()
            np.put_along_axis(members, states, 1, axis=1)
            margins = chances @ members
            covariance = (members.T * chances) @ members - np.outer(margins, margins)
            step = np.linalg.lstsq(covariance, aims - margins, rcond=1e-14)[0]
            logs += step / max(1, np.abs(step).max())
    return None


def refuse_set_beliefs(findings: Findings, at_each: str) -> None:
    if any(finding.kind == "belief" for finding in findings):
        raise QuestionError(f"A set belief would have to be refitted at each {at_each}. Enter it as a likelihood.")
