import csv
import gzip
import io
import json
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import CASES
from tiny import write_lines

from hybridmatch.formats.labelled import Columns, read_file
from hybridmatch.formats.streams import SAMPLE_BYTES, read_lines
from hybridmatch.formats.text import InputError, decode
from hybridmatch.training.cache import load_file
from hybridmatch.training.corpora import load_data
from hybridmatch.training.settings import parse_settings

ROWS = [["1", "Café prices, “fair” trade;\nand more", "café prices; trade"], ["2", "Jazz", "jazz"]]
EXPECTED = [("1", ROWS[0][1], ["café prices", "trade"]), ("2", "Jazz", ["jazz"])]
HEADER = ["id", "text", "keyphrases"]


def read(path, **columns):
    return [(d["id"], d["text"], d["keyphrases"]) for d in read_file(path, Columns(**columns))]


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "rows",
    [[HEADER, *ROWS], [["Export, June"], [], [" ID", "Text", "Key Phrases"], ROWS[0], [], ["", "", ""], ROWS[1]]],
    ids=["clean", "untidy"],
)
def test_a_csv_as_people_save_it(tmp_path, encoding, delimiter, rows):
    path = tmp_path / "data.CSV"
    path.write_text(as_csv(rows, delimiter), encoding=encoding, newline="\r\n")
    assert read(path) == EXPECTED


def test_other_tables(tmp_path):
    records = [dict(zip(HEADER, row, strict=True)) for row in EXPECTED]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), tmp_path / "a.parquet")
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress("\n\n".join(map(json.dumps, records)).encode()))
    (tmp_path / "a.json").write_text(json.dumps(records, indent=2))
    workbook = openpyxl.Workbook()
    for row in [["Export"], [], HEADER, *([int(row[0]), *row[1:]] for row in ROWS)]:
        workbook.active.append(row)
    workbook.save(tmp_path / "a.xlsx")
    assert [read(path) for path in tmp_path.iterdir()] == [EXPECTED] * 4


@pytest.mark.parametrize(
    "cell",
    [
        "a b; c",
        "a b|c",
        "a b, c",
        "[a b, c]",
        '["a b", "c"]',
        "['a b', 'c']",
        "['a b' 'c']",
        "('a b', 'c')",
        "{'a b', 'c'}",
        '{"a b",c}',
        "<a b><c>",
    ],
)
def test_a_cell_of_keyphrases(tmp_path, cell):
    assert read(write_lines(tmp_path / "a.jsonl", [{"text": "", "keyphrases": cell}]))[0][2] == ["a b", "c"]


@pytest.mark.parametrize(
    "record",
    [
        {"url": "u", "text": "a b c", "VDOM": "[]", "KeyPhrases": [["a", "b"], ["z"], []]},
        {"url": "u", "text": "a b c", "VDOM": "[]", "KeyPhrases": '[["a", "b"], ["z"], []]'},
        {"id": "u", "document": ["a", "b", "c"], "extractive_keyphrases": ["a b"], "abstractive_keyphrases": ["z"]},
    ],
)
def test_openkps_forms(tmp_path, record):
    assert read(write_lines(tmp_path / "a.jsonl", [record])) == [("u", "a b c", ["a b", "z"])]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a", "tags": []}\n\n{"text"\n', "a.jsonl, line 3: this is not JSON"),
        ("a.jsonl", '{"text": 7, "tags": []}\n', "line 1: its 'text' is int"),
        ("a.csv", "words,tags\na,b\n", "Name one of words, tags with --text-column"),
        ("a.csv", 'text,tags\n"a\nb",c\nd,e,f\n', "line 4: it has 3 cells"),
        ("a.csv", 'text,tags\n"a,b\nc,d\n', "line 2: a quotation mark.*line 3"),
        ("a.csv", "text,Text,tags\na,b,c\n", "more than one column named text"),
        ("a.csv", "", "no rows"),
        ("a.parquet", "nonsense", "a.parquet: "),
        ("a.xlsx", "nonsense", "a.xlsx: "),
        ("a.csv.gz", "nonsense", "a.csv.gz: "),
    ],
)
def test_a_bad_row_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("shift", range(3))
def test_the_encoding_is_found_deep_in_a_large_file(tmp_path, encoding, shift):
    text = "a" * (SAMPLE_BYTES + shift) + "the café’s “€” menu\n" * 20_000
    (tmp_path / "a.txt").write_text(text, encoding=encoding)
    assert "".join(read_lines(tmp_path / "a.txt")) == text


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc", "Cf"])), st.sampled_from(["utf-8", "utf-16"]))
def test_unicode_is_never_misread(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["café", "naïve résumé", "It’s €5 – “ok”", "Señor Müller"])
def test_short_windows_text(text):
    assert decode(text.encode("cp1252")) == text


def test_mixed_encodings_are_refused():
    with pytest.raises(InputError, match="mixes UTF-8"):
        decode("café\n".encode() + "café\n".encode("cp1252"))


@pytest.mark.parametrize(
    ("data", "message"),
    [("Большой театр".encode()[:-1], "cut short"), ("Большой театр".encode("cp1251"), "name its encoding")],
)
def test_other_text_is_not_passed_off_as_windows_1252(data, message):
    with pytest.raises(InputError, match=message):
        decode(data)


def test_brackets_in_midas_corpora(tmp_path):
    record = {"document": ["f", "-LRB-", "x", "-RRB-", "-LSB-"], "extractive_keyphrases": ["f -lrb- x -rrb-"]}
    assert read(write_lines(tmp_path / "a.jsonl", [record]))[0][1:] == ("f ( x ) [", ["f ( x )"])


def test_the_labelled_cases():
    assert [phrases for *_, phrases in read(CASES / "ml_lab.csv")] == [["heat pumps"], ["wild yeast"]]
    lists = [phrases for *_, phrases in read(CASES / "lab_a.csv")]
    assert lists[1] == ["python", "solar-panels"]
    assert lists[4:7] == [["heat pumps", "gas"], ["heat pumps", "gas"], ["Alzheimer's", "O'Brien"]]


def test_labels_in_columns_of_one_name(tmp_path):
    (tmp_path / "a.csv").write_text("text,Labels,Labels\nBroken,a,b\n")
    assert read(tmp_path / "a.csv") == [(f"{tmp_path / 'a.csv'}:2", "Broken", ["a", "b"])]


def test_the_trainer_takes_the_file_flags(tmp_path):
    def texts(*flags):
        data = load_data(parse_settings(list(map(str, flags))))
        return {text for part in [data.training[0].documents, *data.validation.values()] for text in part["text"]}

    (tmp_path / "a.csv").write_text("Большой театр;театр\nСтарый парк;парк\n", encoding="cp1251")
    flags = "--no-header --encoding cp1251 --text_column 1 --keyphrases_column 2".split()
    assert texts("--train_file", tmp_path / "a.csv", *flags) == {"Большой театр", "Старый парк"}
    flags = "--sheet feb --text_column comment --keyphrases_column comment".split()
    assert texts("--train_file", CASES / "multi_diff.xlsx", *flags) == {"Gas boilers", "Wind farms"}


def test_rows_without_ids_are_named_alike_by_extract_and_benchmark(command, checkpoint):
    Path("a.csv").write_text("Export\n\ntext,tags\nwild yeast,wild yeast\n")
    command("extract", "./a.csv", "--model", checkpoint, "--backend", "torch", "-o", "out.jsonl")
    assert command("benchmark", "./a.csv", "--systems", "out.jsonl")[0] == 0


def test_the_cache_sees_an_edit_that_keeps_the_size_and_the_times(tmp_path, monkeypatch):
    path = tmp_path / "a.csv"
    path.write_text("text,tags\nrock,a\n")
    first, stat = path.stat(), Path.stat
    monkeypatch.setattr(Path, "stat", lambda self, **options: first if self == path else stat(self, **options))
    assert load_file(path, Columns())[0]["text"] == "rock"
    path.write_text("text,tags\njazz,a\n")
    assert load_file(path, Columns())[0]["text"] == "jazz"
