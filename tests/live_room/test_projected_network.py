"""Open questions, and their answers pooled into a network."""

import math
from statistics import NormalDist

import pytest

import beliefnet as bn
from beliefnet.live_room.open_questions import OpenQuestion
from beliefnet.live_room.projected_network import Pooling, ProjectedNetwork
from tests import enumeration
from tests.live_room.steps import current, guess, projected, show, words

Z = NormalDist().inv_cdf(0.95)


def pooled(room, network, kind, answers, node, state=None, given=None, unit=""):
    room.ask(f"question{len(room.polls)}", OpenQuestion.typed("What is it?", kind, unit=unit))
    guess(room, **{f"p{number}": typed for number, typed in enumerate(answers)})
    show(room, "guesses")
    pooling = Pooling.of(current(room), node, node not in network, state, given or {})
    return ProjectedNetwork(network, "it").with_pooling(pooling).save(room.saved, None)


def test_a_probability_moves_the_beliefs_and_can_be_taken_out(room):
    found = pooled(room, bn.load("sprinkler"), "probability", ["1:1", "1:9"], "Rain", "no")
    found.observing("WetGrass", "yes").save(room.saved, found)
    found = ProjectedNetwork.load(room.saved)
    assert found.network.table("Rain").tolist() == pytest.approx([0.75, 0.25])
    expected = enumeration.belief(found.network, "Sprinkler", {"WetGrass": "yes"})[0]
    assert f"Sprinkler = yes 33.1% {expected:.1%}" in words(found.view["moves"])
    assert found.without_pooling(found.view["poolings"][0]).network == bn.load("sprinkler")


def test_a_probability_goes_into_the_named_row_and_the_other_states_share_the_rest(room):
    oil = bn.load("oil_wildcatter")
    found = pooled(room, oil, "probability", ["40%"], "Seismic", "open", {"Oil": "dry"})
    assert found.network.table("Seismic")[0].tolist() == pytest.approx([0.6 * 6 / 7, 0.4, 0.6 / 7])
    assert found.network.table("Seismic")[1:].tolist() == oil.table("Seismic")[1:].tolist()
    poll = current(room)
    found = found.with_pooling(Pooling.of(poll, "Seismic", False, "closed", {"Oil": "dry"}))
    assert found.network.table("Seismic")[0].tolist() == pytest.approx([0.2, 0.4, 0.4])
    found = found.with_pooling(Pooling.of(poll, "Seismic", False, "diffuse", {"Oil": "dry"}))
    assert found.network.table("Seismic")[0].tolist() == pytest.approx([0.4, 0.2, 0.4])
    assert [each.state for each in found.poolings] == ["closed", "diffuse"]


def test_intervals_are_mixed(room):
    def below(number):
        positive = NormalDist(math.log(20), math.log(2) / Z).cdf(math.log(number))
        return (positive + NormalDist(10, 20 / Z).cdf(number)) / 2

    states = [bn.Interval(25, math.inf), bn.Interval(0, 25)]
    network = bn.Network([bn.Chance("Band", states, table=[0.5, 0.5]), bn.Quantity("Size", "normal(0, 1)", unit="m")])
    answers = ["10 to 40", "-10 to 30"]
    band = pooled(room, network, "interval", answers, "Band").network.table("Band")
    assert band.tolist() == pytest.approx([1 - below(25), below(25)])
    for node in ("Size", "New"):
        belief = bn.beliefs(pooled(room, network, "interval", answers, node).network)[node]
        assert belief.below(15) == pytest.approx(below(15), abs=0.003)
    with pytest.raises(bn.QuestionError, match="Size is in m, but the room answered in km"):
        pooled(room, network, "interval", answers, "Size", unit="km")
    with pytest.raises(bn.QuestionError, match="answered in %, but Band has no unit"):
        pooled(room, network, "interval", answers, "Band", unit="%")


@pytest.mark.parametrize("wide", [(1, 1000), (-5000, -1)])
def test_one_very_wide_interval_can_be_pooled(room, wide):
    found = pooled(room, bn.load("sprinkler"), "interval", [f"{wide[0]} to {wide[1]}", "10 to 20"], "New")
    assert bn.beliefs(found.network)["New"].below(wide[0]) == pytest.approx(0.05 / 2, abs=0.003)


def test_a_low_end_of_zero_is_a_bound_if_nobody_goes_below_it(room):
    found = pooled(room, bn.load("bike_share"), "interval", ["0 to 0.05", "0 to 0.05"], "Uptake")
    belief = bn.beliefs(found.network)["Uptake"]
    assert (belief.below(0), belief.below(0.05)) == (0, pytest.approx(0.95, abs=0.003))


@pytest.mark.parametrize(
    ("unit", "answers", "point", "below"),
    [
        ("%", ["60 to 99"], 60, 0.05),
        ("%", ["80 to 100", "0 to 100"], 80, (0.05 + 0.8) / 2),
        ("", ["0.5 to 0.99", "0 to 0.99"], 0.99, 0.95),
    ],
)
def test_a_share_that_nobody_puts_past_the_whole_stays_within_it(room, unit, answers, point, below):
    whole = 100 if unit else 1
    network = bn.Network(
        [bn.Quantity("Share", "beta(8, 2)", unit=unit), bn.Quantity("Blue", f"binomial(2, Share/{whole})")]
    )
    belief = bn.beliefs(pooled(room, network, "interval", answers, "Share", unit=unit).network)["Share"]
    assert (belief.above(whole), belief.below(point)) == (0, pytest.approx(below, abs=0.003))


def test_ends_are_repeated_as_typed_and_a_narrow_pool_keeps_its_digits(room):
    year = OpenQuestion.typed("When?", "interval")
    assert year.say(year.read("2026.5 to 2027.125")) == "2026.5 to 2027.125"
    pooled(room, bn.load("sprinkler"), "interval", ["2026.25 to 2027.25"], "Year")
    assert "2026.25 to 2027.25 Its median 2026.75" in projected(room)


def test_a_note_says_what_the_outer_states_took(room):
    network = bn.Network([bn.Chance("Size", [bn.Interval(0, 10), bn.Interval(10, 50)], table=[0.5, 0.5])])
    (note,) = pooled(room, network, "interval", ["5 to 50"], "Size").view["poolings"]
    assert "5 to 50 (its outer states take the 5% that lies outside 0 to 50)" in note


def test_intervals_that_cannot_all_be_right_are_counted(room):
    pooled(room, bn.load("sprinkler"), "interval", ["1 to 5", "4 to 9", "8 to 20", "30 to 40"], "New")
    assert "it lies outside at least 2 of the 4 intervals" in projected(room)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("9 to 1", "is above the high end"),
        ("5 to 5", "Leave some room"),
        ("5", "two numbers"),
        ("1 to 1e99", "1e15"),
        ("5 m to 9 m", "plain number"),
    ],
)
def test_an_interval_that_makes_no_sense_is_refused(typed, message):
    with pytest.raises(bn.BeliefNetError, match=message):
        OpenQuestion.typed("How far?", "interval").read(typed)


def test_impossible_evidence_changes_nothing(room):
    kept = ProjectedNetwork(bn.load("asia"), "asia").observing("tub", "yes").save(room.saved, None)
    with pytest.raises(bn.ImpossibleEvidenceError):
        kept.observing("either", "no").save(room.saved, kept)
    assert ProjectedNetwork.load(room.saved).evidence == {"tub": "yes"}
