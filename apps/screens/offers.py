"""Putting a judgement into the open network."""

from collections.abc import Callable
from typing import Any

import streamlit as st

import beliefnet as bn
from beliefnet.model.odds import read_number
from beliefnet.present.document import Heading
from beliefnet.workspace import adopting
from beliefnet.workspace.work import Work
from screens import visit
from screens.widgets import alert, kept, pick, pick_state, show

Change = Callable[[Work], Work]


def offer(judged: Any) -> None:
    from beliefnet.judgement.losses import LossRatio, Utilities
    from beliefnet.judgement.markers import Threshold

    if isinstance(judged, bn.Exponential):  # an attitude is a person's, and no part of a network
        return
    desk = visit.desk()
    with st.container(border=True):
        show(Heading(f"Use it in “{desk.work.title or visit.shelf().name(visit.work_id())}”"))
        forms: dict[type, Callable[[Any, Work], Change]] = {LossRatio: _loss, Utilities: _utilities, Threshold: _test}
        change = forms.get(type(judged), _row)(judged, desk.work)
        if st.button("Use this in my network", type="primary"):
            desk.change(change)
            alert("It is in the network. Undo, on the Network page, takes it back.", "done")


def _new_name(label: str) -> str:
    return str(kept(st.text_input, label, f"adopt/{label}", ""))


def _loss(judged: Any, work: Work) -> Change:
    network, name = work.sketch.network, _new_name("A name for the new utility node")
    condition = pick_state("You should act if", "adopt/condition", network)
    action = pick_state("Acting is the decision", "adopt/action", network, bn.Decision)
    return lambda work: adopting.adopt_node(work, judged.node(network, name, condition, action))


def _utilities(judged: Any, work: Work) -> Change:
    name, names = _new_name("A name for the new utility node"), [node.name for node in work.sketch.nodes if node.states]
    label = "The nodes whose states the outcomes are (with commas between, if several)"
    parents = kept(st.multiselect, label, "adopt/parents", [], options=names)
    return lambda work: adopting.adopt_node(work, judged.node(name, *parents))


def _test(judged: Any, work: Work) -> Change:
    network, name = work.sketch.network, _new_name("A name for the new test node")
    condition = pick_state("It is a test of", "adopt/condition", network)
    return lambda work: adopting.adopt_node(work, judged.node(network, name, condition))


def _row(judged: Any, work: Work) -> Change:
    from beliefnet import judgement
    from beliefnet.judgement.rows import is_single_probability

    cuts = None
    if isinstance(judged, judgement.Distribution) and not 0 <= judged.support[0] < judged.support[1] <= 1:
        typed = kept(st.text_input, "Split it into states at", "adopt/cuts", "", placeholder="10; 50")
        cuts = [read_number(part) for part in typed.split(";") if part.strip()]
    chance = [node.name for node in work.sketch.nodes if isinstance(node, bn.Chance)]
    places = ["a row of a node", "a new node"] if chance else ["a new node"]
    if kept(st.radio, "As", "adopt/as", places[0], options=places, horizontal=True) == "a new node":
        name = _new_name("A name for the new node")
        return lambda work: adopting.adopt_node(work, judgement.as_node(name, judged, cuts=cuts))
    network, node = work.sketch.network, pick("Node", "adopt/node", chance)
    given = {}
    for number, parent in enumerate(network[node].parents, start=1):
        rows = {f"{parent} = {state}": state for state in network[parent].states}
        given[parent] = rows[pick("The row for" if number == 1 else "and", f"adopt/given/{number}", list(rows))]
    state = None
    if cuts is None and len(network[node].states) == 2 and is_single_probability(judged, cuts):
        state = pick("It is the chance of", f"adopt/state/{node}", network[node].states)
    return lambda work: adopting.adopt_row(work, node, judged, given, cuts, state)
