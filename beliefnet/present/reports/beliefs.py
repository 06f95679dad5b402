"""The sections of a report with nothing to decide: a diagnosis, or one belief."""

from typing import Any

from beliefnet.analysis.diagnosis.diagnosis import diagnose
from beliefnet.analysis.evidence.query import Query
from beliefnet.analysis.explanation.default_hypothesis import natural_hypothesis
from beliefnet.analysis.explanation.ledger import Ledger
from beliefnet.analysis.sensitivity.curves import Sensitivity
from beliefnet.analysis.sensitivity.one_way import sensitivity
from beliefnet.analysis.sensitivity.sweeps import tornado
from beliefnet.analysis.test_selection.planning import plan_tests
from beliefnet.analysis.test_selection.steps import PlanStep
from beliefnet.analysis.value_of_information.candidates import costs_as_tests
from beliefnet.analysis.value_of_information.knowing import split_names
from beliefnet.analysis.value_of_information.ranking import Ranking, value_of_information
from beliefnet.model.errors import BeliefNetError, attempt
from beliefnet.model.findings import Evidence
from beliefnet.model.time.slices import at_step
from beliefnet.present.candidate_sentences import WHAT_A_BIT_IS
from beliefnet.present.document import Bar, Document, Item, Span, Table, say_number, shortened
from beliefnet.present.ledger_sentences import say_chance
from beliefnet.present.reports.amounts import say_percentage
from beliefnet.present.reports.evidence import evidence_section, ledger_for, say_not_in_budget
from beliefnet.present.reports.sections import Section
from beliefnet.present.reports.strategy import PlanInWords
from beliefnet.present.reports.words import Words, capital
from beliefnet.present.results import document_of
from beliefnet.present.views.diagnosis import say_arguments

MOST_FAULTS, MOST_ARGUED, MOST_TESTS, MOST_BARS = 8, 3, 8, 8


class BeliefReport:
    """With no hypothesis, it is about the likeliest fault, or the cause that the findings made likeliest."""

    def __init__(
        self,
        query: Query,
        words: Words,
        evidence: Evidence | None,
        hypothesis: tuple[str, Any] | None,
        candidates: list[str] | None,
        budget: float | None,
        viewpoint: dict[str, Any],
    ) -> None:
        self.query, self.words, self.network, self.budget = query, words, words.network, budget
        self._asked = {"evidence": evidence, **viewpoint}
        self._tests = None if candidates is None else split_names(self.network, candidates)[0]
        is_diagnosis = not hypothesis and (self.network.faults or not self.network.slices)
        found = attempt(lambda: diagnose(self.network, candidates=self._tests, **self._asked)) if is_diagnosis else None
        self.diagnosis = None if isinstance(found, BeliefNetError) or not (found and found.faults) else found
        settled = {finding.variable for finding in (*query.findings, *query.done)}
        likeliest = self.diagnosis and (self.diagnosis.faults[0].node, list(self.diagnosis.faults[0].states))
        self.question = hypothesis or likeliest or self._latest(natural_hypothesis(self.network, settled))
        self.ledger: Ledger | None = ledger_for(words, self.question, evidence, **viewpoint)
        self.tests = self._ranked_tests()
        self.varied = self._varied()

    def _latest(self, question: tuple[str, str] | None) -> tuple[str, str] | None:
        """Over time, ask about the step after the last finding, or else the last step."""
        timeline = self.network.timeline
        if not (question and timeline and (place := timeline.place_of(self.network.index[question[0]]))):
            return question
        last, seen = timeline.slices.steps - 1, (timeline.place_of(f.variable) for f in self.query.findings)
        step = min(last, max((each[1] + 1 for each in seen if each), default=last))
        return at_step(place[0], step), question[1]

    def _ranked_tests(self) -> list[tuple[str, float, float]]:
        """Return the name, bits and cost of each test that would tell anything."""
        if self.network.utilities and self.network.decisions:  # all are made, so no test could pay
            return []
        if self.diagnosis:
            return [(each.name, each.bits, each.cost or 0.0) for each in self.diagnosis.tests if each.bits]
        if not self.question:
            return []
        named: dict[str, Any] = {"candidates": self._tests, "costs": costs_as_tests(self.network, self._tests or ())}
        target = self.question[0]
        found = attempt(lambda: value_of_information(self.network, target=target, **named, **self._asked))
        return [(t.name, t.bits, t.cost or 0.0) for t in found.tests if t.bits] if isinstance(found, Ranking) else []

    def _varied(self) -> Sensitivity | None:
        if not self.ledger or len(states := self.ledger.hypothesis.states) > 1:
            return None
        node = self.ledger.hypothesis.node
        found = attempt(lambda: sensitivity(self.network, node, states[0], **self._asked))
        return found if isinstance(found, Sensitivity) and len(found) else None

    @property
    def leading_nodes(self) -> list[str]:
        return [curve.parameter.node for curve in self.varied.top(MOST_BARS)] if self.varied else []

    @property
    def _claim(self) -> str:
        assert self.ledger
        return self.words.clause(self.ledger.hypothesis.node, self.ledger.hypothesis.states)

    def summary(self) -> list[Section]:
        belief: Document = []
        if ledger := self.ledger:
            now, before = map(say_chance, (ledger.log_posterior_odds, ledger.log_prior_odds))
            moved = f" Before the findings it was {before}." if ledger.steps and now != before else ""
            belief.append(f"The chance that {self._claim} is {now}.{moved}")
        if self.diagnosis and self.diagnosis.marked:
            others = [
                f"{self.words.clause(f.node, f.states)} ({say_chance(f.log_odds)})" for f in self.diagnosis.faults[1:3]
            ]
            belief.append("That is the likeliest fault." + (f" Next: {'; '.join(others)}." if others else ""))
        elif self.diagnosis:
            belief.append("Of the possible causes that the findings point to, that is the likeliest.")
        made = ["Every decision is made."] if self.network.utilities and self.network.decisions else []
        return [Section("What to believe", [[*made, *belief]]), self._next_test(), self._how_sure()]

    def _next_test(self) -> Section:
        if not self.tests:
            return Section("What to find out next", [])
        name, _, cost = self.tests[0]
        most = "tells most for its cost" if any(each[2] for each in self.tests) else "tells most"
        price = f", which is {self.words.cost(cost, name, in_full=True)}" if cost else ""
        return Section("What to find out next", [[f"{capital(self.words.step(PlanStep(name)))}. It {most}{price}."]])

    def _how_sure(self) -> Section:
        if not self.varied:
            return Section("How sure that is", [])
        (curve,) = self.varied.top(1)
        low, high = sorted((curve.at_low, curve.at_high))
        between = f"{say_percentage(low, 2)} and {say_percentage(high, 2)}"
        moved = f"Halving or doubling its odds moves the answer between {between}."
        number = (
            f"{self.words.number(curve.parameter)} (now {self.words.value(curve.parameter, curve.parameter.value)})"
        )
        return Section(
            "How sure that is", [[f"Of the model’s numbers, the one that matters most is {number}. {moved}"]]
        )

    def sections(self) -> list[Section]:
        evidence = evidence_section(self.query, self.words, self.ledger)
        return [self._faults(), self._finding_out(), self._plan(), evidence, self._tornado()]

    def _faults(self) -> Section:
        if not (found := self.diagnosis) or len(found.faults) < 2:
            return Section("The possible causes", [])
        names = [capital(self.words.clause(fault.node, fault.states)) for fault in found.faults]
        rows = [
            [name, say_chance(fault.log_odds), Bar(fault.belief), say_chance(fault.log_prior_odds)]
            for name, fault in zip(names, found.faults, strict=True)
        ]
        document = shortened(Table(["", "Chance", "", "Before the findings"], "<><>", rows), "less likely", MOST_FAULTS)
        arguments = zip(names[:MOST_ARGUED], (say_arguments(found, fault) for fault in found.faults), strict=False)
        return Section("The possible causes", [[*document, *(Item("•", f"{n}. {why}") for n, why in arguments if why)]])

    def _finding_out(self) -> Section:
        if not self.tests:
            return Section("What is worth finding out", [])
        most, is_priced = max(bits for _, bits, _ in self.tests), any(cost for *_, cost in self.tests)
        rows = [
            [
                capital(self.words.step(PlanStep(name))),
                say_number(bits, 2),
                Bar(bits / most),
                self.words.cost(cost, name) if is_priced else "",
            ]
            for name, bits, cost in self.tests
        ]
        table = Table(["Test", "Bits", "", "Cost" if is_priced else ""], "<><>", rows)
        about = "these causes" if self.diagnosis else self.words.question(self.question[0] if self.question else "")
        guide = f"Bits are how much a result would tell you about {about}, on average. {WHAT_A_BIT_IS}"
        return Section("What is worth finding out", [[*shortened(table, "tests", MOST_TESTS), guide]])

    def _plan(self) -> Section:
        if self.budget is None or not self.question:
            return Section("A plan of tests", [])
        options: dict[str, Any] = {
            "target": self.question[0],
            "candidates": self._tests,
            "budget": self.budget,
            "progress": False,
        }
        title = f"A plan of tests within a budget of {self.words.amounts.stated(self.budget)}"
        if isinstance(plan := attempt(lambda: plan_tests(self.network, **options, **self._asked)), BeliefNetError):
            return Section(title, [[f"This could not be worked out. {plan}"]])
        if not plan.tests:
            return Section(title, [["No test within it would tell anything."]])
        about, spent = self.words.question(plan.subject), self.words.amounts.say(plan.expected_cost)
        opening = f"On average it costs {spent}, and tells {say_number(plan.value, 2)} bits about {about}."
        best = "" if plan.exact else " There are too many tests to be sure that no plan tells more."
        guide = f"{opening}{best} {say_not_in_budget(self.words)}".rstrip()
        return Section(title, [[guide], *PlanInWords(plan, plan.subject, self.words).tree()])

    def _tornado(self) -> Section:
        title, parts = "Which numbers matter most", list[Any]()
        if self.varied:
            curves = self.varied.top(MOST_BARS)
            ends = [sorted((curve.at_low, curve.at_high)) for curve in curves]
            least, most = min(low for low, _ in ends), max(high for _, high in ends)
            rows = [
                [
                    capital(self.words.number(curve.parameter)),
                    self.words.value(curve.parameter, curve.parameter.value),
                    " to ".join(say_percentage(end, 2) for end in bar),
                    Span(*((value - least) / (most - least or 1) for value in (*bar, self.varied.value))),
                ]
                for curve, bar in zip(curves, ends, strict=True)
            ]
            guide = f"How the chance that {self._claim} moves when the odds of one number are halved and doubled."
            parts.append([guide, Table(["Number", "Now", "Answer", ""], "<>><", rows)])
        if (
            self.varied
            and self.ledger
            and any(p.range or p.kind == "uncertain" for p in self.network.parameters.values())
        ):
            belief = self.ledger.hypothesis.node, self.ledger.hypothesis.states[0]
            found = attempt(lambda: tornado(self.network, belief=belief, progress=False, **self._asked))
            parts += [] if isinstance(found, BeliefNetError) else [document_of(found)]
        return Section(title, parts)
