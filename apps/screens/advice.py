"""The part of the Decisions page that leads: the advice, its plan to follow, and how sure it is."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from beliefnet.model.errors import attempt
from beliefnet.present.html import escape
from beliefnet.workspace.cached_advice import CachedAdvice
from beliefnet.workspace.edit_history import EditHistory
from beliefnet.workspace.plan_walk import PlanWalk, make_move
from screens import components, session
from screens.widgets import alert, show, showing_errors

Later = list[Callable[[], None]]


def section(history: EditHistory, advice: CachedAdvice) -> Later:
    """Draw what is quick, and return what fills in the rest once the whole page is there."""
    why = "There are many ways to test and decide here, so the plan may take some seconds."
    if not _is_wanted(advice, "advice", "Work out the advice", why):
        return []
    with st.spinner("Working out the advice", show_time=True):
        advice.sections("advice")
    walk, later = PlanWalk(advice, history.work), Later()
    summary, beside = st.columns([3, 2], gap="large")
    with summary:
        _show_part(advice, "advice")
        why = "This varies the numbers one at a time, or as many of them as it can in some seconds."
        is_varied = _is_wanted(advice, "firmness", "How sure is that, and what would change it?", why)
        if is_varied:
            later += _when_done(advice, "firmness", "Finding what would change the advice")
    if walk.has_steps:
        with beside, st.container(border=True, gap="xsmall"):
            _follow(walk, advice)
    with showing_errors():
        _show_part(advice, "tree")
    with st.container() if walk.has_steps else beside:
        later[:0] = _when_done(advice, "outcomes", "Drawing what could happen")
    if is_varied:
        with st.expander("More about what would change the advice"):
            later += _when_done(advice, "turning points", "Working")
    for note in dict.fromkeys(advice.notes):
        alert(note, "note")
    return later


def _is_wanted(advice: CachedAdvice, part: str, label: str, why: str) -> bool:
    """Say whether to work out a part now. If not, offer a button for it."""
    if advice.is_ready(part):
        return True
    with st.container(gap="xsmall"):
        st.button(label, type="primary", on_click=advice.ask_for, args=(part,))
        st.caption(why)
    return False


def _show_part(advice: CachedAdvice, part: str) -> None:
    written = "".join(f"<h3>{escape(title)}</h3>{html}" for title, html in advice.sections(part))
    st.html(f'<div class="advice">{written}</div>')


def _when_done(advice: CachedAdvice, part: str, waiting: str) -> Later:
    """Keep a place for a part. It is emptied at once, so that an earlier answer does not stand beside new advice."""
    place = st.empty()
    if advice.has(part):
        _fill(place, advice, part)
        return []
    place.caption(f"{waiting} …")
    return [partial(_fill, place, advice, part)]


def _fill(place: DeltaGenerator, advice: CachedAdvice, part: str) -> None:
    attempt(lambda: advice.sections(part))  # the place keeps its caption meanwhile, and any error is shown below
    with place.container(), showing_errors():
        _show_part(advice, part)


def _follow(walk: PlanWalk, advice: CachedAdvice) -> None:
    find = session.history_finder()
    st.html('<div class="advice"><h3>Follow the plan</h3></div>')
    show(walk.now())
    moves = [(move.kind, move.label, move.chance) for move in walk.moves()]
    components.walk_buttons(walk.place, moves, lambda place, number: find().change(make_move, advice, place, number))
    show(walk.so_far())
    if advice.plan.shown.is_pruned:
        st.caption("This follows the whole plan, so it may go on where the short version on this page stops.")
