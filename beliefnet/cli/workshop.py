"""The verbs of the workshop."""

import itertools
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from beliefnet.cli import hosting
from beliefnet.cli import options as o
from beliefnet.cli.backups import keeping_the_earlier
from beliefnet.cli.terminal import Terminal
from beliefnet.formats.files import expanded, naming_file, replacing, save
from beliefnet.formats.text import decode
from beliefnet.model.errors import ConversionWarning, FileError
from beliefnet.present.document import Table
from beliefnet.present.html import render_html
from beliefnet.present.html_page import Page
from beliefnet.present.results import document_of
from beliefnet.workshop import Exercise, calibration, hand_ins, worksheet
from beliefnet.workshop.answers import Answers
from beliefnet.workshop.exercise_files import exercise_paths, readable_exercises
from beliefnet.workshop.exercise_flow import run_exercise
from beliefnet.workshop.own_belief import own_belief

verbs = typer.Typer(
    name="workshop",
    no_args_is_help=True,
    help="Exercises in which you guess first, and then see the working.",
    epilog=o.examples("workshop list", "workshop sheet -o sheet.html"),
)
Chosen = Annotated[
    list[str] | None, typer.Argument(metavar="[EXERCISE]...", help="Names, numbers or files. [default: all]")
]
Progress = Annotated[Path, typer.Option("--progress", metavar="FILE", help="Where your answers are kept.")]
PROGRESS = Path("my_answers.json")


class _Resuming(Terminal):
    """Asks only the questions that have no guess yet, wherever in the exercise they are."""

    def __init__(self, guesses: dict[int, str], keep: Callable[[dict[int, str]], None]) -> None:
        super().__init__()
        self._guesses, self._keep_guesses, self._index = dict(guesses), keep, 0
        self._recall()

    def _recall(self) -> None:
        self._earlier = [self._guesses[self._index]] if self._index in self._guesses else []

    def _accept(self, typed: str) -> None:
        if self._guesses.get(self._index) != typed:
            self._guesses[self._index] = typed
            self._keep_guesses(self._guesses)
        self._index += 1
        self._recall()


def _content(path: Path) -> bytes:
    with naming_file(path):
        return expanded(path).read_bytes()


def _answers(path: Path) -> Answers:
    with naming_file(path):
        is_new = not expanded(path).exists()
    return Answers() if is_new else Answers.from_bytes(_content(path), str(path))


def _keep(answers: Answers, path: Path) -> None:
    with replacing(path) as stream:
        stream.write(answers.to_bytes())


def _exercises(chosen: list[str] | None, seed: int | None, folder: Path | None) -> list[Exercise]:
    exercise_paths(folder)  # a mistyped folder is an error, though an unfinished file in it is not
    found, left_out = readable_exercises(chosen or (), seed=seed, folder=folder)
    for message in left_out:
        warnings.warn(message, ConversionWarning, stacklevel=2)
    return found


verbs.command(epilog=hosting.EXAMPLES)(hosting.host)


@verbs.command("list", epilog=o.examples("workshop list"))
def list_exercises(folder: o.Exercises = None, as_json: o.Json = False) -> None:
    """List the exercises, in their order."""
    found = _exercises(None, None, folder)
    if as_json:
        o.show_json(
            [{"name": e.name, "title": e.title, "topic": e.topic, "questions": len(e.questions)} for e in found]
        )
        return
    rows = [[str(each.number), each.name, each.topic or each.title, str(len(each.questions))] for each in found]
    ending = "`beliefnet workshop run` asks them, and `beliefnet workshop belief` tests a belief of your own."
    o.show_document([Table(["", "Exercise", "Topic", "Questions"], "><<>", rows), ending])


@verbs.command(epilog=o.examples("workshop run", "workshop run base_rates explaining_away --seed 7"))
def run(
    chosen: Chosen = None,
    seed: o.Seed = None,
    folder: o.Exercises = None,
    progress: Progress = PROGRESS,
    again: Annotated[bool, typer.Option("--again", help="Replace your earlier guesses at these exercises.")] = False,
    as_json: o.Json = False,
) -> None:
    """Do the exercises. Each guess is saved, so you can stop with Ctrl+C and go on later."""
    answers = _answers(progress)
    if seed is None and answers.attempts and (seed := answers.attempts[-1].seed) is not None:
        Terminal().tell([f"Going on with the seed {seed}, as in {progress}."])
    found = _exercises(chosen, seed, folder)
    for exercise in found:
        earlier = {} if again else answers.guesses_by_question(exercise)

        def keep(guesses: dict[int, str]) -> None:
            answers.record_by_question(exercise, guesses)  # noqa: B023 (called only within this turn of the loop)
            _keep(answers, progress)

        if not earlier and not again and answers.marks([exercise]):
            Terminal().tell([f"This seed now gives {exercise.name} other numbers. Your earlier guesses still count."])
        if len(earlier) < len(exercise.questions):
            run_exercise(_Resuming(earlier, keep), exercise)
        else:
            Terminal().tell([f"You have done {exercise.name}. Add --again to do it afresh."])
    o.show(calibration(answers.marks(found)), as_json)
    Terminal().tell([f"Your answers are in {progress}, which you can give to your instructor."])


@verbs.command(epilog=o.examples("workshop belief", "workshop belief -o interview.toml"))
def belief(
    output: Annotated[Path | None, typer.Option("-o", "--output", help="[default: a new my_belief.toml]")] = None,
    as_json: o.Json = False,
) -> None:
    """Test a belief of your own, and keep it as a network."""
    progress = Path("my_belief.unfinished")  # one answer on each line
    earlier = decode(_content(progress), "utf-8").splitlines() if progress.exists() else []

    def keep(typed: list[str]) -> None:
        with replacing(progress) as stream:
            stream.write("".join(f"{line}\n" for line in typed).encode())

    if earlier:
        Terminal().tell([f"Going on from {progress}. Delete that file to start afresh."])
    found = own_belief(Terminal(earlier, keep))
    names = (Path(f"my_belief{f'_{number}' * (number > 1)}.toml") for number in itertools.count(1))
    with keeping_the_earlier(output := output or next(name for name in names if not name.exists())):
        save(found.network, output)
    progress.unlink()
    o.show(found, as_json)
    Terminal().tell([f"The network is in {output}. Explore it with: beliefnet app {output}"])


@verbs.command(epilog=o.examples("workshop sheet -o sheet.html", "workshop sheet --seed 1 --answers -o key.html"))
def sheet(
    chosen: Chosen = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="[default: standard output]")] = None,
    seed: o.Seed = None,
    answers: Annotated[bool, typer.Option("--answers", help="Write the worked key instead.")] = False,
    folder: o.Exercises = None,
) -> None:
    """Write a worksheet to print, as one HTML file."""
    page = worksheet(_exercises(chosen, seed, folder), answers=answers)
    if output:
        with keeping_the_earlier(output):
            page.save(output)
    typer.echo(f"Wrote {output}" if output else page.html)


@verbs.command(epilog=o.examples("workshop combine handed_in -o room.html"))
def combine(
    paths: Annotated[list[Path], typer.Argument(metavar="ANSWERS...", help="Files of answers, or folders of them.")],
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Write an HTML page instead.")] = None,
    folder: o.Exercises = None,
    as_json: o.Json = False,
) -> None:
    """Show the room's guesses and their pool beside the right answers."""
    if not (files := [file for path in paths for file in (sorted(path.rglob("*.json")) if path.is_dir() else [path])]):
        raise FileError(f"{paths[0]}: it holds no .json files.")
    found = hand_ins.combine({str(file): _content(file) for file in files}, folder=folder)
    if output:
        with keeping_the_earlier(output):
            Page.of("The room", render_html(document_of(found))).save(output)
        o.show_document([f"Wrote {output}"])
    else:
        o.show(found, as_json)
