"""Learning a network's tables from cases. Empty cells and unseen nodes are handled by EM."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from beliefnet.analysis.cases.checks import check_effective_draws, shows_closed_option
from beliefnet.analysis.cases.columns import check_decisions_made
from beliefnet.analysis.cases.joints import Cases
from beliefnet.analysis.cases.sequences import as_cases
from beliefnet.analysis.learning import zeros
from beliefnet.analysis.learning.arcs import Arcs, network_to_fit
from beliefnet.analysis.learning.em import EM, Tables
from beliefnet.analysis.learning.priors import BLANK_STRENGTH, default_strength, read_strengths
from beliefnet.analysis.learning.shared_tables import SharedTables
from beliefnet.analysis.learning.training_cases import TrainingCases
from beliefnet.inference import engine_for
from beliefnet.inference.averaging import averaged
from beliefnet.inference.compiled.counting import ExpectedCounts
from beliefnet.inference.draws import USUAL_SAMPLING
from beliefnet.inference.engine import Column
from beliefnet.inference.factors import Factors
from beliefnet.model.convert import NetworkLike
from beliefnet.model.errors import ConvergenceWarning, ImpossibleEvidenceError, QuestionError
from beliefnet.model.formula_tables import has_cells
from beliefnet.model.names import several
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance
from beliefnet.model.tables import Array

if TYPE_CHECKING:
    import pandas as pd


def fit(
    network: NetworkLike | Arcs,
    cases: "pd.DataFrame",
    *,
    counts: str | None = None,
    sequence: str | None = None,
    prior_strength: "float | Mapping[str, Any] | pd.Series[Any] | pd.DataFrame | None" = None,
    from_scratch: bool = False,
    nodes: Iterable[str] | None = None,
    intervals: int | Mapping[str, int] | None = None,
    cuts: Mapping[str, Iterable[float]] | None = None,
    tolerance: float = 1e-6,
    max_rounds: int = 1000,
    progress: Callable[[int, int], None] | None = None,
) -> Network:
    """Learn or update a network's tables (CPTs) from cases, with the present rows as Dirichlet priors.

    Empty cells and unobserved nodes are handled by expectation maximisation (EM). Rules stay as they are. So does a
    deterministic table, unless its node is named in `nodes` or learnt from scratch. Parameters and tables with formulas
    are kept too, and each case is averaged over them by itself, as in `predict`.

    Given only arcs, it takes the states from the cases, and cuts columns of measurements into intervals.

    In time slices, a shared table is learnt from all its steps together, and a `first` table from step 0.

    Parameters
    ----------
    network : Network, or arcs
        The network, or a pgmpy model. Or only arcs: (parent, child) pairs, text such as ``"A -> B -> C, D -> C"``, a
        pgmpy DAG or a NetworkX DiGraph.
    cases : pandas.DataFrame
        Columns and index levels named after nodes hold their states, or numbers that lie in them. With time slices a
        row is a whole sequence, with columns such as ``Rain[3]``; or it is one step, with columns such as ``Rain`` and
        a column ``t`` that counts from 0. Such a sequence may be longer than the network.
    counts : str, optional
        The column that says how many cases each row stands for. NumCases does so without being named.
    sequence : str, optional
        Where a row is one step, the column that tells several sequences apart.
    prior_strength : float, mapping, Series or DataFrame, optional
        How many cases each present row counts as (its equivalent sample size): one number, or by node and then perhaps
        by row. By default a row's own sample size, or else 50, or 1 if it is uniform. 0 gives maximum likelihood.
    from_scratch : bool, default False
        Put uniform rows in the place of the present ones.
    nodes : iterable of str, optional
        Learn only these nodes' tables.
    intervals : int or mapping of str to int, optional
        With only arcs, how many intervals of about equally many cases a column of measurements gets. By default 5.
    cuts : mapping of str to list of float, optional
        With only arcs, where to cut these columns. The first and last intervals are open-ended.
    tolerance : float, default 1e-6
        EM stops when every probability is within about this of its limit.
    max_rounds : int, default 1000
        The most passes that EM makes over the cases.
    progress : callable, optional
        Called before each round of EM, with the rounds done and `max_rounds`.

    Returns
    -------
    Network
        A new network, with the learnt tables and each row's new sample size.

    Raises
    ------
    ImpossibleEvidenceError
        If a case is forbidden by a rule, or by a zero in a row that counts for something.
    UnknownNameError
        If a cell is neither a state of its node nor a number in one.
    QuestionError
        If there is nothing to learn from, or a node in `nodes` has no plain table.
    PrecisionError
        If EM is needed, and a case says so much about uncertain parameters that too few of their draws count.

    Warns
    -----
    ConvergenceWarning
        If EM has not converged after `max_rounds`.

    Examples
    --------
    >>> import beliefnet as bn, pandas as pd
    >>> rain = bn.fit(bn.load("sprinkler"), pd.DataFrame({"Rain": ["yes"], "N": [50]}), counts="N")["Rain"]
    >>> rain.table.round(9).tolist(), float(rain.sample_size)
    ([0.6, 0.4], 100.0)
    >>> people = pd.DataFrame({"Age": [23, 35.5, 61, 70], "Ill": ["no", "no", "yes", "no"]})
    >>> net = bn.fit("Age -> Ill", people, cuts={"Age": [50]}, prior_strength=0)
    >>> net["Age"].states, net["Ill"].states, net.table("Ill").tolist()
    (('below 50', 'above 50'), ('no', 'yes'), [[1.0, 0.0], [0.5, 0.5]])
    """
    if max_rounds < 1 or not tolerance >= 0:
        raise QuestionError("The rounds must be at least 1, and the tolerance at least 0.")
    shared = SharedTables(network_to_fit(network, cases, counts, intervals, cuts))
    given = shared.strengths_with_firsts(read_strengths(shared.network, prior_strength))
    network, cases = as_cases(shared.source, cases, sequence, counts)
    plain = averaged(network, USUAL_SAMPLING) if network.has_formulas else network
    factors = plain.derived(Factors)
    seen = TrainingCases.read(network, cases, counts)
    if not seen.columns:
        raise QuestionError("There are no cases to learn from.")
    check_decisions_made(network, seen.columns, (), seen.index)
    if (closed := shows_closed_option(network, Cases(seen.columns, len(seen.counts)), (), seen.index)).any():
        raise ImpossibleEvidenceError(f"Row {seen.index[closed][0]} shows an option that was not available.", [])
    owners = (shared if network is shared.source else SharedTables(network)).owners
    copies: dict[int, list[int]] = {}  # of each table, those that the cases can bear on
    for variable in filter(owners.__contains__, factors.ancestors(seen.columns)):
        copies.setdefault(owners[variable], []).append(variable)
    names = None if nodes is None else shared.with_firsts(nodes, plain_nodes(shared.network))
    learned = _learned_nodes(shared.network, names, from_scratch, copies)
    copies = {v: copies[v] for v in learned}

    priors, strengths, whole, own_starts = {}, {}, {}, {}
    is_complete = True
    for v, node in learned.items():
        priors[v] = np.full(node.table.shape, 1 / len(node.states)) if from_scratch else node.table
        strength = given[v] if v in given else BLANK_STRENGTH if from_scratch else default_strength(node)
        strengths[v] = np.broadcast_to(strength, node.table.shape[:-1])[..., None]
        by_copy, in_every_case = zip(*(seen.whole_counts(factors, copy) for copy in copies[v]), strict=True)
        whole[v] = sum(by_copy[1:], by_copy[0])
        is_complete &= all(in_every_case)
        is_open = (strengths[v] == 0) | (from_scratch or zeros.is_gate(node))
        own_starts[v] = np.where(is_open, node.table + 0.1 / len(node.states), strengths[v] * priors[v])
    has_unchecked_zeros = zeros.check_whole_cases(network, seen, _spread(own_starts, copies, factors.tables))
    own_starts = {v: _off_symmetry(own_starts[v] + whole[v], seed=v) for v in learned}
    starts = _spread(own_starts, copies, factors.tables)
    if is_complete and has_unchecked_zeros:
        zeros.check_by_inference(network, seen.distinct(), starts)

    pseudocounts = {v: strengths[v] * priors[v] for v in learned}
    found: Tables = whole
    if not is_complete:
        seen = seen.distinct()
        # With an empty column, the draws are summed out case by case, and not into one table of all that they touch.
        blank = Column([None], np.zeros(len(seen.counts), dtype=np.int8))
        columns = seen.columns | dict.fromkeys(set(plain.hidden).intersection(factors.ancestors(seen.columns)), blank)
        counter = ExpectedCounts(factors, columns, seen.counts, [copy for own in copies.values() for copy in own])
        expect = partial(_expected_counts, network, seen, counter, starts, copies)
        em = EM(partial(expect, rough=True), pseudocounts, whole)
        converged = _converge(em, own_starts, tolerance, max_rounds, progress)
        _check_draws(plain, seen, {copy: table for v, table in converged.items() for copy in copies[v]})
        found, _ = expect(converged)
    fitted = [
        replace(
            node,
            table=_rows(found[v] + pseudocounts[v], priors[v]),
            sample_size=strengths[v][..., 0] + found[v].sum(axis=-1),
        )
        for v, node in learned.items()
        if found[v].any()
    ]
    return shared.learnt(fitted)


def _spread(tables: Tables, copies: Mapping[int, list[int]], others: Iterable[Array]) -> list[Array]:
    """Return every variable's table, with each of these at all its copies."""
    every = list(others)
    for shared, table in tables.items():
        for copy in copies[shared]:
            every[copy] = table
    return every


def _learned_nodes(
    network: Network, names: Iterable[str] | None, from_scratch: bool, informed: Iterable[int]
) -> dict[int, Chance]:
    """Return the nodes to learn, by position. Only the `informed` can be: those with a column, and their ancestors."""
    plain = plain_nodes(network)
    if names is None:
        wanted = {variable for variable, node in plain.items() if from_scratch or not zeros.is_gate(node)}
    else:
        wanted = {network.index[name] for name in several(names)}
    for variable in wanted.difference(plain):
        name = network.nodes[variable].name
        if variable in network.table_parameters:
            raise QuestionError(f"The table of {name} has formulas, which are not learnt. Put numbers in their place.")
        raise QuestionError(f"{name} has no plain table to learn. Rules are kept as they are.")
    if not (learned := {v: plain[v] for v in informed if v in wanted and len(plain[v].states) > 1}):
        kept = " Tables with formulas are kept as they are." if network.table_parameters else ""
        raise QuestionError(f"The cases say nothing about any table that can be learned.{kept}")
    return learned


def plain_nodes(network: Network) -> dict[int, Chance]:
    """Return the chance nodes that have a table of numbers, and not a rule or formulas."""
    return {
        variable: node
        for variable, node in enumerate(network.nodes)
        if isinstance(node, Chance) and isinstance(node.table, np.ndarray) and not has_cells(node.table)
    }


def _rows(weights: Array, if_empty: Array) -> Array:
    """Normalise along the last axis. A row whose total is 0 is taken from `if_empty`."""
    totals = weights.sum(axis=-1, keepdims=True)
    return np.asarray(np.divide(weights, totals, out=if_empty.copy(), where=totals > 0))


def _off_symmetry(weights: Array, seed: int) -> Array:
    """Return rows with a little noise, since EM never tells apart the states of an unseen node if they start alike."""
    return _rows(weights * np.random.default_rng(seed).uniform(1, 1.1, weights.shape), weights)


def _expected_counts(
    network: Network,
    cases: TrainingCases,
    counter: ExpectedCounts,
    fixed: list[Array],
    copies: Mapping[int, list[int]],
    current: Tables,
    *,
    rough: bool = False,
) -> tuple[Tables, float]:
    """EM's E step: return the expected counts and the log likelihood, with `current` tables over `fixed` ones."""
    tables = _spread(current, copies, fixed)
    counts, logs = counter.run(tables, rough=rough)
    if np.isneginf(logs).any():
        zeros.refuse(network, cases.take([int(logs.argmin())]), tables)
    pooled = {v: sum((counts[copy] for copy in own[1:]), counts[own[0]]) for v, own in copies.items()}
    return pooled, float(logs @ cases.counts)


def _check_draws(plain: Network, cases: TrainingCases, learnt: Tables) -> None:
    """Refuse a case that, under the learnt tables, leaves too few draws of the parameters to average over."""
    if plain.hidden:
        nodes = [node.with_checked(table=learnt[v]) if v in learnt else node for v, node in enumerate(plain.nodes)]
        engine, count = engine_for(plain.copy_with(nodes), "compiled"), len(cases.counts)
        check_effective_draws(engine, plain.hidden, Cases(cases.columns, count), np.ones(count, bool), cases.index)


def _converge(
    em: EM, start: Tables, tolerance: float, max_rounds: int, progress: Callable[[int, int], None] | None
) -> Tables:
    rounds = em.rounds(start)
    for done in range(max_rounds):
        if progress:
            progress(done, max_rounds)
        if (latest := next(rounds)).error <= tolerance:
            break
    else:
        message = f"After {max_rounds} rounds of EM, a probability may still be off by {min(latest.error, 1):.1g}."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return em.by_variable(latest.tables)
