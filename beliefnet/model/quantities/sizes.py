"""How many intervals each quantity gets: as many as its tables, and inference on them, can afford."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from beliefnet.model.errors import TooLargeError
from beliefnet.model.nodes import Decision
from beliefnet.model.quantities.splitting import Definition, Splitting

MOST_INTERVALS, FEWEST_INTERVALS, FEWEST_FOR_A_TEST, MOST_COMBINATIONS = 256, 12, 20, 20_000
# Entries in a table, by the work that each takes; in a product of tables; and in the results of all tests together.
SMOOTH_ENTRIES, SLICED_ENTRIES, CLIQUE_ENTRIES, POLICY_ENTRIES, TEST_ENTRIES = 270_000, 66_000, 20e6, 70_000, 100_000
SMOOTH_TABLES, SLICED_TABLES, FEW_QUANTITIES = 20, 3, 6  # past so many, each gets fewer entries
MOST_SMOOTH_ENTRIES, ALL_SMOOTH_ENTRIES = 900_000, 1_800_000  # where there are few such tables


def interval_counts(splitting: Splitting, tests: Iterable[str] = (), read: Iterable[str] = ()) -> dict[str, int]:
    """The results of the `tests` are to be listed in every combination. The numbers of the `read` are known."""
    network, definitions = splitting.network, splitting.definitions
    counts = {name: float(MOST_INTERVALS) for name in definitions if splitting.is_quantity(name)}

    def share_out(scope: Iterable[str], entries: float, fewest: int = FEWEST_INTERVALS) -> None:
        own = [name for name in scope if name in counts]
        others = math.prod(splitting.sizes[name] or 1 for name in scope if name not in counts)
        for name in own:
            counts[name] = min(counts[name], max(fewest, (entries / others) ** (1 / len(own))))

    is_sliced = {name: _is_sliced(each) for name, each in definitions.items() if each.inputs}
    tables_by_kind = Counter(is_sliced.values())
    share = max(0.4, min(1, FEW_QUANTITIES / max(len(splitting.network.quantities), 1)) ** 2)
    for name, own in is_sliced.items():
        alike = tables_by_kind[own]
        smooth = min(MOST_SMOOTH_ENTRIES, ALL_SMOOTH_ENTRIES / alike) * (
            share if len(definitions[name].inputs) < 3 else 1
        )
        smooth = max(smooth, SMOOTH_ENTRIES * min(1, SMOOTH_TABLES / alike))
        entries = SLICED_ENTRIES * share * min(1, SLICED_TABLES / alike) if own else smooth
        if (combinations := math.prod(splitting.sizes[each] for each in definitions[name].context)) > MOST_COMBINATIONS:
            raise TooLargeError(f"{definitions[name].owner} has a formula over too many states. Split it in two.")
        share_out([*definitions[name].inputs, *[name] * (name in counts)], max(entries, 8000) / math.sqrt(combinations))
    scopes = {node.name: {node.name, *node.parents} for node in network.nodes}
    scopes |= {name: {name, *each.inputs, *each.context} for name, each in definitions.items()}
    decisions = [node for node in network.nodes if isinstance(node, Decision)]
    share_out(observed := {name for node in decisions for name in node.parents}, POLICY_ENTRIES)
    for clique in _cliques(
        [*scopes.values(), observed.union(node.name for node in decisions)], counts, splitting.sizes
    ):
        share_out(clique, CLIQUE_ENTRIES)
    share_out(list(tests), TEST_ENTRIES, FEWEST_FOR_A_TEST)
    for name in read:  # its intervals would multiply the outcomes that a risk attitude weighs, and tell nothing
        users = [each.kind for each in definitions.values() if name in each.inputs]
        if set(users) == {"utility"} and set(network.children[network.index[name]]) <= set(network.utilities):
            counts[name] = FEWEST_INTERVALS
    return {name: int(count + 1e-9) for name, count in counts.items()}


def _is_sliced(definition: Definition) -> bool:
    """Say whether its table is worked out slice by slice on every axis."""
    return definition.kind != "quantity" or definition.expression.has_distribution


def _cliques(scopes: list[set[str]], counts: dict[str, float], sizes: dict[str, int]) -> Iterator[set[str]]:
    """Yield the products that eliminating the cheapest node first would form."""
    neighbours: dict[str, set[str]] = {}
    for scope in scopes:
        for name in sorted(scope):
            neighbours.setdefault(name, set()).update(scope)

    def cost(name: str) -> float:
        return sum(math.log(64 if each in counts else sizes[each] or 1) for each in neighbours[name])

    costs = {name: cost(name) for name in neighbours}
    while costs:
        del costs[name := min(costs, key=costs.__getitem__)]
        yield (clique := neighbours.pop(name))
        for other in clique - {name}:
            neighbours[other] = (neighbours[other] | clique) - {name}
            costs[other] = cost(other)
