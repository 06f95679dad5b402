"""Probabilistic sensitivity analysis: what follows from uncertain parameters, and from rows with sample sizes.

All the uncertain tables are drawn together (`posterior_draws`), and one exact pass answers for a whole block of draws.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from beliefnet.analysis.evidence.jeffreys_rule import refuse_set_beliefs
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.progress import Progress, tracking
from beliefnet.analysis.sensitivity.drawn_values import DrawnBits, DrawnUtilities
from beliefnet.analysis.sensitivity.gradients import with_whole_tables
from beliefnet.analysis.sensitivity.input_values import parameter_values, row_values
from beliefnet.analysis.sensitivity.posterior_draws import PosteriorDraws
from beliefnet.analysis.sensitivity.quantiles import Quantiles
from beliefnet.analysis.sensitivity.shared_entries import refuse_time_slices
from beliefnet.analysis.value_of_information.candidates import Costs, find_tests, read_costs
from beliefnet.analysis.value_of_information.estimation import Estimate
from beliefnet.analysis.value_of_information.objectives import BitsAboutTarget, ExpectedUtility, Objective, objective_of
from beliefnet.inference.draws import USUAL_SAMPLING, Row, nodes_with_sample_sizes, sampling_of
from beliefnet.inference.factors import Scope
from beliefnet.model.convert import NetworkLike, as_network
from beliefnet.model.display import Record
from beliefnet.model.errors import QuestionError, TooLargeError
from beliefnet.model.findings import Evidence
from beliefnet.model.network import Network, refuse_quantities
from beliefnet.model.nodes import Chance
from beliefnet.model.odds import read_number, read_probability, uncertain

USUAL_DRAWS, MOST_DRAWS = 2000, 1_000_000
MOST_ENTRIES_DRAWN = 500_000_000  # by more than the usual draws


@dataclass(frozen=True)
class CredibleInterval:
    """An equal-tailed interval from Monte Carlo draws.

    Attributes
    ----------
    low, mean, high : float
    error : float
        The larger standard error of its two ends.

    Examples
    --------
    >>> import beliefnet as bn
    >>> round(bn.uncertainty(bn.load("sprinkler"), sample_size=10).beliefs["Rain"]["yes"].mean, 9)
    0.2
    """

    low: float
    mean: float
    high: float
    error: float


@dataclass(frozen=True)
class RowValue:
    """The value of learning one row exactly (its EVPPI), which is the most that more work on it could be worth.

    Attributes
    ----------
    node : str
    given : mapping of str to str
        The parents' states that name the row.
    sample_size : float
    value, error : float
        The value, and its Monte Carlo standard error.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.uncertainty(bn.load("oil_wildcatter"), sample_size=10).rows[0].node
    'Oil'
    """

    node: str
    given: Mapping[str, str]
    sample_size: float
    value: float
    error: float


@dataclass(frozen=True, repr=False)
class Uncertainty(Record):
    """Intervals and values from uncertain rows and parameters, as `uncertainty` returns them.

    Attributes
    ----------
    given : tuple of str
        The interventions and evidence, in words.
    level : float
    draws, seed : int
    effective_draws : float
        What the draws count as once the evidence has reweighted the parameters. With only rows, it equals `draws`.
    unit : {"utility", "bits"} or None
        None with neither a decision nor a target, when `values` and `rows` are empty.
    beliefs : mapping
        A `CredibleInterval` by node and state.
    values : mapping of str to CredibleInterval
        For each test's value of information.
    rows : tuple of RowValue
        Those of some value, best first.
    parameters : mapping of str to Estimate
        The value of learning each uncertain parameter exactly (its EVPPI), best first. Empty without a decision.
    decision : str or None
        The first open decision, unless there is a target.
    options : mapping of str to CredibleInterval
        For the expected utility of each of its options, with later decisions made as is best now.
    has_risk_attitude : bool
        If so, values are buying prices, and `options` are certain equivalents.
    has_sample_sizes : bool
        Whether any row is uncertain.

    Examples
    --------
    >>> import beliefnet as bn
    >>> list(bn.uncertainty(bn.load("oil_wildcatter"), sample_size=10).values)
    ['Seismic']
    """

    given: tuple[str, ...]
    level: float
    draws: int
    effective_draws: float
    seed: int
    unit: str | None
    beliefs: Mapping[str, Mapping[str, CredibleInterval]]
    values: Mapping[str, CredibleInterval]
    rows: tuple[RowValue, ...]
    parameters: Mapping[str, Estimate]
    decision: str | None
    options: Mapping[str, CredibleInterval]
    has_risk_attitude: bool
    has_sample_sizes: bool

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"node": n, "state": s, **vars(interval)} for n, own in self.beliefs.items() for s, interval in own.items()
        ]


def uncertainty(
    network: NetworkLike,
    evidence: Evidence | None = None,
    *,
    nodes: Iterable[str] | None = None,
    target: str | None = None,
    candidates: Iterable[str] | None = None,
    costs: Costs | None = None,
    seeing: Iterable[str] = (),
    risk: Risk | None = None,
    sample_size: float | None = None,
    level: float = 0.9,
    draws: int = USUAL_DRAWS,
    seed: int = 0,
    do: Evidence | None = None,
    progress: Progress = False,
    engine: str = "compiled",
) -> Uncertainty:
    """Give intervals on beliefs, options and tests, and rank rows and parameters by the value of knowing them.

    This is probabilistic sensitivity analysis (PSA). A row with a sample size is a Dirichlet distribution.

    Parameters
    ----------
    network : Network or pgmpy model
    evidence : mapping, optional
        Findings by node.
    nodes : list of str, optional
        The only nodes whose beliefs are wanted.
    target : str, optional
        A node to know about. Values are then bits of mutual information with it, not utility.
    candidates : list of str, optional
        The tests to consider. By default, every node that has a cost.
    costs : mapping, optional
        Costs by node, which make those nodes tests too. Values are before costs.
    seeing : list of str
        Tests that will be run, so that their rows and parameters can matter.
    risk : Exponential, function or mapping, optional
        A utility curve. Values are then buying prices, and the options' worths certain equivalents.
    sample_size : float, optional
        For nodes that have no sample size, rule or formula. Otherwise those count as exact.
    level : float or str
        Inside each interval.
    draws, seed : int
    do : mapping, optional
        Interventions, as states by node.
    progress : bool or function
        True shows a bar on long work. A function is called with the steps done and their total, in each stage.
    engine : {"compiled", "pgmpy"}

    Returns
    -------
    Uncertainty

    Raises
    ------
    QuestionError
        If nothing is uncertain, or the evidence sets a belief.
    PrecisionError
        If the evidence leaves fewer than 50 effective draws of the parameters.
    TooLargeError
        If the draws would take too long, or too much memory.
    ImpossibleEvidenceError
        If the findings cannot all be true.

    Examples
    --------
    >>> import beliefnet as bn
    >>> rain = bn.uncertainty(bn.Network([bn.Chance("Rain", table=0.5, sample_size=2)])).beliefs["Rain"]["yes"]
    >>> round(rain.high - rain.low, 1)  # a uniform distribution
    0.9
    """
    level, draws, seed = read_probability(level), int(read_number(draws)), int(read_number(seed))
    if not 0 < level < 1 or not 100 <= draws <= MOST_DRAWS or seed < 0:
        raise QuestionError(
            f"The level is between 0 and 1, the draws from 100 to {MOST_DRAWS:,}, and the seed at least 0."
        )
    rng = np.random.Generator(np.random.SFC64(seed))  # the fastest of NumPy's generators
    sampling = sampling_of(max(draws, USUAL_SAMPLING.draws), seed)
    refuse_quantities(as_network(network), "Drawing the tables")
    with Query(_loosened(as_network(network), sample_size), evidence, engine, do, sampling=sampling) as query:
        refuse_set_beliefs(query.findings, "draw")
        wanted, costs, objective, tests = query.variables(nodes), read_costs(query.network, costs), None, Scope()
        if target is not None or query.deciding:
            objective = objective_of(query, target, risk=risk)
            tests = _tests(objective, candidates, costs)
        elif risk is not None:
            raise QuestionError("A risk attitude bears only on a decision, and none is open here.")
        now, quantiles, options = _draw_figures(query, wanted, objective, tests, draws, level, rng, progress)
        seen = objective.candidates(seeing).variables if objective else ()
        rows = row_values(objective, seen, draws, rng, progress) if objective else {}
        parameters = (
            parameter_values(objective.solver, seen, progress) if isinstance(objective, ExpectedUtility) else {}
        )
    intervals = (CredibleInterval(*each) for each in quantiles.intervals().tolist())
    beliefs = {
        node.name: {state: _settled(next(intervals), p) for state, p in zip(node.states, now[variable], strict=True)}
        for variable, node in ((variable, query.network.nodes[variable]) for variable in wanted)
    }
    values = {query.network.nodes[test].name: next(intervals) for test in tests}
    return Uncertainty(
        tuple(query.premises),
        level,
        draws,
        quantiles.effective_draws,
        seed,
        objective.unit if objective else None,
        beliefs,
        dict(sorted(values.items(), key=lambda item: -item[1].mean)),
        tuple(_row_value(query.network, *item) for item in rows.items()),
        parameters,
        objective.subject.name if objective and options else None,
        dict(zip(options, intervals, strict=True)),
        risk is not None,
        bool(nodes_with_sample_sizes(query.network)),
    )


def _draw_figures(
    query: Query,
    wanted: Scope,
    objective: Objective | None,
    tests: Scope,
    draws: int,
    level: float,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[dict[int, list[float]], Quantiles, tuple[str, ...]]:
    """Draw the wanted beliefs end to end, each test's value and each option's worth.

    Returns the beliefs now, the draws, and the names of the options.
    """
    utilities = query.network.utilities if isinstance(objective, ExpectedUtility) else ()
    posterior = PosteriorDraws(query, [*wanted, *tests, *utilities, *(objective.cell_variables if objective else ())])
    if draws > (most := max(USUAL_DRAWS, MOST_ENTRIES_DRAWN // max(1, posterior.entries))):
        raise TooLargeError(
            f"With {posterior.entries:,} uncertain numbers, this network allows {most:,} draws, not {draws:,}."
        )
    beliefs = posterior.joint(targets=wanted)
    now = posterior.beliefs_now(beliefs, wanted)
    values: DrawnBits | DrawnUtilities | None = None
    if isinstance(objective, ExpectedUtility):
        values = DrawnUtilities(objective, tests, posterior)
    elif isinstance(objective, BitsAboutTarget) and tests:
        values = DrawnBits(objective, tests, posterior)
    options = values.options if values else ()
    quantiles = Quantiles(len(query.engine.factors.rows(wanted)) + len(tests) + len(options), draws, level)

    def add_block(count: int) -> None:
        tables, payoffs, log_weights = posterior.draw(count, rng)
        figures = [beliefs(tables, count)[0][:-1], *(values(tables, payoffs, count) if values else ())]
        quantiles.add(np.vstack(figures), log_weights)

    stride = math.ceil(draws / math.ceil(draws / posterior.stride))
    with tracking(progress, draws, "draws") as report:
        for start in range(0, draws, stride):
            add_block(min(stride, draws - start))
            report(min(start + stride, draws))
    return now, quantiles, options


def _settled(interval: CredibleInterval, belief: float) -> CredibleInterval:
    """The mean is the belief now. Draws keep the tables' zeros, so each is as certain or impossible as it."""
    if belief in (0, 1):
        return CredibleInterval(belief, belief, belief, 0.0)
    return CredibleInterval(uncertain(interval.low), belief, uncertain(interval.high), interval.error)


def _row_value(network: Network, row: Row, estimate: Estimate) -> RowValue:
    node: Any = network.nodes[row.variable]
    given = {name: network[name].states[state] for name, state in zip(node.parents, row.position, strict=True)}
    size = np.broadcast_to(node.sample_size, node.table.shape[:-1])[row.position]
    return RowValue(node.name, given, float(size), estimate.value, estimate.error)


def _loosened(network: Network, sample_size: float | None) -> Network:
    """Give the sample size to each table of plain numbers that has none, and write out the rules that have one."""
    if sample_size is not None or (
        network.slices and any(vars(n).get("sample_size") is not None for n in network.slices.nodes)
    ):
        refuse_time_slices(
            network, "Holding rows loosely", "Make the uncertain numbers parameters, with no sample sizes"
        )
    if sample_size is not None and (exact := [node for node in network.nodes if _is_exact_table(node)]):
        checked: Any = Network([Chance(exact[0].name, table=0.5, sample_size=sample_size)]).nodes[0]
        network = network.replace(*(node.with_checked(sample_size=checked.sample_size) for node in exact))
    loose = nodes_with_sample_sizes(network)
    if not (loose or network.parameters.uncertain):
        raise QuestionError(
            "No row is held loosely, and no parameter is uncertain. Give some node a sample_size, or give one for all "
            "nodes."
        )
    network, too_large = with_whole_tables(network, loose)
    if too_large:
        raise TooLargeError(
            f"The rule of {too_large[0]} has too many rows to hold each loosely. Remove its sample size."
        )
    return network


def _is_exact_table(node: Any) -> bool:
    is_table = isinstance(node, Chance) and isinstance(node.table, np.ndarray)
    return is_table and node.sample_size is None and node.table.dtype != object


def _tests(objective: Objective, candidates: Iterable[str] | None, costs: Costs) -> Scope:
    """Take the named candidates, or else the tests, except what is known or is the target."""
    query = objective.query
    if candidates is None:
        objective.find_candidates(costs, None)  # refuses a node that is given a cost but comes too late
        offered = find_tests(query.network, costs, deciding=objective.unit == "utility")
        left_out = objective.find_candidates(None, None).left_out  # such as those that come only at a later stage
        names = (query.network.nodes[v].name for v in query.variables(None) if v in offered)
        candidates = [name for name in names if name not in left_out]
    found = objective.candidates(candidates).variables
    known = {finding.variable for finding in query.findings if finding.state is not None}
    return tuple(variable for variable in found if variable not in known and variable not in objective.cell_variables)
