"""Reading a DataFrame of cases as evidence: a column for each node, a state or nothing in each cell."""

import difflib
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from beliefnet.inference.engine import Column
from beliefnet.inference.threads import map_cases
from beliefnet.model.errors import EvidenceError, UnknownNameError, UnusedColumnWarning
from beliefnet.model.findings import Finding
from beliefnet.model.names import fold, listing
from beliefnet.model.network import Network

if TYPE_CHECKING:
    import pandas as pd


def node_columns(network: Network, headings: list[Any]) -> dict[int, int]:
    """Return the position of the column for each node that has one. Other columns are not evidence."""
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
    cells = [cases.iloc[:, position].array for position in positions.values()]
    factorized = map_cases(_factorize, cells, len(cases))
    columns = {}
    for (variable, position), (codes, labels) in zip(positions.items(), list(factorized), strict=True):
        name = network.nodes[variable].name
        readings: list[Finding | None] = []
        for code, label in enumerate(labels):
            try:
                readings.append(network.findings({name: label})[0] if str(label).strip() else None)
            except (UnknownNameError, EvidenceError) as error:
                row = cases.index[int(np.argmax(codes == code))]
                raise type(error)(f"Row {row}, column '{cases.columns[position]}': {error}") from None
            if (finding := readings[-1]) and finding.kind == "belief":
                raise EvidenceError(f"Column '{name}' sets a belief, which a table of cases cannot do.")
        columns[variable] = Column([*readings, None], codes)  # an empty cell has the code -1
    return columns


def _factorize(cells: Any) -> tuple[np.ndarray, list[Any]]:
    codes, labels = cells.factorize()
    return codes.astype(np.min_scalar_type(-1 - len(labels))), list(labels)
