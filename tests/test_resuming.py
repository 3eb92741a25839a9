"""Resuming across upgrades. The states in `states/` were written by the releases that they are named after."""

import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest
import torch
from runs import state_of, stopped_after, train
from tiny import EVERYDAY, labelled_documents, read_lines, tiny_model, write_lines

from hybridmatch import BUNDLED_CHECKPOINT, HybridMatchConfig, HybridMatchForKeyphraseExtraction
from hybridmatch.checkpoint import NAMED
from hybridmatch.formats.text import InputError
from hybridmatch.training import cache, old_data, state_format
from hybridmatch.training.run import run
from hybridmatch.training.settings import parse_settings
from hybridmatch.training.starting_model import checksum

STATES = Path(__file__).parent / "states"
START, LABELLED = STATES / "start", STATES / "labelled.jsonl"
ROWS = read_lines(LABELLED.read_text())


@pytest.fixture
def resume_old(tmp_path, monkeypatch):
    """`states/start` stands for the old bundled checkpoints, and one of another shape has replaced it."""
    first = HybridMatchForKeyphraseExtraction.from_pretrained(START)
    replacement = tiny_model(habits=list("abc"), styles={"balanced": [1, 1, 1]}, **EVERYDAY)
    replacement.tokenizer = first.tokenizer
    replacement.save_pretrained(tmp_path / "english")
    for release in state_format.RELEASES.values():
        shutil.copy(START / "config.json", tmp_path / f"{release}.json")
    monkeypatch.setitem(NAMED, "english", str(tmp_path / "english"))
    monkeypatch.setattr(state_format, "OLD_CONFIGS", tmp_path)
    monkeypatch.setattr(state_format, "FIRST_BUNDLED_CHECKSUM", checksum(first.encoder.parameters()))

    def resume(name, *flags, rows=ROWS):
        (tmp_path / "old" / "run").mkdir(parents=True, exist_ok=True)
        shutil.copy(STATES / f"{name}.pt", tmp_path / "old" / "run" / "state.pt")
        arguments = ["--train_file", write_lines(tmp_path / "moved.jsonl", rows), "--output_dir", tmp_path / "new"]
        arguments += ["--resume_from_checkpoint", tmp_path / "old", "--mixed_precision", "no"]
        arguments += ["--dropout", 0.2] if "bundled" in name else ["--model_name_or_path", START, "--teacher", START]
        run(parse_settings(list(map(str, [*arguments, *flags]))))
        return state_of(tmp_path / "new")

    return resume


@pytest.mark.parametrize("name", ["0.1.0/bundled", "0.2.0/bundled", "0.2.0/taught"])
def test_a_state_of_an_earlier_release_goes_on_to_its_end(resume_old, capsys, tmp_path, name):
    old, new = torch.load(STATES / f"{name}.pt"), resume_old(name)
    printed = capsys.readouterr().out
    assert "Resuming after step 3" in printed
    assert "training on 36 documents" not in printed  # today's text rules keep others than that release's did
    assert (new["format_version"], new["step"]) == (3, old["identity"]["number of steps"])
    assert new["history"][0]["scores"] == old["history"][0]["scores"]
    assert 0 < max((new["weights"][key] - weights).abs().max() for key, weights in old["weights"].items()) < 0.02
    config = HybridMatchConfig.from_pretrained(tmp_path / "new")
    assert (config.habits, config.habit_temperature, config.use_marks) == (["a", "b"], 1.5, False)
    assert config.encoder_config.hidden_dropout_prob == (0.2 if "bundled" in name else 0.1)


@pytest.mark.parametrize(
    ("flags", "rows", "changed"),
    [
        ([], [*ROWS[:-1], ROWS[0]], "data"),
        ([], [ROWS[0] | {"keyphrases": ROWS[0]["keyphrases"][:1]}, *ROWS[1:]], "data"),
        (["--num_train_epochs", 5], ROWS, "number of steps"),
        (["--max_train_steps", 15], ROWS, "number of steps"),
        (["--seed", 1], ROWS, "seed"),
    ],
)
def test_an_old_state_refuses_another_run(resume_old, flags, rows, changed):
    with pytest.raises(InputError, match=f"had other {changed}\\."):
        resume_old("0.2.0/bundled", *flags, rows=rows)


def test_old_data_that_cannot_be_proved_passes_unless_it_is_plainly_other(resume_old, monkeypatch):
    monkeypatch.setattr(old_data, "MAX_SEARCHED_DOCUMENTS", 0)
    other_words = [json.loads(json.dumps(row).replace("solar", "lunar").replace("tax", "case")) for row in ROWS]
    for rows in (ROWS[:30], other_words):
        with pytest.raises(InputError, match="had other data"):
            resume_old("0.2.0/bundled", rows=rows)
    assert resume_old("0.2.0/bundled")["step"] == 14


def test_an_old_state_resumes_on_a_file_that_is_now_read_differently(resume_old):
    rows = [row | {"text": row["text"] + " -LRB-"} for row in ROWS]
    assert resume_old("0.2.0/bundled", rows=rows)["step"] == 14


def test_the_old_configs_make_models_and_the_bundled_tokenizer_is_still_theirs():
    for release in state_format.RELEASES.values():
        config = HybridMatchConfig.from_json_file(state_format.OLD_CONFIGS / f"{release}.json")
        assert (len(config.habits), config.use_marks, config.score_floor) == (5, False, None)
    vocabulary = json.loads(Path(BUNDLED_CHECKPOINT, "tokenizer.json").read_bytes())["model"]["vocab"]
    assert sha256(json.dumps(vocabulary, sort_keys=True).encode()).hexdigest()[:16] == "f21ba7d9e039a582"


def test_a_state_needs_neither_its_bundled_checkpoint_nor_its_text_rules(basics, tmp_path, monkeypatch):
    tiny_model().save_pretrained(tmp_path / "english")
    monkeypatch.setitem(NAMED, "english", str(tmp_path / "english"))
    del basics["model_name_or_path"], basics["max_train_steps"]
    basics |= {"num_train_epochs": 1, "checkpointing_steps": 2}
    train(**basics | {"output_dir": tmp_path / "whole"})
    with stopped_after(2):
        train(**basics)
    tiny_model("roberta", **EVERYDAY).save_pretrained(tmp_path / "english")

    def resume(folder, **changes):
        train(**basics | {"output_dir": tmp_path / folder} | changes, resume_from_checkpoint=basics["output_dir"])

    resume("same")
    for name in ("model.safetensors", "config.json", "tokenizer.json"):
        assert (tmp_path / "same" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
    with pytest.raises(InputError, match="other starting model"):
        resume("other", model_name_or_path=START)
    with pytest.raises(InputError, match="other data"):
        resume("other", train_file=write_lines(tmp_path / "other.jsonl", labelled_documents(69)))

    def read_otherwise(path, columns, version):
        yield from (d | {"text": d["text"].replace("jazz", "") + " "} for d in cache.read_file(path, columns))

    monkeypatch.setattr(cache, "_file_documents", read_otherwise)
    resume("upgraded")
    assert state_of(tmp_path / "upgraded")["step"] == state_of(tmp_path / "whole")["step"]
