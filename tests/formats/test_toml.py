import gzip

import pytest

import beliefnet as bn
from beliefnet.formats.files import load_bytes

TYPED = """\
format = 1
title = "Wet grass"

[chance.Rain]          # states are yes, no unless given
table = "20%"

[chance.Forecast]
parents = ["Rain"]
cost = 2
table.yes = 0.8
table.no = 0.1
"""
AWKWARD = ["very wet", "<5, dry", "élevé", "低", "table", 'a"b\\c', "x.y", "tab\t\x7f\n", "😀", "1"]


def read(text):
    return load_bytes(text.encode(), "lawn.toml")


def test_a_typed_file():
    expected = [
        bn.Chance("Rain", table=0.2),
        bn.Chance("Forecast", parents=["Rain"], cost=2, table={"yes": 0.8, "no": 0.1}),
    ]
    assert read(TYPED) == bn.Network(expected, title="Wet grass")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TYPED,
        TYPED.replace("\n", "\r\n"),
        TYPED.replace("\n", "  \n\n"),
        TYPED.replace("[chance.Forecast]", "[Chance.Forecast]").replace("parents", "Parents").replace(".yes", ".YES"),
        TYPED.replace("table.no", "Table.no"),
        TYPED.replace('["Rain"]', '"rain"'),
        TYPED.replace("0.8", '"0,8"').replace("format = 1", ""),
    ],
)
def test_the_same_file_as_people_save_it(text):
    assert read(text) == read(TYPED)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("table.no = 0.1", "", "lawn.toml: Forecast: the row for Rain=no is missing"),
        ("= 0.8", "= [0.8, 0.3]", "lawn.toml: Forecast: the row for Rain=yes sums to 1.1"),
        ("parents", "parent", "Forecast: 'parent' is not a key.*Did you mean 'parents'"),
        ("[chance.Rain]", "[chanse.Rain]", "Did you mean 'chance'"),
        ('"20%"', "20%", "line 5.*go in quotes"),
        ('"20%"', "“20%”", "straight quotes"),
        ("table.no", "table.yes", "line 11.*given twice"),
        ("format = 1", "format = 3\nnovelty = 1", "needs a newer beliefnet"),
        ("table.yes = 0.8\ntable.no = 0.1", "table = [[0.8, 0.2], [0.1, 0.9]]", "not by position"),
        ("table.yes = 0.8\ntable.no = 0.1", 'rule = "noisy or"', "needs `links`"),
        ('table = "20%"', 'parents = ["Forecast"]\ntable = {yes = 1, no = 0}', "cycle: Rain → Forecast → Rain"),
        ("[chance.Rain]", "[chance]", "must be a section"),
        (TYPED, "", "at least one node"),
    ],
)
def test_faults_are_named(old, new, message):
    with pytest.raises(bn.FileError, match=message):
        read(TYPED.replace(old, new))


def everything():
    name = 'Soil "type".1'
    return bn.Network(
        [
            bn.Chance(
                name, AWKWARD, table="1:" * 9 + "1.234567891e-7", note="two\nlines", position=(1.5, -2), sample_size=9
            ),
            bn.Chance("A", parents=[name], table=dict.fromkeys(AWKWARD, 1 / 3), sample_size=range(1, 11)),
            bn.Chance("Or", parents=[name, "A"], table=bn.NoisyOr([0.3, "1:2"], 0.01), cost=1.5, label="é"),
            bn.Chance("Max", ["lo", "mid", "hi"], ["A", "Or"], bn.NoisyMax({"A": {"yes": "1:2:3"}, "Or": {}}, "lo")),
            bn.Chance("Odds", parents=["A", name], table=bn.OddsRule("1:9", [2, {"x.y": 3}])),
            bn.Chance("And", parents=["A", "Or"], table=bn.AndGate()),
            bn.Decision("D", observes=["A"]),
            bn.Utility("U", ["D", "A"], [[1e300, -2.5], [0, 1]]),
            bn.Utility("Fee", table=-3),
        ],
        title="All of it",
        note="\\",
        scenarios={
            "one.two": {name: bn.RuledOut("低", "1"), "A": bn.Likelihood("4:1"), "Or": bn.SetBelief(0.3), "D": "no"},
            "empty": {},
        },
    )


@pytest.mark.parametrize("net", [everything(), *map(bn.load, [*bn.examples(), "alarm", "child"])], ids=repr)
def test_saving_loses_nothing(net, tmp_path):
    bn.save(net, tmp_path / "saved.TOML")
    assert bn.load(tmp_path / "saved.TOML") == net


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "lawn.toml"
    path.write_text(TYPED)

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(bn.FileError, match="No space left"):
        bn.save(bn.load("asia"), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == (TYPED, [path])


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (f"# Größe\n{TYPED}".encode("cp1252"), "a.toml", "not UTF-8"),
        (TYPED.encode(), "a.docx", "ends in .toml"),
        (gzip.compress(TYPED.encode())[:-9], "a.toml.gz", "ended before"),
        (b"a = " + b"[" * 5000, "a.toml", "nested too deeply"),
    ],
)
def test_files_that_are_not_networks(content, name, message):
    with pytest.raises(bn.FileError, match=message):
        load_bytes(content, name)


def test_what_is_not_there(tmp_path):
    with pytest.raises(bn.FileError, match="Did you mean 'sprinkler'"):
        bn.load("sprinkle")
    with pytest.raises(bn.FileError, match=r"gone\.toml: No such file"):
        bn.load(tmp_path / "gone.toml")
