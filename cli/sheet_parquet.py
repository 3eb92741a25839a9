"""Rows as a Parquet file. A column keeps the type that it had, or gets the one that all its values fit, or is text."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO, Any

import pyarrow
import pyarrow.parquet

from hybridmatch.formats.parquet import ArrowValue

from .sheet import Row, Sheet, as_text

GROUP_ROWS, GROUP_CHARACTERS = 20_000, 30_000_000
TEXT = pyarrow.string()
# Each type, and the kinds of value that it holds unchanged. Arrow's own inference would cut a time off to fit a date.
TYPES: list[tuple[Any, set[Any]]] = [
    (TEXT, {str}),
    (pyarrow.bool_(), {bool}),
    (pyarrow.int64(), {int, "long"}),
    (pyarrow.float64(), {int, float}),
    (pyarrow.date32(), {datetime.date}),
    (pyarrow.timestamp("us"), {datetime.date, datetime.datetime}),
    (pyarrow.timestamp("us", "UTC"), {"zoned"}),
    (pyarrow.time64("us"), {datetime.time}),
    (pyarrow.duration("us"), {datetime.timedelta}),
    (pyarrow.list_(TEXT), {"texts"}),
]


def write_parquet(sheet: Sheet, rows: Iterable[Row], file: IO[bytes]) -> None:
    own = _column_types(sheet)
    added = [pyarrow.list_(pyarrow.float64() if name == "scores" else TEXT) for name in sheet.added(None)]
    schema = pyarrow.schema(zip(sheet.header(distinct=True), [*own, *added], strict=True))
    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        for group in _in_groups(
            [*map(row.cells.get, range(len(own))), *sheet.added(row.result).values()] for row in rows
        ):
            columns = zip(zip(*group, strict=True), schema.types, strict=True)
            arrays = [pyarrow.array([_fitted(value, kind) for value in values], kind) for values, kind in columns]
            writer.write_table(pyarrow.table(arrays, schema=schema))


def picklable(value: Any) -> Any:
    return _StoredArrowValue(value.scalar) if isinstance(value, ArrowValue) else value


class _StoredArrowValue(ArrowValue):
    """A scalar pickles as the Python value that this one lacks. An array pickles as it is."""

    def __getstate__(self) -> Any:
        return pyarrow.repeat(self.scalar, 1)

    def __setstate__(self, array: Any) -> None:
        self.scalar = array[0]


def _column_types(sheet: Sheet) -> list[Any]:
    declared = {column: next(iter(types)) for column, types in sheet.arrow_types.items() if len(types) == 1}
    kinds: defaultdict[int, set[Any]] = defaultdict(set)
    for _, cells in sheet.spooled():
        for column, value in (cells or {}).items():
            if value is not None:
                kinds[column].add(_kind(value))
    inferred = (next((kind for kind, holds in TYPES if kinds[column] <= holds), TEXT) for column in sheet.arrow_types)
    return [kind if declared.get(column) is None else declared[column] for column, kind in enumerate(inferred)]


def _kind(value: Any) -> Any:
    if type(value) is int and abs(value) > 2**53:  # a float would round it
        return "long" if abs(value) < 2**63 else str
    if type(value) is datetime.datetime and value.tzinfo:
        return "zoned"
    if type(value) is list and all(type(part) is str for part in value):
        return "texts"
    return type(value)


def _fitted(value: Any, kind: Any) -> Any:
    if value is None:
        return None
    if kind == TEXT:
        return as_text(value)
    if type(value) is datetime.date and pyarrow.types.is_timestamp(kind):
        return datetime.datetime.combine(value, datetime.time())
    if type(value) is list:
        return [as_text(part) if type(part) is str else part for part in value]
    return value.scalar if isinstance(value, ArrowValue) else value


def _in_groups(rows: Iterable[list[Any]]) -> Iterator[list[list[Any]]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        size += sum(len(value) for value in row if isinstance(value, str | bytes))
        if len(group) == GROUP_ROWS or size > GROUP_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group
