"""Tables as users write them, turned into checked arrays indexed [parent 1]...[own state]."""

import itertools
import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beliefnet.model.errors import NetworkError, RoundingWarning, TooLargeError, UnknownNameError
from beliefnet.model.frames import rows_by_name
from beliefnet.model.labels import as_pandas, by_label, is_labelled, only_counts
from beliefnet.model.names import Names, say_values
from beliefnet.model.odds import read_number, read_row

Array = NDArray[np.float64]
Parents = Mapping[str, Names]  # each parent's states, in the order of the table's axes

FLOAT = np.dtype(np.float64)
ROW_TOLERANCE = 0.001
FOREIGN_ROW_TOLERANCE = 0.01  # other programs save rounded numbers
MOST_TABLE_ENTRIES = 50_000_000
MOST_TABLE_AXES = 60  # NumPy's own limit is 64
LAST_DIGITS = 1e-13  # a row that misses 1 by less is left alone, so that a saved network reopens bit for bit
MOST_ENTRIES_POOLED = 2000  # a larger table is checked as quickly alone


def check_table_size(shape: Sequence[int]) -> None:
    entries = math.prod(shape)
    if entries > MOST_TABLE_ENTRIES or len(shape) > MOST_TABLE_AXES:
        raise TooLargeError(
            f"a table over {len(shape)} nodes with about 10^{math.log10(entries):.0f} entries is past the "
            f"limit of {MOST_TABLE_ENTRIES:,} entries. Use fewer parents, or a noisy rule or gate."
        )


def row_name(parents: Parents, position: Sequence[int]) -> str:
    settings = zip(parents.items(), position, strict=True)
    named = ", ".join(f"{parent}={states.names[state]}" for (parent, states), state in settings)
    return f"the row for {named}" if named else "the table"


def read_probabilities(table: Any, states: Names, parents: Parents) -> Array:
    """Read a chance node's table, and check that each row sums to 1."""
    array = _typed_in_full(table, parents, states) if type(table) is dict and parents else None
    if array is None:
        array = read_table(table, parents, states, lambda row: read_row(row, states))
    return frozen(rescale_rows(array, parents, ROW_TOLERANCE))


def _typed_in_full(table: dict[Any, Any], parents: Parents, states: Names) -> Array | None:
    """Gather a table that needs no reading: a level for each parent, exact names, and rows of plain probabilities."""
    check_table_size(shape := (*map(len, parents.values()), len(states)))
    level: list[Any] = [table]
    try:
        for own in parents.values():
            if set(map(type, level)) != {dict} or set(map(len, level)) != {len(own)}:
                return None
            level = [rows[state] for rows in level for state in own.names]
    except KeyError:
        return None
    if set(map(type, level)) != {list} or set(map(len, level)) != {len(states)}:
        return None
    entries = list(itertools.chain.from_iterable(level))
    if set(map(type, entries)) != {float}:
        return None
    array = np.array(entries).reshape(shape)
    return array if array.min() >= 0 and array.max() <= 1 else None


def read_numbers(table: Any, parents: Parents) -> Array:
    """Read a table with one number for each row, such as utilities."""
    array = read_table(table, parents, None, read_number)
    if not np.isfinite(array).all():
        position = np.argwhere(~np.isfinite(array))[0].tolist()
        raise NetworkError(f"{row_name(parents, position)} is not a finite number.")
    return frozen(array)


def rescale_rows(array: Array, parents: Parents, tolerance: float) -> Array:
    """Make rows that are off by rounding sum to 1, and refuse any other fault."""
    totals = _row_totals(array)
    worst = np.abs(totals - 1).max()
    if not (worst <= tolerance + 1e-12 and array.min() >= 0):
        faulty = ~(np.abs(totals - 1) <= tolerance + 1e-12) | (array < 0).any(axis=-1)
        position = tuple(np.argwhere(faulty)[0].tolist())
        row = array[position]
        fault = f"sums to {row.sum():.6g}, not 1" if row.min() >= 0 else "holds what is not a probability"
        raise NetworkError(f"{row_name(parents, position)} {fault}: {say_values(row.tolist())}.")
    return array if worst < LAST_DIGITS else array / totals[..., None]


def _row_totals(array: Array) -> Any:
    return array.dot(np.ones(array.shape[-1]))


def accepted(array: Array, miss: float) -> Array:
    """Return a node's array as a network keeps it, once its rows are known to miss 1 by no more than the tolerance."""
    return unchanging(array) if miss < LAST_DIGITS else frozen(array / _row_totals(array)[..., None])


def worst_misses(tables: Sequence[Any]) -> list[float]:
    """Say by how much the worst row of each table misses 1, from one pass over all the small arrays of floats.

    Any other table gets NaN, as does one with a negative entry: it must be checked alone.

    >>> worst_misses([np.array([0.5, 0.5]), np.array([[1, 0, 0], [0.5, 0.25, 0]]), np.array([1.5, -0.5]), "1:4"])
    [0.0, 0.25, nan, nan]
    """
    places = [
        place
        for place, table in enumerate(tables)
        if type(table) is np.ndarray and table.dtype is FLOAT and table.ndim and 0 < table.size <= MOST_ENTRIES_POOLED
    ]
    misses = np.full(len(tables), np.nan)
    if pooled := [tables[place] for place in places]:
        entries = np.frombuffer(bytearray().join(map(np.ndarray.tobytes, pooled)))
        entries[(entries < 0) | (entries > 2)] = np.nan  # which spreads to the result, and cannot overflow
        widths = np.array([table.shape[-1] for table in pooled])
        heights = np.array([table.size for table in pooled]) // widths
        row_widths = widths.repeat(heights)
        totals = np.add.reduceat(entries, row_widths.cumsum() - row_widths)
        with np.errstate(invalid="ignore"):
            misses[places] = np.maximum.reduceat(np.abs(totals - 1), heights.cumsum() - heights)
    return list(misses.tolist())


def rescale_foreign_rows(name: str, array: Array, parents: Parents) -> Array:
    """Accept the coarser rounding of another program's table, and say so."""
    if np.abs(_row_totals(array) - 1).max() <= ROW_TOLERANCE:
        return array
    rescaled = rescale_rows(array, parents, FOREIGN_ROW_TOLERANCE)
    message = f"{name} has rows that miss 1 by more than {ROW_TOLERANCE}; they were rescaled."
    warnings.warn(message, RoundingWarning, stacklevel=2)
    return rescaled


def frozen(array: Array) -> Array:
    array.setflags(write=False)
    return array


def unchanging(array: NDArray[Any]) -> NDArray[Any]:
    """Return the array if nobody can write to it, because its memory is a `bytes`, and otherwise such a copy."""
    memory: object = array.base
    if type(memory) is bytes and not array.flags.writeable and array.flags.c_contiguous:
        return array
    if type(array) is not np.ndarray or array.dtype != FLOAT:
        return frozen(array.copy())
    return np.ndarray(array.shape, FLOAT, array.tobytes())


def read_table(
    table: Any, parents: Parents, states: Names | None, read: Callable[[Any], Any], dtype: type = float
) -> Array:
    rows_shape, row_shape = tuple(map(len, parents.values())), () if states is None else (len(states),)
    shape = rows_shape + row_shape
    check_table_size(shape)
    if not isinstance(table, np.ndarray):
        table = _with_labels_read(table, parents, states)
    if isinstance(table, Mapping):
        rows = _named_rows(table, parents, states) if parents else iter([((), table)])
    else:
        try:
            array = np.asarray(table)
        except ValueError:  # ragged, which is fine if some rows are single probabilities
            array = np.asarray(table, dtype=object)
        if array.shape == shape and array.dtype.kind in "fiu":
            return array.astype(np.float64)
        if parents and (array.shape[: len(parents)] != rows_shape or _is_ambiguous(array, shape)):
            axes = "".join(f"[{parent}]" for parent in parents) + "[own state]" * len(row_shape)
            raise NetworkError(
                f"the table has shape {array.shape}, but {axes} needs {shape}. Rows can also be given by name."
            )
        rows = ((position, array[position] if parents else table) for position in np.ndindex(rows_shape))

    by_position: dict[tuple[int, ...], Any] = {}
    for position, row in rows:
        try:
            if position in by_position:
                raise NetworkError("it is given twice.")
            by_position[position] = read(row.tolist() if isinstance(row, (np.ndarray, np.generic)) else row)
        except (NetworkError, UnknownNameError) as error:
            raise NetworkError(f"in {row_name(parents, position)}, {error}") from None
    if len(by_position) < math.prod(rows_shape):
        seen = np.zeros(rows_shape, dtype=bool)
        for position in by_position:
            seen[position] = True
        check_no_row_missing(seen, parents)
    in_order = map(by_position.__getitem__, itertools.product(*map(range, rows_shape)))
    entries = itertools.chain.from_iterable(in_order) if row_shape else in_order
    return np.fromiter(entries, dtype).reshape(shape)


def _with_labels_read(table: Any, parents: Parents, states: Names | None) -> Any:
    """Turn a table that has labels anywhere in it into mappings, so that NumPy never reads it by position."""
    table = as_pandas(table)
    if hasattr(table, "iloc"):
        if parents and table.ndim == 2 and all(map(only_counts, table.axes)) and len(parents) + bool(states) != 2:
            return table.to_numpy()
        rows = rows_by_name(table, getattr(states, "node", ""), states, parents)
        return rows if parents else rows.get((), {})
    if parents and isinstance(table, list | tuple) and _holds_labels(table, len(parents)):
        (_, first), *others = parents.items()
        inner = (_with_labels_read(each, dict(others), states) for each in first.arrange(table))
        return dict(zip(first, inner, strict=True))
    return by_label(table)


def _holds_labels(table: Any, depth: int) -> bool:
    if is_labelled(table):
        return True
    return depth > 0 and isinstance(table, list | tuple) and any(_holds_labels(each, depth - 1) for each in table)


def check_no_row_missing(seen: NDArray[np.bool_], parents: Parents) -> None:
    if missing := seen.size - np.count_nonzero(seen):
        position = [int(state) for state in np.unravel_index(np.argmin(seen), seen.shape)]
        others = f", with {missing - 1:,} more" if missing > 1 else ""
        raise NetworkError(f"{row_name(parents, position)} is missing{others}.")


def _is_ambiguous(array: NDArray[Any], shape: tuple[int, ...]) -> bool:
    """[0.8, 0.2] under one parent may be two rows, or one row with the parent forgotten."""
    return array.dtype.kind != "O" and array.ndim != len(shape)


def _named_rows(
    rows: Mapping[Any, Any], parents: Parents, states: Names | None, above: tuple[int, ...] = ()
) -> Iterator[tuple[tuple[int, ...], Any]]:
    """Yield each row's position, whether keys are tuples, nested, or states joined by commas."""
    remaining = list(parents.values())[len(above) :]
    for key, row in rows.items():
        labels = key if isinstance(key, tuple) else (key,)
        if len(remaining) > 1 and isinstance(key, str) and key not in remaining[0]:
            labels = tuple(key.split(","))
        depth = len(above) + len(labels)
        if depth < len(parents) and not isinstance(row, Mapping) and is_labelled(row):
            row = _with_labels_read(row, dict(list(parents.items())[depth:]), states)
        if depth > len(parents) or not labels or (depth < len(parents) and not isinstance(row, Mapping)):
            raise NetworkError(f"the row {key!r} must name one state of each parent: {', '.join(parents)}.")
        position = above + tuple(own[label] for own, label in zip(remaining, labels, strict=False))
        if depth == len(parents):
            yield position, row
        else:
            yield from _named_rows(row, parents, states, position)


def rows_of(array: Array, parent_states: Sequence[Sequence[str]]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yield the parent states that name each row, with the row as plain numbers."""
    rows = array.reshape(-1, *array.shape[len(parent_states) :]).tolist()
    return zip(itertools.product(*parent_states), rows, strict=True)
