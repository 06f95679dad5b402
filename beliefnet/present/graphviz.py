"""Laying out and rendering DOT with the Graphviz that pygraphviz bundles, so that none has to be installed."""

import functools
import os
import threading
from pathlib import Path

from beliefnet.present.html import escape
from beliefnet.present.pictures import Picture

FONT = "Helvetica"
MOST_PNG_INCHES = 80

_rendering = threading.Lock()  # Graphviz keeps global state


class Drawing(Picture):
    """A graph, which can also be had as `dot`."""

    formats = ("svg", "png", "dot")

    def __init__(self, dot: str) -> None:
        self.dot = dot

    def _render(self, file_format: str) -> bytes:
        if file_format == "png":
            return _lay_out(self.dot, "png", dpi="144", size=f"{MOST_PNG_INCHES},{MOST_PNG_INCHES}")
        return self.dot.encode() if file_format == "dot" else _lay_out(self.dot, file_format)


def label_text(text: str) -> str:
    """Escape text for an HTML-like label, in which Graphviz would also expand backslash codes."""
    return escape(text).replace("\\", "\\\\") or " "


def _lay_out(dot: str, file_format: str, **attributes: str) -> bytes:
    import pygraphviz

    with _rendering:
        _load_fonts()
        graph = pygraphviz.AGraph(string=dot)
        graph.graph_attr.update(attributes)
        return bytes(graph.draw(format=file_format, prog="dot"))


@functools.cache
def _load_fonts() -> None:
    """The bundled fontconfig complains on standard error about newer systems' settings, harmlessly, once."""
    import pygraphviz

    kept = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        pygraphviz.AGraph(string="graph { a }").draw(format="png", prog="dot")
    finally:
        os.dup2(kept, 2)
        os.close(kept)
