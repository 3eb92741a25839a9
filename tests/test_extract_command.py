# ruff: noqa: F811  (the fixtures are imported)
import csv
import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from extracting import cli, folder, ids, read_rows, start, write_rows  # noqa: F401
from tiny import phrases, read_lines, tiny_model, write_lines

from hybridmatch import Extractor
from hybridmatch.formats.text import InputError
from hybridmatch_cli.phrase_lists import read_labels, read_phrases
from hybridmatch_cli.writers import Csv, Table

TEXT = "Wild yeast makes bread rise, and bakers feed it flour."
HOSTILE = "<script>document.title='run'</script><img src=x onerror=\"document.title='run'\">"


def first_result(cli, *arguments):
    return read_lines(cli(*arguments, "--format", "jsonl")[1])[0]


def test_options_are_flags(cli):
    Path("a.txt").write_text(TEXT)
    Path("terms.txt").write_text("bread\nflour\nwild yeast\n")
    out = cli("a.txt", "--candidates", "terms.txt", "--exclude", "bread,rye", "--max-words", "1", "--format", "jsonl")[
        1
    ]
    assert phrases(read_lines(out)[0]["keyphrases"]) == ["flour"]
    assert cli("a.txt", "--top-k", "0")[::2] == (2, "Error: top_k must be a whole number of 1 or more, not 0.\n")
    assert cli("a.txt", "--candidates", "typo.txt")[0] == 2
    assert cli("a.txt", "--candidates", " ")[::2] == (2, "Error: --candidates holds no phrases.\n")


def test_users_text_stays_text(cli):
    write_lines(Path("a.jsonl"), [{"id": "=1+1", "text": "jazz"}, {"id": "\x1b[2Jx\ud800", "text": "jazz"}])
    assert [row[0] for row in csv.reader(io.StringIO(cli("a.jsonl", "--format", "csv")[1]))][1] == "'=1+1"
    assert "\\x1b[2Jx" in cli("a.jsonl")[1]
    assert "\x1b" not in cli("\x1b[2J.txt")[2]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_report_in_a_browser(cli, tmp_path):
    write_lines(Path("a.jsonl"), [{"id": HOSTILE, "text": f"{HOSTILE} 😀 wild yeast"}, {"text": "Wild yeasts."}])
    assert cli("a.jsonl", "--candidates", "wild yeast,yeast", "-o", "report.html")[0] == 0
    quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
    browser = ["chromium", "--headless", *quiet.split(), "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}"]
    browser += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    page = subprocess.check_output(
        [*browser, "--dump-dom", (tmp_path / "report.html").as_uri()], text=True, timeout=120
    )
    assert "<title>Keyphrases</title>" in page
    assert not re.search("<(script|img|link)", page)
    assert "".join(re.findall("<mark[^>]*>(.*?)</mark>", re.search("😀.*", page)[0])) == "wild yeast"
    assert '<li>wild yeast <span class="faint">2</span>' in page
    assert not Path("report.html.partial").exists()


def test_help_imports_nothing_slow():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "hybridmatch_cli", "--help"], capture_output=True, text=True
    )
    assert "extract" in imports.stdout
    assert not re.search("torch|transformers|numpy", imports.stderr)


def test_extracting_imports_only_what_it_needs(start):
    Path("a.txt").write_text(TEXT)
    with start("a.txt", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, stdout=subprocess.PIPE) as job:
        out, imports = job.communicate()
    assert "×" in out
    modules = set(re.findall(r"\| +(\w+)", imports))
    assert "onnxruntime" in modules
    assert not modules & {"torch", "transformers", "pyarrow", "openpyxl", "xlsxwriter", "jinja2", "lxml", "pandas"}


def test_steering_flags_reach_the_extractor(cli, checkpoint):
    Path("a.txt").write_text(TEXT)
    extract = Extractor(checkpoint)
    for flags, options in [
        (["--stop-words", "yeast,bakers"], {"stop_words": ["yeast", "bakers"]}),
        (["--focus", "flour, bread"], {"focus": "flour, bread"}),
        (["--language", "DE"], {"language": "de"}),
    ]:
        result = first_result(cli, "a.txt", *flags)
        assert (result["language"], result["keyphrases"]) == next(extract.with_languages([TEXT], **options))
        assert result != first_result(cli, "a.txt")
    assert result["language"] == "de"


def test_only_top_k_lifts_the_floor(command):
    tiny_model(score_floor=1.0).save_pretrained("strict")
    Path("a.txt").write_text(TEXT)
    run = ("extract", "a.txt", "--model", "strict", "--backend", "torch")
    assert len(first_result(command, *run)["keyphrases"]) < len(first_result(command, *run, "--top-k", 5)["keyphrases"])


@pytest.mark.parametrize("value", ["./terms", "../terms", "/terms", "~/terms", "terms.xlsx", "My terms.DOCX", "t.lst"])
@pytest.mark.parametrize("flag", ["--candidates", "--exclude", "--stop-words"])
def test_what_looks_like_a_file_must_be_one(cli, flag, value):
    status, _, error = cli("-", flag, value)
    assert (status, error) == (2, f"Error: {flag} {value}: No such file or directory\n")


@pytest.mark.parametrize("value", [".NET", "Node.js", "TCP/IP", "flour,package.json", "./a,./b", "word " * 9000 + "x"])
def test_phrases_that_are_no_files(value):
    assert read_phrases(value, "--candidates", None) == value.split(",")


def test_phrases_from_files(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Term", "Added by"], ["wild yeast", "sales"], [], ["flour", "sales"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    (tmp_path / "a.csv").write_text('"wild yeast"\nflour\n')
    (tmp_path / "a").write_text("wild yeast\r\n\r\nflour")
    for name in ("a.xlsx", "a.csv", "a"):
        assert read_phrases(str(tmp_path / name), "--candidates", None) == ["wild yeast", "flour"]
    (tmp_path / "a.txt").write_bytes("дрожжи".encode("cp1251"))
    assert read_phrases(str(tmp_path / "a.txt"), "--candidates", "cp1251") == ["дрожжи"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "label,alias\nBaking,bread\nBaking,flour\nMusic,\n"),
        ("a.csv", "Baking,bread; flour\n\nMusic\n"),
        ("a.csv", "Baking, bread; flour\nMusic,\n"),
        ("a.csv", "Music\nBaking,bread|flour\n"),
        ("a.csv", 'Our labels\n\nCategory;Synonyms\nBaking;"bread, flour"\nMusic;\n'),
        ("a.csv", "label,aliases\nBaking,bread,flour\nMusic\n"),
        ("a.csv", "Alias,Notes,Label\nbread,ask sales,Baking\nflour,,\n,,Music\n"),
        ("a.tsv", "Baking\tbread, flour\nMusic\t\n"),
        ("a.jsonl", '{"label": "Baking", "aliases": ["bread", "flour"]}\n{"aliases": [], "label": "Music"}\n'),
        ("a.json", '{"Baking": ["bread", "flour"], "Music": []}'),
    ],
)
def test_labels_as_users_save_them(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read_labels(str(tmp_path / name), None) == {"Baking": ["bread", "flour"], "Music": []}


@pytest.mark.parametrize("content", ["", "label,alias\n", "Baking,bread,ask sales\nMusic,jazz,old\n", 'a,"b\n'])
def test_labels_that_are_unclear(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match="--labels"):
        read_labels(str(tmp_path / "a.csv"), None)


def test_labels_show_in_every_format(cli):
    Path("a.txt").write_text(TEXT)
    write_rows("labels.csv", [["label", "aliases"], ["Baking", "bread; flour"], ["Music", "jazz"]])
    [record] = first_result(cli, "a.txt", "--labels", "labels.csv")["keyphrases"]
    assert (record["label"], len(record["mentions"])) == ("Baking", 2)
    assert "2×  Baking" in cli("a.txt", "--labels", "labels.csv")[1]
    for flags in ([], ["--keep-columns"]):
        cli("a.txt", "--labels", "labels.csv", "-o", "out.csv", "--overwrite", *flags)
        assert [row[3] for row in read_rows("out.csv")] == ["labels", "Baking"]
    assert cli("a.txt", "--labels", "labels.csv", "-o", "labels.csv", "--overwrite")[0] == 2


def test_scripts_show_properly():
    persian, hindi = "کتاب\u200cها", "क्\u200dष"
    records = [{"keyphrase": text, "score": 0.5, "mentions": [0]} for text in ("abcdefgh", "机器学习", persian, hindi)]
    lines = Table().write({"id": 1, "keyphrases": records}).splitlines()
    assert lines[1:3] == ["  0.50  abcdefgh    1×", "  0.50  机器学习    1×"]
    assert lines[3] == f"  0.50  \u2068{persian}\u2069      1×"
    assert f"机器学习; {persian}; {hindi}," in Csv(has_labels=False).write({"id": 1, "keyphrases": records})


def test_overwriting_spares_inputs_and_waits_for_a_result(cli):
    Path("in").mkdir()
    Path("in/a.csv").write_text("id,text\n1,jazz\n")
    assert cli("in", "-o", "in/a.csv", "--overwrite")[0] == 2
    assert [cli("in", "-o", "in/out.jsonl", "--overwrite")[0] for _ in range(2)] == [0, 0]
    assert cli("typo.csv", "-o", "in/out.jsonl", "--overwrite")[0] == 1
    assert ids("in/out.jsonl") == ["1"]


@pytest.mark.parametrize("output", ["a.csv", "link.csv", "hard.csv", ".", "missing/out.csv"])
def test_outputs_that_cannot_be(cli, output):
    Path("a.csv").write_text("id,text\n1,jazz\n")
    Path("link.csv").symlink_to("a.csv")
    Path("hard.csv").hardlink_to("a.csv")
    before = folder()
    assert cli("a.csv", "-o", output, "--format", "csv", "--overwrite")[0] == 2
    assert folder() == before


def test_a_symlink_loop_is_named(cli):
    Path("loop.txt").symlink_to("loop.txt")
    Path("a.txt").write_text(TEXT)
    status, _, error = cli("loop.txt", "a.txt", "-o", "out.jsonl")
    assert (status, ids("out.jsonl")) == (1, ["a.txt"])
    assert error.startswith("loop.txt: ")


@pytest.mark.parametrize(
    ("name", "module", "source"),
    [("extract", "wcwidth", "itself"), ("speed", "nltk.stem", "`train`"), ("audit", "openai", "`llm`")],
)
def test_a_missing_module_names_its_extra(command, monkeypatch, name, module, source):
    def missing(_):
        raise ModuleNotFoundError(name=module)

    monkeypatch.setattr("hybridmatch_cli.main.import_module", missing)
    status, _, error = command(name, "a.csv")
    assert status == 2
    assert source in error
