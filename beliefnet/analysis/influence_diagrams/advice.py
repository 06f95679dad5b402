"""What to do: the best policy for each decision, and what comes of following it."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.cost_effectiveness import (
    CostEffectiveness,
    changes_in,
    frontier,
    price_of_effect,
)
from beliefnet.analysis.influence_diagrams.diagram import Diagram
from beliefnet.analysis.influence_diagrams.payoffs_by_draw import chance_best
from beliefnet.analysis.influence_diagrams.policies import Policy, policy_of
from beliefnet.analysis.influence_diagrams.rare_tails import check_tails, missed_by_option
from beliefnet.analysis.influence_diagrams.risk import count_outcomes, total_utility
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.influence_diagrams.strategy import Strategy, solve
from beliefnet.analysis.posteriors.marginals import Beliefs, beliefs_in
from beliefnet.analysis.posteriors.underflow import without_underflow
from beliefnet.inference.averaging import has_uncertain_utilities
from beliefnet.inference.draws import nodes_with_sample_sizes
from beliefnet.inference.limits import check_listing
from beliefnet.model.display import Result
from beliefnet.model.errors import PrecisionError, QuestionError, TooLargeError
from beliefnet.model.names import Names
from beliefnet.model.network import Network
from beliefnet.model.odds import shares_of
from beliefnet.model.tables import Array

MOST_LISTED_COMBINATIONS, MOST_COMBINATIONS_BY_DRAW = 100_000, 200


@dataclass(frozen=True, repr=False, eq=False)
class Advice(Result):
    """The strategy of maximum expected utility, as `decide` returns it.

    Attributes
    ----------
    given : tuple of str
        The interventions and evidence, in words.
    decision : str or None
        The first decision still to be made.
    best : str or None
        The option to take now, or None if that depends on what the decision observes.
    options : mapping of str to float
        The expected utility of committing to each option, with later decisions made well. With a risk attitude
        these are certain equivalents. An option that may not be available is left out.
    expected_utility : float
    certain_equivalent : float or None
        The sure amount that is as good, with a risk attitude.
    policies : mapping of str to Policy
        What each open decision should choose in each situation.
    outcomes : mapping of float to float
        The risk profile: the probability of each total of the utility nodes.
    optimal : bool
        False if limited memory left too many strategies to try, so that this is only a local optimum.
    upper_bound : float or None
        What no strategy can pass, if this one is not surely optimal.
    errors : mapping of str to float
        The standard error of each of `options`, from uncertain parameters or the cutting of quantities. Otherwise 0.
    chance_best : mapping of str to float or None
        The chance that each option would prove best to commit to, were the uncertain parameters known. None if
        nothing about the numbers is uncertain.
    chance_best_error : float
        The largest standard error of those.
    network : Network
        The network that was solved, after any interventions.
    strategy : object
        The policies as arrays, for other analyses to use.

    Examples
    --------
    >>> import beliefnet as bn
    >>> {option: round(worth, 9) for option, worth in bn.decide(bn.load("oil_wildcatter")).options.items()}
    {'yes': 20.0, 'no': 0.0}
    """

    given: tuple[str, ...]
    decision: str | None
    options: Mapping[str, float]
    expected_utility: float
    certain_equivalent: float | None  # only with a risk attitude
    optimal: bool
    upper_bound: float | None
    network: Network = field(kw_only=True)
    _solver: Solver = field(kw_only=True)
    _again: Callable[..., "Advice"] = field(kw_only=True)  # `decide`, with all its arguments as they were

    @property
    def strategy(self) -> Strategy:
        return self._solver.strategy

    @cached_property
    def limited_memory(self) -> "Advice | None":
        """The advice if each decision knew only what it observes, as in Hugin, or None if that is worth the same."""
        could_forget = self._solver.diagram.remembers and len(self.network.decisions) > 1
        if could_forget and any({*p.depends_on} - {*self.network[d].parents} for d, p in self.policies.items()):
            with contextlib.suppress(TooLargeError):
                other = self._again(memory="limited")
                return other if self.strategy.gain_over(other.strategy).amount else None
        return None

    @property
    def is_averaged(self) -> bool:
        """Whether the figures are averages over uncertain parameters."""
        return self._solver.query.is_averaged

    @property
    def has_quantities(self) -> bool:
        return self._solver.query.cutting is not None

    @cached_property
    def _errors(self) -> list[float]:
        """The standard error of each option's worth, and last of the gap between the two best."""
        leaders = np.argsort(list(self.options.values()))[-2:]

        def with_lead(worths: Any) -> list[float]:
            return [*worths, worths[leaders[-1]] - worths[leaders[0]]]

        solver = self._solver
        if not (solver.query.is_approximate and self.options):
            return [0.0] * (len(self.options) + 1)
        scatter = solver.query.standard_errors(lambda query: with_lead(self._option_worths(solver.on(query))))
        missed = missed_by_option(solver, np.array(list(self.options.values())))
        *by_option, of_lead = with_lead(missed)
        return list(np.hypot(scatter, [*by_option, min(0, of_lead)]).tolist())  # a wider lead is no less sure

    def _option_worths(self, solver: Solver) -> list[float]:
        return solver.worths(np.array(list(option_prospects(solver.strategy).values())))

    @property
    def errors(self) -> Mapping[str, float]:
        return dict(zip(self.options, self._errors[:-1], strict=True))

    @property
    def lead_error(self) -> float:
        """The standard error of the gap between the two best options, which share their draws."""
        return self._errors[-1]

    @cached_property
    def _chances_best(self) -> tuple[Array, Array] | None:
        if not (self.options and (self.is_averaged or nodes_with_sample_sizes(self.network))):
            return None
        return chance_best(self._solver)

    @property
    def chance_best(self) -> Mapping[str, float] | None:
        return self._chances_best and dict(zip(self.options, self._chances_best[0].tolist(), strict=True))

    @property
    def chance_best_error(self) -> float:
        return float(self._chances_best[1].max()) if self._chances_best else 0.0

    @cached_property
    def policies(self) -> Mapping[str, Policy]:
        found = (policy_of(self.strategy, decision) for decision in self.strategy.diagram.knowledge)
        return {policy.decision: policy for policy in found}

    @property
    def best(self) -> str | None:
        """The option to take now, or None if that depends on what the decision observes."""
        if self.decision is None:
            return None
        choices = self.strategy.policies[self.network.index[self.decision]]
        if not choices.variables:
            return self.network[self.decision].states[int(choices.options)]
        policy = self.policies[self.decision]
        return None if policy.depends_on else policy.instructions[0].choose

    @cached_property
    def outcomes(self) -> Mapping[float, float]:
        """The probability of each total of the utility nodes, from the lowest."""
        query = self._solver.query.with_spread_utilities()
        network, following = query.network, Strategy(self.strategy.diagram.on(query.network), self.strategy.policies)
        variables, totals = total_utility(network)
        joint = following.engine.joint(query.findings, variables).probabilities
        joint = without_underflow(query.on(following.network), variables, joint)
        amounts, where = np.unique(totals[joint > 0], return_inverse=True)
        check_listing(len(amounts), 2, "The list of outcomes", "Round the utilities")
        chances, keys = np.bincount(where, joint[joint > 0]).tolist(), amounts.tolist()
        if len(self.network.utilities) > 1:  # totals that only the rounding of their sums tells apart are one
            sizes = np.zeros(len(amounts))
            np.maximum.at(sizes, where, total_utility(network, np.abs)[1][joint > 0])
            digits = 14 - np.floor(np.log10(np.where(sizes > 0, sizes, 1))).astype(int)
            keys = [round(amount, places) + 0.0 for amount, places in zip(keys, digits.tolist(), strict=True)]
        merged: dict[float, float] = defaultdict(float)
        for amount, chance in sorted(zip(keys, chances, strict=True)):
            merged[amount] += chance
        return dict(zip(merged, shares_of(merged.values()), strict=True))

    @cached_property
    def parts(self) -> Mapping[str, float]:
        """The expected value of each utility node, when the policies are followed."""
        return _parts(self._solver)

    @cached_property
    def totals(self) -> Mapping[str, Mapping[str, float]]:
        """For each option of the first decision, the expected value of each utility node, over all its steps."""
        return self._totals_on(self._solver.query)

    def _totals_on(self, query: Query) -> dict[str, dict[str, float]]:
        network, timeline, totals = query.network, query.timeline, dict[str, dict[str, float]]()
        for option in self.options:
            taken = query.on(network, network.findings({self.decision: option}))
            own = totals[option] = {}
            for name, part in _parts(self._solver.on(taken)).items():
                key = place[0] if timeline and (place := timeline.place_of(network.index[name])) else name
                own[key] = own.get(key, 0.0) + part
        return totals

    def cost_per_effect(self, cost: str, effect: str, *, price: float | str | None = None) -> CostEffectiveness:
        """Rank the options by cost, with the extra cost of each extra unit of effect (the ICER).

        Parameters
        ----------
        cost : str
            The utility node that holds the costs, as negative amounts.
        effect : str
            The utility node that holds the effect.
        price : float or str, optional
            What that node multiplies a unit of effect by: a number, or a parameter such as willingness to pay. By
            default 1, unless the node is a multiple of a fixed parameter. It must then be given.

        Returns
        -------
        CostEffectiveness

        Raises
        ------
        QuestionError
            If there are no options to compare, or the price is missing, is not a fixed number above 0, or names a
            parameter of which the effect is not a multiple.
        PrecisionError
            If values of a parameter that are too rare to be drawn would move the figures by more than their error.

        Examples
        --------
        >>> import beliefnet as bn
        >>> bn.decide(bn.load("new_treatment")).cost_per_effect("Costs", "Health", price="wtp")["new"].status
        'efficient'
        """
        if not self.totals:
            raise QuestionError("There are no options to compare.")
        names = Names(list(next(iter(self.totals.values()))), "a utility node")
        cost, effect = names.match(cost), names.match(effect)
        query = self._solver.query
        each = price_of_effect(query.declared, effect, price)
        check_tails(self._solver)

        def figures(totals: Mapping[str, Mapping[str, float]]) -> dict[str, tuple[float, float]]:
            return {option: (0.0 - own[cost], own[effect] / each) for option, own in totals.items()}

        lines, errors = frontier(figures(self.totals)), {}
        if query.is_approximate:
            scatter = query.standard_errors(lambda other: changes_in(lines, figures(self._totals_on(other))))
            errors = {line.option: own for line, own in zip(lines, scatter.tolist(), strict=True)}
        return CostEffectiveness(self.given, cost, effect, lines, errors)

    def outcome_quantiles(self, levels: Sequence[float]) -> list[float] | None:
        """Return quantiles of the outcomes, or None if the utilities have too many combinations of parents."""
        most = MOST_COMBINATIONS_BY_DRAW if self.is_averaged else MOST_LISTED_COMBINATIONS
        if count_outcomes(self._solver.query.source) > most:
            return None
        with contextlib.suppress(TooLargeError):
            totals, chances = np.array(list(self.outcomes.items())).T
            return list(np.quantile(totals, levels, weights=chances, method="inverted_cdf").tolist())
        return None

    @property
    def has_uncertain_utilities(self) -> bool:
        """Whether the utilities themselves depend on uncertain parameters."""
        return self.is_averaged and has_uncertain_utilities(self._solver.query.source)

    @property
    def listed_outcomes(self) -> Mapping[float, float] | None:
        """The outcomes, unless the utilities have so many combinations of parents that they are slow to find."""
        if self.has_uncertain_utilities or self.has_quantities:  # each draw or interval has outcomes of its own
            return None
        if count_outcomes(self.network) <= MOST_LISTED_COMBINATIONS:
            with contextlib.suppress(TooLargeError):
                return self.outcomes
        return None

    @cached_property
    def beliefs(self) -> Beliefs:
        """The belief in every chance and decision node, when the policies are followed."""
        return beliefs_in(self.strategy.diagram.query.on(self.strategy.network))

    def _rows(self) -> list[dict[str, Any]]:
        measure = "expected_utility" if self.certain_equivalent is None else "certain_equivalent"
        return [{"option": option, measure: worth} for option, worth in self.options.items()]

    def _data(self) -> Mapping[str, Any]:
        keys = "given decision best expected_utility certain_equivalent options optimal upper_bound"
        listed = self.listed_outcomes
        outcomes = listed and [{"utility": total, "probability": chance} for total, chance in listed.items()]
        return {
            **{key: getattr(self, key) for key in keys.split()},
            "policies": {name: policy.listed() for name, policy in self.policies.items()},
            "outcomes": outcomes,
            **({"errors": self.errors, "chance_best": chance_best_if_found(self)} if self.is_averaged else {}),
            "limited_memory": self.limited_memory and self.limited_memory.to_dict(),
        }


def _parts(solver: Solver) -> dict[str, float]:
    network, strategy, parts = solver.query.network, solver.strategy, {}
    for utility in network.utilities:
        chances = strategy.engine.joint(strategy.diagram.query.findings, network.parents[utility]).probabilities
        name = network.nodes[utility].name
        parts[name] = float((chances * network.table(name)).sum())
    return parts


def chance_best_if_found(advice: Advice) -> Mapping[str, float] | None:
    """Return the chance that each option is best, or None where the problem is past what that can be found for."""
    try:
        return advice.chance_best
    except (TooLargeError, QuestionError, PrecisionError):
        return None


def option_prospects(strategy: Strategy) -> dict[str, Array]:
    """Return the prospect of committing to each option of the first decision that is sure to be available."""
    diagram = strategy.diagram
    if not diagram.knowledge:
        return {}
    first = diagram.decision()
    node = diagram.network.nodes[first]
    options = {node.states[place]: place for place in diagram.options_always_open()}
    if strategy.by_option is not None:
        return {option: strategy.by_option[place] for option, place in options.items()}
    # Later policies that forget the first decision were fitted to its best option, so fit them to each.
    fixed = {option: diagram.network.findings({node.name: option}) for option in options}
    queries = {option: diagram.query.on(diagram.network, more) for option, more in fixed.items()}
    return {option: solve(Diagram(found, "limited")).prospect for option, found in queries.items()}
