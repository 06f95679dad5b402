"""The narrow interface that analyses are written against.

A *variable* is a node's position in the network, and a `Scope` is a tuple of them. An axis called `states` runs over
the states of all nodes, one node after another: `Factors.span(variable)` is a node's slice of it. *Targets* are the
variables whose marginals are wanted. *Given* variables are not summed out, and have an axis each in the result.

Every table entry and weight is at most 1, so all that underflow can take from a sum of their products is
about 1e-323 for each operation. A total above `SAFE_TOTAL` is therefore accurate, whatever happened on the
way to it, and an engine needs no rescaling: it only has to distrust totals below that.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from beliefnet.inference.factors import Factors, Scope
from beliefnet.inference.limits import check_memory
from beliefnet.model.errors import ImpossibleEvidenceError
from beliefnet.model.findings import Finding
from beliefnet.model.network import Network
from beliefnet.model.tables import Array

SAFE_TOTAL = 1e-200
Findings = Sequence[Finding]
Report = Callable[[int], None] | None  # is told how many cases are done


class ZeroProbabilityError(ImpossibleEvidenceError):
    """An engine's bare report of impossible evidence. Analyses go on to name the findings that clash."""

    def __init__(self, message: str = "The evidence is impossible.") -> None:
        super().__init__(message)


class Column(NamedTuple):
    """The evidence on one node in each of many cases."""

    readings: Sequence[Finding | None]  # the different findings that occur; None is unobserved
    codes: NDArray[np.integer[Any]]  # for each case, its index in `readings`

    def filled(self) -> NDArray[np.bool_]:
        """Return whether each case has a finding, with shape (cases,)."""
        return np.array([finding is not None for finding in self.readings]).take(self.codes)

    def weights(self, size: int) -> Array:
        """Return the likelihoods of a node with `size` states, with shape (size, readings). Unobserved is all ones."""
        return np.array([f.weights if f else np.ones(size) for f in self.readings]).T.copy()

    def states(self) -> NDArray[np.int64]:
        """Return the state seen in each case, or -1 where none is seen for certain."""
        seen = [-1 if finding is None or finding.state is None else finding.state for finding in self.readings]
        return np.array(seen, dtype=np.int64).take(self.codes)


def supposing(findings: Findings, variable: int, weights: Array) -> list[Finding]:
    """Return the findings with a further likelihood multiplied in on one variable, which may be a utility node's."""
    for finding in findings:
        if finding.variable == variable:
            weights = weights * finding.weights
    return [*(finding for finding in findings if finding.variable != variable), supposition(variable, weights)]


def supposition(variable: int, weights: Array) -> Finding:
    """Return a likelihood finding for an analysis's own use. Unlike a user's, it may rule out every state."""
    (possible,) = weights.nonzero()
    state = int(possible[0]) if len(possible) == 1 and weights[possible[0]] == 1 else None
    return Finding("", variable, "likelihood", None, weights, state, "")


def each_case(columns: Mapping[int, Column], count: int) -> Iterator[list[Finding]]:
    """Yield the findings of each case of a batch."""
    readings = [map(column.readings.__getitem__, column.codes.tolist()) for column in columns.values()]
    for _, *findings in zip(range(count), *readings, strict=True):
        yield [finding for finding in findings if finding]


def logarithm(values: Array) -> Array:
    """Return natural logarithms, with minus infinity for 0 and no warning."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(values))


class Joint(NamedTuple):
    """What `Engine.joint` returns. `probabilities` has shape (*given), and `with_states` (states, *given)."""

    probabilities: Array  # P(given | evidence), with an axis for each given variable
    with_states: Array  # P(state, given | evidence), with a first axis for all nodes' states end to end
    log_probability: float


class Engine(ABC):
    """Exact inference on one network. Every finding counts as a likelihood.

    A new engine implements `_weigh` and `derivatives`. The other methods are built on those, and may be overridden for
    speed. `visible` are the variables that have beliefs: all nodes but the utility nodes.
    """

    def __init__(self, network: Network, factors: Factors | None = None) -> None:
        self.factors = factors or network.derived(Factors)
        unseen = {*network.utilities, *network.hidden, *network.parts_of_formulas}
        self.visible: Scope = tuple(v for v in range(len(network)) if v not in unseen)
        self.decisions = frozenset(network.decisions)

    def with_draws(self, network: Network, tables: Mapping[int, Array], count: int) -> tuple["Engine", int]:
        """Return a new engine on `Factors.with_draws`, and the variable that picks the draw."""
        return type(self)(network, self.factors.with_draws(network, tables, count)), len(self.factors.sizes)

    @abstractmethod
    def _weigh(self, findings: Findings, targets: Scope, given: Scope) -> tuple[Array, Array, float]:
        """Return P(given, evidence), P(state, given, evidence), and the log of a factor divided out of both.

        Their shapes are (*given) and (states, *given). The second has no rows if there are no targets, and the rows of
        other nodes than the targets are either right or NaN. Raises ZeroProbabilityError.
        """

    @abstractmethod
    def derivatives(self, findings: Findings) -> tuple[float, dict[int, Array]]:
        """Return log P(evidence), and by variable the log of its derivative by each entry of that variable's table.

        Only the findings' variables and their ancestors are included. A decision counts as a uniform chance node here.
        Impossible evidence has derivatives too, and does not raise.
        """

    def marginals(self, findings: Findings, targets: Scope) -> tuple[Array, float]:
        """Return the targets' posterior marginals, in a vector of shape (states,), and log P(evidence)."""
        total, weights, log_scale = self._weigh(findings, targets, ())
        if targets:
            owners = self.factors.owners
            weights /= np.bincount(owners, weights)[owners]  # by node, so that certainty is exactly 1
        return weights, self._log_probability(findings, math.log(total) + log_scale)

    def joint(self, findings: Findings, given: Scope, targets: Scope = ()) -> Joint:
        """Return the joint posterior of the given variables, alone and with each state of each other target."""
        rows = self.factors.offsets[-1] + 1 if targets else 1
        check_memory(16 * rows * math.prod(self.factors.sizes[v] for v in given), "Ask about fewer nodes at once")
        totals, weights, log_scale = self._weigh(findings, targets, given)
        total = totals.sum()
        return Joint(totals / total, weights / total, self._log_probability(findings, math.log(total) + log_scale))

    def log_probability(self, findings: Findings) -> float:
        """Return log P(evidence), which is minus infinity if the evidence is impossible."""
        try:
            return self.marginals(findings, ())[1]
        except ZeroProbabilityError:
            return -math.inf

    def cases(
        self, columns: Mapping[int, Column], count: int, targets: Scope, report: Report = None
    ) -> tuple[Array, Array]:
        """Return each case's marginals, with shape (the targets' states, cases), and its log P, with shape (cases,).

        An impossible case has NaN and minus infinity.
        """
        rows = self.factors.rows(targets)
        beliefs, logs = np.full((len(rows), count), np.nan), np.full(count, -np.inf)
        for case, findings in enumerate(each_case(columns, count)):
            try:
                found, logs[case] = self.marginals(findings, targets)
                beliefs[:, case] = found[rows]
            except ZeroProbabilityError:
                pass
            if report:
                report(case + 1)
        return beliefs, logs

    def case_beliefs(
        self, columns: Mapping[int, Column], count: int, targets: Scope, report: Report = None
    ) -> tuple[Array, NDArray[np.bool_]]:
        """Answer as `cases` does, but say of each case only whether it is possible, which can be much quicker."""
        beliefs, logs = self.cases(columns, count, targets, report)
        return beliefs, logs > -np.inf

    def retractions(self, columns: Mapping[int, Column], count: int, targets: Scope) -> tuple[Array, Array]:
        """Return log P(state, the findings on other nodes) and each case's log P, with the shapes of `cases`.

        This gives the effect of withdrawing each finding in turn (Cowell and Dawid's fast retraction). A decision
        counts as
        a uniform chance node. Impossible cases have minus infinity, and do not raise.
        """
        rows = self.factors.rows(targets)
        logs, totals = np.empty((len(rows), count)), np.empty(count)
        for case, findings in enumerate(each_case(columns, count)):
            found = {finding.variable for finding in findings}
            by_state, totals[case] = self._log_weights(findings, tuple(v for v in targets if v not in found))
            for variable in found.intersection(targets):
                span, others = self.factors.span(variable), [f for f in findings if f.variable != variable]
                by_state[span] = self._log_weights(others, (variable,))[0][span]
            logs[:, case] = by_state[rows]
        return logs, totals

    def _log_weights(self, findings: Findings, targets: Scope) -> tuple[Array, float]:
        """Return log P(state, evidence), with shape (states,), and log P(evidence). It never raises for a zero."""
        by_state = np.full(self.factors.offsets[-1], -np.inf)
        try:
            total, weights, log_scale = self._weigh(findings, targets, ())
        except ZeroProbabilityError:
            return by_state, -math.inf
        return logarithm(weights) + log_scale if targets else by_state, math.log(total) + log_scale

    def most_probable(self, findings: Findings, chosen: Scope) -> tuple[list[int], float]:
        """Return the marginal MAP state of each chosen variable, and the log posterior probability of them together."""
        entries = math.prod(self.factors.sizes[variable] for variable in chosen)
        check_memory(16 * entries, "This engine lists every combination of states: try the compiled one")
        joint = self.joint(findings, chosen).probabilities
        best = np.unravel_index(joint.argmax(), joint.shape)
        return [int(state) for state in best], math.log(joint[best])

    def _log_probability(self, findings: Findings, log_total: float) -> float:
        if self.decisions:  # an option that was taken is a premise, not a lucky draw
            log_total += sum(math.log(len(f.weights)) for f in findings if f.variable in self.decisions)
        return log_total if findings and log_total < 0 else 0.0
