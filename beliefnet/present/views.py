"""What each kind of result shows."""

import math
from collections.abc import Sequence

from beliefnet.analysis.assignments import JointBelief, Likeliest
from beliefnet.analysis.beliefs import Beliefs
from beliefnet.analysis.decisions import Advice, Policy
from beliefnet.analysis.ledger import Ledger, natural_frequency
from beliefnet.analysis.overview import Overview
from beliefnet.analysis.value import Ranking
from beliefnet.inference.limits import say_bytes
from beliefnet.model.errors import TooLargeError
from beliefnet.model.names import listing
from beliefnet.model.odds import say_odds, say_percent
from beliefnet.present.document import Bar, Document, Heading, Item, Table, say_number, say_numbers, view
from beliefnet.present.sentences import remark, say_chance

MOST_ROWS_SHOWN = 40  # of tables that can be astronomically long; `to_dict` has them all


def titled(title: str, given: Sequence[str]) -> Heading:
    return Heading(f"{title}, given {listing(given)}" if given else title)


def say_log_probability(log_probability: float) -> str:
    return f"{math.exp(log_probability):.4g}" if log_probability > -700 else f"10^{log_probability / math.log(10):.1f}"


def _shortened(table: Table, what: str) -> Document:
    hidden = len(table.rows) - MOST_ROWS_SHOWN
    return (
        [table]
        if hidden <= 0
        else [table._replace(rows=table.rows[:MOST_ROWS_SHOWN]), f"… and {hidden:,} more {what}."]
    )


@view.register
def _(beliefs: Beliefs) -> Document:
    situation = beliefs.situation
    found = {finding.node: finding for finding in situation.findings}
    marks = {name: "observed" if finding.kind == "state" else "evidence" for name, finding in found.items()}
    marks |= {finding.node: "set" for finding in situation.done}
    rows = [
        [
            "" if number else name,
            state,
            say_percent(belief),
            Bar(belief),
            "" if number else marks.get(name, ""),
        ]
        for name in beliefs
        for number, (state, belief) in enumerate(beliefs[name].items())
    ]
    document: Document = [
        titled("Beliefs", situation.premises),
        Table(["Node", "State", "Belief", "", ""], "<<><<", rows),
    ]
    if found and all(finding.kind in ("state", "ruled_out") for finding in found.values()):
        document.append(f"The evidence has probability {say_log_probability(beliefs.log_probability)}.")
    if situation.undecided:
        nodes = situation.network.nodes
        waiting = [nodes[variable].name for variable in sorted(situation.undecided) if nodes[variable].states]
        document.append(f"No belief until an option is chosen: {listing(waiting)}.")
    return document


def _say_frequency(log_odds: float) -> str:
    count, crowd = natural_frequency(log_odds)
    if math.isfinite(log_odds) and count in (0, crowd):
        return "almost all" if count else "almost none"
    return f"{count:,} in {crowd:,}"


@view.register
def _(ledger: Ledger) -> Document:
    def standing(log_odds: float) -> list[str]:
        return [say_odds(log_odds), say_chance(log_odds), _say_frequency(log_odds)]

    rows = [["", "Prior", "", "", "", "", *standing(ledger.log_prior_odds)]]
    for number, step in enumerate(ledger.steps, start=1):
        decibels = (
            say_number(step.decibels)
            if math.isinf(step.decibels)
            else f"{step.decibels:+.1f}"
            if step.decibels
            else "0"
        )
        ratios = [say_odds(step.log_ratio), say_odds(step.log_ratio_alone), decibels]
        rows.append([str(number), step.finding, step.effect.replace("_", " "), *ratios, *standing(step.log_odds)])
    headings = ["", "Finding", "Effect", "Ratio", "Alone", "dB", "Odds", "Belief", "Cases"]
    document: Document = [
        titled(f"Odds of {ledger.hypothesis}", ledger.given),
        Table(headings, "><<>>>>>>", rows),
    ]
    if not ledger.steps:
        return [*document, "There are no findings yet."]
    product = " × ".join(map(say_odds, [ledger.log_prior_odds, *(step.log_ratio for step in ledger.steps)]))
    document.append(f"{product} = {say_odds(ledger.log_posterior_odds)}, {say_chance(ledger.log_posterior_odds)}")
    document.append(" → ".join(map(say_chance, [ledger.log_prior_odds, *(step.log_odds for step in ledger.steps)])))
    for number, step in enumerate(ledger.steps, start=1):
        path = f" {'Blocked path' if step.blocked_by else 'Path'}: {step.path_text}." if len(step.path) > 1 else ""
        document.append(Item(f"{number}.", step.sentence + path))
    if any(
        step.log_ratio != step.log_ratio_alone and not abs(step.log_ratio - step.log_ratio_alone) < 1e-9
        for step in ledger.steps
    ):
        document.append("Ratio is given the findings above it. Alone is what it would be as the only finding.")
    return document


def _policy(policy: Policy) -> Document:
    if not policy.depends_on:
        return [f"{policy.decision}: always choose {policy.instructions[0].choose}."]
    rows = [[*rule.when.values(), rule.choose, say_percent(rule.probability)] for rule in policy.instructions]
    headings = [*(f"If {node}" for node in policy.depends_on), f"Choose {policy.decision}", "How often"]
    return _shortened(Table(headings, "<" * (len(headings) - 1) + ">", rows), "situations")


@view.register
def _(advice: Advice) -> Document:
    risky = advice.certain_equivalent is not None
    measure = "Certain equivalent" if risky else "Expected utility"
    worth = f"{measure}: {say_number(advice.certain_equivalent if risky else advice.expected_utility)}."
    if advice.decision is None:
        document: Document = [titled("Every decision is made", advice.given), worth]
    else:
        verdict = f"Choose {advice.best}." if advice.best else "The best option depends on what is observed."
        rows = [
            [option, value, "best" * (option == advice.best)]
            for option, value in zip(advice.options, say_numbers(advice.options.values()), strict=True)
        ]
        headings = ["Option" if advice.best else "Always choosing", measure, ""]
        document = [
            titled(f"Decision {advice.decision}", advice.given),
            f"{verdict} {worth}",
            Table(headings, "<><", rows),
        ]
    for policy in advice.policies.values():
        if policy.depends_on or policy.decision != advice.decision:
            document += _policy(policy)
    try:
        outcomes = [[say_number(total), say_percent(chance), Bar(chance)] for total, chance in advice.outcomes.items()]
        document += _shortened(Table(["Outcome", "Chance", ""], ">><", outcomes), "outcomes")
    except TooLargeError:
        document.append("There are too many combinations to list the outcomes.")
    if not advice.optimal:
        document.append(
            "This is a local optimum: no single policy can be improved, but there are too many strategies to try "
            f"them all. None can pass {say_number(advice.upper_bound)}."
        )
    return document


@view.register
def _(ranking: Ranking) -> Document:
    candidates = list(ranking.values())
    deciding = ranking.decision is not None
    most = max((candidate.bits or 0 for candidate in candidates), default=0) or 1
    columns: list[tuple[str, str, list[str | Bar]]] = [("Observe", "<", [c.name for c in candidates])]
    if deciding:
        columns.append(("Value", ">", [*say_numbers(c.value for c in candidates)]))
    if deciding or any(c.cost for c in candidates):
        columns.append(("Cost", ">", [*say_numbers(c.cost for c in candidates)]))
    if deciding:
        columns.append(("Net", ">", [*say_numbers(c.net for c in candidates)]))
    if ranking.target:
        columns.append(("Bits", ">", [_say_bits(c.bits) for c in candidates]))
    if deciding:
        columns.append(("Changes choice", ">", [say_percent(c.change_probability or 0) for c in candidates]))
    else:
        columns.append(("", "<", [Bar((c.bits or 0) / most) for c in candidates]))
    columns.append(("", "<", list(map(remark, candidates))))
    headings, sides, cells = zip(*columns, strict=True)

    title = f"Value of information before {ranking.decision}" if deciding else f"Information about {ranking.target}"
    document: Document = [titled(title, ranking.given), *_standing(ranking)]
    if candidates:
        document += [Table(headings, "".join(sides), list(zip(*cells, strict=True))), *_verdict(ranking)]
    else:
        document.append("There is nothing left to observe.")
    reasons: dict[str, list[str]] = {}
    for name, reason in ranking.left_out.items():
        reasons.setdefault(reason, []).append(name)
    document += [f"Left out: {listing(names)} ({reason})." for reason, names in reasons.items()]
    if not ranking.optimal:
        document.append("Under limited memory these values compare local optima, so they are not exact.")
    return document


def _say_bits(bits: float | None) -> str:
    return "" if bits is None else f"{bits:.4f}" if bits >= 0.00005 else f"{bits:.1g}"


def _standing(ranking: Ranking) -> list[str]:
    lines = []
    if ranking.decision:
        choice = f"choose {ranking.choice}" if ranking.choice else "follow the best policy"
        lines.append(f"Without more information, {choice}: that is worth {say_number(ranking.expected_utility)}.")
        if ranking.ceiling is not None:
            lines.append(f"Perfect information would add {say_number(ranking.ceiling)}, and nothing can add more.")
    if ranking.target:
        lines.append(f"Knowing {ranking.target} itself would give {_say_bits(ranking.entropy)} bits.")
    return lines


def _verdict(ranking: Ranking) -> list[str]:
    best = ranking.best
    if best is None:
        return ["Nothing is worth its cost on its own." if ranking.decision else "No one node says anything more."]
    priced = next((candidate for candidate in ranking.values() if candidate.cost), None)
    if ranking.decision and priced and not best.cost:  # a node with no cost is often one that cannot be seen
        return [f"{best.name} comes first, but has no cost set. Best of those with a cost:", priced.sentence]
    return [best.sentence]


@view.register
def _(joint: JointBelief) -> Document:
    rows = [[*states, say_percent(belief), Bar(belief)] for states, belief in joint.items()]
    table = Table([*joint.nodes, "Belief", ""], "<" * len(joint.nodes) + "><", rows)
    return [titled("Joint belief", joint.given), table]


@view.register
def _(likeliest: Likeliest) -> Document:
    return [
        titled("Likeliest states together", likeliest.given),
        Table(["Node", "State"], "<<", list(likeliest.states.items())),
        f"This combination has probability {say_log_probability(likeliest.log_probability)}.",
    ]


@view.register
def _(overview: Overview) -> Document:
    limit = say_bytes(overview.memory_limit_bytes)
    counts = {
        "Chance nodes": overview.chance_nodes,
        "Decisions": overview.decisions,
        "Utility nodes": overview.utilities,
        "Arcs": overview.arcs,
        "Table entries": overview.table_entries,
    }
    rows = [[name, f"{count:,}"] for name, count in counts.items() if count]
    if overview.memory_bytes is None or overview.seconds is None:
        rows.append(["Memory for all beliefs", f"over 1 PB (limit {limit})"])
    else:
        rows.append(["Largest table in inference", f"{overview.largest_table:,} entries"])
        rows.append(["Memory for all beliefs", f"{say_bytes(overview.memory_bytes)} (limit {limit})"])
        seconds = overview.seconds
        rows.append(
            [
                "Time for all beliefs",
                "under 1 ms" if seconds < 0.001 else f"about {float(f'{seconds:.1g}'):,g} s",
            ]
        )
    document: Document = [Heading(f"{overview.title or 'The network'}: valid"), Table(["", ""], "<<", rows)]
    if overview.scenarios:
        document.append(f"Scenarios: {listing(map(repr, overview.scenarios))}.")
    if not overview.fits:
        document.append("That is past the limit. Questions about few nodes, or with more evidence, may still fit.")
    return document
