"""Rounds of guesses: what counts, who is told what, and what is kept."""

import csv
import io
import json
import math
import time

import pytest

import beliefnet as bn
from beliefnet import workshop
from beliefnet.live_room import exports, instructor_view
from beliefnet.live_room.hosting import open_network, open_room
from beliefnet.live_room.open_questions import OpenQuestion
from beliefnet.live_room.participant_view import participant_view
from beliefnet.live_room.room import LiveRoom
from beliefnet.live_room.saved_rooms import room_to_host
from beliefnet.workshop.answers import Answers
from beliefnet.workspace.store import Store
from tests.live_room.steps import current, guess, projected, show, words

ANSWER = 0.008 / (0.008 + 0.99 * 0.096)


def sent(room, participant, wanted=None):
    return json.dumps(participant_view(room, participant, wanted))


def test_an_answer_goes_only_to_someone_who_has_guessed_and_only_once_it_is_revealed(room):
    guess(room, a="81%", b="43%")
    show(room, "guesses")
    everything = sent(room, "a") + json.dumps([instructor_view.instructor_view(room), instructor_view.result(room)])
    assert [secret in everything for secret in ("7.8", "reversed", "base_rates")] == [False] * 3
    show(room, "answer")
    assert "You said 81%, and it is 7.8%" in sent(room, "a")
    assert "43%" not in sent(room, "a")
    assert "7.8" not in sent(room, "late")
    guess(room, late="1%")
    assert "You said 1%, and it is 7.8%" in sent(room, "late")
    assert "People 2 " in projected(room)


def test_the_working_of_a_later_question_waits_for_a_guess_at_the_earlier(room):
    room.pick(list(room.polls)[1])
    guess(room, a="50%")
    show(room, "answer")
    assert "You said 50%" in sent(room, "a")
    assert "7.8" not in sent(room, "a") + json.dumps(instructor_view.result(room))


def test_a_browser_has_one_guess_a_round_which_it_cannot_change_once_it_is_marked(room):
    for typed in ("10%", "80%", "80%"):
        guess(room, a=typed)
    assert current(room).counted(1) == {"a": "80%"}
    room.steer(own_pace=True)
    assert "7.8" not in sent(room, "a", current(room).id)
    guess(room, a=participant_view(room, "a", None)["question"]["to_mark"]["typed"])
    assert "7.8" in sent(room, "a", current(room).id)
    room.steer(own_pace=False)
    with pytest.raises(bn.QuestionError, match="too late"):
        guess(room, a="7.8%")
    guess(room, b="50%")
    assert "7.8" not in sent(room, "b")


def test_at_their_own_pace_people_skip_no_question_and_are_marked_at_once(room):
    first, second, *_ = room.polls
    room.steer(own_pace=True)
    assert participant_view(room, "a", second)["question"]["poll"] == first
    guess(room, a="8%")
    assert "Right" in participant_view(room, "a", first)["question"]["marking"]
    assert participant_view(room, "a", None)["question"]["poll"] == second


def test_a_second_round_shows_how_the_room_moved(room):
    guess(room, a="4:1", b="4:1", c="1:4", d="30%", once="1:1")
    show(room, "guesses")
    room.start_second_round(current(room).id)
    with pytest.raises(bn.QuestionError, match="too late"):
        room.guess("slow", current(room).id, 1, "5%")
    guess(room, a="8%", b="20%", c="1:1", d="3:7")
    show(room, "guesses")
    assert "Of the 4 who answered twice, 1 went up, 2 went down and 1 stayed." in projected(room)
    show(room, "answer")
    pools = [odds / (1 + odds) for odds in ((4 * 4 / 4 * 3 / 7) ** (1 / 5), (8 / 92 / 4 * 3 / 7) ** (1 / 4))]
    assert f"People 5 4 Pooled guess {pools[0]:.1%} {pools[1]:.1%} Median 50% 25% Right 0 1" in projected(room)
    assert "The pool beats 2 people 2 people Commonest slip: conditional reversed (2 of 5, then 0 of 4)" in projected(
        room
    )
    assert "2 moved nearer the answer, 1 moved away from it and 1 stayed. First" in projected(room)


def test_a_second_round_after_the_answer_says_so(room):
    guess(room, a="80%")
    show(room, "answer")
    room.start_second_round(current(room).id)
    assert "7.8" not in sent(room, "a")
    guess(room, a="7.8%")
    show(room, "answer")
    assert "Some had seen the answer by then." in projected(room)


def test_a_tie_is_called_a_tie(room):
    room.pick(list(room.polls)[2])
    guess(room, a="buy", b="walk")
    show(room, "guesses")
    assert "a tie between buy and walk" in projected(room)
    files = {}
    for option in ("buy", "walk"):
        (answers := Answers()).record(room.exercises[1], [option])
        files[option] = answers.to_bytes()
    assert "The room: a tie between buy and walk." in " ".join(repr(workshop.combine(files)).split())


def test_the_end_gives_the_calibration_and_sets_the_pool_against_its_members(room):
    chances = [0.02, 0.1, 0.5, 0.8, 0.9]
    guess(room, **{f"p{number}": str(chance) for number, chance in enumerate(chances)})
    room.steer(screen="summary", finished=True)
    assert "have not been revealed: 1" in projected(room)
    assert participant_view(room, "p0", None)["calibration"] is None
    show(room, "answer")
    pool = 1 / (1 + math.prod((1 - chance) / chance for chance in chances) ** (1 / 5))

    def brier(chance):
        return ANSWER * (1 - chance) ** 2 + (1 - ANSWER) * chance**2

    gap = (ANSWER - 0.02 + ANSWER - 0.1 + 0.8 - ANSWER + 0.9 - ANSWER) / 5
    assert f"overconfident: the side that people favoured was on average {100 * gap:.0f} points" in projected(room)
    assert "the pool did better than 3 of its 5 members, and worse than 2" in projected(room)
    assert f"The average member {sum(map(brier, chances)) / 5:.3f} The pool {brier(pool):.3f}" in projected(room)
    assert "You answered 1" in sent(room, "p0")


def test_a_room_opens_again_as_it_was_and_exports_every_guess(room):
    guess(room, a="80%", b="1:9")
    show(room, "answer")
    guess(room, late="8%")
    room.ask("question1", OpenQuestion.typed("=1+1 <b>?", "interval", unit="km"))
    guess(room, a="-5 to 20 km")
    again = LiveRoom(room.saved, room.exercises)
    assert instructor_view.instructor_view(again) == instructor_view.instructor_view(room)
    rows = list(csv.DictReader(io.StringIO(exports.as_csv(again).decode("utf-8-sig"))))
    assert [(row["participant"], row["counted"], row["guess"], row["high"]) for row in rows] == [
        ("1", "yes", "0.8", ""),
        ("2", "yes", "0.1", ""),
        ("3", "late", "0.08", ""),
        ("1", "yes", "", "20.0"),
    ]
    assert (float(rows[0]["answer"]), rows[3]["text"]) == (pytest.approx(ANSWER), "'=1+1 <b>?")
    page = exports.as_page(again, open_network(room.saved, None)).html
    assert "The answer is 7.8%" in page
    assert "=1+1 <b>?" in words(page)
    fewer = LiveRoom(room.saved, room.exercises[1:])
    assert exports.as_csv(fewer).count(b"question changed") == 3


def test_guesses_stay_when_a_file_of_the_same_name_comes_or_goes(room, tmp_path):
    text = 'title = "Q"\nstory = "S"\nnetwork = "sprinkler"\n[[question]]\ntext = "Rain?"\nbelief.Rain = "yes"'
    (tmp_path / "1_quiz.toml").write_text(text)
    first = LiveRoom(room.saved, workshop.exercises(["quiz"], folder=tmp_path))
    first.pick(next(iter(first.polls)))
    guess(first, a="10%")
    (tmp_path / "2_quiz.toml").write_text(text)
    both = LiveRoom(room.saved, workshop.exercises(["1_quiz", "2_quiz"], folder=tmp_path))
    assert [poll.counted(1) for poll in both.polls.values()] == [{"a": "10%"}, {}]


def test_a_guess_that_cannot_be_saved_is_not_taken(room):
    room.join("a")
    room.saved.store._database.execute("PRAGMA query_only = ON")
    with pytest.raises(bn.FileError, match="cannot be saved"):
        guess(room, a="10%")
    assert current(room).counted(1) == {}


def test_files_join_the_room_and_the_later_of_two_counts(room):
    answers, files = Answers(), []
    for guesses in (["80%", "90%"], ["10%"]):
        answers.record(room.exercises[0], guesses)
        files.append(answers.to_bytes())
    guess(room, a="50%")
    notes = [room.hand_in(content, "mine.json") for content in (*files, files[0])]
    assert [sorted(poll.counted(1).values()) for poll in list(room.polls.values())[:2]] == [["10%", "50%"], []]
    assert "in the place of the same person's other file" in notes[1]
    assert "a later file" in notes[2]
    (other := Answers()).record(workshop.exercises(["base_rates"], seed=7)[0], ["1%"])
    with pytest.raises(bn.FileError, match="its seed: 7"):
        room.hand_in(other.to_bytes(), "other.json")
    room.remove_handed_in()
    assert list(LiveRoom(room.saved, room.exercises).participants) == list(current(room).counted(1)) == ["a"]


def test_a_full_room_keeps_those_who_are_in_it(room, monkeypatch):
    monkeypatch.setattr("beliefnet.live_room.room.MOST_PARTICIPANTS", 2)
    guess(room, a="1%", b="2%")
    with pytest.raises(bn.TooLargeError, match="full"):
        room.join("c")
    assert not room.join("a")


def test_a_host_goes_on_with_the_room_in_use_and_not_with_last_weeks(tmp_path):
    store = Store(tmp_path)
    saved = room_to_host(store, None)
    room, _ = open_room(saved, ["1"], 7, None)
    key = saved.claim()
    room.pick(next(iter(room.polls)))
    guess(room, a="10%")
    resumed = room_to_host(store, None)
    assert (resumed.claim(), current(open_room(resumed, (), None, None)[0]).counted(1)) == (key, {"a": "10%"})
    with pytest.raises(bn.QuestionError, match="has guesses under the seed 7"):
        open_room(resumed, (), 8, None)
    saved.put({"used": time.time() - 7 * 24 * 3600})
    assert (room_to_host(store, None).is_new, room_to_host(store, saved.name).is_new) == (True, False)
