"""No case is dropped, swallowed or garbled on its way in."""

import gzip
import warnings

import numpy as np
import openpyxl
import pandas as pd
import pytest

import beliefnet as bn
from beliefnet.formats import text
from beliefnet.judgement import read_study

NET = bn.Network([bn.Chance("Rain", table=0.5), bn.Chance("Bit", ["0", "1"], table=[0.5, 0.5])])


@pytest.fixture
def read(tmp_path):
    """Return a file's rows, and the numbers of those that were skipped."""

    def read(content, name="cases.csv", names=NET, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always")
            rows = bn.read_cases(tmp_path / name, names, **options).to_numpy().tolist()
        return rows, [int(str(note.message).split()[1]) for note in notes]

    return read


@pytest.mark.parametrize("label", ["Average", "total", "Sum", "MEAN", "Subtotal", "Total: left", "(none)", "-", "Unit"])
@pytest.mark.parametrize("cells", ["yes,,61", ",1,61", ",1.0,", "?,,61", "yse,,61", ",,"])
def test_a_label_does_not_drop_a_case(label, cells, read):
    rows, skipped = read(f"Band,Rain,Bit,Age\nLow,no,0,30\n{label},{cells}\n")
    assert (rows[1], skipped) == ([label, *cells.split(",")], [])


@pytest.mark.parametrize(
    ("rows", "skipped"),
    [
        ("Low,no,30\nAverage,,61\nHigh,no,7", []),
        ("Average,no,30\nAverage,,61", []),
        ("Low,no,30\nAverage,,61\nAverage,,62", []),
        ("Average,,61", []),
        ("-,,61\nLow,no,30", []),
        ("Low,no,30\nHigh,no,10\nTotal,,40\nMean,-,20", [4, 5]),
        ("Low,no,30\nSubtotal,12,30\n" * 12, list(range(3, 26, 2))),
        ("units,(yes/no),(years)\nLow,no,30", [2]),
    ],
)
def test_only_totals_and_units_are_skipped(rows, skipped, read):
    found, notes = read(f"Band,Rain,Age\n{rows}")
    assert (len(found), notes) == (len(rows.splitlines()) - len(skipped), skipped)


def test_totals_where_no_states_are_known(read):
    content = "Band,risk,ill\nLow,0.1,0\nHigh,0.8,1\nAverage,0.4,1\n"
    assert read(content, names=["risk", "ill"])[1] == []
    assert read(content + "Total,1.3,2\n", names=["risk", "ill"])[1] == [5]


def test_a_state_may_have_its_nodes_name(read):
    net = bn.Network([bn.Chance("Male", ["Male", "Female"], table=[0.5, 0.5])])
    assert read("Male\nMale\nFemale\n", names=net)[0] == [["Male"], ["Female"]]


@pytest.mark.parametrize(
    "content",
    [
        'Rain,note\nyes,"oops\nno,b\nno,"again\nyes,c\n',
        'Rain,note\nyes,"oops\nno,b\nno,5"\nyes,c\n',
        'Rain,note\nyes,"\nno,"\n',
        'Rain,note\nyes,"oops\n,5"\n',
        'id;Rain\n"Ann;yes\nBo;no\n"Cy";no\n',
        'id\tRain\tnote\n"Ann\tyes\nBo"\tno\n',
        'id,Rain,nail\n"Ann,yes,5"\n',
        'Survey\nRain,"note\nyes,5"\nno,x\n',
        'Rain\n"yes\nno"\n',
        pytest.param('Rain,note\nyes,"oops\n' + "no,b\n" * 30_000, id="long"),
    ],
)
def test_a_stray_quotation_mark_is_named(content, read):
    with pytest.raises(bn.FileError, match="line 2: a quotation mark"):
        read(content)


@pytest.mark.parametrize(
    ("line", "cell"),
    [
        ('5" nail', '5" nail'),
        ('"Big" Jim', '"Big" Jim'),
        ('"a, b" ', "a, b"),
        (' "a, b"', "a, b"),
        ("  padded ", "  padded "),
        ('"12 High St,\r\nLeeds,\r\nUK"', "12 High St,\r\nLeeds,\r\nUK"),
        ('"Asked:\nno"', "Asked:\nno"),
        ('"one, two\n""three"", four"', 'one, two\n"three", four'),
    ],
)
def test_quotations_that_swallow_nothing(line, cell, read):
    assert read(f"note,Rain\n{line},yes\n")[0] == [[cell, "yes"]]
    assert read(f"Rain,note\nyes,{line}\n")[0] == [["yes", cell]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.cas",
            "// ~->[CASE-1]->~\n\nIDnum  NumCases Rain\t Bit\n 1 20 yes * // Rain Bit\n// 9 9 no 0\n2\t5  ?\t1\n",
        ),
        ("a.CAS", "/* Rain Bit\nIDnum */\nIDnum\tNumCases\t\tRain\tBit\t\n1\t20\t\tyes\t*\t\n2 5 /* no */ ? 1\n"),
        ("a.cas", " IDnum, NumCases, Rain, Bit\r\n1,20,yes,*\r\n// gone\r\n2,5,?,1 // here\r\n"),
        ("a.txt", "// ~->[CASE-1]->~\nIDnum NumCases Rain Bit\n1 20 yes *\n// gone\n2 5 ? 1"),
        ("a.txt", 'IDnum NumCases "Rain" Bit\n1 20 "yes" *\n2 5 ? 1'),
    ],
)
def test_netica_case_files(name, content, read, tmp_path):
    assert read(content, name) == ([["1", "20", "yes", "*"], ["2", "5", "?", "1"]], [])
    assert list(cases := bn.read_cases(tmp_path / name, NET)) == ["IDnum", "NumCases", "Rain", "Bit"]
    assert bn.predict(NET, cases, "Rain")["Rain=yes"].tolist() == [1, 0.5]


@pytest.mark.parametrize(
    ("content", "message"),
    [("Rain Bit\nyes 1\n0\n", "line 3 has 1 values for 2"), ("Rain\n/* yes\nno\n", "line 2: a comment is never")],
)
def test_faults_in_netica_case_files(content, message, read):
    with pytest.raises(bn.FileError, match=message):
        read(content, "a.cas")


def test_a_heading_between_tabs_may_hold_spaces(read):
    assert read("Days of Rain\tBit\n12\t1\n", "a.cas")[0] == [["12", "1"]]


def test_neticas_own_case_file(public_data):
    net = bn.load(public_data / "samples" / "i-Gamma__Learn_Latent.dne")
    cases = bn.read_cases(public_data / "samples" / "i-Gamma__LearnLatent.cas", net)
    counts = cases["NumCases"].astype(int)
    assert (counts.sum(), counts[cases["T"] == "true"].sum()) == (100_000, 22_000)


@pytest.mark.parametrize(
    ("word", "encoding", "said"),
    [
        *((word, "utf-8", None) for word in ("€50", "≥65", "低", "Ã©")),
        *(("€50 é", each, None) for each in ("cp1252", "utf-8-sig", "utf-16", "utf-32")),
        *(("Łódź", each, each) for each in ("cp1250", "utf-16-le")),
        ("低い", "shift_jis", "Shift-JIS"),
        ("≥65", "utf-8-sig", "utf-8"),
    ],
)
def test_text_is_not_garbled(word, encoding, said, read):
    assert read(f"Rain,note\nyes,{word}\n".encode(encoding), encoding=said)[0] == [["yes", word]]


@pytest.mark.parametrize(
    ("content", "said", "message"),
    [
        ("Rain,note\nyes,、あ\n".encode("shift_jis"), None, "not UTF-8 or CP1252.*say which encoding"),
        ("Rain,note\nyes,é".encode("utf-8-sig") + b"\xe9\n", None, "not UTF-8"),
        ("Rain\nyes\n".encode("utf-16") + b"\x81", None, "not UTF-16"),
        ("Rain\nyes\n".encode("utf-16-le"), None, "no byte-order mark"),
        (b"Rain,note\nyes,\xe9\n", "utf-8", "not UTF-8"),
        (b"Rain\nyes\n", "klingon", "'klingon' is not an encoding"),
        (b"Rain\nyes\n", "base64", "'base64' is not an encoding"),
    ],
)
def test_text_that_cannot_be_decoded_is_refused(content, said, message, read):
    with pytest.raises(bn.FileError, match=message):
        read(content, encoding=said)


def test_a_large_file_is_utf8_unless_told(read, monkeypatch):
    monkeypatch.setattr(text, "MOST_BYTES_DECODED_WHOLE", 5)
    content = "Rain,note\nyes,€50\n"
    assert read(content.encode("utf-8-sig")) == read(content.encode("cp1252"), encoding="cp1252") == read(content)
    with pytest.raises(bn.FileError, match="say which encoding"):
        read(content.encode("cp1252"))


@pytest.mark.filterwarnings("ignore::beliefnet.ConversionWarning")
@pytest.mark.parametrize("name", ["a.toml", "a.net", "a.xdsl", "a.xml", "a.bif"])
@pytest.mark.parametrize("encoding", ["cp1250", "utf-16"])
def test_a_network_in_a_given_encoding(name, encoding, tmp_path):
    bn.save(bn.Network([bn.Chance("Town", table=0.5, label="Łódź")]), tmp_path / name)
    recoded = (tmp_path / name).read_text(encoding="utf-8").replace("UTF-8", "ISO-8859-1").encode(encoding)
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(recoded))
    assert bn.load(tmp_path / f"{name}.gz", encoding=encoding)["Town"].label == "Łódź"


@pytest.mark.filterwarnings("ignore::beliefnet.ConversionWarning")
@pytest.mark.parametrize("name", ["a.net", "a.bif", "a.xdsl", "a.toml"])
def test_an_export_that_is_saved_again_as_utf16_keeps_its_names_and_costs(name, tmp_path):
    bn.save(bn.Network([bn.Chance("Wet grass", table=0.5, cost=3)]), file := tmp_path / name)
    file.write_bytes(file.read_text(encoding="utf-8").encode("utf-16"))
    assert dict(bn.load(file).costs) == {"Wet grass": 3}


@pytest.mark.parametrize("gap", ["\t", "  "])
def test_a_study_parted_by_tabs_or_spaces(gap, tmp_path):
    answers = "* CLASS ASCII OUTPUT FILE. NQ=|3|QU=|5|50|95\n1|Dr Żak|1|Log 2 size|LOG|1.0E+0000|2|3,5|In 2005\n"
    answers += "1|Dr Żak|2|B|uni|-1|0|1e1\n"
    (tmp_path / "a.dtt").write_bytes(answers.replace("|", gap).encode("cp1250"))
    (tmp_path / "a.rls").write_text("1|Log 2 size|2.5|LOG|In 2005\n2|B|-9.99500E+0002|UNI\n".replace("|", gap))
    study = read_study(tmp_path / "a.dtt", encoding="cp1250")
    assert (list(study.experts), list(study.items)) == (["Dr Żak"], ["Log 2 size", "B"])
    np.testing.assert_equal(np.array(study.quantiles), [[[1, 2, 3.5], [-1, 0, 10]]])
    np.testing.assert_equal(np.array(study.truths), [2.5, np.nan])


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize("first", [["Rain"], ["Other"]])
def test_a_refused_file_is_closed(name, first, tmp_path):
    psutil = pytest.importorskip("psutil")
    rows, book = [first, ["yes", "beyond"], *[["no"]] * 200], openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    (tmp_path / "a.csv").write_text("\n".join(map(",".join, rows)))
    with pytest.raises(bn.FileError) as held:
        bn.read_cases(tmp_path / name, NET, encoding="utf-8")
    assert held.value
    assert not [each for each in psutil.Process().open_files() if str(tmp_path) in each.path]


@pytest.mark.parametrize("note", ["Smokes?\nYes, daily", "Smokes, yes\nDaily"])
@pytest.mark.parametrize("columns", [["smoke", "note"], ["note", "smoke"]])
def test_prose_over_two_lines_and_a_named_index_come_back_as_written(note, columns, tmp_path):
    cases = pd.DataFrame({"smoke": ["yes", "no"], "note": [note, "x"]})[columns]
    bn.write_cases(cases, tmp_path / "plain.csv")
    assert bn.read_cases(tmp_path / "plain.csv", bn.load("asia")).to_numpy().tolist() == cases.to_numpy().tolist()
    bn.write_cases(cases.set_axis(pd.Index(["a", "b"], name="Patient")), tmp_path / "named.csv")
    assert bn.read_cases(tmp_path / "named.csv", bn.load("asia"))["Patient"].tolist() == ["a", "b"]


def test_a_stray_mark_is_found_among_rows_that_hold_no_state(tmp_path):
    (tmp_path / "cases.csv").write_text('id,note,smoke\n1,"5 nail,NA\n2,b,NA\n3,6",yes\n4,x,no\n')
    with pytest.raises(bn.FileError, match="swallows the rows down to line 4"):
        bn.read_cases(tmp_path / "cases.csv", bn.load("asia"))
