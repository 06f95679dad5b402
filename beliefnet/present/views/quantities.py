"""What beliefs in quantities show."""

import math

from beliefnet.analysis.posteriors.quantities import BeliefsOfQuantities, QuantityBelief
from beliefnet.model.names import listing
from beliefnet.model.number_ranges import say_exactly
from beliefnet.present.document import Document, Table, say_number, titled, view
from beliefnet.present.views.beliefs import belief_table, remarks_on

BLOCKS, BARS = " ▁▂▃▄▅▆▇█", 16
ROUGH = 0.1  # of a standard deviation


def say_beside(number: float, spread: float) -> str:
    """Write a number to about a hundredth of a spread."""
    places = 2 - math.floor(math.log10(max(spread, 1e-6 * abs(number) * (spread < 1e-12 * abs(number))) or 1))
    return f"{round(number, places) + 0.0:,.{max(places, 0)}f}" if -13 < places < 13 else f"{number:.3g}"


def _shape(belief: QuantityBelief) -> str:
    _, shares = belief.histogram(BARS)
    blocks = "".join(BLOCKS[math.ceil(8 * share / max(shares) - 0.05)] for share in shares)
    return blocks + " (log scale)" * belief.is_logarithmic


def _row(name: str, belief: QuantityBelief, mark: str) -> list[str]:
    name += f" ({belief.unit})" if belief.unit else ""
    if belief.reading is not None:
        return [name, say_exactly(float(f"{belief.reading:.15g}")), "", "", "", "", "", "", mark]
    points = [belief.quantile(level) for level in (0.05, 0.5, 0.95)]
    spread = min(belief.sd, points[2] - points[0] or belief.sd)
    scales = points if belief.is_logarithmic else [spread] * 3
    ends = [f"{x:,.0f}" if belief.is_whole else say_beside(x, scale) for x, scale in zip(points, scales, strict=True)]
    figures = say_beside(belief.mean, spread), say_beside(belief.sd, belief.sd), *ends
    error = max([belief.error, *(point.error for point in points if not belief.is_whole)])
    return [name, *figures, say_number(error, 1), _shape(belief), mark]


@view.register
def _(beliefs: BeliefsOfQuantities) -> Document:
    query, quantities = beliefs.query, beliefs.quantities
    marks = {each.node: "observed" if each.state is not None else "evidence" for each in query.findings}
    marks |= {each.node: "set" for each in query.done}
    document: Document = [titled("Beliefs", query.premises)]
    if rows := [_row(name, belief, marks.get(name, "")) for name, belief in quantities.items()]:
        document.append(Table(["Quantity", "Mean", "SD", "5%", "50%", "95%", "±", "", ""], "<>>>>>><<", rows))
    notes = (
        ["± is the most that cutting it into intervals is likely to have moved those figures."]
        if any(row[2] for row in rows)
        else []
    )
    if rough := [name for name, each in quantities.items() if each.error > ROUGH * each.sd > 0]:
        notes.append(f"The mean and SD of {listing(rough)} are rough, as a heavy tail or a tight loop makes them.")
    named = [name for name in beliefs if name in query.declared and len(query.declared[name].states) > 1]
    if others := [name for name in beliefs if name in named or name not in quantities]:
        document.append(belief_table(beliefs, others, beliefs.settled()))
        if (error := max((max(each) for each in beliefs.errors.values()), default=0)) > 1e-7:
            notes.append(f"The cutting may have moved the chances by up to {say_number(100 * error, 1)} points.")
    if beliefs.is_density:
        logarithm = beliefs.log_probability
        density = f"{math.exp(logarithm):.4g}" if abs(logarithm) < 700 else f"10^{logarithm / math.log(10):.1f}"
        notes.append(f"The evidence has density {density}.")
    return [*document, *filter(None, [" ".join(notes)]), *remarks_on(beliefs, has_probability=not beliefs.is_density)]
