"""The user's own phrases and labels, from a flag's value or from the file that it names."""

import csv
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mode
from typing import Any

from hybridmatch.formats.columns import column_key
from hybridmatch.formats.documents import DOCUMENT_READERS, File, read_document
from hybridmatch.formats.rows import TableOptions, cell_text
from hybridmatch.formats.streams import read_lines
from hybridmatch.formats.tables import TABLE_READERS, read_table, suffix_of
from hybridmatch.formats.text import InputError, about, blamed_on_the_file

from .terminal import warn

PATH_START = re.compile(r"(?:~|\.\.?|[A-Za-z]:)?[/\\]")
LIST_SUFFIXES = {*DOCUMENT_READERS, *TABLE_READERS, ".lst", ".list"}
SEPARATOR = re.compile(r"[,;\t\n]")
FIRST_DELIMITER = re.compile(r'^(?:"[^"\n]*"|[^,;|\t\n"][^,;|\t\n]*)?([,;|\t])', re.MULTILINE)
LABEL_HEADING = re.compile(r"(?:label|tag|topic|theme|concept)(?:s|name)?|categor(?:y|ies)|class|name")
PHRASE_HEADING = re.compile(r"(?:alias(?:es)?|(?:synonym|variant|term|candidate|(?:key|stop)?(?:word|phrase))s?)\d*")


def read_phrases(value: str, flag: str, encoding: str | None) -> list[str]:
    """A file's phrases, or the value's own. What looks like a file's name must be one."""
    path = Path(os.path.expanduser(value))  # noqa: PTH111  (never raises)
    looks_like_a_file = not SEPARATOR.search(value) and (PATH_START.match(value) or suffix_of(path) in LIST_SUFFIXES)
    if looks_like_a_file or os.path.isfile(path):  # noqa: PTH113  (takes any length)
        with _naming(f"{flag} {value}"):
            value = _text_of_list(path, encoding)
    return [phrase.strip() for phrase in SEPARATOR.split(value) if phrase.strip()]


def read_labels(name: str, encoding: str | None) -> dict[str, list[str]]:
    """A table of labels and aliases. A row without a label, as under a merged cell, goes on with the one above."""
    aliases: dict[str, list[str]] = {}
    with _naming(f"--labels {name}"):
        rows, label_column, alias_columns = _below_header(_cells(Path(name), encoding))
        label = ""
        for row in rows:
            cells = dict(enumerate(row))
            if not (label := cells.get(label_column) or label):
                raise InputError("its first row has no label")
            listed = re.split(r"[,;|\n]", ";".join(cells.get(column, "") for column in alias_columns))
            aliases.setdefault(label, []).extend(alias.strip() for alias in listed if alias.strip())
        if not aliases:
            raise InputError("it holds no labels")
    return aliases


def _below_header(rows: list[list[str]]) -> tuple[list[list[str]], int, list[int]]:
    """The rows of data, the labels' column, and the aliases' columns."""
    start = next((index for index, row in enumerate(rows) if sum(map(bool, row)) > 1), 0)  # a title has one cell
    keys = [column_key(cell) for cell in rows[start]] if rows else []
    labels = [column for column, key in enumerate(keys) if LABEL_HEADING.fullmatch(key)]
    aliases = [column for column, key in enumerate(keys) if PHRASE_HEADING.fullmatch(key)]
    if labels and aliases:
        spilled = range(len(keys), max(map(len, rows))) if aliases[-1] == len(keys) - 1 else ()  # an unquoted list
        return rows[start + 1 :], labels[0], [*aliases, *spilled]
    if any(any(row[2:]) for row in rows):
        raise InputError("it has more than two columns, so head the right ones `label` and `aliases`")
    return rows[start + 1 :] if labels == [0] or aliases == [1] else rows, 0, [1]


def _text_of_list(path: Path, encoding: str | None) -> str:
    if suffix_of(path) not in TABLE_READERS:
        return read_document(File(path.read_bytes(), about(path, warn), encoding, None), suffix_of(path))
    rows = _cells(path, encoding)
    headings = [column_key(cell) for cell in rows[0]] if rows else []
    if columns := [column for column, key in enumerate(headings) if PHRASE_HEADING.fullmatch(key)]:
        rows = [[cell for column, cell in enumerate(row) if column in columns] for row in rows[1:]]
    return "\n".join(cell for row in rows for cell in row)


def _cells(path: Path, encoding: str | None) -> list[list[str]]:
    """Every row that is not empty, the header too."""
    if suffix_of(path) in TABLE_READERS.keys() - {".csv", ".tsv"}:
        rows = _stored_rows(path, encoding)
    else:
        # Not as for a table of texts, where commas in uneven rows are taken for prose: the first cell here is a name.
        text = "".join(read_lines(path, encoding))
        delimiter = mode(FIRST_DELIMITER.findall(text) or ",")
        rows = list(csv.reader(io.StringIO(text), delimiter=delimiter, strict=True, skipinitialspace=True))
    cells = [[";".join(map(str, v)) if isinstance(v, list) else cell_text(v).strip() for v in row] for row in rows]
    return [row for row in cells if any(row)]


def _stored_rows(path: Path, encoding: str | None) -> list[Any]:
    rows = list(read_table(path, TableOptions(no_header=True, encoding=encoding), about(path, warn)))
    for row in rows:
        if row.problem:
            raise InputError(f"line {row.line}: {row.problem}")
    if not rows or rows[0].from_workbook:
        return [row.values for row in rows]
    records = [dict(zip(row.header.names, row.values, strict=True)) for row in rows]
    if len(records) == 1 and not any(PHRASE_HEADING.fullmatch(column_key(name)) for name in records[0]):
        return list(records[0].items())  # {label: [aliases]}, as Python takes it
    names = list(dict.fromkeys(name for record in records for name in record))
    return [names, *([record.get(name) for name in names] for record in records)]


@contextmanager
def _naming(what: str) -> Iterator[None]:
    try:
        with blamed_on_the_file():
            yield
    except InputError as error:
        raise InputError(f"{what}: {error}") from error
