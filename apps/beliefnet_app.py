"""The app's entry, for `beliefnet app` and `streamlit run`."""

from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from beliefnet.workspace.cookie_and_origin import CookieAndOriginMiddleware
from beliefnet.workspace.warning_capture import route_warnings
from screens.components import exchange
from screens.lost_connection import WithoutErrorDialogs
from screens.navigation import show_page

route_warnings()
app = st.App(
    show_page,
    routes=[
        Route("/canvas/exchange", exchange, methods=["POST"]),
        Mount("/canvas", StaticFiles(directory=Path(__file__).with_name("canvas"))),
    ],
    middleware=[Middleware(CookieAndOriginMiddleware), Middleware(WithoutErrorDialogs)],
)
