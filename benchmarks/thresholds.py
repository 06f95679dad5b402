"""The best cut of a million marker values, against scikit-learn's ROC curve."""

import numpy as np
from sklearn.metrics import roc_curve

from beliefnet import judgement
from benchmarks import harness as h


def run():
    h.heading("a million cases", "roc_curve ms", "ours ms", "with the held-out score ms")
    rng = np.random.default_rng(0)
    outcome = rng.random(10**6) < 0.3
    distinct = rng.normal(size=10**6) + outcome
    for label, marker in (("all distinct", distinct), ("many ties", distinct.round(1))):
        theirs, (false_alarms, hits, _) = min(
            (h.timed(roc_curve, outcome, marker) for _ in range(3)), key=lambda r: r[0]
        )
        ours, found = min((h.timed(judgement.best_threshold, marker, outcome) for _ in range(3)), key=lambda r: r[0])
        assert abs(found.auc - np.trapezoid(hits, false_alarms)) < 1e-9
        h.row(label, 1e3 * theirs, 1e3 * ours, 1e3 * (ours + h.timed(getattr, found, "held_out_score")[0]))
