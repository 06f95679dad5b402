"""A room as a table with one row for each guess, and as one page."""

import codecs
import io
from collections.abc import Iterator
from typing import Any

import pandas as pd

from beliefnet.formats.case_output import write_csv
from beliefnet.live_room.polls import Guess, Poll
from beliefnet.live_room.projected_network import ProjectedNetwork
from beliefnet.live_room.results import result_html, summary_html
from beliefnet.live_room.room import LiveRoom
from beliefnet.present.document import Heading, Item
from beliefnet.present.html import escape, render_html
from beliefnet.present.html_page import Page
from beliefnet.workshop.room_views import say_people

COLUMNS = "participant exercise question text round counted typed guess low high answer verdict decibels slip".split()


def as_csv(room: LiveRoom) -> bytes:
    """Participants are numbered in the order in which they joined."""
    stream = io.BytesIO()
    stream.write(codecs.BOM_UTF8)
    write_csv([pd.DataFrame(list(_rows(room)), columns=COLUMNS, dtype=object)], stream)
    return stream.getvalue()


def _rows(room: LiveRoom) -> Iterator[dict[str, Any]]:
    numbers = {participant: entry["number"] for participant, entry in room.participants.items()}

    def row(record: dict[str, Any], round_number: int, participant: str, guess: Guess) -> dict[str, Any]:
        return {
            "participant": numbers.get(participant),
            "exercise": record["exercise"],
            "question": record["index"] + 1,
            "text": record["text"],
            "round": round_number,
            "counted": "yes" if guess.counts else "late",
            "typed": guess.typed,
        }

    for poll in room.polls.values():
        for round_number, guesses in poll.guesses.items():
            for participant in sorted(guesses, key=lambda each: numbers.get(each, 0)):
                guess = guesses[participant]
                yield row(poll.record(), round_number, participant, guess) | _figures(poll, guess.typed)
    for former in room.former_guesses:
        yield row(*former) | {"counted": "question changed"}


def _figures(poll: Poll, typed: str) -> dict[str, Any]:
    if not poll.exercise:
        value = poll.question.read(typed)
        return value._asdict() if poll.kind == "interval" else {"guess": _tidy(value)}
    found = poll.marking(typed)
    figures = {"guess": found.guess, "answer": found.answer, "decibels": found.decibels}
    return {name: _tidy(figure) for name, figure in figures.items()} | {
        "verdict": found.verdict,
        "slip": next(iter(found.slips), None),
    }


def _tidy(figure: Any) -> Any:
    return float(f"{figure:.12g}") if isinstance(figure, float) else figure


def as_page(room: LiveRoom, projected: ProjectedNetwork) -> Page:
    polls = [poll for poll in room.polls.values() if poll.counted(1) or poll.counted(2)]
    seeds = "".join(f" Seed {seed}." for seed in {each.seed for each in room.exercises} if seed is not None)
    body = f'<p class="guide">{say_people(len(room.participants))} joined.{seeds}</p>{summary_html(polls)}'
    heading = None
    for poll in polls:
        if heading != (heading := poll.heading):
            body += f"<h2>{escape(heading)}</h2>{render_html([*poll.exercise.paragraphs] if poll.exercise else [])}"
        body += render_html([Heading(f"Question {poll.index + 1}. {poll.question.text}")])
        body += result_html(poll, with_answer=True)
    if projected.poolings:
        view = projected.view
        pooled = render_html([Item("•", sentence) for sentence in view["poolings"]])
        body += f"<h2>{escape(projected.name)}, with the room's numbers</h2>{pooled}{view['moves']}"
        body += projected.drawing._repr_html_()
    return Page.of(f"The room {room.saved.name}", body)
