"""The Bayesian Interchange Format, as Cozman's version 0.15 defines it and as bnlearn and aGrUM write it."""

import itertools
import math
import re
from typing import Any, NamedTuple

import numpy as np

from beliefnet.formats.scanner import WORD, Scanner
from beliefnet.model.errors import BeliefNetError, FileError, TooLargeError
from beliefnet.model.names import Names
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance
from beliefnet.model.tables import (
    MOST_TABLE_ENTRIES,
    Array,
    Parents,
    check_no_row_missing,
    check_table_size,
    rescale_foreign_rows,
    row_name,
)

COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
BLOCK = re.compile(r"\s*+(?:(network|variable|probability)\b([^{};]*+)\{|\Z)", re.IGNORECASE)
STATES = re.compile(r"\s*+type\s+discrete\s*\[\s*(\d{1,9})\s*\]\s*\{([^{}]*+)\}\s*;?", re.IGNORECASE)
PROPERTY = re.compile(r"\s*+property\b([^;\n}]*+)(?:\s*;)?", re.IGNORECASE)
CLOSE = re.compile(r"\s*+\};?")
BODY = re.compile(r"([^{}]*+)\};?")
FAMILY = re.compile(r"\s*\(([^()]*)\)\s*")
POSITION = re.compile(r"\(\s*(-?\d+(?:\.\d*)?)\s*,\s*(-?\d+(?:\.\d*)?)\s*\)")
split_words = re.compile(WORD).findall


class Block(NamedTuple):
    parents: list[str]
    body: str
    position: int


def read(text: str) -> Network:
    scanner = Scanner(text, COMMENT)
    heading: dict[str, Any] = {}
    variables: dict[str, dict[str, Any]] = {}
    blocks: dict[str, Block] = {}
    while (opening := scanner.expect(BLOCK, "a network, variable or probability block"))[1]:
        keyword, name = opening[1].lower(), scanner.unquote(opening[2])
        if keyword == "probability":
            family = FAMILY.fullmatch(opening[2])
            if not family or not split_words(family[1]):
                scanner.fail("expected a family such as `probability ( Child | Parent )`")
            name, *parents = map(scanner.unquote, split_words(family[1]))
            if name in blocks:
                scanner.fail(f"{name} has a second probability block")
            position = scanner.position
            blocks[name] = Block(parents, scanner.expect(BODY, f"rows for {name} and then `}}`")[1], position)
        elif keyword == "variable":
            if name in variables:
                scanner.fail(f"there are two variables named {name}")
            variables[name] = _read_variable(scanner, name)
        else:
            heading = {
                "title": "" if name == "unknown" else name,
                "note": _read_properties(scanner).get("note", ""),
            }
            scanner.expect(CLOSE, "a property or `}`")
    return Network(_nodes(scanner, variables, blocks), **heading)


def _read_properties(scanner: Scanner) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    while found := scanner.take(PROPERTY):
        text = scanner.unquote(found[1])
        key, _, value = text.partition("=")
        if key.strip() == "position" and (position := POSITION.search(value)):
            fields["position"] = position.groups()
        else:
            fields["note"] = "\n".join(filter(None, [fields.get("note"), text]))
    return fields


def _read_variable(scanner: Scanner, name: str) -> dict[str, Any]:
    fields = _read_properties(scanner)
    count, listed = scanner.expect(STATES, f"`type discrete [ n ] {{ states }}` for {name}").groups()
    states = _labels(scanner, listed, int(count))  # files miscount; the tables have to agree with the list
    if not scanner.take(CLOSE):
        fields |= _read_properties(scanner)
        scanner.expect(CLOSE, "a property or `}`")
    return {"states": states, **fields}


def _labels(scanner: Scanner, listed: str, count: int) -> list[str]:
    """Split a list of states, whose commas are optional unless a state has an unquoted space."""
    words = split_words(listed)
    return list(map(scanner.unquote, words if len(words) == count or "," not in listed else listed.split(",")))


def _nodes(scanner: Scanner, variables: dict[str, dict[str, Any]], blocks: dict[str, Block]) -> list[Chance]:
    declared = Names(list(variables), "a declared variable")
    states = [Names(fields["states"], f"a state of {name}") for name, fields in variables.items()]
    nodes: dict[str, Chance] = {}
    entries = 0
    for typed, block in blocks.items():
        scanner.position = block.position
        try:
            name = declared.match(typed)
            parents = {declared.match(parent): states[declared[parent]] for parent in block.parents}
            if name in nodes or len(parents) < len(block.parents):
                raise FileError("its probability block, or a parent in it, is given twice.")
            shape = (*map(len, parents.values()), len(variables[name]["states"]))
            entries += math.prod(shape)
            if entries > MOST_TABLE_ENTRIES or len(shape) > 8:
                check_table_size(shape)
                check_table_size([entries])
            table = rescale_foreign_rows(name, _read_table(scanner, block, parents, shape), parents)
            nodes[name] = Chance(name, parents=list(parents), table=table, **variables[name])
        except TooLargeError as error:
            raise TooLargeError(f"{typed}: {error}") from None
        except BeliefNetError as error:
            scanner.fail(f"{typed}: {error}")
    if missing := [name for name in variables if name not in nodes]:
        scanner.fail(f"{missing[0]} has no probability block. Is the file cut short?", len(scanner.text))
    return [nodes[name] for name in variables]


def _read_table(scanner: Scanner, block: Block, parents: Parents, shape: tuple[int, ...]) -> Array:
    """Read `(states) numbers;`, `default numbers;` and `table numbers;` statements."""
    body = PROPERTY.sub(lambda found: " " * len(found[0]), block.body) if "property" in block.body else block.body
    statements = body.split(";")
    row_count = math.prod(shape[:-1])
    # Large tables repeat rows and spell their labels one way, so both are looked up before they are parsed.
    spellings = itertools.product(*parents.values()) if 1 < row_count <= len(statements) else ()
    row_by_label = {"(" + ", ".join(labels): row for row, labels in enumerate(spellings)}
    distinct: dict[str, int] = {}
    rows: list[list[float]] = []
    chosen: dict[int, int] = {}
    default, whole = -1, None
    for number, statement in enumerate(statements):
        label, _, numbers = statement.rpartition(")")
        label = label.lstrip()
        try:
            if not label:
                if not numbers.strip():
                    continue
                label, numbers = [*numbers.split(maxsplit=1), ""][:2]
                if label.lower() == "table" and whole is None:
                    whole = np.array(_numbers(numbers, math.prod(shape)))
                    continue
            if numbers not in distinct:
                distinct[numbers] = len(rows)
                rows.append(_numbers(numbers, shape[-1]))
            row = row_by_label.get(label)
            if row is None:
                if label.lower() == "default" and default < 0:
                    default = distinct[numbers]
                    continue
                row = _find_row(scanner, label, parents)
            if (
                chosen.setdefault(row, distinct[numbers]) != distinct[numbers]
                and rows[chosen[row]] != rows[distinct[numbers]]
            ):
                position = [int(state) for state in np.unravel_index(row, shape[:-1])]
                raise FileError(f"{row_name(parents, position)} is given twice.")
        except BeliefNetError:
            blank = len(statement) - len(statement.lstrip())
            scanner.position += sum(map(len, statements[:number])) + number + blank
            raise
    if whole is not None:
        if chosen:
            raise FileError("it has both a `table` and rows by name.")
        return whole.reshape(shape[-1], -1).T.reshape(shape)  # the child varies slowest
    picks = np.full(row_count, default)
    picks[list(chosen)] = list(chosen.values())
    if default < 0 and len(chosen) < row_count:
        check_no_row_missing(picks.reshape(shape[:-1]) >= 0, parents)
    return np.array(rows).take(picks, axis=0).reshape(shape)


def _numbers(listed: str, count: int) -> list[float]:
    try:
        numbers = list(map(float, listed.replace(",", " ").split()))
    except ValueError as error:
        raise FileError(f"expected a number or `;`, but found{str(error).partition(':')[2]}.") from None
    if len(numbers) != count:
        raise FileError(f"expected {count} probabilities, but found {len(numbers)}.")
    return numbers


def _find_row(scanner: Scanner, label: str, parents: Parents) -> int:
    labels = _labels(scanner, label[1:], len(parents))
    if not label.startswith("(") or len(labels) != len(parents):
        raise FileError(f"`{scanner.unquote(label)[:60]}` should name a state of each parent: ({', '.join(parents)}).")
    row = 0
    for states, state in zip(parents.values(), labels, strict=True):
        row = row * len(states) + states[state]
    return row
