"""Variable elimination, planned once for a network and reused.

A `problem` is the tables that a question needs. An elimination `ordering` gives a binary contraction
`tree`, which a `schedule` runs forward for P(evidence) and in reverse for every marginal, by `kernels`.
A schedule that is asked for again becomes a `circuit`, which runs all small steps of one depth at once.
"""

from beliefnet.inference.compiled.engine import CompiledEngine

__all__ = ["CompiledEngine"]
