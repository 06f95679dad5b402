"""The Streamlit page: pick or upload a network, set evidence, and see the graph, the ledger and the ranking."""

import re
import sys
from collections.abc import Callable
from typing import Any

import streamlit as st

import beliefnet as bn
from beliefnet.formats.examples import bnlearn_files
from beliefnet.formats.files import load_bytes
from beliefnet.model.display import as_html
from beliefnet.present.document import Heading, printable
from beliefnet.present.html import render_html


def literal(text: str) -> str:
    """Escape text for the places where Streamlit reads Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", printable(text))


@st.cache_resource(max_entries=8, show_spinner="Opening the network")
def opened(source: str, content: bytes | None) -> bn.Network:
    return bn.load(source) if content is None else load_bytes(content, source)


def choose_network() -> tuple[str, bn.Network]:
    names = list(dict.fromkeys([*(sys.argv[1:2] or ["sprinkler"]), *bn.examples(), *bnlearn_files()]))
    name = st.selectbox("Network", names)
    upload = st.file_uploader("Or open your own network file")
    if upload:
        try:
            return upload.file_id, opened(upload.name, upload.getvalue())
        except bn.BeliefNetError as error:
            st.error(literal(str(error)))
    return name, opened(name, None)


def choose_evidence(key: str, network: bn.Network) -> dict[str, str]:
    observable = [node.name for node in network.nodes if node.states]
    names = st.multiselect("Evidence", observable, key=f"{key}/observed", placeholder="What have you seen?")
    return {name: st.selectbox(literal(name), network[name].states, key=f"{key}/state/{name}") for name in names}


def choose_hypothesis(key: str, network: bn.Network) -> tuple[str, str] | None:
    chance = [node.name for node in network.nodes if isinstance(node, bn.Chance)]
    if not chance:
        return None
    left, right = st.columns(2)
    node = left.selectbox("Hypothesis", chance, key=f"{key}/hypothesis")
    return node, right.selectbox("State", network[node].states, key=f"{key}/hypothesis/{node}")


def show(answer: Callable[[], Any]) -> None:
    """Show one answer, or in its place the reason why there is none."""
    try:
        st.html(as_html(answer()) or "")
    except bn.BeliefNetError as error:
        st.info(literal(str(error)))


def main() -> None:
    st.set_page_config(page_title="beliefnet", layout="wide")
    with st.sidebar:
        st.title("beliefnet")
        key, network = choose_network()
        evidence = choose_evidence(key, network)
        engine = st.radio("Engine", ["compiled", "pgmpy"], horizontal=True)
    st.html(render_html([Heading(network.title or "Network"), network.note]))
    try:
        drawing = bn.draw(network, evidence, engine=engine)
    except bn.BeliefNetError as error:
        st.error(literal(str(error)))
        return
    graph, answers = st.columns([2, 3], gap="large")
    graph.image(drawing.svg)
    with answers:
        hypothesis = choose_hypothesis(key, network)
        target = hypothesis[0] if hypothesis else None
        if hypothesis:
            st.subheader("How the odds moved")
            show(lambda: bn.explain(network, *hypothesis, evidence, engine=engine))
        st.subheader("What to observe next")
        show(lambda: bn.value_of_information(network, evidence, target=target, engine=engine))
        if network.decisions:
            st.subheader("What to do")
            show(lambda: bn.decide(network, evidence, engine=engine))


main()
