"""A node's numbers as cells to type in, and what was typed as numbers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from beliefnet.model.errors import NetworkError
from beliefnet.model.formula_tables import FormulaReader
from beliefnet.model.formulas.syntax import REST, looks_like_formula
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Decision
from beliefnet.model.odds import read_number, read_odds, read_probability, remainder, say_percent
from beliefnet.model.tables import ROW_TOLERANCE
from beliefnet.workspace.draft_network import BLANK, FILLED, DraftNetwork
from beliefnet.workspace.formula_edits import is_formula, merged_row, reader_for, without_sample_size


def as_cell(probability: float) -> str:
    """Write a probability as it could be typed, and never as a certainty that it is not.

    >>> as_cell(0.2), as_cell(1 / 3), as_cell(1 - 1e-9)
    ('20%', '33.3333%', '99.9999999%')
    """
    return f"{100 * probability:.{15 if probability > 0.9999 else 6}g}%"


def row_states(network: Network, node: str, row: int) -> list[str]:
    """Return the state of each parent in a row, which is given by its number from 0."""
    states = []
    for parent in reversed(network[node].parents):
        row, state = divmod(row, len(network[parent].states))
        states.append(network[parent].states[state])
    return states[::-1]


def fill_row(
    draft: DraftNetwork, node: str, row: int, cells: Sequence[str | None], given: Sequence[str] | None = None
) -> DraftNetwork:
    """Set a row, by its number from 0. A cell that is None keeps its number, and one left blank takes the rest.

    `given` is the parents' states that the row was shown with, in case its number has come to mean another.
    """
    if given is not None and list(given) != row_states(draft.network, node, row):
        raise NetworkError(f"The table of {node} has changed since that was typed.")
    return fill_rows(draft, node, {row: cells}, naming_rows=False)


def fill_rows(
    draft: DraftNetwork, node: str, rows: Mapping[int, Sequence[str | None]], *, naming_rows: bool = True
) -> DraftNetwork:
    """Set several rows, or none. With `naming_rows`, a refusal says which row it is about."""
    old = draft.network[node]
    if isinstance(old, Decision) or not isinstance(old.table, np.ndarray):
        raise NetworkError(f"{old.name} has no table of rows.")
    table, marks, reader = old.table.copy(), draft.marks_of(node), reader_for(draft.network, node)
    changed = np.zeros(marks.shape, dtype=bool)
    for row, cells in rows.items():
        if not 0 <= row < marks.size or len(cells) != max(1, len(old.states)):
            raise NetworkError(f"The table of {old.name} has changed since that was typed.")
        position = np.unravel_index(row, marks.shape)
        before = None if marks[position] == BLANK else table[position]
        try:
            read = _read_row(reader, cells, before) if old.states else reader.cell(cells[0], read_number)
        except NetworkError as error:
            if not (naming_rows and old.parents):
                raise
            given = map("{} = {}".format, old.parents, row_states(draft.network, node, row))
            raise NetworkError(f"Row for {', '.join(given)}: {error}") from None
        if before is None or not _is_same(read, before):  # or it was copied out and back
            table = table.astype(object, copy=False) if _has_text(read) else table
            table[position], changed[position] = read, True
        marks[position] = FILLED
    if table.dtype == object:
        if any(map(is_formula, table.flat)):
            return draft.replace(without_sample_size(old, table=table), marks)
        table = table if _has_text(table) else table.astype(float)
    new = replace(old, table=table)
    if isinstance(new, Chance) and new.sample_size is not None and changed.any():
        sizes = np.where(changed, 0, new.sample_size)  # a typed row is not as firm as the one it replaces
        new = replace(new, sample_size=sizes if sizes.any() else None)
    return draft.replace(new, marks)


def _has_text(cells: Any) -> bool:
    return any(isinstance(cell, str) for cell in np.asarray(cells, dtype=object).flat)


def _is_same(new: Any, old: Any) -> bool:
    if _has_text(new) or _has_text(old):
        return np.array_equal(np.asarray(new, dtype=object), np.asarray(old, dtype=object))
    return np.allclose(np.asarray(new, dtype=float), np.asarray(old, dtype=float), rtol=1e-14, atol=0)


def _read_row(reader: FormulaReader, cells: Sequence[str | None], before: Sequence[Any] | None) -> list[Any]:
    """Read a row of probabilities, of which some may be formulas. "rest" stays only beside a formula."""
    if not any(map(looks_like_formula, cells)) and not _has_text(before):
        return read_cells(cells, before)
    row = merged_row(reader, cells, before)
    if not any(map(is_formula, row)):
        return read_cells(["" if cell == REST else str(cell) for cell in row], None)
    if row.count(REST) > 1:
        raise NetworkError(f"Only one cell can take the {REST}. Fill in all cells, or all but one.")
    return row


def read_cells(cells: Sequence[str | None], before: Sequence[float] | None) -> list[float]:
    """Read a row of probabilities. With two states one cell is enough, and with more one cell may hold odds."""
    typed = {place: cell.strip() for place, cell in enumerate(cells) if cell is not None}
    if len(typed) == 1:
        (text,) = typed.values()
        if len(cells) > 2 and text.count(":") == len(cells) - 1:
            return read_odds(text)
        if len(cells) == 2 and text:
            before = None
    known = {} if before is None else {place: share for place, share in enumerate(before) if place not in typed}
    known |= {place: read_probability(text) for place, text in typed.items() if text}
    total, blanks = math.fsum(known.values()), len(cells) - len(known)
    if total > 1 + ROW_TOLERANCE or (not blanks and total < 1 - ROW_TOLERANCE):
        raise NetworkError(f"This row sums to {100 * total:.6g}%, not 100%. Leave one cell blank to give it the rest.")
    if blanks > 1 and total < 1 - 1e-12:
        raise NetworkError(f"{say_percent(1 - total)} is left to share out. Fill in all cells, or all but one.")
    return [known.get(place, max(0.0, remainder(*known.values()))) for place in range(len(cells))]


def keep_rows(draft: DraftNetwork, node: str) -> DraftNetwork:
    """Accept the numbers that an edit carried over."""
    marks = draft.marks_of(node)
    return draft.replace(draft.network[node], np.where(marks == BLANK, marks, FILLED).astype(np.int8))
