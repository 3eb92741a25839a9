import json
from pathlib import Path

import pytest
from tiny import labelled_documents, read_lines, write_lines

from hybridmatch.eval.baselines import textrank, tfidf
from hybridmatch.eval.protocols import PROTOCOLS, score


def test_every_kind_of_system(command, checkpoint, corpus):
    command("extract", corpus, "--model", checkpoint, "-o", "ours.jsonl")
    write_lines(Path("gold.jsonl"), reversed(list(labelled_documents(70))))
    systems = [checkpoint, "ours.jsonl", "gold.jsonl", "tfidf", "textrank"]
    status, out, _ = command(
        "benchmark", corpus, "--systems", ",".join(systems), "--k", "2,5", "--format", "jsonl", "--plot", "a.png"
    )
    rows = read_lines(out)
    assert (status, [row["system"] for row in rows]) == (0, systems)
    assert rows[0]["f1@5"] == rows[1]["f1@5"]
    assert (rows[2]["f1@2"], rows[2]["precision@5"], rows[2]["intervals"]["f1@2"]) == (1, pytest.approx(0.4), [1, 1])
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("protocol", "recall"), [("paper", 0.5), ("openkp", 0), ("promptrank", 0.25)])
def test_protocols(command, protocol, recall):
    write_lines(Path("data.jsonl"), [{"text": "", "keyphrases": gold} for gold in (["cat"], ["a", "b", "c"])])
    write_lines(Path("mine.jsonl"), [{"keyphrases": ["cats"]}, {"keyphrases": []}])
    out = command("benchmark", "data.jsonl", "--systems", "mine.jsonl", "--protocol", protocol, "--format", "jsonl")[1]
    assert json.loads(out)["recall@5"] == recall


@pytest.mark.parametrize(
    ("system", "message"),
    [("tfdif", "no system 'tfdif'"), ("few.jsonl", "no predictions for 69"), ("llm", "no default endpoint")],
)
def test_a_system_that_cannot_run_says_why(command, corpus, system, message):
    write_lines(Path("few.jsonl"), labelled_documents(1))
    status, _, err = command("benchmark", corpus, "--systems", system)
    assert status == 2
    assert message in err


def test_the_interval_is_the_binomial_one():
    scores = score([["a"], ["b"]] * 200, [["a"]] * 400, PROTOCOLS["paper"])
    assert scores["intervals"]["f1@1"] == pytest.approx([0.451, 0.549], abs=0.01)


@pytest.mark.parametrize("baseline", [tfidf, textrank])
def test_baselines_return_whole_terms(baseline):
    text = "Wild yeast is in the dough. The wild yeast and the flour are old."
    assert baseline([text, "", "The dough"], 1) == [["wild yeast"], [], ["dough"]]


def test_speed(command, checkpoint, corpus):
    systems = f"{checkpoint},encoder of {checkpoint}"
    out = command("speed", corpus, "--systems", systems, "--rounds", "4", "--format", "jsonl", "--plot", "a.svg")[1]
    ours, encoder = read_lines(out)
    assert set(ours) - set(encoder) == {"f1@5"}
    assert all(ours[key] > 0 for key in ("documents_per_second", "latency_ms", "peak_memory_mb"))


def test_experiments_train_once_and_print_the_tables(command, encoder, corpus):
    grid = ["--encoders", encoder, "--recipes", "paper", "--seeds", "0", "--output_dir", "runs", "--format", "markdown"]
    arguments = ["experiments", corpus, *grid, "--train_file", corpus, "--max_train_steps", "2"]
    status, out, _ = command(*arguments)
    assert status == 0
    assert [line.split()[1] for line in out.splitlines() if line and "---" not in line] == (
        "Table tfidf textrank HybridMatch Table HybridMatch".split()
    )
    (state,) = Path("runs").glob("*/run/state.pt")
    saved = state.stat().st_mtime_ns
    assert command(*arguments)[1] == out
    assert state.stat().st_mtime_ns == saved


@pytest.mark.parametrize("content", ["ticket_id,text,tags\n3,jazz,jazz\n2,yeast,yeast\n", "text,tags\njazz,jazz\n"])
def test_extracts_own_output_finds_its_documents(command, checkpoint, content):
    Path("a.csv").write_text(content)
    command("extract", "a.csv", "--model", checkpoint, "-o", "out.csv")
    assert json.loads(command("benchmark", "a.csv", "--systems", "out.csv", "--format", "jsonl")[1])["f1@1"] == 1
