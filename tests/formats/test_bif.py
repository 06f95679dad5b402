import gzip

import numpy as np
import pytest
from pgmpy.readwrite import BIFReader

import beliefnet as bn
from beliefnet.formats.examples import bnlearn_files
from beliefnet.formats.files import load_bytes
from beliefnet.model.errors import RoundingWarning

PLAIN = """\
network unknown {
}
variable A {
  type discrete [ 2 ] { on, off };
}
variable B {
  type discrete [ 3 ] { <5, 5-12, Asy/Patch };
}
probability ( A ) {
  table 0.3, 0.7;
}
probability ( B | A ) {
  (on) 0.1, 0.2, 0.7;
  (off) 0.5, 0.5, 0.0;
}
"""
ROWS = "(on) 0.1, 0.2, 0.7;\n  (off) 0.5, 0.5, 0.0;"
# Nodes and arcs, as the bnlearn repository lists them.
BNLEARN = {
    "alarm": (37, 46), "andes": (223, 338), "asia": (8, 8), "barley": (48, 84), "cancer": (5, 4), "child": (20, 25),
    "diabetes": (413, 602), "earthquake": (5, 4), "hailfinder": (56, 66), "hepar2": (70, 123), "insurance": (27, 52),
    "link": (724, 1125), "mildew": (35, 46), "munin": (1041, 1397), "munin1": (186, 273), "munin2": (1003, 1244),
    "munin3": (1041, 1306), "munin4": (1038, 1388), "pathfinder": (109, 195), "pigs": (441, 592), "sachs": (11, 17),
    "survey": (6, 6), "water": (32, 66), "win95pts": (76, 112),
}  # fmt: skip


def read(text):
    return load_bytes(text.encode(), "net.bif")


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace(",", "").replace("|", ""),
        PLAIN.replace("\n", " "),
        PLAIN.replace("[ 3 ]", "[2]"),
        PLAIN.replace("(on)", '( "on" )').replace("variable A", 'variable "A"'),
        PLAIN.replace("{\n", "{ // a comment; }\n").replace("0.2,", "/* table */ 2e-1,"),
        PLAIN.replace(ROWS, "(off) 0.5, 0.5, 0.0; (on) 0.1, 0.2, 0.7;"),
        PLAIN.replace(ROWS, "(on) 0.1, 0.2, 0.7; default 0.5, 0.5, 0.0;"),
        PLAIN.replace(ROWS, "table 0.1 0.5 0.2 0.5 0.7 0;"),
        PLAIN.replace("variable", "VARIABLE").replace("table", "Table"),
    ],
)
def test_dialects(text):
    net = read(text)
    assert net["B"].states == ("<5", "5-12", "Asy/Patch")
    assert net.table("B").tolist() == [[0.1, 0.2, 0.7], [0.5, 0.5, 0]]


def test_properties_and_quoted_punctuation():
    text = PLAIN.replace("on, off };", '"a; }b", off };\n property "position = (7, 16)" ;\n property kept\n')
    node = read(text.replace("(on)", '("a; }b")'))["A"]
    assert (node.states, node.position, node.note) == (("a; }b", "off"), (7, 16), "kept")


def test_rounded_rows_are_rescaled_with_a_warning():
    with pytest.warns(RoundingWarning, match="B has rows"):
        assert read(PLAIN.replace("0.5, 0.5, 0.0", "0.33, 0.33, 0.33")).table("B")[1] == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(off) 0.5, 0.5, 0.0;", "", "net.bif: line 12: B: the row for A=off is missing"),
        ("0.5, 0.5, 0.0", "0.5, 0.5, 0.2", "B: the row for A=off sums to 1.2"),
        ("0.5, 0.5, 0.0", "0.5, 0.5", "line 14: B: expected 3 probabilities, but found 2"),
        ("0.5, 0.5, 0.0", "0.5, half, 0", "line 14.*'half'"),
        ("0.5, 0.5, 0.0", "0.5, nan, 0", "A=off holds what is not a probability"),
        ("(off)", "(of)", "line 14.*Did you mean 'off'"),
        ("(off)", "(on)", "A=on is given twice"),
        ("B | A", "B | Z", "'Z' is not a declared node"),
        ("Asy/Patch", "Asy/Patch, more", "line 13: B: expected 4 probabilities, but found 3"),
        ("discrete [ 2 ] { on, off }", "continuous", "line 4: expected `type discrete"),
        (PLAIN[PLAIN.index("probability ( B") :], "", "line 6: B: it has no table"),
        (PLAIN[PLAIN.index("0.0;") :], "", "expected rows for B"),
    ],
)
def test_faults_are_named(old, new, message):
    with pytest.raises(bn.FileError, match=message):
        read(PLAIN.replace(old, new))


def test_a_fault_in_a_parent_comes_before_what_it_causes_in_a_child():
    with pytest.raises(bn.FileError, match="A: states cannot be empty or blank"):
        read(PLAIN.replace("{ on, off }", "{ , off }"))


def with_many_rows(rows):
    """A has a state for each row, and B and C have the same block under parents whose states run opposite ways."""
    states = [f"s{number}" for number in range(len(rows))]
    body = "".join(f"({state}) {row};\n" for state, row in zip(states, rows, strict=True))
    declared = {"A": states, "Z": states[::-1], "B": ["x", "y"], "C": ["x", "y"]}
    return (
        "".join(f"variable {name} {{ type discrete [2] {{ {' '.join(own)} }}; }}" for name, own in declared.items())
        + "".join(f"probability ( {name} ) {{ table 1 {'0 ' * (len(rows) - 1)}; }}" for name in "AZ")
        + f"probability ( B | A ) {{\n{body}}} probability ( C | Z ) {{\n{body}}}"
    )


@pytest.mark.parametrize("last", ["0.5, 0.5", "0.5 0.5", "0.5,\n0.5", "0.5, 0.5,"])
def test_rows_read_together_keep_their_labels(last):
    net = read(with_many_rows([*(f"{k / 16}, {1 - k / 16}" for k in range(8)), last]))
    assert net.table("B")[:, 0].tolist() == net.table("C")[::-1, 0].tolist() == [k / 16 for k in range(9)]


@pytest.mark.parametrize(("last", "message"), [("", "found 0"), ("1", "found 1"), ("1, 0 # no", "found '#'")])
def test_a_fault_among_many_rows_has_its_line(last, message):
    with pytest.raises(bn.FileError, match=f"line 10: B: .*{message}"):
        read(with_many_rows([*(f"{k / 16}, {1 - k / 16}" for k in range(8)), last]))


def test_a_tiny_file_cannot_declare_a_huge_table():
    variables = "".join(f"variable V{i} {{ type discrete [2] {{a, b}}; }}" for i in range(40))
    with pytest.raises(bn.TooLargeError):
        read(f"{variables} probability ( {' '.join(f'V{i}' for i in range(40))} ) {{ default 0.5 0.5; }}")


@pytest.mark.parametrize("name", BNLEARN)
def test_every_bnlearn_network_opens_and_answers(name):
    net = bn.load(bnlearn_files()[name])
    assert (len(net), len(net.arcs)) == BNLEARN[name]
    case = bn.sample(net, 1, seed=0).iloc[0].to_dict()
    chain_rule = sum(
        np.log(net.table(n)[tuple(net[m].states.index(case[m]) for m in (*net[n].parents, n))]) for n in net
    )
    assert bn.beliefs(net, case).log_probability == pytest.approx(chain_rule)


@pytest.mark.parametrize("name", ["child", "alarm"])
def test_tables_match_pgmpys_reader(name):
    theirs = bn.from_pgmpy(BIFReader(string=gzip.decompress(bnlearn_files()[name].read_bytes()).decode()).get_model())
    ours = bn.load(name)
    for node in theirs.nodes:
        assert (ours[node.name].states, ours[node.name].parents) == (node.states, node.parents)
        assert ours.table(node.name) == pytest.approx(node.table, abs=1e-15)
