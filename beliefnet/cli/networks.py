"""Verbs about a network itself."""

from pathlib import Path
from typing import Annotated

import typer

from beliefnet.analysis import overview
from beliefnet.cli import options as o
from beliefnet.formats.examples import bnlearn_files, example_files
from beliefnet.formats.files import load
from beliefnet.model.names import Names
from beliefnet.present import drawing
from beliefnet.present.document import Table

verbs = typer.Typer()


@verbs.command(epilog=o.examples("check asia", "check munin --json"))
def check(source: o.Source, as_json: o.Json = False, _limit: o.MemoryLimit = o.GIGABYTES) -> None:
    """Check a network, and show what inference on it will cost."""
    o.show(overview.check(load(source)), as_json)


@verbs.command(epilog=o.examples("draw sprinkler -e WetGrass=yes -o lawn.svg", "draw asia -o asia.png"))
def draw(
    source: o.Source,
    output: Annotated[Path, typer.Option("-o", "--output", help="The file to write: .svg, .png or .dot.")],
    findings: o.Findings = None,
    scenario: o.Scenario = None,
    do: o.Do = None,
    engine: o.Engine = "compiled",
    _limit: o.MemoryLimit = o.GIGABYTES,
) -> None:
    """Draw a network with beliefs on its nodes."""
    network, evidence = o.open_case(source, findings, scenario)
    drawing.draw(network, evidence, do=o.read_settings(network, do), engine=engine).save(output)
    o.show_document([f"Wrote {output}"])


@verbs.command(epilog=o.examples("examples", "examples sprinkler"))
def examples(
    name: Annotated[str | None, typer.Argument(help="Print this example's file, to start your own from.")] = None,
    as_json: o.Json = False,
) -> None:
    """List the example networks, or print one."""
    files = example_files()
    if name:
        typer.echo(files[Names(list(files), "an example").match(name)].read_text(encoding="utf-8"), nl=False)
        return
    networks = {example: load(path) for example, path in files.items()}
    if as_json:
        o.show_json(
            [{"name": n, "title": net.title, "note": net.note, "nodes": len(net)} for n, net in networks.items()]
        )
        return
    rows = [[example, str(len(net)), net.title] for example, net in networks.items()]
    others = ", ".join(sorted(bnlearn_files().keys() - files.keys()))
    o.show_document(
        [
            Table(["Example", "Nodes", "Title"], "<><", rows),
            f"From the bnlearn repository, by way of pgmpy: {others}.",
        ]
    )
