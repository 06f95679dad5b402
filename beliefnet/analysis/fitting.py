"""Learning a network's tables from cases. Empty cells and unseen nodes are handled by EM."""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from beliefnet.analysis.case_columns import check_decisions_made, node_columns, read_columns
from beliefnet.inference.compiled.counting import Counter
from beliefnet.inference.engine import Column
from beliefnet.inference.factors import Factors
from beliefnet.model.convert import NetworkLike, as_network
from beliefnet.model.errors import ConvergenceWarning, ImpossibleEvidenceError, QuestionError
from beliefnet.model.names import several
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance
from beliefnet.model.tables import Array

if TYPE_CHECKING:
    import pandas as pd


def fit(
    network: NetworkLike,
    cases: "pd.DataFrame",
    *,
    prior_strength: float | Mapping[str, ArrayLike] | None = None,
    from_scratch: bool = False,
    nodes: Iterable[str] | None = None,
    tolerance: float = 1e-6,
    max_rounds: int = 1000,
    progress: Callable[[int, int], None] | None = None,
) -> Network:
    """Return the network with its tables updated by the cases, and each row's new sample size.

    A present row counts as `prior_strength` cases: by default its own sample size, or else 1. With 0, the result
    is the maximum-likelihood one. `from_scratch` puts uniform rows in the place of the present ones. Rules, and
    nodes that are not in `nodes`, stay as they are; so does a node that its parents settle, unless it is named or
    learnt from scratch. The strength may also be given by node, and then by row.
    EM stops when no probability moves by more than `tolerance`,
    and before each round calls `progress` with the rounds done and `max_rounds`.

    >>> import beliefnet as bn, pandas as pd
    >>> rain = bn.fit(bn.load("sprinkler"), pd.DataFrame({"Rain": ["yes"] * 4}), prior_strength=4)["Rain"]
    >>> rain.table.round(9).tolist(), float(rain.sample_size)
    ([0.6, 0.4], 8.0)
    """
    by_node = prior_strength if isinstance(prior_strength, Mapping) else None
    given = (
        np.concatenate([[], *map(np.ravel, by_node.values())]) if by_node is not None else np.array(prior_strength or 0)
    )
    if not ((given >= 0) & (given < math.inf)).all() or max_rounds < 1:
        raise QuestionError("The prior strength must be at least 0, and the rounds at least 1.")
    network = as_network(network)
    columns = _filled_columns(network, cases)
    if not len(cases) or not columns:
        raise QuestionError("There are no cases to learn from.")
    check_decisions_made(network, columns, (), cases.index)
    factors = network.derived(Factors)
    learned = _learned_nodes(network, nodes, set(factors.ancestors(columns)))
    if nodes is None and not from_scratch:
        learned = _without_formulas(network, learned, columns, cases.index)
    priors = {
        v: np.full(node.table.shape, 1 / len(node.states)) if from_scratch else node.table
        for v, node in learned.items()
    }
    strengths = {
        v: _strength(node, prior_strength if by_node is None else by_node.get(node.name), from_scratch)
        for v, node in learned.items()
    }

    def updated(counts: Mapping[int, Array]) -> dict[int, Array]:
        return {v: _rows(counts[v] + strengths[v][..., None] * prior, prior) for v, prior in priors.items()}

    counts = _whole_counts(factors, columns, learned, len(cases))
    if any(table.sum() < len(cases) for table in counts.values()):
        counter, tables = Counter(factors, columns, len(cases)), list(factors.tables)
        current = _starting_tables(
            learned, counts, updated(counts), {v: (strengths[v] == 0) | from_scratch for v in learned}
        )
        for done in range(max_rounds):
            if progress:
                progress(done, max_rounds)
            for variable, table in current.items():
                tables[variable] = table
            counts, logs = counter.run(tables)
            if np.isneginf(logs).any():
                raise ImpossibleEvidenceError(
                    f"Row {cases.index[int(logs.argmin())]} is impossible under a rule or a zero that the cases "
                    "cannot change. Correct the row, or that table."
                )
            before, current = current, updated(counts)
            if (moved := max(np.abs(current[v] - before[v]).max() for v in current)) <= tolerance:
                break
        else:
            warnings.warn(
                f"After {max_rounds} rounds of EM, a probability still moved by {moved:.1g}.",
                ConvergenceWarning,
                stacklevel=2,
            )
    fitted = updated(counts)
    result: Network = network.replace(
        *(
            replace(node, table=fitted[v], sample_size=strengths[v] + counts[v].sum(axis=-1))
            for v, node in learned.items()
        )
    )
    return result


def _filled_columns(network: Network, cases: "pd.DataFrame") -> dict[int, Column]:
    """An empty column is no data, and must not make a table look firmer."""
    columns = read_columns(network, cases, node_columns(network, cases))
    return {variable: column for variable, column in columns.items() if column.filled().any()}


def rows_seen(network: Network, cases: "pd.DataFrame") -> dict[str, np.ndarray]:
    """Say for each row of each plain table whether some case has the node and all its parents observed."""
    plain = _learned_nodes(network, None, set(range(len(network))))
    counts = _whole_counts(network.derived(Factors), _filled_columns(network, cases), plain, len(cases))
    return {node.name: np.asarray(counts[variable].any(axis=-1)) for variable, node in plain.items()}


def _learned_nodes(network: Network, names: Iterable[str] | None, informed: set[int]) -> dict[int, Chance]:
    """Return the nodes with plain tables that some column is at or below."""
    plain = {
        v: node
        for v, node in enumerate(network.nodes)
        if isinstance(node, Chance) and isinstance(node.table, np.ndarray)
    }
    wanted = set(plain) if names is None else {network.index[name] for name in several(names)}
    for variable in wanted.difference(plain):
        raise QuestionError(f"{network.nodes[variable].name} has no plain table to learn. Rules are kept as they are.")
    if not wanted & informed:
        raise QuestionError("The cases say nothing about any table that can be learned.")
    return {variable: node for variable, node in plain.items() if variable in wanted & informed}


def _without_formulas(
    network: Network, learned: Mapping[int, Chance], columns: Mapping[int, Column], index: "pd.Index[Any]"
) -> dict[int, Chance]:
    """Keep each node that its parents settle, as other programs' files give a gate. One bad row must not undo it."""
    formulas = [
        v
        for v, node in learned.items()
        if node.parents and node.sample_size is None and node.table.max(axis=-1).min() == 1
    ]
    for variable in formulas:
        family = _family_states(network.derived(Factors), columns, variable, len(index))
        if (faulty := (family >= 0).all(axis=0) & (learned[variable].table[tuple(family)] == 0)).any():
            name = learned[variable].name
            raise ImpossibleEvidenceError(
                f"Row {index[int(faulty.argmax())]} contradicts {name}, which its parents settle. Correct the row, or "
                f"name {name} among the nodes to learn."
            )
    if len(formulas) == len(learned):
        raise QuestionError("The cases say nothing about any table that can be learned.")
    return {variable: node for variable, node in learned.items() if variable not in formulas}


def _strength(node: Chance, given: Any, from_scratch: bool) -> Array:
    own = 0 if node.sample_size is None or from_scratch else node.sample_size
    return np.broadcast_to(
        np.where(own, own, 1.0) if given is None else np.asarray(given, dtype=float), node.table.shape[:-1]
    )


def _rows(weights: Array, if_empty: Array) -> Array:
    totals = weights.sum(axis=-1, keepdims=True)
    return np.asarray(np.divide(weights, totals, out=if_empty.copy(), where=totals > 0))


def _family_states(factors: Factors, columns: Mapping[int, Column], variable: int, count: int) -> np.ndarray:
    """Return the states of a node's parents and itself in each case, with -1 where one is not observed."""
    family = np.full((len(scope := factors.scope(variable)), count), -1, dtype=np.int32)
    for states, member in zip(family, scope, strict=True):
        if column := columns.get(member):
            states[:] = column.states()
    return family


def _whole_counts(
    factors: Factors, columns: Mapping[int, Column], learned: Iterable[int], count: int
) -> dict[int, Array]:
    """Count the cases in which a node and all its parents are observed."""
    counts = {}
    for variable in learned:
        family = _family_states(factors, columns, variable, count)
        table = factors.tables[variable]
        cells = np.ravel_multi_index(tuple(family[:, (family >= 0).all(axis=0)]), table.shape)
        counts[variable] = np.bincount(cells, minlength=table.size).reshape(table.shape).astype(float)
    return counts


def _starting_tables(
    learned: Mapping[int, Chance],
    counts: Mapping[int, Array],
    believed: Mapping[int, Array],
    free: Mapping[int, np.ndarray],
) -> dict[int, Array]:
    """Start from the whole cases. A row with no prior must allow every state, and none may sit on a symmetry."""
    rng = np.random.default_rng(0)
    starts = {}
    for variable, node in learned.items():
        open_minded = counts[variable] + node.table + 0.1 / len(node.states)
        start = np.where(free[variable][..., None], open_minded, believed[variable])
        starts[variable] = _rows(start * rng.uniform(1, 1.1, start.shape), start)
    return starts
