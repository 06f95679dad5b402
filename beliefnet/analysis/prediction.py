"""Beliefs, and advice, for every row of a table of cases."""

import functools
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from beliefnet.analysis.case_columns import check_decisions_made, node_columns, read_columns
from beliefnet.analysis.decisions import decide
from beliefnet.analysis.progress import Progress, tracking
from beliefnet.analysis.value import value_of_information
from beliefnet.inference import engine_for
from beliefnet.inference.factors import Scope
from beliefnet.model.convert import NetworkLike, as_network
from beliefnet.model.errors import QuestionError
from beliefnet.model.findings import Finding
from beliefnet.model.network import Network

if TYPE_CHECKING:
    import pandas as pd

CASES_AT_ONCE = 65_536


def predict(
    network: NetworkLike,
    cases: "pd.DataFrame",
    targets: Iterable[str] = (),
    *,
    log_probability: bool = False,
    decision: bool = False,
    next_observation: bool | Iterable[str] = False,
    flag_impossible: bool = False,
    progress: Progress = True,
    engine: str = "compiled",
) -> "pd.DataFrame":
    """Return each case's beliefs in the targets, in columns named like "Rain=yes", on the same index.

    Columns named after nodes are evidence, and an empty cell is unobserved. `log_probability` adds that
    column; `decision` adds `best_option` and `expected_utility`; `next_observation`, which may list the
    candidates, adds that column and its net value, or with nothing to decide its bits about the first target.

    An impossible case has NaN, and True in a column `impossible`. That column is there only if some case
    needs it or `flag_impossible` is set. An unknown state raises UnknownNameError with its row and column.

    >>> import beliefnet as bn, pandas as pd
    >>> cases = pd.DataFrame({"WetGrass": ["yes", None]})
    >>> bn.predict(bn.load("sprinkler"), cases, ["Sprinkler"]).round(4)
       Sprinkler=yes  Sprinkler=no
    0         0.3309        0.6691
    1         0.1000        0.9000
    """
    import pandas as pd

    network = as_network(network)
    runner = engine_for(network, engine)
    wanted = tuple(dict.fromkeys(network.index[name] for name in ([targets] if isinstance(targets, str) else targets)))
    if not (wanted or log_probability or decision or next_observation):
        raise QuestionError("Name at least one target to predict.")
    for target in set(wanted).intersection(network.utilities):
        raise QuestionError(f"{network.nodes[target].name} is a utility node: ask for the decision instead.")
    positions = node_columns(network, cases)
    headings = [f"{network.nodes[target].name}={state}" for target in wanted for state in network.nodes[target].states]
    advice_headings, advise = _adviser(network, wanted, decision, next_observation, engine)

    beliefs, logs = np.empty((len(headings), len(cases))), np.empty(len(cases))
    advice: list[tuple[Any, ...]] = []
    with tracking(progress, len(cases)) as report:
        for start in range(0, len(cases), CASES_AT_ONCE):
            part = slice(start, start + CASES_AT_ONCE)
            chunk = cases.iloc[part]
            columns = read_columns(network, chunk, positions)
            check_decisions_made(network, columns, wanted, chunk.index)
            done = functools.partial(_offset, report, start) if not advice_headings else None
            beliefs[:, part], logs[part] = runner.cases(columns, len(chunk), wanted, done)
            for case in range(len(chunk)) if advice_headings else ():
                readings = tuple(column.readings[column.codes[case]] for column in columns.values())
                advice.append(
                    advise(readings) if logs[start + case] > -np.inf else (None, np.nan) * (len(advice_headings) // 2)
                )
                report(start + case + 1)

    result = pd.DataFrame(beliefs.T, index=cases.index, columns=headings, copy=False)
    if log_probability:
        result["log_probability"] = logs
    for number, heading in enumerate(advice_headings):
        result[heading] = pd.array([row[number] for row in advice], dtype="float64" if number % 2 else "string")
    impossible = np.isneginf(logs)
    if flag_impossible or impossible.any():
        result["impossible"] = impossible
    return result


def beside(cases: "pd.DataFrame", answers: "pd.DataFrame") -> "pd.DataFrame":
    """Return the cases with their answers in further columns."""
    import pandas as pd

    while answers.columns.isin(cases.columns).any():  # as when the cases are an earlier output
        answers = answers.add_suffix(" (new)")
    return pd.concat([cases, answers], axis=1)


def without_columns(network: Network, cases: "pd.DataFrame", nodes: Iterable[str]) -> "pd.DataFrame":
    """Return the cases as if these nodes had not been seen."""
    hidden = set(map(network.index.__getitem__, nodes))
    return cases.iloc[:, [place for variable, place in node_columns(network, cases).items() if variable not in hidden]]


def _offset(report: Callable[[int], None], start: int, done: int) -> None:
    report(start + done)


def _adviser(
    network: Network, targets: Scope, decision: bool, next_observation: bool | Iterable[str], engine: str
) -> tuple[list[str], Callable[[tuple[Finding | None, ...]], tuple[Any, ...]]]:
    """Return the headings of the advice, in pairs of a name and a number, and a function that gives it for a case."""
    deciding = bool(network.decisions and network.utilities)
    candidates = None if isinstance(next_observation, bool) else list(next_observation)
    target = None if deciding or not targets else network.nodes[targets[0]].name
    headings = ["best_option", "expected_utility"] * bool(decision)
    headings += ["next_observation", "next_net_value" if deciding else "next_bits"] * bool(next_observation)

    @functools.lru_cache(maxsize=CASES_AT_ONCE)
    def advise(readings: tuple[Finding | None, ...]) -> tuple[Any, ...]:
        evidence = {finding.node: finding.typed for finding in readings if finding}
        row: tuple[Any, ...] = ()
        if decision:
            advice = decide(network, evidence, engine=engine)
            row += advice.best, advice.expected_utility
        if next_observation:
            best = None
            if not deciding or any(network.nodes[d].name not in evidence for d in network.decisions):
                best = value_of_information(network, evidence, target=target, candidates=candidates, engine=engine).best
            row += (best.name, best.net if deciding else best.bits) if best else (None, 0.0)
        return row

    return headings, advise
