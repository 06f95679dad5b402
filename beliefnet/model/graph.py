"""Walking a graph whose nodes are numbered."""

import graphlib
from collections.abc import Iterable, Sequence


def reachable(start: Iterable[int], neighbours: Sequence[Iterable[int]]) -> set[int]:
    """Return the start with its ancestors or descendants, as `neighbours` gives parents or children."""
    found = set(start)
    pending = list(found)
    while pending:
        for variable in neighbours[pending.pop()]:
            if variable not in found:
                found.add(variable)
                pending.append(variable)
    return found


def parents_first(parents: Sequence[Sequence[int]]) -> tuple[int, ...]:
    """Sort by Kahn's method, leaving out whatever is on or below a cycle.

    Seeded samples follow this order. It is that of `graphlib`, which takes several times as long.

    >>> parents_first([[2], [], [1]]), parents_first([[1], [0], []])
    ((1, 2, 0), (2,))
    """
    children: dict[int, list[int]] = {}
    for child, own in enumerate(parents):
        children.setdefault(child, [])
        for parent in own:
            children.setdefault(parent, []).append(child)
    waiting = list(map(len, parents))
    order = [variable for variable in children if not waiting[variable]]
    for variable in order:  # which grows
        for child in children[variable]:
            waiting[child] -= 1
            if not waiting[child]:
                order.append(child)
    return tuple(order)


def find_cycle(parents: Sequence[Sequence[int]]) -> list[int]:
    """Return a path along arcs that ends where it starts, or an empty one if there is none."""
    try:
        graphlib.TopologicalSorter(dict(enumerate(parents))).prepare()
    except graphlib.CycleError as error:
        return list(error.args[1])
    return []
