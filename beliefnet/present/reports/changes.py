"""The numbers that would change the advice, and the thresholds of the belief that matters most."""

from beliefnet.analysis.recommendation import Recommendation
from beliefnet.analysis.sensitivity.advice import AdviceSensitivity
from beliefnet.analysis.test_selection.steps import PlanStep
from beliefnet.model.errors import BeliefNetError, attempt
from beliefnet.present.document import Document, Heading, Span, Table
from beliefnet.present.reports.amounts import say_percentage
from beliefnet.present.reports.sections import Section
from beliefnet.present.reports.summary import FURTHER_ON, leading_changes, say_switch, say_turn
from beliefnet.present.reports.words import Words, capital
from beliefnet.present.views.advice_sensitivity import say_moving_too, say_what_was_not_searched, shown_changes

MOST_ROWS = 8
TRIED = "Named numbers were tried at a few values each way, so a change between two of those could be missed."
RANGES = (
    "One number is moved at a time, and the whole plan is chosen afresh. A plausible range runs from half to double a "
    "chance’s odds or a cost, a tenth of a payoff’s spread either way, or over a named number’s own range."
)


def turning_points(found: Recommendation, words: Words) -> Section:
    title = "Which numbers could change the advice"
    if not isinstance(varied := found.sensitivity, AdviceSensitivity):
        return Section(title, [])
    leading, rows = leading_changes(varied), []
    others = [change for change in shown_changes(varied, MOST_ROWS) if change not in leading]
    kept = [*leading, *others[: MOST_ROWS - len(leading)]]
    shown = [change for change in shown_changes(varied, len(varied.changes)) if change in kept]
    for change in shown:
        switch, now = say_switch(change, words)
        mark = " †" if change.distance > 1 else ""
        rows.append([capital(words.number(change.parameter)), now, switch + mark, capital(say_turn(change, words))])
    table: Document = [Table(["Number", "Now", "If it is", "Just past that"], "<>><", rows)] if rows else []
    more = len({str(each.parameter) for each in varied.changes} - {str(each.parameter) for each in shown})
    further = f"At least {more:,} other" if varied.unchecked else f"{more:,} other"
    following = {change.parameter.node: change.moves_too for change in shown if change.moves_too}

    def quoted(name: str) -> str:
        return f"“{words.title(name)}”" if words.knows(name) else name

    notes = [
        "† is beyond the plausible range." if rows and shown[-1].distance > 1 else "",
        f"{further} {'number' if more == 1 else 'numbers'} could also change it." if more > 0 else "",
        "" if rows else "No one number that was searched changes the advice.",
        RANGES if varied.is_afresh else RANGES.replace(", and the whole plan is chosen afresh", ""),
        *(say_moving_too(quoted(name), list(map(quoted, moving))) for name, moving in following.items()),
        FURTHER_ON if rows else "",
        TRIED if found.network.parameters and varied.is_afresh else "",
        *say_what_was_not_searched(varied, quoted),
    ]
    return Section(title, [[*table, " ".join(filter(None, notes))]])


def thresholds_of(found: Recommendation, words: Words, question: tuple[str, str] | None) -> Document:
    if not question or isinstance(cuts := attempt(lambda: found.thresholds(*question)), BeliefNetError):
        return []
    if len(cuts.ranges) < 2:
        return []
    now = next(each for each in cuts.ranges if cuts.belief <= each.high)
    rows = [
        [
            f"{say_percentage(each.low, 3)} to {say_percentage(each.high, 3)}",
            capital(words.step(PlanStep(each.test or found.problem.decisions[0], each.choose))),
            Span(each.low, each.high, cuts.belief),
            f"now {say_percentage(cuts.belief, 3)}" if each is now else "",
        ]
        for each in cuts.ranges
    ]
    alone = ", if at most one test could be run" if len(cuts.tests) > 1 else ""
    heading = f"What is best at each chance that {words.clause(question[0], [question[1]])}{alone}"
    differs = now.test not in [step.node for step in found.first_steps(found.plan.start)] and found.plan.tests
    note = ["The advice differs from this, since it can run several tests."] if differs and alone else []
    return [Heading(heading), Table(["Chance", "Best", "", ""], "><<<", rows), *note]
