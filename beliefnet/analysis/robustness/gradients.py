"""How a probability or an expected utility changes with every table entry, from one reverse pass."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from beliefnet.analysis.situation import Situation
from beliefnet.inference.engine import Findings, ZeroProbabilityError, supposing
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance
from beliefnet.model.rules import Rule
from beliefnet.model.tables import Array

MOST_EXPANDED_ENTRIES = 100_000


class Linear(NamedTuple):
    """A sum over all states that is linear in each table: its value, and its derivative by each table."""

    value: float
    by_table: Mapping[int, Array]  # for a utility node, by its utilities


class Gradients:
    """All quantities are joint with the evidence, and divided by the present P(evidence)."""

    def __init__(self, situation: Situation) -> None:
        self.engine, self.findings, self.network = situation.engine, situation.findings, situation.network
        self._log_scale, tables = self.engine.derivatives(self.findings)
        if self._log_scale == -math.inf:
            raise ZeroProbabilityError
        self.evidence = self._scaled(self._log_scale, tables, 1)

    def _scaled(self, log_total: float, tables: Mapping[int, Array], factor: float) -> Linear:
        scaled = {v: factor * np.exp(np.minimum(table - self._log_scale, 690)) for v, table in tables.items()}
        return Linear(factor * math.exp(log_total - self._log_scale), scaled)

    def _suppose(self, weights: Mapping[int, Array]) -> tuple[Findings, int]:
        findings, options = self.findings, 1
        for variable, own in weights.items():
            findings = supposing(findings, variable, own)
            options *= len(own) if variable in self.engine.decisions else 1
        return findings, options

    def probability(self, weights: Mapping[int, Array]) -> Linear:
        """Of the states that these weights pick out. An option that they pick is a premise."""
        findings, options = self._suppose(weights)
        return self._scaled(*self.engine.derivatives(findings), options)

    def worth(self, weights: Mapping[int, Array]) -> Linear:
        """That probability times the expected utility there, with each utility measured from its origin."""
        findings, options = self._suppose(weights)
        value, tables = 0.0, dict[int, Array]()
        for utility, (_, spread) in self.engine.factors.utility_scale.items():
            part = self._scaled(*self.engine.derivatives(supposing(findings, utility, np.array([1.0, 0.0]))), options)
            value += spread * part.value
            for variable, table in part.by_table.items():
                tables[variable] = table[..., 0] if variable == utility else tables.get(variable, 0) + spread * table
        return Linear(value, tables)


def with_whole_tables(network: Network, only: Collection[int] | None = None) -> tuple[Network, list[str]]:
    """Return the network with its rules written out, and the nodes whose tables are too large for that."""
    written, too_large = [], []
    for variable, node in enumerate(network.nodes):
        if isinstance(node, Chance) and isinstance(node.table, Rule) and (only is None or variable in only):
            if math.prod(len(network[name].states) for name in (node.name, *node.parents)) > MOST_EXPANDED_ENTRIES:
                too_large.append(node.name)
            else:
                written.append(replace(node, table=network.table(node.name)))
    return network.replace(*written) if written else network, too_large
