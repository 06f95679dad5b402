"""The command line: arguments in, one library call, one rendering out."""

import io
import sys
import warnings

import typer

from beliefnet.cli import deciding, doubting, judging, networks, options, reasoning, serving, tables, workshop
from beliefnet.model.errors import BeliefNetError
from beliefnet.present.document import printable

app = typer.Typer(
    help="Exact reasoning with Bayesian networks: beliefs, explanations and value of information.",
    epilog=options.examples(
        "examples", "explain sprinkler Sprinkler=yes -e WetGrass=yes -e Rain=yes", "voi oil_wildcatter"
    ),
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
for module in (reasoning, deciding, doubting, tables, judging, networks, serving):
    app.add_typer(module.verbs)
app.add_typer(workshop.verbs, name="workshop")


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # bars and arrows do not fit every system's default
        sys.stdout.reconfigure(encoding="utf-8")
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: typer.echo(printable(f"Note: {message}"), err=True)
        try:
            app(arguments, prog_name="beliefnet")
        except BeliefNetError as error:
            typer.echo(printable(f"Error: {error}"), err=True)
            sys.exit(1)
