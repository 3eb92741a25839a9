"""Labelled datasets from the Hugging Face Hub."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import datasets
from datasets import Dataset
from huggingface_hub import HfApi, hf_hub_download

from ..formats.labelled import Columns, read_rows
from ..formats.rows import Row
from ..formats.text import InputError
from .cache import cached, load_file

OPENKP = "midas/openkp"
TIMEOUT_SECONDS = 10
SPLIT_NAMES = {"validation": ("validation", "valid", "dev")}


def load_hub_splits(name: str, config_name: str | None, columns: Columns, wanted: list[str]) -> dict[str, Dataset]:
    """Those of the `wanted` splits that the dataset has."""
    files = [] if Path(name).is_dir() else _list_files(name)
    found = {}
    # These come with a loading script, which `datasets` no longer runs, beside a plain file for each split.
    splits = None if name.startswith("midas/") else _load_dataset(name, config_name)
    for split in wanted:
        for spelling in SPLIT_NAMES.get(split, [split]):
            if splits is None and f"{spelling}.jsonl" in files:
                found[split] = load_file(hf_hub_download(name, f"{spelling}.jsonl", repo_type="dataset"), columns)
            elif splits is not None and spelling in splits:
                found[split] = cached(
                    _documents, split=splits[spelling], source=f"{name} ({spelling})", columns=columns
                )
    return found


def _list_files(name: str) -> list[str]:
    """One quick request, where `datasets` would go on retrying for minutes."""
    try:
        return [file.rfilename for file in HfApi().dataset_info(name, timeout=TIMEOUT_SECONDS).siblings or []]
    except Exception as error:
        raise InputError(
            f"Can't reach the dataset {name} on the Hub ({type(error).__name__}). Name local files instead; for "
            "training, that is --train_file train.jsonl --validation_file valid.jsonl."
        ) from error


def _load_dataset(name: str, config_name: str | None) -> datasets.DatasetDict:
    try:
        return datasets.load_dataset(name, config_name)
    except (OSError, ValueError, RuntimeError, datasets.exceptions.DatasetsError) as error:
        raise InputError(f"Can't load the dataset {name}: {error}") from error


def _documents(split: Dataset, source: str, columns: Columns) -> Iterator[dict[str, Any]]:
    yield from read_rows((Row.from_record(number, record) for number, record in enumerate(split, 1)), source, columns)
