"""Questions about what to do, and what it is worth to know."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from beliefnet.analysis.influence_diagrams.advice import Advice
from beliefnet.analysis.influence_diagrams.deciding import decide
from beliefnet.analysis.posteriors.joint import joint
from beliefnet.analysis.test_selection.thresholds import Thresholds, thresholds
from beliefnet.analysis.value_of_information.ranking import value_of_information
from beliefnet.analysis.value_of_information.together import value_together
from beliefnet.model.errors import QuestionError
from beliefnet.model.names import Names, fold, listing
from beliefnet.model.network import Network
from beliefnet.model.odds import log_odds_of, say_odds, say_percent
from beliefnet.present.document import Document, Table, say_number, shortened
from beliefnet.present.node_phrases import state_statement, title_of
from beliefnet.present.results import document_of
from beliefnet.workshop.questions import ProbabilityQuestion, Question, Slip
from beliefnet.workshop.studies import Study, study_of
from beliefnet.workshop.typed_guesses import read_amount

MOST_OBSERVED = 4
MOST_UNGROUPED, MOST_CAUSE_STATES = 2, 3


class Threshold(ProbabilityQuestion):
    keyword = "threshold"

    @cached_property
    def _ranges(self) -> Thresholds:
        return thresholds(self._intervened, self.node, self.state, self.given, candidates=[])

    @property
    def answer(self) -> float:
        if len(ranges := self._ranges.ranges) != 2:
            raise QuestionError(f"the best option changes {len(ranges) - 1} times with that belief, not once.")
        return ranges[0].high

    def working(self) -> Document:
        below, above = (each.choose for each in self._ranges.ranges)
        odds = say_odds(log_odds_of(self.answer))
        reason = (
            f"The loss from a needless “{above}” is to the loss from a wrong “{below}” as "
            f"{odds}. So the two are level at odds of {odds}, which is {say_percent(self.answer)}."
        )
        return [reason, *document_of(self._ranges)]

    @property
    def slips(self) -> list[Slip]:
        odds = self.answer / (1 - self.answer)
        as_fraction = [Slip("odds taken for a probability", odds)] if odds < 1 else []
        return [Slip("costs ignored", 0.5), Slip("sides swapped", 1 - self.answer), *as_fraction]


class Choice(Question):
    keyword, hint = "choice", "one of the options"

    @cached_property
    def _advice(self) -> Advice:
        return decide(self._intervened, self.given)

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
        named = [option for option in self.choices if f"{fold(typed)} ".startswith(f"{fold(option)} ")]
        return max(named, key=len) if named else Names(self.choices, "one of the options").match(typed)

    def regret(self, option: str) -> float:
        return max(self._advice.options.values()) - self._advice.options[option]

    def working(self) -> Document:
        if self.decision and (study := study_of(self._intervened, self.decision)) and study.fees:
            return self._net_gains(study)
        rows = [[option, say_number(worth, 4)] for option, worth in self._advice.options.items()]
        return [Table(["Option", "Worth on average"], "<>", rows)]

    def _net_gains(self, study: Study) -> Document:
        rows = []
        for option in self.choices:
            worth, cost = study.worth(option, self.given), study.cost(option)
            shown = float(f"{worth:.4g}") if worth < 1000 else round(worth)  # so that the row adds up as printed
            rows.append([option, *(say_number(round(amount, 9), 4) for amount in (shown, cost, shown - cost))])
        return [
            Table([title_of(study.design), "Worth", "Cost", "Net gain"], "<>>>", rows),
            f"What the result is worth (its EVSI), less its cost, is greatest for “{self.answer}”.",
        ]


class Outcome(NamedTuple):
    """One thing that may be seen, and the best choice after it."""

    states: tuple[str, ...]
    chance: float
    best: str
    worth: float


def _say_runs(states: Sequence[str], chosen: Sequence[str]) -> str:
    """Name some of a node's states, with three or more neighbouring counts as a range."""
    runs = [list(run) for is_chosen, run in itertools.groupby(states, chosen.__contains__) if is_chosen]
    parts = ([f"{run[0]} to {run[-1]}"] if run[0].isdecimal() and len(run) > 2 else run for run in runs)
    return listing(list(itertools.chain(*parts)), "or")


@dataclass(frozen=True, eq=False)
class Value(Question):
    """What observing some nodes is worth. For a study's decision, what the result of the given option is worth."""

    keyword, hint = "value", "an amount"

    nodes: tuple[str, ...]

    @cached_property
    def _study(self) -> Study | None:
        study = study_of(self._intervened, self.nodes[0]) if len(self.nodes) == 1 else None
        if study and self.given.get(study.design.name) not in study.design.states:
            raise QuestionError(f"say in `given` which option of {study.design.name} is to be valued.")
        return study

    @property
    def _diagram(self) -> Network:
        return self._study.unseen if self._study else self._intervened

    @property
    def _observed(self) -> tuple[str, ...]:
        return (self._study.result.name,) if self._study else self.nodes

    @cached_property
    def answer(self) -> float:
        if len(self.nodes) > MOST_OBSERVED:
            raise QuestionError(f"the working can show up to {MOST_OBSERVED} observations together.")
        return value_together(self._diagram, self._observed, self.given).value

    def read(self, typed: str) -> float:
        return read_amount(typed)

    def say(self, answer: float) -> str:
        return say_number(answer, 4)

    def working(self) -> Document:
        now, outcomes = decide(self._diagram, self.given), []
        for states, chance in joint(self._diagram, self._observed, self.given).settled().items():
            if chance:
                then = decide(self._diagram, {**self.given, **dict(zip(self._observed, states, strict=True))})
                outcomes.append(Outcome(states, chance, then.best or "", then.expected_utility))
        before, after = self.say(now.expected_utility), self.say(now.expected_utility + self.answer)
        gain = f"Weighted by their chances those come to {after}. The gain over {before} is {self.say(self.answer)}."
        if now.best and all(each.best == now.best for each in outcomes) and not self.answer:
            gain = f"No result changes the choice, so you can still expect {before}, and the gain is 0."
        choice = f"“{now.best}”" if now.best else "by the best policy"
        opening = f"If you must decide now, choose {choice}, which is worth {before} on average."
        if not self._study or len(outcomes) <= MOST_UNGROUPED:
            return [opening, *self._one_by_one(outcomes), gain]
        changing = [each.states[0] for each in outcomes if each.best != now.best]
        return [opening, self._by_choice(self._study, outcomes), gain, *self._source_of_chance(self._study, changing)]

    def _one_by_one(self, outcomes: Sequence[Outcome]) -> Document:
        rows = []
        for each in outcomes:
            seen = [state_statement(self.network[n], [s]) for n, s in zip(self._observed, each.states, strict=True)]
            said = listing([seen[0].heading, *(other.text for other in seen[1:])])
            rows.append([said, say_percent(each.chance), each.best, self.say(each.worth)])
        return shortened(Table(["If", "Chance", "Choose", "Worth"], "<><>", rows), "results")

    def _by_choice(self, study: Study, outcomes: Sequence[Outcome]) -> Table:
        """A study has too many results to list, so those that lead to the same choice share a row."""
        rows = []
        for best in dict.fromkeys(each.best for each in outcomes):
            group = [each for each in outcomes if each.best == best]
            chance, results = sum(each.chance for each in group), [each.states[0] for each in group]
            worth = sum(each.chance * each.worth for each in group) / chance
            rows.append([_say_runs(study.result.states, results), say_percent(chance), best, self.say(worth)])
        return Table([title_of(study.result), "Chance", "Choose", "Worth"], "<><>", rows)

    def _source_of_chance(self, study: Study, results: Sequence[str]) -> Document:
        """Say how likely the results that change the choice are under each state of what is studied, if it has few."""
        result, network = study.result, self._diagram
        causes = [network[name] for name in result.parents if name != study.design.name]
        if not results or len(causes) != 1 or len(causes[0].states) > MOST_CAUSE_STATES:
            return []
        (cause,), parts = causes, []
        chances = joint(network, [cause.name, result.name], self.given).settled()
        for state in cause.states:
            if whole := sum(chances[state, each] for each in result.states):
                share = sum(chances[state, each] for each in results) / whole
                parts.append(f"{say_percent(share)} if {state_statement(cause, [state]).clause}")
        return [f"The choice changes on {_say_runs(result.states, results)}. That has a chance of {listing(parts)}."]

    def _scaled_up(self) -> float | None:
        """Scale up the first smaller study that is worth anything. If none is, that comes to 0."""
        if not (study := self._study) or not study.sizes:
            return None
        size = study.sizes[str(self.given[study.design.name])]
        smaller = sorted((each, option) for option, each in study.sizes.items() if 0 < each < size)
        scaled = (study.worth(option, self.given) * size / each for each, option in smaller)
        return next(filter(None, scaled), 0.0) if smaller else None

    @cached_property
    def slips(self) -> list[Slip]:
        ranking = value_of_information(self._diagram, self.given, candidates=self._observed)
        is_perfect = ranking.ceiling is not None and math.isclose(ranking.ceiling, self.answer)
        found: Mapping[str, float | None] = {
            "value scaled with size": self._scaled_up(),
            "test taken as perfect": None if is_perfect else ranking.ceiling,
            "baseline not subtracted": (ranking.expected_utility or 0) + self.answer,
            "values added": sum(each.value or 0 for each in ranking.values()) if len(self.nodes) > 1 else None,
        }
        return [Slip(name, amount) for name, amount in found.items() if amount is not None and amount >= 0]
