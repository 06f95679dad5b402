"""The verb that starts the Streamlit app."""

import os
import socket
import threading
import time
import tomllib
import webbrowser
from typing import Annotated, Any

import typer

from beliefnet.cli import options as o
from beliefnet.formats.examples import shipped
from beliefnet.formats.files import load
from beliefnet.inference.limits import set_memory_limit
from beliefnet.model.errors import BeliefNetError
from beliefnet.present.document import printable

verbs = typer.Typer()
LOOPBACK, EVERY_INTERFACE = "127.0.0.1", "0.0.0.0"
GIGABYTES_IN_A_ROOM = 0.5  # for one question, since many may be asked at once
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to serve on.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]


@verbs.command(epilog=o.examples("app", "app sprinkler --port 8600 --no-browser", "app --host 0.0.0.0"))
def app(
    source: Annotated[str | None, typer.Argument(metavar="[NETWORK]", help="The network to open first.")] = None,
    port: Port = 8501,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Serve a room from this address; 0.0.0.0 is all of them.")
    ] = LOOPBACK,
    exercises: o.Exercises = None,
    seed: o.Seed = None,
    no_browser: NoBrowser = False,
) -> None:
    """Explore and build networks in a browser. Without --host, only this computer can connect."""
    from beliefnet.workshop.exercise_files import readable_exercises
    from beliefnet.workspace.edit_history import check_size
    from beliefnet.workspace.store import Store, default_folder

    if source:
        check_size(load(source))  # so that a fault shows here, before any server starts
    if exercises:
        for note in readable_exercises(folder=exercises)[1]:
            typer.echo(printable(note), err=True)
        os.environ["BELIEFNET_EXERCISES"] = os.fspath(exercises)
    if seed is not None:
        os.environ["BELIEFNET_SEED"] = str(seed)
    listen(host, port).close()
    store, folder = Store(default_folder()), shipped("apps")
    settings = tomllib.loads((folder / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    settings["server"]["port"], settings["logger"]["hideWelcomeMessage"] = port, True
    own = LOOPBACK if host == EVERY_INTERFACE else host
    news = [f"beliefnet is at http://{own}:{port}. Ctrl+C stops it.", f"Work is saved in {store.path}."]
    if host not in settings["server"]["allowedHosts"]:
        settings["server"] |= {"address": host, "allowedHosts": "*"}
        set_memory_limit(GIGABYTES_IN_A_ROOM)
        address = f"{socket.gethostname()}:{port}, or this computer's IP address" if own != host else f"{host}:{port}"
        news.append(f"Anyone on your network can join at http://{address}. Each browser has its own work.")
        news.append("Add /workshop to the address to go straight to the exercises.")
    threading.Thread(target=_announce, args=(own, port, news, not no_browser), daemon=True).start()
    from streamlit.web.cli import main as streamlit

    streamlit(["run", os.fspath(folder / "beliefnet_app.py"), *_flags(settings), "--", *filter(None, [source])])


def _flags(settings: dict[str, dict[str, Any]]) -> list[str]:
    """Pass the settings as flags, which no config file or environment variable of the user's overrides."""
    return [
        f"--{section}.{key}={str(value).lower()}"
        for section, entries in settings.items()
        if section != "theme"
        for key, values in entries.items()
        for value in (values if isinstance(values, list) else [values])
    ]


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port))
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "that address is not known"
        raise BeliefNetError(
            f"Cannot serve on {host}, port {port}: {reason}. Choose another --port or --host."
        ) from None


def _announce(host: str, port: int, news: list[str], open_browser: bool) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((host, port)) == 0:
                break
        time.sleep(0.05)
    typer.echo("\n".join(news))
    if open_browser:
        webbrowser.open(f"http://{host}:{port}/?start")
