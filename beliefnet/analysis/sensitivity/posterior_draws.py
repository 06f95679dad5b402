"""Draws of every uncertain table, given the evidence.

Rows with sample sizes come from their exact posterior, however much evidence there is. The evidence is part of a single
case, so the rest of that case is drawn first, and then each row that it used has one more count. Parameters come from
their own distributions, and each draw is weighted by how likely they make the evidence (importance sampling).
"""

import math
from collections import defaultdict
from collections.abc import Collection

import numpy as np

from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.posteriors.underflow import settled_beliefs
from beliefnet.analysis.sensitivity.gradients import with_whole_tables
from beliefnet.inference.compiled.traceback import draw_cases
from beliefnet.inference.dirichlet import count_case, draw_rows
from beliefnet.inference.draws import nodes_with_sample_sizes
from beliefnet.inference.engine import ZeroProbabilityError
from beliefnet.inference.factors import Scope
from beliefnet.inference.joint_by_draw import JointByDraw, Tables
from beliefnet.model.errors import TooLargeError
from beliefnet.model.tables import Array

ENTRIES_AT_ONCE = 30_000_000
LEVELS = 2**52


class PosteriorDraws:
    """Draws the tables that bear on the `asked` variables or on the evidence. Each draw takes `entries` numbers."""

    def __init__(self, query: Query, asked: Collection[int]) -> None:
        self._query, source = query, query.source
        seen = [finding.variable for finding in query.findings]
        ancestors = query.on(source.in_plain_numbers).engine.factors.ancestors
        relevant, informed = set(ancestors([*asked, *seen])), set(ancestors(seen))
        self._formulas = [v for v, names in source.table_sources.items() if names and v in relevant]
        network, too_large = with_whole_tables(source.in_plain_numbers, self._formulas)
        if too_large:
            raise TooLargeError(f"The rule of {too_large[0]} has too many rows to be written out under each draw.")
        self.base = query.on(network)
        self._row_nodes = {v: node for v, node in nodes_with_sample_sizes(network).items() if v in relevant}
        self._informed = sorted(informed.intersection(self._row_nodes))
        self._varying = {*self._row_nodes, *self._formulas}
        self.entries = sum(network.table(network.nodes[v].name).size for v in self._varying) + len(source.parameters)
        self.stride = max(1, ENTRIES_AT_ONCE // max(1, self.entries))
        self._stacks, self._room = self._stack_rows(), np.empty(0)

        self.is_weighted = not informed.isdisjoint(self._formulas)
        self._proposing = self.base  # the rows are drawn as if this query's tables were the true ones
        if self.is_weighted:
            if self.base.engine.log_probability(query.findings) == -math.inf:
                self._proposing = query
            self._evidence = self.joint()
            self._proposed_evidence = self._plan(self._proposing, self._row_nodes)

    def _stack_rows(self) -> list[tuple[list[int], Array, Array]]:
        """Return the variables with each number of states, and their rows and sample sizes end to end."""
        by_states = defaultdict(list)
        for variable, node in self._row_nodes.items():
            by_states[len(node.states)].append(variable)
        stacks = []
        for states, variables in by_states.items():
            nodes = [self._row_nodes[variable] for variable in variables]
            rows = np.concatenate([node.table.reshape(-1, states) for node in nodes])
            sizes = np.concatenate([np.full(node.table.shape[:-1], node.sample_size).ravel() for node in nodes])
            stacks.append((variables, rows, sizes))
        return stacks

    def joint(self, given: Scope = (), targets: Scope = ()) -> JointByDraw:
        """Plan a question for these draws. `stride` falls to as many as it can take at once."""
        return self._plan(self.base, self._varying, given, targets)

    def _plan(self, query: Query, varying: Collection[int], given: Scope = (), targets: Scope = ()) -> JointByDraw:
        chance = set(varying).difference(query.network.utilities)
        keeps_zeros = chance.isdisjoint(self._formulas)
        joint = JointByDraw(
            query.engine, query.network, query.findings, chance, given, targets, keeps_zeros=keeps_zeros
        )
        self.stride = min(self.stride, joint.stride)
        return joint

    def beliefs_now(self, joint: JointByDraw, targets: Scope) -> dict[int, list[float]]:
        """Return the beliefs, given the plan of their draws. Unless parameters vary, that plan serves for them too."""
        query = self._query
        if self._formulas:
            values = query.engine.marginals(query.findings, targets)[0]
        else:
            found, logs = joint({v: node.table[..., None] for v, node in self._row_nodes.items()}, 1)
            if logs[0] == -math.inf:
                raise ZeroProbabilityError
            values = np.full(query.engine.factors.offsets[-1], np.nan)
            values[query.engine.factors.rows(targets)] = found[:-1, 0]
        return settled_beliefs(query, targets, values.tolist())

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Tables, Tables, Array]:
        """Return `count` draws of the chance nodes' tables and of the utilities, and the log weight of each draw.

        The next call overwrites them.
        """
        rows, formulas = self._draw_rows(count, rng), self._draw_formulas(count, rng)
        utilities = {u: formulas.pop(u) for u in self._query.source.utilities if u in formulas}
        tables, log_weights = rows | formulas, np.zeros(count)
        if self.is_weighted:
            log_weights = self._evidence(tables, count)[1] - self._proposed_evidence(rows, count)[1]
        return tables, utilities, log_weights

    def _draw_formulas(self, count: int, rng: np.random.Generator) -> dict[int, Array]:
        if not self._formulas:
            return {}
        parameters = self._query.source.parameters
        # Independent levels, and not Sobol points, since the errors of the quantiles assume them.
        values = parameters.draw((rng.integers(LEVELS, size=(parameters.dimensions, count)) + 0.5) / LEVELS)
        tables = {variable: self._query.source.table_at(variable, values) for variable in self._formulas}
        return {variable: np.broadcast_to(table, (*table.shape[:-1], count)) for variable, table in tables.items()}

    def _draw_rows(self, count: int, rng: np.random.Generator) -> dict[int, Array]:
        if len(self._room) < self.entries * count:
            self._room = np.empty(self.entries * count)
        tables, room = {}, self._room
        for variables, rows, sizes in self._stacks:
            drawn, end = draw_rows(rows, sizes, count, rng, room).reshape(-1, count), 0
            room = room[drawn.size :]
            for variable in variables:
                table = self._row_nodes[variable].table
                tables[variable] = drawn[end : (end := end + table.size)].reshape(*table.shape, count)
        if self._informed:
            factors = self._proposing.engine.factors
            case = draw_cases(factors, self.base.findings, count, rng, below=False)
            for variable in self._informed:
                entries = tuple(case[member] for member in factors.scope(variable))
                count_case(tables[variable], self._row_nodes[variable].sample_size, entries, rng)
        return tables
