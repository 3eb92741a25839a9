import gzip
import io
import os
import sys
import time
from pathlib import Path
from threading import Thread

import pytest
from reading import read, saved, texts
from servers import serve
from tiny import read_lines, write_lines

TEXT = "Wild yeast makes bread rise, and bakers feed it flour."


@pytest.fixture
def cli(command, checkpoint):
    return lambda *arguments: command("extract", "--model", checkpoint, "--dtype", "float32", *arguments)


def ids(output):
    return [line["id"] for line in read_lines(output)]


def test_a_folder_goes_on_past_what_is_unreadable(cli, extract):
    Path("in/deep").mkdir(parents=True)
    Path("in/a.txt").write_text(TEXT, encoding="utf-16")
    Path("in/b.pdf").write_text("nonsense")
    Path("in/c.png").write_bytes(b"\x89PNG")
    Path("in/deep/d.jsonl").write_text('{"id": 7, "text": ""}\nnonsense\n{"text": "jazz"}\n{"text": [1]}\n')
    status, out, err = cli("in", "missing.txt", "--format", "jsonl")
    assert status == 1
    assert ids(out) == ["in/a.txt", 7, "in/deep/d.jsonl:3"]
    assert read_lines(out)[0]["keyphrases"] == extract(TEXT, batch_size=1)
    for named in (
        "in/b.pdf: it is damaged",
        "d.jsonl, line 2: ",
        "d.jsonl, line 4: ",
        "missing.txt: No such",
        ".png",
    ):
        assert named in err


@pytest.mark.parametrize(("given", "expected"), [(TEXT, "stdin"), ('{"id": "a", "text": "jazz"}', "a")])
def test_standard_input(cli, monkeypatch, given, expected):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given.encode())))
    assert ids(cli("--format", "jsonl")[1]) == [expected]


def test_columns_are_found_or_listed(cli):
    Path("a.csv").write_text("Ticket ID;Subject;Description\nT-1;Bread;Wild yeast\n")
    assert ids(cli("a.csv", "--format", "jsonl")[1]) == ["T-1"]
    Path("b.csv").write_text("question,answer\nBread,Wild yeast\n")
    status, _, err = cli("b.csv")
    assert status == 1
    assert "question, answer with --text-column" in err
    out = cli("b.csv", "--text-column", "Question", "--text-column", "answer", "--format", "jsonl", "--include-text")[1]
    assert read_lines(out)[0]["text"] == "Bread\n\nWild yeast"


def test_a_lone_first_row_of_several_words_is_not_taken_for_a_header(cli):
    Path("a.csv").write_text("Printer jams\nWild yeast\n")
    status, out, err = cli("a.csv")
    assert (status, out) == (1, "")
    assert "'Printer jams', a text or the column's name?" in err
    assert ids(cli("a.csv", "--text-column", "printer jams", "--format", "jsonl")[1]) == ["a.csv:2"]
    Path("b.csv").write_text("Feedback\nPrinter jams\nWild yeast\n")
    assert ids(cli("b.csv", "--format", "jsonl")[1]) == ["b.csv:2", "b.csv:3"]


def test_urls_have_a_time_out_and_a_size_cap(cli):
    def respond(request):
        if request.path == "/page":
            return request.reply(f"<html><body><article><p>{TEXT}</p></article>".encode(), Content_Type="text/html")
        if request.path == "/rows.csv":
            return request.reply(b"id,text\nrow,jazz\n")
        if request.path == "/gone":
            return request.reply(b"", 404)
        if request.path == "/silent":
            return time.sleep(3)
        request.send_response(200)
        request.end_headers()
        for _ in range(100):
            request.wfile.write(b"a" * (10_000 if request.path == "/huge" else 1))
            time.sleep(0.03 if request.path == "/trickle" else 0)

    with serve(respond) as url:
        urls = [f"{url}/{name}" for name in ("page", "rows.csv", "gone", "silent", "trickle", "huge")]
        status, out, err = cli(
            *urls, "--timeout", "1", "--max-download-mb", "0.1", "--format", "jsonl", "--include-text"
        )
    assert status == 1
    assert [(line["id"], line["text"]) for line in read_lines(out)] == [(urls[0], TEXT), ("row", "jazz")]
    for named in ("gone: HTTP Error 404", "silent: it timed out", "trickle: it timed out", "huge: it is larger"):
        assert named in err


def test_json_rows_may_differ(cli):
    write_lines(Path("a.jsonl"), [{"a": 1, "b": 2}, {"text": "jazz"}, {"id": "x", "body": "jazz"}])
    status, out, err = cli("a.jsonl", "--format", "jsonl")
    assert (status, ids(out), "line 1: which column" in err) == (1, ["a.jsonl:2", "x"], True)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_links_and_pipes_in_a_folder_are_named(tmp_path):
    (tmp_path / "a.txt").symlink_to("a.txt")
    (tmp_path / "up").symlink_to(".")
    os.mkfifo(tmp_path / "b.csv")
    saved(tmp_path / "c.txt", TEXT)
    result = read(tmp_path)
    assert result.texts == [TEXT]
    assert "a.txt: Too many levels" in result.problems[0]
    assert "b.csv: it is a pipe" in result.problems[1]
    assert "up: this link to a folder was not followed" in result.notes[0]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_that_the_user_names_is_read(tmp_path):
    os.mkfifo(tmp_path / "a.csv")
    Thread(target=saved, args=(tmp_path / "a.csv", "text\nJazz\n"), daemon=True).start()
    assert texts(tmp_path / "a.csv") == ["Jazz"]


def test_a_reply_is_unpacked_and_decoded_as_its_headers_say():
    bodies = {"/page": "<p>Lech Wałęsa</p>", "/rows.csv": "text\nGdańsk\n", "/huge": "a" * 200_000}

    def respond(request):
        body = gzip.compress(bodies[request.path].encode("iso-8859-2"))
        request.reply(body, Content_Type="text/html; charset=ISO-8859-2", Content_Encoding="gzip")

    with serve(respond) as url:
        result = read(*(url + path for path in bodies), "--max-download-mb", "0.1")
    assert result.texts == ["Lech Wałęsa", "Gdańsk"]
    assert "huge: it unpacks to more than 0.1 MB" in result.problems[0]
