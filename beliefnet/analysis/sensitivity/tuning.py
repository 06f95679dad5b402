"""Parameter tuning: the least change to one number that moves a belief or flips a choice (Chan and Darwiche 2002)."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.prospects import ROUNDING, one_hot
from beliefnet.analysis.influence_diagrams.risk import Risk, solve_increasing
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.sensitivity.gradients import Prospect
from beliefnet.analysis.sensitivity.shared_entries import refuse_time_slices
from beliefnet.analysis.sensitivity.table_entries import TableEntries, TableEntry
from beliefnet.analysis.sensitivity.variation import BELIEF, MovedUtilities, Variation
from beliefnet.model.convert import NetworkLike, as_network
from beliefnet.model.display import Record
from beliefnet.model.errors import QuestionError, TooLargeError
from beliefnet.model.findings import Evidence
from beliefnet.model.odds import Probability, read_probability, say_probability
from beliefnet.model.tables import Array

MOST_CHANGES = 200
MOST_FLIPS_TRIED = 20_000_000  # options times table entries
NEARLY_ONE = 1e-9  # nearer than this, a probability is better given by its complement
SEARCHED_RANGES = 2.0 ** np.arange(-6, 21)  # how far a utility is moved under a risk attitude, in its node's range


@dataclass(frozen=True)
class Change:
    """A change to one number that reaches an aim.

    Attributes
    ----------
    parameter : TableEntry
    to : float
        Its new value.
    then : str or None
        The option that draws level, if the aim is to flip a decision.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.flip_decision(bn.load("party")).smallest.then
    'indoors'
    """

    parameter: TableEntry
    to: float
    then: str | None


@dataclass(frozen=True, repr=False)
class Changes(Record):
    """Single changes that each reach an aim, as `smallest_change` and `flip_decision` return them.

    Attributes
    ----------
    given : tuple of str
        The interventions and evidence, in words.
    aim : str
    changes : tuple of Change
        Probabilities by the least change in odds, then utilities; at most 200.
    smallest : Change or None
    left_out : tuple of str
        Nodes whose rules are too large to write out.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.flip_decision(bn.load("party")).aim
    'make Place = porch no longer best'
    """

    given: tuple[str, ...]
    aim: str
    changes: tuple[Change, ...]
    left_out: tuple[str, ...]

    @property
    def smallest(self) -> Change | None:
        return self.changes[0] if self.changes else None

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"parameter": str(c.parameter), "now": c.parameter.value, "to": c.to, "then": c.then} for c in self.changes
        ]


def smallest_change(
    network: NetworkLike,
    node: str,
    state: Any,
    evidence: Evidence | None = None,
    *,
    to: Probability,
    do: Evidence | None = None,
    engine: str = "compiled",
) -> Changes:
    """Return the changes to single numbers that would each bring a belief to a wanted value (parameter tuning).

    Parameters
    ----------
    network : Network or pgmpy model
    node, state : str
        The belief in question: that this node is in this state.
    evidence : mapping, optional
        Findings by node.
    to : float or str
        The belief wanted.
    do : mapping, optional
        Interventions, as states by node.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    Changes

    Raises
    ------
    QuestionError
        If the node has no belief, or the evidence sets a belief.
    ImpossibleEvidenceError
        If the findings cannot all be true.

    Examples
    --------
    >>> import beliefnet as bn
    >>> found = bn.smallest_change(bn.load("gift"), "Liked", "yes", {"SaidSo": "yes"}, to="60%")
    >>> str(found.smallest.parameter), round(found.smallest.to, 3)
    ('P(Liked = yes)', 0.577)
    """
    wanted = read_probability(to)
    refuse_time_slices(as_network(network), "Tuning", "Ask for the sensitivity, or sweep a parameter")
    with Query(network, evidence, engine, do, parameters="base case") as query:
        variation = Variation(query)
        subject, belief, prospect = variation.belief(query, node, state)
    zero, one, rest = variation.entries.ends(prospect)
    ends = rest + np.array([zero, one])
    evidence_at = BELIEF.probability(ends)
    gaps = variation.advantage(BELIEF, ends, evidence_at[..., None] * [1 - wanted, wanted])
    now = "<1e-300" if 0 < belief < 1e-300 else say_probability(belief, 4)
    aim = f"bring {subject} from {now} to {say_probability(wanted, 4)}"
    return _changes(variation, aim, [(None, _closing(variation.entries, gaps, evidence_at))])


def flip_decision(
    network: NetworkLike,
    evidence: Evidence | None = None,
    *,
    risk: Risk | None = None,
    do: Evidence | None = None,
    engine: str = "compiled",
) -> Changes:
    """Return the changes to single numbers at which another option draws level with the best (switching values).

    Parameters
    ----------
    network : Network or pgmpy model
    evidence : mapping, optional
        Findings by node.
    risk : Exponential, function or mapping, optional
        A utility curve for the total of the utility nodes. By default one is risk-neutral.
    do : mapping, optional
        Interventions, as states by node.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    Changes

    Raises
    ------
    QuestionError
        Unless there is one open decision, with nothing left to observe, whose best option is the base case's too.
    ImpossibleEvidenceError
        If the findings cannot all be true.

    Examples
    --------
    >>> import beliefnet as bn
    >>> change = bn.flip_decision(bn.load("party")).smallest
    >>> str(change.parameter), round(change.to, 3), change.then
    ('P(Weather = sun)', 0.375, 'indoors')
    """
    refuse_time_slices(as_network(network), "Tuning", "Ask for the sensitivity, or sweep a parameter")
    with Query(network, evidence, engine, do, parameters="base case") as query:
        solver = Solver(query, risk=risk)
        diagram, decision = solver.diagram, solver.before
        if len(diagram.knowledge) > 1 or diagram.requisite_observations(decision, diagram.knowledge[decision], {}):
            raise QuestionError(
                "Flipping needs one open decision with nothing left to observe. Give the other decisions' options, "
                "and what it observes, as evidence."
            )
        variation, node = Variation(query, diagram.network), query.network.nodes[decision]
        scale, entries, options = diagram.scale, variation.entries, range(len(node.states))
        if len(options) * len(entries.values) > MOST_FLIPS_TRIED:
            raise TooLargeError(
                f"{len(options):,} options times {len(entries.values):,} numbers is past the limit of "
                f"{MOST_FLIPS_TRIED:,} changes to try. Keep fewer options."
            )
        best = int(solver.strategy.policies[decision].options)
        if query.is_base_case:
            with Query(network, evidence, engine, do) as averaged:
                advised = int(Solver(averaged, risk=risk).strategy.policies[decision].options)
            if advised != best:
                raise QuestionError(
                    f"Flipping takes the parameters at their base values, where {node.states[best]} is best, but with "
                    f"their uncertainty {node.states[advised]} is. Ask for the sensitivity of the "
                    "advice, which allows for it."
                )

        utilities = MovedUtilities(solver.attitude, entries) if solver.attitude else None

        def outlook(option: int) -> tuple[Array, Array, Array]:
            """Return an option's prospect, that with each probability at 0 and at 1, and its slope by each utility."""
            prospect = variation.gradients.prospect({decision: one_hot(option, len(options))})
            zero, one, rest = entries.ends(prospect)
            return (
                prospect.now,
                rest + np.array([zero, one]),
                entries.utility_slopes(Prospect([], {}) if utilities else prospect),
            )

        now, ends, slopes = outlook(best)

        def drawing_level(option: int) -> Array:
            other_now, other_ends, other_slopes = outlook(option)
            found = _closing(entries, variation.advantage(scale, ends, other_ends), scale.probability(ends))
            if utilities:
                taken = (
                    query.on(query.network, query.network.findings({node.name: node.states[o]})) for o in (best, option)
                )
                chances, other_chances = map(utilities.chances, taken)
                lead = scale.gain(now, other_now).amount
                for position in np.flatnonzero(entries.ranges).tolist():
                    found[:, position] = _level_utility(utilities, chances - other_chances, lead, position)
                return found
            apart = slopes - other_slopes
            moves = np.abs(apart) > variation.gradients.roughness * ROUNDING * (slopes + other_slopes)
            with np.errstate(over="ignore"):
                steps = -scale.gain(now, other_now).amount / apart[moves]
            found[:, moves] = (
                entries.values[moves] + steps,
                np.ones(len(steps)),
                np.abs(steps) / entries.ranges[moves],
            )
            return found

        rivals = (
            (node.states[option], drawing_level(option)) for option in diagram.options_always_open() if option != best
        )
        return _changes(variation, f"make {node.name} = {node.states[best]} no longer best", rivals)


def _level_utility(utilities: MovedUtilities, apart: Array, lead: float, position: int) -> tuple[float, float, float]:
    """Find the nearest value of a utility that uses up a lead in expected score, in the form that `_closing` gives.

    `apart` is the leader's chance of each outcome, less the rival's.
    """
    now, reach = float(utilities.entries.values[position]), float(utilities.entries.ranges[position])

    def behind(side: int, distance: float) -> float:
        return -(lead + utilities.change(apart, position, now + side * distance * reach))

    for near, far in itertools.pairwise([0.0, *SEARCHED_RANGES.tolist()]):
        sides = [side for side in (-1, 1) if behind(side, far) > 0]
        if found := [(solve_increasing(partial(behind, side), near, far), side) for side in sides]:
            distance, side = min(found)
            return now + side * distance * reach, 1.0, distance
    return math.nan, math.nan, math.nan


def _closing(entries: TableEntries, gaps: Array, evidence: Array) -> Array:
    """Find where a gap closes that is a line in each probability, from it and P(evidence) at 0 and at 1.

    Return that value, its complement, and the change in log odds. They are NaN where there is none.
    """
    below, above = np.abs(gaps)
    closes = (np.sign(gaps[0]) != np.sign(gaps[1])) & (entries.ranges == 0)
    closes &= (above > 0) & (evidence[0] > 0) | (below > 0) & (evidence[1] > 0)
    with np.errstate(all="ignore"):
        change = np.log(below) - np.log(above) - np.log(entries.values) + np.log(entries.complements)
        found = [below / (below + above), above / (below + above), np.nan_to_num(np.abs(change), posinf=np.inf)]
    return np.where(closes, found, np.nan)


def _changes(variation: Variation, aim: str, ways: Iterable[tuple[str | None, Array]]) -> Changes:
    """Each way gives changes as `_closing` does. Keep the nearest for each parameter."""
    entries = variation.entries
    now, thens = entries.values, np.full(len(entries.values), None)
    to, complements, sizes = nearest = np.full((3, len(now)), np.nan)
    for then, found in ways:
        same_size = (found[2] == sizes) & (np.abs(found[0] - now) < np.abs(to - now))
        nearer = np.isfinite(found[0]) & (np.isnan(to) | (found[2] < sizes) | same_size)
        nearest[:, nearer], thens[nearer] = found[:, nearer], then

    def change(position: int) -> Change:
        if 0 < complements[position] < NEARLY_ONE and (other := entries.other_state(position)):
            return Change(other, float(complements[position]), thens[position])
        return Change(entries[position], float(to[position]), thens[position])

    order = np.lexsort([np.abs(to - now), sizes, entries.ranges > 0])
    changes = tuple(map(change, order[~np.isnan(to[order])][:MOST_CHANGES].tolist()))
    return Changes(variation.given, aim, changes, tuple(variation.left_out))
