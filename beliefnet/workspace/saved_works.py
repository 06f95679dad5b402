"""All the work of one visitor. Opening a network puts it beside the others, and never in the place of one."""

import contextlib
import hashlib
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from beliefnet.model.errors import FileError, TooLargeError
from beliefnet.model.network import Network
from beliefnet.workspace.edit_history import EditHistory, check_size
from beliefnet.workspace.store import Store
from beliefnet.workspace.work import Work
from beliefnet.workspace.work_summaries import is_blank, title_of

MOST_WORKS = 500
MOST_HISTORIES_OPEN = 8
MOST_DELETIONS_UNDONE = 8
PARTS = ("card", "sketch", "rest")


class SavedWorks:
    """Each work has three records: its summary under `card/`, its draft network under `sketch/`, and the `rest/`.

    Records under `note/` hold what the pages remember, such as typed values and workshop answers.
    """

    def __init__(self, store: Store, secret: str) -> None:
        self._store, self._owner = store, hashlib.sha256(secret.encode()).hexdigest()
        self._histories: dict[str, EditHistory] = {}
        self._last_saved: dict[str, float] = {}
        self._deleted: dict[str, dict[str, Any]] = {}
        self._lock = threading.RLock()

    def recall(self, key: str, default: Any = None) -> Any:
        return self._store.get(self._owner, f"note/{key}", default)

    def remember(self, key: str, value: Any) -> None:
        self._store.put(self._owner, {f"note/{key}": value})

    @contextlib.contextmanager
    def revising(self) -> Iterator[None]:
        """Hold off this visitor's other tabs between recalling a note and remembering its new value."""
        with self._lock:
            yield

    def summaries(self) -> dict[str, dict[str, Any]]:
        """Return each work's name, number of nodes and time of saving, by id, with the latest first."""
        return self._store.under(self._owner, "card/")

    def has(self, work_id: str | None) -> bool:
        return self._store.get(self._owner, f"card/{work_id}") is not None

    def add(self, network: Network | None, name: str, origin: str | None = None) -> str:
        """Start a work and return its id. If one from the same `origin` is still unedited, return that."""
        summaries = self.summaries()
        for work_id, summary in summaries.items():
            if origin and summary["origin"] == origin and not summary["edited"]:
                return work_id
        if len(summaries) >= MOST_WORKS:
            if not (blanks := [work_id for work_id, summary in summaries.items() if is_blank(summary)]):
                raise TooLargeError(f"You have {MOST_WORKS} networks here. Delete some under Open.")
            self._remove(blanks[-1])
        if network:
            check_size(network)
        work_id, work = uuid.uuid4().hex, Work.on(network)
        with self._lock:
            self._write(work_id, work, {}, {"name": name, "origin": origin, "edited": False}, with_draft=True)
            self._open_history(work_id, work, {})
        return work_id

    def edited_copy(self, origin: str) -> str | None:
        """Return the latest work that began as `origin` and has been edited since."""
        summaries = self.summaries().items()
        return next((each for each, summary in summaries if summary["origin"] == origin and summary["edited"]), None)

    def resume(self, origin: str, name: str, load: Callable[[], Network], *, named: bool, insist: bool) -> str:
        """Return the work last open, unless there is none, or the server has been started on another network.

        `named` says that the command line named `origin`, and `insist` that this is the tab which the command opened.
        """
        is_new_launch = named and (insist or self.recall("launch") != origin)
        if not is_new_launch and self.has(last := self.recall("open")):
            return str(last)
        earlier = (work_id for work_id, summary in self.summaries().items() if summary["origin"] == origin)
        work_id = next(earlier, None) or self.add(load(), name, origin)
        self.remember("launch", origin)
        return work_id

    def delete(self, work_id: str) -> None:
        """The records leave the store at once. The last few stay in memory, for `restore`."""
        with self._lock:
            if self.has(work_id):
                records = {part: self._store.get(self._owner, f"{part}/{work_id}") for part in PARTS}
                self._remove(work_id)
                self._deleted = dict([*self._deleted.items(), (work_id, records)][-MOST_DELETIONS_UNDONE:])

    def _remove(self, work_id: str) -> None:
        self._store.put(self._owner, {f"{part}/{work_id}": None for part in PARTS})
        self._histories.pop(work_id, None)

    def deleted(self) -> dict[str, dict[str, Any]]:
        """Return the summaries of the works that can be restored, with the last deleted first."""
        return {work_id: records["card"] for work_id, records in reversed(self._deleted.items())}

    def restore(self, work_id: str) -> None:
        with self._lock:
            if records := self._deleted.get(work_id):
                self._store.put(self._owner, {f"{part}/{work_id}": records[part] for part in PARTS})
                del self._deleted[work_id]

    def history(self, work_id: str) -> EditHistory:
        """Return the one history that all tabs share. It is read again if another server has saved the work since."""
        with self._lock:
            saved = self._summary(work_id)["saved"]
            if saved == self._last_saved.get(work_id) and work_id in self._histories:
                self._histories[work_id] = self._histories.pop(work_id)
            else:
                self._last_saved[work_id] = saved
                draft, rest = (self._store.get(self._owner, f"{part}/{work_id}") for part in ("sketch", "rest"))
                self._open_history(work_id, Work.from_data(draft, rest), rest["received"])
            return self._histories[work_id]

    def name(self, work_id: str) -> str:
        return str(self._summary(work_id)["name"])

    def title(self, work_id: str) -> str:
        return title_of(self._summary(work_id))

    def saved_at(self, work_id: str) -> float:
        return float(self._summary(work_id)["saved"])

    def _summary(self, work_id: str) -> dict[str, Any]:
        summary: dict[str, Any] | None = self._store.get(self._owner, f"card/{work_id}")
        if summary is None:
            raise FileError("This network was deleted in another tab. Undo, under Open, takes that back.")
        return summary

    def _open_history(self, work_id: str, work: Work, received: Mapping[str, int]) -> None:
        def save(new: Work, received: Mapping[str, int]) -> None:
            with self._lock:
                summary, edited = self._summary(work_id), new.draft is not history.work.draft
                summary["edited"] |= edited
                self._write(work_id, new, received, summary, with_draft=edited)

        history = self._histories[work_id] = EditHistory(work, save, received)
        for oldest in list(self._histories)[:-MOST_HISTORIES_OPEN]:
            del self._histories[oldest]

    def _write(
        self, work_id: str, work: Work, received: Mapping[str, int], summary: dict[str, Any], *, with_draft: bool
    ) -> None:
        scenarios = len(work.draft.drawn.scenarios) if work.draft.drawn else 0
        summary |= {
            "title": work.title,
            "nodes": len(work.draft.declared),
            "scenarios": scenarios,
            "saved": time.time(),
        }
        records = {f"card/{work_id}": summary, f"rest/{work_id}": work.rest_as_data() | {"received": dict(received)}}
        if with_draft:
            records[f"sketch/{work_id}"] = work.draft_as_data()
        self._store.put(self._owner, records)
        self._last_saved[work_id] = summary["saved"]
