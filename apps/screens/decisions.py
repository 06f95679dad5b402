"""The page for what to do, and what to find out first."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

import beliefnet as bn
from beliefnet.present.html_page import Page
from beliefnet.present.reports.evidence import say_given, say_not_in_budget
from beliefnet.present.reports.words import Words
from beliefnet.workspace import actions
from beliefnet.workspace.analyses import Analyses
from beliefnet.workspace.cached_advice import CachedAdvice
from beliefnet.workspace.costs_panel import costs_panel
from beliefnet.workspace.decision_actions import set_budget, set_risk
from beliefnet.workspace.decision_settings import read_risk, say_risk
from beliefnet.workspace.edit_history import EditHistory
from beliefnet.workspace.work import Work
from screens import advice, components, files, parameter_questions, session
from screens.widgets import alert, as_html, on_request, show, show_what_if, showing_errors

OVER_TIME = "With time slices, this page does not value observations one by one or as a set."
NO_COSTS = " To make a node a test, give it a cost under Build, on the Network page."
RISK_HELP = (
    "Leave it blank to go by the average result. A tolerance is about the largest stake at which you would toss a "
    "coin to win it or lose half of it, and the Judgement page can find yours. A negative one seeks risk. "
    "Points of a utility curve work too, such as `0=0, 40=0.6, 100=1`."
)


def page() -> None:
    history = session.history()
    st.header("Decisions and value", anchor=False)
    history.work.draft.finished()
    inference, over_time = history.work.inference, history.work.draft.folded
    _question(history)
    if not (over_time or inference.is_ready("ranking")):
        st.button("Work it out", type="primary", on_click=_work_out, args=(history,))
        st.caption("This network is slow to work out.")
        return
    later = []
    with st.container(), showing_errors():
        if inference.deciding:
            later = advice.section(history, CachedAdvice.of(history))
        elif inference.draft.network.utilities:
            _expected(history, is_quick=not over_time or inference.is_ready("advice"))
    with st.container(), showing_errors():
        if over_time:
            st.caption(OVER_TIME if history.work.costs else OVER_TIME + NO_COSTS)
        else:
            _costs(history)
    with st.container(), showing_errors():
        parameter_questions.section(history.work)
    _analyses(history)
    parameter_questions.own_simulation()
    for fill in later:
        fill()


def _expected(history: EditHistory, *, is_quick: bool) -> None:
    inference = history.work.inference
    st.subheader("What to expect", anchor=False)
    if is_quick or on_request("Work it out", inference, lambda: inference.advice is not None):
        if isinstance(inference.advice, bn.BeliefNetError):
            raise inference.advice
        show(inference.advice)


def _work_out(history: EditHistory) -> None:
    with st.spinner("Working", show_time=True):
        history.change(actions.work_out)


def _question(history: EditHistory) -> None:
    """Say what is given, and let the budget be changed, with the risk attitude or else the hypothesis."""
    inference, unit = history.work.inference, history.work.draft.unit
    words = Words(inference.query, inference.query.declared)
    given = f"{say_given(words)} Evidence is entered on the Network page."
    in_unit = ", in " + re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", unit) if unit else ""  # a label is read as Markdown
    if not inference.deciding:
        show(given)
    first, second, last = st.columns([2, 1, 1] if inference.deciding else 3)
    with last:
        refused = [_setting(history, "budget", set_budget, f"Budget for tests{in_unit}", placeholder="no limit")]
    if inference.deciding:
        with second:
            label = f"Risk tolerance{in_unit}"
            refused.append(_setting(history, "risk", set_risk, label, placeholder="neutral", help=RISK_HELP))
        attitude = f"Risk attitude: {say_risk(read_risk(history.work.settings.risk), unit)}."
        with first:
            show([given, attitude + (f" Numbers with no unit are in {unit}." if unit else "")])
    else:
        _choose_hypothesis(history, first, second)
    with st.container():
        for refusal in filter(None, refused):
            alert(refusal)
        if history.work.settings.budget and not inference.deciding and (uncounted := say_not_in_budget(words)):
            show(uncounted)  # with a decision, the advice says so
        show_what_if(history)


def _setting(history: EditHistory, name: str, change: Callable[[Work, str], Work], label: str, **looks: Any) -> str:
    """Draw the field of a setting, which follows other tabs. Returns why what is typed there is not in force."""
    key, saved = f"{name}/{session.work_id()}", getattr(history.work.settings, name)
    if key not in st.session_state or st.session_state.get(f"saved {key}") != saved:
        st.session_state[key] = st.session_state[f"saved {key}"] = saved
    if (typed := st.text_input(label, key=key, **looks)).strip() == saved:
        return ""
    try:
        if change(history.work, typed).settings != history.work.settings:  # a save would rerun the other tabs
            history.change(change, typed)
    except bn.BeliefNetError as error:
        return f"{error} The figures here are still for “{saved or looks['placeholder']}”."
    st.session_state[f"saved {key}"] = getattr(history.work.settings, name)
    return ""


def _choose_hypothesis(history: EditHistory, left: Any, right: Any) -> None:
    if not (hypothesis := history.work.inference.hypothesis):
        return
    network, (node, state) = history.work.draft.unfolded, hypothesis
    names, states = [each.name for each in network.nodes if isinstance(each, bn.Chance)], network[node].states
    if state not in states:  # a bound on a quantity, which is typed on the Network page
        states = [state]
    chosen = left.selectbox("Hypothesis", names, names.index(node), key=f"hypothesis/{hypothesis}")
    its_state = right.selectbox("Its state", states, states.index(state), key=f"state/{hypothesis}")
    if (chosen, its_state) != hypothesis:
        history.change(actions.choose_hypothesis, chosen, its_state if chosen == node else None)
        st.rerun()


def _costs(history: EditHistory) -> None:
    st.subheader("What each observation is worth", anchor=False)
    st.caption("The tests are the things with a cost, even 0. Give one to all that you could really observe.")
    components.mount("costs", session.work_id(), session.history_finder(), costs_panel)
    if not history.work.costs and st.button("Offer every end node as a test, at a cost of 1"):
        history.change(actions.make_end_nodes_tests)
        st.rerun()


def _analyses(history: EditHistory) -> None:
    work, deciding = history.work, history.work.inference.deciding
    st.subheader(
        "The report, and more" if deciding or work.draft.folded else "Which tests, and how sure is that?", anchor=False
    )
    analyses = Analyses(work, session.saved_works().name(session.work_id()), CachedAdvice.of(history))
    parts: dict[str, tuple[str, str, Callable[[], Any]]] = {
        "Best set": ("Which tests to order all at once.", "Find the best set", analyses.best_set),
        "Plan": ("Each result decides what to test next.", "Find the best plan", analyses.plan),
        "Options": ("What each option is worth if no test is run.", "Compare the options", analyses.options),
        "Thresholds": ("At which beliefs to act, and at which to test.", "Find the thresholds", analyses.thresholds),
        "Tornado": ("Which numbers the answer hangs on.", "Draw the tornado", analyses.tornado),
        "Report": ("All of this on a few pages, for a reader with no software.", "Write the report", analyses.report),
    }
    titles = ["Report", "Options", "Best set"] if deciding else ["Best set", "Plan"]
    titles += ["Thresholds", "Tornado"] if deciding else ["Thresholds", "Tornado", "Report"]
    if work.draft.folded:
        titles = [title for title in titles if title not in ("Best set", "Plan")]
    ask = partial(on_request, depends_on=(work.inference, work.settings.budget, work.settings.risk))
    for tab, title in zip(st.tabs(titles), titles, strict=True):
        guide, label, compute = parts[title]
        with tab, showing_errors():
            st.caption(guide)
            if title == "Thresholds" and deciding:
                _choose_hypothesis(history, *st.columns(3)[:2])
            if (written := ask(label, compute=partial(_written, compute), kept=history.answers)) is None:
                continue
            if title == "Report":
                st.download_button("Download the report", written, f"{files.stem()}.html", on_click="ignore")
            else:
                st.html(written)


def _written(compute: Callable[[], Any]) -> str:
    """A result works some figures out only as it is written, and that too must happen under the spinner."""
    found = compute()
    return found.html if isinstance(found, Page) else as_html(found)
