"""Working a formula out on whole arrays, which broadcast over parents' states and draws."""

import difflib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from beliefnet.model.errors import NetworkError, UnknownNameError
from beliefnet.model.formulas.distributions import FAMILIES
from beliefnet.model.formulas.functions import CONSTANTS, FUNCTIONS, OPERATORS, takes
from beliefnet.model.formulas.syntax import Formula, Step, written_state
from beliefnet.model.names import Names, as_number, fold, listing
from beliefnet.model.states import States

UNSEEN = -1  # the code of a node that has not been seen
# By spelling alone these would be taken for their inverses.
OTHER_NAMES = {"plogis": "logistic", "expit": "logistic", "invlogit": "logistic", "qlogis": "logit"}
COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")


class StateCodes(NamedTuple):
    """A node's value in a formula: positions among its states."""

    codes: Any
    states: States


def distributions_in(formula: Formula) -> list[Step]:
    return [step for step in formula.steps if step.kind == "call" and step.text in FAMILIES]


def refuse_distributions(formula: Formula, belongs_in: str) -> None:
    for step in distributions_in(formula):
        raise formula.fault(step, f"a distribution belongs in {belongs_in}: give it a name, and use that here")


def checked(
    formula: Formula,
    names: Names,
    nodes: Mapping[str, States],
    own: States | None = None,
    *,
    can_ask_seen: bool = False,
) -> Formula:
    """Return the formula with its names and states properly spelt, or raise at the place where one is unknown.

    `nodes` has the states of those names that are nodes. `own` has those that the formula may give as its result.
    """
    spelt: dict[str, str] = {}
    states: dict[str | None, dict[str, str]] = {}
    for step in sorted(formula.steps, key=lambda step: step.kind == "state"):
        try:
            if step.kind == "name" and (is_named(step.text, names)):
                spelt[step.text] = names.match(step.text)
            elif step.kind == "name" and step.text.lower() not in CONSTANTS:
                _refuse_name(step.text, names, [*nodes.values(), *filter(None, [own])])
            elif step.kind == "name" and names.knows(step.text):
                raise UnknownNameError(
                    f"'{step.text}' could be the constant or {names.match(step.text)}: type that exactly, or a number"
                )
            elif step.kind == "state":
                owner = own if step.owner is None else nodes.get(spelt.get(step.owner, ""))
                if owner is None:
                    raise UnknownNameError("a state can only be compared with a node")
                states.setdefault(step.owner, {})[step.text] = owner.match(step.text)
            elif step[:2] == ("call", "seen"):
                _check_seen(formula, step, names, nodes if can_ask_seen else None)
            elif step.kind == "call":
                _check_call(step)
        except UnknownNameError as error:
            raise formula.fault(step, str(error)) from None
    return formula.renamed(spelt, states)


def is_named(name: str, names: Names) -> bool:
    """Say whether a name in a formula is one of these. Only an exact spelling hides a constant such as pi."""
    return name in names or (name.lower() not in CONSTANTS and names.knows(name))


def _refuse_name(name: str, names: Names, states: list[States]) -> None:
    for owner in states:
        if name in owner:
            raise UnknownNameError(f"a state goes in quotes, as in {owner.node} == {written_state(name)}")
    names.match(name)
    raise UnknownNameError(f"'{name}' is not {names.what}")


def _check_seen(formula: Formula, step: Step, names: Names, nodes: Mapping[str, States] | None) -> None:
    if nodes is None:
        raise UnknownNameError("seen(…) belongs in an only_if or a cost, since a table cannot depend on what is known")
    asked = formula.steps[formula.steps.index(step) - 1]
    if step.operands != 1 or asked.kind != "name" or names.match(asked.text) not in nodes:
        raise UnknownNameError("write seen(Node), with the name of one node")


def _check_call(step: Step) -> None:
    known = {name: each.arguments for name, each in (FUNCTIONS | FAMILIES).items()}
    if step.text not in known:
        nearest = difflib.get_close_matches(OTHER_NAMES.get(step.text, step.text), known, n=1)
        hint = f"Did you mean {nearest[0]}?" if nearest else "To multiply, write *"
        raise UnknownNameError(f"'{step.token.text}' is not a function or a distribution. {hint}")
    if not takes(known[step.text], step.operands):
        raise UnknownNameError(f"write {step.text}({known[step.text]}); it has been given {step.operands}")


def evaluate(
    formula: Formula, values: Mapping[str, Any], levels: Iterator[Any] | None = None, own: States | None = None
) -> Any:
    """Return a checked formula's numbers, which are NaN where it is undefined, or else `StateCodes` of `own`.

    Each distribution takes the next of the `levels`. With none, it stands for its mean.
    """
    stack: list[Any] = []
    with np.errstate(all="ignore"):
        for step in formula.steps:
            operands = stack[len(stack) - step.operands :]
            del stack[len(stack) - step.operands :]
            try:
                stack.append(_result(step, operands, values, levels, own))
            except (NetworkError, UnknownNameError) as error:
                raise formula.fault(step, str(error)) from None
    try:
        return _as_own(stack[0], own) if own and isinstance(stack[0], StateCodes) else _numbers(stack[0])
    except (NetworkError, UnknownNameError) as error:
        raise formula.fault(formula.steps[-1], str(error)) from None


def _result(
    step: Step, operands: list[Any], values: Mapping[str, Any], levels: Iterator[Any] | None, own: States | None
) -> Any:
    if step.kind == "number":
        return _literal(step.text)
    if step.kind == "name":
        return values[step.text] if step.text in values else np.float64(CONSTANTS[step.text.lower()])
    if step.kind == "state":
        states = own if step.owner is None else values[step.owner].states
        assert states
        return StateCodes(states[step.text], states)
    if step.text == "seen":
        return 1.0 * np.not_equal(operands[0].codes, UNSEEN)
    if step.text in COMPARISONS and (nodes := [each for each in operands if isinstance(each, StateCodes)]):
        if step.text in ("==", "!=") and len(nodes) == 2:
            found = 1.0 * (_are_same(*nodes) == (step.text == "=="))
        else:
            found = OPERATORS[step.text](*map(_numbers, operands))
        return np.where(np.minimum(nodes[0].codes, nodes[-1].codes) == UNSEEN, float(step.text == "!="), found)
    if step.text == "if" and own and _are_labels(operands[1:], own):
        branches = (_as_own(branch, own).codes for branch in operands[1:])
        return StateCodes(FUNCTIONS["if"].apply(_numbers(operands[0]), *branches), own)
    numbers = list(map(_numbers, operands))
    if step.kind == "operator":
        return OPERATORS[step.text](*numbers)
    return FUNCTIONS[step.text].apply(*numbers) if step.text in FUNCTIONS else _drawn(step.text, numbers, levels)


def _are_labels(values: list[Any], own: States) -> bool:
    are_states = all(isinstance(value, StateCodes) for value in values)
    return are_states and any(value.states is own or numbers_of_states(value.states) is None for value in values)


def _literal(text: str) -> np.float64:
    digits = text.replace("_", "")
    return np.float64(digits[:-1]) / 100 if digits.endswith("%") else np.float64(digits)


def _drawn(name: str, arguments: list[Any], levels: Iterator[Any] | None) -> Any:
    family = FAMILIES[name]
    allowed = np.asarray(family.allows(*arguments))
    if not allowed.all():
        place = int(allowed.argmin())
        given = listing(f"{np.ravel(each)[place if np.size(each) > 1 else 0]:.6g}" for each in arguments)
        raise NetworkError(f"{name}({family.arguments}) needs {family.needs}, unlike {given}")
    if levels is not None:
        return family.quantile(next(levels), *arguments)
    assert family.mean
    return family.mean(*arguments)


def numbers_of_states(states: States) -> Any:
    """Return the number that each state stands for, if all do."""
    numbers = states.state_values or [None if fold(name).isalpha() else as_number(name) for name in states]
    return np.array(numbers, dtype=float) if all(hasattr(each, "__float__") for each in numbers) else None


def _numbers(value: Any) -> Any:
    if not isinstance(value, StateCodes):
        return value
    if (numbers := numbers_of_states(value.states)) is None:
        node, example = value.states.node, written_state(value.states.foremost)
        raise NetworkError(f"the states of {node} are not numbers: compare it with one, as in {node} == {example}")
    return np.append(numbers, np.nan)[np.asarray(value.codes, dtype=int)]  # the last is for UNSEEN


def _are_same(first: StateCodes, second: StateCodes) -> Any:
    if first.states is second.states:
        return np.equal(first.codes, second.codes)
    places = np.array([second.states[name] if second.states.knows(name) else -1 for name in first.states])
    if (places < 0).all():
        raise NetworkError(f"{first.states.node} and {second.states.node} have no state in common")
    return places[first.codes] == second.codes


def _as_own(value: StateCodes, own: States) -> StateCodes:
    """Return a parent's states as the node's own of the same names."""
    if value.states is own:
        return value
    return StateCodes(np.array([own[name] for name in value.states])[value.codes], own)
