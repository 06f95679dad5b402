"""What every reader of another program's format produces, and how it becomes a checked network."""

import math
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from beliefnet.model.errors import BeliefNetError, ConversionWarning, FileError, TooLargeError
from beliefnet.model.findings import Evidence
from beliefnet.model.formulas.syntax import Formula
from beliefnet.model.interval_names import ANY_NUMBER
from beliefnet.model.names import Names, listing
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Decision, Node, Utility
from beliefnet.model.parameters import Parameter
from beliefnet.model.quantity import Quantity
from beliefnet.model.rules import Rule
from beliefnet.model.state_values import Values, intervals_between, read_values
from beliefnet.model.tables import (
    LAST_DIGITS,
    MOST_TABLE_ENTRIES,
    ROW_TOLERANCE,
    Array,
    Parents,
    check_table_size,
    rescale_foreign_rows,
    unchanging,
    worst_misses,
)

Shape = tuple[int, ...]
TableReader = Callable[[Parents, Shape], Array | Rule | Formula]

POSITION = re.compile(r"\s*position\s*=\s*\(\s*([-\d.eE+]+)\s*,\s*([-\d.eE+]+)\s*\)\s*")
OBSERVED = re.compile(r"\s*observed\s+(\S(?:.*\S)?)\s*")  # how JavaBayes saves a finding
NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?")
SAVED_FINDINGS = "Saved findings"
AS_SPACES = str.maketrans(",()\n", "    ")
LONG_TEXT = 400  # from this many letters, NumPy reads numbers faster than `float` does


@dataclass(slots=True)
class DraftNode:
    """A node as a file gives it. A table is its numbers with the last axis fastest, or a function that reads it."""

    name: str
    line: int = field(compare=False)
    kind: type[Node] = Chance
    states: Sequence[str] = ()
    parents: Sequence[str] = ()
    table: str | TableReader | None = None
    is_rule: bool = False  # so that its size is no concern
    experience: str | None = None  # sample sizes: one number, or one for each row
    details: dict[str, Any] = field(default_factory=dict)
    finding: Any = None  # the evidence that was on it when the file was saved
    has_falling_cuts: bool = False  # so that tables over it must be turned round

    @property
    def is_quantity(self) -> bool:
        return self.kind is Quantity

    @property
    def is_bare(self) -> bool:
        """Whether it is a chance node with a name, states, parents and a table, and nothing else."""
        return self.kind is Chance and not self.details and not self.experience and bool(self.name.strip())

    def set_formula(self, formula: Formula) -> None:
        self.table, self.is_rule = lambda *_: formula, True
        if self.is_quantity and "cuts" not in self.details:
            self.states = [ANY_NUMBER]

    def set_row(self, cells: Sequence[str]) -> None:
        """Give every row the same formulas, which may name the parents."""
        self.table = lambda _, shape: np.broadcast_to(np.array(cells, dtype=object), shape)

    def add_property(self, text: str) -> None:
        if position := POSITION.fullmatch(text):
            self.details["position"] = position.groups()
        elif (observed := OBSERVED.fullmatch(text)) and observed[1] in self.states and self.finding is None:
            self.finding = observed[1]
        else:
            self.add_note(text)

    def add_values(self, values: Values | None) -> bool:
        """Keep what the states stand for, if there is one value for each. Say whether there was."""
        if values and len(values) == len(self.states):
            self.details["values"] = values
        return "values" in self.details

    def add_note(self, text: str, about: str = "") -> None:
        if text := text.strip():
            line = f"{about}: {text}" if about else text
            self.details["note"] = "\n".join(filter(None, [self.details.get("note"), line]))


def fault(line: int, cause: object) -> FileError:
    return FileError(f"line {line}: {cause}{'' if str(cause).endswith(('.', '?')) else '.'}")


def tell(what: str, names: Sequence[str]) -> None:
    """Warn of something that happened to these nodes, if to any."""
    if names:
        warnings.warn(f"{what}: {listing(names)}.", ConversionWarning, stacklevel=2)


def tell_left_out(parts: Iterable[tuple[str, str]]) -> None:
    """Warn of each part of a file that was not read, given with the name of what it belongs to."""
    owners: dict[str, dict[str, None]] = {}
    for part, owner in parts:
        owners.setdefault(part, {})[owner] = None
    if owners:
        listed = "; ".join(f"{part} of {listing(names)}" for part, names in owners.items())
        warnings.warn(f"Parts that a network has no place for were left out: {listed}.", ConversionWarning, 2)


def read_floats(listed: str) -> list[float]:
    """Read numbers, however they are grouped by commas and parentheses."""
    try:
        return list(map(float, listed.replace(",", " ").replace("(", " ").replace(")", " ").split()))
    except ValueError as error:
        raise FileError(f"expected a number, but found{str(error).partition(':')[2][:60]}.") from None


def read_grid(rows: Sequence[str]) -> Array | None:
    """Read rows of numbers in one call. Returns None unless they are plain and equally long: `read_floats` says why."""
    if not rows or "" in rows or any(map(str.isspace, rows)):  # NumPy would skip a blank row
        return None
    try:
        return np.loadtxt(rows, delimiter="," if "," in rows[0] else None, comments=None, ndmin=2)
    except ValueError:
        return None


def values_of_levels(levels: Sequence[str], *, are_cuts: bool) -> Values | None:
    """Read a number for each state, or the cuts between intervals. Return None if they cannot be that."""
    try:
        numbers = list(map(float, levels))
        values = intervals_between(numbers) if are_cuts else numbers
        return read_values(values, list(map(str, range(len(values)))))
    except ValueError:
        return None


def tokens(text: str) -> list[float | str]:
    """Return the words and numbers in a text, so that two can be compared whatever their layout."""
    return [float(word) if NUMBER.fullmatch(word) else word for word in re.findall(r"[^\s,;()]+", text)]


def read_array(listed: str, shape: Shape) -> Array:
    grid = read_grid([listed.translate(AS_SPACES)]) if len(listed) > LONG_TEXT else None
    numbers = np.array(read_floats(listed)) if grid is None else grid
    if numbers.size != math.prod(shape):
        raise FileError(f"expected {math.prod(shape):,} numbers, but found {numbers.size:,}.")
    return numbers.reshape(shape)


def child_slowest(table: Array) -> Array:
    """Put in our order the numbers of a file that lists all rows' first states first."""
    return table if table.ndim == 1 else table.reshape(table.shape[-1], -1).T.reshape(table.shape)


def certain(states: Names, outcomes: Sequence[int | None], shape: Shape) -> Array:
    """Return the table in which each row is sure of one state, or for None has no idea."""
    if len(outcomes) != math.prod(shape[:-1]):
        raise FileError(f"expected {math.prod(shape[:-1]):,} resulting states, but found {len(outcomes):,}.")
    picks = np.array([-1 if outcome is None else outcome for outcome in outcomes])[:, None]
    return np.where(picks < 0, 1 / len(states), picks == np.arange(len(states))).reshape(shape)


def by_name(drafts: Iterable[DraftNode]) -> dict[str, DraftNode]:
    named: dict[str, DraftNode] = {}
    for draft in drafts:
        if (first := named.setdefault(draft.name, draft)) is not draft and first != draft:
            raise fault(draft.line, f"there are two nodes named {draft.name}")
    return named


def assemble(
    drafts: Iterable[DraftNode],
    title: str = "",
    note: str = "",
    scenarios: Mapping[str, Evidence] | None = None,
    parameters: Iterable[Parameter] = (),
) -> Network:
    named = by_name(drafts)
    nodes = _nodes(named)
    findings = {name: draft.finding for name, draft in named.items() if draft.finding is not None}
    saved = {SAVED_FINDINGS: findings} if findings else {}
    network = Network([*parameters, *nodes], title=title, note=note, scenarios={**saved, **(scenarios or {})})
    tell(f"Saved findings are not entered, but kept as the scenario '{SAVED_FINDINGS}'", list(findings))
    return network


def _nodes(named: Mapping[str, DraftNode]) -> list[Node]:
    """Read the tables first, so that all their rows can be checked at once."""
    reader, unreadable = _DraftReader(named), None
    read: list[tuple[DraftNode, Parents, Any]] = []
    for draft in named.values():
        try:
            parents = reader.parents(draft)
            read.append((draft, parents, None if draft.kind is Decision else reader.table(draft, parents)))
        except BeliefNetError as error:
            unreadable = _at_its_line(draft, error)  # a fault in an earlier node may be the cause, so that comes first
            break
    nodes = []
    for (draft, parents, table), miss in zip(read, worst_misses([table for _, _, table in read]), strict=True):
        try:
            if not miss < ROW_TOLERANCE - LAST_DIGITS and draft.kind is not Utility and _is_numbers(table):
                table = rescale_foreign_rows(draft.name, table, parents)
            nodes.append(reader.node(draft, parents, table))
        except BeliefNetError as error:
            raise _at_its_line(draft, error) from None
    if unreadable:
        raise unreadable
    return nodes


def _at_its_line(draft: DraftNode, error: BeliefNetError) -> BeliefNetError:
    if isinstance(error, TooLargeError):
        return TooLargeError(f"line {draft.line}: {draft.name}: {error}")
    return fault(draft.line, f"{draft.name}: {str(error).removeprefix(f'{draft.name}: ')}")


class _DraftReader:
    """Finds each draft's parents, reads its table, and makes its node."""

    def __init__(self, named: Mapping[str, DraftNode]) -> None:
        self._declared = Names(list(named), "a declared node")
        self._states = {name: Names(tuple(draft.states), f"a state of {name}") for name, draft in named.items()}
        self._entries = 0  # a tiny file can declare huge tables, so their total is limited before any is made
        self._with_falling_cuts = {name for name, draft in named.items() if draft.has_falling_cuts}
        self._bare_by_states: dict[Sequence[str], Node] = {}

    def parents(self, draft: DraftNode) -> Parents:
        parents, own = {}, self._states[draft.name]
        for typed in draft.parents:
            name = typed if typed in self._states else self._declared.match(typed)
            parents[name] = self._states[name]
        if len(parents) < len(draft.parents) or not all(parents.values()):
            raise FileError("a parent is given twice, or has no states.")
        if len(own) < len(draft.states) or not (own or draft.kind is Utility):
            raise FileError("it has no states, or has one twice.")
        return parents

    def table(self, draft: DraftNode, parents: Parents) -> Any:
        if draft.table is None:
            raise FileError("it has no table. Is the file cut short?")
        rows = tuple(map(len, parents.values()))
        shape = rows if draft.kind is Utility else (*rows, len(draft.states))
        if not draft.is_rule:
            check_table_size(shape)
            self._entries += math.prod(shape)
            if self._entries > MOST_TABLE_ENTRIES:
                raise TooLargeError(f"the tables so far pass the limit of {MOST_TABLE_ENTRIES:,} entries in all.")
        return read_array(draft.table, shape) if isinstance(draft.table, str) else draft.table(parents, shape)

    def node(self, draft: DraftNode, parents: Parents, table: Any) -> Node:
        """Many nodes have the same states and no details. Those are checked for the first, and the rest are copies."""
        if self._with_falling_cuts or not draft.is_bare or not isinstance(table, np.ndarray):
            return _node(draft, parents, table, self._with_falling_cuts)
        if like := self._bare_by_states.get(states := self._states[draft.name].names):
            return like.with_checked(name=draft.name, parents=tuple(parents), table=unchanging(table))
        return self._bare_by_states.setdefault(states, _node(draft, parents, table, ()))


def _is_numbers(table: Any) -> bool:
    return isinstance(table, np.ndarray) and table.dtype != object


def _node(draft: DraftNode, parents: Parents, table: Any, with_falling_cuts: Collection[str]) -> Node:
    details: dict[str, Any] = {}
    for key, value in draft.details.items():
        if (value or key == "cost") and not (key == "label" and value == draft.name):  # a cost of 0 makes a test
            details[key] = value
    if draft.kind is Decision:
        return Decision(draft.name, draft.states, list(parents), **details)
    falling: Shape = ()
    if with_falling_cuts:
        falling = tuple(axis for axis, parent in enumerate(parents) if parent in with_falling_cuts)
        if _is_numbers(table):
            table = np.flip(table, (*falling, -1) if draft.has_falling_cuts else falling)
    if draft.kind is Utility:
        return Utility(draft.name, list(parents), table, **details)
    if draft.experience and max(sizes := read_floats(draft.experience), default=0) > 0:
        rows = tuple(map(len, parents.values()))
        by_row = None if len(sizes) == 1 else np.flip(np.maximum(read_array(draft.experience, rows), 0), falling)
        details["sample_size"] = sizes[0] if by_row is None else by_row
    if draft.is_quantity:
        return Quantity(draft.name, parents=list(parents), table=table, **details)
    return Chance(draft.name, draft.states, list(parents), table, **details)


def number_rows(table: Array) -> list[str]:
    """Write each row at full precision."""
    return [" ".join(map(repr, row)) for row in table.reshape(-1, table.shape[-1] if table.ndim else 1).tolist()]
