import gzip
import io
import subprocess
import sys
import zipfile
from email.message import EmailMessage

import docx
import pptx
import pypdf
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reading import CASES, problem, read, saved, texts

PROSE = (
    "Heat pumps outsold gas boilers last year. A heat pump moves warmth from the outside air, so it cuts carbon "
    "emissions at the café."
)


def pdf_saying(*pages):
    writer, generic = pypdf.PdfWriter(), pypdf.generic
    name, dictionary = generic.NameObject, generic.DictionaryObject
    font = dictionary({name("/Subtype"): name("/Type1"), name("/BaseFont"): name("/Helvetica")})
    for text in pages:
        page = writer.add_blank_page(300, 300)
        page[name("/Resources")] = dictionary({name("/Font"): dictionary({name("/F"): font})})
        content = generic.DecodedStreamObject()
        content.set_data(f"BT /F 12 Tf 20 200 Td ({text}) Tj ET".encode())
        page.replace_contents(content.flate_encode())
    data = io.BytesIO()
    writer.write(data)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, PROSE) for name in ("a.txt.gz", "doc.docx", "deck.pptx", "front_toml.md")),
        ("mail_base64.eml", f"Heating\n\n{PROSE}"),
        ("front_hr.md", f"Note: this matters\n\n{PROSE}\n\nThe end."),
        ("talk.srt", "Last year more people bought heat pumps than gas boilers, which cuts carbon emissions."),
        (
            "lig.pdf",
            "Artificial intelligence improves traffic flow. Artificial intelligence needs efficient classifiers.",
        ),
    ],
)
def test_a_documents_text(name, expected):
    assert texts(CASES / name) == [expected]


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("angle.md", ["tag sparingly", PROSE]),
        ("angle2.md", ["size", PROSE]),
        ("deeplist.md", ["level14 item", "After the list"]),
        ("font.html", [f"Paragraph {number} is" for number in range(400)]),
        ("enc_iso-8859-2.html", ["Wałęsa"]),
        ("enc_shift_jis.html", ["トヨタ生産方式"]),
        ("hyph.pdf", "public-key chlorophyll photosynthesis state-of-the-art COVID-19 Sub-Saharan".split()),
        ("hyph.pdf", "sequestration développement acidification Eutrophication".split()),
    ],
)
def test_a_document_is_whole(name, parts):
    [text] = texts(CASES / name)
    assert [part for part in parts if part not in text] == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "---\nlayout: post\n---\n# Yeast\nSee **[the guide](http://a.example)**.\n```\ncode\n```\n- a",
            "Yeast\n\nSee the guide.\n\na",
        ),
        ("---\nIntro\n\n---\n<div>one<br>two</div>\n<!-- no -->", "Intro\n\none\n\ntwo"),
        ("<style>\np {}\n\n</style>\n\n![a cat](a.png)Jazz &amp; `blues`", "Jazz & blues"),
        ("<script> tags are slow.\n\n*Jazz*", "tags are slow.\n\nJazz"),
        ("Run it.\n```sh\nmake\n\n*Jazz*", "Run it.\n\nmake\n\nJazz"),
        ("", ""),
    ],
)
def test_markdown_keeps_the_prose(tmp_path, source, expected):
    assert texts(saved(tmp_path / "a.md", source)) == [expected]


def test_html_keeps_the_main_content(tmp_path):
    body = "Wild\nyeast makes bread rise, and bakers have kept it alive for many thousands of years. " * 4
    page = f"<html><body><nav><a>Log in</a></nav><article><h1>Bread</h1><p>{body}</p></article><footer>Terms</footer>"
    assert texts(saved(tmp_path / "a.html", page)) == ["Bread\n\n" + " ".join(body.split())]


@pytest.mark.parametrize(
    "obstacle", [f'<img src="data:image/png;base64,{"A" * 11_000_000}">', "<span>" * 400, "</body></html>"], ids=len
)
def test_html_is_read_to_its_end(tmp_path, obstacle):
    page = f"<html><body><p>{PROSE}</p>{obstacle}<p>Wild yeast makes bread rise at the café.</p>"
    assert "Wild yeast makes bread rise at the café." in texts(saved(tmp_path / "a.html", page))[0]


def test_a_stale_charset_does_not_garble_utf_8(tmp_path):
    assert texts(saved(tmp_path / "a.html", f'<meta charset="iso-8859-1"><p>{PROSE}</p>')) == [PROSE]


def test_a_pdf_loses_its_running_lines(tmp_path):
    assert "Acme Consulting Group" not in texts(CASES / "hdr_short.pdf")[0]
    pages = [f"Acme report\\n{body}\\nPage {number}" for number, body in enumerate(["Wild fer-", "mentation", "Jazz"])]
    assert texts(saved(tmp_path / "a.pdf", pdf_saying(*pages))) == ["Wild fermentation\n\nJazz"]


def test_a_pdfs_own_spelling_settles_a_hyphen(tmp_path):
    data = pdf_saying("learn-\\ning, e-\\nmail, e-mail, data-\\nset, dataset, pre-\\nand post-war")
    assert texts(saved(tmp_path / "a.pdf", data)) == ["learning, e-mail, e-mail, dataset, dataset, pre- and post-war"]


def test_pages_without_text_are_counted(tmp_path):
    assert "2 of 3 pages" in read(saved(tmp_path / "a.pdf", pdf_saying("Jazz", "Scanned 2", "Scanned 3"))).notes[0]
    assert "9 of 10 pages have no text" in read(CASES / "partscan.pdf").notes[0]


def test_word_gives_tables_and_insertions_but_no_deletions(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("Wild ")._p
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>cats</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>yeast</w:t></w:r></w:ins>"))
    document.add_table(1, 2).cell(0, 1).text = "Rye"
    document.add_paragraph("Jazz")
    document.save(tmp_path / "a.docx")
    assert texts(tmp_path / "a.docx") == ["Wild yeast\n\nRye\n\nJazz"]


def test_slides_give_groups_tables_and_notes(tmp_path):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    slide.shapes.title.text = "Bread"
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Wild yeast"
    slide.shapes.add_table(1, 1, 0, 0, 9, 9).table.cell(0, 0).text = "Rye"
    slide.notes_slide.notes_text_frame.text = "Jazz"
    deck.save(tmp_path / "a.pptx")
    assert texts(tmp_path / "a.pptx") == ["Bread\n\nWild yeast\n\nRye\n\nJazz"]


@pytest.mark.parametrize(("name", "pack"), [("a.mbox", bytes), ("a.mbox.gz", gzip.compress)])
def test_a_mailbox_is_a_table(tmp_path, name, pack):
    first, second = EmailMessage(), EmailMessage()
    first["Subject"], first["Date"] = "Café", "Tue, 02 Jan 2024 03:04:05 +0000"
    first.set_content("Wałęsa", charset="iso-8859-2")
    first.add_attachment("an attachment")
    second.set_content("<style>p {}</style><p>Wild yeast</p>Jazz", subtype="html")
    result = read(saved(tmp_path / name, pack(b"\n".join(mail.as_bytes(unixfrom=True) for mail in (first, second)))))
    assert result.texts == ["Café\n\nWałęsa", "Wild yeast\n\nJazz"]
    assert result.items[0].row.get("date", "--group-by").year == 2024


def test_rolling_captions_say_each_line_once(tmp_path):
    cues = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>wild\n\nNOTE no\n\n"
    cues += "last\n00:02.000 --> 00:03.000 align:start\nwild\nyeast &amp; rye\n"
    assert texts(saved(tmp_path / "a.vtt", cues)) == ["wild yeast & rye"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.rtf", (CASES / "note.rtf").read_bytes(), "RTF files"),
        ("a.txt", (CASES / "note.rtf").read_bytes(), "RTF files"),
        ("a.xml", "<a>Jazz</a>", "XML files"),
        ("a.doc", "Jazz", "old Word files"),
        ("a", b"\x89PNG\r\n", "image files"),
        ("a.txt", bytes(range(256)) * 50, "not text"),
        ("a.txt", bytes(1000), "not text"),
        ("a.txt", (CASES / "enc_utf8_cut.txt").read_bytes(), "cut short"),
        ("a.pdf", pdf_saying(""), "has no text"),
        ("a.html", "", "no main text"),
        ("a.html", "<!-- nothing -->", "no main text"),
        *((f"a.{suffix}", "nonsense", "damaged") for suffix in ("pdf", "docx", "pptx", "srt", "xlsx", "parquet")),
        ("a.mbox", "nonsense", "not a mailbox"),
        ("a.md", "> " * 300 + "Jazz", "nest too deeply"),
        ("a.html", "<div>" * 3000, "can't be read past line 1"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_refusal_names_the_cause(tmp_path, name, content, message):
    assert message in problem(saved(tmp_path / name, content))


@pytest.mark.parametrize(
    "name", ["a.txt.gz", "a.csv.gz", "a.json.gz", "a.mbox.gz", "a.docx", "a.pptx", "a.xlsx", "a.pdf"]
)
def test_a_small_file_may_not_unpack_to_a_huge_one(tmp_path, name):
    huge, path = " " * 20_000_000, tmp_path / name
    if name.endswith((".gz", ".pdf")):
        saved(path, pdf_saying(huge) if name == "a.pdf" else gzip.compress(huge.encode()))
    else:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.xml", huge)
    assert "it unpacks to more than 10 MB" in problem(path)


def test_text_and_csv_import_no_other_formats_library(tmp_path):
    program = "import reading, sys; assert len(reading.texts(*sys.argv[1:])) == 6; print(*sys.modules)"
    arguments = [sys.executable, "-c", program, saved(tmp_path / "a.txt", PROSE), CASES / "sparse.csv"]
    modules = subprocess.check_output(arguments, cwd=CASES.parent.parent, text=True).split()
    heavy = "pyarrow lxml trafilatura pypdf openpyxl python_calamine markdown_it docx pptx pysubs2 spellchecker"
    assert not set(modules) & set(heavy.split())
