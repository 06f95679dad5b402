"""What a strategy over many steps shows, and what cost per effect does."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from beliefnet.analysis.influence_diagrams.compact_policies import BeliefRule, CompactPolicy, PolicyLine
from beliefnet.analysis.influence_diagrams.cost_effectiveness import CostEffectiveness
from beliefnet.model.names import listing
from beliefnet.model.odds import say_percent
from beliefnet.model.time.slices import split_index
from beliefnet.present.document import Document, Table, say_estimate, say_number, say_numbers, titled, view
from beliefnet.present.node_phrases import capitalised

MOST_SITUATIONS = 20
LEAST_ERROR_SHOWN = 2e-5  # of a figure, which is about its last digit
AVERAGED = "Costs and effects are averaged over the uncertain numbers. A ± is a standard error, where that would show."


class PolicyWording:
    """How a policy is put to an analyst, who knows the nodes by name. A report has its own, for a client."""

    off_the_rules = "After any other history, enter it as evidence and ask again."
    past_those_shown = (
        "On reaching one, enter the history as evidence and ask again. The result as JSON lists them all."
    )

    def title(self, node: str) -> str:
        return node

    def step(self, node: str, option: str | None = None) -> str:
        return f"test {node}" if option is None else f"choose {option}"

    def results(self, test: str, states: Sequence[str]) -> str:
        return listing(states, "or")

    def belief(self, node: str, state: str) -> tuple[str, str]:
        """Return the belief to go by, for a sentence and for a heading."""
        return f"belief that {node} is then {state}", f"P({node} = {state})"

    def seen(self, states: Iterable[tuple[str, str]]) -> str:
        return ", ".join(f"{node} = {state}" for node, state in states)

    def chosen(self, options: Iterable[tuple[str, str]], verb: str = "") -> str:
        """`verb` makes an instruction of them, where they are not one already."""
        return f"{verb} {self.seen(options)}".lstrip()

    def on_average(self, times: Mapping[tuple[str, str | None], str]) -> str:
        said = (
            f"runs {node} {n}" if option is None else f"chooses {option} {n}" for (node, option), n in times.items()
        )
        return f"On average it {listing(said)}."


def _template_name(name: str) -> str:
    return indexed.name if (indexed := split_index(name)) else name


def _counts(policy: CompactPolicy) -> dict[tuple[str, str | None], float]:
    """Return how many times, on average, each test is run and each option is taken over all the steps."""
    counts = defaultdict[tuple[str, str | None], float](float)
    for (node, option), chance in policy.chances.items():
        if split_index(node):
            counts[_template_name(node), option] += chance
    return counts


def _usual_options(policy: CompactPolicy) -> dict[str, str]:
    counts = _counts(policy)
    return {node: option for node, option in sorted(counts, key=counts.__getitem__) if option}


def _on_average(policy: CompactPolicy, say: PolicyWording) -> Document:
    usual = _usual_options(policy)
    counts = {
        (node, option): say_number(count, 3)
        for (node, option), count in _counts(policy).items()
        if option is None or option != usual[node]
    }
    times = {what: "once" if count == "1" else f"{count} times" for what, count in counts.items()}
    return [say.on_average(times)] if times else []


def _say_instruction(lines: Sequence[PolicyLine], say: PolicyWording, done: int = 0) -> str:
    """The lines agree on the results of the first `done` tests."""
    if len(lines[0].seen) == done:
        return say.step(*lines[0].choose[0])
    test, ways = say.step(lines[0].seen[done][0]), "; ".join(_say_ways(lines, say, done))
    return f"{test} ({ways})" if done else f"{test}: {ways}"


def _say_ways(lines: Sequence[PolicyLine], say: PolicyWording, done: int) -> list[str]:
    """Say what follows each result of the next test. Results that lead to the same are named together."""
    results = defaultdict[str, list[str]](list)
    for result, own in itertools.groupby(lines, lambda line: line.seen[done][1]):
        results[_say_instruction(list(own), say, done + 1)].append(result)
    return [f"if {say.results(lines[0].seen[done][0], own)}, {then}" for then, own in results.items()]


def _say_rule(rule: BeliefRule, say: PolicyWording) -> list[str]:
    """A rule with several tests takes a row for each way on from the first."""
    if all(len(line.seen) <= 1 for line in rule.lines):
        return [_say_instruction(rule.lines, say)]
    return [f"{say.step(rule.lines[0].seen[0][0])}:", *(f"• {way}" for way in _say_ways(rule.lines, say, 0))]


def _say_ranges(rules: Sequence[BeliefRule]) -> list[str]:
    """Give the beliefs that arise, and no cut between them, which would be read as a threshold.

    They are rounded outwards, to as few digits as keep them apart.
    """
    if len(rules) == 1:
        return ["any"]
    for digits in itertools.count(1):
        whole = 10 ** (digits + 2)
        ends = [(math.floor(round(r.low * whole, 6)), math.ceil(round(r.high * whole, 6))) for r in rules]
        if all(below[1] < above[0] for below, above in itertools.pairwise(ends)):
            break
    return [" to ".join(f"{end / 10**digits:.12g}%" for end in dict.fromkeys(own)) for own in ends]


def _by_belief(policy: CompactPolicy, say: PolicyWording) -> Document:
    assert policy.belief
    rows = []
    for (first, last), group in itertools.groupby(policy.rules, lambda rule: (rule.first, rule.last)):
        rules, steps = list(group), f"{first} to {last}" if last > first else str(first)
        for number, (rule, belief) in enumerate(zip(rules, _say_ranges(rules), strict=True)):
            action, *ways = _say_rule(rule, say)
            rows += [["" if number else steps, belief, action], *(["", "", way] for way in ways)]
    belief, heading = say.belief(*policy.belief)
    guide = (
        f"At each step, go by the {belief}, given all that has been seen and done before "
        "that step's tests. The ranges are the beliefs that arise while these rules are followed, and not thresholds. "
        f"{say.off_the_rules}"
    )
    return [guide, Table(["Steps", heading, say.title(policy.rules[0].lines[0].choose[0][0])], "<<<", rows)]


def _by_situation(policy: CompactPolicy, say: PolicyWording) -> Document:
    usual = _usual_options(policy)

    def unusual(line: PolicyLine) -> list[tuple[str, str]]:
        return [each for each in line.choose if usual.get(_template_name(each[0])) != each[1]]

    def say_next(line: PolicyLine) -> str:
        if line.then is None:
            return "the end"
        return f"{line.then}: {say.title(policy.situations[line.then][0].seen[0][0])}"

    shown = list(policy.situations)[:MOST_SITUATIONS]  # which are the earliest, so that no first step is missing
    rows = [
        [
            *(["", ""] if place else [str(number), say_percent(policy.reached[number])]),
            say.seen(line.seen),
            say.chosen(unusual(line)),
            say_next(line),
        ]
        for number in shown
        for place, line in enumerate(policy.situations[number])
    ]
    otherwise = f" Where nothing else is said, {say.chosen(usual.items())}." if usual else ""
    if not (start := policy.situations[1][0]).seen and start.then is None:
        chosen = f"{capitalised(say.chosen(unusual(start), 'choose'))}.{otherwise}" if unusual(start) else ""
        return [chosen or f"At every step, {say.chosen(usual.items(), 'choose')}."]
    hidden = len(policy.situations) - len(shown)
    has_several = any(len(line.seen) > 1 for number in shown for line in policy.situations[number])
    in_turn = " Where a line names several, test or observe each in turn, for as long as the line fits." * has_several
    return [
        f"Start in situation 1, and go on by what each test or observation shows.{in_turn}{otherwise}",
        Table(["Situation", "Chance", "If", "Choose", "Next, and what to see there"], ">><<<", rows),
        *([f"… and {hidden:,} later situations. {say.past_those_shown}"] if hidden else []),
    ]


@view.register
def policy_document(policy: CompactPolicy) -> Document:
    return policy_in_words(policy, PolicyWording())


def policy_in_words(policy: CompactPolicy, say: PolicyWording) -> Document:
    by_situation = sum(map(len, policy.situations.values()))
    is_by_belief = policy.rules and len(policy.rules) <= by_situation
    shown = _by_belief if is_by_belief else _by_situation
    return [*shown(policy, say), *(_on_average(policy, say) if by_situation > 1 else [])]


@view.register
def _(found: CostEffectiveness) -> Document:
    options, errors = found.options, found._errors

    def with_errors(name: str, place: int, plain: Iterable[str]) -> Iterator[str]:
        for each, written in zip(options, plain, strict=True):
            figure, error = getattr(each, name), errors[each.option][place] if errors else 0.0
            yield say_estimate(figure, error) if error > LEAST_ERROR_SHOWN * abs(figure or 0.0) else written

    columns = (
        [each.option for each in options],
        with_errors("cost", 0, say_numbers(each.cost for each in options)),
        with_errors("effect", 1, say_numbers(each.effect for each in options)),
        with_errors("ratio", 2, (say_number(each.ratio) for each in options)),
        [
            f"against {each.against}" if each.against else "" if each.status == "efficient" else each.status
            for each in options
        ],
    )
    headings = ["Option", found.cost, found.effect, "Cost per unit", ""]
    title = titled(f"The extra cost of each extra unit of {found.effect} (ICER)", found.given)
    return [title, Table(headings, "<>>><", list(zip(*columns, strict=True))), *([AVERAGED] if errors else [])]
