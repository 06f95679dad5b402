"""The Workshop page's room: the files of answers that were handed in, and what they add up to."""

import base64
import itertools
import os
import warnings

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from beliefnet import workshop
from beliefnet.model.errors import BeliefNetError, BeliefNetWarning, FileError, attempt
from beliefnet.workshop.answers import Answers
from beliefnet.workshop.room import Room
from beliefnet.workspace.note_keys import key_for
from beliefnet.workspace.warning_capture import capturing_warnings
from screens import session
from screens.widgets import alert, cached, show
from screens.workshop_state import FOLDER, folder_stamp

FILES, BATCH, REFUSALS = "room/files", "room/batch", "room/refusals"
MOST_FILES, MOST_FILE_BYTES = 1000, 200_000
LIST_PIXELS, FEW_FILES = 240, 4


def part() -> None:
    # The uploader is emptied after each batch, so that the list below is the one account of what counts.
    key = f"room/upload/{st.session_state.setdefault(BATCH, 0)}"
    label = "The files of answers that participants downloaded"
    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=_take, args=(key,))
    with st.container():
        for refusal in st.session_state.pop(REFUSALS, ()):
            alert(refusal)
    if files := _stored():
        _list(files)
        show(cached("room/combined", (files, folder_stamp()), lambda: _combined(files)))


def _stored() -> dict[str, str]:
    """Return each file's content in Base64 by its name, in the order of handing in."""
    return dict(session.saved_works().recall(FILES, {}))


def _take(key: str) -> None:
    uploads = [each for each in st.session_state.get(key) or () if isinstance(each, UploadedFile)]
    refusals = []
    with session.saved_works().revising():
        files = _stored()
        for upload in uploads:
            try:
                files |= _entry(files, upload.name, upload.getvalue())
            except BeliefNetError as error:
                refusals.append(f"Left out {error}")
        session.saved_works().remember(FILES, files)
    st.session_state.update({BATCH: st.session_state[BATCH] + 1, REFUSALS: refusals})


def _entry(files: dict[str, str], name: str, content: bytes) -> dict[str, str]:
    """Check a file, and name it apart from the others: every terminal calls its file my_answers.json."""
    if len(content) > MOST_FILE_BYTES:
        raise FileError(f"{name}: a file of answers may have up to {MOST_FILE_BYTES // 1000} kB.")
    Answers.from_bytes(content, name)
    encoded = base64.b64encode(content).decode()
    if same := next((other for other, stored in files.items() if stored == encoded), None):
        raise FileError(f"{name}: it is here already{'' if same == name else f', as {same}'}.")
    if len(files) >= MOST_FILES:
        raise FileError(f"{name}: this page holds {MOST_FILES:,} files. `beliefnet workshop combine` takes more.")
    names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    return {next(each for each in names if each not in files): encoded}


def _remove(names: list[str]) -> None:
    with session.saved_works().revising():
        session.saved_works().remember(FILES, {name: each for name, each in _stored().items() if name not in names})


def _list(files: dict[str, str]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show(f"{len(files):,} {'file' if len(files) == 1 else 'files'} handed in.")
        with st.popover("Start again", key=f"room/again/{key_for(list(files))}"):
            st.button("Remove all the files", on_click=_remove, args=(list(files),))
    height: int | str = LIST_PIXELS if len(files) > FEW_FILES else "content"
    with st.container(key="hand-ins", height=height, border=True, gap="xxsmall"):  # type: ignore[arg-type]
        for name in files:
            with st.container(horizontal=True, vertical_alignment="center"):
                show(name)
                st.button("Remove", key=f"room/remove/{key_for(name)}", on_click=_remove, args=([name],))


def _combined(files: dict[str, str]) -> Room:
    """Any visitor can open this part, so its messages name files without the server's folders."""
    contents = {name: base64.b64decode(encoded) for name, encoded in files.items()}
    with capturing_warnings() as notes:
        room = attempt(lambda: workshop.combine(contents, folder=FOLDER if folder_stamp() else None))
    if isinstance(room, BeliefNetError):
        raise FileError(_without_folders(" ".join([str(room), *notes])))
    for note in notes:
        warnings.warn(_without_folders(note), BeliefNetWarning, stacklevel=2)
    return room


def _without_folders(message: str) -> str:
    if FOLDER is None:
        return message
    return message.replace(f"{FOLDER}{os.sep}", "").replace(str(FOLDER), "the folder of exercises")
