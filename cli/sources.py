"""Turn the command's inputs into a stream of documents."""

import mimetypes
import os
import re
import shutil
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn
from urllib.parse import urlsplit

from hybridmatch.formats.documents import DOCUMENT_READERS, plain_text
from hybridmatch.formats.headers import column_key, find_id_column
from hybridmatch.formats.tables import READERS, Row, read_table, table_suffix
from hybridmatch.formats.text import InputError

from .download import download

TEXT_COLUMNS = (
    "text",
    "body",
    "content",
    "contents",
    "description",
    "abstract",
    "document",
    "message",
    "article",
    "review",
)
MAX_COLUMN_NAME = 24
# If this many rows at the start have no text column, the rest won't have one either.
MAX_COLUMNLESS_ROWS = 10
MAX_DOCUMENT_BYTES = 200_000_000
# What a nameless input is, by how it starts.
SIGNATURES = {
    ".pdf": re.compile(rb"%PDF-"),
    ".html": re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.IGNORECASE),
    ".jsonl": re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"'),
}


@dataclass
class Item:
    """A document, not yet read: only the process that extracts from it pays for that."""

    id: str | int | None  # None for what is known to be unreadable
    place: str
    read: Callable[[], str]  # raises InputError or OSError
    is_row: bool = False


class Sources:
    def __init__(self, options: Namespace, ignored: list[Path]) -> None:
        self.options = options
        self.ignored = {path.resolve() for path in ignored}
        self.skipped: Counter[str] = Counter()  # the files in folders that are of no kind we read, by suffix
        self.forced_suffix = options.input_format and "." + options.input_format.lower().lstrip(".")
        if self.forced_suffix and self.forced_suffix not in READERS | DOCUMENT_READERS:
            known = ", ".join(suffix[1:] for suffix in [*DOCUMENT_READERS, *READERS])
            raise InputError(f"--input-format must be one of {known}.")

    def __iter__(self) -> Iterator[Item]:
        for name in self.options.inputs:
            if name == "-":
                yield from self._standard_input()
            elif re.match("https?://", name, re.IGNORECASE):
                yield from self._url(name)
            elif Path(name).is_dir():
                yield from self._folder(Path(name))
            else:
                yield from self._file(Path(name), name)

    def _folder(self, folder: Path) -> Iterator[Item]:
        errors: list[OSError] = []
        for parent, folders, files in os.walk(folder, onerror=errors.append):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for path in (Path(parent, name) for name in sorted(files) if not name.startswith((".", "~$"))):
                if path.resolve() in self.ignored:
                    continue
                if self.forced_suffix or table_suffix(path) or path.suffix.lower() in DOCUMENT_READERS:
                    yield from self._file(path, str(path))
                else:
                    self.skipped[path.suffix.lower() or "no suffix"] += 1
        yield from (_unreadable(error.filename, str(error.strerror)) for error in errors)

    def _file(self, path: Path, name: str) -> Iterator[Item]:
        suffix = self.forced_suffix or table_suffix(path) or path.suffix.lower()
        if suffix in READERS:
            yield from self._table(path, name, suffix)
        else:
            yield Item(name, name, partial(_read_document, path, suffix))

    def _standard_input(self) -> Iterator[Item]:
        with TemporaryDirectory() as folder:
            path = Path(folder, "input")
            with path.open("w+b") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
                file.seek(0)
                suffix = self.forced_suffix or _sniff(file.read(1024))
            if suffix in READERS:
                yield from self._table(path, "stdin", suffix)
            else:
                yield Item("stdin", "stdin", partial(DOCUMENT_READERS[suffix], path.read_bytes()))

    def _url(self, url: str) -> Iterator[Item]:
        fetch = partial(download, url, self.options.timeout, self.options.max_download_mb)
        try:
            named = Path(urlsplit(url).path)
            suffix = self.forced_suffix or table_suffix(named)
            if suffix not in READERS:
                yield Item(url, url, lambda: self._read_download(*fetch(), named))
                return
            with TemporaryDirectory() as folder:
                path = Path(folder, "download" + named.suffix)
                path.write_bytes(fetch()[0])
                yield from self._table(path, url, suffix)
        except ValueError as error:
            yield _unreadable(url, str(error))

    def _read_download(self, data: bytes, media_type: str, named: Path) -> str:
        served_as = None if media_type == "text/plain" else mimetypes.guess_extension(media_type)
        if served_as in READERS and not self.forced_suffix:
            raise InputError(f"it is a table; pass --input-format {served_as[1:]}")
        suffixes = (self.forced_suffix, served_as, named.suffix.lower(), _sniff(data), ".txt")
        return next(DOCUMENT_READERS[suffix] for suffix in suffixes if suffix in DOCUMENT_READERS)(data)

    def _table(self, path: Path, name: str, suffix: str) -> Iterator[Item]:
        try:
            rows = read_table(path, self.options.text_column or TEXT_COLUMNS, suffix)
            first_rows = list(islice(rows, MAX_COLUMNLESS_ROWS))
            if first_rows and all(not row.problem and self._row(row, name).id is None for row in first_rows):
                self._choose_columns(list(first_rows[0].cells))  # raises, once for the whole file
            yield from (self._row(row, name) for row in chain(first_rows, rows))
        except InputError as error:
            yield _unreadable(name, str(error).removeprefix(f"{path}: "))

    def _row(self, row: Row, name: str) -> Item:
        """Columns are chosen for each row, as the rows of JSON Lines may differ."""
        place = f"{name}, line {row.line}"
        if row.problem:
            return _unreadable(place, row.problem)
        try:
            text_columns, id_column = self._choose_columns(list(row.cells))
        except InputError as error:
            return _unreadable(place, str(error))
        identifier = row.cells.get(id_column or "")
        if identifier in (None, ""):
            identifier = f"{name}:{row.line}"
        identifier = identifier if type(identifier) is int else str(identifier)
        return Item(identifier, place, partial(_row_text, row, text_columns), is_row=True)

    def _choose_columns(self, columns: list[str]) -> tuple[list[str], str | None]:
        def named(name: str, flag: str) -> str:
            if column_key(name) not in columns:
                raise InputError(f"{flag} {name!r} is not among its columns: {', '.join(columns)}")
            return column_key(name)

        if self.options.text_column:
            texts = [named(name, "--text-column") for name in self.options.text_column]
        else:
            # A lone column is the text, unless its name is an id's, or so long that it must be a first text.
            is_lone = len(columns) == 1 and len(columns[0]) <= MAX_COLUMN_NAME and not find_id_column(columns)
            texts = ["text"] if "text" in columns else [c for c in columns if c in TEXT_COLUMNS or is_lone]
            if len(texts) != 1:
                raise InputError(f"which column holds the text? Name one of {', '.join(columns)} with --text-column")
        if self.options.id_column:
            return texts, named(self.options.id_column, "--id-column")
        return texts, find_id_column(columns)


def _read_document(path: Path, suffix: str) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_DOCUMENT_BYTES + 1)
    if len(data) > MAX_DOCUMENT_BYTES:
        raise InputError(f"it is larger than the limit of {MAX_DOCUMENT_BYTES // 10**6} MB for one document")
    return (DOCUMENT_READERS.get(suffix) or DOCUMENT_READERS.get(_sniff(data), plain_text))(data)


def _sniff(data: bytes) -> str:
    return next((suffix for suffix, signature in SIGNATURES.items() if signature.match(data)), ".txt")


def _row_text(row: Row, columns: list[str]) -> str:
    texts: list[Any] = [row.cells.get(column) for column in columns]
    for column, text in zip(columns, texts, strict=True):
        if not isinstance(text, str | None):
            raise InputError(f"its {column!r} is {type(text).__name__}, not a string")
    return "\n\n".join(filter(None, texts))


def _unreadable(place: str, problem: str) -> Item:
    def read() -> NoReturn:
        raise InputError(problem)

    return Item(None, place, read)
