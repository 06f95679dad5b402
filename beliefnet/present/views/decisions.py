"""What advice and rankings show."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from beliefnet.analysis.influence_diagrams.advice import Advice, chance_best_if_found
from beliefnet.analysis.influence_diagrams.policies import Policy
from beliefnet.analysis.value_of_information.ranking import Ranking
from beliefnet.analysis.value_of_information.valued_candidate import Candidate
from beliefnet.model.interval_names import IntervalName, joined
from beliefnet.model.names import listing
from beliefnet.model.odds import say_percent
from beliefnet.present.candidate_sentences import BY_BITS_FOR_COST, WHAT_A_BIT_IS, remark, say_bits, say_drawn_percent
from beliefnet.present.document import (
    MOST_ROWS_SHOWN,
    Bar,
    Document,
    Heading,
    Table,
    say_estimate,
    say_number,
    say_numbers,
    say_with_error,
    shortened,
    titled,
    view,
)

OUTCOME_LEVELS = (0.05, 0.5, 0.95)
ONE_STRATEGY = "Tests can be worth more together than alone. A plan of tests gives one strategy over them all."
CUT = "Cutting the quantities into intervals may have moved these by up to {}."
PolicyRow = tuple[list[str], str, float]  # what is seen, what to choose, and how often


def _say_averaged(error: float) -> str:
    if not error:
        return "This is averaged over the uncertain parameters. The draws show no error, but can miss rare values."
    return f"This is averaged over the uncertain parameters, with a standard error of about {say_number(error, 1)}."


def _joined_rows(rows: list[PolicyRow], place: int) -> list[PolicyRow]:
    """Join the rows that differ only by neighbouring intervals of the quantity seen at this place."""
    runs = defaultdict[tuple[str, ...], list[tuple[str, float]]](list)
    for seen, choose, chance in rows:
        run = runs[*seen[:place], *seen[place + 1 :], choose]
        if run and len(names := joined([run[-1][0], seen[place]])) == 1:
            run[-1] = names[0], run[-1][1] + chance
        else:
            run.append((seen[place], chance))
    return [([*key[:place], name, *key[place:-1]], key[-1], p) for key, run in runs.items() for name, p in run]


def policy_table(policy: Policy) -> Document:
    if not policy.depends_on:
        return [f"{policy.decision}: always choose {policy.instructions[0].choose}."]
    numbers = [at for at, state in enumerate(policy.instructions[0].when.values()) if isinstance(state, IntervalName)]
    listed = policy.instructions if numbers else policy.instructions[:MOST_ROWS_SHOWN]
    every = [(list(each.when.values()), each.choose, each.probability) for each in listed]
    every = _joined_rows(every, numbers[-1]) if numbers else every
    rows = [[*seen, choose, say_percent(chance)] for seen, choose, chance in every[:MOST_ROWS_SHOWN]]
    hidden = len(every if numbers else policy.instructions) - len(rows)
    headings = [*(f"If {node}" for node in policy.depends_on), f"Choose {policy.decision}", "How often"]
    table = Table(headings, "<" * (len(headings) - 1) + ">", rows)
    return [table, f"… and {hidden:,} more situations."] if hidden else [table]


def _options(advice: Advice, measure: str) -> Document:
    columns = {"Option" if advice.best else "Always choosing": list(advice.options)}
    columns[measure] = say_numbers(advice.options.values())
    closed = [option for option in advice.network[str(advice.decision)].states if option not in advice.options]
    notes: Document = [f"Not available, or not always: {listing(closed)}."] if closed else []
    if not advice.options:
        return notes
    if advice.is_averaged:
        notes.append(_say_averaged(max(advice.errors.values())))
        if (
            advice.best
            and max(advice.errors.values()) > abs(advice.options[advice.best]) > 10 * advice.errors[advice.best]
        ):
            notes.append(f"That is the largest: for {advice.best} it is {say_number(advice.errors[advice.best], 1)}.")
        worths = sorted(advice.options.values())
        if advice.best and len(worths) > 1 and 0 < worths[-1] - worths[-2] < 3 * advice.lead_error:
            notes.append("The lead of the best option is within its own error. Take more draws to be sure of it.")
        if len(worths) > 1 and (chances := chance_best_if_found(advice)):
            columns["Chance best"] = [say_drawn_percent(each, advice.chance_best_error) for each in chances.values()]
            points = say_number(100 * advice.chance_best_error, 1)
            notes.append(f"Chance best is how often an option would win if they were known (± {points} points).")
    elif advice.has_quantities:
        notes.append(CUT.format(say_number(max(advice.errors.values()), 1)))
    columns[""] = ["best" if option == advice.best else "" for option in advice.options]
    alignment = "<" + ">" * (len(columns) - 2) + "<"
    return [
        Table(list(columns), alignment, list(zip(*columns.values(), strict=True))),
        *filter(None, [" ".join(map(str, notes))]),
    ]


def _totals(advice: Advice) -> Document:
    if not (totals := advice.totals):
        return []
    names = list(next(iter(totals.values())))
    columns = (say_numbers(own[name] for own in totals.values()) for name in names)
    return [Table(["Totals over the steps", *names], "<" + ">" * len(names), list(zip(totals, *columns, strict=True)))]


def _outcomes(advice: Advice) -> Document:
    if listed := advice.listed_outcomes:
        outcomes = [[say_number(total), say_percent(chance), Bar(chance)] for total, chance in listed.items()]
        return shortened(Table(["Outcome", "Chance", ""], ">><", outcomes), "outcomes")
    if (advice.has_uncertain_utilities or advice.has_quantities) and (
        points := advice.outcome_quantiles(OUTCOME_LEVELS)
    ):
        low, median, high = (say_number(point, 3) for point in points)
        return [f"The outcome has a median of about {median}, and its 5% and 95% points are {low} and {high}."]
    return ["There are too many combinations to list the outcomes."]


@view.register
def _(advice: Advice) -> Document:
    risky = advice.certain_equivalent is not None
    measure = "Certain equivalent" if risky else "Expected utility"
    worth = f"{measure}: {say_number(advice.certain_equivalent if risky else advice.expected_utility)}."
    if advice.decision is None:
        document: Document = [titled("Every decision is made", advice.given), worth]
    else:
        verdict = f"Choose {advice.best}." if advice.best else "The best option depends on what is observed."
        document = [
            titled(f"Decision {advice.decision}", advice.given),
            f"{verdict} {worth}",
            *_options(advice, measure),
        ]
    is_cohort = False
    if type(advice) is not Advice:  # most networks never need a long strategy
        from beliefnet.analysis.influence_diagrams.advice_over_time import AdviceOverTime, CohortAdvice
        from beliefnet.present.views.policies import policy_document

        is_cohort = isinstance(advice, CohortAdvice)
    if type(advice) is not Advice and isinstance(advice, AdviceOverTime):
        bound = f"This is the best found, not surely the best. No strategy can pass {say_number(advice.upper_bound)}."
        return [*document, *policy_document(advice.policy), *([] if advice.optimal else [bound])]
    for policy in advice.policies.values():
        if policy.depends_on or policy.decision != advice.decision:
            document += policy_table(policy)
    document += _totals(advice) if is_cohort else _outcomes(advice)
    if other := advice.limited_memory:
        less = say_number(other.certain_equivalent if risky else other.expected_utility)
        document.append(
            "This assumes perfect recall. If each decision knew only what it observes (limited memory, as in Hugin), "
            f"the {measure.lower()} would be {'' if other.optimal else 'at least '}{less}."
        )
    if not advice.optimal:
        document.append(
            "This is a local optimum: no single policy can be improved, but there are too many strategies to try "
            f"them all. None can pass {say_number(advice.upper_bound)}."
        )
    return document


@view.register
def _(ranking: Ranking) -> Document:
    title = (
        f"Value of information before {ranking.decision}" if ranking.decision else f"Information about {ranking.target}"
    )
    document: Document = [titled(title, ranking.given), *_standing(ranking)]
    apart, parameters = ([c for c in ranking.apart if c.is_parameter == wanted] for wanted in (False, True))
    if tests := ranking.tests:
        document += [_candidates(ranking, tests), *_verdict(ranking)]
    elif (apart or not parameters) and not ranking.later:
        no_test = "None of these nodes is a test. One that can be observed needs a cost, even 0."
        document.append(no_test if apart else "There is nothing left to observe.")
    if later := ranking.later:
        document += [Heading("Tests for later decisions, each valued alone"), _candidates(ranking, later), ONE_STRATEGY]
    if apart:
        worth = "be worth (EVPPI)" if ranking.decision else "tell you"
        document.append(Heading(f"Not tests: what knowing each would {worth}"))
        document += shortened(_candidates(ranking, apart), "nodes")
    if ranking.is_averaged and ranking.decision and (tests or apart):
        document.append(_say_averaged(max(each.error for each in (*tests, *apart))))
    elif ranking.has_quantities and ranking.decision and (tests or apart):
        document.append(CUT.format(say_number(max(each.error for each in (*tests, *apart)), 1)))
    if parameters:
        document += [Heading("Parameters: what knowing each would be worth (EVPPI)"), *_parameters(ranking, parameters)]
    document += say_left_out(ranking.left_out)
    if not ranking.optimal:
        document.append("Under limited memory these values compare local optima, so they are not exact.")
    return document


def _parameters(ranking: Ranking, parameters: list[Candidate]) -> Document:
    most = max(each.value or 0 for each in parameters) or 1
    rows = [
        [
            each.name,
            *say_with_error(each.value or 0, each.error),
            say_percent(each.change_probability) if each.change_probability else "",
            Bar((each.value or 0) / most),
            remark(each) or ranking.label_of(each.name),
        ]
        for each in parameters
    ]
    changes = "Changes choice" if any(each.change_probability is not None for each in parameters) else ""
    return shortened(Table(["Parameter", "Value", "±", changes, "", ""], "<>>><<", rows), "parameters")


def say_left_out(left_out: Mapping[str, str]) -> Document:
    reasons: dict[str, list[str]] = {}
    for name, reason in left_out.items():
        reasons.setdefault(reason, []).append(name)
    return [f"Left out: {listing(names)} ({reason})." for reason, names in reasons.items()]


def _candidates(ranking: Ranking, candidates: list[Candidate]) -> Table:
    """Tabulate either the tests or the nodes that stand apart."""
    deciding, are_tests = ranking.decision is not None, candidates[0].is_test
    priced = any(c.cost for c in candidates)
    columns: list[tuple[str, str, Sequence[str | Bar]]] = [
        ("Observe" if are_tests else "Node", "<", [c.name for c in candidates])
    ]
    if candidates[0].before != ranking.decision:
        columns.append(("Before", "<", [c.before or "" for c in candidates]))
    if deciding:
        columns.append(("Value", ">", say_numbers(c.value for c in candidates)))
    if deciding and are_tests:
        columns.append(("Cost", ">", say_numbers(c.cost for c in candidates)))
        columns.append(("Net", ">", say_numbers(c.net for c in candidates)))
    if ranking.target:
        columns.append(("Bits", ">", [say_bits(c.bits) for c in candidates]))
    if deciding:
        columns.append(("Changes choice", ">", [say_percent(c.change_probability or 0) for c in candidates]))
    elif priced:
        columns.append(("Cost", ">", say_numbers(c.cost for c in candidates)))
        rates = [say_bits((c.bits or 0) / c.cost) if c.cost else "free" for c in candidates]
        columns.append(("Bits ÷ cost", ">", rates))
    else:
        most = max(c.bits or 0 for c in ranking.values()) or 1
        columns.append(("", "<", [Bar((c.bits or 0) / most) for c in candidates]))
    columns.append(("", "<", list(map(remark, candidates))))
    headings, sides, cells = zip(*columns, strict=True)
    return Table(headings, "".join(sides), list(zip(*cells, strict=True)))


def _standing(ranking: Ranking) -> list[str]:
    lines = []
    if ranking.decision:
        choice = f"choose {ranking.choice}" if ranking.choice else "follow the best policy"
        lines.append(f"Without more information, {choice}: that is worth {say_number(ranking.expected_utility)}.")
        lines += _perfect_information(ranking)
        if ranking._discount:
            lines.append(f"Values and costs are present values, discounted by {100 * ranking._discount:g}% a step.")
    if ranking.target:
        lines.append(f"Knowing {ranking.target} itself would give {say_bits(ranking.entropy)} bits.")
        lines.append(WHAT_A_BIT_IS)
    if not ranking.decision and any(test.cost for test in ranking.tests):
        lines.append(BY_BITS_FOR_COST)
    return lines


def _perfect_information(ranking: Ranking) -> list[str]:
    """With uncertain parameters, EVPI means knowing those. Seeing the nodes of one case as well can add far more."""
    when, then = (f" before {ranking.decision}", " seen then") if ranking.has_later_decisions else ("", "")
    ceiling = None if ranking.ceiling is None else say_estimate(ranking.ceiling, ranking.ceiling_error)
    lines, what = [], "Perfect information (EVPI)"
    if ranking.is_averaged:
        evpi = ranking.parameters_evpi and say_estimate(ranking.parameters_evpi.value, ranking.parameters_evpi.error)
        what = "Knowing every parameter (EVPI)"
        if evpi != ceiling:
            lines = [f"{what}{when} would add {evpi}."] if evpi else []
            what = "Knowing every parameter and seeing every node"
    if ceiling and ranking.ceiling_waives_conditions:
        return [*lines, f"No information{when} can add more than {ceiling}, even if it opened the options."]
    return [*lines, f"{what}{when} would add {ceiling}, and nothing{then} can add more."] if ceiling else lines


def _verdict(ranking: Ranking) -> list[str]:
    if ranking.best:
        return [ranking.best.sentence]
    if ranking.later:
        return [f"No test is worth its cost on its own before {ranking.decision}."]
    if ranking.decision:
        return ["No test is worth its cost on its own." if ranking.apart else "Nothing is worth its cost on its own."]
    return [f"No one {'test' if ranking.apart else 'node'} says anything more."]
