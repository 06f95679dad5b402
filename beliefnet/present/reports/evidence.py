"""What is known, and how it moved the belief that matters."""

from typing import Any

from beliefnet.analysis.evidence.query import BASE_CASE, Query
from beliefnet.analysis.explanation.explain import explain
from beliefnet.analysis.explanation.ledger import Ledger, Step
from beliefnet.model.errors import attempt
from beliefnet.model.findings import Evidence, Finding
from beliefnet.model.names import listing
from beliefnet.model.odds import probability_from_log_odds
from beliefnet.present.document import Bar, Document, Table
from beliefnet.present.ledger_sentences import say_chance
from beliefnet.present.ledger_summary import fold_steps
from beliefnet.present.node_phrases import finding_statement
from beliefnet.present.reports.sections import Section
from beliefnet.present.reports.words import Words, capital

MOST_IN_THE_SUMMARY = 6
NO_WEIGHT, SLIGHT_WEIGHT = 1e-12, 0.1  # log likelihood ratios


def say_finding(words: Words, finding: Finding) -> str:
    if finding.kind == "state":
        return words.clause(finding.node, [finding.typed])
    return finding_statement(words.network, finding).text


def say_known(query: Query, words: Words) -> str:
    """Say what the report takes as given, or nothing if nothing is."""
    lines = []
    for opening, findings in (("Known", query.findings), ("Set by intervention", query.done)):
        said = [say_finding(words, finding) for finding in findings]
        if len(said) > MOST_IN_THE_SUMMARY and findings is query.findings:
            said[MOST_IN_THE_SUMMARY - 1 :] = [
                f"and {len(said) - MOST_IN_THE_SUMMARY + 1:,} more findings, listed below"
            ]
        lines += [f"{opening}: {'; '.join(said)}."] if said else []
    return " ".join(lines)


def say_given(words: Words) -> str:
    """Say all that a page's figures take as given."""
    query = words.query
    done = (f"{say_finding(words, finding)} (set by intervention)" for finding in query.done)
    said = [*([BASE_CASE] if query.is_base_case else []), *done, *(say_finding(words, f) for f in query.findings)]
    return f"Given: {'; '.join(said)}." if said else "Given no evidence."


def say_not_in_budget(words: Words) -> str:
    """Say that tests whose results are in the evidence are not paid from the budget, if there are any."""
    seen = dict.fromkeys(finding.node for finding in words.query.findings)
    if not (priced := [f"“{words.title(name)}”" for name in seen if getattr(words.node(name), "cost", None)]):
        return ""
    names = f" ({listing(priced)})" if len(priced) <= MOST_IN_THE_SUMMARY else ""
    return f"The budget is for further tests: what is already seen{names} is not counted."


def ledger_for(
    words: Words, question: tuple[str, Any] | None, evidence: Evidence | None, **viewpoint: Any
) -> Ledger | None:
    ledger = attempt(lambda: explain(words.network, *question, evidence, **viewpoint)) if question else None
    return ledger if isinstance(ledger, Ledger) else None


def evidence_section(query: Query, words: Words, ledger: Ledger | None) -> Section:
    document: Document = []
    if len(query.findings) > MOST_IN_THE_SUMMARY:
        document.append(f"All the findings: {'; '.join(say_finding(words, finding) for finding in query.findings)}.")
    if ledger and ledger.steps:
        document += _course(ledger, words)
    return Section("What the evidence says", [document])


def _course(ledger: Ledger, words: Words) -> Document:
    def row(name: str, log_odds: float, remark: str = "") -> list[Any]:
        return [name, say_chance(log_odds), Bar(probability_from_log_odds(log_odds)), remark]

    shown, groups = fold_steps(ledger.steps)
    rows = [row("Before any finding", ledger.log_prior_odds)]
    for step in shown:
        finding = ledger.inputs.findings[step.position]
        rows.append(row(capital(say_finding(words, finding)), step.log_odds, _remark(step)))
    if groups:
        rest = sum(len(group.steps) for group in groups)
        rows.append(
            row(f"With {rest:,} lesser {'finding' if rest == 1 else 'findings'} too", ledger.log_posterior_odds)
        )
    claim = words.clause(ledger.hypothesis.node, ledger.hypothesis.states)
    return [
        f"The chance that {claim}, as each finding is added to those before it.",
        Table(["Finding", "Chance", "", ""], "<><<", rows),
    ]


def _remark(step: Step) -> str:
    """A finding that is independent when it is added can still count, once later ones open a path."""
    if step.effect == "independent" and (weight := abs(step.log_ratio_last)) > NO_WEIGHT:
        return f"{'hardly bears on it, and' if weight < SLIGHT_WEIGHT else 'bears on it'} only through later findings"
    return REMARKS.get(step.effect, "")


REMARKS = {
    "independent": "has no bearing on it",
    "screened_off": "adds nothing to what was known",
    "negligible": "makes little difference",
    "overlaps": "partly repeats earlier findings",
    "explains_away": "counts differently, since one finding explains another",
    "reinforces": "says more together with earlier findings",
}
