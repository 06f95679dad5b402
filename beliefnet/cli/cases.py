"""Verbs that read a table of cases."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import beliefnet as bn
from beliefnet.analysis.cases import prediction
from beliefnet.analysis.cases.counts import counts_column
from beliefnet.analysis.progress import tracking
from beliefnet.cli import options as o
from beliefnet.cli.backups import keeping_the_earlier
from beliefnet.cli.over_time import Steps, with_steps
from beliefnet.formats.case_output import write_csv
from beliefnet.formats.case_tables import case_chunks
from beliefnet.model.errors import QuestionError
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.odds import read_number
from beliefnet.present.fit_summary import what_was_learnt
from beliefnet.present.results import document_of

if TYPE_CHECKING:
    import pandas as pd

verbs = typer.Typer()

Cases = Annotated[
    Path, typer.Argument(metavar="CASES", help="A .csv, .tsv, .cas or .xlsx file with a column for each node seen.")
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="Which sheet of a workbook to read.")]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="A text file's encoding, such as cp1251. [default: told from it]")
]
Counts = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="How many cases each row stands for. [default: NumCases, or 1]")
]


@verbs.command(
    epilog=o.examples(
        "sample sprinkler -n 100 -o cases.csv", "predict sprinkler cases.csv -t Rain --hide-targets -o out.xlsx"
    )
)
def predict(
    source: o.Source,
    cases: Cases,
    targets: Annotated[
        list[str] | None, o.repeated("-t", "--target", metavar="NODE", help="Add beliefs in this node.")
    ] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Write .csv, .tsv or .xlsx.")] = None,
    hide_targets: Annotated[bool, typer.Option("--hide-targets", help="Ignore the targets' own columns.")] = False,
    log_probability: Annotated[bool, typer.Option("--log-probability", help="Add log P(case).")] = False,
    decision: Annotated[bool, typer.Option("--decision", help="Add the best option.")] = False,
    next_observation: Annotated[bool, typer.Option("--next-observation", help="Add what to observe next.")] = False,
    candidates: o.Candidates = None,
    costs: o.Costs = None,
    limited: o.Limited = False,
    risk: o.Risk = None,
    do: o.Do = None,
    steps: Steps = None,
    values: o.Set = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    engine: o.Engine = "compiled",
    _limit: o.MemoryLimit = o.GIGABYTES,
) -> None:
    """Add beliefs or advice to each row of a table."""
    network = with_steps(o.load(source, values), steps)

    def answered() -> Iterator["pd.DataFrame"]:
        done = impossible = 0
        rows = "cases"
        with tracking(True, None) as report:
            for chunk in case_chunks(cases, network, sheet=sheet, encoding=encoding):
                found = bn.predict(
                    network,
                    chunk,
                    targets or (),
                    hide_targets=hide_targets,
                    log_probability=log_probability,
                    decision=decision,
                    next_observation=candidates or next_observation,
                    flag_impossible=True,
                    memory=o.memory(limited),
                    risk=o.read_risk(risk),
                    costs=o.read_costs(network, costs),
                    do=o.read_settings(network, do),
                    progress=lambda count, _, before=done: report(before + count),  # type: ignore[misc]
                    engine=engine,
                )
                done, impossible = done + len(chunk), impossible + int(found["impossible"].sum())
                rows = rows if counts_column(chunk, network=network) is None else "rows"
                yield prediction.beside(chunk, found)
        if impossible:
            typer.echo(f"Note: {impossible:,} of {done:,} {rows} are impossible, and are flagged so.", err=True)

    if output:
        with keeping_the_earlier(output):
            bn.write_cases(answered(), output)
    else:
        write_csv(answered(), sys.stdout.buffer)


@verbs.command(
    epilog=o.examples(
        "sample asia -n 1000 -o cases.csv",
        "fit asia cases.csv --prior-strength 10 -o updated.toml",
        "fit 'smoke -> bronc -> dysp' cases.csv --held-out -o new.toml",
    )
)
def fit(
    source: Annotated[
        str, typer.Argument(metavar="NETWORK", help="A network file, an example, or arcs such as 'A -> B, C -> B'.")
    ],
    cases: Cases,
    output: Annotated[Path, typer.Option("-o", "--output", help="The network file to write.")],
    prior_strength: Annotated[
        float | None,
        typer.Option(help="How many cases each present row counts as. [default: its sample size, or 50; 1 if uniform]"),
    ] = None,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="Start from uniform rows.")] = False,
    nodes: Annotated[
        list[str] | None, o.repeated("--node", metavar="NODE", help="Learn only these nodes' tables.")
    ] = None,
    intervals: Annotated[
        list[str] | None,
        o.repeated("--intervals", metavar="[NODE=]N", help="With arcs, how many to cut numbers into. [default: 5]"),
    ] = None,
    cuts: Annotated[
        list[str] | None, o.repeated("--cut", metavar="NODE=VALUE", help="With arcs, cut a column here.")
    ] = None,
    held_out: Annotated[bool, typer.Option("--held-out", help="Score it by 5-fold cross-validation.")] = False,
    target: Annotated[
        str | None, typer.Option("-t", "--target", metavar="NODE", help="Give the held-out score of this node.")
    ] = None,
    counts: Counts = None,
    sequence: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="With a row for each step, what tells the sequences apart.")
    ] = None,
    values: o.Set = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    _limit: o.MemoryLimit = o.GIGABYTES,
) -> None:
    """Learn or update a network's tables (CPTs) from cases, or from arcs and cases."""
    from beliefnet.analysis.learning.arcs import network_to_fit, parents_in
    from beliefnet.workspace.case_sources import CaseSource

    arcs = None if os.path.exists(source) else parents_in(source)  # noqa: PTH110 (Path raises on long text)
    if arcs and values:
        raise QuestionError("Arcs have no parameters for --set.")
    given = arcs or o.load(source, values)
    table = bn.read_cases(cases, given, sheet=sheet, encoding=encoding)
    network = network_to_fit(
        given if isinstance(given, Network) else source, table, counts, _read_intervals(intervals), _read_cuts(cuts)
    )
    options: dict[str, Any] = {
        "counts": counts,
        "sequence": sequence,
        "prior_strength": prior_strength,
        "from_scratch": from_scratch,
        "nodes": nodes or None,
    }
    fitted = bn.fit(network, table, **options)
    score = document_of(bn.held_out_score(network, table, target, **options)) if held_out or target else []
    learnt_from, afresh = CaseSource(cases.name, network, table, counts, sequence), from_scratch or prior_strength == 0
    if not afresh and (repeated := learnt_from.repeated_in(fitted)):
        typer.echo(
            f"Note: These cases were already in the numbers of {listing(repeated)}, and now count twice.", err=True
        )
    with keeping_the_earlier(output):
        bn.save(learnt_from.noted_on(fitted, afresh=afresh), output)
    by_default = prior_strength is None and not from_scratch
    learned, *details = what_was_learnt(
        network, fitted, table, counts, by_default=by_default, sequence=sequence, from_arcs=bool(arcs)
    )
    o.show_document([f"{learned} and wrote {output}", *details, *score])


def _read_intervals(texts: list[str] | None) -> int | dict[str, int] | None:
    named: dict[str, int] = {}
    for text in texts or ():
        name, _, number = map(str.strip, text.rpartition("="))
        if not number.isdecimal():
            raise QuestionError(f"Write --intervals like 4 or Age=4, not '{text}'.")
        if name in named:
            raise QuestionError(f"--intervals is given twice{f' for {name}' if name else ''}: keep one.")
        named[name] = int(number)
    if "" in named and len(named) > 1:
        raise QuestionError("Give --intervals either one number for all columns, or one for each named column.")
    return named.get("", named or None)


def _read_cuts(texts: list[str] | None) -> dict[str, list[float]]:
    cuts: dict[str, list[float]] = {}
    for text in texts or ():
        ((name, value),) = o.read_pairs([text], "Age=40").items()
        cuts.setdefault(name, []).append(read_number(value))
    return {name: sorted(own) for name, own in cuts.items()}
