"""Results as sentences, tables and drawings, for the command line, notebooks and the app.

Importing this package gives results and networks their printed and notebook forms.
"""

from beliefnet.analysis.testing.plans import Plan
from beliefnet.model.display import Result, as_html, as_text
from beliefnet.model.network import Network
from beliefnet.present import sentences, views  # noqa: F401 (they register themselves)
from beliefnet.present.document import view
from beliefnet.present.drawing import draw
from beliefnet.present.html import render_html
from beliefnet.present.pictures import Picture
from beliefnet.present.plan_drawing import draw_plan
from beliefnet.present.text import render_text

MOST_NODES_IN_NOTEBOOK = 150


@as_text.register
def _(result: Result) -> str:
    return render_text(view(result))


@as_html.register
def _(result: Result) -> str:
    return render_html(view(result))


@as_html.register
def _(plan: Plan) -> str:
    small = sum(1 for _ in plan.walk()) <= MOST_NODES_IN_NOTEBOOK
    return render_html(view(plan)) + (draw_plan(plan)._repr_html_() if small else "")


@as_html.register
def _(network: Network) -> str | None:
    return draw(network)._repr_html_() if len(network) <= MOST_NODES_IN_NOTEBOOK else None


def chart(result: Result) -> Picture:
    """Chart a distribution, a pool, a classical model, a scorecard, a threshold or a decision curve."""
    from beliefnet.present.charts import chart_of

    return chart_of(result)
