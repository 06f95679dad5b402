"""The page for where numbers come from. SciPy loads only when it is opened."""

from typing import Any

import streamlit as st

import beliefnet as bn
from beliefnet.model.odds import read_number
from beliefnet.present.document import Heading
from beliefnet.workspace.case_uploads import identifiers_last, marker_cases, marker_headings
from beliefnet.workspace.judged_numbers import pool_typed
from beliefnet.workspace.note_keys import key_for
from screens import session, use_judgement
from screens.dialogue_form import run_dialogue
from screens.uploads import remembered_table
from screens.widgets import on_request, pick, remembered, show, showing_errors

METHODS = {
    "bets": "A probability, from the bets that you would take",
    "mean": "A probability, and how firmly you hold it",
    "predictive": "A rate, from how many cases you would expect",
    "imagined": "A rate, from how far new cases would move you",
    "quantiles": "A quantity, from a low, a middle and a high guess",
    "losses": "How much worse one mistake is than the other",
    "utilities": "How good each outcome is",
    "risk": "Your attitude to risk",
}
POOLS = {"linear": "Average them", "log": "Average their logarithms", "odds": "Multiply what each has learnt"}
RISK_USE = "Once you agree, you can use it on the Decisions page."
POOL_EXAMPLE = "Ann: 80%\nBob: 1:3"
DIRECTIONS = {"Found from the cases": None, "High values": "above", "Low values": "below"}
PAYOFFS = {"Acting rightly": "0", "Rightly not acting": "0", "A false alarm": "-1", "A miss": "-1"}


def page() -> None:
    st.header("Where the numbers come from", anchor=False)
    parts = {"Elicit": _elicit, "Pool": _pool, "Weigh experts": _study, "Threshold": _threshold}
    options = {"options": list(parts), "required": True, "label_visibility": "collapsed"}
    parts[remembered(st.segmented_control, "Task", "judgement/task", "Elicit", **options)]()


def _elicit() -> None:
    from beliefnet import judgement
    from beliefnet.dialogues import eliciting

    asking, using = st.columns([3, 2], gap="large")
    with asking:
        method = remembered(
            st.selectbox, "What to find", "elicit/method", "bets", options=list(METHODS), format_func=METHODS.get
        )
        about = (
            remembered(st.text_input, "The event or quantity", "elicit/about", "", placeholder="rain tomorrow") or "it"
        )
        if method == "risk" and (unit := session.history().work.draft.unit):
            show([f"To use the result in the open network, give amounts in {unit}."])
        listed = ""
        if method in eliciting.WITH_STATES:
            listed = remembered(
                st.text_input,
                "Its states or outcomes, if there are several",
                "elicit/states",
                "",
                placeholder="dry; wet; soaking",
            )
        states = [state.strip() for state in listed.split(";") if state.strip()]
        judged, is_over = None, False
        with showing_errors():
            replay = run_dialogue(
                f"elicit/{method}/{about}/{states}",
                lambda person: eliciting.elicit(person, method, about, states, RISK_USE),
            )
            judged, is_over = replay.result, not replay.prompt
    with using, showing_errors():
        if isinstance(judged, judgement.Distribution | judgement.Dirichlet):
            show(bn.chart(judged))
        if method == "risk" and is_over:
            use_judgement.risk_form(judged)
        elif judged is not None:
            use_judgement.form(judged, f"elicit/{about}")


def _pool() -> None:
    asking, using = st.columns([3, 2], gap="large")
    pooled = None
    with asking, showing_errors():
        label = "One expert's judgement on each line"
        typed = remembered(st.text_area, label, "pool/experts", "", placeholder=POOL_EXAMPLE, height=130)
        st.caption(
            "Names are optional. For a quantity, each gives `lognormal(100000, 1.2)` or `5%=10, 50%=20, 95%=45`."
        )
        method = remembered(
            st.radio, "How", "pool/method", "linear", options=list(POOLS), format_func=POOLS.get, horizontal=True
        )
        label, key = ("The prior that they share", "prior") if method == "odds" else ("Weights, such as 2:1", "weights")
        extra = remembered(st.text_input, label, f"pool/{key}", "").strip()
        pooled = on_request("Pool them", (typed, method, extra), lambda: _charted(pool_typed(typed, method, extra)))
        show(*pooled or ())
    with using, showing_errors():
        if pooled:
            use_judgement.form(pooled[0], "pool")


def _charted(result: Any) -> tuple[Any, Any]:
    return result, bn.chart(result)


def _study() -> None:
    from beliefnet import judgement

    st.caption("Cooke's method weighs experts by their answers to questions whose truth is known.")
    label = "A table with the columns expert, item, truth, and levels such as 5%, 50% and 95%"
    if not (found := remembered_table(label, "study", judgement.read_study)):
        return
    if weighed := on_request("Weigh them", found.reading, lambda: _charted(judgement.classical_model(found.content))):
        showing, using = st.columns([3, 2], gap="large")
        with showing:
            show(*weighed)
        with using, showing_errors():
            item = pick("Item", "study/item", list(weighed[0].quantiles))
            use_judgement.form(weighed[0].distribution(item), f"study/{item}")


def _threshold() -> None:
    from beliefnet import judgement
    from beliefnet.judgement.data_columns import labels

    label = "Cases with a measured marker and what really happened: .csv, .tsv or .xlsx"
    if not (found := remembered_table(label, "markers", bn.read_cases)):
        return
    cases, columns = found.content, marker_headings(found.content)
    first, second, third, fourth = st.columns(4)
    with first:
        marker = pick("Marker", "threshold/marker", identifiers_last(columns))
    with second:
        others = identifiers_last(each for each in reversed(columns) if each != marker)
        outcome = pick("Outcome", "threshold/outcome", others)
    with third:
        positive = pick("The outcome to act on", "threshold/positive", labels(cases[outcome]))
    with fourth:
        direction = DIRECTIONS[
            pick("Act on", f"threshold/direction/{key_for(found.reading, marker)}", list(DIRECTIONS))
        ]
    st.caption("What each result is worth. A cost is negative.")
    typed = []
    for column, (name, default) in zip(st.columns(4), PAYOFFS.items(), strict=True):
        with column:
            typed.append(remembered(st.text_input, name, f"threshold/{name}", default))

    def cut() -> Any:
        payoffs = judgement.Payoffs(*map(read_number, typed))
        measured, happened = marker_cases(found.content, marker, outcome, positive)
        return _charted(judgement.best_threshold(measured, happened, payoffs, positive=positive, direction=direction))

    if best := on_request("Find the best cut", (found.reading, marker, outcome, positive, direction, typed), cut):
        showing, using = st.columns([3, 2], gap="large")
        with showing:
            show(Heading(f"{marker} as a marker of {outcome} = {positive}"), *best)
        with using, showing_errors():
            use_judgement.form(best[0], "threshold")
