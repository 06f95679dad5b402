"""What the instructor's page is sent. It is projected, so it gets guesses and answers only once they are shown."""

import itertools
from typing import Any

from beliefnet.live_room.participant_view import WORKING_WAITS, asked, working_of
from beliefnet.live_room.polls import Poll
from beliefnet.live_room.results import result_html, summary_html
from beliefnet.live_room.room import LiveRoom
from beliefnet.present.html import render_html


def instructor_view(room: LiveRoom) -> dict[str, Any]:
    """Return the counts and the controls. They are quick to make, since they change with every guess."""
    steering, polls = room.steering, list(room.polls.values())
    view: dict[str, Any] = {
        "name": room.saved.name,
        "screen": steering.screen,
        "own_pace": steering.own_pace,
        "finished": steering.finished,
        "joined": len(room.participants),
        "handed_in": len(room.handed_in),
        "groups": [
            {"heading": heading, "polls": list(map(_in_list, group))}
            for (heading, _), group in itertools.groupby(polls, lambda poll: (poll.heading, id(poll.exercise)))
        ],
        "first": polls[0].id,
        "question": None,
        "result_of": None,  # changes whenever `result` would, so that the page fetches that only then
    }
    if steering.poll:
        poll = room.poll(steering.poll)
        following = next(itertools.dropwhile(lambda pair: pair[0] is not poll, itertools.pairwise(polls)), None)
        view["question"] = asked(room, poll) | _in_list(poll)
        view["question"]["next"] = following[1].id if following and following[1].exercise else None
        if steering.screen == "question" and poll.shown != "nothing":
            view["result_of"] = f"{poll.id} {poll.round} {poll.shown} {_fingerprint(poll)}"
    if steering.screen == "summary":
        view["result_of"] = f"summary {hash(tuple(map(_fingerprint, polls)))}"
    return view


def result(room: LiveRoom) -> dict[str, Any]:
    """Return the charts and sentences of the present screen, which are slow to make."""
    steering = room.steering
    if steering.screen == "summary":
        polls = [poll for poll in room.polls.values() if poll.exercise and poll.counted(1)]
        hidden = sum(not poll.is_answer_out for poll in polls)  # whose answers the figures would give away
        remark = [f"Questions left out, since their answers have not been revealed: {hidden}."] if hidden else []
        return {"html": summary_html(poll for poll in polls if poll.is_answer_out) + render_html([*remark])}
    if not steering.poll or (poll := room.poll(steering.poll)).shown == "nothing":
        return {"html": ""}
    found: dict[str, Any] = {"html": result_html(poll, with_answer=poll.shown == "answer")}
    if poll.exercise and poll.shown == "answer":
        # As on a phone, the working and the lesson wait for the questions whose answers they hold.
        revealed = [each.shown == "answer" for each in room.polls_beside(poll)]
        found["working"] = working_of(poll.question) if all(revealed[: poll.index]) else WORKING_WAITS
        found["lesson"] = poll.exercise.takeaway if all(revealed) and poll.index + 1 == len(revealed) else None
    return found


def _in_list(poll: Poll) -> dict[str, Any]:
    return {
        "poll": poll.id,
        "text": poll.question.text,
        "round": poll.round,
        "answered": sum(guess.counts for guess in poll.guesses[poll.round].values()),
        "shown": poll.shown,
        "is_open_question": poll.exercise is None,
    }


def _fingerprint(poll: Poll) -> int:
    return hash((poll.is_answer_out, *(frozenset(poll.counted(number).items()) for number in poll.guesses)))
