"""What the room said, in sentences and charts: for the projector, and for the page that is exported."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from beliefnet.live_room import charts
from beliefnet.live_room.open_questions import OpenQuestion, pool_of_intervals
from beliefnet.live_room.polls import Poll
from beliefnet.model.names import listing
from beliefnet.present.document import Document, Heading, Item
from beliefnet.present.html import render_html
from beliefnet.workshop.decision_questions import Choice
from beliefnet.workshop.questions import SLIPS
from beliefnet.workshop.room import Tally, distance, pool_of_chances, room_of, tally_of
from beliefnet.workshop.room_views import (
    pool_against_members,
    room_calibration,
    say_favourites,
    say_people,
    say_pool_against_members,
)

ROUND_NAMES = {1: "First round", 2: "Second round"}


def result_html(poll: Poll, *, with_answer: bool) -> str:
    """Without the answer, nothing here depends on it: no slip, no error, and no axis that stretches to it."""
    rounds = [number for number in range(1, poll.round + 1) if poll.counted(number)]
    with_answer = with_answer and poll.exercise is not None
    answer = getattr(poll.question, "answer", None) if with_answer else None
    document: Document = [Heading(f"The answer is {poll.question.say(answer)}.")] if with_answer else []
    for number in rounds:
        sentences = [_say_pool(poll, number), *(_against_answer(tally_of(poll.marked(number))) if with_answer else [])]
        text = " ".join(filter(None, sentences))
        document.append(Item(f"{ROUND_NAMES[number]}.", text) if poll.round == 2 else text)
    if not rounds:
        return _side_by_side("", [*document, "Nobody has guessed in time."])
    if len(rounds) == 2:
        document.append(Item("How the room moved.", _say_movement(poll, with_answer)))
    if with_answer:
        document += [Item(f"{name.capitalize()}:", SLIPS[name]) for name in _slips_to_explain(poll, rounds)]
    values = {ROUND_NAMES[number] if poll.round == 2 else "": list(poll.values(number).values()) for number in rounds}
    return _side_by_side(charts.spread(poll, values, answer)._repr_html_(), document)


def summary_html(polls: Iterable[Poll]) -> str:
    """First rounds only, since second guesses follow talk, and perhaps the answer."""
    if not (guesses := [guess for poll in polls for guess in poll.marked(1)]):
        return render_html(["Nobody has guessed at an exercise yet."])
    room = room_of(guesses)
    chart = charts.calibration_curve(room.calibration)._repr_html_() if room.calibration.bands else ""
    document = [*room_calibration(room), *pool_against_members(room)]
    return _side_by_side(chart, document)


def _side_by_side(chart: str, document: Document) -> str:
    chart = chart.replace('style="max-width:100%"', 'style="width:100%;background:white;border-radius:8px"', 1)
    left = f'<div style="flex:1.2 1 20em;min-width:0">{chart}</div>' if chart else ""
    right = f'<div style="flex:1 1 18em;min-width:0">{render_html(document)}</div>'
    return f'<div style="display:flex;flex-wrap:wrap;gap:.4em 1.4em;break-inside:avoid">{left}{right}</div>'


def _say_pool(poll: Poll, round_number: int) -> str:
    values, say = list(poll.values(round_number).values()), poll.question.say
    people = f"{say_people(len(values))} answered."
    if poll.kind == "choice":
        counts = Counter(values)
        favourites = [choice for choice in poll.question.choices if counts[choice] == max(counts.values())]
        each = "" if len(favourites) == 1 else " each"
        return f"{people} The commonest choice: {say_favourites(favourites)} ({counts[favourites[0]]}{each})."
    if poll.kind == "interval":
        low, middle, high = map(pool_of_intervals(values).quantile, (0.05, 0.5, 0.95))
        pooled = f"The pool's 90% interval is {say((low, high))}, and its median {say(middle)}."
        return f"{people} {pooled} {_say_overlap(values)}".strip()
    median, ends = say(statistics.median(values)), dict.fromkeys(map(say, (min(values), max(values))))
    spread = f", and guesses run from {' to '.join(ends)}" if len(ends) == 2 else ""
    if poll.kind == "amount":
        return f"{people} The pooled guess (the median) is {median}{spread}."
    return f"{people} The pooled guess is {say(pool_of_chances(values))}. The median is {median}{spread}."


def _say_overlap(intervals: Sequence[tuple[float, float]]) -> str:
    """If intervals were well calibrated, the truth would lie in about nine in ten of them."""
    if len(intervals) < 2:
        return ""
    most = max(sum(low <= end <= high for low, high in intervals) for end, _ in intervals)
    if most == len(intervals):
        return "All the intervals overlap."
    return f"Whatever the truth is, at least {len(intervals) - most} of the {len(intervals)} intervals miss it."


def _against_answer(tally: Tally) -> list[str]:
    slips = tally.commonest_slips
    commonest = f"The commonest slip{'s' if len(slips) > 1 else ''}: {listing(slips)}" if slips else ""
    count = f" ({tally.slips[slips[0]]}{' each' if len(slips) > 1 else ''})." if slips else ""
    return [f"{tally.right or 'None'} had it right.", say_pool_against_members(tally), commonest + count]


def _slips_to_explain(poll: Poll, rounds: Sequence[int]) -> list[str]:
    return list(dict.fromkeys(name for each in rounds for name in tally_of(poll.marked(each)).commonest_slips))[:2]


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
