"""The odds ledger: how each finding moved the odds of a hypothesis, and why.

Posterior odds are prior odds times one likelihood ratio for each finding, taken given the findings before it.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from beliefnet.analysis.d_separation import ActiveTrails, Trail
from beliefnet.analysis.explanation.effects import Effect, Reason
from beliefnet.analysis.explanation.weights import Hypothesis
from beliefnet.model.display import Result
from beliefnet.model.findings import Finding
from beliefnet.model.names import listing
from beliefnet.model.network import Network
from beliefnet.model.odds import decibels, odds_from_log, probability_from_log_odds


class LedgerInputs(NamedTuple):
    """The network, hypothesis and findings that all the steps of a ledger refer to."""

    network: Network
    hypothesis: Hypothesis
    findings: tuple[Finding, ...]
    table_sources: Mapping[int, frozenset[str]]  # the uncertain parameters that each table varies with

    def names_along(self, trail: Trail) -> tuple[str, ...]:
        """Name a trail's nodes. The hidden draw goes by the parameters that join the tables on either side of it."""
        names = [self.network.nodes[variable].name for variable in trail]
        for place in (trail.index(hidden) for hidden in self.network.hidden if hidden in trail):
            before, after = self.table_sources[trail[place - 1]], self.table_sources[trail[place + 1]]
            names[place] = listing(sorted(before & after or before | after))
        return tuple(names)


class FindingLikelihoods(NamedTuple):
    """P(finding | hypothesis) and P(finding | its alternative), as log odds, given the findings before it."""

    log_odds: tuple[float, float]
    in_context: bool  # whether those findings changed either chance


@dataclass(frozen=True, repr=False)
class Step:
    """One finding's line in a `Ledger`. Logarithms are natural, and are infinite for certainty.

    Attributes
    ----------
    node, finding : str
        The finding's node, and the finding in words.
    effect : str
        "independent" or "screened_off" if it is d-separated from the hypothesis; "negligible" or "direct" if earlier
        findings hardly change its weight; otherwise "overlaps", "explains_away", "reinforces" or "modified".
    likelihood_ratio, log_ratio, decibels : float
        Its weight of evidence given the findings before it, on three scales.
    ratio_alone, log_ratio_alone : float
        Its likelihood ratio as the only finding.
    log_ratio_last : float
        Its log likelihood ratio given all the other findings, or NaN if they screen it off.
    belief, odds, log_odds : float
        Of the hypothesis, after this finding.
    frequency : tuple of int
        The same as a natural frequency: so many cases out of so many.
    because_of : tuple of str
        The fewest earlier findings that account for half of the change in its weight, or that screen it off.
    blocked_by : tuple of str
        The earlier findings that screen it off.
    path : tuple of str
        The nodes from the finding to the hypothesis, on the trail that carries the weight or on one that is blocked.
        An uncertain parameter that two tables share may stand between them.
    rival, common_effect : str or None
        Where causes compete: the other cause, and the node (collider) at which it meets the hypothesis.
    opened_by : tuple of str
        The findings at or below that common effect.
    sentence : str
        The step in words.
    position : int
        Its place among the findings, from 0.
    log_odds_before : float
        The log odds of the hypothesis before this finding.
    inputs, reason, trail, likelihoods : object
        The working from which the attributes above and the sentence are made, with nodes given by position.

    Examples
    --------
    >>> import beliefnet as bn
    >>> step = bn.explain(bn.load("sprinkler"), "Sprinkler", "yes", {"Rain": "yes", "WetGrass": "yes"}).steps[1]
    >>> step.effect, step.rival, round(step.decibels, 1)
    ('explains_away', 'Rain', 0.4)
    """

    inputs: LedgerInputs = field(compare=False)
    position: int
    reason: Reason
    log_ratio: float
    log_ratio_alone: float
    log_ratio_last: float = field(compare=False)
    log_odds_before: float
    log_odds: float
    belief: float
    trail: Trail = ()  # that carries its weight, from the hypothesis; if there is no weight, one is found when asked
    likelihoods: FindingLikelihoods | None = None

    @property
    def hypothesis(self) -> Hypothesis:
        return self.inputs.hypothesis

    @property
    def node(self) -> str:
        return self.inputs.findings[self.position].node

    @property
    def finding(self) -> str:
        return str(self.inputs.findings[self.position])

    @property
    def effect(self) -> Effect:
        return self.reason.effect

    @property
    def likelihood_ratio(self) -> float:
        """Given the findings before it. It is 1 once the odds are certain, when nothing can move them."""
        return odds_from_log(self.log_ratio)

    @property
    def ratio_alone(self) -> float:
        """The likelihood ratio that it would have had as the only finding."""
        return odds_from_log(self.log_ratio_alone)

    @property
    def odds(self) -> float:
        return odds_from_log(self.log_odds)

    @property
    def decibels(self) -> float:
        return decibels(self.log_ratio)

    @property
    def frequency(self) -> tuple[int, int]:
        """The new odds as a natural frequency: so many cases out of so many."""
        return natural_frequency(self.log_odds)

    @property
    def because_of(self) -> tuple[str, ...]:
        """The fewest earlier findings that account for half of the change in its weight, or that screen it off."""
        return self.blocked_by or self._nodes_of(self.reason.because_of)

    @property
    def blocked_by(self) -> tuple[str, ...]:
        """The earlier findings that screen it off."""
        return self._names(self._route[1]) if self.effect == "screened_off" else ()

    @property
    def path(self) -> tuple[str, ...]:
        """From the finding to the hypothesis: the path that carries the weight, or one that is blocked."""
        return self.inputs.names_along(self._route[0][::-1])

    @property
    def path_text(self) -> str:
        from beliefnet.present.node_phrases import say_path

        return say_path(self.inputs.network, self.path)

    @property
    def common_effect(self) -> str | None:
        """The node that the hypothesis and the rival are both causes of."""
        return self._names([self.reason.rival_cause.common_effect])[0] if self.reason.rival_cause else None

    @property
    def rival(self) -> str | None:
        """The other cause, which the evidence supports or tells against."""
        return self._names([self.reason.rival_cause.rival])[0] if self.reason.rival_cause else None

    @property
    def opened_by(self) -> tuple[str, ...]:
        """The findings at or below the common effect."""
        return self._nodes_of(self.reason.rival_cause.effects) if self.reason.rival_cause else ()

    @property
    def sentence(self) -> str:
        from beliefnet.present.ledger_sentences import say_step

        return say_step(self)

    @cached_property
    def _route(self) -> tuple[Trail, list[int]]:
        """The trail from the hypothesis to the finding, and the variables of the findings that block it."""
        if self.trail or self.effect == "independent":
            return self.trail, []
        network, hypothesis, findings, _ = self.inputs
        trails = ActiveTrails(network, findings[: self.position])
        start, end = network.index[hypothesis.node], findings[self.position].variable
        if self.effect != "screened_off":
            return trails.open_trail(start, end) or (), []
        trail, blockers = trails.blocked_trail([start], end)
        return trail or (), sorted(blockers, key=[finding.variable for finding in findings].index)

    def _names(self, variables: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.inputs.network.nodes[variable].name for variable in variables)

    def _nodes_of(self, positions: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.inputs.findings[position].node for position in sorted(positions))

    def __repr__(self) -> str:
        return f"Step(finding={self.finding!r}, effect={self.effect!r}, belief={self.belief!r})"


def natural_frequency(log_odds: float) -> tuple[int, int]:
    """Return odds as so many cases out of 100, or out of the power of ten at which the rarer side shows.

    >>> natural_frequency(math.log(1 / 3)), natural_frequency(math.log(1 / 4000))
    ((25, 100), (2, 10000))
    """
    rarer = probability_from_log_odds(-abs(log_odds))
    crowd = 100 if math.isinf(log_odds) else next((10**n for n in range(2, 12) if rarer * 10**n >= 0.95), 10**12)
    return round(probability_from_log_odds(log_odds) * crowd), crowd


@dataclass(frozen=True, repr=False)
class Ledger(Result):
    """The result of `explain`: the prior odds, a step for each finding, and the posterior odds.

    Attributes
    ----------
    hypothesis : Hypothesis
        What the odds are of.
    given : tuple of str
        The interventions and the options taken, which hold before the prior.
    steps : tuple of Step
        One for each finding, in order.
    prior, posterior : float
        The belief in the hypothesis, before and after the findings.
    prior_odds, posterior_odds, log_prior_odds, log_posterior_odds : float
        Its odds, and their natural logarithms. With `against`, they are against that state alone.
    naive_odds, log_naive_odds : float
        What multiplying each finding's own ratio would give, as naive Bayes does.
    summary : str
        The ledger in words.
    inputs : LedgerInputs
        The network, the hypothesis and the findings.

    Examples
    --------
    >>> import beliefnet as bn
    >>> ledger = bn.explain(bn.load("sprinkler"), "Sprinkler", "yes", {"WetGrass": "yes"})
    >>> round(ledger.prior, 4), round(ledger.posterior, 4)
    (0.1, 0.3309)
    """

    inputs: LedgerInputs = field(compare=False)
    given: tuple[str, ...]
    prior: float
    log_prior_odds: float
    steps: tuple[Step, ...]

    @property
    def hypothesis(self) -> Hypothesis:
        return self.inputs.hypothesis

    @property
    def posterior(self) -> float:
        return self.steps[-1].belief if self.steps else self.prior

    @property
    def log_posterior_odds(self) -> float:
        return self.steps[-1].log_odds if self.steps else self.log_prior_odds

    @property
    def log_naive_odds(self) -> float:
        """The log odds of someone who multiplies each finding's own ratio, as if the findings were independent."""
        return self.log_prior_odds + sum(step.log_ratio_alone for step in self.steps)

    @property
    def prior_odds(self) -> float:
        return odds_from_log(self.log_prior_odds)

    @property
    def posterior_odds(self) -> float:
        return odds_from_log(self.log_posterior_odds)

    @property
    def naive_odds(self) -> float:
        return odds_from_log(self.log_naive_odds)

    @property
    def summary(self) -> str:
        """Where the belief went, which findings matter most, and what multiplying their own ratios would give."""
        from beliefnet.present.ledger_summary import summarise

        return summarise(self)

    def _rows(self) -> list[dict[str, Any]]:
        keys = (
            "node finding effect likelihood_ratio ratio_alone decibels odds belief frequency "
            "because_of path blocked_by opened_by common_effect rival sentence"
        )
        return [{key: getattr(step, key) for key in keys.split()} for step in self.steps]

    def _data(self) -> Mapping[str, Any]:
        keys = "given summary prior prior_odds posterior posterior_odds naive_odds"
        hypothesis = {key: getattr(self.hypothesis, key) for key in ("node", "state", "states", "against")}
        return {"hypothesis": hypothesis, **{key: getattr(self, key) for key in keys.split()}, "steps": self._rows()}
