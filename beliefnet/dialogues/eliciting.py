"""The questions of each elicitation method. Each dialogue returns a judgement, or raises why it cannot."""

from typing import Any

from beliefnet import judgement
from beliefnet.analysis.influence_diagrams.risk import Exponential
from beliefnet.dialogues.interview import Interviewer
from beliefnet.judgement.quantile_fitting import FITTED_FAMILIES
from beliefnet.judgement.utility_elicitation import RiskNeutralError
from beliefnet.model.errors import JudgementError
from beliefnet.model.names import Names
from beliefnet.model.odds import read_number, read_probability, remainder, say_percent
from beliefnet.present.document import Document, Table, say_number
from beliefnet.present.results import document_of
from beliefnet.present.views.judgement import predictive_table

RISK_USE = "Python and the command line take it as the risk attitude of a decision."


def _count(typed: str) -> int:
    if (number := read_number(typed)) < 0 or not number.is_integer():
        raise JudgementError(f"'{typed}' is not a whole number of cases.")
    return int(number)


def _row(person: Interviewer, question: str, states: list[str]) -> dict[str, float]:
    """Ask for all states but the last, which takes what is left."""
    row = {state: person.ask(f"{question} {state}?", read_probability) for state in states[:-1]}
    if (left := remainder(*row.values())) <= 0:
        raise JudgementError(f"That leaves nothing for {states[-1]}.")
    return {**row, states[-1]: left}


def bets(person: Interviewer, about: str, _: list[str]) -> Any:
    professed = person.ask(f"How likely is {about}?", read_probability)

    def prefers_event(chance: float) -> bool | None:
        wins = f"{100 * chance:.10g}%"
        choice = person.choose(
            f"Would you rather win a prize on {about}, or on a draw that wins {wins} of the time?",
            "event",
            "draw",
            "either",
        )
        return None if choice == "either" else choice == "event"

    return judgement.by_bets(prefers_event, professed)


def mean(person: Interviewer, about: str, states: list[str]) -> Any:
    estimate = (
        _row(person, "How likely is", states) if states else person.ask(f"How likely is {about}?", read_probability)
    )
    cases = person.ask("Your view is as firm as if you had seen how many cases?", read_number)
    return (
        judgement.dirichlet_from_mean(estimate, cases)
        if isinstance(estimate, dict)
        else judgement.beta_from_mean(estimate, cases)
    )


def predictive(person: Interviewer, about: str, _: list[str]) -> Any:
    trials = person.ask("Imagine how many cases?", _count, "20")
    likeliest = person.ask(f"In how many of the {trials} would you most likely see {about}?", _count)
    judgement.check_ratios(trials, likeliest, 1, 1)
    lower, upper = (
        person.ask(f"If {likeliest} scores 100 for likelihood, what does {likeliest + step} score?", read_number) / 100
        for step in (-1, 1)
    )
    judged = judgement.beta_from_predictive(trials, likeliest, lower, upper)
    while True:
        person.tell([predictive_table(judged, trials)])
        if (
            change := person.choose(
                "Is that spread right, or should it be wider or narrower?", "right", "wider", "narrower"
            )
        ) == "right":
            return judged
        judged = judged.narrowed(1.5 if change == "narrower" else 1 / 1.5)


def quantiles(person: Interviewer, about: str, _: list[str]) -> Any:
    def read(typed: str) -> float:
        return read_probability(typed) if typed.strip().endswith("%") else read_number(typed)

    values = {
        level: person.ask(f"There is a {say_percent(level)} chance that {about} is below", read)
        for level in (0.05, 0.5, 0.95)
    }
    fits = judgement.quantile_fits(values)
    rows = [[str(fitted), *(say_number(fitted.quantile(level), 4) for level in values)] for fitted, _ in fits]
    person.tell([Table(["Fit, best first", "5%", "50%", "95%"], "<>>>", rows)])
    families = {fitted.family: fitted for fitted, _ in fits}
    offered = [family for family in FITTED_FAMILIES if family in families]
    return families[
        person.choose("Which family?", *offered, default="beta" if "beta" in families else fits[0][0].family)
    ]


def imagined(person: Interviewer, about: str, states: list[str]) -> Any:
    if states:
        row = _row(person, "How likely is", states)
        counts = {
            state: person.ask(f"Imagine some surprising cases. How many are {state}?", _count) for state in states
        }
        return judgement.dirichlet_from_imagined(row, counts, _row(person, "After those, how likely is", states))
    before = person.ask(f"How likely is {about}?", read_probability)
    seen = 3 if before >= 0.5 else 7
    after = person.ask(f"Suppose that you then saw it in {seen} of 10 cases. How likely is it now?", read_probability)
    return judgement.beta_from_imagined(before, seen, 10, after)


def losses(person: Interviewer, about: str, _: list[str]) -> Any:
    return judgement.loss_ratio(
        person.ask(f"At what probability of {about} would you not mind whether you acted or not?", read_probability)
    )


def utilities(person: Interviewer, _: str, outcomes: list[str]) -> Any:
    best, worst = (
        person.ask(f"Which outcome is the {end}?", Names(outcomes, "an outcome").match if outcomes else str)
        for end in ("best", "worst")
    )
    others = outcomes or person.ask(
        "What are the other outcomes, with semicolons between?",
        lambda typed: list(filter(None, map(str.strip, typed.split(";")))),
        "",
    )
    chances = {
        outcome: person.ask(
            f"{outcome} for sure is as good as what chance of {best}, and otherwise {worst}?", read_probability
        )
        for outcome in others
        if outcome not in (best, worst)
    }
    return judgement.utilities_by_gamble(best, worst, chances)


def risk(person: Interviewer, _: str, __: list[str]) -> Any:
    high, low = (
        person.ask(f"Think of a coin toss for stakes that matter to you. What does {side} pay?", read_number)
        for side in ("winning", "losing")
    )
    return judgement.risk_tolerance(
        high, low, person.ask("What sure amount is just as good as that toss?", read_number)
    )


def feedback(judged: Any, risk_use: str = RISK_USE) -> Document:
    if not isinstance(judged, Exponential):
        return document_of(judged)
    size = say_number(abs(judged.tolerance), 3)
    meaning = (
        f"You would just about toss a coin to win {size} or lose half that."
        if judged.tolerance > 0
        else "You seek risk."
    )
    return [f"Your risk tolerance is {say_number(judged.tolerance, 4)}. {meaning} {risk_use}"]


DIALOGUES = {each.__name__: each for each in (bets, mean, predictive, quantiles, imagined, losses, utilities, risk)}
WITH_STATES = ("mean", "imagined", "utilities")


def elicit(person: Interviewer, method: str, about: str, states: list[str], risk_use: str = RISK_USE) -> Any:
    """Repeat a dialogue until its answers are coherent and the person accepts what they imply.

    Returns None for someone who proves to be risk neutral. `risk_use` says where a risk tolerance can be used.
    """
    dialogue = DIALOGUES[Names(list(DIALOGUES), "a method").match(method)]
    if states and dialogue.__name__ not in WITH_STATES:
        raise JudgementError("Only the methods mean, imagined and utilities take a list of states.")
    if states and len(set(states)) < max(2, len(states)):
        raise JudgementError("Name two or more states, each once.")
    while True:
        try:
            judged = dialogue(person, about, states)
        except RiskNeutralError as neutral:
            person.tell([str(neutral)])
            return None
        except JudgementError as error:
            person.tell([str(error), "Let us try again."])
            continue
        person.tell(feedback(judged, risk_use))
        if person.choose("Does that match what you think?", "yes", "no") == "yes":
            return judged
