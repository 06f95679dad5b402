"""Verbs that ask what to believe."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

import beliefnet as bn
from beliefnet.cli import options as o
from beliefnet.cli.backups import keeping_the_earlier
from beliefnet.cli.verbs import Request, verb
from beliefnet.formats.case_output import write_csv
from beliefnet.model.display import Result
from beliefnet.model.network import Network
from beliefnet.model.states import named_present

verbs = typer.Typer()


@verb(
    verbs,
    "query sprinkler -e WetGrass=yes",
    "query asia tub lung --joint -e xray=yes",
    "query cloudy_sprinkler --do Sprinkler=yes",
    "query umbrella Rain -e Umbrella=,yes,yes,no --steps 10 -o rain.svg",
)
def query(
    request: Request,
    nodes: o.Nodes = None,
    joint: Annotated[bool, typer.Option("--joint", help="Show each combination of the nodes' states.")] = False,
    as_known_then: Annotated[
        bool, typer.Option("--as-known-then", help="Over time, use no later findings (filtering).")
    ] = False,
    output: o.Chart = None,
    do: o.Do = None,
    draws: o.Draws = None,
    seed: o.DrawSeed = 0,
) -> Result | None:
    """Show every node's belief (posterior), given the evidence."""
    if (as_known_then or output) and (joint or not request.network.slices):
        flag = "--as-known-then" if as_known_then else "--output"
        raise typer.BadParameter("it is for a network with time slices, and not for --joint.", param_hint=flag)
    if not joint:
        found: Any = bn.beliefs(request.network, nodes=nodes or None, **request.asked(do), **o.sampling(draws, seed))
        if as_known_then and not (found := found.filtered):
            raise typer.BadParameter("name a node of the time slices.", param_hint="--as-known-then")
        o.show(found, request.as_json, output)
        return None
    if not nodes:
        raise typer.BadParameter("name the nodes to show together.", param_hint="--joint")
    if draws is not None or seed:
        raise typer.BadParameter("it takes neither --draws nor --seed.", param_hint="--joint")
    return bn.joint(request.network, nodes, request.evidence, do=request.settings(do), engine=request.engine)


@verb(
    verbs,
    "explain sprinkler Sprinkler=yes -e WetGrass=yes -e Rain=yes",
    "explain oil_wildcatter Oil=soaking --against dry -e Seismic=closed",
)
def explain(
    request: Request,
    hypothesis: o.Hypothesis,
    against: Annotated[str | None, typer.Option(metavar="STATE", help="Weigh it against this state alone.")] = None,
    whole: Annotated[bool, typer.Option("--all", help="Show every finding, however many there are.")] = False,
    do: o.Do = None,
) -> Result | None:
    """Show how each finding moves the odds (weight of evidence)."""
    from beliefnet.present.views.ledger import ledger_document

    node, states = request.states(hypothesis)
    ledger = bn.explain(
        request.network, node, states, request.evidence, against=against, do=request.settings(do), engine=request.engine
    )
    if request.as_json:
        return ledger
    o.show_document(ledger_document(ledger, whole=whole))
    return None


@verb(
    verbs,
    "diagnose car_trouble -e WontStart=yes -e DimLights=yes",
    "diagnose hepar2 -f PBC=present -f Cirrhosis=compensate,decompensate -e jaundice=present",
    "diagnose child -f Disease -e Grunting=yes",
)
def diagnose(
    request: Request,
    faults: Annotated[
        list[str] | None,
        o.repeated(
            "-f",
            "--fault",
            metavar="NODE=STATES",
            help="Look for these faults, not the file's. NODE alone means each state, or of yes and no only yes.",
        ),
    ] = None,
    candidates: o.Candidates = None,
    costs: o.Costs = None,
    do: o.Do = None,
) -> Result:
    """Rank the faults, and the tests that best tell them apart."""
    network, named = request.network, dict[str, list[str]]()
    for text in faults or ():
        is_whole_node = "=" not in text or text in network
        node, states = (network[text].name, _fault_states(network, text)) if is_whole_node else request.states(text)
        named.setdefault(node, []).extend(states)
    return bn.diagnose(
        network,
        request.evidence,
        faults=named or None,
        costs=request.costs(costs),
        candidates=candidates or None,
        do=request.settings(do),
        engine=request.engine,
    )


def _fault_states(network: Network, name: str) -> Sequence[str]:
    """Return the faults that a node's name alone stands for: all its states, unless it is one fault, there or not."""
    node = network[name]
    if len(node.states) != 2:
        return node.states
    present = named_present(node.states)
    return network.faults.get(node.name) or ([present] if present else node.states)


@verb(verbs, "likeliest asia -e dysp=yes", "likeliest asia tub lung bronc -e xray=yes")
def likeliest(request: Request, nodes: o.Nodes = None, do: o.Do = None) -> Result:
    """Find the most probable explanation (MPE, or MAP of some nodes)."""
    return bn.most_probable(
        request.network, request.evidence, nodes=nodes or None, do=request.settings(do), engine=request.engine
    )


@verb(verbs, "sample asia -n 5 --seed 1", "sample asia -n 1000 -e dysp=yes -o cases.csv", without=("engine",))
def sample(
    request: Request,
    count: Annotated[int, typer.Option("-n", "--count", min=0, help="How many cases.")] = 10,
    seed: Annotated[int | None, typer.Option(min=0, help="The same seed gives the same cases.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Write .csv, .tsv or .xlsx.")] = None,
    do: o.Do = None,
) -> None:
    """Draw random cases, as CSV."""
    cases = bn.sample(request.network, count, request.evidence, seed=seed, do=request.settings(do))
    if output:
        with keeping_the_earlier(output):
            bn.write_cases(cases, output)
    if request.as_json:
        o.show_json(cases.to_dict(orient="records"))
    elif not output:
        write_csv([cases], sys.stdout.buffer)
