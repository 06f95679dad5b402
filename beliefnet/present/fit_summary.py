"""What `fit` learnt from a table of cases, and which CPT rows it moved."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from beliefnet.analysis.cases.columns import unused_columns
from beliefnet.analysis.cases.counts import split_counts, total_count
from beliefnet.analysis.cases.sequences import as_cases
from beliefnet.analysis.learning.priors import BLANK_STRENGTH, TYPED_STRENGTH, own_sizes
from beliefnet.analysis.learning.shared_tables import SharedTables
from beliefnet.analysis.learning.training_cases import TrainingCases
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance
from beliefnet.model.odds import say_percent, shares_of
from beliefnet.model.tables import Array, rows_of
from beliefnet.present.document import Document, Table, shortened

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 12


def _changed_rows(before: Network, after: Network) -> Document:
    """List the rows whose probabilities differ, with the largest change first."""
    changes = []
    for node in after.nodes:
        if isinstance(node, Chance) and node != before[node.name]:
            states = [after[parent].states for parent in node.parents]
            pairs = zip(rows_of(before.table(node.name), states), rows_of(node.table, states), strict=True)
            for (given, old), (_, new) in pairs:
                gaps = np.abs(np.subtract(new, old)).round(9)
                if gaps[state := int(gaps.argmax())]:
                    row = ", ".join(map(" = ".join, zip(node.parents, given, strict=True)))
                    figures = [say_percent(shares_of(each)[state]) for each in (old, new)]
                    changes.append((-gaps[state], [f"{node.name} = {node.states[state]}", row, *figures]))
    table = Table(["Probability of", "Given", "Was", "Now"], "<<>>", [row for _, row in sorted(changes)])
    return shortened(table, "rows that moved less", MOST_ROWS) if changes else ["No probability moved."]


def _states_found(network: Network) -> Document:
    return [Table(["Node", "States"], "<<", [[node.name, listing(node.states)] for node in network.nodes])]


def _at_or_below(network: Network, variables: Iterable[int]) -> set[int]:
    found = set(variables)
    for variable in network.order:
        if variable not in network.decisions and found.intersection(network.parents[variable]):
            found.add(variable)
    return found


def say_cases(counts: Array, noun: str = "case") -> str:
    total = total_count(counts)
    return f"{total:,} {noun if total == 1 else f'{noun}s'}"


def what_was_learnt(
    before: Network,
    after: Network,
    cases: "pd.DataFrame",
    counts: str | None,
    *,
    by_default: bool,
    sequence: str | None = None,
    from_arcs: bool = False,
) -> Document:
    """Say how many cases counted, what they were weighed against, which columns were used, and what moved.

    The first sentence has no full stop, so that the caller can go on with it.
    `by_default` says that the present rows were kept, and given no strength. With `from_arcs` there were none,
    so the states that were found are listed in the place of what moved.
    """
    source, cases = as_cases(before, cases, sequence, counts)
    seen, (others, all_counts) = TrainingCases.read(source, cases, counts), split_counts(cases, counts, source)
    shared, noun = SharedTables(source), "sequence" if source.slices else "case"
    before, after, owners = shared.network, SharedTables(after).network, shared.owners
    tables, shown = set(owners.values()), {owners.get(variable) for variable in seen.columns}
    chance = {v: node for v, node in enumerate(before.nodes) if isinstance(node, Chance) and v in tables}
    moved = {v: node for v, node in chance.items() if node != after[node.name]}
    used = seen.counts[seen.observing(_at_or_below(source, (v for v in owners if owners[v] in moved)))]
    left_out = np.array([round(all_counts.sum() - used.sum(), 6)])
    notes = {
        "Left out, having no finding on or below a node that was learnt": [say_cases(left_out, noun)]
        if left_out
        else [],
        "Counts of cases": cases.columns.difference(others.columns, sort=False).tolist(),
        "Columns that name no node": unused_columns(source, others),
        "Learnt only indirectly, being seen in no case": [n.name for v, n in moved.items() if v not in shown],
        "Unchanged, being a rule or settled by its parents, not asked for, or borne on by no case": [
            node.name for v, node in chance.items() if v not in moved and v not in before.table_parameters
        ],
        "Unchanged, having formulas": [node.name for v, node in chance.items() if v in before.table_parameters],
    }
    weight = (
        f"Rows with no sample size counted as {TYPED_STRENGTH} cases each, or as {BLANK_STRENGTH} if blank or uniform."
    )
    return [
        f"Learned from {say_cases(used, noun)}",
        *(
            [weight]
            if by_default and not from_arcs and not all(own_sizes(node).all() for node in moved.values())
            else []
        ),
        *(f"{what}: {listing(names)}." for what, names in notes.items() if names),
        *(_states_found(after) if from_arcs else _changed_rows(before, after)),
    ]
