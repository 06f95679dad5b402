"""A ledger in short: a few sentences, and which of its steps deserve a line of their own."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from beliefnet.analysis.explanation.ledger import Ledger, Step
from beliefnet.analysis.explanation.weights import NOTICEABLE, weightiest
from beliefnet.model.odds import probability_from_log_odds
from beliefnet.present.ledger_sentences import in_words, say_chance, say_movement
from beliefnet.present.node_phrases import Statement, few_of, finding_statement, say_hypothesis, say_several

WHAT_A_DECIBEL_IS = "Decibels (dB) measure a ratio: +3 doubles the odds, +10 multiplies them by ten, and minus divides."
MOST_STEPS_SHOWN = 8
LEAST_ERROR, LEAST_ERROR_IN_POINTS = 5 * NOTICEABLE, 0.03  # a decibel


def statement_of(step: Step) -> Statement:
    return finding_statement(step.inputs.network, step.inputs.findings[step.position])


def summarise(ledger: Ledger) -> str:
    subject = say_hypothesis(ledger.inputs.network, ledger.hypothesis)
    if not ledger.steps:
        return f"There are no findings yet, and the {subject} is {in_words(say_chance(ledger.log_prior_odds))}."
    first = f"The {subject} {say_movement(ledger.log_prior_odds, ledger.log_posterior_odds)}."
    return " ".join(filter(None, [first, _weightiest(ledger), _naive(ledger)])) if len(ledger.steps) > 1 else first


def _weightiest(ledger: Ledger) -> str:
    steps, parts = ledger.steps, []
    alone, last = [step.log_ratio_alone for step in steps], [step.log_ratio_last for step in steps]

    def name(position: int, way: int) -> str:
        """Quote a finding, noting if it points this way (1 for, -1 against) only given the rest, or only alone."""
        if way * alone[position] <= 0:
            return f"{statement_of(steps[position]).quoted} (given the rest)"
        is_always = way * last[position] > 0 or math.isinf(alone[position])
        return statement_of(steps[position]).quoted + ("" if is_always else " (by itself)")

    sides = weightiest(alone, last, [step.node for step in steps])
    for positions, way, word in zip(sides, (1, -1), ("for", "against"), strict=True):
        if named := [name(position, way) for position in positions]:
            parts.append(f"{few_of(named, 'findings')} {'counts' if len(named) == 1 else 'count'} most {word} it")
    return f"Setting their order aside, {', while '.join(parts)}." if parts else ""


def _naive(ledger: Ledger) -> str:
    """Say what treating the findings as independent (naive Bayes) would lead one to believe."""
    naive, right = ledger.log_naive_odds, ledger.log_posterior_odds
    if math.isinf(ledger.log_prior_odds) or not any(step.log_ratio or step.log_ratio_alone for step in ledger.steps):
        return ""
    someone, belief = "Someone who multiplied every finding's own ratio", in_words(say_chance(naive))
    if say_chance(naive) == say_chance(right):
        return f"{someone} would also believe {belief}."
    gap = abs(probability_from_log_odds(naive) - probability_from_log_odds(right))
    if abs(naive - right) < LEAST_ERROR and gap < LEAST_ERROR_IN_POINTS:
        return f"{someone} would believe {belief}, which is not far off."
    return f"{someone} would wrongly believe {belief}."


def say_negligible(steps: Sequence[Step]) -> str:
    names = say_several(map(statement_of, steps), opening=True)
    return f"{names} {'makes' if len(steps) == 1 else 'each make'} little or no difference."


class Folded(NamedTuple):
    """Steps that share one line."""

    steps: list[Step]
    adjective: str

    @property
    def log_ratio(self) -> float:
        return sum(step.log_ratio for step in self.steps)

    @property
    def heading(self) -> str:
        return f"{len(self.steps)} {self.adjective} finding{'' if len(self.steps) == 1 else 's'}"


def fold_steps(steps: Sequence[Step], most: int = MOST_STEPS_SHOWN) -> tuple[list[Step], list[Folded]]:
    """Return the steps to show in order, and the groups that the others form.

    Negligible findings share a line. If there are still too many, those with the least weight, here or lost, do.
    """
    negligible = [step for step in steps if step.effect == "negligible"]
    others = [step for step in steps if step.effect != "negligible"]
    if len(negligible) == 1 and len(steps) <= most:
        return list(steps), []
    ranked = sorted(others, key=lambda step: -max(abs(step.log_ratio), abs(step.log_ratio_alone) / 4))
    if len(ranked) > most:
        ranked = [step for step in ranked[:most] if max(abs(step.log_ratio), abs(step.log_ratio_alone)) >= NOTICEABLE]
    shown = {step.position for step in ranked}
    hidden = [step for step in others if step.position not in shown]
    groups = [
        Folded([step for step in hidden if step.effect not in ("screened_off", "independent")], "weaker"),
        Folded(negligible, "negligible"),
        Folded([step for step in hidden if step.effect == "screened_off"], "screened-off"),
        Folded([step for step in hidden if step.effect == "independent"], "independent"),
    ]
    return [step for step in others if step.position in shown], [group for group in groups if group.steps]
