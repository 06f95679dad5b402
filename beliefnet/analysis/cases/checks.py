"""What a `Query` checks of one set of evidence, checked for each of many cases."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from beliefnet.analysis.cases.joints import Cases
from beliefnet.analysis.evidence.impossible import refuse_closed_options
from beliefnet.inference.draws import FEWEST_EFFECTIVE_DRAWS
from beliefnet.inference.engine import Engine, Findings
from beliefnet.inference.factors import Scope
from beliefnet.model.errors import EvidenceError, ImpossibleEvidenceError, PrecisionError
from beliefnet.model.network import Network

if TYPE_CHECKING:
    import pandas as pd

WEIGHTS_AT_ONCE = 4_000_000


def shows_closed_option(network: Network, cases: Cases, done: Findings, index: "pd.Index[Any]") -> np.ndarray:
    """Say of each case whether it shows an option that is unavailable, and refuse one that leaves that open."""
    conditions = network.conditions
    if not (decisions := conditions.options.keys() & cases.columns.keys()):
        return np.zeros(cases.size, dtype=bool)
    named = decisions.union(*map(conditions.named_by, decisions))
    distinct, kinds = Cases({v: each for v, each in cases.columns.items() if v in named}, cases.size).distinct()
    closed = np.zeros(distinct.size, dtype=bool)
    for kind in range(distinct.size):
        try:
            refuse_closed_options(network, [*filter(None, distinct.readings(kind)), *done])
        except ImpossibleEvidenceError:
            closed[kind] = True
        except EvidenceError as error:
            raise EvidenceError(f"Row {index[int((kinds == kind).argmax())]}: {error}") from None
    return np.asarray(closed[kinds])


def check_effective_draws(
    engine: Engine, hidden: Scope, cases: Cases, possible: np.ndarray, index: "pd.Index[Any]"
) -> None:
    """Refuse a possible case that leaves too few draws of the parameters, the states of `hidden`, to average over."""
    if not hidden or hidden[0] not in engine.factors.ancestors(cases.columns):
        return
    rows, draws = np.flatnonzero(possible), engine.factors.sizes[hidden[0]]
    distinct, kinds = cases.take(rows).distinct()
    effective, stride = np.empty(distinct.size), math.ceil(WEIGHTS_AT_ONCE / draws)
    for start in range(0, distinct.size, stride):
        part = np.arange(start, min(start + stride, distinct.size))
        weights, _ = engine.cases(distinct.take(part).columns, len(part), hidden)
        effective[part] = 1 / np.einsum("dc,dc->c", weights, weights)  # Kish's effective sample size
    if (faulty := effective[kinds] < min(FEWEST_EFFECTIVE_DRAWS, draws / 8)).any():
        first = int(faulty.argmax())
        raise PrecisionError(
            f"Row {index[rows[first]]} favours so few draws of the parameters that the {draws:,} used here count as "
            f"{effective[kinds[first]]:.0f}. Put what it says into the parameters' own distributions, or fix their "
            "values."
        )
