import io
import json

import pytest

import beliefnet as bn
from tests import enumeration

OWN_BELIEF = [
    *("I will get the job", "interviews", "100%", "1 in 5", "belief", "25%", "either"),
    *("They smiled", "90%", "80%", "They nodded", "1", "90%", "10%", "They call", "", "80%", "10%", ""),
    *("The advert is back", "no", "5%", "30%", ""),
    *("y", "yes", "have not", "no"),
]


@pytest.fixture
def typing(run, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def typing(lines, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return run("workshop", *arguments)

    return typing


def test_an_exercise_is_broken_off_finished_and_combined(typing):
    code, _, said = typing(["ten", "10%", "1:2"], "run", "explaining_away")
    assert code
    assert "'ten' is not a number" in said
    code, output, said = typing(["33%"], "run", "explaining_away")
    assert code == 0
    assert "Perhaps explaining away missed" in said
    assert "You answered 3: 2 right" in output
    assert "Add --again" in typing([], "run", "7")[2]
    typing(["10%", "50%", "10%"], "run", "7", "--progress", "other.json")
    room = json.loads(typing([], "combine", ".", "--json")[1])
    assert room["tallies"][1]["pool"] == pytest.approx(2**-0.5 / (1 + 2**-0.5))


def test_a_file_that_is_not_answers_is_left_alone(typing, tmp_path):
    (tmp_path / "my_answers.json").write_text('{"mine": 1}')
    assert "my_answers.json: it is not a file of workshop answers" in typing(["10%"], "run")[2]
    assert (tmp_path / "my_answers.json").read_text() == '{"mine": 1}'


def test_a_belief_of_ones_own(typing, tmp_path):
    (tmp_path / "my_belief.toml").write_text("kept")
    assert "No evidence could move a certainty" in typing(OWN_BELIEF[:9], "belief")[2]
    code, output, _ = typing(OWN_BELIEF[9:], "belief")
    network, text = bn.load("my_belief_2.toml"), " ".join(output.split())
    odds = 1 / 3 * 90 / 80 * 95 / 70
    assert enumeration.belief(network, "My belief", network.scenarios["What I saw"])[0] == pytest.approx(
        odds / (1 + odds)
    )
    assert "you should now be at 33.7%" in text
    assert "They smiled = yes. Both sides predict it" in text
    assert "“They nodded” is screened off" in text
    assert "What to look for next • They call" in text
    assert (code, sorted(path.name for path in tmp_path.iterdir())) == (0, ["my_belief.toml", "my_belief_2.toml"])


def test_an_unfinished_file_stops_nobody_and_an_inserted_question_is_all_that_is_asked(typing, tmp_path):
    (folder := tmp_path / "own").mkdir()
    (folder / "draft.toml").write_text('title = "Half')

    def write(*nodes):
        questions = "".join(f'[[question]]\ntext = "?"\nbelief.{node} = "yes"\n' for node in nodes)
        (folder / "quiz.toml").write_text(f'title = "Quiz"\nstory = "?"\nnetwork = "sprinkler"\n{questions}')

    write("Rain")
    code, output, said = typing([], "list", "--exercises", "own")
    assert (code, "quiz" in output, "draft.toml" in said) == (0, True, True)
    typing(["20%"], "run", "quiz", "--exercises", "own")
    write("Sprinkler", "Rain")
    assert typing(["30%"], "run", "quiz", "--exercises", "own")[0] == 0
    room = json.loads(typing([], "combine", ".", "--exercises", "own", "--json")[1])
    assert [each["guesses"] for each in room["tallies"]] == [[0.3], [0.2]]
