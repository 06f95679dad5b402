import sys

import pytest
from streamlit.testing.v1 import AppTest

from beliefnet.formats.examples import shipped


@pytest.fixture
def page(monkeypatch):
    monkeypatch.setattr("sys.argv", ["app"])
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # Streamlit replaces it for good
    return AppTest.from_file(shipped("apps") / "beliefnet_app.py", default_timeout=60).run()


def text(page):
    assert not page.exception
    return " ".join(element.proto.body for element in page.get("html"))


def test_evidence_moves_the_ledger_and_the_ranking(page):
    page.selectbox(key="sprinkler/hypothesis").set_value("Sprinkler")
    page.multiselect[0].set_value(["WetGrass", "Rain"]).run()
    assert "10% → 33.1% → 10.8%" in text(page)
    page.sidebar.selectbox[0].set_value("oil_wildcatter").run()
    assert "Seeing Seismic is worth 12.5" in text(page)


def test_impossible_evidence_is_explained_in_place(page):
    page.sidebar.selectbox[0].set_value("monty_hall").run()
    page.multiselect[0].set_value(["Pick", "Host"]).run()
    assert "cannot both be true" in page.error[0].value
    assert not page.exception
