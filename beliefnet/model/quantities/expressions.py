"""A formula as a tree, whose parts can be taken out and worked on by themselves."""

from collections.abc import Iterator
from typing import NamedTuple

from beliefnet.model.formulas.distributions import FAMILIES
from beliefnet.model.formulas.evaluation import COMPARISONS
from beliefnet.model.formulas.syntax import Formula, Step, written_name, written_state

ORDER_OF_OPERATORS = ("or", "and", "not", *COMPARISONS, "+", "-", "*", "/", "negative", "positive", "^")
SIGNS = {"negative": "-", "positive": "+", "not": "not "}
ROUNDINGS = ("floor", "ceil", "round")


class Expression(NamedTuple):
    step: Step
    operands: tuple["Expression", ...] = ()

    @classmethod
    def of(cls, formula: Formula) -> "Expression":
        stack: list[Expression] = []
        for step in formula.steps:
            start = len(stack) - step.operands
            stack[start:] = [cls(step, tuple(stack[start:]))]
        return stack[0].tidied()

    def tidied(self) -> "Expression":
        """Drop the `and` that stands around each lone comparison."""
        operands = tuple(operand.tidied() for operand in self.operands)
        is_idle = self.operation == "and" and len(operands) == 1 and operands[0].is_comparison
        return operands[0] if is_idle else Expression(self.step, operands)

    @property
    def operation(self) -> str:
        return self.step.text if self.step.kind in ("operator", "call") else ""

    @property
    def name(self) -> str:
        return self.step.text if self.step.kind == "name" else ""

    @property
    def is_comparison(self) -> bool:
        return self.operation in COMPARISONS

    @property
    def is_distribution(self) -> bool:
        return self.operation in FAMILIES

    def parts(self) -> Iterator["Expression"]:
        """Yield each part after its operands."""
        for operand in self.operands:
            yield from operand.parts()
        yield self

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(part.name for part in self.parts() if part.name))

    @property
    def has_distribution(self) -> bool:
        return any(part.is_distribution for part in self.parts())

    def formula(self, source: Formula) -> Formula:
        """Return it ready to evaluate, with its faults marked in the text of the formula that it came from."""
        return Formula(source.text, tuple(part.step for part in self.parts()))

    def with_operands(self, *operands: "Expression") -> "Expression":
        return Expression(self.step._replace(operands=len(operands)), operands)

    def replaced(self, old: "Expression", new: "Expression") -> "Expression":
        return new if self is old else Expression(self.step, tuple(each.replaced(old, new) for each in self.operands))

    def operated(self, operator: str, *others: "Expression") -> "Expression":
        kind = "operator" if operator in ORDER_OF_OPERATORS else "call"
        return Expression(Step(kind, operator, self.step.token, 1 + len(others)), (self, *others))  # type: ignore[arg-type]

    def leaf(self, kind: str, text: str) -> "Expression":
        """Return a name or a number that stands in the same place."""
        return Expression(Step(kind, text, self.step.token))  # type: ignore[arg-type]

    def __str__(self) -> str:
        if not self.operands:
            write = {"name": written_name, "state": written_state}.get(self.step.kind, str)
            return write(self.step.text)
        if self.step.kind == "call":
            return f"{self.operation}({', '.join(map(str, self.operands))})"
        texts = [f"({each})" if self._binds_before(each) else str(each) for each in self.operands]
        return SIGNS[self.operation] + texts[0] if self.operation in SIGNS else f" {self.operation} ".join(texts)

    def _binds_before(self, operand: "Expression") -> bool:
        if operand.step.kind != "operator" or (operand.operation == self.operation and self.operation in "+*"):
            return False
        return ORDER_OF_OPERATORS.index(operand.operation) <= ORDER_OF_OPERATORS.index(self.operation)
