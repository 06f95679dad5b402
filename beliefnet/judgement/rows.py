"""Putting a judgement into a network, as a row with its sample size."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from beliefnet.judgement.distributions import Distribution
from beliefnet.judgement.eliciting import Bets
from beliefnet.judgement.families import Dirichlet
from beliefnet.judgement.pooling import DiscretePool, read_discrete
from beliefnet.model.errors import JudgementError
from beliefnet.model.findings import Evidence
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance


def _row(judged: Any, cuts: Sequence[float] | None) -> tuple[dict[str, float], float | None]:
    """Return probabilities by state, and the sample size if the judgement implies one."""
    if isinstance(judged, Distribution) and cuts is not None:
        between = (f"{low:g} to {high:g}" for low, high in itertools.pairwise(cuts))
        shares = judged.discretize(cuts)
        return dict(zip([f"below {cuts[0]:g}", *between, f"above {cuts[-1]:g}"], shares, strict=True)), None
    if isinstance(judged, Distribution):
        if judged.support[0] < 0 or judged.support[1] > 1:
            raise JudgementError(f"{judged} is not about a probability, so give the cut points between its states.")
        mean = judged.mean()
        return {"yes": mean, "no": 1 - mean}, mean * (1 - mean) / judged.sd() ** 2 - 1  # the beta as wide as it
    if isinstance(judged, Dirichlet):
        return {state: count / judged.sample_size for state, count in judged.counts.items()}, judged.sample_size
    if isinstance(judged, DiscretePool):
        return dict(judged.probabilities), None
    if isinstance(judged, Bets):
        return {"yes": judged.anticipated, "no": 1 - judged.anticipated}, None
    raise JudgementError(f"A row comes from a distribution, a pool or bets, not from {type(judged).__name__}.")


def as_node(
    name: str,
    judged: Any,
    *,
    cuts: Sequence[float] | None = None,
    states: Sequence[str] | None = None,
    sample_size: float | None = None,
) -> Chance:
    """Return a node with no parents. A quantity is split at `cuts`; a rate gives the first state's probability.

    >>> from beliefnet.judgement import normal
    >>> node = as_node("Frost", normal(0, 5), cuts=[0])
    >>> node.states, node.table
    (('below 0', 'above 0'), [0.5, 0.5])
    """
    row, implied = _row(judged, cuts)
    return Chance(name, states or list(row), table=list(row.values()), sample_size=sample_size or implied)


def with_row(
    network: Network,
    node: str,
    judged: Any,
    given: Evidence | None = None,
    *,
    cuts: Sequence[float] | None = None,
    sample_size: float | None = None,
) -> Network:
    """Return the network with one row of a node replaced: that for the parents' states in `given`.

    States are matched by name if the judgement uses the node's names, and otherwise taken in order.
    """
    variable, old = network.index[node], network[node]
    if not isinstance(old, Chance) or not isinstance(old.table, np.ndarray):
        raise JudgementError(f"{old.name} has no plain table of probabilities to put a row in.")
    chosen = {finding.node: finding.state for finding in network.findings(given)}
    if chosen.keys() != set(old.parents) or None in chosen.values():
        raise JudgementError(
            f"A row of {old.name} is named by one state for each parent: {listing(old.parents) or 'it has none'}."
        )
    row, implied = _row(judged, cuts)
    by_name = {state.casefold() for state in row} == {state.casefold() for state in old.states}
    position: tuple[Any, ...] = tuple(chosen[parent] for parent in old.parents)
    table = old.table.copy()
    table[position] = read_discrete(old.name, row if by_name else list(row.values()), network.state_index[variable])
    sizes = np.array(np.broadcast_to(0.0 if old.sample_size is None else old.sample_size, table.shape[:-1]))
    sizes[position] = sample_size or implied or 0
    return network.replace(replace(old, table=table, sample_size=sizes if sizes.any() else None))
