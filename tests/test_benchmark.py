import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from tiny import labelled_documents, read_lines, tiny_model, write_lines

from hybridmatch.eval import speed
from hybridmatch.eval.baselines import textrank, tfidf
from hybridmatch.eval.documents import read_documents
from hybridmatch.eval.protocols import PROTOCOLS, score
from hybridmatch.eval.systems import load_system
from hybridmatch.eval.timing import Timing
from hybridmatch.formats.labelled import Columns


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


def test_list_f1_counts_texts_without_gold_and_groups_split_the_scores(command):
    rows = [("de", ["cat", "dog"], "cats b c d e f"), ("de", [], "junk"), ("fr", ["a"], "a"), ("it", [], "")]
    write_lines(Path("data.jsonl"), [{"text": "", "keyphrases": gold, "Team": team} for team, gold, _ in rows])
    write_lines(Path("mine.jsonl"), [{"keyphrases": shown.split()} for *_, shown in rows])
    arguments = ["benchmark", "data.jsonl", "--systems", "mine.jsonl", "--by", "team"]
    whole, de, fr, it = read_lines(command(*arguments, "--format", "jsonl")[1])
    assert (whole["list_f1"], whole["precision@1"], whole["documents"]) == (2 * 2 / (7 + 3), 1, 4)
    assert [(row["group"], row["list_f1"]) for row in (de, fr, it)] == [("de", 2 / 8), ("fr", 1), ("it", 0)]
    assert ["fr", "mine.jsonl", "1", "100.0"] in [line.split()[:4] for line in command(*arguments)[1].splitlines()]
    assert "'squad' is not among its columns" in command(*arguments, "--by", "squad")[2]


def test_our_lists_come_with_no_options(command, corpus):
    tiny_model(score_floor=0.99).save_pretrained("strict")
    row = json.loads(command("benchmark", corpus, "--systems", "strict:float32", "--format", "jsonl")[1])
    assert row["list_length"] == 1
    assert row["recall@5"] > row["recall@1"]


def test_a_language_is_stated_or_detected(tmp_path):
    texts = {"pt-BR": "Okay", "": "Der Drucker ist seit gestern kaputt und druckt nicht.", "English": "It is the end."}
    path = write_lines(tmp_path / "a.jsonl", [{"text": t, "keyphrases": [], "language": s} for s, t in texts.items()])
    documents = list(read_documents(str(path), Columns(), "", "language"))
    assert [(d["language"], d["group"]) for d in documents] == [("pt", "pt-BR"), ("de", "de"), ("en", "English")]


@pytest.mark.parametrize("name", ["yake", "yake-rust"])
def test_yake_is_told_the_language_and_gets_words(name):
    pytest.importorskip(name.replace("-", "_"))
    pytest.importorskip("icu4py")
    texts = {
        "de": "Nicht aber jedoch Drucker.",
        "ja": "東京都は新しいスマートフォンの補助金を発表した。補助金は来月から使える。",
        "ko": "프린터 고장입니다",
    }
    documents = [{"text": text, "language": language} for language, text in texts.items()]
    german, japanese, korean = load_system(name).top(documents, 5)
    assert [phrase.lower() for phrase in german] == ["drucker"]
    assert len(japanese) > 2
    assert all(phrase in texts["ja"] and len(phrase) < 12 for phrase in japanese)
    assert korean


def test_speed_runs_ours_without_torch(command, checkpoint, corpus, tmp_path, monkeypatch):
    (tmp_path / "torch.py").write_text("raise ImportError('a timed process imported torch')")
    monkeypatch.syspath_prepend(tmp_path)  # the timed process inherits the path
    arguments = ["--systems", f"{checkpoint}:1core", "--rounds", "4", "--format", "jsonl"]
    row = json.loads(command("speed", corpus, *arguments, "--plot", "a.svg")[1])
    assert all(row[key] > 0 for key in ("documents_per_second", "cores", "latency_ms", "peak_memory_mb"))
    scored = command("benchmark", corpus, "--systems", checkpoint, "--protocol", "promptrank", "--format", "jsonl")[1]
    assert row["f1@5"] == json.loads(scored)["f1@5"]


def test_speed_reads_each_text_once(monkeypatch):
    read = []
    monkeypatch.setattr(speed, "ProcessPoolExecutor", lambda *_: ThreadPoolExecutor(1))
    monkeypatch.setattr(speed, "timed", lambda _, some, k: read.extend(some) or Timing(1, 2, [[]] * len(some)))
    documents = [d | {"language": "en", "stemmed": False} for d in labelled_documents(50)]
    documents[-1]["language"] = "de"
    (row,) = speed.compare(["tfidf"], documents, rounds=2)
    assert read == [documents[0], documents[-1], *documents[1:-1]]
    assert (row["documents_per_second"], row["cores"]) == (20 / 2, 2)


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
