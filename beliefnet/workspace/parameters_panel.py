"""The parameters beside the canvas: each one's definition, its slider, and on request its value of information."""

from typing import TypedDict

import numpy as np

from beliefnet.analysis.value_of_information.valued_candidate import Candidate
from beliefnet.model.errors import BeliefNetError, attempt
from beliefnet.model.formulas.levels import sobol_levels
from beliefnet.model.network import Network
from beliefnet.present.document import say_estimate
from beliefnet.workspace.cached_inference import CachedInference
from beliefnet.workspace.parameter_edits import parameter_users

DRAWS_FOR_A_SLIDER = 1024
SLIDER_QUANTILES = (0.01, 0.99)  # the ends of the slider of an uncertain parameter with no range of its own


class Definition(TypedDict):
    """The texts are as they could be typed, and blank where there is only a default."""

    name: str
    kind: str
    label: str
    value: str
    base: str
    low: str
    high: str
    users: list[str]
    slider: tuple[float, float] | None


class ParameterRow(Definition):
    now: float  # the value at which it is held, or else its base value
    figure: str
    held: bool
    varies: bool  # whether answers are averaged over it
    worth: str  # its EVPPI, once that has been asked for


class ParametersPanel(TypedDict):
    rows: list[ParameterRow]
    whatIf: str
    note: str
    problem: str
    canValue: bool


def as_typed(value: float | str | None) -> str:
    """Write a number with all its digits, a formula as it is, and None as a blank."""
    return value or "" if value is None or isinstance(value, str) else f"{value:.15g}"


def parameters_panel(inference: CachedInference, *, building: bool) -> ParametersPanel:
    if not inference.draft.saved.parameters:
        return {"rows": [], "whatIf": "", "note": "", "problem": "", "canValue": False}
    parameters, asked = inference.assumed.parameters, vars(inference).get("parameter_values")
    worths = asked if isinstance(asked, dict) else {}
    # While building, a base value is the network's own, as it is beside the cells.
    values = {**inference.draft.parameters.base_values, **inference.what_if} if building else parameters.base_values
    rows: list[ParameterRow] = [
        {
            **definition,
            "now": values[name],
            "figure": f"{values[name]:.6g}",
            "held": name in inference.what_if,
            "varies": bool(parameters.sources[name]),
            "worth": _say_worth(worths[name]) if name in worths else "",
        }
        for name, definition in inference.draft.holder.derived(_definitions).items()
        if name in parameters  # unlike the step t
    ]
    is_averaged = any(inference.assumed.table_sources.values())
    problem = asked if isinstance(asked, BeliefNetError) else inference.averaging_fault
    can_value = is_averaged and not (building or inference.draft.marks or problem or asked) and inference.deciding
    return {
        "rows": rows,
        "whatIf": inference.say_what_if(),
        "note": "Beliefs and advice are averaged over the uncertain parameters." if is_averaged else "",
        "problem": str(problem or ""),
        "canValue": can_value,
    }


def _say_worth(candidate: Candidate) -> str:
    return f"EVPPI {say_estimate(candidate.value or 0, candidate.error)}"


def _definitions(network: Network) -> dict[str, Definition]:
    users, spreads = network.derived(parameter_users), _spreads(network)
    return {
        name: Definition(
            name=name,
            kind=each.kind,
            label=each.label,
            value=as_typed(each.value),
            base=as_typed(each.base),
            low=as_typed(each.range and each.range[0]),
            high=as_typed(each.range and each.range[1]),
            users=users[name],
            slider=each.range or spreads.get(name),
        )
        for name, each in network.parameters.items()
    }


def _spreads(network: Network) -> dict[str, tuple[float, float]]:
    parameters = network.parameters
    if not parameters.uncertain:
        return {}
    draws = attempt(lambda: parameters.draw(sobol_levels(parameters.dimensions, DRAWS_FOR_A_SLIDER, [0])))
    if isinstance(draws, BeliefNetError):
        return {}
    ends = {name: np.quantile(draws[name], SLIDER_QUANTILES).tolist() for name in parameters.uncertain}
    return {name: (low, high) for name, (low, high) in ends.items() if low < high}
