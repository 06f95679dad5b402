"""Jeffrey's rule for soft evidence: replacing each set belief by the likelihood that brings it about.

Several set beliefs hold at once, given the other findings, so their order does not matter. The log likelihoods
maximise a concave function. Iterative proportional fitting (IPFP) climbs it, helped by Newton's method and longer
steps where the nodes are so tightly linked that it would crawl.
"""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from beliefnet.inference.compiled.single import log_joint_once
from beliefnet.inference.engine import Engine, Findings, logarithm, supposing
from beliefnet.model.errors import ImpossibleEvidenceError, PrecisionError, QuestionError, TooLargeError
from beliefnet.model.findings import Finding, SetBeliefInGroups
from beliefnet.model.names import listing
from beliefnet.model.tables import Array, frozen

MOST_SET_BELIEFS = 50
MOST_TABULATED = 4096  # combinations of states; with more, each step asks the engine
MOST_STATES_FOR_NEWTON = 200
PLAIN_ROUNDS, MOST_ROUNDS = 8, 60
SAFE_BELIEF = 1e-100  # a smaller one may have lost digits to underflow
WIDEST_LIKELIHOOD = 700.0  # in logarithms: what a float can hold
WIDEST_SEARCHED = 1e5


def fit_beliefs(engine: Engine, findings: Findings) -> list[Finding]:
    """Return the findings, with each set belief's weights replaced by the likelihood that makes it hold."""
    wanted = [finding for finding in findings if finding.kind == "belief"]
    if not wanted:
        return list(findings)
    if len(wanted) > MOST_SET_BELIEFS:
        raise TooLargeError(
            f"{len(wanted)} set beliefs are past the limit of {MOST_SET_BELIEFS}. Enter some as likelihoods."
        )
    # A belief of zero rules its state out; what is left to fit is how the other states share the rest.
    supports = _weighted(findings, {finding.variable: np.sign(finding.typed.belief) for finding in wanted})
    is_small = len(wanted) == 1 or math.prod(len(finding.weights) for finding in wanted) <= MOST_TABULATED
    return _weighted(findings, (_Tabulated if is_small else _Propagated)(engine, supports).likelihoods())


def _groups(finding: Finding) -> np.ndarray:
    """Return, for each state of a set belief's node, the share of that belief to which it counts."""
    typed = finding.typed
    return np.array(typed.groups) if isinstance(typed, SetBeliefInGroups) else np.arange(len(typed.belief))


def _weighted(findings: Findings, likelihoods: Mapping[int, Array]) -> list[Finding]:
    return [
        replace(f, weights=frozen(likelihoods[f.variable][_groups(f)])) if f.kind == "belief" else f for f in findings
    ]


class _Fit(ABC):
    """The search for the likelihoods. Subclasses say how the beliefs under trial likelihoods are computed.

    `logs` (trial log likelihoods), `aims` (the beliefs asked for) and `allowed` are flat vectors over the states of all
    the nodes with a set belief. `spans` has each node's slice of them.
    """

    widest: float  # the range of one node's logs that can be tried

    def __init__(self, engine: Engine, findings: Findings) -> None:
        self.engine, self.findings = engine, findings
        self.wanted = [finding for finding in findings if finding.kind == "belief"]
        self.variables = tuple(finding.variable for finding in self.wanted)
        self.aims = np.concatenate([finding.typed.belief for finding in self.wanted])
        ends = [0, *itertools.accumulate(len(finding.typed.belief) for finding in self.wanted)]
        self.spans = list(itertools.starmap(slice, itertools.pairwise(ends)))
        self.allowed = self.aims > 0

    @abstractmethod
    def _weigh(self, logs: Array) -> tuple[Array, float]:
        """Return the log posterior of each state under these log likelihoods, and the log of their total weight."""

    def likelihoods(self) -> dict[int, Array]:
        start, names = np.where(self.allowed, 0.0, -np.inf), [finding.node for finding in self.wanted]
        lost = self.allowed & np.isneginf(self._weigh(start)[0])
        for finding, span in zip(self.wanted, self.spans, strict=True):
            if lost[span].any():
                raise ImpossibleEvidenceError(
                    f"{finding} cannot hold: the network and the other evidence rule out a state that it allows.",
                    [finding.node],
                )
        logs = self._solve(start)
        if logs is None and self.widest == WIDEST_SEARCHED:
            raise ImpossibleEvidenceError(
                f"The beliefs set for {listing(names)} cannot all hold in this network.", names
            )
        if logs is None:
            raise PrecisionError(
                f"No way was found to make the beliefs set for {listing(names)} all hold: they clash, or nearly do."
            )
        if self._width(logs) > WIDEST_LIKELIHOOD:
            raise PrecisionError(
                f"The belief set for {listing(names)} would need a likelihood ratio of over 1e300, which is past "
                "what can be computed. Withdraw some of the findings against it."
            )
        return {v: np.exp(logs[span] - logs[span].max()) for v, span in zip(self.variables, self.spans, strict=True)}

    def _width(self, logs: Array) -> float:
        """Return the largest log likelihood ratio between two states of one node."""
        return max(float(np.ptp(logs[span][self.allowed[span]])) for span in self.spans)

    def _solve(self, logs: Array) -> Array | None:
        """Return the log likelihoods at which all the beliefs hold, or None if the fitting does not converge."""
        for number in range(MOST_ROUNDS):
            before, worst = logs.copy(), 0.0
            for span in self.spans:
                own = np.flatnonzero(self.allowed[span]) + span.start
                step = np.log(self.aims[own]) - self._weigh(logs)[0][own]
                logs[own] += step
                worst = max(worst, np.abs(step).max())
                if self._width(logs) > self.widest:
                    return None
            if worst < 1e-12 * max(1, self._width(logs) / 10) or len(self.spans) == 1:
                return logs
            if number >= PLAIN_ROUNDS:
                logs = self._climb(logs, logs[self.allowed] - before[self.allowed])
                if self.allowed.sum() <= MOST_STATES_FOR_NEWTON:
                    logs = self._climb(logs, self._newton_step(logs))
        return None

    def _climb(self, logs: Array, step: Array) -> Array:
        """Search along a direction: take a step of at most 1, and double it for as long as the objective rises."""
        best, height = logs, self._height(logs) - 1e-13
        step = step / max(1, np.abs(step).max())
        while step.any():
            tried = logs.copy()
            tried[self.allowed] += step
            if self._width(tried) > self.widest or (reached := self._height(tried)) <= height:
                break
            best, height, step = tried, reached + 1e-13, 2 * step
        return best

    def _height(self, logs: Array) -> float:
        """Return the concave objective, whose gradient is the beliefs asked for less the present ones."""
        return float(self.aims[self.allowed] @ logs[self.allowed]) - self._weigh(logs)[1]

    def _newton_step(self, logs: Array) -> Array:
        """Return Newton's step. The Hessian is minus the covariance of the states, found by conditioning on each."""
        beliefs, rows = np.exp(self._weigh(logs)[0]), []
        for span in self.spans:
            for state in np.flatnonzero(self.allowed[span]) + span.start:
                supposed = logs.copy()
                supposed[span], supposed[state] = -np.inf, 0
                rows.append(beliefs[state] * (np.exp(self._weigh(supposed)[0]) - beliefs)[self.allowed])
        return np.asarray(np.linalg.lstsq(np.array(rows), (self.aims - beliefs)[self.allowed], rcond=1e-14)[0])


class _Tabulated(_Fit):
    """Computes the joint of the nodes once, in logarithms, and reweights it at each step."""

    widest = WIDEST_SEARCHED

    def __init__(self, engine: Engine, findings: Findings) -> None:
        super().__init__(engine, findings)
        joint, factors = engine.joint(findings, self.variables).probabilities, engine.factors
        weights = (finding.weights for finding in findings)
        if joint.min() < SAFE_BELIEF and factors.may_underflow(range(len(factors.sizes)), weights):
            logs = log_joint_once(factors, findings, self.variables)
        else:
            logs = logarithm(joint)
        cells = np.argwhere(logs > -np.inf)
        states = np.column_stack([_groups(finding)[own] for finding, own in zip(self.wanted, cells.T, strict=True)])
        self._logs, self._states = logs[tuple(cells.T)], states + [span.start for span in self.spans]

    def _weigh(self, logs: Array) -> tuple[Array, float]:
        tilted = self._logs + logs[self._states].sum(axis=1)
        total = float(np.logaddexp.reduce(tilted))
        margins = np.full(len(logs), -np.inf)
        np.logaddexp.at(margins, self._states, tilted[:, None])
        return margins - total, total


class _Propagated(_Fit):
    """Runs the engine at each step, for nodes whose joint is too large to hold."""

    widest = WIDEST_LIKELIHOOD

    def _weigh(self, logs: Array) -> tuple[Array, float]:
        engine, peaks = self.engine, [logs[span].max() for span in self.spans]
        weights = {
            v: np.exp(logs[span] - peak) for v, span, peak in zip(self.variables, self.spans, peaks, strict=True)
        }
        findings, margins = _weighted(self.findings, weights), np.empty(len(logs))
        beliefs, log_total = engine.marginals(findings, self.variables)
        for variable, groups, span in zip(self.variables, map(_groups, self.wanted), self.spans, strict=True):
            totals = np.bincount(groups, beliefs[engine.factors.span(variable)], len(logs[span]))
            margins[span] = logarithm(totals.astype(float))
            for state in np.flatnonzero((margins[span] < math.log(SAFE_BELIEF)) & (weights[variable] > 0)):
                alone = (groups == state).astype(float)
                margins[span.start + state] = engine.log_probability(supposing(findings, variable, alone)) - log_total
        return margins, log_total + sum(peaks)


def refuse_set_beliefs(findings: Findings, at_each: str) -> None:
    """Raise if there is a set belief, in an analysis that varies something. `at_each` names what it varies."""
    if any(finding.kind == "belief" for finding in findings):
        raise QuestionError(f"A set belief would have to be refitted at each {at_each}. Enter it as a likelihood.")
