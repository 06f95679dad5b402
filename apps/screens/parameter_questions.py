"""The part of the Decisions page about parameters: which are worth researching, and which could turn the answer."""

from collections.abc import Callable
from typing import Any

import streamlit as st

import beliefnet as bn
from beliefnet.present.results import document_of
from beliefnet.workspace import parameter_analyses
from beliefnet.workspace.parameter_analyses import ParameterAnalyses, SimulationFile
from beliefnet.workspace.work import Work
from screens import session
from screens.uploads import remembered_table
from screens.widgets import as_html, on_request, progress_bar, remembered, show, showing_errors

STUDY_EXAMPLE = "Control = binomial(n, Pc)\nTreated = binomial(n, Pt)"


def section(work: Work) -> None:
    parts: dict[str, Callable[[Work], None]] = {}
    inference = work.inference
    if inference.deciding and inference.uncertain_parameters:
        parts |= {"Each parameter (EVPPI)": _each, "A group": _group, "A study (EVSI)": _study}
    if parameter_analyses.parameters_with_ranges(inference):
        parts |= {"Over their ranges": _tornado, "Sweep": _sweep}
    if not parts:
        return
    st.subheader("Which parameters matter?", anchor=False)
    for tab, draw in zip(st.tabs(list(parts)), parts.values(), strict=True):
        with tab, showing_errors():
            draw(work)


def _typed(widget: Callable[..., Any], label: str, key: str, default: Any = "", **options: Any) -> Any:
    return remembered(widget, label, f"parameters/{session.work_id()}/{key}", default, **options)


def _answer(label: str, work: Work, ask: Callable[..., Any], *choices: Any, charted: bool) -> None:
    def compute() -> list[str]:
        with progress_bar("steps") as report:
            found = ask(ParameterAnalyses(work.inference, report, work.risk), *choices)
            document = document_of(found)  # some figures are computed only when they are read
            return [as_html(document), as_html(bn.chart(found))] if charted else [as_html(document)]

    if found := on_request(label, (work.inference, work.risk, choices), compute, session.history().answers):
        for column, each in zip(st.columns(len(found), gap="large"), found, strict=True):
            column.html(each)


def _each(work: Work) -> None:
    st.caption("The most that research on one parameter could be worth, for one decision.")
    _answer("Value each parameter", work, ParameterAnalyses.each_value, charted=False)


def _group(work: Work) -> None:
    options = work.inference.uncertain_parameters
    names = _typed(st.multiselect, "Parameters that would be learnt together", "group", [], options=options)
    _answer("Value them together", work, ParameterAnalyses.group_value, names, charted=False)


def _study(work: Work) -> None:
    label = "What the study reports, one thing on each line, with n for its size"
    reports = _typed(st.text_area, label, "reports", placeholder=STUDY_EXAMPLE)
    with st.container(horizontal=True):
        sizes = _typed(st.text_input, "Sizes", "sizes", placeholder="chosen for you, or such as 50 200 800")
        cost = _typed(st.text_input, "Its cost", "cost", placeholder="such as 50000 + 400 * n")
        population = _typed(st.text_input, "Decisions that it serves", "population", placeholder="1")
    _answer("Value the study", work, ParameterAnalyses.study, reports, sizes, cost, population, charted=True)


def _tornado(work: Work) -> None:
    st.caption("A tornado: each parameter alone over its range, with any choice made afresh.")
    _answer("Vary each parameter", work, ParameterAnalyses.tornado, charted=True)


def _sweep(work: Work) -> None:
    options = parameter_analyses.parameters_with_ranges(work.inference)
    names = _typed(st.multiselect, "One parameter to vary, or two", "sweep", [], options=options, max_selections=2)
    _answer("Sweep the range", work, ParameterAnalyses.sweep, names, charted=True)


def own_simulation() -> None:
    with st.expander("Value of information from your own simulation"), showing_errors():
        st.caption("A table with a row for each draw, and a column for each input and for each option's payoff.")
        if session.history().work.risk is not None:
            st.caption("This takes the payoffs as they are. Your risk attitude is not applied to them.")
        if not (upload := remembered_table("A .csv, .tsv or .xlsx file of draws", "simulation", SimulationFile)):
            return
        columns = upload.content.headings
        payoffs = remembered(st.multiselect, "The payoff of each option", "simulation/payoffs", [], options=columns)

        def compute() -> bn.SimulationValues:
            with progress_bar("steps") as report:
                return upload.content.values(payoffs, report)

        if found := on_request("Value each input", (upload.reading, payoffs), compute):
            show(found)
