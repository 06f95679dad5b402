"""Keys that tie what a page remembers to what it was chosen for. They belong to the store's format."""

import hashlib


def key_for(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def cuts_key(subject: str) -> str:
    """Cut points are in the units of their subject."""
    return f"adopt/cuts/{key_for(subject)}"


def file_key(upload: str, digest: str) -> str:
    """A choice made for one file is not carried to the next."""
    return f"{upload}/{digest[:16]}"
