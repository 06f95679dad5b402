"""The verb that starts the Streamlit app."""

import os
import socket
import threading
import time
import tomllib
import webbrowser
from pathlib import Path
from typing import Annotated, Any

import typer

from beliefnet.cli import options as o
from beliefnet.formats.examples import shipped
from beliefnet.formats.files import load
from beliefnet.model.errors import BeliefNetError

verbs = typer.Typer()
LOOPBACK = "127.0.0.1"


@verbs.command(epilog=o.examples("app", "app sprinkler --port 8600 --no-browser"))
def app(
    source: Annotated[str | None, typer.Argument(metavar="[NETWORK]", help="The network to open first.")] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to serve on.")] = 8501,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")] = False,
) -> None:
    """Explore networks in a browser. Only this computer can connect."""
    if source:
        load(source)  # so that a fault shows here, before any server starts
    if _is_listening(port):
        raise BeliefNetError(f"Port {port} is in use. Choose another with --port.")
    if not no_browser:
        threading.Thread(target=_open_when_ready, args=(port,), daemon=True).start()
    from streamlit.web.cli import main as streamlit

    entry = shipped("apps") / "beliefnet_app.py"
    streamlit(
        [
            "run",
            os.fspath(entry),
            *_flags(entry.parent),
            f"--server.port={port}",
            "--",
            *filter(None, [source]),
        ]
    )


def _flags(folder: Path) -> list[str]:
    """Pass the app's settings as flags, which no config file or environment variable of the user's overrides."""
    settings: dict[str, dict[str, Any]] = tomllib.loads((folder / ".streamlit" / "config.toml").read_text())
    return [
        f"--{section}.{key}={str(value).lower()}"
        for section, entries in settings.items()
        for key, values in entries.items()
        for value in (values if isinstance(values, list) else [values])
    ]


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def _open_when_ready(port: int) -> None:
    while not _is_listening(port):
        time.sleep(0.1)
    webbrowser.open(f"http://{LOOPBACK}:{port}")
