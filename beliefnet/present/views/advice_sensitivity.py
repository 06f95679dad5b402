"""What the sensitivity of advice shows."""

from collections.abc import Callable, Sequence

from beliefnet.analysis.sensitivity.advice import AdviceChange, AdviceSensitivity
from beliefnet.model.names import listing
from beliefnet.model.odds import say_probability
from beliefnet.present.document import Document, Heading, Table, say_number, titled, view
from beliefnet.present.views.sensitivity import MOST_BARS, tornado_table

MOST_NAMED, MOST_UNCHECKED_NAMED = 5, 12
OPENING = (
    "A number changes at every step at once. Changes were sought up to the first choice that follows a result: later "
    "steps of the plan can change sooner."
)
SAMPLED = "These values come from random draws of the uncertain numbers, so their last digits are not sure."
POINT_BASED = "At other values the plan was found from the likelier beliefs only, so these figures are approximate."


def shown_changes(found: AdviceSensitivity, most: int) -> list[AdviceChange]:
    """Return those inside their bars, and then the others. In each group, changes to the first step lead."""
    return sorted(found.changes, key=lambda change: change.distance > 1)[:most]


def say_what_was_not_searched(found: AdviceSensitivity, name: Callable[[str], str] = str) -> list[str]:
    def some(names: list[str], most: int = MOST_NAMED) -> str:
        hidden = len(names) - most
        return listing([*map(name, names[:most]), *([f"{hidden:,} more"] if hidden > 0 else [])])

    count = "1 number was" if found.unchecked == 1 else f"{found.unchecked:,} numbers were"
    unchecked = some(found.unchecked_in, MOST_UNCHECKED_NAMED)
    plan = f"its short version of up to {found.boxes} steps" if found.boxes else "the plan"
    lines = {
        f"The problem is too large to solve again and again, so {plan} is compared only with running no test.": (
            not found.is_afresh
        ),
        OPENING: found.is_of_opening,
        POINT_BASED: found.is_point_based,
        SAMPLED: found.is_averaged and found.changes,
        f"For want of time, {count} not searched, in {unchecked}.": found.unchecked,
        f"Some numbers of {some(found.unnamed)} were not varied, for want of a name or a range.": found.unnamed,
        f"Too costly to vary: {some(found.left_out)}.": found.left_out,
    }
    return [line for line, applies in lines.items() if applies]


def say_moving_too(name: str, others: Sequence[str]) -> str:
    follows = "is defined from it, and moves" if len(others) == 1 else "are defined from it, and move"
    return f"{name} is not moved alone: {listing(others)} {follows} with it."


def _now_and_then(change: AdviceChange) -> tuple[str, str]:
    number = change.parameter
    say = say_number if number.kind in ("utility", "cost", "parameter", "constant") else say_probability
    pairs = ((say(number.value, digits), say(change.to, digits)) for digits in range(3, 10))
    now, to = next((pair for pair in pairs if pair[0] != pair[1]), (say(number.value, 3),) * 2)
    if change.is_once_known and change.until is not None:
        return (
            "uncertain",
            f"if known, at {now} and {'up' if change.until > change.to else 'down'} to {say(change.until, 4)}",
        )
    if change.is_once_known:
        return "uncertain", f"if known to be {now}"
    if change.is_inclusive:
        return now, f"{to} or {'more' if change.rises else 'less'}"
    if not change.distance:
        return now, f"any {'higher' if change.rises else 'lower'}"
    return now, f"{'above' if change.rises else 'below'} {to}"


def _then(change: AdviceChange) -> str:
    after = ", ".join(f"{node} = {state}" for node, state in change.after.items())
    return f"after {after}: {change.then}" if after else f"first {change.then}"


@view.register
def _(found: AdviceSensitivity) -> Document:
    first = f"First {found.first_step}." if found.first_step else "The first step depends on what is observed."
    document: Document = [
        titled("What would change the advice", found.given),
        f"{first} The {found.subject}, after any tests' costs, is {say_number(found.value)}.",
    ]
    shown = shown_changes(found, MOST_BARS)
    rows = [[str(c.parameter), *_now_and_then(c), "*" if c.distance <= 1 else "", _then(c)] for c in shown]
    if rows:
        more = f" There are {len(found.changes) - len(rows):,} more changes." if len(found.changes) > len(rows) else ""
        marked = "A star marks a value inside the number's bar in the tornado." if shown[0].distance <= 1 else ""
        document += [
            Table(["Number", "Now", "Changes", "", "Then"], "<>><<", rows),
            *filter(None, [(marked + more).strip()]),
        ]
    else:
        document.append("No one number that was searched changes it.")
    for name, others in {change.parameter.node: change.moves_too for change in shown if change.moves_too}.items():
        document.append(say_moving_too(name, others))
    if len(found):
        document += [
            Heading(f"What the {found.subject} hangs on"),
            f"Odds and costs are divided and multiplied by {found.odds_factor:g}, each utility moves by a tenth of its "
            f"range, and each parameter over its own.{' The strategy is chosen afresh.' if found.is_afresh else ''}",
            *tornado_table(found),
        ]
    return document + say_what_was_not_searched(found)
