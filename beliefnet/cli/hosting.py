"""The verb that serves a workshop's live room."""

import contextlib
import threading
import webbrowser
from typing import Annotated

import typer

from beliefnet.cli import options as o
from beliefnet.cli.app import EVERY_INTERFACE, LOOPBACK, NoBrowser, Port, listen
from beliefnet.present.document import printable

EXAMPLES = o.examples("workshop host", "workshop host 1 2 7 --seed 1 --network my_model.toml --room tuesday")


def host(
    chosen: Annotated[
        list[str] | None, typer.Argument(metavar="[EXERCISE]...", help="Names, numbers or files. [default: all]")
    ] = None,
    seed: o.Seed = None,
    folder: o.Exercises = None,
    source: Annotated[
        str | None, typer.Option("--network", metavar="NETWORK", help="The network to pool answers into.")
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(
            "--room", metavar="NAME", help="A room to start or go on with. [default: any in use in the last 12 hours]"
        ),
    ] = None,
    port: Port = 8600,
    address: Annotated[
        str, typer.Option("--host", metavar="ADDRESS", help="Serve from this address; 0.0.0.0 is all of them.")
    ] = EVERY_INTERFACE,
    no_browser: NoBrowser = False,
) -> None:
    """Serve a live room, which anyone on your network can join from a phone, and open the instructor's page."""
    from beliefnet.live_room.addresses import addresses
    from beliefnet.live_room.hosting import open_network, open_room, serve
    from beliefnet.live_room.saved_rooms import room_to_host, saved_rooms
    from beliefnet.live_room.server import RoomServer
    from beliefnet.workspace.store import Store, default_folder
    from beliefnet.workspace.warning_capture import route_warnings

    with listen(address, port) as listening:
        store = Store(default_folder())
        saved = room_to_host(store, name)
        is_new, others = saved.is_new, [each.name for each in saved_rooms(store) if each.name != saved.name]
        saved.check_free()
        room, notes = open_room(saved, chosen or (), seed, folder)
        projected, key = open_network(saved, source), saved.claim()
        link = f"http://{LOOPBACK if address == EVERY_INTERFACE else address}:{port}/instructor#{key}"
        news = [
            f"This is the new room {saved.name}."
            if is_new
            else f"Going on with the room {saved.name}, which {len(room.participants)} joined. "
            "For another class, give --room NAME.",
            *([f"Earlier rooms open with --room: {', '.join(others[:5])}."] if others else []),
            *notes,
            f"Participants join at http://{addresses(address)[0]}:{port}",
            f"The instructor's link, which is for you alone: {link}",
            f"Every guess is saved in {store.path}. Ctrl+C stops the room.",
        ]
        typer.echo("\n".join(map(printable, news)))
        route_warnings()
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            serve(RoomServer(room, projected, key, address, port), listening)
