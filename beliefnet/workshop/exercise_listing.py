"""Which files are exercises, and the name and number of each. Nothing here depends on what a file holds."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from beliefnet.formats.files import FilePath
from beliefnet.model.errors import FileError, UnknownNameError
from beliefnet.model.names import Names, fold, listing, several

BUILT_IN = Path(__file__).with_name("exercises")


class Listed(NamedTuple):
    path: Path
    name: str  # no other file in the list has it
    number: int | None = None
    namesakes: tuple[str, ...] = ()  # the names of the other files that have its short name

    @property
    def short_name(self) -> str:
        """What seeds its numbers, and what answers are saved under."""
        return _short_name(self.path)


def _short_name(path: Path) -> str:
    return re.sub(r"^\d+[_ -](?=.)", "", path.stem)


def listed_files(folder: FilePath | None) -> list[Listed]:
    """List the built-in files and then the folder's. Own files that would share a name keep their leading numbers."""
    built_in, own = sorted(BUILT_IN.glob("*.toml")), []
    if folder is not None and not (own := sorted(Path(folder).expanduser().glob("*.toml"))):
        raise FileError(f"{folder}: it is not a folder with .toml files in it.")
    paths = list(dict.fromkeys(built_in + own))
    uses = Counter(fold(_short_name(path)) for path in paths)
    names = {path: _short_name(path) for path in paths if path in built_in or uses[fold(_short_name(path))] == 1}
    for path in paths:
        if path not in names:
            name = path.stem
            while fold(name) in map(fold, names.values()):
                name = f"own_{name}"
            names[path] = name

    def namesakes(path: Path) -> tuple[str, ...]:
        return tuple(names[other] for other in paths if other != path and short[other] == short[path])

    short = {path: _short_name(path) for path in paths}
    return [Listed(path, names[path], number, namesakes(path)) for number, path in enumerate(paths, start=1)]


def chosen_files(names: Iterable[str], folder: FilePath | None) -> list[Listed]:
    """Find files by name, number or path. With no names, return the whole list."""
    files = listed_files(folder)

    def find(name: str) -> Listed:
        if name.lower().endswith(".toml"):
            path = Path(name)
            return next((file for file in files if file.path == path), Listed(path, _short_name(path)))
        if numbered := [file for file in files if str(file.number) == name]:
            return numbered[0]
        sharing = [file.name for file in files if fold(file.short_name) == fold(name)]
        if len(sharing) > 1 and all(fold(file.name) != fold(name) for file in files):
            raise UnknownNameError(f"'{name}' could be {listing(sharing, 'or')}.")
        return files[Names([file.name for file in files], "an exercise")[name]]

    return [find(str(name)) for name in several(names)] or files
