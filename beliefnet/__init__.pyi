from .analysis.cases.prediction import predict
from .analysis.complexity import Overview, check
from .analysis.diagnosis.diagnosis import Diagnosis, DiagnosticTest, Fault, diagnose
from .analysis.explanation.explain import explain
from .analysis.explanation.ledger import Ledger, Step
from .analysis.explanation.weights import Hypothesis
from .analysis.influence_diagrams.advice import Advice
from .analysis.influence_diagrams.advice_over_time import AdviceOverTime
from .analysis.influence_diagrams.compact_policies import BeliefRule, CompactPolicy, PolicyLine
from .analysis.influence_diagrams.cost_effectiveness import CostedOption, CostEffectiveness
from .analysis.influence_diagrams.deciding import decide
from .analysis.influence_diagrams.policies import Instruction, Policy
from .analysis.influence_diagrams.risk import Exponential
from .analysis.learning.fitting import fit
from .analysis.learning.held_out import HeldOutScore, held_out_score
from .analysis.network_comparison import Comparison, ViewedTest, compare_views
from .analysis.posteriors.beliefs import beliefs
from .analysis.posteriors.joint import JointBelief, joint
from .analysis.posteriors.marginals import Belief, Beliefs
from .analysis.posteriors.most_probable import MostProbable, most_probable
from .analysis.posteriors.over_time import BeliefsOverTime
from .analysis.posteriors.quantities import QuantityBelief
from .analysis.posteriors.sampling import sample
from .analysis.scenarios import Outlook, Scenarios, compare_scenarios
from .analysis.sensitivity.advice import AdviceChange, AdviceSensitivity
from .analysis.sensitivity.curves import Curve, Sensitivity
from .analysis.sensitivity.findings import FindingWeights, WeighedFinding, weigh_findings
from .analysis.sensitivity.one_way import sensitivity
from .analysis.sensitivity.probabilistic import CredibleInterval, RowValue, Uncertainty, uncertainty
from .analysis.sensitivity.settings import SweepPoint
from .analysis.sensitivity.sweeps import Sweep, Tornado, TornadoBar, sweep, tornado
from .analysis.sensitivity.switches import Switch
from .analysis.sensitivity.table_entries import TableEntry
from .analysis.sensitivity.tuning import Change, Changes, flip_decision, smallest_change
from .analysis.test_selection.planning import plan_tests
from .analysis.test_selection.plans import Plan
from .analysis.test_selection.points import Choose, RunTest, Stop
from .analysis.test_selection.sets import BestTests, best_tests
from .analysis.test_selection.steps import PlanStep
from .analysis.test_selection.thresholds import Range, Thresholds, thresholds
from .analysis.value_of_information.estimation import Estimate
from .analysis.value_of_information.new_tests import NewTest, value_of_new_test
from .analysis.value_of_information.questions import (
    QuestionValue,
    Reading,
    coarsest_reading,
    divergence,
    value_of_question,
)
from .analysis.value_of_information.ranking import Ranking, value_of_information
from .analysis.value_of_information.simulations import SimulationValues, value_from_draws
from .analysis.value_of_information.studies import StudySize, StudyValue, value_of_study
from .analysis.value_of_information.together import JointValue, Member, Pair, value_together
from .analysis.value_of_information.valued_candidate import Candidate
from .formats.case_output import write_cases
from .formats.case_tables import read_cases
from .formats.examples import examples
from .formats.files import load, save
from .inference.limits import set_memory_limit
from .model.convert import from_networkx, from_pgmpy, to_networkx, to_pgmpy
from .model.display import Result
from .model.errors import (
    BeliefNetError,
    BeliefNetWarning,
    ConvergenceWarning,
    ConversionWarning,
    EvidenceError,
    FileError,
    ImpossibleEvidenceError,
    JudgementError,
    NetworkError,
    PrecisionError,
    QuestionError,
    RoundingWarning,
    TooLargeError,
    UnknownNameError,
    UnusedColumnWarning,
)
from .model.findings import Likelihood, RuledOut, SetBelief
from .model.intervention import intervene
from .model.network import Network
from .model.nodes import Chance, Decision, Utility
from .model.parameters import Parameter
from .model.quantity import Quantity
from .model.rules import AndGate, NoisyMax, NoisyOr, OddsRule, OrGate, Rule
from .model.state_values import Interval
from .model.time.slices import TimeSlices
from .present.charts import chart
from .present.figures import Chart
from .present.graphviz import Drawing
from .present.html_page import Page
from .present.network_drawing import draw
from .present.plan_drawing import draw_plan
from .present.reports.report import report

__all__ = [
    "Advice",
    "AdviceChange",
    "AdviceOverTime",
    "AdviceSensitivity",
    "AndGate",
    "Belief",
    "BeliefNetError",
    "BeliefNetWarning",
    "BeliefRule",
    "Beliefs",
    "BeliefsOverTime",
    "BestTests",
    "Candidate",
    "Chance",
    "Change",
    "Changes",
    "Chart",
    "Choose",
    "CompactPolicy",
    "Comparison",
    "ConvergenceWarning",
    "ConversionWarning",
    "CostEffectiveness",
    "CostedOption",
    "CredibleInterval",
    "Curve",
    "Decision",
    "Diagnosis",
    "DiagnosticTest",
    "Drawing",
    "Estimate",
    "EvidenceError",
    "Exponential",
    "Fault",
    "FileError",
    "FindingWeights",
    "HeldOutScore",
    "Hypothesis",
    "ImpossibleEvidenceError",
    "Instruction",
    "Interval",
    "JointBelief",
    "JointValue",
    "JudgementError",
    "Ledger",
    "Likelihood",
    "Member",
    "MostProbable",
    "Network",
    "NetworkError",
    "NewTest",
    "NoisyMax",
    "NoisyOr",
    "OddsRule",
    "OrGate",
    "Outlook",
    "Overview",
    "Page",
    "Pair",
    "Parameter",
    "Plan",
    "PlanStep",
    "Policy",
    "PolicyLine",
    "PrecisionError",
    "Quantity",
    "QuantityBelief",
    "QuestionError",
    "QuestionValue",
    "Range",
    "Ranking",
    "Reading",
    "Result",
    "RoundingWarning",
    "RowValue",
    "Rule",
    "RuledOut",
    "RunTest",
    "Scenarios",
    "Sensitivity",
    "SetBelief",
    "SimulationValues",
    "Step",
    "Stop",
    "StudySize",
    "StudyValue",
    "Sweep",
    "SweepPoint",
    "Switch",
    "TableEntry",
    "Thresholds",
    "TimeSlices",
    "TooLargeError",
    "Tornado",
    "TornadoBar",
    "Uncertainty",
    "UnknownNameError",
    "UnusedColumnWarning",
    "Utility",
    "ViewedTest",
    "WeighedFinding",
    "beliefs",
    "best_tests",
    "chart",
    "check",
    "coarsest_reading",
    "compare_scenarios",
    "compare_views",
    "decide",
    "diagnose",
    "divergence",
    "draw",
    "draw_plan",
    "examples",
    "explain",
    "fit",
    "flip_decision",
    "from_networkx",
    "from_pgmpy",
    "held_out_score",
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
    "sweep",
    "thresholds",
    "to_networkx",
    "to_pgmpy",
    "tornado",
    "uncertainty",
    "value_from_draws",
    "value_of_information",
    "value_of_new_test",
    "value_of_question",
    "value_of_study",
    "value_together",
    "weigh_findings",
    "write_cases",
]
