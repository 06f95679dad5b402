"""Reading each field of a node as it is typed, as far as that needs no other node."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from beliefnet.model.errors import NetworkError
from beliefnet.model.formulas.syntax import Formula, kept_text, looks_like_formula, parse
from beliefnet.model.names import Names, first_repeat
from beliefnet.model.odds import read_number
from beliefnet.model.state_values import Values, are_values, read_values
from beliefnet.model.tables import unchanging

IMMUTABLE = frozenset({float, int, str})


class TextByState(Mapping[str, str]):
    """Read-only text for some of a node's states. Unlike a mapping proxy, it can be pickled and copied."""

    def __init__(self, by_state: Mapping[str, str]) -> None:
        self._by_state = dict(by_state)

    def __getitem__(self, state: str) -> str:
        return self._by_state[state]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_state)

    def __len__(self) -> int:
        return len(self._by_state)

    def __hash__(self) -> int:
        return hash(frozenset(self.items()))

    def __repr__(self) -> str:
        return repr(self._by_state)


NO_TEXTS = TextByState({})


def read_names(given: Any, what: str, at_least: int = 0) -> tuple[str, ...]:
    # A set has no order for the table to follow, and a string would be taken letter by letter.
    if isinstance(given, (str, set, frozenset)) or not hasattr(given, "__iter__"):
        raise NetworkError(f"{what} must be a list of names, not {given!r}.")
    names = tuple(map(str, given))
    if len(names) < at_least or not all(map(str.strip, names)):
        raise NetworkError(f"{what} cannot be empty or blank.")
    if len(set(names)) < len(names):
        raise NetworkError(f"{what} has '{first_repeat(names)}' twice.")
    return names


def states_and_values(given: Any, values: Any, what: str) -> tuple[tuple[str, ...], Values | None]:
    """Return the states' names, and what they stand for: themselves if they are numbers or intervals."""
    if hasattr(given, "__next__"):  # it is read twice
        given = list(given)
    names = read_names(given, what, at_least=1)
    if (listed := tuple(given)) != names and are_values(listed):
        values = listed
    return names, None if values is None else read_values(values, names)


def read_phrases(given: Any, states: Sequence[str]) -> TextByState:
    if not hasattr(given, "items") or not all(isinstance(phrase, str) for _, phrase in given.items()):
        raise NetworkError(f"phrases give text by state, as in {{'{states[0]}': 'the grass is wet'}}, not {given!r}.")
    by_state = Names(states, "one of its states").respell(given)
    tidied = {state: " ".join(by_state.get(state, "").split()) for state in states}
    return TextByState({state: phrase for state, phrase in tidied.items() if phrase})


def chosen_states(given: Any, states: Sequence[str]) -> tuple[str, ...]:
    """Read one state or a list of them, and return them properly spelt, in the node's own order."""
    if isinstance(given, tuple) and not given:
        return ()
    if hasattr(given, "items"):
        raise NetworkError(f"expected a state or a list of states, not {given!r}.")
    listed = given if hasattr(given, "__iter__") and not isinstance(given, str) else [given]
    chosen = set(map(Names(states, "one of its states").match, listed))
    return tuple(state for state in states if state in chosen)


def read_condition(typed: Any) -> str:
    if not isinstance(typed, str):
        raise NetworkError(f'a test\'s only_if is a formula, such as "seen(Other)", not {typed!r}.')
    return parse(typed).text if typed.strip() else ""


def read_conditions(given: Any, options: Sequence[str]) -> TextByState:
    if not hasattr(given, "items") or not all(isinstance(text, str) for _, text in given.items()):
        raise NetworkError(
            f"only_if gives a formula by option, as in {{'{options[0]}': \"Test != 'bad'\"}}, not {given!r}."
        )
    by_option = Names(options, "one of its options").respell(given)
    return TextByState(
        {option: parse(by_option[option]).text for option in options if by_option.get(option, "").strip()}
    )


def read_cost(typed: Any) -> float | str:
    try:
        cost = read_number(typed)
    except NetworkError:
        if not looks_like_formula(typed):
            raise
        return kept_text(parse(typed))
    if cost < 0:
        raise NetworkError(f"the cost cannot be negative, as {typed} is.")
    return cost


def table_or_formula(table: Any, formula: Any) -> dict[str, Any]:
    """A formula stands as the table too, so that a copy can be given another of either."""
    if formula is not None and not isinstance(formula, Formula):
        if not isinstance(formula, str | int | float):
            raise NetworkError(f"a formula is text, not {formula!r}.")
        if table is not None and not isinstance(table, Formula):
            raise NetworkError("give a table or a formula, not both.")
        table = parse(str(formula))
    table = formula if table is None else table
    return (
        {"table": table, "formula": table}
        if isinstance(table, Formula)
        else {"table": own_copy(table), "formula": None}
    )


def own_copy(table: Any) -> Any:
    if table is None:
        raise NetworkError("there is no table.")
    if isinstance(table, np.ndarray):
        return unchanging(table)
    try:
        return _deep_copy(table, {})
    except TypeError:
        raise NetworkError(f"a table is rows by name, an array or a rule, not {table!r}.") from None


def _deep_copy(value: Any, copies: dict[int, Any]) -> Any:
    """As `copy.deepcopy`, which is slow on the dictionaries and lists of numbers that most tables are."""
    if type(value) is list and IMMUTABLE.issuperset(map(type, value)):
        return value.copy()
    if type(value) is not dict:
        return copy.deepcopy(value, copies)
    if id(value) not in copies:  # a dictionary can be in a table many times
        copied = copies[id(value)] = {}
        for key, entry in value.items():
            copied[key] = _deep_copy(entry, copies)
    return copies[id(value)]
