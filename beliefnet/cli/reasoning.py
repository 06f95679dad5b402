"""Verbs that ask what to believe."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from beliefnet.analysis import assignments, beliefs, ledger
from beliefnet.cli import options as o
from beliefnet.formats.case_tables import write_csv
from beliefnet.formats.files import replacing

verbs = typer.Typer()
Nodes = Annotated[list[str] | None, typer.Argument(metavar="[NODE]...", help="Only these nodes.", show_default=False)]


@verbs.command(
    epilog=o.examples(
        "query sprinkler -e WetGrass=yes",
        "query asia tub lung --joint -e xray=yes",
        "query cloudy_sprinkler --do Sprinkler=yes",
    )
)
def query(
    source: o.Source,
    nodes: Nodes = None,
    findings: o.Findings = None,
    joint: Annotated[bool, typer.Option("--joint", help="Show each combination of the nodes' states.")] = False,
    scenario: o.Scenario = None,
    do: o.Do = None,
    engine: o.Engine = "compiled",
    as_json: o.Json = False,
    _limit: o.MemoryLimit = o.GIGABYTES,
) -> None:
    """Show the belief in every node, given the evidence."""
    network, evidence = o.open_case(source, findings, scenario)
    done = o.read_settings(network, do)
    if joint and not nodes:
        raise typer.BadParameter("name the nodes to show together.", param_hint="--joint")
    if joint:
        o.show(assignments.joint(network, nodes or (), evidence, do=done, engine=engine), as_json)
    else:
        o.show(beliefs.beliefs(network, evidence, nodes=nodes or None, do=done, engine=engine), as_json)


@verbs.command(
    epilog=o.examples(
        "explain sprinkler Sprinkler=yes -e WetGrass=yes -e Rain=yes",
        "explain oil_wildcatter Oil=soaking --against dry -e Seismic=closed",
    )
)
def explain(
    source: o.Source,
    hypothesis: Annotated[str, typer.Argument(metavar="NODE=STATE", help="The hypothesis.")],
    findings: o.Findings = None,
    against: Annotated[str | None, typer.Option(metavar="STATE", help="Weigh it against this state alone.")] = None,
    scenario: o.Scenario = None,
    do: o.Do = None,
    engine: o.Engine = "compiled",
    as_json: o.Json = False,
    _limit: o.MemoryLimit = o.GIGABYTES,
) -> None:
    """Show how each finding, in turn, moves the odds of a hypothesis."""
    network, evidence = o.open_case(source, findings, scenario)
    node, _, state = o.split_setting(network, hypothesis)
    done = o.read_settings(network, do)
    o.show(ledger.explain(network, node, state, evidence, against=against, do=done, engine=engine), as_json)


@verbs.command(epilog=o.examples("likeliest asia -e dysp=yes", "likeliest asia tub lung bronc -e xray=yes"))
def likeliest(
    source: o.Source,
    nodes: Nodes = None,
    findings: o.Findings = None,
    scenario: o.Scenario = None,
    do: o.Do = None,
    engine: o.Engine = "compiled",
    as_json: o.Json = False,
    _limit: o.MemoryLimit = o.GIGABYTES,
) -> None:
    """Find the most probable explanation of the evidence."""
    network, evidence = o.open_case(source, findings, scenario)
    done = o.read_settings(network, do)
    o.show(assignments.most_probable(network, evidence, nodes=nodes or None, do=done, engine=engine), as_json)


@verbs.command(epilog=o.examples("sample asia -n 5 --seed 1", "sample asia -n 1000 -e dysp=yes -o cases.csv"))
def sample(
    source: o.Source,
    count: Annotated[int, typer.Option("-n", "--count", min=0, help="How many cases.")] = 10,
    seed: Annotated[int | None, typer.Option(min=0, help="The same seed gives the same cases.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Write a CSV file.")] = None,
    findings: o.Findings = None,
    scenario: o.Scenario = None,
    do: o.Do = None,
    as_json: o.Json = False,
    _limit: o.MemoryLimit = o.GIGABYTES,
) -> None:
    """Draw random cases, as CSV."""
    network, evidence = o.open_case(source, findings, scenario)
    cases = assignments.sample(network, count, evidence, seed=seed, do=o.read_settings(network, do))
    if as_json:
        o.show_json(cases.to_dict(orient="records"))
    elif output:
        with replacing(output) as stream:
            write_csv(cases, stream)
    else:
        write_csv(cases, sys.stdout.buffer)
