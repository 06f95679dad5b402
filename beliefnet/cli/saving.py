"""Saving a network or a table of cases, which may replace someone's only copy of another."""

import contextlib
import filecmp
import itertools
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import typer

from beliefnet.formats.files import naming_file
from beliefnet.present.document import printable


@contextlib.contextmanager
def keeping_the_earlier(path: Path) -> Iterator[None]:
    names = (path.with_name(f"{path.name}.bak{number or ''}") for number in itertools.count())
    backup = next(name for name in names if not name.exists())
    with tempfile.TemporaryDirectory() as folder:
        with naming_file(path):
            earlier = shutil.copy2(path, folder) if path.is_file() else None
        yield
        if earlier and not filecmp.cmp(earlier, path, shallow=False):
            with naming_file(backup):
                shutil.move(earlier, backup)
            typer.echo(printable(f"Note: the earlier {path} is now {backup}."), err=True)
