"""Labelled datasets from the Hugging Face Hub."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

import datasets
from datasets import Dataset
from huggingface_hub import HfApi, hf_hub_download, try_to_load_from_cache

from ..formats.labelled import Columns, read_rows
from ..formats.rows import Row
from ..formats.text import InputError
from .cache import cached, load_file

OPENKP = "midas/openkp"
TIMEOUT_SECONDS = 10
SPLIT_NAMES = {"validation": ("validation", "valid", "dev")}

Source: TypeAlias = Path | Dataset


def load_split(source: Source, name: str, columns: Columns) -> Dataset:
    if isinstance(source, Path):
        return load_file(source, columns)
    return cached(_documents, split=source, source=f"{name} ({source.split})", columns=columns)


def find_splits(name: str, config_name: str | None, wanted: list[str]) -> dict[str, Source]:
    """Those of the `wanted` splits that the dataset has."""
    files = [] if Path(name).is_dir() else _list_files(name)
    spellings = {spelling: split for split in wanted for spelling in SPLIT_NAMES.get(split, [split])}
    # These come with a loading script, which `datasets` no longer runs, beside a plain file for each split.
    if name.startswith("midas/"):
        found = {split: Path(path) for each, split in spellings.items() if (path := _fetch(name, each, files))}
        if files is None and not found:
            raise _unreachable(name)
        return found
    try:
        splits = datasets.load_dataset(name, config_name) if files is not None else _load_offline(name, config_name)
    except (OSError, ValueError, RuntimeError, datasets.exceptions.DatasetsError) as error:
        raise (
            _unreachable(name) if files is None else InputError(f"Can't load the dataset {name}: {error}")
        ) from error
    return {split: splits[spelling] for spelling, split in spellings.items() if spelling in splits}


def rows_of(split: Dataset) -> Iterator[Row]:
    return (Row.from_record(number, record) for number, record in enumerate(split, 1))


def _list_files(name: str) -> list[str] | None:
    """`None` if the Hub won't say. This is one quick request, where `datasets` would go on retrying for minutes."""
    try:
        return [file.rfilename for file in HfApi().dataset_info(name, timeout=TIMEOUT_SECONDS).siblings or []]
    except Exception:
        return None


def _fetch(name: str, split: str, files: list[str] | None) -> str | None:
    file = f"{split}.jsonl"
    if files is None:
        path = try_to_load_from_cache(name, file, repo_type="dataset")
        return path if isinstance(path, str) else None
    return hf_hub_download(name, file, repo_type="dataset") if file in files else None


def _load_offline(name: str, config_name: str | None) -> datasets.DatasetDict:
    was_offline, datasets.config.HF_HUB_OFFLINE = datasets.config.HF_HUB_OFFLINE, True
    try:
        return datasets.load_dataset(name, config_name)
    finally:
        datasets.config.HF_HUB_OFFLINE = was_offline


def _unreachable(name: str) -> InputError:
    return InputError(
        f"Can't reach the dataset {name} on the Hub, and it is not in the cache. Check its name and your access, or "
        "name local files; for training, that is --train_file train.jsonl --validation_file valid.jsonl."
    )


def _documents(split: Dataset, source: str, columns: Columns) -> Iterator[dict[str, Any]]:
    yield from read_rows(rows_of(split), source, columns)
