"""What the table readers take and give."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from .columns import Header
from .text import InputError

LONE_SURROGATE = re.compile("[\ud800-\udfff]")
MIXED_ENCODINGS = "its encoding differs from the rest of the file's"
NO_COLUMNS = Header([])


@dataclass(frozen=True)
class TableOptions:
    named_columns: tuple[str, ...] = ()  # those that the user asked for: they show which row is the header
    sheet: str | None = None
    no_header: bool = False
    encoding: str | None = None
    keep_empty_rows: bool = False


@dataclass(slots=True)
class Row:
    """A row's values as the file stores them, one for each of its header's names. Or why it can't be read."""

    line: int
    values: Sequence[Any] = ()
    header: Header = NO_COLUMNS
    problem: str | None = None
    sheet: str | None = None  # set where several sheets are read
    from_workbook: bool = False

    @classmethod
    def from_record(cls, line: int, record: Any) -> "Row":
        if not isinstance(record, dict):
            return cls(line, problem=f"expected an object with named fields, not {type(record).__name__}")
        return cls(line, list(record.values()), _shared_header(tuple(record)))

    @property
    def is_empty(self) -> bool:
        return not self.problem and all(map(is_blank, self.values))

    def get(self, name: str, flag: str) -> Any:
        """The value in the column that a user means by `name`. `flag` is where they typed it, for the error."""
        return self.values[self.header.find(name, flag)]

    def cell(self, position: int) -> Any:
        """A value to be read as text. In a workbook, what looks like a number or a date is stored as one."""
        return cell_text(self.values[position]) if self.from_workbook else self.values[position]

    def text(self, positions: Sequence[int]) -> str:
        texts = (as_text(self.cell(position), f"its {self.header.names[position]!r}") for position in positions)
        return "\n\n".join(filter(None, texts))

    def id(self, position: int | None, source: str) -> str | int:
        """What its id column says, or else where it is."""
        value = None if position is None else self.cell(position)
        if is_blank(value):
            return f"{source}:{self.sheet}:{self.line}" if self.sheet else f"{source}:{self.line}"
        return value if type(value) is int else str(value)

    def place(self, source: str) -> str:
        return f"{source}, sheet {self.sheet}, line {self.line}" if self.sheet else f"{source}, line {self.line}"


@lru_cache(256)
def _shared_header(names: tuple[str, ...]) -> Header:
    return Header(names)


def is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and (not value or value.isspace()))


def cell_text(value: Any) -> str:
    return "" if value is None else str(value)


def as_text(value: Any, what: str) -> str:
    """A string, from a string or from a list of words, as OpenKP has them."""
    if isinstance(value, str | None):
        return value or ""
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        return " ".join(value)
    raise InputError(f"{what} is {type(value).__name__}, not a string")


def has_stray_bytes(text: str) -> bool:
    return not text.isascii() and bool(LONE_SURROGATE.search(text))
