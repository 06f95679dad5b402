"""A long strategy solved only at beliefs that can arise (point-based backups, after Pineau, Gordon and Thrun 2003).

That is many times quicker than solving at every belief. The strategy is worth what it says, but may not be the best.
A short one meets so few beliefs that all can be taken, and then it is the best.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from beliefnet.analysis.influence_diagrams.value_vectors import Context, Controller, Position, StageModel
from beliefnet.model.tables import Array

CELLS = 40  # of the grid on which beliefs are merged, along the square root of each probability


class PointBasedController(Controller):
    """`most` is the number of beliefs for each stage and context. `missed` is 0 if that leaves none out."""

    def __init__(self, model: StageModel, most: int) -> None:
        self.model, self._buys, self.missed = model, True, 0.0
        self.vectors, self._moves = [{} for _ in model.stages], [{} for _ in model.stages]
        for place, by_context in reversed(list(enumerate(self._arising(most)))):
            for context, beliefs in by_context.items():
                self._moves[place][context] = moves = self.moves_at(place, context, beliefs)
                self.vectors[place][context] = self._summed(place, context, moves)
        self.start, self.worth = Position(0, (), 0), float(self.vectors[0][()][0, 0])

    def _arising(self, most: int) -> Iterator[dict[Context, Array]]:
        """Yield each stage's likeliest beliefs, if every set of tests and every option were as likely as any other."""
        masses: dict[Context, Array] = {(): np.ones((1, 1))}
        for place, by_context in enumerate(self.model.by_context):
            states = next(iter(masses.values())).shape[1]
            sure = np.eye(states)[: states if place else 0]
            masses = {context: masses.get(context, sure) for context in by_context}
            yield {c: np.vstack([mass / mass.sum(axis=1, keepdims=True), sure]) for c, mass in masses.items()}
            if place + 1 == len(self.vectors):
                return
            onward: dict[Context, list[Array]] = defaultdict(list)
            for context, stage in by_context.items():
                joints = self.carried_on(Position(place, context, 0), np.array(list(stage.joints.values())))
                for knowledge, after in zip(stage.joints, masses[context] @ joints, strict=True):
                    for following in set(stage.contexts[knowledge].values()):
                        onward[following].append(after)
            masses = {c: mass for c, parts in onward.items() if len(mass := _possible(np.vstack(parts)))}
            if self.missed or any(len(mass) > most for mass in masses.values()):
                masses, self.missed = {c: _likeliest(mass, most) for c, mass in masses.items()}, np.inf


def _possible(masses: Array) -> Array:
    return np.asarray(masses[masses.any(axis=1)])


def _likeliest(masses: Array, most: int) -> Array:
    """Merge beliefs, each scaled by its chance, that are nearly the same, and return the likeliest."""
    cells = np.rint(CELLS * np.sqrt(masses / masses.sum(axis=1, keepdims=True))).astype(np.uint64)
    keys, where = np.unique(
        cells @ np.uint64(CELLS + 1) ** np.arange(masses.shape[1], dtype=np.uint64), return_inverse=True
    )
    merged = np.column_stack([np.bincount(where, column, len(keys)) for column in masses.T])
    kept = merged[np.argsort(-merged.sum(axis=1), kind="stable")[:most]]
    return np.asarray(kept / (kept.sum() or 1))
