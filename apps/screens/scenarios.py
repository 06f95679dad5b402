"""The page that sets named evidence side by side."""

import streamlit as st

import beliefnet as bn
from beliefnet.model.names import listing
from beliefnet.workspace import actions
from screens import visit
from screens.widgets import kept, on_request, pick, reporting, show

NOW, MOST_NODES_AT_FIRST, MOST_COMPARED = "On the canvas", 12, 6


def page() -> None:
    desk = visit.desk()
    st.header("Scenarios", anchor=False)
    desk.work.sketch.finished()
    show(f"On the canvas now: {listing(desk.work.inquiry.situation.premises) or 'no evidence'}.")
    saving, using = st.columns(2, gap="large")
    with saving, st.form("scenario", border=False):
        name = st.text_input("A name for that evidence")
        if st.form_submit_button("Save as a scenario", type="primary"):
            with reporting():
                desk.change(actions.save_scenario, name)
    with using, reporting():
        if names := list(desk.work.sketch.network.scenarios):
            chosen = pick("Saved scenarios", "scenarios/chosen", names)
            with st.container(horizontal=True):
                entering, deleting = st.button("Put it on the canvas"), st.button("Delete it")
            if entering or deleting:
                desk.change(actions.enter_scenario if entering else actions.delete_scenario, chosen)
                st.session_state["to the canvas"] = entering
                st.rerun()
    _compare()


def _compare() -> None:
    inquiry = visit.desk().work.inquiry
    network, key = inquiry.sketch.network, f"scenarios/{visit.work_id()}"
    st.subheader("Side by side", anchor=False)
    left, right = st.columns(2, gap="large")
    with left:
        names = kept(
            st.multiselect, "Scenarios", f"{key}/names", [], options=list(network.scenarios), placeholder="All"
        )
    with right:
        everything = "All" if len(network) <= MOST_NODES_AT_FIRST else f"The first {MOST_NODES_AT_FIRST}"
        nodes = kept(st.multiselect, "Nodes", f"{key}/nodes", [], options=list(network), placeholder=everything)
    saved = {name: network.scenarios[name] for name in names or network.scenarios}
    now = NOW + "*" * sum(name.startswith(NOW) for name in saved)
    nodes = nodes or list(network)[:MOST_NODES_AT_FIRST]

    def compare() -> object:
        return bn.compare_scenarios(network, {now: inquiry.evidence, **saved}, nodes=nodes, do={now: inquiry.do})

    is_quick = len(saved) <= MOST_COMPARED and inquiry.is_ready("advice")
    if found := compare() if is_quick else on_request("Compare them", (inquiry, names, nodes), compare):
        show(found)
