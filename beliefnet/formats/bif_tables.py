"""The body of a BIF file's probability block: `(states) numbers;`, `default numbers;` and `table numbers;`."""

import itertools
import math
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from beliefnet.formats.draft_nodes import DraftNode, Shape, child_slowest, read_array, read_floats, read_grid
from beliefnet.formats.scanner import Scanner
from beliefnet.model.errors import BeliefNetError, FileError
from beliefnet.model.tables import FLOAT, Array, Parents, check_no_row_missing, row_name

FEW_ROWS = 4  # which `float` reads faster than NumPy does
Statement = tuple[str, str, str]  # its label, any closing parenthesis, and the rest
StateLists = tuple[Sequence[str], ...]  # of each parent


class _Rows(dict[str, bytes]):
    """Rows of one width by their text, as packed floats, so that joining them makes a table."""

    def __init__(self, width: int) -> None:
        self._width, self._packing = width, struct.Struct(f"{width}d")
        self._as_bytes = np.dtype((np.void, self._packing.size))

    def __missing__(self, text: str) -> bytes:
        numbers = read_floats(text)
        if len(numbers) != self._width:
            raise FileError(f"expected {self._width} probabilities, but found {len(numbers)}.")
        row = self[text] = self._packing.pack(*numbers)
        return row

    def joined(self, texts: Sequence[str]) -> bytes:
        """Read the new rows in one call. If that fails, each is read, and any fault is named, when it is looked up."""
        new = list(itertools.filterfalse(self.__contains__, set(texts)))
        if len(new) > FEW_ROWS and (grid := read_grid(new)) is not None and grid.shape[1] == self._width:
            packed: Any = grid.view(self._as_bytes).ravel().tolist()
            self.update(zip(new, packed, strict=True))
        return b"".join(map(self.__getitem__, texts))


class TableReader:
    """Reads one file's tables. Files repeat labels, rows and whole tables, so each is parsed only once."""

    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._rows_by_width: dict[int, _Rows] = {}
        self._labels_by_states: dict[StateLists, list[str]] = {}
        self._tables: dict[tuple[str, StateLists, Shape], Array] = {}

    def read(self, draft: DraftNode, body: str, parents: Parents, shape: Shape) -> Array:
        states = tuple([own.names for own in parents.values()])
        if (table := self._tables.get(key := (body, states, shape))) is None:
            table = self._tables[key] = self._parse(draft, body, parents, shape, states)
        return table

    def _parse(self, draft: DraftNode, body: str, parents: Parents, shape: Shape, states: StateLists) -> Array:
        statements = list(map(str.rpartition, body.split(";"), itertools.repeat(")")))
        row_count = math.prod(shape[:-1])
        if (rows := self._rows_by_width.get(shape[-1])) is None:
            rows = self._rows_by_width[shape[-1]] = _Rows(shape[-1])
        usual = self._usual_labels(states) if 1 < row_count <= len(statements) else ()
        if usual and len(statements) == row_count + 1 and not "".join(statements[-1]).strip():
            texts = {label.lstrip(): numbers for label, _, numbers in statements}
            try:
                return np.ndarray(shape, FLOAT, rows.joined(list(map(texts.pop, usual))))
            except (KeyError, FileError):
                pass  # it is more than each row once under its usual label, or has a fault whose line must be found
        return self._one_by_one(draft, statements, parents, shape, dict(zip(usual, itertools.count())))

    def _one_by_one(
        self, draft: DraftNode, statements: list[Statement], parents: Parents, shape: Shape, usual: dict[str, int]
    ) -> Array:
        rows, given = self._rows_by_width[shape[-1]], dict[int, bytes]()
        default = whole = None
        for number, (label, _, numbers) in enumerate(statements):
            try:
                if not (label := label.lstrip()):
                    if not numbers.strip():
                        continue
                    label, numbers = [*numbers.split(maxsplit=1), ""][:2]
                    if label.lower() == "table" and whole is None:
                        whole = child_slowest(read_array(numbers, shape))
                        continue
                packed = rows[numbers]
                if label.lower() == "default" and default is None:
                    default = packed
                    continue
                row = usual[label] if label in usual else self._find_row(label, parents)
                if given.setdefault(row, packed) is not packed and not _are_equal(given[row], packed):
                    position = [int(state) for state in np.unravel_index(row, shape[:-1])]
                    raise FileError(f"{row_name(parents, position)} is given twice.")
            except BeliefNetError:
                *earlier, own = map("".join, statements[: number + 1])
                draft.line += ("".join(earlier) + own.removesuffix(own.lstrip())).count("\n")
                raise
        if whole is None:
            return _table(given, default, parents, shape)
        if given:
            raise FileError("it has both a `table` and rows by name.")
        return whole

    def _usual_labels(self, states: StateLists) -> list[str]:
        """Return each row's label as most programs spell it, up to the closing parenthesis."""
        if (labels := self._labels_by_states.get(states)) is None:
            heads, mark = (self._usual_labels(states[:-1]), ", ") if len(states) > 1 else ([""], "(")
            labels = self._labels_by_states[states] = [f"{head}{mark}{last}" for head in heads for last in states[-1]]
        return labels

    def _find_row(self, label: str, parents: Parents) -> int:
        labels = split_states(self._scanner, label[1:], len(parents))
        if not label.startswith("(") or len(labels) != len(parents):
            typed = self._scanner.unquote(label)[:60]
            raise FileError(f"`{typed}` should name a state of each parent: ({', '.join(parents)}).")
        row = 0
        for states, state in zip(parents.values(), labels, strict=True):
            row = row * len(states) + states[state]
        return row


def split_states(scanner: Scanner, listed: str, count: int) -> list[str]:
    """Split a list of states, whose commas are optional unless a state has an unquoted space."""
    words = scanner.words(listed)
    return words if len(words) == count or "," not in listed else list(map(scanner.unquote, listed.split(",")))


def _are_equal(row: bytes, other: bytes) -> bool:
    return np.array_equal(np.frombuffer(row), np.frombuffer(other))


def _table(given: dict[int, bytes], default: bytes | None, parents: Parents, shape: Shape) -> Array:
    table = np.empty((math.prod(shape[:-1]), shape[-1]))
    if default is not None:
        table[:] = np.frombuffer(default)
    elif len(given) < len(table):
        seen = np.zeros(len(table), dtype=bool)
        seen[list(given)] = True
        check_no_row_missing(seen.reshape(shape[:-1]), parents)
    table[list(given)] = np.frombuffer(b"".join(given.values())).reshape(-1, shape[-1])
    return table.reshape(shape)
