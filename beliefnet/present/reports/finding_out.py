"""What is worth finding out: the tests that can be bought, and what no test shows."""

from beliefnet.analysis.recommendation import Recommendation
from beliefnet.analysis.test_selection.steps import PlanStep
from beliefnet.analysis.value_of_information.valued_candidate import Candidate
from beliefnet.model.errors import BeliefNetError, attempt
from beliefnet.model.names import listing
from beliefnet.present.document import Bar, Document, Heading, Table, shortened
from beliefnet.present.reports.sections import Section
from beliefnet.present.reports.words import Words, capital

MOST_TESTS, MOST_UNKNOWNS = 8, 6


def worth_finding_out(found: Recommendation, words: Words) -> Section:
    title = "What is worth finding out"
    if isinstance(refusal := attempt(lambda: found.ranking.apart), BeliefNetError):
        return Section(
            title, [] if found.problem.offer.is_over_time else [[f"This could not be worked out. {refusal}"]]
        )
    offered = {found.network.nodes[test].name for test in found.problem.offer.tests}
    valued = list(found.ranking.values())
    tests, others = ([each for each in valued if (each.name in offered) == wanted] for wanted in (True, False))
    unknowns = [*_unknowns(words, others), *_all_parameters(found, words)]
    heading: Document = [Heading("What no test here shows for certain")] if tests and unknowns else []
    return Section(title, [_tests(found, words, tests), _best_set(found, words), heading + unknowns])


def _tests(found: Recommendation, words: Words, tests: list[Candidate]) -> Document:
    if not tests:
        return []
    if not any(each.value for each in tests):
        together = " The plan’s tests pay only together." if found.plan.tests else ""
        return [f"No one test could change the choice by itself, whatever it showed.{together}"]
    used, say = set(found.plan.tests), words.amounts.worth
    first = {step.node for step in found.first_steps(found.plan.start)}
    at_first = "first" if len(first) == 1 else "first, if needed"

    def place_of(test: Candidate) -> str:
        if test.name in used:
            return at_first if test.name in first else "later"
        return "over the budget" if (test.cost or 0.0) > found.problem.offer.budget else "no"

    rows = [
        [
            capital(words.step(PlanStep(each.name))),
            say(each.value or 0.0),
            words.cost(each.cost or 0.0, each.name),
            say(each.net or 0.0),
            place_of(each),
        ]
        for each in sorted(tests, key=lambda each: (each.name not in first, -(each.net or 0.0)))
    ]
    table = Table(["Test", "Worth", "Cost", "Net", "In the plan?"], "<>>><", rows)
    guide = "A test’s worth is how much better you would do, on average, by knowing its result before you choose."
    if found.risk is not None:
        guide = "A test’s worth is the most that you should pay to know its result before you choose."
    if len(found.problem.offer.tests) > 1:
        guide += " Each is valued as if it were the only one: after another’s result it can be worth more, or less."
    offered = (found.network.nodes[test].name for test in found.problem.offer.tests)
    if waiting := [f"“{words.title(name)}”" for name in offered if name not in found.ranking]:
        guide += f" Not available as things stand: {listing(waiting)}."
    return [*shortened(table, "tests", MOST_TESTS), guide]


def _best_set(found: Recommendation, words: Words) -> Document:
    if len(found.plan.tests) < 2 or isinstance(best := attempt(lambda: found.best_set), BeliefNetError):
        return []
    opening, say = "If all tests had to be ordered in advance", words.amounts.worth
    if not best.tests:
        return [f"{opening}, {'none would be' if best.exact else 'no set was found that is'} worth its cost."]
    names = listing(f"“{words.title(test)}”" for test in best.tests)
    nets = say(best.net or 0.0), say(found.plan.net or 0.0)
    gains = f"That gains {nets[0]} after costs, where the plan gains {nets[1]}."
    if found.risk is not None:
        gains = f"Beyond its costs you should pay up to {nets[0]} for that, and up to {nets[1]} for the plan."
    return [f"{opening}, the best set{'' if best.exact else ' found'} would be {names}. {gains}"]


def _heading(words: Words, name: str) -> str:
    question = words.question(name)
    return capital(question) if question.startswith("whether") else words.title(name)


def _all_parameters(found: Recommendation, words: Words) -> Document:
    evpi = found.ranking.parameters_evpi
    if not evpi or evpi.value <= 2 * evpi.error or len(found.network.parameters.uncertain) < 2:
        return []
    worth = words.amounts.say(evpi.value, 3)
    return [
        f"Knowing all the uncertain numbers would be worth {worth} (their EVPI). No research on them can be worth more."
    ]


def _unknowns(words: Words, others: list[Candidate]) -> Document:
    worths = {each.name: each.value for each in others if each.value and each.value > 2 * each.error}
    if not worths:
        return []
    ranked = sorted(worths, key=worths.__getitem__, reverse=True)
    rows = [
        [
            _heading(words, name),
            words.amounts.say(worths[name], 3),
            Bar(worths[name] / worths[ranked[0]]),
        ]
        for name in ranked
    ]
    return [
        "No test or research into one of these could be worth more than knowing it for certain (its EVPPI).",
        *shortened(
            Table(["To know for certain", "Would be worth", ""], "<><", rows), "that are worth less", MOST_UNKNOWNS
        ),
    ]
