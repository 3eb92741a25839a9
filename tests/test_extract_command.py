import csv
import io
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from tiny import phrases, read_lines, write_corpus, write_lines

TEXT = "Wild yeast makes bread rise, and bakers feed it flour."
HOSTILE = "<script>document.title='run'</script><img src=x onerror=\"document.title='run'\">"


@pytest.fixture
def cli(command, checkpoint):
    return lambda *arguments: command("extract", "--model", checkpoint, "--dtype", "float32", *arguments)


def ids(output):
    return [line["id"] for line in read_lines(output)]


def test_options_are_flags(cli):
    Path("a.txt").write_text(TEXT)
    Path("terms.txt").write_text("bread\nflour\nwild yeast\n")
    out = cli("a.txt", "--candidates", "terms.txt", "--exclude", "bread,rye", "--max-words", "1", "--format", "jsonl")[
        1
    ]
    assert phrases(read_lines(out)[0]["keyphrases"]) == ["flour"]
    assert cli("a.txt", "--top-k", "0")[::2] == (2, "Error: top_k must be a whole number of 1 or more, not 0.\n")
    assert cli("a.txt", "--candidates", "typo.txt")[0] == 2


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


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_resuming_from_any_byte_loses_and_repeats_nothing(cli, name):
    write_lines(Path("a.jsonl"), [{"id": i, "text": "jazz"} for i in ("a", "a", "=b", "c\nd")])
    cli("a.jsonl", "-o", name)
    whole = Path(name).read_bytes()
    for size in (0, 3, whole.index(b"\n") + 1, len(whole) // 2, len(whole) - 1, len(whole)):
        Path(name).write_bytes(whole[:size])
        assert cli("a.jsonl", "-o", name, "--resume")[0] == 0
        assert Path(name).read_bytes() == whole


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.html"])
@pytest.mark.parametrize("extra", [[], ["--resume"]])
def test_someone_elses_file_is_never_touched(cli, corpus, name, extra):
    Path(name).write_text("my notes")
    assert cli(corpus, "-o", name, *extra)[0] == 2
    assert Path(name).read_text() == "my notes"


def test_resuming_after_a_real_kill(cli, checkpoint):
    write_corpus(Path("a.jsonl"), 1500)
    output = Path("out.jsonl")
    with subprocess.Popen(
        [sys.executable, "-m", "hybridmatch_cli", "extract", "a.jsonl", "--model", checkpoint, "-o", output]
    ) as job:
        while not (output.exists() and output.stat().st_size) and job.poll() is None:
            time.sleep(0.005)
        job.kill()
    assert 0 < output.read_text().count("\n") < 1500
    cli("a.jsonl", "-o", output, "--resume")
    assert ids(output.read_text()) == [f"doc{n}" for n in range(1500)]


def test_two_processes_write_each_document_once(checkpoint, tmp_path):
    write_corpus(tmp_path / "a.jsonl", 131)
    launch = "import accelerate, hybridmatch_cli.main; accelerate.debug_launcher(hybridmatch_cli.main.main)"
    arguments = ["extract", "a.jsonl", "--model", checkpoint, "-o", "out.jsonl"]
    subprocess.run([sys.executable, "-c", launch, *arguments], cwd=tmp_path, check=True, timeout=300)
    assert ids((tmp_path / "out.jsonl").read_text()) == [f"doc{n}" for n in range(131)]


def test_help_imports_nothing_slow():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "hybridmatch_cli", "--help"], capture_output=True, text=True
    )
    assert "extract" in imports.stdout
    assert not re.search("torch|transformers|numpy", imports.stderr)


def test_overwriting_spares_inputs_and_waits_for_a_result(cli):
    Path("in").mkdir()
    Path("in/a.csv").write_text("id,text\n1,jazz\n")
    assert cli("in", "-o", "in/a.csv", "--overwrite")[0] == 2
    assert [cli("in", "-o", "in/out.jsonl", "--overwrite")[0] for _ in range(2)] == [0, 0]
    assert cli("typo.csv", "-o", "in/out.jsonl", "--overwrite")[0] == 1
    assert ids(Path("in/out.jsonl").read_text()) == ["1"]


def test_resuming_tells_tables_with_the_same_ids_apart(cli):
    Path("a.csv").write_text("id,text\n1,jazz\n")
    Path("b.csv").write_text("id,text\n1,yeast\n")
    cli("a.csv", "-o", "out.jsonl")
    assert cli("b.csv", "-o", "out.jsonl", "--resume")[0] == 2
    assert cli("b.csv", "a.csv", "-o", "out.jsonl", "--resume")[0] == 0
    assert [phrases(line["keyphrases"]) for line in read_lines(Path("out.jsonl").read_text())] == [["jazz"], ["yeast"]]


def test_resuming_spares_a_labelled_file(cli, corpus):
    Path("out.jsonl").write_text('{"id": 1, "text": "my labelled text", "keyphrases": ["x"]}')
    assert cli(corpus, "-o", "out.jsonl", "--resume")[0] == 2
