"""Turn the command's inputs into a stream of documents."""

import mimetypes
import os
import re
import shutil
import stat
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, NoReturn
from urllib.parse import urlsplit

from hybridmatch.formats.columns import Header
from hybridmatch.formats.documents import DOCUMENT_READERS, REFUSED, File, declared_encoding, read_document, sniff
from hybridmatch.formats.rows import Row, TableOptions
from hybridmatch.formats.streams import MB, peek, read_blocks
from hybridmatch.formats.tables import TABLE_READERS, read_table, suffix_of
from hybridmatch.formats.text import InputError, Notify, about, blamed_on_the_file, named_encoding

from .download import Reply, download
from .terminal import warn

MAX_DOCUMENT_BYTES = 200 * MB
SUFFIXES = [*DOCUMENT_READERS, *TABLE_READERS]
# If this many rows at the start have no text column, the rest won't have one either.
MAX_COLUMNLESS_ROWS = 10


@dataclass(slots=True)
class Item:
    """A document, not yet read: only the process that extracts from it pays for that."""

    id: str | int | None  # None for what is known to be unreadable
    place: str
    read: Callable[[], str]  # raises InputError
    row: Row | None = None  # the user's own row, if it comes from a table

    @property
    def is_row(self) -> bool:
        return self.row is not None


class Sources:
    """The items of the inputs that `add_input_flags` declares. `notify` takes remarks on files that could be read."""

    def __init__(
        self, options: Namespace, ignored: list[Path], keep_empty_rows: bool = False, notify: Notify = warn
    ) -> None:
        self.options, self.notify = options, notify
        self.ignored = set(map(os.path.realpath, ignored))
        self.skipped: Counter[str] = Counter()  # the files in folders that are of no kind we read, by suffix
        self.forced_suffix = options.input_format and "." + options.input_format.lower().lstrip(".")
        if self.forced_suffix and self.forced_suffix not in SUFFIXES:
            raise InputError(f"--input-format must be one of {', '.join(suffix[1:] for suffix in SUFFIXES)}.")
        if options.encoding:
            named_encoding(options.encoding)
        named = tuple(filter(None, [*(options.text_column or []), options.id_column]))
        self.table_options = TableOptions(named, options.sheet, options.no_header, keep_empty_rows=keep_empty_rows)

    def __iter__(self) -> Iterator[Item]:
        for name in self.options.inputs:
            if name == "-":
                yield from _or_unreadable("stdin", self._stream(sys.stdin.buffer, "stdin"))
            elif re.match("https?://", name, re.IGNORECASE):
                yield from _or_unreadable(name, self._url(name))
            else:
                yield from _or_unreadable(name, self._named(Path(name), name))

    def _named(self, path: Path, name: str) -> Iterator[Item]:
        if path.is_dir():
            yield from self._folder(path)
        elif path.is_file():
            yield from self._file(path, name, suffix_of(path))
        else:  # a pipe, as the shell's <(...) gives
            with path.open("rb") as pipe:
                yield from self._stream(pipe, name)

    def _folder(self, folder: Path) -> Iterator[Item]:
        errors: list[OSError] = []
        for parent, folders, files in os.walk(folder, onerror=errors.append):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
                self.notify(f"{link}: this link to a folder was not followed; name it to read it")
            for path in (Path(parent, name) for name in sorted(files) if not name.startswith((".", "~$"))):
                if os.path.realpath(path) not in self.ignored:
                    yield from _or_unreadable(str(path), self._found(path))
        yield from (_unreadable(error.filename, str(error.strerror)) for error in errors)

    def _found(self, path: Path) -> Iterator[Item]:
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError("it is a pipe, a socket or a device, not a file")
        if self.forced_suffix or suffix_of(path) in SUFFIXES:
            yield from self._file(path, str(path), suffix_of(path))
        else:
            self.skipped[path.suffix.lower() or "no suffix"] += 1

    def _file(self, path: Path, name: str, suffix: str) -> Iterator[Item]:
        suffix = self.forced_suffix or suffix
        if suffix in TABLE_READERS:
            yield from self._table(path, name, suffix)
        else:
            yield Item(name, name, lambda: self._read(_document_bytes(path), name, suffix))

    def _stream(self, stream: IO[bytes], name: str) -> Iterator[Item]:
        """What can be read only once goes through a file, as a table is read twice: first for its encoding."""
        with TemporaryDirectory() as folder:
            path = Path(folder, "input")
            with path.open("w+b") as file:
                shutil.copyfileobj(stream, file)
                file.seek(0)
                suffix = self.forced_suffix or suffix_of(Path(name)) or sniff(next(read_blocks(file), b""))
            if suffix in TABLE_READERS:
                yield from self._table(path, name, suffix)
            else:
                yield Item(name, name, partial(self._read, _document_bytes(path), name, suffix))

    def _url(self, url: str) -> Iterator[Item]:
        fetch = partial(download, url, self.options.timeout, self.options.max_download_mb)
        try:
            suffix = self.forced_suffix or suffix_of(Path(urlsplit(url).path))
        except ValueError as error:
            raise InputError(str(error)) from error
        if suffix not in TABLE_READERS:
            yield Item(url, url, lambda: self._read_reply(fetch(), url, suffix))
            return
        with TemporaryDirectory() as folder:
            path, reply = Path(folder, "download"), fetch()
            path.write_bytes(reply.body)
            yield from self._table(path, url, suffix, declared_encoding(reply.body, reply.charset))

    def _read_reply(self, reply: Reply, url: str, suffix: str) -> str:
        served_as = None if reply.media_type == "text/plain" else mimetypes.guess_extension(reply.media_type)
        if served_as and not self.forced_suffix:
            if served_as in TABLE_READERS:
                raise InputError(f"it is a table; pass --input-format {served_as[1:]}")
            if served_as in DOCUMENT_READERS or (served_as in REFUSED and suffix not in DOCUMENT_READERS):
                suffix = served_as
        return self._read(reply.body, url, suffix, reply.charset)

    def _read(self, data: bytes, name: str, suffix: str, charset: str | None = None) -> str:
        file = File(data, about(name, self.notify), self.options.encoding, charset)
        return read_document(file, suffix, trust_suffix=bool(self.forced_suffix))

    def _table(self, path: Path, name: str, suffix: str, served_encoding: str | None = None) -> Iterator[Item]:
        @lru_cache(256)  # the rows of JSON Lines may differ
        def find_columns(header: Header) -> tuple[list[int], int | None]:
            return header.find_texts(self.options.text_column), header.find_id(self.options.id_column)

        def as_item(row: Row) -> Item:
            try:
                if row.problem:
                    raise InputError(row.problem)
                texts, identifier = find_columns(row.header)
            except InputError as error:
                return _unreadable(row.place(name), str(error), row)
            return Item(row.id(identifier, name), row.place(name), partial(row.text, texts), row)

        options = replace(self.table_options, encoding=self.options.encoding or served_encoding)
        rows = read_table(path, options, about(name, self.notify), suffix)
        first, items = peek(map(as_item, rows), MAX_COLUMNLESS_ROWS)
        if first and all(item.id is None and item.row and not item.row.problem for item in first):
            first[0].read()  # raises, once for the whole file
        yield from items


def _document_bytes(path: Path) -> bytes:
    with blamed_on_the_file():
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise InputError(f"it is larger than the limit of {MAX_DOCUMENT_BYTES // MB} MB for one document")
        return path.read_bytes()


def _or_unreadable(name: str, items: Iterator[Item]) -> Iterator[Item]:
    """What goes wrong with one input becomes its last item, and the next input is read."""
    try:
        with blamed_on_the_file():
            yield from items
    except InputError as error:
        yield _unreadable(name, str(error))


def _unreadable(place: str, problem: str, row: Row | None = None) -> Item:
    def read() -> NoReturn:
        raise InputError(problem)

    return Item(None, place, read, row)
