"""Solving an influence diagram."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from beliefnet.analysis.evidence.deciding_over_time import for_deciding
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.advice import Advice, option_prospects
from beliefnet.analysis.influence_diagrams.diagram import Diagram, Memory
from beliefnet.analysis.influence_diagrams.prospects import one_hot
from beliefnet.analysis.influence_diagrams.rare_tails import check_choice
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.influence_diagrams.strategy import solve
from beliefnet.inference.draws import USUAL_DRAWS, sampling_of
from beliefnet.model.convert import NetworkLike, as_network
from beliefnet.model.errors import QuestionError, TooLargeError
from beliefnet.model.findings import Evidence
from beliefnet.model.tables import Array


def decide(
    network: NetworkLike,
    evidence: Evidence | None = None,
    *,
    memory: Memory = "perfect",
    risk: Risk | None = None,
    do: Evidence | None = None,
    draws: int = USUAL_DRAWS,
    seed: int = 0,
    engine: str = "compiled",
) -> Advice:
    """Solve an influence diagram: return the strategy of maximum expected utility.

    Parameters
    ----------
    network : Network or pgmpy model
    evidence : mapping, optional
        Findings by node. Evidence on a decision fixes its option.
    memory : {"perfect", "limited"}
        Whether a decision recalls all that earlier ones saw and chose, or knows only what it observes (a LIMID).
    risk : Exponential, function or mapping, optional
        A utility curve for the total of the utility nodes. By default one is risk-neutral.
    do : mapping, optional
        Interventions, as states by node.
    draws, seed : int
        For averaging over uncertain parameters. More draws leave less error.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    Advice
        With several decisions in time slices it is an `AdviceOverTime`, whose `policy` is compact.

    Raises
    ------
    QuestionError
        If there is no utility or decision, or if decisions come in no order.
    PrecisionError
        If values of a parameter that are too rare to be drawn would change the choice.
    ImpossibleEvidenceError
        If the findings cannot all be true.

    Examples
    --------
    >>> import beliefnet as bn
    >>> advice = bn.decide(bn.load("oil_wildcatter"), {"Seismic": "open"})
    >>> advice.best, round(advice.expected_utility, 2)
    ('yes', 32.86)
    """
    given, done = (
        dict(each) if isinstance(each, Mapping) else each for each in (evidence, do)
    )  # as they are now, for what is worked out later
    options: dict[str, Any] = {
        "memory": memory,
        "risk": risk,
        "do": done,
        "draws": draws,
        "seed": seed,
        "engine": engine,
    }
    again = partial(decide, network=network, evidence=given, **options)
    declared = as_network(network)
    network = for_deciding(declared, evidence, do, risk=risk)
    with Query(network, evidence, engine, do, sampling=sampling_of(draws, seed)) as query:
        solver = Solver(query, memory=memory, risk=risk)
        check_choice(solver)
        if not declared.timeline:
            return _solved(solver, again)
        from beliefnet.analysis.influence_diagrams import advice_over_time as over_time  # most networks never need it

        if network is not declared:
            return _solved(solver, again, over_time.CohortAdvice)
        return over_time.long_advice(solver, again) or _solved(solver, again)


def _solved(solver: Solver, again: Callable[..., Advice], kind: type[Advice] = Advice) -> Advice:
    query, diagram, attitude, strategy = solver.query, solver.diagram, solver.attitude, solver.strategy
    prospect, prospects = strategy.prospect, option_prospects(strategy)
    ideal = None if strategy.optimal else _bound(diagram)
    if ideal is not None and diagram.scale.gain(ideal, prospect).amount <= 0:
        ideal = None  # memory would not help, so nothing else can
    first = next((query.network.nodes[decision].name for decision in diagram.knowledge), None)
    measured = np.array([prospect, prospect if ideal is None else ideal, *prospects.values()])
    worth, most, *each = solver.worths(measured)
    options, bound = dict(zip(prospects, each, strict=True)), None if ideal is None else most
    score, sure = (attitude.curve(worth), worth) if attitude else (worth, None)
    figures = tuple(query.premises), first, options, score, sure, bound is None, bound
    return kind(*figures, network=query.network, _solver=solver, _again=again)


def _bound(diagram: Diagram) -> Array:
    """No forgetful strategy beats one that remembers everything, nor the best outcome of all."""
    remembered: frozenset[int] = frozenset()
    knowledge = {}
    for decision, knows in diagram.knowledge.items():
        knowledge[decision] = remembered = remembered | knows
        remembered |= {decision}
    try:
        return solve(diagram, knowledge).prospect
    except (TooLargeError, QuestionError):
        sizes = diagram.query.engine.factors.sizes
        return np.concatenate([one_hot(sizes[utility] - 1, sizes[utility]) for utility in diagram.network.utilities])
