"""Time slices against published answers, and against the same network unrolled by hand."""

import itertools
import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

import beliefnet as bn
from beliefnet.analysis.influence_diagrams import value_vectors
from beliefnet.analysis.test_selection import offer
from tests import enumeration as brute
from tests.staged_problems import FullTree
from tests.time_problems import hiv_cohort, pigs, sick_sicker, tiger, umbrella

DAYS = [None, "yes", "yes", "no", "yes", "yes"]


def rain(found):
    return found.series("Rain")["yes"].tolist()


def test_the_umbrella_world(engine):
    found = bn.beliefs(umbrella(8), {"Umbrella": DAYS}, engine=engine)
    smoothed = [0.6469355558, 0.8673388896, 0.8204190536, 0.307483576, 0.8204190536, 0.8673388896]
    assert rain(found)[:6] == pytest.approx(smoothed)
    assert rain(found.filtered)[1:6] == pytest.approx(
        [0.8181818182, 0.8833570413, 0.1906679397, 0.7307940046, 0.8673388896]
    )
    assert (found["Rain[7]"]["yes"], found.probability) == pytest.approx((0.5587742223, 0.0343037005))
    gaps = bn.beliefs(umbrella(6), {"Umbrella": {1: "yes", 4: "no", 5: "yes"}}, engine=engine)
    assert rain(gaps)[2:4] == pytest.approx([0.5771306677, 0.4182586178])
    path = bn.most_probable(umbrella(6), {"Umbrella": DAYS}, nodes=["Rain"], engine=engine)
    assert list(path.states.values())[1:] == DAYS[1:]


def test_two_thousand_days_do_not_underflow():
    found = bn.beliefs(umbrella(2001), {"Umbrella": [None, *DAYS[1:] * 400]})
    assert (found.log_probability, found["Rain[998]"]["yes"]) == pytest.approx((-1270.959802, 0.3170625906))


def test_a_belief_that_was_all_but_ruled_out_can_come_back():
    """A thousand signs for a lasting fault, and as many against, leave the prior."""
    nodes = [
        bn.Chance("Fault", parents=["Fault[t-1]"], table=np.eye(2), first=0.3),
        bn.Chance("Sign", parents=["Fault"], table={"yes": 0.9, "no": 0.1}),
    ]
    found = bn.beliefs(bn.Network([bn.TimeSlices(2000, nodes)]), {"Sign": ["yes"] * 1000 + ["no"] * 1000})
    assert found.series("Fault")["yes"].to_numpy() == pytest.approx(0.3)


def both_ways(nodes, steps, outside=(), discount=0.0):
    """Each node is (kind, name, parents, table, first, more). Returns the sliced network, and one made step by step."""

    def make(kind, name, parents, table, **more):
        return (
            bn.Decision(name, ["a", "b"], parents)
            if kind is bn.Decision
            else kind(name, parents=parents, table=table, **more)
        )

    template, by_hand, inside = [], [], {node[1] for node in nodes}
    for kind, name, parents, table, first, more in nodes:
        template.append(make(kind, name, parents, table, **more, **({} if first is None else {"first": first})))
    for t, (kind, name, parents, table, first, more) in itertools.product(range(steps), nodes):
        now = [
            f"{p[:-5]}[{t - 1}]" if "[" in p else f"{p}[{t}]" if p in inside else p
            for p in parents
            if t or "[" not in p
        ]
        if kind is bn.Decision and t:
            now.append(f"{name}[{t - 1}]")
        own = first if first is not None and not t else table
        more = {"cost": more["cost"] / (1 + discount) ** t, "when": f"D[{t}]"} if more else {}
        by_hand.append(
            make(kind, f"{name}[{t}]", now, own / (1 + discount) ** t if kind is bn.Utility else own, **more)
        )
    return bn.Network([*outside, bn.TimeSlices(steps, template, discount=discount)]), bn.Network([*outside, *by_hand])


def chance(rng, name, parents, zeros=0.15, **more):
    lags = sum("[" in parent for parent in parents)
    first = brute.random_table(rng, [2] * (len(parents) - lags + 1), zeros) if lags else None
    return bn.Chance, name, parents, brute.random_table(rng, [2] * (len(parents) + 1), zeros), first, more


@pytest.mark.parametrize("seed", range(12))
def test_beliefs_match_the_network_unrolled_by_hand(seed):
    rng = np.random.default_rng(seed)
    some = lambda *names: [name for name in names if rng.random() < 0.6]  # noqa: E731
    nodes = [
        chance(rng, "A", ["A[t-1]", *some("B[t-1]", "K")]),
        chance(rng, "B", some("A", "B[t-1]")),
        chance(rng, "C", ["B", *some("A", "A[t-1]", "K")]),
    ]
    outside = [
        bn.Chance("K", table=0.3),
        bn.Chance("Hint", parents=["K"], table=brute.random_table(rng, [2, 2], 0)),
        bn.Chance("After", parents=["A[2]"], table=brute.random_table(rng, [2, 2], 0)),
    ]
    net, by_hand = both_ways(nodes, 4, outside)
    evidence = brute.possible_evidence(rng, by_hand, share=0.3, set_belief=False)
    found = bn.beliefs(net, evidence)
    for name in by_hand:
        assert list(found[name].values()) == pytest.approx(brute.belief(by_hand, name, evidence))
    for name, t in itertools.product("AC", range(4)):
        known = {
            node: seen for node, seen in evidence.items() if node != "After" and ("[" not in node or int(node[-2]) <= t)
        }
        assert list(found.filtered[f"{name}[{t}]"].values()) == pytest.approx(
            brute.belief(by_hand, f"{name}[{t}]", known)
        )
    do = {"B[1]": "yes"}
    assert bn.beliefs(net, do=do)["C[3]"] == pytest.approx(bn.beliefs(by_hand, do=do)["C[3]"])


@pytest.mark.parametrize("seed", range(6))
def test_a_cohort_matches_the_network_unrolled_by_hand(seed):
    rng = np.random.default_rng(seed)
    nodes = [
        chance(rng, "A", ["Plan", "A[t-1]", "B[t-1]"]),
        chance(rng, "B", ["A", "K"]),
        (bn.Utility, "U", ["B", "A[t-1]"], rng.normal(size=(2, 2)), rng.normal(size=2), {}),
        (bn.Utility, "V", ["Plan", "A"], rng.normal(size=(2, 2)), None, {}),
    ]
    net, by_hand = both_ways(nodes, 3, [bn.Chance("K", table=0.4), bn.Decision("Plan")], discount=0.1)

    def worth(evidence):
        joint = brute.weighted_joint(by_hand, evidence)
        return (joint * brute.total_utility(by_hand)).sum() / joint.sum()

    advice = bn.decide(net)
    assert advice.options == pytest.approx({option: worth({"Plan": option}) for option in ("yes", "no")})
    assert {option: sum(own.values()) for option, own in advice.totals.items()} == pytest.approx(advice.options)
    outcomes = np.array(list(bn.decide(by_hand).outcomes.items()))
    assert np.array(list(advice.outcomes.items())) == pytest.approx(outcomes)
    informed = sum(p * max(worth({"K": k, "Plan": o}) for o in ("yes", "no")) for k, p in (("yes", 0.4), ("no", 0.6)))
    assert bn.value_of_information(net)["K"].value == pytest.approx(informed - advice.expected_utility, abs=1e-12)


def following_by_situation(policy, tree):
    """Return the worth of a compact policy, by enumeration."""

    def follow(number, history, paid):
        total = 0.0
        for line in policy.situations[number]:
            chance, known, cost = 1.0, dict(history), paid
            for node, state in line.seen:
                chance *= brute.belief(tree.net, node, known)[tree.net[node].states.index(state)] if chance else 0
                known[node], cost = state, cost + tree.net.costs.get(node, 0)
            known |= dict(line.choose)
            if chance:
                total += chance * (follow(line.then, known, cost) if line.then else tree.ending(known, cost))
        return total

    return follow(1, {}, 0.0)


@pytest.mark.parametrize("seed", range(6))
def test_a_long_strategy_matches_a_full_tree(seed, monkeypatch):
    monkeypatch.setattr(offer, "MOST_DECISIONS_BY_BELIEF", 1)
    rng, is_free = np.random.default_rng(seed), seed % 3 == 0
    stakes = rng.normal(size=(2, 2)) + 4 * np.eye(2)
    nodes = [
        chance(rng, "H", ["D[t-1]", "H[t-1]"]),
        chance(rng, "T", ["H"], zeros=0.4, **({} if is_free else {"cost": 0.05})),
        (bn.Decision, "D", ["T"] if is_free else [], None, None, {}),
        (bn.Utility, "U", ["D", "H"], stakes, None, {}),
    ]
    net, by_hand = both_ways(nodes, 3, discount=0.2)
    offers = {f"D[{t}]": [] if is_free else [f"T[{t}]"] for t in range(3)}
    tree = FullTree(by_hand, offers, lambda *_: True, lambda test, _: by_hand.costs[test])
    advice = bn.decide(net)
    assert advice.expected_utility == pytest.approx(tree.best(schedule={}))
    assert following_by_situation(advice.policy, tree) == pytest.approx(advice.expected_utility)
    if not is_free:
        plan, best = bn.plan_tests(net), pytest.approx(tree.best())
        assert (plan.is_long, advice.expected_utility + plan.net) == (True, best)
        assert (tree.following(plan.start), following_by_situation(plan.policy, tree)) == (best, best)


def test_the_tiger():
    published = [-1, -2, 2.72, 2.42125, 3.60915]
    assert [bn.decide(tiger(steps)).expected_utility for steps in range(1, 6)] == pytest.approx(published)
    advice = bn.decide(tiger(50))
    assert (advice.expected_utility, advice.optimal, advice.best) == (pytest.approx(52.88805332), True, "listen")
    assert bn.decide(tiger(20, 0.95)).expected_utility == pytest.approx(11.87956873)
    assert "15% to 85% choose listen" in " ".join(repr(advice).split())  # one growl either way
    assert json.dumps(pickle.loads(pickle.dumps(advice)).to_dict())


def test_rules_by_belief_give_the_same_strategy():
    """Follow the bridge's rules year by year, with the belief kept by Bayes' rule, and add up what they cost."""
    net = bn.load("bridge")
    plan, moves, sign = bn.plan_tests(net), net.table("Girder[1]"), net.table("Inspection[0]")
    assert (plan.exact, plan.policy.belief) == (True, ("Girder", "sound"))

    def follow(t, joint):
        if t == 20 or not joint.any():
            return 0.0
        belief = joint[0] / joint.sum()
        (rule,) = (r for r in plan.policy.rules if r.first <= t <= r.last and r.low - 1e-9 <= belief <= r.high + 1e-9)
        total = 0.0
        for line in rule.lines:
            part = joint * sign[:, ["clear", "flaw"].index(line.seen[0][1])] if line.seen else joint
            option = ["none", "repair"].index(line.choose[0][1])
            now = part @ (net.table("Repairs[0]")[option] + net.table("Closures[0]") - 4 * len(line.seen))
            total += now / 1.03**t + follow(t + 1, part @ moves[option])
        return total

    assert follow(0, np.array([0.9, 0.1, 0])) == pytest.approx(bn.decide(net).expected_utility + plan.net)


def test_no_rule_runs_a_test_at_a_step_that_forbids_it():
    net = bn.load("bridge")
    net = net.replace(replace(net.slices, steps=14), replace(net.slices["Inspection"], only_if="mod(t, 2) == 0"))
    policy = bn.plan_tests(net).policy
    tested = {t for rule in policy.rules if rule.lines[0].seen for t in range(rule.first, rule.last + 1)}
    assert tested == {t for t in range(0, 14, 2) if (f"Inspection[{t}]", None) in policy.chances} != set()


def test_many_rules_are_all_shown_and_say_to_buy_a_second_test():
    lines = (
        bn.PolicyLine((("A", "pos"), ("B", "pos")), (("D", "fix"),)),
        bn.PolicyLine((("A", "pos"), ("B", "neg")), (("D", "wait"),)),
        bn.PolicyLine((("A", "neg"),), (("D", "wait"),)),
    )
    rules = tuple(bn.BeliefRule(t, t, 0, 1, lines) for t in range(40))
    policy = bn.CompactPolicy(dict.fromkeys(range(1, 41), lines), {}, ("H", "ok"), rules, {}, 0)
    said = "test A: • if pos, test B (if pos, choose fix; if neg, choose wait) • if neg, choose wait"
    text = " ".join(str(policy).split())
    assert (text.count(said), "not thresholds" in text) == (40, True)


def test_the_situations_that_come_first_are_shown_however_unlikely():
    lines = {n: (bn.PolicyLine(((f"A[{n}]", "pos"),), ((f"D[{n}]", "fix"),), n + 1),) for n in range(1, 31)}
    lines[31] = (bn.PolicyLine((("A[31]", "pos"),), (("D[31]", "fix"),)),)
    text = str(bn.CompactPolicy(lines, {n: n / 31 for n in lines}, None, (), {}, 0))
    assert ("A[2] = pos" in text, "A[30] = pos" in text, "11 later situations" in text) == (True, False, True)


def test_values_of_information_over_steps_are_present_values_and_are_refused_at_once_if_too_many():
    net = bn.load("bridge")
    short = net.replace(replace(net.slices, steps=2))
    assert "present values, discounted by 3% a step" in str(bn.value_of_information(short))
    with pytest.raises(bn.TooLargeError, match="131,072 histories"):
        bn.value_of_information(net.replace(replace(net.slices, steps=18)))


def test_planning_again_after_many_steps():
    """The net gain is from a dynamic programme over the beliefs that can arise."""
    net, so_far = bn.load("bridge"), {"Work": ["none"] * 12, "Inspection[12]": "flaw"}
    plan = bn.plan_tests(net, so_far)
    assert (plan.net, plan.left_out) == (pytest.approx(11.390652), {})
    late = {f"Work[{t}]": "none" for t in range(18)} | {"Inspection[3]": "flaw"}
    assert bn.decide(net, late).options == pytest.approx(bn.decide(net.unrolled, late).options)


def test_a_tornado_and_a_sweep_say_that_they_buy_no_test():
    net = pigs(3, cost=1)
    members = bn.Parameter("k", 4, range=(2, 8)), bn.Parameter("dose", 100, range=(50, 150))
    net = net.replace(*members, replace(net.slices["Test"], cost="k"), bn.Utility("Cost", ["Treat"], ["-dose", 0]))
    found = bn.tornado(net)
    assert ([bar.parameter for bar in found.bars], found.only_for_tests) == (["dose"], ("k",))
    for each in (found, bn.sweep(net, "dose", points=2)):
        assert "buying no test, though Test can be bought" in " ".join(str(each).split())
    with pytest.raises(bn.QuestionError, match="k bears only on tests"):
        bn.sweep(net, "k")


def test_pigs_over_many_months():
    def worth(net):
        return bn.decide(net).expected_utility + bn.plan_tests(net).net

    assert (worth(pigs(4, 1)), worth(pigs(8, 2))) == pytest.approx((727.226, 663.9308819))
    assert bn.decide(pigs(8)).expected_utility == pytest.approx(668.9091995)
    assert bn.plan_tests(pigs(24, 2)).exact
    assert bn.plan_tests(pigs(8, 2), costs={"Test": 0}).net == pytest.approx(668.9091995 - 662.000308)
    with pytest.raises(bn.TooLargeError, match="a policy for every history"):
        bn.value_of_information(pigs(24, 2))


def test_a_strategy_that_is_cut_short_has_a_true_bound(monkeypatch):
    monkeypatch.setattr(value_vectors, "FEWEST_VECTORS", 3)
    monkeypatch.setattr(value_vectors, "MOST_VECTORS", 3)
    advice = bn.decide(tiger(20))
    assert not advice.optimal
    assert advice.expected_utility < 20.39082625 < advice.upper_bound
    assert "No strategy can pass" in repr(advice)


def test_the_hiv_cohort():
    advice = bn.decide(hiv_cohort())
    assert advice.totals["mono"] == pytest.approx({"Years": 7.991206646, "Cost": -44663.45356})
    assert advice.totals["combination"] == pytest.approx({"Years": 8.937388892, "Cost": -50602.55934})
    assert advice.cost_per_effect("Cost", "Years")["combination"].ratio == pytest.approx(6276.915262)
    shares = bn.beliefs(hiv_cohort(), {"Therapy": "mono"})["State[10]"]
    assert list(shares.values()) == pytest.approx([0.03820165389, 0.04862021266, 0.2340164266, 0.6791617068])


def test_sick_sicker():
    found = bn.decide(sick_sicker(uncertain=False)).cost_per_effect("Cost", "QALYs", price="wtp")
    assert [(each.option, each.status[0]) for each in found.options] == [
        ("none", "e"),
        ("B", "e"),
        ("A", "d"),
        ("AB", "e"),
    ]
    assert (found["B"].ratio, found["AB"].ratio, found["A"].effect) == pytest.approx(
        (72987.63607, 125763.7858, 21.49866281)
    )
    net, evpi = sick_sicker(uncertain=True), 10159.72
    ranking = bn.value_of_information(net, candidates=["cA", "uS"], draws=8192)
    values = ranking["cA"].value, ranking["uS"].value, ranking.parameters_evpi.value
    assert values == pytest.approx((5465.476, 7406.264, evpi), abs=evpi / 100)


def test_an_effect_in_money_needs_its_price():
    advice = bn.decide(hiv_cohort().at(wtp=20))
    with pytest.raises(bn.QuestionError, match="Years is multiplied by wtp, so"):
        advice.cost_per_effect("Cost", "Years")
    effects = [advice.cost_per_effect("Cost", "Years", price=price)["mono"].effect for price in ("wtp", 1)]
    assert effects == pytest.approx([7.991206646, 20 * 7.991206646])
    with pytest.raises(bn.QuestionError, match="Cost is not a multiple of wtp"):
        advice.cost_per_effect("Years", "Cost", price="wtp")


def test_the_price_of_an_effect_that_is_a_quantity():
    years = bn.Quantity("Years", "normal(2, 1) if D == 'yes' else normal(1, 1)")
    utilities = bn.Utility("Health", formula="wtp * Years"), bn.Utility("Cost", ["D"], [-5, 0])
    advice = bn.decide(bn.Network([bn.Decision("D"), years, *utilities], parameters={"wtp": 20}))
    assert advice.cost_per_effect("Cost", "Health", price="wtp")["yes"].ratio == pytest.approx(5, rel=0.01)
    with pytest.raises(bn.QuestionError, match="Health is multiplied by wtp"):
        advice.cost_per_effect("Cost", "Health")


def test_a_mix_of_two_options_can_dominate_a_third():
    costs, effects = bn.Utility("C", ["D"], [0, -8, -10]), bn.Utility("E", ["D"], [0, 1, 2])
    found = bn.decide(bn.Network([bn.Decision("D", ["x", "y", "z"]), costs, effects])).cost_per_effect("C", "E")
    assert (found["y"].status, found["z"].against, found["z"].ratio) == ("extendedly dominated", "x", 5)


def test_a_shared_number_is_varied_at_every_step_at_once():
    """With no evidence, P(rain at 2) is 0.5 (p + q) p + (1 - 0.5 (p + q)) q, where q is 0.3."""
    curve = bn.sensitivity(umbrella(3), "Rain[2]", "yes").curve("Rain", "yes", {"Rain[t-1]": "yes"})
    wet = 0.5 * (curve.high + 0.3)
    assert (curve.high, curve.at_high) == pytest.approx((1.4 / 1.7, wet * curve.high + (1 - wet) * 0.3))
    with pytest.raises(bn.QuestionError, match="each step's copy"):
        bn.smallest_change(umbrella(3), "Rain[2]", "yes", to=0.6)


def test_a_cohorts_advice_turns_on_a_shared_number():
    """A machine that lasts each step with chance p earns 1 + p + p², where selling it earns 2."""
    works = bn.Chance("Works", parents=["Works[t-1]"], table={"yes": 0.8, "no": 0}, first=1)
    slices = bn.TimeSlices(3, [works, bn.Utility("Earns", ["Sell", "Works"], [[0, 0], [1, 0]])])
    found = bn.sensitivity(bn.Network([bn.Decision("Sell"), bn.Utility("Price", ["Sell"], [2, 0]), slices]))
    (change,) = (each for each in found.changes if each.parameter.node == "Works")
    assert (change.to, change.then.option) == (pytest.approx((5**0.5 - 1) / 2, abs=1e-5), "yes")


def test_only_utilities_repeat():
    slices = bn.TimeSlices(3, [bn.Utility("Rent", ["Let"], [8, 0])], discount=1)
    net = bn.Network([bn.Decision("Buy"), bn.Chance("Let", table=0.5), slices])
    assert (bn.beliefs(net)["Let"]["yes"], bn.decide(net).expected_utility) == pytest.approx((0.5, 7))
