"""Tables of cases as files."""

import re
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    import pandas as pd

FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.,]*(?:e[-+]?\d+)?%?\s*$))", re.IGNORECASE)


def as_spreadsheet_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> [as_spreadsheet_text(cell) for cell in ("=1+1", "-5", "-A1", "yes")]
    ["'=1+1", '-5', "'-A1", 'yes']
    """
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def write_csv(cases: "pd.DataFrame", stream: BinaryIO) -> None:
    labels = {label for _, column in cases.items() if column.dtype.kind == "O" for label in column.unique()}
    risky = {label: safe for label in labels if (safe := as_spreadsheet_text(label)) is not label}
    (cases.replace(risky) if risky else cases).rename(columns=as_spreadsheet_text).to_csv(stream, index=False)
