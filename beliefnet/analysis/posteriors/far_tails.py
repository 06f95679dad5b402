"""Which beliefs may be 0 only because a quantity's intervals stop short of where it can go."""

from beliefnet.analysis.evidence.query import Query
from beliefnet.model.graph import reachable


def open_to_far_tails(query: Query) -> set[str]:
    """Return the nodes whose states with no belief are not known to be impossible."""
    cutting, network = query.cutting, query.network
    assert cutting
    findings = [*query.findings, *query.done]
    seen, known = {each.variable for each in findings}, {each.variable for each in findings if each.state is not None}
    definitions = cutting.splitting.definitions
    for name, own in definitions.items():  # a function of known numbers is known too
        is_function = own.kind == "quantity" and not own.context and not own.expression.has_distribution
        if is_function and known.issuperset(network.index[each] for each in own.inputs):
            known.add(network.index[name])
    short = {network.index[name] for name, grid in cutting.grids.items() if grid.stops_short} - known

    def is_decided(variable: int) -> bool:
        """Say whether it turns on one quantity that is noisy or seen, and each state lies within that one's cuts."""
        own = definitions.get(network.nodes[variable].name)
        if not own or own.name in cutting.grids or own.kind == "utility" or len(own.inputs) != 1:
            return False
        own_input = definitions[own.inputs[0]]
        is_noisy = own_input.kind == "quantity" and own_input.expression.is_distribution
        return (is_noisy or network.index[own_input.name] in seen) and bool(network.table(own.name).any(axis=-2).all())

    children = [[c for c in own if c not in known and not is_decided(c)] for own in network.children]
    return {network.nodes[variable].name for variable in reachable(short, children) - seen}
