"""Excel and OpenDocument workbooks."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from xml.parsers import expat

import openpyxl
import xlrd
from openpyxl.utils.escape import unescape
from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from .columns import Header, column_key
from .headers import read_header
from .rows import Row, TableOptions
from .streams import check_archive
from .text import InputError, Notify, about

# An OpenDocument sheet is held as a full grid. A grid of more cells than this must not be nearly empty.
MAX_SPARSE_CELLS = 2_000_000
MIN_FILLED_SHARE = 0.05


@dataclass
class Sheet:
    name: str
    is_visible: bool
    read: Callable[[], Iterable[Sequence[Any]]]


def read_workbook(path: Path, options: TableOptions, notify: Notify) -> Iterator[Row]:
    with ExitStack() as stack:
        sheets = _chosen(_open(path, stack), options.sheet)
        tables = {}
        for sheet in sheets:
            try:
                header, rows = read_header(_rows(sheet), options, about(f"sheet {sheet.name}", notify))
            except InputError as error:
                if len(sheets) == 1:
                    raise
                raise _which_sheet(sheets, f"the sheet {sheet.name} has no clear header") from error
            if header:
                tables[sheet.name] = header, rows
        if len({frozenset(header.positions) for header, _ in tables.values()}) > 1:
            raise _which_sheet(sheets, "its sheets have different headers")
        for name, (header, rows) in tables.items():
            for row in rows:
                if len(row.values) > len(header.names):  # a stray cell, or a column without a name
                    added = range(len(header.names) + 1, len(row.values) + 1)
                    header = Header([*header.names, *(str(number) if options.no_header else "" for number in added)])
                values = [value if value is None else _stored(value) for value in row.values]
                row.values = values + [None] * (len(header.names) - len(values))
                row.header, row.sheet, row.from_workbook = header, name if len(tables) > 1 else None, True
                yield row


def _chosen(sheets: list[Sheet], name: str | None) -> list[Sheet]:
    if name is None:
        return [sheet for sheet in sheets if sheet.is_visible]
    alike = [sheet for sheet in sheets if column_key(sheet.name) == column_key(name)]
    chosen = [sheet for sheet in alike if sheet.name == name] or alike
    if len(chosen) != 1:
        raise _which_sheet(sheets, f"it has no sheet {name!r}")
    return chosen


def _which_sheet(sheets: list[Sheet], cause: str) -> InputError:
    return InputError(f"{cause}. Name one of {', '.join(sheet.name for sheet in sheets)} with --sheet")


def _rows(sheet: Sheet) -> Iterator[Row]:
    for line, values in enumerate(sheet.read(), 1):
        # Cells that are only formatted may reach to the last column.
        width = len(values) if values.count(None) + values.count("") < len(values) else 0
        while width and values[width - 1] in (None, ""):
            width -= 1
        yield Row(line, values[:width])


def _stored(value: Any) -> Any:
    """A workbook keeps whole numbers as floats and dates as midnights. It writes a carriage return as _x000D_."""
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n") or None
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()
    return value


def _open(path: Path, stack: ExitStack) -> list[Sheet]:
    """calamine reads any workbook, but builds its whole grid, however empty. So it gets what the others reject."""
    file = stack.enter_context(path.open("rb"))
    if zipfile.is_zipfile(file):
        check_archive(file)
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module="openpyxl")  # of the styles and extensions that it skips
        with suppress(Exception):
            book = stack.enter_context(closing(openpyxl.load_workbook(file, read_only=True, data_only=True)))
            if book.worksheets:
                return [Sheet(s.title, s.sheet_state == "visible", partial(_stream, s)) for s in book.worksheets]
        _check_grids(zipfile.ZipFile(file))
    else:
        with suppress(Exception):
            old = xlrd.open_workbook(path, logfile=io.StringIO(), ragged_rows=True)
            return [Sheet(s.name, not s.visibility, partial(_ragged, s)) for s in old.sheets()]
    file.seek(0)
    try:
        other = CalamineWorkbook.from_filelike(file)
    except PasswordError as error:
        raise InputError("the workbook needs a password") from error
    return [
        Sheet(sheet.name, sheet.visible == SheetVisibleEnum.Visible, partial(_grid, other, sheet.name))
        for sheet in other.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    ]


def _stream(sheet: Any) -> Iterable[Sequence[Any]]:
    sheet.reset_dimensions()  # some programs state too few rows
    return sheet.iter_rows(values_only=True)


def _ragged(sheet: xlrd.sheet.Sheet) -> Iterable[Sequence[Any]]:
    def value(cell: xlrd.sheet.Cell) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            with suppress(OverflowError):
                moment = xlrd.xldate_as_datetime(cell.value, sheet.book.datemode)
                return moment.time() if 0 <= cell.value < 1 else moment
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(cell.value)
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    return ([*map(value, row)] for row in sheet.get_rows())


def _grid(book: CalamineWorkbook, name: str) -> Iterable[Sequence[Any]]:
    return book.get_sheet_by_name(name, load_merged_cells=False).iter_rows()


def _check_grids(archive: zipfile.ZipFile) -> None:
    """In OpenDocument, one element stands for any number of rows or cells."""
    if "content.xml" not in archive.namelist():
        return
    row = column = width = filled = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, width, filled
        if tag == "table:table":
            row = width = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                width, filled = max(width, column), filled + 1
                if row * width > max(MAX_SPARSE_CELLS, filled / MIN_FILLED_SHARE):
                    raise InputError(
                        f"a nearly empty sheet reaches row {row:,} and column {width:,}; "
                        "delete the stray cells, or save it as .xlsx"
                    )

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(archive.open("content.xml"))
