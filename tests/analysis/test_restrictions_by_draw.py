"""Restricted options under uncertain parameters and rows, against the same problem with a penalty or a closed form."""

from dataclasses import replace

import pytest

import beliefnet as bn


def problem(closed="Sign == 'no'", *, by_penalty=False, sign_is_observed=True, prior="p", **state):
    payoff = "(40 * (State == 'yes') - 10) * (Act == 'bold') + (gain * (State == 'yes') - 4) * (Act == 'mild')"
    return bn.Network(
        [
            bn.Parameter("p", "beta(3, 4)"),
            bn.Parameter("gain", 12, range=(6, 60)),
            bn.Chance("State", table=prior, **state),
            bn.Chance("Sign", parents=["State"], table={"yes": 0.6, "no": 0.45}, cost=None if sign_is_observed else 1),
            bn.Chance("Test", parents=["State"], table={"yes": 0.9, "no": 0.2}, cost=1),
            bn.Decision(
                "Act",
                ["bold", "mild", "none"],
                observes=["Sign"] if sign_is_observed else [],
                only_if={} if by_penalty else {"bold": f"not ({closed})"},
            ),
            bn.Utility("U", formula=payoff + (f" - 1000 * (Act == 'bold') * ({closed})" if by_penalty else "")),
        ]
    )


def test_a_parameter_is_valued_among_the_open_options():
    restricted, penalised, free = problem(), problem(by_penalty=True), problem("1 > 2")
    value, expected, other = (bn.value_together(each, ["p"]) for each in (restricted, penalised, free))
    assert value.value == pytest.approx(expected.value, abs=3 * expected.error + 1e-9)
    assert abs(value.value - other.value) > 0.02
    ceiling = bn.value_of_information(restricted).ceiling
    assert ceiling == pytest.approx(bn.value_of_information(penalised).ceiling, rel=1e-3)


def test_the_chance_of_being_best_is_among_the_options_that_are_always_open():
    from scipy.stats import beta

    mild = beta(3, 4).sf(4 / 12)
    assert bn.decide(problem()).chance_best == pytest.approx({"mild": mild, "none": 1 - mild}, abs=0.002)


@pytest.mark.parametrize("risk", [None, bn.Exponential(500)])
def test_sweeps_follow_the_open_options(risk):
    found, expected = (bn.sweep(problem(by_penalty=each), "gain", points=3, risk=risk) for each in (False, True))
    for point, other in zip(found.points, expected.points, strict=True):
        assert point.worth == pytest.approx(other.worth)
        assert point.options == pytest.approx({option: other.options[option] for option in ("mild", "none")})
        assert point.best == other.best
    assert "bold" not in str(found)


def test_a_parameter_that_closes_an_option():
    network = problem("gain > 20", sign_is_observed=False, prior=0.5)
    (bar,) = bn.tornado(network, parameters=["gain"]).bars
    assert [(round(each.value, 6), each.below, each.above) for each in bar.switches] == [(20, "bold", "mild")]
    assert (bar.least, bar.most) == pytest.approx((0.5 * 26.25 - 4, 26))
    with pytest.raises(bn.QuestionError, match="gain changes which options"):
        bn.sweep(network, "gain")


@pytest.mark.parametrize("risk", [None, bn.Exponential(500)])
def test_uncertainty_keeps_to_the_open_options(risk):
    networks = (problem(by_penalty=each, prior=0.3, sample_size=5) for each in (False, True))
    found, expected = (bn.uncertainty(each, risk=risk) for each in networks)
    assert list(found.options) == ["mild", "none"]
    assert found.options["mild"].mean == pytest.approx(expected.options["mild"].mean)
    assert found.values["Test"].mean == pytest.approx(expected.values["Test"].mean)
    assert found.rows[0].value == pytest.approx(expected.rows[0].value)


@pytest.mark.parametrize("risk", [None, bn.Exponential(500)])
def test_a_test_that_closes_an_option_has_an_interval_below_zero(risk):
    network = problem(sign_is_observed=False, prior=0.5, sample_size=1e7)
    # Untested, bold gives 10. After Sign = no (0.475), mild gives 0.2 * 12 - 4 * 0.475 in place of 0.2 * 40 - 4.75.
    exact = -2.75 if risk is None else bn.value_of_information(network, risk=risk)["Sign"].value
    assert exact < -2.5
    assert bn.uncertainty(network, risk=risk).values["Sign"].mean == pytest.approx(exact, rel=1e-3)


def test_a_test_that_changes_the_options_is_not_valued_with_a_parameter():
    network = problem(sign_is_observed=False)
    with pytest.raises(bn.QuestionError, match="Seeing Sign changes which options"):
        bn.value_together(network, ["p", "Sign"]).value  # noqa: B018
    assert bn.value_of_information(network).ceiling is None


def test_a_decision_with_no_option_that_is_always_open():
    network = problem()
    act = replace(network["Act"], only_if={"bold": "Sign == 'yes'", "mild": "Sign == 'no'", "none": "Sign == 'no'"})
    network = network.replace(act)
    advice, p = bn.decide(network), 3 / 7
    after_no = max(0, p * 0.4 * 8 - (1 - p) * 0.55 * 4)
    assert advice.expected_utility == pytest.approx(p * 0.6 * 30 - (1 - p) * 0.45 * 10 + after_no, rel=1e-3)
    assert (advice.options, advice.chance_best) == ({}, None)
    for result in (advice, bn.sweep(network, "gain", points=3), bn.tornado(network)):
        assert "Act" in str(result)
    assert bn.uncertainty(network).options == {}
    assert "Test" in bn.report(network).html


def test_evidence_cannot_choose_a_closed_option():
    with pytest.raises(bn.ImpossibleEvidenceError, match="Act = bold is available only if") as caught:
        bn.beliefs(problem(), {"Sign": "no", "Act": "bold"})
    assert caught.value.nodes == ("Sign", "Act")
    advice = bn.decide(problem(prior=0.5), {"Sign": "yes", "Act": "bold"})
    assert advice.expected_utility == pytest.approx(40 * 0.6 / 1.05 - 10)


def test_a_question_about_a_node_that_opens_an_option():
    network = problem("Sign != 'yes'", sign_is_observed=False, prior=0.4)
    for ask in (bn.coarsest_reading, lambda *asked: bn.value_of_question(*asked, ["yes"])):
        with pytest.raises(bn.QuestionError, match="Seeing Sign changes which options there are"):
            ask(network, "Sign")
    # Bold after a sign, and otherwise none, against mild throughout.
    expected = 0.4 * 0.6 * 30 - 0.6 * 0.45 * 10 - 0.8
    assert bn.value_of_question(network, "Test", ["yes"], unknown="Sign").unknown_value == pytest.approx(expected)


def test_the_draws_are_carried_from_stage_to_stage():
    """One toss can be bought before each of two bets on a coin. After heads, p is beta(2, 1)."""
    tosses = [bn.Chance(f"Toss{n}", table="p", cost=1, when=[f"Bet{n}"]) for n in (1, 2)]
    bets = bn.Decision("Bet1"), bn.Decision("Bet2", observes=["Bet1"])
    wins = [bn.Utility(f"Win{n}", formula=f"(Bet{n} == 'yes') * 60 * (p - 0.5)") for n in (1, 2)]
    plan = bn.plan_tests(bn.Network([bn.Parameter("p", "uniform(0, 1)"), *tosses, *bets, *wins]))
    assert (plan.tests, plan.net) == (("Toss1",), pytest.approx(2 * 0.5 * 60 * (2 / 3 - 0.5) - 1, abs=0.01))
