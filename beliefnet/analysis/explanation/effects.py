"""Naming what earlier findings did to a finding's weight: overlap, explaining away or reinforcement.

The numbers decide that there is an effect, and the graph suggests which. A reason is given only if its own claims
hold in the numbers. They are about the *interaction* of two groups, the finding and the earlier findings that account
for the change in its weight: their weight together, less the sum of their weights apart, given the other findings.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from beliefnet.analysis.d_separation import ActiveTrails, Trail
from beliefnet.analysis.explanation.attribution import Difference
from beliefnet.analysis.explanation.paths import carrying_trail, node_shares
from beliefnet.analysis.explanation.weights import (
    NO_FINDINGS,
    NOTICEABLE,
    Context,
    OddsCalculator,
    Retraction,
    finite_weight,
    log_odds,
)
from beliefnet.model.graph import reachable

Effect = Literal[
    "independent", "screened_off", "negligible", "direct", "overlaps", "explains_away", "reinforces", "modified"
]
LEAST_CHANGE = 1 / 5  # of the larger weight
MOST_OVERLAP = 1.25  # of the smaller weight
MOST_RIVAL_FINDINGS, MOST_RIVAL_STATES, MOST_TRACED_FINDINGS = 6, 3, 3


def context_matters(alone: float, here: float) -> bool:
    """Say whether two weights differ by at least 0.2 dB, and by at least a fifth of the larger."""
    gap = 0.0 if alone == here else abs(here - alone)
    return gap >= NOTICEABLE and gap >= LEAST_CHANGE * max(abs(alone), abs(here))


class RivalCause(NamedTuple):
    """A rival cause of some findings, for or against which the other findings speak."""

    trail: Trail  # from the hypothesis, through the common effect and the rival, to a finding that speaks of it
    common_effect: int
    rival: int
    states: tuple[int, ...]  # of the rival
    effects: Context  # the findings that it could explain
    left: float  # the share of their weight that is left once the others are known


@dataclass(frozen=True)
class Reason:
    """Why a finding has the weight that it has, with what a sentence about it needs. Nodes are given by position."""

    effect: Effect
    because_of: Context = NO_FINDINGS
    rival_cause: RivalCause | None = None
    shared: int | None = None  # the unseen node through which overlapping findings speak
    parameters: tuple[str, ...] = ()  # uncertain ones that both bear on, if knowing them would undo most of the change
    expected: bool = False  # the findings that it overlaps had made it more likely
    usual_trail: Trail = ()  # without those findings, if that carries most of its weight or the weight that it lost


class _FindingGroup(NamedTuple):
    """One of the two groups in an interaction: the finding, or the findings that account for its change in weight."""

    members: Context
    alone: float
    given_rest: float  # its weight given the other findings, without the other group
    weighed: Retraction  # in that context


def find_reasons(
    calculator: OddsCalculator, differences: Sequence[Difference], causes: dict[int, Context], nodes: Collection[int]
) -> dict[int, Reason]:
    """Return the reason for each difference, by its position.

    `causes` is what `attribute` returned. `nodes` are all that lie on the active trails.
    """
    contexts: list[Context] = []
    unconditional: list[Context] = []
    for position, context, *_ in differences:
        rest, finding = context - causes[position], frozenset([position])
        contexts += [rest, rest | finding]
        unconditional += [NO_FINDINGS, finding, causes[position], causes[position] | finding]
    weighed = calculator.retract(contexts, nodes)
    totals = calculator.totals(unconditional)[0].T.reshape(-1, 4, 2)
    return {
        each.position: _Interaction(calculator, each, causes[each.position], rest, with_finding, own, nodes).reason()
        for each, rest, with_finding, own in zip(differences, weighed[::2], weighed[1::2], totals, strict=True)
    }


def _lift(totals: np.ndarray) -> float:
    """Return log P(A, B) / (P(A) P(B)) for two groups of findings, from log P of neither, of A, of B, and of both."""
    neither, first, second, both = map(float, totals)
    return 0.0 if min(first, second) == -math.inf else both - first - second + neither


class _Interaction:
    """Tests each reason in turn against the numbers of one finding's interaction with its `causes`.

    `contexts` and `totals`, of shape (4, 2), hold the other relevant findings with neither group, the finding, the
    causes, and both. `change` is what the causes add to the finding's weight.
    """

    def __init__(
        self,
        calculator: OddsCalculator,
        difference: Difference,
        causes: Context,
        rest: Retraction,
        with_finding: Retraction,
        unconditional: np.ndarray,
        nodes: Collection[int],
    ) -> None:
        """`rest` and `with_finding` are the first two contexts. `unconditional` is `totals` without other findings."""
        self.calculator, self.target, self.nodes = calculator, calculator.variables[0], nodes
        self.here, self.others, self.rest = difference.here, difference.context - causes, rest
        self.unconditional = unconditional
        self.contexts = rest, with_finding, difference.before, difference.after
        self.totals = np.array([each.totals[0] for each in self.contexts])
        odds, odds_alone = log_odds(self.totals), log_odds(unconditional)
        pushes = finite_weight(odds[0], odds[1:3]).tolist()
        self.finding = _FindingGroup(frozenset([difference.position]), difference.alone, pushes[0], with_finding)
        self.causes = _FindingGroup(
            causes, float(finite_weight(odds_alone[0], odds_alone[2])), pushes[1], difference.before
        )
        self.change = self.here - self.finding.given_rest
        # Under a set belief, findings have no probability for a reason to be about.
        self.has_chances = calculator.set_beliefs.isdisjoint([*difference.context, difference.position])

    def reason(self) -> Reason:
        is_held = self.calculator.set_beliefs & self.causes.members  # a set belief takes back whatever would move it
        found = None if is_held else self._overlap() or self._explaining_away() or self._reinforcement()
        found = found or Reason("modified", self.causes.members)
        if self.has_chances and found.rival_cause is None and found.shared is None:
            found = replace(found, parameters=self._shared_parameters())
        # The trail through a common effect carries only the change, and the finding may have had more weight before.
        is_rival = found.rival_cause is not None and found.rival_cause.effects == self.causes.members
        has_more = (
            is_rival and self.finding.given_rest * self.here > 0 and abs(self.finding.given_rest) > abs(self.change)
        )
        return replace(found, usual_trail=self.usual_trail) if has_more or abs(self.here) < NOTICEABLE else found

    def _makes_likelier(self) -> bool:
        """Say whether each group makes the other more likely, both with and without the other findings."""
        lifts = (_lift(np.logaddexp.reduce(totals, axis=1)) for totals in (self.totals, self.unconditional))
        return self.has_chances and min(lifts) >= NOTICEABLE

    def _overlap(self) -> Reason | None:
        """Both groups point the same way, and together they fall short by no more than about the smaller weight."""
        finding, causes, sign = self.finding, self.causes, -math.copysign(1, self.change)
        if (
            min(sign * each for each in (finding.alone, finding.given_rest, causes.alone, causes.given_rest)) <= 0
            or abs(self.change) > MOST_OVERLAP * min(abs(finding.given_rest), abs(causes.given_rest))
            or not -NOTICEABLE < sign * self.here < sign * finding.alone
        ):
            return None
        return Reason("overlaps", causes.members, shared=self._shared_node(), expected=self._makes_likelier())

    def _shared_node(self) -> int | None:
        """Return the unseen node nearest to the finding that carries most of both groups' weights, if one does."""
        own, theirs = self._shares(self.finding), self._shares(self.causes)
        causes = [each.variable for each in self.calculator.in_context(self.causes.members)]
        others = [self._trail(cause, theirs) for cause in causes[:MOST_TRACED_FINDINGS]]
        *inner, end = self.usual_trail[1:] or (self.target,)
        if all(end in trail for trail in others):  # they speak through the finding's own node, which is now seen
            return None
        passed_over = {*causes, *self._trails.known, *self.calculator.network.hidden}
        for node in reversed(inner):
            if node not in passed_over and min(own[node], theirs[node]) > 0.5 and all(node in each for each in others):
                return node
        return None

    def _shared_parameters(self) -> tuple[str, ...]:
        """Return the uncertain parameters behind both groups, if over half of the change would go were they known."""
        calculator = self.calculator
        hidden = [variable for variable in calculator.network.hidden if variable in self.nodes]
        if not hidden or self._shares_of_change[hidden[0]] <= 0.5:
            return ()

        def behind(group: _FindingGroup) -> set[str]:
            own = (
                self._trails.opened_by(each.variable, {self.target}) for each in calculator.in_context(group.members)
            )
            return {name for variable in set().union(*own) for name in calculator.table_sources.get(variable, ())}

        return tuple(sorted(behind(self.finding) & behind(self.causes)))

    @cached_property
    def _shares_of_change(self) -> list[float]:
        return node_shares(self.calculator.engine.factors, *self.contexts)

    def _shares(self, group: _FindingGroup) -> list[float]:
        return node_shares(self.calculator.engine.factors, self.rest, group.weighed)

    @cached_property
    def _trails(self) -> ActiveTrails:
        return ActiveTrails(self.calculator.network, self.calculator.in_context(self.others))

    def _trail(self, end: int, shares: list[float]) -> Trail:
        return carrying_trail(self._trails, self.target, end, shares, self.nodes)

    @cached_property
    def usual_trail(self) -> Trail:
        """The trail that carries the finding's weight when the causes are withdrawn."""
        (finding,) = self.calculator.in_context(self.finding.members)
        return self._trail(finding.variable, self._shares(self.finding))

    def _explaining_away(self) -> Reason | None:
        """One group supports a rival cause of the other, which therefore says less. Either group may be the effect."""
        for effect, rival in ((self.causes, self.finding), (self.finding, self.causes)):
            says_less = (
                abs(effect.given_rest + self.change) < abs(effect.given_rest) and effect.alone * effect.given_rest > 0
            )
            if effect is self.finding:
                says_less &= abs(self.here) < abs(effect.alone)
            if says_less and self._makes_likelier() and (rival_cause := self._rival_cause(effect, rival, sign=1)):
                return Reason("explains_away", self.causes.members, rival_cause)
        return None

    def _reinforcement(self) -> Reason | None:
        """Neither group opposes the change, and together they say more than apart, perhaps by ruling out a rival."""
        finding, causes, sign = self.finding, self.causes, math.copysign(1, self.change)
        if (
            min(sign * each for each in (finding.alone, finding.given_rest, causes.alone, causes.given_rest))
            <= -NOTICEABLE
            or sign * self.here <= abs(finding.alone)
            or abs(finding.given_rest + causes.given_rest + self.change) <= abs(finding.given_rest + causes.given_rest)
        ):
            return None
        for effect, rival in ((causes, finding), (finding, causes)):
            if (
                self.has_chances
                and sign * effect.given_rest >= NOTICEABLE
                and (rival_cause := self._rival_cause(effect, rival, -1))
            ):
                return Reason("reinforces", causes.members, rival_cause)
        return Reason("reinforces", causes.members)

    def _rival_cause(self, effect: _FindingGroup, rival: _FindingGroup, sign: int) -> RivalCause | None:
        """Find the cause of the `effect` group that the `rival` group makes more likely or, if `sign` is -1, less."""
        side = int(effect.given_rest > 0)  # a rival accounts for the effect on the side that the effect counts against
        if sign * _lift(self.totals[:, side]) < NOTICEABLE:
            return None
        if not (found := self._trail_through_collider(effect, rival)):
            return None
        trail, place = found
        network, cause = self.calculator.network, trail[place + 1]
        if cause in network.hidden:
            return None  # its states are draws, which no sentence can name
        if (
            cause != trail[-1]
            and self._shares(effect)[cause] > 0.5
            and cause in reachable([self.target], network.children)
        ):
            return None  # it is how the hypothesis itself brings the effect about
        span = self.calculator.engine.factors.span(cause)
        joints = np.array([each.joint[0, :, span] for each in (self.rest, effect.weighed, rival.weighed)])
        overall = np.logaddexp.reduce(joints, axis=1)
        scores = np.minimum(_rival_scores(joints[:, side], sign), _rival_scores(overall, sign))
        states = tuple(np.argsort(-scores, kind="stable")[: min(np.count_nonzero(scores), MOST_RIVAL_STATES)].tolist())
        # Knowing the node undoes the change. With two states, or a finding on it, that leaves no doubt which is meant.
        states = states[:1] if len(scores) == 2 or cause == trail[-1] else self._fewest_that_account(span, states)
        left = (effect.given_rest + self.change) / effect.given_rest
        return RivalCause(trail, trail[place], cause, states, effect.members, left) if states else None

    def _fewest_that_account(self, span: slice, states: tuple[int, ...]) -> tuple[int, ...]:
        """Return the fewest of a node's `states`, taken in order, without which over half of the change would go."""
        joints = np.array([each.joint[0, :, span] for each in self.contexts])
        for count in range(1, len(states) + 1):
            others = np.logaddexp.reduce(np.delete(joints, states[:count], axis=2), axis=2)
            if not np.isfinite(others).all() or (_lift(others[:, 0]) - _lift(others[:, 1])) / self.change < 0.5:
                return tuple(sorted(states[:count]))
        return ()

    def _trail_through_collider(self, effect: _FindingGroup, rival: _FindingGroup) -> tuple[Trail, int] | None:
        """Return the trail that carries the interaction to a rival finding, and the place of its common effect.

        Each rival finding must have such a trail, through a common effect that every effect lies at or below.
        """
        calculator = self.calculator
        effects = [finding.variable for finding in calculator.in_context(effect.members)]
        if len(rival.members) > MOST_RIVAL_FINDINGS or self.target in effects:
            return None
        trails = ActiveTrails(calculator.network, calculator.in_context(self.others | effect.members))
        opened = [trails.opened_by(variable) for variable in effects]
        via, shares = set().union(*opened), self._shares_of_change
        meetings: list[tuple[Trail, int] | None] = []
        for finding in calculator.in_context(rival.members):
            trail = carrying_trail(trails, self.target, finding.variable, shares, self.nodes, via)
            turns = [trail.index(node) for node in trails.common_effects_on(trail) if node in via]
            shared = [place for place in turns if all(trail[place] in each for each in opened)]
            meetings.append((trail, shared[-1]) if shared else None)
        best = max(filter(None, meetings), key=lambda each: shares[each[0][each[1] + 1]], default=None)
        return best if best and all(meetings) and shares[best[0][best[1] + 1]] > 0.5 else None


def _rival_scores(joints: np.ndarray, sign: int) -> np.ndarray:
    """Score each state of a node as the rival cause. `joints` has shape (3, states).

    Its rows are log probabilities with neither group, with the effect, and with the other group. The effect must make
    the state more likely, since the state then makes the effect more likely in the same proportion, and the other group
    must move it in the direction of `sign`. Otherwise the score is 0.
    """
    with np.errstate(all="ignore"):
        base, with_effect, with_other = np.exp(joints - np.logaddexp.reduce(joints, axis=1, keepdims=True))
        explains, moved = with_effect / base - 1, sign * (with_other - base)
        return np.where((explains > NOTICEABLE) & (moved > 1e-6 * base), explains * moved, 0.0)
