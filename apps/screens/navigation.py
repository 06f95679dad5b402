"""The frame around every page."""

import contextlib
from pathlib import Path

import streamlit as st

import beliefnet as bn
from screens import (
    cases,
    components,
    decisions,
    files,
    judgement,
    lost_connection,
    network,
    scenarios,
    session,
    workshop,
)
from screens.widgets import alert, in_browser, showing_errors

STYLE = "".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("page.css", "frame.css"))
WORKING = '<p class="working" role="status">Still working …</p>'  # frame.css shows it during a long run
OTHER_PAGES = {
    "Scenarios": scenarios,
    "Decisions": decisions,
    "Cases": cases,
    "Judgement": judgement,
    "Workshop": workshop,
}


def show_page() -> None:
    st.set_page_config(page_title="beliefnet", layout="wide")
    st.html(f"<style>{STYLE}</style>")
    with contextlib.suppress(bn.BeliefNetError):  # the page meets the same error, and shows it
        session.keep_address()
    canvas = st.Page(network.page, title="Network", default=True)
    others = [st.Page(module.page, title=title, url_path=title.lower()) for title, module in OTHER_PAGES.items()]
    page = st.navigation([canvas, *others], position="top")
    if st.session_state.setdefault("page", page.url_path) != page.url_path:
        st.session_state.update(page=page.url_path, request=None, notes=[])  # leaving a page gives up its slow work
    if st.session_state.pop("to the canvas", False) and page.url_path:
        st.switch_page(canvas, query_params=st.query_params.to_dict())
    unseen = st.container(key="unseen")
    with unseen:
        st.html(lost_connection.NOTICE + WORKING)
        in_browser()
    with st.container(key="notes"), showing_errors():
        if not session.has_cookie():
            alert("This browser refuses cookies, so your work lasts only until you reload. Download it.", "note")
        files.notes()
    with showing_errors():
        if page.title != "Workshop":  # whose networks are not the open one, on which these buttons act
            with st.container(key="top", width="content"):
                files.buttons()
        page.run()
    with unseen, contextlib.suppress(bn.BeliefNetError):
        components.follow_other_tabs(session.work_id(), session.saved_works().saved_at(session.work_id()))
