import gzip
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import pytest
import torch
from datasets import Dataset
from huggingface_hub import ModelCard
from runs import TRAIN, flags, state_of, train
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tiny import labelled_documents, phrases, read_lines, tiny_model, write_lines
from transformers import pipeline

from hybridmatch import CandidateBuilder
from hybridmatch.formats.text import InputError
from hybridmatch.training.augmentation import reshape
from hybridmatch.training.batches import Batches
from hybridmatch.training.corpora import Corpus, CorpusPlan, load_data
from hybridmatch.training.loop import DivergedError, Trainer
from hybridmatch.training.settings import RECIPES, parse_settings


def test_training_learns_and_leaves_a_whole_checkpoint(basics, capsys, tmp_path):
    unlabelled = write_lines(tmp_path / "test.jsonl", [{"url": "u", "text": "people watch the coral reef quietly"}])
    train(**basics | {"max_train_steps": 60, "eval_steps": 30, "best_k": 1, "test_file": unlabelled})
    folder = basics["output_dir"]
    printed = capsys.readouterr().out
    assert "found 100.0% of the gold phrases" in printed
    assert "before training, 66.7 after" in printed

    extract = pipeline("keyphrase-extraction", model=str(folder))
    records = extract("Others talk about tax law near big trees.")
    assert phrases(records)[0] == "tax law"
    assert records[0]["score"] > 0.5 > records[1]["score"]
    (prediction,) = read_lines((folder / "run" / "predictions.jsonl").read_text())
    assert (prediction["url"], prediction["KeyPhrases"][0]) == ("u", ["coral", "reef"])
    assert ModelCard.load(folder / "README.md").data.eval_results[0].metric_value == 66.7
    assert len(EventAccumulator(str(folder / "run" / "tensorboard")).Reload().Scalars("train/loss")) == 60


@pytest.mark.parametrize("recipe", ["paper", "paper_im", "paper_rm", "rankkpe", "chunkkpe", "spankpe"])
def test_each_of_the_papers_recipes_learns(basics, encoder, recipe):
    train(
        **basics
        | {"recipe": recipe, "model_name_or_path": encoder, "batch_size": 8, "max_train_steps": 80, "eval_steps": 80}
    )
    extract = pipeline("keyphrase-extraction", model=str(basics["output_dir"]))
    assert phrases(extract("Others talk about tax law near big trees."))[0] == "tax law"


def test_the_paper_recipe_is_table_2_and_flags_override_it():
    settings = parse_settings(["--recipe", "paper"])
    assert (settings.batch_size, settings.learning_rate, settings.warmup_ratio) == (64, 5e-5, 0.1)
    assert (settings.model["window_size"], settings.model["matching"], settings.max_windows) == (512, "paper", 1)
    assert parse_settings(["--batch_size", "4", "--recipe", "paper", "--use_im", "false"]).batch_size == 4
    assert all(parse_settings(["--recipe", path.stem]).model for path in RECIPES.iterdir())


def test_a_recipe_mixes_corpora_and_habits(encoder, corpus, tmp_path):
    (tmp_path / "one").mkdir()
    (tmp_path / "one" / "train.jsonl.gz").write_bytes(gzip.compress(Path(corpus).read_bytes()))
    recipe = {
        "model": {"habits": ["a", "b"], "styles": {"balanced": [1, 1], "keywords": [0, 1]}},
        "corpora": [{"name": "one", "habit": "a", "repeat": 2}, {"name": "one", "habit": "b", "skip_ids": "doc1"}],
        "save_dtype": "float16",
        "augment": 1,
    }
    (tmp_path / "mix.yaml").write_text(json.dumps(recipe))
    train(
        recipe=tmp_path / "mix.yaml",
        data_dir=tmp_path,
        model_name_or_path=encoder,
        output_dir=tmp_path / "out",
        max_train_steps=3,
    )
    weights = load_file(tmp_path / "out" / "model.safetensors")
    assert {w.dtype for w in weights.values()} == {torch.float16}
    assert weights["scorer.token_rarities"].max() == 1
    assert pipeline("keyphrase-extraction", model=str(tmp_path / "out"), style="keywords").model.dtype == torch.float32


def test_labels_that_are_not_in_the_text_are_refused(basics, tmp_path):
    absent = write_lines(tmp_path / "a.jsonl", (d | {"keyphrases": ["billing"]} for d in labelled_documents(20)))
    with pytest.raises(InputError, match="only 0 of 18 gold phrases occur"):
        train(**basics | {"train_file": absent})
    assert not basics["output_dir"].exists()


def test_an_edited_file_is_read_again_and_copies_stay_on_one_side(tmp_path):
    for count in (20, 30):
        path = write_lines(tmp_path / "a.jsonl", list(labelled_documents(count)) * 2)
        data = load_data(parse_settings(["--train_file", str(path)]))
        training, validation = data.training[0].documents, data.validation["a.jsonl"]
        assert len(training) + len(validation) == 2 * count
        assert set(training["text"]).isdisjoint(validation["text"])


def test_a_folder_that_holds_something_is_not_overwritten_unasked(basics):
    folder = basics["output_dir"]
    folder.mkdir()
    (folder / "notes.txt").write_text("mine")
    for extra in ({}, {"resume_from_checkpoint": "latest"}):
        with pytest.raises(InputError, match="not empty"):
            train(**basics | extra)
    train(**basics, overwrite_output_dir=True)
    assert (folder / "notes.txt").read_text() == "mine"
    with pytest.raises(InputError, match="had other seed"):
        train(**basics, resume_from_checkpoint=folder, seed=1)


def test_a_loss_that_is_not_finite_keeps_the_last_good_checkpoint(basics, monkeypatch):
    update = Trainer._update

    def poisoned(trainer, passes):
        if trainer.step == 3:
            trainer.model.scorer.hidden.weight.data.fill_(torch.nan)
        return update(trainer, passes)

    monkeypatch.setattr(Trainer, "_update", poisoned)
    with pytest.raises(DivergedError, match="step 4"):
        train(**basics, checkpointing_steps=1, eval_steps=2)
    assert state_of(basics["output_dir"])["step"] == 3
    assert all(w.isfinite().all() for w in load_file(basics["output_dir"] / "model.safetensors").values())


def test_after_a_kill_resuming_gives_the_unbroken_runs_weights(basics, tmp_path):
    basics |= {"max_train_steps": 60, "checkpointing_steps": 1, "augment": 0.5}
    broken = basics["output_dir"]
    with subprocess.Popen(
        [sys.executable, TRAIN, *flags(**basics)], env=os.environ | {"OMP_NUM_THREADS": "1"}
    ) as process:
        while not (broken / "run" / "state.pt").exists() and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.2)
        process.kill()
    assert 0 < state_of(broken)["step"] < 60

    train(**basics, resume_from_checkpoint="latest")
    train(**basics | {"output_dir": tmp_path / "whole"})
    torch.testing.assert_close(state_of(broken)["weights"], state_of(tmp_path / "whole")["weights"], rtol=0, atol=0)
    for name in ("model.safetensors", "config.json"):
        assert (broken / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()


def test_only_the_top_layers_train_when_asked(basics, tmp_path):
    model = tiny_model("minilm")
    model.save_pretrained(tmp_path / "deep")
    train(**basics | {"model_name_or_path": tmp_path / "deep"}, trained_layers=2)
    after = state_of(basics["output_dir"])["weights"]
    changed = [name for name, weights in model.state_dict().items() if not weights.equal(after[name])]
    layers = {".".join(name.split(".")[2:4]) for name in changed if name.startswith("encoder")}
    assert layers == {"layer.1", "layer.2"}
    with pytest.raises(InputError, match="no 2 separate top layers"):
        train(**basics | {"output_dir": tmp_path / "shallow"}, trained_layers=2)


def test_reshaping_keeps_the_gold_in_the_text():
    text = "A title\n\nWe moved the whole service to Node.js, and it went well."
    reshaped = [reshape(text, ["Node.js"], Random(seed)) for seed in range(200)]
    assert all(gold.lower() in text.lower() for text, (gold,) in reshaped)
    assert any("." not in text for text, _ in reshaped)
    assert any("title" not in text for text, _ in reshaped)


def test_an_encoder_without_its_tokenizer_is_refused(basics, tmp_path):
    tiny_model().encoder.save_pretrained(tmp_path / "bare")
    with pytest.raises(InputError, match="no tokenizer files"):
        train(**basics | {"model_name_or_path": tmp_path / "bare"})


def test_long_documents_are_spread_over_passes():
    model, settings = tiny_model(), parse_settings(["--batch_size", "4", "--per_device_train_batch_size", "4"])
    documents = Dataset.from_list([{"text": "jazz " * 800, "keyphrases": ["jazz"]}])
    builder = CandidateBuilder.for_model(model)
    batches = Batches([Corpus(CorpusPlan("long"), documents)], builder, model.config, settings, slice(None))
    assert [len(inputs["habits"]) for inputs in batches[0]] == [2, 2]
