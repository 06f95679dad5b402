"""What every analysis starts from: a network, checked evidence, and an engine to ask."""

import copy
import dataclasses
from collections.abc import Iterable
from types import TracebackType
from typing import Any

import numpy as np

from beliefnet.analysis.clashes import impossible_evidence
from beliefnet.analysis.trails import consequences
from beliefnet.inference import engine_for
from beliefnet.inference.engine import ZeroProbabilityError
from beliefnet.inference.factors import Scope
from beliefnet.model.convert import NetworkLike, as_network
from beliefnet.model.errors import EvidenceError, ImpossibleEvidenceError, QuestionError
from beliefnet.model.findings import Evidence, Finding
from beliefnet.model.intervention import intervene
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.tables import frozen

MOST_FITTING_ROUNDS = 20_000
NOTHING_OPEN: dict[int, int] = {}


class Situation:
    """Use it in a `with` block, so that impossible evidence is reported with the findings that clash."""

    __slots__ = ("done", "engine", "engine_name", "findings", "network", "undecided")

    def __init__(
        self, network: NetworkLike, evidence: Evidence | None, engine: str, do: Evidence | None = None
    ) -> None:
        self.network = network = as_network(network)
        self.done: list[Finding] = network.findings(do) if do else []
        if do:
            self.network = network = intervene(network, do)
        self.engine, self.engine_name = engine_for(network, engine), engine
        self.findings = network.findings(evidence)
        # Each decision that is still to be made, and each node that depends on one, with that decision.
        self.undecided = self._find_undecided() if network.decisions else NOTHING_OPEN
        for finding in self.findings:
            if finding.kind == "belief":
                with self:
                    self._fit_beliefs()
                break

    def on(self, network: Network, more: Iterable[Finding] = ()) -> "Situation":
        """Return this situation on a variant of the network that has the same nodes in the same order."""
        moved = copy.copy(self)
        moved.network, moved.engine = network, network.derived(type(self.engine))
        moved.findings = [*self.findings, *more]
        moved.undecided = moved._find_undecided()
        return moved

    def __enter__(self) -> "Situation":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if kind is ZeroProbabilityError:
            raise impossible_evidence(self.engine, self.findings, self.done) from None

    def _find_undecided(self) -> dict[int, int]:
        network = self.network
        chosen = {finding.variable for finding in self.findings}
        undecided = {
            variable: decision
            for decision in network.decisions
            if decision not in chosen
            for variable in consequences(network, decision)
        }
        for finding in self.findings:
            if finding.variable in network.decisions and finding.kind != "state":
                raise EvidenceError(f"{finding.node} is a decision: name the option that was taken.")
            if finding.variable in undecided:
                decision = network.nodes[undecided[finding.variable]].name
                raise EvidenceError(
                    f"{finding.node} is a consequence of the decision {decision}, so it cannot be seen before "
                    f"{decision} is made. Add the option that was taken to the evidence."
                )
        return undecided

    def _fit_beliefs(self) -> None:
        """Replace each set belief by the likelihood that brings it about, given all the other evidence.

        Several hold at once, by iterative proportional fitting, so their order does not matter.
        """
        wanted = [finding for finding in self.findings if finding.kind == "belief"]
        # A belief of zero rules its state out; what is left to fit is how the other states share the rest.
        supports = [dataclasses.replace(f, weights=np.sign(f.weights)) if f in wanted else f for f in self.findings]
        joint = self.engine.joint(supports, tuple(finding.variable for finding in wanted)).probabilities
        fitted = [np.sign(finding.weights) for finding in wanted]
        for _ in range(MOST_FITTING_ROUNDS):
            worst = 0.0
            for axis, finding in enumerate(wanted):
                moved = np.moveaxis(joint, axis, -1)
                current = moved.reshape(-1, len(finding.weights)).sum(axis=0)
                if (lost := (finding.weights > 0) & (current < 1e-150)).any():
                    state = self.network.nodes[finding.variable].states[int(lost.argmax())]
                    raise ImpossibleEvidenceError(
                        f"The belief in {finding.node} cannot be set so: the network and the other evidence "
                        f"rule out {finding.node} = {state}.",
                        [finding.node],
                    )
                factor = np.divide(finding.weights, current, out=np.ones_like(current), where=current > 0)
                moved *= factor
                fitted[axis] *= factor
                fitted[axis] /= fitted[axis].max()
                worst = max(worst, np.abs(factor - 1).max())
            if worst < 1e-13:
                weights = dict(zip(wanted, map(frozen, fitted), strict=True))
                self.findings = [dataclasses.replace(f, weights=weights.get(f, f.weights)) for f in self.findings]
                return
        names = [finding.node for finding in wanted]
        raise ImpossibleEvidenceError(f"The beliefs set for {listing(names)} cannot all hold in this network.", names)

    def variable(self, name: Any) -> int:
        """Return the position of a node that has a belief here."""
        variable = self.network.index[name]
        if reason := self.why_no_belief(variable):
            raise QuestionError(reason)
        return variable

    def variables(self, names: Iterable[Any] | None) -> Scope:
        """Return the positions of the named nodes, or of all that have a belief here."""
        if names is None:
            visible = self.engine.visible
            return tuple(v for v in visible if v not in self.undecided) if self.undecided else visible
        return tuple(dict.fromkeys(map(self.variable, [names] if isinstance(names, str) else names)))

    def why_no_belief(self, variable: int) -> str:
        name = self.network.nodes[variable].name
        if variable in self.network.utilities:
            return f"{name} is a utility node, so it has no belief. `decide` gives its expected value."
        if variable not in self.undecided:
            return ""
        decision = self.network.nodes[self.undecided[variable]].name
        what = "is a decision" if decision == name else f"depends on the decision {decision}"
        return f"{name} {what}, which is still to be made. Give an option for {decision} as evidence, or use `decide`."

    @property
    def premises(self) -> list[str]:
        """The interventions and the evidence, in words."""
        return [*(f"do({finding})" for finding in self.done), *map(str, self.findings)]
