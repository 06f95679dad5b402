"""Beliefs, and advice, for every row of a table of cases."""

import functools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from beliefnet.analysis.cases.advice import NAME_COLUMNS, CaseAdviser
from beliefnet.analysis.cases.checks import check_effective_draws, shows_closed_option
from beliefnet.analysis.cases.columns import CaseTable, check_decisions_made
from beliefnet.analysis.cases.joints import Cases
from beliefnet.analysis.cases.sequences import is_long
from beliefnet.analysis.evidence.deciding_over_time import with_costs_at_every_step
from beliefnet.analysis.influence_diagrams.diagram import Memory
from beliefnet.analysis.influence_diagrams.risk import Risk
from beliefnet.analysis.progress import Progress, tracking
from beliefnet.analysis.value_of_information.candidates import Costs, read_costs, with_costs
from beliefnet.inference import engine_for
from beliefnet.inference.averaging import averaged
from beliefnet.inference.draws import USUAL_SAMPLING
from beliefnet.model.convert import NetworkLike, as_network
from beliefnet.model.errors import QuestionError
from beliefnet.model.findings import Evidence
from beliefnet.model.intervention import intervened
from beliefnet.model.names import several
from beliefnet.model.network import refuse_quantities

if TYPE_CHECKING:
    import pandas as pd

CASES_AT_ONCE = 65_536


def predict(
    network: NetworkLike,
    cases: "pd.DataFrame",
    targets: Iterable[str] = (),
    *,
    hide_targets: bool = False,
    log_probability: bool = False,
    decision: bool = False,
    next_observation: bool | Iterable[str] = False,
    flag_impossible: bool = False,
    costs: Costs | None = None,
    memory: Memory = "perfect",
    risk: Risk | None = None,
    do: Evidence | None = None,
    progress: Progress = True,
    engine: str = "compiled",
) -> "pd.DataFrame":
    """Return the posterior beliefs, and optionally the best decision, for every row of a table.

    Each case is averaged over any uncertain parameters by itself, as in `beliefs`: no case informs another.

    Parameters
    ----------
    network : Network
        The network, or a pgmpy model.
    cases : pandas.DataFrame
        Columns and index levels named after nodes are evidence. An empty cell is unobserved. Where the states are
        intervals or numbers, a cell may hold a number.
    targets : iterable of str, optional
        The nodes to give beliefs in, in columns named like "Rain=yes".
    hide_targets : bool, default False
        Ignore the targets' own columns, as when testing the network.
    log_probability : bool, default False
        Add that column: the natural logarithm of the probability of each case.
    decision : bool, default False
        Add `best_option` and `expected_utility`, and with `risk` also `certain_equivalent`.
    next_observation : bool or iterable of str, default False
        Add that column, with the node best observed next: of all tests, or of these. Beside it is `next_net_value`, its
        value of information less its cost, or with nothing to decide `next_bits`, about the first target.
    flag_impossible : bool, default False
        Add the column `impossible` even if no case needs it.
    costs : mapping of str to float, optional
        Costs by node, laid over the network's own.
    memory : {"perfect", "limited"}, default "perfect"
        Whether each decision knows all that earlier ones saw and chose, or only what it observes (a LIMID).
    risk : Exponential, callable or mapping, optional
        A utility curve over the total of the utility nodes, as in `decide`. By default, risk neutral.
    do : mapping, optional
        Interventions that hold in every case, as a state by node. A case that shows another state is impossible.
    progress : bool or callable, default True
        Show a bar if the work takes over a second; or a function to call with the cases done and their total.
    engine : {"compiled", "pgmpy"}, default "compiled"
        Which exact engine answers.

    Returns
    -------
    pandas.DataFrame
        On the cases' index. An impossible case has NaN, and True in a column `impossible`.

    Raises
    ------
    UnknownNameError
        If a cell is neither a state of its node nor a number in one. The message gives the row and the column.
    EvidenceError
        If no column names a node, or two name the same one.
    QuestionError
        If nothing is asked for, if `risk` is given with no advice to affect, or if a case needs a decision whose option
        it does not show.
    PrecisionError
        If a case says so much about uncertain parameters that too few of their draws count.

    Examples
    --------
    >>> import beliefnet as bn, pandas as pd
    >>> cases = pd.DataFrame({"WetGrass": ["yes", None]})
    >>> bn.predict(bn.load("sprinkler"), cases, ["Sprinkler"]).round(4)
       Sprinkler=yes  Sprinkler=no
    0         0.3309        0.6691
    1         0.1000        0.9000
    """
    import pandas as pd

    network = as_network(network)
    refuse_quantities(network, "A table of cases")
    if network.timeline:
        if is_long(network, cases):
            raise QuestionError(
                "Here a row is a whole sequence, with columns named by step, as Rain[3] is. A table with a row for "
                "each step is evidence: ask for the beliefs given it."
            )
        targets = network.timeline.at_every_step(targets)
    if costs is not None:
        network, costs = with_costs_at_every_step(network, costs)
        network = with_costs(network, read_costs(network, costs))
    if do is not None and network.findings(do):
        network = intervened(network, do)
    plain = averaged(network, USUAL_SAMPLING) if network.has_formulas else network
    runner, settings = engine_for(plain, engine), network.findings(do)
    wanted = tuple(dict.fromkeys(network.index[name] for name in several(targets)))
    if not (wanted or log_probability or decision or next_observation):
        raise QuestionError("Name at least one target to predict.")
    if risk is not None and not (decision or next_observation):
        raise QuestionError("A risk attitude changes no belief. Ask for the decision or the next observation too.")
    for target in set(wanted).intersection(network.utilities):
        raise QuestionError(f"{network.nodes[target].name} is a utility node: ask for the decision instead.")
    table = CaseTable(network, cases)
    observed = [variable for variable in table.positions if not (hide_targets and variable in wanted)]
    headings = [f"{network.nodes[target].name}={state}" for target in wanted for state in network.nodes[target].states]
    adviser = CaseAdviser(network, wanted, decision, next_observation, memory=memory, risk=risk, engine=engine)
    beliefs, logs = np.empty((len(headings), len(cases))), np.empty(len(cases))
    possible = np.empty(len(cases), dtype=bool)
    advice: list[tuple[Any, ...]] = []
    with tracking(progress, len(cases)) as report:
        for start in range(0, len(cases), CASES_AT_ONCE):
            part = slice(start, start + CASES_AT_ONCE)
            columns, index = table.read(observed, part), cases.index[part]
            check_decisions_made(network, columns, wanted, index)
            done = None if adviser.headings else functools.partial(_offset, report, start)
            if log_probability:
                beliefs[:, part], logs[part] = runner.cases(columns, len(index), wanted, done)
                possible[part] = logs[part] > -np.inf
            else:
                beliefs[:, part], possible[part] = runner.case_beliefs(columns, len(index), wanted, done)
            findings = Cases(columns, len(index))
            closed = start + np.flatnonzero(shows_closed_option(network, findings, settings, index))
            beliefs[:, closed], logs[closed], possible[closed] = np.nan, -np.inf, False
            check_effective_draws(runner, plain.hidden, findings, possible[part], index)
            for row in adviser.advise(columns, possible[part]) if adviser.headings else ():
                advice.append(row)
                report(len(advice))
    result = pd.DataFrame(beliefs.T, index=cases.index, columns=headings, copy=False)
    if log_probability:
        result["log_probability"] = logs
    for number, heading in enumerate(adviser.headings):
        result[heading] = pd.array(
            [row[number] for row in advice], dtype="string" if heading in NAME_COLUMNS else "float64"
        )
    if flag_impossible or not possible.all():
        result["impossible"] = ~possible
    return result


def beside(cases: "pd.DataFrame", answers: "pd.DataFrame") -> "pd.DataFrame":
    """Return the cases with their answers in further columns."""
    import pandas as pd

    while answers.columns.isin(cases.columns).any():  # as when the cases are an earlier output
        answers = answers.add_suffix(" (new)")
    table = pd.concat([cases, answers], axis=1)
    table.attrs = cases.attrs  # which say how the cases were read, so that they can be written as they were
    return table


def _offset(report: Callable[[int], None], start: int, done: int) -> None:
    report(start + done)
