"""The room over HTTP. Pages ask for their view, and are answered when it differs from the one that they have.

The room changes only on the event loop. Charts, exports and the projected network are slow, so they take turns in one
other thread, and guesses keep coming in meanwhile.
"""

import asyncio
import contextlib
import copy
import functools
import hashlib
import json
import secrets
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import segno
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from beliefnet.formats.examples import bnlearn_files, example_files, shipped
from beliefnet.formats.files import load, load_bytes, to_bytes
from beliefnet.live_room import exports, instructor_view
from beliefnet.live_room.addresses import addresses
from beliefnet.live_room.commands import Message, change_network, steer
from beliefnet.live_room.participant_view import participant_view
from beliefnet.live_room.projected_network import ProjectedNetwork
from beliefnet.live_room.room import LiveRoom
from beliefnet.model.errors import BeliefNetError
from beliefnet.present.network_drawing import draw_structure
from beliefnet.workshop.exercise_files import Exercise
from beliefnet.workspace.cookie_and_origin import COOKIE, CookieAndOriginMiddleware
from beliefnet.workspace.warning_capture import capturing_warnings

T = TypeVar("T")
Endpoint = Callable[[Request], Awaitable[Response]]

WAIT_SECONDS = 15  # for a change, before a page is answered all the same; apps/room/connection.js waits longer
MOST_GUESSES, MOST_REQUESTS, RATE_SECONDS = 20, 100, 10  # from one browser
LONGEST_MESSAGE, LARGEST_UPLOAD = 10_000, 20_000_000
POLICY = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'"
NOT_KEPT = {"Cache-Control": "no-store"}


class RateLimit:
    def __init__(self, most: int) -> None:
        self._times: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=most))

    def count(self, participant: str) -> None:
        times, now = self._times[participant], time.monotonic()
        if len(times) == times.maxlen and now - times[0] < RATE_SECONDS:
            raise HTTPException(429, "That is too many in a short time. Wait a few seconds.")
        times.append(now)


class RoomServer:
    def __init__(self, room: LiveRoom, projected: ProjectedNetwork, key: str, host: str, port: int) -> None:
        self.room, self.projected, self.key, self.host, self.port = room, projected, key, host, port
        self._waiting: dict[asyncio.Event, str | None] = {}  # each page's participant, or None for the instructor
        self._slow_work = ThreadPoolExecutor(1)
        self._guesses, self._requests = RateLimit(MOST_GUESSES), RateLimit(MOST_REQUESTS)
        self._network_version = secrets.token_hex(4)
        self.is_stopping = False

    def application(self) -> Starlette:
        pages = shipped("apps") / "room"
        for_instructor = [
            ("GET", "state", self.instructor_state),
            ("GET", "result", self.result),
            ("GET", "setup", self.setup),
            ("GET", "network", self.network),
            ("GET", "export/{name}", self.export),
            ("POST", "steer", self.steer),
            ("POST", "network", self.change_network),
            ("POST", "open", self.open_network),
            ("POST", "hand-in", self.hand_in),
        ]
        routes = [
            Route("/", lambda _: FileResponse(pages / "participant.html")),
            Route("/state", self.participant_state),
            Route("/guess", self.guess, methods=["POST"], max_body_size=LONGEST_MESSAGE),
            Route("/picture/{poll}", self.picture),
            Route("/instructor", lambda _: FileResponse(pages / "instructor.html")),
            *(Route(f"/instructor/{path}", self._with_key(end), methods=[how]) for how, path, end in for_instructor),
            Mount("/room", StaticFiles(directory=pages)),
            Route("/canvas/dom.js", lambda _: FileResponse(pages.with_name("canvas") / "dom.js")),
        ]
        return Starlette(
            routes=routes,
            middleware=[
                Middleware(CookieAndOriginMiddleware, policy=POLICY),
                Middleware(GZipMiddleware, compresslevel=1),
            ],
            exception_handlers={BeliefNetError: _refusal, HTTPException: _refusal},
            max_body_size=LARGEST_UPLOAD,
        )

    def _with_key(self, endpoint: Endpoint) -> Endpoint:
        async def checked(request: Request) -> Response:
            if not secrets.compare_digest(request.headers.get("x-room-key", "").encode(), self.key.encode()):
                raise HTTPException(
                    403, "This page needs the instructor's link, which `beliefnet workshop host` prints."
                )
            return await endpoint(request)

        return checked

    def _participant(self, request: Request) -> str:
        if not (secret := request.cookies.get(COOKIE)):
            raise HTTPException(403, "The room tells browsers apart by a cookie. Allow cookies here, and reload.")
        participant = hashlib.sha256(secret.encode()).hexdigest()[:24]
        if self.room.join(participant):
            self._wake(participant)
        self._requests.count(participant)
        return participant

    def _wake(self, participant: str) -> None:
        """Have the instructor's pages and one participant's look again."""
        for event, waiting in self._waiting.items():
            if waiting in (None, participant):
                event.set()

    def wake_all(self) -> None:
        for event in self._waiting:
            event.set()

    async def _when_changed(self, request: Request, who: str | None, view: Callable[[], dict[str, Any]]) -> Response:
        changed, deadline = asyncio.Event(), time.monotonic() + WAIT_SECONDS
        self._waiting[changed] = who
        try:
            while (found := _with_digest(view()))["digest"] == request.query_params.get("seen"):
                if (left := deadline - time.monotonic()) <= 0 or self.is_stopping:
                    return Response(status_code=204, headers=NOT_KEPT)
                changed.clear()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), left)
        finally:
            del self._waiting[changed]
        return _json(found)

    async def _in_turn(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._slow_work, work)

    async def participant_state(self, request: Request) -> Response:
        participant, wanted = self._participant(request), request.query_params.get("poll")
        return await self._when_changed(request, participant, lambda: participant_view(self.room, participant, wanted))

    async def guess(self, request: Request) -> Response:
        participant, message = self._participant(request), Message.read(await request.body())
        self._guesses.count(participant)
        self.room.guess(participant, message.text("poll"), message.number("round"), message.text("typed"))
        self._wake(participant)
        return _json(_with_digest(participant_view(self.room, participant, message.text("poll"))))

    async def picture(self, request: Request) -> Response:
        if not (exercise := self.room.poll(request.path_params["poll"]).exercise):
            raise HTTPException(404)
        return Response(_picture(exercise), media_type="image/svg+xml")

    def _instructor_view(self) -> dict[str, Any]:
        return instructor_view.instructor_view(self.room) | {"network_version": self._network_version}

    def _changed(self, notes: list[str] | None = None) -> Response:
        self.wake_all()
        return _json(_with_digest(self._instructor_view()) | {"notes": notes or []})

    async def instructor_state(self, request: Request) -> Response:
        return await self._when_changed(request, None, self._instructor_view)

    async def steer(self, request: Request) -> Response:
        steer(self.room, Message.read(await request.body()))
        return self._changed()

    async def hand_in(self, request: Request) -> Response:
        return self._changed([self.room.hand_in(await request.body(), request.query_params.get("name", "the file"))])

    async def result(self, _: Request) -> Response:
        room = copy.copy(self.room)  # as it stands now, whatever comes in while it is drawn
        found = await self._in_turn(lambda: instructor_view.result(room))
        return _json(found | {"result_of": instructor_view.instructor_view(room)["result_of"]})

    async def setup(self, _: Request) -> Response:
        places = [address if self.port == 80 else f"{address}:{self.port}" for address in addresses(self.host)]
        codes = (segno.make_qr(f"http://{place}/").svg_data_uri(light="white", omitsize=True) for place in places)
        found = [{"address": place, "code": code} for place, code in zip(places, codes, strict=True)]
        return _json({"addresses": found, "examples": list(example_files() | bnlearn_files())})

    async def network(self, _: Request) -> Response:
        return _json(await self._in_turn(lambda: self.projected.view))

    async def _project(self, change: Callable[[ProjectedNetwork], ProjectedNetwork]) -> Response:
        def work() -> list[str]:
            with capturing_warnings() as notes:
                self.projected = change(self.projected).save(self.room.saved, self.projected)
            return list(dict.fromkeys(notes))

        notes = await self._in_turn(work)
        self._network_version = secrets.token_hex(4)
        self.room.steer(screen="network")
        return self._changed(notes)

    async def change_network(self, request: Request) -> Response:
        return await self._project(change_network(self.room, Message.read(await request.body())))

    async def open_network(self, request: Request) -> Response:
        """Open an upload or, with no content, an example. A name is never a path on this computer."""
        name, content = request.query_params.get("name", ""), await request.body()
        path = None if content else (bnlearn_files() | example_files()).get(name)
        return await self._project(lambda _: ProjectedNetwork(load(path) if path else load_bytes(content, name), name))

    async def export(self, request: Request) -> Response:
        room = copy.copy(self.room)
        makers = {
            "guesses.csv": lambda: exports.as_csv(room),
            "room.html": lambda: exports.as_page(room, self.projected).html.encode(),
            "network.toml": lambda: to_bytes(self.projected.network, "network.toml"),
        }
        if not (make := makers.get(request.path_params["name"])):
            raise HTTPException(404)
        return Response(await self._in_turn(make), media_type="application/octet-stream", headers=NOT_KEPT)


@functools.cache
def _picture(exercise: Exercise) -> str:
    return draw_structure(exercise.network).svg


def _with_digest(view: dict[str, Any]) -> dict[str, Any]:
    return view | {"digest": hashlib.sha256(json.dumps(view).encode()).hexdigest()[:16]}


def _json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content), status, NOT_KEPT, "application/json")


async def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    return _json({"error": str(error)}, 400)
