"""What the room said, in sentences and charts: for the projector, and for the page that is exported."""

import math
import statistics
from collections.abc import Iterable, Sequence
from typing import Any

from beliefnet.live_room import charts
from beliefnet.live_room.interval_pools import pool_of_intervals
from beliefnet.live_room.open_questions import OpenQuestion
from beliefnet.live_room.polls import Poll
from beliefnet.model.names import listing
from beliefnet.present.document import Document, Heading, Item, Table
from beliefnet.present.figures import Chart
from beliefnet.present.html import render_html
from beliefnet.workshop.decision_questions import Choice
from beliefnet.workshop.questions import SLIPS
from beliefnet.workshop.room import Tally, distance, pool_of_chances, room_of, tally_of
from beliefnet.workshop.room_views import (
    pool_against_members,
    room_calibration,
    say_favourites,
    say_people,
)

ROUND_NAMES = {1: "First round", 2: "Second round"}


def result_html(poll: Poll, *, with_answer: bool) -> str:
    """Without the answer, nothing here depends on it: no slip, no error, and no axis that stretches to it."""
    rounds = [number for number in range(1, poll.round + 1) if poll.counted(number)]
    with_answer = with_answer and poll.exercise is not None
    answer = getattr(poll.question, "answer", None) if with_answer else None
    document: Document = [Heading(f"The answer is {poll.question.say(answer)}.")] if with_answer else []
    if not rounds:
        return render_html([*document, "Nobody has guessed in time."])
    names = [ROUND_NAMES[number] if poll.round == 2 else "" for number in rounds]
    values = [list(poll.values(number).values()) for number in rounds]
    tallies = [tally_of(poll.marked(number)) for number in rounds if with_answer]
    columns = [_pooled_figures(poll, each) for each in values]
    for column, tally in zip(columns, tallies, strict=False):
        column |= _figures_against_answer(tally)
    rows = [[label, *(column[label] for column in columns)] for label in columns[0]]
    if len(rounds) == 2:
        document.append(_say_movement(poll, with_answer))
    headings = ["", *(name.removesuffix(" round") for name in names)]
    document.append(Table(headings, "<" * len(headings), [row for row in rows if any(row[1:])]))
    if poll.kind == "interval" and len(values[-1]) > 1:
        document.append(_say_overlap(values[-1]))
    explained = render_html(_commonest_slip(tallies))
    chart = charts.spread(poll, dict(zip(names, values, strict=True)), answer)
    return _side_by_side(_image(chart), render_html(document)) + explained


def summary_html(polls: Iterable[Poll]) -> str:
    """First rounds only, since second guesses follow talk, and perhaps the answer."""
    if not (guesses := [guess for poll in polls for guess in poll.marked(1)]):
        return render_html(["There are no marked guesses yet."])
    room = room_of(guesses)
    heading, counts, *rest = room_calibration(room)
    sentences = [block for block in rest if not isinstance(block, Table)]  # the chart stands for the table
    chart = _image(charts.calibration_curve(room.calibration)) if room.calibration.bands else ""
    pool = render_html([*pool_against_members(room), *sentences[1:]])
    return _side_by_side(render_html([heading, counts, *sentences[:1]]) + chart, pool)


def _image(chart: Chart) -> str:
    return chart._repr_html_().replace('"max-width:100%"', '"width:100%;background:white;border-radius:8px"', 1)


def _side_by_side(*parts: str) -> str:
    columns = "".join(f'<div style="flex:1 1 19em;min-width:0">{part}</div>' for part in parts)
    return f'<div style="display:flex;flex-wrap:wrap;gap:.4em 1.4em;break-inside:avoid">{columns}</div>'


def _pooled_figures(poll: Poll, values: Sequence[Any]) -> dict[str, str]:
    figures, say = {"People": str(len(values))}, poll.question.say
    if poll.kind == "choice":
        return figures | {
            "Commonest choice": say_favourites(
                sorted(statistics.multimode(values), key=list(poll.question.choices).index)
            )
        }
    if isinstance(question := poll.question, OpenQuestion) and poll.kind == "interval":
        ends, median = question.say_pool(pool_of_intervals(values, question.unit))
        return figures | {"The pool's 90%": ends, "Its median": median}
    median = say(statistics.median(values))
    if poll.kind == "amount":
        return figures | {"Pooled guess (the median)": median}
    return figures | {"Pooled guess": say(pool_of_chances(values)), "Median": median}


def _figures_against_answer(tally: Tally) -> dict[str, str]:
    has_pool = tally.pool is not None and len(tally.guesses) > 1
    return {
        "Right": str(tally.right),
        "The pool beats": say_people(tally.pool_beats) if has_pool else "",
    }


def _commonest_slip(tallies: Sequence[Tally]) -> Document:
    """It is that of the first round in which there was one, and is followed into the second."""
    if not (slips := next(filter(None, (tally.commonest_slips for tally in tallies)), None)):
        return []
    lead = "Commonest slip" if len(slips) == 1 else "Tied for commonest slip"

    def counts(name: str) -> str:
        return ", then ".join(f"{tally.slips.get(name, 0)} of {len(tally.guesses)}" for tally in tallies)

    return [Item(f"{lead}: {name} ({counts(name)}).", SLIPS[name]) for name in slips]


def _say_overlap(intervals: Sequence[tuple[float, float]]) -> str:
    """If intervals were well calibrated, the truth would lie in about nine in ten of them."""
    most = max(sum(low <= end <= high for low, high in intervals) for end, _ in intervals)
    if most == len(intervals):
        return "All the intervals overlap."
    return f"Whatever the truth is, it lies outside at least {len(intervals) - most} of the {len(intervals)} intervals."


def _say_movement(poll: Poll, with_answer: bool) -> str:
    first, second = poll.values(1), poll.values(2)
    pairs = [(first[participant], second[participant]) for participant in first if participant in second]
    if not pairs:
        return "Nobody answered in both rounds."
    changed = [(before, after) for before, after in pairs if not _is_same(before, after)]
    counts = {"changed their answer": len(changed)}
    if with_answer:
        gains = [_error(poll, before) - _error(poll, after) for before, after in changed]
        nearer, further = (sum(side * gain > 1e-9 for gain in gains) for side in (1, -1))
        counts = {"moved nearer the answer": nearer, "moved away from it": further}
        counts |= {"moved but are as far off": rest} if (rest := len(changed) - nearer - further) else {}
    elif poll.kind in ("probability", "amount"):
        rose = sum(after > before for before, after in changed)
        counts = {"went up": rose, "went down": len(changed) - rose}
    counts["stayed"] = len(pairs) - len(changed)
    seen = " Some had seen the answer by then." if poll.answer_seen_between_rounds else ""
    moves = listing(f"{count} {what}" for what, count in counts.items())
    return f"Of the {len(pairs)} who answered twice, {moves}.{seen}"


def _is_same(before: object, after: object) -> bool:
    """30% and 3:7 are one guess, though as floats they may differ in the last digit."""
    if isinstance(before, float) and isinstance(after, float):
        return math.isclose(before, after, rel_tol=1e-12)
    return before == after


def _error(poll: Poll, guess: Any) -> float:
    question = poll.question
    if isinstance(question, Choice):
        return question.regret(guess)
    assert not isinstance(question, OpenQuestion)
    return distance(guess, question.answer) if poll.kind == "probability" else abs(guess - question.answer)
