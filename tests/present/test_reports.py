"""What a report tells a client, held to a full decision tree."""

import html
import re

import numpy as np
import pytest

import beliefnet as bn
from beliefnet.analysis.recommendation import Recommendation
from beliefnet.present.reports import summary
from beliefnet.present.reports.amounts import Amounts
from tests.advice_problems import random_problem

FIGURE = r"(−?[\d,]*\.?\d+)"


def sections_of(page):
    parts = re.findall(r"<h[23]>(.*?)</h[23]>(.*?)</section>", page.html)
    return {title: " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split()) for title, body in parts}


def is_rounded(written, amount):
    """Whether a figure is an amount to as many digits as it shows, or to three if it ends in zeros."""
    value = float(written.replace("−", "-").replace(",", ""))
    return abs(value - amount) <= min(0.5001 * 10.0 ** -len(written.partition(".")[2]), 0.0501 * abs(amount)) + 1e-12


def step_in(text, problem):
    """Read back the first instruction in some text."""
    test, option, answer, decision = re.search(r"check “(\w)”|choose “(\w)”|say (\w+) to “(\w+)”", text, re.I).groups()
    return bn.PlanStep(test) if test else bn.PlanStep("Act", option) if option else bn.PlanStep(decision, answer)


@pytest.mark.parametrize("seed", [3, 6, 7, 8, 9, 14])
def test_every_headline_statement_holds(seed):
    problem = random_problem(seed)
    said, ways = sections_of(bn.report(problem.net, **problem.options)), problem.by_first_step()
    best, first = max(ways.values()), step_in(said["What to do"], problem)
    untested = problem.amount(problem.tree.best(schedule={}))
    assert ways[first] == pytest.approx(best)
    assert ("worth its cost" in said["What to do"]) == (best == pytest.approx(untested))

    if problem.budget is not None:
        more = max(problem._replace(budget=None).by_first_step().values()) - best
        written = re.search(f"could gain {FIGURE} more|would not help", said["What to do"])[1]
        assert is_rounded(written, more) if written else more == pytest.approx(0)

    gains = said["What that gains"]
    assert is_rounded(re.search(f"(?:result is|a sure) {FIGURE}", gains)[1], best)
    if best != pytest.approx(untested):
        gain, without = re.search(f"That is {FIGURE} better .*? at {FIGURE}", gains).groups()
        assert is_rounded(gain, best - untested)
        assert is_rounded(without, untested)
    if rival := re.search(rf"The next best .*?\((.*)\) is {FIGURE} worse", gains):
        assert is_rounded(rival[2], best - ways[step_in(rival[1], problem)])
        assert best - ways[step_in(rival[1], problem)] == pytest.approx(
            min(best - w for w in ways.values() if w < best - 1e-9)
        )

    sure, start = said["How sure that is"], bn.plan_tests(problem.net, **problem.options).start
    totals, chances = np.array(list(problem.outcomes(start).items())).T
    low, high = (float(x.replace("−", "-")) for x in re.search(f"between {FIGURE} and {FIGURE}", sure).groups())
    assert chances[(totals >= low - 0.051) & (totals <= high + 0.051)].sum() >= 0.9
    loss = re.search(rf"chance of a loss is {FIGURE}%", sure)
    assert is_rounded(loss[1], 100 * chances[totals < 0].sum()) if loss else not totals[0] < 0 < totals[-1]

    varied = bn.sensitivity(problem.net, **problem.options)
    turning = {str(each.parameter) for each in varied.changes if each.is_first_step and each.distance <= 1}
    assert ("could turn" in sure, "firm" in sure) == (bool(turning), not turning)
    assert len(turning) < 2 or f"{len(turning)} numbers could each" in sure
    lines = said["What would change it"].removesuffix(summary.FURTHER_ON).split("• ")[1:]
    assert lines
    for line in lines:
        side, written, then = re.search(rf"is just (above|below) {FIGURE}%? \(now .*?\), (.*)", line).groups()
        assert any(
            is_rounded(written, each.to * (100 if each.parameter.kind == "probability" else 1))
            and (each.rises, each.then)
            == (side == "above", step_in(then.split(" instead")[0].split(", ")[-1], problem))
            for each in varied.changes
        )


def test_the_wildcatters_report_leads_with_the_test():
    said = sections_of(bn.report(bn.load("oil_wildcatter")))
    assert list(said)[:4] == ["What to do", "What that gains", "How sure that is", "What would change it"]
    assert said["What to do"] == (
        "First, run the seismic test, at a cost of $10,000. "
        "• If the seismic test shows no structure (41%), walk away. • Otherwise (59%), drill."
    )
    assert "$2,500 better than the best course with no tests (drill), at $20,000" in said["What that gains"]
    assert "the cost of running the seismic test is just above $12,500" in said["What would change it"]
    assert "What the evidence says" not in said
    assert "A test that costs $10,000" in said["Appendix: the assumptions"]


def test_with_the_result_in_there_is_no_test_no_tree_and_no_rounding_noise():
    said = sections_of(bn.report(bn.load("oil_wildcatter"), {"Seismic": "diffuse"}))
    assert (said["What to do"], "The plan" in said) == ("Walk away.", False)
    assert said["What that gains"].startswith("On average the result is $0.")
    assert "Net" not in said["What is worth finding out"]
    assert "73.2%" in said["What the evidence says"]
    assert not re.search(r"\de-\d", " ".join(said.values()))


def test_the_belief_that_is_followed_bears_on_the_choice():
    net = bn.load("oil_wildcatter").replace(bn.Chance("Boom", table=0.5), bn.Utility("Bonus", ["Boom"], [500, 0]))
    net = net.copy_with([net["Bonus"], net["Boom"], *net.nodes[:4]])
    assert "the site is dry" in sections_of(bn.report(net, {"Seismic": "open"}))["What the evidence says"]


def choice(chance, payoffs, **more):
    states = ["low", "mid", "high"][: len(payoffs)]
    nodes = [bn.Chance("W", states, table=chance), bn.Decision("D", ["a", "b"]), bn.Utility("U", ["W", "D"], payoffs)]
    return sections_of(bn.report(bn.Network(nodes, **more)))


def test_figures_have_the_digits_that_tell_them_apart():
    said = choice([0.5, 0.5], [[1_004_000, 1_001_000], [999_600, 1_000_500]], unit="$")
    assert "between $999,600 and $1,004,000" in said["How sure that is"]
    assert "$999,600 below $997,500" in said["Which numbers could change the advice"]


def test_the_usual_range_is_rounded_outwards():
    assert "between 100 and 901." in choice([0.5, 0.5], [[100.6, 0], [900.4, 0]])["How sure that is"]


def test_draws_that_all_agree_are_not_called_certain():
    payoff = bn.Utility("U", formula="(D == 'yes') * (80 - 100 * rare)")
    said = sections_of(bn.report(bn.Network([bn.Decision("D"), payoff], parameters={"rare": "bernoulli(1e-6)"})))
    assert said["How sure that is"].endswith("would prove best is >99.9%.")


def test_an_uncertain_cost_is_said_to_count_at_its_mean():
    test = bn.Chance("T", parents=["S"], table=[[1, 0], [0, 1]], cost="c")
    nodes = [bn.Chance("S", table=0.5), test, bn.Decision("D"), bn.Utility("U", ["S", "D"], [[100, 0], [-100, 0]])]
    network = bn.Network(nodes, parameters={"c": "gamma(4, 2.5)"})
    said, found = sections_of(bn.report(network)), Recommendation(network)
    assert "at a cost of about 10." in said["What to do"]
    assert "If each test costs just its average, then at least nine times in ten" in said["How sure that is"]
    assert "at their average cost" in said["What could happen"]
    plan = summary.plan_in_words(found, summary.words_for(found))
    assert plan.worth([found.plan.start.branches["yes"]], 10, {"S": "yes", "T": "yes"}) == "90 on average"


def test_a_cohorts_totals_show_each_columns_difference_and_say_that_they_are_untested():
    steps = [
        bn.Chance("Alive", parents=["Alive[t-1]"], table=[[1, 0], [0, 1]], first=1),
        bn.Utility("Health", ["Drug", "Kind", "Alive"], [[[221_000, 0], [219_000, 0]], [[219_333, 0], [219_333, 0]]]),
        bn.Utility("Cost", ["Drug"], [-305.2, -256.1]),
    ]
    nodes = [bn.Chance("Kind", table=0.5), bn.Decision("Drug"), bn.TimeSlices(2, steps)]
    network, title = bn.Network(nodes, unit="£"), "Totals over all the steps"
    assert re.search(r"Say yes.* −£610 .*Say no.* −£512 ", totals := sections_of(bn.report(network))[title])
    assert "no test" not in totals
    assert "if no test is run" in sections_of(bn.report(network, costs={"Kind": 1}))[title]


def test_a_long_plan_is_in_the_clients_words():
    said = sections_of(bn.report(bn.load("bridge")))["The plan"]
    assert not re.search(r"P\(| = |evidence|JSON", said)


def test_advice_is_not_called_firm_where_a_number_could_not_be_varied():
    said = choice(["p", 0.45, "rest"], [[0, 0], [-100, 0], [160, 0]], parameters={"p": 0.05})
    assert "not all could be checked" in said["How sure that is"]
    assert "Some numbers of “W” were not varied" in said["Which numbers could change the advice"]


def test_rounding_is_neither_a_loss_nor_a_switching_value():
    parts = [bn.Utility("A", ["W"], [0.3, 5]), bn.Utility("B", table=-0.1), bn.Utility("C", ["D"], [-0.2, -1])]
    net = bn.Network([bn.Chance("W", table=0.5), bn.Decision("D"), *parts])
    assert sections_of(bn.report(net))["How sure that is"].endswith("between 0 and 4.7.")
    assert "is just below $0 (now $50,000" in bn.report(bn.load("oil_wildcatter"), do={"Oil": "wet"}).html


def test_no_test_is_advised_once_all_is_decided_or_past_the_budget():
    oil = bn.load("oil_wildcatter")
    assert not [title for title in sections_of(bn.report(oil, {"Drill": "yes"})) if "find" in title]
    assert "$2,500 over the budget" in sections_of(bn.report(oil, budget=5))["What is worth finding out"]


def test_a_diagnosis_leads_with_the_likeliest_fault():
    car, seen = bn.load("car_trouble"), next(iter(bn.load("car_trouble").scenarios.values()))
    said, battery = sections_of(bn.report(car, seen)), bn.beliefs(car, seen)["Battery"]
    assert f"the battery is dead or worn is {1 - battery['good']:.1%}" in said["What to believe"]
    assert not {"What to do", "What could happen"} & said.keys()


@pytest.mark.parametrize(
    ("unit", "amount", "written"),
    [
        ("$1,000", -22.54, "−$22,500"),
        ("£", 0.2, "£0.20"),
        ("£", 12.43, "£12.43"),
        ("$1,000", 0.01243, "$12.43"),
        ("€ 1000000", 1.5, "€1,500,000"),
        ("1,000 hours", 2, "2 × 1,000 hours"),
        ("£m", 999.7, "£1,000m"),
        ("$ million", 0.5, "$0.5 million"),
        ("1,000 €", 2, "€2,000"),
        ("", 1.234e-9, "1.23e-09"),
    ],
)
def test_amounts_are_written_in_the_unit(unit, amount, written):
    assert Amounts(unit).say(amount) == written


def test_a_change_is_claimed_only_just_past_its_value_and_a_budget_leaves_out_what_is_seen():
    evidence = {"asia": "yes", "dysp": "yes", "xray": "yes"}
    said = sections_of(bn.report(bn.load("asia_treatment"), evidence, candidates=["smoke", "ct"], budget=5))
    assert "CT scan is abnormal is just above 4.9 (now 4)" in said["What would change it"]  # 5 less smoking's 0.1
    assert said["What would change it"].endswith("Further on, the advice may change again.")
    assert "what is already seen (“Abnormal X-ray”) is not counted" in said["What to do"]


def test_plausible_changes_lead_and_a_finding_that_counts_later_is_not_dismissed():
    evidence = {"asia": "yes", "dysp": "yes"}
    said = sections_of(bn.report(bn.load("asia_treatment"), evidence, candidates=["xray", "ct"], budget=5))
    nearest = said["What would change it"].split("• ")[1]
    assert "far off" not in nearest
    assert "the plan changes from that point" in nearest
    assert "already seen" not in said["What to do"]
    assert "Asia 5.5% hardly bears on it" in said["What the evidence says"]


def test_a_curve_of_points_says_where_it_ends_and_why_its_two_gains_differ():
    def gains_under(curve):
        found = Recommendation(bn.load("oil_wildcatter"), risk=curve)
        return summary.what_it_gains(found, summary.words_for(found)).content

    gains = gains_under({-100: -130, 0: 0, 200: 160})
    assert "$9,940 better" in gains
    assert "beyond their cost, is $7,190" in gains
    assert "straight lines" not in gains
    assert "given only from −$75,000" in gains_under({-75: 0, 40: 0.6, 200: 1})  # a dry hole after the test is −80


def test_a_plan_that_begins_by_waiting_names_its_choices():
    said = sections_of(bn.report(bn.load("monty_hall")))
    assert "If you picked door 1 and the host opened door 3, take door 2." in said["What to do"]
    assert "3 numbers could each alter the first choice" in said["How sure that is"]
    assert said["What would change it"].count("•") == 3


def test_two_chances_that_make_up_a_row_are_one_number():
    said = choice([0.4, 0.6, 0], [[10, 0], [0, 10], [0, 0]])
    assert said["Which numbers could change the advice"].count("The chance that") == 1


def test_a_parameter_that_changes_the_advice_by_being_known_says_where_the_advice_returns():
    # The mean of p² is 1/3, which beats 0.3. Once p is known, that takes p > √0.3.
    gamble = bn.Utility("U", ["D"], ["p * p", 0.3])
    net = bn.Network([bn.Decision("D", ["a", "b"]), gamble], parameters={"p": "uniform(0, 1)"})
    found = bn.sensitivity(net)
    assert found.change("p").until == pytest.approx(0.3**0.5, abs=1e-3)
    assert "if known, at 0.5 and up to 0.54" in str(found)
    assert (
        "were known to be at its base value of 0.5, choose “b” instead. "
        "The present advice returns if it is known to be just above 0.548."
    ) in sections_of(bn.report(net))["What would change it"]
