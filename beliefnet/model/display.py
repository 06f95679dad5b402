"""How values show themselves.

`beliefnet.present` does the showing. It is loaded by name and only when needed, so imports still point down.
"""

import dataclasses
import importlib
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def presenter(module: str) -> Any:
    return importlib.import_module(f"beliefnet.present.{module}")


class Result:
    """An answer that prints as a table, draws itself in a notebook, and converts to plain data."""

    __slots__ = ()

    def _data(self) -> Mapping[str, Any]:
        raise NotImplementedError

    def _rows(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Return data that strict JSON can hold. Infinities become "Infinity" and "-Infinity"."""
        return {key: _plain(value) for key, value in self._data().items()}

    def to_frame(self) -> "pd.DataFrame":
        """Return the main table as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self._rows())

    def __repr__(self) -> str:
        return str(presenter("forms").as_text(self))

    def _repr_html_(self) -> str:
        return str(presenter("forms").as_html(self))


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else "Infinity" if value > 0 else "-Infinity"
    if dataclasses.is_dataclass(value):
        value = _fields(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return value


class Record(Result):
    """A result that is a dataclass, whose data is its fields."""

    def _data(self) -> Mapping[str, Any]:
        return _fields(self)

    def _rows(self) -> list[dict[str, Any]]:
        return [dict(self._data())]


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.name[0] != "_"}
