"""The Bayesian Interchange Format, as Cozman's version 0.15 defines it and as bnlearn and aGrUM write it."""

import functools
import itertools
import re

from beliefnet.formats.bif_tables import TableReader, split_states
from beliefnet.formats.draft_nodes import DraftNode, assemble, by_name, fault, number_rows, tokens
from beliefnet.formats.exporting import IDENTIFIER, Dialect
from beliefnet.formats.scanner import C_COMMENT, Scanner
from beliefnet.formats.text import decode
from beliefnet.model.network import Network

BLOCK = re.compile(r"\s*+(?:(network|variable|probability)\b([^{};]*+)\{|\Z)", re.IGNORECASE)
STATES = re.compile(r"\s*+type\s+discrete\s*\[\s*(\d{1,9})\s*\]\s*\{([^{}]*+)\}\s*;?", re.IGNORECASE)
PROPERTY = re.compile(r"\s*+property\b([^;\n}]*+)(?:\s*+;)?", re.IGNORECASE)
INNER_PROPERTY = re.compile(r"(?<![^\s;])property\s([^;\n]*+)", re.IGNORECASE)
CLOSE = re.compile(r"\s*+\};?")
FAMILY = re.compile(r"\s*+\(([^()]*+)\)\s*+")


def read(content: bytes) -> Network:
    scanner = Scanner(decode(content), C_COMMENT)
    heading, variables, blocks = DraftNode("", 1), [], []
    while (opening := scanner.expect(BLOCK, "a network, variable or probability block"))[1]:
        keyword, line = opening[1].lower(), scanner.line()
        if keyword == "probability":
            if not (family := FAMILY.fullmatch(opening[2])) or not (names := scanner.words(family[1])):
                scanner.fail("expected a family such as `probability ( Child | Parent )`")
            if (body := scanner.take_body()) is None:
                scanner.fail_for_lack_of(f"rows for {names[0]} and then `}}`")
            blocks.append((line, names[0], names[1:], body))
        elif keyword == "variable":
            variables.append(draft := DraftNode(scanner.unquote(opening[2]), line))
            _read_variable(scanner, draft)
        else:
            heading.name = heading.name or scanner.unquote(opening[2])
            _read_to_close(scanner, heading)

    named, bodies, tables = by_name(variables), dict[str, str](), TableReader(scanner)
    for line, name, parents, body in blocks:
        if (variable := named.get(name)) is None:
            raise fault(line, f"{name} has a probability block, but is not declared")
        if name in bodies:
            if (parents, tokens(body)) != (variable.parents, tokens(bodies[name])):
                raise fault(line, f"{name} has a second probability block, which differs from the first")
            continue
        bodies[name] = body
        if "property" in body:
            for text in INNER_PROPERTY.findall(body):
                variable.add_note(scanner.unquote(text))
            body = INNER_PROPERTY.sub("", body)
        variable.line, variable.parents = line, parents
        variable.table = functools.partial(tables.read, variable, body)
    return assemble(named.values(), "" if heading.name == "unknown" else heading.name, heading.details.get("note", ""))


def _read_variable(scanner: Scanner, draft: DraftNode) -> None:
    properties = []
    while not (states := scanner.take(STATES)):
        properties.append(scanner.expect(PROPERTY, f"`type discrete [ n ] {{ states }}` for {draft.name}")[1])
    count, listed = states.groups()
    if "(" in listed or ")" in listed:
        scanner.fail(f"a state of {draft.name} has a parenthesis, so its states need quotation marks")
    draft.states = split_states(scanner, listed, int(count))  # files miscount; tables must agree with the list
    for text in properties:
        draft.add_property(scanner.unquote(text))
    _read_to_close(scanner, draft)


def _read_to_close(scanner: Scanner, draft: DraftNode) -> None:
    while not scanner.take(CLOSE):
        draft.add_property(scanner.unquote(scanner.expect(PROPERTY, "a property or `}`")[1]))


def write(network: Network) -> str:
    lines = ["network unknown {", "}"]
    for node in network.nodes:
        lines += [
            f"variable {node.name} {{",
            f"  type discrete [ {len(node.states)} ] {{ {', '.join(node.states)} }};",
            "}",
        ]
    for node in network.nodes:
        lines.append(f"probability ( {' | '.join(filter(None, [node.name, ', '.join(node.parents)]))} ) {{")
        labels = itertools.product(*(network[parent].states for parent in node.parents))
        for states, row in zip(labels, number_rows(network.table(node.name)), strict=True):
            label = f"({', '.join(states)})" if states else "table"
            lines.append(f"  {label} {row.replace(' ', ', ')};")
        lines.append("}")
    return "\n".join(lines) + "\n"


DIALECT = Dialect("BIF", write, read, "// {}", state_names=rf"{IDENTIFIER}|0|[1-9][0-9]*", holds_decisions=False)
