"""Runs the examples in the README and docs: Python sessions, terminal sessions, and the files that they use."""

import doctest
import re
import runpy
import shlex
from pathlib import Path

import pytest

import beliefnet as bn
from beliefnet import judgement, workshop

ROOT = Path(__file__).parents[1]
FLAGS = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_examples(page, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {}
    for link in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / link).exists()
    for language, filename, block in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        if filename:
            Path(filename).write_text(block, encoding="utf-8")
        elif language == "pycon":
            session, report = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0), []
            doctest.DocTestRunner(optionflags=FLAGS).run(session, out=report.append, clear_globs=False)
            assert not report, "".join(report)
            names = session.globs
        elif language == "console":
            for command, expected in re.findall(r"^\$ beliefnet (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
                code, output, errors = run(*shlex.split(command))
                assert bool(code) == expected.startswith("Error"), errors
                assert doctest.OutputChecker().check_output(expected or "...", errors + output, FLAGS), errors + output


@pytest.mark.parametrize(
    ("script", "expected"),
    [("plan_and_report", "net gain of 5.4333"), ("from_pgmpy", "Run Mary"), ("how_sure", "P(Weather = sun)")],
)
def test_scripted_analyses(script, expected, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(ROOT / "docs" / "analyses" / f"{script}.py"))
    assert expected in capsys.readouterr().out


def test_the_reference_lists_every_public_name():
    listed = set(re.findall(r"`(\w+)[`(]", (ROOT / "docs" / "python.md").read_text(encoding="utf-8")))
    assert {*bn.__all__, *judgement.__all__, *workshop.__all__} - listed == set()
