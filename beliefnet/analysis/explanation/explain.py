"""`explain`: the weight of evidence of each finding, in order, with the reason for it.

D-separation says which findings cannot matter. `weights` gives the numbers for the others, `attribution` finds
which earlier findings changed a weight, `effects` names that change, and `paths` picks the trail to show.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from beliefnet.analysis.d_separation import ActiveTrails
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.explanation.attribution import Difference, attribute
from beliefnet.analysis.explanation.effects import Effect, Reason, context_matters, find_reasons
from beliefnet.analysis.explanation.ledger import FindingLikelihoods, Ledger, LedgerInputs, Step
from beliefnet.analysis.explanation.paths import carrying_trail, node_shares
from beliefnet.analysis.explanation.weights import (
    CERTAINTY,
    NO_FINDINGS,
    NOTICEABLE,
    ROUNDING,
    Context,
    Hypothesis,
    OddsCalculator,
    Retraction,
    log_odds,
    weight,
)
from beliefnet.analysis.progress import Progress, tracking
from beliefnet.inference.engine import ZeroProbabilityError, logarithm
from beliefnet.model.convert import NetworkLike
from beliefnet.model.errors import NetworkError, QuestionError, TooLargeError
from beliefnet.model.findings import Evidence
from beliefnet.model.graph import reachable
from beliefnet.model.nodes import chosen_states
from beliefnet.model.number_ranges import is_number_range, read_number_range
from beliefnet.model.odds import probability_from_log_odds

MOST_FINDINGS, MOST_SET_BELIEFS = 2000, 8
STEPS_AT_ONCE, STEPS_AT_ONCE_IF_LARGE, LARGE_TABLES = 250, 25, 50_000  # between reports of progress; and entries
PREFIXES_AT_ONCE = 50  # the findings before them are alike in every case, which lets the engine cut its tables down


def explain(
    network: NetworkLike,
    node: str,
    state: Any,
    evidence: Evidence | None = None,
    *,
    against: Any = None,
    do: Evidence | None = None,
    progress: Progress = True,
    engine: str = "compiled",
) -> Ledger:
    """Return the odds ledger: each finding's likelihood ratio (weight of evidence) for a hypothesis, and why.

    Each step compares the finding's weight given the earlier ones with its weight alone, and names any difference, such
    as explaining away or screening off (d-separation).

    Parameters
    ----------
    network : Network
        The network, or a pgmpy model.
    node : str
        The node that the hypothesis is about.
    state : str or list of str
        The hypothesis is that the node is in this state, or in any of these.
    evidence : mapping, optional
        Findings by node, of any kind. They are taken in this order.
    against : str, optional
        Weigh the hypothesis against this state alone, and not against all others.
    do : mapping, optional
        Interventions, as a state by node. Each node is cut from its causes (the do-operator).
    progress : bool or callable, default True
        Show a bar if the work takes over a second; or a function to call with the findings done and their total.
    engine : {"compiled", "pgmpy"}, default "compiled"
        Which exact engine answers.

    Returns
    -------
    Ledger

    Raises
    ------
    QuestionError
        If the node is not a chance node with a belief, or the hypothesis has no odds.
    ImpossibleEvidenceError
        If the evidence has probability zero.
    UnknownNameError
        If a node or state is not in the network.
    TooLargeError
        If there are more than 2,000 findings or 8 set beliefs, or the memory limit would be passed.

    Examples
    --------
    >>> import beliefnet as bn
    >>> ledger = bn.explain(bn.load("sprinkler"), "Sprinkler", "yes", {"WetGrass": "yes", "Rain": "yes"})
    >>> [(step.effect, step.because_of, round(step.belief, 4)) for step in ledger.steps]
    [('direct', (), 0.3309), ('explains_away', ('WetGrass',), 0.1078)]
    """
    state = state[0] if isinstance(state, list) and len(state) == 1 else state
    asked = {node: state} if isinstance(state, str) and is_number_range(state) else None
    with Query(network, evidence, engine, do, asked=asked) as query:
        if len(query.findings) > MOST_FINDINGS:
            raise TooLargeError(
                f"A ledger takes up to {MOST_FINDINGS:,} findings, and there are {len(query.findings):,}. "
                "Beliefs can be given for any number."
            )
        if (count := sum(finding.kind == "belief" for finding in query.findings)) > MOST_SET_BELIEFS:
            raise TooLargeError(
                f"A ledger refits set beliefs at every step, so it takes up to {MOST_SET_BELIEFS}, and there are "
                f"{count}. Enter some as likelihoods."
            )
        explainer = _Explainer(query, read_hypothesis(query, node, state, against))
        with tracking(progress, len(explainer.findings), "findings") as report:
            return explainer.ledger(report)


def read_hypothesis(query: Query, node: Any, state: Any, against: Any = None) -> Hypothesis:
    """Check a hypothesis as the user gave it, and spell its names as the network does."""
    network, variable = query.network, query.variable(node)
    name, states = network.nodes[variable].name, network.state_index[variable]
    if variable in network.decisions:
        raise QuestionError(f"{name} is a decision, so it cannot be a hypothesis.")
    try:
        if query.cutting and name in query.cutting.grids and name in query.declared and against is None:
            own = query.declared.state_index[variable]
            if own.state_values and not (isinstance(state, str) and is_number_range(state) and not own.knows(state)):
                places = [own[each] for each in chosen_states(state, own.names)]
                state = [
                    s for s, place in zip(states, query.cutting.declared_states(name), strict=True) if place in places
                ]
        if states.state_values and isinstance(state, str) and not states.knows(state) and is_number_range(state):
            state = list(
                itertools.compress(states, read_number_range(state).weights(states.state_values, states.names))
            )
        if query.cutting and name in query.cutting.grids.keys() - query.cutting.fixed and not isinstance(state, list):
            raise NetworkError("it is a quantity, so a hypothesis is a bound or a range, such as '> 60'.")
        hypothesis = Hypothesis(
            name, chosen_states(state, states.names), None if against is None else states.match(against)
        )
    except NetworkError as error:
        raise QuestionError(f"{name}: {error}") from None
    if not hypothesis.states:
        raise QuestionError(f"Name at least one state of {name}.")
    if hypothesis.against in hypothesis.states:
        raise QuestionError(f"Weigh {name} = {hypothesis.against} against another state, not itself.")
    return hypothesis


def _finite(log_ratio: float) -> float:
    return max(-CERTAINTY, min(CERTAINTY, log_ratio))


class _RelevantPart(NamedTuple):
    """The earlier findings and the nodes that can bear on one finding's weight. The rest are d-separated from it."""

    context: Context
    nodes: set[int]  # that an open trail to the hypothesis could pass through


class _Explainer:
    """Builds one ledger: first each step's numbers, and then, a batch of steps at a time, their reasons and paths."""

    def __init__(self, query: Query, hypothesis: Hypothesis) -> None:
        self.query, self.network = query, query.network
        self.calculator = OddsCalculator(query, [hypothesis])
        # Beliefs are against all other states, even where the odds are against one.
        self.belief_calculator = (
            OddsCalculator(query, [replace(hypothesis, against=None)]) if hypothesis.against else self.calculator
        )
        self.findings, (self.target,) = self.calculator.findings, self.calculator.variables
        self.inputs = LedgerInputs(self.network, hypothesis, tuple(self.findings), self.calculator.table_sources)

    def ledger(self, report: Callable[[int], None]) -> Ledger:
        self.query.engine.marginals(self.query.findings, ())  # raises if the evidence is impossible
        (alone,) = self.calculator.alone()
        ((log_prior_odds, prior),) = self._odds_and_beliefs([NO_FINDINGS])
        unnamed, steps = self._steps(log_prior_odds, prior, alone), list[Step]()
        is_large = sum(table.size for table in self.query.engine.factors.tables) > LARGE_TABLES
        while some := list(itertools.islice(unnamed, STEPS_AT_ONCE_IF_LARGE if is_large else STEPS_AT_ONCE)):
            steps += self._with_reasons(some, alone)
            report(len(steps))
        given = (*(f"do({finding})" for finding in self.query.done), *map(str, self.calculator.options))
        return Ledger(self.inputs, given, prior, log_prior_odds, tuple(steps))

    def _steps(self, odds: float, belief: float, alone: np.ndarray) -> Iterator[Step]:
        """Yield each step with its numbers, from the prior log odds and belief. `alone` has each finding's own weight.

        A step whose reason is still to be found is provisionally "direct".
        """
        (last,) = self.calculator.last().tolist()
        separations, settled_by = enumerate(self._separations()), NO_FINDINGS
        while some := dict(itertools.islice(separations, PREFIXES_AT_ONCE)):
            may_move = math.isfinite(odds) or self.belief_calculator is not self.calculator
            moving = [position for position, separation in some.items() if may_move and not separation]
            reached = dict(zip(moving, self._odds_and_beliefs([frozenset(range(p + 1)) for p in moving]), strict=True))
            for position, separation in some.items():
                before, (after, belief) = odds, reached.get(position, (odds, belief))
                here, own = float(weight(before, after)), float(alone[position])
                odds = after if here else before
                if separation or (abs(here) < NOTICEABLE and not context_matters(own, here)):
                    reason = Reason(separation or "negligible")
                else:
                    reason = Reason("modified", settled_by) if math.isinf(before) else Reason("direct")
                if math.isinf(here):
                    settled_by = frozenset([position])
                yield Step(self.inputs, position, reason, here, own, last[position], before, odds, belief)

    def _odds_and_beliefs(self, contexts: list[Context]) -> list[tuple[float, float]]:
        """Return the log odds and the belief in each context."""
        if not contexts:
            return []
        odds, for_belief = (log_odds(each.totals(contexts))[0] for each in (self.calculator, self.belief_calculator))
        if np.isnan(for_belief).any():
            raise ZeroProbabilityError
        if np.isnan(odds).any():
            raise QuestionError(f"There are no odds for {self.inputs.hypothesis}: both states are ruled out.")
        return list(zip(odds.tolist(), map(probability_from_log_odds, for_belief.tolist()), strict=True))

    def _separations(self) -> Iterator[Effect | None]:
        """Say of each finding whether the ones before it leave it d-separated from the hypothesis, and how."""
        trails, connected = None, set[int]()
        connectable: set[int] = set()  # only grows, as findings open common effects
        for position, finding in enumerate(self.findings):
            if trails is None:  # a finding that is separated can neither open nor block a trail
                trails = ActiveTrails(self.network, self.findings[:position])
                connected = trails.connected([self.target])
            if finding.variable in connected:
                trails = trails if finding.variable != self.target and trails.unchanged_by(finding.variable) else None
                yield None
                continue
            if finding.variable not in connectable:
                connectable = ActiveTrails(self.network, self.findings[:position]).connectable([self.target])
            yield "screened_off" if finding.variable in connectable else "independent"

    def _relevant_part(self, earlier: Context, ends: list[int]) -> _RelevantPart:
        """Return what is d-connected to the `ends` (the hypothesis and a finding), given the earlier findings."""
        connected = ActiveTrails(self.network, self.calculator.in_context(earlier)).connected(ends)
        context = frozenset(position for position in earlier if self.findings[position].variable in connected)
        variables = [*ends, *(self.findings[position].variable for position in context)]
        return _RelevantPart(context, connected & reachable(variables, self.network.parents))

    def _with_reasons(self, steps: list[Step], alone: np.ndarray) -> list[Step]:
        """Return the steps, with a reason and a path for each that is provisionally "direct"."""
        weighty = {step.position: step for step in steps if step.effect == "direct"}
        if not weighty:
            return steps
        relevant = {
            p: self._relevant_part(frozenset(range(p)), [self.target, self.findings[p].variable]) for p in weighty
        }
        nodes = set().union(*(each.nodes for each in relevant.values()))
        contexts = [context for p, each in relevant.items() for context in (each.context, each.context | {p})]
        weighed = self.calculator.retract(contexts, nodes)
        pairs = dict(zip(weighty, zip(weighed[::2], weighed[1::2], strict=True), strict=True))
        differences = [
            Difference(p, relevant[p].context, _finite(step.log_ratio_alone), _finite(step.log_ratio), *pairs[p])
            for p, step in weighty.items()
            if context_matters(step.log_ratio_alone, step.log_ratio) and relevant[p].context
        ]
        reasons: Mapping[int, Reason] = {}
        if differences:
            reasons = find_reasons(self.calculator, differences, attribute(self.calculator, differences, alone), nodes)
        for p, step in weighty.items():
            weighty[p] = self._with_path(replace(step, reason=reasons.get(p, step.reason)), relevant[p], *pairs[p])
        return [weighty.get(step.position, step) for step in steps]

    def _with_path(self, step: Step, relevant: _RelevantPart, before: Retraction, after: Retraction) -> Step:
        """Add the path that carries a step's weight and, for hard evidence, its likelihoods.

        `before` and `after` are the log probabilities in the relevant context, without the finding and with it.
        """
        finding, factors, rival_cause = self.findings[step.position], self.query.engine.factors, step.reason.rival_cause
        if rival_cause and step.position not in rival_cause.effects:
            return replace(step, trail=rival_cause.trail)
        if step.reason.usual_trail:
            return replace(step, trail=step.reason.usual_trail)
        trails = ActiveTrails(self.network, self.calculator.in_context(relevant.context))
        shares = node_shares(factors, before, after)
        trail = carrying_trail(trails, self.target, finding.variable, shares, relevant.nodes)
        is_soft = finding.kind == "likelihood" or self.calculator.set_beliefs & (relevant.context | {step.position})
        if is_soft:
            return replace(step, trail=trail)
        by_state = after.others[0, :, factors.span(finding.variable)]
        seen, unseen = (
            np.logaddexp.reduce(by_state + logarithm(weights), axis=1)
            for weights in (finding.weights, 1 - finding.weights)
        )
        prior, alone = self.calculator.totals([NO_FINDINGS, frozenset([step.position])])[0].T
        in_context = not np.allclose(alone - prior, after.totals[0] - before.totals[0], rtol=0, atol=ROUNDING)
        if_true, if_not = (seen - unseen).tolist()
        return replace(step, trail=trail, likelihoods=FindingLikelihoods((if_true, if_not), in_context))
