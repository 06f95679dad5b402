"""What markings, calibrations and tested beliefs show."""

import math
from decimal import Decimal

from beliefnet.model.names import listing
from beliefnet.model.odds import say_percent
from beliefnet.present.candidate_sentences import WHAT_A_BIT_IS, remark
from beliefnet.present.document import Bar, Document, Heading, Item, Table, say_number, view
from beliefnet.present.ledger_sentences import say_chance
from beliefnet.present.results import document_of
from beliefnet.workshop.calibration import Calibration
from beliefnet.workshop.decision_questions import Choice
from beliefnet.workshop.marking import Marking, error_in_decibels, verdict_on
from beliefnet.workshop.own_belief import WEAK_RATIO, OwnBelief
from beliefnet.workshop.questions import SLIPS, ProbabilityQuestion

NOTICEABLE, FEWEST_TO_JUDGE = 0.05, 5
UNSEEN_DECIBELS = 0.05  # less is written as 0.0


@view.register
def _(found: Marking) -> Document:
    question = found._question
    verdict = {"right": "Right", "close": "Close", "off": "Not quite"}[found.verdict]
    if not isinstance(question, Choice):
        guess, answer = say_guess_and_answer(found)
    elif found.verdict == "right" and found.guess != found.answer:
        return [Heading(f"Right. You said {found.guess}, which is as good as {found.answer}.")]
    else:
        guess, answer = found.guess, found.answer
    document: Document = [Heading(f"{verdict}. You said {guess}, and it is {answer}.")]
    if found.decibels is not None:
        document.append(_say_error(found.decibels, found.guess))
    if found.brier is not None:
        score, least = _say_scores(found.brier, found.best_brier or 0, differ=found.verdict != "right")
        document.append(f"Your squared error (the Brier score) would average {score}; the lowest possible is {least}.")
    if isinstance(question, Choice) and found.verdict == "off":
        document.append(f"On average that gives up {say_number(question.regret(found.guess), 4)}.")
    return document + [
        Item(f"{'Or perhaps' if number else 'Perhaps'} {name}:", SLIPS[name]) for number, name in enumerate(found.slips)
    ]


def say_guess_and_answer(found: Marking) -> tuple[str, str]:
    """Write two figures as usual or, if they would then belie the verdict or the error, with more digits."""
    question, is_chance = found._question, isinstance(found._question, ProbabilityQuestion)

    def with_digits(figure: float, digits: int) -> str:
        if not is_chance:
            return say_number(figure, digits + 2)
        percentage = (100 * Decimal(f"{figure:.{digits}g}")).normalize()
        return f"{percentage:f}%" if figure > 1e-12 or not figure else f"{percentage:g}%"

    def bear_out(written: tuple[str, str]) -> bool:
        if any(text.startswith(("<", ">")) for text in written):
            return False
        guess, answer = (float(text.rstrip("%").replace(",", "")) / (100 if is_chance else 1) for text in written)
        if found.decibels is not None:
            error = error_in_decibels(guess, answer)
            if error != found.decibels and not abs(error - found.decibels) < UNSEEN_DECIBELS:
                return False
        return verdict_on(question, guess, answer) == found.verdict

    usual = question.say(found.guess), question.say(found.answer)
    longer = ((with_digits(found.guess, digits), with_digits(found.answer, digits)) for digits in range(3, 18))
    return usual if bear_out(usual) else next(filter(bear_out, longer), usual)


def _say_scores(score: float, least: float, *, differ: bool) -> tuple[str, str]:
    """A guess that is not right must not seem to score as well as the answer, nor a small score seem to be none."""
    for decimals in range(3, 16):
        written = f"{score:.{decimals}f}", f"{least:.{decimals}f}"
        if (not differ or written[0] != written[1]) and (float(written[1]) or not least):
            return written[0], written[1] if least else "0"
    return say_number(score, 12), say_number(least, 12)


def _say_error(error: float, guess: float) -> str:
    if math.isinf(error):
        if guess not in (0, 1):
            return "This one is certain, which no odds are, so the error has no figure in decibels."
        return "In decibels that is infinitely far off, since no evidence could ever move a certainty."
    if abs(error) < UNSEEN_DECIBELS:
        return "That is 0.0 dB off."
    factor = say_number(10 ** (abs(error) / 10), 3) if abs(error) < 3000 else "over 1e+300"
    return f"That is {abs(error):.1f} decibels too {'high' if error > 0 else 'low'}: a factor of {factor} in the odds."


@view.register
def _(found: Calibration) -> Document:
    counts = f"You answered {found.questions}: {found.right} right, and {found.close} close."
    document: Document = [Heading("Your calibration"), counts]
    if found.overconfidence is not None:
        count, median = sum(band.guesses for band in found.bands), found.median_decibels or 0
        error = f"{median:.1f} decibels" if math.isfinite(median) else "infinite, from being certain"
        gap = f"{100 * abs(found.overconfidence):.0f} points"
        leaning = (
            "That is too few to say whether you are overconfident."
            if count < FEWEST_TO_JUDGE
            else "On average you were as sure as you should have been."
            if abs(found.overconfidence) < NOTICEABLE
            else f"You were overconfident: the side that you favoured was on average {gap} less likely than you said."
            if found.overconfidence > 0
            else f"You were underconfident: the side that you favoured was on average {gap} likelier than you said."
        )
        rows = [
            [str(b.guesses), say_percent(b.said), Bar(b.said), say_percent(b.true), Bar(b.true)] for b in found.bands
        ]
        document += [
            f"On the {count} about chances, your median error was {error}. Your Brier score is {found.brier:.3f}, "
            f"where the lowest possible is {found.best_brier:.3f}. {leaning}",
            Table(["Guesses", "You said", "", "The truth", ""], ">><><", rows),
        ]
    if found.slips:
        document.append(f"Slips to watch for: {listing(f'{name} ({count})' for name, count in found.slips.items())}.")
    return document


@view.register
def _(found: OwnBelief) -> Document:
    ledger, network = found.ledger, found.network
    before, after = map(say_chance, (ledger.log_prior_odds, ledger.log_posterior_odds))
    moved = f"You started at {before}. By your own numbers you should now be at {after}."
    document: Document = [Heading(network.title), moved, *document_of(ledger), Heading("Weak findings")]
    for name, (if_true, if_not) in found.weak.items():
        why = "Both sides predict it" if min(if_true, if_not) >= 0.5 else "The two sides differ too little"
        chances = f"{say_percent(if_true)} if you are right, and {say_percent(if_not)} if not"
        document.append(Item("•", f"{name} = {found.evidence[name]}. {why}: {chances}."))
    if not found.weak:
        document.append(
            f"None: each would alone move the odds by {WEAK_RATIO}:1 or more." if ledger.steps else "None yet."
        )
    document.append(Heading("What to look for next"))
    for each in found.ranking.values():
        if_seen, if_absent = map(say_percent, found.outlook[each.name])
        worth = (
            f"{say_number(each.bits, 2)} bits. Seeing it would take you to {if_seen}, and its absence to {if_absent}"
        )
        document.append(Item("•", f"{each.name}: {worth if each.bits else remark(each)}."))
    if found.ranking.best:
        document.append(WHAT_A_BIT_IS)
    if not found.ranking:
        document.append("You have looked for every sign. What else would be much likelier on one side than the other?")
    return document
