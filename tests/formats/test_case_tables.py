import csv

import openpyxl
import pandas as pd
import pytest

import beliefnet as bn
from beliefnet.formats import case_tables

NET = bn.Network(
    [
        bn.Chance("Cause", table=0.5),
        bn.Chance(
            "Code", ["None", "NA", "01", "2", "TRUE", "élevé"], ["Cause"], {"yes": "1:2:3:4:5:6", "no": "1:1:1:1:1:1"}
        ),
    ]
)
CLEAN = "id,Code,weight\na,None,1.5\nb,NA,2\nc,01,3\nd,2,4\ne,TRUE,5\nf,élevé,6\ng,,7\n"
EXPECTED = [*(k / 21 / (k / 21 + 1 / 6) for k in range(1, 7)), 0.5]


def answers(path, **options):
    return bn.predict(NET, bn.read_cases(path, NET, **options), ["Cause"])["Cause=yes"].tolist()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        ("sep=;\n" + CLEAN.replace(",", ";").replace("1.5", "1,5").replace("d;2", "d;2,0")).encode(),
        ("Survey, spring\n\n" + CLEAN.replace("\n", "\n,,\n\n")).encode(),
        CLEAN.replace(",", " , ").upper().encode(),
        CLEAN.replace("c,01", "c,1.0").replace("g,,7", "g,?").encode(),
        CLEAN.replace("\n", ",,\n").encode(),
        CLEAN.replace("d,2", 'id,Code,weight\n"d, ""x""\ny","2"').encode(),
    ],
)
def test_a_table_as_people_save_it(content, tmp_path, monkeypatch):
    monkeypatch.setattr(case_tables, "CELLS_AT_ONCE", 9)
    (tmp_path / "cases.csv").write_bytes(content)
    assert answers(tmp_path / "cases.csv") == pytest.approx(EXPECTED)


def test_units_and_totals_are_not_cases(tmp_path):
    (tmp_path / "cases.csv").write_text(CLEAN.replace("\n", "\n,,(kg)\n", 1) + "Total,,28.5\n", encoding="utf-8")
    with pytest.warns(bn.ConversionWarning, match="Row (2|10) was skipped"):
        assert answers(tmp_path / "cases.csv") == pytest.approx(EXPECTED)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for row in (
        ["Survey"],
        [],
        [None, "code", "id"],
        *([None, code, "x"] for code in ("None", "NA", 1, 2.0, True, "élevé", None)),
    ):
        sheet.append(row)
    book.save(tmp_path / "cases.xlsx")
    assert answers(tmp_path / "cases.xlsx") == pytest.approx(EXPECTED)
    with pytest.raises(bn.FileError, match="no row near the top"):
        answers(tmp_path / "cases.xlsx", sheet="sheet")


def test_a_case_with_nothing_observed_keeps_its_row(tmp_path):
    (tmp_path / "cases.csv").write_text("Cause,Code\nyes,\n,\n\nno,\n,\n")
    assert answers(tmp_path / "cases.csv") == [1, 0.5, 0]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "Title\n" + CLEAN.replace("TRUE", "maybe"), "Row 7, column 'Code': 'maybe' is not a state.*None, NA"),
        ("a.csv", CLEAN.replace("1.5", "1,5"), "row 2 has a cell beyond the header"),
        ("a.csv", CLEAN.replace("b,NA", 'b,"NA'), "line 3: a quotation mark is never closed"),
        ("a.csv", "x,y\n1,2\n", "no row near the top has a cell that names a node"),
        ("a.csv", "", "it is empty, so no row near the top"),
        ("a.xlsx", CLEAN, "cannot be read as a workbook"),
        ("a.xls", CLEAN, "save it as .xlsx"),
    ],
)
def test_faults_are_named(name, text, message, tmp_path):
    (tmp_path / name).write_text(text, encoding="utf-8")
    with pytest.raises(bn.BeliefNetError, match=message):
        answers(tmp_path / name)


def test_predict_streams_keeps_other_columns_and_text_stays_text(run, tmp_path, monkeypatch):
    monkeypatch.setattr(case_tables, "CELLS_AT_ONCE", 3)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cases.csv").write_text("=id,WetGrass\n=1+1,yes\n007,\n#N/A,no\n")
    for output in ("out.csv", "out.xlsx"):
        assert run("predict", "sprinkler", "cases.csv", "--target", "Sprinkler", "-o", output) == (0, "", "")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as stream:
        rows = list(csv.reader(stream))
    assert [row[0] for row in rows] == ["'=id", "'=1+1", "007", "#N/A"]
    assert [float(row[2]) for row in rows[1:3]] == pytest.approx([0.3309, 0.1], abs=1e-4)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (text, "s") for text in ("=id", "=1+1", "007", "#N/A")
    ]
    assert sheet["C3"].value == pytest.approx(0.1)


def test_a_bad_row_leaves_the_old_output(run, tmp_path, monkeypatch):
    monkeypatch.setattr(case_tables, "CELLS_AT_ONCE", 1)
    (tmp_path / "cases.csv").write_text("Rain\nyes\nperhaps\n")
    (tmp_path / "out.xlsx").write_text("old")
    code, _, errors = run("predict", "sprinkler", tmp_path / "cases.csv", "-t", "WetGrass", "-o", tmp_path / "out.xlsx")
    assert (code, (tmp_path / "out.xlsx").read_text()) == (1, "old")
    assert "Row 3" in errors


def test_a_guarded_state_reads_back(tmp_path):
    net = bn.Network([bn.Chance("Sign", ["-ve", "+ve"], table=0.5)])
    bn.write_cases(pd.DataFrame({"Sign": ["+ve"]}), tmp_path / "cases.tsv")
    assert bn.predict(net, bn.read_cases(tmp_path / "cases.tsv", net), "Sign").iloc[0].tolist() == [0, 1]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_late_accent_survives(encoding, tmp_path):
    (tmp_path / "cases.csv").write_text("Cause,who\n" + "yes,Ann\n" * 9 + "no,José\n" * 9, encoding=encoding)
    assert set(bn.read_cases(tmp_path / "cases.csv", NET)["who"]) == {"Ann", "José"}


def test_a_quotation_may_end_in_a_line_break_but_must_end(tmp_path):
    (tmp_path / "cases.csv").write_text('Cause,note\nyes,"line\n"\nno,x')
    assert answers(tmp_path / "cases.csv") == [1, 0]
    (tmp_path / "cases.csv").write_text('Cause,note\nyes,"oops\nno,b\nno,c')
    with pytest.raises(bn.FileError, match="line 2: a quotation mark is never closed"):
        answers(tmp_path / "cases.csv")


def test_a_workbook_is_not_read_in_part(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Cause", "Code"], ["yes", '=IF(A2="yes","NA","None")']):
        book.active.append(row)
    book.save(tmp_path / "cases.xlsx")
    with pytest.raises(bn.UnknownNameError, match=r"Row 2, column 'Code': the formula .* has no saved value"):
        answers(tmp_path / "cases.xlsx")
    book.copy_worksheet(book.active)
    book.save(tmp_path / "cases.xlsx")
    with pytest.raises(bn.FileError, match="Sheet and Sheet Copy all hold cases"):
        answers(tmp_path / "cases.xlsx")


def test_text_is_not_taken_for_a_list_of_headings():
    with pytest.raises(bn.QuestionError, match="not the text 'A -> B'"):
        bn.read_cases("cases.csv", "A -> B")
