"""How well one person's guesses matched the true chances."""

import statistics
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from beliefnet.model.display import Record
from beliefnet.workshop.marking import Marking

BANDS = 5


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


def calibration(marks: Iterable[Marking]) -> Calibration:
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
