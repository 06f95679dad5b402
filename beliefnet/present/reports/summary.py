"""The half page that leads: what to do, what that gains, how sure it is, and what would change it."""

import itertools

import numpy as np

from beliefnet.analysis.influence_diagrams.advice import chance_best_if_found
from beliefnet.analysis.influence_diagrams.risk import Exponential
from beliefnet.analysis.recommendation import Recommendation
from beliefnet.analysis.sensitivity.advice import AdviceChange, AdviceSensitivity
from beliefnet.analysis.test_selection.risk_profiles import RiskProfile
from beliefnet.analysis.test_selection.steps import PlanStep, is_observation
from beliefnet.model.errors import BeliefNetError
from beliefnet.model.labels import by_label, is_labelled
from beliefnet.model.names import listing
from beliefnet.model.nodes import Decision
from beliefnet.model.odds import read_number
from beliefnet.present.candidate_sentences import say_drawn_percent
from beliefnet.present.document import Item
from beliefnet.present.plan_boxes import policy_in_place_of_tree, shown_plan
from beliefnet.present.reports.amounts import Amounts, say_chance
from beliefnet.present.reports.evidence import say_not_in_budget
from beliefnet.present.reports.sections import Section
from beliefnet.present.reports.strategy import plan_in_words
from beliefnet.present.reports.words import Words, capital

MOST_CHANGES, MOST_RESULTS_NAMED = 3, 3
USUAL_OUTCOMES = 0.05, 0.95
FURTHER_ON = "Further on, the advice may change again."


def words_for(found: Recommendation) -> Words:
    """Return words whose amounts have the digits to tell the advice from its rivals."""
    gaps = found.plan.net or 0.0, found.runner_up.behind if found.runner_up else 0.0
    return Words(found.query, found.declared, Amounts(found.network.unit).telling_apart(found.worth, *gaps))


def what_to_do(found: Recommendation, words: Words) -> Section:
    document = plan_in_words(found, words).in_brief()
    notes = [_say_no_test(found), _say_budget(found, words), _say_unpriced(found, words)]
    return Section("What to do", [[*document, *filter(None, [" ".join(filter(None, notes))])]])


def _say_no_test(found: Recommendation) -> str:
    if found.plan.tests or not found.problem.offer.tests:
        return ""
    within = " within the budget" if found.budget is not None else ""
    return f"No test{within} {'is' if found.plan.exact else 'was found to be'} worth its cost."


def _say_budget(found: Recommendation, words: Words) -> str:
    if found.budget is None:
        return ""
    if gain := found.gain_without_budget:
        effect = f". Without that limit, a plan could gain {words.amounts.worth(gain)} more"
    else:
        effect = (
            ", and a larger one would not help" if found.plan.exact else ", and no better plan was found without it"
        )
    budget = f"The budget for tests is {words.amounts.stated(found.budget)}"
    return f"{budget}{effect}. {say_not_in_budget(words)}".rstrip()


def _say_unpriced(found: Recommendation, words: Words) -> str:
    unpriced = listing(f"“{words.title(test)}”" for test in found.plan.unpriced)
    return f"No cost is set for {unpriced}, so that counts as free." if unpriced else ""


def what_it_gains(found: Recommendation, words: Words) -> Section:
    plan, say = found.plan, words.amounts.worth
    spent = f", after {say(plan.expected_cost)} spent on tests" if plan.tests and plan.expected_cost else ""
    worth = words.in_full.worth(found.worth)
    if found.risk is None:
        lines = [f"On average the result is {worth}{spent}."]
    else:
        lines = [f"{_say_attitude(found, words)}, this is as good as a sure {worth}{', tests paid' if spent else ''}."]
    rival, untested = found.runner_up, found.untested
    if plan.tests:
        is_one_choice = untested.best and len(found.problem.decisions) == 1
        course = f" ({words.step(PlanStep(str(untested.decision), untested.best))})" if is_one_choice else ""
        gain = say(found.worth - found.untested_worth)
        lines.append(
            f"That is {gain} better than the best course with no tests{course}, at {say(found.untested_worth)}."
        )
        if found.risk is not None and (net := say(plan.net or 0.0)) != gain:
            lines.append(
                f"The most that you should pay for the tests, beyond their cost, is {net}, which is their net worth. "
                "The two figures differ since, on your curve, paying also changes how much a risk weighs."
            )
    if not policy_in_place_of_tree(plan) and (shown := shown_plan(plan)).is_pruned:
        short = say(shown.plan.net or 0.0)
        lines.append(f"That takes the whole plan, of {shown.size:,} steps. The short version shown here gains {short}.")
    is_said = plan.tests and rival and rival.step.option == untested.best and len(found.problem.decisions) == 1
    if rival and not (is_said and untested.best):
        begin = "way to begin" if plan.tests or len(found.problem.decisions) > 1 or not rival.step.option else "choice"
        if len(found.first_steps(plan.start)) > 1:
            begin = "way to begin that ignores what is seen"
        behind = f"{say(rival.behind)} worse" if rival.behind else "just as good"
        lines.append(
            f"The {'best' if begin.endswith('seen') else 'next best'} {begin} ({words.step(rival.step)}) is {behind}."
        )
    return Section("What that gains", [list(filter(None, [" ".join(lines), _say_curve_extended(found, words)]))])


def _say_curve_extended(found: Recommendation, words: Words) -> str:
    offer, attitude, say = found.problem.offer, found.problem.solver.attitude, words.amounts.stated
    if not (attitude and is_labelled(found.risk)):
        return ""
    amounts = list(map(read_number, by_label(found.risk)))
    most_paid = min(offer.budget, sum(offer.costs[test] for test in offer.tests))
    if min(amounts) <= attitude.lowest - most_paid and attitude.highest <= max(amounts):
        return ""
    return (
        f"Your utility curve is given only from {say(min(amounts))} to {say(max(amounts))}, while results run from "
        f"{say(attitude.lowest)} to {say(attitude.highest)}{', less the cost of any tests' if most_paid else ''}. "
        "It is continued past its ends in straight lines: add points if that is not your view."
    )


def _say_attitude(found: Recommendation, words: Words) -> str:
    if not isinstance(found.risk, Exponential):
        return "Given your attitude to risk"
    tolerance = words.amounts.stated(abs(found.risk.tolerance))
    return f"Given your {'dislike of' if found.risk.tolerance > 0 else 'taste for'} risk (a tolerance of {tolerance})"


def how_sure(found: Recommendation, words: Words) -> Section:
    lines = [_say_firmness(found), _say_chance_best(found), _say_luck(found, words)]
    if not found.plan.exact:
        most = words.amounts.say(found.plan.most_missed, 2)
        lines.insert(0, f"There are too many plans to try them all: a better one could add up to {most}.")
    return Section("How sure that is", [list(filter(None, [" ".join(filter(None, lines))]))])


def _say_firmness(found: Recommendation) -> str:
    if not isinstance(varied := found.sensitivity, AdviceSensitivity):
        return ""
    near = [change for change in varied.changes if change.distance <= 1]
    count = len({str(change.parameter) for change in near if change.is_first_step})
    is_whole = varied.is_afresh and not (varied.unchecked or varied.left_out or varied.unnamed)
    first = "first choice" if is_observation(found.plan.start) else "first step"  # waiting to see is never altered
    if count:
        least = "" if is_whole else "at least "
        if count == 1:
            return f"The advice could turn: a plausible change to {least}one of the numbers alters the {first}."
        return f"The advice could turn: {least}{count} numbers could each alter the {first}, by a plausible change."
    no_change = "no plausible change to one number" + ("" if is_whole else " that was checked")
    if not varied.is_afresh:
        better = "it better to skip the tests" if found.plan.tests else "another option better"
        return f"{capital(no_change)} makes {better}."
    later = " Later steps could change." if near or varied.is_of_opening else ""
    if varied.unchecked:
        left = "1 number" if varied.unchecked == 1 else f"{varied.unchecked:,} numbers"
        return f"The {first} may not be firm: there was no time to check {left}. {capital(no_change)} alters it.{later}"
    if not is_whole:
        return f"{capital(no_change)} alters the {first}, but not all could be checked.{later}"
    return f"The {first if later else 'advice'} is firm: {no_change} alters it.{later}"


def _say_chance_best(found: Recommendation) -> str:
    best = found.untested.best
    if found.plan.tests or not best or not (chances := chance_best_if_found(found.untested)):
        return ""
    share, error = chances[best], found.untested.chance_best_error
    chance = say_chance(share) if 0 < share < 1 - 1e-12 else say_drawn_percent(share, error)
    return f"If the uncertain numbers were known, the chance that this option would prove best is {chance}."


def _say_spread_of_totals(profile: RiskProfile, words: Words) -> str:
    low, high = map(profile.quantile, USUAL_OUTCOMES)
    if low == high:
        return ""
    between = " and ".join(words.amounts.around(low, high))
    return f"at least nine times in ten, the average for one member of the cohort lies between {between}."


def _say_luck(found: Recommendation, words: Words) -> str:
    if not (profile := found.risk_profile):
        return ""
    if found.network is not found.declared:
        said = _say_spread_of_totals(profile, words)
    elif len(profile.totals) > 1:
        said = _say_spread(profile, words)
    else:  # draws cannot show that nothing else happens
        said = "" if found.query.is_averaged else "the result does not depend on luck."
    if said and words.is_uncertain(found.plan.tests):
        return f"If each test costs just its average, then {said} The costs are uncertain, and add a risk of their own."
    return capital(said)


def _say_spread(profile: RiskProfile, words: Words) -> str:
    low, high = map(profile.quantile, USUAL_OUTCOMES)
    if low == high:
        usual = f"is {words.amounts.apart(low, float(np.ptp(profile.totals)))}"
    else:
        usual = f"lies between {' and '.join(words.amounts.around(low, high))}"
    can_go_either_way = profile.totals[0] < 0 < profile.totals[-1]
    loss = f", and the chance of a loss is {say_chance(profile.chance_below(0))}" if can_go_either_way else ""
    return f"at least nine times in ten the result {usual}{loss}."


def say_turn(change: AdviceChange, words: Words) -> str:
    """Say what to do past a switching value."""
    seen = [(node, state) for node, state in change.after.items() if not isinstance(words.node(node), Decision)]
    then = words.step(change.then)
    if len(seen) > MOST_RESULTS_NAMED:
        return f"on one branch that follows {len(seen)} results, {then}"
    if seen:
        return f"once {words.clauses(seen)}, {then}"
    if change.is_first_step and change.was.option is None and change.then.option is not None:
        return f"{then} without testing first"
    return then if change.is_first_step else f"where the plan says “{words.step(change.was)}”, {then}"


def say_switch(change: AdviceChange, words: Words) -> tuple[str, str]:
    """Return where the advice turns, such as "above 12", and the number's present value."""
    number, (now, to) = change.parameter, words.values(change.parameter, change.to)
    is_uncertain = number.kind == "parameter" and words.network.parameters.sources[number.node]
    if change.is_once_known:
        return f"known to be {now}", "uncertain"
    if not change.distance:
        return f"any {'higher' if change.rises else 'lower'}", now
    if change.is_inclusive:
        return f"{to} or {'more' if change.rises else 'less'}", f"about {now}" if is_uncertain else now
    return f"{'above' if change.rises else 'below'} {to}", f"about {now}" if is_uncertain else now


def say_change(change: AdviceChange, words: Words) -> str:
    """Only what is best just past a switching value has been found, so no more than that is claimed."""
    number, (switch, now) = words.number(change.parameter), say_switch(change, words)
    turn = say_turn(change, words)
    if not change.is_first_step or change.after:
        turn = f"{turn} instead, and the plan changes from that point"
    elif change.was.option is not None or change.then.option is None:
        turn += " instead"
    if change.is_once_known:
        base, until = words.values(change.parameter, change.to if change.until is None else change.until)
        side = "above" if (change.until or 0.0) > change.to else "below"
        back = "" if change.until is None else f" The present advice returns if it is known to be just {side} {until}."
        return f"If {number}, now uncertain, were known to be at its base value of {base}, {turn}.{back}"
    far = ", so this is far off" if change.distance > 1 else ""
    near = f"just {switch}" if change.distance and not change.is_inclusive else switch.replace("any", "even slightly")
    others = listing(f"“{words.title(name)}”" for name in change.moves_too)
    return f"If {number} is {near} (now {now}{far}){f', with {others} following it' if others else ''}, {turn}."


def _nearest_of_many_nodes(changes: list[AdviceChange]) -> list[AdviceChange]:
    """Return one change for each number, with each node's nearest ahead of any node's second.

    A payoff of 0 gives way to its node's others, since it is mostly what they are measured from.
    """
    of_node: dict[tuple[str, str], AdviceChange] = {}
    of_number: dict[str, AdviceChange] = {}
    for change in sorted(changes, key=lambda each: (not each.parameter.value, each.distance)):
        of_node.setdefault((change.parameter.node, change.parameter.kind), change)
        of_number.setdefault(str(change.parameter), change)
    ahead = sorted(of_node.values(), key=lambda change: change.distance)
    return [*ahead, *(change for change in of_number.values() if change not in ahead)]


def leading_changes(varied: AdviceSensitivity) -> list[AdviceChange]:
    """Return plausible changes, those to the first step leading. If that is firm, the last says what it would take."""
    first, later, far_first, far_later = (
        _nearest_of_many_nodes([c for c in varied.changes if (c.distance > 1, not c.is_first_step) == kind])
        for kind in itertools.product((False, True), repeat=2)
    )
    if first:
        return [*sorted(first[:MOST_CHANGES], key=lambda change: change.distance), *later][:MOST_CHANGES]
    plausible = later[: MOST_CHANGES - bool(far_first)]
    return [*plausible, *(far_first or far_later)[: 1 if plausible else MOST_CHANGES - 1]]


def what_would_change_it(found: Recommendation, words: Words) -> Section:
    if isinstance(varied := found.sensitivity, BeliefNetError):
        return Section("What would change it", [[f"This could not be worked out. {varied}"]])
    lines = [Item("•", say_change(each, words)) for each in leading_changes(varied)]
    return Section("What would change it", [[*lines, FURTHER_ON] if lines else []])
