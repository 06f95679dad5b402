"""Results as sentences, tables and drawings, for the command line, notebooks and the app.

Importing this package gives results and networks their printed and notebook forms.
"""

from beliefnet.model.display import Result, as_html, as_text
from beliefnet.model.network import Network
from beliefnet.present import sentences, views  # noqa: F401 (they register themselves)
from beliefnet.present.document import view
from beliefnet.present.drawing import draw
from beliefnet.present.html import render_html
from beliefnet.present.text import render_text

MOST_NODES_IN_NOTEBOOK = 150


@as_text.register
def _(result: Result) -> str:
    return render_text(view(result))


@as_html.register
def _(result: Result) -> str:
    return render_html(view(result))


@as_html.register
def _(network: Network) -> str | None:
    return draw(network)._repr_html_() if len(network) <= MOST_NODES_IN_NOTEBOOK else None
