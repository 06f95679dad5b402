"""beliefnet's own file format, made to be typed by hand. See docs/reference/file-format.md."""

import dataclasses
import functools
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import tomli  # tomllib's compiled twin

from beliefnet.formats.migrations import migrated
from beliefnet.formats.text import decode
from beliefnet.formats.toml_time import in_columns, read_column, time_entries, with_slices
from beliefnet.model.checking import CheckedNodes
from beliefnet.model.convert import KINDS
from beliefnet.model.errors import BeliefNetError, FileError, naming
from beliefnet.model.findings import Likelihood, RuledOut, SetBelief
from beliefnet.model.formula_tables import has_cells
from beliefnet.model.formulas.syntax import REST, Formula
from beliefnet.model.formulas.syntax import parse as parse_formula
from beliefnet.model.names import Names
from beliefnet.model.network import Network
from beliefnet.model.nodes import Node
from beliefnet.model.odds import reading_in_format, remainder
from beliefnet.model.parameters import Parameter
from beliefnet.model.quantity import Quantity
from beliefnet.model.rules import Rule, rule_named
from beliefnet.model.state_values import plain_number, plain_values, read_value
from beliefnet.model.states import States
from beliefnet.model.tables import rows_of
from beliefnet.model.time.slices import TimeSlices, at_step
from beliefnet.model.time.unrolling import StepDecision

FORMAT = 2
STATE_KEYS = {"chance": "states", "decision": "options"}
RULED_KINDS = ("chance", "quantity")
PARAMETER_KEYS = ("parameters", "parameter")  # as in [parameters], or [parameter.Name] like a node
EVIDENCE_KINDS: dict[str, type] = {"ruled_out": RuledOut, "likelihood": Likelihood, "belief": SetBelief}


def read(content: bytes) -> Network:
    return network_from(parse(content))


def _heading_keys() -> list[str]:
    """Return the network's fields that head a file. Scenarios and parameters have sections of their own."""
    return [key for key in Network.field_defaults() if key not in ("scenarios", "parameters")]


def parse(content: bytes, more_keys: Sequence[str] = ()) -> dict[str, Any]:
    """Return a file's entries under their proper keys. A file that holds more than a network has `more_keys`."""
    text = decode(content, "utf-8")
    try:
        parsed = tomli.loads(text)
    except ValueError as error:
        raise FileError(_explain_syntax(str(error), text)) from None
    version = parsed.get("format", FORMAT)
    if isinstance(version, int) and version > FORMAT:  # before its keys, which may be unknown here
        raise FileError(f"it is in format {version}, which needs a newer beliefnet.")
    keys = Names(
        ["format", *_heading_keys(), *PARAMETER_KEYS, *KINDS, "time", "scenario", *more_keys], "a key of this file"
    )
    document = _respell(parsed, keys)
    if str(document.get("format", FORMAT)) not in ("1", str(FORMAT)):
        raise FileError(f"format must be 1 or {FORMAT}, not {document['format']!r}.")
    return document


def network_from(document: Mapping[str, Any]) -> Network:
    nodes = [
        _read_node(kind, name, entries)
        for kind in document
        if kind in KINDS
        for name, entries in _section(document[kind], kind).items()
    ]
    version = int(document["format"]) if "format" in document else None
    nodes = migrated(nodes, version)
    members = with_slices(nodes, _section(document["time"], "time")) if "time" in document else nodes
    repeating = Names([node.name for each in members if isinstance(each, TimeSlices) for node in each.nodes], "")
    scenarios = {
        name: {
            node: read_column(given, read_evidence) if repeating.knows(node) else read_evidence(given)
            for node, given in _section(evidence, f"scenario.{name}").items()
        }
        for name, evidence in _section(document.get("scenario", {}), "scenario").items()
    }
    sections = (_section(document[key], key) for key in document if key in PARAMETER_KEYS)
    parameters = [_read_parameter(name, given) for section in sections for name, given in section.items()]
    heading = {key: document[key] for key in _heading_keys() if key in document}
    with reading_in_format(version):
        return Network([*parameters, *members], scenarios=scenarios, **heading)


def _explain_syntax(complaint: str, text: str) -> str:
    if not (place := re.search(r"at line (\d+)", complaint)):
        return f"{complaint}."
    line = text.split("\n")[int(place[1]) - 1].strip()
    hint = ""
    if re.search("[“”‘’]", line):  # noqa: RUF001
        hint = ' Use straight quotes, as in "yes".'
    elif "\xa0" in line:
        hint = " It has a non-breaking space: type an ordinary one."
    elif line.startswith("```"):
        hint = " Remove the lines of backticks."
    elif "overwrite" in complaint or "twice" in complaint:
        hint = " It is given twice."
    elif not line.startswith("["):
        hint = ' Names, formulas, and numbers such as "20%", "1/5", "1:4" or "0,2", go in quotes.'
    return f"{complaint}: `{line[:80]}`.{hint}"


def _section(value: Any, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise FileError(f"{where} must be a section, headed like [chance.Rain], not {value!r}.")
    return value


def _respell(entries: dict[str, Any], keys: Names) -> dict[str, Any]:
    """Put entries under their proper keys, so that [chance.A] and [Chance.B] are in one section."""
    respelt: dict[str, Any] = {}
    for typed, value in entries.items():
        key = keys.match(typed)
        respelt[key] = _merged(respelt[key], value, key) if key in respelt else value
    return respelt


def _merged(first: Any, second: Any, key: str) -> dict[str, Any]:
    if not isinstance(first, dict) or not isinstance(second, dict):
        raise FileError(f"'{key}' is given twice.")
    return first | {k: _merged(first[k], v, f"{key}.{k}") if k in first else v for k, v in second.items()}


def _fields(kind: type) -> list[str]:
    return [field.name for field in dataclasses.fields(kind) if field.init and field.name != "name"]


@functools.cache
def _node_keys(kind: str, rule: type[Rule] | None) -> Names:
    keys = _fields(StepDecision if kind == "decision" else KINDS[kind])
    if kind in RULED_KINDS:
        keys.append("rule")
    if rule:
        keys = [key for key in keys if key != "table"] + rule.argument_names()
    return Names(keys, f"a key of this {kind}{'' if kind == 'quantity' else ' node'}")


def _read_parameter(name: str, given: Any) -> Parameter:
    with naming(name):
        fields = (
            _respell(given, Names(_fields(Parameter), "a key of a parameter"))
            if isinstance(given, dict)
            else {"value": given}
        )
        if "value" not in fields:
            raise FileError("a parameter needs a `value`.")
    return Parameter(name, **fields)


def _read_node(kind: str, name: str, entries: Any) -> Node:
    entries = _section(entries, f"{kind}.{name}")
    try:
        entries = entries if kind == "decision" else _with_first_read(entries)
        if kind == "quantity" and (key := next((key for key in entries if key.lower() in ("states", "values")), "")):
            raise FileError(f"a quantity has no `{key}`. To fix its intervals, give their ends: `cuts = [0, 10, 20]`.")
        rule = None
        for key in entries if kind in RULED_KINDS else ():
            if key.lower() == "rule":
                rule = rule_named(entries[key])
        fields = _respell(entries, _node_keys(kind, rule))
        if rule:
            del fields["rule"]
            fields["table"] = rule.from_arguments(
                {key: fields.pop(key) for key in rule.argument_names() if key in fields}
            )
        for key in ("parents", "observes", "follows"):
            if isinstance(fields.get(key), str):
                fields[key] = [fields[key]]
        if isinstance(fields.get("values"), list) and STATE_KEYS[kind] not in fields:
            fields[STATE_KEYS[kind]] = _as_states(fields.pop("values"))
        for key in STATE_KEYS.values():
            if isinstance(fields.get(key), list):
                fields[key] = [str(state).lower() if isinstance(state, bool) else state for state in fields[key]]
        if fields.get("parents") and isinstance(fields.get("table"), list):
            raise FileError("name each row by its parent states, as in `table.yes = 0.8`, not by position.")
        if isinstance(first := fields.get("first"), list) and (kind == "utility" or list in map(type, first)):
            raise FileError("name each row by its parent states, as in `first.yes = 0.8`, not by position.")
        if (follows := fields.pop("follows", None)) is not None:
            if not isinstance(follows, list) or any(each not in fields.get("observes", ()) for each in follows):
                raise FileError("`follows` lists some of the names in `observes`.")
            return StepDecision(name, **fields, follows=tuple(follows))
    except BeliefNetError as error:
        raise FileError(f"{name}: {str(error).removeprefix(f'{name}: ')}") from None
    return KINDS[kind](name, **fields)


def _with_first_read(entries: dict[str, Any]) -> dict[str, Any]:
    """A first table that is a formula or a rule has the usual keys behind `first_`, as in `first_rule`."""
    prefixed = {key: value for key, value in entries.items() if key.lower().startswith("first_")}
    if not prefixed:
        return entries
    own = {key.lower().removeprefix("first_"): value for key, value in prefixed.items()}
    if own.keys() != {"formula"} and "rule" not in own:
        return entries
    if any(key.lower() == "first" for key in entries):
        raise FileError(f"give `first` or `{next(iter(prefixed))}`, not both.")
    if "rule" in own:
        rule = rule_named(own.pop("rule"))
        first: Any = rule.from_arguments(_respell(own, Names(rule.argument_names(), "an argument of its first rule")))
    else:
        first = parse_formula(str(own["formula"]))
    return {key: value for key, value in entries.items() if key not in prefixed} | {"first": first}


def _as_states(values: list[Any]) -> list[Any]:
    """Return values that stand without names as states, which are then named after them."""
    return [read_value(value) if isinstance(value, str) else value for value in values]


def read_evidence(given: Any) -> Any:
    if not isinstance(given, dict) or len(given) != 1:
        return given
    ((kind, value),) = Names(list(EVIDENCE_KINDS), "a kind of evidence").respell(given).items()
    return EVIDENCE_KINDS[kind](value)


def write(network: Network) -> str:
    fields, defaults = network.fields(), Network.field_defaults()
    heading = {key: fields[key] for key in _heading_keys() if fields[key] != defaults[key]}
    lines = list(_assignments({"format": FORMAT, **heading}))
    if network.parameters:
        lines += ["", "[parameters]", *map(_parameter_line, network.parameters.values())]
    if network.slices:
        lines += ["", "[time]", *_assignments(time_entries(network.slices))]
    for member in network.members:
        is_sliced = isinstance(member, TimeSlices)
        among = network.timeline.template.tables if network.timeline and is_sliced else network
        for node in member.nodes if isinstance(member, TimeSlices) else [member]:
            assert isinstance(node, Node)
            lines += ["", f"[{node.kind}.{_key(node.name)}]", *_assignments(_entries(among, node))]
    for name, evidence in network.scenarios.items():
        if network.slices:
            entries = in_columns(network, evidence, evidence_entry)
        else:
            entries = {node: evidence_entry(given) for node, given in evidence.items()}
        lines += ["", f"[scenario.{_key(name)}]", *_assignments(entries)]
    return "\n".join(lines) + "\n"


def _parameter_line(parameter: Parameter) -> str:
    entries = {key: _tidy(value) for key in _fields(Parameter) if (value := getattr(parameter, key)) not in (None, "")}
    given = _value(entries["value"]) if len(entries) == 1 else f"{{ {', '.join(_assignments(entries))} }}"
    return f"{_key(parameter.name)} = {given}"


def _tidy(value: Any) -> Any:
    """Write whole numbers as they are typed."""
    if isinstance(value, tuple | list):
        return list(map(_tidy, value))
    return plain_number(value) if isinstance(value, float) else value


def _formula_row(row: Any, states: States) -> Any:
    """Return a row of a table with formulas. Of two states, one is enough where the other follows from it."""
    if len(states) != 2 or any(isinstance(cell, str) and ":" in cell for cell in row):  # which would be read as odds
        return _tidy(row)
    for state, cell, other in zip(states, row, row[::-1], strict=True):
        if other == (REST if isinstance(cell, str) else remainder(cell)):
            return _tidy(cell) if state == states.names[0] == states.foremost else {state: _tidy(cell)}
    return _tidy(row)


def _first_entries(template: CheckedNodes, name: str) -> dict[Any, Any]:
    """Where every row is the same, one stands for them all."""
    variable = template.index[at_step(name, 0)]
    node: Any = template.nodes[variable]
    table, own = node.table, template.state_index[variable]
    if isinstance(table, Formula):
        return {"first_formula": table.text}
    if isinstance(table, Rule):
        return {f"first_{key}": value for key, value in {"rule": table.keyword, **table.arguments()}.items()}
    rows = dict(rows_of(table, [states.names for states in template.parent_states(variable).values()]))
    first_row = next(iter(rows.values()))
    if not has_cells(table) and all(row == first_row for row in rows.values()):
        rows = {(): first_row}
    return {("first", *states): _formula_row(row, own) if has_cells(table) else row for states, row in rows.items()}


def _entries(network: Network | CheckedNodes, node: Node) -> dict[str, Any]:
    parent_states = [network.nodes[network.index[parent]].states for parent in node.parents]
    entries: dict[Any, Any] = {"cuts": None} if isinstance(node, Quantity) else {}  # before the rows over them
    for field in (field for field in dataclasses.fields(node)[1:] if field.init):
        value = getattr(node, field.name)
        if field.name == "first" and value is not None:
            assert isinstance(network, CheckedNodes)
            entries.update(_first_entries(network, node.name))
        elif isinstance(value, Formula):  # which is both the table and the formula
            entries["formula"] = value.text
            if tuple(filter(network.index.__contains__, value.names)) == node.parents:
                entries.pop("parents", None)
        elif isinstance(value, Rule):
            entries.update(rule=value.keyword, **value.arguments())
        elif has_cells(value):
            own = network.state_index[network.index[node.name]]
            entries.update(
                (("table", *states), _formula_row(row, own)) for states, row in rows_of(value, parent_states)
            )
        elif isinstance(value, np.ndarray):
            entries.update(((field.name, *states), row) for states, row in rows_of(value, parent_states))
        elif value != field.default or field.name in ("options", "follows"):
            entries[field.name] = value
    if isinstance(node, Quantity):
        entries["cuts"] = _tidy(node.cuts)
    elif node.values:
        entries["values"] = values = plain_values(node.values)
        if node.states == tuple(map(str, values)):  # so the names need not be repeated
            are_numbers = not isinstance(values[0], str)
            entries |= {STATE_KEYS[node.kind]: values, "values": None} if are_numbers else {STATE_KEYS[node.kind]: None}
    return entries


def evidence_entry(given: Any) -> Any:
    for key, kind in EVIDENCE_KINDS.items():
        if isinstance(given, kind):
            return {key: next(iter(vars(given).values()))}
    return plain_number(given) if isinstance(given, float) else given


def _assignments(entries: Mapping[Any, Any], above: tuple[str, ...] = ()) -> Iterator[str]:
    """Write one dotted key to a line, so that each row reads as it would be typed."""
    for key, value in entries.items():
        path = above + (key if isinstance(key, tuple) else (key,))
        if isinstance(value, Mapping) and value:
            yield from _assignments(value, path)
        elif value is not None:
            yield f"{'.'.join(map(_key, path))} = {_value(value)}"


def _key(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: Sequence[Any] | Mapping[str, Any] | float) -> str:
    # JSON's strings, numbers and lists are TOML's too, except for infinity, and that TOML also escapes DEL.
    if isinstance(value, list) and value and (value[0] == -math.inf or value[-1] == math.inf):
        return f"[{', '.join(map(repr, value))}]"
    return json.dumps(value, ensure_ascii=False, default=dict).replace("\x7f", "\\u007f")
