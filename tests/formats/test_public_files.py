"""Files that other programs wrote, each beside its expected answer."""

import json

import pytest

import beliefnet as bn


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("folder", ["bif"])
def test_public_files(folder, public_data):
    answers = sorted((public_data / "corpus" / folder).glob("*.expected.json"))
    assert answers
    for answer in answers:
        found = bn.beliefs(bn.load(str(answer).removesuffix(".expected.json")))
        for name, belief in json.loads(answer.read_text())["marginals"].items():
            assert found[name] == pytest.approx(belief, abs=1e-6), (answer.name, name)
