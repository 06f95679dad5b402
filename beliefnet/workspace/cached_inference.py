"""A draft network with its evidence and hypothesis, and the answers that the canvas shows, each computed once."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Literal, TypeVar, get_args

from beliefnet.analysis.complexity import check
from beliefnet.analysis.diagnosis.diagnosis import MOST_CAUSES, Diagnosis, diagnose
from beliefnet.analysis.diagnosis.information import DRAWS
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.explanation.default_hypothesis import natural_hypothesis
from beliefnet.analysis.explanation.explain import explain
from beliefnet.analysis.explanation.ledger import Ledger
from beliefnet.analysis.influence_diagrams.advice import Advice
from beliefnet.analysis.influence_diagrams.deciding import decide
from beliefnet.analysis.posteriors.beliefs import beliefs
from beliefnet.analysis.posteriors.far_tails import open_to_far_tails
from beliefnet.analysis.posteriors.marginals import Beliefs
from beliefnet.analysis.posteriors.underflow import settled_beliefs
from beliefnet.analysis.value_of_information.ranking import Ranking, value_of_information
from beliefnet.analysis.value_of_information.valued_candidate import Candidate
from beliefnet.inference.averaging import averaged
from beliefnet.inference.draws import USUAL_SAMPLING
from beliefnet.model.errors import BeliefNetError, EvidenceError, NetworkError, attempt
from beliefnet.model.graph import reachable
from beliefnet.model.intervention import intervened
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Decision
from beliefnet.model.number_ranges import is_number_range
from beliefnet.model.odds import BARELY_POSSIBLE, shares_of
from beliefnet.model.quantity import Quantity
from beliefnet.workspace.draft_network import DraftNetwork
from beliefnet.workspace.engine_cross_check import check_beliefs
from beliefnet.workspace.quantity_figures import say_figure
from beliefnet.workspace.uncut_query import UncutQuery

T = TypeVar("T")
Claim = tuple[str, tuple[str, ...]]  # a node is in any of some states
Answer = Literal["beliefs", "advice", "ledger", "ranking", "diagnosis", "next_tests"]
ANY_FAULT = ""  # as a hypothesis's state, which can never be blank: any of its node's fault states
QUICK_SECONDS = 1.0  # what is foreseen to take longer waits until it is asked for
MOST_NODES_WITHOUT_DIAGNOSIS = 20  # unless faults are marked
PGMPY_SECONDS, PGMPY_SECONDS_PER_NODE = 0.002, 0.00005  # for each query, of which it makes one for each node
UNMOVED = 1e-9
SOLVING_SECONDS = 0.002  # the overhead of solving one decision
WHAT_IFS_KEPT = 4
MOST_FINDINGS_EXPLAINED_OVER_TIME = 30
TOO_MANY_TO_EXPLAIN = f"Over time, the app explains a belief by up to {MOST_FINDINGS_EXPLAINED_OVER_TIME} findings."


def _pass_seconds(network: Network) -> float:
    """Estimate the time of one propagation, which takes in the draws of any parameter that tables share."""
    found = attempt(lambda: check(network))
    seconds = (check(network.in_plain_numbers) if isinstance(found, BeliefNetError) else found).seconds
    return math.inf if seconds is None else seconds


def _what_ifs(network: Network) -> Callable[[tuple[tuple[str, float], ...]], Network]:
    """Keep the last few, so that a click on a state reuses the engine's plans."""
    return lru_cache(WHAT_IFS_KEPT)(lambda values: network.at(dict(values)))


def _priors(network: Network) -> Callable[[tuple[tuple[str, str], ...], str], Beliefs | BeliefNetError]:
    """Keep the last few, so that a click does not cut the quantities for them again."""
    return lru_cache(WHAT_IFS_KEPT)(lambda taken, engine: attempt(lambda: beliefs(network, dict(taken), engine=engine)))


def settled_states(found: Beliefs) -> Mapping[str, Mapping[str, float]]:
    """Return `Beliefs.settled` without the quantities, whose many empty intervals would be slow to settle."""
    network = found.query.declared
    if not network.quantities:
        return found.settled()
    # An uncertain parameter may have been cut as a quantity too.
    plain = {name: found[name] for name in found if name in network and not isinstance(network[name], Quantity)}
    factors = found.query.engine.factors
    shares = [1.0] * len(factors.owners)
    for name, belief in plain.items():
        shares[factors.span(network.index[name])] = belief.values()
    settled = settled_beliefs(found.query, tuple(map(network.index.__getitem__, plain)), shares)
    for name in open_to_far_tails(found.query).intersection(plain):
        settled[network.index[name]] = shares_of(max(each, BARELY_POSSIBLE) for each in settled[network.index[name]])
    return {name: dict(zip(belief, settled[network.index[name]], strict=True)) for name, belief in plain.items()}


@dataclass(frozen=True, eq=False)
class CachedInference:
    """Answers are computed on first use. One that cannot be given is the error that says why."""

    draft: DraftNetwork
    evidence: Mapping[str, Any] = field(default_factory=dict)
    do: Mapping[str, Any] = field(default_factory=dict)
    chosen: tuple[str, str] | None = None  # the hypothesis, unless it is picked for the person
    engine: str = "compiled"
    held: Claim | None = None  # the hypothesis that was picked before, which stays for as long as it can
    earlier: Beliefs | None = None  # before the last change of evidence
    what_if: Mapping[str, float] = field(default_factory=dict)  # parameters held at values, outside the network

    def changed(self, **changes: Any) -> "CachedInference":
        """Return a changed copy, which remembers what this one showed. Reordering findings changes no belief."""
        new = replace(self, **changes)
        if new.draft is not self.draft:
            return replace(new, earlier=None)
        if (new.evidence, new.do, new.what_if) == (self.evidence, self.do, self.what_if):
            return replace(new, held=vars(self).get("claim", self.held)) if self.evidence else new
        earlier = self.beliefs if self.is_ready("beliefs") and isinstance(self.beliefs, Beliefs) else None
        return replace(new, earlier=earlier, held=self.claim if self.evidence and new.evidence else None)

    def without_earlier(self) -> "CachedInference":
        """Return a copy that keeps its answers, but not those from before the last change."""
        vars(new := copy.copy(self))["earlier"] = None
        return new

    @cached_property
    def assumed(self) -> Network:
        """The draft's network with the what-if values, on which every answer is computed."""
        network = self.draft.saved
        return network.derived(_what_ifs)(tuple(self.what_if.items())) if self.what_if else network

    def _unfinished(self) -> Network:
        return self.assumed if self.what_if and self.draft.drawn else self.draft.unfolded

    def _finished(self) -> Network:
        self.draft.finished()
        return self.assumed

    def say_what_if(self) -> str:
        return listing(f"{name} = {value:.12g}" for name, value in self.what_if.items()) if self.what_if else ""

    @cached_property
    def averaging_fault(self) -> BeliefNetError | None:
        """Why no answer can be averaged, as when some draws take a row outside [0, 1]."""
        if self.assumed.quantities:  # the beliefs say why
            return None
        found = attempt(lambda: averaged(self.assumed, USUAL_SAMPLING))
        return found if isinstance(found, BeliefNetError) else None

    @cached_property
    def query(self) -> Query:
        """For its findings and structure, which the canvas needs even while a faulty formula is being mended."""
        if (network := self._unfinished()).quantities:
            return UncutQuery(network, self.evidence, self.do)
        return Query(network.in_plain_numbers if self.averaging_fault else network, self.evidence, self.engine, self.do)

    def _ask(
        self, analysis: Callable[..., T], network: Callable[[], Network], *subject: Any, **options: Any
    ) -> T | BeliefNetError:
        return attempt(lambda: analysis(network(), *subject, self.evidence, do=self.do, engine=self.engine, **options))

    def network(self) -> Network:
        """Return the finished network, after any what-if values and interventions."""
        finished = self._finished()
        return intervened(finished, self.do) if self.do else finished

    @cached_property
    def unsure(self) -> frozenset[str]:
        """The nodes whose beliefs may depend on a table row that is still to fill."""
        if not self.draft.marks:
            return frozenset()
        network = self.draft.unfolded
        marked: Iterable[str] = self.draft.marks
        if folded := self.draft.folded:
            marked = [each for name in marked for each in folded.at_every_step(folded.split(name)[0])]
        below = reachable(map(network.index.__getitem__, marked), network.children)
        names = frozenset(network.nodes[variable].name for variable in below)
        return names if names.isdisjoint(self.evidence) else frozenset(network)

    def check(self) -> None:
        """Raise if the evidence cannot be entered, or cannot all be true, or a what-if value does not fit a table."""
        if self.what_if and isinstance(fault := attempt(lambda: self.assumed), BeliefNetError):
            raise NetworkError(f"That does not fit with {self.say_what_if()}. {fault}")
        if not (self.evidence or self.do):
            return
        if self.unsure.isdisjoint(finding.node for finding in self.query.findings) and isinstance(
            self.beliefs, EvidenceError
        ):
            raise self.beliefs

    @cached_property
    def beliefs(self) -> Beliefs | BeliefNetError:
        return self._ask(beliefs, self._unfinished)

    @cached_property
    def priors(self) -> Beliefs | BeliefNetError:
        network = self._unfinished()
        options = {name: given for name, given in self.evidence.items() if not isinstance(network[name], Chance)}
        if network.quantities:
            return network.derived(_priors)(tuple(options.items()), self.engine)
        return attempt(lambda: beliefs(network, options, engine=self.engine))

    @property
    def deciding(self) -> bool:
        """Whether there is an open decision, so that observations are valued in utility."""
        return self.query.deciding

    @cached_property
    def advice(self) -> Advice | BeliefNetError:
        return self._ask(decide, self._finished)

    @cached_property
    def option_worths(self) -> Mapping[str, Mapping[str, float]]:
        """For each open decision, the expected utility of committing to each option that is sure to be available."""
        if not isinstance(advice := self.advice, Advice) or advice.decision is None:
            return {}
        network, worths = self.draft.unfolded, {advice.decision: advice.options}
        for node in (network.nodes[decision] for decision in network.decisions):
            if isinstance(node, Decision) and node.name not in worths and node.name not in self.evidence:
                options = [option for option in node.states if option not in node.only_if]
                found = {o: replace(self, evidence={**self.evidence, node.name: o}).advice for o in options}
                worths[node.name] = {o: each.expected_utility for o, each in found.items() if isinstance(each, Advice)}
        return worths

    @property
    def diagnosing(self) -> bool:
        """Whether the diagnosis leads: where faults are marked, or the graph is too large to take in."""
        network = self.draft.drawn
        if not network or self.draft.marks or self.draft.folded:
            return False
        return bool(network.faults) or (len(network) > MOST_NODES_WITHOUT_DIAGNOSIS and not network.decisions)

    @cached_property
    def diagnosis(self) -> Diagnosis | BeliefNetError:
        """The faults, which do not wait for a slow ranking of the tests."""
        if self.is_ready("next_tests"):
            return self.next_tests
        return self._ask(diagnose, self._finished, candidates=())

    @cached_property
    def next_tests(self) -> Diagnosis | BeliefNetError:
        return self._ask(diagnose, self._finished)

    @cached_property
    def claim(self) -> Claim | None:
        """What the ledger is about: the hypothesis chosen, or else the one held, or else one picked now."""
        if not self.draft.drawn:
            return None
        network = self.draft.unfolded
        if self.chosen:
            node, state = self.chosen
            return node, tuple(network.faults.get(node) or network[node].states[:1]) if state == ANY_FAULT else (state,)
        if network.timeline:
            return self._latest_unknown()
        held = self.held if self.held and self._can_hold(*self.held) else None
        # A diagnosis follows its leading fault, but not on account of a finding that says nothing of the one held.
        if held and (not self.diagnosing or self.change_in(*held) == 0):
            return held
        return self._leading_fault() or held or self._most_risen()

    def _latest_unknown(self) -> Claim | None:
        """Return the first node of the time slices that has a belief and no finding, at its last such step."""
        network = self.draft.unfolded
        assert network.timeline
        for name in network.timeline.names:
            for variable in reversed(network.timeline.variables(name)):
                if variable not in self.query.undecided and self._can_hold(network.index.names[variable], ()):
                    return network.index.names[variable], (network.state_index[variable].foremost,)
        return None

    def _can_hold(self, node: str, states: tuple[str, ...]) -> bool:
        network = self.draft.unfolded
        is_open = node in network and node not in self.evidence and node not in self.do
        if is_open and isinstance(network[node], Quantity) and all(map(is_number_range, states)):
            return True
        return is_open and isinstance(network[node], Chance) and set(states) <= set(network[node].states)

    def usual_bound(self, node: str) -> str:
        """Return a hypothesis about a quantity: that it is above its prior median, in round figures."""
        for found in (self.priors, self.beliefs):
            if isinstance(found, Beliefs) and node in found:
                belief: Any = found[node]
                return f"> {say_figure(belief.quantile(0.5), belief).replace(',', '')}"
        return "> 0"

    def change_in(self, node: str, states: tuple[str, ...]) -> float | None:
        """Return what the last change of evidence did to the belief in some states, if that is known."""
        if self.earlier is None or not self.is_ready("beliefs") or not isinstance(now := self.beliefs, Beliefs):
            return None
        if node not in now or node not in self.earlier:
            return None
        if not all(state in each[node] for each in (self.earlier, now) for state in states):  # a bound on a quantity
            return None
        before, after = (sum(each[node][state] for state in states) for each in (self.earlier, now))
        return 0.0 if math.isclose(before, after, rel_tol=UNMOVED) else after - before

    @property
    def hypothesis(self) -> tuple[str, str] | None:
        """The claim with only its first state, for analyses that take one."""
        return self.claim and (self.claim[0], self.claim[1][0])

    def _leading_fault(self) -> Claim | None:
        if not (self.diagnosing and self.is_ready("diagnosis") and isinstance(found := self.diagnosis, Diagnosis)):
            return None
        unseen = [fault for fault in found.faults if fault.node not in self.evidence and fault.node in self.assumed]
        leader = max(unseen, key=lambda fault: fault.belief - (0 if found.marked else fault.prior), default=None)
        return (leader.node, leader.states) if leader else None

    def _most_risen(self) -> Claim | None:
        """Return the cause that the findings have raised most or, if none, what the network is usually asked."""
        network, known = self.draft.unfolded, {*self.evidence, *self.do}
        usual = natural_hypothesis(network, {network.index[name] for name in known}) or natural_hypothesis(network)
        rises: dict[tuple[str, str], tuple[bool, float]] = {}
        if self.evidence and not self.draft.marks and self.is_ready("beliefs"):
            now, before = self.beliefs, self.priors
            if isinstance(now, Beliefs) and isinstance(before, Beliefs):
                rises = {
                    (name, state): (bool(network.children[network.index[name]]), round(share - prior, 12))
                    for name in before
                    if name not in known and name in network and not isinstance(network[name], Quantity)
                    for (state, share), prior in zip(now[name].items(), before[name].values(), strict=True)
                    if share - prior > UNMOVED
                }
        if not (picked := max(rises, key=rises.__getitem__, default=usual)):
            return None
        if isinstance(network[picked[0]], Quantity):
            return picked[0], (self.usual_bound(picked[0]),)
        states = network.state_index[network.index[picked[0]]]
        return picked[0], (states.foremost if len(states) == 2 else picked[1],)

    @property
    def can_explain(self) -> bool:
        return not self.draft.folded or len(self.evidence) <= MOST_FINDINGS_EXPLAINED_OVER_TIME

    @cached_property
    def ledger(self) -> Ledger | BeliefNetError:
        node, states = self.claim or ("", ())
        return self._ask(explain, self._finished, node, states[0] if len(states) == 1 else states, progress=False)

    @cached_property
    def second_opinion(self) -> str:
        """How the other engine's beliefs compare with those shown."""
        if not isinstance(shown := self.beliefs, Beliefs):
            return str(shown)
        engine = "compiled" if self.engine == "pgmpy" else "pgmpy"
        if self._unfinished().quantities:
            other = attempt(lambda: Query(self._unfinished(), self.evidence, engine, self.do))
        else:
            other = attempt(lambda: replace(self, engine=engine).query)
        names = [name for name in shown if name not in self.unsure]
        return str(other) if isinstance(other, BeliefNetError) else check_beliefs(shown, other, names)

    @cached_property
    def ranking(self) -> Ranking | BeliefNetError:
        target = None if self.deciding or not self.hypothesis else self.hypothesis[0]
        return self._ask(value_of_information, self._finished, target=target)

    @property
    def uncertain_parameters(self) -> list[str]:
        """Those that have a distribution or follow from one that has, and are not held at a value."""
        return [name for name in self.assumed.parameters if self.assumed.parameters.sources[name]]

    @cached_property
    def parameter_values(self) -> dict[str, Candidate] | BeliefNetError:
        """Each uncertain parameter's EVPPI. It takes a simulation, so no panel reads it unasked."""
        ranking = self._ask(value_of_information, self._finished, candidates=self.uncertain_parameters, progress=False)
        return attempt(lambda: dict(ranking)) if isinstance(ranking, Ranking) else ranking

    def is_ready(self, answer: Answer) -> bool:
        """Say whether the named answer is at hand, or is foreseen to be quick."""
        if answer in vars(self):
            return True
        network = self.draft.unfolded
        if not network.quantities:
            seconds = network.derived(_pass_seconds)
        elif answer == "beliefs" or not isinstance(self.beliefs, Beliefs):
            return True  # the cost is not known until they are cut
        else:
            network = self.beliefs.query.network
            seconds = network.derived(_pass_seconds)
        if self.engine == "pgmpy":
            seconds = len(network) * (seconds + PGMPY_SECONDS + PGMPY_SECONDS_PER_NODE * len(network))
        if answer == "beliefs":
            return seconds < QUICK_SECONDS
        if answer == "advice" or (answer == "ranking" and self.deciding):
            known = {*network.decisions, *(seen for each in network.decisions for seen in network.parents[each])}
            queries = math.prod(len(network.nodes[variable].states) for variable in known)
            solves = len(network) if len(network.decisions) > 1 else 4
            return solves * (seconds * min(queries, 1e12) + SOLVING_SECONDS * len(network.decisions)) < QUICK_SECONDS
        if answer == "diagnosis":
            return seconds * 6 * (sum(map(len, network.faults.values())) or MOST_CAUSES) < QUICK_SECONDS
        if answer == "next_tests":  # a pass for each joint state of the faults, or for each draw of them
            joint_states = math.prod(len(network[name].states) for name in network.faults)
            passes = min(joint_states, DRAWS) if network.faults else 2**MOST_CAUSES
            return self.is_ready("diagnosis") and seconds * passes < QUICK_SECONDS
        states = len(network[self.hypothesis[0]].states) if self.hypothesis else 1
        return seconds * states * (2 * len(self.evidence) + 1 if answer == "ledger" else 1) < QUICK_SECONDS

    def work_out(self) -> None:
        """Find every answer now, however slow. Over time that is the beliefs, and a chosen hypothesis's ledger."""
        if self.draft.folded:
            _ = self.beliefs, self.chosen and self.can_explain and self.ledger
            return
        for answer in get_args(Answer):
            if answer not in ("diagnosis", "next_tests") or self.diagnosing:
                getattr(self, answer)
