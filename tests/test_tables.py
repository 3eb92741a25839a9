import csv
import datetime
import gzip
import io
import re
import tracemalloc
import zipfile
import zlib

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import CASES, problem, read, saved, texts

from hybridmatch.formats.text import InputError

WORDS = st.sampled_from(["text", "review", "id", "a", "7", " ", '"', ",", ";", "|", "\t", "\n", "\n\n"])
CELLS = st.lists(WORDS, max_size=6).map(lambda words: "".join(words).strip())


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def open_document(path, *tables):
    def row(content, repeated=1):
        return f'<table:table-row table:number-rows-repeated="{repeated}">{content}</table:table-row>'

    def cell(text, column):
        gap = f'<table:table-cell table:number-columns-repeated="{column}"/>' if column else ""
        return f'{gap}<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'

    sheets = "".join(
        f'<table:table table:name="S{number}">'
        + "".join((row("<table:table-cell/>", gap) if gap else "") + row(cell(*at)) for gap, *at in table)
        + "</table:table>"
        for number, table in enumerate(tables)
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content>{sheets}</office:document-content>")
    return path


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("ml_wide.csv", 3, "Notes\nWe checked the title, abstract, and keywords of each paper\nend"),
        ("ml_tab.csv", 2, "Hello\nname | description | price\nline three"),
        ("ml_tickets.csv", 3, "Hello team\n\nDescription\nThe VPN client fails after the update.\nThanks"),
        ("sparse.csv", 5, "The printer is broken"),
        ("sparse.xlsx", 5, "The printer is broken"),
        ("list_keyword_row.csv", 5, "Printer is broken again"),
        ("pandas_index.csv", 2, "Heat pumps"),
        ("list_commas.csv", 3, "Printer is broken, again"),
        ("tsv_one_bad.tsv", 3, "Heat pumps\nare efficient"),
        ("multi_same.xlsx", 2, "Heat pumps"),
        ("multi_lone.xlsx", 3, "Heat pumps are loud"),
        ("multi_hidden.xlsx", 1, "Heat pumps"),
        ("ns.parquet", 1, "heat pump"),
        ("far.parquet", 1, "heat pump"),
        ("single.json", 1, "Heat pumps"),
    ],
)
def test_a_table_is_read_whole(name, count, first):
    result = read(CASES / name)
    assert (len(set(result.ids)), result.texts[0], result.problems, result.notes) == (count, first, [], [])


@pytest.mark.parametrize(
    ("name", "count", "message"),
    [
        ("quote_swallow.tsv", 1, "line 2: are the lines up to 4 rows of their own"),
        ("short_row.csv", 2, "line 3: it has 2 cells"),
        ("multi_diff.xlsx", 0, "Jan, Feb with --sheet"),
        ("multi_dictionary.xlsx", 0, "Responses, Codebook with --sheet"),
        ("enc_macroman.csv", 0, "--encoding"),
    ],
)
def test_what_is_not_read_is_named(name, count, message):
    assert len(read(CASES / name).texts) == count
    assert message in problem(CASES / name)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(
    ("content", "header_line"),
    [
        ("Export\nid,text\n1,Broken", 2),
        ("Review\nauthor,text\nAnn,Broken", 2),
        ("Export\ntext,status\nBroken,\nSlow,", 2),
        ("Export\ntext\nBroken", 2),
        ("# Exported today\n# By Ann\ntext\nBroken", 3),
        ("Details,,Values\nid,text,price\n1,Broken,7", 2),
        ("Export of June\nBy Ann\n\nreview\nBroken", 4),
        ("Text,Export of tickets\n\nid,text\n1,Broken", 3),
        ("Report\nAuthor,Ann\n\nid,text\n1,Broken", 4),
        ("a\nb\nc\nd\ne\n\nname,body,2024\nAnn,Broken,7", 7),
        ("\n\nid,text\n1,Broken", 1),
        ("body,type\nBroken,text\nSlow,review", 1),
        ("text,\nBroken,review\nSlow,done", 1),
        ("Remarks,\nBroken,\nSlow,\nLoud,review", 1),
        ("Feedback\nBroken\n\nReview\nSlow", 1),
        ("Remarks\nBroken\nText\nSlow", 1),
        ("text,status\n\nBroken,review\n\nSlow,open", 1),
    ],
)
def test_the_header_is_told_from_titles_and_data(tmp_path, suffix, content, header_line):
    path = saved(tmp_path / "a.csv", content)
    if suffix == ".xlsx":
        path = workbook(tmp_path / "a.xlsx", Data=csv.reader(content.splitlines()))
    result = read(path)
    assert (result.texts[0], result.problems) == ("Broken", [])
    titles = re.findall(r"line (\d+) was taken for the header", "".join(result.notes))
    assert titles == ([str(header_line)] if header_line > 1 else [])


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;|"), st.booleans())
def test_cells_may_hold_anything(tmp_path_factory, rows, delimiter, titled):
    rows = [[str(number), *cells] for number, cells in enumerate(rows)]
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter).writerows([*[["Export"]] * titled, ["id", "text", "status"], *rows])
    result = read(saved(tmp_path_factory.getbasetemp() / "any.csv", content.getvalue()))
    assert ([item.row.values for item in result.items], result.problems) == (rows, [])


def test_a_lone_column_without_a_header(tmp_path):
    assert "'Refund' was taken for the header; pass --no-header" in read(CASES / "list_oneword.csv").notes[0]
    assert texts(CASES / "list_oneword.csv", "--no-header")[0] == "Refund"
    path = saved(tmp_path / "a.csv", "Broken, again\nSlow, as ever\n")
    assert "--no-header" in problem(path)
    assert texts(path, "--no-header") == ["Broken, again", "Slow, as ever"]


def test_columns_without_a_header_are_numbered(tmp_path):
    result = read(saved(tmp_path / "a.csv", '"Slow, loud",007\n'), "--no-header", "--text-column=1", "--id-column=2")
    assert (result.ids, result.texts) == (["007"], ["Slow, loud"])


def test_an_unclosed_quotation_mark_in_tsv_is_text(tmp_path):
    assert texts(saved(tmp_path / "a.tsv", 'id\ttext\n1\t"Smart\n2\tGas\n3\t"Jaws" too\n')) == [
        '"Smart',
        "Gas",
        '"Jaws" too',
    ]


def test_the_flags_reach_what_is_refused_without_them():
    assert "crème brûlée" in texts(CASES / "enc_macroman.csv", "--encoding", "macroman")[0]
    assert texts(CASES / "multi_hidden.xlsx", "--sheet", "old") == ["Gas boilers"]
    assert "no sheet 'Mar'. Name one of Jan, Feb" in problem(CASES / "multi_same.xlsx", "--sheet", "Mar")
    with pytest.raises(InputError, match="no encoding named 'klingon'"):
        read("a.csv", "--encoding", "klingon")


@pytest.mark.parametrize("rows", [3, 3000])
@pytest.mark.parametrize(
    ("name", "header", "row"), [("a.csv.gz", "text\n", "é{}\n"), ("a.jsonl.gz", "", '{{"text": "é{}"}}\n')]
)
def test_the_rows_before_a_cut_are_read(tmp_path, rows, name, header, row):
    packer = zlib.compressobj(wbits=31)
    data = packer.compress((header + "".join(map(row.format, range(rows))) + "cu").encode()) + packer.flush(
        zlib.Z_SYNC_FLUSH
    )
    result = read(saved(tmp_path / name, data))
    assert result.texts == [f"é{number}" for number in range(rows)]
    assert "cut short" in result.problems[0]


@pytest.mark.parametrize(
    "content",
    ['{"text": "a"}\n{"text": "b"}', '[\n{"text": "a"}, {"text": "b"}]', '{\n "text": "a"\n}\n{\n "text": "b"\n}'],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_in_any_layout(tmp_path, content, encoding):
    assert texts(saved(tmp_path / "a.json.gz", gzip.compress(content.encode(encoding)))) == ["a", "b"]


def test_a_far_cell_costs_little_memory(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", Data=[["id", "text"], [1, "Jazz"]]))
    book["Data"]["XFD20000"] = "x"
    book.save(tmp_path / "a.xlsx")
    tracemalloc.start()
    found = texts(tmp_path / "a.xlsx")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == ["Jazz", ""]
    assert peak < 50e6


def test_open_document_sheets(tmp_path):
    table = [(1, "text", 1), (0, "Jazz", 1)]
    result = read(open_document(tmp_path / "a.ods", table, []))
    assert (result.ids, result.texts) == ([f"{tmp_path / 'a.ods'}:3"], ["Jazz"])
    assert "nearly empty sheet" in problem(open_document(tmp_path / "b.ods", [*table, (10**6, "x", 20)]))


def test_an_item_gives_the_users_row(tmp_path):
    path = saved(tmp_path / "a.csv", "Zip Code,,text,Tag,Tag\n007,x,Jazz,a,b\n\n,,,,\n008,,Rock,,\n\n")
    rows = [item.row for item in read(path, keep_empty_rows=True).items]
    assert rows[0].header.names == ("Zip Code", "", "text", "Tag", "Tag")
    assert rows[0].values == ["007", "x", "Jazz", "a", "b"]
    assert [(row.line, row.is_empty, len(row.values)) for row in rows] == [(n, n in (3, 4), 5) for n in range(2, 6)]
    assert rows[3].get("zip_code", "--group-by") == "008"
    with pytest.raises(InputError, match="--group-by 'city' is not among its columns: Zip Code, text"):
        rows[0].get("city", "--group-by")
    assert len(read(path).items) == 2


def test_typed_values_stay_typed(tmp_path):
    names = ["id", "text", "zip", "day", "time", "price", "note"]
    values = [7, "Jazz", "007", datetime.date(2024, 1, 2), datetime.datetime(2024, 1, 2, 3, 4), 1.5, None]
    pyarrow.parquet.write_table(pyarrow.table([[value] for value in values], names), tmp_path / "a.parquet")
    items = read(workbook(tmp_path / "a.xlsx", Data=[names, values]), tmp_path / "a.parquet").items
    assert [list(item.row.values) for item in items] == [values, values]
    assert [item.id for item in items] == ["7", 7]


def test_a_date_that_python_cannot_hold():
    assert str(read(CASES / "far.parquet").items[0].row.values[1]).startswith("9999-12-31")


def test_a_small_parquet_file_may_not_unpack_to_a_huge_one(tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"text": ["a" * 20_000_000]}), tmp_path / "a.parquet", compression="zstd")
    assert "it unpacks to more than 10 MB" in problem(tmp_path / "a.parquet")


def test_an_old_workbook_with_a_far_cell():
    first, far = (item.row for item in read(CASES / "far.xls").items)
    assert first.values == [7, "Jazz", datetime.date(2024, 1, 2), True]
    assert (far.line, far.values[255]) == (65536, "x")
