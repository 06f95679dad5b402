"""The part of a network that one question needs, cut down to the states that are still possible."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from beliefnet.inference.engine import Findings, ZeroProbabilityError
from beliefnet.inference.factors import Factors, Scope
from beliefnet.model.tables import Array

CASE = -1  # stands in scopes for the axis along which a batch's cases lie
NOMINAL_CASES = 256  # the length of that axis for planning


class Problem:
    """The inputs of one contraction: the CPTs that matter, and a vector of likelihoods for some variables.

    Only ancestors of the variables named are included, as the rest (barren nodes) sum to 1.

    Parameters
    ----------
    targets
        The variables whose marginals are wanted.
    weighted
        The variables that take a vector of likelihoods ("weights") at each run.
    kept
        The variables that are never summed out. `CASE` among them makes the problem a batch.
    observed
        Hard findings that hold in every run, and so are sliced out of the tables.
    narrow
        Whether to drop states that zeros in the tables rule out.
    fewest_weights
        Whether a target that is not weighted goes without a vector of ones, if another table will sum it out.

    Attributes
    ----------
    windows
        For each variable, the slice of its states that is left. One with a single state is in no scope, unless kept.
    tables, scopes
        The sliced CPTs, and the variables of each one's axes. `scopes` goes on with those of the weights.
    weight_leaves
        For each variable with weights, their position in `scopes`.
    """

    def __init__(
        self,
        factors: Factors,
        *,
        targets: Scope = (),
        weighted: Iterable[int] = (),
        kept: Scope = (),
        observed: Findings = (),
        narrow: bool = False,
        fewest_weights: bool = False,
    ) -> None:
        self.factors = factors
        self.kept = kept
        self.targets = [target for target in targets if target not in kept]
        wanted = dict.fromkeys([*self.targets, *weighted])
        self.variables = factors.ancestors(
            [*wanted, *(v for v in kept if v != CASE), *map(attrgetter("variable"), observed)]
        )
        self.windows = {variable: slice(0, factors.sizes[variable]) for variable in self.variables}
        for finding in observed:
            assert finding.state is not None
            self.windows[finding.variable] = slice(finding.state, finding.state + 1)
        if narrow:
            self._narrow()
        self.sizes = {variable: window.stop - window.start for variable, window in self.windows.items()}
        self.sizes[CASE] = NOMINAL_CASES

        free = {variable for variable, size in self.sizes.items() if size > 1}.union(kept)
        self.cut: dict[int, Any] = {v: window if v in free else window.start for v, window in self.windows.items()}
        self.tables = self.cut_tables(factors.tables)
        self.scopes = [tuple(filter(free.__contains__, factors.scope(variable))) for variable in self.variables]
        if len(self.variables) < 2:  # so that there is a root, and each table has a sibling to be its derivative
            self.tables.append(np.ones(()))
            self.scopes.append(())
        # The weights follow the tables, as further leaves of the contraction.
        batch = (CASE,) if CASE in kept else ()
        self.weight_leaves: dict[int, int] = {}
        given_weights = set(weighted)
        if fewest_weights:
            free.difference_update(*map(factors.parents.__getitem__, self.variables))
        for variable in wanted:
            if variable in free or variable in given_weights:
                self.weight_leaves[variable] = len(self.scopes)
                own = (variable,) if isinstance(self.cut[variable], slice) else ()
                self.scopes.append(own + batch if variable in given_weights else own)

    def cut_tables(self, tables: Sequence[Array]) -> list[Array]:
        """Return the part of each variable's table that lies in the windows."""
        cut, scope = self.cut.__getitem__, self.factors.scope
        return [tables[variable][(*map(cut, scope(variable)), ...)] for variable in self.variables]

    def _narrow(self) -> None:
        """Shrink each window to the states that every table allows, until nothing changes (arc consistency)."""
        factors, windows = self.factors, self.windows
        holders: dict[int, list[int]] = {variable: [] for variable in self.variables}
        pending = dict.fromkeys(v for v in reversed(factors.order) if v in windows and not factors.tables[v].all())
        for owner in pending:
            for variable in factors.scope(owner):
                holders[variable].append(owner)
        while pending:
            owner, _ = pending.popitem()
            scope = factors.scope(owner)
            allowed = factors.tables[owner][tuple(map(windows.__getitem__, scope))] > 0
            for variable in scope:
                states = np.flatnonzero(allowed.reshape(len(allowed), -1).any(axis=1))
                if not len(states):
                    raise ZeroProbabilityError
                if states[-1] - states[0] + 1 < len(allowed):
                    start = windows[variable].start
                    windows[variable] = slice(start + int(states[0]), start + int(states[-1]) + 1)
                    pending.update((other, None) for other in holders[variable] if other != owner)
                allowed = np.moveaxis(allowed, 0, -1)
