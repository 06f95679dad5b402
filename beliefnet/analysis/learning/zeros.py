"""Refusing a case that a zero forbids, by naming both the case and the row that holds the zero."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import NoReturn

import numpy as np

from beliefnet.analysis.learning.training_cases import TrainingCases
from beliefnet.inference import engine_for
from beliefnet.inference.compiled.counting import ExpectedCounts
from beliefnet.inference.factors import Factors
from beliefnet.model.errors import ImpossibleEvidenceError, TooLargeError
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance
from beliefnet.model.tables import Array, row_name

NEARLY_ZERO = 1e-60


def _factors(network: Network) -> Factors:
    """Return the tables with any uncertain parameters averaged over."""
    return engine_for(network, "compiled").factors


def is_gate(node: Chance) -> bool:
    """Say whether a node's table is deterministic, which is how other programs' files give a formula."""
    return bool(node.parents) and node.sample_size is None and bool(node.table.max(axis=-1).min() == 1)


def check_whole_cases(network: Network, cases: TrainingCases, tables: Sequence[Array]) -> bool:
    """Raise if a case shows a node and all its parents at a zero of its table. Return whether any zero is unchecked."""
    factors, unchecked = _factors(network), False
    faults: dict[int, tuple[int, int]] = {}
    for variable in factors.ancestors(cases.columns):
        if not tables[variable].all():
            whole, cells = cases.cells(factors, variable)
            unchecked |= not whole.all()
            if (faulty := tables[variable].ravel()[cells] == 0).any():
                faults[int(np.flatnonzero(whole)[faulty.argmax()])] = variable, int(cells[faulty.argmax()])
    if faults:
        name, zero = _say_zero(network, *faults[min(faults)])
        raise ImpossibleEvidenceError(f"Row {cases.index[min(faults)]} contradicts {name}: {zero}")
    return unchecked


def check_by_inference(network: Network, cases: TrainingCases, tables: Sequence[Array]) -> None:
    """Raise if any case has probability zero. A network too large for inference is let through unchecked."""
    with contextlib.suppress(TooLargeError):
        logs = ExpectedCounts(_factors(network), cases.columns, cases.counts, ()).run(tables)[1]
        if np.isneginf(logs).any():
            refuse(network, cases.take([int(logs.argmin())]), tables)


def refuse(network: Network, case: TrainingCases, tables: Sequence[Array]) -> NoReturn:
    """Raise for an impossible case, naming the zero with the greatest expected count were all zeros only tiny."""
    factors = _factors(network)
    zeros = {v: tables[v] == 0 for v in factors.ancestors(case.columns) if not tables[v].all()}
    softened = [np.maximum(table, NEARLY_ZERO) for table in tables]
    counts = ExpectedCounts(factors, case.columns, np.ones(1), zeros).run(softened)[0]
    blame: Mapping[int, Array] = {variable: counts[variable] * zero for variable, zero in zeros.items()}
    variable = max(blame, key=lambda each: blame[each].max())
    name, zero = _say_zero(network, variable, int(blame[variable].argmax()))
    raise ImpossibleEvidenceError(
        f"Row {case.index[0]} is impossible, whatever its unseen nodes were. For one, in {name}, {zero}"
    )


def _say_zero(network: Network, variable: int, cell: int) -> tuple[str, str]:
    """Return the node that a zero belongs to, and the end of a sentence about it."""
    factors = _factors(network)
    while variable >= len(network):  # a link in a rule's chain
        variable = next(child for child, parents in enumerate(factors.parents) if variable in parents)
    node = network.nodes[variable]
    assert isinstance(node, Chance)
    if factors.parents[variable] != network.parents[variable]:
        if network.has_formulas and network.table_sources.get(variable):
            return node.name, "no draw of its parameters allows it. Correct the case, or the table."
        return node.name, "the rule does not allow it. Correct the case, or the rule."
    *row, state = map(int, np.unravel_index(cell, factors.tables[variable].shape))
    zero = f"{row_name(network.parent_states(variable), row)} gives {node.name}={node.states[state]} a probability of 0"
    if variable in network.table_parameters:
        return node.name, f"{zero}. Correct the case, or the table."
    if not isinstance(node.table, np.ndarray):
        return node.name, f"{zero}. Correct the case, or the rule."
    remedy = f"name {node.name} among the nodes to learn" if is_gate(node) else "put a small number in place of the 0"
    return node.name, f"{zero}. Correct the case, or {remedy}."
