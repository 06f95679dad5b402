"""The odds of a hypothesis under any subset of the findings, and the weights of evidence that follow (Good 1950).

A *context* is a subset of the findings. A hypothesis has two *sides*: 0 is that it is true, and 1 is what it is
weighed against. The odds come from log P(side, context) of both, so they are accurate however extreme. A finding's
*weight* is its log likelihood ratio. Logarithms are natural, and infinite for certainty.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from beliefnet.analysis.d_separation import ActiveTrails
from beliefnet.analysis.evidence.jeffreys_rule import fit_beliefs
from beliefnet.analysis.evidence.query import Query
from beliefnet.inference.engine import SAFE_TOTAL, Column, logarithm, supposition
from beliefnet.inference.factors import Scope
from beliefnet.model.findings import Finding
from beliefnet.model.tables import Array

Context = frozenset[int]  # a subset of the findings, by their positions

NO_FINDINGS: Context = frozenset()
NOTICEABLE = 0.2 * math.log(10) / 10  # 0.2 decibels
ROUNDING = 1e-10
MOST_NAMED, LEAST_SHARE_NAMED = 2, 1 / 5  # findings of each sign, but for ties; and of the weightiest one's weight
CERTAINTY = 1e9  # stands for an infinite weight, where weights are compared


@dataclass(frozen=True)
class Hypothesis:
    """The claim that a node is in any of some states.

    Attributes
    ----------
    node : str
        The node's name.
    states : tuple of str
        The states that make the claim true.
    state : str
        Those states, joined by "or".
    against : str or None
        The one state that it is weighed against, or None for all the others.

    Examples
    --------
    >>> import beliefnet as bn
    >>> str(bn.explain(bn.load("oil_wildcatter"), "Oil", "soaking", against="dry").hypothesis)
    'Oil = soaking rather than dry'
    """

    node: str
    states: tuple[str, ...]
    against: str | None = None

    @property
    def state(self) -> str:
        return " or ".join(self.states)

    def __str__(self) -> str:
        return f"{self.node} = {self.state}" + (f" rather than {self.against}" if self.against else "")


class Retraction(NamedTuple):
    """Log probabilities in one context, from which the effect of withdrawing any one finding can be read.

    Below, `states` runs over all nodes' states, as `Factors.span` lays them out.

    Attributes
    ----------
    totals : array of shape (hypotheses, 2)
        log P(side, findings).
    others : array of shape (hypotheses, 2, states)
        log P(side, state, the findings on other nodes). NaN for nodes that were not asked for.
    own : array of shape (states,)
        The log likelihood that each node's own finding gives its states.
    """

    totals: Array
    others: Array
    own: Array

    @property
    def joint(self) -> Array:
        """log P(side, state, all the findings), with shape (hypotheses, 2, states)."""
        return self.others + self.own


def log_odds(totals: Array) -> Array:
    """Turn log probabilities of shape (hypotheses, 2, …) into log odds (hypotheses, …); NaN if neither side can be."""
    with np.errstate(invalid="ignore"):
        return np.asarray(totals[:, 0] - totals[:, 1])


def weight(before: Any, after: Any) -> Any:
    """Return the change between log odds: none if the first are already certain, or if it is only rounding."""
    with np.errstate(invalid="ignore"):
        change = np.subtract(after, before)
        return np.where(np.isinf(before) | (np.abs(change) < ROUNDING), 0.0, change)[()]


def finite_weight(before: Any, after: Any) -> Any:
    """Return `weight`, with ±CERTAINTY for an infinite one, so that weights can be subtracted and compared."""
    return np.minimum(np.maximum(weight(before, after), -CERTAINTY), CERTAINTY)


class OddsCalculator:
    """Gives the odds of some hypotheses under any subset of a query's findings, many subsets to a batch.

    Options taken at decisions hold throughout. They are in `options`, and not among the `findings` that contexts index.
    """

    def __init__(self, query: Query, hypotheses: Sequence[Hypothesis]) -> None:
        self.network, self.engine = network, engine = query.network, query.engine
        self.table_sources = query.source.table_sources
        self.options = [finding for finding in query.findings if finding.variable in engine.decisions]
        self.findings = [finding for finding in query.findings if finding.variable not in engine.decisions]
        self.everything = frozenset(range(len(self.findings)))
        self.set_beliefs = frozenset(i for i, finding in enumerate(self.findings) if finding.kind == "belief")
        self.variables = [network.index[hypothesis.node] for hypothesis in hypotheses]
        self._sides = [_sides(network[hypothesis.node].states, hypothesis) for hypothesis in hypotheses]
        self._totals: dict[Context, Array] = {}

    def in_context(self, context: Iterable[int]) -> list[Finding]:
        """Return the findings at these positions, in order."""
        return [self.findings[position] for position in sorted(context)]

    def totals(self, contexts: Sequence[Context]) -> Array:
        """Return log P(side, context), with shape (hypotheses, 2, contexts). Results are remembered."""
        if unknown := [context for context in dict.fromkeys(contexts) if context not in self._totals]:
            self._weigh(unknown)
        return np.stack([self._totals[context] for context in contexts], axis=-1)

    def _weigh(self, contexts: Sequence[Context]) -> None:
        """Compute and remember the totals of these contexts.

        One run for each context gives both sides. If a side is so unlikely that it may have underflowed, `retract` does
        the context again with each side entered as evidence.
        """
        columns, targets = self._columns(contexts), tuple(dict.fromkeys(self.variables))
        logs = np.zeros((self.engine.factors.offsets[-1], len(contexts)))
        logs[self.engine.factors.rows(targets)] = self.engine.retractions(columns, len(contexts), targets)[0]
        logs += self._own_logs(columns, targets, len(contexts)).T
        by_state = (logs[self.engine.factors.span(variable)] for variable in self.variables)
        sides = (logarithm(each)[..., None] for each in self._sides)
        totals = np.array([np.logaddexp.reduce(own + each, axis=1) for own, each in zip(by_state, sides, strict=True)])
        self._totals.update(zip(contexts, np.moveaxis(totals, -1, 0), strict=True))
        if doubtful := np.flatnonzero(totals.min(axis=(0, 1)) < math.log(SAFE_TOTAL)).tolist():
            self.retract([contexts[number] for number in doubtful], ())

    def _own_logs(self, columns: dict[int, Column], nodes: Scope, count: int) -> Array:
        """Return the log likelihoods of the findings on these nodes, with shape (contexts, all nodes' states)."""
        factors = self.engine.factors
        logs = np.zeros((count, factors.offsets[-1]))
        for variable in columns.keys() & nodes:
            column = columns[variable]
            logs[:, factors.span(variable)] = logarithm(column.weights(factors.sizes[variable])).T[column.codes]
        return logs

    def retract(self, contexts: Sequence[Context], nodes: Collection[int]) -> list[Retraction]:
        """Return each context's `Retraction`, with the states of these nodes filled in."""
        distinct, targets, factors = list(dict.fromkeys(contexts)), tuple(sorted(nodes)), self.engine.factors
        columns = self._columns(distinct)
        shape = (len(distinct), len(self._sides), 2)
        by_state, totals = self._retractions(self._by_side(columns, shape), math.prod(shape), targets)
        others, own = np.full((*shape, factors.offsets[-1]), np.nan), self._own_logs(columns, targets, len(distinct))
        others[..., factors.rows(targets)] = by_state.T.reshape(*shape, -1)
        for number, variable in enumerate(self.variables):
            if variable in nodes:  # withdrawing a finding on this node must not withdraw the side with it
                others[:, number, :, factors.span(variable)] += logarithm(self._sides[number])
        self._totals.update(zip(distinct, totals.reshape(shape), strict=True))
        found = dict(zip(distinct, map(Retraction, totals.reshape(shape), others, own), strict=True))
        return [found[context] for context in contexts]

    def _retractions(self, columns: dict[int, Column], count: int, targets: Scope) -> tuple[Array, Array]:
        """A compiled circuit has no rows for the nodes that are never shown, such as the hidden draw.

        Those have no findings to withdraw, so their rows follow from their beliefs.
        """
        by_state, totals = self.engine.retractions(columns, count, targets)
        if (missing := np.isnan(by_state[:, 0])).any():
            unseen = tuple(
                dict.fromkeys(np.repeat(targets, np.take(self.engine.factors.sizes, targets))[missing].tolist())
            )
            by_state[missing] = logarithm(np.nan_to_num(self.engine.cases(columns, count, unseen)[0])) + totals
        return by_state, totals

    def _columns(self, contexts: Sequence[Context]) -> dict[int, Column]:
        """Return the contexts as a batch of cases for the engine. A set belief is refitted in each context."""
        present = np.zeros((len(contexts), len(self.findings)), dtype=np.int32)
        readings: list[list[Finding | None]] = [[None, finding] for finding in self.findings]
        for number, context in enumerate(contexts):
            present[number, list(context)] = 1
            if context & self.set_beliefs:
                fitted = fit_beliefs(self.engine, [*self.in_context(context), *self.options])
                for position, finding in zip(sorted(context), fitted, strict=False):
                    if position in self.set_beliefs:
                        present[number, position] = len(readings[position])
                        readings[position].append(finding)
        columns = {option.variable: Column([option], np.zeros(len(contexts), np.int32)) for option in self.options}
        for position in np.flatnonzero(present.any(axis=0)).tolist():
            columns[self.findings[position].variable] = Column(readings[position], present[:, position])
        return columns

    def _by_side(self, columns: dict[int, Column], shape: tuple[int, int, int]) -> dict[int, Column]:
        """Expand a batch to a case for each cell of `shape`, (contexts, hypotheses, 2), with that side as evidence."""
        repeats = shape[1] * shape[2]
        cases = {variable: Column(each.readings, each.codes.repeat(repeats)) for variable, each in columns.items()}
        for variable in set(self.variables):
            own = columns.get(variable, Column([None], np.zeros(shape[0], np.int32)))
            readings, codes = list(own.readings), own.codes.repeat(repeats).reshape(shape)
            for number in (number for number, each in enumerate(self.variables) if each == variable):
                for side, states in enumerate(self._sides[number]):
                    codes[:, number, side] += len(readings)
                    readings += [supposition(variable, states * (f.weights if f else 1)) for f in own.readings]
            cases[variable] = Column(readings, codes.ravel())
        return cases

    def without_each(self, context: Context, retraction: Retraction) -> Array:
        """Return the log odds with each finding withdrawn in turn, with shape (hypotheses, findings of the context)."""
        positions = sorted(context)
        if context & self.set_beliefs:  # which have to be fitted afresh
            return log_odds(self.totals([context - {position} for position in positions]))
        return log_odds(self._by_finding(retraction.others, positions))

    def alone(self) -> Array:
        """Return each finding's weight as the only one, with shape (hypotheses, findings)."""
        if not self.findings:
            return np.zeros((len(self.variables), 0))
        positions = range(len(self.findings))
        if self.set_beliefs:
            after = self.totals([frozenset([position]) for position in positions])
        else:
            nodes = tuple(finding.variable for finding in self.findings)
            (prior,) = self.retract([NO_FINDINGS], nodes)
            after = self._by_finding(
                prior.others + self._own_logs(self._columns([self.everything]), nodes, 1), positions
            )
            self._totals.update((frozenset([position]), after[..., position]) for position in positions)
        return np.asarray(weight(log_odds(self.totals([NO_FINDINGS])), log_odds(after)))

    def last(self, retraction: Retraction | None = None) -> Array:
        """Return each finding's weight given all the rest, with shape (hypotheses, findings); NaN if d-separated."""
        trails, variables = ActiveTrails(self.network, self.findings), [finding.variable for finding in self.findings]
        connected = {variable: trails.connected([variable]) for variable in set(self.variables)}
        bears = np.array([[each in connected[variable] for each in variables] for variable in self.variables])
        if not bears.any():
            return np.full(bears.shape, np.nan)
        nodes = set().union(*connected.values()).intersection(variables)
        retraction = retraction or self.retract([self.everything], nodes)[0]
        without = self.without_each(self.everything, retraction)
        return np.where(bears, weight(without, log_odds(retraction.totals)[:, None]), np.nan)

    def _by_finding(self, logs: Array, positions: Iterable[int]) -> Array:
        """Sum log probabilities over the states of each finding's node: (…, all nodes' states) to (…, positions)."""
        with np.errstate(invalid="ignore"):
            by_node = np.logaddexp.reduceat(logs, self.engine.factors.offsets[:-1], axis=-1)
        return np.asarray(by_node[..., [self.findings[position].variable for position in positions]])


def _sides(states: Sequence[str], hypothesis: Hypothesis) -> Array:
    """Return a 0/1 array of shape (2, states): the states that make the hypothesis true, and its alternatives."""
    favoured = [state in hypothesis.states for state in states]
    opposed = [state not in hypothesis.states and hypothesis.against in (None, state) for state in states]
    return np.array([favoured, opposed], dtype=float)


def weightiest(alone: Sequence[float], last: Sequence[float], names: Sequence[str]) -> tuple[list[int], list[int]]:
    """Return the positions of the findings that count most for a hypothesis, and most against it.

    They go by the mean of their weights taken first and last, and ties by name, so that order does not matter.
    A finding that ties with one that is named is named too. One that the others screen off is left out.
    """
    means = [0.0 if math.isnan(late) else (early + late) / 2 for early, late in zip(alone, last, strict=True)]
    ranked = sorted(range(len(names)), key=lambda each: (-float(f"{abs(means[each]):.9g}"), names[each]))
    least = max(NOTICEABLE, LEAST_SHARE_NAMED * max(map(abs, means), default=0))

    def leading(sign: int) -> list[int]:
        side = [each for each in ranked if sign * means[each] >= least]
        ties = (each for each in side[MOST_NAMED:] if math.isclose(means[each], means[side[MOST_NAMED - 1]]))
        return [*side[:MOST_NAMED], *ties]

    return leading(1), leading(-1)
