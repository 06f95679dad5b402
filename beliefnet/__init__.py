"""Exact reasoning with discrete Bayesian networks: beliefs, explanations and value of information."""

from beliefnet.analysis.assignments import joint, most_probable, sample
from beliefnet.analysis.beliefs import beliefs
from beliefnet.analysis.decisions import decide
from beliefnet.analysis.fitting import fit
from beliefnet.analysis.ledger import explain
from beliefnet.analysis.overview import check
from beliefnet.analysis.prediction import predict
from beliefnet.analysis.risk import Exponential
from beliefnet.analysis.robustness.findings import weigh_findings
from beliefnet.analysis.robustness.loose_numbers import uncertainty
from beliefnet.analysis.robustness.sensitivity import flip_decision, sensitivity, smallest_change
from beliefnet.analysis.scenarios import compare_scenarios
from beliefnet.analysis.testing.new_tests import value_of_new_test
from beliefnet.analysis.testing.plans import plan_tests
from beliefnet.analysis.testing.sets import best_tests
from beliefnet.analysis.testing.thresholds import thresholds
from beliefnet.analysis.testing.together import value_together
from beliefnet.analysis.value import value_of_information
from beliefnet.analysis.viewpoints.comparison import compare_views
from beliefnet.analysis.viewpoints.questions import coarsest_reading, divergence, value_of_question
from beliefnet.formats.case_output import write_cases
from beliefnet.formats.case_tables import read_cases
from beliefnet.formats.examples import examples
from beliefnet.formats.files import load, save
from beliefnet.inference.limits import set_memory_limit
from beliefnet.model.convert import from_networkx, from_pgmpy, to_networkx, to_pgmpy
from beliefnet.model.errors import (
    BeliefNetError,
    ConversionWarning,
    EvidenceError,
    FileError,
    ImpossibleEvidenceError,
    JudgementError,
    NetworkError,
    PrecisionError,
    QuestionError,
    TooLargeError,
    UnknownNameError,
)
from beliefnet.model.findings import Likelihood, RuledOut, SetBelief
from beliefnet.model.intervention import intervene
from beliefnet.model.network import Network
from beliefnet.model.nodes import Chance, Decision, Utility
from beliefnet.model.rules import AndGate, NoisyMax, NoisyOr, OddsRule, OrGate
from beliefnet.present import chart
from beliefnet.present.drawing import draw
from beliefnet.present.plan_drawing import draw_plan
from beliefnet.present.reports import report

__all__ = [
    "AndGate",
    "BeliefNetError",
    "Chance",
    "ConversionWarning",
    "Decision",
    "EvidenceError",
    "Exponential",
    "FileError",
    "ImpossibleEvidenceError",
    "JudgementError",
    "Likelihood",
    "Network",
    "NetworkError",
    "NoisyMax",
    "NoisyOr",
    "OddsRule",
    "OrGate",
    "PrecisionError",
    "QuestionError",
    "RuledOut",
    "SetBelief",
    "TooLargeError",
    "UnknownNameError",
    "Utility",
    "beliefs",
    "best_tests",
    "chart",
    "check",
    "coarsest_reading",
    "compare_scenarios",
    "compare_views",
    "decide",
    "divergence",
    "draw",
    "draw_plan",
    "examples",
    "explain",
    "fit",
    "flip_decision",
    "from_networkx",
    "from_pgmpy",
    "intervene",
    "joint",
    "load",
    "most_probable",
    "plan_tests",
    "predict",
    "read_cases",
    "report",
    "sample",
    "save",
    "sensitivity",
    "set_memory_limit",
    "smallest_change",
    "thresholds",
    "to_networkx",
    "to_pgmpy",
    "uncertainty",
    "value_of_information",
    "value_of_new_test",
    "value_of_question",
    "value_together",
    "weigh_findings",
    "write_cases",
]
