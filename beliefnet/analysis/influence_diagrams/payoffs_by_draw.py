"""The expected utility of every way of acting under each draw of the parameters, by exact inference in each.

The engine takes a batch of draws as one more axis on the tables that vary. A *cell* is indexed [what decision 1 newly
sees][its option][what decision 2 newly sees][its option]..., as in `objectives`, but holds plain utilities.
"""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from beliefnet.analysis.influence_diagrams.diagram import joint_prospects
from beliefnet.analysis.influence_diagrams.risk import RUIN
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.inference.compiled.kernels import numbered_einsum
from beliefnet.inference.dirichlet import draw_rows
from beliefnet.inference.draws import SCRAMBLINGS, Row, check_weights, nodes_with_sample_sizes, power_of_two
from beliefnet.inference.engine import ZeroProbabilityError
from beliefnet.inference.factors import Scope, align
from beliefnet.inference.limits import check_memory
from beliefnet.model.errors import QuestionError, TooLargeError
from beliefnet.model.parameters import Values
from beliefnet.model.tables import Array

ENTRIES_AT_ONCE, MOST_AT_ONCE, FEWEST_AT_ONCE = 2_000_000, 16_384, 4
MOST_CELLS = 20_000


class DrawnPayoffs(NamedTuple):
    """All are joint with the evidence, and scaled so that the weights average about 1."""

    utilities: Array  # [draw][cell]: P(what is seen) × expected utility, or under a risk attitude expected score
    weights: Array  # [draw]: how likely the draw makes the evidence
    chances: Array  # [draw][what the first decision sees]


class Round(NamedTuple):
    """The draws that are worked on together: `SCRAMBLINGS` independent sets of them, end to end."""

    values: Values
    rows: Mapping[Row, Array]  # those that were asked for, each indexed [draw][state]
    more_levels: Array  # [dimension][draw], for a study's data
    payoffs: DrawnPayoffs


class PayoffsByDraw:
    """Tabulates a solver's decisions. The nodes in `seen` are observed too, just before the decision `solver.before`.

    They are the slower part of that decision's axis of what it sees, and have `seen_size` combinations.
    """

    def __init__(self, solver: Solver, seen: Collection[int] = ()) -> None:
        self.solver, self.network = solver, solver.query.source
        self.base = solver.query.on(self.network.in_plain_numbers)
        knowledge, known, stages = solver.diagram.knowledge, set[int](), list[Scope]()
        more = tuple(sorted(set(seen) - knowledge[solver.before] - solver.diagram.observed))
        check_options_stay(solver, more)
        for decision, knows in knowledge.items():
            if not known <= knows:
                raise QuestionError("With uncertain parameters, this needs decisions that recall what went before.")
            stages += [(*(more if decision == solver.before else ()), *sorted(knows - known)), (decision,)]
            known |= knows | {decision}
        self._stages = [
            tuple(v for v in stage if v not in more or place == 2 * self._stage_of_news())
            for place, stage in enumerate(stages)
        ]
        self._variables = tuple(variable for stage in self._stages for variable in stage)
        sizes = self.base.engine.factors.sizes
        self.cell = tuple(math.prod(sizes[variable] for variable in stage) for stage in self._stages)
        self.seen_size = math.prod(sizes[variable] for variable in more)
        if math.prod(self.cell) > MOST_CELLS:
            raise TooLargeError(
                f"Under each draw up to {MOST_CELLS:,} combinations of options and things seen are weighed, and there "
                f"are {math.prod(self.cell):,}. Give some of what is observed as evidence."
            )
        self.relevant, self._scopes = self._bearing_on(self.network.utilities), utility_scopes(solver)
        own = [self.network.utilities] if solver.attitude else [[utility] for utility in self.network.utilities]
        self._relevant_by_term = list(map(self._bearing_on, own))
        self.row_nodes = {v: node for v, node in nodes_with_sample_sizes(self.network).items() if v in self.relevant}
        self._log_evidence = solver.query.engine.log_probability(solver.query.findings)

    def _bearing_on(self, utilities: Sequence[int]) -> set[int]:
        asked = [*self._variables, *utilities, *(finding.variable for finding in self.base.findings)]
        return set(self.base.engine.factors.ancestors(asked))

    @property
    def terms(self) -> range:
        """The numbers of the terms that add up to a payoff: one for each utility node, or one under a utility curve."""
        return range(len(self._scopes))

    def terms_using(self, parameters: set[str]) -> list[int]:
        tables = {variable for variable, names in self.network.table_parameters.items() if names & parameters}
        return [term for term in self.terms if not tables.isdisjoint(self._relevant_by_term[term])]

    def _stage_of_news(self) -> int:
        return list(self.solver.diagram.knowledge).index(self.solver.before)

    @property
    def informed_decisions(self) -> int:
        """How many of the last decisions are made after information arrives."""
        return len(self.solver.diagram.knowledge) - self._stage_of_news()

    @property
    def sources(self) -> set[str]:
        """The uncertain parameters that can bear on the payoffs."""
        return set().union(*(names for v, names in self.network.table_sources.items() if v in self.relevant))

    def count_rounds(self, more_dimensions: int = 0) -> int:
        return self._round_sizes(more_dimensions)[0]

    def _round_sizes(self, more_dimensions: int) -> tuple[int, int]:
        return self.solver.query.sampling.round_sizes(
            len(self.network.parameters) + more_dimensions + math.prod(self.cell)
        )

    def rounds(
        self, rows: Collection[Row] = (), more_dimensions: int = 0, *, price: float = 0.0, fixed: Values | None = None
    ) -> Iterator[Round]:
        """Yield the query's draws, which are the same at every call. The `price` is taken from every outcome."""
        sampling, parameters = self.solver.query.sampling, self.network.parameters
        rounds, each = self._round_sizes(more_dimensions)
        for number in range(rounds):
            rng, count = np.random.default_rng([sampling.seed, number]), SCRAMBLINGS * each
            levels = sampling.levels(parameters.dimensions + more_dimensions, each, number)
            values, drawn = parameters.draw(levels, fixed), {row: row.draw(self.network, count, rng) for row in rows}
            payoffs = self.tabulate(values, count, drawn, rng, price)
            if not number:
                check_weights(payoffs.weights)
            yield Round(values, drawn, levels[parameters.dimensions :], payoffs)

    def tabulate(
        self,
        values: Values,
        count: int,
        rows: Mapping[Row, Array] | None = None,
        rng: np.random.Generator | None = None,
        price: float = 0.0,
        terms: Sequence[int] | None = None,
    ) -> DrawnPayoffs:
        """Return the payoffs at `count` values of the parameters. One that is not an array is at its base value.

        Rows with sample sizes are drawn with `rng`, except the given `rows`. Without it they stay at their means.
        With `terms`, the payoffs are the sum of only those.
        """
        terms = self.terms if terms is None else terms
        relevant = set[int]().union(*(self._relevant_by_term[term] for term in terms))
        varied = {name for name, each in values.items() if np.ndim(each)}
        tables = [v for v, names in self.network.table_parameters.items() if v in relevant and names & varied]
        sizes, parents = self.base.engine.factors.sizes, self.network.parents
        scopes = [(*parents[v], v) for v in (*tables, *(self.row_nodes if rng else ()))]
        scopes += [tuple({*self._variables, *self._scopes[term]}) for term in terms]
        entries = sum(math.prod(sizes[variable] for variable in scope) for scope in scopes)
        check_memory(32 * FEWEST_AT_ONCE * entries, "Give the utility nodes fewer parents")
        stride, parts = int(np.clip(power_of_two(ENTRIES_AT_ONCE / entries), FEWEST_AT_ONCE, MOST_AT_ONCE)), []
        start = 0
        while start < count:
            part, size = slice(start, start + stride), min(stride, count - start)
            own = {name: each[part] if name in varied else each for name, each in values.items()}
            drawn = {variable: self.network.table_at(variable, own) for variable in tables}
            if rng:
                drawn |= self._draw_rows({row: each[part] for row, each in (rows or {}).items()}, size, rng)
            try:
                parts.append(self._payoffs(drawn, size, price, terms))
                start += size
            except TooLargeError:
                if (stride := stride // 8) < 1:
                    raise
        return DrawnPayoffs(*map(np.concatenate, zip(*parts, strict=True)))

    def averaged(self) -> Array:
        """Return the payoffs [cell] as the solver has them, averaged over its own draws."""
        diagram, query = self.solver.diagram, self.solver.diagram.query
        prospects = joint_prospects(query.engine, query.findings, self._variables, diagram.network.utilities).prospects
        return diagram.restricted(diagram.scale.worth(prospects), self._variables, 0).reshape(self.cell)

    def _draw_rows(self, given: Mapping[Row, Array], count: int, rng: np.random.Generator) -> dict[int, Array]:
        tables = {}
        for variable, node in self.row_nodes.items():
            tables[variable] = draw_rows(self.network.table(node.name), node.sample_size, count, rng)
        for row, drawn in given.items():
            if row.variable in tables:
                tables[row.variable][row.position] = drawn.T
        return tables

    def _payoffs(self, tables: Mapping[int, Array], count: int, price: float, terms: Sequence[int]) -> DrawnPayoffs:
        chance = {v: table for v, table in tables.items() if v not in self.network.utilities}
        cell = list(range(len(self._variables)))
        utilities: Any = 0
        amounts = utility_terms(self.solver, tables, price)
        for term in terms:
            given = tuple(dict.fromkeys((*self._variables, *self._scopes[term])))
            own = {variable: table for variable, table in chance.items() if variable in self._relevant_by_term[term]}
            joint, draw = self._joint(own, given, count), len(given)
            axes = [*map(given.index, self._scopes[term]), draw]
            utilities = utilities + numbered_einsum(joint, list(range(draw + 1)), amounts[term], axes, [*cell, draw])
        utilities = self.solver.diagram.restricted(utilities, self._variables, 1)
        options = math.prod(self.cell[1::2])  # each was a uniform draw
        chances = joint.reshape(self.cell[0], -1, joint.shape[-1]).sum(axis=1).T
        utilities = options * utilities.reshape(-1, utilities.shape[-1]).T.reshape(-1, *self.cell)
        found = utilities, chances.sum(axis=1), chances
        return DrawnPayoffs(*(np.broadcast_to(each, (count, *each.shape[1:])) for each in found))

    def _joint(self, tables: Mapping[int, Array], given: Scope, count: int) -> Array:
        """Return P(given, evidence | draw) / P(evidence), indexed [given]...[draw]; or one draw, if none differs."""
        engine, draw = (
            self.base.engine.with_draws(self.base.network, tables, count) if tables else (self.base.engine, None)
        )
        try:
            joint, _, log_evidence = engine.joint(self.base.findings, given if draw is None else (*given, draw))
        except ZeroProbabilityError:
            return np.zeros((*(engine.factors.sizes[variable] for variable in given), 1))
        return joint[..., None] if draw is None else joint * (count * math.exp(log_evidence - self._log_evidence))


def check_options_stay(solver: Solver, seen: Collection[int]) -> None:
    """A table by draw has one set of options, with and without the information."""
    for variable in solver.diagram.opening_or_closing(seen):
        raise QuestionError(
            f"Seeing {solver.query.source.nodes[variable].name} changes which options there are, so it cannot be "
            "valued together with a parameter. Value it apart, or enter its result as evidence."
        )


def utility_scopes(solver: Solver) -> list[Scope]:
    """Return the parents of each term of the utility. A utility curve makes one term of them all."""
    network = solver.query.source
    scopes = [network.parents[utility] for utility in network.utilities]
    return [tuple(sorted(set().union(*scopes)))] if solver.attitude else scopes


def utility_terms(solver: Solver, tables: Mapping[int, Array], price: float | Array) -> list[Array]:
    """Return each term, indexed [parent 1]...[draw], given the drawn `tables`. A curve scores what a price leaves."""
    network, attitude = solver.query.source, solver.attitude
    terms = [tables[u] if u in tables else network.table(network.nodes[u].name)[..., None] for u in network.utilities]
    if not attitude:
        return terms
    (scope,) = utility_scopes(solver)
    money = sum(
        align(t, (*network.parents[u], -1), (*scope, -1)) for u, t in zip(network.utilities, terms, strict=True)
    )
    amounts, where = np.unique(left := money - price, return_inverse=True)
    scores = attitude.score(amounts)
    if not (valid := np.isfinite(scores)).all():
        if not np.any(price):
            raise QuestionError(f"The utility curve has no finite value at {amounts[valid.argmin()]:g}.")
        scores[~valid] = -RUIN * (np.abs(scores[valid]).max(initial=0) or 1)
    return [scores[where].reshape(np.shape(left))]


def roll_back(actual: Array, believed: Array, decisions: int) -> Array:
    """Sum a table [...][cell] over its last decisions, each made as is best for `believed`, which may broadcast."""
    for left in reversed(range(decisions)):
        options = believed.argmax(axis=-1)[..., None]
        actual = np.take_along_axis(actual, options, -1)[..., 0].sum(axis=-1)
        believed = believed.max(axis=-1).sum(axis=-1) if left else believed
    return actual


def shares_best(payoffs: DrawnPayoffs, options: Sequence[int]) -> Array:
    """Share each draw's weight among the best to commit to of the first decision's `options`, as [draw][option]."""
    utilities = payoffs.utilities
    by_option = roll_back(utilities, utilities, utilities.ndim // 2 - 1).sum(axis=1)[:, options]
    best = by_option >= by_option.max(axis=1, keepdims=True) - 1e-13 * np.abs(by_option).max(axis=1, keepdims=True)
    return np.asarray(best * (payoffs.weights / best.sum(axis=1))[:, None])


def by_scrambling(figures: Array) -> Array:
    """Sum figures [draw]... within each scrambling."""
    return np.asarray(figures.reshape(SCRAMBLINGS, -1, *figures.shape[1:]).sum(axis=1))


def ratio_with_error(sums: Array, weights: Array) -> tuple[Array, Array]:
    """Return a weighted mean and its standard error, from sums [scrambling]... and each scrambling's weight."""
    mean = sums.sum(axis=0) / weights.sum()
    residuals = sums - np.multiply.outer(weights, mean)
    return mean, np.sqrt((residuals**2).sum(axis=0) * len(weights) / (len(weights) - 1)) / weights.sum()


def chance_best(solver: Solver) -> tuple[Array, Array]:
    """Return the chance that each option that is always open would prove best if the parameters were known."""
    options = solver.diagram.options_always_open()
    sums = sum(by_scrambling(shares_best(each.payoffs, options)) for each in PayoffsByDraw(solver).rounds())
    chances, errors = ratio_with_error(np.asarray(sums), np.sum(sums, axis=1))
    return chances, np.maximum(errors, 1 / solver.query.sampling.draws)  # nothing rarer than one draw can be seen
