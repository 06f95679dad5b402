"""Finding a name as people type it: in any letter case, with stray spaces, or as a bare number."""

import difflib
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from functools import cached_property
from typing import Any, TypeVar

from beliefnet.model.errors import NetworkError, UnknownNameError
from beliefnet.model.interval_names import joined
from beliefnet.model.labels import as_pandas, by_label, only_counts

T = TypeVar("T")
Renaming = Mapping[str, str]  # each new name, by the old one
MOST_CHOICES_LISTED = 12
LONGEST_NAME = 200


def fold(name: object) -> str:
    """Return the form in which two spellings of one name are equal."""
    if isinstance(name, float) and name.is_integer():
        name = int(name)  # spreadsheets turn the label 1 into 1.0
    return " ".join(unicodedata.normalize("NFC", str(name)).casefold().split())


def as_number(name: object) -> Decimal | None:
    """Return the number that a name stands for, counting false and true as 0 and 1."""
    text = fold(name)
    try:
        number = Decimal({"false": "0", "true": "1"}.get(text, text))
    except InvalidOperation:
        return None
    return number if number.is_finite() and "_" not in text else None


def listing(items: Iterable[object], joiner: str = "and") -> str:
    """Join items as in a sentence, shortening a long list.

    >>> listing(["a", "b", "c"])
    'a, b and c'
    """
    words = [str(item) for item in joined(items)]
    if len(words) > MOST_CHOICES_LISTED:
        words[MOST_CHOICES_LISTED - 1 :] = [f"{len(words) - MOST_CHOICES_LISTED + 1} more"]
    return f" {joiner} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def say_values(values: Iterable[object]) -> str:
    """Write values as a person would have typed them.

    >>> say_values([0.1 + 0.2, 50.0, "1%"])
    '0.3, 50 and 1%'
    """
    return listing(f"{each:.12g}" if isinstance(each, float) else each for each in values) or "nothing"


def new_name(typed: str, taken: Collection[str], what: str) -> str:
    """Refuse a name that differs from another only in case, since typing either would then be ambiguous."""
    if not 0 < len(name := typed.strip()) <= LONGEST_NAME:
        raise NetworkError(f"A {what} needs a name, of at most {LONGEST_NAME} characters.")
    for other in taken:
        if fold(other) == fold(name):
            raise NetworkError(f"There is already a {what} named '{other}'.")
    return name


def several(names: Any) -> list[Any]:
    """Take one name as a list of one, and not letter by letter."""
    return [names] if isinstance(names, str) else list(names)


def first_repeat(items: Iterable[T]) -> T | None:
    seen: set[T] = set()
    for item in items:
        if item in seen:
            return item
        seen.add(item)
    return None


class Names(dict[Any, int]):
    """The position of each name in a list. Any other key is read as text, never as a position.

    >>> Names(["1", "0"], "a state of Bit")[1]
    0
    """

    __slots__ = ("__dict__", "names", "what")  # a network has one for each node, and most never need a __dict__

    def __init__(self, names: Sequence[str], what: str) -> None:
        for position, name in enumerate(names):
            self[name] = position
        self.names = names
        self.what = what

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        folded: dict[str, list[str]] = {}
        for name in self.names:
            folded.setdefault(fold(name), []).append(name)
        return folded

    @cached_property
    def _numbered(self) -> dict[Decimal | None, list[str]]:
        numbered: dict[Decimal | None, list[str]] = {}
        for name in self.names:
            numbered.setdefault(as_number(name), []).append(name)
        return numbered

    def _matches(self, typed: object) -> list[str]:
        """Try the exact text, then any spelling of it, then the same number or truth value written another way."""
        if found := [str(typed)] if str(typed) in self else self._folded.get(fold(typed)):
            return found
        if isinstance(typed, str) and not typed.strip():  # a pgmpy model's blank state is named in quotes
            return [repr(typed)] if repr(typed) in self else []
        if (number := as_number(typed)) is None:
            return []
        found = self._numbered.get(number, [])
        is_truth = fold(typed) in ("true", "false")
        # Among three levels, 1 is no more true than 2 is.
        mixes = is_truth or any(fold(name) in ("true", "false") for name in found)
        return found if not mixes or self._numbered.keys() <= {0, 1} else []

    def knows(self, typed: object) -> bool:
        return len(self._matches(typed)) == 1

    def __missing__(self, typed: object) -> int:
        matches = self._matches(typed)
        if len(matches) == 1:
            return self[matches[0]]
        if matches:
            raise UnknownNameError(f"'{typed}' could be {listing(map(repr, matches), 'or')}: type it exactly.")
        raise UnknownNameError(self.say_unknown(typed))

    def say_unknown(self, typed: object) -> str:
        message = f"'{typed}' is not {self.what}."
        for nearest in difflib.get_close_matches(fold(typed), self._folded, n=1):
            message += f" Did you mean '{self._folded[nearest][0]}'?"
        return f"{message} Choose from {listing(self.names, 'or')}." if self.names else message

    def match(self, typed: object) -> str:
        """Return the name as it is properly spelt."""
        if not isinstance(typed, str) and not isinstance(typed, Hashable):
            raise UnknownNameError(f"Expected {self.what}, not {typed!r}.")
        return self.names[self[typed]]

    def respell(self, entries: Mapping[Any, T]) -> dict[str, T]:
        """Return the entries under their proper names."""
        entries = by_label(entries)
        respelt = {self.match(key): value for key, value in entries.items()}
        if len(respelt) < len(entries):
            raise NetworkError(f"'{first_repeat(map(self.match, entries))}' is given twice.")
        return respelt

    def labels_of(self, index: Any) -> Sequence[Any]:
        """Return a pandas index's labels, or these names if it only counts from 0 and they are not those numbers."""
        is_plain_list = len(index) == len(self) and only_counts(index) and not all(map(self.knows, index))
        return self.names if is_plain_list else list(index)

    def labelled(self, entries: Any) -> Any:
        """Return labelled data as a mapping, and anything else as it is."""
        if isinstance(entries, Mapping):
            return entries
        entries = as_pandas(entries)
        return by_label(entries.set_axis(self.labels_of(entries.index)) if hasattr(entries, "iloc") else entries)

    def arrange(self, entries: Mapping[Any, T] | Sequence[T]) -> list[T]:
        """Return one entry for each name, in order, from a list or from anything labelled by name."""
        entries = self.labelled(entries)
        if isinstance(entries, Mapping):
            named = self.respell(entries)
            if missing := [name for name in self.names if name not in named]:
                raise NetworkError(f"nothing is given for {listing(missing)}.")
            return [named[name] for name in self.names]
        if isinstance(entries, str | set | frozenset) or not hasattr(entries, "__len__") or len(entries) != len(self):
            given = say_values(entries) if isinstance(entries, list | tuple) else repr(entries)
            raise NetworkError(f"expected one value for each of {listing(self.names)}, not {given}.")
        return list(entries)
