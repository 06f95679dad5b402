"""Turning a file's bytes into text."""

import io
import re
from pathlib import Path
from typing import TextIO

from beliefnet.model.errors import FileError

ENCODINGS = ["utf-8", "cp1252"]  # in order, for a file with no byte-order mark
MOST_BYTES_DECODED_WHOLE = 100_000_000
XML_DECLARATION = re.compile(r"\A\s*<\?xml\s[^>]*>", re.IGNORECASE)


def decode(content: bytes, encoding: str | None = None) -> str:
    """With no encoding, follow a byte-order mark, or else take UTF-8, or else Windows-1252. Lines end in \\n."""
    return _as_text(content, encoding, newline=None).read().removeprefix("\ufeff")


def open_text(file: Path, encoding: str | None = None) -> TextIO:
    """Open a file to read its lines as they are. One that is too large to decode whole is UTF-8 by default."""
    if encoding or file.stat().st_size > MOST_BYTES_DECODED_WHOLE:
        return file.open(encoding=_known(encoding or "utf-8"), newline="")
    return _as_text(file.read_bytes(), None, newline="")


def _as_text(content: bytes, encoding: str | None, newline: str | None) -> TextIO:
    if not encoding and not content.isascii():
        from bs4 import UnicodeDammit  # whose import takes longer than opening most networks

        found = UnicodeDammit(content, user_encodings=ENCODINGS)
        expected = [mark] if (mark := found.detector.sniffed_encoding) else ENCODINGS
        if found.original_encoding not in expected or "replace" in dict(found.tried_encodings).values():
            raise UnicodeError(f"the text is not {' or '.join(map(str.upper, expected))}")  # any other is a guess
        content = (found.unicode_markup or "").encode()
    return io.TextIOWrapper(io.BytesIO(content), _known(encoding or "utf-8"), newline=newline)


def _known(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise FileError(f"'{encoding}' is not an encoding. Examples are utf-8, cp1250 and shift_jis.") from None
    return encoding
