"""Telling whether an exercise's numbers would reward the very mistake that a question is meant to catch.

A question's main slip is the most particular of its slips that can lead to a wrong answer at all. Some cannot, under
any numbers: to multiply independent findings is right, for one. A few other draws tell those from a coincidence.
"""

from collections.abc import Callable, Iterable, Sequence

from beliefnet.model.graph import reachable
from beliefnet.workshop.marking import COINCIDENCES, GENERAL, is_marked_right, roundings
from beliefnet.workshop.questions import Question, Slip

# Averaging opinions that share their evidence is close to right, so there the slip to catch is to multiply them.
LEAST_PARTICULAR = ("opinions averaged", *GENERAL)
# These misuse the chance of the evidence given the claim, which a story states only for the claim's effects.
FROM_LIKELIHOODS = ("conditional reversed", "prior ignored")


def _reasons_from_effects(question: Question) -> bool:
    if not question.hypothesis:
        return False
    network = question.network
    effects = reachable([network.index[question.hypothesis[0]]], network.children)
    return any(network.index[node] in effects for node in question.given)


def _by_particularity(question: Question) -> list[Slip]:
    untempting = COINCIDENCES if _reasons_from_effects(question) else (*COINCIDENCES, *FROM_LIKELIHOODS)
    slips = [slip for slip in question.slips if slip.name not in untempting]
    return sorted(slips, key=lambda slip: (slip.name in LEAST_PARTICULAR, slip.name in GENERAL))


def main_slip(question: Question, under_other_numbers: Iterable[Question]) -> Slip | None:
    """Return the question's main slip. The same question under other numbers is looked at only if need be."""
    others: list[Question] | None = None
    for slip in _by_particularity(question):
        if not is_marked_right(question, slip.leads_to):
            return slip
        others = list(under_other_numbers) if others is None else others
        if any(s.name == slip.name and not is_marked_right(each, s.leads_to) for each in others for s in each.slips):
            return slip
    return None


def count_rewarded(questions: Sequence[Question], other_draws: Callable[[], Iterable[Sequence[Question]]]) -> int:
    """Count the questions whose main slip, exact or as people round it, would be marked right."""

    def under_other_numbers(index: int) -> Iterable[Question]:
        yield from (draw[index] for draw in other_draws())

    return sum(
        any(is_marked_right(question, guess) for guess in roundings(question, slip.leads_to))
        for index, question in enumerate(questions)
        if (slip := main_slip(question, under_other_numbers(index)))
    )
