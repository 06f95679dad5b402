"""The most probable explanation (MPE) of the evidence, and the marginal MAP states of chosen nodes."""

import heapq
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.posteriors.marginals import are_certain
from beliefnet.inference.engine import supposing
from beliefnet.inference.factors import Scope
from beliefnet.model.convert import NetworkLike
from beliefnet.model.display import Result
from beliefnet.model.errors import QuestionError, TooLargeError
from beliefnet.model.findings import Evidence
from beliefnet.model.names import Names, listing, several
from beliefnet.model.odds import NEARLY_CERTAIN

MOST_LISTED_AT_ONCE, MOST_LISTED = 2**22, 2**28  # combinations of tied states and draws: before a search, and after
MOST_PASSES = 1000  # of that search


@dataclass(frozen=True, repr=False)
class MostProbable(Result):
    """The result of `most_probable`. Index it by node.

    Attributes
    ----------
    states : mapping
        Each node's state in the most probable combination.
    probability : float
        The probability of that combination, given the evidence.
    log_probability : float
        Its natural logarithm, which does not underflow.
    given : tuple of str
        The interventions and the evidence, in words.

    Examples
    --------
    >>> import beliefnet as bn
    >>> found = bn.most_probable(bn.load("sprinkler"), nodes=["Rain", "Sprinkler"])
    >>> found["Rain"], round(found.probability, 9)
    ('no', 0.72)
    """

    given: tuple[str, ...]
    states: Mapping[str, str]
    log_probability: float

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)

    def __getitem__(self, node: str) -> str:
        return self.states[Names(list(self.states), "one of the nodes asked for").match(node)]

    def _rows(self) -> list[dict[str, Any]]:
        return [{"node": node, "state": state} for node, state in self.states.items()]

    def _data(self) -> Mapping[str, Any]:
        figures = {"probability": self.probability, "log_probability": self.log_probability}
        return {"evidence": self.given, "states": self.states, **figures}


@dataclass(frozen=True, repr=False)
class LikeliestPath(MostProbable):
    """The likeliest states over time (the Viterbi path). `places` has each name's repeating node and step."""

    places: Mapping[str, tuple[str, int]]

    def _rows(self) -> list[dict[str, Any]]:
        return [{**row, "t": self.places.get(row["node"], (None, None))[1]} for row in super()._rows()]


def most_probable(
    network: NetworkLike,
    evidence: Evidence | None = None,
    *,
    nodes: Iterable[str] | None = None,
    do: Evidence | None = None,
    engine: str = "compiled",
) -> MostProbable:
    """Return the most probable explanation (MPE), or with `nodes` the marginal MAP states.

    The states are likeliest together, so they need not be each node's own likeliest state.

    Parameters
    ----------
    network : Network
        The network, or a pgmpy model.
    evidence : mapping, optional
        Findings by node: a state, `RuledOut`, or soft evidence (`Likelihood`, `SetBelief`).
    nodes : iterable of str, optional
        Maximise over these, and sum the rest out. By default, every node whose state was not observed.
    do : mapping, optional
        Interventions, as a state by node. Each node is cut from its causes (the do-operator).
    engine : {"compiled", "pgmpy"}, default "compiled"
        Which exact engine answers.

    Returns
    -------
    MostProbable

    Raises
    ------
    ImpossibleEvidenceError
        If the evidence has probability zero.
    UnknownNameError
        If a node or state is not in the network.
    TooLargeError
        If an exact answer would pass the memory limit, or uncertain parameters tie too many open nodes together.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.most_probable(bn.load("sprinkler"), {"WetGrass": "yes"}).states
    {'Rain': 'yes', 'Sprinkler': 'no'}
    """
    with Query(network, evidence, engine, do) as query:
        if query.cutting and (cut := query.cutting.grids.keys() - query.cutting.fixed):
            nodes = None if nodes is None else several(nodes)
            if nodes is None or not cut.isdisjoint(map(query.network.index.match, nodes)):
                raise QuestionError("A quantity has no likeliest state. Name only nodes that have states.")
        chosen = query.variables(nodes)
        if nodes is None:
            observed = {finding.variable for finding in query.findings if finding.kind == "state"}
            chosen = tuple(variable for variable in chosen if variable not in observed)
        best, log_probability = _likeliest(query, chosen)
    members = [query.network.nodes[variable] for variable in chosen]
    states = {node.name: node.states[state] for node, state in zip(members, best, strict=True)}
    if log_probability > -1e-9:  # too near for the logarithm to tell
        certain = are_certain(query, query.network.findings(states))
        log_probability = 0.0 if certain else min(log_probability, math.log(NEARLY_CERTAIN))
    if timeline := query.timeline:
        places = {node.name: at for node, v in zip(members, chosen, strict=True) if (at := timeline.place_of(v))}
        if places:
            return LikeliestPath(tuple(query.premises), states, log_probability, places)
    return MostProbable(tuple(query.premises), states, log_probability)


def _likeliest(query: Query, chosen: Scope) -> tuple[list[int], float]:
    """Return the chosen variables' likeliest states, and the log of their probability together.

    The draws of a shared parameter are summed out first, which ties together all the tables that vary with it.
    """
    network, sizes = query.network, query.engine.factors.sizes
    drawn = [child for hidden in network.hidden for child in network.children[hidden] if child not in network.utilities]
    tied = {member for child in drawn for member in (child, *network.parents[child])}.intersection(chosen)
    entries = math.prod(sizes[variable] for variable in (*tied, *network.hidden))
    if entries > MOST_LISTED_AT_ONCE and (found := _best_first(query, chosen)):
        return found
    if entries > MOST_LISTED:
        names = listing(sorted(set().union(*(query.source.table_sources[child] for child in drawn))))
        raise TooLargeError(
            f"Uncertainty about {names} ties {len(tied):,} nodes together, and none of their combinations stands out "
            f"enough to be found. Ask about fewer nodes, or give {names} a fixed value."
        )
    return query.engine.most_probable(query.findings, chosen)


def _best_first(query: Query, chosen: Scope) -> tuple[list[int], float] | None:
    """Extend the likeliest partial assignment until one is whole: no other can beat it, as extending never gains.

    The surest node is taken next, which keeps the branches few. Return None if there are too many all the same.
    """
    factors = query.engine.factors
    pending: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())]  # minus the log probability, and the states
    for _ in range(MOST_PASSES):
        surprise, assigned = heapq.heappop(pending)
        states, findings = dict(assigned), query.findings
        if not (left := tuple(variable for variable in chosen if variable not in states)):
            return [states[variable] for variable in chosen], -surprise
        for variable, state in assigned:
            findings = supposing(findings, variable, np.eye(factors.sizes[variable])[state])
        beliefs, _ = query.engine.marginals(findings, left)
        surest = left[int(np.argmax([beliefs[factors.span(variable)].max() for variable in left]))]
        for state, belief in enumerate(beliefs[factors.span(surest)].tolist()):
            if belief:
                heapq.heappush(pending, (surprise - math.log(belief), (*assigned, (surest, state))))
    return None
