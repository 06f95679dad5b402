"""Files that other programs wrote, each beside its expected answer."""

import json

import pytest

import beliefnet as bn


def check_answer(net, expected, name):
    if "meu" in expected:
        assert bn.decide(net).expected_utility == pytest.approx(expected["meu"], abs=1e-4), name
    else:
        found = bn.beliefs(net)
        for node, belief in expected["marginals"].items():
            assert found[node] == pytest.approx(belief, abs=1e-6), (name, node)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("folder", ["bif", "dne", "net", "uai", "xdsl", "xmlbif"])
def test_public_files_give_their_answers_and_again_from_toml(folder, public_data, tmp_path):
    answers = sorted((public_data / "corpus" / folder).glob("*.expected.json"))
    assert answers
    for answer in answers:
        expected = json.loads(answer.read_text())
        try:
            net = bn.load(str(answer).removesuffix(".expected.json"))
        except bn.FileError:
            if expected["may_refuse"]:
                continue
            raise
        check_answer(net, expected, answer.name)
        bn.save(net, tmp_path / "saved.toml")
        assert bn.load(tmp_path / "saved.toml") == net
        check_answer(bn.load(tmp_path / "saved.toml"), expected, answer.name)
