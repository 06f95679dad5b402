"""Mounting the canvas, the table of costs, and the buttons for following a plan, which live in ../canvas.

The first two talk to their edit history by plain requests. As widget values, quick actions would be dropped, and would
race with the page's own buttons.
"""

import json
import secrets
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from beliefnet.workspace.canvas_messages import Describe, reply
from beliefnet.workspace.edit_history import EditHistory

LOADER = """
const main = await import(`${location.origin}/canvas/%s.js`);
export default main.default;
"""
MOST_REQUEST_BYTES = 10_000_000
_mount = st.components.v2.component("beliefnet", js=LOADER % "main")
_follow = st.components.v2.component("beliefnet_tabs", js=LOADER % "tabs")
_walk = st.components.v2.component("beliefnet_walk", js=LOADER % "walk", isolate_styles=False)


@dataclass
class _Channel:
    """A view's link to its history. It lasts as long as its session, and only that session's page knows its token."""

    history: Callable[[], EditHistory]
    describe: Describe
    token: str = field(default_factory=lambda: secrets.token_hex(24))


_channels: weakref.WeakValueDictionary[str, _Channel] = weakref.WeakValueDictionary()


def mount(view: str, history_id: str, history: Callable[[], EditHistory], describe: Describe) -> None:
    key = _key(view, history_id)
    channel = st.session_state.setdefault(f"channel/{key}", _Channel(history, describe))
    channel.describe, _channels[channel.token] = describe, channel
    # The last part makes each run refresh the view.
    _mount(
        key=key,
        data=_encoded(view, key, channel.token, history_id, secrets.token_hex(4)),
        on_changed_change=lambda: None,
    )


def unmount(view: str, history_id: str) -> None:
    """Let go of a history that will not be shown again."""
    st.session_state.pop(f"channel/{_key(view, history_id)}", None)


def _key(view: str, history_id: str) -> str:
    return f"{view}/{history_id}".replace("_", "-")  # Streamlit refuses a key with two underscores


def follow_other_tabs(work_id: str, saved_at: float) -> None:
    """Tell other tabs when this page has changed the work, and run it again when they have."""
    _follow(key="other-tabs", data=_encoded(work_id, saved_at), on_changed_change=lambda: None)


def walk_buttons(place: str, moves: Sequence[tuple[str, str, str]], move: Callable[[str, int], None]) -> None:
    """`move` is called with the place at which a button was drawn, and its number."""

    def moved() -> None:
        if pressed := st.session_state["walk"].get("moved"):
            move(*pressed)

    _walk(key="walk", data=_encoded(place, moves), on_moved_change=moved)


def _encoded(*parts: object) -> bytes:
    """As bytes, or Streamlit would import pandas to look for tables."""
    return json.dumps(parts).encode()


async def exchange(request: Request) -> Response:
    if (channel := _channels.get(request.headers.get("x-token", ""))) is None:
        return Response(status_code=404)  # as after a restart, until the page has been drawn again
    if int(request.headers.get("content-length", MOST_REQUEST_BYTES)) >= MOST_REQUEST_BYTES:
        return Response(status_code=413)
    sent = await request.json()
    answer = await run_in_threadpool(reply, channel.history, channel.describe, sent["client"], sent["actions"])
    # Streamlit's socket keeps Nagle's algorithm on, which holds a body back for 40 ms unless the connection closes.
    return JSONResponse(answer, headers={"Connection": "close"})
