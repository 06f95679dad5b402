"""A cohort (Markov) model as a small influence diagram, whose utilities are expected totals over the steps.

If nothing in the slices is seen or decided, they bear on a choice only through those totals. One forward pass gives
them for a whole batch of draws of the parameters, so an analysis of decisions takes time in proportion to the steps.
"""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from beliefnet.inference.draws import power_of_two
from beliefnet.model.errors import BeliefNetError
from beliefnet.model.formula_tables import ComputedTable, formulas_in, tabulate
from beliefnet.model.graph import reachable
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Decision, Utility
from beliefnet.model.parameters import Values
from beliefnet.model.tables import Array
from beliefnet.model.time.slices import STEP, lagged
from beliefnet.model.time.template import Template

Labels = tuple[str, ...]

DRAW = "\0draw"  # the label of their axis
MOST_TRANSITIONS, ENTRIES_AT_ONCE, TABLES_KEPT = 1_000_000, 500_000, 16
DRAWS_AT_ONCE, FEWEST_STEPS_AT_ONCE = 16_384, 8
MOST_SHARES_KEPT, PASSES_KEPT = 6_000_000, 2  # numbers in a pass; one of the base case alternates with one of draws


class Totals:
    """The discounted total of each utility of a template, indexed [node outside]...[draw]."""

    def __init__(self, template: Template) -> None:
        self.template, nodes = template, template.slices.nodes
        self.utilities = [node.name for node in nodes if isinstance(node, Utility)]
        parents = list(dict.fromkeys(parent for node in nodes for parent in node.parents))
        self._carried = [name for name in map(template.unlagged, parents) if name]
        self.context = [name for name in parents if name not in template.names and not template.unlagged(name)]
        self._before = (*self.context, *map(lagged, self._carried))
        self.shape = [len(template.node(name).states) for name in self._before]
        self._interface = int(np.prod(self.shape[len(self.context) :]))
        self.size = int(np.prod(self.shape)) * self._interface
        tables = (table for node in nodes for table in (vars(node)["table"], vars(node)["first"]))
        self.parameters = list(dict.fromkeys(name for table in tables for name in template.parameters_in(table)))
        # A utility of nothing but what is carried on needs only where the cohort is after the step, and no transition.
        known = {*self.context, *self._carried}
        self._direct = {name for name in self.utilities if known.issuperset(template.node(name).parents)}
        self._carrying = self._tables_for(self._carried)
        moving = (template.owner(name, step).table for name, _ in self._carrying for step in (0, 1))
        self._moving = list(dict.fromkeys(name for table in moving for name in template.parameters_in(table)))
        self._passes: list[tuple[list[Any], list[Array]]] = []  # values of the moving parameters, and the shares
        self._last: tuple[list[Any], dict[str, Array]] | None = None

    def of(self, utility: str, values: Values) -> Array:
        """Each utility asks in turn at the same values, so the last pass is kept."""
        used, last = [values[name] for name in self.parameters], self._last
        if last is None or not all(mine is theirs for mine, theirs in zip(used, last[0], strict=True)):
            self._last = last = used, self._at(dict(zip(self.parameters, used, strict=True)))
        return last[1][utility]

    def _at(self, values: Values) -> dict[str, Array]:
        count = max(map(np.size, values.values()), default=1)
        stride, parts = power_of_two(max(1, ENTRIES_AT_ONCE / self.size)), []
        for start in range(0, count, stride):
            own = {
                name: _one_if_alike(each[start : start + stride]) if np.size(each) > 1 else each
                for name, each in values.items()
            }
            parts.append(self._forward(own, min(stride, count - start)))
        shape = self.shape[: len(self.context)]
        return {
            name: np.concatenate([part[name] for part in parts], axis=-1).reshape(*shape, -1) for name in self.utilities
        }

    def _forward(self, values: Values, count: int) -> dict[str, Array]:
        template = self.template
        numbers = self._numbers_by_step(values, max(map(np.size, values.values()), default=1))

        @functools.lru_cache(TABLES_KEPT)
        def contracted(tables: tuple[tuple[str, int], ...], kept: tuple[str, ...]) -> Array:
            """Return the product of some tables, indexed [context][the last step's interface][kept][draw]."""
            operands, axes = [np.ones([*self.shape, 1])], [(*self._before, DRAW)]
            for name, step in tables:
                own = [name] if template.node(name).states else []
                operands.append(numbers(name, step))
                parents = template.owner(name, step).parents
                if name in self._direct:
                    parents = [lagged(parent) if parent in self._carried else parent for parent in parents]
                axes.append((*parents, *own, DRAW))
            if {label for own in axes[1:] for label in own}.issuperset(axes[0]):
                del operands[0], axes[0]  # the ones only stand in for axes that no table has
            product = _contraction(tuple(axes), (*self._before, *kept, DRAW), tuple(each.shape for each in operands))
            found = np.ascontiguousarray(product(*operands))
            return found.reshape(-1, self._interface, self._interface if kept else 1, found.shape[-1])

        def at(step: int, tables: list[tuple[str, list[int]]], kept: Sequence[str] = ()) -> Array:
            return contracted(tuple((name, alike[step]) for name, alike in tables), tuple(kept))

        needs = {name: self._tables_for([name]) for name in self.utilities}
        needs |= {name: [(name, template.alike_steps[name].tolist())] for name in self._direct}
        totals = dict.fromkeys(self.utilities, np.zeros(count))
        shares = self._shares(values, lambda step: at(step, self._carrying, self._carried))
        for step, (before, after) in enumerate(itertools.pairwise(shares)):
            for name, tables in needs.items():
                expected = np.einsum(
                    "oid,oid->od", after if name in self._direct else before, at(step, tables)[:, :, 0]
                )
                totals[name] = totals[name] + template.slices.present_value(step) * expected
        return totals

    def _shares(self, values: Values, moves: Callable[[int], Array]) -> Iterator[Array]:
        """Yield where the cohort is before each step, and at the end. That is kept, as no price or utility moves it."""
        used, steps = [values[name] for name in self._moving], self.template.slices.steps
        for before, known in (passes := self._passes):
            if all(map(np.array_equal, used, before)):
                yield from known
                return
        shares, kept = np.zeros((int(np.prod(self.shape)) // self._interface, self._interface, 1)), []
        shares[:, 0] = 1  # step 0 depends on no earlier one, so any state will do
        draws = max(map(np.size, used), default=1)
        for step in range(steps + 1):
            if step and self._carried:
                shares = np.einsum("oid,oijd->ojd", shares, moves(step - 1))
            if steps * shares[..., 0].size * draws <= MOST_SHARES_KEPT:
                kept.append(shares)
            yield shares
        if kept:
            self._passes = [(list(map(np.copy, used)), kept), *passes][:PASSES_KEPT]

    def _numbers_by_step(self, values: Values, count: int) -> Callable[[str, int], Array]:
        """With few draws, a table that varies with the step is worked out for many steps at once, as more draws."""
        template, steps = self.template, self.template.slices.steps
        at_once = max(1, min(DRAWS_AT_ONCE // count, 2 * ENTRIES_AT_ONCE // (count * self.size)))

        @functools.lru_cache(len(template.names))
        def from_step(name: str, first: int) -> list[Array] | None:
            table, variable = template.node(name).table, template.tables.index[name]
            if at_once < FEWEST_STEPS_AT_ONCE or not any(STEP in formula.names for formula in formulas_in(table)):
                return None
            some = np.arange(first, min(first + at_once, steps), dtype=float)
            used = {each: values[each] for each in template.parameters_in(table)}
            drawn = {each: np.tile(value, len(some)) for each, value in used.items() if np.size(value) > 1}
            at = {**used, **drawn, STEP: np.repeat(some, count if drawn else 1)}
            states, parents = template.tables.state_index[variable], template.tables.parent_states(variable)
            with contextlib.suppress(BeliefNetError):  # which is raised again below, naming the step
                return np.split(tabulate(table, states or None, parents, at), len(some), axis=-1)
            return None

        @functools.lru_cache(TABLES_KEPT * len(template.names))
        def numbers(name: str, step: int) -> Array:
            place = (step - 1) % at_once  # step 0 may have a table of its own
            tables = from_step(name, step - place) if step else None
            return tables[place] if tables else template.numbers(name, step, values)

        return numbers

    def _tables_for(self, names: Sequence[str]) -> list[tuple[str, list[int]]]:
        """Return these nodes and their ancestors within a step, each with the first step that each step is like."""
        tables, alike = self.template.tables, self.template.alike_steps
        needed = (tables.nodes[v].name for v in sorted(reachable(map(tables.index.__getitem__, names), tables.parents)))
        return [(name, alike[name].tolist()) for name in needed if name in alike]


def _one_if_alike(values: Array) -> Any:
    """A parameter that is fixed comes repeated for each draw, and its formulas need be worked out only once."""
    return values[0] if values.min() == values.max() else values


@functools.lru_cache(64)
def _contraction(axes: tuple[Labels, ...], kept: Labels, shapes: tuple[tuple[int, ...], ...]) -> Callable[..., Array]:
    """Plan a product of tables once, since every step repeats it."""
    import opt_einsum

    letters = {label: opt_einsum.get_symbol(n) for n, label in enumerate(dict.fromkeys(itertools.chain(*axes)))}
    *inputs, output = ("".join(map(letters.__getitem__, labels)) for labels in (*axes, kept))
    planned: Callable[..., Array] = opt_einsum.contract_expression(
        f"{','.join(inputs)}->{output}", *shapes, optimize="greedy"
    )
    return planned


@dataclass(frozen=True, eq=False)
class _Total:
    declared: Network
    totals: Totals
    utility: str

    def __call__(self, values: Values) -> Array:
        return self.totals.of(self.utility, values)


def declared_network(network: Network) -> Network:
    """Return the network with time slices whose totals this one has, or else this one."""
    tables = (vars(network.nodes[utility])["table"] for utility in network.utilities)
    computed = (table.compute for table in tables if isinstance(table, ComputedTable))
    return next((each.declared for each in computed if isinstance(each, _Total)), network)


def with_totals(network: Network, template: Template) -> Network:
    """Return the network with, in the place of its slices, the totals of this template."""
    assert network.timeline
    totals = Totals(template)

    def summed(node: Any) -> Utility:
        table = ComputedTable.of(totals.parameters, _Total(network, totals, node.name))
        return Utility(node.name, totals.context, table, label=node.label, note=node.note)

    utilities = [summed(template.slices[name]) for name in totals.utilities]
    return network.copy_with([*network.timeline.outside, *utilities], scenarios=None)


def cohort_of(network: Network) -> Network | None:
    """Return the diagram of totals, or None if anything in the slices could be decided, bought or used outside."""
    timeline = network.timeline
    if not timeline or not any(isinstance(node, Utility) for node in timeline.slices.nodes):
        return None
    if any(isinstance(n, Decision) or (isinstance(n, Chance) and n.cost is not None) for n in timeline.slices.nodes):
        return None
    outside = [*range(timeline.start), *range(timeline.stop, len(network))]
    if any(timeline.start <= parent < timeline.stop for variable in outside for parent in network.parents[variable]):
        return None
    return with_totals(network, timeline.template) if Totals(timeline.template).size <= MOST_TRANSITIONS else None
