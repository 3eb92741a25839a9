"""Stream the rows of JSON Lines, CSV, TSV, Excel and Parquet files, each with its line number."""

import csv
import io
import json
import re
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook

from .headers import HEADER_SEARCH_ROWS, Cells, check_header, column_key, find_header
from .text import NOT_TEXT, InputError, open_text

DELIMITERS = ",;\t|"
LONE_SURROGATE = re.compile("[\ud800-\udfff]")
READ_ERRORS = (InputError, OSError, EOFError, UnicodeError, zlib.error, CalamineError, pyarrow.ArrowException)


@dataclass
class Row:
    """A row's cells by `column_key`, or the reason why it can't be read."""

    line: int
    cells: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None


def keyed(record: Mapping[Any, Any]) -> dict[str, Any]:
    return {column_key(name): value for name, value in record.items()}


def table_suffix(path: Path) -> str | None:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return suffix if suffix in READERS else None


def read_table(path: Path, expected_columns: Collection[str], suffix: str | None = None) -> Iterator[Row]:
    """The rows that hold anything. The header is known by one of `expected_columns`, wherever it stands."""
    suffix = suffix or table_suffix(path)
    if suffix is None:
        raise InputError(f"{path}: the name must end in one of {', '.join(READERS)}")
    try:
        yield from READERS[suffix](path, {column_key(name) for name in expected_columns})
    except READ_ERRORS as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def json_rows(lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line, strict=False)
        except (ValueError, RecursionError) as error:
            yield Row(number, problem=f"this is not JSON ({getattr(error, 'msg', error)})")
        else:
            yield _checked(number, record, line)


def _checked(line: int, record: Any, source: str = "") -> Row:
    if not isinstance(record, dict):
        return Row(line, problem=f"expected an object with named fields, not {type(record).__name__}")
    if not source.isascii() and LONE_SURROGATE.search(source):
        return Row(line, problem="its encoding differs from the rest of the file's")
    return Row(line, keyed(record))


def _read_json(path: Path, expected: set[str]) -> Iterator[Row]:
    with open_text(path) as file:
        is_array = file.read(1024).lstrip().startswith("[") and table_suffix(path) == ".json"
        file.seek(0)
        if not is_array:
            yield from json_rows(file)
            return
        try:
            records = json.load(file)
        except json.JSONDecodeError as error:
            raise InputError(f"this is not JSON ({error})") from error
    yield from (_checked(number, record) for number, record in enumerate(records, 1))


def _read_parquet(path: Path, expected: set[str]) -> Iterator[Row]:
    batches = pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False).iter_batches(batch_size=256)
    records = chain.from_iterable(batch.to_pylist() for batch in batches)
    return (Row(number, keyed(record)) for number, record in enumerate(records, 1))


def _read_excel(path: Path, expected: set[str]) -> Iterator[Row]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
    sheets = {
        name: list(
            enumerate(workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False), 1)
        )
        for name in workbook.sheet_names
    }
    fitting = [name for name, rows in sheets.items() if find_header(rows, expected)[0]]
    if len(fitting) > 1:
        raise InputError(f"several sheets have a text column ({', '.join(fitting)}); save each as a file of its own")
    rows = sheets[fitting[0]] if fitting else max(sheets.values(), key=len)
    as_text = ((line, [_cell_text(cell) for cell in row]) for line, row in rows)
    return _name_cells(as_text, find_header(rows, expected)[2], expected)


def _cell_text(cell: Any) -> str:
    """A cell as CSV would have it. Excel keeps every number as a float."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _read_delimited(path: Path, expected: set[str]) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    with open_text(path) as file:
        head = list(islice(file, HEADER_SEARCH_ROWS))
        delimiters = "\t" + DELIMITERS if table_suffix(path) == ".tsv" else DELIMITERS
        headers = {
            delimiter: find_header(
                [(n, next(csv.reader([line], delimiter=delimiter))) for n, line in enumerate(head, 1)], expected
            )
            for delimiter in delimiters
        }
        delimiter = max(headers, key=lambda delimiter: headers[delimiter][:2])
        header_line = headers[delimiter][2]
        if head and "\0" in head[0]:
            raise InputError(NOT_TEXT)

        def split(quoted: bool) -> Iterator[Cells | Row]:
            file.seek(0)
            return _split_lines(islice(file, header_line - 1, None), delimiter, header_line, quoted)

        # Many programs write TSV with no quoting at all, and then a quotation mark is only text.
        quoted = delimiter != "\t" or not any(isinstance(row, Row) for row in split(quoted=True))
        yield from _name_cells(split(quoted), header_line, expected)


def _split_lines(lines: Iterable[str], delimiter: str, first_line: int, quoted: bool) -> Iterator[Cells | Row]:
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, strict=True, skipinitialspace=True)
    while True:
        line = first_line + reader.line_num
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except csv.Error:
            last = first_line + reader.line_num - 1
            extent = f"; the row runs to line {last}" if last > line else ""
            yield Row(line, problem=f"a quotation mark is not closed at the end of its cell{extent}")


def _name_cells(rows: Iterable[Cells | Row], header_line: int, expected: set[str]) -> Iterator[Row]:
    names: list[str] = []
    for row in rows:
        if isinstance(row, Row):
            yield row
            continue
        line, cells = row
        if line == header_line:
            names = [column_key(cell) for cell in cells]
            check_header(cells, expected)
        elif line < header_line or not any(str(cell).strip() for cell in cells):
            continue
        elif any(str(cell).strip() for cell in cells[len(names) :]):
            yield Row(line, problem=f"it has {len(cells)} cells and the header has {len(names)}; is a text unquoted?")
        else:
            record: dict[str, str] = {}
            for name, cell in zip(names, chain(cells, [""] * len(names)), strict=False):
                if name:  # Jira gives each label a column of the same name
                    record[name] = f"{record[name]};{cell}" if name in record else cell
            yield _checked(line, record, "".join(map(str, cells)))


READERS = {
    ".jsonl": _read_json,
    ".ndjson": _read_json,
    ".json": _read_json,
    ".csv": _read_delimited,
    ".tsv": _read_delimited,
    ".xlsx": _read_excel,
    ".xls": _read_excel,
    ".ods": _read_excel,
    ".parquet": _read_parquet,
}
