"""Opening and saving networks, with the format chosen by the file's suffix."""

import contextlib
import gzip
import io
import os
import shutil
import uuid
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from beliefnet.formats import bif, toml
from beliefnet.formats.examples import bnlearn_files, example_files
from beliefnet.model.convert import NetworkLike, as_network
from beliefnet.model.errors import BeliefNetError, FileError, TooLargeError, UnknownNameError
from beliefnet.model.names import Names, listing
from beliefnet.model.network import Network

FilePath = str | os.PathLike[str]

MOST_FILE_BYTES = 200_000_000  # after unzipping; the largest bnlearn network has 5.5 MB
READERS: dict[str, Callable[[str], Network]] = {".toml": toml.read, ".bif": bif.read}
WRITERS: dict[str, Callable[[Network], str]] = {".toml": toml.write}


def load(source: FilePath) -> Network:
    """Open a network file, or an example or bnlearn network by name.

    Raises FileError, which names the file and the cause.

    >>> load("sprinkler")
    <Network 'Wet grass': 3 nodes, 2 arcs>
    """
    path = Path(source).expanduser()
    if not os.path.isfile(path) and path.name == str(source) and not path.suffix:  # noqa: PTH113 (never raises)
        named = {**bnlearn_files(), **example_files()}
        try:
            path = named[Names(list(named), "a file or an example").match(source)]
        except UnknownNameError as error:
            raise FileError(str(error).split(" Choose from")[0] + " `beliefnet examples` lists them.") from None
    with naming_file(path), path.open("rb") as stream:
        return _read(stream, path.name)


def load_bytes(content: bytes, filename: str) -> Network:
    """Read the content of a network file, such as an upload."""
    with naming_file(filename):
        return _read(io.BytesIO(content), filename)


def _read(stream: BinaryIO, filename: str) -> Network:
    suffix = Path(filename.lower().removesuffix(".gz")).suffix
    if suffix not in READERS:
        raise FileError(f"a network file ends in {listing(READERS, 'or')}, and may be gzipped.")
    unzipped = gzip.GzipFile(fileobj=stream) if filename.lower().endswith(".gz") else stream
    content = bytearray()
    while chunk := unzipped.read(1 << 18):
        content += chunk
        if len(content) > MOST_FILE_BYTES:
            raise TooLargeError(f"it is past the limit of {MOST_FILE_BYTES // 10**6} MB.")
    return READERS[suffix](io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read())


def save(network: NetworkLike, path: FilePath) -> None:
    """Write a network file. If that fails, any file that was there stays whole."""
    with naming_file(path):
        suffix = Path(path).suffix.lower()
        if suffix not in WRITERS:
            raise FileError(f"a network is saved as {listing(WRITERS, 'or')}.")
        content = WRITERS[suffix](as_network(network)).encode()
    with replacing(path) as stream:
        stream.write(content)


@contextlib.contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Write beside the file, and put the result in its place only when it is complete."""
    target = Path(path).expanduser().resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise FileError(f"{path}: cannot be written: {error.strerror}.") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


@contextlib.contextmanager
def naming_file(path: FilePath) -> Iterator[None]:
    """Turn whatever is wrong with a file into an error that names it."""
    try:
        yield
    except BeliefNetError as error:
        raise (TooLargeError if isinstance(error, TooLargeError) else FileError)(f"{path}: {error}") from None
    except UnicodeError as error:
        raise FileError(f"{path}: the text is not UTF-8 ({error}). Save it with the encoding UTF-8.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise FileError(f"{path}: {getattr(error, 'strerror', None) or error}.") from None
    except RecursionError:
        raise FileError(f"{path}: it is nested too deeply.") from None
