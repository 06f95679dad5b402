"""Reading a DataFrame of cases as evidence: a column for each node, a state, a number or nothing in each cell."""

import difflib
import math
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from beliefnet.analysis.cases.numbers import numbers_in, say_doubt, say_stateless, states_holding
from beliefnet.analysis.d_separation import consequences
from beliefnet.formats.case_tables import column_names
from beliefnet.inference.engine import Column
from beliefnet.inference.factors import Scope
from beliefnet.inference.threads import map_cases
from beliefnet.model.errors import (
    BeliefNetError,
    EvidenceError,
    NetworkError,
    QuestionError,
    UnknownNameError,
    UnusedColumnWarning,
)
from beliefnet.model.findings import Finding
from beliefnet.model.names import as_number, fold, listing
from beliefnet.model.network import Network, refuse_quantities
from beliefnet.model.odds import read_number
from beliefnet.model.tables import Array

if TYPE_CHECKING:
    import pandas as pd

NOT_KNOWN = {"na", "n/a", "#n/a", "nan", "null", "unknown", "missing", "?", "*"}  # unless a state has that name
SYNONYMS: dict[float | str, float | str] = {"yes": "true", "no": "false"}
MOST_FAULTS_NAMED = 10
MOST_LABELS_TRIED = 100
FIRST_CELLS = 256


def check_is_table(cases: Any) -> None:
    import pandas as pd

    if not isinstance(cases, pd.DataFrame):
        raise QuestionError(f"The cases must be a DataFrame, not {type(cases).__name__}. `read_cases` opens a file.")


class CaseTable:
    """A DataFrame of cases matched to a network. Every analysis of cases reads its evidence through this class.

    `frame` is the DataFrame, with a further column for each node that only a level of its index is named after.
    `positions` gives, for each node that has a column, that column's position in `frame`.
    """

    def __init__(self, network: Network, cases: "pd.DataFrame") -> None:
        check_is_table(cases)
        refuse_quantities(network, "A table of cases")
        self.network = network
        self.frame = _with_indexed_nodes(network, cases)
        self.positions = _node_columns(network, self.frame)

    def read(self, variables: Iterable[int] | None = None, rows: slice | None = None) -> dict[int, Column]:
        """Return the findings in the columns of these nodes and in these rows: by default, all of them."""
        positions = self.positions if variables is None else {v: self.positions[v] for v in variables}
        return _read_columns(self.network, self.frame if rows is None else self.frame.iloc[rows], positions)


def _with_indexed_nodes(network: Network, cases: "pd.DataFrame") -> "pd.DataFrame":
    """Give a column to each node that only a level of the index is named after, as `groupby` leaves them."""
    spellings = network.derived(column_names)
    headed = {spellings.get(fold(heading)) for heading in cases.columns}
    levels = {
        str(name): cases.index.get_level_values(level)
        for level, name in enumerate(cases.index.names)
        if name is not None and fold(name) in spellings and spellings[fold(name)] not in headed
    }
    return cases.assign(**levels) if levels else cases


def _node_columns(network: Network, cases: "pd.DataFrame") -> dict[int, int]:
    """Return the position of the column for each node that has one. Other columns are not evidence."""
    headings = list(cases.columns)
    spellings = network.derived(column_names)
    positions: dict[int, int] = {}
    for position, heading in enumerate(headings):
        if fold(heading) not in spellings:
            continue
        variable = network.index[
            heading if fold(heading) == fold(spellings[fold(heading)]) else spellings[fold(heading)]
        ]
        if variable in positions:
            raise EvidenceError(f"The cases have two columns for {network.nodes[variable].name}.")
        if variable not in network.utilities:
            positions[variable] = position
    if headings and not positions:
        raise EvidenceError(
            f"No column is named after a node. The columns are {listing(headings)}; the nodes are {listing(network)}."
        )
    absent = {spelling: name for spelling, name in spellings.items() if network.index[name] not in positions}
    spare = [(each, cases.iloc[:, place]) for place, each in enumerate(headings) if fold(each) not in spellings]
    for message in _doubts_about_spare_columns(network, spare, absent):
        warnings.warn(message, UnusedColumnWarning, stacklevel=4)
    return positions


def _doubts_about_spare_columns(
    network: Network, spare: Iterable[tuple[Any, Any]], absent: Mapping[str, str]
) -> Iterator[str]:
    """Point out the columns that name no node, but may be meant for one of those `absent`, which have no column."""
    parameters, like_evidence = set(map(fold, network.parameters)), []
    for heading, cells in spare:
        if fold(heading) in parameters:
            yield f"The column '{heading}' is not used: it names a parameter, which cases cannot set or observe."
        elif nearest := difflib.get_close_matches(fold(heading), absent, n=1, cutoff=0.8):
            if _holds_states(network, name := absent[nearest[0]], cells):
                raise EvidenceError(
                    f"The column '{heading}' looks like the node '{name}', and holds its states. "
                    "Rename it to that if it is evidence, or to something else if it is not."
                )
            yield f"The column '{heading}' is not used as evidence. Did you mean the node '{name}'?"
        elif names := [name for name in _nodes_with_states(network, cells) if fold(name) in absent]:
            names.sort(key=lambda name: -difflib.SequenceMatcher(None, fold(heading), fold(name)).ratio())
            like_evidence.append((f"'{heading}'", names))
    if like_evidence:
        (first, names), *others = like_evidence
        also = f" Other such columns: {listing(other for other, _ in others)}." if others else ""
        yield (
            f"The column {first} is not used as evidence, though it holds states of {listing(names, 'or')}.{also} "
            "Name a column after its node to use it."
        )


def _nodes_with_states(network: Network, cells: Any) -> list[str]:
    """Return the nodes that have a state for every label in a column."""
    groups = network.derived(_by_states)
    for label in dict.fromkeys(map(fold, cells.iloc[:FIRST_CELLS].dropna())):  # these rule out ids and measurements
        if label and label not in NOT_KNOWN:
            meaning = _meaning(label)
            if not (groups := {states: names for states, names in groups.items() if meaning in states}):
                break
    return [name for names in groups.values() if _holds_states(network, names[0], cells) for name in names]


def _by_states(network: Network) -> dict[frozenset[float | str], list[str]]:
    groups: dict[frozenset[float | str], list[str]] = {}
    for node in network.nodes:
        if node.states:
            groups.setdefault(frozenset(map(_meaning, node.states)), []).append(node.name)
    return groups


def _holds_states(network: Network, name: str, cells: Any) -> bool:
    """Say whether every filled cell is a state of this node, and there is at least one.

    Numbers that merely lie in its intervals do not count, since those of any column might.
    """
    labels, states = _codes_and_labels(cells)[1], network.state_index[network.index[name]]
    if network[name].values and not any(map(states.knows, labels[:MOST_LABELS_TRIED])):
        return False
    try:
        return any([_finding(network, name, label) for label in labels])  # noqa: C419 (reads them all)
    except BeliefNetError:
        return False


def unused_columns(network: Network, cases: "pd.DataFrame") -> list[str]:
    """Return the headings that name no node."""
    return [
        str(each) for each in cases.columns if str(each).strip() and fold(each) not in network.derived(column_names)
    ]


def _read_columns(network: Network, cases: "pd.DataFrame", positions: Mapping[int, int]) -> dict[int, Column]:
    """Return the findings in each node's column, or raise an error that names the labels that are no states.

    Each distinct label is looked up once, so the work for each cell is pandas's.
    """
    pairs = [(network.nodes[variable], cases.iloc[:, position]) for variable, position in positions.items()]
    sorted_out = map_cases(lambda pair: _sort_out(*pair), pairs, len(cases))
    columns, faults = {}, list[tuple[int, int, Any, BeliefNetError]]()
    for (variable, position), (codes, labels, numbers) in zip(positions.items(), list(sorted_out), strict=True):
        name = network.nodes[variable].name
        readings: list[Finding | None] = []
        for code, label in enumerate(labels):
            try:
                readings.append(_finding(network, name, label, None if numbers is None else numbers[code]))
            except (UnknownNameError, EvidenceError) as error:
                faults.append((int(np.argmax(codes == code)), position, label, error))
                if len(faults) > MOST_FAULTS_NAMED:
                    break
        if any(finding and finding.kind == "belief" for finding in readings):
            raise EvidenceError(f"Column '{name}' sets a belief, which a table of cases cannot do.")
        columns[variable] = Column([*readings, None], codes)  # an empty cell has the last code, or -1
    if faults:
        (row, position, _, first), *others = sorted(faults, key=lambda fault: fault[:2])
        more = listing(f"'{label}' (row {cases.index[at]}, {cases.columns[column]})" for at, column, label, _ in others)
        also = f" Also unknown: {more}." if more else ""
        raise type(first)(f"Row {cases.index[row]}, column '{cases.columns[position]}': {first}{also}")
    return columns


def _sort_out(node: Any, cells: Any) -> tuple[np.ndarray, Any, Array | None]:
    """Return each cell's code, the labels that the codes stand for, and the labels' numbers if the states have values.

    Numbers are put in their states all at once, so that a column of measurements is left with few labels.
    """
    if not node.values:
        return *(_look_up_text(cells, node.states) or _factorize(cells)), None
    codes, labels = distinct_cells(cells)
    numbers = numbers_in(labels)
    states = states_holding(node.values, numbers)
    named = [each for state in node.states for each in (as_number(state), as_spreadsheet_sees(state))]
    states[np.isin(numbers, [float(each) for each in named if not isinstance(each, str | None)])] = -1  # names first
    others = np.flatnonzero(states < 0)
    held = np.flatnonzero(np.bincount(states + 1, minlength=1)[1:])
    recoded = np.append(np.searchsorted(held, states), -1)
    recoded[others] = len(held) + np.arange(len(others))
    kept = [*(node.states[state] for state in held), *labels[others]]
    codes = recoded[codes].astype(np.min_scalar_type(-1 - len(kept)))
    return codes, kept, np.concatenate([np.full(len(held), np.nan), numbers[others]])


def distinct_cells(cells: Any) -> tuple[np.ndarray, np.ndarray]:
    """Do as `_factorize` does, for a column that may have as many labels as cells. The labels stay in an array."""
    from pandas.api.types import infer_dtype

    if cells.dtype == object and infer_dtype(cells) not in ("string", "floating", "integer", "mixed-integer-float"):
        # Python takes True and 1 for equal.
        cells = cells.map(lambda cell: str(cell) if isinstance(cell, bool | np.bool_) else cell)
    codes, labels = _codes_and_labels(cells)
    return codes, np.asarray(labels, dtype=object if labels.dtype.kind in "mM" else None)


def _codes_and_labels(cells: Any) -> tuple[np.ndarray, Any]:
    try:
        codes, labels = cells.array.factorize()
    except TypeError:  # some cell has no hash, such as a `Likelihood` of a list, so tell them apart as objects
        codes = cells.map(id, na_action="ignore").array.factorize()[0]
        filled = np.flatnonzero(codes >= 0)
        labels = cells.to_numpy()[filled[np.unique(codes[filled], return_index=True)[1]]]
    return codes, labels


def _look_up_text(cells: Any, states: Iterable[str]) -> tuple[np.ndarray, list[Any]] | None:
    """Do as `_factorize` does, in half the time, for a long column of Arrow text whose labels can be foreseen.

    Those are the states and the first cells' labels. An empty cell's code is one past the last label's.
    """
    import pandas as pd

    if len(cells) < 8 * FIRST_CELLS or not isinstance(cells.array, pd.arrays.ArrowStringArray):
        return None
    import pyarrow as pa  # type: ignore[import-untyped]
    import pyarrow.compute as pc  # type: ignore[import-untyped]

    text = pa.array(cells.array)
    labels = list(dict.fromkeys([*states, *text[:FIRST_CELLS].unique().drop_null().to_pylist()]))
    codes = pc.index_in(text, pa.array([*labels, None], text.type))
    return None if codes.null_count else (np.asarray(codes).astype(np.min_scalar_type(-1 - len(labels))), labels)


def _factorize(cells: Any) -> tuple[np.ndarray, list[Any]]:
    """Return each cell's index among the distinct labels, or -1 if it is empty, and those labels."""
    codes, labels = _codes_and_labels(cells)
    if cells.dtype == object and not all(isinstance(label, str) for label in labels):  # True may have been taken for 1
        codes, labels = distinct_cells(cells)
    return codes.astype(np.min_scalar_type(-1 - len(labels))), list(labels)


def _finding(network: Network, name: str, label: Any, number: float | None = None) -> Finding | None:
    """Read a cell. What is not a state may be one that a spreadsheet has altered, or a mark for "not known".

    `number` is given if the states have values. It is NaN if the cell holds no number.
    """
    if not str(label).strip():
        return None
    if number is not None and not network.state_index[network.index[name]].knows(label):
        label = _state_by_number(network[name], label, number)
    try:
        if (finding := network.findings({name: label})[0]).kind == "number":
            raise EvidenceError(f"in a table of cases, {name} takes a number or one of its intervals, not '{label}'.")
        return finding
    except UnknownNameError:
        if fold(label) in NOT_KNOWN:
            return None
        if str(label).startswith("="):
            raise UnknownNameError(f"the formula {label} has no saved value. Open and save the workbook.") from None
        alike = [state for state in network[name].states if _meaning(state) == _meaning(label)]
        if len(alike) != 1:
            raise
        return network.findings({name: alike[0]})[0]


def _state_by_number(node: Any, label: Any, number: float) -> Any:
    """Return the state that a cell's number stands for, or the cell as it is if it has no number."""
    if math.isnan(number):
        if doubt := say_doubt(label):
            raise EvidenceError(doubt)
        if isinstance(label, float | np.floating) or fold(label).lstrip("+-") in ("inf", "infinity"):
            raise UnknownNameError(f"{label} is not a finite number.")
        return label
    if alike := [state for state in node.states if _meaning(state) == number]:
        if len(alike) > 1:
            raise UnknownNameError(f"'{label}' could be {listing(map(repr, alike), 'or')}: type it exactly.")
        return alike[0]
    if (state := states_holding(node.values, np.array([number]))[0]) < 0:
        raise UnknownNameError(say_stateless(node, label, number))
    return node.states[state]


def _meaning(label: Any) -> float | str:
    return SYNONYMS.get(seen := as_spreadsheet_sees(label), seen)


def as_spreadsheet_sees(label: Any) -> float | str:
    """Return a label as a number if it is one, or else as folded text, so that "01" and 1.0 compare equal."""
    text = fold(label).removeprefix("'")
    try:
        return read_number(text)
    except NetworkError:
        return text


def check_decisions_made(
    network: Network, columns: Mapping[int, Column], targets: Scope, index: "pd.Index[Any]"
) -> None:
    """A consequence of a decision can be neither seen nor predicted in a case that does not say what was chosen."""
    for decision in network.decisions:
        undecided = ~columns[decision].filled() if decision in columns else np.ones(len(index), dtype=bool)
        for variable in sorted(consequences(network, decision).intersection([*targets, *columns])):
            faulty = undecided if variable in targets else undecided & columns[variable].filled()
            if faulty.any():
                name, made = network.nodes[variable].name, network.nodes[decision].name
                raise QuestionError(
                    f"Row {index[int(faulty.argmax())]}: {name} depends on the decision {made}, but the case does "
                    "not say which option was taken."
                )
