"""The frame around every page."""

from pathlib import Path

import streamlit as st

from screens import cases, decisions, files, judgement, network, scenarios, visit, workshop
from screens.widgets import alert, reporting

STYLE = f"<style>{Path(__file__).with_name('page.css').read_text(encoding='utf-8')}</style>"
OTHER_PAGES = {
    "Scenarios": scenarios,
    "Decisions": decisions,
    "Cases": cases,
    "Judgement": judgement,
    "Workshop": workshop,
}


def show_page() -> None:
    st.set_page_config(page_title="beliefnet", layout="wide")
    st.html(STYLE)
    canvas = st.Page(network.page, title="Network", default=True)
    others = [st.Page(module.page, title=title, url_path=title.lower()) for title, module in OTHER_PAGES.items()]
    page = st.navigation([canvas, *others], position="top")
    if st.session_state.get("page") != page.url_path:
        st.session_state.update(page=page.url_path, request=None)  # leaving a page gives up its slow work
    if st.session_state.pop("to the canvas", False) and page.url_path:
        st.switch_page(canvas)
    with st.container(key="notes"):
        if not visit.has_cookie():
            alert("This browser refuses cookies, so your work lasts only until you reload. Download it.", "note")
        for note in st.session_state.pop("notes", ()):
            alert(note, "note")
    with reporting():
        with st.container(key="top", width="content"):
            files.buttons()
        page.run()
