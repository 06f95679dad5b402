"""One self-contained HTML page about a network and its evidence, for a reader who has no software."""

from collections.abc import Callable, Iterable
from typing import Any

from beliefnet.analysis.candidates import Costs
from beliefnet.analysis.decisions import decide
from beliefnet.analysis.ledger import explain
from beliefnet.analysis.robustness.sensitivity import sensitivity
from beliefnet.analysis.testing.plans import plan_tests
from beliefnet.analysis.value import value_of_information
from beliefnet.model.convert import NetworkLike, as_network
from beliefnet.model.display import as_html
from beliefnet.model.errors import QuestionError, TooLargeError
from beliefnet.model.findings import Evidence
from beliefnet.model.network import Network, reachable
from beliefnet.model.nodes import Chance
from beliefnet.present.drawing import draw
from beliefnet.present.html import escape
from beliefnet.present.pages import Page


def report(
    network: NetworkLike,
    evidence: Evidence | None = None,
    *,
    hypothesis: tuple[str, Any] | None = None,
    candidates: Iterable[str] | None = None,
    costs: Costs | None = None,
    budget: float | None = None,
    engine: str = "compiled",
) -> Page:
    """Gather the drawing, ledger, decision, ranking, plan and tornado. A part that has no answer says why.

    `hypothesis` is a node and a state; by default, the first unobserved node that bears on a utility.

    >>> import beliefnet as bn
    >>> "test Seismic" in bn.report(bn.load("oil_wildcatter")).html
    True
    """
    net = as_network(network)
    findings = net.findings(evidence)
    tests: dict[str, Any] = {
        "candidates": None if candidates is None else list(candidates),
        "costs": costs,
        "engine": engine,
    }
    hypothesis = hypothesis or natural_hypothesis(net, {finding.variable for finding in findings})
    deciding = bool(net.utilities and net.decisions)
    node, state = hypothesis or ("", None)
    target = None if deciding else node or None

    parts = [
        _part(
            "The network",
            "Arrows run from causes to effects. Bars are beliefs, given what is known.",
            lambda: draw(net, evidence, engine=engine),
        )
    ]
    if deciding:
        parts.append(
            _part(
                "What to do",
                "This is the best choice if nothing more is found out.",
                lambda: decide(net, evidence, engine=engine),
            )
        )
    if hypothesis:
        guide = "Each finding multiplies the odds by its ratio: how much likelier it is if the hypothesis is true."
        parts.append(
            _part("How the evidence moved the odds", guide, lambda: explain(net, node, state, evidence, engine=engine))
        )
    guide = "Each observation is valued on its own, by how much better things go on average once it is known."
    parts.append(
        _part("What to find out next", guide, lambda: value_of_information(net, evidence, target=target, **tests))
    )
    if costs or candidates or any(getattr(each, "cost", 0) for each in net.nodes):
        guide = "Each result decides what is worth testing next."
        parts.append(
            _part("A plan of tests", guide, lambda: plan_tests(net, evidence, budget=budget, target=target, **tests))
        )
    guide = "Each bar shows how far the answer would move if one number were different. Check the widest first."
    parts.append(
        _part("How much the numbers matter", guide, lambda: sensitivity(net, target, state, evidence, engine=engine))
    )

    known = f"Known: {'; '.join(map(str, findings))}." if findings else "Nothing has been observed yet."
    return Page.of(
        net.title or "Network report", f"<p>{escape(net.note)}</p><p><b>{escape(known)}</b></p>{''.join(parts)}"
    )


def _part(title: str, guide: str, answer: Callable[[], Any]) -> str:
    try:
        found = answer()
        content = as_html(found) or found._repr_html_()
    except (QuestionError, TooLargeError) as error:
        content = f"<p>Not available. {escape(str(error))}</p>"
    return f'<section><h2>{title}</h2><p class="guide">{guide}</p>{content}</section>'


def natural_hypothesis(network: Network, observed: Iterable[int] = ()) -> tuple[str, str] | None:
    """Return the first unobserved node that bears on a utility, or else the first cause, with its first state."""
    unfit = reachable(network.decisions, network.children).union(observed)
    for variable in (*(parent for utility in network.utilities for parent in network.parents[utility]), *network.order):
        if variable not in unfit and isinstance(node := network.nodes[variable], Chance):
            return node.name, node.states[0]
    return None
