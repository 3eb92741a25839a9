# ruff: noqa: F811  (the fixtures are imported)
import codecs
import datetime as dt
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from extracting import cli, folder, lines_of, read_rows, write_rows  # noqa: F401
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook
from tiny import phrases, write_lines

from hybridmatch_cli import sheet_excel

DAY, MOMENT = dt.date(2024, 2, 29), dt.datetime(2024, 2, 29, 13, 5, 9)


def write_book(name, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)


def read_book(name):
    return {sheet.title: [list(row) for row in sheet.values] for sheet in openpyxl.load_workbook(name)}


def test_rows_keep_their_values_and_places(cli):
    rows = [
        ["zip", "text", "Keyphrases", "zip", ""],
        ["007", "jazz", "mine", "-5", 'a "b",\nc'],
        ["", "", "", "", ""],
        ["008", "", "", "1e3", ""],
        ["009", "yeast", "", "", ""],
    ]
    write_rows("a.csv", rows)
    assert cli("a.csv", "--keep-columns", "-o", "out.csv")[0] == 0
    written = read_rows("out.csv")
    assert [row[:5] for row in written] == rows
    assert [row[5] for row in written] == ["keyphrases_2", "jazz", "", "", "yeast"]
    assert written[0][6:] == ["scores"]
    assert set(folder()) == {"a.csv", "out.csv"}
    assert cli("a.csv", "--keep-columns")[1] == Path("out.csv").read_text()

    cli("a.csv", "--keep-columns", "-o", "out.xlsx")
    assert [[cell or "" for cell in row] for row in read_book("out.xlsx")["Sheet1"]] == written
    cli("a.csv", "--keep-columns", "-o", "out.parquet")
    table = pq.read_table("out.parquet").to_pydict()
    assert list(table) == ["zip", "text", "Keyphrases", "zip_2", "", "keyphrases_2", "scores"]
    assert (table["zip"], table["keyphrases_2"]) == (["007", "", "008", "009"], [["jazz"], [], [], ["yeast"]])
    cli("a.csv", "--keep-columns", "-o", "out.jsonl")
    first = lines_of("out.jsonl")[0]
    assert list(first) == [*list(table)[:-1], "language"]
    assert (first["Keyphrases"], phrases(first["keyphrases_2"])) == ("mine", ["jazz"])


def test_a_bad_row_is_named_and_keeps_its_place(cli):
    Path("a.csv").write_text("id,text\n1,jazz\n2,too,long\n3,yeast\n")
    status, _, error = cli("a.csv", "--keep-columns", "-o", "out.csv")
    assert (status, error[:13]) == (1, "a.csv, line 3")
    assert [row[:4] for row in read_rows("out.csv")[1:]] == [
        ["1", "jazz", "", "jazz"],
        ["2", "too", "long", ""],
        ["3", "yeast", "", "yeast"],
    ]


def test_a_workbook_keeps_its_types_and_sheets(cli):
    header = ["text", "code", "when", "amount", "done", "took"]
    may = [header, ["jazz", "007", MOMENT, 2, True, dt.time(1, 2)], [], ["yeast", 7, DAY, 2.5, False, None]]
    write_book("a.xlsx", May=may, June=[header[::-1], [None, None, None, None, None, "coral"]])
    cli("a.xlsx", "--keep-columns", "-o", "out.xlsx")
    before, after = read_book("a.xlsx"), read_book("out.xlsx")
    assert [row[:6] for row in after["May"]] == before["May"]
    assert after["June"][1][:7] == ["coral", *[None] * 5, "coral"]
    cli("a.xlsx", "--keep-columns", "-o", "out.parquet")
    table = pq.read_table("out.parquet").to_pydict()
    assert table["when"] == [MOMENT, None, dt.datetime(2024, 2, 29), None]
    assert (table["code"], table["amount"]) == (["007", None, "7", None], [2.0, None, 2.5, None])


def test_parquet_keeps_its_types(cli):
    table = pa.table(
        {
            "text": pa.array(["jazz", None], pa.large_string()),
            "kind": pa.array(["a", "b"]).dictionary_encode(),
            "when": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "Asia/Tokyo")),
            "far": pa.array([4_000_000, 1], pa.date32()),
            "price": [Decimal("12345678901234567.89"), Decimal("1.50")],
            "big": pa.array([2**64 - 1, 1], pa.uint64()),
            "ratio": pa.array([float("inf"), 0.1], pa.float32()),
            "nested": [{"tags": ["x"], "day": DAY}, None],
            "pairs": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int8())),
            "bytes": [b"\xff", b""],
        }
    )
    pq.write_table(table, "a.parquet")
    for name in ("out.parquet", "out.xlsx", "out.csv", "out.jsonl"):
        assert cli("a.parquet", "--keep-columns", "-o", name)[0] == 0
    assert pq.read_table("out.parquet").select(table.column_names).equals(pq.read_table("a.parquet"))
    first, second = read_book("out.xlsx")["Sheet1"][1:]
    assert (first[4:6], second[4:6]) == (["12345678901234567.89", str(2**64 - 1)], [1.5, 1])


def test_json_rows_may_differ(cli):
    write_lines(Path("a.jsonl"), [{"text": "jazz", "n": 1}, {"tags": ["a", "b"], "text": "yeast", "n": {"a": 2**70}}])
    Path("b.txt").write_text("coral")
    cli("a.jsonl", "b.txt", "--keep-columns", "-o", "out.parquet")
    table = pq.read_table("out.parquet").drop("scores").to_pydict()
    assert table == {
        "text": ["jazz", "yeast", None],
        "n": ["1", f'{{"a": {2**70}}}', None],
        "tags": [None, ["a", "b"], None],
        "id": [None, None, "b.txt"],
        "keyphrases": [["jazz"], ["yeast"], ["coral"]],
    }


TRAPS = ["=1+1", "{=A1}", "+A1", "-A1", "@A1", "\t=1", "#N/A", "<r>a & b</r>", "_x0041_", "http://a.b", " 007 ", "\x1b"]


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text(st.characters(categories="LNPSZ"), min_size=1).filter(str.strip), max_size=5))
def test_text_stays_text_in_a_workbook(cli, texts):
    write_lines(Path("a.jsonl"), [{"=note": text, "text": "jazz"} for text in TRAPS + texts])
    cli("a.jsonl", "--keep-columns", "-o", "out.xlsx", "--overwrite")
    rows = CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[0] for row in rows] == ["=note", *TRAPS, *texts]


def test_a_csv_file_suits_a_spreadsheet(cli):
    write_lines(
        Path("a.jsonl"), [{"=note": text, "text": "jazz"} for text in [*TRAPS[2:6], "-1+1", -1.5, "\ud800", "学"]]
    )
    cli("a.jsonl", "--keep-columns", "-o", "out.csv")
    notes = [row[0] for row in read_rows("out.csv")]
    assert notes == ["'=note", "'+A1", "'-A1", "'@A1", "'\t=1", "'-1+1", "-1.5", "\\ud800", "学"]
    assert Path("out.csv").read_bytes().startswith(codecs.BOM_UTF8)


def test_excel_s_limits(cli, monkeypatch):
    monkeypatch.setattr(sheet_excel, "MAX_ROWS", 3)
    write_rows("a.csv", [["text", "note"], ["jazz", "x" * 40_000], ["yeast", ""], ["coral", ""]])
    status, _, error = cli("a.csv", "--keep-columns", "-o", "out.xlsx")
    assert (status, error[:17]) == (1, "Sheet1!B2 was cut")
    sheets = [[row[0] for row in rows] for rows in read_book("out.xlsx").values()]
    assert sheets == [["text", "jazz", "yeast"], ["text", "coral"]]


def test_without_keep_columns_a_row_has_its_id(cli):
    write_lines(Path("a.jsonl"), [{"id": 1, "text": "jazz", "more": 2}, {"id": 2, "text": 7}])
    cli("a.jsonl", "-o", "out.xlsx")
    assert [row[:2] for row in read_book("out.xlsx")["Sheet1"]] == [["id", "keyphrases"], [1, "jazz"]]


@pytest.mark.parametrize("flags", [["--keep-columns", "-o", "out.html"], ["-o", "out.xlsx", "--explain"]])
def test_flags_that_do_not_fit_the_format(cli, corpus, flags):
    assert (cli(corpus, *flags)[0], folder()) == (2, {})
