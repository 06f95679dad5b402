"""Every exercise under 50 seeds: its answers against enumeration, and its lesson."""

import subprocess
import sys

import pytest
from pytest import approx as near  # noqa: PT013

import beliefnet as bn
from beliefnet import workshop
from tests import enumeration


def odds(probability):
    return probability / (1 - probability)


def belief(net, node, **evidence):
    return enumeration.belief(net, node, evidence)[0]


def option_worths(net, evidence):
    (decision,) = (net.nodes[each] for each in net.decisions)
    joint = enumeration.weighted_joint(net, evidence)
    totals, chances = (
        enumeration.margin(net, each, [decision.name]) for each in (joint * enumeration.total_utility(net), joint)
    )
    return dict(zip(decision.states, totals / chances, strict=True))


def by_enumeration(question):
    net, given = question.network, dict(question.given)
    for name, state in question.do.items():
        net = net.replace(bn.Chance(name, net[name].states, table=[float(each == state) for each in net[name].states]))
    if question.keyword in ("belief", "pool"):
        return enumeration.belief(net, question.node, given)[net[question.node].states.index(question.state)]
    if question.keyword == "choice":
        return max((worths := option_worths(net, given)), key=worths.get)
    if question.keyword == "threshold":
        (first_if, second_if), (first_not, second_not) = (
            option_worths(net, {question.node: state}).values() for state in net[question.node].states
        )
        return (first_not - second_not) / (first_not - second_not + second_if - first_if)
    decision = net.nodes[net.decisions[0]].name
    informed, blind = (enumeration.best_expected_utility(net, given, {decision: seen}) for seen in (question.nodes, ()))
    return informed - blind


# Each takes the network and the answers, in the order of the questions.
LESSONS = {
    "odds_form": lambda net, lit, dark: (
        dark < belief(net, "Home") < 0.5 < lit
        and odds(lit)
        == near(odds(belief(net, "Home")) * belief(net, "Light", Home="yes") / belief(net, "Light", Home="no"))
    ),
    "base_rates": lambda net, once, twice: once < 0.2 < 0.7 < belief(net, "Test", Ill="yes") and twice > once,
    "weak_evidence": lambda net, said, used, silent: (
        1 < odds(said) / odds(belief(net, "Liked")) < 1.25 and silent < said < used
    ),
    "tiny_prior": lambda net, after: after < 0.01 and odds(after) > 300 * odds(belief(net, "Cheese")),
    "double_counting": lambda net, gate, weights, bicycle: (
        1 < odds(weights) / odds(bicycle) < (odds(gate) / odds(weights)) ** 0.5
    ),
    "screening_off": lambda net, rain, jam, both: both == near(jam) and rain > belief(net, "Late") + 0.1,
    "explaining_away": lambda net, rain, wet, both: rain == near(belief(net, "Sprinkler")) and both < wet / 2,
    "selection": lambda net, inside, skilled, clumsy: (
        skilled == near(belief(net, "Smart")) and skilled < inside < clumsy
    ),
    "reinforcing_causes": lambda net, blown, kettle: belief(net, "Heater") < blown < kettle - 0.1,
    "seeing_and_doing": lambda net, anyone, seen, handed: handed == near(anyone) and seen > anyone + 0.1,
    "worthless_test": lambda net, now, fine, worth: (
        worth == near(0) and belief(net, "Rain") - fine > 0.15 and now == "hire"
    ),
    "value_of_a_test": lambda net, now, failed, truth, mechanic: now != failed and 0 < mechanic < truth,
    "two_tests": lambda net, alone, both: alone == near(0) and both > 10,
    "two_experts": lambda net, alone, separate, shared: (
        shared == near(alone) and separate > max(alone, belief(net, "Genuine", Historian="genuine"))
    ),
    "threshold": lambda net, level, flagged, action: level < flagged < 0.5 and action == "block",
}


@pytest.mark.parametrize("name", [each.name for each in workshop.exercises()])
def test_answers_and_lesson(name):
    versions = set()
    for seed in [None, *range(50)]:
        (exercise,) = workshop.exercises([name], seed=seed)
        expected = list(map(by_enumeration, exercise.questions))
        roughly = [each if isinstance(each, str) else near(each, rel=1e-9, abs=1e-10) for each in expected]
        assert [question.answer for question in exercise.questions] == roughly, seed
        assert LESSONS[name](exercise.network, *expected), seed
        assert "{" not in exercise.story + "".join(question.text for question in exercise.questions)
        for question, answer in zip(exercise.questions, expected, strict=True):
            assert question.working()
            assert (
                workshop.mark(question, answer if isinstance(answer, str) else f"{round(answer, 11):.11f}").verdict
                == "right"
            )
        versions.add(exercise.version)
    assert len(versions) > 20


def test_a_seed_gives_the_same_sheet_in_another_process():
    command = [sys.executable, "-m", "beliefnet", "workshop", "sheet", "--seed", "1", "1", "12"]
    printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    assert printed.strip() == workshop.worksheet(workshop.exercises(["1", "12"], seed=1)).html.strip()


GOOD = """
title = "Rain"
story = "It rains {rain} of the time."
checks = ["q1 < 50%"]
numbers.rain = ["20%", "30%", "90%"]
chance.Rain.table = "{rain}"
[[question]]
text = "Rain?"
belief = { Rain = "yes" }
[[question]]
text = "And now?"
belief = { rain = "YES" }
given = { Rain = "no" }
"""


def test_numbers_that_spoil_the_lesson_are_never_drawn(tmp_path):
    (tmp_path / "1_rain.toml").write_text(GOOD)
    drawn = {round(workshop.exercises(["rain"], seed=s, folder=tmp_path)[0].questions[0].answer, 9) for s in range(30)}
    assert drawn == {0.2, 0.3}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('Rain = "no"', 'Rian = "no"', "question 2: 'Rian' is not a node"),
        ('text = "And now?"', "", "question 2: `text` is missing"),
        ('text = "Rain?"', 'text = "{rian}?"', "question 1: 'rian' is not one of the numbers. Did you mean 'rain'"),
        ("given =", "gvien =", "question 2: 'gvien' is not a key of a question"),
        ('belief = { Rain = "yes" }', 'belief = "Rain"', "question 1: `belief` must be entries such as"),
        ('belief = { Rain = "yes" }', 'value = "Rain"', "question 1: "),
        ('belief = { Rain = "yes" }', "", "question 1: it needs exactly one of"),
        ('["20%", ', '["60%", ', "the check 'q1 < 50%' does not hold with the first numbers: q1 = 60%"),
        ('"30%", "90%"', '"lots"', "with rain = lots: Rain: "),
        ('table = "{rain}"', 'table = "20%"', "{rain} varies, but the network does not use it"),
        ("q1 < 50%", "q9 < 50%", "the check 'q9 < 50%': 'q9' is not a question or a number"),
        ("[[question]]", "[[quest]]", "'quest' is not a key"),
    ],
)
def test_a_faulty_file_is_named_with_the_question_and_the_cause(old, new, message, tmp_path):
    (path := tmp_path / "rain.toml").write_text(GOOD.replace(old, new))
    with pytest.raises(bn.FileError) as caught:
        workshop.exercises([path])
    assert str(caught.value).startswith(f"{path}: ")
    assert message in str(caught.value)
