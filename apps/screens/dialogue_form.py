"""A dialogue as a form on a page. The answers are kept, so it goes on after a reload.

Each prompt has its own field and buttons, so that what is sent late or twice can never answer the next one.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from beliefnet.dialogues.interview import Answered, Interviewer, Replay
from beliefnet.present.document import Document, Heading, Item
from beliefnet.workspace.note_keys import key_for
from screens import session
from screens.widgets import alert, focus, show

T = TypeVar("T")
TRANSCRIPT_PIXELS, FEW_ENTRIES = 380, 5
OVERTAKEN = "That was not taken: the answers had moved on, here or in another tab. This is where they stand now."


def run_dialogue(key: str, dialogue: Callable[[Interviewer], T]) -> Replay[T]:
    answers = session.saved_works().recall(key, [])
    replay = Replay.of(dialogue, answers)
    step, change = f"dialogue/{key_for(key, replay.accepted)}", partial(_change, key, answers)
    outcome = st.session_state.pop(f"{key}/outcome", None)
    with st.container(height=TRANSCRIPT_PIXELS if len(replay.transcript) > FEW_ENTRIES else "content", autoscroll=True):
        show([block for entry in replay.transcript for block in _blocks(entry)])
    with st.container(key="dialogue"):
        _ask(step, replay, answers[-1] if replay.objection else "", change)
        if outcome == OVERTAKEN:
            alert(OVERTAKEN, "note")
        if replay.accepted:
            with st.container(horizontal=True):
                back = partial(change, replay.accepted[:-1])
                st.button("Take back the last answer", key=f"{step}/back", type="tertiary", on_click=back)
                with st.popover("Start again", type="tertiary"):
                    st.button("Forget these answers", key=f"{step}/again", on_click=partial(change, []))
        if outcome:  # and not before, when the cursor may be in another field of the page
            focus("Your answer", key_for(key, answers))
    return replay


def _change(key: str, drawn: list[str], changed: list[str]) -> None:
    """Replace the answers, if they are still those that the page was drawn with."""
    saved_works = session.saved_works()
    with saved_works.revising():
        if is_current := saved_works.recall(key, []) in (drawn, changed):
            saved_works.remember(key, changed)
    st.session_state[f"{key}/outcome"] = "taken" if is_current else OVERTAKEN


def _blocks(entry: Document | Answered) -> Document:
    if isinstance(entry, Answered):
        return [entry.question, Item(entry.answer or "(no more)", "", 1)]
    return entry


def _ask(step: str, replay: Replay[Any], refused: str, change: Callable[[list[str]], None]) -> None:
    if not (prompt := replay.prompt):
        return
    show(Heading(prompt.text))
    if prompt.choices:
        with st.container(horizontal=True):
            for choice in prompt.choices:
                st.button(
                    choice,
                    key=f"{step}/is/{choice}",
                    type="primary",
                    on_click=change,
                    args=([*replay.accepted, choice],),
                )
        return
    field = f"{step}/typed"
    st.session_state.setdefault(field, refused)
    with st.form(f"{step}/form", border=False), st.container(horizontal=True):
        st.text_input("Your answer", placeholder=prompt.default, key=field, label_visibility="collapsed")
        st.form_submit_button(
            "Answer", type="primary", on_click=lambda: change([*replay.accepted, st.session_state.get(field, "")])
        )
    if replay.objection:
        alert(replay.objection)
