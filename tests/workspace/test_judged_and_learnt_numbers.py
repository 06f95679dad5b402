from dataclasses import replace

import pandas as pd
import pytest

import beliefnet as bn
from beliefnet import judgement as j
from beliefnet.formats.files import load_bytes, to_bytes
from beliefnet.judgement.cpt_rows import named_matches, read_cuts
from beliefnet.judgement.typed_judgements import read_experts
from beliefnet.workspace import analyses, cached_advice, case_uploads, judged_numbers, learnt_numbers
from beliefnet.workspace.change_descriptions import describe
from beliefnet.workspace.scenario_comparison import leading_nodes
from beliefnet.workspace.work import Work

OIL, SPRINKLER = bn.load("oil_wildcatter"), bn.load("sprinkler")
GUSHER = j.dirichlet_from_mean({"gusher": 0.1, "some oil": 0.3, "no oil": 0.6}, 20)


def test_named_states_are_never_placed_on_a_guess():
    with pytest.raises(bn.JudgementError, match="do not match the states dry, wet and soaking"):
        j.with_row(OIL, "Oil", GUSHER)
    with pytest.raises(bn.JudgementError, match="only partly match"):
        j.with_row(OIL, "Oil", j.pool([{"gusher": 0.1, "wet": 0.3, "no oil": 0.6}]))
    with pytest.raises(bn.JudgementError, match=r"Two of .* go to dry"):
        j.with_row(OIL, "Oil", GUSHER, matching={"gusher": "dry", "some oil": "wet", "no oil": "dry"})
    matched = j.with_row(OIL, "Oil", GUSHER, matching={"no oil": "dry", "gusher": "soaking", "some oil": "wet"})
    assert matched.table("Oil") == pytest.approx([0.6, 0.3, 0.1])


def test_numbered_states_intervals_and_new_names_go_in_order():
    assert j.with_row(OIL, "Oil", j.pool(["1:3:6"])).table("Oil") == pytest.approx([0.1, 0.3, 0.6])
    assert j.with_row(OIL, "Oil", j.normal(0, 1), cuts=[0, 9]).table("Oil") == pytest.approx([0.5, 0.5, 0])
    assert j.as_node("Oil", GUSHER, states=["a", "b", "c"]).table == pytest.approx([0.1, 0.3, 0.6])


def test_a_preview_says_that_a_rule_is_replaced():
    net = bn.Network([bn.Chance("A", table=0.5), bn.Chance("B", parents=["A"], table=bn.NoisyOr({"A": 0.8}))])
    row, matching = {"yes": 0.3, "no": 0.7}, {"yes": "no", "no": "yes"}
    table, note = judged_numbers.preview_row(Work.on(net).draft, "B", {"A": "yes"}, row, matching)
    assert table.rows == [["yes", "no", "80%", "70%"], ["no", "yes", "20%", "30%"]]
    assert "follows a rule, which this replaces" in note


@pytest.mark.parametrize("typed", ["30,50", "100,200,300", "1,5, 2"])
def test_a_comma_that_could_be_either_is_refused_in_cuts(typed):
    with pytest.raises(bn.JudgementError, match="semicolons"):
        read_cuts(typed)


def test_experts_have_names():
    pooled = j.pool(read_experts(["Dr Lee (Oslo): 1:3", "Bo\t75%"]))
    assert (list(pooled.experts), pooled["yes"]) == (["Dr Lee (Oslo)", "Bo"], 0.5)
    with pytest.raises(bn.BeliefNetError, match="already"):
        read_experts(["Bo: 1%", "bo: 2%"])
    with pytest.raises(bn.JudgementError, match=r"each of Al, Bo and Cy, not 2 and 1\."):
        j.pool(read_experts(["Al: 1%", "Bo: 2%", "Cy: 3%"]), ["2", "1"])


def test_a_marker_where_low_is_bad_mirrors_its_negative():
    marker, outcome = pd.Series([1, 2, 2, 3, 4, 5, 6]), [1, 1, 1, 0, 1, 0, 0]
    low, high = j.best_threshold(marker, outcome), j.best_threshold(-marker, outcome)
    assert (low.direction, high.direction, low.cuts) == ("below", "above", tuple(-cut for cut in high.cuts))
    assert (low.score, low.held_out_score, low.auc) == (high.score, high.held_out_score, high.auc)
    assert low.node(SPRINKLER, "Test", ("Rain", "yes")).note == f"Positive below {low.cut:g}."
    with pytest.raises(bn.JudgementError, match="every case the same result"):
        j.best_threshold(marker, outcome, direction="above").node(SPRINKLER, "Test", ("Rain", "yes"))


def learn(network, cases, name=None, **options):
    return learnt_numbers.learn(Work.on(network).draft, cases, name or f"{len(cases)}.csv", **options)[0]


def test_cases_count_once_whatever_else_their_file_holds():
    cases = pd.DataFrame({"Rain": ["yes", "yes", "no"]})
    net = learn(SPRINKLER, cases, "a.csv")
    with pytest.raises(bn.QuestionError, match="twice"):
        learn(net, cases.assign(id=[1, 2, 3]))
    with pytest.raises(bn.QuestionError, match="twice"):
        learn(net, pd.DataFrame({"rain": ["no", "yes"], "n": [1, 2]}), counts="n")
    with pytest.warns(bn.BeliefNetWarning, match=r"named a\.csv.* will count twice"):
        learn(net, cases[1:], "a.csv")


def test_an_identifier_is_the_last_choice_of_marker():
    headings = ["id", "Patient ID", "caseId", "lipid", "ill"]
    assert case_uploads.identifiers_last(headings) == ["lipid", "ill", "id", "Patient ID", "caseId"]


def test_the_states_that_match_by_name_are_known_though_others_do_not():
    assert named_matches(["soaking", "Wet", "none"], OIL["Oil"].states) == {"soaking": "soaking", "Wet": "wet"}


def test_a_comparison_leads_with_faults_and_then_what_differs_most():
    net = bn.load("asia")
    net = net.replace(replace(net["tub"], faults=["yes"]))
    found = bn.compare_scenarios(net, {"none": {}, "smoker": {"smoke": "yes"}})
    assert list(leading_nodes(net, found, ["smoke"], 3).outlooks["none"].beliefs) == ["tub", "bronc", "dysp"]


def test_cases_count_once_even_after_other_cases_a_download_and_a_shuffle():
    first = pd.DataFrame({"Rain": ["yes", "no"], "Sprinkler": [None, "no"]})
    second = pd.DataFrame({"Rain": ["yes"]})
    net = load_bytes(to_bytes(learn(learn(SPRINKLER, first), second), "a.toml"), "a.toml")
    with pytest.raises(bn.QuestionError, match="already in the numbers of Rain and Sprinkler"):
        learn(net, first.iloc[::-1, ::-1].fillna(""))
    assert learn(learn(net, first, from_scratch=True), second)["Rain"].sample_size == 4
    assert learn(learn(SPRINKLER, first, nodes=["Rain"]), first, nodes=["Sprinkler"])["Rain"].sample_size == 52
    assert str(describe(Work.on(SPRINKLER), Work.on(net))) == "learning the numbers of Rain and Sprinkler"


def test_a_table_that_names_no_node_can_be_matched(tmp_path):
    (path := tmp_path / "a.csv").write_text("lawn,sky\nyes,\n")
    cases = case_uploads.read_any_cases(path, SPRINKLER)
    case_uploads.check_has_evidence(SPRINKLER, case_uploads.with_matches(cases, {0: "WetGrass"}), ["Rain"])
    with pytest.raises(bn.EvidenceError, match="prior"):
        case_uploads.check_has_evidence(SPRINKLER, case_uploads.with_matches(cases, {1: "WetGrass"}), [])
    with pytest.raises(bn.EvidenceError, match="Two columns"):
        case_uploads.with_matches(cases, {0: "Rain", 1: "Rain"})


@pytest.mark.parametrize(
    ("method", "function"),
    {
        "best_set": "best_tests",
        "plan": "plan_tests",
        "thresholds": "thresholds",
        "tornado": "sensitivity",
        "report": "report",
    }.items(),
)
def test_the_slower_analyses_use_the_chosen_engine(monkeypatch, method, function):
    monkeypatch.setattr(analyses, function, lambda *_, engine, **__: engine)
    work = Work.on(OIL, {"Drill": "yes"}).with_inference(engine="pgmpy").with_settings(budget="20")
    assert getattr(analyses.Analyses(work), method)() == "pgmpy"


def test_the_advice_uses_the_chosen_engine(monkeypatch):
    monkeypatch.setattr(cached_advice, "Recommendation", lambda *_, engine, **__: engine)
    assert cached_advice.CachedAdvice(Work.on(OIL).with_inference(engine="pgmpy")).recommendation == "pgmpy"


def test_the_command_line_finds_the_direction_and_refuses_foreign_states_before_asking(run, tmp_path):
    (path := tmp_path / "m.csv").write_text("m,ill\n1,yes\n,no\n2,yes\n3,no\n")
    _, out, err = run("cutoff", str(path), "--marker", "m", "--outcome", "ill")
    assert "Act when the marker is below 3." in out
    assert "Row 3 was left out" in err
    into = "--network", "oil_wildcatter", "--node", "Oil", "-o", str(tmp_path / "x.toml")
    assert "do not match" in run("elicit", "mean", "--state", "a", "--state", "b", "--state", "c", *into)[2]


def test_a_question_in_a_refusal_takes_no_full_stop():
    with pytest.raises(bn.FileError, match=r"Is it cut short\?$"):
        load_bytes(b'net { }\nnode A { states = ("a" "b");', "a.net")


def test_cases_that_the_command_has_learnt_are_known_again(run, tmp_path):
    (cases := tmp_path / "lawns.csv").write_text("Rain;Depth;Remark\nyes;1,5;a\nno;;b\nno;0,5;c\n")
    run("fit", "Rain -> Depth", cases, "-o", fitted := tmp_path / "lawn.toml")
    network = bn.load(fitted)
    with pytest.raises(bn.QuestionError, match="already in the numbers of Rain and Depth"):
        learn(network, bn.read_cases(cases, network)[::-1])
    assert "now count twice" in run("fit", fitted, cases, "-o", tmp_path / "again.toml")[2]
