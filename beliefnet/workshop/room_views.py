"""What a room's guesses show."""

import bisect
import statistics
from collections import Counter

from beliefnet.model.names import listing
from beliefnet.present.document import Bar, Document, Heading, Item, Table, view
from beliefnet.workshop.marking import error_in_decibels
from beliefnet.workshop.questions import ProbabilityQuestion
from beliefnet.workshop.room import Room, Tally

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


def _in_short(tally: Tally) -> list[str]:
    middle = next((each for each in (tally.pool, tally.median) if each is not None), statistics.mode(tally.guesses))
    figures = str(tally.question), str(len(tally.guesses)), *map(tally._asked.say, (tally.answer, middle))
    return [tally._title if tally.question == 1 else "", *figures, next(iter(tally.slips), "")]


@view.register
def _(room: Room) -> Document:
    document: Document = [
        Heading(f"The guesses of {room.participants} participant{'' if room.participants == 1 else 's'}")
    ]
    if len({tally.seed for tally in room.tallies}) > 1:
        document.append("They did not all use the same seed, so those with different numbers are counted apart.")
    document.append(
        Table(
            ["Exercise", "Question", "People", "Answer", "The room", "Commonest slip"],
            "<>>>><",
            list(map(_in_short, room.tallies)),
        )
    )
    for tally in room.tallies:
        say = tally._asked.say
        figures = {"median": tally.median, "mean": tally.mean, "pool in odds": tally.pool}
        room_said = listing(f"{name} {say(figure)}" for name, figure in figures.items() if figure is not None)
        summary = f"The answer is {say(tally.answer)}." + (f" The room: {room_said}." if room_said else "")
        if tally.pool is not None and len(tally.guesses) > 1:
            error = abs(error_in_decibels(tally.pool, tally.answer))
            summary += f" The pool is {error:.1f} dB off, and beats {tally.pool_beats} of {len(tally.guesses)}."
        if tally.slips:
            summary += f" Slips: {listing(f'{name} ({count})' for name, count in tally.slips.items())}."
        if tally.question == 1:
            document.append(Heading(tally._title))
        document += [Item(f"{tally.question}.", tally._asked.text), summary, _spread(tally)]
    return document
