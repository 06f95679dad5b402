"""What a belief's tornado over time slices shows."""

from beliefnet.analysis.sensitivity.over_time import SensitivityOverTime
from beliefnet.model.names import listing
from beliefnet.model.odds import say_percent
from beliefnet.present.document import Document, titled, view
from beliefnet.present.views.sensitivity import tornado_table


@view.register
def _(found: SensitivityOverTime) -> Document:
    unnamed = f"Some numbers of {listing(found.unnamed)} were not varied, for want of a name or a range."
    return [
        titled(f"What {found.subject} hangs on", found.given),
        f"It is {say_percent(found.value)}. Each number changes at every step at once. Odds are divided and "
        f"multiplied by {found.odds_factor:g}, and a parameter moves over its range.",
        *(tornado_table(found) if len(found) else ["No such change moves it."]),
        *([unnamed] if found.unnamed else []),
    ]
