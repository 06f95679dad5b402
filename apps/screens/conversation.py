"""Holding a dialogue on a page. The answers are kept, so it goes on after a reload."""

from collections.abc import Callable
from typing import TypeVar

import streamlit as st

from beliefnet.dialogues.interview import Answered, Interviewer, Replay
from beliefnet.present.document import Heading, Item
from screens import visit
from screens.widgets import alert, show

T = TypeVar("T")


def converse(key: str, dialogue: Callable[[Interviewer], T]) -> Replay[T]:
    shelf = visit.shelf()
    answers = shelf.recall(key, [])
    replay = Replay.of(dialogue, answers)
    for entry in replay.transcript:
        show(
            [Item("", entry.question), Item(entry.answer or "(nothing)", "", 1)]
            if isinstance(entry, Answered)
            else entry
        )
    step, answer = f"{key}/{len(replay.accepted)}", None
    if prompt := replay.prompt:
        show(Heading(prompt.text))
        if prompt.choices:
            with st.container(horizontal=True):
                pressed = [
                    choice for choice in prompt.choices if st.button(choice, key=f"{step}/{choice}", type="primary")
                ]
            answer = next(iter(pressed), None)
        else:
            with st.form(step, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
                typed = st.text_input(
                    "Your answer", prompt.default or "", key=f"{step}/typed", label_visibility="collapsed"
                )
                answer = typed if st.form_submit_button("Answer", type="primary") else None
        if replay.objection:
            alert(replay.objection)
    changed = None if answer is None else [*replay.accepted, answer]
    if replay.accepted:
        with st.container(horizontal=True):
            if st.button("Take back the last answer", key=f"{key}/back", type="tertiary"):
                changed = replay.accepted[:-1]
            with st.popover("Start again", type="tertiary"):
                if st.button("Forget these answers", key=f"{key}/again"):
                    changed = []
    if changed is not None:
        shelf.remember(key, changed)
        st.rerun()
    return replay
