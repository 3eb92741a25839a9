import csv
import gzip
import io
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny import write_lines

from hybridmatch.formats.documents import html_text, markdown_text, pdf_text, plain_text
from hybridmatch.formats.labelled import Columns, read_file
from hybridmatch.formats.tables import read_table
from hybridmatch.formats.text import SAMPLE_BYTES, InputError, decode, open_text

ROWS = [["1", "Café prices, “fair” trade;\nand more", "café prices; trade"], ["2", "Jazz", "jazz"]]
EXPECTED = [("1", ROWS[0][1], ["café prices", "trade"]), ("2", "Jazz", ["jazz"])]
HEADER = ["id", "text", "keyphrases"]


def read(path, **columns):
    return [(d["id"], d["text"], d["keyphrases"]) for d in read_file(path, Columns(**columns))]


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def pdf_saying(text):
    writer = pypdf.PdfWriter()
    page, generic = writer.add_blank_page(300, 300), pypdf.generic
    name, dictionary = generic.NameObject, generic.DictionaryObject
    font = dictionary({name("/Subtype"): name("/Type1"), name("/BaseFont"): name("/Helvetica")})
    page[name("/Resources")] = dictionary({name("/Font"): dictionary({name("/F"): font})})
    content = generic.DecodedStreamObject()
    content.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    data = io.BytesIO()
    writer.write(data)
    return data.getvalue()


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
    "cell", ["a b; c", "a b|c", "a b, c", "[a b, c]", '["a b", "c"]', "['a b', 'c']", "['a b' 'c']"]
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
        ("a.jsonl", '{"text": 7, "tags": []}\n', "line 1: the text is int"),
        ("a.csv", "words,tags\na,b\n", "no column 'text' among words, tags.*--text_column"),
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
    with open_text(tmp_path / "a.txt") as file:
        assert file.read() == text


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc", "Cf"])), st.sampled_from(["utf-8", "utf-16"]))
def test_unicode_is_never_misread(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["café", "naïve résumé", "It’s €5 – “ok”", "Señor Müller"])
def test_short_windows_text(text):
    assert decode(text.encode("cp1252")) == text


def test_markdown_keeps_the_prose():
    source = "---\nlayout: post\n---\n# Wild yeast\nSee **[the guide](http://a.example)**.\n```\ncode\n```\n- a\n- b"
    assert markdown_text(source.encode()) == "Wild yeast\n\nSee the guide.\n\na\n\nb"


def test_html_keeps_the_main_content():
    body = "Wild\nyeast makes bread rise, and bakers have kept it alive for many thousands of years. " * 4
    page = f"<html><body><nav><a>Log in</a></nav><article><h1>Bread</h1><p>{body}</p></article><footer>Terms</footer>"
    assert html_text(page.encode()) == "Bread\n\n" + " ".join(body.split())


def test_pdf():
    assert pdf_text(pdf_saying("Wild yeast")) == "Wild yeast"
    with pytest.raises(InputError, match="has no text"):
        pdf_text(pdf_saying(""))
    with pytest.raises(InputError, match="damaged"):
        pdf_text(b"%PDF-1.4 nonsense")


@pytest.mark.parametrize(
    "data", [bytes(range(256)) * 50, bytes(1000), gzip.compress(bytes(range(256)) * 9, mtime=0)], ids=len
)
def test_a_binary_file_is_not_text(data):
    with pytest.raises(InputError, match="not text"):
        plain_text(data)


@pytest.mark.parametrize(
    ("content", "first_row"),
    [
        ("id,type,note\n1,bug,Broken\nx,text,Nice\n", {"id": "1", "type": "bug", "note": "Broken"}),
        ("Text,Export of tickets\n\nid,text\n1,Broken\n", {"id": "1", "text": "Broken"}),
        ("Export\ntext\nBroken\n", {"text": "Broken"}),
        ("Export\nid;note\n1;Broken, again\n", {"id": "1", "note": "Broken, again"}),
        ("Feedback\nBroken\nSlow; noisy\n", {"feedback": "Broken"}),
        ('id\ttext\n1\t"Jaws" is a film\n', {"id": "1", "text": '"Jaws" is a film'}),
        ("text,Labels,Labels\nBroken,a,b\n", {"text": "Broken", "labels": "a;b"}),
    ],
)
def test_the_header_is_told_from_titles_and_data(tmp_path, content, first_row):
    (tmp_path / "a.csv").write_text(content)
    assert next(read_table(tmp_path / "a.csv", ["text"])).cells == first_row


def test_mixed_encodings_are_refused():
    with pytest.raises(InputError, match="mixes UTF-8"):
        decode("café\n".encode() + "café\n".encode("cp1252"))


def test_markdown_keeps_what_its_html_holds():
    assert markdown_text(b"---\nIntro\n\n---\n<div>one<br>two</div>\n<!-- no -->") == "Intro\n\none\n\ntwo"
    assert markdown_text(b"") == ""


def test_a_pdfs_wrapped_words_are_rejoined():
    assert pdf_text(pdf_saying("learn-\\ning, well-\\nknown, well-known")) == "learning, well-known, well-known"
