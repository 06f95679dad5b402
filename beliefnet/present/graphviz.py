"""Laying out and rendering DOT with the Graphviz that pygraphviz bundles, so that none has to be installed."""

import base64
import functools
import os
import threading
from dataclasses import dataclass
from pathlib import Path

from beliefnet.formats.files import FilePath, replacing
from beliefnet.model.errors import FileError
from beliefnet.present.html import escape

FONT = "Helvetica"
MOST_PNG_INCHES = 80

_rendering = threading.Lock()  # Graphviz keeps global state


@dataclass(frozen=True)
class Drawing:
    """A graph that shows itself in a notebook, and can be had as DOT, SVG or PNG."""

    dot: str

    @functools.cached_property
    def svg(self) -> str:
        rendered = _render(self.dot, "svg").decode()
        return rendered[rendered.index("<svg") :]

    @property
    def png(self) -> bytes:
        return _render(self.dot, "png", dpi="144", size=f"{MOST_PNG_INCHES},{MOST_PNG_INCHES}")

    def save(self, path: FilePath) -> None:
        """Write a file, in the format that its suffix names: .svg, .png or .dot."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".svg", ".png", ".dot"):
            raise FileError(f"{path}: a drawing is saved as .svg, .png or .dot.")
        content = self.png if suffix == ".png" else (self.svg if suffix == ".svg" else self.dot).encode()
        with replacing(path) as stream:
            stream.write(content)

    def __repr__(self) -> str:
        return "<Drawing: use .svg, .png, .dot or .save(path)>"

    def _repr_html_(self) -> str:
        # As an image, its ids cannot collide with the page's, and nothing in it can run.
        source = base64.b64encode(self.svg.encode()).decode()
        return f'<img alt="Drawing" style="max-width:100%" src="data:image/svg+xml;base64,{source}"/>'


def label_text(text: str) -> str:
    """Escape text for an HTML-like label, in which Graphviz would also expand backslash codes."""
    return escape(text).replace("\\", "\\\\") or " "


def _render(dot: str, file_format: str, **attributes: str) -> bytes:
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
