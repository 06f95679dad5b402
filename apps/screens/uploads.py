"""Uploaded tables. The file in use is always the last one given: none, if that was refused or removed."""

import base64
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from beliefnet.formats.workbook_input import WORKBOOKS, sheet_names
from beliefnet.workspace.note_keys import file_key
from beliefnet.workspace.uploads_and_downloads import read_upload
from screens import session
from screens.widgets import cached, remembered, show

T = TypeVar("T")


class _File(NamedTuple):
    name: str
    content: bytes
    digest: str

    @classmethod
    def of(cls, name: str, content: bytes) -> "_File":
        return cls(name, content, hashlib.sha256(content).hexdigest())


class Upload(NamedTuple, Generic[T]):
    name: str
    content: T  # as it was read
    reading: object  # which differs if the file does, or the way that it was read, so that answers can depend on it


def remembered_table(label: str, key: str, read: Callable[..., T], depends_on: object = None) -> Upload[T] | None:
    """`read` takes a path, and `sheet` and `encoding` by name. Its refusal is raised."""
    with st.container():  # so that what follows keeps its place, and tabs their choice
        if not (file := _remembered_file(label, key)):
            return None
        options = _reading_options(key, file)
        reading = file.name, file.digest, options, depends_on
        content = cached(
            f"{key}/read", reading, lambda: read_upload(file.name, file.content, lambda path: read(path, **options))
        )
    return Upload(file.name, content, reading)


def _reading_options(key: str, file: _File) -> dict[str, Any]:
    own = file_key(key, file.digest)
    if Path(file.name).suffix.lower() not in WORKBOOKS:
        typed = remembered(st.text_input, "Encoding, if the text is misread", f"{own}/encoding", "", width=320)
        return {"encoding": typed.strip() or None}
    sheets = cached(f"{key}/sheets", own, lambda: read_upload(file.name, file.content, sheet_names))
    if len(sheets) < 2:
        return {}
    looks = {"index": None, "placeholder": "The one with the most headings", "width": 320}
    return {"sheet": remembered(st.selectbox, "Sheet", f"{own}/sheet", None, options=sheets, **looks)}


def _remembered_file(label: str, key: str) -> _File | None:
    """The uploader forgets its file on another page, and the session on a reload. The store still has it."""
    shown = st.file_uploader(label, key=f"{key}/upload", on_change=_take, args=(key,))
    file: _File | None = st.session_state.get(f"{key}/file")
    if file and shown:
        return file
    if not file and not (stored := session.saved_works().recall(key)):
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        show(f"Using {file.name}, which you uploaded earlier." if file else f"You uploaded {stored[0]} earlier.")
        if not file:
            st.button("Use it again", key=f"{key}/again", on_click=_take_again, args=(key,))
        st.button("Remove it", key=f"{key}/remove", on_click=_use, args=(key, None))
    return file


def _take(key: str) -> None:
    upload = st.session_state[f"{key}/upload"]
    _use(key, _File.of(upload.name, upload.getvalue()) if isinstance(upload, UploadedFile) else None)


def _take_again(key: str) -> None:
    if stored := session.saved_works().recall(key):
        st.session_state[f"{key}/file"] = _File.of(stored[0], base64.b64decode(stored[1]))


def _use(key: str, file: _File | None) -> None:
    st.session_state[f"{key}/file"] = file
    st.session_state.pop(f"{key}/read", None)
    session.saved_works().remember(key, file and [file.name, base64.b64encode(file.content).decode()])
