"""What a diagnosis shows."""

import math
from collections.abc import Sequence

from beliefnet.analysis.diagnosis.diagnosis import NOT_CAUSES, Diagnosis, DiagnosticTest, Fault
from beliefnet.model.names import fold, listing
from beliefnet.model.network import Network
from beliefnet.model.odds import say_percent, uncertain
from beliefnet.present.candidate_sentences import BY_BITS_FOR_COST, WHAT_A_BIT_IS, say_bits
from beliefnet.present.document import Bar, Document, Heading, Item, Table, say_number, say_numbers, shortened, view
from beliefnet.present.ledger_sentences import in_words, say_chance, say_movement
from beliefnet.present.node_phrases import Statement, finding_statement, say_several, state_statement, title_of

MOST_FAULTS_SHOWN, MOST_FAULTS_ARGUED, MOST_TESTS_SHOWN, MOST_STATES_SHOWN = 10, 4, 6, 3
UNMARKED = "No faults are marked, so this lists the unobserved causes of the findings whose belief rose most."


def fault_statement(network: Network, fault: Fault) -> Statement:
    return state_statement(network[fault.node], fault.states)


def summarise(diagnosis: Diagnosis) -> str:
    network = diagnosis.query.network
    if not diagnosis.faults:
        why = "no unobserved cause of the findings is likelier now, but for states such as absent, normal or 0"
        return f"No faults are marked, and {why if diagnosis.query.findings else 'there are no findings yet'}."
    if not diagnosis.marked:
        risen = max(diagnosis.faults, key=lambda cause: cause.belief - cause.prior)
        movement = say_movement(risen.log_prior_odds, risen.log_odds)
        return f"{UNMARKED} Most of all, the {fault_statement(network, risen).after('belief')} {movement}."
    first = diagnosis.faults[0]
    if first.log_odds == -math.inf:
        return "Every fault is ruled out."
    tied = [fault for fault in diagnosis.faults if math.isclose(fault.log_odds, first.log_odds, abs_tol=1e-9)]
    names, chance = [fault_statement(network, each) for each in tied], in_words(say_chance(first.log_odds))
    noun = "state" if any(_is_health(diagnosis, each) for each in tied) else "fault"
    if len(tied) > 1:
        return f"{say_several(names, f'{noun}s', opening=True)} are the likeliest {noun}s, at {chance} each."
    if not diagnosis.query.findings:
        return f"With no findings yet, the likeliest {noun} is {names[0].quoted}, at {chance}."
    movement = say_movement(first.log_prior_odds, first.log_odds)
    return f"The likeliest {noun} is {names[0].quoted}: the belief in it {movement}."


def _is_health(diagnosis: Diagnosis, fault: Fault) -> bool:
    """Say whether this is the sound state of a node, which is listed only because all of its states are."""
    network, state = diagnosis.query.network, fault.states[0]
    if sum(each.node == fault.node for each in diagnosis.faults) == 1:
        return False
    return state not in network.faults[fault.node] if fault.node in network.faults else fold(state) in NOT_CAUSES


def say_arguments(diagnosis: Diagnosis, fault: Fault) -> str:
    """Say how a fault's belief divides among its states, and which findings count most for it and against it."""
    network, parts = diagnosis.query.network, []
    findings = {finding.node: finding for finding in diagnosis.query.findings}
    if len(fault.states) > 1 and fault.belief:
        likeliest = sorted(fault.by_state.items(), key=lambda item: -item[1])[:MOST_STATES_SHOWN]
        possible = [(state, share) for state, share in likeliest if share]
        if len(possible) > 1:
            parts.append(f"By state: {listing(f'{state} {say_percent(uncertain(p))}' for state, p in possible)}.")
    for word, nodes in (("For", fault.findings_for), ("Against", fault.findings_against)):
        if nodes:
            parts.append(f"{word}: {say_several(finding_statement(network, findings[node]) for node in nodes)}.")
    return " ".join(parts)


def say_subjects(network: Network, test: DiagnosticTest) -> str:
    """Name a fault by its node, unless that has several."""
    names = (
        fault_statement(network, fault).text if len(network[fault.node].states) > 3 else title_of(network[fault.node])
        for fault in test.about
    )
    return ", ".join(dict.fromkeys(names))


def _faults(diagnosis: Diagnosis) -> Document:
    network = diagnosis.query.network
    names = [fault_statement(network, fault).heading for fault in diagnosis.faults]
    rows = [
        [name, say_chance(fault.log_odds), Bar(fault.belief), say_chance(fault.log_prior_odds)]
        for name, fault in zip(names, diagnosis.faults, strict=True)
    ]
    kind = "Fault" if diagnosis.marked else "Cause"
    document = shortened(Table([kind, "Belief", "", "Prior"], "<><>", rows), "faults", MOST_FAULTS_SHOWN)
    for name, fault in zip(names[:MOST_FAULTS_ARGUED], diagnosis.faults, strict=False):
        if arguments := say_arguments(diagnosis, fault):
            document.append(Item("•", f"{name}. {arguments}"))
    return document


def _tests(network: Network, tests: Sequence[DiagnosticTest]) -> Document:
    if not (useful := [test for test in tests if test.bits]):
        return ["No one test would say more about these." if tests else "There is no test left to run."]
    labels = [network[test.name].label for test in useful]
    columns = {
        "Test": [test.name for test in useful],
        "": [label if label != test.name else "" for label, test in zip(labels, useful, strict=True)],
        "Bits": [say_bits(test.bits) + (f" ± {say_number(test.error, 1)}" if test.error else "") for test in useful],
    }
    notes = [f"Bits are what a result would tell you about all of these together, on average. {WHAT_A_BIT_IS}"]
    if any(test.cost for test in useful):
        columns["Cost"] = say_numbers(test.cost for test in useful)
        notes.append(BY_BITS_FOR_COST)
    if any(test.error for test in useful):
        notes.append("Bits with ± and a standard error are estimates, since too many faults bear on those tests.")
    columns["Says most about"] = [say_subjects(network, test) for test in useful]
    columns = {heading: cells for heading, cells in columns.items() if any(cells)}
    sides = "".join(">" if heading in ("Bits", "Cost") else "<" for heading in columns)
    table = Table(list(columns), sides, list(zip(*columns.values(), strict=True)))
    return [Heading("What to test next"), *shortened(table, "tests", MOST_TESTS_SHOWN), " ".join(notes)]


@view.register
def _(diagnosis: Diagnosis) -> Document:
    query = diagnosis.query
    given = [Statement(f"do({each})") for each in query.done]
    given += [finding_statement(query.network, each) for each in query.findings]
    heading = Heading(f"Diagnosis, given {say_several(given)}" if given else "Diagnosis")
    if not diagnosis.faults:
        return [heading, diagnosis.summary]
    return [heading, diagnosis.summary, *_faults(diagnosis), *_tests(query.network, diagnosis.tests)]
