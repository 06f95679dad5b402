"""Writing a formula in another form that has the same value, and that intervals follow better."""

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from beliefnet.model.quantities.expressions import Expression

SUM, PRODUCT = ("+", "-"), ("*", "/")
Width = Callable[[Expression], int]  # how many quantities a part uses


class Term(NamedTuple):
    """A term of a sum or a factor of a product, and whether it is subtracted or divides."""

    is_undone: bool
    part: Expression

    @property
    def wording(self) -> tuple[Any, ...]:
        """Equal for terms that are written alike."""
        return self.is_undone, *((each.step.kind, each.step.text, len(each.operands)) for each in self.part.parts())

    def joined(self, other: "Term", join: str, undo: str) -> "Term":
        first, second = sorted((self, other), key=lambda term: term.is_undone)
        return Term(
            first.is_undone, first.part.operated(undo if second.is_undone != first.is_undone else join, second.part)
        )


def terms_of(part: Expression, join: str, undo: str, is_undone: bool = False) -> Iterator[Term]:
    if part.operation not in (join, undo) and (join, part.operation) != ("+", "sum"):
        yield Term(is_undone, part)
        return
    for place, operand in enumerate(part.operands):
        yield from terms_of(operand, join, undo, is_undone != (place > 0 and part.operation == undo != join))


def _all_joined(terms: Iterable[Term], join: str, undo: str) -> Term:
    return functools.reduce(lambda total, term: total.joined(term, join, undo), terms)


def _product(factors: list[Term], like: Expression) -> Expression:
    one = [Term(False, like.leaf("number", "1"))] if all(factor.is_undone for factor in factors) else []
    return _all_joined([*one, *factors], *PRODUCT).part


def regrouped(total: Expression, width: Width) -> list[Term]:
    """Return terms of the same sum that share fewer quantities, since each is cut as if it were tied to no other.

    Brackets are multiplied out only if that leaves fewer terms: a difference is better taken first.
    """
    plain = _factored(list(terms_of(total, *SUM)), width)
    opened = _factored([each for term in plain for each in _multiplied_out(term, width)], width)
    return opened if len(opened) < len(plain) else plain


def _multiplied_out(term: Term, width: Width) -> list[Term]:
    """Write (a + b) * c as a * c + b * c, for the first bracket that has several quantities."""
    factors = list(terms_of(term.part, *PRODUCT))
    for bracket in () if term.part.has_distribution else factors:
        if not bracket.is_undone and bracket.part.operation in SUM and width(bracket.part) > 1:
            rest = [factor for factor in factors if factor is not bracket]
            inner = terms_of(bracket.part, *SUM, term.is_undone)
            return [Term(is_undone, _product([Term(False, part), *rest], part)) for is_undone, part in inner]
    return [term]


def _factored(terms: list[Term], width: Width) -> list[Term]:
    """Write c * a + c * b as c * (a + b), for the commonest factor c that has a quantity, and so on with the rest."""
    factors = [list(terms_of(term.part, *PRODUCT)) for term in terms]
    free = [{f.wording: f for f in own if width(f.part) and not f.part.has_distribution} for own in factors]
    for wording, uses in Counter(wording for own in free for wording in own).most_common(1):
        if uses > 1:
            common = next(own[wording] for own in free if wording in own)
            inside, outside = [], []
            for term, own, choices in zip(terms, factors, free, strict=True):
                if wording in choices:
                    rest = [factor for factor in own if factor is not choices[wording]]
                    inside.append(Term(term.is_undone, _product(rest, term.part)))
                else:
                    outside.append(term)
            is_undone, total = _all_joined(inside, *SUM)
            together = Term(is_undone, Term(False, total).joined(common, *PRODUCT).part)
            return [together, *_factored(outside, width)]
    return terms


def with_noise_inside(part: Expression) -> Expression:
    """Write x + normal(m, s) as normal(x + m, s), so that a reading of it enters by its exact density."""
    if part.operation in SUM:
        for place, noise in enumerate(part.operands):
            if noise.operation == "normal":
                operands = [noise.operands[0] if i == place else each for i, each in enumerate(part.operands)]
                return noise.with_operands(part.with_operands(*operands), noise.operands[1])
    return part
