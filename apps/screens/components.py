"""Mounting the canvas and the table of costs, which live in ../canvas and send numbered actions."""

import json
from collections.abc import Callable
from typing import Any

import streamlit as st

from beliefnet.workspace.desk import Desk

LOADER = """
const main = await import(`${location.origin}/canvas/main.js`);
export default main.default;
"""
_mount = st.components.v2.component("beliefnet", js=LOADER)


def receive(view: str, desk_id: str, desk: Desk) -> None:
    sent = st.session_state.get(f"{view}/{desk_id}", {}).get("actions")
    if sent and sent["desk"] == desk_id:
        desk.receive(sent["client"], sent["actions"])


def mount(view: str, desk_id: str, desk: Desk, describe: Callable[[Desk], dict[str, Any]], **more: Any) -> None:
    receive(view, desk_id, desk)
    data = {**describe(desk), "view": view, "desk": desk_id, **more}
    # As bytes, or Streamlit would import pandas to look for tables in it.
    _mount(key=f"{view}/{desk_id}", data=json.dumps(data, allow_nan=False).encode(), on_actions_change=lambda: None)
