"""CSV and TSV."""

import csv
from collections.abc import Iterator
from pathlib import Path

from .headers import SAMPLE_ROWS, find_header, read_header
from .rows import MIXED_ENCODINGS, Row, TableOptions, has_stray_bytes, is_blank
from .streams import MAX_LINE_CHARACTERS, peek, read_lines
from .text import NOT_TEXT, InputError, Notify

DELIMITERS = ",;\t|"
NO_DELIMITER = "\x1f"  # for a lone column, where a comma is only text
SAMPLE_LINES = 100


def read_csv(path: Path, options: TableOptions, notify: Notify) -> Iterator[Row]:
    return _read(path, options, notify, usual_delimiter=",")


def read_tsv(path: Path, options: TableOptions, notify: Notify) -> Iterator[Row]:
    return _read(path, options, notify, usual_delimiter="\t")


def _read(path: Path, options: TableOptions, notify: Notify, usual_delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_LINE_CHARACTERS)
    sample, lines = peek(read_lines(path, options.encoding), SAMPLE_LINES)
    if sample and "\0" in sample[0]:
        raise InputError(NOT_TEXT)
    fits = {delimiter: _fit(sample, delimiter, options) for delimiter in usual_delimiter + DELIMITERS}
    delimiter = max(fits, key=fits.__getitem__)
    may_be_unquoted = delimiter == "\t"
    rows = _split(lines, delimiter if fits[delimiter][-1] > 1 else NO_DELIMITER, may_be_unquoted)
    header, rows = read_header(rows, options, notify)
    if header is None:
        return
    width = len(header.names)
    named_width = max(positions[-1] + 1 for positions in header.positions.values()) if header.positions else 0
    for row in rows:
        count = len(row.values)
        if count != width and not row.problem:
            if 0 < count < named_width:
                row.problem = f"it has {count} cells and the header has {width}; is a cell missing, or a text unquoted?"
            elif not all(map(is_blank, row.values[width:])):
                row.problem = f"it has {count} cells and the header has {width}; is a text unquoted?"
            else:
                row.values = [*row.values[:width], *[""] * (width - count)]
        row.header = header
        yield row


def _fit(sample: list[str], delimiter: str, options: TableOptions) -> tuple[int, ...]:
    """How well a delimiter splits the first lines. It ends with the number of columns."""
    rows = peek(_split(iter(sample), delimiter, may_be_unquoted=delimiter == "\t"), SAMPLE_ROWS)[0]
    filled = [row for row in rows if row.values and not row.is_empty]
    if not filled:
        return (0,)
    header = None if options.no_header else find_header(rows, options)
    top = next(row for row in filled if header is None or row.line == header.line)
    width = len(top.values)
    is_even = width > 1 and 2 * sum(len(row.values) == width for row in filled) > len(filled)
    if header is None:
        is_prose = delimiter != "\t" and sample[top.line - 1].startswith(f"{top.values[0]}{delimiter} ")
        return (width if is_even and not is_prose else 1,)
    return header.weight > 0, is_even, width > 1, -header.line, width


def _split(lines: Iterator[str], delimiter: str, may_be_unquoted: bool) -> Iterator[Row]:
    """Many programs write TSV with no quoting at all. There, a quotation mark that opens no cell is only text."""
    taken: list[str] = []  # the lines of the row being read
    returned: list[str] = []

    def take() -> str:
        taken.append(returned.pop() if returned else next(lines))
        return taken[-1]

    def new_reader() -> Iterator[list[str]]:
        return csv.reader(iter(take, None), delimiter=delimiter, strict=True, skipinitialspace=True)

    reader, line = new_reader(), 1
    while True:
        try:
            row = Row(line, next(reader))
            if may_be_unquoted and len(taken) > 1 and _look_like_rows(taken, delimiter, len(row.values)):
                row.problem = (
                    f"are the lines up to {line + len(taken) - 1} rows of their own, or one quoted cell? "
                    "Remove the quotation mark that opens it, or save the table as CSV"
                )
        except StopIteration:
            return
        except csv.Error:
            reader = new_reader()
            if may_be_unquoted:
                returned += taken[:0:-1]
                del taken[1:]
                row = Row(line, taken[0].removesuffix("\n").split(delimiter))
            else:
                extent = f"; the row runs to line {line + len(taken) - 1}" if len(taken) > 1 else ""
                row = Row(line, problem=f"a quotation mark is not closed at the end of its cell{extent}")
        if any(map(has_stray_bytes, taken)):
            row.problem = MIXED_ENCODINGS
        line += len(taken)
        taken.clear()
        yield row


def _look_like_rows(lines: list[str], delimiter: str, width: int) -> bool:
    return any(line.count(delimiter) == width - 1 for line in lines[1:]) and lines[0].count(delimiter) == width - 1
