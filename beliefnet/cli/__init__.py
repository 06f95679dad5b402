"""The command line: arguments in, one library call, one rendering out."""

import importlib
import io
import sys
import warnings

import typer

from beliefnet.cli import options
from beliefnet.model.errors import BeliefNetError
from beliefnet.present.document import printable

VERB_MODULES = ("deciding", "reasoning", "doubting", "tables", "judging", "networks", "workshop", "serving")


def application(verb: str | None = None) -> typer.Typer:
    """Return the whole command line or, since that is quicker to start, only as much as has this verb."""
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
    for name in VERB_MODULES:
        app.add_typer(verbs := importlib.import_module(f"beliefnet.cli.{name}").verbs)
        if verb in (command.name or command.callback.__name__ for command in verbs.registered_commands):
            break
    return app


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # bars and arrows do not fit every system's default
        sys.stdout.reconfigure(encoding="utf-8")
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: typer.echo(printable(f"Note: {message}"), err=True)
        try:
            application(next(iter(sys.argv[1:] if arguments is None else arguments), None))(
                arguments, prog_name="beliefnet"
            )
        except BeliefNetError as error:
            typer.echo(printable(f"Error: {error}"), err=True)
            sys.exit(1)
