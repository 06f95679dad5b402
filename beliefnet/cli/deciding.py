"""Verbs that ask what to do, and what to find out first."""

from typing import Annotated

import typer

from beliefnet.analysis import decisions, value
from beliefnet.analysis.risk import Exponential
from beliefnet.cli import options as o

verbs = typer.Typer()

Target = Annotated[str | None, typer.Option("-t", "--target", metavar="NODE", help="Measure bits about this node.")]
Candidates = Annotated[
    list[str] | None, o.repeated("-c", "--candidate", metavar="NODE", help="Consider only these nodes.")
]
Costs = Annotated[list[str] | None, o.repeated("--cost", metavar="NODE=COST", help="The cost of observing a node.")]
Before = Annotated[str | None, typer.Option(metavar="DECISION", help="Observe before this decision, not the first.")]
Limited = Annotated[
    bool,
    typer.Option("--limited-memory", help="Each decision knows only what it observes, not what earlier ones did."),
]
Tolerance = Annotated[
    float | None,
    typer.Option("--risk-tolerance", metavar="AMOUNT", help="Be risk averse, with exponential utility."),
]


def _risk(tolerance: float | None) -> Exponential | None:
    return None if tolerance is None else Exponential(tolerance)


@verbs.command(
    epilog=o.examples("decide oil_wildcatter -e Seismic=open", "decide monty_hall", "decide party --risk-tolerance 72")
)
def decide(
    source: o.Source,
    findings: o.Findings = None,
    limited: Limited = False,
    tolerance: Tolerance = None,
    scenario: o.Scenario = None,
    do: o.Do = None,
    engine: o.Engine = "compiled",
    as_json: o.Json = False,
    _limit: o.MemoryLimit = o.GIGABYTES,
) -> None:
    """Find the options of greatest expected utility."""
    network, evidence = o.open_case(source, findings, scenario)
    advice = decisions.decide(
        network,
        evidence,
        memory="limited" if limited else "perfect",
        risk=_risk(tolerance),
        do=o.read_settings(network, do),
        engine=engine,
    )
    o.show(advice, as_json)


@verbs.command(
    epilog=o.examples(
        "voi oil_wildcatter",
        "voi asia_treatment -e asia=yes -e dysp=yes -c xray -c ct --cost ct=2",
        "voi alarm --target HYPOVOLEMIA -e BP=LOW",
    )
)
def voi(
    source: o.Source,
    findings: o.Findings = None,
    target: Target = None,
    candidates: Candidates = None,
    costs: Costs = None,
    before: Before = None,
    limited: Limited = False,
    tolerance: Tolerance = None,
    scenario: o.Scenario = None,
    do: o.Do = None,
    engine: o.Engine = "compiled",
    as_json: o.Json = False,
    _limit: o.MemoryLimit = o.GIGABYTES,
) -> None:
    """Rank what to observe next, by its value of information."""
    network, evidence = o.open_case(source, findings, scenario)
    ranking = value.value_of_information(
        network,
        evidence,
        target=target,
        candidates=candidates or None,
        costs=o.read_costs(network, costs),
        before=before,
        memory="limited" if limited else "perfect",
        risk=_risk(tolerance),
        do=o.read_settings(network, do),
        engine=engine,
    )
    o.show(ranking, as_json)
