"""The risk profile of the advice, beside the runner-up's."""

import textwrap

import numpy as np

from beliefnet.analysis.recommendation import Recommendation
from beliefnet.analysis.test_selection.risk_profiles import RiskProfile
from beliefnet.present.figures import INK, Chart, literal
from beliefnet.present.reports.amounts import Amounts, say_chance
from beliefnet.present.reports.sections import Section
from beliefnet.present.reports.words import Words

MOST_BARS, MOST_STEPS = 10, 400
TAIL = 0.005  # beyond which a curve is not drawn, since one rare total can flatten all the rest
COLOURS = "#3b7dd8", "#e8a33d"


def risk_section(found: Recommendation, words: Words) -> Section:
    profiles, title = {}, "What could happen"
    if not (own := found.risk_profile):
        return Section(title, [])
    steps = found.first_steps(found.plan.start)
    profiles[f"Advice: {words.step(steps[0])}" if len(steps) == 1 else "Advice"] = own
    if found.runner_up and (other := found.runner_ups_risk_profile):
        profiles[f"Next best: {words.step(found.runner_up.step)}"] = other
    totals = np.unique(np.concatenate([profile.totals for profile in profiles.values()]))
    totals = totals[np.diff(totals, prepend=-np.inf) > 1e-12 * np.abs(totals)]
    if len(totals) == 1:
        return Section(title, [])
    chart, paid = Chart(), ", after the cost of any tests" if found.problem.offer.tests else ""
    if words.is_uncertain([found.network.nodes[test].name for test in found.problem.offer.tests]):
        paid = ", with any tests paid for at their average cost"
    chart.figure.set_size_inches(7.6, 2.7)
    if len(totals) <= MOST_BARS:
        _bars(chart, profiles, totals, words.in_full)
        guide = f"The chance of each result{paid}."
    else:
        _curves(chart, profiles, words.in_full)
        guide = f"The chance of doing at least as well as each result{paid}. The higher line is better there."
    if found.network is not found.declared:
        guide += " A result here is the average for one member of the cohort."
    chart.figure.legend(loc="outside upper center", ncols=2 if max(map(len, profiles)) < 36 else 1, frameon=False)
    return Section(title, [[guide], chart])


def _legend(name: str) -> str:
    return literal(textwrap.fill(name, 80, max_lines=2))


def _labels(totals: np.ndarray, amounts: Amounts) -> list[str]:
    """Write the totals with the fewest digits that tell them apart."""
    gaps = np.diff(totals)
    nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    return [literal(amounts.apart(total, 10 * gap)) for total, gap in zip(totals, nearest, strict=True)]


def _on_axis(amounts: Amounts) -> tuple[Amounts, str]:
    """A unit that follows the figure goes in the axis's title, and not on every tick."""
    return (
        (amounts, "Result") if amounts.say(1).endswith(tuple("0123456789")) else (Amounts(), f"Result ({amounts.unit})")
    )


def _bars(chart: Chart, profiles: dict[str, RiskProfile], totals: np.ndarray, amounts: Amounts) -> None:
    (axes,), width, (amounts, title) = chart.axes, 0.8 / len(profiles), _on_axis(amounts)
    columns = [np.abs(profile.totals[:, None] - totals).argmin(axis=1) for profile in profiles.values()]
    is_shared = np.bincount(np.concatenate(columns)) > 1
    for number, ((name, profile), own) in enumerate(zip(profiles.items(), columns, strict=True)):
        places = own + is_shared[own] * (number - 0.5) * width
        style = {"color": COLOURS[number], "hatch": "//" if number else "", "edgecolor": "white"}
        bars = axes.bar(places, profile.chances, width, label=_legend(name), **style)
        axes.bar_label(bars, list(map(say_chance, profile.chances)), fontsize=8 if len(totals) <= 7 else 6, color=INK)
    axes.set_xticks(range(len(totals)), _labels(totals, amounts), fontsize=9 if len(totals) <= 8 else 7)
    axes.set(xlabel=literal(title), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.margins(y=0.12)


def _curves(chart: Chart, profiles: dict[str, RiskProfile], amounts: Amounts) -> None:
    (axes,), (amounts, title) = chart.axes, _on_axis(amounts)
    low = min(profile.quantile(TAIL) for profile in profiles.values())
    high = max(profile.quantile(1 - TAIL) for profile in profiles.values())
    margin = 0.04 * (high - low or max(np.ptp(profile.totals) for profile in profiles.values()))
    grid = np.linspace(low - margin, high + margin, MOST_STEPS)
    for number, (name, profile) in enumerate(profiles.items()):
        at_least = np.append(np.cumsum(profile.chances[::-1])[::-1], 0.0)[np.searchsorted(profile.totals, grid)]
        style = {"color": COLOURS[number], "linestyle": "--" if number else "-", "linewidth": 2}
        axes.step(grid, at_least, where="pre", label=_legend(name), **style)
    axes.xaxis.set_major_formatter(lambda total, _: literal(amounts.say(total if abs(total) > 1e-6 * margin else 0, 9)))
    axes.xaxis.get_major_locator().set_params(nbins=6)
    axes.yaxis.set_major_formatter(lambda chance, _: f"{chance:.0%}")
    axes.set(xlabel=literal(title), ylabel="Chance of at least this", ylim=(0, 1.03))
    axes.grid(axis="y", color="#e3e7ed")
