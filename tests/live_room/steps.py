"""What people do in a room, at the question that is up."""

import html
import re

from beliefnet.live_room import instructor_view


def current(room):
    return room.poll(room.steering.poll)


def guess(room, **guesses):
    for participant, typed in guesses.items():
        room.join(participant)
        room.guess(participant, current(room).id, current(room).round, typed)


def show(room, what):
    room.update(current(room).showing(current(room).round, what))


def words(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page)).split())


def projected(room):
    return words(instructor_view.result(room)["html"])
