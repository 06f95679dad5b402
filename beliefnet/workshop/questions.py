"""The kinds of question. Each works out its answer, shows the working, and knows where the usual slips lead."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from beliefnet.analysis.assignments import joint
from beliefnet.analysis.beliefs import beliefs
from beliefnet.analysis.decisions import Advice, decide
from beliefnet.analysis.ledger import Ledger, explain
from beliefnet.analysis.testing.thresholds import Thresholds, thresholds
from beliefnet.analysis.testing.together import value_together
from beliefnet.analysis.value import value_of_information
from beliefnet.model.errors import QuestionError
from beliefnet.model.findings import Evidence
from beliefnet.model.intervention import intervene
from beliefnet.model.names import Names, listing
from beliefnet.model.network import Network
from beliefnet.model.odds import probability_from_log_odds, read_number, read_probability, say_odds, say_percent
from beliefnet.present.document import Document, Item, Table, say_number, shortened, view
from beliefnet.present.sentences import say_chance, say_frequency

MOST_OBSERVED = 4
LESSONS = {
    "prior ignored": "That is what the evidence would say from even odds. It has to multiply the prior odds.",
    "conditional reversed": "That is the chance of the evidence given the claim, not of the claim given the evidence.",
    "evidence ignored": "That is the prior, as if the evidence said nothing.",
    "dependent findings multiplied": "That multiplies what each finding says alone, but they overlap.",
    "explaining away missed": "That is the belief before the rival cause was known. A rival takes credit away.",
    "reinforcement missed": "That is the belief before the other cause was known, which here strengthens the case.",
    "doing taken for seeing": "That is the belief after seeing it. Making it happen says nothing of its causes.",
    "opinions averaged": "That is the average opinion. Separate evidence adds up, so multiply the odds instead.",
    "odds taken for a probability": "That is the odds written as a fraction. Odds of 1:3 are 1 in 4, not 1 in 3.",
    "sides swapped": "That is the answer for the other side.",
    "costs ignored": "Even odds are the turning point only when both mistakes cost the same.",
    "information taken for value": "However much a result tells you, it has value only if it can change a choice.",
    "test taken as perfect": "That is what knowing the truth would be worth. This test is sometimes wrong.",
    "baseline not subtracted": "That is what you can expect with the test. Subtract what you can expect without it.",
    "values added": "That adds up what each is worth alone. Together they can be worth more, or less.",
}


class Slip(NamedTuple):
    name: str
    leads_to: float

    @property
    def lesson(self) -> str:
        return LESSONS[self.name]


@dataclass(frozen=True, eq=False)
class Question(ABC):
    keyword: ClassVar[str]
    hint: ClassVar[str]

    network: Network
    name: str
    text: str
    given: Evidence
    do: Evidence

    @property
    @abstractmethod
    def answer(self) -> Any: ...

    @abstractmethod
    def read(self, typed: str) -> Any:
        """Read a guess, or raise why it cannot be read."""

    @abstractmethod
    def working(self) -> Document: ...

    def say(self, answer: Any) -> str:
        return str(answer)

    @property
    def slips(self) -> Sequence[Slip]:
        return ()

    @property
    def choices(self) -> Sequence[str]:
        return ()

    @property
    def hypothesis(self) -> tuple[str, str] | None:
        return None

    @property
    def _world(self) -> Network:
        return intervene(self.network, self.do) if self.do else self.network


@dataclass(frozen=True, eq=False)
class ProbabilityQuestion(Question, ABC):
    hint = "such as 30%, 0.3, 3/10 or 3:7"

    node: str
    state: str

    @property
    def hypothesis(self) -> tuple[str, str]:
        return self.node, self.state

    def read(self, typed: str) -> float:
        return read_probability(typed.lower().replace("percent", "%"))

    def say(self, answer: float) -> str:
        return say_percent(answer)


def _say_if_possible(chance: float) -> str:
    return "" if math.isnan(chance) else say_percent(round(chance, 12))


class Belief(ProbabilityQuestion):
    keyword = "belief"

    @cached_property
    def _ledger(self) -> Ledger:
        return explain(self.network, self.node, self.state, self.given, do=self.do)

    @property
    def answer(self) -> float:
        return self._ledger.posterior

    def working(self) -> Document:
        done = [f"Setting {node} cuts the arcs into it, so it is no evidence about its causes." for node in self.do]
        ledger = self._ledger
        odds, belief = say_odds(ledger.log_posterior_odds), say_chance(ledger.log_posterior_odds)
        result = f"{odds}, which is {belief}, or {say_frequency(ledger.log_posterior_odds)}"
        if not ledger.steps:
            return [*done, f"Nothing is observed, so {ledger.hypothesis} keeps its prior odds of {result}."]
        product = " × ".join(map(say_odds, [ledger.log_prior_odds, *(step.log_ratio for step in ledger.steps)]))
        rows = [
            [step.finding, *map(_say_if_possible, chances), say_odds(step.log_ratio), say_odds(step.log_ratio_alone)]
            for step, chances in zip(ledger.steps, self._chances, strict=True)
        ]
        finding = "Chance of the finding" if len(rows) == 1 else "Chance of each, given those above"
        width = 4 + any(row[3] != row[4] for row in rows)
        headings = [finding, f"If {ledger.hypothesis}", "If not", "Ratio", "Alone"][:width]
        return [
            *done,
            Table(headings, "<>>>>"[:width], [row[:width] for row in rows]),
            f"Prior odds times ratios: {product} = {result}.",
            *(Item("•", step.sentence) for step in ledger.steps),
        ]

    @cached_property
    def _chances(self) -> list[tuple[float, float]]:
        """Each finding's chance if the hypothesis is true and if it is not, given the findings before it."""
        known, before, chances = dict(self._options), self._ledger.prior, []
        for step in self._ledger.steps:
            earlier = beliefs(self._world, known).log_probability
            known[step.node] = self.given[step.node]
            either_way = math.exp(beliefs(self._world, known).log_probability - earlier)
            if_true = either_way * step.belief / before if before else math.nan
            chances.append((if_true, either_way * (1 - step.belief) / (1 - before) if before < 1 else math.nan))
            before = step.belief
        return chances

    @cached_property
    def slips(self) -> list[Slip]:
        ledger, found = self._ledger, dict[str, float]()
        prior, effects = ledger.log_prior_odds, [step.effect for step in ledger.steps]
        for effect, name in (("explains_away", "explaining away missed"), ("reinforces", "reinforcement missed")):
            if effect in effects:
                counted = (step.log_ratio for step in ledger.steps if step.effect != effect)
                found[name] = probability_from_log_odds(prior + sum(counted))
        if len(effects) > 1 and not found:
            naive = prior + sum(step.log_ratio_alone for step in ledger.steps)
            found["dependent findings multiplied"] = probability_from_log_odds(naive)
        if self.do:
            found["doing taken for seeing"] = self._seen({**self.given, **self.do})
        if effects and 0 < ledger.prior < 1:
            found["conditional reversed"] = math.prod(if_true for if_true, _ in self._chances)
            found["prior ignored"] = probability_from_log_odds(ledger.log_posterior_odds - prior)
            found["evidence ignored"] = ledger.prior
        if 0.2 < ledger.posterior_odds < 1:
            found["odds taken for a probability"] = ledger.posterior_odds
        return [Slip(*each) for each in {**found, "sides swapped": 1 - self.answer}.items() if not math.isnan(each[1])]

    @property
    def _options(self) -> Evidence:
        network = self.network
        return {node: given for node, given in self.given.items() if network.index[node] in network.decisions}

    def _seen(self, evidence: Evidence) -> float:
        return beliefs(self.network, evidence, nodes=[self.node])[self.node][self.state]


class Pool(Belief):
    """Each finding is one expert's report."""

    keyword = "pool"

    @cached_property
    def _opinions(self) -> dict[str, float]:
        return {node: self._seen({node: given}) for node, given in self.given.items()}

    @cached_property
    def slips(self) -> list[Slip]:
        opinions = self._opinions.values()
        return [Slip("opinions averaged", sum(opinions) / max(1, len(opinions))), *super().slips]

    def working(self) -> Document:
        from beliefnet.judgement.pooling import pool

        ways = {
            "The average of their probabilities": pool(self._opinions),
            "The average of their log odds": pool(self._opinions, method="log"),
            "The product of what each has learnt": pool(self._opinions, method="odds", prior=self._ledger.prior),
        }
        rows = [[f"{name} alone", say_percent(opinion)] for name, opinion in self._opinions.items()]
        rows += [[way, say_percent(pooled["yes"])] for way, pooled in ways.items()]
        return [Table(["Opinion", "Belief"], "<>", rows), *super().working()]


class Threshold(ProbabilityQuestion):
    keyword = "threshold"

    @cached_property
    def _ranges(self) -> Thresholds:
        return thresholds(self._world, self.node, self.state, self.given, candidates=[])

    @property
    def answer(self) -> float:
        if len(ranges := self._ranges.ranges) != 2:
            raise QuestionError(f"the best option changes {len(ranges) - 1} times with that belief, not once.")
        return ranges[0].high

    def working(self) -> Document:
        below, above = (each.choose for each in self._ranges.ranges)
        odds = say_odds(math.log(self.answer / (1 - self.answer)))
        reason = (
            f"The loss from a needless “{above}” is to the loss from a wrong “{below}” as "
            f"{odds}. So the two are level at odds of {odds}, which is {say_percent(self.answer)}."
        )
        return [reason, *view(self._ranges)]

    @property
    def slips(self) -> list[Slip]:
        odds = self.answer / (1 - self.answer)
        as_fraction = [Slip("odds taken for a probability", odds)] * (odds < 1)
        return [Slip("costs ignored", 0.5), Slip("sides swapped", 1 - self.answer), *as_fraction]


class Choice(Question):
    keyword, hint = "choice", "one of the options"

    @cached_property
    def _advice(self) -> Advice:
        return decide(self._world, self.given)

    @property
    def answer(self) -> str:
        if self._advice.best is None:
            raise QuestionError("there is no one option to choose: it is chosen already, or depends on what is seen.")
        return self._advice.best

    @property
    def decision(self) -> str | None:
        return self._advice.decision

    @property
    def choices(self) -> list[str]:
        return list(self._advice.options)

    def read(self, typed: str) -> str:
        return Names(self.choices, "one of the options").match(typed)

    def regret(self, option: str) -> float:
        return max(self._advice.options.values()) - self._advice.options[option]

    def working(self) -> Document:
        rows = [[option, say_number(worth, 4)] for option, worth in self._advice.options.items()]
        return [Table(["Option", "Worth on average"], "<>", rows)]


@dataclass(frozen=True, eq=False)
class Value(Question):
    keyword, hint = "value", "an amount"

    nodes: tuple[str, ...]

    @cached_property
    def answer(self) -> float:
        if len(self.nodes) > MOST_OBSERVED:
            raise QuestionError(f"the working can show up to {MOST_OBSERVED} observations together.")
        return value_together(self._world, self.nodes, self.given).value

    def read(self, typed: str) -> float:
        return read_number(typed.strip().strip("$€£"))

    def say(self, answer: float) -> str:
        return say_number(answer, 4)

    def working(self) -> Document:
        now, rows = decide(self._world, self.given), []
        for states, chance in joint(self._world, self.nodes, self.given).items():
            if chance:
                then = decide(self._world, {**self.given, **dict(zip(self.nodes, states, strict=True))})
                rows.append([*states, say_percent(chance), then.best or "", self.say(then.expected_utility)])
        headings = [*(f"If {node}" for node in self.nodes), "Chance", "Choose", "Worth"]
        before, after = self.say(now.expected_utility), self.say(now.expected_utility + self.answer)
        return [
            f"Without {listing(self.nodes)}, choose {now.best or 'by the best policy'}, which is worth {before}.",
            *shortened(Table(headings, "<" * len(self.nodes) + "><>", rows), "results"),
            f"Weighted by their chances those come to {after}. The gain over {before} is {self.say(self.answer)}.",
        ]

    @cached_property
    def slips(self) -> list[Slip]:
        ranking = value_of_information(self._world, self.given, candidates=self.nodes)
        found: Mapping[str, float | None] = {
            "test taken as perfect": ranking.ceiling,
            "baseline not subtracted": (ranking.expected_utility or 0) + self.answer,
            "values added": sum(each.value or 0 for each in ranking.values()),
        }
        return [Slip(name, amount) for name, amount in found.items() if amount is not None]


KINDS = {kind.keyword: kind for kind in (Belief, Pool, Threshold, Choice, Value)}
