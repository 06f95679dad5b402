"""What every analysis starts from: a network, checked evidence, and an engine to ask."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import replace
from types import TracebackType
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from beliefnet.analysis.d_separation import consequences
from beliefnet.analysis.evidence.impossible import impossible_evidence, refuse_closed_options
from beliefnet.analysis.evidence.jeffreys_rule import fit_beliefs
from beliefnet.inference import engine_for
from beliefnet.inference.averaging import averaged, build_averaged
from beliefnet.inference.draws import FEWEST_EFFECTIVE_DRAWS, USUAL_SAMPLING, Sampling, check_weights
from beliefnet.inference.engine import ZeroProbabilityError
from beliefnet.inference.factors import Scope
from beliefnet.model.convert import NetworkLike, as_network
from beliefnet.model.errors import EvidenceError, QuestionError
from beliefnet.model.findings import Evidence, Finding
from beliefnet.model.intervention import cut
from beliefnet.model.names import several
from beliefnet.model.network import Network, refuse_quantities

if TYPE_CHECKING:
    from beliefnet.inference.adaptive_cuts import Fineness
    from beliefnet.model.quantities.cutting import Cutting

Treatment = Literal["averaged", "base case"]  # of uncertain parameters

REPLICATES = 6  # of an average, under other seeds, whose scatter is its standard error
BASE_CASE = "the base case"
NOTHING_OPEN: dict[int, int] = {}


class Query:
    """A network with checked evidence and interventions, and the engine that answers on it.

    Use it in a `with` block, so that impossible evidence is reported with the findings that clash. Here and in the
    engines, a *variable* is a node's position in the network.

    Attributes
    ----------
    network : Network
        Of plain numbers, after the interventions. Uncertain parameters are averaged over (see `inference/averaging`).
    source : Network
        The same with its formulas and parameters.
    declared : Network
        As it was given, with any time slices, which `timeline` describes, or quantities. The others have those cut
        to the evidence, which `cutting` describes. `tests` names the nodes whose results will be listed together, or
        is None for all that have costs. The bounds in `asked` get cuts too.
    uncut : Network
        Before the interventions. Its arcs give the order of the decisions.
    findings : list of Finding
        The evidence, in order. A set belief carries the likelihood that brings it about.
    done : list of Finding
        The interventions.
    undecided : dict
        For each open decision and each of its descendants, the variable of that decision.
    """

    __slots__ = (
        "_cut_from",
        "cutting",
        "declared",
        "done",
        "engine",
        "engine_name",
        "findings",
        "is_base_case",
        "network",
        "sampling",
        "source",
        "timeline",
        "uncut",
        "undecided",
    )

    def __init__(
        self,
        network: NetworkLike,
        evidence: Evidence | None,
        engine: str,
        do: Evidence | None = None,
        *,
        sampling: Sampling = USUAL_SAMPLING,
        parameters: Treatment = "averaged",
        fineness: "Fineness | None" = None,
        tests: Iterable[Any] | None = (),
        asked: Evidence | None = None,
    ) -> None:
        network = as_network(network)
        self.declared, self.timeline = network, network.timeline
        self.cutting: Cutting | None = None
        if network.quantities:
            if parameters == "base case":
                refuse_quantities(network, "This analysis")
            from beliefnet.inference.adaptive_cuts import USUAL, cut_to_evidence  # most networks never need it

            known, settings = network.findings(evidence), network.findings(do)
            listed = sorted(network.index.match(t) for t in (network.costs if tests is None else tests) if t in network)
            marks = [each for each in network.findings(asked) if each.kind == "number"]
            self.cutting = cutting = cut_to_evidence(network, known, settings, fineness or USUAL, listed, marks)
            self._cut_from = known, settings, parameters, fineness, listed
            network, evidence, do = cutting.network, cutting.evidence(known), cutting.evidence(settings)
        self.network = network
        self.uncut = network  # whose arcs order the decisions: an intervention changes what happens, and not when
        self.done: list[Finding] = [] if do is None else network.findings(do)
        if do is not None and self.done:
            self.network = network = cut(network, do)
        self.source, self.sampling, self.is_base_case = network, sampling, False
        if network.has_formulas:
            can_average = parameters == "averaged"
            self.is_base_case = bool(network.parameters.uncertain) and not can_average
            self.network = network = averaged(network, sampling) if can_average else network.in_plain_numbers
        self.engine, self.engine_name = engine_for(network, engine), engine
        self.findings = self.uncut.findings(evidence)
        if self.cutting:  # as they were given, and not interval by interval
            self.findings = [replace(f, text=given.text) for f, given in zip(self.findings, known, strict=True)]
        if self.source.conditions.options:
            refuse_closed_options(self.source, [*self.findings, *self.done])
        # Each decision that is still to be made, and each node that depends on one, with that decision.
        self.undecided = self._find_undecided() if network.decisions else NOTHING_OPEN
        for finding in self.findings:
            if finding.kind == "belief":
                with self:
                    self.findings = fit_beliefs(self.engine, self.findings)
                break
        if self.findings and network.hidden:
            with self:
                weights = self.engine.joint(self.findings, network.hidden).probabilities
            check_weights(weights, min(FEWEST_EFFECTIVE_DRAWS, len(weights) / 8))  # large tables get few draws

    def on(self, network: Network, more: Iterable[Finding] = ()) -> "Query":
        """Return this query, with `more` findings, on another network with the same nodes in the same order."""
        moved = copy.copy(self)
        moved.network, moved.engine = network, network.derived(type(self.engine))
        moved.findings = [*self.findings, *more]
        moved.undecided = moved._find_undecided()
        return moved

    def cut_again(self, fineness: "Fineness | None" = None, more: Evidence | None = None) -> "Query":
        """Return this query on a network with quantities, with other intervals or with more evidence."""
        known, settings, parameters, own, listed = self._cut_from
        evidence, do = ({finding.node: finding.typed for finding in each} for each in (known, settings))
        options: dict[str, Any] = {"sampling": self.sampling, "parameters": parameters, "tests": listed}
        return Query(
            self.declared, evidence | dict(more or {}), self.engine_name, do, fineness=fineness or own, **options
        )

    def coarser(self) -> list["Query"]:
        """Return this query on fewer intervals, whose answers show how much the cutting matters."""
        from beliefnet.inference.adaptive_cuts import COARSER

        return list(map(self.cut_again, COARSER))

    @property
    def is_approximate(self) -> bool:
        return self.is_averaged or self.cutting is not None

    def with_declared(self, network: Network) -> "Query":
        """Return this query on a network with the same nodes and other numbers."""
        done = {finding.node: finding.typed for finding in self.done}
        source = cut(network, done) if done else network
        moved = self.on(source.in_plain_numbers) if self.is_base_case else self.with_source(source)
        moved.source, moved.declared, moved.timeline = source, network, network.timeline
        return moved

    def with_source(self, source: Network) -> "Query":
        """Return this averaged query on a network with other formulas or parameters."""
        moved = self.on(averaged(source, self.sampling))
        moved.source = source
        return moved

    @property
    def is_averaged(self) -> bool:
        return self.source.has_formulas and not self.is_base_case and any(self.source.table_sources.values())

    def with_spread_utilities(self) -> "Query":
        """Return the query with uncertain utilities varying by draw, and not replaced by their means."""
        uncertain = (u for u in self.source.utilities if self.is_averaged and self.source.table_sources.get(u))
        if all(set(self.network.hidden).intersection(self.network.parents[utility]) for utility in uncertain):
            return self
        return self.on(averaged(self.source, self.sampling, spread_utilities=True))

    def standard_errors(self, figures: Callable[["Query"], Any]) -> Any:
        """Return the standard errors of an averaged query's figures, from their scatter under other seeds.

        With quantities, the error from cutting them is added.
        """
        from_cutting = 0
        if self.cutting:
            from_cutting = np.abs(np.subtract(list(map(figures, self.coarser())), figures(self))).max(axis=0)
        if not self.is_averaged:
            return from_cutting
        found = []
        for number in range(1, REPLICATES + 1):
            sampling = Sampling(self.sampling.draws, self.sampling.seed + number * 2**32)
            other = self.on(build_averaged(self.source, sampling, spread_utilities=False))
            other.sampling = sampling
            found.append(figures(other))
        return from_cutting + np.std(found, axis=0, ddof=1)

    def __getstate__(self) -> dict[str, Any]:
        """Leave the engine's plans behind, so that results can be pickled."""
        return {name: getattr(self, name) for name in self.__slots__ if name != "engine" and hasattr(self, name)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)
        self.engine = engine_for(self.network, self.engine_name)

    def __enter__(self) -> "Query":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if kind is ZeroProbabilityError:
            above = self.engine.factors.ancestors([finding.variable for finding in self.findings])
            is_drawn = self.is_averaged and any(map(self.source.table_sources.get, above))
            on_quantities = any(self.cutting and finding.node in self.cutting.grids for finding in self.findings)
            raise impossible_evidence(
                self.engine, self.findings, self.done, is_drawn=is_drawn, on_quantities=on_quantities
            ) from None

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
        return tuple(dict.fromkeys(map(self.variable, self.at_every_step(names))))

    def at_every_step(self, names: Iterable[Any]) -> list[Any]:
        """Return the names, with a node of the time slices standing for its copy at each step."""
        return self.timeline.at_every_step(names) if self.timeline else several(names)

    def why_no_belief(self, variable: int) -> str:
        """Return the reason that a node has no posterior in this query, or "" if it has one."""
        name = self.network.nodes[variable].name
        if variable in self.network.utilities:
            return f"{name} is a utility node, so it has no belief. Ask what to decide for its expected value."
        if variable not in self.undecided:
            return ""
        decision = self.network.nodes[self.undecided[variable]].name
        what = "is a decision" if decision == name else f"depends on the decision {decision}"
        advice = f"Give an option for {decision} as evidence, or ask what to decide."
        return f"{name} {what}, which is still to be made. {advice}"

    @property
    def deciding(self) -> bool:
        """Whether there is a utility to serve, and a decision still to make."""
        return bool(self.network.utilities and self.undecided)

    @property
    def premises(self) -> list[str]:
        """The interventions and the evidence, in words, after "the base case" if that is all that is answered."""
        base_case = [BASE_CASE] if self.is_base_case else []
        return [*base_case, *(f"do({finding})" for finding in self.done), *map(str, self.findings)]
