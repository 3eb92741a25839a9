"""The labelled documents that systems are compared on, each with its language and, if asked, its group."""

import logging
from collections.abc import Iterable, Iterator
from itertools import tee
from pathlib import Path
from typing import Any

from ..checkpoint import Checkpoint
from ..formats.labelled import KEYPHRASE_COLUMNS, Columns, read_rows
from ..formats.rows import Row, TableOptions, cell_text
from ..formats.tables import read_table, table_suffix
from ..formats.text import InputError, about
from ..text_detection import detect_language, language_code

LANGUAGE = "language"

logger = logging.getLogger(__name__)

Document = dict[str, Any]


def read_documents(name: str, columns: Columns, split: str, group_by: str | None = None) -> Iterator[Document]:
    """From a file, or a split of a dataset on the Hub. The language is the `language` column's, or else detected."""
    is_english_word = Checkpoint(None).builder.splitter.tokenizer.is_one_token
    rows, same_rows = tee(_rows(name, columns, split))
    for document, row in zip(list(read_rows(rows, name, columns)), same_rows, strict=True):
        stated = _cell(row, LANGUAGE)
        document[LANGUAGE] = language_code(stated) or detect_language(document["text"], is_english_word)
        if group_by == LANGUAGE:
            document["group"] = stated or document[LANGUAGE]
        elif group_by:
            document["group"] = cell_text(row.get(group_by, f"{row.place(name)}: --by")).strip()
        yield document


def _rows(name: str, columns: Columns, split: str) -> Iterable[Row]:
    path = Path(name)
    if not (table_suffix(path) or path.is_file()):
        from ..training.hub_datasets import find_splits, rows_of

        if not (splits := find_splits(name, None, [split])):
            raise InputError(f"{name} has no split {split!r}. Name another with --split.")
        if not isinstance(source := splits[split], Path):
            return rows_of(source)
        path = source
    named = tuple(filter(None, [columns.text, columns.keyphrases, *KEYPHRASE_COLUMNS]))
    options = TableOptions(named, columns.sheet, columns.no_header, columns.encoding)
    return read_table(path, options, about(name, logger.warning))


def _cell(row: Row, key: str) -> str:
    positions = row.header.positions.get(key)
    return cell_text(row.values[positions[0]]).strip() if positions else ""
