"""Scoring many forecasts of one event: mean scores, the calibration curve, and a logistic recalibration."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit, logit, ndtri

from beliefnet.analysis.cases.columns import CaseTable
from beliefnet.analysis.cases.counts import read_counts, split_counts, total_count
from beliefnet.analysis.cases.prediction import predict
from beliefnet.judgement.data_columns import aligned_with, event_column, probability_column
from beliefnet.model.convert import NetworkLike, as_network
from beliefnet.model.display import Record
from beliefnet.model.errors import JudgementError
from beliefnet.model.findings import Evidence
from beliefnet.model.odds import Probability, read_probability
from beliefnet.model.tables import Array

if TYPE_CHECKING:
    import pandas as pd

SUREST = 1e-9  # a forecast of 0 or 1 counts as this near it, when fitting the correction
LEAST_GAIN = math.log(10)  # in log likelihood: the likelihood-ratio test of a slope and a shift, at 90%


@dataclass(frozen=True)
class CalibrationBin:
    """One point of a calibration curve (reliability diagram).

    Attributes
    ----------
    forecast : float
        The mean of the forecasts in the bin.
    cases : float
        How many there are: a whole number, unless the counts are not.
    observed : float
        The share of them in which the event happened.
    low, high : float
        Wilson's 90% interval for the true rate.

    Examples
    --------
    >>> (point,) = score_forecasts([0.75] * 4, [1, 1, 0, 0]).calibration
    >>> point.forecast, point.cases, point.observed
    (0.75, 4, 0.5)
    """

    forecast: float
    cases: float
    observed: float
    low: float
    high: float


@dataclass(frozen=True, repr=False)
class Scorecard(Record):
    """The scores and calibration of many forecasts of one event.

    Attributes
    ----------
    cases : float
        How many were scored.
    base_rate : float
        How often the event happened.
    log_score, brier_score : float
        The means. Lower is better.
    skill : float
        The Brier skill score: the share of the base rate's Brier score that the forecasts remove.
    overconfidence : float
        The mean probability given to the favoured side, less how often it won.
    slope, shift : float
        The recalibration (Platt scaling): log odds × `slope` + `shift`. A slope below 1 means too extreme.
        They are 1 and 0 unless the cases tell against that (by a likelihood-ratio test, at 90%).
    calibration : tuple of CalibrationBin
        The bins that hold any forecast.
    event : str
        What was forecast, if a network was scored.

    Examples
    --------
    >>> card = score_forecasts([0.75] * 4, [1, 1, 0, 0])
    >>> card.base_rate, card.overconfidence
    (0.5, 0.25)
    """

    cases: float
    base_rate: float
    log_score: float
    brier_score: float
    skill: float
    overconfidence: float
    slope: float
    shift: float
    calibration: tuple[CalibrationBin, ...]
    event: str = ""

    def corrected(self, forecast: Probability) -> float:
        """Return a further forecast, recalibrated by `slope` and `shift`."""
        return float(expit(self.slope * logit(np.clip(read_probability(forecast), SUREST, 1 - SUREST)) + self.shift))

    def _rows(self) -> list[dict[str, Any]]:
        return [vars(each) for each in self.calibration]


def score_forecasts(
    forecasts: ArrayLike, outcomes: ArrayLike, *, counts: ArrayLike | None = None, positive: Any = None, bins: int = 10
) -> Scorecard:
    """Score probabilities of an event against whether it happened, and measure their calibration.

    Parameters
    ----------
    forecasts : array-like
        A probability for each case.
    outcomes : array-like
        What happened in each. Series are paired by index, and anything else by position.
    counts : array-like, optional
        How many cases each forecast stands for.
    positive : optional
        The outcome that counts as the event. It is not needed for 1 and 0, true and false, or yes and no.
    bins : int, default 10
        How many bins of equal width the calibration curve has, from 1 to 1,000.

    Returns
    -------
    Scorecard

    Raises
    ------
    JudgementError
        If a value is missing or not valid, the lengths differ, or all the outcomes are the same.

    Examples
    --------
    >>> round(score_forecasts([0.9, 0.2], ["yes", "no"]).brier_score, 9)
    0.025
    """
    said = probability_column(forecasts)
    leader = next((each for each in (forecasts, outcomes) if hasattr(each, "iloc")), None)
    happened = event_column(aligned_with(outcomes, leader, "outcomes"), len(said), positive, both=False)
    weights = np.ones(len(said)) if counts is None else _counts(aligned_with(counts, leader, "counts"), len(said))
    if not 1 <= bins <= 1000:
        raise JudgementError("There can be from 1 to 1,000 bins.")
    if not weights.any():
        raise JudgementError("Every count is 0, so there are no cases to score.")
    if not (counted := weights > 0).all():
        said, happened, weights = said[counted], happened[counted], weights[counted]
    event_column(happened, len(said))  # of those that count, some must be positive and some not
    shares, given = weights / weights.sum(), np.where(happened, said, 1 - said)
    rate, brier = float(weights @ happened / weights.sum()), float(shares @ (1 - given) ** 2)
    places = np.minimum((said * bins + 1e-9).astype(int), bins - 1)
    sums = np.array([np.bincount(places, weights * each) for each in (1, said, happened)]).T
    return Scorecard(
        total_count(weights),
        rate,
        -float(shares @ np.log(given)) if given.all() else math.inf,
        brier,
        1 - brier / (rate * (1 - rate)),
        float(shares @ np.maximum(said, 1 - said) - (shares @ np.sign(given - 0.5) + 1) / 2),
        *_correction(said, happened, weights),
        tuple(_calibration_bin(*each) for each in sums.tolist() if each[0]),
    )


def _counts(counts: Any, size: int) -> Array:
    import pandas as pd

    if np.shape(counts) != (size,):
        raise JudgementError(f"There must be one count for each of the {size:,} forecasts.")
    return read_counts(pd.Series(counts))


def _calibration_bin(count: float, said: float, hits: float) -> CalibrationBin:
    """Return a bin from its cases and their summed forecasts and hits. SciPy's Wilson interval needs whole counts."""
    z = float(ndtri(0.95))
    middle, half = hits + z**2 / 2, z * math.sqrt(hits * (count - hits) / count + z**2 / 4)
    low, high = (middle - half) / (count + z**2), (middle + half) / (count + z**2)
    cases = total_count(np.array(count))
    return CalibrationBin(said / count, cases, hits / count, low if hits else 0.0, high if hits < count else 1.0)


def _correction(said: Array, happened: np.ndarray, weights: Array) -> tuple[float, float]:
    """Return the slope and shift of a logistic fit, or 1 and 0 if it does not clearly beat the forecasts as they are.

    Two more cases are supposed to have come out just as forecast. That keeps the slope finite when forecasts were never
    wrong, and unlike Platt's softened outcomes it cannot make their score worse.
    """
    said, count = np.clip(said, SUREST, 1 - SUREST), weights.sum()
    terms, shares, unchanged = np.column_stack([logit(said), np.ones(len(said))]), weights / count, np.array([1.0, 0.0])

    def loss(line: Array, aims: Array) -> tuple[float, Array]:
        log_odds = terms @ line
        errors = np.logaddexp(0, log_odds) - aims * log_odds
        return float((shares * errors).sum()), terms.T @ (shares * (expit(log_odds) - aims))

    best = minimize(loss, unchanged, args=((count * happened + 2 * said) / (count + 2),), jac=True, tol=1e-8).x
    gain = count * (loss(unchanged, happened)[0] - loss(best, happened)[0])
    slope, shift = best if gain >= LEAST_GAIN else unchanged
    return float(slope), float(shift)


def score_network(
    network: NetworkLike,
    cases: "pd.DataFrame",
    node: str,
    state: Any = None,
    *,
    counts: str | None = None,
    bins: int = 10,
    do: Evidence | None = None,
    engine: str = "compiled",
) -> Scorecard:
    """Score a network's belief in one state, given each case's other columns, in the cases that show the node.

    Parameters
    ----------
    network : Network
        The network, or a pgmpy model.
    cases : pandas.DataFrame
        Columns and index levels named after nodes hold their states, or numbers that lie in them.
    node : str
        The node to forecast.
    state : str, optional
        By default the present one, such as yes, or else the first.
    counts : str, optional
        The column that says how many cases each row stands for. NumCases does so without being named.
    bins : int, default 10
        How many bins the calibration curve has.
    do : mapping, optional
        Interventions that held in every case, as a state by node.
    engine : {"compiled", "pgmpy"}, default "compiled"
        Which exact engine answers.

    Returns
    -------
    Scorecard

    Raises
    ------
    JudgementError
        If no case shows the node, all have the same outcome, or one's other findings are impossible in the network.
    UnknownNameError
        If a cell is neither a state of its node nor a number in one.

    Examples
    --------
    >>> import beliefnet as bn, pandas as pd
    >>> round(score_network(bn.load("sprinkler"), pd.DataFrame({"Rain": ["yes", "no"]}), "Rain").brier_score, 9)
    0.34
    """
    net = as_network(network)
    cases, weights = split_counts(cases, counts, net)
    variable, table = net.index[node], CaseTable(net, cases)
    if variable not in table.positions:
        raise JudgementError(f"The cases have no column {net[node].name} to score against.")
    states = net.state_index[variable]
    place = states[states.foremost if state is None else state]
    seen = table.read([variable])[variable].states()
    if not (scored := (seen >= 0) & (weights > 0)).any():
        raise JudgementError(f"No case shows {net[node].name}, so there is nothing to score against.")
    others = table.frame.iloc[scored, [position for other, position in table.positions.items() if other != variable]]
    found = predict(net, others, [node], hide_targets=True, do=do, engine=engine)
    if "impossible" in found:
        raise JudgementError(
            f"Row {found['impossible'].idxmax()} is impossible in this network, so it has no forecast."
        )
    forecasts = found.iloc[:, place].to_numpy()
    card = score_forecasts(forecasts, seen[scored] == place, counts=weights[scored], bins=bins)
    others_as_one = f" (against its {len(states) - 1} other states together)" if len(states) > 2 else ""
    return replace(card, event=f"{net[node].name} = {states.names[place]}{others_as_one}")
