"""Turning a file's bytes into text."""

import io

from beliefnet.model.errors import FileError


def decode(content: bytes, encoding: str = "utf-8-sig") -> str:
    return io.TextIOWrapper(io.BytesIO(content), encoding=encoding).read()


def encoding_of(content: bytes) -> str:
    """Tell Unicode from Windows text, in which older programs and spreadsheets save."""
    if content.isascii():
        return "utf-8-sig"
    from charset_normalizer import from_bytes

    found = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    if found is None:
        raise FileError("this is not text in UTF-8, UTF-16 or Windows-1252.")
    return "utf-8-sig" if found.encoding == "utf_8" else found.encoding
