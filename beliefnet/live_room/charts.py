"""Charts of a room's guesses, with type large enough for a projector."""

import statistics
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from beliefnet.live_room.interval_pools import middle_ninety, pool_of_intervals
from beliefnet.live_room.polls import Poll
from beliefnet.model.odds import say_percent
from beliefnet.present.document import say_number
from beliefnet.present.figures import GREY, INK, Chart, literal
from beliefnet.workshop.calibration import Calibration
from beliefnet.workshop.room import pool_of_chances

GUESSES, ANSWER, POOL = "#3b7dd8", "#1d7f45", "#b3541e"
TYPE_SIZE, BINS = 13, 50
EXTREME = 0.02  # a pool or an answer nearer to certainty than this is lost on an even scale
FARTHEST = 6  # powers of ten in the odds
OUTLIER = 5  # an amount this many ranges beyond the middle 80% is left off the scale
Rounds = Mapping[str, Sequence[Any]]


def spread(poll: Poll, rounds: Rounds, answer: Any) -> Chart:
    """Draw each round's guesses on one scale. `answer` is None while it is hidden."""
    chart = Chart()
    chart.figure.clear()
    chart.axes = list(chart.figure.subplots(len(rounds), 1, sharex=True, sharey=True, squeeze=False)[:, 0])
    chart.figure.set_size_inches(6.4, 3.4 if len(rounds) == 1 else 4.2)
    by_kind: dict[str, Any] = {"probability": _chances, "amount": _amounts, "interval": _intervals, "choice": _choices}
    by_kind[poll.kind](chart, poll, rounds, answer)
    for axes, name in zip(chart.axes, rounds, strict=True):
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=TYPE_SIZE)
        axes.set_title(name, loc="left", fontsize=TYPE_SIZE, fontweight="bold")
        if axes.get_legend_handles_labels()[0]:
            place = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0, "columnspacing": 1}
            axes.legend(ncols=2, frameon=False, fontsize=TYPE_SIZE - 1, handlelength=1.4, **place)
    return chart


def _histogram(axes: Any, places: Sequence[float], low: float, high: float) -> None:
    """Bars are centred on round numbers, which are what people guess."""
    half = (high - low) / BINS / 2
    edges = np.linspace(low - half, high + half, BINS + 2) - half / 1000  # so that no round number is on an edge
    axes.hist(np.clip(places, low, high), edges, color=GUESSES, rwidth=0.9)
    axes.set_xlim(low - 2 * half, high + 2 * half)
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.set_ylabel("People", fontsize=TYPE_SIZE)


def _lines(axes: Any, pool: tuple[float, str], answer: tuple[float, str] | None) -> None:
    axes.axvline(pool[0], color=POOL, linewidth=2.2, linestyle="--", label=f"Pool {pool[1]}")
    if answer:
        axes.axvline(answer[0], color=ANSWER, linewidth=2.6, label=f"Answer {answer[1]}")


def _chances(chart: Chart, _: Poll, rounds: Rounds, answer: float | None) -> None:
    pools = [pool_of_chances(guesses) for guesses in rounds.values()]
    in_odds = any(0 < min(each, 1 - each) < EXTREME for each in [*pools, *([] if answer is None else [answer])])

    def place(chances: Any) -> Any:
        within = np.clip(chances, 10.0**-FARTHEST, 1 - 10.0**-FARTHEST)
        return np.log10(within / (1 - within)) if in_odds else chances

    low, high = 0.0, 1.0
    if in_odds:
        uncertain = [each for each in [*np.concatenate(list(rounds.values())), answer or 0] if 0 < each < 1]
        low, high = min(-1, np.floor(place(uncertain).min())), max(1, np.ceil(place(uncertain).max()))
        ticks = [power for power in range(int(low), int(high) + 1) if high - low < 8 or power % 2 == 0]
        chances = [1 / (1 + 10.0**-power) if abs(power) < 1 else 10.0 ** -abs(power) for power in ticks]
        chances = [1 - chance if power > 0 else chance for power, chance in zip(ticks, chances, strict=True)]
        chart.axes[-1].set_xticks(place(chances), [f"{100 * chance:.6g}%" for chance in chances])
        chart.axes[-1].set_xlabel("On a scale of log odds", fontsize=TYPE_SIZE)
    else:
        chart.axes[-1].xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    for axes, guesses, pooled in zip(chart.axes, rounds.values(), pools, strict=True):
        _histogram(axes, place(guesses), low, high)
        marks = [(np.clip(place(each), low, high), say_percent(each)) for each in (pooled, answer or 0)]
        _lines(axes, marks[0], None if answer is None else marks[1])


def _without_outliers(values: Sequence[float]) -> tuple[float, float]:
    low, high = np.quantile(values, 0.1, method="higher"), np.quantile(values, 0.9, method="lower")
    reach = OUTLIER * (abs(high - low) or abs(high)) or np.inf
    kept = [each for each in values if min(low, high) - reach <= each <= max(low, high) + reach]
    return min(kept), max(kept)


def _amounts(chart: Chart, poll: Poll, rounds: Rounds, answer: float | None) -> None:
    everyone = [guess for guesses in rounds.values() for guess in guesses]
    medians = [statistics.median(guesses) for guesses in rounds.values()]
    ends = [0, *_without_outliers(everyone), *medians, answer or 0]
    low, high = min(ends), max(ends) if max(ends) > min(ends) else 1
    for axes, guesses, median in zip(chart.axes, rounds.values(), medians, strict=True):
        _histogram(axes, [guess for guess in guesses if low <= guess <= high], low, high)
        _lines(
            axes, (median, poll.question.say(median)), None if answer is None else (answer, poll.question.say(answer))
        )
    _number_axis(chart.axes[-1])
    if beyond := sum(not low <= guess <= high for guess in everyone):
        chart.axes[-1].set_xlabel(f"Guesses off the scale: {beyond}", fontsize=TYPE_SIZE)


def _number_axis(axes: Any) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda number, _: say_number(number, 12)))


def _intervals(chart: Chart, poll: Poll, rounds: Rounds, _: None) -> None:
    ends = [end for intervals in rounds.values() for interval in intervals for end in interval]
    unit = getattr(poll.question, "unit", "")
    pools = [middle_ninety(pool_of_intervals(intervals, unit)) for intervals in rounds.values()]
    shown = [*_without_outliers(ends), *np.ravel(pools)]
    low, high = min(shown), max(shown)
    if in_logs := min(ends) > 0 and high > 100 * low:
        low, high = min(ends), max(ends)
        chart.axes[-1].set_xscale("log")
        chart.axes[-1].xaxis.set_major_formatter(FuncFormatter(lambda number, _: say_number(number, 8)))
        chart.axes[-1].xaxis.set_minor_formatter(NullFormatter())
        chart.axes[-1].xaxis.get_major_locator().set_params(numticks=6)
    else:
        _number_axis(chart.axes[-1])
    for axes, intervals, (start, median, end) in zip(chart.axes, rounds.values(), pools, strict=True):
        lows, highs = np.array(sorted(intervals, key=np.prod if in_logs else sum)).T
        axes.axvspan(start, end, color=POOL, alpha=0.14, linewidth=0, label="Pool's 90%")
        axes.axvline(median, color=POOL, linewidth=2.2, linestyle="--", label="Its median")
        heights, width = (np.arange(len(lows)) + 0.5) / len(lows), np.clip(70 / len(lows), 0.4, 5)
        axes.hlines(heights, lows, highs, color=GUESSES, linewidth=width, capstyle="projecting")
        axes.set(yticks=[], ylim=(0, 1))
        axes.set_ylabel("A line each", fontsize=TYPE_SIZE)
    margin = 0.03 * (high - low)
    chart.axes[-1].set_xlim((low / 1.3, high * 1.3) if in_logs else (low - margin, high + margin))
    beyond = sum(not low <= end <= high for end in ends)
    remarks = [unit, f"ends off the scale: {beyond}" if beyond else ""]
    chart.axes[-1].set_xlabel(literal("; ".join(filter(None, remarks))), fontsize=TYPE_SIZE)


def _choices(chart: Chart, poll: Poll, rounds: Rounds, answer: str | None) -> None:
    choices = list(poll.question.choices)
    labels = [literal(textwrap.fill(choice, 24)) + ("\n(the answer)" if choice == answer else "") for choice in choices]
    for axes, guesses in zip(chart.axes, rounds.values(), strict=True):
        counts, colours = Counter(guesses), [ANSWER if choice == answer else GUESSES for choice in choices]
        bars = axes.barh(range(len(choices)), [counts[choice] for choice in choices], color=colours, height=0.7)
        axes.bar_label(bars, padding=4, fontsize=TYPE_SIZE)
        axes.set(yticks=range(len(choices)), yticklabels=labels, ylim=(len(choices) - 0.5, -0.5), xticks=[])
        axes.spines["bottom"].set_visible(False)
    lines = sum(label.count("\n") + 1 for label in labels)
    chart.figure.set_figheight(len(rounds) * max(2.2, 0.6 + 0.33 * lines))


def calibration_curve(found: Calibration) -> Chart:
    chart = Chart()
    chart.figure.set_figheight(3.4)
    (axes,), most = chart.axes, max(band.guesses for band in found.bands)
    said, true = [band.said for band in found.bands], [band.true for band in found.bands]
    axes.plot([0, 1], [0, 1], color=GREY, linestyle="--", label="Well calibrated")
    axes.plot(said, true, color=GUESSES, label="The room")
    sizes = [30 + 300 * band.guesses / most for band in found.bands]
    axes.scatter(said, true, sizes, color=GUESSES, edgecolor=INK, zorder=3, clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set_xlabel("What people said", fontsize=TYPE_SIZE)
    axes.set_ylabel("The truth, on average", fontsize=TYPE_SIZE)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.tick_params(labelsize=TYPE_SIZE)
    axes.legend(frameon=False, fontsize=TYPE_SIZE, ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1))
    return chart
