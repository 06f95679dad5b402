"""Where the numbers come from: eliciting them, combining experts, scoring forecasts and choosing thresholds.

Logarithms are natural unless a name says bits. Importing this package loads SciPy.
"""

from beliefnet.judgement.classical import Study, classical_model
from beliefnet.judgement.coherence import check_estimate, check_probabilities, check_quantiles, check_ratios
from beliefnet.judgement.distributions import Distribution
from beliefnet.judgement.eliciting import (
    bet_bound,
    beta_from_imagined,
    beta_from_mean,
    beta_from_predictive,
    by_bets,
    dirichlet_from_imagined,
    dirichlet_from_mean,
    from_quantiles,
    quantile_fits,
    read_judgement,
)
from beliefnet.judgement.families import Beta, Dirichlet, gamma, lognormal, loguniform, normal, uniform
from beliefnet.judgement.losses import loss_ratio, risk_tolerance, utilities_by_gamble
from beliefnet.judgement.markers import Payoffs, best_threshold, compare_markers, net_benefit
from beliefnet.judgement.pooling import pool
from beliefnet.judgement.predictions import choose_prediction, dominance
from beliefnet.judgement.rows import as_node, with_row
from beliefnet.judgement.scoring import (
    brier_score,
    crps,
    interval_score,
    log_score,
    ranked_probability_score,
    score_forecasts,
    score_network,
)
from beliefnet.judgement.study_files import read_study

__all__ = [
    "Beta",
    "Dirichlet",
    "Distribution",
    "Payoffs",
    "Study",
    "as_node",
    "best_threshold",
    "bet_bound",
    "beta_from_imagined",
    "beta_from_mean",
    "beta_from_predictive",
    "brier_score",
    "by_bets",
    "check_estimate",
    "check_probabilities",
    "check_quantiles",
    "check_ratios",
    "choose_prediction",
    "classical_model",
    "compare_markers",
    "crps",
    "dirichlet_from_imagined",
    "dirichlet_from_mean",
    "dominance",
    "from_quantiles",
    "gamma",
    "interval_score",
    "log_score",
    "lognormal",
    "loguniform",
    "loss_ratio",
    "net_benefit",
    "normal",
    "pool",
    "quantile_fits",
    "ranked_probability_score",
    "read_judgement",
    "read_study",
    "risk_tolerance",
    "score_forecasts",
    "score_network",
    "uniform",
    "utilities_by_gamble",
    "with_row",
]
