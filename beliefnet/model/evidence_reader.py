"""Checking evidence against a network's nodes."""

from typing import Any

from beliefnet.model.checking import CheckedNodes
from beliefnet.model.errors import EvidenceError
from beliefnet.model.findings import Evidence, Finding, observation, read_finding, read_number_finding
from beliefnet.model.names import first_repeat
from beliefnet.model.nodes import Utility
from beliefnet.model.number_ranges import is_meant_as_number
from beliefnet.model.quantity import Quantity
from beliefnet.model.time.timeline import Timeline


class EvidenceReader:
    """Turns evidence into findings. Those of plain states are made once, since questions keep repeating them."""

    def __init__(self, checked: CheckedNodes, timeline: Timeline | None) -> None:
        self._nodes, self._index, self._states = checked.nodes, checked.index, checked.state_index
        self._timeline = timeline
        self._observations: dict[tuple[str, str], Finding] = {}

    def read(self, evidence: Evidence) -> list[Finding]:
        if self._timeline and hasattr(evidence, "items"):
            return self._by_step(self._timeline, evidence)
        try:
            return list(map(self._observations.__getitem__, evidence.items()))
        except (KeyError, TypeError):
            return _distinct([self._finding(name, given) for name, given in evidence.items()])
        except AttributeError:
            raise EvidenceError(f"Evidence maps nodes to states, as in {{'Rain': 'yes'}}, not {evidence!r}.") from None

    def _by_step(self, timeline: Timeline, evidence: Evidence) -> list[Finding]:
        """A long column repeats a few states, so each is read once."""
        findings, read = [], dict[tuple[int, type, Any], Finding]()
        for name, given in timeline.by_step(evidence):
            variable = self._index[name]
            if not isinstance(given, str | int | float) or not timeline.start <= variable < timeline.stop:
                findings.append(self._finding(name, given))
                continue
            key = (variable - timeline.start) % len(timeline.names), type(given), given
            like, node = read.get(key) or read.setdefault(key, self._finding(name, given)), self._index.names[variable]
            text = node + like.text.removeprefix(like.node)
            findings.append(Finding(node, variable, like.kind, like.typed, like.weights, like.state, text))
        return _distinct(findings)

    def _finding(self, name: object, given: object) -> Finding:
        variable = self._index[name]
        node, states = self._nodes[variable], self._states[variable]
        if isinstance(given, str) and (node.name, given) in self._observations:
            return self._observations[node.name, given]
        if isinstance(node, Utility):
            raise EvidenceError(f"{node.name} is a utility node, so it cannot be observed.")
        if isinstance(node, Quantity) and (not node.cuts or (not states.knows(given) and is_meant_as_number(given))):
            return read_number_finding(node.name, variable, given)
        if isinstance(given, str) and given in states:
            finding = observation(node.name, variable, states, states[given])
        elif (finding := read_finding(node.name, variable, states, given)).kind != "state" or not states.knows(given):
            return finding
        self._observations[node.name, finding.typed] = finding
        return finding


def _distinct(findings: list[Finding]) -> list[Finding]:
    if (repeated := first_repeat(finding.node for finding in findings)) is not None:
        raise EvidenceError(f"There are two findings on {repeated}: keep one.") from None
    return findings
