"""Expectation maximisation (EM), accelerated by SQUAREM (Varadhan and Roland 2008).

Where most of the information about a row is missing, plain EM takes tiny steps though the answer is far. So every
two steps are extrapolated, each row by a length of its own, since a large network has many slow rows at unlike rates.
Nor does a small step show convergence: the error is estimated as the step times the ratio of the row's total count to
the part of it that was observed or is prior.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from beliefnet.model.tables import Array

Tables = Mapping[int, Array]
Expectation = Callable[[Tables], tuple[Tables, float]]  # gives the expected counts and the log likelihood
ROUNDING = 1e-14
GROWTH = 4  # of the longest extrapolation, after one that did well
MOST_SHRINKAGE = 10  # of an entry by one extrapolation, so that none reaches 0


class Round(NamedTuple):
    tables: Array  # after the round, end to end
    score: float  # the log posterior before it
    error: float  # how far a probability may be from its limit


class EM:
    """Finds the tables of greatest posterior probability. Inside, all tables are flattened into one vector.

    `expect` is the E step. `pseudocounts` are the Dirichlet priors, and `whole_counts` the counts of cases that show a
    node with all its parents. Both are by variable, and have the shapes of the tables.
    """

    def __init__(self, expect: Expectation, pseudocounts: Tables, whole_counts: Tables) -> None:
        self._expect, self._shapes = expect, {variable: table.shape for variable, table in pseudocounts.items()}
        self._ends = np.cumsum([table.size for table in pseudocounts.values()])[:-1]
        self._widths = np.concatenate([np.full(t.size // t.shape[-1], t.shape[-1]) for t in pseudocounts.values()])
        self._starts = np.cumsum(self._widths) - self._widths
        self._pseudocounts = self._flat(pseudocounts)
        self._firm = np.maximum(self._totals(self._pseudocounts + self._flat(whole_counts)), 1)

    def rounds(self, start: Tables) -> Iterator[Round]:
        """Yield, for each pass over the cases, the latest round that is no worse than those before."""
        tables, longest = self._flat(start), 1.0
        while True:
            yield (first := self._round(tables))
            yield (second := self._round(first.tables))
            step = first.tables - tables
            bend = second.tables - first.tables - step
            ratios = self._totals(step**2) / np.maximum(self._totals(bend**2), ROUNDING**2)
            lengths = np.clip(np.sqrt(ratios), 1, longest)
            guess = np.maximum(tables + 2 * lengths * step + lengths**2 * bend, second.tables / MOST_SHRINKAGE)
            settling = self._round(guess / self._totals(guess))
            yield settling if settling.score >= second.score else second
            last = self._round(settling.tables)
            if last.score >= second.score - 10 * ROUNDING * abs(second.score):
                longest *= GROWTH if lengths.max() == longest else 1
            else:
                last, longest = second, max(1.0, lengths.max() / GROWTH)
            yield last
            tables = last.tables

    def _round(self, tables: Array) -> Round:
        """Make one E step and one M step."""
        counts, log_likelihood = self._expect(self.by_variable(tables))
        weights = self._flat(counts) + self._pseudocounts
        totals = self._totals(weights)
        after = np.divide(weights, totals, out=tables.copy(), where=totals > 0)
        log_prior = self._pseudocounts @ np.log(tables, out=np.zeros(len(tables)), where=tables > 0)
        moves = np.abs(after - tables)
        error = (moves * np.where(moves > ROUNDING, np.maximum(totals / self._firm, 1), 1)).max()
        return Round(after, log_likelihood + float(log_prior), float(error))

    def by_variable(self, tables: Array) -> Tables:
        """Split the flat vector back into tables."""
        parts = zip(self._shapes.items(), np.split(tables, self._ends), strict=True)
        return {variable: part.reshape(shape) for (variable, shape), part in parts}

    def _flat(self, tables: Tables) -> Array:
        return np.concatenate([tables[variable].ravel() for variable in self._shapes])

    def _totals(self, entries: Array) -> Array:
        """Return, for each entry, the total of its row."""
        return np.repeat(np.add.reduceat(entries, self._starts), self._widths)
