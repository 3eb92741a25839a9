"""Labelled documents as `datasets`, cached on disk and mapped into memory."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import datasets
from datasets import Dataset
from datasets.exceptions import DatasetGenerationError

from ..formats.labelled import Columns, read_file
from ..formats.text import InputError

FEATURES = datasets.Features(
    {
        "id": datasets.Value("string"),
        "text": datasets.Value("string"),
        "keyphrases": datasets.List(datasets.Value("string")),
        "stemmed": datasets.Value("bool"),
    }
)
# Raise this when the readers change what they yield, so that files are read again.
READER_VERSION = 2


def load_file(path: str | Path, columns: Columns) -> Dataset:
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such file")
    # No file time tells of every edit on every system, so the content does.
    with Path(path).open("rb") as file:
        version = (READER_VERSION, hashlib.file_digest(file, "sha256").hexdigest())
    return cached(_file_documents, path=str(path), columns=columns, version=version)


def cached(generator: Callable[..., Iterator[dict[str, Any]]], **arguments: Any) -> Dataset:
    try:
        return Dataset.from_generator(generator, features=FEATURES, gen_kwargs=arguments)
    except DatasetGenerationError as error:
        if isinstance(error.__cause__, InputError):
            raise error.__cause__ from None
        raise


def _file_documents(path: str, columns: Columns, version: tuple[Any, ...]) -> Iterator[dict[str, Any]]:
    """`version` is here for the cache, which is keyed by the arguments: an edited file is read again."""
    yield from read_file(path, columns)
