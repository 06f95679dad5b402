"""Noting on each node which cases it has learnt from, so that none is counted twice unawares."""

import hashlib
import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from beliefnet.analysis.cases.counts import split_counts
from beliefnet.analysis.cases.sequences import as_cases
from beliefnet.model.errors import BeliefNetWarning
from beliefnet.model.names import fold, listing
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Node
from beliefnet.workspace.case_uploads import named_nodes

LEARNT = "Learnt from {name} (cases {digest})."  # a line of a node's note, so that it goes wherever the numbers go
LEARNT_LINE = re.compile(r"^Learnt from (.*) \(cases ([0-9a-f]{10})\)\.$\n?", re.MULTILINE)


class CaseSource:
    """A file of cases that is to be learnt from. Its `digest` ignores the order of rows, and unused columns."""

    def __init__(self, name: str, network: Network, cases: Any, counts: str | None, sequence: str | None) -> None:
        self.name, self._before = " ".join(name.split()), _declared(network)
        self.digest = _digest(*as_cases(network, cases, sequence, counts), counts)

    def _changed(self, fitted: Network) -> list[Node]:
        return [node for name, node in _declared(fitted).items() if node != self._before[name]]

    def repeated_in(self, fitted: Network) -> list[str]:
        """Return the nodes that have learnt from these cases, though their numbers held them already."""
        return [node.name for node in self._changed(fitted) if self.digest in _sources(self._before[node.name])]

    def warn_of_namesake(self, fitted: Network) -> None:
        sources = {node.name: _sources(self._before[node.name]) for node in self._changed(fitted)}
        if earlier := [node for node, files in sources.items() if self.name in files.values()]:
            message = (
                f"The numbers of {listing(earlier)} were already learnt from a file named {self.name}, with other rows "
                "or columns. Any cases that this one repeats will count twice. To count each once, learn from scratch."
            )
            warnings.warn(message, BeliefNetWarning, stacklevel=2)

    def noted_on(self, fitted: Network, *, afresh: bool) -> Network:
        """Note the file on each node that learnt from it. If `afresh`, it takes the place of earlier ones."""
        line, noted = LEARNT.format(name=self.name, digest=self.digest), []
        for node in self._changed(fitted):
            is_added_to = not afresh and _is_counted(self._before[node.name])
            note = node.note if is_added_to else LEARNT_LINE.sub("", node.note).removesuffix("\n")
            noted.append(replace(node, note=f"{note}\n{line}" if note else line))
        return fitted.replace(*noted)


def _declared(network: Network) -> dict[str, Node]:
    timeline = network.timeline
    return {node.name: node for node in ((*timeline.outside, *timeline.slices.nodes) if timeline else network.nodes)}


def _digest(network: Network, cases: Any, counts: str | None) -> str:
    """A row's hash is the sum of its findings' hashes, so a large table is hashed a column at a time."""
    others, weights = split_counts(cases, counts, network)
    rows = np.zeros(len(others), dtype="<u8")
    for place, name in enumerate(named_nodes(network, others)):
        if name:
            codes, cells = others.iloc[:, place].factorize()
            rows += _hashes(f"{fold(name)}|{_plain(cell)}" for cell in (*cells, ""))[codes]  # a gap's code is -1
    distinct, places = np.unique(rows, return_inverse=True)
    totals = np.bincount(places, weights).astype("<f4")  # too coarse to show the order of the sum
    return hashlib.sha256(distinct.tobytes() + totals.tobytes()).hexdigest()[:10]


def _plain(cell: Any) -> str:
    """Spell a number alike whether it came from a workbook or from text, with either decimal mark."""
    try:
        return f"{float(str(cell).replace(',', '.')):.15g}"
    except ValueError:
        return fold(str(cell))


def _hashes(texts: Iterable[str]) -> Any:
    return np.frombuffer(b"".join(hashlib.sha256(text.encode(errors="replace")).digest()[:8] for text in texts), "<u8")


def _is_counted(node: Node) -> bool:
    """Typing over every row leaves no sample size, and nothing of what was learnt."""
    return isinstance(node, Chance) and node.sample_size is not None


def _sources(node: Node) -> dict[str, str]:
    """Return the names of the files whose cases are in a node's numbers, by their digests."""
    return {digest: name for name, digest in LEARNT_LINE.findall(node.note)} if _is_counted(node) else {}
