"""The slower analyses of a work, with its evidence, hypothesis and tests filled in."""

from typing import Any

from beliefnet.analysis.robustness.sensitivity import Sensitivity, sensitivity
from beliefnet.analysis.testing.plans import Plan, plan_tests
from beliefnet.analysis.testing.sets import BestTests, best_tests
from beliefnet.analysis.testing.thresholds import Thresholds, thresholds
from beliefnet.analysis.value import Ranking
from beliefnet.model.errors import QuestionError
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.odds import read_number
from beliefnet.present.pages import Page
from beliefnet.present.reports import report
from beliefnet.workspace.work import Work


class Studies:
    """With a decision to serve they are about utility, and otherwise about the hypothesis."""

    def __init__(self, work: Work, budget: str = "") -> None:
        self.work, self.inquiry, self.typed_budget = work, work.inquiry, budget.strip()

    @property
    def _hypothesis(self) -> tuple[str, str]:
        if not self.inquiry.hypothesis:
            raise QuestionError("This needs a chance node that does not wait on a decision.")
        return self.inquiry.hypothesis

    @property
    def _costs(self) -> dict[str, float]:
        """Of the tests that can still be run."""
        ranking = self.inquiry.ranking
        return {
            name: cost for name, cost in self.work.costs.items() if isinstance(ranking, Ranking) and name in ranking
        }

    @property
    def _budget(self) -> float | None:
        return read_number(self.typed_budget) if self.typed_budget else None

    def _testing(self) -> dict[str, Any]:
        if not self._costs:
            raise QuestionError("There are no tests to choose from. Give a cost to each thing that you could observe.")
        target = None if self.inquiry.deciding else self._hypothesis[0]
        return {"evidence": self.inquiry.evidence, "costs": self._costs, "budget": self._budget, "target": target}

    def best_set(self) -> BestTests:
        return best_tests(self.inquiry.network(), **self._testing())

    def plan(self) -> Plan:
        return plan_tests(self.inquiry.network(), **self._testing())

    def thresholds(self) -> Thresholds:
        return thresholds(self.inquiry.network(), *self._hypothesis, self.inquiry.evidence, costs=self._costs)

    def tornado(self) -> Sensitivity:
        node, state = (None, None) if self.inquiry.deciding else self._hypothesis
        return sensitivity(self.inquiry.network(), node, state, self.inquiry.evidence)

    def report(self) -> Page:
        inquiry, network = self.inquiry, self.inquiry.network()
        if done := listing(network.findings(inquiry.do)):
            network = Network(network.nodes, title=network.title, note=f"{network.note} Set by intervention: {done}.")
        costs = self._costs or None
        return report(
            network, inquiry.evidence, hypothesis=inquiry.hypothesis, candidates=costs, costs=costs, budget=self._budget
        )
