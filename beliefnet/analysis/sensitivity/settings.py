"""A decision solved afresh at many settings of some parameters, with the others averaged over on common draws.

Settings go through `PayoffsByDraw` in batches. What that cannot tabulate (a utility curve, limited memory, a set
belief, very many things seen) is solved by `decide`, one setting at a time.
"""

import contextlib
import functools
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from beliefnet.analysis.evidence.deciding_over_time import for_deciding
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.advice import chance_best_if_found
from beliefnet.analysis.influence_diagrams.deciding import decide
from beliefnet.analysis.influence_diagrams.diagram import Memory
from beliefnet.analysis.influence_diagrams.payoffs_by_draw import (
    PayoffsByDraw,
    by_scrambling,
    ratio_with_error,
    roll_back,
    shares_best,
)
from beliefnet.analysis.influence_diagrams.rare_tails import check_tails
from beliefnet.analysis.influence_diagrams.restrictions import known_states
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.sensitivity.ranges import followers
from beliefnet.analysis.value_of_information.candidates import purchase_points
from beliefnet.inference.cohorts import declared_network
from beliefnet.inference.draws import SCRAMBLINGS, Sampling, check_weights
from beliefnet.model.convert import NetworkLike
from beliefnet.model.errors import QuestionError, TooLargeError
from beliefnet.model.findings import Evidence
from beliefnet.model.formulas.syntax import parse
from beliefnet.model.network import Network
from beliefnet.model.nodes import Decision, Utility
from beliefnet.model.parameters import Values, say_when
from beliefnet.model.tables import Array

Setting = Mapping[str, float]

DRAWS_AT_ONCE, NUMBERS_AT_ONCE = 2**16, 4_000_000
TIE = 1e-13  # of a worth: options that are closer than this are equal


@dataclass(frozen=True)
class SweepPoint:
    """The decision at one setting of the parameters, as a `Sweep` holds it.

    Attributes
    ----------
    at : mapping of str to float
        The value of each varied parameter.
    worth, error : float
        The expected utility of the best strategy (or its certain equivalent, or the belief), and its standard error.
    best : str or None
        The best option of the first decision. None if that depends on what it observes, or nothing is decided.
    options, errors : mapping of str to float
        The worth of committing to each option, and its standard error.
    lead_error : float
        The standard error of the gap between the two best options.
    chance_best, chance_best_errors : mapping of str to float or None
        The chance that each option would prove best were all else known, and its standard error. None if nothing
        else is uncertain, and in a two-way sweep.

    Examples
    --------
    >>> import beliefnet as bn
    >>> point = bn.sweep(bn.load("new_treatment"), "wtp", points=3).points[0]
    >>> point.at, point.best
    ({'wtp': 20000.0}, 'standard')
    """

    at: Mapping[str, float]
    worth: float
    error: float
    best: str | None
    options: Mapping[str, float]
    errors: Mapping[str, float]
    lead_error: float
    chance_best: Mapping[str, float] | None = None
    chance_best_errors: Mapping[str, float] | None = None


class SettingSolver:
    """Solves one question at any settings. A belief is asked as the expected utility of 1 for its state."""

    def __init__(
        self,
        network: NetworkLike,
        evidence: Evidence | None,
        belief: tuple[str, str] | None,
        memory: Memory,
        risk: Risk | None,
        do: Evidence | None,
        sampling: Sampling,
        engine: str,
    ) -> None:
        network = for_deciding(network, evidence, do, belief and belief[:1], risk=risk)
        if not network.parameters:
            raise QuestionError("The network has no parameters to vary. Its sensitivity analysis varies table entries.")
        with Query(
            network, evidence, engine, do, parameters="averaged" if network.quantities else "base case"
        ) as query:
            self.measure = "expected utility" if risk is None else "certain equivalent"
            is_deciding = belief is None and bool(query.undecided)
            if belief is not None:
                if risk is not None:
                    raise QuestionError("A risk attitude bears on a decision, and not on a belief.")
                network, self.measure = _rewarding(network, query, belief)
            elif not network.utilities:
                raise QuestionError("There is no utility node, so name a belief to follow: a node and its state.")
            if not query.undecided:
                network = network.replace(Decision(max(network, key=len) + " idle", ["a", "b"]))
        self.network, self.sampling = network, sampling
        self._decide = functools.partial(
            decide, evidence=evidence, memory=memory, risk=risk, do=do, draws=sampling.draws, seed=sampling.seed,
            engine=engine,
        )  # fmt: skip
        self._table: PayoffsByDraw | None = None
        with Query(network, evidence, engine, do, sampling=sampling) as query:
            solver = Solver(query, memory=memory)
            first, self._open = network.nodes[solver.before], solver.diagram.options_always_open()
            if risk is None and not query.cutting and all(finding.kind != "belief" for finding in query.findings):
                with contextlib.suppress(QuestionError, TooLargeError):
                    self._table = PayoffsByDraw(solver)
        self.given, self.unbought = tuple(query.premises), _tests_on_offer(solver) if is_deciding else ()
        self.decision: str | None = first.name if is_deciding else None
        self.options: tuple[str, ...] = tuple(first.states[option] for option in self._open) if is_deciding else ()
        self._drawn: dict[int, tuple[Array, Values]] = {}
        self._term_sums: dict[tuple[int, int], Array] = {}  # by term and round, with no parameter varied

    def solve(
        self, settings: Sequence[Setting], *, chances: bool = False, done: Callable[[int], None] = lambda count: None
    ) -> list[SweepPoint]:
        """Solve at each setting, all of the same parameters. `done` is called with the number solved so far."""
        chances, points = chances and bool(self.options), list[SweepPoint]()
        table = None if self.changing_options(settings[0]) else self._table
        batches = self._in_batches(table, settings, chances) if table else None
        for batch in batches or ([self._alone(setting, chances)] for setting in settings):
            points += batch
            done(len(points))
        return points

    def check_tails(self, settings: Sequence[Setting]) -> None:
        """Raise if values that are too rare to be drawn matter at these settings. `decide` checks those it solves."""
        if self._table and self.decision:
            for setting in settings:
                check_tails(self._table.solver, setting)

    def is_cheap(self, varied: Collection[str]) -> bool:
        """Say whether many settings of these parameters are solved at once, with nothing to average over."""
        table = None if self.changing_options(varied) else self._table
        return table is not None and not self._stays_uncertain(table, varied)

    def changing_options(self, varied: Collection[str]) -> list[str]:
        """Return those of the parameters that a condition on an option depends on."""
        by_decision = self.network.conditions.options.values()
        named = {name for conditions in by_decision for each in conditions.values() for name in each.values}
        return [name for name in varied if named & self._following([name])]

    def only_for_tests(self, varied: Collection[str]) -> list[str]:
        """Return those of the parameters that bear on the cost or availability of tests, and on nothing else."""
        if not self.unbought:
            return []
        texts = (getattr(node, key, None) for node in self.network.nodes for key in ("cost", "only_if"))
        in_tests = {name for text in texts if text and isinstance(text, str) for name in parse(text).names}
        in_tables = set[str]().union(*declared_network(self.network).table_parameters.values())
        idle = (name for name in varied if not (self._following([name]) & in_tables or self.changing_options([name])))
        return [name for name in idle if self._following([name]) & in_tests]

    def check_none_is_only_for_tests(self, varied: Collection[str]) -> None:
        for name in self.only_for_tests(varied):
            raise QuestionError(
                f"{name} bears only on tests, and the strategies of a tornado or a sweep buy none. To see how it moves "
                "the plan of tests, use `sensitivity`."
            )

    def _best(self, worth: float, options: Mapping[str, float]) -> str | None:
        least = worth - TIE * max(map(abs, options.values()), default=0)
        return next((name for name, each in options.items() if self.decision and each >= least), None)

    def _by_option(self, figures: Any) -> dict[str, float]:
        return dict(zip(self.options, map(float, figures), strict=False))

    def _alone(self, setting: Setting, chances: bool) -> SweepPoint:
        advice = self._decide(self.network.at(setting))
        worth = advice.expected_utility if advice.certain_equivalent is None else advice.certain_equivalent
        options, errors = (dict(each) if self.decision else {} for each in (advice.options, advice.errors))
        best, shares = self._best(worth, options), chance_best_if_found(advice) if chances else None
        return SweepPoint(
            dict(setting), worth, errors[best] if best else max(advice.errors.values(), default=0.0), best,
            options, errors, advice.lead_error,
            shares, shares and dict.fromkeys(shares, advice.chance_best_error),
        )  # fmt: skip

    def _in_batches(
        self, table: PayoffsByDraw, settings: Sequence[Setting], chances: bool
    ) -> Iterator[list[SweepPoint]]:
        following, uncertain = self._following(settings[0]), self._stays_uncertain(table, settings[0])
        draws_rows = chances and bool(table.row_nodes)
        is_drawn = uncertain or draws_rows
        numbers = len(self.network.parameters) + math.prod(table.cell)
        rounds, each = self.sampling.round_sizes(numbers)
        count = SCRAMBLINGS * each if is_drawn else 1
        moved = table.terms_using(following) if is_drawn and not chances else []
        still = [term for term in table.terms if term not in moved] if moved else []
        stride = 1 if draws_rows else max(1, min(DRAWS_AT_ONCE, NUMBERS_AT_ONCE // numbers) // count)
        for start in range(0, len(settings), stride):
            batch = settings[start : start + stride]
            utilities: Any = np.zeros(())
            weights: Any = np.zeros(())
            shares: Any = np.zeros(())
            for number in range(rounds if is_drawn else 1):
                values = self._values(batch, following, self._round(number, each) if is_drawn else None, count)
                payoffs = table.tabulate(values, len(batch) * count, terms=moved or None)
                _check_evidence(payoffs.weights.reshape(-1, count), batch)
                unmoved = sum(self._term_sum(table, term, number, each) for term in still)
                utilities = utilities + _sums(payoffs.utilities, len(batch)) + unmoved
                weights = weights + _sums(payoffs.weights, len(batch))
                if draws_rows:
                    payoffs = table.tabulate(values, count, rng=np.random.default_rng([self.sampling.seed, number]))
                if chances and is_drawn:
                    shares = shares + _sums(shares_best(payoffs, self._open), len(batch))
            yield [
                self._point(setting, utilities[:, i], weights[:, i], shares[:, i] if shares.ndim else None, uncertain)
                for i, setting in enumerate(batch)
            ]

    def _term_sum(self, table: PayoffsByDraw, term: int, number: int, each: int) -> Array:
        """A term that the varied parameters do not reach is the same at every setting, and for every bar."""
        if (term, number) not in self._term_sums:
            payoffs = table.tabulate(self._round(number, each)[1], SCRAMBLINGS * each, terms=[term])
            self._term_sums[term, number] = _sums(payoffs.utilities, 1)
        return self._term_sums[term, number]

    def _following(self, varied: Collection[str]) -> set[str]:
        """Return the varied parameters, and those that change with them."""
        return set(varied).union(*(followers(self.network.parameters, name) for name in varied))

    def _stays_uncertain(self, table: PayoffsByDraw, varied: Collection[str]) -> bool:
        """Return whether the payoffs are still uncertain when these parameters are fixed."""
        uses, needed = self.network.derived(_uses), set[str]()
        more = set().union(*(names for v, names in table.network.table_parameters.items() if v in table.relevant))
        while more := more.difference(varied, needed):
            needed |= more
            more = set().union(*map(uses.__getitem__, more))
        return not needed.isdisjoint(self.network.parameters.uncertain)

    def _round(self, number: int, each: int) -> tuple[Array, Values]:
        """Return one round's levels and draws. Only the last is kept, so that memory does not grow with the draws."""
        if number not in self._drawn:
            levels = self.sampling.levels(max(1, self.network.parameters.dimensions), each, number)
            self._drawn = {number: (levels, self.network.parameters.draw(levels))}
        return self._drawn[number]

    def _values(
        self, batch: Sequence[Setting], following: set[str], drawn: tuple[Array, Values] | None, count: int
    ) -> Values:
        """Return every parameter's values, indexed [setting × draw]."""
        fixed = {name: np.repeat([setting[name] for setting in batch], count) for name in batch[0]}
        if drawn is None:
            return self.network.parameters.draw(None, fixed)
        levels, values = drawn
        same = {n: np.tile(v, len(batch)) if np.ndim(v) else v for n, v in values.items() if n not in following}
        return self.network.parameters.draw(np.tile(levels, len(batch)), same | fixed)

    def _point(
        self, setting: Setting, utilities: Array, weights: Array, shares: Array | None, uncertain: bool
    ) -> SweepPoint:
        """Sum up one setting from its sums by scrambling: of utilities [scrambling][cell], and so on."""
        decisions, total = utilities.ndim // 2, utilities.sum(axis=0, keepdims=True)
        by_option = roll_back(utilities, total, decisions - 1).sum(axis=1)[:, self._open]
        leaders = by_option[:, np.argsort(by_option.sum(axis=0))[-2:]]
        lead = np.diff(leaders).sum(axis=1)  # zero with fewer than two options
        sums = np.column_stack([roll_back(utilities, total, decisions), lead, by_option])
        means, errors = (
            ratio_with_error(sums, weights) if uncertain else (sums.sum(axis=0) / weights.sum(), 0 * sums[0])
        )
        errors = np.abs(errors)
        chances = () if shares is None else map(self._by_option, ratio_with_error(shares, shares.sum(axis=1)))
        worth, options = float(means[0]), self._by_option(means[2:])
        return SweepPoint(
            dict(setting), worth, float(errors[0]), self._best(worth, options), options,
            self._by_option(errors[2:]), float(errors[1]), *chances,
        )  # fmt: skip


def _tests_on_offer(solver: Solver) -> tuple[str, ...]:
    """Return the tests that could still be bought, with one name for all the steps of one in time slices."""
    network, timeline, names = solver.query.network, solver.query.timeline, list[str]()
    settled = known_states(solver.query)
    for name in network.costs:
        if (test := network.index[name]) not in settled and any(
            test not in solver.diagram.knowledge[decision] for decision in purchase_points(solver, test)
        ):
            names.append(place[0] if timeline and (place := timeline.place_of(test)) else name)
    return tuple(dict.fromkeys(names))


def _uses(network: Network) -> dict[str, set[str]]:
    parameters = network.parameters
    return {
        name: {used for used in each.formula.names if used in parameters} if each.formula else set()
        for name, each in parameters.items()
    }


def _sums(figures: Array, settings: int) -> Array:
    """Sum figures [setting × draw]... to [scrambling][setting].... A single draw is a scrambling of its own."""
    by_draw = np.moveaxis(figures.reshape(settings, -1, *figures.shape[1:]), 1, 0)
    return by_draw if len(by_draw) == 1 else by_scrambling(by_draw)


def _check_evidence(weights: Array, batch: Sequence[Setting]) -> None:
    for setting, own in zip(batch, weights, strict=True):
        if not own.any():
            raise QuestionError(f"The evidence cannot happen{say_when(setting, 0)}. Narrow the range.")
        if len(own) > 1:
            check_weights(own)


def _rewarding(network: Network, query: Query, belief: tuple[str, str]) -> tuple[Network, str]:
    """Return the network whose only utility is 1 in a node's state, and the name of that belief."""
    if isinstance(belief, str) or len(belief) != 2:
        raise QuestionError(f"A belief is a node and one of its states, not {belief!r}.")
    variable = query.variable(belief[0])
    node, state = network.nodes[variable], network.state_index[variable][belief[1]]
    reward = Utility(max(network, key=len) + " belief", [node.name], np.eye(len(node.states))[state])
    others = (Utility(network.nodes[utility].name, table=0) for utility in network.utilities)
    return network.replace(reward, *others), f"P({node.name} = {node.states[state]})"
