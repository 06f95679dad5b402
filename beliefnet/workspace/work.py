"""One network as it is open in the app, with its evidence, layout and view: an immutable value, saved whole."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from beliefnet.analysis.value_of_information.ranking import Ranking
from beliefnet.formats import toml
from beliefnet.model.network import Network
from beliefnet.model.time.slices import at_step
from beliefnet.present.node_layout import Point, placed
from beliefnet.workspace.cached_inference import CachedInference
from beliefnet.workspace.decision_settings import DecisionSettings, TypedRisk, read_risk
from beliefnet.workspace.draft_network import EMPTY, DraftNetwork
from beliefnet.workspace.time_edits import settled

MOST_NODES_SHOWN_WHOLE = 100  # a larger network opens on a neighbourhood


@dataclass(frozen=True)
class ViewState:
    """Where the person is looking. Undo leaves it alone."""

    building: bool = False
    selected: str | None = None
    first_row: int = 0  # of the selected node's table
    around: str | None = None  # the node whose neighbourhood alone is shown
    step: int = 0  # of any time slices
    hindsight: bool = True  # or else each step's beliefs are as they were known then


@dataclass(frozen=True, eq=False)
class Work:
    inference: CachedInference
    positions: Mapping[str, Point] = field(default_factory=dict)  # of all nodes, once any has been placed by hand
    view: ViewState = field(default_factory=ViewState)
    settings: DecisionSettings = field(default_factory=DecisionSettings)

    @classmethod
    def on(cls, network: Network | None, evidence: Mapping[str, Any] | None = None) -> "Work":
        """Start a work on a network or, with None, on a blank canvas."""
        inference = CachedInference(DraftNetwork(network), evidence or {})
        if len(nodes := inference.draft.declared) > MOST_NODES_SHOWN_WHOLE:
            hypothesis = None if inference.draft.folded else inference.hypothesis
            return cls(inference, view=ViewState(around=(hypothesis or [nodes[0].name])[0]))
        return cls(inference, view=ViewState(building=network is None))

    @property
    def draft(self) -> DraftNetwork:
        return self.inference.draft

    @property
    def title(self) -> str:
        return self.draft.title

    @property
    def step(self) -> int:
        """The step that is shown, which stays within the slices when they shrink."""
        return min(self.view.step, self.draft.folded.time.steps - 1) if self.draft.folded else 0

    def at_step(self, node: str) -> str:
        """Return the name of a node's copy at the step that is shown, or its own if it does not repeat."""
        return at_step(node, self.step) if self.draft.folded and self.draft.folded.repeats(node) else node

    @property
    def places(self) -> Mapping[str, Point]:
        """Where each node is drawn: as placed by hand, or else as laid out automatically."""
        return self.positions or (placed(self.draft.outline) if self.draft.drawn else {})

    @property
    def costs(self) -> dict[str, float]:
        """The cost of each node that is marked as a test."""
        return dict(self.inference.assumed.costs)

    @property
    def tests(self) -> dict[str, float]:
        """The costs of only those that can be run now."""
        ranking = self.inference.ranking if self.costs else None
        offered = {test.name for test in ranking.tests} if isinstance(ranking, Ranking) else set()
        return {name: cost for name, cost in self.costs.items() if name in offered}

    @property
    def has_tests_to_plan(self) -> bool:
        """Whether any test can be run now or, with decisions to make, may become available later."""
        if self.tests:
            return True
        if not (self.costs and self.inference.deciding and isinstance(ranking := self.inference.ranking, Ranking)):
            return False
        conditions, index = self.draft.unfolded.conditions, self.draft.unfolded.index
        return bool(ranking.later) or any(conditions.named_by(index[n]) for n in ranking.left_out if n in self.costs)

    @property
    def risk(self) -> TypedRisk:
        """The risk attitude, while there is a decision for it to bear on."""
        applies = self.settings.risk and self.draft.drawn and self.inference.deciding
        return read_risk(self.settings.risk) if applies else None

    def with_settings(self, **changes: Any) -> "Work":
        return replace(self, settings=replace(self.settings, **changes))

    def with_inference(self, **changes: Any) -> "Work":
        if "draft" in changes:
            changes["draft"] = settled(changes["draft"])
        return replace(self, inference=self.inference.changed(**changes))

    def with_view(self, **changes: Any) -> "Work":
        return replace(self, view=replace(self.view, **changes))

    def network_to_save(self) -> Network:
        self.draft.finished()
        network = self.draft.network
        moved = (network[name].with_checked(position=at) for name, at in self.positions.items())
        return self.draft.with_network(network.replace(*moved)).unfolded

    def draft_as_data(self) -> dict[str, Any]:
        """Return the part that is large and seldom changes."""
        drawn, marks = self.draft.drawn, self.draft.marks
        return {
            "network": drawn and toml.write(self.draft.saved),
            "marks": {name: marks[name].tolist() for name in marks},
            "empty": None if drawn else toml.write(self.draft.saved),
        }

    def rest_as_data(self) -> dict[str, Any]:
        """Return the part that changes with each click. Its keys belong to the store's format."""
        return {
            "evidence": {node: toml.evidence_entry(given) for node, given in self.inference.evidence.items()},
            "do": dict(self.inference.do),
            "what_if": dict(self.inference.what_if),
            "hypothesis": self.inference.chosen,
            "held": self.inference.held,
            "engine": self.inference.engine,
            "positions": dict(self.positions),
            "focus": asdict(self.view),
            "decision": asdict(self.settings),
        }

    @classmethod
    def from_data(cls, draft: Mapping[str, Any], rest: Mapping[str, Any]) -> "Work":
        marks = {name: np.array(each, dtype=np.int8) for name, each in draft["marks"].items()}
        empty = toml.read(draft["empty"].encode()) if draft.get("empty") else EMPTY
        inference = CachedInference(
            DraftNetwork(draft["network"] and toml.read(draft["network"].encode()), marks, empty),
            {node: toml.read_evidence(given) for node, given in rest["evidence"].items()},
            rest["do"],
            rest["hypothesis"] and tuple(rest["hypothesis"]),
            rest.get("engine", "compiled"),
            (held := rest.get("held")) and (held[0], tuple(held[1])),
            what_if=rest.get("what_if", {}),
        )
        positions = {name: (x, y) for name, (x, y) in rest["positions"].items()}
        return cls(
            inference, positions, ViewState(**rest["focus"]), DecisionSettings.from_data(rest.get("decision", {}))
        )
