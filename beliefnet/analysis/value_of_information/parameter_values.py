"""The value of learning about uncertain parameters: of some exactly (EVPPI), of all (EVPI), or from a study (EVSI)."""

import functools
import itertools
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from typing import Protocol, TypeVar

import numpy as np

from beliefnet.analysis.influence_diagrams.payoffs_by_draw import DrawnPayoffs, PayoffsByDraw, Round, check_options_stay
from beliefnet.analysis.influence_diagrams.risk import Exponential
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.progress import Progress, tracking
from beliefnet.analysis.value_of_information.estimation import Estimate, Worths, estimate_worths
from beliefnet.analysis.value_of_information.knowing import Knowing
from beliefnet.analysis.value_of_information.regression import Inputs
from beliefnet.analysis.value_of_information.valued_candidate import Candidate, Reason
from beliefnet.inference.draws import Row
from beliefnet.model.errors import PrecisionError

Key = TypeVar("Key", bound=Hashable)

MOST_PRICES_TRIED = 20


class Information(Protocol):
    """Something that could be learnt about the draws."""

    @property
    def rows(self) -> Collection[Row]: ...

    @property
    def dimensions(self) -> int:
        """How many further levels its data take."""

    def bears_on(self, table: PayoffsByDraw) -> bool: ...

    def inputs(self, table: PayoffsByDraw, drawn: Round) -> Inputs | None:
        """Return what is known under each draw, or None if that is everything."""


def estimate_values(
    solver: Solver, informations: Mapping[Key, Information], seen: Collection[int] = (), progress: Progress = False
) -> dict[Key, Estimate]:
    """Value each piece of information on the same draws, together with seeing some nodes."""
    table = PayoffsByDraw(solver, seen)
    useful = {key: each for key, each in informations.items() if table.seen_size > 1 or each.bears_on(table)}
    rows = list(dict.fromkeys(row for each in useful.values() for row in each.rows))
    dimensions = max((each.dimensions for each in useful.values()), default=0)

    def worths(keys: Iterable[Key], price: float = 0.0, done: Callable[[], None] = lambda: None) -> dict[Key, Worths]:
        def rounds() -> Iterator[tuple[DrawnPayoffs, dict[Key, Callable[[], Inputs | None]]]]:
            for drawn in table.rounds(rows, dimensions, price=price):
                yield drawn.payoffs, {key: functools.partial(useful[key].inputs, table, drawn) for key in keys}

        return estimate_worths(rounds(), table.informed_decisions, table.seen_size, done)

    found = dict.fromkeys(informations, Estimate(0.0, 0.0, 0.0))
    steps = len(useful) * (table.count_rounds(dimensions) + (solver.attitude is not None))
    with tracking(progress, steps, "steps") as report:
        counter = itertools.count(1)
        for key, each in (worths(useful, done=lambda: report(next(counter))) if useful else {}).items():
            found[key] = each.estimate()
            if solver.attitude:
                found[key] = _buying_price(solver, each, lambda price, key=key: worths([key], price)[key].informed)  # type: ignore[misc]
                report(next(counter))
    return found


def _buying_price(solver: Solver, worths: Worths, informed_after_paying: Callable[[float], float]) -> Estimate:
    """Turn expected scores into a price. Under an exponential curve it is the gain in certain equivalent."""
    attitude, estimate = solver.attitude, worths.estimate()
    assert attitude

    def surplus(score: float) -> float:
        low, high = attitude.lowest - solver.spread, attitude.highest + solver.spread
        return attitude.amount_scoring(score, low, high) - attitude.amount_scoring(worths.uninformed, low, high)

    price = surplus(worths.uninformed + estimate.value)
    error = price - surplus(worths.uninformed + estimate.value - worths.error)
    if isinstance(attitude.curve, Exponential) or not price:
        return Estimate(price, error, estimate.change_probability)
    low, high = 0.0, np.inf  # prices known to be worth paying, and not to be
    for _ in range(MOST_PRICES_TRIED):
        left = surplus(informed_after_paying(price))
        low, high = (price, high) if left > 0 else (low, price)
        if min(abs(left), high - low) <= error / 4:
            return Estimate(price + left if low <= price + left <= high else price, error, estimate.change_probability)
        price = price + left if low < price + left < high else (low + high) / 2
    raise PrecisionError("No buying price was found under this utility curve. Try an exponential one.")


def perfect_information(solver: Solver) -> Estimate:
    """Return the value of knowing every parameter, and seeing every node that could be seen."""
    diagram, network = solver.diagram, solver.query.source
    others = diagram.coming_after(solver.before).union(network.utilities, network.decisions)
    visible = frozenset(range(len(network))) - others
    check_options_stay(solver, visible)
    # Given the parameters, the graph's independences hold; given every other node, few of them matter.
    later = {
        decision: tuple(knows | visible) for decision, knows in diagram.knowledge.items() if decision != solver.before
    }
    seen = diagram.on(network.in_plain_numbers).requisite_observations(
        solver.before, visible | diagram.knowledge[solver.before], later
    )
    return estimate_values(solver, {"all": Knowing(everything=True)}, seen)["all"]


def valued_parameters(solver: Solver, parameters: Mapping[str, Knowing], progress: Progress) -> list[Candidate]:
    network, candidates = solver.query.source, []
    for name, each in estimate_values(solver, parameters, progress=progress).items():
        is_fixed = name in network.parameters and not network.parameters.sources[name]
        reason: Reason = "known" if is_fixed else "never_decisive" if each.error else "independent"
        candidates.append(
            Candidate(
                name, None, None, reason, each.value, each.change_probability, _error=each.error, is_parameter=True
            )
        )
    return sorted(candidates, key=lambda candidate: -(candidate.value or 0))
