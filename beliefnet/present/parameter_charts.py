"""Charts of tornados, sweeps, studies and the values of parameters."""

import itertools
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap, to_rgba
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from beliefnet.analysis.sensitivity.sweeps import Sweep, Tornado
from beliefnet.analysis.sensitivity.switches import Switch
from beliefnet.analysis.value_of_information.estimation import Estimate
from beliefnet.analysis.value_of_information.ranking import Ranking
from beliefnet.analysis.value_of_information.simulations import SimulationValues
from beliefnet.analysis.value_of_information.studies import StudyValue
from beliefnet.model.errors import QuestionError
from beliefnet.model.names import listing
from beliefnet.present.document import say_estimate, say_number, titled
from beliefnet.present.figures import DASHES, GREY, INK, MOST_NAMED, Chart, chart_of, literal
from beliefnet.present.views.sweeps import MOST_BARS, capital, say_best, say_subject

LONGEST_TICK_LABEL, TITLE_LETTERS_PER_INCH = 28, 10
INCHES_PER_BAR, INCHES_AROUND_BARS = 0.42, 1.7
MOST_SWITCHES, LONGEST_OPTION = 2, 16  # in the note beside a bar
SPREAD = 2  # standard errors to each side


def _short(name: str, most: int = LONGEST_TICK_LABEL) -> str:
    return literal(name if len(name) <= most else name[: most - 1] + "…")


def _say_switch(switch: Switch) -> str:
    return say_number(float(f"{switch.value:.3g}"))


def _plain_numbers(*each_axis: Any) -> None:
    """Write whole amounts, since an offset such as +2.1e6 in a corner is easily missed."""
    for axis in each_axis:
        axis.set_major_formatter(FuncFormatter(lambda number, _: say_number(number)))
        if axis.get_scale() == "linear":
            axis.set_major_locator(MaxNLocator(4 if axis.axis_name == "x" else 6, steps=[1, 2, 2.5, 5, 10]))


def _entitle(chart: Chart, title: str, given: Sequence[str]) -> None:
    width = int(TITLE_LETTERS_PER_INCH * chart.figure.get_figwidth())
    chart.figure.suptitle("\n".join(map(literal, textwrap.wrap(titled(title, given).text, width, max_lines=3))))


def _legend(chart: Chart, handles: Sequence[Any] | None = None) -> None:
    handles = handles or chart.axes[0].get_legend_handles_labels()[0]
    chart.figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)


def _bar_chart(names: Sequence[str]) -> Chart:
    chart = Chart()
    chart.figure.set_size_inches(8, INCHES_AROUND_BARS + INCHES_PER_BAR * max(3, len(names)))
    chart.axes[0].set(yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.4, -0.6))
    _plain_numbers(chart.axes[0].xaxis)
    return chart


@chart_of.register
def _(found: Tornado) -> Chart:
    bars = found.bars[:MOST_BARS]
    chart = _bar_chart([f"{_short(b.parameter)}\n{say_number(b.low, 3)} to {say_number(b.high, 3)}" for b in bars])
    (axes,), places = chart.axes, range(len(bars))
    axes.use_sticky_edges = False
    axes.barh(places, [bar.most - bar.least for bar in bars], 0.6, [bar.least for bar in bars], color="C0", alpha=0.45)
    axes.plot([bar.worth_low for bar in bars], places, "o", color=INK, markerfacecolor="white", label="at its low end")
    axes.plot([bar.worth_high for bar in bars], places, "o", color=INK, markersize=4, label="at its high end")
    axes.axvline(found.worth, color=INK, linewidth=1, linestyle=":", label="none varied")
    for place, bar in enumerate(bars):
        if bar.switches or bar.best_low != found.best:
            switches, more = bar.switches[:MOST_SWITCHES], " …" if len(bar.switches) > MOST_SWITCHES else ""
            names = (_short(say_best(best), LONGEST_OPTION) for best in (bar.best_low, *(s.above for s in switches)))
            choices, values = " → ".join(names) + more, "; ".join(map(_say_switch, switches))
            note = f"{choices}\nat {values}" if values else f"{choices}\nthroughout"
            axes.text(1.02, place, note, transform=axes.get_yaxis_transform(), va="center", fontsize=9)
    axes.set_xlabel(literal(capital(found.measure)))
    some = f" (the widest {len(bars)} of {len(found.bars):,})" if len(bars) < len(found.bars) else ""
    _entitle(chart, f"What moves {say_subject(found)}{some}", found.given)
    _legend(chart)
    return chart


@chart_of.register
def _(found: Sweep) -> Chart:
    chart = _one_way(found) if len(found.values) == 1 else _two_way(found)
    subject = f"The best option for {found.decision}" if found.decision else capital(found.measure)
    _entitle(chart, f"{subject}, by {' and '.join(found.values)}", found.given)
    return chart


def _axis_label(found: Sweep, name: str) -> str:
    text = f"{found.labels[name]} ({name})" if found.labels[name] else name
    return "\n".join(map(literal, textwrap.wrap(text, 44, max_lines=2)))


def _option_lines(axes: Any, values: Sequence[float], figures: Sequence[Mapping[str, float]], named: Any) -> None:
    for option, dashes in zip(figures[0], itertools.cycle(("-", *DASHES))):
        label = _short(option) if option in named else None
        style = {"linestyle": dashes, "label": label} if label else {"color": GREY, "linewidth": 0.6}
        axes.plot(values, [each[option] for each in figures], **style)


def _one_way(found: Sweep) -> Chart:
    ((name, values),), points = found.values.items(), found.points
    chances = [point.chance_best for point in points if point.chance_best]
    has_chances, options = len(chances) == len(points), points[0].options
    chart = Chart(1 + bool(options) + has_chances)
    if not options or any(point.best is None for point in points):
        chart.axes[0].plot(values, [point.worth for point in points], color=INK, linewidth=2.2, label="best strategy")
    chart.axes[0].set_ylabel(literal(capital(found.measure)))
    if options:
        named = options if len(options) <= MOST_NAMED else {point.best for point in points}
        _option_lines(chart.axes[0], values, [point.options for point in points], named)
        # Worths are often so large beside their differences that their lines lie on each other.
        losses = [{option: point.worth - worth for option, worth in point.options.items()} for point in points]
        _option_lines(chart.axes[1], values, losses, named)
        chart.axes[1].set_ylabel("Shortfall from the best strategy")
        _legend(chart)
    for axes in chart.axes:
        axes.set_xlabel(_axis_label(found, name))
        _plain_numbers(axes.xaxis, axes.yaxis)
        for switch in found.switches:
            axes.axvline(switch.value, color=GREY, linestyle=":")
    for switch in found.switches[:MOST_NAMED]:
        where = chart.axes[1].get_xaxis_transform()
        chart.axes[1].text(switch.value, 1, _say_switch(switch), transform=where, rotation=90, ha="right", va="top")
    if has_chances:
        _option_lines(chart.axes[2], values, chances, named)
        chart.axes[2].set(ylabel="Chance of being best", ylim=(-0.02, 1.02))
        chart.axes[2].yaxis.set_major_formatter(PercentFormatter(1))
    return chart


def _two_way(found: Sweep) -> Chart:
    (first, across), (second, down) = found.values.items()
    chart = Chart()
    chart.figure.set_size_inches(6.8, 5.2)
    (axes,), handles = chart.axes, list[Any]()

    def grid(figures: Iterable[float]) -> np.ndarray:
        return np.reshape(list(figures), (len(across), len(down))).T

    if found.decision:
        winners = {point.best for point in found.points}
        shown = [option for option in (*found.points[0].options, None) if option in winners]
        colours = [to_rgba(f"C{place}", 0.45) for place in range(len(shown))]
        cells = grid(shown.index(point.best) for point in found.points)
        axes.pcolormesh(
            across, down, cells, cmap=ListedColormap(colours), vmin=-0.5, vmax=len(shown) - 0.5, rasterized=True
        )
        for place, option in enumerate(shown):
            name = "\n".join(map(literal, textwrap.wrap(say_best(option), 12, max_lines=3, placeholder="…")))
            axes.text(*_middle(across, down, cells == place), name, ha="center", va="center")
            handles.append(Patch(facecolor=colours[place], label=_short(say_best(option))))
    else:
        mesh = axes.pcolormesh(across, down, grid(point.worth for point in found.points), cmap="Blues", rasterized=True)
        chart.figure.colorbar(mesh, label=literal(found.measure))
    if across[0] <= found.base[first] <= across[-1] and down[0] <= found.base[second] <= down[-1]:
        base = found.base[first], found.base[second]
        handles += axes.plot(*base, "o", color=INK, markeredgecolor="white", label="base values", clip_on=False)
    axes.set(xlabel=_axis_label(found, first), ylabel=_axis_label(found, second))
    axes.set(xlim=(across[0], across[-1]), ylim=(down[0], down[-1]))
    _plain_numbers(axes.xaxis, axes.yaxis)
    if handles:
        _legend(chart, handles[-MOST_NAMED:])
    return chart


def _middle(across: Sequence[float], down: Sequence[float], region: np.ndarray) -> tuple[float, float]:
    """Return the point of a region, indexed [down][across], that is farthest from its edges."""
    from scipy.ndimage import distance_transform_edt

    row, column = np.unravel_index(distance_transform_edt(np.pad(region, 1))[1:-1, 1:-1].argmax(), region.shape)
    return across[column], down[row]


@chart_of.register
def _(study: StudyValue) -> Chart:
    rows, sizes = list(study.values()), list(study)
    errors, has_cost = SPREAD * np.array([each.error for each in rows]), rows[0].net is not None
    chart = Chart(1 + has_cost)
    style = {"marker": "o", "markersize": 3, "capsize": 2}
    by_size = chart.axes[0]
    line = by_size.errorbar(sizes, [each.value for each in rows], errors, label=f"± {SPREAD} standard errors", **style)
    handles = [line, by_size.axhline(study.ceiling.value, color=INK, linestyle="--", label="known exactly (EVPPI)")]
    by_size.set(ylabel="EVSI, for one decision", ylim=(0, 1.08 * max(by_size.get_ylim())))
    if has_cost:
        net = chart.axes[1]
        net.errorbar(sizes, [each.net for each in rows], study.population * errors, **style)
        net.axhline(0, color=GREY, linewidth=0.8)
        net.set_ylabel("Net benefit of the study")
        if (best := study.best) and best.net:
            handles += net.plot(
                best.size, best.net, "*", color="C1", markersize=14, label=f"best size: {best.size:,}", zorder=3
            )
            net.set_ylim(max(net.get_ylim()[0], -best.net), 1.15 * (best.net + study.population * SPREAD * best.error))
    for axes in chart.axes:
        axes.set(xlabel="Size of the study (n)", xscale="log" if 0 < 30 * sizes[0] <= sizes[-1] else "linear")
        axes.xaxis.set_minor_formatter(NullFormatter())
        _plain_numbers(axes.xaxis, axes.yaxis)
    _entitle(chart, f"The value of a study of {listing(study.informs)}", study.given)
    _legend(chart, handles)
    return chart


def _value_bars(values: Mapping[str, Estimate], evpi: Estimate | None, given: Sequence[str]) -> Chart:
    shown = dict(sorted(values.items(), key=lambda item: -item[1].value)[:MOST_BARS])
    chart = _bar_chart(list(map(_short, shown)))
    (axes,) = chart.axes
    errors = [SPREAD * each.error for each in shown.values()]
    label = f"whiskers of {SPREAD} standard errors"
    axes.barh(range(len(shown)), [each.value for each in shown.values()], 0.6, alpha=0.6)
    axes.errorbar(
        [each.value for each in shown.values()], range(len(shown)), xerr=errors, fmt="none", color=INK, label=label
    )
    for place, each in enumerate(shown.values()):
        text = say_estimate(each.value, each.error)
        axes.text(1.02, place, text, transform=axes.get_yaxis_transform(), va="center", fontsize=9)
    if evpi:
        label = f"everything known (EVPI): {say_estimate(evpi.value, evpi.error)}"
        axes.axvline(evpi.value, color=INK, linestyle="--", label=label)
    axes.set(xlabel="Value of knowing it exactly (EVPPI)", xlim=(0, None))
    some = f" (the greatest {len(shown)} of {len(values):,})" if len(shown) < len(values) else ""
    _entitle(chart, f"What is worth finding out{some}", given)
    _legend(chart)
    return chart


@chart_of.register
def _(found: SimulationValues) -> Chart:
    return _value_bars(found, found.evpi, ())


@chart_of.register
def _(ranking: Ranking) -> Chart:
    """The parameters, if any were valued, and otherwise the nodes."""
    candidates = [each for each in ranking.values() if each.is_parameter] or list(ranking.values())
    values = {each.name: Estimate(each.value, each.error) for each in candidates if each.value is not None}
    if not values:
        raise QuestionError("Only values for a decision are charted, and this ranking has none.")
    ceiling = None if ranking.ceiling is None else Estimate(ranking.ceiling, ranking.ceiling_error)
    evpi = ranking.parameters_evpi if candidates[0].is_parameter else ceiling
    return _value_bars(values, evpi, ranking.given)
