"""Proper scoring rules for one forecast, for which lower is better (Gneiting and Raftery 2007)."""

import math
from typing import Any

import numpy as np

from beliefnet.judgement.data_columns import event_column, number_column
from beliefnet.judgement.discrete_judgements import read_discrete, states_of
from beliefnet.judgement.distributions import Distribution, gauss_points, merged_knots
from beliefnet.model.errors import JudgementError
from beliefnet.model.odds import Probability, read_probability
from beliefnet.model.tables import Array


def _row_and_outcome(forecast: Any, outcome: Any) -> tuple[Array, Array]:
    """Return the forecast's probabilities and the one-hot outcome, both of shape (states,)."""
    states = states_of(forecast)
    if states.keys() == {"yes", "no"}:
        outcome = "yes" if event_column([outcome], 1, both=False)[0] else "no"
    return read_discrete("The forecast", forecast, states), np.eye(len(states))[states[states.match(outcome)]]


def log_score(forecast: Any, outcome: Any) -> float:
    """Return the logarithmic score (log loss): minus the log of the probability, or density, given to what happened.

    Parameters
    ----------
    forecast : Distribution, float, str, mapping or sequence
        A distribution, a probability, or a row by state. An unnamed row of three or more has states numbered from 1.
    outcome : float, bool or str
        The value, whether the event happened, or the state.

    Returns
    -------
    float
        In nats, and infinite if the outcome was held impossible.

    Raises
    ------
    JudgementError
        If the forecast or the outcome is not valid.
    UnknownNameError
        If the outcome is none of the row's states.

    Examples
    --------
    >>> round(log_score(0.5, True), 4)
    0.6931
    """
    if isinstance(forecast, Distribution):
        return -float(forecast.logpdf(number_column(outcome, "outcome")))
    row, happened = _row_and_outcome(forecast, outcome)
    return -math.log(row @ happened) if row @ happened else math.inf


def brier_score(forecast: Any, outcome: Any) -> float:
    """Return the Brier score: the squared error of the probabilities.

    Parameters
    ----------
    forecast : float, str, mapping or sequence
        A probability, or a row by state.
    outcome : bool or str
        Whether the event happened, or the state.

    Returns
    -------
    float
        For two states the error of the one probability, from 0 to 1. For more, the sum over the states, from 0 to 2.

    Raises
    ------
    JudgementError, UnknownNameError
        As `log_score` does.

    Examples
    --------
    >>> round(brier_score(0.7, True), 9)
    0.09
    """
    row, happened = _row_and_outcome(forecast, outcome)
    return float(((row - happened) ** 2).sum()) / (2 if len(row) == 2 else 1)


def ranked_probability_score(forecast: Any, outcome: Any) -> float:
    """Return the ranked probability score (RPS), which for ordered states counts a near miss as less bad.

    Parameters
    ----------
    forecast : mapping or sequence
        A row, in the states' order.
    outcome : str
        The state that occurred.

    Returns
    -------
    float
        The summed squared error of the cumulative probabilities.

    Raises
    ------
    JudgementError, UnknownNameError
        As `log_score` does.

    Examples
    --------
    >>> round(ranked_probability_score({"low": 0.2, "middle": 0.5, "high": 0.3}, "middle"), 9)
    0.13
    """
    row, happened = _row_and_outcome(forecast, outcome)
    return float(((row - happened).cumsum() ** 2).sum())


def crps(forecast: Distribution, outcome: float) -> float:
    """Return the continuous ranked probability score (CRPS).

    Parameters
    ----------
    forecast : Distribution
        The forecast.
    outcome : float
        The value that occurred.

    Returns
    -------
    float
        In the outcome's unit.

    Raises
    ------
    JudgementError
        If the outcome is not a finite number.

    Examples
    --------
    >>> from beliefnet.judgement import uniform
    >>> round(crps(uniform(0, 12), 6), 9)
    1.0
    """
    (outcome,) = number_column([outcome], "outcome")
    knots = np.union1d(merged_knots([forecast]), [outcome])
    points, weights = gauss_points(knots[:-1], knots[1:])
    return float((weights * (forecast.cdf(points) - (points > outcome)) ** 2).sum())


def interval_score(low: float, high: float, outcome: float, level: Probability = 0.9) -> float:
    """Return the interval (Winkler) score of a central interval.

    Parameters
    ----------
    low, high : float
        The interval's ends.
    outcome : float
        The value that occurred.
    level : float or str, default 0.9
        The probability that the interval was meant to hold.

    Returns
    -------
    float
        Its width, plus 2 / (1 − level) times how far the outcome fell outside it.

    Raises
    ------
    JudgementError
        If `low` is above `high`, or the level is 0 or 1.

    Examples
    --------
    >>> round(interval_score(10, 20, outcome=21), 9)
    30.0
    """
    low, high, outcome = number_column([low, high, outcome], "number").tolist()
    if low > high or not 0 < (coverage := read_probability(level)) < 1:
        raise JudgementError("An interval runs from low to high, and its level lies between 0 and 1.")
    return float(high - low + 2 / (1 - coverage) * max(0.0, low - outcome, outcome - high))
