"""What a room's guesses show."""

import bisect
import itertools
import math
from collections import Counter
from collections.abc import Sequence

from beliefnet.model.names import listing
from beliefnet.model.odds import say_percent
from beliefnet.present.document import Bar, Document, Heading, Item, Table, view
from beliefnet.workshop.calibration import Calibration
from beliefnet.workshop.marking import error_in_decibels
from beliefnet.workshop.questions import ProbabilityQuestion
from beliefnet.workshop.room import Room, Tally
from beliefnet.workshop.views import FEWEST_TO_JUDGE, NOTICEABLE

EDGES = (0.01, 0.1, 0.25, 0.5, 0.75, 0.9)
MOST_AMOUNTS = 8


def _spread(tally: Tally) -> Table:
    question = tally._asked
    if isinstance(question, ProbabilityQuestion):
        labels = [f"{low:.0%} to {high:.0%}" for low, high in zip((0, *EDGES), (*EDGES, 1), strict=True)]
        counts = Counter(labels[bisect.bisect(EDGES, guess)] for guess in tally.guesses)
        right = labels[bisect.bisect(EDGES, round(tally.answer, 9))]
        labels = [label for label in labels if counts[label] or label == right]
    else:
        counts, right = Counter(map(question.say, tally.guesses)), question.say(tally.answer)
        common = {right, *(label for label, _ in counts.most_common(MOST_AMOUNTS))}
        labels = [
            label
            for label in dict.fromkeys(map(question.say, sorted([*tally.guesses, tally.answer])))
            if label in common
        ]
        if others := sum(count for label, count in counts.items() if label not in common):
            labels.append("others")
            counts["others"] = others
    rows = [
        [each, str(counts[each]), Bar(counts[each] / len(tally.guesses)), "the answer" if each == right else ""]
        for each in labels
    ]
    return Table(["Guess", "People", "", ""], ">><<", rows)


def say_people(count: int) -> str:
    return f"{count} {'person' if count == 1 else 'people'}"


def _say_pooled(tally: Tally) -> str:
    """Say the room's one guess: the pool of chances, the median amount, or the option that most chose."""
    if (middle := tally.median if tally.pool is None else tally.pool) is not None:
        return tally._asked.say(middle)
    return say_favourites(tally.favourites)


def say_favourites(favourites: Sequence[str]) -> str:
    return favourites[0] if len(favourites) == 1 else f"a tie between {listing(favourites)}"


def _say_pool_against_members(tally: Tally) -> str:
    if tally.pool is None or len(tally.guesses) < 2:
        return ""
    error = abs(error_in_decibels(tally.pool, tally.answer))
    how_far = f"is {error:.1f} dB off, and " if math.isfinite(error) else ""
    return f"The pool {how_far}beats {tally.pool_beats} of the {len(tally.guesses)} guesses."


def room_calibration(room: Room) -> Document:
    found = room.calibration
    off = found.questions - found.right - found.close
    document: Document = [
        Heading("The room's calibration"),
        f"Guesses by {say_people(room.participants)}: {found.right} right, {found.close} close and {off} further off.",
    ]
    if found.overconfidence is not None:
        rows = [[str(band.guesses), say_percent(band.said), say_percent(band.true)] for band in found.bands]
        document += [_say_leaning(found), Table(["Guesses", "The room said", "The truth"], ">>>", rows)]
    if found.slips:
        document.append(f"Slips: {listing(f'{name} ({count})' for name, count in found.slips.items())}.")
    return document


def _say_leaning(found: Calibration) -> str:
    gap = found.overconfidence or 0
    if sum(band.guesses for band in found.bands) < FEWEST_TO_JUDGE:
        return "There are too few guesses at chances to say whether the room is overconfident."
    if abs(gap) < NOTICEABLE:
        return "On average the room was about as sure as it should have been."
    leaning, truth = ("overconfident", "less likely") if gap > 0 else ("underconfident", "likelier")
    return (
        f"The room was {leaning}: the side that people favoured was on average "
        f"{100 * abs(gap):.0f} points {truth} than they said."
    )


def pool_against_members(room: Room) -> Document:
    if not (score := room.pool_score):
        return []
    level = score.members - score.beats - score.loses_to
    questions = f"{score.questions} question{'' if score.questions == 1 else 's'} about a belief"
    rows = [
        [name, f"{brier:.3f}"]
        for name, brier in {
            "The average member": score.members_brier,
            "The pool": score.brier,
            "The exact answers": score.best_brier,
        }.items()
    ]
    return [
        Heading("Did the pool beat its members?"),
        f"Over {questions}, the pool did better than {score.beats} of its {score.members} members, "
        f"{f'as well as {level}, ' if level else ''}and worse than {score.loses_to}. "
        "Each is compared on the questions that they answered.",
        Table(["", "Brier score (lower is better)"], "<>", rows),
    ]


def _in_short(tally: Tally, is_first: bool) -> list[str]:
    figures = str(tally.question), str(len(tally.guesses)), tally._asked.say(tally.answer), _say_pooled(tally)
    return [tally._title if is_first else "", *figures, listing(tally.commonest_slips) if tally.slips else ""]


def _in_full(tally: Tally) -> Document:
    say = tally._asked.say
    figures = {"median": tally.median, "mean": tally.mean, "pool in odds": tally.pool}
    room_said = listing(f"{name} {say(figure)}" for name, figure in figures.items() if figure is not None)
    sentences = [
        f"The answer is {say(tally.answer)}.",
        f"The room: {_say_pooled(tally) if tally.median is None else room_said}.",
        _say_pool_against_members(tally),
        f"Slips: {listing(f'{name} ({count})' for name, count in tally.slips.items())}." if tally.slips else "",
    ]
    return [Item(f"{tally.question}.", tally._asked.text), " ".join(filter(None, sentences)), _spread(tally)]


@view.register
def _(room: Room) -> Document:
    document: Document = [
        Heading(f"The guesses of {room.participants} participant{'' if room.participants == 1 else 's'}")
    ]
    if len({tally.seed for tally in room.tallies}) > 1:
        document.append("They did not all use the same seed, so those with different numbers are counted apart.")
    by_exercise = [list(group) for _, group in itertools.groupby(room.tallies, lambda tally: tally._title)]
    rows = [_in_short(tally, tally is tallies[0]) for tallies in by_exercise for tally in tallies]
    document.append(Table(["Exercise", "Question", "People", "Answer", "The room", "Commonest slip"], "<>>><<", rows))
    document += [*room_calibration(room), *pool_against_members(room)]
    for tallies in by_exercise:
        document += [Heading(tallies[0]._title), *(block for tally in tallies for block in _in_full(tally))]
    return document
