"""Workbooks, Parquet, SPSS and Stata files, each written by another library."""

import io
import zipfile

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from bayesbox.analyses.frames import t_summaries
from bayesbox.errors import InputError
from bayesbox.tabular import read_columns, read_table
from tests.tabular.test_text_files import CLEAN, summary

FRAME = pd.read_csv(io.StringIO(CLEAN))


def workbook(path, *more_rows):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active.append(["Generated data"])
    sheet = book.create_sheet("Scores")
    for row in [["Trial 7"], [], list(FRAME), *FRAME.to_numpy().tolist(), *more_rows]:
        sheet.append([None, *row])
    book.save(path)
    return path


@pytest.mark.parametrize("sheet", ["scores", 2, "2"])
def test_choice_of_sheet(tmp_path, sheet):
    source = summary(read_table(workbook(tmp_path / "a.xlsx", [6, "old", "#N/A"]), sheet=sheet))
    assert source.dropped == 1
    assert source.notes == ("Skipped 1 row above the header of a.xlsx, sheet 'Scores'.",)


def test_workbook_refusals(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [6, "old", "#DIV/0!"])
    with pytest.raises(InputError, match="row 9, column 'score' has '#DIV/0!'"):
        summary(read_table(path, sheet="Scores"))
    with pytest.raises(InputError, match=r"no column 'arm'.*\n.*'Notes', 'Scores'.*--sheet"):
        summary(path)
    with pytest.raises(InputError, match="its sheets are 'Notes', 'Scores'"):
        read_table(path, sheet="Data")


def test_a_workbooks_numbers_are_never_reinterpreted(tmp_path):
    pd.DataFrame({"y": [1.234, 0.1 + 0.25, 1e-30, 7]}).to_excel(tmp_path / "a.xlsx")
    for decimal in (None, ","):
        columns = read_columns(read_table(tmp_path / "a.xlsx", decimal=decimal), numbers=["y"])
        assert columns.numbers["y"].tolist() == [1.234, 0.35, 1e-30, 7]


def test_merged_labels_cover_their_rows(tmp_path):
    FRAME.sort_values("arm").set_index(["arm", "id"]).to_excel(tmp_path / "a.xlsx")
    assert summary(tmp_path / "a.xlsx").dropped == 0


def test_merged_numbers_are_labels_but_never_measurements(tmp_path):
    book = openpyxl.Workbook()
    for row in [["dose", "id", "y"], [1.125, "a", 4], [None, "b", None], [2, "c", 6]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("C2:C3")
    book.save(tmp_path / "a.xlsx")
    columns = read_columns(tmp_path / "a.xlsx", numbers=["y"], factors=["dose"])
    assert columns.factors["dose"].levels == (1.125, 2)
    assert columns.factors["dose"].codes.tolist() == [0, 0, 1]
    assert columns.complete()[0].numbers["y"].tolist() == [4, 6]


def test_opendocument(tmp_path):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string" office:string-value="{value}"/>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = ["".join(map(cell, row)) for row in [list(FRAME), *FRAME.to_numpy().tolist()]]
    sheet = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Scores">{sheet}</table:table>')
    summary(tmp_path / "a.ods")


def test_parquet(tmp_path):
    path = tmp_path / "a[1].parquet"
    FRAME.assign(**{'x"; --': ["1", "2", "three", "4", "5"]}).to_parquet(path)
    summary(path)
    summary(read_table(io.BytesIO(path.read_bytes())))
    with pytest.raises(InputError, match=r"row 3, .* has 'three'"):
        t_summaries('x"; --', data=path)


@pytest.mark.parametrize(
    ("kind", "code", "declaration"),
    [
        ("sav", -99, {"missing_ranges": {"score": [-99]}}),
        ("dta", "a", {"missing_user_values": {"score": ["a"]}}),
    ],
)
def test_value_labels_and_missing_codes(tmp_path, kind, code, declaration):
    coded = pd.DataFrame({"arm": [1, 2, 1, 2, 1, 1], "score": [*FRAME["score"], code]})
    path = tmp_path / f"a.{kind}"
    labels = {"arm": {1: "old", 2: "new"}}
    getattr(pyreadstat, f"write_{kind}")(coded, path, variable_value_labels=labels, **declaration)
    assert summary(path).dropped == 1
    assert t_summaries("score", data=path, group="arm", levels=("2", 1))[2].levels == ("new", "old")
    assert read_columns(path, numbers=["arm"]).numbers["arm"].tolist() == [1, 2, 1, 2, 1, 1]


@pytest.mark.parametrize("start", [b"PAR1\x15", b"PK\x03\x04", b"$FL2", b"\x1f\x8b"])
def test_damaged_files(start):
    with pytest.raises(InputError, match=r"cannot (read|unpack) the data"):
        read_table(io.BytesIO(start + b"cut short"))


def test_options_that_do_not_fit(tmp_path):
    (path := tmp_path / "a.csv").write_text(CLEAN)
    for options in [{"sheet": 1}, {"decimal": ";"}, {"encoding": "none"}, {"header_row": 0}]:
        with pytest.raises(InputError, match=next(iter(options))):
            read_table(path, **options)
    with pytest.raises(InputError, match="No such file"):
        read_table(tmp_path / "b.csv")
