"""Guesses outlast second hand-ins, edits to the folder of exercises, and the first release's files."""

import itertools
from pathlib import Path

import pytest

import beliefnet as bn
from beliefnet import workshop
from beliefnet.workshop.answers import Answers
from beliefnet.workshop.exercise_files import readable_exercises

# Written by the first release under the seed 1, with the folder below: there 2_quiz hid 1_quiz, and base_rates the
# built-in. Its guesses are 70% and 10% at odds_form, 80% and 40% at quiz, and 60% at base_rates.
RELEASED = Path(__file__).with_name("answers_format_1.json").read_bytes()
QUESTIONS = {
    "wet": 'belief.Rain = "yes"\ngiven.Wet = "yes"',
    "any": 'belief.Wet = "yes"',
    "dry": 'belief.Rain = "yes"\ngiven.Wet = "no"',
}


def write(path, rain, questions=("wet", "any")):
    path.write_text(
        f'title = "Quiz"\nstory = "{{rain}}"\nnumbers.rain = {rain.split()}\nchance.Rain.table = "{{rain}}"\n'
        'chance.Wet = { parents = ["Rain"], table.yes = "80%", table.no = "20%" }\n'
        + "".join(f'[[question]]\ntext = "?"\n{QUESTIONS[each]}\n' for each in questions)
    )


@pytest.fixture
def folder(tmp_path):
    for name, rain in {"1_quiz": "10%", "2_quiz": "50%", "base_rates": "30%"}.items():
        write(tmp_path / f"{name}.toml", rain)
    return tmp_path


def test_released_answers_are_marked_against_the_numbers_that_were_shown(folder):
    tallies = workshop.combine({"ann": RELEASED}, folder=folder).tallies
    assert [each.exercise for each in tallies] == ["odds_form"] * 2 + ["2_quiz"] * 2 + ["own_base_rates"]
    assert [tallies[n].answer for n in (0, 2, 3, 4)] == pytest.approx([0.7, 0.8, 0.5, 24 / 38])
    found = workshop.exercises(["odds_form", "base_rates", "1_quiz", "2_quiz", "own_base_rates"], seed=1, folder=folder)
    assert found[0].questions[0].answer != pytest.approx(0.7)
    migrated = Answers.from_bytes(Answers.from_bytes(RELEASED, "ann").to_bytes(), "ann")
    assert [each.guess for each in migrated.marks(found)] == [0.7, 0.1, 0.8, 0.4, 0.6]
    with pytest.raises(bn.BeliefNetError, match="could be 1_quiz or 2_quiz"):
        workshop.exercises(["quiz"], folder=folder)


@pytest.mark.parametrize("is_released", [True, False])
@pytest.mark.parametrize("now", ["wet any dry", "wet dry any", "dry any wet", "any"])
def test_guesses_follow_their_questions(now, is_released, tmp_path):
    write(tmp_path / "quiz.toml", "50%")
    answers = Answers.from_bytes(RELEASED, "ann")
    if not is_released:
        answers.record(workshop.exercises(["quiz"], seed=1, folder=tmp_path)[0], ["80%", "40%"])
    write(tmp_path / "quiz.toml", "50%", now.split())
    (exercise,) = workshop.exercises(["quiz"], seed=1, folder=tmp_path)
    typed = {"wet": "80%", "any": "40%", "dry": "5%"}
    assert answers.guesses_by_question(exercise) == {n: typed[q] for n, q in enumerate(now.split()) if q != "dry"}
    if "dry" in now:
        answers.record(exercise, [*answers.guesses(exercise), "5%"])
    assert answers.guesses(exercise) == [typed[each] for each in now.split()]


def test_namesakes_that_ask_the_same_keep_their_own_guesses(folder):
    write(folder / "1_quiz.toml", "50%")
    first, second = workshop.exercises(["1_quiz", "2_quiz"], folder=folder)
    answers = Answers()
    answers.record(first, ["10%"])
    answers.record(second, ["20%"])
    assert (answers.guesses(first), answers.guesses(second)) == (["10%"], ["20%"])


def test_the_later_hand_in_counts_though_it_is_shorter():
    (exercise,) = workshop.exercises(["odds_form"])
    answers, files = Answers("ann"), [("released", RELEASED)]
    for guesses in (["10%", "20%"], ["30%"], ["40%"]):
        answers.record(exercise, guesses)
        files.append((guesses[0], answers.to_bytes()))
    for order in itertools.permutations(files):
        with pytest.warns(bn.ConversionWarning, match="which is later"):
            assert [each.guesses for each in workshop.combine(dict(order)).tallies] == [(0.4,)]


def test_an_unfinished_file_shifts_no_numbers(folder):
    before = {each.name: each.number for each in workshop.exercises(folder=folder)}
    (folder / "1_quiz.toml").write_text('title = "Half')
    found, (message,) = readable_exercises(folder=folder)
    assert {each.name: each.number for each in found} == {name: n for name, n in before.items() if name != "1_quiz"}
    assert "1_quiz.toml" in message
    assert len(workshop.combine({"ann": RELEASED}, folder=folder).tallies) == 5
    with pytest.raises(bn.FileError):
        readable_exercises(["1_quiz"], folder=folder)


def test_own_numbers_that_reward_the_slip_are_passed_over(tmp_path):
    write(path := tmp_path / "quiz.toml", "50% 10%", ["wet"])  # from even odds, P(rain | wet) = P(wet | rain)
    drawn = [workshop.exercises([path], seed=seed)[0].questions[0].answer for seed in (None, *range(6))]
    assert drawn == pytest.approx([0.8] + [8 / 26] * 6)
