"""Rows as an Excel workbook. What Excel would change, it gets as text."""

import datetime
import io
import math
import traceback
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain, count
from tempfile import TemporaryDirectory
from typing import IO, Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import DuplicateWorksheetName, FileCreateError, InvalidWorksheetName
from xlsxwriter.utility import xl_rowcol_to_cell

from hybridmatch.formats.text import InputError

from .sheet import as_text
from .terminal import warn

MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARACTERS, MAX_DIGITS = 1_048_576, 16_384, 32_767, 15
FIRST_YEAR = 1901  # Excel has no earlier dates, but for a 1900 with a leap day
COLUMN_WIDTH = 20  # a date that doesn't fit shows as ####
TIME_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def write_excel(header: list[str], rows: Iterable[tuple[str | None, Sequence[Any]]], file: IO[bytes]) -> int:
    """Each row goes to the sheet of its name, and on to another when that is full. Returns how many cells were cut."""
    if len(header) > MAX_COLUMNS:
        raise InputError(f"Excel holds {MAX_COLUMNS:,} columns, and there are {len(header):,}. Write CSV or Parquet.")
    packed = io.BytesIO()  # on a full disk, XlsxWriter would leave its zip file open, to fail again at the exit
    with TemporaryDirectory() as folder:
        book = _Book(packed, folder, header)
        for sheet, values in rows:
            book.add(sheet, values)
        try:
            book.workbook.close()
        except FileCreateError as error:
            traceback.clear_frames(error.args[0].__traceback__)  # so that the zip file closes before `packed` does
            raise error.args[0] from None
    file.write(packed.getbuffer())
    return book.cut_cells


class _Book:
    def __init__(self, file: IO[bytes], folder: str, header: list[str]) -> None:
        self.workbook = Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        self.header, self.cut_cells = header, 0
        self.times = {kind: self.workbook.add_format({"num_format": shown}) for kind, shown in TIME_FORMATS.items()}
        self.next_rows: dict[str | None, tuple[Any, int]] = {}

    def add(self, name: str | None, values: Sequence[Any]) -> None:
        sheet, row = self.next_rows.get(name, (None, MAX_ROWS))
        if row == MAX_ROWS:
            sheet, row = self._new_sheet(name), 1
        for column, value in enumerate(values):
            if value is not None and value != "":
                self._write(sheet, row, column, value)
        self.next_rows[name] = sheet, row + 1

    def _new_sheet(self, name: str | None) -> Any:
        for candidate in chain([name], (f"Sheet{number}" for number in count(1))):
            with suppress(DuplicateWorksheetName, InvalidWorksheetName):
                sheet = self.workbook.add_worksheet(candidate)
                break
        sheet.set_column(0, len(self.header) - 1, COLUMN_WIDTH)
        sheet.freeze_panes(1, 0)
        bold = self.workbook.add_format({"bold": True})
        for column, heading in enumerate(self.header):
            if heading:
                sheet.write_string(0, column, heading, bold)
        return sheet

    def _write(self, sheet: Any, row: int, column: int, value: Any) -> None:
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif _is_number(value):
            sheet.write_number(row, column, value)
        elif _is_time(value):
            shown = next(shown for kind, shown in self.times.items() if isinstance(value, kind))
            sheet.write_datetime(row, column, value, shown)
        else:
            text = as_text(value)
            sheet.write_string(row, column, text[:MAX_CELL_CHARACTERS])
            if len(text) > MAX_CELL_CHARACTERS:
                self.cut_cells += 1
                warn(
                    f"{sheet.name}!{xl_rowcol_to_cell(row, column)} was cut to the {MAX_CELL_CHARACTERS:,} characters "
                    "that Excel holds. CSV and Parquet keep it whole."
                )


def _is_number(value: Any) -> bool:
    if isinstance(value, int):
        return abs(value) < 10**MAX_DIGITS
    if isinstance(value, Decimal):
        return len(value.as_tuple().digits) <= MAX_DIGITS
    return isinstance(value, float) and math.isfinite(value)


def _is_time(value: Any) -> bool:
    if isinstance(value, datetime.timedelta):
        return value.days >= 0
    is_time = isinstance(value, datetime.date | datetime.time)
    return is_time and getattr(value, "tzinfo", None) is None and getattr(value, "year", FIRST_YEAR) >= FIRST_YEAR
