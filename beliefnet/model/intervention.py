"""Doing, as distinct from seeing: an intervention cuts a node off from its causes (Pearl's do-operator)."""

import dataclasses
import functools
import warnings
from collections.abc import Callable

from beliefnet.model.errors import ConversionWarning, EvidenceError
from beliefnet.model.findings import Evidence, Finding
from beliefnet.model.formulas.syntax import parse
from beliefnet.model.graph import reachable
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Decision


def intervene(network: Network, do: Evidence) -> Network:
    """Apply Pearl's do-operator: cut each of these nodes off from its parents, and make its state certain.

    Decisions keep their order, and so their memory. Where only a cut arc put one after another, the later one
    observes a new node such as "Test is made", whose single state tells it nothing. Decisions also observe a set node
    that a condition or a cost names, since what has been set is known.

    Parameters
    ----------
    network : Network
    do : mapping
        One state for each chance node that is set.

    Returns
    -------
    Network
        The network after the intervention (the mutilated network).

    Raises
    ------
    EvidenceError
        If a node is not a chance node, or is given anything but one state.
    UnknownNameError
        If there is no such node or state.

    Warns
    -----
    ConversionWarning
        If a node is set at one step of time slices. The steps then differ, so the result is the unrolled network.

    Examples
    --------
    >>> import beliefnet as bn
    >>> hosed = bn.intervene(bn.load("sprinkler"), {"WetGrass": "yes"})
    >>> round(bn.beliefs(hosed)["Rain"]["yes"], 2)
    0.2
    """
    after = intervened(network, do)
    if network.slices and not after.slices:
        message = (
            "The steps differ after this intervention, so the result is the unrolled network, with no time slices. "
            "To keep them, give the intervention to an analysis as `do`."
        )
        warnings.warn(message, ConversionWarning, stacklevel=2)
    return after


def intervened(network: Network, do: Evidence) -> Network:
    """Do the work of `intervene`, for a caller that keeps the original and so loses no template."""
    after = _with_settings_known(cut(network, do), network.findings(do))
    decisions = list(filter(set(network.decisions).__contains__, network.order))
    for later in decisions:
        lost = reachable([later], network.parents).intersection(decisions)
        while lost := lost - reachable([later], after.parents):
            after = _ordered(after, max(lost, key=decisions.index), later)
    return after


def cut(network: Network, do: Evidence) -> Network:
    """Return the network with just the same nodes after the intervention. It may not show the decisions' order."""
    return network.derived(_remembering)(tuple(network.findings(do)))


def _with_settings_known(network: Network, settings: list[Finding]) -> Network:
    """To a condition, a node that is not observed equals no state, however certain it is."""
    conditions = network.conditions
    named = set().union(*map(conditions.named_by, {*conditions.options, *conditions.tests, *conditions.costs}))
    known = [setting.node for setting in settings if setting.variable in named]
    declared = (*network.timeline.outside, *network.timeline.slices.nodes) if network.timeline else network.nodes
    informed = [
        dataclasses.replace(node, observes=(*node.observes, *unseen))
        for node in declared
        if isinstance(node, Decision) and (unseen := [name for name in known if name not in node.observes])
    ]
    return network.replace(*informed) if informed else network


def _ordered(network: Network, earlier: int, later: int) -> Network:
    first, second = network.nodes[earlier], network.nodes[later]
    assert isinstance(second, Decision)
    name = f"{first.name} is made"
    while name in network and (network[name].states, network[name].parents) != (("yes",), (first.name,)):
        name += " now"
    made = Chance(name, ["yes"], [first.name], [[1.0]] * len(first.states))
    return network.replace(made, dataclasses.replace(second, observes=(*second.observes, name)))


def _remembering(network: Network) -> Callable[[tuple[Finding, ...]], Network]:
    """Keep the last few results, so that their engines' plans are reused."""
    return functools.lru_cache(maxsize=8)(functools.partial(_cut, network))


def _cut(network: Network, settings: tuple[Finding, ...]) -> Network:
    nodes = []
    for setting in settings:
        node = network.nodes[setting.variable]
        is_number = isinstance(setting.typed, float)
        if setting.kind != "state" and not is_number:
            what = "one number, and not to a bound or a range" if hasattr(node, "unit") else "one state"
            raise EvidenceError(f"An intervention sets {node.name} to {what}.")
        if not isinstance(node, Chance):
            raise EvidenceError(f"{node.name} is a decision: give the option taken as evidence.")
        table = parse(repr(setting.typed)) if is_number else setting.weights
        nodes.append(dataclasses.replace(node, parents=(), table=table, sample_size=None))
    return network.replace(*nodes)
