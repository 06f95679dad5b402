"""Questions about how likely something is."""

import math
from functools import cached_property
from typing import Any

from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.explanation.explain import explain
from beliefnet.analysis.explanation.ledger import Ledger, Step
from beliefnet.analysis.posteriors.beliefs import beliefs
from beliefnet.analysis.posteriors.joint import joint
from beliefnet.inference.engine import supposing
from beliefnet.model.errors import EvidenceError
from beliefnet.model.findings import Evidence, Finding, RuledOut
from beliefnet.model.graph import reachable
from beliefnet.model.network import Network
from beliefnet.model.odds import probability_from_log_odds, say_odds, say_percent, share_of, uncertain
from beliefnet.present.document import Document, Item, Table
from beliefnet.present.ledger_sentences import say_chance, say_frequency
from beliefnet.present.ledger_summary import statement_of
from beliefnet.present.node_phrases import Statement, state_statement, title_of
from beliefnet.workshop.questions import ProbabilityQuestion, Slip

MOST_TERMS = 8


def _said(network: Network, node: str, state: str) -> Statement:
    return state_statement(network[node], [state])


def _by_causes(network: Network, node: str, state: str, evidence: Evidence, supposed: str = "") -> str:
    """Spell out the chance of a state as a sum over its parents' states. Nothing below it may be observed.

    `supposed` is a node of the evidence whose state the reader has just been told.
    """
    column = network.table(node)[..., network[node].states.index(state)]
    chances, parents = joint(network, network[node].parents, evidence).settled(), network[node].parents
    cases = [
        (states, chance, row)
        for (states, chance), row in zip(chances.items(), column.ravel().tolist(), strict=True)
        if chance
    ]
    # A term's chance is given the parents that are settled, so naming them would make it read as a joint chance.
    named = [place for place in range(len(parents)) if len({states[place] for states, *_ in cases}) > 1]
    named = named or [place for place, parent in enumerate(parents) if parent != supposed]
    terms = [
        (" and ".join(_said(network, parents[place], states[place]).text for place in named), chance, row)
        for states, chance, row in cases
    ]
    happens, fails = sum(p * row for _, p, row in terms), sum(p * (1 - row) for _, p, row in terms)
    subject, total = _said(network, node, state).after("chance"), say_percent(share_of(happens, fails))
    if len(terms) == 1:
        return f"Given that {terms[0][0]}, the {subject} is {total}."
    parts = " + ".join(
        f"{say_percent(chance)} ({case}) × {say_percent(row)}" for case, chance, row in terms[:MOST_TERMS]
    )
    return f"The {subject} is {parts}{' + …' if len(terms) > MOST_TERMS else ''} = {total}."


def _chance_of(network: Network, finding: Finding, known: Evidence, node: str, side: Any) -> float:
    """Return a finding's chance, given some evidence and one side of a hypothesis, or NaN if that side cannot be."""
    try:
        with Query(network, known, "compiled") as query:
            (supposed,) = network.findings({node: side})
            findings = supposing(query.findings, supposed.variable, supposed.weights)
            shares = query.engine.joint(findings, (finding.variable,)).probabilities
    except EvidenceError:
        return math.nan
    return share_of(float(shares @ finding.weights), float(shares @ (1 - finding.weights)))


def _other_causes(step: Step) -> tuple[str, ...]:
    """Return the findings, this one or earlier ones, that speak of another cause of what was seen."""
    if step.node in step.opened_by:
        return step.because_of
    return (step.node,) if step.rival or not step.log_ratio_alone else ()


def _say_if_possible(chance: float) -> str:
    return "" if math.isnan(chance) else say_percent(chance)


class Belief(ProbabilityQuestion):
    keyword = "belief"

    @cached_property
    def _ledger(self) -> Ledger:
        return explain(self.network, self.node, self.state, self.given, do=self.do)

    @property
    def answer(self) -> float:
        ledger = self._ledger
        return uncertain(ledger.posterior) if math.isfinite(ledger.log_posterior_odds) else ledger.posterior

    def working(self) -> Document:
        ledger, network = self._ledger, self.network
        done = [
            f"Setting {title_of(network[node])} cuts the arcs into it, so it is no evidence about its causes."
            for node in self.do
        ]
        claim = _said(network, self.node, self.state)
        odds, belief = say_odds(ledger.log_posterior_odds), say_chance(ledger.log_posterior_odds)
        result = f"{odds}, which is {belief}, or {say_frequency(ledger.log_posterior_odds)}"
        world, variable = self._intervened, self.network.index[self.node]
        below = reachable([variable], world.children)
        if world.parents[variable] and below.isdisjoint(map(world.index.__getitem__, self.given)):
            steps = (Item("•", step.sentence) for step in ledger.steps if step.effect != "direct")
            causes = f"Go through its causes. {_by_causes(world, self.node, self.state, self.given)}"
            return [*done, *self._news_of_cause(), causes, *steps]
        if not ledger.steps:
            return [*done, f"Nothing is observed, so {claim.quoted} keeps its prior odds of {result}."]
        product = " × ".join(map(say_odds, [ledger.log_prior_odds, *(step.log_ratio for step in ledger.steps)]))
        rows = [
            [
                statement_of(step).heading,
                *map(_say_if_possible, chances),
                *map(say_odds, (step.log_ratio, step.log_ratio_alone)),
            ]
            for step, chances in zip(ledger.steps, self._chances, strict=True)
        ]
        naive = belief if math.isnan(ledger.log_naive_odds) else say_chance(ledger.log_naive_odds)
        finding = "Chance of the finding" if len(rows) == 1 else "Chance of each, given those above"
        width = 4 + any(row[3] != row[4] for row in rows)
        headings = [finding, f"If {claim.text}", "If not", "Ratio", "Alone"][:width]
        return [
            *done,
            Table(headings, "<>>>>"[:width], [row[:width] for row in rows]),
            *self._last_row(),
            f"Prior odds times ratios: {product} = {result}.",
            *(Item("•", step.sentence) for step in ledger.steps),
            *([f"Multiplying what each says alone would give {naive}."] if width > 4 and naive != belief else []),
        ]

    def _news_of_cause(self) -> Document:
        """Show how findings changed the belief in the one cause, where that is not a figure in its table."""
        world = self._intervened
        cause, *others = (world[name] for name in world[self.node].parents)
        below = reachable([world.index[cause.name]], world.children)
        if others or cause.name in self.given or below.isdisjoint(map(world.index.__getitem__, self.given)):
            return []
        if cause.kind != "chance" or len(cause.states) != 2:
            return []
        steps = explain(world, cause.name, cause.states[0], self.given).steps
        belief = _said(world, cause.name, cause.states[0]).after("belief")
        return [" ".join([f"First find the {belief}.", *(step.sentence for step in steps)])]

    def _last_row(self) -> Document:
        """Show where the last finding's chances come from, if they are not simply two rows of its table."""
        *_, last = (step.node for step in self._ledger.steps)
        node, earlier = self._intervened[last], {name: given for name, given in self.given.items() if name != last}
        sides = self._intervened[self.node].states
        is_plain = isinstance(self.given[last], str) and len(sides) == 2 and 0 < self._ledger.steps[-1].belief < 1
        below = reachable([self._intervened.index[last]], self._intervened.children)
        if (
            not is_plain
            or set(node.parents) <= {self.node}
            or any(self._intervened.index[name] in below for name in (self.node, *earlier))
        ):
            return []
        return [
            Item(
                f"If {_said(self.network, self.node, side).text}:",
                _by_causes(self._intervened, last, self.given[last], {**earlier, self.node: side}, self.node),
            )
            for side in sides
        ]

    @cached_property
    def _chances(self) -> list[tuple[float, float]]:
        """Each finding's chance if the hypothesis is true and if it is not, given the findings before it."""
        network, known, chances = self._intervened, dict(self._options), []
        sides = (self.state, RuledOut(self.state))
        for step in self._ledger.steps:
            (finding,) = network.findings({step.node: self.given[step.node]})
            if_true, if_not = (_chance_of(network, finding, known, self.node, side) for side in sides)
            chances.append((if_true, if_not))
            known[step.node] = self.given[step.node]
        return chances

    @cached_property
    def slips(self) -> list[Slip]:
        ledger, found = self._ledger, dict[str, float]()
        prior, effects = ledger.log_prior_odds, [step.effect for step in ledger.steps]
        for effect, name in (("explains_away", "explaining away missed"), ("reinforces", "reinforcement missed")):
            if causes := {node for step in ledger.steps if step.effect == effect for node in _other_causes(step)}:
                last = ledger.steps[-1]
                is_rival_first = effect == last.effect == "explains_away" and last.node not in causes
                found["known rival ignored" if is_rival_first else name] = self._seen(
                    {node: given for node, given in self.given.items() if node not in causes}, self.do
                )
        are_independent = math.isclose(ledger.log_naive_odds, ledger.log_posterior_odds, abs_tol=1e-9)
        if len(effects) > 1 and not found and not are_independent:
            found["dependent findings multiplied"] = probability_from_log_odds(ledger.log_naive_odds)
        if self.do:
            found["doing taken for seeing"] = self._seen({**self.given, **self.do})
        if effects and 0 < ledger.prior < 1:
            found["conditional reversed"] = round(math.prod(if_true for if_true, _ in self._chances), 15)
            found["prior ignored"] = probability_from_log_odds(ledger.log_posterior_odds - prior)
            found["evidence ignored"] = ledger.prior
        if 0.2 < ledger.posterior_odds < 1:
            found["odds taken for a probability"] = ledger.posterior_odds
        return [Slip(*each) for each in {**found, "sides swapped": 1 - self.answer}.items() if not math.isnan(each[1])]

    @property
    def _options(self) -> Evidence:
        network = self.network
        return {node: given for node, given in self.given.items() if network.index[node] in network.decisions}

    def _seen(self, evidence: Evidence, do: Evidence | None = None) -> float:
        return beliefs(self.network, evidence, nodes=[self.node], do=do).settled()[self.node][self.state]


class Pool(Belief):
    """Each finding is one expert's report."""

    keyword = "pool"

    @cached_property
    def _opinions(self) -> dict[str, float]:
        return {node: self._seen({node: given}) for node, given in self.given.items()}

    @cached_property
    def slips(self) -> list[Slip]:
        if any(step.effect != "direct" for step in self._ledger.steps):
            return super().slips  # the slip's advice is to multiply, which is wrong where experts share evidence
        opinions = self._opinions.values()
        return [Slip("opinions averaged", sum(opinions) / max(1, len(opinions))), *super().slips]

    def working(self) -> Document:
        from beliefnet.judgement.pooling import pool

        ways = {
            "The average of their probabilities": pool(self._opinions),
            "The average of their log odds": pool(self._opinions, method="log"),
            "Their ratios multiplied, as if independent": pool(self._opinions, method="odds", prior=self._ledger.prior),
        }
        rows = [
            [f"{title_of(self.network[name])} alone", say_percent(opinion)] for name, opinion in self._opinions.items()
        ]
        rows += [[way, say_percent(pooled["yes"])] for way, pooled in ways.items()]
        return [Table(["Opinion", "Belief"], "<>", rows), *super().working()]
