"""How many bits each node carries about a target: their mutual information, for all nodes from one pass."""

from typing import Any

import numpy as np

from beliefnet.analysis.evidence.query import Query
from beliefnet.inference.factors import Scope
from beliefnet.model.tables import Array

ROUNDING_BITS = 1e-14


def plogp(probabilities: Array) -> Array:
    """Return p × log2(p), which is 0 where p is."""
    return probabilities * np.log2(np.maximum(probabilities, 1e-320))


def bits_by_state(joint: Array, belief: Array) -> Array:
    """Return each state's part of its node's bits, from P(target, state) and P(target), each indexed [target]..."""
    expected = joint.sum(axis=0) * belief
    return np.asarray((joint * np.log2(np.maximum(joint, 1e-300) / np.maximum(expected, 1e-300))).sum(axis=0))


def rounded(bits: Array) -> Array:
    """Keep about ten digits, so that the order of equally telling nodes does not hang on the rest."""
    mantissas, exponents = np.frexp(bits)
    return np.asarray(np.ldexp(np.rint(mantissas * 2.0**33), exponents - 33))


def bits_about(query: Query, target: int, candidates: Scope) -> tuple[list[Any], float]:
    """Return the bits that each node carries, by position, and the target's entropy, which none can pass."""
    factors = query.engine.factors
    belief, joint, _ = query.engine.joint(query.findings, (target,), candidates)
    entropy = max(0.0, -float(plogp(belief).sum()))
    if not candidates:
        return [None] * len(query.network), entropy
    bits = np.bincount(factors.owners, bits_by_state(joint.T, belief[:, None]))
    bits[target] = entropy
    bits[bits < ROUNDING_BITS] = 0
    found: list[Any] = bits.tolist()
    for variable in query.undecided:
        found[variable] = None
    return found, entropy
