"""Splitting formulas on quantities into definitions that are small and smooth enough for one table each.

A definition has at most two quantities for inputs, or three where they share a cause. Distributions stand only at its
top, or in the branches of an `if` there. Comparisons and roundings, which jump, get definitions of their own.
"""

import itertools
import math
from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple

from beliefnet.model.errors import NetworkError, TooLargeError, naming
from beliefnet.model.formulas.distributions import COUNTS
from beliefnet.model.formulas.evaluation import distributions_in, evaluate, numbers_of_states
from beliefnet.model.formulas.syntax import Formula
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Utility
from beliefnet.model.quantities.expressions import ROUNDINGS, SIGNS, Expression
from beliefnet.model.quantities.rewriting import PRODUCT, SUM, Term, regrouped, terms_of, with_noise_inside
from beliefnet.model.quantity import Quantity
from beliefnet.model.state_values import Interval

MOST_PARTS, MOST_INPUTS, MOST_COMBINATIONS = 400, 2, 64  # in a formula; and quantities and other states in a definition
MOST_PARTS_WRITTEN_OUT, MOST_INPUTS_WRITTEN_OUT = 40, 3
MOST_WIDE_TERMS = 2  # of one sum, that are each split although they share their inputs
MOST_DIGITS = 9
KEEPING_WHOLE = ("+", "-", "*", "negative", "positive", "abs", "min", "max", "sum", "clip", "if")
Kind = Literal["quantity", "histogram", "comparison", "chance", "utility"]


class Definition(NamedTuple):
    """`owner` is the node whose formula, `source`, it is or is part of. A histogram has a typed table instead."""

    name: str
    kind: Kind
    owner: str
    source: Any
    expression: Any
    inputs: tuple[str, ...]  # the quantities that it depends on
    context: tuple[str, ...]  # its other parents
    per_unit: int = 0  # as for a `Grid`; of a comparison, 1 if both sides are whole

    @property
    def is_whole(self) -> bool:
        return self.per_unit == 1


class Threshold(NamedTuple):
    """An expression with no quantity in it, at whose values some formula on a quantity turns."""

    source: Formula
    expression: Expression


class Splitting:
    """`definitions` has parents before children. `added` names those that are not nodes of the network."""

    def __init__(self, network: Network, set_by_hand: Collection[str] = (), read: Collection[str] = ()) -> None:
        self.read = frozenset(read)  # a formula on these alone needs no causes, since their numbers are known
        self._set_by_hand = set_by_hand
        self._functions: dict[str, Expression] = {}  # of the quantities with no noise of their own
        self.network, self.definitions = network, dict[str, Definition]()
        self.thresholds: dict[str, list[Threshold | float]] = {}
        self.sizes = {node.name: len(node.states) for node in network.nodes}
        self._source: Any = None
        self._owner, self._most_inputs = "", MOST_INPUTS
        self.parameters = self._promote_parameters()
        for variable in network.order:
            node: Any = network.nodes[variable]
            with naming(node.name):
                if variable in network.uncut_tables or (self.parameters and network.table_sources.get(variable)):
                    self._define_node(node)
                elif isinstance(node, Quantity) and node.cuts and all(map(math.isfinite, node.cuts)):
                    self._add(Definition(node.name, "histogram", node.name, None, None, (), tuple(node.parents)))
        self.added = [name for name in self.definitions if name not in network]

    def _promote_parameters(self) -> list[str]:
        """Uncertain parameters become quantities, if any formula on a quantity needs one."""
        network, parameters = self.network, self.network.parameters
        named = {name for v in network.uncut_tables for name in vars(network.nodes[v])["table"].names}
        if not (used := [name for name in parameters if name in named and parameters.sources[name]]):
            return []
        in_tables = (network.nodes[v] for v, sources in network.table_sources.items() if sources)
        typed = [node.name for node in in_tables if not vars(node)["formula"]]
        typed += [node.name for node in network.nodes if isinstance(getattr(node, "cost", None), str)]
        if typed:
            raise NetworkError(
                f"A formula on quantities uses the uncertain {listing(used)}, so uncertain parameters can stand only "
                f"in whole formulas, and not in the cells or cost of {listing(typed)}. Make {listing(used)} a quantity."
            )
        promoted = [name for name in parameters.order if parameters.sources[name]]
        for name in promoted:
            with naming(name):
                self._define_quantity(name, self._begin(name, parameters[name].formula))
        return promoted

    def _begin(self, owner: str, formula: Any) -> Expression:
        # Numbers and their signs cost nothing to split, and a pooled judgement has 600 of them.
        signs = sum(last.kind == "number" and step.text in SIGNS for last, step in itertools.pairwise(formula.steps))
        if sum(step.kind != "number" for step in formula.steps) - signs > MOST_PARTS:
            raise TooLargeError(f"a formula on quantities has up to {MOST_PARTS} parts. Make some of it a quantity.")
        self._owner, self._source, self._most_inputs = owner, formula, MOST_INPUTS
        whole = Expression.of(formula)
        for name in whole.names:
            if name in self.network and isinstance(self.network[name], Quantity) and name not in self.definitions:
                raise NetworkError(f"{name} has a table and an interval with no end, so it has no number to use here.")
        whole = self._with_shared_causes(self._with_noise_apart(whole) if self._meets_a_parent(owner) else whole)
        if not whole.has_distribution and owner not in self._set_by_hand:
            self._functions[owner] = whole
        return whole

    def _meets_a_parent(self, name: str) -> bool:
        """Say whether some formula with no noise uses both a quantity and one that it follows, as a difference does."""
        network = self.network
        if name not in network or name in self._set_by_hand:
            return False
        causes = set(network.parents[variable := network.index[name]]).intersection(network.quantities)
        children = (child for child in network.children[variable] if child in network.uncut_tables)
        plain = (child for child in children if not distributions_in(vars(network.nodes[child])["table"]))
        return len(causes) == 1 and any(causes.intersection(network.parents[child]) for child in plain)

    def _with_noise_apart(self, whole: Expression) -> Expression:
        """Return a formula as a function of its parent and one draw, if it is one, so that it can be written out."""
        draws = [part for part in whole.parts() if part.is_distribution]
        if len(draws) != 1 or self.context(whole):
            return whole
        (draw,) = draws
        is_shifted = draw.operation == "normal" and bool(self._inputs(draw))
        noise = draw.with_operands(draw.leaf("number", "0"), draw.operands[1]) if is_shifted else draw
        if self._inputs(noise):
            return whole
        name = self._set_apart(noise)
        return whole.replaced(draw, draw.operands[0].operated("+", name) if is_shifted else name)

    def _written_out(self, part: Expression) -> Expression:
        """Return a part in terms of quantities that have noise of their own, as far as that keeps it short."""
        if self.is_quantity(part.name) and (function := self._functions.get(part.name)):
            is_short = sum(1 for _ in function.parts()) <= MOST_PARTS_WRITTEN_OUT
            longer = self._written_out(function) if is_short else part
            return longer if sum(1 for _ in longer.parts()) <= MOST_PARTS_WRITTEN_OUT else part
        return Expression(part.step, tuple(map(self._written_out, part.operands)))

    def _with_shared_causes(self, part: Expression) -> Expression:
        """Write out inputs that are functions of the same quantities, so that `min(X, 60) < X` sees its ties."""
        if (
            len(inputs := self._inputs(part)) < 2
            or self._functions.keys().isdisjoint(inputs)
            or self.read.issuperset(inputs)
        ):
            return part
        causes = [self._inputs(self._written_out(part.leaf("name", name))) for name in inputs]
        if len(set().union(*causes)) < sum(map(len, causes)):
            longer = self._written_out(part)
            is_sum = part.operation in (*SUM, "sum")
            if (is_sum and len(regrouped(longer, self._width)) < len(inputs) - 1) or self._fits_one_table(longer):
                return longer
        return Expression(part.step, tuple(map(self._with_shared_causes, part.operands)))

    def _fits_one_table(self, part: Expression) -> bool:
        """Let this formula's tables have more inputs, if that is enough for a part to need no splitting."""
        before = self._most_inputs
        self._most_inputs = max(before, min(self._width(part), MOST_INPUTS_WRITTEN_OUT))
        if not (fits := self._is_narrow(part)):
            self._most_inputs = before
        return fits

    def _define_node(self, node: Any) -> None:
        whole = self._begin(node.name, node.table)
        idle = [name for name in node.parents if name not in whole.names and not self.is_quantity(name)]
        if isinstance(node, Quantity):
            self._define_quantity(node.name, whole, idle)
        elif isinstance(node, Chance) and whole.is_comparison and self._inputs(whole) and _is_binary(node):
            self._define_comparison(node.name, whole, idle)
        else:
            if self.is_quantity(whole.name) and node.values and isinstance(node.values[0], Interval):
                self.thresholds.setdefault(whole.name, []).extend(e for v in node.values for e in (v.low, v.high))
            self._define(node.name, "utility" if isinstance(node, Utility) else "chance", self._smooth(whole), idle)

    def is_quantity(self, name: str) -> bool:
        return name in self.definitions and self.definitions[name].kind in ("quantity", "histogram")

    def _inputs(self, *parts: Expression) -> list[str]:
        return list(dict.fromkeys(name for part in parts for name in part.names if self.is_quantity(name)))

    def _width(self, part: Expression) -> int:
        return len(self._inputs(part))

    def context(self, *parts: Expression) -> list[str]:
        names = dict.fromkeys(name for part in parts for name in part.names)
        return [name for name in names if name in self.sizes and not self.is_quantity(name)]

    def _add(self, definition: Definition) -> None:
        self.definitions[definition.name] = definition
        self.sizes.setdefault(definition.name, 2)

    def _define(self, name: str, kind: Kind, part: Expression, idle: Sequence[str], per_unit: int = 0) -> None:
        parents = tuple(self._inputs(part)), (*self.context(part), *idle)
        self._add(Definition(name, kind, self._owner, self._source, part, *parents, int(per_unit)))

    def _define_quantity(self, name: str, part: Expression, idle: Sequence[str] = ()) -> None:
        if self._is_rounding(part := self._with_plain_rounding(part)):
            argument, *digits = part.operands
            rounded = part.with_operands(self._smooth(argument), *digits)
            return self._define(name, "quantity", rounded, idle, 10 ** self._digits(part))
        top = self._top(part)
        return self._define(name, "quantity", top, idle, self._is_whole(top))

    def _is_numeric(self, part: Expression) -> bool:
        return bool(self._inputs(part)) or part.has_distribution

    def _is_rounding(self, part: Expression) -> bool:
        return part.operation in ROUNDINGS and self._is_numeric(part)

    def _digits(self, rounding: Expression) -> int:
        for digits in rounding.operands[1:]:
            is_fixed = not (self._is_numeric(digits) or self.context(digits))
            if is_fixed and (count := self._fixed_value(digits)) in range(-MOST_DIGITS, MOST_DIGITS + 1):
                return int(count)
            raise self._source.fault(
                rounding.step, f"a quantity is rounded to a fixed whole number of digits, up to {MOST_DIGITS}"
            )
        return 0

    def _with_plain_rounding(self, part: Expression) -> Expression:
        """Drop a rounding of what is already whole, and write one to tens or hundreds as one to whole numbers."""
        if not self._is_rounding(part):
            return part
        argument = part.operands[0]
        if (digits := self._digits(part)) < 0:
            size = part.leaf("number", str(10**-digits))
            return part.with_operands(argument.operated("/", size)).operated("*", size)
        return self._with_plain_rounding(argument) if self._is_whole(argument) else part

    def _define_comparison(self, name: str, part: Expression, idle: Sequence[str] = ()) -> None:
        part = self._narrowed(part.with_operands(*map(self._smooth, part.operands)))
        self._note_thresholds(part)
        self._define(name, "comparison", part, idle, all(map(self._is_whole, part.operands)))

    def _set_apart(self, part: Expression) -> Expression:
        """Define a part by itself, and return its name to stand in its place."""
        name = text = " ".join(str(part).replace("`", "").split())
        while name in self.sizes or name in self.network.formula_names:
            name = f"{text} in {self._owner}" if name == text else name + "'"
        self.sizes[name] = 2
        (self._define_comparison if part.is_comparison else self._define_quantity)(name, part)
        return part.leaf("name", name)

    def _top(self, part: Expression) -> Expression:
        """Keep distributions where a table can take them: alone, or in the branches of a choice."""
        part = with_noise_inside(part)
        if part.is_distribution:
            arguments = map(self._smooth, part.operands)
            return part.with_operands(*(self._set_apart(a) if len(self._inputs(a)) > 1 else a for a in arguments))
        if part.operation != "if" or not any(branch.has_distribution for branch in part.operands[1:]):
            return self._smooth(part)
        branches = [self._top(branch) for branch in part.operands[1:]]
        if len(self._inputs(*branches)) > 1:
            branches = [self._set_apart(branch) if self._inputs(branch) else branch for branch in branches]
        return part.with_operands(self._condition(part.operands[0]), *branches)

    def _condition(self, part: Expression) -> Expression:
        part = self._smooth(part)
        return self._set_apart(part.operated("!=", part.leaf("number", "0"))) if self._inputs(part) else part

    def _smooth(self, part: Expression) -> Expression:
        """Return an expression with no distribution and no jump, over few enough parents."""
        part = self._with_plain_rounding(part)
        is_numeric = self._is_numeric(part)
        if part.is_distribution or (is_numeric and (part.is_comparison or part.operation in ROUNDINGS)):
            return self._set_apart(part)
        if is_numeric and part.operation in ("mod", "sign"):
            reason = f"{part.operation} is not offered on a quantity: use floor, or a comparison"
            raise self._source.fault(part.step, reason)
        if part.operation in ("and", "or", "not"):
            return part.with_operands(*map(self._condition, part.operands))
        if part.operation == "if":
            return self._choice(part)
        if part.operation in ("+", "-", "sum", "*", "/", "min", "max") and not self._is_narrow(part):
            return self._in_pairs(part)
        part = self._narrowed(part.with_operands(*map(self._smooth, part.operands)))
        if part.operation == "abs" and is_numeric:  # with a cut at its corner
            (inner,) = part.operands
            part = part.with_operands(inner := self._set_apart(inner) if len(self._inputs(inner)) > 1 else inner)
            self._note_thresholds(inner.operated("<", part.leaf("number", "0")))
        if part.operation in ("min", "max", "clip"):
            self._note_thresholds(part)
        return part

    def _choice(self, part: Expression) -> Expression:
        condition, *branches = part.operands
        return self._narrowed(part.with_operands(self._condition(condition), *map(self._smooth, branches)))

    def _is_narrow(self, *parts: Expression) -> bool:
        draws = sum(each.is_distribution for part in parts for each in part.parts())
        combinations = math.prod(self.sizes[name] for name in self.context(*parts))
        is_alone = len(self.context(*parts)) == 1
        return len(self._inputs(*parts)) + draws <= self._most_inputs and (
            combinations <= MOST_COMBINATIONS or is_alone
        )

    def _narrowed(self, part: Expression) -> Expression:
        """Set the widest operands apart, for as long as that helps."""
        operands = list(part.operands)
        widths = [(len(self._inputs(each)), len(self.context(each))) for each in operands]
        for place in sorted(range(len(operands)), key=widths.__getitem__, reverse=True):
            is_number = not any(each.step.kind == "state" and not each.step.owner for each in operands[place].parts())
            is_condition = part.operation == "if" and not place
            if not self._is_narrow(*operands) and sum(widths[place]) > 1 and is_number and not is_condition:
                operands[place] = self._set_apart(operands[place])
        return part.with_operands(*operands)

    def _in_pairs(self, part: Expression) -> Expression:
        """A balanced tree of pairs cuts each term fewer times than a running total would."""
        join, undo = SUM if part.operation in (*SUM, "sum") else PRODUCT
        if part.operation in ("min", "max"):
            join = undo = part.operation
        terms = regrouped(part, self._width) if (join, undo) == SUM else list(terms_of(part, join, undo))
        is_tangled = sum(self._width(term.part) > self._most_inputs for term in terms) > MOST_WIDE_TERMS
        if is_tangled and self._fits_one_table(part):
            return self._smooth(part)
        terms = [Term(is_undone, self._smooth(term)) for is_undone, term in terms]

        def joined(first: Term, second: Term) -> Term:
            is_undone, both = first.joined(second, join, undo)
            return Term(is_undone, self._narrowed(both))

        groups: list[Term] = []
        for term in sorted(terms, key=lambda term: -len(self._inputs(term.part))):
            own = set(self._inputs(term.part))
            fits = (
                i for i, (_, g) in enumerate(groups) if own <= set(self._inputs(g)) and self._is_narrow(g, term.part)
            )
            if (place := next(fits, None)) is None:
                groups.append(term)
            else:
                groups[place] = joined(groups[place], term)
        while len(groups) > 1:
            groups = [*map(joined, groups[::2], groups[1::2]), *groups[len(groups) // 2 * 2 :]]
        return groups[0].part

    def _note_thresholds(self, part: Expression) -> None:
        fixed = [Threshold(self._source, each) for each in part.operands if not self._inputs(each)]
        for name in filter(self.is_quantity, (each.name for each in part.operands)):
            self.thresholds.setdefault(name, []).extend(fixed)

    def _is_whole(self, part: Expression) -> bool:
        if part.is_comparison or part.operation in (*COUNTS, *ROUNDINGS, "and", "or", "not"):
            digits = part.operands[1:] if part.operation == "round" else ()
            return not digits or (self._is_numeric(part) and self._digits(part) <= 0)
        if part.operands:
            return part.operation in KEEPING_WHOLE and all(map(self._is_whole, part.operands[part.operation == "if" :]))
        if (definition := self.definitions.get(part.name)) and definition.kind != "chance":
            return definition.is_whole or definition.kind == "comparison"
        if part.name in self.network:
            numbers = numbers_of_states(self.network.state_index[self.network.index[part.name]])
            return numbers is not None and bool((numbers % 1 == 0).all())
        return self._fixed_value(part) % 1 == 0

    def _fixed_value(self, part: Expression) -> float:
        return float(evaluate(part.formula(self._source), self.network.parameters.base_values))


def _is_binary(node: Chance) -> bool:
    return len(node.states) == 2 and not node.values
