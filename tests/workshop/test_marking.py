import math
import re

import pytest

import beliefnet as bn
from beliefnet import workshop
from beliefnet.workshop.answers import Answers
from beliefnet.workshop.typed_guesses import read_amount, read_chance


def question(name, number):
    return workshop.exercises([name])[0].questions[number - 1]


@pytest.mark.parametrize(
    "typed", ["30%", "0.3", "3/10", "3:7", " 30 % ", "0,3", "3 in 10", "3 out of 10", "30 percent", "about 30%"]
)
def test_a_chance_is_read_however_it_is_typed(typed):
    found = workshop.mark(question("odds_form", 1), typed)
    assert found.decibels == pytest.approx(10 * math.log10((3 / 7) / (10 / 3)))
    assert found.brier == pytest.approx(10 / 13 * 0.7**2 + 3 / 13 * 0.3**2)


@pytest.mark.parametrize("typed", ["30", "lots", "", "-1", "1:2:3", "nan", "1", "50/50"])
def test_what_cannot_be_read_is_not_marked(typed):
    with pytest.raises(bn.BeliefNetError):
        workshop.mark(question("odds_form", 1), typed)


@pytest.mark.parametrize(
    ("name", "number", "typed", "slip"),
    [
        ("odds_form", 1, "10:1", "prior ignored"),
        ("odds_form", 1, "1:3", "evidence ignored"),
        ("odds_form", 2, "87.5%", "sides swapped"),
        ("base_rates", 1, "80%", "conditional reversed"),
        ("base_rates", 2, "70%", "odds taken for a probability"),
        ("tiny_prior", 1, "99.9%", "prior ignored"),
        ("double_counting", 3, "23%", "dependent findings multiplied"),
        ("screening_off", 3, "89%", "dependent findings multiplied"),
        ("explaining_away", 3, "1/3", "explaining away missed"),
        ("selection", 2, "53%", "explaining away missed"),
        ("reinforcing_causes", 2, "70%", "reinforcement missed"),
        ("seeing_and_doing", 3, "79%", "doing taken for seeing"),
        ("worthless_test", 3, "50", "information taken for value"),
        ("value_of_a_test", 4, "300", "test taken as perfect"),
        ("value_of_a_test", 4, "$255", "baseline not subtracted"),
        ("two_tests", 2, "0", "values added"),
        ("two_experts", 2, "80%", "opinions averaged"),
        ("two_experts", 3, "94%", "dependent findings multiplied"),
        ("threshold", 1, "50%", "costs ignored"),
        ("base_rates", 1, "8%", None),
        ("selection", 1, "43%", None),
        ("two_experts", 3, "91%", "dependent findings multiplied"),
        ("base_rates", 1, "40%", None),
    ],
)
def test_a_slip_is_known_by_its_number(name, number, typed, slip):
    assert workshop.mark(question(name, number), typed).slips[:1] == ((slip,) if slip else ())


def test_certainty_is_infinitely_wrong_unless_it_is_right():
    assert "infinitely" in repr(workshop.mark(question("selection", 1), "100%"))
    assert workshop.mark(question("selection", 3), "100%").decibels == 0


def test_the_working_derives_its_figures_from_the_story():
    assert (
        "80% (there is a traffic jam) × 70% + 20% (there is no traffic jam) × 10% = 58%"
        in question("screening_off", 1).working()[0]
    )
    little, more = "whoever came wanted only a few things", "whoever came wanted more than a few things"
    assert f"25% ({little}) × 95% + 75% ({more}) × 5% = 27.5%" in str(question("double_counting", 2).working())


def test_a_partial_sheet_keeps_the_numbers_of_the_list():
    assert "<h2>7. The wet grass" in workshop.worksheet(workshop.exercises(["explaining_away"])).html


def test_calibration():
    found = workshop.calibration([workshop.mark(question("screening_off", n), "90%") for n in (1, 2)] * 3)
    assert found.overconfidence == pytest.approx(0.9 - (0.58 + 0.7) / 2)
    assert "You were overconfident" in " ".join(repr(found).split())


def handed_in(*guesses, seed=None):
    answers = Answers()
    answers.record(workshop.exercises(["odds_form"], seed=seed)[0], guesses)
    return answers.to_bytes()


def test_a_room_is_pooled_and_what_cannot_count_is_named():
    files = {"a": handed_in("1:1", "10%"), "b": handed_in("9:1"), "c": handed_in("100%"), "d": handed_in("1%", seed=1)}
    files |= {"copy": files["a"], "junk": b"[1]", "old": re.sub(rb'"(\w{12})"', rb'"0\1"', handed_in("1%"))}
    with pytest.warns(bn.ConversionWarning) as caught:
        room = workshop.combine(files)
    (first,) = (each for each in room.tallies if (each.seed, each.question) == (None, 1))
    assert (first.guesses, first.mean, first.pool) == (
        (0.5, 0.9, 1),
        pytest.approx(0.8),
        pytest.approx(1 / (1 + (9 * 999) ** (-1 / 3))),
    )
    assert [str(each.message)[9:13] for each in caught] == ["a: i", "junk", "the "]
    assert "The answer is 76.9%" in repr(room)
    assert len(room.tallies) == 3


def test_a_worksheet_is_self_contained_and_keeps_text_as_text(tmp_path):
    text = 'title = "<b>x</b>"\nstory = "<i>"\nnetwork = "sprinkler"\n[[question]]\ntext = "<u>"\nbelief.Rain = "yes"'
    (tmp_path / "own.toml").write_text(text)
    chosen = workshop.exercises(folder=tmp_path)
    sheet, key = (workshop.worksheet(chosen, answers=answers).html for answers in (False, True))
    for page in (sheet, key):
        assert page.count('src="data:image/svg') == page.count("src=") == 19
        assert "&lt;b&gt;x" in page
        assert "<u>" not in page
    assert [answer in page for answer in ("76.9%", "explains it away") for page in (sheet, key)] == [False, True] * 2


@pytest.mark.parametrize(
    ("name", "number", "slip", "seeds"),
    [
        ("odds_form", 1, "conditional reversed", (1, 14, 34)),
        ("base_rates", 2, "conditional reversed", (9, 17)),
        ("value_of_a_test", 3, "baseline not subtracted", (6, 24, 33)),
    ],
)
def test_no_seed_rewards_the_main_slip(name, number, slip, seeds):
    for seed in seeds:
        asked = workshop.exercises([name], seed=seed)[0].questions[number - 1]
        assert slip in workshop.mark(asked, f"{dict(asked.slips)[slip]:.2g}").slips


def test_guesses_in_words_and_from_phones():
    chances = ["1 to 3", "3 to 1 against", "3/1 against", "one in four", "a quarter", "¼", "250 in 1,000", "25%."]
    chances += ["\uff12\uff15\uff05", "\u200e25\u00a0%", "twenty-five per cent", "a 25% chance", "1 to 3 on"]
    assert {typed: read_chance(typed) for typed in chances} == dict.fromkeys(chances, 0.25)
    amounts = ["1,500", "1500 dollars", "€1\u202f500", "1.5k", "$1,500.00", "1.500,00 €", "1’500", "fifteen hundred"]
    assert {workshop.mark(question("value_of_a_test", 3), typed).guess for typed in amounts} == {1500}


@pytest.mark.parametrize(
    ("read", "typed", "cause"),
    [
        (read_chance, "20 to 30%", "range"),
        (read_chance, "20 to 30", "odds or a range"),
        (read_chance, "<1%", "limit"),
        (read_chance, "9" * 5000, "too long"),
        (read_amount, "$100-200", "range"),
        (read_amount, "20%", "not a percentage"),
        (read_amount, "10²", "not a number"),
        (read_amount, "150 cents", "not a number"),
    ],
    ids=lambda each: str(getattr(each, "__name__", each))[:12],
)
def test_an_ambiguous_guess_is_refused_with_the_cause(read, typed, cause):
    with pytest.raises(bn.BeliefNetError, match=cause):
        read(typed)


def test_a_marking_agrees_with_the_figures_that_it_prints():
    for asked in (question("base_rates", 1), question("tiny_prior", 1), question("weak_evidence", 3)):
        for factor in (0.5, 0.9, 0.98, 0.995, 1.013, 1.04, 1.13):
            text = " ".join(repr(workshop.mark(asked, repr(asked.answer * factor))).split())
            said, true, error = map(float, re.search(r"said (.+?)%, and it is (.+?)%. That is (\S+)", text).groups())
            assert abs(10 * math.log10(said / (100 - said) * (100 - true) / true)) == pytest.approx(error, abs=0.1)
            assert said != true or error == 0
    headings = [repr(workshop.mark(question("value_of_a_test", 3), typed)) for typed in ("315", "315.01")]
    assert [text.split(",")[0] for text in headings] == ["Right. You said 315", "Close. You said 315.01"]
