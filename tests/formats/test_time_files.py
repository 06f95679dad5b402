"""Time slices in files, and in other programs' models."""

import os
from pathlib import Path

import numpy as np
import pytest

import beliefnet as bn
from beliefnet.formats.files import load_bytes, to_bytes
from beliefnet.model.formulas.syntax import parse
from beliefnet.model.renaming import renamed, with_renamed_parameter
from tests.formats.test_formulas_in_files import without_the_original
from tests.time_problems import hiv_cohort, pigs, tiger


def awkward():
    rule = bn.NoisyOr({"Site": 0.5, "A[t-1]": 0.6}, leak=0.1)
    nodes = [
        bn.Utility("U", formula="t * (A == A[t-1])", first=parse("2 * (A == 'yes')")),
        bn.Chance("A", parents=["Site", "A[t-1]"], table=rule, first=bn.NoisyOr({"Site": 0.3})),
        bn.Chance(
            "B b", [1, 2, 3], ["A", "Site"], np.full((2, 2, 3), 1 / 3), first=[0, 1, 0], sample_size=[[1, 2], [3, 4]]
        ),
        bn.Chance("C", parents=["A"], table={"yes": "p / (t + 1)", "no": 0.1}, first={"yes": "p", "no": 0.2}),
        bn.Chance("D", parents=["A"], table={"yes": 0.5, "no": 0.1}, first=0.3),
    ]
    scenarios = {
        "dense": {"Site": "no", "A": ["yes", None, "no"], "B b": [2]},
        "sparse": {"A": {8: "yes"}, "C": {2: bn.Likelihood([4, 1])}},
        "backwards": {"A[2]": "yes", "A[0]": "no"},
    }
    members = [bn.Chance("Site", table=0.2), bn.TimeSlices(9, nodes, discount=0.03)]
    return bn.Network(members, parameters={"p": 0.4}, scenarios=scenarios)


@pytest.mark.parametrize("make", [awkward, hiv_cohort, lambda: tiger(3, 0.9), lambda: pigs(3, cost=2)])
def test_a_template_and_its_unrolled_network_come_back_exactly(make):
    for network in (sliced := make(), sliced.unrolled):
        back = load_bytes(to_bytes(network, "a.toml"), "a.toml")
        assert back == network
        assert list(map(list, back.scenarios.values())) == list(map(list, network.scenarios.values()))


def test_evidence_is_saved_in_columns():
    text = to_bytes(awkward(), "a.toml").decode()
    assert 'A = ["yes", "", "no"]' in text
    assert 'A.8 = "yes"' in text


def test_the_shipped_umbrella_gives_the_published_figures():
    network = bn.load("umbrella")
    found = bn.beliefs(network, network.scenarios["Two days running"])
    assert (found.filtered["Rain[1]"]["yes"], found["Rain[1]"]["yes"]) == pytest.approx((0.818, 0.883), abs=5e-4)


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ('nodes = ["A"]', "needs a number of steps"),
        ("steps = 3", "nodes that repeat"),
        ('steps = 3\nnodes = ["B"]', "'B' is not a node of this file"),
        ('steps = 3\nnodes = ["A"]\n[scenario.S]\nA.3 = "yes"', "steps 0 to 2"),
    ],
)
def test_a_faulty_time_section_is_explained(section, message):
    with pytest.raises(bn.FileError, match=message):
        load_bytes(f"[chance.A]\ntable = 0.5\n[time]\n{section}".encode(), "a.toml")


PLATE = """<smile><nodes>
<cpt id="Site"><state id="a"/><state id="b"/><probabilities>0.5 0.5</probabilities></cpt>
<cpt id="Wet" dynamic="plate"><state id="y"/><state id="n"/><parents>Site</parents>
<probabilities>0.6 0.4 0.1 0.9</probabilities></cpt>
<cpt id="Rot" dynamic="terminal"><state id="y"/><state id="n"/><parents>Wet</parents>
<probabilities>1 0 0 1</probabilities></cpt></nodes>
<dynamic numslices="2"><cpt id="Wet" order="1"><parents>Wet</parents>
<probabilities>0.8 0.2 0.3 0.7 0.5 0.5 0 1</probabilities></cpt></dynamic></smile>"""


def test_a_plate_has_nodes_before_and_after_it():
    found = bn.beliefs(load_bytes(PLATE.encode(), "a.xdsl"))
    assert found["Rot"]["y"] == pytest.approx((0.6 * 0.8 + 0.4 * 0.3 + 0.1 * 0.5) / 2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('order="1"', 'order="2"', "Wet: temporal arcs of order '2'"),
        ('id="Site"', 'id="Site" dynamic="anchor"', "Site is a temporal node of the kind 'anchor'"),
        (' dynamic="terminal"', "", "Rot has a parent on the plate"),
    ],
)
def test_what_a_plate_cannot_give_is_refused_by_name(old, new, message):
    with pytest.raises(bn.FileError, match=message):
        load_bytes(PLATE.replace(old, new).encode(), "a.xdsl")


def test_the_plate_of_smiles_tutorial():
    path = Path(os.environ.get("BELIEFNET_TEST_DATA", "")) / "samples" / "HocSinhNghiemTuc__tutorial6.xdsl"
    if not path.exists():
        pytest.skip("BELIEFNET_TEST_DATA does not hold the file")
    found = bn.beliefs(bn.load(path), {"Location": "Sahara"}).by_step("Rain")
    assert (len(found), found[1, 0]) == (5, pytest.approx(0.01 * 0.001 + 0.99 * 0.01))


def test_a_dynamic_model_of_pgmpy_keeps_its_answers():
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import DBNInference
    from pgmpy.models import DynamicBayesianNetwork

    model = DynamicBayesianNetwork()
    model.add_edges_from([(("Z", 0), ("X", 0)), (("X", 0), ("Y", 0)), (("Z", 0), ("Z", 1))])
    model.add_cpds(
        TabularCPD(("Z", 0), 2, [[0.8], [0.2]]),
        TabularCPD(("X", 0), 2, [[0.9, 0.6], [0.1, 0.4]], [("Z", 0)], [2]),
        TabularCPD(("Y", 0), 2, [[0.7, 0.2], [0.3, 0.8]], [("X", 0)], [2]),
        TabularCPD(("Z", 1), 2, [[0.9, 0.3], [0.1, 0.7]], [("Z", 0)], [2]),
    )
    network = bn.from_pgmpy(model, steps=3)
    model.initialize_initial_state()
    assert bn.from_pgmpy(model, steps=3) == network
    theirs = DBNInference(model).forward_inference([("X", 2)], {("Y", 0): 1, ("Y", 1): 0, ("Y", 2): 1})
    assert bn.beliefs(network, {"Y": ["1", "0", "1"]}).by_step("X")[2] == pytest.approx(theirs["X", 2].values)


def test_losing_the_template_is_said():
    network = pigs(2)
    with pytest.warns(bn.ConversionWarning) as said:
        back = without_the_original(to_bytes(network, "a.xdsl"), "a.xdsl")
    assert "unrolled network: 9 nodes over 2 steps" in str(said[0].message)
    assert bn.decide(back).expected_utility == pytest.approx(bn.decide(network).expected_utility)
    with pytest.warns(bn.ConversionWarning, match="unrolled"):
        assert bn.from_networkx(bn.to_networkx(network)) == network.unrolled
    with pytest.warns(bn.ConversionWarning, match="unrolled"):
        bn.intervene(network, {"Health[1]": "ill"})


def test_renaming_keeps_the_template():
    network = awkward().copy_with(scenarios=None)
    other = with_renamed_parameter(network, "p", "q")
    other = other.copy_with(renamed(other, {"A": "Z z"}, {"A": {"yes": "off", "no": "on"}}))
    assert other.slices["Z z"].parents == ("Site", "Z z[t-1]")
    assert all(np.array_equal(network.table(old), other.table(new)) for old, new in zip(network, other, strict=True))
