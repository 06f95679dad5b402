"""Reading an expert study from a table, or from Excalibur's .dtt and .rls files."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from beliefnet.formats.case_tables import read_cases
from beliefnet.formats.draft_nodes import fault
from beliefnet.formats.files import FilePath, expanded, naming_file
from beliefnet.formats.text import decode
from beliefnet.judgement.study import Study
from beliefnet.model.errors import BeliefNetError, FileError
from beliefnet.model.names import fold
from beliefnet.model.odds import read_number

LEVEL = re.compile(r"[qp]?\s*(\d+(?:[.,]\d+)?)\s*(%?)")
NUMBER = r"-?\d\.\d+E[-+]\d+"
ANSWER = re.compile(rf"(.{{5}}) (.{{8}})(.{{5}}) (.{{14}}) +(UNI|LOG)((?: *{NUMBER})+)", re.IGNORECASE)
TRUTH = re.compile(rf".{{5}} (.{{14}}) *({NUMBER})", re.IGNORECASE)
# Other programs part the same fields by tabs or by spaces, and write numbers in any form.
LOOSE_NUMBER = r"[-+]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:E[-+]?\d+)?(?!\S)"
LOOSE_ANSWERS = [
    re.compile(rf"\s*+\d++{gap}({name}){gap}\d++{gap}({name}){gap}(UNI|LOG)\s(.*)", re.IGNORECASE)
    for gap, name in ((r" *+\t\s*+", r"[^\t]{1,200}?"), (r"\s++", r".{1,200}?"))
]
LOOSE_TRUTH = re.compile(rf"\s*+\d++\s++(.{{1,200}}?)\s++({LOOSE_NUMBER})\s*+(?:(?:UNI|LOG)\b|$)", re.IGNORECASE)


class _Answer(NamedTuple):
    line: int
    expert: str
    item: str
    log_scale: bool | None
    truth: float
    quantiles: list[float]


def read_study(path: FilePath, *, sheet: str | None = None, encoding: str | None = None) -> Study:
    """Read a study from Excalibur's files, or from a table.

    Parameters
    ----------
    path : str or path
        A .dtt file with its .rls beside it, or a table with a row for each expert's answer to an item. Its columns are
        `expert`, `item`, one for each level (such as 5%, 50%, 95%), `truth`, and optionally `scale`: uniform or log.
    sheet : str, optional
        Which sheet of a workbook to read.
    encoding : str, optional
        For text that is in neither Unicode nor Windows-1252.

    Returns
    -------
    Study

    Raises
    ------
    FileError
        If the file cannot be read as a study.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "study.csv")
    ...     _ = path.write_text("expert,item,5%,50%,95%,truth\\nAnn,depth,1,4,9,5\\n")
    ...     read_study(path).quantiles.tolist()
    [[[1.0, 4.0, 9.0]]]
    """
    if Path(path).suffix.lower() in (".dtt", ".rls"):
        return _read_excalibur(expanded(path), encoding)
    table = read_cases(path, ["expert", "item", "truth"], sheet=sheet, encoding=encoding).rename(columns=fold)
    with naming_file(path):
        matches = {heading: match for heading in map(str, table) if (match := LEVEL.fullmatch(heading))}
        numbers = {heading: read_number(match[1]) for heading, match in matches.items()}
        has_repeats = table.columns.has_duplicates or len(set(numbers.values())) < len(numbers)
        if not {"expert", "item", "truth"} <= set(table) or len(numbers) < 2 or has_repeats:
            raise FileError(
                "a study has the columns expert, item and truth, and levels such as 5%, 50% and 95%, once each."
            )
        percent = max(numbers.values()) >= 1
        levels = dict(sorted((number / (100 if percent else 1), heading) for heading, number in numbers.items()))
        return _study(list(levels), _table_answers(table, list(levels.values())))


def _table_answers(table: Any, headings: list[str]) -> Iterator[_Answer]:
    for line, row in zip(table.index, table.fillna("").to_dict("records"), strict=True):
        try:
            truth, *values = (
                read_number(row[key]) if str(row[key]).strip() else math.nan for key in ("truth", *headings)
            )
            if (scale := fold(row.get("scale", ""))) not in ("", "uni", "uniform", "linear", "log"):
                raise FileError(f"the scale is uniform or log, not '{scale}'.")
        except BeliefNetError as error:
            raise fault(line, error) from None
        yield _Answer(
            line, str(row["expert"]).strip(), str(row["item"]).strip(), scale == "log" if scale else None, truth, values
        )


def _lines(path: Path, encoding: str | None) -> Iterator[tuple[int, str]]:
    content = path.read_bytes()
    return (
        (number, line) for number, line in enumerate(decode(content, encoding).split("\n"), 1) if line.strip("\x1a \t")
    )


def _excalibur_number(text: str) -> float:
    return math.nan if -1000 <= (number := read_number(text)) <= -990 else number


def _excalibur_answer(line: str) -> tuple[str, str, str, list[str]] | None:
    """Return the expert, the item, the scale and the numbers that follow it."""
    if "\t" not in line[:35] and (found := ANSWER.match(line)):
        return found[2], found[4], found[5], re.findall(NUMBER, found[6], re.IGNORECASE)
    if found := LOOSE_ANSWERS[0].match(line) or LOOSE_ANSWERS[1].match(line):
        words = itertools.takewhile(re.compile(LOOSE_NUMBER, re.IGNORECASE).match, found[4].split())
        return found[1], found[2], found[3], list(words)
    return None


def _read_excalibur(path: Path, encoding: str | None) -> Study:
    """Read a .dtt and its .rls. Their names sit in columns of fixed width or between tabs, and may hold spaces."""
    answers_file, truths_file = (
        path.with_suffix(end.upper() if path.suffix.isupper() else end) for end in (".dtt", ".rls")
    )
    truths = {}
    with naming_file(truths_file):
        for number, line in _lines(truths_file, encoding):
            if not (found := ("\t" not in line[:35] and TRUTH.match(line)) or LOOSE_TRUTH.match(line)):
                raise fault(number, "expected an item's number, name and value")
            truths[found[1].strip()] = _excalibur_number(found[2])
    with naming_file(answers_file):
        lines = _lines(answers_file, encoding)
        if not (heading := re.search(r"QU=((?:\s+\d+)+)", next(lines, (1, ""))[1])):
            raise fault(1, "expected Excalibur's heading, with the levels after QU=")
        levels, answers = [int(level) / 100 for level in heading[1].split()], []
        for number, line in lines:
            if not (fields := _excalibur_answer(line)) or len(fields[3]) < len(levels):
                raise fault(number, f"expected an expert, an item, a scale and {len(levels)} quantiles")
            expert, item, scale = (field.strip() for field in fields[:3])
            quantiles = list(map(_excalibur_number, fields[3][: len(levels)]))
            quantiles = [math.nan] * len(levels) if np.isnan(quantiles).any() else quantiles
            answers.append(_Answer(number, expert, item, scale.upper() == "LOG", truths.get(item, math.nan), quantiles))
        return _study(levels, answers)


def _study(levels: list[float], answers: Iterable[_Answer]) -> Study:
    given: dict[tuple[str, str], list[float]] = {}
    truths: dict[str, float] = {}
    scales: dict[str, bool] = {}
    for line, expert, item, log_scale, truth, quantiles in answers:
        if not expert or not item or given.setdefault((expert, item), quantiles) is not quantiles:
            raise fault(line, "each row names an expert and an item, and each pair comes once")
        if not math.isnan(truth) and truths.setdefault(item, truth) != truth:
            raise fault(line, f"{item} has a different truth on an earlier line")
        if log_scale is not None and scales.setdefault(item, log_scale) != log_scale:
            raise fault(line, f"{item} has a different scale on an earlier line")
    experts, items = (list(dict.fromkeys(pair[side] for pair in given)) for side in (0, 1))
    table = [[given.get((expert, item), [math.nan] * len(levels)) for item in items] for expert in experts]
    return Study(
        levels,
        experts,
        items,
        table,
        [truths.get(item, math.nan) for item in items],
        [scales.get(item, False) for item in items],
    )
