"""Testing a belief of one's own: a dialogue that builds a small network, and what comes out of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from beliefnet.analysis.explanation.explain import explain
from beliefnet.analysis.explanation.ledger import Ledger
from beliefnet.analysis.posteriors.beliefs import beliefs
from beliefnet.analysis.value_of_information.ranking import Ranking, value_of_information
from beliefnet.dialogues.interview import Interviewer
from beliefnet.model.display import Result
from beliefnet.model.errors import JudgementError
from beliefnet.model.names import Names, fold
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance
from beliefnet.model.odds import log_odds_of, probability_from_log_odds, read_probability, say_percent

BELIEF, SCENARIO = "My belief", "What I saw"
SIGHTINGS = {"yes": "yes", "no": "no", "have not looked": None}
WEAK_RATIO = 2
MOST_SIGNS, LONGEST_TEXT = 20, 200


@dataclass(frozen=True, repr=False)
class OwnBelief(Result):
    """The network holds what was seen as a scenario."""

    network: Network

    @property
    def evidence(self) -> Mapping[str, str]:
        return self.network.scenarios[SCENARIO]

    @cached_property
    def ledger(self) -> Ledger:
        return explain(self.network, BELIEF, "true", self.evidence)

    @cached_property
    def ranking(self) -> Ranking:
        return value_of_information(self.network, self.evidence, target=BELIEF)

    @cached_property
    def weak(self) -> dict[str, tuple[float, float]]:
        """The findings that even alone would move the odds little, with their chances if it is true and if not."""
        sides = [beliefs(self.network, {BELIEF: side}).settled() for side in ("true", "false")]
        return {
            step.node: (sides[0][step.node][self.evidence[step.node]], sides[1][step.node][self.evidence[step.node]])
            for step in self.ledger.steps
            if abs(step.log_ratio_alone) < math.log(WEAK_RATIO) - 1e-9
        }

    @cached_property
    def outlook(self) -> dict[str, tuple[float, float]]:
        """For each sign not yet looked for, the belief if it were seen and if it were absent."""

        def after(name: str, state: str) -> float:
            return beliefs(self.network, {**self.evidence, name: state}).settled()[BELIEF]["true"]

        return {name: (after(name, "yes"), after(name, "no")) for name in self.ranking}

    def _data(self) -> Mapping[str, Any]:
        parts = {
            "ledger": self.ledger.to_dict(),
            "weak": self.weak,
            "outlook": self.outlook,
            "next": self.ranking.to_dict(),
        }
        return {"belief": self.network.title, **parts}


def _text(typed: str) -> str:
    if not 0 < len(text := " ".join(typed.split())) <= LONGEST_TEXT:
        raise JudgementError(f"Say it in a few words, of at most {LONGEST_TEXT} characters.")
    return text


def _uncertain(typed: str) -> float:
    if (chance := read_probability(typed)) in (0, 1):
        raise JudgementError("No evidence could move a certainty. Leave some room to be wrong, such as 1% or 99%.")
    return chance


def own_belief(person: Interviewer) -> OwnBelief:
    claim = person.ask("What do you believe? State it so that it is either true or false.", _text)
    person.tell(["First set aside the evidence that you have, and start from how often such things are true."])
    kind = person.ask("What kind of case is this? For example: job interviews that felt good.", _text)
    prior = _checked_by_bet(person, person.ask("Among such cases, how often is a belief like yours true?", _uncertain))
    wording: dict[str, Any] = {"label": claim, "phrases": {"true": claim.rstrip(".")}}
    nodes = [Chance(BELIEF, ["true", "false"], table=prior, note=f"The reference class: {kind}", **wording)]
    for side in ("true", "not true"):
        person.tell([f"What would you expect to see if it were {side}? List signs, whether or not you have seen them."])
        while len(nodes) <= MOST_SIGNS and (sign := _sign(person, side, nodes)):
            nodes.append(sign)
    seen = {
        node.name: SIGHTINGS[person.choose(f"Did you see “{node.name}”? Say no only if you looked.", *SIGHTINGS)]
        for node in nodes[1:]
    }
    return OwnBelief(
        Network(nodes, title=claim, scenarios={SCENARIO: {n: state for n, state in seen.items() if state}})
    )


def _checked_by_bet(person: Interviewer, prior: float) -> float:
    while True:
        offer = (
            "Still without your evidence: would you rather win a prize if your belief is true, "
            f"or on a draw that wins {say_percent(prior)} of the time? If you do not mind which, say either."
        )
        if (bet := person.choose(offer, "belief", "draw", "either")) == "either":
            return prior
        nudged = probability_from_log_odds(log_odds_of(prior) + math.log(2) * (1 if bet == "belief" else -1))
        question = (
            f"Then you expect it {'more' if bet == 'belief' else 'less'} often than you said. What is a fair chance?"
        )
        prior = person.ask(question, _uncertain, f"{100 * nudged:.3g}%" if nudged < 0.999 else None)


def _sign(person: Interviewer, side: str, nodes: list[Chance]) -> Chance | None:
    earlier = [node.name for node in nodes[1:]]

    def read_name(typed: str) -> str:
        if fold(typed) in (fold(node.name) for node in nodes):
            raise JudgementError("That is on the list already.")
        return _text(typed) if typed.strip() or not earlier else ""

    def read_earlier(typed: str) -> str:
        numbered = {str(number): name for number, name in enumerate(earlier, start=1)}
        if fold(typed) == "no":
            return BELIEF
        return numbered.get(typed.strip()) or Names([*earlier, "no"], "an earlier sign or its number").match(typed)

    ending = " Leave it empty if there are no more." if earlier else ""
    if not (
        name := person.ask(
            f"A sign that you would expect if it were {side}.{ending}", read_name, "" if earlier else None
        )
    ):
        return None
    parent = BELIEF
    if earlier:
        listed = "; ".join(f"{number} for {each}" for number, each in enumerate(earlier, start=1))
        question = f"Is it only a result of an earlier sign, so that it must not count twice? Type no, or {listed}."
        parent = person.ask(question, read_earlier, "no")
    cases = {"true": "if your belief is true", "false": "if it is not"}
    if parent != BELIEF:
        cases = {"yes": f"if there is “{parent}”", "no": "if there is not"}
    table = {state: person.ask(f"How likely is “{name}” {case}?", _uncertain) for state, case in cases.items()}
    if parent == BELIEF and (table["true"] - table["false"]) * (1 if side == "true" else -1) < 0:
        person.tell(["By those numbers it is a sign of the opposite, and it will count that way."])
    return Chance(name, parents=[parent], table=table, phrases={"yes": name, "no": f"not seen: {name}"})
