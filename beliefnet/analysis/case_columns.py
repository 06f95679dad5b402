"""Reading a DataFrame of cases as evidence: a column for each node, a state or nothing in each cell."""

import difflib
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from beliefnet.analysis.trails import consequences
from beliefnet.inference.engine import Column
from beliefnet.inference.factors import Scope
from beliefnet.inference.threads import map_cases
from beliefnet.model.errors import EvidenceError, NetworkError, QuestionError, UnknownNameError, UnusedColumnWarning
from beliefnet.model.findings import Finding
from beliefnet.model.names import fold, listing
from beliefnet.model.network import Network
from beliefnet.model.odds import read_number

if TYPE_CHECKING:
    import pandas as pd

NOT_KNOWN = {"na", "n/a", "#n/a", "nan", "null", "?", "*"}  # unless a state has that name


def node_columns(network: Network, cases: "pd.DataFrame") -> dict[int, int]:
    """Return the position of the column for each node that has one. Other columns are not evidence."""
    import pandas as pd

    if not isinstance(cases, pd.DataFrame):
        raise QuestionError(f"The cases must be a DataFrame, not {type(cases).__name__}. `read_cases` opens a file.")
    headings = list(cases.columns)
    spellings = {fold(name) for name in network}
    positions: dict[int, int] = {}
    for position, heading in enumerate(headings):
        if fold(heading) in spellings and (variable := network.index[heading]) not in network.utilities:
            if variable in positions:
                raise EvidenceError(f"The cases have two columns for {network.nodes[variable].name}.")
            positions[variable] = position
    if headings and not positions:
        raise EvidenceError(
            f"No column is named after a node. The columns are {listing(headings)}; the nodes are {listing(network)}."
        )
    absent = {fold(node.name): node.name for variable, node in enumerate(network.nodes) if variable not in positions}
    for heading in headings:
        if fold(heading) not in spellings:
            for nearest in difflib.get_close_matches(fold(heading), absent, n=1, cutoff=0.8):
                message = f"The column '{heading}' is not used as evidence. Did you mean the node '{absent[nearest]}'?"
                warnings.warn(message, UnusedColumnWarning, stacklevel=3)
    return positions


def read_columns(network: Network, cases: "pd.DataFrame", positions: Mapping[int, int]) -> dict[int, Column]:
    """Each distinct label is looked up once, so the work for each cell is pandas's."""
    cells = [cases.iloc[:, position] for position in positions.values()]
    factorized = map_cases(_factorize, cells, len(cases))
    columns = {}
    for (variable, position), (codes, labels) in zip(positions.items(), list(factorized), strict=True):
        name = network.nodes[variable].name
        readings: list[Finding | None] = []
        for code, label in enumerate(labels):
            try:
                readings.append(_finding(network, name, label))
            except (UnknownNameError, EvidenceError) as error:
                row = cases.index[int(np.argmax(codes == code))]
                raise type(error)(f"Row {row}, column '{cases.columns[position]}': {error}") from None
            if (finding := readings[-1]) and finding.kind == "belief":
                raise EvidenceError(f"Column '{name}' sets a belief, which a table of cases cannot do.")
        columns[variable] = Column([*readings, None], codes)  # an empty cell has the code -1
    return columns


def _factorize(cells: Any) -> tuple[np.ndarray, list[Any]]:
    codes, labels = cells.array.factorize()
    if cells.dtype == object and any(label in (0, 1) for label in labels):  # Python takes True and 1 for equal
        codes, labels = cells.map(fold, na_action="ignore").factorize()
    return codes.astype(np.min_scalar_type(-1 - len(labels))), list(labels)


def _finding(network: Network, name: str, label: Any) -> Finding | None:
    """Read a cell. What is not a state may be one that a spreadsheet has altered, or a mark for "not known"."""
    if not str(label).strip():
        return None
    try:
        return network.findings({name: label})[0]
    except UnknownNameError:
        if fold(label) in NOT_KNOWN:
            return None
        alike = [state for state in network[name].states if as_spreadsheet_sees(state) == as_spreadsheet_sees(label)]
        if len(alike) != 1:
            raise
        return network.findings({name: alike[0]})[0]


def as_spreadsheet_sees(label: Any) -> float | str:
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
