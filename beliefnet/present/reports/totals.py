"""What each option comes to in a cohort model, payoff by payoff."""

from dataclasses import replace

from beliefnet.analysis.recommendation import Recommendation
from beliefnet.analysis.test_selection.steps import PlanStep
from beliefnet.present.document import Table
from beliefnet.present.reports.sections import Section
from beliefnet.present.reports.words import Words, capital


def totals_section(found: Recommendation, words: Words) -> Section:
    title, advice = "Totals over all the steps", found.untested
    if found.network is found.declared or not advice.totals:
        return Section(title, [])
    # A digit more than the summary has, and each sum of the figures as printed, so that the table adds up.
    names, place = list(next(iter(advice.totals.values()))), (words.amounts.place or 0) - 1
    amounts, rows = replace(words.amounts, place=place), []
    for option, own in advice.totals.items():
        in_all = round(sum(round(total, -place) for total in own.values()), -place)
        step = capital(words.step(PlanStep(str(advice.decision), option)))
        rows.append([step, *map(amounts.worth, own.values()), amounts.worth(in_all or advice.options[option])])
    return Section(title, [[Table(["", *map(words.title, names), "In all"], "<" + ">" * (len(names) + 1), rows)]])
