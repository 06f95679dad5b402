"""The appendix: every assumption of the model, with its note."""

import math
from typing import Any

from beliefnet.model.formulas.syntax import Formula
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Decision, Node, Utility
from beliefnet.model.rules import Rule
from beliefnet.model.stated_conditions import stated_conditions
from beliefnet.model.tables import rows_of
from beliefnet.present.document import Document, Heading, Table, shortened
from beliefnet.present.node_phrases import title_of
from beliefnet.present.parameter_listing import MOST_PARAMETERS_SHOWN
from beliefnet.present.reports.amounts import Amounts, say_percentage
from beliefnet.present.reports.sections import Section
from beliefnet.present.reports.words import Words

MOST_ROWS, MOST_ROWS_OF_A_TABLE, MOST_COLUMNS = 80, 32, 8  # so that the appendix stays a few pages long
MOST_NODES_LISTED = 300
IN_THE_FILE = "These tables are too long to print, and are in the model’s file."


def assumptions(words: Words, leading: list[str]) -> Section:
    """If the tables are too long, those of the `leading` nodes and the payoffs are the ones that are printed."""
    network, room, printed = words.network, MOST_ROWS, set[str]()
    order = sorted(_declared_nodes(network), key=lambda node: isinstance(node, Utility))
    by_name = {node.name: node for node in order}
    nearest_first = [*(node.name for node in order if isinstance(node, Utility)), *leading, *by_name]
    for node in (by_name[name] for name in dict.fromkeys(nearest_first) if name in by_name):
        if (rows := _count_rows(words, node)) <= min(room, MOST_ROWS_OF_A_TABLE):
            printed.add(node.name)
            room -= rows + 1
    parts: list[Any] = [
        _steps(words),
        _parameters(words),
        *(_node(words, node) for node in order if node.name in printed),
    ]
    return Section(
        "Appendix: the assumptions", [*parts, _unprinted(words, [n for n in order if n.name not in printed])]
    )


def _declared_nodes(network: Network) -> list[Node]:
    """With time slices, each shared table is one assumption, and so is each first table."""
    if not (timeline := network.timeline):
        return [network.nodes[variable] for variable in network.order]
    nodes = list(timeline.outside)
    for node in timeline.slices.nodes:
        first = timeline.template.owner(node.name, 0)
        nodes += (
            [first.with_checked(note="", label=f"{title_of(node)} at step 0"), node]
            if first.name != node.name
            else [node]
        )
    return nodes


def _steps(words: Words) -> Document:
    if not (slices := words.network.slices):
        return []
    names = listing(title_of(node) for node in slices.nodes)
    rate = (
        f" Each step’s amounts are discounted by {say_percentage(slices.discount, 4)}."
        if 0 < slices.discount < 1
        else ""
    )
    return [f"{names} repeat at each of {slices.steps:,} steps, which count from 0.{rate}"]


def _count_rows(words: Words, node: Node) -> int:
    if isinstance(node, Decision) or isinstance(node.table, Formula | Rule):
        return 0
    sizes = [len(words.node(parent).states) for parent in node.parents]
    columns = len(node.states) if isinstance(node, Chance) else sizes.pop() if sizes else 1
    return math.prod(sizes) * (1 if columns <= MOST_COLUMNS else columns)


def _parameters(words: Words) -> Document:
    known, say = words.network.parameters, Amounts().say
    rows = []
    for name, each in known.items():
        base = known.base_values[name]
        facts = [
            f"uncertain: {each.value}" if each.kind == "uncertain" else f"= {each.value}" if each.formula else "",
            f"range {say(each.range[0], 7)} to {say(each.range[1], 7)}" if each.range else "",
            each.note,
        ]
        label = f"{each.label} ({name})" if each.label else name
        rows.append([label, say(base, 5 if each.formula else 7), "; ".join(filter(None, facts))])
    table = Table(["Named number", "Base value", ""], "<><", rows)
    return shortened(table, "named numbers", MOST_PARAMETERS_SHOWN) if rows else []


def _facts(words: Words, node: Node) -> list[str]:
    network, facts = words.network, []
    if isinstance(node, Decision):
        phrased = (f"{node.phrases[o]} ({o})" if o in node.phrases else o for o in node.states)
        facts.append(f"A decision: {listing(phrased, 'or')}.")
        facts += [f"It is made knowing {listing(map(words.title, node.parents))}."] if node.parents else []
    elif not isinstance(node, Chance):
        facts.append(f"A payoff{f', in {network.unit}' if isinstance(node.table, Formula) and network.unit else ''}.")
    elif node.cost is not None and node.name not in network:
        cost = node.cost if isinstance(node.cost, str) else words.amounts.stated(node.cost)
        facts.append(f"A test that costs {cost}.")
    elif node.cost is not None and network.index[node.name] not in network.conditions.costs:
        formula = f" ({node.cost})" if isinstance(node.cost, str) else ""
        facts.append(f"A test that costs {words.cost(network.costs[node.name], node.name)}{formula}.")
    facts += [f"It {each.predicate}." for each in network.derived(stated_conditions) if each.node == node.name]
    if node.name not in network and (condition := vars(node).get("only_if")):
        facts.append(f"It is available only if: {condition}.")
    if getattr(node, "sample_size", None) is not None:
        facts.append("Its chances are estimates, from a stated number of cases.")
    return [*facts, node.note] if node.note else facts


def _name(node: Node) -> str:
    return f"{node.label} ({node.name})" if node.label not in ("", node.name) else node.name


def _node(words: Words, node: Node) -> Document:
    facts = _facts(words, node)
    if isinstance(node, Decision):
        table: Document = []
    elif isinstance(node.table, Formula):
        facts, table = [*facts, f"Its formula: {node.table}"], []
    elif isinstance(node.table, Rule):
        arguments = "; ".join(f"{name}: {_say_argument(given)}" for name, given in node.table.arguments().items())
        causes = listing(map(words.title, node.parents))
        facts, table = [*facts, f"It follows from {causes} by the rule “{node.table.keyword}”. {arguments}"], []
    else:
        table = [_table(words, node)]
    return [Heading(_name(node)), *filter(None, [" ".join(facts)]), *table]


def _say_argument(given: Any) -> str:
    if hasattr(given, "items"):
        return ", ".join(f"{name} {_say_argument(value)}" for name, value in given.items())
    if isinstance(given, list | tuple):
        return f"({', '.join(map(_say_argument, given))})"
    return f"{given:.6g}" if isinstance(given, float) else str(given)


def _table(words: Words, node: Any) -> Table:
    """The columns are the node's states or, for a payoff, those of its last parent."""
    is_chance, parents = isinstance(node, Chance), list(node.parents)

    def say(cell: Any) -> str:
        return cell if isinstance(cell, str) else say_percentage(cell, 4) if is_chance else words.amounts.stated(cell)

    across = node.name if is_chance else parents.pop() if parents else None
    columns = list(words.node(across).states) if across else [""]
    rows = list(rows_of(node.table if across else node.table[None], [words.node(p).states for p in parents]))
    keys = [f"If {words.title(parent)}" for parent in parents]
    if len(columns) > MOST_COLUMNS:
        cells = [[*when, state, say(cell)] for when, row in rows for state, cell in zip(columns, row, strict=True)]
        return Table([*keys, words.title(str(across)), ""], "<" * (len(keys) + 1) + ">", cells)
    headings = columns if is_chance or not across else [f"{words.title(across)}: {state}" for state in columns]
    return Table([*keys, *headings], "<" * len(keys) + ">" * len(columns), [[*w, *map(say, row)] for w, row in rows])


def _unprinted(words: Words, nodes: list[Node]) -> Document:
    rows = [[_name(node), ", ".join(map(words.title, node.parents)), " ".join(_facts(words, node))] for node in nodes]
    table = Table(["Name", "Depends on", ""], "<<<", rows)
    return (
        [Heading("The rest of the model"), IN_THE_FILE, *shortened(table, "nodes", MOST_NODES_LISTED)] if rows else []
    )
