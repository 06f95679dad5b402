"""Bringing one visitor's records from an earlier format of the store to the present one."""

import base64
import hashlib
from collections.abc import Mapping
from typing import Any

from beliefnet.model.errors import BeliefNetError
from beliefnet.model.names import Names
from beliefnet.workspace.note_keys import cuts_key, file_key


def from_format_1(records: Mapping[str, Any]) -> dict[str, Any]:
    """Return the records that change, with None for those that go.

    Format 1 had each budget among the notes, and one sheet and one list of cuts, for whatever was open.
    """
    changes: dict[str, Any] = {}
    for key, rest in records.items():
        if key.startswith("rest/") and (budget := records.get(note := key.replace("rest/", "note/budget/"))):
            changes |= {key: {"decision": {"budget": budget.strip()}, **rest}, note: None}
    if (sheet := records.get("note/cases/sheet", "").strip()) and (upload := records.get("note/cases")):
        content = base64.b64decode(upload[1])
        own = file_key("cases", hashlib.sha256(content).hexdigest())
        changes |= {f"note/{own}/sheet": _as_titled(sheet, upload[0], content), "note/cases/sheet": None}
    if cuts := records.get("note/adopt/cuts"):
        changes |= {f"note/{cuts_key(_subject_in_view(records))}": cuts, "note/adopt/cuts": None}
    return changes


def _as_titled(typed: str, name: str, content: bytes) -> str | None:
    """A sheet's name was typed, and is now picked from a list."""
    from beliefnet.formats.workbook_input import sheet_names
    from beliefnet.workspace.uploads_and_downloads import read_upload

    try:
        return Names(read_upload(name, content, sheet_names), "a sheet").match(typed)
    except BeliefNetError:  # the file is no workbook, or has no such sheet
        return None


def _subject_in_view(records: Mapping[str, Any]) -> str:
    subjects = {"Pool": "pool", "Weigh experts": f"study/{records.get('note/study/item', '')}"}
    return subjects.get(records.get("note/judgement/task", ""), f"elicit/{records.get('note/elicit/about') or 'it'}")
