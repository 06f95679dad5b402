"""Reading and writing each format, for the largest bnlearn file (diabetes) and ten copies of it in one network."""

import warnings

import beliefnet as bn
from beliefnet.formats.drafts import number_rows
from beliefnet.formats.files import load_bytes, to_bytes
from beliefnet.model.renaming import renamed
from benchmarks import harness as h
from benchmarks.memory import peak_megabytes


def as_netica(network, _):
    nodes = (
        f"node {node.name} {{ states = ({', '.join(node.states)}); parents = ({', '.join(node.parents)});\n"
        f"probs = ({', '.join(number_rows(node.table))}); }};"
        for node in network.nodes
    )
    return "\n".join(["bnet B {", *nodes, "};"]).encode()


def run(names=(".toml", ".xdsl", ".net", ".dne", ".bif", ".xml", ".uai")):
    warnings.simplefilter("ignore")
    one = h.load("diabetes")
    ten = bn.Network(node for copy in range(10) for node in renamed(one, {name: f"{name}_{copy}" for name in one}, {}))
    h.heading("format", "file MB", "write s", "read s", "read peak MB", "ten times: write s", "read s", "read peak MB")
    for suffix in names:
        cells = []
        for network in (one, ten):
            writing, content = h.timed(as_netica if suffix == ".dne" else to_bytes, network, f"net{suffix}")
            reading, back = h.timed(load_bytes, content, f"net{suffix}")
            assert len(back.arcs) == len(network.arcs)
            cells += [len(content) / 1e6] * (network is one)
            cells += [
                "" if suffix == ".dne" else writing,
                reading,
                peak_megabytes(load_bytes, content, f"net{suffix}")[0],
            ]
        h.row(suffix, *cells)
