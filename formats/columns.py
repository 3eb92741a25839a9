"""Know a table's columns by name, for the commands and the trainer alike."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from .text import InputError

TEXT_COLUMNS = "text body content contents description abstract document message article review".split()
ID_COLUMN = re.compile(r"(?:doc|document|ticket|issue|article|post|case)?(?:id|key|number|no)|url")
MAX_LISTED_COLUMNS = 30


class MissingColumnError(InputError):
    """A row lacks a column. Unless it is JSON, so do the rest."""


def column_key(name: Any) -> str:
    """The same for "Key Phrases", "key_phrases" and "KeyPhrases"."""
    return re.sub(r"[\s_-]", "", str(name)).casefold()


class Header:
    """A table's columns: their names as the file has them, in order, the repeated and empty ones too."""

    def __init__(self, names: Iterable[str], schema: Any = None, is_guess: bool = False) -> None:
        self.names = tuple(names)
        self.schema = schema  # a Parquet file's Arrow schema
        self.is_guess = is_guess  # a first row, which might be data
        self.positions: dict[str, list[int]] = {}  # by `column_key`
        for position, key in enumerate(map(column_key, self.names)):
            if key:
                self.positions.setdefault(key, []).append(position)

    def __str__(self) -> str:
        names = [name for name in self.names if name.strip()]
        return ", ".join(names[:MAX_LISTED_COLUMNS]) + (", ..." if len(names) > MAX_LISTED_COLUMNS else "")

    def find_all(self, name: str, flag: str) -> list[int]:
        """The positions of the columns that a user means by `name`. `flag` is where they typed it."""
        positions = self.positions.get(column_key(name))
        if not positions:
            raise MissingColumnError(f"{flag} {name!r} is not among its columns: {self}")
        return [position for position in positions if self.names[position] == name] or positions

    def find(self, name: str, flag: str) -> int:
        return self._only(self.find_all(name, flag))

    def find_texts(self, chosen: Sequence[str]) -> list[int]:
        if chosen:
            return [self.find(name, "--text-column") for name in chosen]
        keys = ["text"] if "text" in self.positions else [key for key in self.positions if key in TEXT_COLUMNS]
        if len(self.positions) == 1 and self.find_id() is None:
            keys = list(self.positions)
        if len(keys) != 1:
            raise MissingColumnError(
                f"which column holds the text? Name one of {self} with --text-column"
                + (", or pass --no-header if those are not names" if self.is_guess and not keys else "")
            )
        return [self._only(self.positions[keys[0]])]

    def find_id(self, chosen: str | None = None) -> int | None:
        if chosen:
            return self.find(chosen, "--id-column")
        key = "id" if "id" in self.positions else next(filter(ID_COLUMN.fullmatch, self.positions), None)
        return self.positions[key][0] if key else None

    def _only(self, positions: list[int]) -> int:
        if len(positions) > 1:
            raise MissingColumnError(f"the header has more than one column named {self.names[positions[0]]}")
        return positions[0]
