import dataclasses
import graphlib

import numpy as np
import pytest

import beliefnet as bn

RAIN = bn.Chance("Rain", table=0.2)
WIND = bn.Chance("Wind", ["calm", "gale"], table=0.5)
WET = [[[0.9, 0.1], [0.8, 0.2]], [[0.25, 0.75], [0, 1]]]


def wet(table, **options):
    return bn.Network([bn.Chance("Wet", parents=["Rain", "Wind"], table=table, **options), RAIN, WIND])


@pytest.mark.parametrize(
    "typed",
    [
        0.2,
        "0.2",
        "0,2",
        "20%",
        "20 %",
        "1/5",
        "1 in 5",
        "1:4",
        "20:80",
        ["20%", "4/5"],
        {"no": 0.8},
        {"no": 0.8, "YES": 0.2},
    ],
)
def test_ways_to_type_a_probability(typed):
    assert bn.Network([bn.Chance("Rain", table=typed)]).table("Rain") == pytest.approx([0.2, 0.8])


@pytest.mark.parametrize(
    "table",
    [
        WET,
        np.array(WET),
        {("no", "gale"): 0, ("yes", "calm"): "90%", ("yes", "gale"): [0.8, 0.2], ("no", "calm"): "1:3"},
        {"yes": {"gale": 0.8, "calm": 0.9}, "No": {"calm": {"no": 0.75}, "gale": 0}},
        {"yes, calm": 0.9, "yes, gale": 0.8, "no,calm": 0.25, "no, gale": 0},
        [[["90%", "10%"], ["80%", "20%"]], [["1/4", "3/4"], ["0", "1"]]],
    ],
)
def test_ways_to_write_a_table(table):
    assert wet(table).table("Wet") == pytest.approx(np.array(WET))


def test_rows_slightly_off_are_rescaled():
    net = bn.Network([bn.Chance("Die", ["a", "b", "c"], table=[0.333, 0.333, 0.333])])
    assert net.table("Die") == pytest.approx([1 / 3] * 3, abs=1e-15)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (
            lambda: wet({"yes": {"calm": 0.9, "gale": 0.8}, "no": {"calm": 0.2}}),
            "Wet: the row for Rain=no, Wind=gale is missing",
        ),
        (lambda: wet([WET[0], [[0.3, 0.702], [0, 1]]]), "Wet: the row for Rain=no, Wind=calm sums to 1.002"),
        (lambda: wet([WET[0], [[np.nan, 1], [0, 1]]]), "Rain=no, Wind=calm holds what is not a probability"),
        (lambda: wet([WET[0], [[-1, 2], [0, 1]]]), "Rain=no, Wind=calm holds what is not a probability"),
        (lambda: wet({("yes", "calm"): 0.9, "yes": {"calm": 0.8}}), "Rain=yes, Wind=calm, it is given twice"),
        (lambda: wet({("yes", "clam"): 0.9}), "Wet: 'clam' is not a state of Wind. Did you mean 'calm'"),
        (lambda: wet({"yes": 0.9, "no": 0.1}), "one state of each parent: Rain, Wind"),
        (lambda: wet([[0.9, 0.1], [0.2, 0.8]]), r"shape \(2, 2\), but \[Rain\]\[Wind\]\[own state\] needs"),
        (lambda: wet(WET, sample_size=0), "sample size must be above zero"),
        (lambda: wet(WET, cost=-1), "cost cannot be negative"),
        (lambda: bn.Network([bn.Chance("A", table=20)]), 'write "20%"'),
        (lambda: bn.Network([bn.Chance("A", table=True)]), "not a number"),
        (lambda: bn.Network([bn.Chance("A", table="1:1,000")]), "thousands or decimals"),
        (lambda: bn.Network([bn.Chance("A", table="1/0")]), "divides by zero"),
        (lambda: bn.Network([bn.Chance("A", ["a", "b", "c"], table=0.5)]), "a probability for each of a, b and c"),
        (lambda: bn.Chance("A"), "A: there is no table"),
        (lambda: bn.Chance("A", "yes", table=1), "states must be a list"),
        (lambda: bn.Chance("A", ["x", "x"], table=0.5), "'x' twice"),
        (lambda: bn.Chance(" ", table=0.5), "not blank"),
        (lambda: bn.Network([]), "at least one node"),
        (lambda: bn.Network([RAIN, RAIN]), "two nodes named 'Rain'"),
        (lambda: bn.Network([RAIN, bn.Decision("Go", observes=["Rian"])]), "Go: 'Rian' is not a node.*'Rain'"),
        (lambda: bn.Network([bn.Utility("U", table=1), bn.Decision("Go", observes=["U"])]), "U cannot be a parent"),
        (lambda: bn.Network([RAIN, bn.Utility("U", ["Rain"], [1, np.inf])]), "Rain=no is not a finite number"),
        (lambda: bn.Network([RAIN], scenarios={"odd": {"Rain": "maybe"}}), "Scenario 'odd': 'maybe'"),
        (lambda: bn.Network(bn.Decision(a, observes=[b]) for a, b in ("BA", "CB", "AC")), "cycle: B → C → A → B"),
        (lambda: bn.Network([bn.Decision("A", observes=["A"])]), "cycle: A → A"),
    ],
)
def test_refusals(build, message):
    with pytest.raises(bn.NetworkError, match=message):
        build()


def test_a_huge_table_is_refused_before_it_is_made():
    causes = [bn.Chance(f"C{i}", table=0.5) for i in range(40)]
    with pytest.raises(bn.TooLargeError, match="noisy rule"):
        bn.Network([*causes, bn.Chance("E", parents=[cause.name for cause in causes], table={})])


def test_nothing_can_be_changed_in_place():
    table = np.array(WET)
    net = wet(table)
    table[:] = 0.5
    assert net.table("Wet").tolist() == WET
    with pytest.raises(ValueError, match="read-only"):
        net.table("Wet")[0] = 0.5
    with pytest.raises(dataclasses.FrozenInstanceError):
        net["Wet"].cost = 3
    with pytest.raises(AttributeError, match="immutable"):
        net.title = "Changed"
    changed = net.replace(bn.Chance("Rain", table=0.5))
    assert (net.table("Rain")[0], changed.table("Rain")[0]) == (0.2, 0.5)
    assert changed != net == wet(WET)


@pytest.mark.parametrize(
    ("row", "message"),
    [([0.5, 0.6], "sums to 1.1"), ([1.5, -0.5], "not a probability"), ([np.nan, 1.0], "not a probability")],
)
def test_a_faulty_array_is_found_among_sound_ones(row, message):
    before, after = (bn.Chance(name, ["a", "b", "c"], table=np.array([0.2, 0.3, 0.5])) for name in "AC")
    faulty = bn.Chance("B", parents=["A"], table=np.array([[0.5, 0.5], [1.0, 0.0], row]))
    with pytest.raises(bn.NetworkError, match=f"B: the row for A=c .*{message}"):
        bn.Network([before, faulty, after])


def test_a_read_only_view_is_still_copied():
    numbers = np.array([0.25, 0.75])
    net = bn.Network([bn.Chance("A", table=np.broadcast_to(numbers, (2,)))])
    numbers[:] = 0.5
    assert net.table("A").tolist() == [0.25, 0.75]


def test_the_order_of_nodes_is_graphlibs():
    net = bn.load("alarm")
    assert net.order == tuple(graphlib.TopologicalSorter(dict(enumerate(net.parents))).static_order())


def test_a_huge_table_of_shared_rows_is_refused_before_it_is_written_out():
    parents, table = [bn.Chance(f"P{number}", table=0.5) for number in range(40)], [0.5, 0.5]
    for _ in parents:
        table = {"yes": table, "no": table}
    with pytest.raises(bn.TooLargeError):
        bn.Network([*parents, bn.Chance("A", parents=[parent.name for parent in parents], table=table)])


@pytest.mark.parametrize("steps", [0, 2])
def test_conditions_know_a_node_that_has_been_set(steps):
    build = bn.Decision("Build", ["tower", "shed"], only_if={"tower": "Survey == 'yes'"})
    stage = [build, bn.Utility("Profit", ["Build"], [40, 10])]
    net = bn.Network([bn.Chance("Survey", table=0.5, cost=2), *([bn.TimeSlices(steps, stage)] if steps else stage)])
    for state, best in {"yes": 40, "no": 10}.items():
        for advice in bn.decide(net, do={"Survey": state}), bn.decide(bn.intervene(net, {"Survey": state})):
            assert advice.expected_utility == pytest.approx(best * (steps or 1))
