"""Read labelled documents, in our form, OpenKP's two forms or a user's own columns, as `{id, text, keyphrases}`."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .headers import column_key, find_id_column
from .tables import LONE_SURROGATE, Row, read_table
from .text import InputError

TEXT_COLUMNS = ("text", "document", "abstract", "content", "body")
KEYPHRASE_COLUMNS = ("keyphrases", "keywords", "tags", "labels")
MIDAS_COLUMNS = ("extractivekeyphrases", "abstractivekeyphrases")
MAX_REPORTED_ROWS = 10


@dataclass(frozen=True)
class Columns:
    """Where a table keeps its texts and keyphrases. `None` finds them by their usual names."""

    text: str | None = None
    keyphrases: str | None = None
    separator: str | None = None
    id: str = "id"
    needs_text: bool = True
    needs_keyphrases: bool = True


def read_file(path: Path, columns: Columns) -> Iterator[dict[str, Any]]:
    expected = [columns.text] if columns.text else TEXT_COLUMNS if columns.needs_text else KEYPHRASE_COLUMNS
    return read_rows(read_table(path, expected), str(path), columns)


def read_rows(rows: Iterable[Row], source: str, columns: Columns) -> Iterator[dict[str, Any]]:
    """Yield each row's document. Bad rows raise one `InputError` that names them."""
    problems, count = [], 0
    for count, row in enumerate(rows, 1):
        try:
            yield _document(row, columns)
        except InputError as error:
            problems.append(f"{source}, line {row.line}: {error}")
            if len(problems) == MAX_REPORTED_ROWS or (count == 1 and isinstance(error, MissingColumnError)):
                break
    if problems:
        raise InputError("\n".join(problems))
    if not count:
        raise InputError(f"{source}: it has no rows")


class MissingColumnError(InputError):
    """A row lacks a column. If it is the first row, so will the rest."""


def _document(row: Row, columns: Columns) -> dict[str, Any]:
    if row.problem:
        raise InputError(row.problem)
    cells = row.cells
    text = _joined(_cell(cells, columns.text, TEXT_COLUMNS, "--text_column"), "the text") if columns.needs_text else ""
    keyphrases = []
    if columns.needs_keyphrases and not columns.keyphrases and MIDAS_COLUMNS[0] in cells:
        keyphrases = [phrase for name in MIDAS_COLUMNS for phrase in _phrases(cells.get(name), columns.separator)]
    elif columns.needs_keyphrases:
        cell = _cell(cells, columns.keyphrases, KEYPHRASE_COLUMNS, "--keyphrases_column")
        keyphrases = _phrases(cell, columns.separator)
    identifier = cells.get(columns.id if columns.id in cells else find_id_column(cells) or "")
    identifier = row.line if identifier in (None, "") else identifier
    return {"id": str(identifier), "text": text, "keyphrases": keyphrases, "stemmed": cells.get("stemmed") is True}


def _cell(cells: dict[str, Any], chosen: str | None, usual: tuple[str, ...], flag: str) -> Any:
    for name in [column_key(chosen)] if chosen else usual:
        if name in cells:
            return cells[name]
    raise MissingColumnError(
        f"there is no column {chosen or usual[0]!r} among {', '.join(cells)}. Name the right one with {flag}."
    )


def _joined(value: Any, what: str) -> str:
    """A string, from a string or from OpenKP's list of words."""
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        value = " ".join(value)
    if not isinstance(value, str):
        raise InputError(f"{what} is {'missing' if value is None else type(value).__name__ + ', not a string'}")
    return value if value.isascii() else LONE_SURROGATE.sub("\ufffd", value)  # Arrow can't store them


def _phrases(cell: Any, separator: str | None) -> list[str]:
    if isinstance(cell, str):
        cell = _parse_cell(cell.strip(), separator)
    if not isinstance(cell, list | None):
        raise InputError(f"the keyphrases are {type(cell).__name__}, not a list or a delimited string")
    items = (item.get("keyphrase", item) if isinstance(item, dict) else item for item in cell or [])  # our records
    phrases = (_joined(item, "a keyphrase").strip() for item in items)
    return [phrase for phrase in phrases if phrase]


def _parse_cell(cell: str, separator: str | None) -> Any:
    if re.match(r"""\[\s*["'\[\]]""", cell):
        with suppress(ValueError):
            return json.loads(cell)
        with suppress(ValueError, SyntaxError):  # pandas writes a list as Python does, and an array without commas
            return ast.literal_eval(re.sub(r"""(['"])\s+(['"])""", r"\1, \2", cell))
        raise InputError("the keyphrases start like a list, but the list is malformed")
    cell = re.sub(r"^\[([^\[\]]*)\]$", r"\1", cell)
    return cell.split(separator or next((mark for mark in ";|\n\t" if mark in cell), ","))
