import json
import xml.etree.ElementTree as ET

import pytest

import beliefnet as bn

NAME = '<b>x</b> & "é" $a$ \\N a:b'
STATE = "<script>[red]\x1b[2J"
NET = bn.Network(
    [
        bn.Chance(NAME, [STATE, "低"], table=0.3, label="<i>"),
        bn.Chance("Sign", parents=[NAME], table={STATE: 0.9, "低": 0.2}),
        bn.Decision("Go", [STATE, "stay"]),
        bn.Utility("U", [NAME, "Go"], [[5, 0], [-4, 0]]),
    ],
    title=NAME,
)
RESULTS = {
    "beliefs": lambda: bn.beliefs(NET, {"Sign": "yes"}),
    "explain": lambda: bn.explain(NET, NAME, STATE, {"Sign": "yes"}),
    "decide": lambda: bn.decide(NET, {NAME: STATE}),
    "voi": lambda: bn.value_of_information(NET, target=NAME),
    "joint": lambda: bn.joint(NET, [NAME, "Sign"]),
    "likeliest": lambda: bn.most_probable(NET),
    "check": lambda: bn.check(NET),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_every_form_of_a_result_keeps_names_as_text(kind):
    result = RESULTS[kind]()
    assert NAME in repr(result)
    assert "\x1b" not in repr(result)
    page = ET.fromstring(result._repr_html_())
    assert NAME in "".join(page.itertext())
    assert page.find(".//script") is None
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()
    assert len(result.to_frame())


def test_a_drawing_keeps_names_as_text_and_shows_beliefs():
    texts = [element.text.strip() for element in ET.fromstring(bn.draw(NET, {"Sign": "yes"}).svg).findall(".//{*}text")]
    assert {NAME, "<i>", "低", "65.9%", "observed"} <= set(texts)


def test_a_drawing_needs_no_graphviz_on_the_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    drawing = bn.draw(bn.load("asia"))
    for suffix, start in ((".png", b"\x89PNG"), (".svg", b"<svg"), (".dot", b"digraph")):
        drawing.save(tmp_path / f"asia{suffix}")
        assert (tmp_path / f"asia{suffix}").read_bytes().startswith(start)
    with pytest.raises(bn.FileError, match=r"\.svg, \.png or \.dot"):
        drawing.save(tmp_path / "asia.jpg")


@pytest.mark.parametrize("name", bn.examples())
def test_every_example_draws_itself_and_its_scenarios_hold(name):
    net = bn.load(name)
    assert "image/svg+xml" in net._repr_html_()
    for evidence in net.scenarios.values():
        assert 0 < bn.beliefs(net, evidence).probability < 1
