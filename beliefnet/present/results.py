"""Finding the view of any result, to show it as a document or as plain text."""

from beliefnet.present.document import Document, view
from beliefnet.present.text import render_text


def document_of(result: object) -> Document:
    """Return the headings, tables and sentences that show a result."""
    for kind in type(result).__mro__:
        _register_views(kind.__module__)
    return view(result)


def as_text(result: object) -> str:
    return render_text(document_of(result))


def _register_views(module: str) -> None:
    """Import the views of one topic's results. Importing all of them would load every analysis, and SciPy."""
    # ruff: noqa: F401
    match module.split(".")[1:]:
        case ["analysis", "posteriors", "over_time" | "most_probable"]:
            from beliefnet.present.views import over_time
        case ["analysis", "posteriors", "quantities"]:
            from beliefnet.present.views import quantities
        case ["analysis", "posteriors" | "scenarios" | "complexity", *_]:
            from beliefnet.present.views import beliefs
        case ["analysis", "explanation", *_]:
            from beliefnet.present.views import ledger
        case ["analysis", "diagnosis", *_]:
            from beliefnet.present.views import diagnosis
        case ["analysis", "sensitivity", "advice"]:
            from beliefnet.present.views import advice_sensitivity
        case ["analysis", "sensitivity", "over_time"]:
            from beliefnet.present.views import sensitivity_over_time
        case ["analysis", "sensitivity", "sweeps"]:
            from beliefnet.present.views import sweeps
        case ["analysis", "value_of_information", "studies" | "simulations"]:
            from beliefnet.present.views import studies
        case ["analysis", "sensitivity", *_]:
            from beliefnet.present.views import sensitivity
        case ["analysis", "influence_diagrams", "compact_policies" | "cost_effectiveness"]:
            from beliefnet.present.views import policies
        case ["analysis", "influence_diagrams", *_] | ["analysis", "value_of_information", "ranking"]:
            from beliefnet.present.views import decisions
        case ["analysis", "value_of_information" | "test_selection" | "network_comparison", *_]:
            from beliefnet.present.views import choice_of_tests, viewpoints
        case ["analysis", "learning", *_]:
            from beliefnet.present.views import learning
        case ["judgement", *_]:
            from beliefnet.present.views import judgement
