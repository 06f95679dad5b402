"""What tornados, sweeps, studies, simulations and reports say and draw."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import beliefnet as bn
from tests.analysis.test_sweeps import bet, with_sign
from tests.present.test_reports import sections_of

TRIAL = {"Wins": "binomial(n, p)"}


def said(result):
    return " ".join(repr(result).split())


def test_a_tornado_says_where_the_choice_switches_and_what_it_left_out():
    text = said(bn.tornado(bet(p=0.25), ranges={"cost": (1, 2)}))
    assert "As gain rises past 80, the best option changes from stay to go." in text
    assert "go stays best at every value tried of cost." in text
    assert "Left out, as fixed with no range: p." in text
    assert "standard error" not in text


def test_a_grid_is_told_in_stretches_and_drawn_the_right_way_round():
    found = bn.sweep(bet(), ["gain", "p"], ranges={"gain": (0, 200), "p": (0, 0.5)}, points=3)
    assert "0 stay throughout 0.25 stay at 0; go from 100 to 200" in said(found)
    wide = bn.sweep(bet(), ["gain", "p"], ranges={"gain": (100, 101), "p": (0, 0.5)}, points=2)
    assert bn.chart(wide).axes[0].collections[0].get_array().tolist() == [[0, 0], [1, 1]]


def test_the_acceptability_curve_is_drawn_from_the_chances():
    found = bn.sweep(bet(), "gain", points=3, draws=256)
    (line,) = (line for line in bn.chart(found).axes[2].lines if line.get_label() == "go")
    assert list(line.get_ydata()) == [point.chance_best["go"] for point in found.points]


@pytest.mark.parametrize(
    ("asked", "sentence"),
    [
        ({"sizes": [5, 50]}, "Give the study a cost"),
        ({"sizes": [5, 50], "cost": 100}, "No size that was tried repays its cost."),
        ({"sizes": [2, 50], "cost": 1}, "a larger study may be better still"),
        ({"sizes": [1, 50, 51, 900], "cost": "n / 100"}, "the net value is the same to within the error"),
    ],
)
def test_a_study_says_how_sure_its_best_size_is(asked, sentence):
    text = said(bn.value_of_study(bet(), TRIAL, draws=2048, **asked))
    assert sentence in text
    assert ("same to within the error" in text) == ("same" in sentence)


def simulation():
    inputs = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["$a<b$", "_c"])
    return bn.value_from_draws(inputs, pd.DataFrame({"old": 0, "new": inputs["$a<b$"]}))


@pytest.mark.parametrize(
    "ask",
    [
        lambda: bn.tornado(bet(), draws=256),
        lambda: bn.sweep(with_sign(bet(), observed=True), "gain", points=5, draws=256),
        lambda: bn.sweep(bet(), ["p", "gain"], belief=("Win", "yes"), points=3),
        lambda: bn.value_of_study(bet(), TRIAL, sizes=[0, 10], cost="n / 100", draws=256),
        lambda: bn.value_of_information(bet(), draws=256),
        simulation,
    ],
)
def test_every_result_shows_converts_and_draws(ask):
    found = ask()
    json.dumps(found.to_dict(), allow_nan=False)
    assert "<table" in found._repr_html_()
    assert "a<b" not in found._repr_html_()
    assert len(found.to_frame())
    assert bn.chart(found).svg.startswith("<svg")


def test_a_report_values_the_parameters_and_averages_over_them():
    said = sections_of(bn.report(with_sign(bet()), {"Sign": "yes"}, hypothesis=("Win", "yes")))
    assert "base value" not in said["What the evidence says"]
    assert re.search(r"Would be worth .*\bp [\d.]+", said["What is worth finding out"])
    assert "beta(2, 6)" in said["Appendix: the assumptions"]
    assert "“gain”" in said["Which numbers could change the advice"]


def test_a_report_takes_a_parameter_as_a_candidate():
    said = sections_of(bn.report(bet(), candidates=["p"]))
    assert re.search(r"Would be worth p [\d.]+$", said["What is worth finding out"])
    assert "The plan" not in said
