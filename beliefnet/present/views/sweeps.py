"""Tornado diagrams and sweeps over named parameters."""

import itertools
from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from beliefnet.analysis.sensitivity.settings import SweepPoint
from beliefnet.analysis.sensitivity.sweeps import Sweep, Tornado, TornadoBar
from beliefnet.analysis.sensitivity.switches import Switch
from beliefnet.model.names import listing
from beliefnet.model.odds import say_percent
from beliefnet.present.document import (
    Document,
    Span,
    Table,
    say_estimate,
    say_number,
    say_with_error,
    shortened,
    titled,
    view,
)

T = TypeVar("T")

MOST_BARS, MOST_ROWS, MOST_COLUMNS = 20, 11, 5
DEPENDS = "it depends on what is seen"


def capital(text: str) -> str:
    return text[0].upper() + text[1:]


def say_best(option: str | None) -> str:
    return DEPENDS if option is None else option


def _say_worth(worth: float, error: float) -> str:
    return say_with_error(worth, error)[0]


def _say_unbought(found: Tornado | Sweep) -> Document:
    if not found.unbought:
        return []
    tests = listing(found.unbought)
    return [f"These figures are for buying no test, though {tests} can be bought. `sensitivity` weighs the tests too."]


def say_subject(found: Tornado | Sweep) -> str:
    if found.unbought:
        return f"the best {found.measure} with no test"
    return f"the best strategy's {found.measure}" if found.decision else found.measure


def _say_switch(parameter: str, switch: Switch) -> str:
    value = f"about {say_number(switch.value, 3)}" if switch.error is None else say_estimate(switch.value, switch.error)
    below, above = ("one that depends on what is seen" if o is None else o for o in (switch.below, switch.above))
    return f"As {parameter} rises past {value}, the best option changes from {below} to {above}."


def _say_error(error: float) -> Document:
    if not error:
        return []
    size = say_with_error(0, error)[1]
    return [f"Averaging over other uncertain parameters, or cutting quantities, leaves errors of up to about {size}."]


def _spread_out(items: Sequence[T], most: int) -> list[T]:
    return [items[place] for place in np.unique(np.linspace(0, len(items) - 1, most).round().astype(int))]


def _peaks_inside(bar: TornadoBar) -> bool:
    ends = bar.worth_low, bar.worth_high
    return max(min(ends) - bar.least, bar.most - max(ends)) > 3 * bar.error + 1e-9 * abs(bar.most)


@view.register
def _(found: Tornado) -> Document:
    least, most = min(found.worth, *(b.least for b in found.bars)), max(found.worth, *(b.most for b in found.bars))
    error = max(bar.error for bar in found.bars)
    rows = [
        [
            bar.parameter,
            f"{say_number(bar.low, 3)} to {say_number(bar.high, 3)}",
            _say_worth(bar.worth_low, error),
            _say_worth(bar.worth_high, error),
            Span(*((worth - least) / (most - least or 1) for worth in (bar.least, bar.most, found.worth))),
        ]
        for bar in found.bars
    ]
    usual = f"With no parameter varied, it is {say_estimate(found.worth, found.error)}"
    if found.decision:
        best = f"is {found.best}" if found.best else "depends on what is seen"
        usual += f", and the best option for {found.decision} {best}. At each value the choice is made afresh"
    document: Document = [
        titled(f"What moves {say_subject(found)}", found.given),
        f"{usual}.",
        *shortened(Table(["Parameter", "Range", "At low", "At high", ""], "<>>><", rows), "parameters", MOST_BARS),
        *(_say_switch(bar.parameter, switch) for bar in found.bars for switch in bar.switches),
    ]
    if found.best and (
        steady := [bar.parameter for bar in found.bars if bar.best_low == found.best and not bar.switches]
    ):
        document.append(f"{found.best} stays best at every value tried of {listing(steady)}.")
    if inside := [bar.parameter for bar in found.bars if _peaks_inside(bar)]:
        document.append(f"For {listing(inside)}, the bar goes past its ends, to an extreme inside the range.")
    if found.left_out:
        document.append(f"Left out, as fixed with no range: {listing(found.left_out)}.")
    if found.only_for_tests:
        document.append(f"Left out, as bearing only on tests: {listing(found.only_for_tests)}.")
    return document + _say_unbought(found) + _say_error(error)


@view.register
def _(found: Sweep) -> Document:
    subject = f"The best option for {found.decision}" if found.decision else capital(found.measure)
    error = max(error for point in found.points for error in (point.error, *point.errors.values()))
    body = _one_way(found, error) if len(found.values) == 1 else _two_way(found, error)
    title = titled(f"{subject}, by {' and '.join(found.values)}", found.given)
    return [title, *body, *_say_unbought(found), *_say_error(error)]


def _one_way(found: Sweep, error: float) -> Document:
    (name,), shown = found.values, _spread_out(found.points, MOST_ROWS)
    some = (
        [f"That is {len(shown)} of the {len(found.points):,} values tried."] if len(shown) < len(found.points) else []
    )
    if not found.decision:
        rows = [[say_number(point.at[name], 4), _say_worth(point.worth, error)] for point in shown]
        return [Table([name, capital(found.measure)], ">>", rows), *some]
    options, observes = list(shown[0].options), any(point.best is None for point in found.points)
    has_chances = all(point.chance_best for point in found.points)
    headings = [name, *options, *(["Best strategy"] if observes else [])]
    headings += [f"P({option} is best)" for option in options if has_chances]
    rows = [
        [
            say_number(point.at[name], 4),
            *(_say_worth(point.options[option], error) for option in options),
            *([_say_worth(point.worth, error)] if observes else []),
            *(say_percent(round(chance, 3)) for chance in (point.chance_best or {}).values() if has_chances),
            say_best(point.best),
        ]
        for point in shown
    ]
    document: Document = [
        f"Under each option is the {found.measure} of committing to it.",
        Table([*headings, "Best"], ">" * len(headings) + "<", rows),
        *some,
        *(_say_switch(name, switch) for switch in found.switches),
    ]
    if not found.switches and shown[0].best:
        document.append(f"{shown[0].best} is best at every value tried.")
    if has_chances:
        most = max(each for point in found.points for each in (point.chance_best_errors or {}).values())
        document.append(
            "P is the chance that an option would prove best if every uncertain number were known, with a standard "
            f"error of up to {100 * most:.1g} percentage points. The likeliest to be best need not be the best bet."
        )
    return document


def _two_way(found: Sweep, error: float) -> Document:
    (first, across), (second, down) = found.values.items()
    lines = [found.points[place :: len(down)] for place in _spread_out(range(len(down)), MOST_ROWS)]
    tried = f"{len(across)} × {len(down)} points were tried."
    if found.decision:
        rows = [[say_number(line[0].at[second], 4), "; ".join(_say_runs(first, line))] for line in lines]
        return [
            Table([second, f"Best option, by {first}"], "><", rows),
            f"{tried} The ends of each stretch are among them.",
        ]
    headings = [second, *(f"{first} = {say_number(value, 4)}" for value in _spread_out(across, MOST_COLUMNS))]
    rows = [
        [say_number(line[0].at[second], 4), *(_say_worth(p.worth, error) for p in _spread_out(line, MOST_COLUMNS))]
        for line in lines
    ]
    return [Table(headings, ">" * len(headings), rows), tried]


def _say_runs(name: str, line: Sequence[SweepPoint]) -> Iterable[str]:
    for best, run in itertools.groupby(line, lambda point: point.best):
        values = [say_number(point.at[name], 4) for point in run]
        where = f"at {values[0]}" if len(values) == 1 else f"from {values[0]} to {values[-1]}"
        yield f"{say_best(best)} {'throughout' if len(values) == len(line) else where}"
