"""What the pages share. Users' text goes in through `show`, since Streamlit would read it as Markdown elsewhere."""

import contextlib
import json
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import streamlit as st

import beliefnet as bn
from beliefnet.model.errors import attempt
from beliefnet.present.document import Block
from beliefnet.present.html import escape, render_html
from beliefnet.workspace.edit_history import EditHistory
from beliefnet.workspace.folded_network import FoldedNetwork
from beliefnet.workspace.note_keys import key_for
from beliefnet.workspace.parameter_actions import release_parameter
from beliefnet.workspace.structure_edits import has_no_states
from beliefnet.workspace.warning_capture import capturing_warnings
from screens import session

T = TypeVar("T")
MOST_SECONDS = 120


def as_html(thing: Any) -> str:
    """Write a result, a picture, or a document or one of its blocks."""
    if isinstance(thing, list | Block):
        return render_html(thing if isinstance(thing, list) else [thing])
    return str(thing._repr_html_())


def show(*things: Any) -> None:
    for thing in things:
        st.html(as_html(thing))


def alert(text: str, kind: str = "refusal") -> None:
    st.html(f'<p role="{"alert" if kind == "refusal" else "status"}" class="alert {kind}">{escape(text)}</p>')


def in_browser(call: str = "", occasion: str = "") -> None:
    """Load canvas/frame.js, and make a `call` to it. That is made again only on a new `occasion`."""
    script = f'import("/canvas/frame.js").then((frame) => {{ {call} }})'
    marked = f'<span class="script-only" id="run-{key_for(call, occasion)}"></span><script>{script}</script>'
    st.html(marked, unsafe_allow_javascript=True)


def focus(label: str, occasion: str, *, on_touch: bool = True) -> None:
    """Put the cursor in the field with this label."""
    in_browser(f"frame.focusField({json.dumps(label)}, {json.dumps(on_touch)})", occasion)


def show_what_if(history: EditHistory) -> None:
    """Say which parameters are held, on a page whose figures take them at those values."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if held := history.work.inference.say_what_if():
            alert(f"What if {held}. The figures here take that for certain.", "note")
            st.button("Release all", on_click=history.change, args=(release_parameter,))


@contextlib.contextmanager
def showing_errors() -> Iterator[None]:
    """Show any error or warning here, in the place of the rest of the block."""
    with capturing_warnings() as notes:
        try:
            yield
        except bn.BeliefNetError as error:
            alert(str(error))
    _show_notes(notes)


def _show_notes(notes: Sequence[str]) -> None:
    for note in dict.fromkeys(notes):
        alert(note, "note")


def on_request(
    label: str, depends_on: object, compute: Callable[[], T], kept: dict[str, Any] | None = None
) -> T | None:
    """Compute only when the button is pressed, and keep the answer for as long as what it `depends_on` is equal.

    It is kept in this tab's session, or else in `kept`.
    """
    key, answers = f"answer/{label}", st.session_state if kept is None else kept
    # A request stands until it is answered, since a cost typed just before may make the page start again.
    st.button(label, type="primary", on_click=st.session_state.update, args=({"request": key, key: None},))
    if st.session_state.get("request") == key:
        try:
            with st.spinner("Working", show_time=True), capturing_warnings() as notes:
                answers[key] = depends_on, compute(), notes
        except bn.BeliefNetError:
            del st.session_state["request"]
            raise
        del st.session_state["request"]
    last: tuple[object, T | None, list[str]] = answers.get(key) or (None, None, [])
    asked, answer, notes = last
    if answer is None or asked != depends_on:
        return None
    _show_notes(notes)
    return answer


def cached(key: str, depends_on: object, compute: Callable[[], T]) -> T:
    """Compute once for as long as what it `depends_on` is equal, but show its warnings or raise its error each time."""
    if key not in st.session_state or st.session_state[key][0] != depends_on:
        with st.spinner("Working"), capturing_warnings() as notes:
            st.session_state[key] = depends_on, attempt(compute), notes
    last: tuple[object, T | bn.BeliefNetError, list[str]] = st.session_state[key]
    _, answer, notes = last
    if isinstance(answer, bn.BeliefNetError):
        raise answer.with_traceback(None)
    _show_notes(notes)
    return answer


def download(label: str, name: str, make: Callable[[], bytes], depends_on: object, *, primary: bool = False) -> None:
    """Offer a file, or say why there is none. It is made first, since Streamlit hides an error that follows a click."""
    with showing_errors():
        content = cached(f"download/{label}", (name, depends_on), make)
        st.download_button(label, content, name, type="primary" if primary else "secondary", on_click="ignore")


@contextlib.contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function to report to, which stops the work once it has taken too long."""
    place, started, drawn = st.empty(), time.monotonic(), 0.0

    def report(done: int, total: int) -> None:
        nonlocal drawn
        if (seconds := time.monotonic() - started) > MOST_SECONDS:
            raise bn.TooLargeError(
                f"This was stopped after {MOST_SECONDS} seconds. The command line has no such limit."
            )
        if seconds - drawn > 0.2:
            drawn = seconds
            place.progress(done / total, f"{done:,} of {total:,} {unit}")

    try:
        yield report
    finally:
        place.empty()


def remembered(widget: Callable[..., Any], label: str, key: str, default: Any, **options: Any) -> Any:
    """Draw a widget whose value outlives a reload. A value that is no longer among its `options` is dropped."""
    value, choices = st.session_state.get(key, session.saved_works().recall(key, default)), options.get("options")
    if choices is not None:
        value = (
            [v for v in value if v in choices] if isinstance(value, list) else value if value in choices else default
        )
    st.session_state[key] = value
    return widget(
        label, key=key, on_change=lambda: session.saved_works().remember(key, st.session_state[key]), **options
    )


def pick(label: str, key: str, options: Sequence[str], default: str | None = None) -> str:
    return str(remembered(st.selectbox, label, key, default or options[0], options=list(options)))


def pick_for(name: str, label: str, key: str, options: Sequence[str], default: str | None, blank: str) -> str | None:
    """Pick a partner, or none, for a user's `name`. That is shown as text, and `label` is for screen readers."""
    with st.container(gap=None, width=200):
        show(name)
        looks = {"index": None, "placeholder": blank, "label_visibility": "collapsed"}
        chosen: str | None = remembered(st.selectbox, label, key, default, options=list(options), **looks)
    return chosen


def pick_state(label: str, key: str, network: bn.Network, kind: type = bn.Chance) -> tuple[str, str]:
    nodes = network.declared if isinstance(network, FoldedNetwork) else network.nodes
    if not (names := [node.name for node in nodes if isinstance(node, kind) and not has_no_states(node)]):
        raise bn.NetworkError(f"This needs a {kind.__name__.lower()} node, and the network has none.")
    left, right = st.columns(2)
    with left:
        node = pick(label, f"{key}/node", names)
    with right:
        return node, pick("Its state" if kind is bn.Chance else "Its option", f"{key}/state", network[node].states)
