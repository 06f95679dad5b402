"""A study in an exercise: a decision that only sets what is paid for, and what is seen, before one other decision."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from beliefnet.analysis.value_of_information.together import value_together
from beliefnet.model.findings import Evidence
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Decision, Utility


@dataclass(frozen=True, eq=False)
class Study:
    """`design` is the decision on the study, such as its size. The decision `action` observes its `result`."""

    network: Network
    design: Decision
    result: Chance
    action: Decision
    fees: tuple[str, ...]

    @cached_property
    def unseen(self) -> Network:
        """The network with no fees and with the result not observed, in which its value is the study's EVSI."""
        seen = dict.fromkeys([self.design.name, *self.action.observes])  # the arc keeps the decisions in order
        blind = replace(self.action, observes=[name for name in seen if name != self.result.name])
        return self.network.copy_with(node for node in self.network.replace(blind).nodes if node.name not in self.fees)

    @property
    def sizes(self) -> Mapping[str, float]:
        """Each option's number. Empty if the options are not numbers."""
        pairs = zip(self.design.states, self.design.values or (), strict=False)
        return {option: size for option, size in pairs if isinstance(size, float)}

    def worth(self, option: str, given: Evidence) -> float:
        return value_together(self.unseen, [self.result.name], {**given, self.design.name: option}).value

    def cost(self, option: str) -> float:
        return -sum(float(self.network.table(fee)[self.design.states.index(option)]) for fee in self.fees)


def study_of(network: Network, name: str) -> Study | None:
    """Return the study that this node designs, or None if it is not a decision that does only that."""
    design, others = network[name], [network.nodes[each] for each in network.decisions if each != network.index[name]]
    if not isinstance(design, Decision) or len(others) != 1 or not isinstance(action := others[0], Decision):
        return None
    children = [node for node in network.nodes if name in node.parents and node is not action]
    fees = tuple(node.name for node in children if isinstance(node, Utility) and len(node.parents) == 1)
    results = [node for node in children if node.name not in fees]
    if len(results) != 1 or not isinstance(result := results[0], Chance):
        return None
    if network.children[network.index[result.name]] != (network.index[action.name],):
        return None
    return Study(network, design, result, action, fees)
