"""What is lost by asking a coarser question than the real unknown, and by its being misunderstood."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.diagram import Memory
from beliefnet.analysis.influence_diagrams.rare_tails import check_tails
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.influence_diagrams.solver import Solver
from beliefnet.analysis.value_of_information.candidates import read_cost
from beliefnet.analysis.value_of_information.mutual_information import plogp
from beliefnet.analysis.value_of_information.objectives import ExpectedUtility, Objective, objective_of
from beliefnet.model.convert import NetworkLike
from beliefnet.model.display import Record
from beliefnet.model.errors import QuestionError
from beliefnet.model.findings import Evidence
from beliefnet.model.names import Names
from beliefnet.model.odds import Probability, read_probability
from beliefnet.model.tables import Array, check_table_size, read_probabilities

Answers = Iterable[Any]  # states that mean "yes", or groups of states with one group for each answer
MOST_GROUPING_STEPS = 20_000
STATES_IN_A_STEP = 100  # that take as long to group as a step does to start


@dataclass(frozen=True, repr=False)
class Reading(Record):
    """Groups of a node's states that need not be told apart, as `coarsest_reading` returns them.

    Attributes
    ----------
    given : tuple of str
        The interventions and evidence, in words.
    node : str
    groups : tuple of tuple of str
        Impossible states are in none.
    value : float
        The value of information of the node, all of which the groups keep.
    bits, full_bits : float
        The entropy of the groups, and of the node.
    fewest : bool
        False if ties left too many groupings to be sure that none has fewer groups.

    Examples
    --------
    >>> import beliefnet as bn
    >>> round(bn.coarsest_reading(bn.load("oil_wildcatter"), "Seismic").value, 9)
    12.5
    """

    given: tuple[str, ...]
    node: str
    groups: tuple[tuple[str, ...], ...]
    value: float
    bits: float
    full_bits: float
    fewest: bool


def coarsest_reading(
    network: NetworkLike,
    node: str,
    evidence: Evidence | None = None,
    *,
    risk: Risk | None = None,
    do: Evidence | None = None,
    engine: str = "compiled",
) -> Reading:
    """Merge a node's states as far as its value of information allows: states that share a best action.

    Parameters
    ----------
    network : Network or pgmpy model
    node : str
    evidence : mapping, optional
        Findings by node.
    risk : Exponential, function or mapping, optional
        A utility curve for the total of the utility nodes. By default one is risk-neutral.
    do : mapping, optional
        Interventions, as states by node.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    Reading

    Raises
    ------
    QuestionError
        If there is nothing to decide, or the node is a consequence of the decision or can open an option.
    ImpossibleEvidenceError
        If the findings cannot all be true.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.coarsest_reading(bn.load("oil_wildcatter"), "Seismic").groups
    (('diffuse',), ('open', 'closed'))
    """
    with Query(network, evidence, engine, do) as query:
        check_tails(solver := Solver(query, risk=risk))
        objective = ExpectedUtility(solver)
        variable = _asked_about(objective, node)
        value = objective.value_of_report(variable)
        if solver.attitude:  # the price keeps its size only if the actions that are best after paying it stay so
            objective = objective.on(solver.diagram.on(solver.attitude.paying(value)))
        joint = objective.through(variable)
        probability = objective.probability(joint)
    possible = np.flatnonzero(probability).tolist()
    sharing: dict[Any, list[int]] = {}  # to start from, the states after which one decision's policy is the same
    for state, policy in zip(possible, objective.scale.best(joint[possible]), strict=True):
        sharing.setdefault(policy.tobytes() if len(solver.diagram.knowledge) == 1 else state, []).append(state)
    best, steps = list(sharing.values()), 0
    pending: list[list[list[int]]] = [[]]
    while pending and (steps := steps + 1) < MOST_GROUPING_STEPS:
        groups = pending.pop()
        if len(groups) >= len(best):
            continue
        if (placed := sum(map(len, groups))) == len(possible):
            best = groups
            continue
        state = possible[placed]
        pending.append([*groups, [state]])
        steps += placed // STATES_IN_A_STEP
        for group in groups:
            if not objective.gain(joint[[*group, state]]).amount:
                pending.append([[*group, state] if other is group else other for other in groups])
    found = query.network.nodes[variable]
    return Reading(
        tuple(query.premises),
        found.name,
        tuple(tuple(found.states[state] for state in group) for group in best),
        value,
        abs(float(plogp(np.array([probability[group].sum() for group in best])).sum())),
        abs(float(plogp(probability).sum())),
        not pending,
    )


@dataclass(frozen=True, repr=False)
class QuestionValue(Record):
    """What a question is worth, and where value is lost on the way to its answer.

    Attributes
    ----------
    given : tuple of str
        The interventions and evidence, in words.
    unit : {"utility", "bits"}
    unknown : str
        The node that one really wants to know.
    unknown_value : float
    value, parameterization_loss : float
        The value of the question as it is meant, and how far that falls short of the unknown's.
    understood_value, comprehension_loss : float
        Its value to someone who allows for misunderstanding, and how far that falls short of `value`.
    trusted_value, trusted_loss : float
        The same for someone who takes answers at their word. This value can be negative.
    cost : float
    net : float or None
        `understood_value` less the cost; None for bits.

    Examples
    --------
    >>> import beliefnet as bn
    >>> round(bn.value_of_question(bn.load("oil_wildcatter"), "Oil", ["soaking"]).value, 9)
    20.0
    """

    given: tuple[str, ...]
    unit: str
    unknown: str
    unknown_value: float
    value: float
    parameterization_loss: float
    understood_value: float
    comprehension_loss: float
    trusted_value: float
    trusted_loss: float
    cost: float
    net: float | None


def value_of_question(
    network: NetworkLike,
    node: str,
    answers: Answers,
    evidence: Evidence | None = None,
    *,
    unknown: str | None = None,
    misread_as: Answers | None = None,
    misread_rate: Probability = 0.0,
    noise: Probability | Sequence[Sequence[Probability]] = 0.0,
    cost: float = 0.0,
    target: str | None = None,
    before: str | None = None,
    memory: Memory = "perfect",
    risk: Risk | None = None,
    do: Evidence | None = None,
    engine: str = "compiled",
) -> QuestionValue:
    """Value asking which group of states a node is in, when the question may be misunderstood.

    Parameters
    ----------
    network : Network or pgmpy model
    node : str
    answers : list of str, or list of lists
        The states that mean "yes", or a group of states for each answer.
    evidence : mapping, optional
        Findings by node.
    unknown : str, optional
        The node that one really wants to know. By default, `node`.
    misread_as : list, optional
        Another question, given as `answers` is, that is sometimes answered in its place.
    misread_rate : float or str
        How often that happens.
    noise : float, str or table
        The chance that another answer comes out than was meant, or a table indexed [meant][given].
    cost : float
    target : str, optional
        A node to know about. Values are then bits of mutual information with it, not utility.
    before : str, optional
        The decision before which to observe. By default, the first open one.
    memory : {"perfect", "limited"}
        Whether a decision recalls all that earlier ones saw and chose, or knows only what it observes (a LIMID).
    risk : Exponential, function or mapping, optional
        A utility curve for the total of the utility nodes. By default one is risk-neutral.
    do : mapping, optional
        Interventions, as states by node.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    QuestionValue

    Raises
    ------
    QuestionError
        If a state is under two answers, a misreading lacks its rate or its question, or the node can open an option.
    ImpossibleEvidenceError
        If the findings cannot all be true.

    Examples
    --------
    >>> import beliefnet as bn
    >>> round(bn.value_of_question(bn.load("oil_wildcatter"), "Oil", ["soaking"]).parameterization_loss, 9)
    15.0
    """
    rate, cost = read_probability(misread_rate), read_cost("the question", cost)
    with Query(network, evidence, engine, do) as query:
        objective = objective_of(query, target, risk=risk, memory=memory, before=before)
        real = objective.candidate(node if unknown is None else unknown)
        opens = objective.changes_options(real)
        unknown_value = objective.value_of_seeing((real,)).amount if opens else objective.value_of_report(real)
        variable = _asked_about(objective, node)
    states = query.network.state_index[variable]
    meant = _channel(states, answers)
    misread = meant if misread_as is None else _channel(states, misread_as)
    if misread.shape != meant.shape or (misread_as is None) == bool(rate):
        raise QuestionError("A misreading needs both a rate above zero and a question with as many answers.")
    given = _noise(noise, len(meant)).T @ ((1 - rate) * meant + rate * misread)
    value, understood = objective.value_of_report(variable, meant), objective.value_of_report(variable, given)
    trusted = objective.value_of_report(variable, given, believed=meant)
    return QuestionValue(
        tuple(query.premises),
        objective.unit,
        query.network.nodes[real].name,
        unknown_value,
        value,
        unknown_value - value,
        understood,
        value - understood,
        trusted,
        value - trusted,
        cost,
        understood - cost if target is None else None,
    )


def _asked_about(objective: Objective, node: str) -> int:
    if objective.changes_options(variable := objective.candidate(node)):
        raise QuestionError(
            f"Seeing {objective.query.network.nodes[variable].name} changes which options there are, and nothing says "
            "whether a coarser or mistaken answer would. Ask for its value of information instead."
        )
    return variable


def _channel(states: Names, answers: Answers) -> Array:
    """Return which answer each state gives, indexed [answer][state]. States left over give one more answer."""
    groups = [answers] if isinstance(answers, str) else list(answers)
    if not all(isinstance(group, list | tuple | set) for group in groups):
        groups = [groups]
    check_table_size([len(groups) + 1, len(states)])
    channel = np.zeros((len(groups) + 1, len(states)))
    for answer, group in enumerate(groups):
        channel[answer, [states[state] for state in group]] = 1
    if channel.sum(axis=0).max() > 1 or not channel.any():
        raise QuestionError("A question names some states, and puts each under one answer at most.")
    channel[-1] = 1 - channel.sum(axis=0)
    return channel if channel[-1].any() else channel[:-1]


def _noise(noise: Any, count: int) -> Array:
    if isinstance(noise, str) or not hasattr(noise, "__len__"):
        wrong = read_probability(noise) if count > 1 else 0.0
        return np.where(np.eye(count) > 0, 1 - wrong, wrong / max(1, count - 1))
    answers = Names([f"answer {number + 1}" for number in range(count)], "an answer")
    return read_probabilities(noise, answers, {"meant": answers})


def divergence(intended: Any, understood: Any) -> float:
    """Return the Kullback–Leibler divergence: the comprehension loss when there is no decision to weigh it by.

    Parameters
    ----------
    intended, understood : list of probabilities, or continuous SciPy distribution
        Both of the same kind.

    Returns
    -------
    float
        KL(intended ‖ understood), in nats.

    Raises
    ------
    NetworkError
        If a list does not sum to 1, or the two differ in length.

    Examples
    --------
    >>> round(divergence([1, 0], [0.5, 0.5]), 4)
    0.6931
    """
    from scipy.integrate import quad
    from scipy.special import rel_entr

    if not hasattr(intended, "ppf"):
        states = Names([str(number + 1) for number in range(len(intended))], "a state")
        return float(rel_entr(*(read_probabilities(row, states, {}) for row in (intended, understood))).sum())
    (low, high), (lowest, highest) = intended.support(), understood.support()
    if low < lowest or high > highest:
        return math.inf
    return max(0.0, float(quad(lambda q: intended.logpdf(x := intended.ppf(q)) - understood.logpdf(x), 0, 1)[0]))
