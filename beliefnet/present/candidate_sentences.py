"""Why a candidate in a ranking is worth something or nothing, in words."""

from beliefnet.analysis.value_of_information.valued_candidate import Candidate
from beliefnet.model.names import listing
from beliefnet.model.odds import say_percent
from beliefnet.present.document import say_estimate, say_number

WHAT_A_BIT_IS = "One bit is what you learn from the answer to a fifty-fifty question."
BY_BITS_FOR_COST = "Tests are in order of bits for their cost, with free ones first."
PARAMETER_REMARKS = {
    "known": "it is not uncertain",
    "independent": "nothing that bears on the choice uses it",
    "never_decisive": "too little to show in these draws",
}


def say_bits(bits: float | None) -> str:
    return "" if bits is None else f"{bits:.4f}" if bits >= 0.00005 else f"{bits:.1g}"


def say_drawn_percent(chance: float, error: float) -> str:
    """Write a chance that was found by simulation, which cannot show that something never or always happens.

    >>> say_drawn_percent(0.25, 0.01), say_drawn_percent(0, 0.01), say_drawn_percent(1, 0.00003)
    ('25%', '<3%', '>99.9%')
    """
    least = min(0.5, max(0.001, 3 * error))
    if chance <= 0:
        return f"<{say_percent(least)}"
    return f">{say_percent(1 - least)}" if chance > 1 - 1e-12 else say_percent(chance)


def remark(candidate: Candidate) -> str:
    """Say in a few words why a candidate is worth something or nothing."""
    if candidate.is_parameter:
        return PARAMETER_REMARKS.get(candidate.reason or "", "")
    if candidate.reason == "screened_off":
        return f"screened off by {listing(candidate.blocked_by)}"
    if candidate.reason:
        return {
            "known": "known already",
            "independent": "independent: no open path",
            "never_decisive": "connected, but never decisive",
            "uninformative": "connected, but the numbers cancel",
        }[candidate.reason]
    if candidate.value is None:
        return ""
    results: dict[str, list[str]] = {}
    for state, option in (candidate.changed_by or {}).items():
        results.setdefault(option, []).append(state)
    where = f" for {candidate.changes}" if candidate.names_decisions else ""
    changes = (f"if {listing(states, 'or')}, choose {option}{where}" for option, states in results.items())
    return "; ".join(changes) or "changes no choice"


def _say_parameter(candidate: Candidate) -> str:
    if candidate.reason == "never_decisive":
        return f"Knowing {candidate.name} is worth {remark(candidate)} (0 ± {say_number(candidate.error, 1)})."
    if candidate.reason:
        return f"Knowing {candidate.name} is worth nothing ({remark(candidate)})."
    chance = candidate.change_probability
    change = f"; it changes the choice {say_percent(chance)} of the time" if chance else ""
    return f"Knowing {candidate.name} is worth {say_estimate(candidate.value or 0, candidate.error)}{change}."


def say_candidate(candidate: Candidate) -> str:
    if candidate.is_parameter:
        return _say_parameter(candidate)
    subject = f"Seeing {candidate.name}" if candidate.is_test else f"{candidate.name} is not a test. Knowing it"
    subject += f" before {candidate.before}" if candidate.names_decisions else ""
    if candidate.reason:
        return f"{subject} is worth nothing ({remark(candidate)})."
    cost = f" and costs {say_number(candidate.cost)}" if candidate.cost else ""
    if candidate.value is None:
        return f"{subject} would tell you {say_number(candidate.bits, 3)} bits, on average{',' if cost else ''}{cost}."
    chance = say_percent(candidate.change_probability or 0)
    return (
        f"{subject} is worth {say_number(candidate.value)}{cost}; it changes the choice "
        f"{chance} of the time ({remark(candidate)})."
    )
