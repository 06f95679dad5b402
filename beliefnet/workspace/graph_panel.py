"""The graph that the canvas draws: nodes with their beliefs, and arcs marked by whether a trail is active on them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from beliefnet.analysis.d_separation import ActiveTrails
from beliefnet.analysis.influence_diagrams.advice import Advice
from beliefnet.analysis.posteriors.marginals import Beliefs
from beliefnet.analysis.posteriors.quantities import beliefs_of_quantities
from beliefnet.analysis.value_of_information.ranking import Ranking
from beliefnet.analysis.value_of_information.valued_candidate import Candidate
from beliefnet.model.errors import BeliefNetError
from beliefnet.model.findings import Finding
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Decision, Node, Utility
from beliefnet.model.odds import say_percent, share_of
from beliefnet.model.quantity import Quantity
from beliefnet.present import node_layout
from beliefnet.present.document import say_number
from beliefnet.present.node_layout import MOST_STATES_DRAWN
from beliefnet.workspace import quantity_figures
from beliefnet.workspace.cached_inference import CachedInference, settled_states
from beliefnet.workspace.graph_data import ArcStyle, Graph, GraphNode, Mark, Role, Row
from beliefnet.workspace.work import Work

LEAST_CHANGE = 0.01  # in a belief, for the graph to show that it moved
EVIDENCE_WORDS = {
    "state": "observed",
    "ruled_out": "states ruled out",
    "likelihood": "likelihood",
    "belief": "belief set",
    "number": "observed",
}


def one_decimal(share: float) -> str:
    """Write a percentage for a column of them. What only rounds to certainty is marked so.

    >>> one_decimal(0.1), one_decimal(1e-6), one_decimal(0)
    ('10.0%', '≈0.0%', '0.0%')
    """
    figure = f"{100 * share:.1f}"
    is_rounded_to_certainty = figure in ("0.0", "100.0") and share not in (0, 1)
    return f"≈{figure}%" if is_rounded_to_certainty else f"{figure}%"


def ranked_tests(work: Work) -> list[Candidate]:
    """Return the tests, best first, if their ranking is at hand."""
    inference = work.inference
    if not (inference.is_ready("ranking") and isinstance(inference.ranking, Ranking)):
        return []
    return [test for test in inference.ranking.tests if test.name in work.draft.unfolded]  # and not a parameter


def merit(candidate: Candidate) -> float:
    """Return a test's value of information or, with nothing to decide, its mutual information in bits."""
    return (candidate.bits if candidate.value is None else candidate.value) or 0.0


def say_merit(candidate: Candidate) -> str:
    if candidate.value is None and merit(candidate) < 0.001:
        return "under 0.001 bits"
    return (
        f"{say_number(candidate.bits, 2)} bits"
        if candidate.value is None
        else f"worth {say_number(candidate.value, 3)}"
    )


def graph(work: Work, *, concealed: bool, ranked: bool, withheld: Collection[str] = ()) -> Graph:
    """With `concealed`, only the structure and the findings show. Nodes that are `withheld` have no figures."""
    if not (network := work.draft.drawn):
        return {"nodes": [], "arcs": []}
    around = work.view.around
    shown = node_layout.neighbourhood(network, network.index[around]) if around else range(len(network))
    places = node_layout.arranged(work.draft.outline, shown) if around else work.places
    builder = GraphBuilder(work, concealed, ranked, withheld)
    numbers = {variable: number for number, variable in enumerate(shown)}
    nodes = []
    for variable in shown:
        node = network.nodes[variable]
        beyond = sum(other not in numbers for other in (*network.parents[variable], *network.children[variable]))
        nodes.append(builder.node(variable, node, places[node.name], beyond))
    arcs = [
        (numbers[parent], numbers[child], builder.arc(parent, child))
        for child in shown
        for parent in network.parents[child]
        if parent in numbers
    ]
    return {"nodes": nodes, "arcs": arcs}


def _boxes(network: Network) -> list[node_layout.Box]:
    return list(map(node_layout.box_of, network.nodes))


def _by_node(found: Beliefs | BeliefNetError | None) -> Mapping[str, Mapping[str, float]]:
    return settled_states(found) if isinstance(found, Beliefs) else {}


def _of_quantities(network: Network, *found: object) -> dict[str, Any]:
    """Return each quantity's belief, from the last of these answers that has it."""
    names = [network.nodes[variable].name for variable in network.quantities]
    return {name: each[name] for each in found if isinstance(each, Beliefs) for name in names if name in each}


class GraphBuilder:
    """Describes each node and arc, from the answers that are ready."""

    def __init__(self, work: Work, concealed: bool, ranked: bool, withheld: Collection[str] = ()) -> None:
        self.work, self.network, self.withheld = work, work.draft.unfolded, withheld
        inference = self.inference = work.inference
        ready = not concealed and inference.is_ready("beliefs")
        self.beliefs, self.priors = (
            _by_node(getattr(inference, key) if ready else None) for key in ("beliefs", "priors")
        )
        self.earlier = _by_node(inference.earlier if ready and not work.view.building else None)
        self.findings = {finding.node: finding for finding in self.network.findings(inference.evidence)}
        advises = ready and self.network.utilities and all(self.network[name].kind == "chance" for name in withheld)
        advice = inference.advice if advises and inference.is_ready("advice") else None
        self.advice = advice if isinstance(advice, Advice) else None
        planned = _planned(self.advice)
        self.planned = _by_node(planned)
        self.numbers = _of_quantities(self.network, planned, ready and inference.beliefs)
        self.prior_numbers = _of_quantities(self.network, ready and inference.priors)
        self.earlier_numbers = _of_quantities(self.network, ready and not work.view.building and inference.earlier)
        self.hypothesis = None if concealed or work.view.building or work.draft.marks else inference.hypothesis
        ranked = ranked and (
            not inference.diagnosing or inference.deciding
        )  # a diagnosis ranks tests about all the faults
        self.candidates = {each.name: each for each in ranked_tests(work)} if self.hypothesis and ranked else {}
        self.most = max(map(merit, self.candidates.values()), default=0) or 1
        self.open: set[tuple[int, int]] = set()
        self.connected = self.connectable = set(range(len(self.network)))
        if self.hypothesis and self.hypothesis[0] not in (*inference.evidence, *inference.do):
            self._find_active_trails(inference, self.network.index[self.hypothesis[0]])

    def _find_active_trails(self, inference: CachedInference, target: int) -> None:
        done = [self.network.index[name] for name in inference.do]
        # Once cut, the network also has the uncertain parameters that quantities share.
        found = inference.beliefs if self.network.quantities else None
        query = found.query if isinstance(found, Beliefs) else inference.query
        trails = ActiveTrails(query.network, query.findings, known=done)
        self.open = trails.open_arcs(target)
        for part in filter(set(query.network.parts_of_formulas).__contains__, query.network.order):
            into = [parent for parent, child in self.open if child == part]  # these arcs are drawn to its owner
            self.open |= {(parent, child) for parent in into for child in query.network.children[part]}
        self.connected, self.connectable = trails.connected([target]), trails.connectable([target])

    def arc(self, parent: int, child: int) -> ArcStyle:
        node = self.network.nodes[child]
        if node.name in self.inference.do:
            return "cut"
        if isinstance(node, Decision):
            return "informs"
        if not self.hypothesis or isinstance(node, Utility) or parent in self.network.decisions:
            return "plain"
        return "open" if (parent, child) in self.open else "closed"

    def node(self, variable: int, node: Node, at: node_layout.Point, beyond: int) -> GraphNode:
        role, remark = self._role(variable, node)
        candidate, changes = self.candidates.get(node.name), {} if isinstance(node, Quantity) else self._changes(node)
        data: GraphNode = {
            "name": node.name,
            "label": node.label,
            "kind": node.kind,
            "at": at,
            "box": self._box(variable),
            "beyond": beyond,
            "role": role,
            "remark": remark,
            "shade": round(merit(candidate) / self.most, 2) if candidate and role == "candidate" else 0,
            "rows": [],
        }
        if node.name in self.network.faults:
            data["fault"] = True
        if isinstance(node, Quantity):
            return self._with_numbers(data, node)
        data["rows"] = self._rows(node, changes)
        self._add_gist(data, node, changes)
        if node.values and isinstance(node, Chance):
            data["takesNumbers"] = True
        if len(node.states) > MOST_STATES_DRAWN:
            data["states"] = node.states
        return data

    def _with_numbers(self, data: GraphNode, node: Quantity) -> GraphNode:
        name, finding = node.name, self.findings.get(node.name)
        belief = None if name in self.inference.unsure or name in self.withheld else self.numbers.get(name)
        prior, earlier = self.prior_numbers.get(name), self.earlier_numbers.get(name)
        data["unit"] = node.unit
        if isinstance(known := self.inference.do.get(name, finding and finding.typed), float):
            figure = quantity_figures.with_unit(say_number(known, 15), node.unit)
            data["rows"], data["gist"] = [{"text": "is", "figure": figure, "mark": "seen"}], (f"= {figure}", "")
            data["histogram"] = quantity_figures.histogram(prior, reading=known) if belief and prior else None
            return data
        if finding and finding.kind in ("number", "state"):
            data["remark"] = data["remark"].replace("observed", finding.text.removeprefix(f"{name} ").lstrip("= "))
        if not belief:
            data["rows"] = [{"text": "mean", "figure": "?"}, {"text": "90%", "figure": "?"}]
            return data
        mean: Row = {"text": "mean", "figure": quantity_figures.say_mean(belief)}
        if prior:
            mean |= {"exact": mean["figure"], "was": quantity_figures.say_mean(prior)}
        if earlier and abs(change := quantity_figures.shift(earlier, belief)) >= LEAST_CHANGE:
            mean |= {"moved": 1 if change > 0 else -1, "earlier": quantity_figures.say_mean(earlier)}
            data["change"] = round(change, 3)
        data["rows"] = [mean, {"text": "90%", "figure": quantity_figures.say_interval(belief)}]
        data["gist"], data["histogram"] = ("mean", mean["figure"]), quantity_figures.histogram(belief, prior)
        return data

    def _box(self, variable: int) -> node_layout.Box:
        return (self.work.draft.outline if self.network.quantities else self.network).derived(_boxes)[variable]

    def _belief(self, name: str) -> Mapping[str, float]:
        is_hidden = name in self.inference.unsure or name in self.withheld
        return {} if is_hidden else self.beliefs.get(name) or self.planned.get(name, {})

    def _known_state(self, node: Node) -> str | None:
        finding = self.findings.get(node.name)
        return node.states[finding.state] if finding and finding.state is not None else self.inference.do.get(node.name)

    def _changes(self, node: Node) -> Mapping[str, float]:
        """Return how far the last change of evidence moved each state, unless the node's state is known."""
        now, earlier = self.beliefs.get(node.name), self.earlier.get(node.name)
        if not now or not earlier or not self._belief(node.name) or self._known_state(node):
            return {}
        return {state: now[state] - share for state, share in earlier.items()}

    def _add_gist(self, data: GraphNode, node: Node, changes: Mapping[str, float]) -> None:
        if known := self._known_state(node):
            data["gist"] = f"= {known}", ""
        elif belief := self._belief(node.name):
            states = self._leading_states(node, belief, changes)
            rest = sum(share for state, share in belief.items() if state not in states)
            data["gist"] = listing(states, "or"), say_percent(share_of(sum(belief[state] for state in states), rest))
            if abs(change := sum(changes.get(state, 0) for state in states)) >= LEAST_CHANGE:
                data["change"] = round(change, 3)

    def _leading_states(self, node: Node, belief: Mapping[str, float], changes: Mapping[str, float]) -> Sequence[str]:
        """Return the hypothesis's or the fault's states, or else the one that just moved most, or the likeliest."""
        if self.hypothesis and (claim := self.inference.claim) and claim[0] == node.name:
            return claim[1]
        if faults := self.network.faults.get(node.name):
            return faults
        if max(map(abs, changes.values()), default=0) < LEAST_CHANGE:
            return [max(belief, key=belief.__getitem__)]
        if len(belief) == 2:
            return [self.network.state_index[self.network.index[node.name]].foremost]
        return [max(changes, key=lambda state: abs(changes[state]))]

    def _role(self, variable: int, node: Node) -> tuple[Role, str]:
        """Return how a node is drawn, and the same in words."""
        name, finding, candidate = node.name, self.findings.get(node.name), self.candidates.get(node.name)
        tasks = self.work.draft.tasks
        if name in self.work.draft.marks:
            what = "formula" if isinstance(node, Quantity) and node.formula else "rows"
            return "unfilled", f"{what} to {'fill' if name in tasks.get('fill', ()) else 'check'}"
        if name in self.inference.do:
            return "found", "set by you (do)"
        if watched := self._depends_on(node):
            return "", f"best depends on {listing(watched)}"
        if isinstance(node, Decision | Utility):
            return ("found", "chosen") if finding else ("", node.kind)
        if finding:
            idle = variable not in self.connected
            why = ", screened off" if variable in self.connectable else ", independent"
            return "found", EVIDENCE_WORDS[finding.kind] + (why if idle else "")
        if name in self.inference.unsure:
            return "", f"waits for rows to {next(iter(tasks))}" if len(tasks) == 1 else "waits for other rows"
        if self.hypothesis and name == self.hypothesis[0]:
            return "hypothesis", f"hypothesis, {say_merit(candidate)}" if candidate else "hypothesis"
        if candidate and merit(candidate):
            return "candidate", say_merit(candidate)
        if (name in self.planned or name in self.numbers) and variable in self.inference.query.undecided:
            return "", "if you choose well"
        if variable not in self.connected:
            return "idle", "screened off" if variable in self.connectable else "independent"
        return "", "worth nothing" if candidate else ""

    def _depends_on(self, node: Node) -> tuple[str, ...]:
        """Return what a decision's best option turns on. If anything, always taking one option falls short."""
        policy = self.advice.policies.get(node.name) if self.advice else None
        return policy.depends_on if policy else ()

    def _rows(self, node: Node, changes: Mapping[str, float]) -> list[Row]:
        finding, done = self.findings.get(node.name), self.inference.do.get(node.name)
        if isinstance(node, Utility):
            return [{"text": "expected", "figure": say_number(self.advice.parts[node.name]) if self.advice else "?"}]
        rows: list[Row] = [
            {"state": state, "mark": "seen" if state == done else _mark(finding, place)}
            for place, state in enumerate(node.states)
        ]
        if isinstance(node, Chance):
            return self._with_beliefs(node, rows, changes)
        worths = self.inference.option_worths.get(node.name, {}) if self.advice else {}
        policy = self.advice.policies.get(node.name) if self.advice else None
        best = policy.instructions[0].choose if policy else None  # the figures may be too near to tell
        for row in rows:
            worth = worths.get(row["state"])
            aside = ""
            if worth is not None and self._depends_on(node):
                aside = "always"
            elif worth is not None and row["state"] == best:
                aside = "best"
            elif worth is None and row["state"] in node.only_if:
                aside = "only if"
            row |= {"figure": say_number(worth), "aside": aside}
        return _shortened(rows, {state: worth - min(worths.values()) for state, worth in worths.items()})

    def _with_beliefs(self, node: Chance, rows: list[Row], changes: Mapping[str, float]) -> list[Row]:
        belief = self._belief(node.name)
        prior = self.priors.get(node.name, {}) if belief else {}
        for row in rows:
            row["figure"] = one_decimal(belief[row["state"]]) if belief else "?"
            if belief:
                row |= {"share": round(belief[row["state"]], 3), "exact": say_percent(belief[row["state"]])}
            if prior:
                row |= {"prior": round(prior[row["state"]], 3), "was": say_percent(prior[row["state"]])}
            if abs(change := changes.get(row["state"], 0)) >= LEAST_CHANGE:
                row |= {"moved": 1 if change > 0 else -1, "earlier": say_percent(self.earlier[node.name][row["state"]])}
        if len(shown := _shortened(rows, belief)) < len(rows) and belief:
            drawn = {row["state"] for row in shown[:-1]}
            hidden = sum(share for state, share in belief.items() if state not in drawn)
            rest = share_of(hidden, sum(belief[state] for state in drawn))
            shown[-1] |= {"figure": one_decimal(rest), "share": round(rest, 3)}
        return shown


def _planned(advice: Advice | None) -> Beliefs | None:
    """Return the beliefs that follow if the best strategy is followed."""
    try:
        if not (advice and advice.decision):
            return None
        query = advice.beliefs.query
        return beliefs_of_quantities(query, query.variables(None)) if query.cutting else advice.beliefs
    except BeliefNetError:
        return None


def _mark(finding: Finding | None, state: int) -> Mark:
    if finding is None:
        return ""
    if finding.state == state:
        return "seen"
    return "out" if finding.kind == "ruled_out" and not finding.weights[state] else ""


def _shortened(rows: list[Row], weights: Mapping[str, float]) -> list[Row]:
    """Of very many states, keep the one seen and those with the largest weights, and add a row for the rest."""
    if len(rows) <= MOST_STATES_DRAWN + 1:
        return rows
    ranked = sorted(rows, key=lambda row: (row["mark"] != "seen", -weights.get(row["state"], 0)))
    kept = {row["state"] for row in ranked[:MOST_STATES_DRAWN]}
    return [*(row for row in rows if row["state"] in kept), {"text": f"{len(rows) - len(kept)} more", "figure": ""}]
