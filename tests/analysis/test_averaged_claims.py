"""What is said, and refused, about answers that are averaged over parameters."""

import re
from functools import partial

import pytest

import beliefnet as bn


def repeated(prior, count, *more):
    return bn.Network([bn.Parameter("p", prior), *(bn.Chance(f"X{i}", table="p") for i in range(count)), *more])


@pytest.mark.parametrize("ask", [bn.beliefs, bn.decide])
def test_evidence_that_leaves_few_draws_is_refused(ask):
    choice = bn.Decision("D", ["a", "b"]), bn.Utility("U", formula="(D == 'b') * (100 * (X25 == 'yes') - 15)")
    with pytest.raises(bn.PrecisionError, match="so few draws"):
        ask(repeated("beta(2, 98)", 26, *choice), {f"X{i}": "yes" for i in range(25)})


def test_milder_evidence_is_answered():
    found = bn.beliefs(repeated("beta(2, 98)", 3), {"X0": "yes", "X1": "yes"})
    assert found["X2"]["yes"] == pytest.approx(4 / 102, rel=0.02)


def test_evidence_that_no_draw_allows_is_not_called_simply_impossible():
    with pytest.raises(bn.ImpossibleEvidenceError, match="too rare to have been drawn"):
        bn.beliefs(repeated("bernoulli(1e-9)", 2), {"X0": "yes"})


def test_evidence_names_neither_a_parameter_nor_the_hidden_draw():
    network = repeated("beta(2, 5)", 2)
    with pytest.raises(bn.UnknownNameError, match="is a parameter"):
        bn.beliefs(network, {"p": 0.3})
    with pytest.raises(bn.UnknownNameError, match=r"Choose from X0 or X1\.$"):
        bn.beliefs(network, {"X0 draw": 0})
    with pytest.raises(bn.UnknownNameError, match=r"Choose from X0 or X1\.$"):
        bn.value_of_information(network, target="Other")


def test_the_evpi_of_parameters_is_told_from_seeing_the_nodes():
    choice = bn.Decision("D", ["a", "b"]), bn.Utility("U", formula="(D == 'b') * (200 * (X0 == 'yes') - 100)")
    network = repeated("uniform(0, 1)", 1, *choice)
    ranking = bn.value_of_information(network)
    assert (ranking.parameters_evpi.value, ranking.ceiling) == pytest.approx((25, 50), rel=1e-3)
    assert "every parameter (EVPI) would add 25" in str(ranking)
    assert "seeing every node would add 50" in str(ranking)
    assert "(EVPI)" in str(bn.value_together(network, ["p"]))


def test_a_lead_is_judged_by_its_own_error():
    parameters = bn.Parameter("x", "normal(5, 20)"), bn.Parameter("q", "lognormal(10, 2)")
    network = bn.Network(
        [*parameters, bn.Decision("D", ["a", "b"]), bn.Utility("U", formula="30000 * q + x * (D == 'b')")]
    )
    advice = bn.decide(network)
    assert advice.lead_error < 0.05 < 5 < advice.errors["b"]
    assert "lead" not in str(advice)


def test_a_tornado_shows_a_rare_event():
    network = bn.Network(
        [
            bn.Parameter("b", "bernoulli(0.03)"),
            bn.Decision("D", ["a", "b"]),
            bn.Utility("U", formula="(D == 'b') * (1 - 9 * b)"),
        ]
    )
    (bar,) = bn.tornado(network).bars
    assert (bar.low, bar.high, bar.least, bar.most) == (0, 1, 0, 1)


@pytest.mark.parametrize(("formula", "message"), [("plogis(Pi)", "Did you mean logistic"), ("pi", "constant or Pi")])
def test_names_that_could_mislead(formula, message):
    with pytest.raises(bn.BeliefNetError, match=message):
        bn.Network([bn.Parameter("Pi", 3), bn.Utility("U", formula=formula)])


def test_a_pair_within_its_error_shows_the_difference_of_its_figures():
    parameters = bn.Parameter("x", "normal(1, 1)"), bn.Parameter("y", "normal(0, 0.0001)")
    network = bn.Network([*parameters, bn.Decision("D", ["a", "b"]), bn.Utility("U", formula="(x + y) * (D == 'b')")])
    assert "additive, within the error" in str(bn.value_together(network, ["x", "y"]))


def test_a_pair_that_is_clearly_more_than_its_sum_is_not_called_additive():
    parameters = bn.Parameter("x", "normal(0, 1)"), bn.Parameter("y", "normal(0, 1)")
    network = bn.Network([*parameters, bn.Decision("D"), bn.Utility("U", formula="(x + y - 1.5) * (D == 'yes')")])
    (pair,) = bn.value_together(network, ["x", "y"], draws=2048).pairs
    assert (pair.relation, pair.synergy) == ("complements", pytest.approx(0.1048 - 2 * 0.0293, abs=0.01))


def guarding(loss, *nodes):
    test = bn.Chance("Test", table=0.5, cost=1)
    return bn.Network(
        [*nodes, test, bn.Decision("Guard"), bn.Utility("U", formula=f"-1 if Guard == 'yes' else -{loss}")]
    )


LOAD = bn.Parameter("load", "normal(0, 1)")


@pytest.mark.parametrize("ask", [bn.decide, bn.value_of_information, bn.best_tests, bn.plan_tests])
def test_a_payoff_too_rare_to_be_drawn_that_turns_the_choice_is_refused(ask):
    with pytest.raises(bn.PrecisionError, match=r"Values of load beyond about 4\.17"):
        ask(guarding("1e9 * (load > 5.5)", bn.Parameter("other", "normal(0, 1)"), LOAD))  # truly -19


def test_so_is_one_in_shared_tables_or_under_a_risk_attitude():
    tables = bn.Parameter("p", "beta(1e-5, 1)"), bn.Chance("A", table="p"), bn.Chance("B", table="p")
    with pytest.raises(bn.PrecisionError, match="Values of p"):
        bn.decide(guarding("1e6 * (A == 'yes') * (B == 'yes')", *tables))  # truly -5
    network = guarding("15 * (load > 4.6)", LOAD)
    assert bn.decide(network).best == "no"
    with pytest.raises(bn.PrecisionError, match="Values of load"):
        bn.decide(network, risk=bn.Exponential(1))  # truly -2.07


def test_a_rare_payoff_that_leaves_the_choice_is_in_the_error():
    advice = bn.decide(guarding("1e9 * (load > 6.5)", LOAD))
    assert advice.errors["no"] == pytest.approx(0.0402, rel=0.5)  # what is missed
    assert ">99.9%" in str(advice)
    assert "100%" not in str(advice)


def recalled(loss):
    """Launching is worth 80 − loss / 1e6, and the EVPI is the lesser of 80 and loss / 1e6."""
    rare = bn.Parameter("recall", "bernoulli(1e-6)"), bn.Parameter("loss", loss)
    gain = bn.Parameter("gain", 80, range=(0, 200))
    payoff = bn.Utility("U", formula="(gain - recall * loss) * (Launch == 'yes')")
    return bn.Network([*rare, gain, bn.Chance("Test", table=0.5, cost=1), bn.Decision("Launch"), payoff])


WEIGHING_A_CHOICE = [
    bn.value_of_information,
    bn.plan_tests,
    bn.sensitivity,
    bn.tornado,
    bn.uncertainty,
    bn.report,
    partial(bn.sweep, parameters="gain"),
    partial(bn.value_together, nodes=["recall"]),
    partial(bn.value_of_study, data={"Seen": "binomial(n, recall)"}),
    partial(bn.thresholds, node="Test", state="yes"),
    partial(bn.coarsest_reading, node="Test"),
]


@pytest.mark.parametrize("loss", [2e8, 2e7])
@pytest.mark.parametrize("ask", WEIGHING_A_CHOICE)
def test_no_analysis_answers_as_if_a_rare_payoff_were_not_there(ask, loss):
    with pytest.raises(bn.PrecisionError, match="Values of recall"):
        ask(recalled(loss))


def test_a_sweep_looks_for_rare_payoffs_at_its_own_values():
    with pytest.raises(bn.PrecisionError, match="Values of recall"):
        bn.sweep(recalled(0), "loss", ranges={"loss": (0, 2e8)})
    points = bn.sweep(recalled(2e8), "recall", ranges={"recall": (0, 1e-6)}, points=2).points
    assert [point.options["yes"] for point in points] == pytest.approx([80, -120])


@pytest.mark.parametrize("cost", ["lognormal(1, 30)", "gamma(0.05, 100)"])
def test_a_long_smooth_tail_is_answered(cost):
    network = guarding("cost", bn.Parameter("cost", cost), bn.Parameter("idle", 1, range=(0, 2)))
    assert bn.value_of_information(network).choice == bn.tornado(network).best == "yes"  # its mean is 8.5, or 5


def test_an_averaged_icer_has_its_error():
    def icer(chance):
        cost = bn.Utility("Cost", formula=f"-(100 + recall * {200 / chance}) * (D == 'yes')")
        nodes = [bn.Decision("D"), cost, bn.Utility("Effect", ["D"], [0.1, 0])]
        network = bn.Network(nodes, parameters={"recall": f"bernoulli({chance})"})
        return bn.decide(network).cost_per_effect("Cost", "Effect")

    written = re.search(r"([\d,]+) ± ([\d,]+) +against", str(icer(1e-4))).groups()
    ratio, error = (float(figure.replace(",", "")) for figure in written)
    assert abs(ratio - 3000) < 3 * error < 1500
    with pytest.raises(bn.PrecisionError, match="Values of recall"):
        icer(1e-6)


def test_a_table_that_is_invalid_only_far_beyond_the_draws_is_answered():
    network = guarding("10 * (A == 'yes')", bn.Parameter("p", "normal(0.5, 0.09)"), bn.Chance("A", table="p"))
    assert bn.decide(network).options["no"] == pytest.approx(-5, abs=0.001)


def with_uncertain_cost():
    """A perfect test is worth 50. After X = yes, p is beta(1.5, 0.5), and the test costs 60."""
    return bn.Network(
        [
            bn.Parameter("p", "beta(0.5, 0.5)"),
            bn.Chance("X", table="p"),
            bn.Chance("H", table=0.5),
            bn.Chance("T", parents=["H"], table=[[1, 0], [0, 1]], cost="80 * p"),
            bn.Decision("D"),
            bn.Utility("U", ["D", "H"], [[100, -100], [0, 0]]),
        ]
    )


def test_evidence_moves_an_uncertain_cost():
    network = with_uncertain_cost()
    assert bn.value_of_information(network, {"X": "yes"})["T"].cost == pytest.approx(60, abs=0.01)
    nets = [bn.plan_tests(network, seen).net for seen in ({"X": "yes"}, {}, {"X": "no"})]
    assert nets == pytest.approx([0, 10, 30], abs=0.01)


def test_an_uncertain_cost_is_refused_where_its_mean_will_not_do():
    network, risk = with_uncertain_cost(), bn.Exponential(50)
    for ask in (bn.plan_tests, bn.best_tests, bn.value_of_information, partial(bn.value_together, nodes=["T"])):
        with pytest.raises(bn.QuestionError, match="cost of T is uncertain, through p, and a risk attitude"):
            ask(network, risk=risk)
    assert bn.plan_tests(network, risk=risk, costs={"T": 1}).tests == ("T",)
    with pytest.raises(bn.QuestionError, match="seeing X could change its mean"):
        bn.plan_tests(network, costs={"X": 1})
    assert bn.best_tests(network, costs={"X": 1}).net == pytest.approx(10, abs=0.01)
