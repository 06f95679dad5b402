"""How well one person's guesses matched the true chances."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from beliefnet.model.display import Record
from beliefnet.model.names import listing
from beliefnet.model.odds import say_percent
from beliefnet.present.document import Bar, Document, Heading, Table, view
from beliefnet.workshop.marking import Mark

BANDS = 5
NOTICEABLE, FEWEST_TO_JUDGE = 0.05, 5


@dataclass(frozen=True)
class Band:
    guesses: int
    said: float
    true: float


@dataclass(frozen=True, repr=False)
class Calibration(Record):
    """`overconfidence` is the mean chance given to the favoured side, less that side's true chance."""

    questions: int
    right: int
    close: int
    median_decibels: float | None
    brier: float | None
    best_brier: float | None
    overconfidence: float | None
    bands: tuple[Band, ...]
    slips: Mapping[str, int]


def calibration(marks: Iterable[Mark]) -> Calibration:
    """The true chances are known here, so no outcomes are needed, and a few guesses already say something."""
    marks = list(marks)
    verdicts, chances = Counter(each.verdict for each in marks), [each for each in marks if each.brier is not None]
    bands = [[each for each in chances if min(BANDS - 1, int(each.guess * BANDS)) == band] for band in range(BANDS)]

    def mean(figures: Iterable[float | None]) -> float | None:
        return statistics.fmean(figure or 0 for figure in figures) if chances else None

    return Calibration(
        len(marks),
        verdicts["right"],
        verdicts["close"],
        statistics.median(abs(each.decibels or 0) for each in chances) if chances else None,
        mean(each.brier for each in chances),
        mean(each.best_brier for each in chances),
        mean((each.guess - each.answer) * ((each.guess > 0.5) - (each.guess < 0.5)) for each in chances),
        tuple(
            Band(
                len(band), statistics.fmean(each.guess for each in band), statistics.fmean(each.answer for each in band)
            )
            for band in bands
            if band
        ),
        dict(Counter(each.slips[0] for each in marks if each.slips).most_common()),
    )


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
            "where the "
            f"lowest possible is {found.best_brier:.3f}. {leaning}",
            Table(["Guesses", "You said", "", "The truth", ""], ">><><", rows),
        ]
    if found.slips:
        document.append(f"Slips to watch for: {listing(f'{name} ({count})' for name, count in found.slips.items())}.")
    return document
