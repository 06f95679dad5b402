"""Ten rounds of EM on 2,000 cases, including each library's own preparation of the cases; and growth."""

import contextlib
import io
import warnings
from functools import partial

import numpy as np
import pyagrum as gum

import beliefnet as bn
from benchmarks import features
from benchmarks import harness as h

ROUNDS, CASES = 10, 2000
HIDDEN = {"asia": "either", "alarm": "HYPOVOLEMIA"}


def ours(network, cases):
    """This makes one more pass after the rounds, for the sample sizes."""
    return bn.fit(network, cases, from_scratch=True, tolerance=0, max_rounds=ROUNDS)


def with_pyagrum(model, cases):
    learner = gum.BNLearner(cases.fillna("?"), model, ["?"])
    learner.useSmoothingPrior(0.5)
    learner.useEMWithDiffCriterion(1e-300)
    learner.EMsetMaxIter(ROUNDS)
    learner.learnParameters(model.dag())
    return learner.EMnbrIterations()


def with_pgmpy(network, cases, hidden):
    """pgmpy's EM takes a node that is never seen, but not scattered empty cells."""
    from pgmpy.estimators import ExpectationMaximization
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork(network.arcs, latents={hidden})
    with contextlib.redirect_stderr(io.StringIO()):
        ExpectationMaximization(model, cases.drop(columns=hidden)).get_parameters(
            latent_card={hidden: len(network[hidden].states)}, max_iter=ROUNDS, atol=0, seed=0, show_progress=False
        )


def on_columns(size):
    """Return the rounds of EM, and the seconds of `fit` and of `predict`, on the inputs of `features`."""
    cases = bn.sample(features.network(size), features.CASES, {"Act": "no"}, seed=0).drop(columns=["Act", "N4"])
    cases, rounds = cases.mask(np.random.default_rng(0).random(cases.shape) < 0.2), []
    fit = partial(bn.fit, prior_strength=50, progress=lambda done, _: rounds.append(done))
    fitting, _ = h.timed(fit, features.network(size), cases)
    predicting, _ = h.timed(bn.predict, features.network(size), cases, ["N4"])
    return len(rounds), fitting, predicting


def growth():
    h.heading("columns", "rounds", "fit s", "times the last", "predict s", "times the last")
    _, *last = on_columns(features.SIZES[0])
    for size in features.SIZES[1:]:
        rounds, fitting, predicting = on_columns(size)
        h.row(size, rounds, fitting, fitting / last[0], predicting, predicting / last[1])
        last = fitting, predicting


def run(names=HIDDEN):
    warnings.simplefilter("ignore")
    growth()
    print()
    h.heading("network", "missing", "pgmpy ms", "pyAgrum ms", "ours ms", "ratio to the faster")
    for name in names:
        network, hidden = h.load(name), HIDDEN[name]
        whole = bn.sample(network, CASES, seed=0)
        ours(network, whole[:5])  # imports
        scattered = whole.mask(np.random.default_rng(0).random(whole.shape) < 0.2)
        for label, cases in (("20% of cells", scattered), ("one node", whole.assign(**{hidden: None}))):
            seconds, fitted = h.timed(ours, network, cases)
            fit, truth = (bn.predict(net, cases, log_probability=True).mean().item() for net in (fitted, network))
            assert fit > truth - 0.05  # ten rounds come close to the likelihood of the network that made the cases
            peers = {"pyAgrum": h.timed(with_pyagrum, h.to_pyagrum(network), cases)}
            assert peers["pyAgrum"][1] <= ROUNDS + 1
            if label == "one node":
                peers["pgmpy"] = h.timed(with_pgmpy, network, cases, hidden)
            times = {peer: 1e3 * took for peer, (took, _) in peers.items()}
            ratio = min(times.values()) / 1e3 / seconds
            h.row(
                name,
                label,
                times.get("pgmpy", ""),
                times["pyAgrum"],
                1e3 * seconds,
                ratio,
            )
