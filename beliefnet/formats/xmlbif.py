"""XMLBIF 0.3, as Weka, JavaBayes, AIspace and aGrUM write it, and its 1998 forerunner."""

import functools
import xml.etree.ElementTree as ET

from beliefnet.formats import genie
from beliefnet.formats.drafts import Draft, Shape, assemble, by_name, child_slowest, fault, number_rows, read_array
from beliefnet.formats.exporting import Dialect
from beliefnet.formats.markup import Element, add, parse, to_text
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Decision, Node, Utility
from beliefnet.model.tables import Array, Parents

KINDS: dict[str, type[Node]] = {
    "nature": Chance,
    "decision": Decision,
    "utility": Utility,
    "chance": Chance,
    "discrete": Chance,
}


def read(content: bytes) -> Network:
    root = parse(content)
    if root.tag == "smile":  # GeNIe's files are sometimes saved as .xml
        return genie.read(content)
    nets = [element for element in (root, *root.children) if element.tag == "network"]
    if len(nets) != 1:
        raise fault(root.line, f"expected one NETWORK inside BIF, but found {len(nets)} inside {root.tag}")
    (net,) = nets
    named, defined = by_name(map(_read_variable, net.all("variable"))), set()
    for definition in net.all("definition", "probability"):
        name = definition.text_of("for")
        if name not in named or name in defined:
            raise fault(definition.line, f"'{name}' is not declared, or has a second definition")
        if definition.all("entry", "default"):
            raise fault(definition.line, f"{name} has ENTRY or DEFAULT rows, which XMLBIF 0.3 dropped. Give one TABLE")
        defined.add(name)
        draft, numbers = named[name], definition.text_of("table")
        draft.line, draft.parents = definition.line, [given.text for given in definition.all("given")]
        old = definition.tag == "probability" and draft.kind is Chance
        draft.table = functools.partial(_old_table, numbers) if old else numbers
    return assemble(named.values(), net.text_of("name"), "\n".join(each.text for each in net.all("property")))


def _read_variable(variable: Element) -> Draft:
    name = variable.text_of("name")
    kind = (variable.attributes.get("type") or variable.text_of("type") or "nature").lower()
    if kind not in KINDS:
        raise fault(variable.line, f"{name} is a {kind} node, which cannot be represented")
    states = [] if kind == "utility" else [outcome.text for outcome in variable.all("outcome", "value")]
    draft = Draft(name, variable.line, KINDS[kind], states)
    for each in variable.all("property"):
        draft.add_property(each.text)
    return draft


def _old_table(numbers: str, _: Parents, shape: Shape) -> Array:
    return child_slowest(read_array(numbers, shape))


def write(network: Network) -> str:
    root = ET.Element("BIF", VERSION="0.3")
    net = add(root, "NETWORK")
    add(net, "NAME", network.title or "network")
    for node in network.nodes:
        variable = add(net, "VARIABLE", TYPE=next(name for name, kind in KINDS.items() if isinstance(node, kind)))
        add(variable, "NAME", node.name)
        for state in node.states or ["0"]:
            add(variable, "OUTCOME", state)
        if node.position:
            add(variable, "PROPERTY", f"position = ({round(node.position[0])}, {round(node.position[1])})")
    for node in network.nodes:
        if node.parents or not isinstance(node, Decision):
            definition = add(net, "DEFINITION")
            add(definition, "FOR", node.name)
            for parent in node.parents:
                add(definition, "GIVEN", parent)
            if not isinstance(node, Decision):
                add(definition, "TABLE", " ".join(number_rows(network.table(node.name))))
    return to_text(root)


XML_TEXT = r"[^\s\x00-\x1f\ufffe\uffff](?:[^\x00-\x1f\ufffe\uffff]*[^\s\x00-\x1f\ufffe\uffff])?"
DIALECT = Dialect("XMLBIF", write, read, "<!-- {} -->", XML_TEXT, XML_TEXT)
