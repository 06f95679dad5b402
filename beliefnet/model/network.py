"""A network: nodes whose parents, tables and scenarios have all been checked together."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, TypeVar

import numpy as np

from beliefnet.model.checking import CheckedNodes
from beliefnet.model.conditions import Conditions, has_conditions
from beliefnet.model.errors import NetworkError, QuestionError, naming
from beliefnet.model.evidence_reader import EvidenceReader
from beliefnet.model.findings import Evidence, Finding
from beliefnet.model.formula_tables import cost_at, formulas_in, tabulate
from beliefnet.model.labels import by_label, thaw
from beliefnet.model.names import Names, listing
from beliefnet.model.nodes import NO_TEXTS, Chance, Decision, HiddenDraw, Node, Utility
from beliefnet.model.parameters import Parameter, Parameters
from beliefnet.model.quantity import PartOfFormula
from beliefnet.model.rules import Rule
from beliefnet.model.states import States
from beliefnet.model.tables import Array
from beliefnet.model.time.slices import TimeSlices
from beliefnet.model.time.timeline import Member, Timeline

T = TypeVar("T")


class Network:
    """An immutable Bayesian network or influence diagram, which is valid once it is made.

    ``net[name]`` is a node, and iterating gives the nodes' names. With `TimeSlices` those are the unrolled nodes,
    such as ``Rain[3]``, and `slices` is the template.

    Parameters
    ----------
    nodes : iterable of Chance, Quantity, Decision, Utility, Parameter and TimeSlices
        In any order. Rows that miss 1 by at most 0.001 are rescaled.
    title, note : str, optional
        Its name, and any remarks.
    unit : str, optional
        What its utilities and costs are counted in, such as "$1,000" or "QALYs". Reports write amounts with it.
    scenarios : mapping, optional
        Sets of evidence, by name.
    parameters : mapping, optional
        Further parameters by name: each a `Parameter`, or its value. As an attribute it has them all.

    Raises
    ------
    NetworkError
        For a cycle, an unknown parent, a table with a missing or mis-summed row, or a scenario that does not fit.
    TooLargeError
        For a table of more than 50 million entries.

    Examples
    --------
    >>> import beliefnet as bn
    >>> net = bn.Network([bn.Chance("Rain", table="20%"),
    ...                   bn.Chance("Wet", parents=["Rain"], table={"yes": 0.9, "no": "1:9"})])
    >>> net.table("Wet").round(3).tolist()
    [[0.9, 0.1], [0.1, 0.9]]
    """

    nodes: tuple[Node, ...]
    title: str
    note: str
    unit: str
    scenarios: Mapping[str, Evidence]
    parameters: Parameters
    slices: TimeSlices | None
    # The rest is for the layers above, which know a node by its position in `nodes`, its "variable".
    timeline: Timeline | None
    index: Names
    state_index: tuple[States, ...]
    parents: tuple[tuple[int, ...], ...]
    order: Sequence[int]  # parents before children
    conditions: Conditions
    has_formulas: bool
    quantities: tuple[int, ...]
    uncut_tables: set[int]  # of formulas of or on quantities, which have no numbers until those are cut
    base_tables: dict[int, Any]  # for each table with formulas, the plain array or rule of the base case
    _checked: CheckedNodes
    _derived: dict[Any, Any]
    _evidence_reader: EvidenceReader

    def __init__(
        self,
        nodes: Iterable[Member],
        *,
        title: str = "",
        note: str = "",
        unit: str = "",
        scenarios: Mapping[str, Evidence] | None = None,
        parameters: Mapping[str, Any] | None = None,
    ) -> None:
        if not (isinstance(title, str) and isinstance(note, str) and isinstance(unit, str)):
            raise NetworkError("A network's title, note and unit must be text.")
        members, own = tuple(nodes), vars(self)
        timeline = Timeline(members, parameters) if TimeSlices in map(type, members) else None
        checked = timeline.checked if timeline else CheckedNodes(members, parameters)
        own.update(timeline=timeline, slices=timeline and timeline.slices)
        own["_evidence_reader"] = EvidenceReader(checked, timeline)
        own.update(vars(checked), title=title, note=note, unit=unit, _checked=checked, _derived={})
        scenarios = {} if scenarios is None else by_label(scenarios)
        own["scenarios"] = MappingProxyType({str(name): self._scenario(name, each) for name, each in scenarios.items()})

    def _scenario(self, name: object, evidence: Evidence) -> Evidence:
        with naming(f"Scenario '{name}'"):
            return MappingProxyType({finding.node: finding.typed for finding in self.findings(evidence)})

    @cached_property
    def formula_names(self) -> Names:
        """The nodes, and then the parameters."""
        return self._checked.formula_names

    def parent_states(self, variable: int) -> Mapping[str, States]:
        return self._checked.parent_states(variable)

    def table(self, name: str) -> Array:
        """Return a node's conditional probability table (CPT) or utilities, written out for the base case.

        Parameters
        ----------
        name : str
            A chance or utility node.

        Returns
        -------
        numpy.ndarray
            Read-only, and indexed [parent 1]...[own state]. A utility node has no axis of its own.

        Raises
        ------
        NetworkError
            If the node is a decision, or has a formula of or on a quantity.
        TooLargeError
            If its rule is too large to write out.
        """
        variable = self.index[name]
        node = self.nodes[variable]
        if isinstance(node, Decision):
            raise NetworkError(f"{node.name} is a decision, so it has no table.")
        if variable in self.uncut_tables:
            raise NetworkError(f"{node.name} has a formula, and no table until the quantities are cut for a question.")
        table = self.base_tables.get(variable, node.table)
        if isinstance(table, Rule):
            with naming(node.name):
                return table.whole_table(self.state_index[variable], self.parent_states(variable))
        return np.asarray(table)

    def findings(self, evidence: Evidence | None) -> list[Finding]:
        """Check evidence against this network, keeping its order."""
        return [] if evidence is None else self._evidence_reader.read(evidence)

    @classmethod
    def field_defaults(cls) -> Mapping[str, Any]:
        """Return the default of each field that a network has beside its nodes.

        A field is declared by being a keyword of the constructor, and kept under the same name. Copies, pickles,
        equality, conversions and files all go by this.
        """
        return cls.__init__.__kwdefaults__ or {}

    def fields(self) -> dict[str, Any]:
        """Return the title, note, scenarios and any other fields as plain data, by the constructor's keywords."""
        return {name: thaw(getattr(self, name)) for name in self.field_defaults()}

    def copy_with(self, nodes: Iterable[Member] | None = None, **fields: Any) -> "Network":
        """Return a copy with other nodes or fields. Whatever is not given is kept.

        Parameters
        ----------
        nodes : iterable of nodes, optional
            All the nodes of the copy.
        **fields
            Any of the constructor's keywords, such as `title`.

        Returns
        -------
        Network

        Raises
        ------
        NetworkError
            If the copy is not valid, as when a scenario names a node that has gone.

        Examples
        --------
        >>> import beliefnet as bn
        >>> bn.load("sprinkler").copy_with(title="Lawn")
        <Network 'Lawn': 3 nodes, 2 arcs>
        """
        return Network(self.members if nodes is None else nodes, **self.fields() | fields)

    @property
    def members(self) -> Sequence[Member]:
        """The nodes as they were declared, with any time slices in the place of their unrolled nodes."""
        return self.timeline.members if self.timeline else self.nodes

    @cached_property
    def unrolled(self) -> "Network":
        """The same network with no template, in which each step's copy of a node has a table of its own."""
        return self.copy_with(self.nodes) if self.timeline else self

    def replace(self, *nodes: Member) -> "Network":
        """Return a copy with these nodes or parameters added, each in the place of any of the same name.

        Parameters
        ----------
        *nodes : Chance, Decision, Utility, Parameter or TimeSlices
            One that is named like a node of the time slices changes it at every step. One that is named like a single
            step's copy changes only that, and gives the `unrolled` network.

        Returns
        -------
        Network

        Raises
        ------
        NetworkError
            If the copy is not valid, as when a child's table no longer fits.

        Examples
        --------
        >>> import beliefnet as bn
        >>> bn.load("sprinkler").replace(bn.Chance("Rain", table=0.5)).table("Rain").tolist()
        [0.5, 0.5]
        """
        if self.timeline and (members := self.timeline.members_with(nodes)):
            return self.copy_with(members)
        by_name = {(getattr(each, "name", ""), isinstance(each, Parameter)): each for each in (*self.nodes, *nodes)}
        return self.copy_with(by_name.values())

    def at(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> "Network":
        """Return a copy in which some parameters have other values.

        Parameters
        ----------
        values, **more
            By parameter: a number to fix it at, or anything else that `Parameter` takes.

        Returns
        -------
        Network

        Raises
        ------
        UnknownNameError
            For a name that is not a parameter's.
        NetworkError
            If a row then leaves [0, 1].

        Examples
        --------
        >>> import beliefnet as bn
        >>> net = bn.Network([bn.Parameter("p", "beta(2, 6)"), bn.Chance("A", table="p")])
        >>> net.at(p=0.5).table("A").tolist()
        [0.5, 0.5]
        """
        given = self.parameters.index.respell({**by_label({} if values is None else values), **more})
        return self.replace(*(dataclasses.replace(self.parameters[n], value=v, base=None) for n, v in given.items()))

    @cached_property
    def base_case(self) -> "Network":
        """The same network with each uncertain parameter fixed at its base value."""
        return self.at({name: self.parameters.base_values[name] for name in self.parameters.uncertain})

    @cached_property
    def in_plain_numbers(self) -> "Network":
        """The base case as engines take it: unrolled, and with no formulas, parameters or conditions."""
        if not self.has_formulas:
            return self
        if self.uncut_tables:
            refuse_quantities(self, "This")
        nodes: list[Any] = list(self.nodes)
        for variable, table in self.base_tables.items():
            nodes[variable] = nodes[variable].with_checked(table=table, formula=None)
        for variable, node in enumerate(nodes):
            if has_conditions(node):
                plain = {"cost": self.costs.get(node.name), "only_if": "", "when": ()}
                nodes[variable] = node.with_checked(**plain if isinstance(node, Chance) else {"only_if": NO_TEXTS})
        return self.copy_with(nodes, parameters=None)

    @cached_property
    def table_parameters(self) -> Mapping[int, frozenset[str]]:
        """For each table that has formulas, the parameters that they name."""
        tables = {variable: vars(self.nodes[variable])["table"] for variable in self.base_tables}
        named = {v: (name for formula in formulas_in(table) for name in formula.names) for v, table in tables.items()}
        return {v: frozenset(filter(self.parameters.__contains__, names)) for v, names in named.items()}

    @cached_property
    def table_sources(self) -> Mapping[int, frozenset[str]]:
        """For each table that has formulas, the uncertain parameters that it varies with."""
        sources = self.parameters.sources.__getitem__
        return {v: frozenset().union(*map(sources, names)) for v, names in self.table_parameters.items()}

    @cached_property
    def hidden(self) -> tuple[int, ...]:
        """The variable of the `HiddenDraw`, if there is one."""
        return tuple(i for i, node in enumerate(self.nodes) if isinstance(node, HiddenDraw))

    @cached_property
    def parts_of_formulas(self) -> tuple[int, ...]:
        return tuple(i for i, node in enumerate(self.nodes) if isinstance(node, PartOfFormula))

    def table_at(self, variable: int, values: Mapping[str, Any]) -> Array:
        """Return a table with formulas at these values of the parameters, indexed [parent 1]...[own state][draw]."""
        node: Any = self.nodes[variable]
        with naming(node.name):
            return tabulate(node.table, self.state_index[variable] or None, self.parent_states(variable), values)

    def derived(self, build: Callable[["Network"], T]) -> T:
        """Return `build(self)`, which is computed once and kept for as long as the network is."""
        try:
            kept: T = self._derived[build]
        except KeyError:
            kept = self._derived.setdefault(build, build(self))
        return kept

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        children: list[list[int]] = [[] for _ in self.nodes]
        for child, parents in enumerate(self.parents):
            for parent in parents:
                children[parent].append(child)
        return tuple(map(tuple, children))

    @cached_property
    def decisions(self) -> tuple[int, ...]:
        return tuple(i for i, node in enumerate(self.nodes) if isinstance(node, Decision))

    @cached_property
    def utilities(self) -> tuple[int, ...]:
        return tuple(i for i, node in enumerate(self.nodes) if isinstance(node, Utility))

    @cached_property
    def costs(self) -> Mapping[str, float]:
        """The cost of each node that has one, and so is a test. A formula's is with nothing seen, in the base case."""
        values, varying = self.parameters.base_values, self.conditions.costs
        return MappingProxyType({
            node.name: float(varying[variable].at({}) if variable in varying else cost_at(node.cost, values))
            for variable, node in enumerate(self.nodes)
            if isinstance(node, Chance) and node.cost is not None
        })  # fmt: skip

    @cached_property
    def faults(self) -> Mapping[str, Sequence[str]]:
        """The states that are marked as faults, for each node that has any."""
        chance = (node for node in self.nodes if isinstance(node, Chance))
        return MappingProxyType({node.name: node.faults for node in chance if node.faults})

    @property
    def arcs(self) -> list[tuple[str, str]]:
        return [(parent, node.name) for node in self.nodes for parent in node.parents]

    def __getitem__(self, name: str) -> Node:
        return self.nodes[self.index[name]]

    def __contains__(self, name: object) -> bool:
        return name in self.index

    def __iter__(self) -> Iterator[str]:
        return iter(self.index)

    def __len__(self) -> int:
        return len(self.nodes)

    def _content(self) -> tuple[Any, ...]:
        return {getattr(member, "name", ""): member for member in self.members}, self.fields()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Network) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(frozenset(self.index))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A network is immutable: `replace` returns a changed copy.")

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, self._content()

    def __repr__(self) -> str:
        steps = f" over {self.slices.steps:,} steps" if self.slices else ""
        return f"<Network{f' {self.title!r}' if self.title else ''}: {len(self)} nodes{steps}, {len(self.arcs)} arcs>"

    def _repr_html_(self) -> str | None:
        from beliefnet.present.notebook import network_as_html

        return network_as_html(self)


def refuse_quantities(network: Network, what: str) -> None:
    """Refuse work that needs fixed tables."""
    if network.uncut_tables:
        names = listing(network.nodes[variable].name for variable in network.quantities)
        raise QuestionError(f"{what} needs fixed tables, so it is not offered on a network with quantities ({names}).")


def _rebuild(nodes: dict[str, Member], fields: dict[str, Any]) -> Network:
    return Network(nodes.values(), **fields)
