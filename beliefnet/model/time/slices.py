"""Time slices as they are declared, and the names of a node's copies."""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import NamedTuple

from beliefnet.model.errors import NetworkError, TooLargeError
from beliefnet.model.names import Names
from beliefnet.model.nodes import Node
from beliefnet.model.odds import read_number_or_percentage

STEP = "t"  # in formulas
MOST_STEPS, MOST_UNROLLED_NODES = 100_000, 500_000
INDEXED = re.compile(r"(.+?)\s*\[\s*([^\[\]]*?)\s*\]\s*")


@dataclass(frozen=True)
class TimeSlices:
    """Nodes that repeat at each step of time, sharing their tables: a dynamic Bayesian network (DBN).

    In the network, the copy of ``Rain`` at step 3 is named ``Rain[3]``. Among these nodes, ``Rain[t-1]`` is its copy
    at the step before, and formulas may use ``t``. Decisions come in the order of their steps, and a test is bought
    in its own.

    Parameters
    ----------
    steps : int
        How many there are. They count from 0.
    nodes : list of Chance, Decision and Utility
        One step's nodes. One with a lagged parent needs a `first` table. They may use nodes outside the slices.
    discount : float, default 0
        Utilities and the costs of tests at step t are divided by (1 + discount) ** t.

    Raises
    ------
    NetworkError
        If there are no steps or no nodes. `Network` checks the nodes.
    TooLargeError
        Past 100,000 steps, or 500,000 nodes in all.

    Examples
    --------
    >>> import beliefnet as bn
    >>> rain = bn.Chance("Rain", parents=["Rain[t-1]"], table={"yes": 0.7, "no": 0.3}, first=0.5)
    >>> weather = bn.Network([bn.TimeSlices(6, [rain])])
    >>> round(bn.beliefs(weather, {"Rain[0]": "yes"})["Rain[2]"]["yes"], 2)
    0.58
    """

    steps: int
    nodes: Sequence[Node]
    _: KW_ONLY
    discount: float = 0.0

    def __post_init__(self) -> None:
        if isinstance(self.steps, bool) or not isinstance(self.steps, Integral) or self.steps < 1:
            raise NetworkError(f"The steps of time slices are a whole number of at least 1, not {self.steps!r}.")
        nodes = tuple(self.nodes) if hasattr(self.nodes, "__iter__") else (self.nodes,)
        if not nodes:
            raise NetworkError("Time slices need at least one node.")
        for node in (node for node in nodes if not isinstance(node, Node)):
            raise NetworkError(f"Time slices hold Chance, Decision and Utility nodes. Put {node!r} outside them.")
        if self.steps > MOST_STEPS or self.steps * len(nodes) > MOST_UNROLLED_NODES:
            raise TooLargeError(
                f"Time slices have up to {MOST_STEPS:,} steps and {MOST_UNROLLED_NODES:,} nodes in all, not "
                f"{self.steps:,} steps of {len(nodes):,}. Use longer steps."
            )
        discount = read_number_or_percentage(self.discount)
        if not discount > -1:
            raise NetworkError(f"A discount rate is above -1, as 0.03 is, unlike {discount:g}.")
        vars(self).update(steps=int(self.steps), nodes=nodes, discount=discount)

    def __getitem__(self, name: str) -> Node:
        """Return one of the template's nodes."""
        return self.nodes[Names([node.name for node in self.nodes], "a node of the time slices")[name]]

    def present_value(self, step: int) -> float:
        """Return what 1 at a step is worth at step 0."""
        return float((1 + self.discount) ** -step)


class Indexed(NamedTuple):
    name: str
    step: str  # what stands in the brackets, with no spaces


def split_index(name: object) -> Indexed | None:
    """Take a name such as "Rain[t - 1]" apart.

    >>> split_index("Rain [t − 1]"), split_index("Rain")
    (Indexed(name='Rain', step='t-1'), None)
    """
    found = INDEXED.fullmatch(str(name))
    return found and Indexed(found[1], "".join(found[2].split()).replace("−", "-").lower())


def lagged(name: str) -> str:
    return f"{name}[t-1]"


def at_step(name: str, step: int) -> str:
    return f"{name}[{step}]"
