import json
import re
import shlex
import subprocess
import sys

import pytest
from typer.main import get_command

import beliefnet as bn
from beliefnet.cli import application


def data(run, command):
    code, output, errors = run(*shlex.split(command), "--json")
    assert (code, errors) == (0, "")
    return json.loads(output, parse_constant=pytest.fail)


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("sprinkler Sprinkler=yes -e WetGrass=yes -e Rain=yes", "10% → 33.1% → 10.8%"),
        ("faculty Smart=yes --scenario 'a politically skilled professor'", "10% → 52.6% → 10%"),
    ],
)
def test_explain(run, command, path, engine):
    code, output, _ = run("explain", *shlex.split(command), "--engine", engine)
    assert code == 0
    assert path in output
    assert "explains away" in output


@pytest.mark.parametrize(
    ("finding", "expected"),
    [("oil = WET", 1), ("Oil!=dry", 0.6), ("Oil!=dry,soaking", 1), ("Oil~1:1:2", 0.25), ("Oil:=20%,70%,10%", 0.7)],
)
def test_each_kind_of_evidence(run, finding, expected):
    assert data(run, f"query oil_wildcatter -e '{finding}'")["beliefs"]["Oil"]["wet"] == pytest.approx(expected)


def test_a_state_may_hold_an_equals_sign(run):
    assert data(run, "query child CO2Report -e 'CO2Report=>=7.5'")["beliefs"] == {"CO2Report": {"<7.5": 0, ">=7.5": 1}}


def test_a_yes_or_no_node_named_alone_is_one_fault(run):
    assert [fault["states"] for fault in data(run, "diagnose asia -f lung")["faults"]] == [["yes"]]


def test_the_other_verbs(run, engine):
    assert data(run, f"decide oil_wildcatter -e Seismic=diffuse --engine {engine}")["best"] == "no"
    assert data(run, f"voi oil_wildcatter -c Seismic --cost Seismic=12 --engine {engine}")["candidates"][0][
        "net"
    ] == pytest.approx(0.5)
    assert data(run, f"query sprinkler Rain Sprinkler --joint --engine {engine}")["joint"][0][
        "belief"
    ] == pytest.approx(0.02)
    assert data(run, f"query sprinkler --do WetGrass=yes --engine {engine}")["beliefs"]["Rain"]["yes"] == pytest.approx(
        0.2
    )
    assert data(run, f"likeliest sprinkler -e WetGrass=yes --engine {engine}")["states"] == {
        "Rain": "yes",
        "Sprinkler": "no",
    }
    assert data(run, "sample faculty -n 1 -e Faculty=no") == [{"Smart": "no", "Political": "no", "Faculty": "no"}]
    assert data(run, "check asia")["arcs"] == 8
    assert len(data(run, "examples")) == 20


@pytest.mark.parametrize(
    ("name", "target"), [("alarm", "HYPOVOLEMIA"), ("hepar2", "Cirrhosis"), ("pathfinder", "Fault")]
)
def test_voi_ranks_every_candidate_of_a_real_network(run, name, target):
    candidates = data(run, f"voi {name} --target {target}")["candidates"]
    net = bn.load(name)
    assert {candidate["name"] for candidate in candidates} == set(net) - {target}
    top = candidates[0]
    assert bn.value_of_information(
        net, target=target, candidates=[top["name"]], engine="pgmpy"
    ).best.bits == pytest.approx(top["bits"])


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("query sprinkle", "Did you mean 'sprinkler'"),
        ("query sprinkler -e Rian=yes", "Did you mean 'Rain'"),
        ("query sprinkler -e Rain", "lacks an equals sign"),
        ("query sprinkler -e Rain=yes -e rain=no", "two findings on Rain"),
        ("query asia -e xray=no -e tub=yes -e either=no", "tub = yes and either = no cannot both be true"),
        ("query asia -e xray=no -e tub=yes -e either=no --engine pgmpy --json", "tub = yes and either = no"),
        ("query munin1 --memory-limit 0.000001", "limit is 1 kB"),
        ("decide asia", "no utility node"),
        ("voi asia", "name a target"),
        ("draw asia -o missing/asia.svg", "cannot be written"),
        ("app missing.toml", "No such file"),
    ],
)
def test_bad_input_gets_one_message(run, command, message):
    code, output, errors = run(*command.split())
    assert (code, output, errors.count("\n")) == (1, "", 1)
    assert message in errors


@pytest.mark.parametrize("name", sorted(get_command(application()).commands.keys() - {"app", "elicit"}))
def test_the_examples_in_help_run(run, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if name == "draws":  # the one verb whose file no other verb can write
        rows = (f"{k % 7},{k % 5},0,{k % 7 - k % 5}\n" for k in range(140))
        (tmp_path / "sim.csv").write_text("Pc,LOR,NB_old,NB_new\n" + "".join(rows))
    help_text = run(name, "--help")[1]
    assert f"  beliefnet {name}" in help_text
    for line in help_text.partition("Examples:")[2].strip().splitlines():
        code, output, errors = run(*shlex.split(line)[1:])
        assert (code, errors) == (0, "")
        assert output or list(tmp_path.iterdir())


def test_heavy_libraries_load_only_when_needed():
    script = (
        "import sys, beliefnet.cli\n"
        "try: beliefnet.cli.main(['voi', 'oil_wildcatter'])\n"
        "finally: assert not {'pgmpy', 'pandas', 'scipy', 'streamlit', 'networkx'} & set(sys.modules)"
        " and not any(name.endswith('.value_vectors') for name in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=False).returncode == 0


def test_a_cost_on_the_command_line_leaves_the_other_tests_in(run):
    usual, same_again = (
        run("best-tests", "asia_treatment", "-e", "asia=yes", "-e", "dysp=yes", *more)[1]
        for more in ([], ["--cost", "ct=4"])
    )
    assert "Run smoke, xray and sputum" in usual == same_again


def test_an_output_never_destroys_a_network_or_a_table(run, tmp_path):
    (mine := tmp_path / "mine.toml").write_text("# by hand\n[chance.Rain]\ntable = 0.2\n")
    assert "saved as .html" in run("report", mine, "-o", mine)[2]
    assert "mine.toml.bak" in run("convert", "asia", mine)[2]
    assert not run("convert", "asia", mine)[2]
    assert (tmp_path / "mine.toml.bak").read_text().startswith("# by hand")


def test_fitting_reads_labels_skips_totals_and_says_what_it_did(run, tmp_path):
    rows = "Who,Politically skilled,Height\na,TRUE,1\nb,unknown,2\nc,true,3\nd,yes,3\nTotal: 4,3,9\n"
    (tmp_path / "staff.csv").write_text(rows)
    _, output, errors = run("fit", "faculty", tmp_path / "staff.csv", "-o", tmp_path / "new.toml")
    assert bn.load(tmp_path / "new.toml").table("Political")[0] == pytest.approx((3 + 50 * 0.1) / (3 + 50), abs=1e-5)
    assert "Columns that name no node: Who and Height." in output
    assert "Row 6 was skipped" in errors


def test_help_lists_every_verb_once_with_the_main_job_first(run):
    listed = re.findall(r"^  ([a-z][a-z-]+)  ", run("--help")[1], re.MULTILINE)
    assert listed[:5] == ["explain", "query", "diagnose", "voi", "decide"]
    assert sorted(listed) == sorted(get_command(application()).commands)


def test_the_verbs_point_to_better_advice(run):
    def said(*words):
        return " ".join(run(*words)[1].split())

    assert "a net gain of 2.5, starting with Seismic. See `beliefnet plan`." in said("decide", "oil_wildcatter")
    assert "a net gain of 5.4333" in said("voi", "asia_treatment", "-e", "asia=yes", "-e", "dysp=yes")
    assert "beliefnet plan" not in said("voi", "oil_wildcatter") + said(
        "decide", "oil_wildcatter", "-e", "Seismic=open"
    )
    assert "beliefnet decide" in said("plan", "oil_wildcatter", "--cost", "Seismic=13")
