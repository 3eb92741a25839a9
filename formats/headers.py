"""Find a table's header, and know its columns by name."""

import re
from collections.abc import Collection
from typing import Any

from .text import InputError

HEADER_SEARCH_ROWS = 30
MAX_TITLE_ROWS = 4
ID_COLUMN = re.compile(r"(?:doc|document|ticket|issue|article|post|case)?(?:id|key|number|no)|url")

Cells = tuple[int, list[Any]]  # a row, with its line


def column_key(name: Any) -> str:
    """The same for "Key Phrases", "key_phrases" and "KeyPhrases"."""
    return re.sub(r"[\s_-]", "", str(name)).casefold()


def find_id_column(columns: Collection[str]) -> str | None:
    return "id" if "id" in columns else next(filter(ID_COLUMN.fullmatch, columns), None)


def find_header(rows: list[Cells], expected: set[str]) -> tuple[bool, int, int]:
    """Whether the header names an expected column, how many names it has, and its line."""
    named = ((line, [key for key in map(column_key, cells) if key]) for line, cells in rows[:HEADER_SEARCH_ROWS])
    filled = [(line, names) for line, names in named if names]
    if not filled:
        return False, 0, 1
    is_wide = 2 * sum(len(names) > 1 for _, names in filled) > len(filled)
    header_line, header = next((line, names) for line, names in filled if len(names) > 1 or not is_wide)
    if not expected.isdisjoint(filled[0][1]) and len(filled[0][1]) == 1 and not is_wide:
        return True, 1, header_line
    # What stands above may be a title. But a data row can also have a cell that says "text", so there must be a sign.
    for index, (line, names) in enumerate(filled[1:], 1):
        is_wider = len(names) > max(len(above) for _, above in filled[:index])
        is_set_apart = line > filled[index - 1][0] + 1 and index <= MAX_TITLE_ROWS
        could_be_header = not expected.isdisjoint(names) and not re.search(r"\d", "".join(names))
        if could_be_header and (is_wider or (is_set_apart and len(names) >= len(header)) or not is_wide):
            header_line, header = line, names
            break
    return not expected.isdisjoint(header), len(header), header_line


def check_header(cells: list[str], expected: set[str]) -> None:
    named = [cell for cell in cells if column_key(cell)]
    names = list(map(column_key, named))
    if repeated := sorted({name for name in names if name in expected and names.count(name) > 1}):
        raise InputError(f"the header has more than one column named {', '.join(repeated)}")
    # In a bare list of texts, the first would be lost as the header.
    if len(named) == 1 and names[0] not in expected and len(named[0].split()) > 1:
        raise InputError(
            f"is its first row, {named[0][:40]!r}, a text or the column's name? "
            'Put a row that says "text" above it, or name the column with --text-column'
        )
