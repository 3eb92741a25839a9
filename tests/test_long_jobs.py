# ruff: noqa: F811  (the fixtures are imported)
import multiprocessing
import os
import re
import signal
from pathlib import Path
from tempfile import TemporaryDirectory

import accelerate
import pytest
from extracting import cli, folder, ids, lines_of, read_rows, start, wait_for, write_rows  # noqa: F401
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tiny import phrases, tiny_model, write_corpus, write_lines

from hybridmatch import Extractor
from hybridmatch_cli import extraction, fingerprints
from hybridmatch_cli.main import main

MANY = 1600  # several chunks
# As that release wrote them.
FROM_0_2_0 = {
    "out.jsonl": '{"id": "1", "keyphrases": [{"keyphrase": "Wild yeast", "score": 0.8145, "start": 0, "end": 10, '
    '"mentions": [[0, 10]]}]}\n',
    "out.csv": "id,keyphrases,scores\n1,Wild yeast,0.8145\n",
}
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")


@pytest.fixture
def extracted(monkeypatch):
    """The texts that reach the model."""
    texts, walk = [], Extractor.with_languages
    monkeypatch.setattr(
        Extractor, "with_languages", lambda self, given: walk(self, (texts.append(t) or t for t in given))
    )
    return texts


def table(*rows, name="a.csv"):
    write_rows(name, [("id", "text"), *rows])


def found(name="out.jsonl"):
    return [(line["id"], *phrases(line["keyphrases"])) for line in lines_of(name)]


def all_ids():
    return [f"doc{n}" for n in range(MANY)]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_resuming_from_any_byte_loses_and_repeats_nothing(cli, name):
    write_lines(Path("a.jsonl"), [{"id": i, "text": "jazz"} for i in ("a", "a", "=b", "c\nd")])
    cli("a.jsonl", "-o", name)
    whole = Path(name).read_bytes()
    for size in (0, 3, whole.index(b"\n") + 1, len(whole) // 2, len(whole) - 1, len(whole)):
        Path(name).write_bytes(whole[:size])
        with Path(f"{name}.resume").open("a") as record:
            record.write("0123")
        assert cli(".", "-o", name, "--resume")[0] == 0
        assert Path(name).read_bytes() == whole


def test_only_what_changed_is_redone(cli, extracted):
    table((1, "jazz"), (2, ""), (3, "yeast"))
    Path("b.txt").write_text("coral")
    Path("c.txt").write_text("reef")
    cli("a.csv", "b.txt", "c.txt", "-o", "out.jsonl")
    table((0, "tax"), (1, "jazz"), (2, "law"), (3, "yeast"))
    Path("b.txt").write_text("solar")
    extracted.clear()
    status, _, said = cli("a.csv", "b.txt", "c.txt", "-o", "out.jsonl", "--resume")
    assert (status, extracted) == (0, ["tax", "law", "solar"])
    assert found() == [("0", "tax"), ("1", "jazz"), ("2", "law"), ("3", "yeast"), ("b.txt", "solar"), ("c.txt", "reef")]
    assert "Kept 3 earlier results, and dropped 2" in said


ROWS = st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from(["jazz", "yeast", "", 7])), min_size=1, max_size=4)


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(runs=st.lists(st.tuples(ROWS, st.floats(0, 1)), min_size=2, max_size=3))
def test_a_resumed_run_equals_a_fresh_one_or_changes_nothing(cli, runs):
    with TemporaryDirectory(dir=".") as place:
        output = Path(place, "out.jsonl")
        for rows, share in runs:
            write_lines(Path("a.jsonl"), [{"id": identifier, "text": text} for identifier, text in rows])
            before = output.read_text() if output.exists() else ""
            status = cli("a.jsonl", "-o", output, "--resume")[0]
            after = output.read_text() if output.exists() else ""
            if status == 2:
                assert after == before
                earlier, now = re.findall(r'"id": "(.)".*\n', before), [row[0] for row in rows]
                assert any(earlier.count(identifier) > now.count(identifier) for identifier in earlier)
            elif after:
                assert found(output) == [(i, text) if text else (i,) for i, text in rows if text != 7]
                output.write_text(after[: round(share * len(after))])
            else:
                assert all(text == 7 for _, text in rows)


@pytest.mark.parametrize(
    "flags",
    [
        ["--top-k", "5"],
        ["--language", "de"],
        ["--backend", "torch"],
        ["--include-text"],
        ["--keep-columns"],
        ["--format", "csv"],
        ["--text-column", "id"],
        ["--exclude", "yeast"],
    ],
)
def test_other_options_are_refused_by_name(cli, flags):
    table((1, "jazz"))
    cli("a.csv", "-o", "out.jsonl")
    before = folder()
    status, _, error = cli("a.csv", "-o", "out.jsonl", "--resume", *flags)
    assert (status, folder()) == (2, before)
    assert f"{flags[0]} was " in error


def test_another_model_list_or_version_is_refused(cli, monkeypatch):
    table((1, "jazz"))
    Path("terms.txt").write_text("jazz")
    run = ("a.csv", "-o", "out.jsonl", "--candidates", "terms.txt", "--backend", "torch", "--resume")
    cli(*run)
    assert cli(*run, "--batch-size", 3, "--workers", 1)[0] == 0
    tiny_model(phrase_size=8).save_pretrained("other")
    assert "the model was " in cli(*run, "--model", "other")[2]
    Path("terms.txt").write_text("yeast")
    assert "--candidates was " in cli(*run)[2]
    monkeypatch.setattr(fingerprints, "version", lambda _: "9.0")
    assert "is now 9.0" in cli(*run)[2]


@pytest.mark.parametrize(("name", "begun"), [("out.jsonl",) * 2, ("out.csv",) * 2, ("out.html", "out.html.partial")])
def test_what_0_2_0_began_is_left_untouched(cli, name, begun):
    table((1, "Wild yeast makes bread rise."), (2, "jazz"))
    Path(begun).write_text(FROM_0_2_0.get(name, FROM_0_2_0["out.jsonl"]))
    before = folder()
    status, _, error = cli("a.csv", "-o", name, "--resume")
    assert (status, folder()) == (2, before)
    assert "finish it with that version" in error
    assert cli(".", "-o", name, "--overwrite")[0] == 0


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.html", "out.xlsx"])
@pytest.mark.parametrize("extra", [[], ["--resume"]])
def test_someone_elses_file_is_never_touched(cli, corpus, name, extra):
    Path(name).write_text("my notes")
    assert cli(corpus, "-o", name, *extra)[0] == 2
    assert folder() == {name: b"my notes"}


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
@pytest.mark.parametrize("edit", [lambda s: s.replace("jazz", "blues"), lambda s: s + "my notes", lambda _: "my notes"])
def test_an_edited_output_is_never_touched(cli, name, edit):
    table((1, "jazz"))
    cli("a.csv", "-o", name)
    Path(name).write_text(edit(Path(name).read_text()))
    before = folder()
    assert (cli("a.csv", "-o", name, "--resume")[0], folder()) == (2, before)


def test_resuming_tells_tables_with_the_same_ids_apart(cli):
    table((1, "jazz"))
    table((1, "yeast"), name="b.csv")
    cli("a.csv", "-o", "out.jsonl")
    assert "these inputs lack, such as 1." in cli("b.csv", "-o", "out.jsonl", "--resume")[2]
    assert cli("b.csv", "a.csv", "-o", "out.jsonl", "--resume")[0] == 0
    assert found() == [("1", "yeast"), ("1", "jazz")]


def test_workers_write_what_one_process_does(cli, monkeypatch):
    monkeypatch.setattr(extraction, "CHUNK_ROWS", 7)
    write_corpus(Path("a.jsonl"), 100)
    Path("b.md").write_text("# Coral reef")
    inputs = ("b.md", "a.jsonl", "typo.txt", "b.md", "--batch-size", 7)
    alone = cli(*inputs, "-o", "one.jsonl")
    assert cli(*inputs, "-o", "three.jsonl", "--workers", 3) == alone
    assert Path("three.jsonl").read_text() == Path("one.jsonl").read_text()
    assert len(ids("one.jsonl")) == 102
    assert not multiprocessing.active_children()


@posix
def test_a_worker_that_dies_is_reported(cli, monkeypatch):
    monkeypatch.setattr(extraction, "CHUNK_ROWS", 64)
    write_corpus(Path("a.jsonl"), 200)
    language_of = Extractor.language_of
    with Path("a.jsonl").open("a") as file:
        file.write('{"id": "last", "text": "fatal"}\n')
    with monkeypatch.context() as patch:
        patch.setattr(multiprocessing, "Process", multiprocessing.get_context("fork").Process)
        patch.setattr(Extractor, "language_of", lambda self, t: os._exit(1) if t == "fatal" else language_of(self, t))
        status, _, error = cli("a.jsonl", "-o", "out.jsonl", "--workers", 2)
    assert status == 2
    assert re.search("A worker .* died.*\n.* --resume", error)
    assert cli("a.jsonl", "-o", "out.jsonl", "--resume", "--workers", 2)[0] == 0
    assert ids("out.jsonl") == [*all_ids()[:200], "last"]


@posix
def test_a_launcher_s_processes_write_each_document_once(command, checkpoint, monkeypatch):
    monkeypatch.setattr(extraction, "CHUNK_ROWS", 64)
    write_corpus(Path("a.jsonl"), 131)
    accelerate.debug_launcher(main, (["extract", "a.jsonl", "--model", checkpoint, "-o", "out.jsonl"],))
    assert ids("out.jsonl") == all_ids()[:131]


@posix
def test_a_second_command_stops_and_a_killed_one_resumes(cli, start):
    write_corpus(Path("a.jsonl"), MANY)
    with start("a.jsonl", "-o", "out.jsonl", "--workers", 2) as job:
        wait_for("out.jsonl", job)
        job.send_signal(signal.SIGSTOP)
        Path("link.jsonl").symlink_to("out.jsonl")
        for second in (["out.jsonl"], ["out.jsonl", "--resume"], ["link.jsonl", "--overwrite"]):
            assert "Another command is writing" in cli("a.jsonl", "-o", *second)[2]
        job.kill()
        assert job.communicate(timeout=60)[1] == ""  # which ends only when the workers have
    assert cli("a.jsonl", "-o", "out.jsonl", "--resume")[0] == 0
    assert ids("out.jsonl") == all_ids()
    assert set(folder()) == {"a.jsonl", "link.jsonl", "out.jsonl", "out.jsonl.resume"}


@posix
def test_ctrl_c_is_quiet_and_a_sheet_resumes(cli, start, extracted):
    write_corpus(Path("a.jsonl"), MANY)
    with start("a.jsonl", "--keep-columns", "-o", "out.csv", "--workers", 2) as job:
        wait_for("out.csv.partial", job)
        os.killpg(job.pid, signal.SIGINT)
        assert (
            job.communicate(timeout=60)[1]
            == "Interrupted.\nout.csv is not finished. The same command with --resume goes on.\n"
        )
    assert job.returncode == 130
    assert cli("a.jsonl", "--keep-columns", "-o", "out.csv", "--resume")[0] == 0
    assert len(extracted) < MANY
    rows = read_rows("out.csv")[1:]
    assert [row[0] for row in rows] == all_ids()
    assert all(row[3].split("; ")[0] in row[1] for row in rows)
    assert set(folder()) == {"a.jsonl", "out.csv"}


@posix
@pytest.mark.parametrize(("name", "room"), [("out.jsonl", 400), ("out.xlsx", 2000)])
def test_a_full_disk_is_reported_and_the_job_resumes(cli, start, name, room):
    import resource

    table(*((n, "jazz") for n in range(3)))
    with start("a.csv", "-o", name, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))) as job:
        error = job.communicate()[1]
    assert job.returncode == 2
    assert error.splitlines()[1:] == [f"{name} is not finished. The same command with --resume goes on."]
    assert cli("a.csv", "-o", name, "--resume")[0] == 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("name", ["table", "xlsx", "parquet"])
def test_a_full_standard_output_is_reported_once(start, name):
    table((1, "jazz"))
    with Path("/dev/full").open("w") as full, start("a.csv", "--format", name, stdout=full) as job:
        assert job.communicate()[1] == "Error: [Errno 28] No space left on device\n"
    assert job.returncode == 2
