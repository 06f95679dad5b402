"""Tables that hold formulas, and their numbers at any values of the parameters.

Such a table is one `Formula` for the whole node; or an array of objects in which a cell is a number, a formula's text
or "rest"; or a rule that has a formula's text for some of its numbers.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from beliefnet.model.errors import NetworkError
from beliefnet.model.formulas.evaluation import StateCodes, checked, evaluate, refuse_distributions
from beliefnet.model.formulas.syntax import REST, Formula, kept_text, looks_like_formula, parse, written_name
from beliefnet.model.names import Names, Renaming, fold, listing, say_values
from beliefnet.model.odds import read_number, read_probability, read_row
from beliefnet.model.parameters import Parameters, Values, say_when
from beliefnet.model.rules import ParentStates, Rule
from beliefnet.model.rules.base import by_parent
from beliefnet.model.states import States
from beliefnet.model.tables import ROW_TOLERANCE, Array, check_table_size, frozen, read_table, row_name

ROUNDING = 1e-12  # by which a probability may leave [0, 1]


class FormulaReader:
    """Reads what was typed for one node. A utility node has no `states`."""

    def __init__(self, states: States | None, parents: ParentStates, parameters: Parameters) -> None:
        self.states, self.parents, self.parameters = states, parents, parameters

    @functools.cached_property
    def _names(self) -> Names:
        return Names([*self.parents, *self.parameters], "a number, a parameter or one of the node's parents")

    def formula(self, formula: Formula, *, is_whole: bool = False) -> Formula:
        """Check a formula. Only one for a whole table may give the node's states as its result."""
        refuse_distributions(formula, "a parameter")
        return checked(formula, self._names, self.parents, self.states if is_whole else None)

    def cell(self, typed: Any, read_plain: Callable[[Any], float]) -> float | str:
        try:
            return read_plain(typed)
        except NetworkError:
            if not looks_like_formula(typed):
                raise
        return REST if self.states and fold(typed) == REST else kept_text(self.formula(parse(typed)))

    def row(self, typed: Any) -> list[Any]:
        assert self.states
        with contextlib.suppress(NetworkError):
            return read_row(typed, self.states)
        if looks_like_formula(typed) and ":" in typed:
            weights = [f"({self.cell(weight, read_number)})" for weight in self.states.arrange(typed.split(":"))]
            return [f"{weight} / ({' + '.join(weights)})" for weight in weights]
        row = read_row(typed, self.states, lambda cell: self.cell(cell, read_probability), lambda _: REST)
        if row.count(REST) > 1:
            raise NetworkError(f"only one cell can be '{REST}'.")
        return row

    def cells(self, table: Any) -> np.ndarray:
        read = self.row if self.states else lambda cell: self.cell(cell, read_number)
        return frozen(read_table(table, self.parents, self.states, read, dtype=object))

    def rule(self, rule: Rule) -> Rule | None:
        """Return the rule with its formulas checked and its entries keyed by parent, or None if it has no formula."""

        def names_a_state(text: str) -> bool:
            return bool(self.states and self.states.knows(text))

        def leaf(typed: Any) -> Any:
            is_formula = isinstance(typed, FormulaText) or (looks_like_formula(typed) and not names_a_state(typed))
            cell = self.cell(typed, read_probability) if is_formula else typed
            if is_formula and cell == REST:
                raise NetworkError(f"a rule's row cannot have '{REST}': write the remainder as a formula.")
            if not (is_formula and isinstance(cell, str)):
                return typed
            return FormulaText(f"={cell}" if names_a_state(cell) else cell)  # or a file would read it as the state

        arguments = _map_leaves(rule.arguments(), leaf)
        if not any(isinstance(each, FormulaText) for each in _leaves(arguments)):
            return None
        for text in filter(lambda each: isinstance(each, FormulaText), _leaves(arguments)):
            if not set(parse(text).names).isdisjoint(self.parents):
                raise NetworkError(f"in a rule a formula can use parameters only, unlike “{text}”.")
        if rule.per_parent:
            entries = by_parent(arguments[rule.per_parent], self.parents).items()
            arguments[rule.per_parent] = {
                parent: self.parents[parent].respell(entry) if isinstance(entry, Mapping) else entry
                for parent, entry in entries
            }
        return rule.from_arguments(arguments)


@dataclass(frozen=True, eq=False)
class ComputedTable(Formula):
    """A whole table that a function works out from some parameters. Its text only names them."""

    compute: Callable[[Values], Array]  # indexed [parent 1]...[draw]

    @classmethod
    def of(cls, parameters: Sequence[str], compute: Callable[[Values], Array]) -> "ComputedTable":
        named = [parse(written_name(name)) for name in parameters] or [parse("0")]
        return cls(", ".join(map(str, named)), tuple(step for each in named for step in each.steps), compute)

    def renamed(self, names: Mapping[str, str], states: Mapping[Any, Mapping[str, str]]) -> "ComputedTable":
        return self


class FormulaText(str):
    """Marks which of a rule's arguments are formulas, since others are text too."""

    __slots__ = ()


def _map_leaves(data: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(data, Mapping):
        return {key: _map_leaves(entry, change) for key, entry in data.items()}
    return tuple(_map_leaves(entry, change) for entry in data) if isinstance(data, list | tuple) else change(data)


def _leaves(data: Any) -> Iterator[Any]:
    if isinstance(data, Mapping | list | tuple):
        for entry in data.values() if isinstance(data, Mapping) else data:
            yield from _leaves(entry)
    else:
        yield data


def formulas_in(table: Any) -> list[Formula]:
    """Return the different formulas in a checked table, which for a plain one are none."""
    if isinstance(table, Formula):
        return [table]
    if isinstance(table, Rule):
        texts: list[str] = [leaf for leaf in _leaves(vars(table)) if isinstance(leaf, FormulaText)]
    else:
        texts = [cell for cell in table.flat if isinstance(cell, str) and cell != REST] if has_cells(table) else []
    return [parse(str(text)) for text in dict.fromkeys(texts)]


def has_cells(table: Any) -> bool:
    return isinstance(table, np.ndarray) and table.dtype == object


def renamed_table(table: Any, names: Renaming, states: Mapping[str | None, Renaming]) -> Any:
    """Rewrite a checked table's formulas, as `Formula.renamed` does."""
    return changed_formulas(table, lambda formula: formula.renamed(names, states))


def changed_formulas(table: Any, change: Callable[[Formula], Formula]) -> Any:
    if isinstance(table, Formula):
        return change(table)
    new = {formula.text: kept_text(change(formula)) for formula in formulas_in(table)}
    if not new:
        return table
    if isinstance(table, Rule):
        rename = lambda leaf: FormulaText(new[parse(leaf).text]) if isinstance(leaf, FormulaText) else leaf  # noqa: E731
        return table.from_arguments(_map_leaves(table.arguments(), rename))
    return np.array([new.get(cell, cell) for cell in table.flat], dtype=object).reshape(table.shape)


def rule_at(rule: Rule, states: States, parents: ParentStates, values: Values) -> Rule:
    """Return the checked rule of plain numbers that one value of each parameter gives."""
    numbers = {formula.text: float(evaluate(formula, values)) for formula in formulas_in(rule)}
    return _rule_with(rule, numbers).fitted_to(states, parents)


def _rule_with(rule: Rule, numbers: Mapping[str, float]) -> Rule:
    number = lambda leaf: numbers[parse(leaf).text] if isinstance(leaf, FormulaText) else leaf  # noqa: E731
    return rule.from_arguments(_map_leaves(rule.arguments(), number))


def tabulate(table: Any, states: States | None, parents: ParentStates, values: Values) -> Array:
    """Return a table's numbers, indexed [parent 1]...[own state][draw]. The last axis has length 1 if none varies.

    Raises NetworkError, naming the row and the parameters' values, where they are not probabilities or not finite.
    """
    formulas = formulas_in(table)
    used = {name: values[name] for formula in formulas for name in formula.names if name in values}
    rows, draws = tuple(map(len, parents.values())), max(map(np.size, used.values()), default=1)
    check_table_size([*rows, len(states or "1"), draws])
    if isinstance(table, Rule):
        assert states
        return _of_rule(table, states, parents, used, draws)
    if isinstance(table, ComputedTable):
        numbers = table.compute(used)
    elif isinstance(table, Formula):
        places = np.ix_(*map(range, rows), [0])
        nodes = {name: StateCodes(codes, own) for (name, own), codes in zip(parents.items(), places, strict=False)}
        found = evaluate(table, used | nodes, own=states)
        numbers = as_rows(found, states, (*rows, draws)) if states else np.broadcast_to(found, (*rows, draws))
    else:
        numbers = _of_cells(table, parents, used, draws)
    return _checked_rows(numbers, parents, used) if states else _checked_utilities(numbers, parents, used)


def _of_cells(cells: np.ndarray, parents: ParentStates, values: Values, draws: int) -> Array:
    numbers, known, rests = np.zeros((*cells.shape, draws)), dict[str, Any](), []
    for position, cell in np.ndenumerate(cells):
        if not isinstance(cell, str) or cell in known:
            numbers[position] = known.get(cell, cell)
        elif cell == REST:
            rests.append(position)
        else:
            row = {name: StateCodes(code, own) for (name, own), code in zip(parents.items(), position, strict=False)}
            numbers[position] = found = evaluate(parse(cell), {**values, **row})
            if row.keys().isdisjoint(parse(cell).names):
                known[cell] = found
    for position in rests:
        numbers[position] = 1 - numbers[position[:-1]].sum(axis=0)
    return numbers


def as_rows(found: Any, states: States, shape: tuple[int, ...]) -> Array:
    """Read a chance node's formula as its state, its number, or else the chance that it is present."""
    if isinstance(found, StateCodes):
        return np.asarray(np.broadcast_to(found.codes, shape)[..., None, :] == np.arange(len(states))[:, None], float)
    found, numbers = np.broadcast_to(found, shape), states.state_values
    if numbers and set(numbers) != {0, 1}:
        if isinstance(numbers[0], float):  # several can be close, as 100,000 and 100,001 are
            least = functools.reduce(np.minimum, (np.abs(found - each) for each in numbers))
            is_it = [np.isclose(found, each) & (np.abs(found - each) == least) for each in numbers]
        else:
            is_it = [np.vectorize(each.__contains__)(found) for each in numbers]
        if not (is_state := np.any(is_it, axis=0)).all():
            raise NetworkError(f"its formula gives {found[~is_state][0]:.6g}, which is none of {listing(states)}.")
        return np.stack(is_it, axis=-2).astype(float)
    if len(states) != 2 or len(states.present) != 1:
        raise NetworkError(f"with {len(states)} states, its formula must give one of them, in quotes.")
    return np.moveaxis(states.rows(found), -1, -2)


def _of_rule(rule: Rule, states: States, parents: ParentStates, values: Values, draws: int) -> Array:
    numbers = {formula.text: np.broadcast_to(evaluate(formula, values), draws) for formula in formulas_in(rule)}
    distinct, first, where = np.unique(list(numbers.values()), axis=1, return_index=True, return_inverse=True)
    tables = []
    for draw, column in zip(first.tolist(), distinct.T.tolist(), strict=True):
        try:
            plain = _rule_with(rule, dict(zip(numbers, column, strict=True))).fitted_to(states, parents)
        except NetworkError as error:
            raise NetworkError(f"{str(error).rstrip('.')}{say_when(values, draw)}.") from None
        tables.append(plain.expand(states, parents))
    return np.stack(tables, axis=-1)[..., where.ravel()]


def _checked_rows(numbers: Array, parents: ParentStates, values: Values) -> Array:
    totals = numbers.sum(axis=-2)
    if not (numbers.min() >= -ROUNDING and np.abs(totals - 1).max() <= ROW_TOLERANCE):
        leaves = ~((numbers >= -ROUNDING) & (numbers <= 1 + ROUNDING)).all(axis=-2)
        *position, draw = np.argwhere(leaves if leaves.any() else np.abs(totals - 1) > ROW_TOLERANCE)[0].tolist()
        row = numbers[(*position, slice(None), draw)]
        fault = "leaves [0, 1]" if leaves.any() else f"sums to {row.sum():.6g}, not 1{',' if values else ''}"
        shown = say_values(float(f"{number:.6g}") for number in row)
        raise NetworkError(f"{row_name(parents, position)} {fault}{say_when(values, draw)}: it is {shown}.")
    return np.asarray(np.maximum(numbers, 0) / totals[..., None, :])


def _checked_utilities(numbers: Array, parents: ParentStates, values: Values) -> Array:
    if not (finite := np.isfinite(numbers)).all():
        *position, draw = np.argwhere(~finite)[0].tolist()
        raise NetworkError(f"{row_name(parents, position)} has no finite value{say_when(values, draw)}.")
    return numbers


def cost_at(cost: float | str, values: Values) -> Any:
    """Return a checked cost at these values of the parameters."""
    return evaluate(parse(cost), values) if isinstance(cost, str) else cost
