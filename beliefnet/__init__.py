"""Exact reasoning with discrete Bayesian networks: beliefs, explanations and value of information."""

from beliefnet.analysis.assignments import joint, most_probable, sample
from beliefnet.analysis.beliefs import beliefs
from beliefnet.analysis.decisions import decide
from beliefnet.analysis.ledger import explain
from beliefnet.analysis.overview import check
from beliefnet.analysis.prediction import predict
from beliefnet.analysis.risk import Exponential
from beliefnet.analysis.value import value_of_information
from beliefnet.formats.examples import examples
from beliefnet.formats.files import load, save
from beliefnet.inference.limits import set_memory_limit
from beliefnet.model.convert import from_networkx, from_pgmpy, to_networkx, to_pgmpy
from beliefnet.model.errors import (
    BeliefNetError,
    EvidenceError,
    FileError,
    ImpossibleEvidenceError,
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
from beliefnet.present.drawing import draw

__all__ = [
    "AndGate",
    "BeliefNetError",
    "Chance",
    "Decision",
    "EvidenceError",
    "Exponential",
    "FileError",
    "ImpossibleEvidenceError",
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
    "check",
    "decide",
    "draw",
    "examples",
    "explain",
    "from_networkx",
    "from_pgmpy",
    "intervene",
    "joint",
    "load",
    "most_probable",
    "predict",
    "sample",
    "save",
    "set_memory_limit",
    "to_networkx",
    "to_pgmpy",
    "value_of_information",
]
