import math

import pytest
from scipy import stats

import beliefnet as bn
from tests.shapes import textbook

OIL = textbook("oil_wildcatter")
SCEPTIC = bn.Network(reversed(OIL.replace(bn.Chance("Oil", OIL["Oil"].states, table=[0.8, 0.15, 0.05])).nodes))


def test_the_coarsest_reading(engine):
    reading = bn.coarsest_reading(OIL, "Seismic", engine=engine)
    assert reading.groups == (("diffuse",), ("open", "closed"))
    assert (reading.value, reading.full_bits, reading.bits) == pytest.approx((12.5, 1.552, 0.977), abs=6e-4)
    assert bn.value_of_question(
        OIL, "Seismic", [["diffuse", "open"], ["closed"]], engine=engine
    ).value == pytest.approx(1)


def test_ties_are_used_to_need_fewer_groups():
    best = {"w": "ab", "x": "bc", "y": "a", "z": "c"}
    table = {state: {option: float(option in options) for option in "abc"} for state, options in best.items()}
    net = bn.Network(
        [bn.Chance("S", list(best), table="1:1:1:1"), bn.Decision("D", list("abc")), bn.Utility("U", ["S", "D"], table)]
    )
    assert bn.coarsest_reading(net, "S").groups == (("w", "y"), ("x", "z"))


def test_a_likely_small_win_is_still_a_bad_bet():
    net = bn.Network(
        [bn.Chance("Win", table=0.9), bn.Decision("Bet"), bn.Utility("U", ["Win", "Bet"], [[1, 0], [-100, 0]])]
    )
    assert bn.decide(net).best == "no"


def test_parameterization_and_comprehension_loss(engine):
    def ask(states, **options):
        return bn.value_of_question(OIL, "Oil", states, engine=engine, **options)

    any_oil = ["wet", "soaking"]
    assert [ask(any_oil).parameterization_loss, ask("soaking").parameterization_loss] == pytest.approx([0, 15])
    assert ask(any_oil, misread_as=["soaking"], misread_rate="30%").comprehension_loss == pytest.approx(4.5)
    for noise in (0.4, [[0.6, 0.4], [0.4, 0.6]]):
        flipped = ask(any_oil, noise=noise)
        assert (flipped.comprehension_loss, flipped.trusted_loss, flipped.trusted_value) == pytest.approx((35, 36, -1))
    assert bn.value_of_question(
        OIL, "Seismic", ["diffuse"], unknown="Oil", cost=2
    ).parameterization_loss == pytest.approx(22.5)


def test_divergence():
    intended, understood = stats.lognorm(math.log(1.3), scale=3), stats.lognorm(math.log(1.5), scale=2)
    assert bn.divergence(intended, understood) == pytest.approx(0.6447, abs=5e-5)
    assert bn.divergence(stats.uniform(0, 2), stats.uniform(0, 1)) == math.inf


def test_two_points_of_view(engine):
    assert bn.compare_views(OIL, SCEPTIC, {"Seismic": "closed"}, engine=engine).beliefs["Oil"][
        "soaking"
    ] == pytest.approx((0.4167, 0.1667), abs=5e-5)
    found = bn.compare_views(OIL, SCEPTIC, engine=engine)
    seismic = found.tests["Seismic"]
    assert (*seismic.value, seismic.regret[0], seismic.enlightened_price[1]) == pytest.approx((12.5, 1.65, 11.5, 21))
    assert found.regret == pytest.approx((20, 38.5))


@pytest.mark.parametrize("risk", [bn.Exponential(200), lambda money: -math.exp(-money / 200)])
def test_prices_under_risk_aversion(risk):
    seismic = bn.compare_views(OIL, OIL, risk=risk).tests["Seismic"]
    assert (*seismic.value, *seismic.enlightened_price) == pytest.approx([15.90] * 4, abs=5e-3)


@pytest.mark.parametrize("risk", [None, {0: 0, 1: 1}])
def test_information_can_harm_someone_mistaken(risk):
    backwards = OIL.replace(bn.Chance("Seismic", OIL["Seismic"].states, ["Oil"], OIL.table("Seismic")[:, ::-1]))
    harm = (0.3 + 0.15) * -70 + (0.09 + 0.12) * 50 + (0.02 + 0.08) * 200 - 20
    assert bn.compare_views(backwards, OIL, risk=risk).tests["Seismic"].enlightened_price[0] == pytest.approx(harm)


def test_refusals():
    with pytest.raises(bn.QuestionError, match="no node in common"):
        bn.compare_views(OIL, textbook("party"))
    with pytest.raises(bn.QuestionError, match="same states"):
        bn.compare_views(OIL, bn.Network([bn.Chance("Oil", table=0.5)]))
    with pytest.raises(bn.QuestionError, match="one answer at most"):
        bn.value_of_question(OIL, "Oil", [["dry", "wet"], ["wet"]])
    with pytest.raises(bn.QuestionError, match="must rise with money"):
        bn.decide(OIL, risk=lambda money: -money)
    with pytest.raises(bn.QuestionError, match="no finite value at -70"):
        bn.decide(OIL, risk=math.log)
