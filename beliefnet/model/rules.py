"""Rules that fill a large table from a few numbers.

In the noisy rules and gates each parent proposes a state independently, and the strongest proposal wins
(Heckerman and Breese's causal independence). Such a table is a chain of small ones, one for each parent,
so inference never has to build it.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar, Self

import numpy as np

from beliefnet.model.errors import NetworkError
from beliefnet.model.names import Names
from beliefnet.model.odds import Probability, Row, read_odds, read_probability, read_row, read_weight
from beliefnet.model.tables import Array, Parents, check_table_size, read_probabilities


class Rule(ABC):
    """A table given by a formula. Unless a rule says otherwise, a node's first state means "present"."""

    keyword: ClassVar[str]

    @abstractmethod
    def checked(self, states: Names, parents: Parents) -> Self:
        """Return the rule with plain numbers under proper names, or raise if it does not fit the node."""

    @abstractmethod
    def expand(self, states: Names, parents: Parents) -> Array:
        """Return the whole table of a checked rule."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (type(self), *map(thaw, vars(self).values()))

    def _require_two(self, states: Names) -> None:
        if len(states) != 2:
            raise NetworkError(f"the {self.keyword} rule needs a node with two states, not {len(states)}.")


def _rebuild(kind: type[Rule], *fields: Any) -> Rule:
    return kind(*map(_read_only, fields))


def _read_only(value: Any) -> Any:
    if isinstance(value, Mapping):
        return MappingProxyType({key: _read_only(entry) for key, entry in value.items()})
    return value


def thaw(value: Any) -> Any:
    """Return read-only mappings as plain dictionaries."""
    return {key: thaw(entry) for key, entry in value.items()} if isinstance(value, Mapping) else value


def _by_parent(entries: Mapping[str, Any] | Sequence[Any], parents: Parents) -> dict[str, Any]:
    return dict(zip(parents, Names(list(parents), "one of the parents").arrange(entries), strict=True))


def _when_present(states: Names, present: Sequence[float], absent: Sequence[float]) -> Array:
    return np.array([present] + [absent] * (len(states) - 1), dtype=float)


class StrongestWins(Rule):
    """A rule whose table is a chain."""

    @abstractmethod
    def proposals(self, states: Names, parents: Parents) -> tuple[Sequence[float], list[Array], bool]:
        """Return the leak's row, each parent's rows, and whether the first state is the strongest."""

    def chain(self, states: Names, parents: Parents) -> list[Array]:
        """Return the leak's row, then for each parent a table indexed [so far][parent][now]."""
        leak, proposals, first_is_strongest = self.proposals(states, parents)
        state = np.arange(len(states))
        winner = (np.minimum if first_is_strongest else np.maximum).outer(state, state)
        wins = (winner[..., None] == state).astype(float)  # [so far][proposed][now]
        return [np.array(leak, dtype=float), *(rows @ wins for rows in proposals)]

    def expand(self, states: Names, parents: Parents) -> Array:
        check_table_size([*map(len, parents.values()), len(states)])
        table, *links = self.chain(states, parents)
        for link in links:
            table = np.tensordot(table, link, axes=1)
        return table


@dataclass(frozen=True)
class NoisyOr(StrongestWins):
    """Each parent that is present brings the effect about with its own probability, its link.

    `links` is a list in the parents' order, or a mapping by parent. `leak` is the chance of the effect
    with no parent present.
    """

    keyword = "noisy-or"
    links: Sequence[Probability] | Mapping[str, Probability]
    leak: Probability = 0.0

    def checked(self, states: Names, parents: Parents) -> Self:
        self._require_two(states)
        links = {parent: read_probability(link) for parent, link in _by_parent(self.links, parents).items()}
        return type(self)(_read_only(links), read_probability(self.leak))

    def proposals(self, states: Names, parents: Parents) -> tuple[Sequence[float], list[Array], bool]:
        links = _by_parent(self.links, parents)
        rows = [_when_present(parents[parent], [link, 1 - link], [0, 1]) for parent, link in links.items()]
        return read_row(self.leak, states), rows, True


@dataclass(frozen=True)
class OrGate(StrongestWins):
    """Present exactly when any parent is."""

    keyword = "or"

    def checked(self, states: Names, parents: Parents) -> Self:
        self._require_two(states)
        return self

    def proposals(self, states: Names, parents: Parents) -> tuple[Sequence[float], list[Array], bool]:
        return [0, 1], [_when_present(parent, [1, 0], [0, 1]) for parent in parents.values()], True


@dataclass(frozen=True)
class AndGate(OrGate):
    """Present exactly when every parent is."""

    keyword = "and"

    def proposals(self, states: Names, parents: Parents) -> tuple[Sequence[float], list[Array], bool]:
        return [1, 0], super().proposals(states, parents)[1], False


@dataclass(frozen=True)
class NoisyMax(StrongestWins):
    """Each parent causes some level of a graded effect, and the highest level shows.

    `absent` names the node's lowest level, which is its first or last state. `effects[parent][state]` is
    the row that this parent state would cause alone; a state left out causes nothing. `leak` is the row
    with no cause at work.
    """

    keyword = "noisy-max"
    effects: Mapping[str, Mapping[str, Row]]
    absent: str
    leak: Row | None = None

    def checked(self, states: Names, parents: Parents) -> Self:
        if states[self.absent] not in (0, len(states) - 1):
            raise NetworkError(f"the states must be in order of level, with '{self.absent}' first or last.")

        def read(row: Row) -> tuple[float, ...]:
            return tuple(read_probabilities(row, states, {}).tolist())

        effects = {}
        for parent, rows in _by_parent(self.effects, parents).items():
            if not isinstance(rows, Mapping):
                raise NetworkError(f"name the state of {parent} that has the effect {rows!r}.")
            effects[parent] = {state: read(row) for state, row in parents[parent].respell(rows).items()}
        leak = None if self.leak is None else read(self.leak)
        return type(self)(_read_only(effects), states.match(self.absent), leak)

    def proposals(self, states: Names, parents: Parents) -> tuple[Sequence[float], list[Array], bool]:
        nothing = [float(state == self.absent) for state in states]
        rows = [
            np.array([self.effects[parent].get(state, nothing) for state in parent_states])
            for parent, parent_states in parents.items()
        ]
        return read_row(self.leak or nothing, states), rows, states[self.absent] != 0


@dataclass(frozen=True)
class OddsRule(Rule):
    """The odds of the first state are the base odds, times one factor for each parent's state.

    `base` is a probability or odds. `factors[parent]` is a number (or odds such as "3:1") that applies
    when the parent is present, or a mapping by the parent's states, in which a state left out counts 1.
    """

    keyword = "odds"
    base: Probability
    factors: Sequence[Any] | Mapping[str, Any]

    def checked(self, states: Names, parents: Parents) -> Self:
        self._require_two(states)
        base = read_probability(self.base)
        if base in (0, 1):
            raise NetworkError("the base of the odds rule must be uncertain, or no factor could move it.")
        factors = {}
        for parent, given in _by_parent(self.factors, parents).items():
            by_state = given if isinstance(given, Mapping) else {parents[parent].names[0]: given}
            factors[parent] = {state: _factor(f) for state, f in parents[parent].respell(by_state).items()}
        check_table_size([*map(len, parents.values()), 2])
        return type(self)(base, _read_only(factors))

    def expand(self, states: Names, parents: Parents) -> Array:
        present, absent = read_row(self.base, states)
        log_odds = np.array(np.log(present / absent))
        with np.errstate(divide="ignore", over="ignore"):
            for parent, factors in _by_parent(self.factors, parents).items():
                log_odds = log_odds[..., None] + np.log([factors.get(state, 1) for state in parents[parent]])
            return np.asarray(1 / (1 + np.exp(np.stack([-log_odds, log_odds], axis=-1))))


def _factor(typed: object) -> float:
    if isinstance(typed, str) and typed.count(":") == 1:
        for_it, against = read_odds(typed)
        if not against:
            raise NetworkError(f"the factor '{typed}' must be finite.")
        return for_it / against
    return read_weight(typed)


RULES: tuple[type[Rule], ...] = (NoisyOr, NoisyMax, OrGate, AndGate, OddsRule)
