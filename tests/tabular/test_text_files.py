"""Text files as people save them give the clean file's values, or say what is wrong and where."""

import csv
import gzip
import io
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bayesbox.analyses.frames import t_summaries
from bayesbox.errors import InputError
from bayesbox.tabular import read_columns, read_table

HEADER = "id,arm,score\n"
BODY = "1,old,1.5\n2,new,4.25\n3,old,2.5\n4,new,6.75\n5,old,3.5\n"
CLEAN = HEADER + BODY
LONG = CLEAN + BODY * 3000
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def table(text, **options):
    return read_table(io.BytesIO(text.encode() if isinstance(text, str) else text), **options)


def summary(data):
    new, old, source = t_summaries("score", data=data, group="arm", levels=("new", "old"))
    assert (new.n, old.n) == (2, 3)
    assert [new.mean, old.mean, old.std] == pytest.approx([5.5, 2.5, 1], rel=1e-15)
    return source


def scores(text, **options):
    return read_columns(table(text, **options), numbers=["score"]).numbers["score"].tolist()


SAME = {
    "clean": CLEAN,
    "decimal commas": SEMICOLONS,
    "quoted decimal commas": '"' + SEMICOLONS.replace(";", '","').replace("\n", '"\n"')[:-1],
    "tabs": CLEAN.replace(",", "\t"),
    "sep line": "sep=:\r\n" + CLEAN.replace(",", ":"),
    "byte-order mark": '\ufeff"id"' + CLEAN[2:],
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 3),
    "no last line end": CLEAN.strip(),
    "empty rows": "\n\n" + CLEAN.replace("\n3", "\n\n,,\n  \n3") + ", ,\n\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "unnamed index": CLEAN[2:],
    "header case and spaces": " ID, Arm ,SCORE\u00a0\n" + BODY,
    "spaces in cells": CLEAN.replace("3,old,2.5", "3, old\u00a0, 2.5\u00a0"),
    "space before quotes": CLEAN.replace(",old", ', "old"'),
    "unused duplicate": CLEAN.replace("\n", ",id\n"),
    "address": "to,"
    + HEADER
    + "".join(f'"1, High St, Leeds\nYorks, UK",{s}' for s in BODY.splitlines(True)),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_same_as_the_clean_file(text):
    source = summary(table(text))
    assert (source.dropped, source.notes) == (0, ())


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("Trial 7, spring\n\n" + CLEAN, "1 row"),
        ("Trial 7;;\n;;\n" + SEMICOLONS, "1 row"),
        ('"Two\nlines"\nExported,2024-01-31\n' + CLEAN, "2 rows"),
        ("who,who,what\n" + CLEAN, "1 row"),
        (
            "Site,North\nRows,5\n\n"
            + "".join(s[s.index(",") + 1 :] for s in CLEAN.splitlines(True)),
            "2 rows",
        ),
    ],
)
def test_titles_are_skipped_and_counted(text, skipped):
    assert summary(table(text)).notes == (f"Skipped {skipped} above the header of the data.",)


def test_missing_markers_and_short_rows_are_counted():
    markers = ["", "NA", "n/a", "NaN", "#N/A", ".", "-", "NULL", " None "]
    text = CLEAN + "".join(f"9,old,{marker}\n" for marker in markers) + "9,NA,3\n9,old\n"
    source = summary(table(text))
    assert source.dropped == len(markers) + 2
    assert source.notes == ("Read the absent last cells of 1 row as missing.",)


def test_labels_that_only_look_missing_or_summary():
    text = "g,y\nNA,1\nNone,2\ntotal,3\nNA,5\nNone,8\ntotal,1\n"
    first, second, _ = t_summaries("y", data=table(text), group="g", levels=("NA", "None"))
    assert (first.mean, second.mean) == (3, 5)


@pytest.mark.parametrize(
    "labels",
    [
        ["poor", "average", "good"],
        ["Total cholesterol", "Weight", "Height"],
        ["none", "total", "partial"] * 8000,
        ["median", *["none", "partial"] * 6000, "median", *["none"] * 300],
        [*["Poor", "Good"] * 6000, "Average", *["Good"] * 300],
    ],
    ids=range(5),
)
def test_labels_like_summaries_are_kept(labels):
    assert scores("kind,score\n" + "".join(f"{label},2\n" for label in labels)) == [2] * len(labels)


@pytest.mark.parametrize("text", ["Survey\n\ng\nx\nz\n", ",,g\nu,a,x\nv,b,x\nw,c,z\n"])
def test_the_name_asked_for_finds_an_unlikely_header(text):
    assert read_columns(table(text), factors=["g"]).factors["g"].levels == ("x", "z")


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["10", "9", "9.0"], (9, 10)),
        (["0,5", "2", "1"], (0.5, 1, 2)),
        (["007", "7", "7"], ("007", "7")),
        (["1.1", "1.10", "2"], ("1.1", "1.10", "2")),
        (["e\u0301", "é", " é"], ("é",)),
    ],
)
def test_labels(cells, levels):
    text = "g;y\n" + "".join(f"{cell};1\n" for cell in cells)
    assert read_columns(table(text), factors=["g"]).factors["g"].levels == levels


def test_pairs_match_despite_stray_spaces():
    text = "id,when,y\na,pre,1\nb\u00a0,pre,2\nNA,pre,0\nb, post,7\n a,Post,4\nNA,post,9\n"
    differences, _, source = t_summaries("y", data=table(text), group="when", pair_by="id")
    assert (differences.n, differences.mean, source.dropped) == (2, 4, 0)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("score\n1,5\n2\n3,25\n", {}, [1.5, 2, 3.25]),
        ('id,score\n1,"1,234"\n2,12.5\n', {}, [1234, 12.5]),
        ('id,score\n1,"1,234"\n2,"1,234,567"\n', {}, [1234, 1234567]),
        ("Trial 7\nscore\n1,5\n2\n3,25\n", {}, [1.5, 2, 3.25]),
        ("id;score\n1;1,234\n2;12,5\n", {}, [1.234, 12.5]),
        ("id;score\n1;1.234,5\n2;−1 000\n3;2.000\n", {}, [1234.5, -1000, 2000]),
        ("dose;score\n0,5;1,234\n1;2,345\n", {}, [1.234, 2.345]),
        ("id;score\n1;1.234\n2;2.345\n", {}, [1.234, 2.345]),
        ("id;score\n1;1,234\n2;5\n", {"decimal": ","}, [1.234, 5]),
        ("id;score\n1;1,234\n2;5\n", {"decimal": "."}, [1234, 5]),
        ("a,b\nid,score\n1,2\n", {"header_row": 2}, [2]),
        ("é,score\nä,2\n".encode("utf-16"), {"encoding": "utf-16"}, [2]),
        ("id;score\n" + "1;2\n" * 20_000 + "1;2,5\n", {}, [2] * 20_000 + [2.5]),
    ],
    ids=range(13),
)
def test_numbers(text, options, expected):
    assert scores(text, **options) == expected


def test_thousands_separators_are_counted():
    columns = read_columns(table('id,score\n1,"1,234.5"\n2,7\n'), numbers=["score"])
    assert columns.notes == ("Removed thousands separators from 1 value of 'score'.",)


REFUSED = {
    "word": (CLEAN + "\n6,old,about 3\n", "row 8, column 'score' has 'about 3': that is not a"),
    "error": (CLEAN + "6,old,#DIV/0!\n", "row 7, column 'score' has '#DIV/0!': .* spreadsheet"),
    "infinity": (CLEAN + "6,old,inf\n", "row 7.*finite"),
    "underscore": (CLEAN + "6,old,1_2\n", "row 7.*'1_2'"),
    "other mark": (CLEAN + '6,old,"1,5"\n', "row 7.*'1,5'.*not written like"),
    "unsettled comma": ('arm,score\na,12\nb,"1,234"\n', "row 3.*'1,234'.*settle.*--decimal"),
    "unsettled point": ("arm;score\na;987\nb;1.234\n", "row 3.*'1.234'.*settle"),
    "a list elsewhere": ("arm\tscore\tpicks\na\t1.234\t1,2\nb\t2.345\t3\n", "'1.234'.*settle"),
    "one slip": ("arm;score\na;1.234\nb;2.345\na;1,5\n", "row 2.*'1.234'.*settle"),
    "units": (HEADER + ",,mg\n" + BODY, "row 2, column 'score' has 'mg'.*units"),
    "totals": (CLEAN + "Total,old,18.5\n", "row 7, column 'id' has 'Total'.*totals"),
    "unlabelled totals": (CLEAN + ",,18.5\n", "row 7, column 'score' has '18.5'.*totals"),
    "distant totals": (LONG + ",Mean:,3.7\n", "row 15007.*'Mean:'"),
    "subtotal": (CLEAN + ",old Total,7.5\n" + BODY, "row 7.*totals"),
    "totals within a group": ("arm,id,score\nold,1,2\nold,2,3\nold,Total,5\n", "row 4.*totals"),
    "means above spreads": (CLEAN.replace("\n1", "\np") + "Mean,,3.7\nSD,,2\n", "row 7.*totals"),
    "unlabelled means": (CLEAN + ",,3.7\n", "row 7.*totals"),
    "margin": (CLEAN + "All,,18.5\n", "row 7.*totals"),
    "distant unlabelled totals": (LONG + ",,55518.5\n", "row 15007.*'55518.5'.*totals"),
    "deep totals": (LONG + "Total,old,55518.5\n" + BODY * 99, "row 15007.*'Total'"),
    "deep totals, ragged": (LONG + "9,old\nTotal,old,1\n" + BODY * 99, "row 15008.*'Total'"),
    "means among identities": (
        HEADER + "".join(f"p{i},old,1\n" for i in range(30)) + "Mean,old,1\n" + BODY,
        "row 32.*'Mean'",
    ),
    "deep header": (LONG + "\ufeff" + HEADER + BODY * 99, "row 15007.*column names"),
    "ditto marks": ('arm,score,note\na,1,late\nb,2,"\na,3,"\nb,5,\n', "row 3.*run on"),
    "deep quotes": (
        (LONG + '6,a,1,"\n7,a,2,"\n' + BODY * 99)
        .replace("5\n", "5,\n")
        .replace("score", "score,note"),
        "row 15007.*run on",
    ),
    "repeated header": (CLEAN + CLEAN, "row 7, column 'id' has 'id'.*column names"),
    "duplicate": ("score,arm,score\n" + BODY, "columns 1, 3 are all named 'score'"),
    "third group": (CLEAN + "6,olf,1\n", "row 7, column 'arm' has 'olf'.*'new', 'old', 'olf'"),
    "surplus cell": (CLEAN + "6,old,1,5\n", "row 7 has 4 cells"),
    "open quote": (CLEAN + '6,"old,1\n7,old,2\n', "row 7 has a stray or unclosed quote"),
    "bytes": (CLEAN.encode() + b"6,\xe9,1\n", "not UTF-8.*--encoding"),
    "distant bytes": (LONG.encode() + b"\xe9,old,1\n", "not UTF-8"),
    "empty": ("\n", "is empty"),
    "header only": (HEADER, "no rows"),
    "unknown column": (CLEAN.replace("score", "scores"), "'id', 'arm', 'scores'. Did you mean"),
}


@pytest.mark.parametrize(("text", "message"), REFUSED.values(), ids=REFUSED)
def test_refused(text, message):
    with pytest.raises(InputError, match=message):
        t_summaries("score", data=table(text), group="arm")


@pytest.mark.parametrize("name", ["a[1].csv", 'it\'s "new" (2).CSV', "*.csv", "x=1.gz.txt"])
def test_a_name_means_one_file(tmp_path, name):
    (tmp_path / "a1.csv").write_text(CLEAN + "6,old,99\n")
    (tmp_path / name).write_text(CLEAN)
    summary(pickle.loads(pickle.dumps(read_table(tmp_path / name))))


def test_standard_input_leaves_no_copy(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode())))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    summary(read_table("-"))
    assert not list(tmp_path.iterdir())


@given(
    st.lists(st.sampled_from(["", "Title", '"a\nb"', '5" pipe', '"x,y"', " "]), max_size=4),
    st.lists(st.tuples(st.text('ab,;"\n', max_size=4), st.integers(-99, 99)), min_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\ufeff"]),
)
def test_no_row_is_lost_whatever_the_dialect(titles, rows, separator, line_end, mark):
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([("remark", "arm", "score"), *((text, "a", value) for text, value in rows)])
    text = mark + line_end.join([*titles, stream.getvalue().replace("\r\n", line_end)])
    assert scores(text) == [value for _, value in rows]
