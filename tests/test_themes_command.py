"""`hybridmatch themes`, and the two pages."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from collections_of_texts import about
from wcwidth import width

HOSTILE = '=1+1 <script>document.title="run"</script> \x1b[2J'
FOOTER = "\n\nThis message about jazz is confidential and is meant only for the person to whom it was addressed."


@pytest.fixture
def themes(command, checkpoint):
    rows = [(text + FOOTER, "Phone", "25/01/2025") for text in about("wild yeast", 12)]
    rows += [(f"{HOSTILE} {text}" + FOOTER, HOSTILE, "03/02/2025") for text in about("sourdough", 10)]
    with Path("a.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "Product", "day"), *rows])
    Path("labels.csv").write_text("label,alias\n酵母菌,wild yeast\nخبز,sourdough\nMusic,jazz\n", encoding="utf-8")
    model = ["--model", checkpoint, "--backend", "torch", "--dtype", "float32"]
    return lambda *arguments: command("themes", *arguments, *model, "--labels", "labels.csv", "--language", "en")


def found(output, *names):
    return [tuple(json.loads(line)[name] for name in names) for line in output.splitlines()]


def test_standard_input_and_a_bad_row(themes, monkeypatch):
    lines = [json.dumps({"text": text + FOOTER}) for text in about("sourdough", 11)]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\n".join([*lines, "{broken"]).encode())))
    status, output, errors = themes("--format", "jsonl", "--input-format", "jsonl")
    assert (status, found(output, "keyphrase", "documents")) == (1, [("خبز", 11)])
    assert "stdin, line 12" in errors
    assert "Left out shared text" in errors


def test_groups_and_periods(themes):
    _, output, _ = themes("a.csv", "--group-by", "product", "--format", "jsonl")
    assert set(found(output, "group", "keyphrase", "documents")) == {("Phone", "酵母菌", 12), (HOSTILE, "خبز", 10)}
    _, output, _ = themes("a.csv", "--group-by", "day", "--period", "month", "--format", "jsonl")
    assert set(found(output, "group", "keyphrase", "rising")) == {
        ("2025-01", "酵母菌", False),
        ("2025-02", "خبز", True),
    }


def test_csv_has_the_trend_of_every_main_theme(themes):
    rows = csv.DictReader(themes("a.csv", "--group-by", "day", "--period", "month", "--format", "csv")[1].splitlines())
    trends = [(row["keyphrase"], row["2025-01"], row["2025-02"]) for row in rows if row["group"] == "(all)"]
    assert trends == [("酵母菌", "12", "0"), ("خبز", "0", "10")]


def test_a_column_may_be_missing_from_some_rows_but_not_from_all(themes):
    rows = [{"text": text} for text in about("sourdough", 8)] + [{"text": t, "kind": "a"} for t in about("jazz", 8)]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    _, output, errors = themes("a.jsonl", "--group-by", "kind", "--format", "jsonl")
    assert set(found(output, "group", "keyphrase")) == {("(blank)", "خبز"), ("a", "Music")}
    assert "blank in 8 documents" in errors
    Path("a.txt").write_text("jazz")
    assert "needs a table" in themes("a.txt", "--group-by", "kind")[2]


def test_the_table_lines_up_and_holds_no_escape_code(themes):
    status, output, _ = themes("a.csv", "--group-by", "product")
    assert status == 0
    assert "\x1b" not in output
    assert len({width(line) for line in output.splitlines()[1:4]}) == 1


def test_csv_holds_no_formula_and_replaces_no_file(themes):
    assert themes("a.csv", "--group-by", "product", "-o", "out.csv")[0] == 0
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        rows = {row["keyphrase"]: row for row in csv.DictReader(file)}
    assert (rows["خبز"]["group"][:5], rows["خبز"]["documents"]) == ("'=1+1", "10")
    assert "--overwrite" in themes("a.csv", "-o", "out.csv")[2]
    assert "also an input" in themes("a.csv", "-o", "a.csv", "--overwrite")[2]


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl", "out.html"])
def test_results_in_the_input_folder_are_not_read_back(themes, name):
    Path("in").mkdir()
    Path("a.csv").rename("in/a.csv")
    for _ in range(2):
        status, _, errors = themes("in", "-o", f"in/{name}", "--overwrite")
        assert (status, errors[:13]) == (0, "22 documents.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--group-by", "colour"], "not among its columns: text, Product, day"),
        (["--period", "month"], "need --group-by"),
        (["--group-by", "product", "--period", "month"], "needs a column of dates"),
        (["-o", "out.xlsx"], "with --format"),
    ],
)
def test_mistakes_are_named(themes, arguments, message):
    status, output, errors = themes("a.csv", *arguments)
    assert (status, output) == (2, "")
    assert message in errors


def test_the_report_counts_as_themes_does(themes, command, checkpoint):
    command("extract", "a.csv", "--model", checkpoint, "--backend", "torch", "--labels", "labels.csv", "-o", "a.html")
    listed = re.findall(r'<li>(.*) <span class="faint">(\d+)', Path("a.html").read_text(encoding="utf-8"))
    assert listed == [("酵母菌", "12"), ("خبز", "10")]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_in_a_browser_at_a_phones_width(themes, tmp_path):
    themes("a.csv", "--group-by", "day", "--period", "month", "-o", "themes.html")
    # The page runs no script, so another one holds it and measures it.
    page = json.dumps(Path("themes.html").read_text(encoding="utf-8")).replace("<", "\\u003c")
    Path("frame.html").write_text(f"""<iframe width=320></iframe><pre></pre><script>
        const frame = document.querySelector("iframe");
        frame.srcdoc = {page};
        frame.onload = () => {{
            const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
            all("summary").forEach(summary => summary.click());
            document.querySelector("pre").textContent = JSON.stringify({{
                title: page.title,
                fits: page.documentElement.scrollWidth <= 320,
                active: all("script, img, link").length,
                marks: [...new Set(all("details[open] mark").map(mark => mark.textContent))],
                directions: all(".name bdi").slice(0, 2).map(name => getComputedStyle(name).direction),
                bars: all(".documents").map(bar => Math.round(12 * bar.offsetWidth / bar.parentNode.offsetWidth)),
            }});
        }};</script>""")
    quiet = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
    browser = ["chromium", "--headless", *quiet.split(), "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}"]
    browser += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    shown = subprocess.check_output([*browser, "--dump-dom", (tmp_path / "frame.html").as_uri()], timeout=120)
    assert json.loads(re.search(rb"<pre>(.*?)</pre>", shown)[1]) == {
        "title": "Themes",
        "fits": True,
        "active": 0,
        "marks": ["wild yeast", "sourdough"],
        "directions": ["ltr", "rtl"],
        "bars": [12, 10],
    }
