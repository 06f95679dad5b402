"""What every request passes through: it gives each browser a secret of its own, and keeps other sites out."""

import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

COOKIE = "beliefnet"
COOKIE_SECONDS = 400 * 24 * 3600  # the most that browsers allow; each visit renews it
POLICY = "default-src 'self' blob: data: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'self'"


class CookieAndOriginMiddleware:
    def __init__(self, app: ASGIApp, policy: str = POLICY) -> None:
        self.app, self.policy = app, policy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        # Streamlit would let in any page on this computer, and for other origins would ask an outside service.
        origin = request.headers.get("origin")
        if origin is not None and urlsplit(origin).netloc != request.headers.get("host"):
            refusal = WebSocketClose(1008) if scope["type"] == "websocket" else PlainTextResponse("Forbidden", 403)
            return await refusal(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = self.policy
                if scope["path"].startswith(("/canvas/", "/room/")):
                    headers["Cache-Control"] = "no-cache"
                # Not for a frame in another site, whose request has no cookie and would replace the real one.
                if "text/html" in headers.get("content-type", "") and _is_own_page(request):
                    secret = request.cookies.get(COOKIE) or secrets.token_hex(24)
                    attributes = f"Max-Age={COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Lax"
                    headers.append("Set-Cookie", f"{COOKIE}={secret}; {attributes}")
                    headers["Cache-Control"] = "no-store"
            await send(message)

        return await self.app(scope, receive, send_with_headers)


def _is_own_page(request: HTTPConnection) -> bool:
    return request.scope["method"] == "GET" and request.headers.get("sec-fetch-dest", "document") == "document"
