"""The page for tables of cases: answers for each row, and learning from them."""

import functools
from collections.abc import Callable
from typing import Any

import streamlit as st

import beliefnet as bn
from beliefnet.analysis.cases.columns import unused_columns
from beliefnet.analysis.cases.counts import counts_column
from beliefnet.analysis.cases.prediction import beside
from beliefnet.analysis.cases.sequences import evidence_in
from beliefnet.analysis.learning.priors import BLANK_STRENGTH, TYPED_STRENGTH
from beliefnet.model.names import listing
from beliefnet.model.odds import read_number
from beliefnet.present.case_preview import first_rows
from beliefnet.present.document import Document
from beliefnet.workspace import case_uploads, learnt_numbers
from beliefnet.workspace.note_keys import key_for
from beliefnet.workspace.time_actions import with_findings
from beliefnet.workspace.uploads_and_downloads import as_download
from screens import files, session
from screens.uploads import Upload, remembered_table
from screens.widgets import (
    alert,
    download,
    on_request,
    pick_for,
    progress_bar,
    remembered,
    show,
    showing_errors,
)

OVER_TIME = (
    "A table with a row for each step: a column t that counts from 0, and a column for each node that was seen. "
    "Empty cells are fine. To predict for many sequences at once, use the command line or Python."
)
SAMPLED_CASES = 200
MOST_COLUMNS_OFFERED = 10  # for matching, before it is asked which
MOST_CELLS_UNASKED = 50_000  # in a file that is made before its button is pressed


def _download(label: str, name: str, cases: Callable[[], Any], depends_on: object) -> None:
    download(label, name, lambda: as_download(name, lambda path: bn.write_cases(cases(), path)), depends_on)


def page() -> None:
    draft = session.history().work.draft
    st.header("Cases", anchor=False)
    if draft.folded:
        _over_time(draft.unfolded)
        return
    network = draft.network
    st.caption("A table with a row for each case, and a column for each node that was seen. Empty cells are fine.")
    read = functools.partial(case_uploads.read_any_cases, network=network)
    headings = [(node.name, node.label, node.states) for node in network.nodes]
    if not (found := remembered_table("A .csv, .tsv, .cas or .xlsx file", "cases", read, headings)):
        if not draft.marks and not network.decisions:
            sample = functools.partial(bn.sample, network, SAMPLED_CASES, seed=0)
            _download("Download made-up cases to try", f"{files.stem()}_cases.csv", sample, draft)
        return
    with st.expander("What was read"):
        show(first_rows(found.content))
    with st.container():  # so that the tabs keep their place, and their choice
        cases = case_uploads.with_matches(found.content, _matches(network, found.content))
        if not any(case_uploads.named_nodes(network, cases)):
            raise bn.EvidenceError(f"No column of {found.name} is named after a node. Match one to a node above.")
    counts = None
    with st.container(), showing_errors():
        counts = _counts_heading(network, cases)
        show(case_uploads.say_contents(found.name, network, cases, counts))
    predicting, learning = st.tabs(["Predict", "Learn the tables"])
    with predicting, showing_errors():
        _predict(found, cases)
    with learning, showing_errors():
        _fit(found, cases, counts)


def _over_time(network: bn.Network) -> None:
    st.caption(OVER_TIME)
    history, read = session.history(), functools.partial(bn.read_cases, network=network)
    headings = [(node.name, node.label, node.states) for node in history.work.draft.declared], len(network)
    if not (found := remembered_table("A .csv, .tsv, .cas or .xlsx file", "cases", read, headings)):
        return
    with st.expander("What was read"):
        show(first_rows(found.content))
    entering, learning = st.tabs(["Use as evidence", "Learn the tables"])
    with entering, showing_errors():
        evidence = evidence_in(network, found.content)
        show(f"{found.name} has findings on {listing(evidence) or 'no node'}.")
        if st.button("Put them on the canvas", type="primary", disabled=not evidence):
            history.change(with_findings, evidence)
            st.session_state["to the canvas"] = True
            st.rerun()
    with learning, showing_errors():
        label = "Sequence: a column that tells several sequences apart"
        looks = {"index": None, "placeholder": "None", "width": 420}
        sequence = remembered(st.selectbox, label, "cases/sequence", None, options=list(found.content.columns), **looks)
        _fit(found, found.content, None, sequence)


def _matches(network: bn.Network, cases: Any) -> dict[int, str]:
    """Return the nodes that are chosen for columns whose headings name none, by the columns' places."""
    named, headings = case_uploads.named_nodes(network, cases), list(cases.columns)
    places = [place for place, node in enumerate(named) if node is None]
    free = [node.name for node in network.nodes if node.states and node.name not in named]
    if not places or not free:
        return {}
    key, matches = f"cases/matches/{session.work_id()}/{key_for(headings)}", {}
    with st.expander("Match columns to nodes", expanded=sum(map(bool, named)) < 2):
        if len(places) > MOST_COLUMNS_OFFERED:
            places = remembered(
                st.multiselect, "Columns to match", key, [], options=places, format_func=headings.__getitem__
            )
        with st.container(horizontal=True):
            for place in places:
                name, label = headings[place] or f"Column {place + 1}", f"Node for column {place + 1}"
                if node := pick_for(name, label, f"{key}/{place}", free, None, "Not used"):
                    matches[place] = node
    return matches


def _counts_heading(network: bn.Network, cases: Any) -> str | None:
    if not (spare := list(dict.fromkeys(unused_columns(network, cases)))):
        return None
    usual = counts_column(cases, network=network)
    heading: str | None = remembered(
        st.selectbox,
        "Counts: a column that says how many cases each row stands for",
        "cases/counts",
        None,
        options=spare,
        index=None,
        placeholder="None: each row is one case" if usual is None else str(cases.columns[usual]),
        width=420,
    )
    return heading


def _predict(upload: Upload[Any], cases: Any) -> None:
    """`cases` has the matched headings. The answers go beside the table as it was uploaded."""
    engine = session.history().work.inference.engine
    network, key = session.history().work.draft.finished(), f"predict/{session.work_id()}"
    chance = [node.name for node in network.nodes if isinstance(node, bn.Chance)]
    targets = remembered(st.multiselect, "Beliefs in", f"{key}/targets", chance[:1], options=chance)
    decision = bool(network.decisions) and remembered(st.checkbox, "The best option", f"{key}/decision", False)
    following = remembered(st.checkbox, "What to observe next", f"{key}/next", False)
    hidden = remembered(st.checkbox, "Ignore the columns of the nodes that are predicted", f"{key}/hidden", True)

    def predict() -> Any:
        case_uploads.check_has_evidence(network, cases, targets if hidden else ())
        with progress_bar("cases") as report:
            found = bn.predict(
                network,
                cases,
                targets,
                hide_targets=hidden,
                decision=decision,
                next_observation=following,
                progress=report,
                engine=engine,
            )
        return beside(upload.content, found), list(found.columns)

    asked = network, engine, upload.reading, list(cases.columns), targets, decision, following, hidden
    if found := on_request("Predict", asked, predict):
        table, added = found
        if "impossible" in added:
            alert(f"{table.iloc[:, -1].sum():,} rows are impossible in this network, and are flagged so.", "note")
        with st.container(horizontal=True):
            for suffix in ("csv", "xlsx"):
                if table.size <= MOST_CELLS_UNASKED or on_request(f"Make the .{suffix} file", asked, lambda: True):
                    _download(f"Download as .{suffix}", f"{files.stem()}_answers.{suffix}", lambda: table, asked)
        show(first_rows(table, answers=len(added)))


def _fit(upload: Upload[Any], cases: Any, counts: str | None, sequence: str | None = None) -> None:
    history = session.history()
    draft = history.work.draft
    typed = remembered(
        st.text_input,
        "Prior strength: each present row counts as this many cases",
        "fit/strength",
        "",
        placeholder=f"its sample size, or {TYPED_STRENGTH}, or {BLANK_STRENGTH} if blank or uniform",
        width=420,
    )
    chance = [node.name for node in draft.declared if isinstance(node, bn.Chance)]
    nodes = remembered(
        st.multiselect, "Only these nodes", f"fit/nodes/{session.work_id()}", [], options=chance, placeholder="All"
    )
    from_scratch = remembered(st.checkbox, "From scratch, forgetting the present numbers", "fit/afresh", False)
    strength = read_number(typed) if typed.strip() else None

    def fit() -> tuple[bn.Network, Document]:
        with progress_bar("rounds at most") as report:
            return learnt_numbers.learn(
                draft,
                cases,
                upload.name,
                counts=counts,
                sequence=sequence,
                strength=strength,
                from_scratch=from_scratch,
                nodes=nodes,
                progress=report,
            )

    asked = draft, upload.reading, list(cases.columns), counts, sequence, strength, from_scratch, nodes
    if found := on_request("Learn", asked, fit):
        fitted, description = found
        show(description)
        if st.button("Use this in my network"):
            history.change(learnt_numbers.adopt_fitted, fitted, cases, counts)
            st.session_state["learnt"] = upload.reading, history.work.draft
            st.rerun()
    if st.session_state.get("learnt") == (upload.reading, draft):
        alert("The network has the new numbers. Undo, on the Network page, takes them back.", "done")
