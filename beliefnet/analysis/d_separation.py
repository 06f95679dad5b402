"""D-separation: along which trails a finding can bear on a node, and which findings block or open them.

A trail passes through a node unless it is observed, except at a common effect (collider), where both arcs point in:
that is closed until the effect, or one of its descendants, has a finding. Soft evidence opens common effects but
blocks nothing. The searches are Shachter's Bayes ball, breadth first so that trails are short.
"""

from collections import deque
from collections.abc import Collection, Iterator, Mapping

from beliefnet.inference.engine import Findings
from beliefnet.model.graph import reachable
from beliefnet.model.network import Network

Trail = tuple[int, ...]
Visit = tuple[int, bool]  # a node, and whether it was entered from a parent
Visits = dict[Visit, Visit | None]  # each with the visit before it


Arcs = tuple[list[Trail], list[Trail]]  # each node's parents, and its children


def _arcs(network: Network, informed: Mapping[int, Collection[int]] | None = None) -> Arcs:
    """Return each node's parents and children. A decision has only the parents that `informed` gives its policy."""
    parents = list(network.parents)
    for decision in network.decisions:
        parents[decision] = tuple((informed or {}).get(decision, ()))
    children: list[list[int]] = [[] for _ in parents]
    for child, own in enumerate(parents):
        for parent in own:
            children[parent].append(child)
    return parents, list(map(tuple, children))


def consequences(network: Network, decision: int) -> set[int]:
    """Return the decision and its descendants, not following arcs that only inform a later decision."""
    return reachable([decision], network.derived(_arcs)[1])


class ActiveTrails:
    """The active (d-connecting) trails of a network under some findings. Nodes are given by their positions.

    Nodes in `known` count as observed too. Those in `maybe` open common effects but block nothing, so the trails are
    all that could be active whether or not they are observed. A decision counts as observed, unless it is in
    `informed`: it is then a chance node whose parents are the nodes that its policy depends on.
    """

    def __init__(
        self,
        network: Network,
        findings: Findings,
        *,
        known: Collection[int] = (),
        maybe: Collection[int] = (),
        informed: Mapping[int, Collection[int]] | None = None,
    ) -> None:
        self._parents, self.children = _arcs(network, informed) if informed else network.derived(_arcs)
        self._settled = frozenset(network.decisions).difference(informed or ())
        self.known = {finding.variable for finding in findings if finding.state is not None}.union(known, self._settled)
        self._opened = reachable([*(finding.variable for finding in findings), *known, *maybe], self._parents)

    def _search(self, starts: Collection[int], known: Collection[int], goal: int | None = None) -> Visits:
        """Run the Bayes ball from `starts`, with `known` blocking. Return each visit with the one that led to it."""
        visits: Visits = {(start, False): None for start in starts}
        pending = deque(visits)
        while pending:
            visit = node, from_parent = pending.popleft()
            if node == goal:
                break
            for step in self._onward(node, from_parent, known):
                if step not in visits and step[0] not in starts:
                    visits[step] = visit
                    pending.append(step)
        return visits

    def _onward(self, node: int, from_parent: bool, known: Collection[int]) -> list[Visit]:
        passes = node not in known
        onward = [(child, True) for child in self.children[node]] if passes else []
        if node in self._opened if from_parent else passes:
            onward += [(parent, False) for parent in self._parents[node]]
        return onward

    def onward(self, node: int, from_parent: bool) -> list[Visit]:
        """Return where an open trail can go next."""
        return self._onward(node, from_parent, self.known)

    def is_dead_end(self, node: int) -> bool:
        """Say whether no trail can pass through the node, as it has only one neighbour."""
        return len(self._parents[node]) + len(self.children[node]) < 2

    def unchanged_by(self, node: int) -> bool:
        """Say whether a finding on this node is sure to open and block nothing."""
        return self.is_dead_end(node) and self._opened.issuperset(self._parents[node])

    def open_arcs(self, start: int) -> set[tuple[int, int]]:
        """Return each arc, as parent and child, along which an open trail leads away from this node."""
        return {
            (node, other) if is_child else (other, node)
            for node, from_parent in self._search([start], self.known)
            for other, is_child in self.onward(node, from_parent)
        }

    def connected(self, starts: Collection[int]) -> set[int]:
        """Return the nodes that are d-connected to any of these."""
        return {node for node, _ in self._search(starts, self.known)}

    def connectable(self, starts: Collection[int]) -> set[int]:
        """Return the nodes that would be connected, were the right findings withdrawn."""
        return {node for node, _ in self._search(starts, self._settled)}

    def open_trail(self, start: int, end: int) -> Trail | None:
        """Return a shortest active trail between two nodes, or None if they are d-separated."""
        return _shortest(self._search([start], self.known, end), end)

    def blocked_trail(self, starts: Collection[int], end: int) -> tuple[Trail | None, list[int]]:
        """For d-separated nodes, return a trail that findings block, and observed nodes enough to block all trails."""
        first, blockers = None, list[int]()
        while trail := _shortest(self._search(starts, self._settled.union(blockers), end), end):
            first = first or trail
            effects = set(self.common_effects_on(trail))
            blockers.append(next(n for n in reversed(trail[:-1]) if n in self.known and n not in effects))
        return first, blockers

    def common_effects_on(self, trail: Trail) -> Iterator[int]:
        """Yield the trail's colliders, in order."""
        for before, node, after in zip(trail, trail[1:], trail[2:], strict=False):
            if before in self._parents[node] and after in self._parents[node]:
                yield node

    def opened_by(self, node: int, also_known: Collection[int] = ()) -> set[int]:
        """Return the common effects that a finding on this node opens: those at or above it, up to any known node."""
        known = self.known.union(also_known)
        unknown = [tuple(parent for parent in own if parent not in known) for own in self._parents]
        return reachable([node], unknown)


def _shortest(visits: Visits, end: int) -> Trail | None:
    trails = []
    for from_parent in (True, False):
        visit: Visit | None = (end, from_parent)
        trail = []
        while visit in visits:
            trail.append(visit[0])
            visit = visits[visit]
        if trail:
            trails.append(tuple(reversed(trail)))
    return min(trails, key=len, default=None)
