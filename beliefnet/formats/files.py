"""Opening and saving networks, with the format chosen by the file's suffix."""

import codecs
import contextlib
import csv
import gzip
import io
import os
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from beliefnet.formats import toml
from beliefnet.formats.examples import bnlearn_files, example_files
from beliefnet.formats.text import XML_DECLARATION, decode
from beliefnet.model.convert import NetworkLike, as_network
from beliefnet.model.errors import BeliefNetError, FileError, TooLargeError, UnknownNameError
from beliefnet.model.names import Names, listing
from beliefnet.model.network import Network

if TYPE_CHECKING:
    from beliefnet.formats.exporting import Dialect

FilePath = str | os.PathLike[str]

MOST_FILE_BYTES = 200_000_000  # after unzipping; the largest bnlearn network has 5.5 MB
NETICA_SUFFIXES = (".dne", ".dnet")  # read, but not written
WRITTEN_SUFFIXES = (".toml", ".xdsl", ".net", ".bif", ".xml", ".bifxml", ".xmlbif", ".xbif", ".uai")
SUFFIXES = (*WRITTEN_SUFFIXES, *NETICA_SUFFIXES)


def expanded(path: FilePath) -> Path:
    """Expand a leading ~, which a shell does not do in `--output=~/a.csv`. An unknown ~user stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (never raises)


def _dialect(suffix: str) -> "Dialect":
    """Return another program's format that can be both read and written. Each is imported only when it is used."""
    match suffix:
        case ".xdsl":
            from beliefnet.formats.genie import DIALECT
        case ".net":
            from beliefnet.formats.hugin import DIALECT
        case ".bif":
            from beliefnet.formats.bif import DIALECT
        case ".uai":
            from beliefnet.formats.uai import DIALECT
        case _:
            from beliefnet.formats.xmlbif import DIALECT
    return DIALECT


def _read_foreign(content: bytes, suffix: str) -> Network:
    """Read another program's file, with whatever beliefnet kept in a comment when it wrote it."""
    from beliefnet.formats.exporting import restore

    if suffix in NETICA_SUFFIXES:
        from beliefnet.formats import netica

        return restore(netica.read(content), content)
    return restore(_dialect(suffix).read(content), content)


def load(source: FilePath, *, encoding: str | None = None) -> Network:
    """Open a network file, or an example or bnlearn network by name.

    Parameters
    ----------
    source : str or path
        A .toml, .xdsl, .net, .bif, .xml, .uai or .dne file, which may be gzipped; or a name, such as "alarm".
    encoding : str, optional
        For a file that is in neither Unicode nor Windows-1252. It overrules an XML declaration.

    Returns
    -------
    Network

    Raises
    ------
    FileError
        If the file cannot be read, or holds no valid network. The message names the file and the cause.
    TooLargeError
        If the file is past 200 MB once unzipped, or the network is past a limit.

    Warns
    -----
    ConversionWarning, RoundingWarning
        If part of another program's file was changed or left out, or a rounded table was rescaled.

    Examples
    --------
    >>> load("sprinkler")
    <Network 'Wet grass': 3 nodes, 2 arcs>
    """
    path = expanded(source)
    if not os.path.isfile(path) and path.name == str(source) and not path.suffix:  # noqa: PTH113 (never raises)
        named = {**bnlearn_files(), **example_files()}
        try:
            path = named[Names(list(named), "a file or an example").match(source)]
        except UnknownNameError as error:
            raise FileError(str(error).split(" Choose from")[0] + " `beliefnet examples` lists them.") from None
    with naming_file(path), path.open("rb") as stream:
        return _read(stream, path.name, encoding)


def load_bytes(content: bytes, filename: str) -> Network:
    """Read the content of a network file, such as an upload."""
    with naming_file(filename):
        return _read(io.BytesIO(content), filename)


def _read(stream: BinaryIO, filename: str, encoding: str | None = None) -> Network:
    suffix = Path(filename.lower().removesuffix(".gz")).suffix
    if suffix == ".neta":
        raise FileError("this is Netica's binary format. In Netica, choose File > Save As and end the name in .dne.")
    if suffix not in SUFFIXES:
        raise FileError(f"a network file ends in {listing(SUFFIXES, 'or')}, and may be gzipped.")
    unzipped = gzip.GzipFile(fileobj=stream) if filename.lower().endswith(".gz") else stream
    chunks, size = [], 0
    while chunk := unzipped.read(1 << 18):
        chunks.append(chunk)
        if (size := size + len(chunk)) > MOST_FILE_BYTES:
            raise TooLargeError(f"it is past the limit of {MOST_FILE_BYTES // 10**6} MB.")
    whole = b"".join(chunks)
    if encoding or whole.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        whole = XML_DECLARATION.sub("", decode(whole, encoding)).encode()  # every reader, and `restore`, takes UTF-8
    return toml.read(whole) if suffix == ".toml" else _read_foreign(whole, suffix)


def save(network: NetworkLike, path: FilePath) -> None:
    """Write a network file, in the format that its suffix names. If that fails, any old file stays whole.

    Parameters
    ----------
    network : Network or pgmpy model
        The network to write.
    path : str or path
        It ends in .toml, .xdsl, .net, .bif, .xml or .uai, and then in .gz to compress it.

    Raises
    ------
    FileError
        If the file cannot be written, or the format cannot hold the network without changing its answers.

    Warns
    -----
    ConversionWarning
        If other programs will see something changed. They get base values and fixed intervals for formulas and
        quantities, which `load` restores from a comment in all but .uai.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(load("gift"), f"{folder}/gift.xdsl")
    ...     len(load(f"{folder}/gift.xdsl"))
    3
    """
    content = to_bytes(network, os.fspath(path))
    with replacing(path) as stream:
        stream.write(content)


def to_bytes(network: NetworkLike, filename: str) -> bytes:
    """Return what `save` would write to a file of this name."""
    from beliefnet.formats.exporting import export

    with naming_file(filename):
        suffix = Path(filename.lower().removesuffix(".gz")).suffix
        if suffix not in WRITTEN_SUFFIXES:
            raise FileError(f"a network is saved as {listing(WRITTEN_SUFFIXES, 'or')}.")
        checked = as_network(network)
        content = (toml.write(checked) if suffix == ".toml" else export(checked, _dialect(suffix))).encode()
    return gzip.compress(content, mtime=0) if filename.lower().endswith(".gz") else content


@contextlib.contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Write beside the file, and put the result in its place only when it is complete."""
    target = Path(os.path.realpath(expanded(path)))
    draft = target.parent / f".{os.urandom(16).hex()}.tmp"
    try:
        if expanded(path).exists() and not expanded(path).is_file():  # a device or a pipe must not be replaced
            with expanded(path).open("wb") as stream:
                yield stream
            return
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise FileError(f"{path}: cannot be written: {error.strerror or error}.") from None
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
        cause = f"the text is not {error.encoding.upper()}" if isinstance(error, UnicodeDecodeError) else error
        raise FileError(f"{path}: {cause}. Save it as UTF-8, or say which encoding it has.") from None
    except (OSError, EOFError, zlib.error, csv.Error) as error:
        raise FileError(f"{path}: {getattr(error, 'strerror', None) or error}.") from None
    except RecursionError:
        raise FileError(f"{path}: it is nested too deeply.") from None
