"""The odds ledger beside the canvas: how each finding moved the odds of the hypothesis."""

import math
from collections.abc import Collection, Sequence
from typing import NotRequired, TypedDict

from beliefnet.analysis.explanation.ledger import Ledger
from beliefnet.model.names import listing
from beliefnet.model.odds import probability_from_log_odds, say_odds
from beliefnet.model.quantity import Quantity
from beliefnet.present.ledger_sentences import say_chance, say_frequency, say_paths
from beliefnet.present.ledger_summary import say_negligible
from beliefnet.present.node_phrases import finding_statement
from beliefnet.workspace.cached_inference import ANY_FAULT
from beliefnet.workspace.work import Work


class FindingRow(TypedDict):
    node: str
    text: str


class Standing(TypedDict):
    """Where the hypothesis stands, in three wordings. `place` runs from 0 to 1 along an axis of log odds."""

    place: float
    odds: str
    belief: str
    cases: str


class WeighedRow(FindingRow, Standing):
    ratio: str
    effect: str
    sentence: str
    path: Sequence[str]
    pathText: str


class ExplanationPanel(TypedDict):
    """It has the keys from `summary` on, or else `why` there is no ledger, or `waiting` for a slow one."""

    given: list[FindingRow]  # interventions and decisions, which are not weighed
    steps: Sequence[FindingRow | WeighedRow]
    chosen: bool  # by the person, and not for them
    hypothesis: tuple[str, str] | None
    states: list[tuple[str, str]]  # to choose the hypothesis from, each with its label
    isBound: NotRequired[bool]  # the hypothesis is typed, as a bound or a range of a quantity
    why: NotRequired[str]
    waiting: NotRequired[bool]
    summary: NotRequired[str]
    negligible: NotRequired[str]
    prior: NotRequired[Standing]
    posterior: NotRequired[Standing]
    even: NotRequired[float]  # the place of even odds
    hundredths: NotRequired[int]


def explanation_panel(work: Work, withheld: Collection[str] = ()) -> ExplanationPanel:
    inference, network = work.inference, work.draft.unfolded
    findings = network.findings(inference.evidence)
    given = [FindingRow(node=each.node, text=f"do({each})") for each in network.findings(inference.do)]
    given += [FindingRow(node=each.node, text=str(each)) for each in findings if each.variable in network.decisions]
    steps = [
        FindingRow(node=each.node, text=finding_statement(network, each).heading)
        for each in findings
        if each.variable not in network.decisions
    ]
    panel = ExplanationPanel(given=given, steps=steps, chosen=bool(inference.chosen), hypothesis=None, states=[])
    if not inference.claim:
        return {**panel, "why": "No chance node has a belief until the decisions are made."}
    node, states = inference.claim
    panel["hypothesis"] = node, states[0] if len(states) == 1 else ANY_FAULT
    panel["states"] = [(state, state) for state in network[node].states]
    if isinstance(network[node], Quantity) and len(states) == 1:
        panel["isBound"] = True
    if 1 < len(faults := network.faults.get(node, ())) < len(network[node].states):
        panel["states"].insert(0, (ANY_FAULT, listing(faults, "or")))
    if node in withheld:
        return {**panel, "why": "A later question asks for this belief."}
    if not work.draft.marks and not inference.is_ready("ledger"):
        return {**panel, "waiting": True}
    if not isinstance(ledger := inference.ledger, Ledger):
        return {**panel, "why": str(ledger)}
    return _with_ledger(panel, ledger)


def _with_ledger(panel: ExplanationPanel, ledger: Ledger) -> ExplanationPanel:
    stops = [ledger.log_prior_odds, *(step.log_odds for step in ledger.steps)]
    finite = [0.0, *filter(math.isfinite, stops)]
    margin = max(0.4, 0.12 * (max(finite) - min(finite)))
    low, high = min(finite) - margin, max(finite) + margin

    def standing(log_odds: float) -> Standing:
        return {
            "place": round(min(1, max(0, (log_odds - low) / (high - low))), 4),
            "odds": say_odds(log_odds),
            "belief": say_chance(log_odds),
            "cases": say_frequency(log_odds),
        }

    negligible = [step for step in ledger.steps if step.effect == "negligible"]
    steps: list[WeighedRow] = [
        {
            "node": finding["node"],
            "text": finding["text"],
            **standing(step.log_odds),
            "ratio": say_odds(step.log_ratio),
            "effect": step.effect.replace("_", " "),
            "sentence": "" if step.effect == "negligible" and len(negligible) > 1 else step.sentence,
            "path": step.path,
            "pathText": say_paths(step),
        }
        for finding, step in zip(panel["steps"], ledger.steps, strict=True)
    ]
    return {
        **panel,
        "steps": steps,
        "summary": ledger.summary,
        "negligible": say_negligible(negligible) if len(negligible) > 1 else "",
        "prior": standing(stops[0]),
        "posterior": standing(stops[-1]),
        "even": standing(0)["place"],
        "hundredths": round(100 * probability_from_log_odds(stops[-1])),
    }
