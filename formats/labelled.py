"""Read labelled documents, in our form, OpenKP's two forms or a user's own columns, as `{id, text, keyphrases}`."""

import ast
import csv
import json
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .columns import MissingColumnError, column_key
from .rows import LONE_SURROGATE, Row, TableOptions, as_text
from .tables import read_table
from .text import InputError, about

logger = logging.getLogger(__name__)

KEYPHRASE_COLUMNS = ("keyphrases", "keywords", "tags", "labels")
MIDAS_COLUMNS = ("extractivekeyphrases", "abstractivekeyphrases")
# The midas corpora were split into words by the Penn Treebank's rules, which spell these out.
TREEBANK_MARKS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
TREEBANK_MARKS |= {"``": "“", "''": "”", "\\/": "/", "\\*": "*"}
TREEBANK_MARK = re.compile("|".join(map(re.escape, TREEBANK_MARKS)), re.IGNORECASE)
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
    sheet: str | None = None
    no_header: bool = False
    encoding: str | None = None

    @classmethod
    def from_flags(cls, flags: Any) -> "Columns":
        """The commands and the trainer name their flags alike."""
        file_flags = {name: getattr(flags, name) for name in ("sheet", "no_header", "encoding")}
        return cls(flags.text_column, flags.keyphrases_column, flags.keyphrase_separator, **file_flags)


def read_file(path: str | Path, columns: Columns) -> Iterator[dict[str, Any]]:
    named = tuple(filter(None, [columns.text, columns.keyphrases, *KEYPHRASE_COLUMNS]))
    options = TableOptions(named, columns.sheet, columns.no_header, columns.encoding)
    rows = read_table(Path(path), options, about(path, logger.warning))
    return read_rows(rows, str(path), columns)


def read_rows(rows: Iterable[Row], source: str, columns: Columns) -> Iterator[dict[str, Any]]:
    """Yield each row's document. Bad rows raise one `InputError` that names them."""
    problems, count = [], 0
    try:
        for count, row in enumerate(rows, 1):
            try:
                yield _document(row, source, columns)
            except InputError as error:
                problems.append(f"{row.place(source)}: {error}")
                if len(problems) == MAX_REPORTED_ROWS or (count == 1 and isinstance(error, MissingColumnError)):
                    break
    except InputError as error:
        problems.append(f"{source}: {error}")
    if problems:
        raise InputError("\n".join(problems))
    if not count:
        raise InputError(f"{source}: it has no rows")


def _document(row: Row, source: str, columns: Columns) -> dict[str, Any]:
    if row.problem:
        raise InputError(row.problem)
    positions = row.header.positions
    text, keyphrases = "", []
    if columns.needs_text:
        [position] = row.header.find_texts([columns.text] if columns.text else [])
        if row.cell(position) is None:
            raise InputError("the text is missing")
        text = _storable(row.text([position]))
    if columns.needs_keyphrases:
        cells = map(row.cell, _find_keyphrases(row, columns.keyphrases))
        keyphrases = [phrase for cell in cells for phrase in _phrases(cell, columns.separator)]
    if MIDAS_COLUMNS[0] in positions:
        text, *keyphrases = (TREEBANK_MARK.sub(_treebank_mark, words) for words in [text, *keyphrases])
    identifier = row.id(row.header.find_id(columns.id if column_key(columns.id) in positions else None), source)
    stemmed = "stemmed" in positions and row.values[positions["stemmed"][0]] is True
    return {"id": _storable(str(identifier)), "text": text, "keyphrases": keyphrases, "stemmed": stemmed}


def _find_keyphrases(row: Row, chosen: str | None) -> list[int]:
    """There may be several: Jira gives each label a column of the same name."""
    positions = row.header.positions
    if not chosen and MIDAS_COLUMNS[0] in positions:
        return [position for name in MIDAS_COLUMNS for position in positions.get(name, [])]
    if name := chosen or next((name for name in KEYPHRASE_COLUMNS if name in positions), None):
        return row.header.find_all(name, "--keyphrases-column")
    raise MissingColumnError(f"which column holds the keyphrases? Name one of {row.header} with --keyphrases-column")


def _treebank_mark(found: re.Match[str]) -> str:
    return TREEBANK_MARKS[found[0].lower()]


def _storable(text: str) -> str:
    """Arrow can't store lone surrogates."""
    return text if text.isascii() else LONE_SURROGATE.sub("\ufffd", text)


def _phrases(cell: Any, separator: str | None) -> list[str]:
    if isinstance(cell, str):
        cell = _parse_cell(cell.strip(), separator)
    if not isinstance(cell, list | tuple | None):
        raise InputError(f"the keyphrases are {type(cell).__name__}, not a list or a delimited string")
    items = (item.get("keyphrase", item) if isinstance(item, dict) else item for item in cell or [])  # our records
    phrases = (_storable(as_text(item, "a keyphrase")).strip() for item in items)
    return [phrase for phrase in phrases if phrase]


def _parse_cell(cell: str, separator: str | None) -> Any:
    if re.match(r"""\[\s*["'\[\]]|\(\s*(?:["'].*["'],?\s*)?\)$|\{'""", cell):
        with suppress(ValueError):
            return json.loads(cell)
        # pandas writes a list, a tuple or a set as Python does, and an array without commas.
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval("[" + re.sub(r"""(['"])\s+(['"])""", r"\1, \2", cell[1:-1]) + "]")
        raise InputError("the keyphrases start like a list, but the list is malformed")
    if re.fullmatch(r"(?:<[^<>]+>\s*)+", cell):  # Stack Exchange
        return re.findall(r"<([^<>]+)>", cell)
    if re.fullmatch(r"\{.*\}", cell, re.DOTALL):  # PostgreSQL
        return next(csv.reader([cell[1:-1].replace("\n", " ")], escapechar="\\", skipinitialspace=True))
    cell = re.sub(r"^\[([^\[\]]*)\]$", r"\1", cell)
    return cell.split(separator or next((mark for mark in ";|\n\t" if mark in cell), ","))
