"""Whose work this is, and which of it is open in this tab."""

import functools
import secrets
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import streamlit as st

import beliefnet as bn
from beliefnet.workspace.cookie_and_origin import COOKIE
from beliefnet.workspace.edit_history import EditHistory
from beliefnet.workspace.saved_works import SavedWorks
from beliefnet.workspace.store import Store, default_folder

FIRST_EXAMPLE = "sprinkler"
MOST_VISITORS_IN_MEMORY = 200
ADDRESS = "network"  # the query parameter that holds the id of a tab's work
GONE = "The network that was here has been deleted, or belongs to another browser. This is “{}”."


@functools.cache
def _store() -> Store:
    return Store(default_folder())


@functools.lru_cache(maxsize=MOST_VISITORS_IN_MEMORY)
def _saved_works_of(secret: str) -> SavedWorks:
    return SavedWorks(_store(), secret)


def has_cookie() -> bool:
    return bool(st.context.cookies.get(COOKIE))


def _secret() -> str:
    return str(st.context.cookies.get(COOKIE) or st.session_state.setdefault("secret", secrets.token_hex(24)))


def saved_works() -> SavedWorks:
    return _saved_works_of(_secret())


@functools.lru_cache(maxsize=8)  # visitors share its plans and its layout
def loaded(source: str) -> bn.Network:
    """`source` comes from the command line or a list of examples, and never from what a visitor types."""
    return bn.load(source)


@functools.cache
def _launched() -> tuple[str, str] | None:
    """Return the network named on the command line, and an origin that changes if its file does."""
    if len(sys.argv) < 2:
        return None
    path = Path(source := sys.argv[1]).expanduser()
    return source, f"{path.resolve()} {path.stat().st_mtime_ns}" if path.is_file() else source


def open_work(work_id: str, notes: Sequence[str] = ()) -> None:
    st.session_state.update(work=work_id, notes=list(notes), example=None)
    st.query_params[ADDRESS] = work_id
    saved_works().remember("open", work_id)


def work_id() -> str:
    """Return this tab's work. A new session, as after a reload or a restart, finds it in the address."""
    own = st.session_state.get("work") or st.query_params.get(ADDRESS)
    if not saved_works().has(own):
        found = _resume()
        open_work(found, [GONE.format(saved_works().title(found))] if own and has_cookie() else [])
    elif "work" not in st.session_state:
        open_work(str(own))
    return str(st.session_state["work"])


def _resume() -> str:
    source, origin = _launched() or (FIRST_EXAMPLE, FIRST_EXAMPLE)
    name, insist = Path(source).name.partition(".")[0], st.query_params.pop("start", None) is not None
    return saved_works().resume(origin, name, lambda: loaded(source), named=bool(_launched()), insist=insist)


def keep_address() -> None:
    """Streamlit clears the address on the way to another page."""
    if st.query_params.get(ADDRESS) != (found := work_id()):
        st.query_params[ADDRESS] = found


def history() -> EditHistory:
    return saved_works().history(work_id())


def history_finder() -> Callable[[], EditHistory]:
    """Return a function that works outside a page's run. It also makes this work the one that a new tab opens."""
    secret, found = _secret(), work_id()

    def find() -> EditHistory:
        if (own := _saved_works_of(secret)).recall("open") != found:
            own.remember("open", found)
        return own.history(found)

    return find
