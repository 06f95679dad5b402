"""Formulas and parameters in the network file, and their base values in formats that have none."""

import numpy as np
import pytest

import beliefnet as bn
from beliefnet.formats import toml
from beliefnet.formats.files import load_bytes, to_bytes

PARAMETERS = [
    bn.Parameter("p", "beta(2, 6)", base=0.2, range=(0.1, 0.4), label='A "rate"', note="two\nlines"),
    bn.Parameter("unit cost", 1 / 3),
    bn.Parameter("q", "p / 2"),
    bn.Parameter("zero", 0),
]
CAUSE = bn.Chance("A", ["yes", "no"], table=0.25)
NODES = {
    "one cell": bn.Chance("B", table="p"),
    "the second state": bn.Chance("B", table={"no": "p"}),
    "absence first": bn.Chance("B", ["no", "yes"], table=["p", "rest"]),
    "both cells": bn.Chance("B", table=["p", "1 - p"]),
    "odds": bn.Chance("B", table="p:q"),
    "mixed rows": bn.Chance("B", parents=["A"], table={"yes": {"no": "q"}, "no": [0.7, 0.3]}),
    "a number and the rest": bn.Chance("B", parents=["A"], table={"yes": "p", "no": [0.3, "rest"]}),
    "three states": bn.Chance("B", ["a", "b", "c"], ["A"], {"yes": ["p", "rest", "q"], "no": "1:1:2"}),
    "a whole formula": bn.Chance("B", formula="p if A == 'yes' else q"),
    "an unused parent": bn.Chance("B", parents=["A"], formula="p"),
    "a state": bn.Chance("B", ["a:b", "c"], formula="'a:b' if A == 'yes' else 'c'"),
    "a rule": bn.Chance("B", parents=["A"], table=bn.NoisyOr({"A": "p"}, leak="q")),
    "a cost": bn.Chance("B", table=0.5, cost="3 * `unit cost`"),
    "utility cells": bn.Utility("B", ["A"], {"yes": "-100 * p", "no": 3}),
    "a lone utility": bn.Utility("B", table="p"),
    "a utility formula": bn.Utility("B", formula="`unit cost` * (A == 'no')"),
}


@pytest.mark.parametrize("kind", NODES)
def test_the_network_file_and_networkx_keep_everything(kind):
    net = bn.Network([*PARAMETERS, CAUSE, NODES[kind]])
    for back in (toml.read(toml.write(net).encode()), bn.from_networkx(bn.to_networkx(net))):
        assert back == net
        assert list(back.parameters.values()) == PARAMETERS
        assert np.array_equal(back.table("B"), net.table("B"))


def test_a_file_is_written_as_it_would_be_typed():
    lines = toml.write(bn.load("new_treatment")).splitlines()
    assert 'years = { value = 30, label = "Years of life left" }' in lines
    assert {'table.standard = "Pc"', "table.standard = 0"} <= set(lines)
    assert 'table.no = "p"' in toml.write(bn.Network([*PARAMETERS, NODES["the second state"]]))


@pytest.mark.parametrize(
    "typed",
    [
        '[parameters]\nk = 2\np = { value = "k / 8", label = "L" }',
        '[Parameters]\nk = "2"\np.Value = "k / 8"\np.LABEL = "L"',
        '[parameter.k]\nvalue = 2\n[Parameter.p]\nvalue = "k / 8"\nlabel = "L"',
        '[parameters]\nk = 2\n[parameter.p]\nvalue = "K / 8"\nlabel = "L"',
    ],
)
def test_parameters_are_read_however_they_are_laid_out(typed):
    net = toml.read(f'{typed}\n[chance.A]\ntable = "p"'.encode())
    assert (net.table("A").tolist(), net.parameters["p"].label) == ([0.25, 0.75], "L")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("[parameters]\np = 0.2\n[parameter.p]\nvalue = 0.3", "two .* named 'p'"),
        ('[parameter.p]\nlabel = "L"', "p: a parameter needs a `value`"),
        ("[parameter.p]\nvalue = 0.2\nrnage = [0, 1]", "Did you mean 'range'"),
    ],
)
def test_a_faulty_parameter_is_named(typed, cause):
    with pytest.raises(bn.BeliefNetError, match=cause):
        toml.read(f'{typed}\n[chance.A]\ntable = "p"'.encode())


def without_the_original(content, filename):
    """Open a file from its tables, and not from the original in beliefnet's comment."""
    return load_bytes(content.replace(b'"original":', b'"unread":'), filename)


@pytest.mark.parametrize("suffix", ["bif", "xml", "net", "xdsl", "uai", "pgmpy"])
def test_other_formats_get_base_values_and_say_so(suffix):
    effect = bn.Chance("B", parents=["A"], table={"yes": "p", "no": "q"}, cost="3 * `unit cost`")
    net, name = bn.Network([*PARAMETERS, CAUSE, effect]), f"net.{suffix}"
    with pytest.warns(bn.ConversionWarning) as said:
        back = bn.from_pgmpy(bn.to_pgmpy(net)) if suffix == "pgmpy" else without_the_original(to_bytes(net, name), name)
    assert "base values of p, unit cost, q and zero. Their uncertainty is lost" in str(said[0].message)
    assert not back.has_formulas
    assert back.table(back.nodes[1].name) == pytest.approx(np.array([[0.2, 0.8], [0.1, 0.9]]))
    assert back.costs == ({} if suffix in ("uai", "pgmpy") else {"B": 1})


def test_formulas_without_parameters_are_written_out():
    net = bn.Network([CAUSE, bn.Utility("U", formula="5 * (A == 'no')")])
    with pytest.warns(bn.ConversionWarning, match="written out as numbers"):
        assert without_the_original(to_bytes(net, "net.xdsl"), "net.xdsl").table("U").tolist() == [0, 5]


@pytest.mark.filterwarnings("ignore::beliefnet.ConversionWarning")
@pytest.mark.parametrize(
    ("example", "suffix"), [("new_treatment", "xdsl"), ("car_buyer", "net"), ("umbrella", "bif"), ("pig_tests", "xml")]
)
def test_beliefnet_reopens_the_original(example, suffix, tmp_path):
    net, path = bn.load(example).copy_with(note='é --> "%" */'), tmp_path / f"net.{suffix}"
    path.write_bytes(to_bytes(net, path.name).replace(b"\n", b"\r\n"))
    assert bn.load(path) == bn.load(path, encoding="utf-8") == net


def test_a_changed_number_is_not_overruled_by_the_original():
    with pytest.warns(bn.ConversionWarning, match="A comment that only beliefnet reads keeps everything"):
        saved = to_bytes(bn.Network([bn.Parameter("p", 0.25), bn.Chance("A", table="p", cost=2)]), "net.bif")
    with pytest.warns(bn.ConversionWarning, match="changed since beliefnet saved it"):
        back = load_bytes(saved.replace(b"0.25", b"0.5", 1).replace(b"0.75", b"0.5", 1), "net.bif")
    assert (back.table("A").tolist(), back.costs) == ([0.5, 0.5], {"A": 2})
