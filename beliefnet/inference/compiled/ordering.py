"""Greedy elimination orders (Kjaerulff 1990). No one heuristic wins on every network."""

import heapq
import math
import random
from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from beliefnet.inference.factors import Scope
from beliefnet.inference.limits import too_large

Heuristic = Literal["weight", "fill", "weighted fill"]

HOPELESS_BITS = 47  # a table of a petabyte, at which planning stops
MOST_SCORED_NEIGHBOURS = 40  # counting a hub's missing arcs would make planning quadratic


def elimination_order(
    scopes: Iterable[Scope],
    sizes: Mapping[int, int],
    kept: Collection[int],
    heuristic: Heuristic,
    *,
    last: Collection[int] = (),
    rng: random.Random | None = None,
) -> list[int]:
    """Order the variables that are not kept, with those in `last` at the end. `rng` jitters the scores."""
    neighbours: dict[int, set[int]] = {}
    for scope in scopes:
        for variable in scope:
            neighbours.setdefault(variable, set()).update(scope)
    bits = {variable: math.log2(sizes[variable]) for variable in neighbours}
    weight = {variable: sum(map(bits.__getitem__, near)) for variable, near in neighbours.items()}
    for variable, near in neighbours.items():
        near.remove(variable)

    def score(variable: int) -> tuple[bool, float, float, int]:
        near, fill = neighbours[variable], 0.0
        if heuristic == "weight":
            pass
        elif len(near) > MOST_SCORED_NEIGHBOURS:
            fill = math.inf
        elif heuristic == "fill":
            fill = sum(len(near - neighbours[other]) for other in near) - len(near)
        else:
            size = sizes.__getitem__
            fill = sum(size(other) * (sum(map(size, near - neighbours[other])) - size(other)) for other in near)
        if rng:
            return variable in last, fill * rng.uniform(1, 1.5), weight[variable] + rng.random(), variable
        return variable in last, fill, round(weight[variable], 6), variable

    scores = {variable: score(variable) for variable in neighbours if variable not in kept}
    heap = sorted(scores.values())
    order = []
    while heap:
        entry = heapq.heappop(heap)
        variable = entry[-1]
        if scores.get(variable) is not entry:
            continue
        if weight[variable] > HOPELESS_BITS:
            raise too_large(8 * 2.0**HOPELESS_BITS, at_least=True)
        del scores[variable]
        order.append(variable)
        near = neighbours.pop(variable)
        touched = set(near)
        for other in near:
            theirs = neighbours[other]
            theirs.remove(variable)
            weight[other] -= bits[variable]
            for new in near - theirs:
                if new != other:
                    if heuristic != "weight":
                        touched |= theirs & neighbours[new]
                    theirs.add(new)
                    weight[other] += bits[new]
        for other in touched:
            if other in scores:
                scores[other] = entry = score(other)
                heapq.heappush(heap, entry)
    return order
