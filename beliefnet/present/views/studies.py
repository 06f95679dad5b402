"""The value of a study by its size, and the values of information in someone's own simulation."""

import math
from collections.abc import Iterator

from beliefnet.analysis.value_of_information.estimation import CLEAR
from beliefnet.analysis.value_of_information.simulations import SimulationValues
from beliefnet.analysis.value_of_information.studies import StudySize, StudyValue
from beliefnet.model.names import listing
from beliefnet.model.odds import say_percent
from beliefnet.present.document import (
    Bar,
    Document,
    Heading,
    Table,
    say_estimate,
    say_number,
    say_with_error,
    shortened,
    titled,
    view,
)


def _say_chance(chance: float | None) -> str:
    """Whole percents: a simulated chance has no more digits than that, and is never surely 0 or 1."""
    if chance is None:
        return ""
    return "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else say_percent(round(chance, 2))


def _bar(value: float, most: float) -> Bar:
    return Bar(min(1.0, value / most) if most > 0 else 0.0)


@view.register
def _(study: StudyValue) -> Document:
    sizes = list(study.values())
    columns = {
        "Size": [f"{each.size:,}" for each in sizes],
        "EVSI": [say_with_error(each.value, each.error)[0] for each in sizes],
        "±": [say_with_error(each.value, each.error)[1] for each in sizes],
        "Changes choice": [_say_chance(each.change_probability) for each in sizes],
        "Cost": [say_number(each.cost) for each in sizes],
        "Net": [_say_net(study, each) for each in sizes],
    }
    columns = {heading: cells for heading, cells in columns.items() if any(cells)}
    bars = [_bar(each.value, study.ceiling.value) for each in sizes]
    ceiling = say_estimate(study.ceiling.value, study.ceiling.error)
    return [
        titled(f"The value of a study of {listing(study.informs)}", study.given),
        f"It reports {'; '.join(f'{name} = {formula}' for name, formula in study.data.items())}.",
        Table([*columns, ""], ">" * len(columns) + "<", list(zip(*columns.values(), bars, strict=True))),
        "EVSI is the expected value of its results for one decision, and ± a standard error.",
        f"Knowing {listing(study.informs)} exactly (EVPPI) is worth {ceiling}, which no size can pass.",
        *_say_best_size(study),
    ]


def _say_net(study: StudyValue, size: StudySize) -> str:
    return "" if size.net is None else say_estimate(size.net, study.population * size.error)


def _say_best_size(study: StudyValue) -> Iterator[str]:
    sizes, people = list(study.values()), say_number(study.population)
    top = max(sizes, key=lambda each: each.net or 0)
    if top.net is None:
        if study.population != 1:
            last = sizes[-1]
            total = say_estimate(study.population * last.value, study.population * last.error)
            yield f"Over {people} decisions, a size of {last.size:,} is worth {total}."
        yield "Give the study a cost to find the best size."
        return
    served = "" if study.population == 1 else f"{people} × "
    yield f"Net is {served}EVSI, less the cost (the expected net benefit of sampling)."
    is_doubtful = abs(top.net) < CLEAR * study.population * top.error
    if study.best is None:
        doubt = f", though at {top.size:,} the loss is within the error" if is_doubtful else ""
        yield f"No size that was tried repays its cost{doubt}."
        return
    yield f"The best size tried is {top.size:,}, which nets {_say_net(study, top)}."
    if is_doubtful:
        yield "That is within the error of nothing, so the study may not repay its cost."
    near = [
        f"{each.size:,}"
        for each in sizes
        if each is not top and top.net - (each.net or 0) < CLEAR * study.population * math.hypot(top.error, each.error)
    ]
    if near:
        yield f"At {listing(near)} the net value is the same to within the error. More draws may tell them apart."
    if len(sizes) > 1 and top is sizes[-1]:
        yield "It is the largest, so a larger study may be better still."
    elif len(sizes) > 1 and top is sizes[0] and top.size > 1:
        yield "It is the smallest, so a smaller study may be better still."


@view.register
def _(found: SimulationValues) -> Document:
    options = [
        [name, *say_with_error(mean, found.option_errors[name]), _say_chance(found.chance_best[name])]
        for name, mean in found.options.items()
    ]
    values = [
        [
            name,
            *say_with_error(each.value, each.error),
            _say_chance(each.change_probability),
            _bar(each.value, found.evpi.value),
        ]
        for name, each in found.items()
    ]
    document: Document = [
        Heading(f"Values of information, from {found.draws:,} draws"),
        Table(["Option", "Mean payoff", "±", "Best in"], "<>>>", options),
        f"{found.best} has the greatest mean payoff. Perfect information (EVPI) would add "
        f"{say_estimate(found.evpi.value, found.evpi.error)}.",
    ]
    if values:
        document += shortened(Table(["Input", "EVPPI", "±", "Changes choice", ""], "<>>><", values), "inputs")
        document.append("EVPPI is the value of knowing that input or group alone, and ± a standard error.")
    if faint := [name for name, each in found.items() if 0 < each.value < CLEAR * each.error]:
        document.append(f"With these draws, the value of {listing(faint)} cannot be told from zero.")
    return document
