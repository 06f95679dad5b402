"""Every exercise under many draws of its numbers: its answers against enumeration, and its lesson."""

import itertools
import math
import subprocess
import sys

import pytest
from pytest import approx as near  # noqa: PT013

import beliefnet as bn
from beliefnet import workshop
from beliefnet.present.text import render_text
from beliefnet.workshop.exercise_files import _Template, exercise_paths
from beliefnet.workshop.exercise_listing import listed_files
from beliefnet.workshop.questions import SLIPS
from tests import enumeration

DRAWS = 21
WORKED = 3  # a working is slow to write, and other numbers change only its figures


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


def tasting(net, size, seen):
    """What the bakery can expect, after the fees, if it books so many tasters and decides on seeing these nodes."""
    return enumeration.best_expected_utility(net, {"Tasters": size}, {"Plan": seen})


def by_enumeration(question):
    net, given = question.network, dict(question.given)
    for name, state in question.do.items():
        net = net.replace(bn.Chance(name, net[name].states, table=[float(each == state) for each in net[name].states]))
    if question.keyword in ("belief", "pool"):
        return enumeration.belief(net, question.node, given)[net[question.node].states.index(question.state)]
    if "Tasters" in net:
        if question.keyword == "choice":
            return max(net["Tasters"].states, key=lambda size: tasting(net, size, ["Likes"]))
        seen = ["Likes"] if question.nodes == ("Tasters",) else question.nodes
        return tasting(net, given["Tasters"], seen) - tasting(net, given["Tasters"], [])
    if question.keyword == "choice":
        worths = option_worths(net, given)
        return max(worths, key=lambda option: round(worths[option], 9))  # a tie goes to the first
    if question.keyword == "threshold":
        (first_if, second_if), (first_not, second_not) = (
            option_worths(net, {question.node: state}).values() for state in net[question.node].states
        )
        return (first_not - second_not) / (first_not - second_not + second_if - first_if)
    decision = net.nodes[net.decisions[0]].name
    informed, blind = (enumeration.best_expected_utility(net, given, {decision: seen}) for seen in (question.nodes, ()))
    return informed - blind


def shared_source_lesson(net, one, three, source, independent):
    two, prior = belief(net, "Leaving", Post="yes", Herald="yes"), belief(net, "Leaving")
    ratios = [odds(after) / odds(before) for before, after in itertools.pairwise([prior, one, two, three])]
    is_weaker = belief(net, "Leaving", Radio="yes") < source
    return ratios[0] > ratios[1] > ratios[2] > 1 and three < source < independent and is_weaker


def binomial_evsi(net, size):
    """In closed form, over every count, which shows too that one state for six or more loses nothing."""
    (gain, loss), (hit, flop) = net.table("Money")[0], net.table("Likes")[1, :, 1]
    launched = [
        math.comb(size, k) * (gain * hit**k * (1 - hit) ** (size - k) + loss * flop**k * (1 - flop) ** (size - k)) / 2
        for k in range(size + 1)
    ]
    return sum(max(0, each) for each in launched) - max(0, sum(launched))


def study_size_lesson(net, truth, one, four, ten, best):
    sizes = net["Tasters"].states
    worths = [tasting(net, size, ["Likes"]) - tasting(net, size, []) for size in sizes[1:]]
    assert worths == near([binomial_evsi(net, int(size)) for size in sizes[1:]], abs=1e-9)
    added = [after - before for before, after in itertools.pairwise(worths)]  # by each three more tasters
    *_, second, first = sorted(tasting(net, size, ["Likes"]) for size in sizes)
    slows = added[0] > added[1] > added[2] > 0
    return one == near(0, abs=1e-9) and slows and four < ten < truth and best in ("4", "7") and first > second + 5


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
    "shared_source": shared_source_lesson,
    "either_order": lambda net, effect, rival_first, effect_first: (
        effect_first == near(rival_first)
        and 1 < odds(rival_first) / odds(belief(net, "Fox")) < 2 < effect / rival_first
    ),
    "study_size": study_size_lesson,
}


# For each question, the slip that it is set to catch.
MAIN_SLIPS = {
    "shared_source": ["conditional reversed", "dependent findings multiplied", "conditional reversed", "prior ignored"],
    "either_order": ["conditional reversed", "known rival ignored", "explaining away missed"],
    "study_size": ["baseline not subtracted", "test taken as perfect", *["value scaled with size"] * 2],
}


def typed(answer):
    return answer if isinstance(answer, str) else f"{round(answer, 11):.11f}"


@pytest.mark.parametrize("file", listed_files(None), ids=lambda file: file.name)
def test_answers_and_lesson(file):
    # A seed picks among the draws that pass the checks. Going through those directly repeats none, and is quicker.
    name, draws = file.name, _Template(file, file.path.read_bytes()).draws(0)
    drawn = [*workshop.exercises([name]), *workshop.exercises([name], seed=1), *itertools.islice(draws, DRAWS)]
    assert len({each.version for each in drawn}) > 20
    for count, exercise in enumerate(drawn):
        expected = list(map(by_enumeration, exercise.questions))
        roughly = [each if isinstance(each, str) else near(each, rel=1e-9, abs=1e-10) for each in expected]
        assert [question.answer for question in exercise.questions] == roughly, exercise.story
        assert LESSONS[name](exercise.network, *expected), exercise.story
        for question, slip in zip(exercise.questions, MAIN_SLIPS.get(name, ()), strict=False):
            guess = typed(dict(question.slips)[slip])
            assert slip in set(workshop.mark(question, guess).slips) & SLIPS.keys(), (exercise.story, question.name)
        if count < WORKED:
            assert "{" not in exercise.story + "".join(question.text for question in exercise.questions)
            for question, answer in zip(exercise.questions, expected, strict=True):
                assert question.working()
                assert workshop.mark(question, typed(answer)).verdict == "right"


def working(name, number):
    return " ".join(render_text(workshop.exercises([name])[0].questions[number - 1].working()).split())


@pytest.mark.parametrize(
    ("name", "number", "said"),
    [
        ("shared_source", 2, "“The Herald prints the story” partly repeats “the Post prints the story”"),
        ("either_order", 2, "“There was thunder” already explains “the hens squawked”"),
        ("either_order", 3, "and explains it away"),
        # At most one of four: 0.2⁴ + 4 × 0.8 × 0.2³ = 2.72% for a hit, and 0.7⁴ + 4 × 0.3 × 0.7³ = 65.17% for a flop.
        ("study_size", 3, "0 or 1 33.9% drop 0 2 to 4 66.1% launch 2,682"),
        ("study_size", 3, "2.7% if the pie is a hit and 65.2% if the pie is a flop"),
        ("study_size", 5, "1 0 22 -22 4 271."),
        ("explaining_away", 2, "20% (it rained) × 98% + 80% (it did not rain) × 80.2%"),
        ("seeing_and_doing", 2, "from 30% to 77.4%"),  # 24 of the 31 in 100 who take the pills
    ],
)
def test_what_a_working_says(name, number, said):
    assert said in working(name, number)


def test_nobody_is_told_to_multiply_the_opinions_of_experts_who_share_evidence():
    _, separate, shared = workshop.exercises(["two_experts"])[0].questions
    assert ["opinions averaged" in dict(each.slips) for each in (separate, shared)] == [True, False]


def test_a_study_is_valued_at_a_stated_size(tmp_path):
    text = exercise_paths()["study_size"].read_text(encoding="utf-8")
    (path := tmp_path / "pie.toml").write_text(text.replace('given = { Tasters = "1" }', ""), encoding="utf-8")
    with pytest.raises(bn.FileError, match="question 2: say in `given` which option of Tasters"):
        workshop.exercises([path])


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
