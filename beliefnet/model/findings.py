"""The four kinds of evidence. A plain state is an observation; the other three each have a class."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from beliefnet.model.errors import EvidenceError, NetworkError
from beliefnet.model.interval_names import IntervalName
from beliefnet.model.names import Names, fold, listing
from beliefnet.model.number_ranges import is_meant_as_number, read_number_range
from beliefnet.model.odds import Row, read_weights, say_percent, shares_of
from beliefnet.model.tables import Array, frozen, read_probabilities

Evidence = Mapping[Any, Any]
Kind = Literal["state", "ruled_out", "likelihood", "belief", "number"]  # the last is on an uncut quantity


@dataclass(frozen=True, init=False)
class RuledOut:
    """Evidence that a node is in none of these states (negative evidence).

    Parameters
    ----------
    *states : str
        The states, or one list of them. At least one of the node's states must be left.

    Examples
    --------
    >>> import beliefnet as bn
    >>> net = bn.Network([bn.Chance("Sky", ["clear", "cloudy", "rainy"], table=[0.6, 0.2, 0.2])])
    >>> round(bn.beliefs(net, {"Sky": bn.RuledOut("rainy")})["Sky"]["clear"], 2)
    0.75
    """

    states: tuple[Any, ...]

    def __init__(self, *states: Any) -> None:
        listed = len(states) == 1 and isinstance(states[0], list | tuple | set | frozenset)
        vars(self)["states"] = tuple(states[0]) if listed else states


@dataclass(frozen=True)
class Likelihood:
    """Virtual (likelihood) evidence: something was seen that is this likely under each of the node's states.

    Parameters
    ----------
    weights : str, list or mapping
        One for each state, on any scale, as in "4:1". They multiply the belief that the other evidence gives.

    Examples
    --------
    >>> import beliefnet as bn
    >>> net = bn.Network([bn.Chance("Rain", table=0.2)])
    >>> round(bn.beliefs(net, {"Rain": bn.Likelihood("4:1")})["Rain"]["yes"], 2)
    0.5
    """

    weights: str | Sequence[Any] | Mapping[Any, Any]


@dataclass(frozen=True)
class SetBelief:
    """Soft evidence, by Jeffrey's rule: all things considered, the belief in the node is this.

    Parameters
    ----------
    belief : row
        Typed like a row of a table. The node ends with just this belief, whatever the other evidence.

    Examples
    --------
    >>> import beliefnet as bn
    >>> wet = bn.Chance("Wet", parents=["Rain"], table={"yes": 1, "no": 0.2})
    >>> net = bn.Network([bn.Chance("Rain", table=0.2), wet])
    >>> round(bn.beliefs(net, {"Rain": bn.SetBelief(0.5)})["Wet"]["yes"], 2)
    0.6
    """

    belief: Row


@dataclass(frozen=True)
class SetBeliefInGroups(SetBelief):
    """A belief in a quantity's own states, once those are cut finer. It fixes only each state's total."""

    groups: tuple[int, ...]  # for each interval, the state that it lies in
    rough_likelihood: tuple[float, ...]  # for each state, to place the intervals by


@dataclass(frozen=True, eq=False, slots=True)
class Finding:
    """The evidence on one node, checked against a network."""

    node: str
    variable: int  # the node's position in the network
    kind: Kind
    typed: Any  # as the user could type it again
    weights: Array  # for each state, with a largest of 1; for the kind "belief", the belief itself
    state: int | None  # the position of the only state left, if one is
    text: str

    def __str__(self) -> str:
        return self.text


def observation(node: str, variable: int, states: Names, state: int) -> Finding:
    """Return the finding that a node is in one state."""
    name, weights = states.names[state], np.zeros(len(states))
    weights[state] = 1
    return Finding(node, variable, "state", name, frozen(weights), state, f"{node} = {name}")


def read_finding(node: str, variable: int, states: Names, given: Any) -> Finding:
    """Check one piece of evidence against its node's states."""
    try:
        read = _read_weights(states, given)
    except NetworkError as error:
        raise EvidenceError(f"Evidence on {node}: {error}") from None
    if read is None:
        return observation(node, variable, states, states[given])
    kind, typed, weights, text = read
    (possible,) = weights.nonzero()
    if not len(possible):
        raise EvidenceError(f"Evidence on {node}: it rules out every state.")
    state = int(possible[0]) if len(possible) == 1 else None
    scaled = weights if kind in ("state", "belief") else weights / weights.max()
    return Finding(node, variable, kind, typed, frozen(scaled), state, f"{node} {text}")


def read_number_finding(node: str, variable: int, given: Any) -> Finding:
    """Check evidence on a quantity, whose intervals are still to be cut to it."""
    try:
        numbers = read_number_range(given)
    except NetworkError as error:
        raise EvidenceError(f"Evidence on {node}: {error}") from None
    return Finding(node, variable, "number", numbers.typed, frozen(np.ones(1)), None, f"{node} {numbers}")


def say_states(states: Sequence[str], possible: Collection[str]) -> str:
    """Say that a node is in one of some states, by those or by the others, but never with a double negative.

    >>> say_states(["dry", "wet", "soaking"], ["wet", "soaking"]), say_states(["yes", "no", "maybe"], ["yes", "maybe"])
    ('is not dry', '= yes or maybe')
    """
    if isinstance(states[0], IntervalName):
        return f"is {listing(possible, 'or')}"
    others = [state for state in states if state not in possible]
    is_plain = not any(re.match(r"(yes|true|false|absent|no[nt]?e?)(\b|_)", fold(state)) for state in others)
    if others and is_plain and len(others) <= len(possible) > 1:
        return f"is not {listing(others, 'or')}"
    return f"= {listing(possible, 'or')}"


def _read_weights(states: Names, given: Any) -> tuple[Kind, Any, Array, str] | None:
    """Return None for what can only be the name of a state."""
    if isinstance(given, RuledOut):
        weights = np.ones(len(states))
        weights[[states[state] for state in given.states]] = 0
        names = [state for state, weight in zip(states, weights, strict=True) if not weight]
        if not names:
            raise NetworkError("name at least one state to rule out.")
        return "ruled_out", RuledOut(names), weights, say_states(states.names, [s for s in states if s not in names])
    if isinstance(given, Likelihood):
        parts = given.weights.split(":") if isinstance(given.weights, str) else given.weights
        numbers = tuple(read_weights(states.arrange(parts)))
        text = "~ " + ":".join(f"{number:g}" for number in numbers)
        return "likelihood", Likelihood(numbers), np.array(numbers), text
    if isinstance(given, SetBeliefInGroups):
        return "belief", given, np.take(given.rough_likelihood, given.groups), "set to a belief"
    if isinstance(given, SetBelief):
        belief = read_probabilities(given.belief, states, {})
        shares = (f"{state} {say_percent(share)}" for state, share in zip(states, shares_of(belief), strict=True))
        return "belief", SetBelief(tuple(belief.tolist())), belief, f"set to ({', '.join(shares)})"
    if (
        hasattr(given, "__iter__")
        and not isinstance(given, str)
        and not (isinstance(given, tuple) and str(given) in states)
    ):
        raise NetworkError(f"{given!r} is not a state. Say which is meant: RuledOut, Likelihood or SetBelief.")
    if (values := getattr(states, "state_values", None)) and not states.knows(given) and is_meant_as_number(given):
        numbers_seen = read_number_range(given)
        weights = numbers_seen.weights(values, states.names)
        if weights.sum() == 1:
            return "state", states.names[int(weights.argmax())], weights, str(numbers_seen)
        return "ruled_out", numbers_seen.typed, weights, str(numbers_seen)
    return None
