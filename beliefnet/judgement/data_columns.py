"""Checking the columns of numbers and outcomes that forecasts and markers are judged on."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from beliefnet.analysis.cases.columns import NOT_KNOWN, as_spreadsheet_sees
from beliefnet.model.errors import ConversionWarning, JudgementError, NetworkError
from beliefnet.model.names import fold, listing
from beliefnet.model.odds import read_number_or_percentage
from beliefnet.model.tables import Array

TRUTHS: dict[float | str, bool] = {1: True, "true": True, "yes": True, 0: False, "false": False, "no": False}


def _place(values: Any, position: int) -> str:
    return f"row {values.index[position]}" if hasattr(values, "iloc") else f"position {position}"


def number_column(values: ArrayLike, what: str) -> Array:
    """Read finite numbers, which may be text with a decimal comma or a percent sign."""
    array = np.asarray(values)
    if array.dtype.kind not in "fiub":
        try:
            array = array.astype(float)
        except (TypeError, ValueError):
            array = np.array([_number_or_nan(cell) for cell in array.ravel().tolist()]).reshape(array.shape)
    if not (finite := np.isfinite(array)).all():
        position = int(finite.argmin())
        cell = np.asarray(values).ravel()[position]
        raise JudgementError(
            f"The {what} at {_place(values, position)} is not a number: '{cell}'. Fix or drop that case."
        )
    return array.astype(float, copy=False)


def _number_or_nan(cell: Any) -> float:
    try:
        return read_number_or_percentage(cell)
    except NetworkError:
        return np.nan


def probability_column(values: ArrayLike, what: str = "forecast") -> Array:
    """Read numbers from 0 to 1. `what` names them in an error."""
    array = number_column(values, what)
    if (wrong := (array < 0) | (array > 1)).any():
        position = int(wrong.argmax())
        raise JudgementError(
            f"The {what} at {_place(values, position)} is {array.flat[position]:g}, not a probability."
        )
    return array


def _is_missing(cell: object) -> bool:
    return fold(cell) in NOT_KNOWN or fold(cell) in ("", "<na>") or str(cell) == "None"


def complete_cases(columns: Sequence[Any], positive: Any = None) -> NDArray[np.bool_]:
    """Return which rows have a value in each of some Series, and warn of the others. `positive` is always a value."""
    missing, wanted = np.zeros(len(columns[0]), dtype=bool), fold(positive) if positive else None
    for column in columns:
        blanks = [cell for cell in column.dropna().unique() if _is_missing(cell) and fold(cell) != wanted]
        missing |= (column.isna() | column.isin(blanks)).to_numpy()
    needed = listing(dict.fromkeys(column.name for column in columns), "or")
    if len(missing) and missing.all():
        raise JudgementError(f"Every row lacks a value for {needed}.")
    if len(rows := columns[0].index[missing]):
        which = f"Row {rows[0]} was" if len(rows) == 1 else f"{len(rows):,} rows ({listing(rows)}) were"
        warnings.warn(f"{which} left out, having no value for {needed}.", ConversionWarning, stacklevel=2)
    return ~missing


def labels(values: Iterable[Any], most: int = 50) -> list[str]:
    """Return the outcomes that occur, with the likeliest to be the positive one first."""
    found = [label for label in dict.fromkeys(map(str, values)) if not _is_missing(label)][:most]
    return sorted(found, key=lambda label: not TRUTHS.get(as_spreadsheet_sees(label))) or [""]


def event_column(values: ArrayLike, count: int, positive: Any = None, *, both: bool = True) -> NDArray[np.bool_]:
    """Read whether the event happened in each case: as 1 or 0, true or false, yes or no, or by its `positive` label."""
    array = np.asarray(values)
    if array.shape != (count,) or not count:
        raise JudgementError(f"There must be one outcome for each case, but there are {array.size:,} for {count:,}.")
    if array.dtype.kind in "fiub" and positive is None and ((happened := array == 1) | (array == 0)).all():
        found: NDArray[np.bool_] = happened
    else:
        cells = list(map(str, array.tolist()))
        labels = {cell: as_spreadsheet_sees(cell) for cell in dict.fromkeys(cells)}
        wanted = None if positive is None else as_spreadsheet_sees(positive)
        for cell, label in labels.items():
            if _is_missing(cell) and label != wanted:
                place = _place(values, cells.index(cell))
                raise JudgementError(f"The outcome at {place} is missing. Fix or drop that case.")
        if positive is None and not TRUTHS.keys() >= set(labels.values()):
            raise JudgementError(f"The outcomes are {listing(labels)}. Say which one is positive.")
        found = np.array([TRUTHS[labels[cell]] if positive is None else labels[cell] == wanted for cell in cells])
    if both and (found.all() or not found.any()):
        raise JudgementError(
            f"Every outcome is {'positive' if found[0] else 'negative'}, so there is nothing to tell apart."
        )
    return found


def aligned_with(values: Any, leader: Any, what: str) -> Any:
    """Put a Series in the order of the one that it is paired with. Arrays and lists are paired by position."""
    if not (hasattr(values, "iloc") and hasattr(leader, "iloc")) or values.index.equals(leader.index):
        return values
    if values.index.is_unique and len(values) == len(leader) and set(values.index) == set(leader.index):
        return values.loc[leader.index]
    raise JudgementError(
        f"The {what} are labelled differently from the cases that they go with. Give both one index, or pass "
        "plain arrays to pair them by position."
    )
