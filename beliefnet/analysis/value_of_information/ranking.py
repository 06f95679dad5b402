"""Value of information: what each observation would be worth, for all candidates at once (Howard 1966)."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from beliefnet.analysis.evidence.deciding_over_time import for_deciding, with_costs_at_every_step
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.diagram import Memory
from beliefnet.analysis.influence_diagrams.rare_tails import check_tails
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.progress import Progress
from beliefnet.analysis.value_of_information.candidates import (
    Costs,
    find_candidates,
    find_tests,
    missing_target,
    read_costs,
)
from beliefnet.analysis.value_of_information.knowing import Knowing, require_solver, split_names
from beliefnet.analysis.value_of_information.mutual_information import bits_about, rounded
from beliefnet.analysis.value_of_information.uncertain_costs import check_costs_carry_no_risk
from beliefnet.analysis.value_of_information.valued_candidate import Candidate, Relevance
from beliefnet.analysis.value_of_information.valued_nodes import (
    by_net,
    check_work_over_time,
    later_tests,
    tests_by_bits_for_cost,
    valued_nodes,
)
from beliefnet.inference.draws import USUAL_DRAWS, sampling_of
from beliefnet.model.convert import NetworkLike
from beliefnet.model.display import Result
from beliefnet.model.errors import PrecisionError, QuestionError, TooLargeError, UnknownNameError
from beliefnet.model.findings import Evidence

# The simulation of parameters is imported where it is used, since most commands never need it.
if TYPE_CHECKING:
    from beliefnet.analysis.value_of_information.estimation import Estimate


class Ranking(Result, Mapping[str, Candidate]):
    """Each `Candidate` by name, as `value_of_information` returns them: tests first, and the best first.

    Tests go by net value or, with no utilities, by bits for their cost, with free ones first.

    Attributes
    ----------
    best : Candidate or None
        The test to run next, if any is worth its cost.
    nodes : list of Candidate
        All but the parameters.
    tests, later, apart : list of Candidate
        Those that can be run now, those that must wait for a later decision, and those that are only valued.
    decision, choice : str or None
        The decision that information would come before, and its best option without any.
    expected_utility : float or None
        That of deciding now; with a risk attitude, its certain equivalent.
    ceiling : float or None
        The expected value of perfect information on nodes and parameters alike; or the target's entropy.
    ceiling_error : float
        Its standard error.
    target : str or None
    entropy : float or None
        The target's, in bits.
    left_out : mapping of str to str
        The reason for each node that cannot be a candidate.
    optimal : bool
        False if values under limited memory compare local optima.

    Examples
    --------
    >>> import beliefnet as bn
    >>> ranking = bn.value_of_information(bn.load("oil_wildcatter"))
    >>> list(ranking), round(ranking.ceiling, 9)
    (['Seismic', 'Oil'], 35.0)
    """

    def __init__(
        self,
        query: Query,
        candidates: Iterable[Candidate],
        left_out: Mapping[str, str],
        target: str | None,
        entropy: float | None,
        solver: Solver | None,
        parameters: Callable[[], list[Candidate]] | None = None,
    ) -> None:
        self._value_parameters = parameters
        self._query, self._solver = query, solver
        self._nodes = {candidate.name: candidate for candidate in candidates}
        self.left_out, self.target, self.entropy = left_out, target, entropy
        self.decision = query.network.nodes[solver.before].name if solver else None
        self.expected_utility = solver.worth(solver.strategy.prospect) if solver else None
        self.optimal = solver.optimal if solver else True

    @cached_property
    def _candidates(self) -> dict[str, Candidate]:
        """Parameters take a simulation, which is put off so that asking for the best test does not wait for it."""
        parameters = self._value_parameters() if self._value_parameters else []
        return self._nodes | {candidate.name: candidate for candidate in parameters}

    @property
    def is_averaged(self) -> bool:
        """Whether the figures are averages over uncertain parameters."""
        return self._query.is_averaged

    @property
    def has_quantities(self) -> bool:
        return self._query.cutting is not None

    @property
    def has_later_decisions(self) -> bool:
        """Whether another decision follows, before which more could be learnt than the `ceiling` allows for."""
        return self._solver is not None and list(self._solver.diagram.knowledge)[-1] != self._solver.before

    @property
    def _discount(self) -> float:
        from beliefnet.inference.cohorts import declared_network  # most networks never need it

        timeline = self._query.timeline or declared_network(self._query.declared).timeline
        return timeline.slices.discount if timeline else 0.0

    @property
    def given(self) -> list[str]:
        return self._query.premises

    @cached_property
    def _perfect(self) -> tuple[float | None, float]:
        try:
            if self._solver and (self.is_averaged or self._value_parameters):
                from beliefnet.analysis.value_of_information.parameter_values import perfect_information

                found = perfect_information(self._solver)
                return found.value, found.error
            return self._solver.evpi() if self._solver else self.entropy, 0.0
        except (TooLargeError, QuestionError, PrecisionError):
            return None, 0.0

    @property
    def ceiling(self) -> float | None:
        """The value of perfect information, which no candidate can pass. None if it cannot be computed."""
        return self._perfect[0]

    @property
    def ceiling_waives_conditions(self) -> bool:
        """Whether seeing nodes could open or close options. The `ceiling` then opens them all, and is only a bound."""
        return bool(self._solver and self._solver.diagram.opening_or_closing(range(len(self._query.source))))

    @property
    def ceiling_error(self) -> float:
        return self._perfect[1]

    @cached_property
    def parameters_evpi(self) -> "Estimate | None":
        """The value of knowing every uncertain parameter and no node, which is what health economists call the EVPI."""
        if not (self._solver and self.is_averaged):
            return None
        from beliefnet.analysis.value_of_information.parameter_values import estimate_values

        everything = Knowing(tuple(self._query.source.parameters.uncertain))
        try:
            return estimate_values(self._solver, {"all": everything})["all"]
        except (TooLargeError, QuestionError, PrecisionError):
            return None

    @property
    def choice(self) -> str | None:
        """The best option without more information, unless that depends on what the decision observes."""
        if not self._solver:
            return None
        options = set(self._solver.strategy.policies[self._solver.before].options.ravel().tolist())
        return self._query.network.nodes[self._solver.before].states[options.pop()] if len(options) == 1 else None

    @property
    def nodes(self) -> list[Candidate]:
        """The candidates that are nodes, which need no simulation of the parameters."""
        return list(self._nodes.values())

    @property
    def tests(self) -> list[Candidate]:
        """The candidates that have a cost. If no node has one, the observable ones, or else all but the faults."""
        return [
            candidate for candidate in self._nodes.values() if candidate.is_test and candidate.before == self.decision
        ]

    @property
    def later(self) -> list[Candidate]:
        """The tests that can be bought only before a later decision, each valued there."""
        return [candidate for candidate in self._nodes.values() if candidate.before != self.decision]

    @property
    def apart(self) -> list[Candidate]:
        """The other candidates, which are valued but never advised."""
        return [candidate for candidate in self._candidates.values() if not candidate.is_test]

    @property
    def best(self) -> Candidate | None:
        """The test to run next, or None if none is worth its cost."""
        first = next(iter(self._nodes.values()), None)
        return first if first is not None and first.pays and first.before == self.decision else None

    def label_of(self, parameter: str) -> str:
        """Return a parameter's label. A row has none."""
        parameters = self._query.source.parameters
        return parameters[parameter].label if parameter in parameters else ""

    def __getitem__(self, name: Any) -> Candidate:
        if name in self._nodes:
            return self._nodes[name]
        if name not in self._candidates:
            nodes, others = split_names(self._query.source, [name])
            name = self._query.network.index.match(name) if nodes else next(iter(others))
            if name not in self._candidates:
                reason = self.left_out.get(name, "it is observed, the target, or was not asked for")
                raise UnknownNameError(f"{name} is not a candidate: {reason}.")
        return self._candidates[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._candidates)

    def __len__(self) -> int:
        return len(self._candidates)

    def _rows(self) -> list[dict[str, Any]]:
        keys = [
            "name",
            "is_test",
            "value",
            "cost",
            "net",
            "bits",
            "change_probability",
            "changed_by",
            "reason",
            "blocked_by",
            "sentence",
        ]
        keys += ["before", "changes"] if self._solver and len(self._solver.diagram.knowledge) > 1 else []
        keys += ["error", "is_parameter"] if self._query.is_approximate or self._value_parameters else []
        return [{key: getattr(candidate, key) for key in keys} for candidate in self._candidates.values()]

    def _data(self) -> Mapping[str, Any]:
        keys = [
            "given",
            "decision",
            "choice",
            "expected_utility",
            "ceiling",
            "target",
            "entropy",
            "optimal",
            "left_out",
        ]
        keys += ["ceiling_error", "parameters_evpi"] if self.is_averaged else []
        best = self.best.name if self.best else None
        return {**{key: getattr(self, key) for key in keys}, "best": best, "candidates": self._rows()}


def value_of_information(
    network: NetworkLike,
    evidence: Evidence | None = None,
    *,
    target: str | None = None,
    candidates: Iterable[str] | None = None,
    costs: Costs | None = None,
    before: str | None = None,
    memory: Memory = "perfect",
    risk: Risk | None = None,
    do: Evidence | None = None,
    draws: int = USUAL_DRAWS,
    seed: int = 0,
    progress: Progress = True,
    engine: str = "compiled",
) -> Ranking:
    """Rank what could be observed next by its value of information (EVPPI, or for a test EVSI).

    Value is the expected utility of deciding after seeing a node, less that of deciding without; with a risk attitude
    it is the buying price. Once any node has a cost, only those are tests, and the rest stand apart.

    Parameters
    ----------
    network : Network or pgmpy model
    evidence : mapping, optional
        Findings by node.
    target : str, optional
        A node to know about. Candidates get their mutual information with it, which ranks them if nothing is to decide.
    candidates : list of str, optional
        The only nodes and parameters to value; by default all nodes, and each parameter with a distribution. A row
        with a sample size is named like "P(Seismic | Oil = dry)". Naming a node does not make it a test.
    costs : mapping of str to float, optional
        Costs by node, laid over the network's own.
    before : str, optional
        The decision before which to observe. By default, the first open one.
    memory : {"perfect", "limited"}
        Whether a decision recalls all that earlier ones saw and chose, or knows only what it observes (a LIMID).
    risk : Exponential, function or mapping, optional
        A utility curve for the total of the utility nodes. By default one is risk-neutral.
    do : mapping, optional
        Interventions, as states by node.
    draws, seed : int
        For averaging over uncertain parameters. More draws leave less error.
    progress : bool or function
        Whether long work shows a bar, or a function to call with the steps done and their total.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    Ranking

    Raises
    ------
    QuestionError
        If a candidate is a consequence of the decision, or there is neither a decision nor a target.
    ImpossibleEvidenceError
        If the findings cannot all be true.

    Examples
    --------
    >>> import beliefnet as bn
    >>> best = bn.value_of_information(bn.load("oil_wildcatter")).best
    >>> best.name, round(best.value, 9), round(best.net, 9), best.changed_by
    ('Seismic', 12.5, 2.5, {'diffuse': 'no'})
    """
    network, costs = with_costs_at_every_step(network, costs)
    network = for_deciding(network, evidence, do, candidates, costs, target, risk=risk)
    with Query(network, evidence, engine, do, sampling=sampling_of(draws, seed)) as query:
        network = query.network
        names = network.index.names
        if candidates is None:
            parameters = {name: Knowing((name,)) for name in query.source.parameters.uncertain}
        else:
            candidates, parameters = split_names(query.source, candidates)
        subject = None if target is None else query.variable(target)
        subjects = [] if subject is None else [subject]
        deciding = query.deciding or before is not None
        if subject is None and not (deciding or network.decisions):
            raise missing_target(network)
        solver = Solver(query, memory=memory, risk=risk, before=before) if deciding or subject is None else None
        later: list[Candidate] = []
        if solver:
            check_work_over_time(solver, candidates)
            check_tails(solver)
            candidates, later, waiting = later_tests(solver, candidates, costs)
            found = find_candidates(query, candidates, costs, solver=solver)
            left_out = {name: waiting.get(name, why) for name, why in found.left_out.items()}
            found = found._replace(
                left_out={n: why for n, why in (left_out | waiting).items() if n not in {c.name for c in later}}
            )
        else:
            found = find_candidates(query, candidates, costs, skipped=subjects)
        tests = find_tests(network, costs, deciding=solver is not None)
        prices = {
            variable: found.costs[variable]
            for variable in found.variables
            if variable in tests and names[variable] not in found.left_out
        }
        if solver and solver.attitude:
            priced = [*prices, *(network.index[test.name] for test in later)]
            check_costs_carry_no_risk(query, priced, read_costs(network, costs))

        bits: list[Any] = [None] * len(names)
        entropy = None
        if subject is not None:
            bits, entropy = bits_about(query, subject, found.variables)
        if solver:
            ranked = by_net(valued_nodes(solver, found.variables, prices, bits))
        else:
            relevance = Relevance(query, subjects, {}, None)
            order = sorted(found.variables, key=rounded(np.array(bits, dtype=float)).tolist().__getitem__, reverse=True)
            ranked = [Candidate(names[v], prices.get(v), bits[v], relevance) for v in order]
            if len(prices) < len(ranked) or any(prices.values()):
                ranked.sort(key=tests_by_bits_for_cost)
        if parameters and candidates is not None:
            require_solver(solver, parameters)
        target = None if subject is None else names[subject]
        valued = None
        if solver and parameters:
            from beliefnet.analysis.value_of_information.parameter_values import valued_parameters

            valued = partial(valued_parameters, solver, parameters, progress)
        ranking = Ranking(query, [*ranked, *later], found.left_out, target, entropy, solver, valued)
        if valued and candidates is not None:
            len(ranking)  # those that were named are valued now, so that any error is raised here
        return ranking
