"""`hybridmatch themes`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from hybridmatch.formats.columns import MissingColumnError
from hybridmatch.formats.rows import Row
from hybridmatch.formats.text import InputError
from hybridmatch.text_records import Record
from hybridmatch.themes.collection import Collection, Document
from hybridmatch.themes.finding import MAX_THEMES
from hybridmatch.themes.groups import Groups

from .destination import Destination
from .extraction import Extraction, Problem, open_sources, read_text
from .output import FORMAT_BY_SUFFIX
from .sources import Item, Sources
from .terminal import warn
from .themes_formats import FORMATS, holds_themes, summary

THEMES_TO_READ = 20


def run(options: Namespace) -> int:
    if (options.period or options.date_order) and not options.group_by:
        raise InputError("--period and --date-order need --group-by, with the name of a column of dates.")
    format_name = options.format or (
        FORMAT_BY_SUFFIX.get(Path(options.output).suffix.lower()) if options.output else "table"
    )
    if format_name not in FORMATS:
        raise InputError(f"Name {options.output}'s format with --format, or end it in .html, .csv, .jsonl or .txt.")
    max_themes = options.max_themes or (MAX_THEMES if format_name in ("jsonl", "csv") else THEMES_TO_READ)
    destination = Destination(options, is_ours=holds_themes)
    sources = open_sources(options, destination.files)
    groups = Groups(options.period, options.date_order) if options.group_by else None
    with (
        Extraction(options) as extraction,
        destination.claimed(),
        Collection(groups, options.keep_shared) as collection,
    ):
        extraction.failed += _read(sources, collection, options.group_by)
        themes = collection.themes(partial(_extract, extraction), options.min_documents, max_themes)
        if themes.documents:
            encoding = sys.stdout.encoding if format_name == "table" and not options.output else "utf-8"
            with destination.open() as file:
                # Without a byte order mark, Excel reads a file in the system's own encoding.
                file.write("\ufeff".encode() if format_name == "csv" and options.output else b"")
                file.writelines(part.encode(encoding, "backslashreplace") for part in FORMATS[format_name](themes))
            warn(summary(themes))
    return extraction.exit_status(sources)


def _read(sources: Sources, collection: Collection, column: str | None) -> int:
    """Returns the number of items that could not be read."""
    failed, with_column, without_column, reason = 0, 0, 0, ""
    for item in sources:
        text = read_text(item.read)
        if isinstance(text, Problem):
            warn(f"{item.place}: {text.reason}")
            failed += 1
            continue
        try:
            group = _group_of(item, column) if column else None
            with_column += 1
        except MissingColumnError as error:  # rows of JSON may differ
            group, without_column, reason = None, without_column + 1, reason or f"{item.place}: {error}"
        collection.add(Document(item.id, text), group)
    if without_column and not with_column:
        raise InputError(reason)
    if without_column:
        warn(f"{reason}. It counts as blank in {without_column:,} documents.")
    return failed


def _group_of(item: Item, column: str) -> Any:
    if item.row is None:
        raise MissingColumnError("--group-by needs a table, and this is one document")
    return item.row.get(column, "--group-by")


def _extract(extraction: Extraction, texts: Iterator[str]) -> Iterator[list[Record]]:
    items = (Item(number, "", partial(str, text), Row(number)) for number, text in enumerate(texts))
    return (records for _, records in extraction.results(items, finish=lambda _, extracted: extracted.records))
