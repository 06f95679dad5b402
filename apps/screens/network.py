"""The page with the canvas."""

import streamlit as st

from beliefnet.workspace import panels
from beliefnet.workspace.transfers import file_name
from screens import components, visit
from screens.widgets import reporting


@st.fragment  # so that a click draws nothing else again
def page() -> None:
    with reporting():
        work_id = visit.work_id()
        components.mount("canvas", work_id, visit.desk(), panels.canvas, name=file_name(visit.shelf().name(work_id)))
