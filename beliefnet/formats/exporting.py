"""Writing another program's format without losing anything in silence.

Names are made fit for the format. The text is then read back, and whatever did not come back goes into one
comment, which other programs skip and beliefnet restores. Formulas, conditions, quantities and time slices change
the tables that are written, so they come back only while the rest of the file is as it was written.
"""

import dataclasses
import hashlib
import json
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from beliefnet.formats import toml
from beliefnet.formats.draft_nodes import tell
from beliefnet.formats.no_forgetting import remembering_arcs, with_arcs, without_arcs
from beliefnet.formats.text import XML_DECLARATION
from beliefnet.model.convert import TOML_FILE, without_formulas, without_quantities, without_slices
from beliefnet.model.errors import ConversionWarning, FileError
from beliefnet.model.labels import thaw
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Node
from beliefnet.model.renaming import renamed, state_fields
from beliefnet.model.rules import Rule
from beliefnet.model.state_values import plain_values

MOST_NAMES_SAID = 40
KEYWORDS = (
    "network|variable|probability|property|type|discrete|table|default|"
    "net|node|potential|decision|utility|class|continuous|function|instance|temporal|data|states|label"
)
IDENTIFIER = rf"(?!(?:{KEYWORDS})$)[A-Za-z][A-Za-z0-9_]*"
DETAILS = {  # the fields of a node that a format may have no place for, and what a warning calls them
    "label": "labels",
    "note": "notes",
    "position": "positions",
    "cost": "costs",
    "sample_size": "sample sizes",
    "phrases": "phrases",
    "faults": "fault marks",
    "observable": "observable marks",
    "present": "present states",
    "values": "the numbers or intervals of states",
}
MARK = "beliefnet extras 1: "
EXTRAS = re.compile(rb"^(?://|%|<!--) " + MARK.encode() + rb"(.*?)(?: -->)?[ \r]*+$", re.MULTILINE)
CHANGED_SINCE = (
    "The file has been changed since beliefnet saved it, so it opens as other programs read it: without the formulas, "
    "conditions, quantities or time slices that its tables were made from. To keep them, edit a .toml file."
)


class Dialect(NamedTuple):
    """What a format can hold."""

    name: str
    write: Callable[[Network], str]
    read: Callable[[bytes], Network]
    comment: str | None  # with {} for its text
    node_names: str = IDENTIFIER
    state_names: str = IDENTIFIER
    holds_decisions: bool = True
    forgets: bool = False  # whether its programs let a decision know only its parents


def export(network: Network, dialect: Dialect) -> str:
    if not dialect.holds_decisions and (
        others := [node.name for node in network.nodes if not isinstance(node, Chance)]
    ):
        raise FileError(
            f"{dialect.name} cannot hold decisions or utilities, such as {listing(others)}. Use .xdsl or .net."
        )
    declared, as_written = network, f"{dialect.name}, as it is written here,"
    keeper = "A comment that only beliefnet reads" if dialect.comment else TOML_FILE
    network = without_quantities(without_slices(declared, as_written, keeper), as_written, keeper)
    network = without_formulas(network, dialect.name, declared, keeper)
    if dialect.comment is None:
        return _export_numbers(network, dialect)
    nodes = _fit(network, dialect.node_names, "N")
    states = {node.name: _fit(node.states, dialect.state_names, "s") for node in network.nodes}
    fitted = renamed(network, nodes, states)
    labelled = (
        dataclasses.replace(new, label=old.label or old.name) if old.name in nodes else new
        for old, new in zip(network.nodes, fitted, strict=True)
    )
    arcs = remembering_arcs(network) if dialect.forgets else {}
    added = {nodes.get(name, name): [nodes.get(each, each) for each in known] for name, known in arcs.items()}
    text = dialect.write(network.copy_with(with_arcs(labelled, added), scenarios=None))
    back = dialect.read(text.encode())

    fields_back = back.fields()
    extras = {key: value for key, value in network.fields().items() if key != "scenarios" and value != fields_back[key]}
    for old, new in zip(network.nodes, fitted, strict=True):
        # States are compared under the file's names and kept under their own, which `restore` gives back first.
        lost = {key: _detail(old, key) for key in DETAILS if _detail(new, key) != _detail(back[new.name], key)}
        lost |= {"name": old.name} if old.name in nodes else {}
        lost |= {"states": {safe: state for state, safe in states[old.name].items()}} if states[old.name] else {}
        lost |= {"remembers": added[new.name]} if new.name in added else {}
        if lost:
            extras.setdefault("nodes", {})[new.name] = lost
    for name, evidence in network.scenarios.items():
        extras.setdefault("scenarios", {})[name] = {node: toml.evidence_entry(each) for node, each in evidence.items()}
    if network is not declared:
        extras |= {"original": toml.write(declared), "digest": _digest(text.encode())}

    changes = [f"'{old}' is {new}" for old, new in nodes.items()]
    changes += [f"{node}'s '{old}' is {new}" for node, own in states.items() for old, new in own.items()]
    if len(changes) > MOST_NAMES_SAID:
        changes[MOST_NAMES_SAID:] = [f"and {len(changes) - MOST_NAMES_SAID:,} more"]
    _say_all(
        f"{dialect.name} cannot hold some names, so for other programs {{}}. beliefnet will restore them.", changes
    )
    ruled = (
        old.name
        for old, new in zip(network.nodes, fitted, strict=True)
        if _has_rule(old) and not _has_rule(back[new.name])
    )
    tell("Rules were written out as tables", list(ruled))
    tell("Other programs let a decision know only its parents, so arcs were added for what these remember", list(arcs))
    # Punctuation inside the strings is escaped, so that no program's parser can trip on it.
    line = re.sub(r'"(?:[^"\\]|\\.)*"', _escape, json.dumps(extras, separators=(",", ":")))
    return text + (dialect.comment.format(MARK + line) + "\n" if extras else "")


def _export_numbers(network: Network, dialect: Dialect) -> str:
    changes = [
        f"{variable} is {node.name} ({', '.join(node.states)})"
        for variable, node in enumerate(network.nodes)
        if (node.name, *node.states) != tuple(map(str, [variable, *range(len(node.states))]))
    ]
    _say_all(f"{dialect.name} holds only tables, and numbers nodes and states from 0: {{}}.", changes)
    lost = [key for key, value in network.fields().items() if value]
    lost += [
        plural
        for key, plural in DETAILS.items()
        if any(_detail(node, key) != getattr(Chance, key) for node in network.nodes)  # the class holds the default
    ]
    tell(f"{dialect.name} has no place for", [*lost, "rules"] if any(map(_has_rule, network.nodes)) else lost)
    return dialect.write(network)


def _say_all(message: str, changes: list[str]) -> None:
    if changes:
        warnings.warn(message.format("; ".join(changes)), ConversionWarning, stacklevel=2)


def _has_rule(node: Node) -> bool:
    return isinstance(node, Chance) and isinstance(node.table, Rule)


def _detail(node: Node, key: str) -> Any:
    """Return a field as JSON can hold it, or None if this kind of node has no such field."""
    value = getattr(node, key, None)
    if key == "values" and value:  # by state, in case another program reorders them
        return dict(zip(node.states, plain_values(value), strict=True))
    return value.tolist() if isinstance(value, np.ndarray) else thaw(value)


def _escape(string: re.Match[str]) -> str:
    inside = re.sub(
        r'\\"|\\u....|\\.|[^\w .]',
        lambda found: found[0] if found[0][0] == "\\" and found[0] != '\\"' else f"\\u{ord(found[0][-1]):04x}",
        string[0][1:-1],
    )
    return f'"{inside}"'


def _fit(names: Iterable[str], pattern: str, prefix: str) -> dict[str, str]:
    """Return a new name for each that the pattern does not allow, or that differs from another only in case."""
    taken: set[str] = set()
    unfit = []
    for name in names:
        if re.fullmatch(pattern, name) and name.lower() not in taken:
            taken.add(name.lower())
        else:
            unfit.append(name)
    fitted, suffixes = {}, dict[str, int]()
    for name in unfit:
        stem = re.sub(
            r"[^A-Za-z0-9]+", "_", unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        ).strip("_")
        candidate = stem = stem if re.fullmatch(IDENTIFIER, stem) else f"{prefix}_{stem}".rstrip("_")
        while candidate.lower() in taken:
            suffixes[stem] = suffixes.get(stem, 1) + 1
            candidate = f"{stem}_{suffixes[stem]}"
        taken.add(candidate.lower())
        fitted[name] = candidate
    return fitted


def _digest(content: bytes) -> str:
    """Hash what other programs read. An editor or Git may change the spacing, line ends and encoding marks."""
    text = XML_DECLARATION.sub("", EXTRAS.sub(b"", content).decode("utf-8-sig", "replace"))
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()


def restore(network: Network, content: bytes) -> Network:
    """Apply the comment that `export` wrote, if the file has one, to those nodes and states that are still there."""
    if MARK.encode() not in content or not (found := EXTRAS.search(content)):
        return network
    try:
        extras = json.loads(found[1])
        if "original" in extras:
            if extras["digest"] == _digest(content):
                return toml.read(extras["original"].encode())
            warnings.warn(CHANGED_SINCE, ConversionWarning, stacklevel=2)
        by_node = {name: lost for name, lost in extras.get("nodes", {}).items() if name in network}
        network = without_arcs(
            network, {name: lost["remembers"] for name, lost in by_node.items() if "remembers" in lost}
        )
        names = {name: lost["name"] for name, lost in by_node.items() if "name" in lost}
        nodes = renamed(network, names, {name: lost.get("states", {}) for name, lost in by_node.items()})
        fields = {key: extras[key] for key in Network.field_defaults() if key in extras}
        saved = fields.get("scenarios", {})
        fields["scenarios"] = {
            **network.scenarios,
            **{name: {node: toml.read_evidence(given) for node, given in saved[name].items()} for name in saved},
        }
        detailed = (_with_details(node, by_node.get(name, {})) for name, node in zip(network, nodes, strict=True))
        return network.copy_with(detailed, **fields)
    except (ValueError, TypeError, AttributeError, KeyError) as error:
        raise FileError(f"the comment '{MARK}…' does not fit the network ({error}). Delete that line.") from None


def _with_details(node: Node, lost: Mapping[str, Any]) -> Node:
    details = {key: value for key, value in lost.items() if key in DETAILS}
    if values := details.pop("values", None):  # they no longer serve if another program has added a state
        details["values"] = [values[state] for state in node.states] if values.keys() >= set(node.states) else None
    return dataclasses.replace(node, **details | state_fields(details, {state: state for state in node.states}))
