"""What each option comes to in a cohort model, payoff by payoff."""

from beliefnet.analysis.recommendation import Recommendation
from beliefnet.analysis.test_selection.steps import PlanStep
from beliefnet.present.document import Table
from beliefnet.present.reports.sections import Section
from beliefnet.present.reports.words import Words, capital

UNTESTED = "These are the totals if no test is run, so the advised plan is not among them."


def totals_section(found: Recommendation, words: Words) -> Section:
    title, advice = "Totals over all the steps", found.untested
    if found.network is found.declared or not advice.totals:
        return Section(title, [])
    names = list(next(iter(advice.totals.values())))
    amounts = words.amounts.for_table([own[name] for own in advice.totals.values()] for name in names)
    place, rows = amounts.place or 0, []
    for option, own in advice.totals.items():
        in_all = round(sum(round(total, -place) for total in own.values()), -place)  # so that it adds up as printed
        step = capital(words.step(PlanStep(str(advice.decision), option)))
        rows.append([step, *map(amounts.worth, own.values()), amounts.worth(in_all or advice.options[option])])
    table = Table(["", *map(words.title, names), "In all"], "<" + ">" * (len(names) + 1), rows)
    return Section(title, [[UNTESTED, table] if found.plan.tests else [table]])
