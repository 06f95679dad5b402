"""The formula language, and networks that hold formulas."""

import math
import pickle
import re

import numpy as np
import pytest
from scipy import stats

import beliefnet as bn
from beliefnet.model.renaming import renamed, with_renamed_parameter


def value(text, **parameters):
    return float(bn.Network([bn.Utility("U", formula=text)], parameters=parameters).table("U"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3 ^ 2", 19),
        ("-2 ^ 2 + 2 ** -1", -3.5),
        ("2 ^ 3 ^ 2", 512),
        ("= 5% × 1_000 − 007", 43),
        ("1 < x < 3 and not x == 1", 1),
        ("0.1 + 0.2 == 0.3", 1),
        ("10 if x > 2 else 20 if x >= 2 else 30", 20),
        ("IF(x <> 2, 1, 0) + or(0, 0, x) + (x in (1, 2)) + (x not in (1, 2))", 2),
        ("x < 0 and log(-x) > 1", 0),
        ("log(x) if x > 0 else log(-x)", math.log(2)),
        ("min(3, x, 5) + max(1, 0) + clip(9, 0, 4) + round(2.5) + mod(7, 4)", 13),
        ("logistic(logit(0.2)) + Sqrt(abs(-9)) + cos(pi)", 2.2),
        ("`unit cost` * X * lambda", 42),
        (" + ".join(["x"] * 900), 1800),
    ],
    ids=lambda each: str(each)[:30],
)
def test_values(text, expected):
    assert value(text, x=2, **{"unit cost": 3, "lambda": 7}) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "2 * prise",
            "at character 5 of “2 * ▶prise”, 'prise' is not a node or a parameter of this network. "
            "Did you mean 'price'?",
        ),
        ("sqr(4)", "▶sqr(4)”, 'sqr' is not a function or a distribution. Did you mean sqrt?"),
        ("clip(1, 2)", "write clip(x, low, high)"),
        ("(1 + 2", "▶(1 + 2”, this bracket is never closed"),
        ("1 + 2)", "2▶)”, this bracket closes nothing"),
        ("1 +", "1 +▶”, the formula ends too soon"),
        ("1 + * 2", "▶* 2”, '*' does not fit here"),
        ("2 price", "▶price”, an operator such as * is missing"),
        ("1 if price", "`if` needs an `else`"),
        ("price = 1", "write == to compare"),
        ("0,5 * price", "write numbers as 1500 or 0.5"),
        ("'yes' + 1", "a state can only be compared with a node"),
        ("normal(0, 1)", "a distribution belongs in a parameter"),
        ("1 / (price - 2)", "has no finite value when price = 2"),
        ("9 ^ 9 ^ 9", "has no finite value"),
        ("log(-1) > 0", "has no finite value"),
        ("__import__('os')", "is not a function"),
        ("price.real", "'.' has no meaning"),
        ("[price][0]", "'[' has no meaning"),
        ("(lambda: 1)()", "':' has no meaning"),
        ("max(*price)", "'*' does not fit here"),
        ("()", "does not fit here"),
    ],
)
def test_errors_point_at_the_place(text, message):
    with pytest.raises(bn.NetworkError, match=re.escape(message)):
        value(text, price=2)


@pytest.mark.parametrize(
    "text", ["x" * 20_001, "(" * 51 + "1" + ")" * 51, "1+" * 1500 + "1", "-" * 2001 + "1"], ids=len
)
def test_a_formula_past_a_limit_is_refused(text):
    with pytest.raises(bn.BeliefNetError, match="a formula has up to"):
        value(text)


@pytest.mark.parametrize(
    ("text", "peer"),
    [
        ("normal(3, 2)", stats.norm(3, 2)),
        ("lognormal(5, 2)", stats.lognorm(math.log(2), scale=5)),
        ("beta(3, 9)", stats.beta(3, 9)),
        ("beta(0.05, 0.3)", stats.beta(0.05, 0.3)),
        ("gamma(0.5, 4)", stats.gamma(0.5, scale=4)),
        ("uniform(-1, 3)", stats.uniform(-1, 4)),
        ("loguniform(1, 100)", stats.loguniform(1, 100)),
        ("exponential(4)", stats.expon(scale=0.25)),
        ("triangular(1, 2, 5)", stats.triang(0.25, 1, 4)),
        ("pert(0, 1, 4)", stats.beta(2, 4, scale=4)),
        ("bernoulli(0.3)", stats.bernoulli(0.3)),
        ("binomial(40, 0.02)", stats.binom(40, 0.02)),
        ("binomial(100000, 0.7)", stats.binom(100000, 0.7)),
        ("poisson(0.4)", stats.poisson(0.4)),
        ("normal_interval(10, 20)", stats.norm(15, 5 / stats.norm.ppf(0.95))),
        ("lognormal_interval(1, 100)", stats.lognorm(math.log(10) / stats.norm.ppf(0.95), scale=10)),
        ("beta_interval({}, {})".format(*stats.beta(3, 9).ppf([0.05, 0.95])), stats.beta(3, 9)),
        ("quantiles(5%, 10, 50%, 15, 95%, 20)", stats.norm(15, 5 / stats.norm.ppf(0.95))),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_distributions_match_scipy(text, peer):
    parameters = bn.Network([bn.Parameter("x", text), bn.Chance("A", table=0.5)]).parameters
    levels = np.random.default_rng(0).random((1, 2000))
    assert parameters.draw(levels)["x"] == pytest.approx(peer.ppf(levels[0]), rel=1e-5)
    assert parameters.base_values["x"] == pytest.approx(peer.mean(), rel=1e-4)


def test_kinds_and_base_values():
    given = {
        "a": "20%",
        "b": "normal(1, sqrt(1/3))",
        "c": "a * b",
        "d": "exp(normal(0, 0.5))",
        "e": "1:3",
        "f": "2 ^ 3",
    }
    parameters = bn.Network([bn.Chance("A", table=0.5)], parameters=given).parameters
    assert [each.kind for each in parameters.values()] == "fixed uncertain derived uncertain fixed fixed".split()
    assert list(map(parameters.base_values.get, given)) == pytest.approx(
        [0.2, 1, 0.2, math.exp(0.125), 0.25, 8], rel=1e-4
    )


def model():
    return bn.Network(
        [
            bn.Parameter("p", "beta(1, 4)", base=0.25, range=(0.1, 0.4), label="Chance", note="From a survey"),
            bn.Parameter("price each", "2 * P"),
            bn.Chance("Sky", ["clear", "it's grey", "storm"], table=["p", "rest", 0.125]),
            bn.Chance("Odds", ["a", "b"], table="p:1"),
            bn.Chance(
                "Wet", formula="0 if sky == 'CLEAR' else 2 * p if Sky == 'it''s grey' else 1", cost="`price each`"
            ),
            bn.Chance("Mood", ["good", "bad"], formula="'bad' if Wet == 'yes' else 'good'"),
            bn.Chance("Late", parents=["Wet"], table=bn.NoisyOr(["p"], leak=0.5)),
            bn.Decision("Order", [1, 2]),
            bn.Chance("Stock", [2, 3], formula="Order + 1"),
            bn.Utility("Gain", ["Order"], {"1": "Order * `price each`", "2": 7}),
        ]
    )


TABLES = {
    "Sky": [0.25, 0.625, 0.125],
    "Odds": [0.2, 0.8],
    "Wet": [[0, 1], [0.5, 0.5], [1, 0]],
    "Mood": [[0, 1], [1, 0]],
    "Late": [[0.625, 0.375], [0.5, 0.5]],
    "Stock": [[1, 0], [0, 1]],
    "Gain": [0.5, 7],
}


def test_every_form_of_table_has_its_base_case():
    net = model()
    assert {name: net.table(name).tolist() for name in TABLES} == TABLES
    assert (net["Wet"].parents, dict(net.costs), net.in_plain_numbers.has_formulas) == (("Sky",), {"Wet": 0.5}, False)
    assert net.at(p=0.5).table("Sky").tolist() == [0.5, 0.375, 0.125]


def test_formulas_are_saved_and_copied_exactly(tmp_path):
    bn.save(net := model(), tmp_path / "net.toml")
    assert bn.load(tmp_path / "net.toml") == pickle.loads(pickle.dumps(net)) == net.copy_with() == net != net.at(p=0.3)


def test_renaming_rewrites_the_formulas():
    net = model()
    states = {"Sky": {"clear": "storm", "storm": "clear"}, "Mood": {"bad": "foul"}}
    moved = with_renamed_parameter(net.copy_with(renamed(net, {"Sky": "The sky"}, states)), "p", "if")
    assert {name: moved.table(name.replace("Sky", "The sky")).tolist() for name in TABLES} == TABLES
    assert str(moved["Wet"].formula).startswith("0 if `The sky` == 'storm' else 2 * `if`")
    assert (str(moved["Mood"].formula), moved.parameters["price each"].value) == (
        "'foul' if Wet == 'yes' else 'good'",
        "2 * `if`",
    )


def test_rest_alone_leaves_a_plain_table():
    net = bn.Network([bn.Chance("A", ["x", "y", "z"], table=[0.5, "Rest", "25%"])])
    assert (net["A"].table.tolist(), net.has_formulas) == ([0.5, 0.25, 0.25], False)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        (lambda: [bn.Parameter("a", "b + 1"), bn.Parameter("b", "2 * a")], "in a cycle: [ab] → [ab] → [ab]"),
        (lambda: [bn.Parameter("a", "beta(-1, 2)")], r"a: at character 1 .* needs a and b above 0, unlike -1 and 2"),
        (lambda: [bn.Parameter("a", "lognormal(1, 0.3)")], "a spread above 1"),
        (lambda: [bn.Parameter("a", "Rain * 2")], "'Rain' is not a parameter"),
        (lambda: [bn.Parameter("Rain", 1)], "A node and a parameter are both named 'Rain'"),
        (lambda: [bn.Parameter("a", 1, base=2)], "only a parameter with a distribution"),
        (lambda: [bn.Parameter("a", 1, range=(2, 1))], "from a lower number to a higher"),
        (lambda: [bn.Parameter("a", "10-20")], "is not a number"),
        (lambda: [bn.Chance("B", table=["rest", "rest"])], "only one cell"),
        (lambda: [bn.Chance("B", ["x", "y", "z"], table=[0.7, 0.7, "rest"])], r"B: the table leaves \[0, 1\]"),
        (lambda: [bn.Parameter("a", 0.3), bn.Chance("B", table=["a", "a"])], "sums to 0.6, not 1, when a = 0.3"),
        (lambda: [bn.Chance("B", table=["0.1 * 3", "0.3"])], "sums to 0.6, not 1: it is"),
        (lambda: [bn.Chance("B", table="0.5 * (Rain == 'yes')")], "'Rain' is not .* one of the node's parents"),
        (lambda: [bn.Utility("U", formula="5 * Rain")], "compare it with one, as in Rain == 'yes'"),
        (lambda: [bn.Utility("U", formula="5 * (Rain == yes)")], "a state goes in quotes"),
        (lambda: [bn.Utility("U", formula="5 * (Rain == 'yep')")], "▶'yep'.* is not a state of Rain"),
        (lambda: [bn.Chance("B", formula="C == 'yes'"), bn.Chance("C", formula="B == 'yes'")], "arcs form a cycle"),
        (lambda: [bn.Chance("B", ["x", "y", "z"], formula="0.5")], "must give one of them"),
        (lambda: [bn.Chance("B", [1, 2], formula="3")], "gives 3, which is none of 1 and 2"),
        (lambda: [bn.Chance("B", table=0.5, formula="0.5")], "a table or a formula, not both"),
        (lambda: [bn.Parameter("a", 0.3), bn.Chance("B", table="a", sample_size=5)], "no sample size"),
        (lambda: [bn.Parameter("a", -1), bn.Chance("B", table=0.5, cost="a")], "at least zero"),
    ],
)
def test_refusals(members, message):
    with pytest.raises(bn.NetworkError, match=message):
        bn.Network([bn.Chance("Rain", table=0.2), *members()])


def test_a_formula_of_numbers_alone_survives_a_copy():
    nodes = [bn.Parameter("a", "=10-20"), bn.Chance("A", table="=3/4", cost="=5-2"), bn.Utility("U", table="=0.5")]
    net = bn.Network(nodes).copy_with()
    assert (net.parameters.base_values["a"], net.table("A")[0], net.costs["A"], net.table("U")) == (-10, 0.75, 3, 0.5)
    assert net == bn.Network(nodes)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [("floor(0.3 / 0.1)", 3), ("ceil(0.1 * 3 * 10)", 3), ("round(1.005, 2)", 1.01), ("floor(2.999999999)", 2)],
)
def test_rounding_goes_by_the_decimals(formula, expected):
    assert bn.Network([bn.Utility("U", formula=formula)]).table("U") == expected


def test_the_base_case_keeps_its_slices_and_conditions():
    gain = bn.Utility("Gain", formula="(Go == 'yes') * p")
    members = [bn.Decision("Go", only_if={"yes": "p > 0.5"}), bn.TimeSlices(3, [gain])]
    found = bn.Network([bn.Parameter("p", 0.4), bn.Parameter("q", "beta(1, 3)"), *members]).base_case
    assert (found.slices.steps, found.parameters["q"].value, bn.decide(found).best) == (3, 0.25, "no")


@pytest.mark.parametrize(("low", "high"), [(100_000, 100_001), (0, 1e-9)])
def test_a_formula_tells_close_numbers_apart(low, high):
    count = bn.Chance("N", [low, high], formula=f"{high} if X > 0.5 else {low}")
    assert bn.Network([bn.Chance("X", [0, 1], table=[0.3, 0.7]), count]).table("N").tolist() == [[1, 0], [0, 1]]
    found = bn.beliefs(bn.Network([bn.Quantity("X", "normal(0, 1)"), count]))["N"][str(high)]
    assert found == pytest.approx(stats.norm.sf(0.5), abs=1e-4)


def test_a_range_is_read_whatever_its_truth_value():
    assert bn.Parameter("p", 1, range=np.array([0, 2])).range == (0, 2)
    with pytest.raises(bn.NetworkError, match="a range is two numbers, not 0"):
        bn.Parameter("p", 1, range=0)
