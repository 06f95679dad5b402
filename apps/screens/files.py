"""Starting, opening and taking away a network, from any page."""

import datetime

import streamlit as st

import beliefnet as bn
from beliefnet.formats.examples import bnlearn_files
from beliefnet.formats.files import load_bytes, to_bytes
from beliefnet.workspace.script import as_python
from beliefnet.workspace.transfers import file_name, noting
from screens import visit
from screens.widgets import reporting

FORMATS = {
    ".toml": "beliefnet (.toml)",
    ".xdsl": "GeNIe (.xdsl)",
    ".net": "Hugin, which Netica opens too (.net)",
    ".bif": "BIF (.bif)",
    ".xml": "XMLBIF (.xml)",
    ".uai": "UAI (.uai)",
}


def buttons() -> None:
    """The open dialog is remembered, or a cost that was typed just before would close it."""
    dialogs = {"Open": _open, "Download": _download, "Copy as Python": _copy}
    with st.container(key="files", horizontal=True, width="content"):
        st.button("New", on_click=st.session_state.update, args=({"dialog": "New"},))
        for label in dialogs:
            st.button(label, on_click=st.session_state.update, args=({"dialog": label},))
    if st.session_state.get("dialog") == "New":
        _close()
        st.session_state["to the canvas"] = True
        _switch(visit.shelf().add(None, "Untitled", "blank"))
    if dialog := dialogs.get(st.session_state.get("dialog", "")):
        dialog()


def _close() -> None:
    st.session_state.pop("dialog", None)


def stem() -> str:
    return file_name(visit.desk().work.title or visit.shelf().name(visit.work_id()))


def _switch(work_id: str, notes: list[str] | None = None) -> None:
    _close()
    visit.open_work(work_id)
    st.session_state["notes"] = notes or []
    st.rerun()


@st.dialog("Open a network", width="medium", on_dismiss=_close)
def _open() -> None:
    shelf = visit.shelf()
    upload = st.file_uploader("A file from beliefnet, GeNIe, Netica or Hugin, or in BIF, XMLBIF or UAI")
    with reporting():
        if upload:
            with noting() as notes, st.spinner("Reading"):
                added = shelf.add(load_bytes(upload.getvalue(), upload.name), upload.name.partition(".")[0])
            _switch(added, notes)
    examples = list(dict.fromkeys([*bn.examples(), *bnlearn_files()]))
    example = st.selectbox("An example", examples, index=None, placeholder="Choose or type")
    with reporting():
        if example in examples:
            with st.spinner("Reading"):
                _switch(shelf.add(visit.loaded(example), example, example))
    current = visit.work_id()
    cards = {each: card for each, card in shelf.cards().items() if each != current}
    if not cards:
        return

    def describe(work_id: str) -> str:
        card = cards[work_id]
        saved = datetime.datetime.fromtimestamp(card["saved"])
        return f"{card['title'] or card['name']} ({card['nodes']} nodes, {saved:%d %b %H:%M:%S})"

    chosen = st.selectbox("Your earlier work, which is all kept", list(cards), format_func=describe)
    with st.container(horizontal=True):
        if st.button("Go on with it", type="primary"):
            _switch(chosen)
        with st.popover("Delete it"):
            st.button("Delete it for good", on_click=shelf.delete, args=(chosen,))


@st.dialog("Download this network", on_dismiss=_close)
def _download() -> None:
    suffix = st.radio("Format", list(FORMATS), format_func=FORMATS.__getitem__)
    with reporting():
        name = stem() + suffix
        content = to_bytes(visit.desk().work.network_to_save(), name)
        st.download_button("Save the file", content, name, type="primary", on_click="ignore")


@st.dialog("This analysis in Python", width="large", on_dismiss=_close)
def _copy() -> None:
    with reporting():
        st.code(
            as_python(visit.desk().work, f"{stem()}.toml", visit.shelf().recall(f"budget/{visit.work_id()}", "")),
            height=560,
        )
