"""One pgmpy script of 200 queries, before and after changing its import. Setting up and compiling are timed."""

import random

import numpy as np

import beliefnet as bn
import beliefnet.pgmpy
from benchmarks import harness as h


def script(kind, model, questions):
    inference = kind(model)
    return [inference.query(variables, evidence, show_progress=False).values for variables, evidence in questions]


def run(names=("asia", "alarm", "hepar2", "win95pts", "pathfinder", "andes")):
    from pgmpy.inference import VariableElimination

    h.heading("network", "one variable: pgmpy ms", "ours ms", "ratio", "two variables: pgmpy ms", "ours ms", "ratio")
    for name in names:
        network, rng, cells = h.load(name), random.Random(0), []
        model = bn.to_pgmpy(network)
        for count in (1, 2):
            questions = [
                (rng.sample([node for node in network if node not in evidence], count), evidence)
                for evidence in h.draw_evidence(network, 200, "leaves")
            ]
            theirs, expected = h.timed(script, VariableElimination, model, questions)
            ours, found = h.timed(script, beliefnet.pgmpy.VariableElimination, model, questions)
            for pair in zip(found, expected, strict=True):
                np.testing.assert_allclose(*pair, rtol=0, atol=1e-9)
            cells += [1e3 * theirs, 1e3 * ours, theirs / ours]
        h.row(name, *cells)
