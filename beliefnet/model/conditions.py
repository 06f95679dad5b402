"""Formulas over what has been done so far: when an option or a test is available, and what a test costs.

A node that has not been seen, or a decision not yet made, equals no state, and no number is above or below it.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from beliefnet.model.errors import NetworkError, naming
from beliefnet.model.formulas.evaluation import UNSEEN, StateCodes, checked, evaluate, refuse_distributions
from beliefnet.model.formulas.syntax import Formula, kept_text, parse
from beliefnet.model.graph import reachable
from beliefnet.model.names import Names, listing
from beliefnet.model.nodes import Chance, Decision, Node, TextByState
from beliefnet.model.parameters import Parameters
from beliefnet.model.quantity import Quantity
from beliefnet.model.states import States

Codes = Mapping[int, Any]  # by variable, the position of the state that is known, or UNSEEN; arrays broadcast


class Condition(NamedTuple):
    """A checked formula, with what it needs to be worked out."""

    subject: str  # as errors name it
    formula: Formula
    nodes: Mapping[int, States]  # by variable, those that it names
    values: Mapping[str, float]  # of the parameters

    def at(self, codes: Codes) -> np.ndarray:
        """Return its value, where nodes that are not in `codes` are unseen."""
        known = {own.node: StateCodes(codes.get(variable, UNSEEN), own) for variable, own in self.nodes.items()}
        with naming(self.subject):
            found = np.asarray(evaluate(self.formula, {**self.values, **known}))
            if not np.isfinite(found).all():
                advice = " A node that is unseen has no number: guard it with seen(…)." if self.nodes else ""
                raise NetworkError(f"“{self.formula}” has no finite value at some point.{advice}")
        return found


class Conditions(NamedTuple):
    """All of a network's conditions, by variable."""

    options: dict[int, dict[int, Condition]]  # for each restricted decision, by the position of the option
    tests: dict[int, Condition]
    costs: dict[int, Condition]  # only those that name a node
    when: dict[int, tuple[int, ...]]  # the decisions before which a test can be bought

    def named_by(self, variable: int) -> set[int]:
        """Return the nodes on which a decision's options, or a test's availability and cost, depend."""
        own = [*self.options.get(variable, {}).values(), self.tests.get(variable), self.costs.get(variable)]
        return {node for condition in own if condition for node in condition.nodes}

    def depending_on_each_other(self, tests: Collection[int]) -> list[int]:
        """Return those of the tests whose availability or cost depends on another of them."""
        return [test for test in tests if not self.named_by(test).isdisjoint(tests)]


NO_CONDITIONS = Conditions({}, {}, {}, {})


class ConditionReader:
    """Checks conditions against the nodes and parameters, and collects them in `found`."""

    def __init__(
        self,
        nodes: Sequence[Node],
        states: Sequence[States],
        parents: Sequence[Sequence[int]],
        names: Names,
        parameters: Parameters,
    ) -> None:
        self.nodes, self.states, self.parents, self.names, self.parameters = nodes, states, parents, names, parameters
        self.states_by_name = {own.node: own for own in states}
        self.observed = {p for node, own in zip(nodes, parents, strict=True) if isinstance(node, Decision) for p in own}
        self.found = Conditions({}, {}, {}, {})

    def fields(self, variable: int) -> dict[str, Any]:
        """Return the node's fields that hold conditions, properly spelt."""
        node, fields = self.nodes[variable], dict[str, Any]()
        if isinstance(node, Decision):
            restricted = {
                node.options.index(o): self._read(f"only_if for {o}", t, variable) for o, t in node.only_if.items()
            }
            for named in {each for condition in restricted.values() for each in condition.nodes}:
                if variable in reachable([named], self.parents):
                    raise NetworkError(f"its options cannot depend on {self.nodes[named].name}, which comes later.")
            self.found.options[variable] = restricted
            return {"only_if": TextByState({node.options[o]: c.formula.text for o, c in restricted.items()})}
        assert isinstance(node, Chance)
        if node.only_if:
            self.found.tests[variable] = self._read("only_if", node.only_if, variable)
            fields["only_if"] = self.found.tests[variable].formula.text
        if isinstance(node.cost, str):
            cost = self._read("its cost", node.cost, variable)
            if (now := float(cost.at({}))) < 0:
                raise NetworkError(f"its cost, “{cost.formula}”, is {now:g}, and must be a number of at least zero.")
            self.found.costs.update({variable: cost} if cost.nodes else {})
            fields["cost"] = kept_text(cost.formula)
        if node.when:
            self.found.when[variable] = self._decisions(node.when, reachable([variable], self.parents))
            fields["when"] = tuple(self.nodes[decision].name for decision in self.found.when[variable])
        return fields

    def _decisions(self, names: Sequence[str], ancestors: set[int]) -> tuple[int, ...]:
        decisions = {node.name: variable for variable, node in enumerate(self.nodes) if isinstance(node, Decision)}
        found = tuple(dict.fromkeys(decisions[Names(list(decisions), "a decision").match(name)] for name in names))
        if late := [self.nodes[decision].name for decision in found if decision in ancestors]:
            raise NetworkError(f"it depends on {listing(late)}, so it cannot be bought before that.")
        return found

    def _read(self, what: str, text: str, owner: int) -> Condition:
        with naming(what):
            formula = checked(parse(text), self.names, self.states_by_name, can_ask_seen=True)
            refuse_distributions(formula, "a parameter")
            nodes = {
                self.names[name]: self.states_by_name[name] for name in formula.names if name in self.states_by_name
            }
            for step, following in zip(formula.steps, (*formula.steps[1:], None), strict=True):
                is_quantity = step.kind == "name" and step.text in self.states_by_name
                is_quantity = is_quantity and isinstance(self.nodes[self.names[step.text]], Quantity)
                if is_quantity and not (following and following[:2] == ("call", "seen")):
                    reason = f"{step.text} is a quantity: add a chance node with a formula on it, and use that here"
                    raise formula.fault(step, reason)
            for step in (step for step in formula.steps if step.kind == "name"):
                if reason := self._why_unknown(step.text, owner, is_cost=what == "its cost" and not nodes):
                    raise formula.fault(step, reason)
        values = {name: self.parameters.base_values[name] for name in formula.names if name in self.parameters}
        return Condition(f"{self.nodes[owner].name}: {what}", formula, nodes, values)

    def _why_unknown(self, name: str, owner: int, *, is_cost: bool) -> str:
        """A condition on something that can never be known would silently never hold."""
        if name not in self.states_by_name:
            is_uncertain = self.parameters.sources.get(name) and not is_cost
            return f"{name} is uncertain, so it cannot be known at that point" if is_uncertain else ""
        node = self.nodes[variable := self.names[name]]
        if variable == owner:
            return "it cannot depend on itself"
        if isinstance(node, Decision) or variable in self.observed or getattr(node, "cost", None) is not None:
            return ""
        return f"{name} is never known: give it a cost, or let a decision observe it"


def has_conditions(node: Node) -> bool:
    if isinstance(node, Chance):
        return bool(node.only_if or node.when) or isinstance(node.cost, str)
    return isinstance(node, Decision) and bool(node.only_if)
