"""What one participant's browser is sent. It holds nobody else's guess, and no answer to what they have not guessed."""

import functools
from typing import Any

from beliefnet.live_room.open_questions import OpenQuestion
from beliefnet.live_room.polls import Poll
from beliefnet.live_room.room import LiveRoom
from beliefnet.present.document import Heading
from beliefnet.present.html import render_html
from beliefnet.present.results import document_of
from beliefnet.workshop.calibration import calibration
from beliefnet.workshop.marking import mark
from beliefnet.workshop.questions import Question

WORKING_WAITS = render_html(["The working holds the answers to the earlier questions, so it waits for those."])


def participant_view(room: LiveRoom, participant: str, wanted: str | None) -> dict[str, Any]:
    """`wanted` is the poll that someone who goes at their own pace has turned to."""
    if room.steering.finished:
        return {"screen": "finished", "calibration": _calibration(room, participant)}
    if room.steering.own_pace:
        return _at_own_pace(room, participant, wanted)
    if room.steering.poll is None:
        return {"screen": "waiting"}
    return {"screen": "question", "question": _own_question(room, room.poll(room.steering.poll), participant)}


def asked(room: LiveRoom, poll: Poll) -> dict[str, Any]:
    """Return what is asked, with the earlier questions that a later one may build on."""
    question, exercise = poll.question, poll.exercise
    return {
        "poll": poll.id,
        "round": poll.round,
        "heading": poll.heading,
        "story": exercise.paragraphs if exercise else [],
        "picture": f"picture/{room.polls_beside(poll)[0].id}" if exercise else None,
        "earlier": [each.text for each in exercise.questions[: poll.index]] if exercise else [],
        "place": f"Question {poll.index + 1} of {len(exercise.questions)}" if exercise else "",
        "text": question.text,
        "kind": poll.kind,
        "hint": question.hint,
        "choices": list(question.choices),
        "unit": question.unit if isinstance(question, OpenQuestion) else "",
    }


def _at_own_pace(room: LiveRoom, participant: str, wanted: str | None) -> dict[str, Any]:
    polls = [poll for poll in room.polls.values() if poll.exercise]
    to_do = [poll for poll in polls if not poll.is_marked_for(participant)]
    poll = next((each for each in polls if each.id == wanted), (to_do or polls)[0])
    poll = next((each for each in to_do if each.exercise is poll.exercise and each.index < poll.index), poll)
    place, exercises = next(number for number, each in enumerate(polls) if each is poll), []
    for first in (each for each in polls if not each.index):
        left = [each for each in to_do if each.exercise is first.exercise]
        heading = first.heading + ("" if left else " ✓")
        exercises.append({"heading": heading, "poll": (left or [first])[0].id, "here": first.exercise is poll.exercise})
    return {
        "screen": "question",
        "question": _own_question(room, poll, participant),
        "exercises": exercises,
        "previous": polls[place - 1].id if poll.index else None,
        "next": polls[place + 1].id if place + 1 < len(polls) else None,
        "next_is_another_exercise": place + 1 < len(polls) and not polls[place + 1].index,
        "calibration": _calibration(room, participant) if place + 1 == len(polls) else None,
    }


def _own_question(room: LiveRoom, poll: Poll, participant: str) -> dict[str, Any]:
    def said(round_number: int) -> str | None:
        guess = poll.guesses[round_number].get(participant)
        return poll.question.say(poll.question.read(guess.typed)) if guess else None

    latest, current = poll.latest_guess(participant), poll.guesses[poll.round].get(participant)
    view = asked(room, poll) | {
        "takes_guess": poll.takes_guess_from(participant),
        "is_closed": poll.shown != "nothing",
        "guess": said(poll.round),
        "first_guess": said(1) if poll.round == 2 else None,
        "is_late": bool(current and not current.counts),
        "marking": None,
    }
    if latest and poll.exercise and poll.is_marked_for(participant):
        # The working goes through the earlier questions' answers, and the lesson can tell them all.
        known = [each.is_marked_for(participant) for each in room.polls_beside(poll)]
        view |= {
            "marking": _marking(poll.question, latest.typed),
            "working": working_of(poll.question) if all(known[: poll.index]) else WORKING_WAITS,
            "lesson": poll.exercise.takeaway if all(known) and poll.index + 1 == len(known) else None,
        }
    elif latest and room.steering.own_pace and (current or view["is_closed"]):
        # A guess from when the instructor led is marked only if its maker asks, by sending it again.
        view["to_mark"] = {"round": poll.round if current else 1, "typed": latest.typed}
    return view


@functools.lru_cache(maxsize=4096)
def _marking(question: Question, typed: str) -> str:
    return render_html(document_of(mark(question, typed)))


@functools.cache
def working_of(question: Question) -> str:
    return render_html([Heading("The working"), *question.working()])


def _calibration(room: LiveRoom, participant: str) -> str | None:
    """First guesses count, since a second one may follow the answer."""
    marks = [
        poll.marking(guess.typed)
        for poll in room.polls.values()
        if (poll.is_marked_for(participant) or poll.shown == "answer")
        and (guess := poll.guesses[1].get(participant) or poll.guesses[2].get(participant))
    ]
    return render_html(document_of(calibration(marks))) if marks else None
