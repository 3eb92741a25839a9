"""The files that hold a document in each row. A format's library is imported when the format is met."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from .rows import Row, TableOptions
from .text import InputError, Notify, blamed_on_the_file

# A suffix, and the module and function that read it.
TABLE_READERS = {
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], ("json_rows", "read_json")),
    ".csv": ("delimited", "read_csv"),
    ".tsv": ("delimited", "read_tsv"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], ("sheets", "read_workbook")),
    ".parquet": ("parquet", "read_parquet"),
    ".mbox": ("mail", "read_mailbox"),
}


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def table_suffix(path: Path) -> str | None:
    return suffix if (suffix := suffix_of(path)) in TABLE_READERS else None


def read_table(path: Path, options: TableOptions, notify: Notify, suffix: str | None = None) -> Iterator[Row]:
    """Stream the rows. A bad row says why it is bad; a bad file raises, after the rows that could be read."""
    suffix = suffix or table_suffix(path)
    if suffix is None:
        raise InputError(f"the name must end in one of {', '.join(TABLE_READERS)}")
    module, function = TABLE_READERS[suffix]
    read = getattr(import_module(f".{module}", __package__), function)
    with blamed_on_the_file():
        yield from read(path, options, notify)
