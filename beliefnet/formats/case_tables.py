"""Reading tables of cases from CSV, TSV, xlsx and Netica files as people save them, a chunk at a time."""

import contextlib
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from beliefnet.formats.case_rows import ROWS_SEARCHED, Header, Headings, cases_among, find_header
from beliefnet.formats.delimited import text_rows
from beliefnet.formats.files import FilePath, expanded, naming_file
from beliefnet.formats.text import open_text
from beliefnet.formats.workbook_input import WORKBOOKS, workbook_rows
from beliefnet.model.errors import FileError, QuestionError
from beliefnet.model.names import fold, listing
from beliefnet.model.network import Network

if TYPE_CHECKING:
    import pandas as pd

CELLS_AT_ONCE = 1_000_000
NUMERAL = re.compile(r"-?(?:0\d+|\d+[.,]\d*0|\d+,\d+)")  # which would be spelt otherwise as a number


def column_names(network: Network) -> dict[str, str]:
    """Return each node's name by the folded headings that mean it: its name, and its label if that is its alone."""
    labels = Counter(fold(node.label) for node in network.nodes)
    by_label = {
        fold(node.label): node.name for node in network.nodes if node.label.strip() and labels[fold(node.label)] == 1
    }
    return by_label | {fold(name): name for name in network}


def _headings(network: Network) -> Headings:
    headings = {heading: network[name].states for heading, name in network.derived(column_names).items()}
    repeating = network.slices.nodes if network.slices else ()
    return {fold(text): node.states for node in repeating for text in (node.label, node.name) if text} | headings


def read_cases(
    path: FilePath, network: Iterable[Any] = (), *, sheet: str | None = None, encoding: str | None = None
) -> "pd.DataFrame":
    """Read a table of cases from a .csv, .tsv, .xlsx or Netica .cas file.

    The header is found below any title, and the separator is told from the file. Rows of units or totals are left out,
    with a warning. Cells of a text file stay text, so that states such as NA or 01 are safe.

    Parameters
    ----------
    path : str or path
        The file.
    network : Network or iterable of str, optional
        The header is the first row that names most of its nodes, or of these headings. With neither, it is the first
        row with the most words in it.
    sheet : str, optional
        Which sheet of a workbook to read.
    encoding : str, optional
        For text that is in neither Unicode nor Windows-1252.

    Returns
    -------
    pandas.DataFrame
        Indexed by the file's row numbers, so that errors can point to them.

    Raises
    ------
    FileError
        If the file cannot be read, or no header is found.

    Examples
    --------
    >>> import beliefnet as bn, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "cases.csv")
    ...     _ = path.write_text("Garden log\\nRain;WetGrass\\nyes;yes\\nno;yes\\n")
    ...     cases = bn.read_cases(path, bn.load("sprinkler"))
    >>> cases["Rain"].to_dict()
    {3: 'yes', 4: 'no'}
    """
    import pandas as pd

    return pd.concat(case_chunks(path, network, sheet=sheet, encoding=encoding))


def case_chunks(
    path: FilePath, network: Iterable[Any], *, sheet: str | None = None, encoding: str | None = None
) -> Iterator["pd.DataFrame"]:
    """Yield what `read_cases` returns in one or more chunks, so that a long file need not fit in memory.

    Each chunk's `attrs` tell the workbook writer which text may stand for numbers.
    """
    import pandas as pd

    if isinstance(network, str):
        raise QuestionError(f"Give a Network, a list of headings or nothing, and not the text {network!r}.")
    headings = network.derived(_headings) if isinstance(network, Network) else dict.fromkeys(map(fold, network), ())
    file, separator = expanded(path), None
    # The stack closes the file at once. Left to a generator, it would stay open for as long as an error is held.
    with naming_file(path), contextlib.ExitStack() as stack:
        if (suffix := file.suffix.lower()) in (".xls", ".ods", ".numbers"):
            raise FileError("save it as .xlsx or .csv first.")
        if suffix in WORKBOOKS:
            rows: Iterator[Any] = stack.enter_context(contextlib.closing(workbook_rows(file, headings, sheet)))
        else:
            separator, rows = text_rows(stack.enter_context(open_text(file, encoding)), headings, suffix == ".cas")
        top = list(itertools.islice(rows, ROWS_SEARCHED))
        matches, place = find_header(top, headings)
        if not matches:
            wanted = f"a node or column such as {listing(network, 'or')}" if headings else "a column"
            cause = "" if any(top) else "it is empty, so "
            raise FileError(f"{cause}no row near the top has a cell that names {wanted}.")
        header = Header(top[place], headings)
        labelled = [cell for cell in header.cells if any(map(NUMERAL.fullmatch, headings.get(fold(cell), ())))]
        cases = cases_among(enumerate(itertools.chain(top[place + 1 :], rows), start=place + 2), header, file.name)
        size = max(1, CELLS_AT_ONCE // header.width)
        chunk = list(itertools.islice(cases, size))
        while True:
            table = pd.DataFrame(
                [row for _, row in chunk], index=[number for number, _ in chunk], columns=header.cells, dtype=object
            )
            table.attrs = {"separator": separator, "text_columns": labelled} if separator else {}
            if isinstance(network, Network) and network.slices:  # where a row's place can be its step
                table.attrs["header_row"] = place + 1
            yield table
            if not (chunk := list(itertools.islice(cases, size))):
                return
