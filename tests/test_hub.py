"""The real client against a stand-in Hub. It reads its settings on import, so these run in processes of their own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from servers import StandInHub, serve

from hybridmatch.formats.text import InputError
from hybridmatch.training.run import run
from hybridmatch.training.settings import parse_settings

TEXT = "People talk about wild yeast."
PUSH = """
import sys, hybridmatch, transformers
from hybridmatch.training.run import run
from hybridmatch.training.settings import parse_settings
checkpoint = sys.argv[1]
transformers.AutoModel.from_pretrained(checkpoint).push_to_hub("me/model")
transformers.pipeline("keyphrase-extraction", model=checkpoint).push_to_hub("me/pipeline")
transformers.AutoModel.from_pretrained(checkpoint).save_pretrained("proposed", push_to_hub=True, create_pr=True)
flags = f"--model_name_or_path {checkpoint} --output_dir trained --max_train_steps 2 --push_to_hub".split()
run(parse_settings([*flags, "--validation_file", "Störungen (neu).jsonl"]))
try:
    run(parse_settings("--output_dir theirs --push_to_hub".split()))
except ValueError as error:
    print(error)
"""
CACHED_DATASETS = """
import datasets
from hybridmatch.training.hub_datasets import find_splits
datasets.config.USE_PARQUET_EXPORT = False  # it would ask another host than the stand-in
for name in ("midas/openkp", "me/labels"):
    print(find_splits(name, None, ["train", "validation"]))
"""
LOAD = f"""
import json, sys
for name in ("hybridmatch", "datasets", "evaluate", "nltk", "accelerate", "onnxruntime"):
    sys.modules[name] = None
from transformers import pipeline
for name in sys.argv[1:]:
    extract = pipeline("keyphrase-extraction", model=name, trust_remote_code=True, dtype="float32")
    print(json.dumps(extract({TEXT!r})))
extract.save_pretrained("again")
print(json.dumps(pipeline(model="again", trust_remote_code=True, dtype="float32")({TEXT!r})))
"""


def python(program, *arguments, hub, folder):
    settings = {"HF_ENDPOINT": hub, "HF_HUB_OFFLINE": "0", "HF_TOKEN": "stand-in", "HF_HOME": str(folder / "home")}
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.check_output(command, env=os.environ | settings, cwd=folder, text=True)


def test_all_three_ways_up_load_with_nothing_of_ours(checkpoint, corpus, extract, tmp_path):
    hub = StandInHub()
    records = [json.loads(line) for line in Path(corpus).read_text().splitlines()]
    as_midas = (json.dumps({"document": r["text"].split(), "extractive_keyphrases": r["keyphrases"]}) for r in records)
    hub.files["midas/openkp"] = dict.fromkeys(["train.jsonl", "valid.jsonl"], "\n".join(as_midas).encode())
    shutil.copy(corpus, tmp_path / "Störungen (neu).jsonl")
    hub.read_only.add("me/theirs")
    with serve(hub) as url:
        pushed = python(PUSH, checkpoint, hub=url, folder=tmp_path)
        loaded = python(LOAD, "me/trained", "me/model", "me/pipeline", checkpoint, hub=url, folder=tmp_path)

    trained, *others = map(json.loads, loaded.splitlines())
    assert trained
    assert "Can't push to me/theirs" in pushed
    assert not (tmp_path / "theirs").exists()
    assert others == [extract(TEXT)] * 4
    assert hub.private["me/trained"]
    assert (hub.files["me/proposed"], list(map(set, hub.pull_requests))) == ({}, [set(hub.files["me/trained"])])
    assert set(hub.files["me/trained"]) == {"README.md", *(path.name for path in Path(checkpoint).iterdir())}
    assert b'model="me/trained"' in hub.files["me/trained"]["README.md"]
    for name in ("me/trained", "me/model", "me/pipeline"):
        everything = b"".join(hub.files[name].values())
        for secret in (checkpoint, str(tmp_path), str(Path(__file__).parents[1]) + os.sep, records[0]["text"]):
            assert secret.encode() not in everything


def test_a_dataset_comes_from_the_cache_when_the_hub_is_down(corpus, tmp_path):
    hub = StandInHub()
    hub.files = {name: {"train.jsonl": Path(corpus).read_bytes()} for name in ("midas/openkp", "me/labels")}
    answers = [hub]
    with serve(lambda request: answers[-1](request)) as url:
        online = python(CACHED_DATASETS, hub=url, folder=tmp_path)
        answers.append(lambda request: request.reply({}, 503))
        assert python(CACHED_DATASETS, hub=url, folder=tmp_path) == online
    assert "train.jsonl" in online
    assert "num_rows: 70" in online


def test_a_missing_token_is_found_before_training(corpus, tmp_path):
    with pytest.raises(InputError, match="needs a token"):
        run(
            parse_settings(
                ["--train_file", corpus, "--output_dir", str(tmp_path), "--push_to_hub", "--mixed_precision", "no"]
            )
        )


def test_without_the_hub_a_bare_run_says_how_to_name_files(tmp_path):
    with pytest.raises(InputError, match=r"Can't reach the dataset midas/openkp.*--train_file"):
        run(parse_settings(["--output_dir", str(tmp_path), "--mixed_precision", "no"]))
