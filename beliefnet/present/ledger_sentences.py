"""What one finding did to the odds, and why, in plain sentences."""

import math
from collections.abc import Iterable

from beliefnet.analysis.explanation.effects import RivalCause
from beliefnet.analysis.explanation.ledger import Step, natural_frequency
from beliefnet.analysis.explanation.weights import NOTICEABLE
from beliefnet.model.names import listing
from beliefnet.model.odds import odds_from_log, probability_from_log_odds, say_percent, uncertain
from beliefnet.present.document import say_number
from beliefnet.present.node_phrases import (
    Statement,
    finding_statement,
    hypothesis_statement,
    say_hypothesis,
    say_path,
    say_several,
    state_statement,
    subject_of,
    title_of,
)

LEAST_SAID = math.log(1.0051)  # a smaller ratio would read as 1


def say_chance(log_odds: float) -> str:
    """Write odds as a percentage. Finite odds never read as certainty, however long they are."""
    probability = probability_from_log_odds(log_odds)
    return say_percent(uncertain(probability) if math.isfinite(log_odds) else probability)


def say_frequency(log_odds: float) -> str:
    count, crowd = natural_frequency(log_odds)
    if math.isfinite(log_odds) and count in (0, crowd):
        return "almost all" if count else "almost none"
    return f"{count:,} in {crowd:,}"


def in_words(percentage: str) -> str:
    return percentage.replace(">", "over ").replace("<", "under ")


def say_movement(before: float, after: float) -> str:
    """Say what a belief does between two log odds."""
    old, new = in_words(say_chance(before)), in_words(say_chance(after))
    if old != new:
        return f"{'rises' if after > before else 'falls'} from {old} to {new}"
    if not new[0].isdigit():
        return f"stays {new}"
    return f"stays at {new}" if after == before else f"stays at about {new}"


def _action(log_ratio: float, *, would: bool = False) -> str:
    """Say what a ratio does to the odds, or would do."""
    size = abs(log_ratio)
    if math.isinf(size):
        verbs = ("make", "makes") if log_ratio > 0 else ("rule", "rules")
        rest = "the hypothesis certain" if log_ratio > 0 else "the hypothesis out"
    elif size < LEAST_SAID:
        verbs, rest = ("say", "says"), "almost nothing" if size else "nothing"
    else:
        verbs = ("multiply", "multiplies") if log_ratio > 0 else ("divide", "divides")
        rest = f"the odds by {say_number(odds_from_log(size), 3) if size < math.log(1e12) else 'over a trillion'}"
    return f"would {verbs[0]} {rest}" if would else f"{verbs[1]} {rest}"


def say_step(step: Step) -> str:
    return _Narrator(step).sentence()


def say_paths(step: Step) -> str:
    """Show the path that carries a finding's weight, if it has any, or that is blocked."""
    if step.effect == "screened_off":
        return f"Blocked path: {step.path_text}."
    if abs(step.log_ratio) < NOTICEABLE or len(step.path) < 2:
        return ""
    if not step.reason.usual_trail:
        return f"Path: {step.path_text}."
    usual = say_path(step.inputs.network, step.inputs.names_along(step.reason.usual_trail[::-1]))
    return f"Paths: {step.path_text}, beside the stronger {usual}."


class _Narrator:
    """Writes the sentence for one step of a ledger, according to its effect."""

    def __init__(self, step: Step) -> None:
        self.step, self.reason = step, step.reason
        self.network, self.hypothesis, self.findings, _ = step.inputs
        self.finding = finding_statement(self.network, self.findings[step.position])
        movement = say_movement(step.log_odds_before, step.log_odds)
        self.movement = f"the {say_hypothesis(self.network, self.hypothesis)} {movement}"

    def _statements(self, positions: Iterable[int]) -> list[Statement]:
        return [finding_statement(self.network, self.findings[position]) for position in sorted(positions)]

    def sentence(self) -> str:
        step, finding, movement = self.step, self.finding.opening, self.movement
        if step.effect == "independent":
            claim = hypothesis_statement(self.network, self.hypothesis)
            subject = f"whether {claim.text}" if claim.is_phrase else title_of(self.network[self.hypothesis.node])
            stays = say_movement(step.log_odds_before, step.log_odds)
            return f"{finding} says nothing about {subject}, as no open path joins them: the belief {stays}."
        if step.effect == "screened_off":
            blockers = [each for each in self.findings if each.node in step.blocked_by]
            known = say_several(finding_statement(self.network, each) for each in blockers)
            return f"{finding} is screened off: once you know {known}, it adds nothing, and {movement}."
        if math.isinf(step.log_odds_before):
            causes = say_several(self._statements(self.reason.because_of))
            given = f" after {causes}" if causes else ""
            return f"{finding} changes nothing, because the matter was already certain{given}: {movement}."
        if step.effect == "negligible":
            return f"{finding} makes {'almost no' if step.log_ratio else 'no'} difference: {movement}."
        if step.effect == "direct":
            return self._direct()
        contrast = f"Alone it {_action(step.log_ratio_alone, would=True)}; here it {_action(step.log_ratio)}"
        return f"{self._reason()}. {contrast}, and {movement}."

    def _direct(self) -> str:
        step, finding = self.step, self.finding.opening
        if step.node == self.hypothesis.node:
            return f"{finding} is about the hypothesis itself: {self.movement}."
        chances = [in_words(say_chance(each)) for each in step.likelihoods.log_odds] if step.likelihoods else []
        if len(set(chances)) < 2:
            return f"{finding} {_action(step.log_ratio)}, and {self.movement}."
        claim, against = hypothesis_statement(self.network, self.hypothesis).clause, self.hypothesis.against
        rival = (
            f"if {state_statement(self.network[self.hypothesis.node], [against]).clause}" if against else "otherwise"
        )
        subject = (
            f"After the findings before it, {self.finding.quoted}"
            if step.likelihoods and step.likelihoods.in_context
            else finding
        )
        return (
            f"{subject} has a chance of {chances[0]} if {claim}, and {chances[1]} {rival}. "
            f"So it {_action(step.log_ratio)}, and the belief {say_movement(step.log_odds_before, step.log_odds)}."
        )

    def _reason(self) -> str:
        step, reason, finding = self.step, self.reason, self.finding.opening
        causes = say_several(self._statements(reason.because_of))
        if reason.rival_cause:
            return self._rival_cause(reason.rival_cause)
        noun = "parameter" if len(reason.parameters) == 1 else "parameters"
        why = f", as they bear on the same uncertain {noun} ({listing(reason.parameters)})" if reason.parameters else ""
        if step.effect == "reinforces":
            return f"{finding} is reinforced by {causes}{why}: together they say more than they do apart"
        if step.effect == "overlaps":
            left = abs(step.log_ratio / step.log_ratio_alone)
            repeats = f"{'partly' if left >= 0.5 else 'mostly' if left else 'only'} repeats"
            if reason.shared is not None:
                shared = subject_of(self.network, reason.shared)
                return f"{finding} {repeats} {causes}, as they speak through the same unseen thing ({shared})"
            if why or reason.expected:
                return f"{finding} {repeats} {causes}{why or ', which had already led you to expect it'}"
            return f"{finding} points the same way as {causes}, and so adds less"
        held = [position for position in reason.because_of if self.findings[position].kind == "belief"]
        because = f"because {say_several(self._statements(held))} must still hold" if held else f"because of {causes}"
        because += why
        if not step.log_ratio_alone:
            return f"{finding} counts only {because}"
        if (
            step.log_ratio * step.log_ratio_alone < 0
            and min(abs(step.log_ratio), abs(step.log_ratio_alone)) >= LEAST_SAID
        ):
            return f"{finding} points the other way {because}"
        amount = "more" if abs(step.log_ratio) > abs(step.log_ratio_alone) else "less" if step.log_ratio else "nothing"
        return f"{finding} counts for {amount} {because}"

    def _rival_cause(self, cause: RivalCause) -> str:
        is_effect = self.step.position in cause.effects
        others = self.reason.because_of if is_effect else [self.step.position]
        subject, effects = say_several(self._statements(others), opening=True), self._statements(cause.effects)
        effect, it = say_several(effects), "it" if len(effects) == 1 else "them"
        node = self.network.nodes[cause.rival]
        rival = state_statement(node, [node.states[state] for state in cause.states]).quoted
        first, *more = (self.findings[position] for position in others)
        is_rival = not more and first.variable == cause.rival and first.state is not None
        if self.step.effect == "reinforces":
            says = "says" if len(effects) == 1 else "say"
            verb = "removes" if is_rival else f"{'tell' if more else 'tells'} against {rival},"
            return f"{subject} {verb} a rival explanation for {effect}, which therefore {says} more"
        partly = "" if cause.left < 0.5 else "partly "
        turned = (
            ", and even turns it round"
            if cause.left < 0 and is_effect and abs(self.step.log_ratio) >= LEAST_SAID
            else ""
        )
        if is_rival and is_effect:
            outcome = "now even points the other way" if turned else "therefore says less"
            return f"{subject} already explains {effect}{' in part' if partly else ''}, which {outcome}"
        if is_rival:
            return f"{subject} is another explanation for {effect}, and {partly}explains {it} away"
        points, already = "point" if more else "points", "already " if is_effect else ""
        outcome = f"That {partly}explains {it} away{turned}"
        return f"{subject} {already}{points} to another explanation for {effect}: {rival}. {outcome}"
