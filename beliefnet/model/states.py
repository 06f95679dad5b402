"""A node's states, and which of them mean that it is present, as rules and single probabilities need to know."""

from collections.abc import Container, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from beliefnet.model.errors import NetworkError, UnknownNameError
from beliefnet.model.interval_names import ANY_NUMBER, IntervalName
from beliefnet.model.names import Names, as_number, fold, listing

PRESENT = ("yes", "true", "present", "1", "1.0", "on", "positive")
ABSENT = ("no", "false", "absent", "0", "0.0", "off", "negative", "none")


def named_present(states: Sequence[str]) -> str | None:
    """Return the state whose name, or whose only alternative's name, says that it is the present one.

    >>> named_present(["no", "yes"]), named_present(["none", "some"]), named_present(["wet", "dry"])
    ('yes', 'some', None)
    """
    initials = ("y", "t") if set(map(fold, states)) in ({"y", "n"}, {"t", "f"}) else ()
    named = [state for state in states if fold(state) in PRESENT + initials]
    others = [state for state in states if fold(state) not in ABSENT]
    return named[0] if named else others[0] if len(states) == 2 and len(others) == 1 else None


def usual_present(states: Sequence[str]) -> tuple[str, ...]:
    """Return what is present unless the node says: the state so named, or else the first, unless that is absence."""
    named = named_present(states)
    return (named,) if named else () if fold(states[0]) in ABSENT and len(states) > 1 else (states[0],)


class States(Names):
    """The position of each of a node's states by name, as rules are given them."""

    __slots__ = ("marked_present", "node", "state_values")

    def __init__(
        self, node: str, names: Sequence[str], present: Sequence[str] = (), values: Sequence[Any] | None = None
    ) -> None:
        super().__init__(names, f"a state of {node}")
        self.node, self.marked_present = node, present
        self.state_values = values  # the node's numbers or intervals, if it has any

    def say_unknown(self, typed: object) -> str:
        if self.names and (isinstance(self.names[0], IntervalName) or self.names[0] == ANY_NUMBER):
            return (
                f"A state is needed here, and {self.node} is a quantity. Add a chance node whose formula compares "
                f"{self.node} with a number, and name that."
            )
        return super().say_unknown(typed)

    def __missing__(self, typed: object) -> int:
        values = self.state_values
        has_intervals = values and isinstance(values[0], Container)
        if values and has_intervals and not self.knows(typed) and (number := as_number(typed)) is not None:
            holding = [name for name, each in zip(self.names, values, strict=True) if float(number) in each]
            advice = f"It lies in '{holding[0]}'" if holding else f"It lies in none of {listing(self.names)}"
            raise UnknownNameError(f"The states of {self.node} are intervals: name one, not {typed}. {advice}.")
        return super().__missing__(typed)

    @cached_property
    def present(self) -> tuple[str, ...]:
        """Raises NetworkError if the names leave it open."""
        if not (present := tuple(self.marked_present) or usual_present(self.names)):
            raise NetworkError(f"say which of {listing(self.names)} mean that {self.node} is present.")
        return present

    @property
    def indicator(self) -> NDArray[np.float64]:
        """For each state, 1 if it is present and 0 if not."""
        return np.array([state in self.present for state in self.names], dtype=float)

    def rows(self, chances: ArrayLike) -> NDArray[np.float64]:
        """Turn the chances [...] that a two-state node is present into its table [...][own state]."""
        present = np.asarray(chances, dtype=float)[..., None]
        return np.where(self.indicator, present, 1 - present)

    def say_present(self) -> str:
        return f"{self.node} = {listing(self.marked_present or [self.foremost], 'or')}"

    @property
    def foremost(self) -> str:
        """The state that a question about the node is most likely to be about."""
        return (*self.marked_present, *usual_present(self.names), self.names[-1])[0]
