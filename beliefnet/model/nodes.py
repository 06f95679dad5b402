"""The three kinds of node. Each is declared once, with its states, parents and table."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

import numpy as np

from beliefnet.model.errors import NetworkError, UnknownNameError
from beliefnet.model.formulas.syntax import Formula
from beliefnet.model.node_fields import (
    NO_TEXTS,
    TextByState,
    chosen_states,
    own_copy,
    read_condition,
    read_conditions,
    read_cost,
    read_names,
    read_phrases,
    states_and_values,
    table_or_formula,
)
from beliefnet.model.odds import read_number

__all__ = ["NO_TEXTS", "Chance", "Decision", "HiddenDraw", "Node", "TextByState", "Utility", "chosen_states"]


@dataclass(frozen=True, eq=False)
class BaseNode:
    """What all nodes have: a name, and optionally a longer label, a note and a position on a canvas."""

    name: str
    _: KW_ONLY
    label: str = field(default="", repr=False)
    note: str = field(default="", repr=False)
    position: tuple[float, float] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise NetworkError(f"A node's name must be text that is not blank, not {self.name!r}.")
        try:
            if not isinstance(self.label, str) or not isinstance(self.note, str):
                raise NetworkError("a label or note must be text.")
            if self.position is not None:
                if not isinstance(self.position, tuple | list) or len(self.position) != 2:
                    raise NetworkError(f"a position is two numbers, not {self.position!r}.")
                vars(self)["position"] = tuple(map(read_number, self.position))
            vars(self).update(self._tidied())
        except (NetworkError, UnknownNameError) as error:
            raise NetworkError(f"{self.name}: {error}") from None

    def _tidied(self) -> dict[str, Any]:
        raise NotImplementedError

    @property
    def kind(self) -> str:
        return type(self).__name__.lower()

    def with_checked(self, **fields: Any) -> Self:
        """Return a copy with fields that are known to be valid."""
        node = object.__new__(type(self))
        vars(node).update(vars(self), **fields)
        return node

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and all(
            np.array_equal(mine, theirs) if isinstance(mine, np.ndarray) or isinstance(theirs, np.ndarray)
            else mine == theirs
            for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)
        )  # fmt: skip

    def __hash__(self) -> int:
        return hash(self.name)


@dataclass(frozen=True, eq=False)
class Chance(BaseNode):
    """A chance node: an uncertain variable, with a conditional probability table (CPT) over its parents.

    Parameters
    ----------
    name : str
        Unique in its network.
    states : list of str, numbers or Interval, default ("yes", "no")
        Kept as a tuple of text names. Numbers and intervals are kept in `values` too.
    parents : list of str
        The names of the nodes that it depends on, in the order of the table's axes.
    table : mapping, array or Rule
        Rows keyed by parent states, an array indexed [parent 1]...[own state], or a rule such as `NoisyOr`. Any
        number may be a formula over parameters, and one cell of a row may be "rest".
    formula : str, optional
        In the place of a table: the node's state or number, or the chance that a two-state node is present. The
        nodes that it names become parents.
    first : table, optional
        In `TimeSlices`, its table at step 0, over the parents that are not lagged. One row, or the name of one state,
        stands for all of them.
    values : list or mapping of numbers or Interval, optional
        What each state stands for, where the states have other names. None for mere labels.
    cost : float or str, optional
        The cost of observing it, or a formula over parameters and what has been done so far. Any cost, even 0,
        makes it a test.
    when : list of str, optional
        The decisions before which the test can be bought. By default, the first that it does not depend on.
    only_if : str, optional
        A condition for buying it, such as ``"seen(Transmission)"``.
    sample_size : float or table, optional
        How firmly the rows are held, as an equivalent number of cases: one number for all rows, or one for each.
    phrases : mapping, optional
        States in plain words, for explanations: {"yes": "the grass is wet"}.
    faults : list of str, optional
        The states that `diagnose` looks for.
    observable : bool, default False
        Marks a node that can be seen but is not a test, such as a complaint.
    present : list of str, optional
        The states that rules take for present, where their names do not say.
    label, note : str, optional
        A longer name, and any remarks.
    position : (float, float), optional
        Its centre on the canvas.

    Raises
    ------
    NetworkError
        If there is no table, a state is blank or repeated, or intervals overlap. `Network` checks the table.

    Examples
    --------
    >>> import beliefnet as bn
    >>> children = bn.Chance("Children", [0, 1, 2], table=[0.2, 0.3, 0.5])
    >>> children.states, children.values
    (('0', '1', '2'), (0.0, 1.0, 2.0))
    """

    states: Sequence[Any] = ("yes", "no")
    parents: Sequence[str] = ()
    table: Any = field(default=None, repr=False)
    _: KW_ONLY
    formula: str | Formula | None = field(default=None, repr=False)
    first: Any = field(default=None, repr=False)
    values: Sequence[Any] | None = field(default=None, repr=False)
    cost: float | str | None = None
    when: Sequence[str] = field(default=(), repr=False)
    only_if: str = field(default="", repr=False)
    sample_size: Any = field(default=None, repr=False)
    phrases: Mapping[Any, str] = field(default=NO_TEXTS, repr=False)
    faults: Sequence[str] = field(default=(), repr=False)
    observable: bool = field(default=False, repr=False)
    present: Sequence[str] = field(default=(), repr=False)

    def _tidied(self) -> dict[str, Any]:
        if not isinstance(self.observable, bool):
            raise NetworkError(f"observable is true or false, not {self.observable!r}.")
        states, values = states_and_values(self.states, self.values, "states")
        parents = read_names(self.parents, "parents")
        fields = table_or_formula(self.table, self.formula)
        fields.update(states=states, values=values, parents=parents)
        # Most nodes leave the rest at their defaults, which are tidy.
        if self.first is not None:
            fields["first"] = own_copy(self.first)
        if self.when != ():
            fields["when"] = read_names([self.when] if isinstance(self.when, str) else self.when, "when")
        if self.only_if != "":
            fields["only_if"] = read_condition(self.only_if)
        if self.cost is not None:
            fields["cost"] = read_cost(self.cost)
        if self.sample_size is not None:
            fields["sample_size"] = own_copy(self.sample_size)
        if self.phrases is not NO_TEXTS:
            fields["phrases"] = read_phrases(self.phrases, states)
        fields["faults"], fields["present"] = chosen_states(self.faults, states), chosen_states(self.present, states)
        return fields


class HiddenDraw(Chance):
    """A node whose states are draws of the uncertain parameters. Analyses add it, and never show or offer it."""


@dataclass(frozen=True, eq=False)
class Decision(BaseNode):
    """A decision node of an influence diagram: a choice among options.

    Parameters
    ----------
    name : str
        Unique in its network.
    options : list of str, numbers or Interval, default ("yes", "no")
        Kept as a tuple of text names, which is also its `states`. Numbers and intervals are kept in `values` too.
    observes : list of str
        The nodes that are known when it is made, which are also its `parents`.
    values : list or mapping of numbers or Interval, optional
        What each option stands for, where the options have other names. None for mere labels.
    only_if : mapping of str to str, optional
        For some options, a condition under which each is available, such as ``"Result != 'bad'"``. A test that has not
        been bought equals no state.
    phrases : mapping, optional
        Options as instructions in plain words, for reports: {"yes": "drill", "no": "walk away"}.
    present : list of str, optional
        The options that rules take for present, where their names do not say.
    label, note : str, optional
        A longer name, and any remarks.
    position : (float, float), optional
        Its centre on the canvas.

    Raises
    ------
    NetworkError
        If there are no options, one is blank or repeated, or intervals overlap.

    Examples
    --------
    >>> import beliefnet as bn
    >>> order = bn.Decision("Order", [40, 50, 60])
    >>> order.options, order.values
    (('40', '50', '60'), (40.0, 50.0, 60.0))
    """

    options: Sequence[Any] = ("yes", "no")
    observes: Sequence[str] = ()
    _: KW_ONLY
    values: Sequence[Any] | None = field(default=None, repr=False)
    only_if: Mapping[Any, str] = field(default=NO_TEXTS, repr=False)
    phrases: Mapping[Any, str] = field(default=NO_TEXTS, repr=False)
    present: Sequence[str] = field(default=(), repr=False)

    def _tidied(self) -> dict[str, Any]:
        options, values = states_and_values(self.options, self.values, "options")
        return {
            "options": options,
            "observes": read_names(self.observes, "observes"),
            "values": values,
            "only_if": NO_TEXTS if self.only_if is NO_TEXTS else read_conditions(self.only_if, options),
            "phrases": NO_TEXTS if self.phrases is NO_TEXTS else read_phrases(self.phrases, options),
            "present": chosen_states(self.present, options),
        }

    @property
    def states(self) -> Sequence[str]:
        return self.options

    @property
    def parents(self) -> Sequence[str]:
        return self.observes


@dataclass(frozen=True, eq=False)
class Utility(BaseNode):
    """A utility node of an influence diagram: how good each combination of its parents' states is. Several add up.

    Parameters
    ----------
    name : str
        Unique in its network.
    parents : list of str
        The chance and decision nodes that it depends on, in the order of the table's axes.
    table : mapping or array
        One number for each combination: keyed by parent states, or indexed [parent 1]...[last parent]. Any may
        be a formula.
    formula : str, optional
        In the place of a table. The nodes that it names become parents.
    first : table, optional
        In `TimeSlices`, its table at step 0, over the parents that are not lagged. One number stands for all of them.
    label, note : str, optional
        A longer name, and any remarks.
    position : (float, float), optional
        Its centre on the canvas.

    Raises
    ------
    NetworkError
        If there is no table, or a parent is repeated. `Network` checks the table.

    Examples
    --------
    >>> import beliefnet as bn
    >>> net = bn.Network([bn.Decision("Go"), bn.Utility("Fun", ["Go"], {"yes": 5, "no": 0})])
    >>> net.table("Fun").tolist()
    [5.0, 0.0]
    """

    parents: Sequence[str] = ()
    table: Any = field(default=None, repr=False)
    _: KW_ONLY
    formula: str | Formula | None = field(default=None, repr=False)
    first: Any = field(default=None, repr=False)

    def _tidied(self) -> dict[str, Any]:
        first = None if self.first is None else own_copy(self.first)
        return {
            "parents": read_names(self.parents, "parents"),
            **table_or_formula(self.table, self.formula),
            "first": first,
        }

    @property
    def states(self) -> Sequence[str]:
        return ()

    @property
    def values(self) -> None:
        return None


Node = Chance | Decision | Utility
