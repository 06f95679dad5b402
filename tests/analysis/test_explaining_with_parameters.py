"""Ledgers, diagnoses, likeliest states and comparisons, where tables share an uncertain parameter."""

import pytest
from scipy import stats

import beliefnet as bn

MOMENT = stats.beta(0.5, 4.5).moment
SEEN = {"S0": "yes", "S1": "yes", "S2": "yes"}


def signs(count):
    """Each sign has a chance of 50% if the thing is bad, and otherwise of p."""
    members = [bn.Chance(f"S{i}", parents=["Bad"], table={"yes": 0.5, "no": "p"}) for i in range(count)]
    return bn.Network([bn.Parameter("p", "beta(0.5, 4.5)"), bn.Chance("Bad", table=0.05, faults=["yes"]), *members])


def bad_after(count):
    return 0.05 * 0.5**count / (0.05 * 0.5**count + 0.95 * MOMENT(count))


def test_each_gives_the_averaged_belief(engine):
    net = signs(3)
    found = [
        bn.explain(net, "Bad", "yes", SEEN, engine=engine).posterior,
        bn.diagnose(net, SEEN, engine=engine).faults[0].belief,
        1 - bn.most_probable(net, SEEN, engine=engine).probability,
        bn.compare_views(net, net.base_case, SEEN, engine=engine).beliefs["Bad"]["yes"][0],
    ]
    assert found == pytest.approx([bn.beliefs(net, SEEN)["Bad"]["yes"]] * 4)
    assert found[0] == pytest.approx(bad_after(3), abs=1e-3)


def test_findings_overlap_through_the_parameter():
    net = signs(3).replace(bn.Chance("Other", table="p"))
    for _ in range(2):  # before and after a circuit is compiled
        ledger = bn.explain(net, "Bad", "yes", SEEN)
        assert [step.belief for step in ledger.steps] == pytest.approx([bad_after(n) for n in (1, 2, 3)], abs=1e-3)
        assert (ledger.steps[1].effect, ledger.steps[1].path) == ("overlaps", ("S1", "Bad"))
    assert "repeats S0 = yes, as they bear on the same uncertain parameter (p)." in ledger.steps[1].sentence
    assert "S0 = yes, S1 = yes and S2 = yes count most for it" in ledger.summary
    other = bn.explain(net, "Bad", "yes", {"S0": "yes", "Other": "yes"})
    assert (other.steps[1].path_text, other.steps[1].rival) == ("Other ← p → S0 ← Bad", None)
    assert "draw" not in str(other.to_dict())


def test_a_parameter_is_not_blamed_for_what_an_unseen_node_does():
    unseen = bn.Chance("Unseen", parents=["Bad"], table={"yes": 0.9, "no": 0.1})
    members = [bn.Chance(name, parents=["Unseen"], table={"yes": "0.9 + p / 100", "no": 0.1}) for name in ("S0", "S1")]
    step = bn.explain(signs(0).replace(unseen, *members), "Bad", "yes", {"S0": "yes", "S1": "yes"}).steps[1]
    assert "the same unseen thing (Unseen)" in step.sentence


def test_the_likeliest_states_of_many_tied_nodes_are_found_or_refused_by_name(monkeypatch):
    net = signs(20)
    found = bn.most_probable(net, {"S0": bn.Likelihood("1:2")})
    assert set(found.states.values()) == {"no"}
    assert found.probability == pytest.approx(0.95 * stats.beta(4.5, 0.5).moment(20) / (1 - 0.12 / 2), abs=1e-3)
    monkeypatch.setattr("beliefnet.analysis.posteriors.most_probable.MOST_PASSES", 3)
    with pytest.raises(bn.TooLargeError, match="Uncertainty about p ties 21 nodes together"):
        bn.most_probable(net)


def test_a_comparison_values_tests_under_each_persons_parameters():
    net = signs(3).replace(bn.Decision("Fix"), bn.Utility("Gain", ["Fix", "Bad"], [[50, -50], [0, 0]]))
    found = bn.compare_views(net, net.base_case, SEEN)
    assert found.regret[0] == pytest.approx(50 - 100 * bad_after(3), abs=0.05)
    assert found.tests["Bad"].regret == (0, 0)
    assert found.tests["Bad"].enlightened_price[1] == pytest.approx(50 * (1 - bad_after(3)), abs=0.05)

    tied = net.replace(bn.Utility("Gain", formula="(Fix == 'yes') * (100 * (Bad == 'yes') - 200 * p)"))
    found = bn.compare_views(tied, tied.at(p="beta(2, 6)"), SEEN)
    bad = 0.05 / 8 / (0.05 / 8 + 0.95 * stats.beta(2, 6).moment(3))  # neither fixes it, unless they see that it is bad
    assert found.tests["Bad"].enlightened_price == pytest.approx((50 * bad, 80 * bad_after(3)), abs=0.05)
