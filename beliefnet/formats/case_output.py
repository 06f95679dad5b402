"""Writing tables of cases, so that no spreadsheet runs a user's text as a formula."""

import itertools
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from beliefnet.formats.files import FilePath, replacing
from beliefnet.model.errors import FileError

if TYPE_CHECKING:
    import pandas as pd

FORMULA = re.compile(r"\s*(?:[=@]|[-+](?![\d.,]*(?:e[-+]?\d+)?%?\s*$))", re.IGNORECASE)
MOST_SHEET_ROWS, LONGEST_CELL = 1_048_576, 32_767  # Excel's limits


def write_cases(cases: "pd.DataFrame | Iterable[pd.DataFrame]", path: FilePath) -> None:
    """Write a table, or its chunks, as .csv, .tsv or .xlsx. If that fails, any file that was there stays whole."""
    import pandas as pd

    suffix, chunks = Path(path).suffix.lower(), [cases] if isinstance(cases, pd.DataFrame) else cases
    if suffix not in (".csv", ".tsv", ".xlsx"):
        raise FileError(f"{path}: cases are saved as .csv, .tsv or .xlsx.")
    with replacing(path) as stream:
        if suffix == ".xlsx":
            _write_workbook(chunks, stream)
        else:
            write_csv(chunks, stream, "," if suffix == ".csv" else "\t")


def as_spreadsheet_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> [as_spreadsheet_text(cell) for cell in ("=1+1", "-5", "-A1", "yes")]
    ["'=1+1", '-5', "'-A1", 'yes']
    """
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def write_csv(chunks: Iterable["pd.DataFrame"], stream: BinaryIO, separator: str = ",") -> None:
    for number, chunk in enumerate(chunks):
        safe = chunk.rename(columns=as_spreadsheet_text)
        for place, (_, column) in enumerate(chunk.items()):
            if column.dtype.kind == "O" and any(as_spreadsheet_text(cell) is not cell for cell in column.unique()):
                safe.isetitem(place, column.astype(object).map(as_spreadsheet_text).to_numpy())
        safe.to_csv(stream, sep=separator, index=False, header=not number)


def _write_workbook(chunks: Iterable["pd.DataFrame"], stream: BinaryIO) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = openpyxl.Workbook(write_only=True)
    sheet, written = book.create_sheet("cases"), 0

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return str(value) if isinstance(value, float) and math.isinf(value) else value
        if len(value) > LONGEST_CELL or ILLEGAL_CHARACTERS_RE.search(value):
            raise FileError(
                f"Row {written} has text that a workbook cannot hold: too long, or with control codes. Save as CSV."
            )
        if value[:1] not in ("=", "#"):
            return value or None
        text = WriteOnlyCell(sheet, value)
        text.data_type = "s"
        return text

    try:
        for chunk in chunks:
            rows = chunk.astype(object).where(chunk.notna(), None).to_numpy().tolist()
            for row in itertools.chain([] if written else [list(chunk.columns)], rows):
                if (written := written + 1) > MOST_SHEET_ROWS:
                    raise FileError(f"A workbook holds at most {MOST_SHEET_ROWS:,} rows. Save as CSV.")
                sheet.append(list(map(cell, row)))
    finally:  # saving is also what clears away openpyxl's temporary file
        book.save(stream)
