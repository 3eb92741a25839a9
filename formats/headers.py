"""Find the header among the rows of a CSV file or a sheet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from statistics import median_low

from .columns import ID_COLUMN, TEXT_COLUMNS, Header, column_key
from .rows import Row, TableOptions, cell_text, is_blank
from .streams import peek
from .text import InputError, Notify

SAMPLE_ROWS = 30
MAX_TITLE_ROWS = 3  # of a title that is as wide as its table
MAX_LONE_NAME = 24
USUAL_NAMES = {*TEXT_COLUMNS, "texts", "reviews", "feedback", "comment", "comments"}


@dataclass
class Candidate:
    """A row that could be the header."""

    line: int
    names: list[str]
    width: int  # up to its last filled cell
    weight: int  # 2 for "text" and each name that the user asked for, 1 for any other usual name
    follows_gap: bool

    @classmethod
    def of(cls, row: Row, options: TableOptions, follows_gap: bool) -> "Candidate":
        filled = {position: cell_text(value) for position, value in enumerate(row.values, 1) if not is_blank(value)}
        sure = {"text", *map(column_key, options.named_columns)}
        keys = set(map(column_key, filled.values()))
        weight = sum(2 if key in sure else key in USUAL_NAMES or bool(ID_COLUMN.fullmatch(key)) for key in keys)
        return cls(row.line, list(filled.values()), max(filled), weight, follows_gap)


def find_header(sample: Sequence[Row], options: TableOptions) -> Candidate | None:
    """The first row, unless that is a title. A data row can say "review" too, so a name alone never shows it."""
    rows = [
        Candidate.of(row, options, follows_gap=index > 0 and sample[index - 1].is_empty)
        for index, row in enumerate(sample)
        if not (row.problem or row.is_empty)
    ]
    if len(rows) < 2:
        return rows[0] if rows else None
    header, table_width = rows[0], median_low(row.width for row in rows[1:])
    for index, row in enumerate(rows[1:], 1):
        gain = row.weight - header.weight
        if header.width < min(row.width, table_width):  # a title is narrower than its table,
            is_header = gain > 0 or (gain == 0 and (row.follows_gap or not header.weight))
        elif row.follows_gap:  # or set apart from it,
            is_header = gain > 0 and (index <= MAX_TITLE_ROWS or header.width < row.width)
        else:  # or a few words just above a sure name
            is_near = index == 1 or (index <= MAX_TITLE_ROWS and " " in header.names[0])
            is_header = gain > 1 and is_near and len(header.names) < max(len(row.names), 2)
        if is_header:
            header = row
    return header


def read_header(rows: Iterator[Row], options: TableOptions, notify: Notify) -> tuple[Header | None, Iterator[Row]]:
    """The header, if any row is filled, and the rows below it. Empty rows come only if the options ask for them."""
    first = next((row for row in rows if not row.is_empty), None)
    if first is None:
        return None, rows
    sample, rows = peek(chain([first], rows), SAMPLE_ROWS)
    if options.no_header:
        header = Header(str(number) for number in range(1, len(first.values) + 1))
        return header, _filled(rows, options)
    found = find_header(sample, options)
    if found is None or any(row.problem and row.line < found.line for row in sample):
        bad = next(row for row in sample if row.problem)
        raise InputError(f"line {bad.line}: {bad.problem}")
    if found.line > first.line:
        notify(f"line {found.line} was taken for the header, and what stands above it for a title")
    _check_lone_name(found, notify)
    names = next(row for row in rows if row.line == found.line).values
    return Header(map(cell_text, names), is_guess=True), _filled(rows, options)


def _check_lone_name(header: Candidate, notify: Notify) -> None:
    """In a bare list of texts, the first would be lost as the header."""
    if len(header.names) > 1 or header.weight:
        return
    name = header.names[0].strip()
    if len(name.split()) > 1 or len(name) > MAX_LONE_NAME:
        raise InputError(
            f"is its first row, {name[:40]!r}, a text or the column's name? "
            "Pass --no-header if it is a text, or else name the column with --text-column"
        )
    notify(f"{name!r} was taken for the header; pass --no-header if it is a text")


def _filled(rows: Iterator[Row], options: TableOptions) -> Iterator[Row]:
    """Empty rows at the end are no part of the table: a sheet may have a million."""
    first_empty = None
    for row in rows:
        if row.is_empty:
            first_empty = first_empty or row.line
            continue
        if first_empty and options.keep_empty_rows:
            yield from map(Row, range(first_empty, row.line))
        first_empty = None
        yield row
