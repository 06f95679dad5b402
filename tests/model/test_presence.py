"""Which state a rule takes for present, now and in stored files."""

import itertools
import warnings

import numpy as np
import pytest

import beliefnet as bn
from beliefnet.cli.options import read_settings
from beliefnet.formats import toml
from beliefnet.workspace import structure_edits
from beliefnet.workspace.draft_network import DraftNetwork

RULES = {  # the chance of the effect, given whether each of two causes is present
    "noisy-or": (bn.NoisyOr([0.9, 0.8], 0.01), lambda a, b: 1 - 0.99 * 0.1**a * 0.2**b),
    "or": (bn.OrGate(), max),
    "and": (bn.AndGate(), min),
    "odds": (bn.OddsRule("1:4", [3, 2]), lambda a, b: 1 - 4 / (4 + 3**a * 2**b)),
}


def two_causes(rule, states, **options):
    causes = [bn.Chance(name, states, table=[0.5, 0.5], **options) for name in "AB"]
    return bn.Network([*causes, bn.Chance("E", states, ["A", "B"], rule, **options)])


def check_meaning(net, expected, present, absent):
    for a, b in itertools.product([0, 1], repeat=2):
        evidence = {"A": (absent, present)[a], "B": (absent, present)[b]}
        assert bn.beliefs(net, evidence)["E"][present] == pytest.approx(expected(a, b))


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    "states", ["yes no", "TRUE FALSE", "present absent", "1 0", "some none", "on off", "Y N", "T F"]
)
@pytest.mark.parametrize("keyword", RULES)
def test_present_goes_by_name_wherever_it_stands(keyword, states, way):
    rule, expected = RULES[keyword]
    check_meaning(two_causes(rule, states.split()[::way]), expected, *states.split())


@pytest.mark.parametrize("keyword", RULES)
def test_present_can_be_set_and_is_otherwise_the_first(keyword):
    rule, expected = RULES[keyword]
    check_meaning(two_causes(rule, ["sound", "broken"]), expected, "sound", "broken")
    net = two_causes(rule, ["sound", "broken"], present="broken")
    check_meaning(net, expected, "broken", "sound")
    assert toml.read(toml.write(net).encode()) == net


def test_a_bare_probability_is_refused_where_the_second_state_is_present():
    for node in (bn.Chance("A", ["no", "yes"], table=0.01), bn.Chance("A", ["no", "yes"], table="p")):
        with pytest.raises(bn.NetworkError, match="probability of no, which comes first, or of yes"):
            bn.Network([node], parameters={"p": 0.01})
    with pytest.raises(bn.EvidenceError, match="probability of sound, which comes first, or of broken"):
        bn.Network([bn.Chance("A", ["sound", "broken"], table=0.5, present="broken")]).findings(
            {"A": bn.SetBelief(0.8)}
        )
    with pytest.warns(bn.ConversionWarning, match="is that of no, and not of yes"):
        stored = toml.read(b'format = 1\n[chance.A]\nstates = ["no", "yes"]\ntable = 0.99')
    assert toml.read(toml.write(stored).encode()).table("A").tolist() == [0.99, 0.01]


def test_a_decimal_comma_is_not_taken_for_shares_where_a_bare_probability_is_refused():
    net = bn.Network([bn.Chance("A", ["no", "yes"], table=0.5)])
    with pytest.raises(bn.EvidenceError, match="one number with a decimal comma, or a share for each state"):
        read_settings(net, ["A:=0,1"])
    assert net.findings(read_settings(net, ["A:=0.25,0.75"]))[0].weights.tolist() == [0.25, 0.75]


def test_a_long_rule_is_chained_the_right_way_round(engine):
    causes = [bn.Chance(f"C{i}", ["no", "yes"], table={"yes": 0.1}) for i in range(30)]
    effect = bn.Chance("E", ["no", "yes"], [cause.name for cause in causes], bn.NoisyOr([0.5] * 30))
    found = bn.beliefs(bn.Network([*causes, effect]), nodes=["E"], engine=engine)
    assert found["E"]["yes"] == pytest.approx(1 - 0.95**30)


def test_several_states_can_be_present_and_absence_is_never_taken_for_presence():
    def fever(**options):
        cause = bn.Chance("Flu", ["none", "mild", "severe"], table="1:1:1", **options)
        return bn.Network([cause, bn.Chance("Fever", parents=["Flu"], table=bn.NoisyOr([0.9]))])

    assert fever(present=["mild", "severe"]).table("Fever")[:, 0].tolist() == [0, 0.9, 0.9]
    with pytest.raises(bn.NetworkError, match="say which of none, mild and severe mean that Flu is present"):
        fever()


STORED = """
[chance.A]
states = ["no", "yes"]
table = [0.7, 0.3]

[chance.E]
states = ["no", "yes"]
parents = ["A"]
rule = "noisy-or"
links.A = 0.9
leak = 0.05
"""


def test_format_1_keeps_its_meaning_through_opening_and_saving():
    with pytest.warns(bn.ConversionWarning, match="take A = no and E = no for present"):
        old = toml.read(f"format = 1\n{STORED}".encode())
    assert old.table("E")[:, 0] == pytest.approx([0.905, 0.05])
    with warnings.catch_warnings(action="error"):
        assert toml.read(toml.write(old).encode()) == old


def test_a_file_with_no_format_goes_by_name_and_says_so():
    with pytest.warns(bn.ConversionWarning, match="Put format = 2"):
        assert toml.read(STORED.encode()).table("E")[:, 1] == pytest.approx([0.05, 0.905])


@pytest.mark.parametrize(
    "edit",
    [
        lambda draft: structure_edits.rename_state(draft, "A", "wet", "no"),
        lambda draft: structure_edits.rename_state(draft, "E", "dry", "yes"),
        lambda draft: structure_edits.delete_state(structure_edits.add_state(draft, "A", "yes"), "A", "yes"),
    ],
)
def test_editing_states_never_turns_a_rule_round(edit):
    net = two_causes(RULES["noisy-or"][0], ["wet", "dry"])
    assert edit(DraftNetwork(net)).network.table("E") == pytest.approx(net.table("E"))


@pytest.mark.parametrize("parents", [2, 12])
def test_a_noisy_max_with_a_thousand_levels(parents):
    causes = [bn.Chance(f"C{i}", table=1) for i in range(parents)]
    rule = bn.NoisyMax({cause.name: {"yes": np.full(1000, 0.001)} for cause in causes}, absent="0")
    net = bn.Network([*causes, bn.Chance("E", list(map(str, range(1000))), [c.name for c in causes], rule)])
    below = np.cumsum(list(bn.beliefs(net, nodes=["E"])["E"].values()))
    assert below == pytest.approx((np.arange(1, 1001) / 1000) ** parents)
