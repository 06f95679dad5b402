"""What sets of tests, plans, new tests and thresholds show."""

from collections.abc import Iterator

from beliefnet.analysis.test_selection.plans import Plan
from beliefnet.analysis.test_selection.points import Choose, RunTest, Stop, count_points
from beliefnet.analysis.test_selection.sets import BestTests
from beliefnet.analysis.test_selection.thresholds import Thresholds
from beliefnet.analysis.value_of_information.new_tests import NewTest
from beliefnet.analysis.value_of_information.together import JointValue
from beliefnet.model.interval_names import IntervalName
from beliefnet.model.names import listing
from beliefnet.model.odds import say_percent, shares_of, uncertain
from beliefnet.present.candidate_sentences import WHAT_A_BIT_IS
from beliefnet.present.document import (
    Document,
    Item,
    Span,
    Table,
    say_estimate,
    say_number,
    say_numbers,
    say_with_error,
    shortened,
    titled,
    view,
)
from beliefnet.present.plan_boxes import Box, ShownPlan, policy_in_place_of_tree, shown_plan
from beliefnet.present.views.decisions import say_left_out
from beliefnet.present.views.policies import policy_document


def _gain(value: float, cost: float, net: float | None, costing: str = "costs") -> str:
    if net is None:
        return f"It gives {say_number(value)} bits and {costing} {say_number(cost)}. {WHAT_A_BIT_IS}"
    return f"It is worth {say_number(value)} and {costing} {say_number(cost)}, for a net gain of {say_number(net)}."


def say_unpriced(result: BestTests | Plan) -> str:
    return f"No cost is set for {listing(result.unpriced)}, so that counts as free." if result.unpriced else ""


def _caveats(result: BestTests | Plan) -> Document:
    return [*filter(None, [say_unpriced(result)]), *say_left_out(result.left_out)]


def _say_missed(result: BestTests | Plan) -> str:
    return say_number(result.most_missed) + (" bits" if result.net is None else "")


def _exactness(result: BestTests | Plan) -> Document:
    if result.exact:
        return _caveats(result)
    sentence = f"This is the best found, not surely the best, which could be up to {_say_missed(result)} better."
    if result.untried:
        sentence = (
            f"This is the best found, not surely the best: there were too many tests to try {listing(result.untried)} "
            f"as well. At most {_say_missed(result)} is missed."
        )
    return [*_caveats(result), sentence]


def _parameters_together(found: JointValue) -> Document:
    """The parts are from simulations as long as the whole's, so they are rounded as it is."""

    def say(figure: float) -> str:
        return say_with_error(figure, found.error)[0]

    cost = f" Its tests cost {say_number(found.cost)}." if found.cost else ""
    term = "EVPI" if found.is_every_parameter else "EVPPI"
    members = [[each.name, say(each.alone), say(each.beside_the_rest)] for each in found.members.values()]
    synergies = (found._synergy(each.names) for each in found.pairs)
    pairs = [
        [
            " + ".join(each.names),
            say(each.value),
            *say_with_error(synergy.gain.amount, synergy.error),
            each.relation if each.synergy else "additive, within the error",
        ]
        for each, synergy in zip(found.pairs, synergies, strict=True)
    ]
    return [
        titled(f"Knowing {listing(found.members)} together", found.given),
        f"It is worth {say_estimate(found.value, found.error)} ({term}).{cost}",
        Table(["Name", "Alone", "Beside the rest"], "<>>", members),
        *([Table(["Pair", "Together", "Over their sum", "±", ""], "<>>><", pairs)] if pairs else []),
    ]


@view.register
def _(found: JointValue) -> Document:
    if found.has_parameters:
        return _parameters_together(found)
    members = found.members.values()
    columns = (
        list(found.members),
        say_numbers(m.alone for m in members),
        say_numbers(m.beside_the_rest for m in members),
    )
    document: Document = [
        titled(f"Observing {listing(found.members)} together", found.given),
        f"It is worth {say_estimate(found.value, found.error)}."
        if found.error and not found.cost
        else _gain(found.value, found.cost, found.net),
        Table(["Node", "Alone", "Beside the rest"], "<>>", list(zip(*columns, strict=True))),
    ]
    pairs = found.pairs
    figures = zip(pairs, say_numbers(p.value for p in pairs), say_numbers(p.synergy for p in pairs), strict=True)
    rows = [[" + ".join(pair.names), value, synergy, pair.relation] for pair, value, synergy in figures]
    return document + (
        shortened(Table(["Pair", "Together", "Over their sum", ""], "<>><", rows), "pairs") if rows else []
    )


@view.register
def _(best: BestTests) -> Document:
    document: Document = [titled("The best set of tests", best.given)]
    if not best.tests:
        document.append("Run no test.")
    elif best._is_staged:
        then = "and then" if best._is_ordered else "and"
        document.append(_gain(best.value, best.cost, best.net, "on average costs"))
        document += [Item("•", f"Before {each}, run {listing(tests, then)}.") for each, tests in best.schedule.items()]
        document += (
            [f"Skip {listing(best._conditional, 'or')} wherever its condition fails."] if best._conditional else []
        )
    else:
        document.append(f"Run {listing(best.tests)}. {_gain(best.value, best.cost, best.net)}")
    return document + _exactness(best)


def say_box(plan: Plan, box: Box) -> tuple[str, str]:
    """Return what to do in a box of a plan, and any figure that goes with it."""
    point = box.points[0]
    if isinstance(point, Choose):
        return f"choose {point.choose} for {point.decision}", ""
    if isinstance(point, RunTest):
        if point.is_observed_anyway:
            return f"observe {point.test}", ""
        return f"test {point.test}", f"cost {say_number(point.cost)}"
    stops = [each for each in box.points if isinstance(each, Stop)]
    low, high = min(each.worth for each in stops), max(each.worth for each in stops)
    shares = shares_of(each.probability for each in stops) if low < high else []
    mean = sum(share * each.worth for share, each in zip(shares, stops, strict=True)) if shares else low
    if plan.unit == "bits":
        return f"stop: {plan.subject} is most likely {point.choose}", say_percent(uncertain(mean) if shares else mean)
    figure = say_number(mean)
    if plan.measure == "certain equivalent":  # these cannot be averaged
        figure = " to ".join(dict.fromkeys(map(say_number, (low, high))))
    action = f"choose {point.choose}" if point.choose else f"decide {plan.subject} by what it observes"
    return action + (f" for {point._decision}" if point._decision else ""), f"{plan.measure} {figure}"


def _lines(plan: Plan, box: Box, lead: str, depth: int) -> Iterator[Item]:
    """Decisions in a row share a line with the step that follows them."""
    steps = [box]
    while isinstance(box.points[0], Choose) and box.branches:
        box = box.branches[0].then
        steps.append(box)
    said = (say_box(plan, step) for step in steps)
    text = ", then ".join(f"{action} ({figure})" if figure else action for action, figure in said)
    yield Item("•", f"{lead} {text}{', and go on …' if box.is_cut else '.'}", depth)
    if isinstance(point := box.points[0], RunTest):
        for results, chance, then in box.branches:
            yield from _lines(
                plan, then, f"If {point.test} {_say_results(results)} ({say_percent(chance)}),", depth + 1
            )


def say_shortening(shown: ShownPlan) -> str:
    """Say how what is shown differs from the whole plan, if it does."""
    plan = shown.plan
    if shown.is_cut:
        size = f"{shown.size:,}" if shown.size else "very many"
        return f"The plan has {size} boxes. Only the likeliest of its first steps are shown."
    if plan.share_kept is None or (plan.share_kept == 1 and not shown.is_pruned):
        return ""
    pruned = f"The plan has {shown.size:,} boxes. This is its" if shown.is_pruned else "This is the plan's"
    boxes, kept = count_points(plan.start), "bits" if plan.net is None else "net gain"
    return (
        f"{pruned} best pruning to at most {boxes:,} {'box' if boxes == 1 else 'boxes'}, "
        f"which keeps {say_percent(plan.share_kept)} of its {kept}."
    )


@view.register
def _(plan: Plan) -> Document:
    if policy := policy_in_place_of_tree(plan):
        gain = [_gain(plan.value, plan.expected_cost, plan.net, "on average costs")] if plan.tests else ["Run no test."]
        return [
            titled("The best plan of tests over the steps", plan.given),
            *gain,
            *policy_document(policy),
            *_exactness(plan),
        ]
    shown, is_protocol = shown_plan(plan), plan.share_kept not in (None, 1)
    kind = "A short protocol" if is_protocol else "The best plan"
    document: Document = [titled(f"{kind} of tests for {plan.subject}", plan.given)]
    if plan.tests:
        document.append(_gain(plan.value, plan.expected_cost, plan.net, "on average costs"))
    if shortening := say_shortening(shown):
        short = shown.plan
        figures = _gain(short.value, short.expected_cost, short.net, "on average costs").removesuffix(WHAT_A_BIT_IS)
        document.append(f"{shortening} {figures}".rstrip() if shown.is_pruned else shortening)
    document += _lines(shown.plan, shown.boxes(), "First" if shown.plan.tests else "Run no test, and", 0)
    if shown.plan.tests and plan.unit == "utility":
        document.append(f"Each {plan.measure} is before the tests' costs.")
    if is_protocol:
        return document + _caveats(plan) + [f"The best plan of any size could be up to {_say_missed(plan)} better."]
    return document + _exactness(plan)


@view.register
def _(test: NewTest) -> Document:
    aim = f"To beat a price of {say_number(test.price)}" if test.price and test.net is not None else "To be of any use"
    needs = {
        "both sensitivity and specificity above {}": test.break_even_accuracy,
        "sensitivity above {} at this specificity": test.break_even_sensitivity,
        "specificity above {} at this sensitivity": test.break_even_specificity,
    }
    ways = [way.format(say_percent(least)) for way, least in needs.items() if least is not None]
    document: Document = [
        titled(f"A new test for {test.detects}", test.given),
        f"{_gain(test.value, test.price, test.net)} A perfect test would give {say_number(test.perfect_value)}.",
        f"{aim}, it needs {listing(ways, 'or')}." if ways else f"{aim}, not even a perfect test would do.",
    ]
    if len(test.repeats) > 1:
        nets = say_numbers(
            None if test.net is None else value - runs * test.price for runs, value in test.repeats.items()
        )
        figures = zip(test.repeats, say_numbers(test.repeats.values()), nets, strict=True)
        rows = [
            [str(runs), value, net, "best" if net and runs == test.best_repeats else ""] for runs, value, net in figures
        ]
        document += shortened(Table(["Runs", "Value", "" if test.net is None else "Net", ""], ">>><", rows), "rows")
    return document


@view.register
def _(found: Thresholds) -> Document:
    now = next(each for each in found.ranges if found.belief <= each.high)
    rows = [
        [
            say_percent(each.low),
            say_percent(each.high),
            f"test {each.test} first"
            if each.test
            else f"choose {each.choose}"
            if each.choose
            else "decide by what is observed",
            Span(each.low, each.high, found.belief),
            f"now {say_percent(found.belief)}" if each is now else "",
        ]
        for each in found.ranges
    ]
    title = titled(f"What is best at each belief in {found.hypothesis}", found.given)
    document: Document = [title, Table(["From", "To", "Best", "", ""], ">><<<", rows)]
    if found.tests and found.stands is not None:
        document.append(
            f"The present choice has a {say_percent(found.stands)} chance of standing after {listing(found.tests)}."
        )
    return document


def _say_results(results: list[str]) -> str:
    return f"{'is' if isinstance(results[0], IntervalName) else '='} {' or '.join(results)}"
