"""One-way sensitivity analysis, of a belief or of advice."""

import contextlib
from collections.abc import Iterable, Mapping
from typing import Any

from beliefnet.analysis.evidence.deciding_over_time import for_deciding, with_costs_at_every_step
from beliefnet.analysis.evidence.jeffreys_rule import refuse_set_beliefs
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.diagram import Memory
from beliefnet.analysis.influence_diagrams.rare_tails import check_tails
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.progress import Progress
from beliefnet.analysis.sensitivity.curves import EXPECTED_UTILITY, Sensitivity, SensitivityUnderRisk
from beliefnet.analysis.sensitivity.shared_entries import refuse_time_slices
from beliefnet.analysis.sensitivity.variation import BELIEF, Variation
from beliefnet.analysis.value_of_information.candidates import Costs
from beliefnet.model.convert import NetworkLike
from beliefnet.model.errors import PrecisionError, QuestionError, TooLargeError, attempt
from beliefnet.model.findings import Evidence
from beliefnet.model.odds import read_number


def sensitivity(
    network: NetworkLike,
    node: str | None = None,
    state: Any = None,
    evidence: Evidence | None = None,
    *,
    odds_factor: float = 2.0,
    candidates: Iterable[str] | None = None,
    costs: Costs | None = None,
    budget: float | None = None,
    hold_choice: bool = False,
    memory: Memory = "perfect",
    risk: Risk | None = None,
    do: Evidence | None = None,
    progress: Progress = True,
    engine: str = "compiled",
) -> Sensitivity:
    """Return how a belief moves with each number in the network, or else which numbers would change the advice.

    This is one-way sensitivity analysis. The other probabilities in a row keep their proportions. For advice, the
    whole strategy is chosen afresh at each value, with its tests, and their costs and the parameters are varied too.

    Parameters
    ----------
    network : Network or pgmpy model
    node, state : str, optional
        The belief in question: that this node is in this state.
    evidence : mapping, optional
        Findings by node.
    odds_factor : float
        In the tornado, what each probability's odds and each cost are divided and multiplied by. Each utility moves
        by a tenth of its node's range.
    candidates, costs, budget : optional
        The tests that the strategy may run, as for `plan_tests`. With `candidates=[]` it runs none.
    hold_choice : bool, default False
        Follow the expected utility of the strategy that is best now without tests, in the base case. That is also done
        if several decisions have limited memory, a policy has too many situations to follow, or a vast payoff that
        all options share would hide their differences.
    memory : {"perfect", "limited"}
        Whether a decision recalls all that earlier ones saw and chose, or knows only what it observes (a LIMID).
    risk : Exponential, function or mapping, optional
        A utility curve. The subject is then the certain equivalent.
    do : mapping, optional
        Interventions, as states by node.
    progress : bool or function, default True
        Whether long work shows a bar, or a function to call with the percentage done and 100.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    Sensitivity
        For advice, an `AdviceSensitivity`, which also has the `changes` to it. With time slices, a shared number is
        varied at every step at once.

    Raises
    ------
    QuestionError
        If there is neither a belief nor a decision to ask about, the evidence sets a belief, or tests are named where
        none can be run.
    ImpossibleEvidenceError
        If the findings cannot all be true.

    Examples
    --------
    >>> import beliefnet as bn
    >>> found = bn.sensitivity(bn.load("mammography"), "Cancer", "yes", {"Mammogram": "positive"})
    >>> round(found.curve("Cancer", "yes")(0.1), 3)
    0.481
    >>> change = bn.sensitivity(bn.load("oil_wildcatter")).change("Seismic")
    >>> str(change.parameter), round(change.to, 9), str(change.then)
    ('cost of Seismic', 12.5, 'choose Drill = yes')
    """
    if isinstance(node, Mapping):
        raise QuestionError("Here evidence comes after the node and state. Pass it as evidence=.")
    if (odds_factor := read_number(odds_factor)) <= 1:
        raise QuestionError(f"The odds factor must be above 1, not {odds_factor}.")
    names_tests = bool(candidates or costs or budget is not None)
    network, costs = with_costs_at_every_step(network, costs)
    if node is None:
        if hold_choice or memory != "perfect":
            refuse_time_slices(network, "Holding the choice fixed", "Let it be made afresh, with perfect recall")
        network = for_deciding(network, evidence, do, candidates, costs, risk=risk)
    with Query(network, evidence, engine, do, parameters="base case") as query:
        if node is not None:
            if risk is not None or names_tests:
                what = "A risk attitude has" if risk is not None else "Tests, costs and a budget have"
                raise QuestionError(f"{what} no bearing on a belief. Give one or the other.")
            if query.timeline:
                from beliefnet.analysis.sensitivity.over_time import of_belief  # most networks never need it

                refuse_set_beliefs(query.findings, "change")
                return of_belief(query, node, state, odds_factor, progress)
            variation = Variation(query)
            return Sensitivity(variation, *variation.belief(query, node, state), BELIEF, odds_factor)
        solver = Solver(query, memory=memory, risk=risk)
        open_decisions = len(solver.diagram.knowledge)
        if open_decisions and not hold_choice and (solver.diagram.remembers or len(query.network.decisions) == 1):
            from beliefnet.analysis.sensitivity.advice_over_time import sensitivity_of  # it loads all the planners
            from beliefnet.analysis.test_selection.problems import DecisionProblem

            refusal = None  # of rare values, which holding the choice would only hide
            with (
                contextlib.suppress(*() if names_tests or query.timeline else [TooLargeError, PrecisionError]),
                Query(network, evidence, engine, do) as q,
            ):
                problem = DecisionProblem(q, risk=risk, candidates=candidates, costs=costs, budget=budget)
                if not (refusal := attempt(lambda: check_tails(problem.solver))):
                    return sensitivity_of(problem, None, odds_factor, progress)
            if refusal:
                raise refusal
        if names_tests:
            raise QuestionError(
                "Tests are planned only for open decisions that are chosen afresh, with perfect recall."
            )
        refuse_time_slices(query.declared, "With no decision open, this", "Withdraw one, or name a belief")
        return _holding_choice(solver, odds_factor)


def _holding_choice(solver: Solver, odds_factor: float) -> Sensitivity:
    variation = Variation(solver.query, solver.strategy.network)
    if solver.attitude:
        return SensitivityUnderRisk(solver, variation, odds_factor)
    worth, answer = solver.worth(solver.strategy.prospect), variation.gradients.prospect({})
    return Sensitivity(variation, EXPECTED_UTILITY, worth, answer, solver.diagram.scale, odds_factor)
