"""Where the app keeps each visitor's records: one SQLite file that only its user can read."""

import contextlib
import json
import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from beliefnet.model.errors import FileError
from beliefnet.workspace.migrations import from_format_1

FORMAT = 2
TABLE = """
CREATE TABLE IF NOT EXISTS records (owner TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (owner, key))
"""


def default_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("BELIEFNET_HOME") or platformdirs.user_data_path("beliefnet", appauthor=False))


class Store:
    """Values are anything that JSON can hold."""

    def __init__(self, folder: Path) -> None:
        self.path, self._lock = folder / "work.sqlite", threading.RLock()
        with self._as_file_errors():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
            self._database = sqlite3.connect(self.path, check_same_thread=False)
            if (found := self._database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                raise FileError(f"{self.path} was written by a newer beliefnet.")
            self._database.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {TABLE}")
            # Each visitor's records change at once, and changing them again does nothing, so this can be cut short.
            if found == 1:
                for (owner,) in self._database.execute("SELECT DISTINCT owner FROM records").fetchall():
                    self.put(owner, from_format_1(self.under(owner, "")))
            self._database.execute(f"PRAGMA user_version = {FORMAT}")

    @contextlib.contextmanager
    def _as_file_errors(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (OSError, sqlite3.Error) as error:
            reason = getattr(error, "strerror", None) or error
            raise FileError(f"Work cannot be saved: {reason}. BELIEFNET_HOME can name another folder for it.") from None

    def get(self, owner: str, key: str, default: Any = None) -> Any:
        with self._as_file_errors():
            query = "SELECT value FROM records WHERE owner = ? AND key = ?"
            found = self._database.execute(query, (owner, key)).fetchone()
        return json.loads(found[0]) if found else default

    def under(self, owner: str, prefix: str) -> dict[str, Any]:
        """Return the values whose keys start so, by the rest of the key, with the last written first."""
        with self._as_file_errors():
            query = "SELECT key, value FROM records WHERE owner = ? AND key GLOB ? ORDER BY rowid DESC"
            found = self._database.execute(query, (owner, f"{prefix}*")).fetchall()
        return {key.removeprefix(prefix): json.loads(value) for key, value in found}

    def put(self, owner: str, values: Mapping[str, Any]) -> None:
        """Write all of these or none. None removes a key."""
        written = [(owner, key, json.dumps(value)) for key, value in values.items() if value is not None]
        removed = [(owner, key) for key, value in values.items() if value is None]
        with self._as_file_errors(), self._database:
            self._database.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", written)
            self._database.executemany("DELETE FROM records WHERE owner = ? AND key = ?", removed)
