import dataclasses

import numpy as np
import pytest
from pgmpy import readwrite

import beliefnet as bn
from beliefnet.model.renaming import renamed
from tests import enumeration as brute
from tests.formats.test_toml import AWKWARD, everything

pytestmark = pytest.mark.filterwarnings("ignore::beliefnet.ConversionWarning")
NAMED = [".xdsl", ".net", ".bif", ".xml", ".toml", ".bif.gz"]
NAMES = [
    *AWKWARD,
    "Soil type",
    "Soil_type",
    "soil_TYPE",
    "default",
    " x ",
    "a--b",
    "-->",
    "%",
    "//",
    "01",
    "{}",
    "node",
]


def awkward_network(rng, decisions):
    net = brute.random_decision_network(rng) if decisions else brute.random_network(rng, 6)

    def scramble(names):
        return dict(zip(names, rng.permutation(NAMES).tolist(), strict=False))

    nodes = renamed(net, scramble(net), {node.name: scramble(node.states) for node in net.nodes})
    nodes[0] = dataclasses.replace(nodes[0], label=rng.choice(NAMES).item(), note='a\n"b"; c', position=(1.25, -3))
    return bn.Network(nodes, title=rng.choice(NAMES).item())


@pytest.mark.parametrize("suffix", NAMED)
@pytest.mark.parametrize("seed", range(15))
def test_awkward_names_and_every_digit_come_back(seed, suffix, tmp_path):
    net = awkward_network(np.random.default_rng(seed), decisions=seed % 2 and "bif" not in suffix)
    bn.save(net, tmp_path / f"net{suffix}")
    assert bn.load(tmp_path / f"net{suffix}") == net


@pytest.mark.parametrize("seed", range(15))
def test_uai_keeps_every_digit_and_says_which_number_is_which(seed, tmp_path):
    net = awkward_network(np.random.default_rng(seed), decisions=False)
    with pytest.warns(bn.ConversionWarning, match="(?s)numbers nodes and states from 0: .*5 is "):
        bn.save(net, tmp_path / "net.uai")
    back = bn.load(tmp_path / "net.uai")
    assert back.parents == net.parents
    assert all(np.array_equal(back.table(number), net.table(name)) for number, name in enumerate(net))


@pytest.mark.parametrize("suffix", [".xdsl", ".net", ".xml"])
def test_only_rules_change_and_that_is_said(suffix, tmp_path):
    net = everything()
    with pytest.warns(bn.ConversionWarning, match="written out as tables: Or, Max, Odds and And"):
        bn.save(net, tmp_path / f"net{suffix}")
    written_out = [dataclasses.replace(net[name], table=net.table(name)) for name in ("Or", "Max", "Odds", "And")]
    assert bn.load(tmp_path / f"net{suffix}") == net.replace(*written_out)


def test_genie_keeps_a_large_noisy_rule(tmp_path):
    causes = [bn.Chance(f"Cause {i}", table=0.1) for i in range(60)]
    effect = bn.Chance("E", ["very wet", "dry"], [cause.name for cause in causes], bn.NoisyOr([0.5] * 60, 0.1))
    bn.save(bn.Network([effect, *causes]), tmp_path / "net.xdsl")
    assert bn.beliefs(bn.load(tmp_path / "net.xdsl"))["E"]["dry"] == pytest.approx(0.9 * 0.95**60)


@pytest.mark.parametrize("suffix", [".bif", ".uai"])
def test_a_decision_is_refused_where_it_has_no_place(suffix, tmp_path):
    path = tmp_path / f"oil{suffix}"
    path.write_text("old")
    with pytest.raises(bn.FileError, match="cannot hold decisions or utilities, such as Drill and Profit"):
        bn.save(bn.load("oil_wildcatter"), path)
    assert path.read_text() == "old"


def soil():
    states = ["very wet", "<5, dry", "élevé", "低", "table", "default"]
    rng = np.random.default_rng(0)
    return bn.Network(
        [
            bn.Chance(
                "Crop", parents=["Soil type", "Rain"], table=brute.random_table(rng, [6, 2, 2]), cost=2, note="a = b"
            ),
            bn.Chance("Soil type", states, table=brute.random_table(rng, [6], 0), position=(3, 4)),
            bn.Chance("Rain", table=1.234567891e-7),
        ],
        title="Soil",
    )


@pytest.mark.parametrize(
    ("suffix", "reader"), [(".bif", "BIFReader"), (".xml", "XMLBIFReader"), (".xdsl", "XDSLReader")]
)
def test_pgmpy_opens_what_we_write(suffix, reader, tmp_path):
    bn.save(soil(), tmp_path / f"net{suffix}")
    theirs = bn.from_pgmpy(getattr(readwrite, reader)(str(tmp_path / f"net{suffix}")).get_model())
    assert theirs.table("Crop").tolist() == soil().table("Crop").tolist()
    assert theirs.table("Rain")[0] == 1.234567891e-7


@pytest.mark.parametrize("suffix", [".bif", ".net", ".bifxml"])
def test_pyagrum_opens_what_we_write(suffix, tmp_path):
    import pyagrum

    bn.save(soil(), tmp_path / f"net{suffix}")
    theirs = pyagrum.loadBN(str(tmp_path / f"net{suffix}"))
    assert pyagrum.getPosterior(theirs, target="Crop").tolist() == pytest.approx(brute.belief(soil(), "Crop"), abs=1e-6)


def test_pyagrum_solves_a_diagram_that_we_write(tmp_path):
    import pyagrum

    bn.save(bn.load("monty_hall"), tmp_path / "monty.bifxml")
    inference = pyagrum.ShaferShenoyLIMIDInference(diagram := pyagrum.loadID(str(tmp_path / "monty.bifxml")))
    inference.makeInference()
    assert (diagram.size(), inference.MEU()["mean"]) == (5, pytest.approx(2 / 3, abs=1e-6))


def test_a_file_cut_inside_its_closing_comment_is_refused(tmp_path):
    bn.save(soil(), tmp_path / "net.bif")
    (tmp_path / "net.bif").write_bytes((tmp_path / "net.bif").read_bytes()[:-9])
    with pytest.raises(bn.FileError, match="does not fit the network"):
        bn.load(tmp_path / "net.bif")
