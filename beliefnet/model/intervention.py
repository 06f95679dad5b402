"""Doing, as distinct from seeing: an intervention cuts a node off from its causes (Pearl's do-operator)."""

import dataclasses
import functools
from collections.abc import Callable

from beliefnet.model.errors import EvidenceError
from beliefnet.model.findings import Evidence, Finding
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance


def intervene(network: Network, do: Evidence) -> Network:
    """Return the network in which each of these nodes has no parents and is certain to be in its state."""
    return network.derived(_remembering)(tuple(network.findings(do)))


def _remembering(network: Network) -> Callable[[tuple[Finding, ...]], Network]:
    """Keep the last few results, so that their engines' plans are reused."""
    return functools.lru_cache(maxsize=8)(functools.partial(_cut, network))


def _cut(network: Network, settings: tuple[Finding, ...]) -> Network:
    nodes = []
    for setting in settings:
        node = network.nodes[setting.variable]
        if setting.kind != "state":
            raise EvidenceError(f"An intervention sets {node.name} to one state.")
        if not isinstance(node, Chance):
            raise EvidenceError(f"{node.name} is a decision: give the option taken as evidence.")
        nodes.append(dataclasses.replace(node, parents=(), table=setting.weights, sample_size=None))
    return network.replace(*nodes)
