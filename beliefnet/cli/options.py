"""The arguments that several verbs share, and how they are read."""

import json
import re
import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import beliefnet as bn
from beliefnet.cli.backups import keeping_the_earlier
from beliefnet.cli.over_time import read_column
from beliefnet.inference.limits import DEFAULT_GIGABYTES, set_memory_limit
from beliefnet.model.display import Result
from beliefnet.model.errors import BeliefNetError, EvidenceError, QuestionError, UnknownNameError, attempt
from beliefnet.model.findings import Likelihood, RuledOut, SetBelief
from beliefnet.model.names import fold
from beliefnet.model.network import Network
from beliefnet.model.odds import read_number, read_probability
from beliefnet.present.document import Document
from beliefnet.present.results import document_of
from beliefnet.present.text import render_text


def _limit_memory(gigabytes: float) -> float:
    set_memory_limit(gigabytes)
    return gigabytes


def repeated(*flags: str, metavar: str, help: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, show_default=False)


Source = Annotated[str, typer.Argument(metavar="NETWORK", help="A network file, or the name of an example.")]
Findings = Annotated[
    list[str] | None,
    repeated(
        "-e",
        "--evidence",
        metavar="FINDING",
        help="Rain=yes (seen), Oil!=dry (ruled out), or soft evidence: Rain~4:1 (likelihood) or Rain:=70% "
        "(set belief). Numbers: Depth=6.5, 'Depth>6' or 'Depth=5 to 6'. "
        "Over time, Rain[2]=yes or, from step 0, Rain=no,,yes. Repeat it.",
    ),
]
Scenario = Annotated[
    str | None, typer.Option("--scenario", metavar="NAME", help="Start from evidence saved in the file.")
]
Do = Annotated[
    list[str] | None,
    repeated(
        "--do", metavar="NODE=STATE", help="Intervene: set a node to a state or number, cutting it from its causes."
    ),
]
Set = Annotated[
    list[str] | None,
    repeated("--set", metavar="NAME=VALUE", help="Give a parameter another value: a number, formula or distribution."),
]
Draws = Annotated[int | None, typer.Option(metavar="N", help="Of uncertain parameters. More leave less error.")]
DrawSeed = Annotated[int, typer.Option("--seed", metavar="N", help="The same seed gives the same draws.")]
Chart = Annotated[Path | None, typer.Option("-o", "--output", help="Also draw a chart: .svg or .png.")]
Engine = Annotated[str, typer.Option("--engine", metavar="compiled|pgmpy", help="Which exact engine to use.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MemoryLimit = Annotated[
    float,
    typer.Option("--memory-limit", metavar="GB", help="Refuse work that needs more.", callback=_limit_memory),
]
GIGABYTES = DEFAULT_GIGABYTES
Nodes = Annotated[list[str] | None, typer.Argument(metavar="[NODE]...", help="Only these nodes.", show_default=False)]
Hypothesis = Annotated[str, typer.Argument(metavar="NODE=STATE", help="The hypothesis.")]
Target = Annotated[str | None, typer.Option("-t", "--target", metavar="NODE", help="Measure bits about this node.")]
Candidates = Annotated[
    list[str] | None, repeated("-c", "--candidate", metavar="NODE", help="Consider only these nodes.")
]
NodesOrParameters = Annotated[
    list[str] | None, repeated("-c", "--candidate", metavar="NAME", help="Consider only these nodes or parameters.")
]
Costs = Annotated[list[str] | None, repeated("--cost", metavar="NODE=COST", help="Add a test, or change its cost.")]
Exercises = Annotated[
    Path | None,
    typer.Option("--exercises", metavar="FOLDER", envvar="BELIEFNET_EXERCISES", help="Add your own exercises."),
]
Seed = Annotated[int | None, typer.Option(help="Vary the exercises' numbers. The same seed gives the same ones.")]
Budget = Annotated[float | None, typer.Option(help="The most that may be spent on tests.")]
Before = Annotated[str | None, typer.Option(metavar="DECISION", help="Observe before this decision, not the first.")]
Limited = Annotated[
    bool, typer.Option("--limited-memory", help="Each decision knows only what it observes, not what earlier ones did.")
]
Risk = Annotated[
    str | None,
    typer.Option(
        "--risk", metavar="ATTITUDE", help="A risk tolerance, or points of a utility curve such as 0=0,40=0.6,100=1."
    ),
]


def examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  beliefnet {line}" for line in lines)


def read_pairs(texts: Iterable[str] | None, example: str) -> dict[str, str]:
    """Read settings such as NAME=VALUE, split at the first equals sign."""
    pairs: dict[str, str] = {}
    for text in texts or ():
        name, _, value = map(str.strip, text.partition("="))
        if not (name and value):
            raise QuestionError(f"'{text}' needs a name, an equals sign and a value. Write it like {example}.")
        if name in pairs:
            raise QuestionError(f"{name} is given twice: keep one.")
        pairs[name] = value
    return pairs


def load(source: str, values: list[str] | None, encoding: str | None = None) -> Network:
    """Open a network, and give its parameters the values of --set."""
    network = bn.load(source, encoding=encoding)
    if values and not network.parameters:
        raise QuestionError(f"{source} has no parameters for --set. To give a node's state, use -e or --do.")
    return network.at(read_pairs(values, "wtp=30000")) if values else network


def sampling(draws: int | None, seed: int) -> dict[str, Any]:
    """Return the keywords for drawing, which leave each analysis its own usual number of draws."""
    return {"seed": seed} if draws is None else {"draws": draws, "seed": seed}


def split_setting(network: Network, text: str, signs: Iterable[str] = ("=",)) -> tuple[str, str, str]:
    """Split at the first sign that follows a node's name, since names and states may hold signs too."""
    errors = []
    for sign in re.finditer("|".join(map(re.escape, signs)), text):
        try:
            return network.index.match(text[: sign.start()]), sign[0], text[sign.end() :]
        except UnknownNameError as error:
            errors.append(error)
    raise errors[0] if errors else QuestionError(f"'{text}' lacks an equals sign. Write it like Rain=yes.")


def split_finding(network: Network, text: str, signs: Iterable[str] = ("=",)) -> tuple[str, str, str]:
    """Also read a bound, so that Depth>6 is Depth=>6. A node with such a sign in its name comes first."""
    found = attempt(partial(split_setting, network, text, signs))
    if not isinstance(found, BeliefNetError):
        return found
    if not re.match("[^=~]*[<>≤≥]", text):
        raise found
    node, sign, rest = split_setting(network, text, "<>≤≥")
    return node, "=", sign + rest


def split_states(network: Network, node: str, text: str) -> list[str]:
    """Split at commas, unless the whole is a state."""
    return [text] if fold(text) in map(fold, network[node].states) else text.split(",")


def read_settings(network: Network, texts: Iterable[str] | None) -> dict[str, Any]:
    evidence: dict[str, Any] = {}
    columns = ((text, read_column(network, text)) for text in texts or ())
    for text in (each for typed, own in columns for each in ([typed] if own is None else map("=".join, own.items()))):
        node, sign, given = split_finding(network, text, ("!=", ":=", "~", "="))
        if node in evidence:
            raise EvidenceError(f"There are two findings on {node}: keep one.")
        if sign == "!=":
            evidence[node] = RuledOut(split_states(network, node, given))
        elif sign == "~":
            evidence[node] = Likelihood(given)
        elif sign == ":=":
            evidence[node] = _read_set_belief(network, node, given)
        else:
            evidence[node] = given
    return evidence


def _read_set_belief(network: Network, node: str, text: str) -> SetBelief:
    """A comma may stand between the states' shares, or before decimals."""
    whole, by_state = SetBelief(text), SetBelief(text.split(","))
    if "," not in text:
        return whole
    decimal, shares = (attempt(partial(network.findings, {node: each})) for each in (whole, by_state))
    is_one_number = len(network[node].states) == 2 and isinstance(attempt(partial(read_probability, text)), float)
    if isinstance(decimal, BeliefNetError) and not is_one_number:
        return by_state
    if not isinstance(shares, BeliefNetError) and (
        isinstance(decimal, BeliefNetError) or shares[0].typed != decimal[0].typed
    ):
        raise EvidenceError(
            f"{node}:={text} could be one number with a decimal comma, or a share for each state. "
            f"Write {text.replace(',', '.')} or {text.replace(',', ':')}."
        )
    return whole


def read_costs(network: Network, texts: list[str] | None) -> dict[str, Any] | None:
    def split(text: str) -> tuple[str, str]:
        name, _, cost = text.rpartition("=")
        if network.timeline and network.timeline.is_template_name(name):  # for every step
            return name, cost
        return split_setting(network, text)[::2]

    return dict(map(split, texts)) if texts else None


def memory(limited: bool) -> Literal["perfect", "limited"]:
    return "limited" if limited else "perfect"


def read_risk(text: str | None) -> "bn.Exponential | dict[float, float] | None":
    if text is None:
        return None
    if "=" not in text:
        return bn.Exponential(read_number(text))
    points = (point.partition("=") for point in text.split(","))
    return {read_number(money): read_number(utility) for money, _, utility in points}


def show(result: Result, as_json: bool, chart_file: Path | None = None) -> None:
    """The chart comes last, so that a file which cannot be written does not cost the answer."""
    if as_json:
        show_json(result.to_dict())
    else:
        show_document(document_of(result))
    if chart_file:
        with keeping_the_earlier(chart_file):
            bn.chart(result).save(chart_file)


def show_json(data: Any) -> None:
    typer.echo(json.dumps(data, indent=2, allow_nan=False))


def show_document(document: Document) -> None:
    typer.echo(render_text(document, min(100, shutil.get_terminal_size((100, 24)).columns)))
