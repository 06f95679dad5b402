"""The arguments that several verbs share, and how they are read."""

import json
import re
import shutil
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from beliefnet.formats.files import load
from beliefnet.inference.limits import DEFAULT_GIGABYTES, set_memory_limit
from beliefnet.model.display import Result
from beliefnet.model.errors import EvidenceError, QuestionError, UnknownNameError
from beliefnet.model.findings import Likelihood, RuledOut, SetBelief
from beliefnet.model.names import Names
from beliefnet.model.network import Network
from beliefnet.present.document import Document, view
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
        help="Rain=yes (seen), Oil!=dry (ruled out), Rain~4:1 (likelihood) or Rain:=70% (set belief). Repeat it.",
    ),
]
Scenario = Annotated[
    str | None, typer.Option("--scenario", metavar="NAME", help="Start from evidence saved in the file.")
]
Do = Annotated[
    list[str] | None,
    repeated("--do", metavar="NODE=STATE", help="Intervene: set a node, cutting it from its causes."),
]
Engine = Annotated[str, typer.Option("--engine", metavar="compiled|pgmpy", help="Which exact engine to use.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
MemoryLimit = Annotated[
    float,
    typer.Option("--memory-limit", metavar="GB", help="Refuse work that needs more.", callback=_limit_memory),
]
GIGABYTES = DEFAULT_GIGABYTES


def examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  beliefnet {line}" for line in lines)


def split_setting(network: Network, text: str, signs: Iterable[str] = ("=",)) -> tuple[str, str, str]:
    """Split at the first sign that follows a node's name, since names and states may hold signs too."""
    errors = []
    for sign in re.finditer("|".join(map(re.escape, signs)), text):
        try:
            return network.index.match(text[: sign.start()]), sign[0], text[sign.end() :]
        except UnknownNameError as error:
            errors.append(error)
    raise errors[0] if errors else QuestionError(f"'{text}' lacks an equals sign. Write it like Rain=yes.")


def read_settings(network: Network, texts: Iterable[str] | None) -> dict[str, Any]:
    evidence: dict[str, Any] = {}
    for text in texts or ():
        node, sign, given = split_setting(network, text, ("!=", ":=", "~", "="))
        if node in evidence:
            raise EvidenceError(f"There are two findings on {node}: keep one.")
        if sign == "!=":
            evidence[node] = RuledOut(given if given in network[node].states else given.split(","))
        elif sign == "~":
            evidence[node] = Likelihood(given)
        elif sign == ":=":
            shares = given.split(",")
            one_number = len(shares) == 1 or (len(shares) == 2 and re.fullmatch(r"0,\d+|\d+,\d+%", given))
            evidence[node] = SetBelief(given if one_number else shares)
        else:
            evidence[node] = given
    return evidence


def open_case(source: str, findings: list[str] | None, scenario: str | None) -> tuple[Network, dict[str, Any]]:
    """Load the network, and lay the typed findings over the scenario's."""
    network = load(source)
    saved = {} if scenario is None else network.scenarios[Names(list(network.scenarios), "a scenario").match(scenario)]
    return network, {**saved, **read_settings(network, findings)}


def read_costs(network: Network, texts: Iterable[str] | None) -> dict[str, Any]:
    return {node: cost for node, _, cost in (split_setting(network, text) for text in texts or ())}


def show(result: Result, as_json: bool) -> None:
    if as_json:
        show_json(result.to_dict())
    else:
        show_document(view(result))


def show_json(data: Any) -> None:
    typer.echo(json.dumps(data, indent=2, allow_nan=False))


def show_document(document: Document) -> None:
    typer.echo(render_text(document, min(100, shutil.get_terminal_size((100, 24)).columns)))
