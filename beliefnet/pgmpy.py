"""A drop-in for pgmpy's VariableElimination that runs on the compiled engine. Change one import:

from beliefnet.pgmpy import VariableElimination
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from beliefnet.analysis.situation import Situation
from beliefnet.inference.factors import Scope
from beliefnet.model.convert import from_pgmpy, import_pgmpy
from beliefnet.model.errors import EvidenceError, ImpossibleEvidenceError, QuestionError
from beliefnet.model.findings import Likelihood
from beliefnet.model.names import listing

import_pgmpy()
from pgmpy.factors.discrete import DiscreteFactor  # noqa: E402
from pgmpy.inference import VariableElimination as Original  # noqa: E402


class VariableElimination(Original):  # type: ignore[misc]
    """Takes a DiscreteBayesianNetwork. `elimination_order` and `show_progress` are accepted and ignored.

    Unlike pgmpy's, it raises on impossible evidence. Its other methods are pgmpy's own.

    >>> import beliefnet as bn
    >>> inference = VariableElimination(bn.to_pgmpy(bn.load("sprinkler")))
    >>> inference.query(["Sprinkler"], {"WetGrass": "yes"}).values.round(4).tolist()
    [0.3309, 0.6691]
    """

    def __init__(self, model: Any) -> None:
        from_pgmpy(model)
        super().__init__(model)
        self._signature: list[Any] = []

    def query(
        self,
        variables: Sequence[Hashable],
        evidence: Mapping[Hashable, Any] | None = None,
        virtual_evidence: Sequence[Any] | None = None,
        elimination_order: Any = "greedy",
        joint: bool = True,
        show_progress: bool = True,
    ) -> Any:
        """Return a DiscreteFactor over the variables or, if not `joint`, a dictionary of one for each."""
        if not variables:
            raise QuestionError("Name at least one variable to query.")
        with self._situation(variables, evidence, virtual_evidence) as situation:
            wanted = situation.variables(variables)
            if joint and len(wanted) > 1:
                return self._factor(wanted, situation.engine.joint(situation.findings, wanted).probabilities)
            values, _ = situation.engine.marginals(situation.findings, wanted)
        span = situation.engine.factors.span
        factors = {self._names[variable]: self._factor((variable,), values[span(variable)]) for variable in wanted}
        return factors.popitem()[1] if joint else factors

    def map_query(
        self,
        variables: Sequence[Hashable] | None = None,
        evidence: Mapping[Hashable, Any] | None = None,
        virtual_evidence: Sequence[Any] | None = None,
        elimination_order: Any = "MinFill",
        show_progress: bool = True,
    ) -> dict[Hashable, Any]:
        """Return the likeliest joint state of the variables, or else of all nodes."""
        with self._situation(variables or (), evidence, virtual_evidence) as situation:
            wanted = situation.variables(variables or None)
            best, _ = situation.engine.most_probable(situation.findings, wanted)
        return {
            self._names[variable]: self._states[variable][state] for variable, state in zip(wanted, best, strict=True)
        }

    def _follow_model(self) -> None:
        """pgmpy reads the model afresh at each query, so a table that was replaced or edited must count here too."""
        signature = [(id(cpd), np.asarray(cpd.values).tobytes()) for cpd in self.model.cpds]
        if signature != self._signature:
            self._network = from_pgmpy(self.model)
            self._tables = list(self.model.cpds)  # held, so that no other table can take one of their ids
            states = {cpd.variable: cpd.state_names[cpd.variable] for cpd in self._tables}
            self._names = list(self.model.nodes)
            self._states = [states[name] for name in self._names]
            self._signature = signature

    def _situation(
        self,
        variables: Sequence[Hashable],
        evidence: Mapping[Hashable, Any] | None,
        virtual: Sequence[Any] | None,
    ) -> Situation:
        self._follow_model()
        findings = {name: self._as_named(name, state) for name, state in (evidence or {}).items()}
        if both := [variable for variable in variables if variable in findings]:
            raise QuestionError(f"{listing(both)} cannot be both queried and in the evidence.")
        for factor in virtual or ():
            name, *others = factor.variables
            if others or isinstance(findings.get(name), Likelihood):
                raise EvidenceError(f"Virtual evidence on {name} must be over it alone, and be given once.")
            states, weights = factor.state_names[name], np.ravel(factor.values).tolist()
            named = set(map(str, states)) == set(self._network[name].states)
            if not named and list(states) != list(range(len(states))):
                raise EvidenceError(f"The virtual evidence on {name} has other states than {name} has.")
            likelihood = Likelihood(dict(zip(states, weights, strict=True)) if named else weights)
            if name in findings:  # a state that was seen stands, unless the virtual evidence rules it out
                seen, weighed = (self._network.findings({name: each})[0] for each in (findings[name], likelihood))
                if not seen.weights @ weighed.weights:
                    raise ImpossibleEvidenceError(f"The virtual evidence on {name} rules out {seen}.", [str(name)])
            findings.setdefault(name, likelihood)
        return Situation(self._network, findings, "compiled")

    def _as_named(self, name: Hashable, state: Any) -> Any:
        """pgmpy finds a state by equality, so there True is the state 1."""
        if isinstance(state, str):
            return state
        return next((own for own in self._states[self._network.index[name]] if own == state), state)

    def _factor(self, variables: Scope, values: np.ndarray) -> Any:
        states = {self._names[variable]: self._states[variable] for variable in variables}
        return DiscreteFactor(list(states), values.shape, values, state_names=states)
