"""Conversion to and from pgmpy and NetworkX, which are imported only here and only when needed."""

import dataclasses
import functools
import reprlib
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from beliefnet.model.errors import BeliefNetError, ConversionWarning, NetworkError
from beliefnet.model.names import Names, listing
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Decision, Node, Utility
from beliefnet.model.quantity import Quantity
from beliefnet.model.stated_conditions import stated_conditions
from beliefnet.model.tables import rescale_foreign_rows
from beliefnet.model.time.pgmpy_slices import slices_of
from beliefnet.model.time.unrolling import StepDecision

if TYPE_CHECKING:
    import networkx as nx


class PgmpyModel(Protocol):
    """pgmpy's DiscreteBayesianNetwork, described by its methods so that pgmpy need not be imported."""

    def get_cpds(self) -> Any: ...

    def predecessors(self, node: Any, /) -> Any: ...


NetworkLike = Network | PgmpyModel
KINDS: dict[str, type[Node]] = {"chance": Chance, "quantity": Quantity, "decision": Decision, "utility": Utility}
TOML_FILE = "A .toml file"  # where warnings say that what is lost can be kept
HINTS = {  # by the name of a class that is given in a network's place
    "str": "Open a file or an example with beliefnet.load.",
    "PurePath": "Open a file with beliefnet.load.",
    "DynamicBayesianNetwork": "Convert it with from_pgmpy(model, steps=…), as it has no number of steps.",
    "LinearGaussianBayesianNetwork": "Its nodes are continuous: write each as a Quantity.",
    "FunctionalBayesianNetwork": "Its nodes are given by functions, and need states and tables.",
    "DAG": "It has arcs but no tables: make a DiscreteBayesianNetwork of it, and fit that or add its TabularCPDs.",
    "UndirectedGraph": "It is undirected, so it needs pgmpy's own inference.",
    "DiGraph": "If its nodes have tables as attributes, convert it with from_networkx.",
}


def import_pgmpy() -> None:
    """Import pgmpy without the deprecation warnings that it raises against its own modules."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        import pgmpy.inference  # noqa: F401


def as_network(network: NetworkLike) -> Network:
    """Return a Network as it is, and convert a pgmpy model."""
    return network if isinstance(network, Network) else from_pgmpy(network)


def _check_class(model: Any) -> None:
    """Classes are known by name, so that pgmpy need not be imported to refuse something else."""
    classes = [each.__name__ for each in type(model).__mro__]
    if "DiscreteBayesianNetwork" in classes and "FunctionalBayesianNetwork" not in classes:
        return
    if isinstance(model, Network):
        raise NetworkError("Expected a pgmpy DiscreteBayesianNetwork, not a Network. Convert it with to_pgmpy.")
    given = f"a {classes[0]}" if hasattr(model, "nodes") else reprlib.repr(model)
    hint = next((f" {HINTS[name]}" for name in classes if name in HINTS), "")
    raise NetworkError(f"Expected a Network or a pgmpy DiscreteBayesianNetwork, not {given}.{hint}")


def as_text(labels: Collection[Any]) -> tuple[str, ...]:
    """Give each of pgmpy's labels, which can be anything hashable, a name that is distinct and not blank.

    >>> as_text([(0, 1), "", 1, "1"])
    ('(0, 1)', "''", '1 (int)', '1 (str)')
    """
    names = tuple(map(str, labels))
    if not all(map(str.strip, names)):
        names = tuple(name if name.strip() else repr(name) for name in names)
    if len(set(names)) == len(names):
        return names
    counts, pairs = Counter(names), zip(names, labels, strict=True)
    return tuple(name if counts[name] == 1 else f"{name} ({type(label).__name__})" for name, label in pairs)


def from_pgmpy(model: Any, *, steps: int | None = None) -> Network:
    """Convert a pgmpy model. Its names and states become text.

    Parameters
    ----------
    model : pgmpy.models.DiscreteBayesianNetwork or DynamicBayesianNetwork
        With a TabularCPD for every node.
    steps : int, optional
        How many steps the `TimeSlices` of a DynamicBayesianNetwork are to have. It needs them, and no other model does.

    Returns
    -------
    Network

    Raises
    ------
    NetworkError
        For any other kind of model, or if a table is missing or does not fit the arcs.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.from_pgmpy(bn.to_pgmpy(bn.load("sprinkler"))).table("Rain").tolist()
    [0.2, 0.8]
    """
    if steps is not None and any(each.__name__ == "DynamicBayesianNetwork" for each in type(model).__mro__):
        return Network([slices_of(model, steps, as_text)])
    _check_class(model)
    if steps is not None:
        raise NetworkError("Only a DynamicBayesianNetwork takes a number of steps.")
    tables = {cpd.variable: cpd for cpd in model.cpds}
    if missing := [node for node in model.nodes if not hasattr(tables.get(node), "get_values")]:
        raise NetworkError(f"The pgmpy model has no TabularCPD for {listing(missing)}. Add them, or fit it first.")
    names = dict(zip(model.nodes, as_text(model.nodes), strict=True))
    labels = {node: list(tables[node].state_names[node]) for node in names}
    own = {node: as_text(listed) for node, listed in labels.items()}

    def spelt(node: Any, listed: Collection[Any]) -> tuple[str, ...]:
        """A child's table may list a parent's states in another order, and to pgmpy 1.0 and True are the state 1."""
        if list(listed) == labels[node]:
            return own[node]
        texts = dict(zip(labels[node], own[node], strict=True))
        return tuple(texts.get(label, str(label)) for label in listed)

    families = []
    for node in names:
        cpd = tables[node]
        if set(cpd.variables[1:]) != set(model.predecessors(node)):
            raise NetworkError(f"{node}: the parents in its TabularCPD differ from the model's arcs.")
        axes = tuple((names[each], spelt(each, cpd.state_names[each])) for each in cpd.variables)
        families.append((axes, np.asarray(cpd.values, dtype=np.float64).tobytes()))
    return _from_families(tuple(families))


Family = tuple[tuple[tuple[str, tuple[str, ...]], ...], bytes]


@functools.lru_cache(maxsize=4)  # keyed by content, since a pgmpy model can be edited in place
def _from_families(families: tuple[Family, ...]) -> Network:
    states = {name: Names(own, f"a state of {name}") for ((name, own), *_), _ in families}
    nodes = []
    for axes, values in families:
        name = axes[0][0]
        parents = {parent: states[parent] for parent, _ in axes[1:]}
        table = np.frombuffer(values).reshape([len(listed) for _, listed in axes])
        try:
            for axis, (parent, listed) in enumerate(axes[1:], start=1):
                if sorted(listed) != sorted(states[parent]):
                    raise NetworkError(f"its TabularCPD gives {parent} other states than {parent}'s own does.")
                table = table.take([listed.index(state) for state in states[parent]], axis)
            table = rescale_foreign_rows(name, np.moveaxis(table, 0, -1), parents)
        except BeliefNetError as error:
            raise NetworkError(f"{name}: {error}") from None
        nodes.append(Chance(name, states[name].names, list(parents), table))
    return Network(nodes)


def without_slices(network: Network, destination: str, keeper: str = TOML_FILE) -> Network:
    """Return the unrolled network for a format or program that has no time, and say so."""
    if network.slices:
        message = (
            f"{destination} has no time slices, so it gets the unrolled network: {len(network):,} nodes over "
            f"{network.slices.steps:,} steps, each with a table of its own. {keeper} keeps the template."
        )
        warnings.warn(message, ConversionWarning, stacklevel=3)
        return network.unrolled
    return network


def without_quantities(network: Network, destination: str, keeper: str = TOML_FILE) -> Network:
    """Return a network of interval nodes for a format or program that holds only tables, and say so."""
    if not network.quantities:
        return network
    from beliefnet.model.quantities.cutting import cut_for_export

    cut, names = cut_for_export(network), [network.nodes[variable].name for variable in network.quantities]
    kept = {name: evidence for name, evidence in network.scenarios.items() if evidence.keys().isdisjoint(names)}
    said = [
        f"{destination} gets tables in the place of quantities, so these were cut into fixed intervals: "
        f"{listing(f'{name} ({len(cut[name].states)})' for name in names)}. Answers are coarser, most in the tails."
    ]
    if added := [name for name in cut if name not in network]:
        said.append(f"Uncertain parameters and parts of formulas became nodes: {listing(added)}.")
    if lost := [f"'{name}'" for name in network.scenarios if name not in kept]:
        said.append(f"Scenarios with evidence on a quantity were left out: {listing(lost)}.")
    warnings.warn(f"{' '.join(said)} {keeper} keeps the quantities.", ConversionWarning, stacklevel=3)
    return cut.copy_with(scenarios=kept) if kept else cut


def without_formulas(network: Network, destination: str, declared: Network, keeper: str = TOML_FILE) -> Network:
    """Return the base case for a format or program that holds only numbers, and warn of what it will lack.

    `declared` is the network before it was unrolled, which knows the conditions that were written.
    """
    if not network.has_formulas:
        return network
    losses = " ".join([*_lost_formulas(network, destination), *_lost_conditions(declared, destination)])
    warnings.warn(f"{losses} {keeper} keeps everything.", ConversionWarning, stacklevel=3)
    return network.in_plain_numbers


def _lost_formulas(network: Network, destination: str) -> Iterator[str]:
    costs = {variable for variable, node in enumerate(network.nodes) if isinstance(getattr(node, "cost", None), str)}
    if parameters := network.parameters:
        yield f"{destination} has no parameters or formulas, so it gets the base values of {listing(parameters)}."
        if parameters.uncertain:
            yield "Their uncertainty is lost, so its answers can differ."
    elif network.base_tables or costs - network.conditions.costs.keys():
        yield f"{destination} has no formulas, so they were written out as numbers."


def _lost_conditions(network: Network, destination: str) -> Iterator[str]:
    if conditions := stated_conditions(network):
        lost = "; ".join(map(str, conditions))
        yield f"{destination} has no conditions on tests or options, so advice can differ. These are lost: {lost}."
    if (timeline := network.timeline) and any(map(timeline.place_of, network.conditions.when)):
        yield f"{destination} cannot keep a test to its own step, so advice on tests can differ."
    if network.conditions.costs:
        yield "Any such cost that it holds is the one with nothing done yet."


def to_pgmpy(network: NetworkLike) -> Any:
    """Convert to a pgmpy model, which holds names, states and tables only. Rules and formulas are written out.

    Parameters
    ----------
    network : Network or pgmpy model

    Returns
    -------
    pgmpy.models.DiscreteBayesianNetwork

    Raises
    ------
    NetworkError
        If the network has decisions or utilities.

    Warns
    -----
    ConversionWarning
        If it has formulas or parameters, since the model gets their base case, or conditions, which are lost.
        Also if it has time slices, which are unrolled, or quantities, which are cut into fixed intervals.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.to_pgmpy(bn.load("sprinkler")).get_cpds("Rain").values.tolist()
    [0.2, 0.8]
    """
    network = as_network(network)
    if others := [node.name for node in network.nodes if not isinstance(node, Chance)]:
        raise NetworkError(f"A pgmpy model holds chance nodes only, so it cannot hold {listing(others)}.")
    plain = without_quantities(without_slices(network, "A DiscreteBayesianNetwork"), "A pgmpy model")
    network = without_formulas(plain, "A pgmpy model", network)
    import_pgmpy()
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork()
    model.add_nodes_from(list(network))
    model.add_edges_from(network.arcs)
    for node in network.nodes:
        table = network.table(node.name)
        cpd = TabularCPD(
            node.name,
            len(node.states),
            table.reshape(-1, len(node.states)).T.copy(),
            evidence=list(node.parents) or None,
            evidence_card=list(table.shape[:-1]) or None,
            state_names={name: list(network[name].states) for name in (node.name, *node.parents)},
        )
        model.add_cpds(cpd)
    return model


def to_networkx(network: NetworkLike) -> "nx.DiGraph[str]":
    """Convert to a NetworkX graph, from which `from_networkx` makes an equal network.

    Parameters
    ----------
    network : Network or pgmpy model

    Returns
    -------
    networkx.DiGraph
        Each node's attributes are its `kind` and its fields, such as `table`. The graph's are the network's fields.

    Warns
    -----
    ConversionWarning
        If it has time slices, since the graph is of the unrolled network.

    Examples
    --------
    >>> import beliefnet as bn
    >>> bn.to_networkx(bn.load("sprinkler")).in_degree("WetGrass")
    2
    """
    import networkx as nx

    network = without_slices(as_network(network), "A NetworkX graph")
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.graph.update(network.fields())
    for node in network.nodes:
        fields = {key: value for key, value in vars(node).items() if key != "name"}
        graph.add_node(node.name, kind=node.kind, **fields)
    graph.add_edges_from(network.arcs)
    return graph


def from_networkx(graph: "nx.DiGraph[Any]") -> Network:
    """Convert a NetworkX graph whose nodes have attributes as `to_networkx` writes them.

    Parameters
    ----------
    graph : networkx.DiGraph
        A node's `kind` defaults to "chance". Without `parents`, its table follows the order in which arcs were added.

    Returns
    -------
    Network

    Raises
    ------
    NetworkError
        If the graph is undirected, its arcs differ from the nodes' `parents`, or it is not a valid network.

    Examples
    --------
    >>> import beliefnet as bn, networkx as nx
    >>> graph = nx.DiGraph()
    >>> graph.add_node("Rain", table=0.25)
    >>> bn.from_networkx(graph).table("Rain").tolist()
    [0.25, 0.75]
    """
    if not hasattr(graph, "predecessors"):
        raise NetworkError(f"The graph must be directed, as a DiGraph is, not a {type(graph).__name__}.")
    nodes = []
    for name, attributes in graph.nodes.items():
        kind = KINDS[Names(list(KINDS), "a kind of node").match(attributes.get("kind", "chance"))]
        kind = StepDecision if kind is Decision and "follows" in attributes else kind
        fields = {f.name: attributes[f.name] for f in dataclasses.fields(kind) if f.init and f.name in attributes}
        if issubclass(kind, Decision) and "states" in attributes:
            fields.setdefault("options", attributes["states"])
        arcs = list(graph.predecessors(name))
        key = "observes" if issubclass(kind, Decision) else "parents"
        parents = fields.setdefault(key, attributes.get("parents", arcs))
        if set(map(str, parents)) != set(map(str, arcs)):
            raise NetworkError(f"{name}: the parents in its attributes differ from the graph's arcs.")
        nodes.append(kind(**{**fields, "name": str(name)}))
    return Network(nodes, **{key: graph.graph[key] for key in Network.field_defaults() if key in graph.graph})
