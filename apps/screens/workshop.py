"""The page on which people guess first, and then see the working on a live canvas."""

import hashlib

import streamlit as st

from beliefnet import workshop
from beliefnet.formats.files import to_bytes
from beliefnet.workshop.answers import Answers
from beliefnet.workshop.own_belief import BELIEF, OwnBelief, own_belief
from beliefnet.workspace.work import Work
from screens import session, workshop_exercise, workshop_hand_ins
from screens.dialogue_form import run_dialogue
from screens.widgets import remembered, show
from screens.workshop_state import EXERCISE, PART, offer, store_answers, stored_answers


def page() -> None:
    parts = {
        "Exercises": workshop_exercise.part,
        "My calibration": _calibration,
        "A belief of my own": _belief,
        "The room": workshop_hand_ins.part,
    }
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="workshop-parts"):
        st.header("Workshop", anchor=False, width="content")
        options = {"options": list(parts), "required": True, "label_visibility": "collapsed"}
        part = remembered(st.segmented_control, "Part", PART, "Exercises", **options)
    parts[part]()


def _calibration() -> None:
    answers = stored_answers()
    if marks := answers.marks_under_every_seed(lambda seed: offer(seed).exercises):
        show(workshop.calibration(marks))
    elif answers.attempts:
        show("The exercises that you answered have since been changed or removed.")
    else:
        show("Guess at some exercises first.")
    if answers.attempts:
        name = f"answers_{answers.participant[:6]}.json"
        with st.container(horizontal=True):
            st.download_button("Download my answers", answers.to_bytes(), name, type="primary", on_click="ignore")
            with st.popover("Start again"):
                st.button("Forget all my guesses", on_click=_forget)
        st.caption("The file holds your guesses and no name. Your instructor can combine it with the others.")


def _forget() -> None:
    with session.saved_works().revising():
        store_answers(Answers(stored_answers().participant))
    session.saved_works().remember(EXERCISE, None)
    st.session_state.pop(EXERCISE, None)


def _belief() -> None:
    asking, showing = st.columns(2, gap="large")
    with asking:
        replay = run_dialogue("workshop/belief", own_belief)
    if not (found := replay.result):
        return
    with showing:
        show(found)
        with st.container(horizontal=True):
            content = to_bytes(found.network, "my_belief.toml")
            st.download_button("Download the network", content, "my_belief.toml", type="primary", on_click="ignore")
            if st.button("Open it on the canvas"):
                _open_on_canvas(found, origin=f"my belief {hashlib.sha256(content).hexdigest()}")


def _open_on_canvas(found: OwnBelief, origin: str) -> None:
    """The same answers open the same work again, unless its network has been edited since."""
    session.open_work(session.saved_works().add(found.network, "my_belief", origin))
    session.history().change(Work.with_inference, evidence=dict(found.evidence), do={}, chosen=(BELIEF, "true"))
    st.session_state["to the canvas"] = True
    st.rerun()
