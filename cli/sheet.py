"""The user's rows, joined with their keyphrases.

The rows wait in a temporary file, as the columns are known only once every row has been seen. A resumed run reads them
all again, so it is never their values that are stale.
"""

import codecs
import datetime
import json
import math
import pickle
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import IO, Any, NamedTuple

from hybridmatch.formats.columns import column_key

from .sources import Item
from .writers import Result, as_columns, csv_line, inert, joined


class Column(NamedTuple):
    name: str
    repeat: int  # how many before it in its table have that name


class Row(NamedTuple):
    sheet: str | None
    cells: dict[int, Any]  # by the position of their column
    result: Result | None


class Sheet:
    def __init__(self, options: Namespace, spool: IO[bytes]) -> None:
        self.options, self.spool = options, spool
        self.columns: dict[Column, int] = {}
        self.arrow_types: dict[int, set[Any]] = {}  # what each column's tables declare; `None` from one that doesn't
        self._last: tuple[Any, ...] = (None, None, [])

    def remembering(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            row = item.row if self.options.keep_columns else None
            cells: dict[int, Any] | None
            if row:
                values = row.values
                if row.header.schema:
                    from .sheet_parquet import picklable

                    values = list(map(picklable, values))
                names = row.header.names + ("",) * (len(values) - len(row.header.names))  # a bad row may be too long
                cells = dict(zip(self._positions(names, row.header.schema), values, strict=False))
                pickle.dump((row.sheet, cells), self.spool)
            else:
                cells = None if item.id is None else {self._positions(("id",), None)[0]: item.id}
                pickle.dump((None, cells), self.spool)
            yield item

    def write(self, results: Iterable[Result | None], file: IO[bytes]) -> int:
        """Takes a result for each item. Returns how many cells did not fit."""
        if self.options.format == "csv" and self.options.output and not self._is_ascii():
            file.write(codecs.BOM_UTF8)  # or Excel would read it in the system's own encoding
        rows = (
            Row(sheet, cells, result)
            for (sheet, cells), result in zip(self.spooled(), results, strict=True)
            if result or (cells is not None and self.options.keep_columns)
        )
        if self.options.format == "xlsx":
            from .sheet_excel import write_excel

            return write_excel(self.header(), ((row.sheet, self.flat(row)) for row in rows), file)
        if self.options.format == "parquet":
            from .sheet_parquet import write_parquet

            write_parquet(self, rows, file)
        else:
            file.writelines(self._csv(rows) if self.options.format == "csv" else self._json_lines(rows))
        return 0

    def spooled(self) -> Iterator[tuple[str | None, Any]]:
        self.spool.seek(0)
        while self.spool.peek(1):  # type: ignore[attr-defined]
            yield pickle.load(self.spool)

    def header(self, added: Iterable[str] | None = None, distinct: bool = False) -> list[str]:
        """The user's names, then ours, which give way to them."""
        own = [as_text(column.name) for column in self.columns]
        taken = set(map(column_key, own))

        def free(name: str) -> str:
            names = (f"{name}_{number}" if number > 1 else name for number in count(1))
            taken.add(column_key(found := next(name for name in names if column_key(name) not in taken)))
            return found

        if distinct:
            own = [free(name) if column.repeat else name for name, column in zip(own, self.columns, strict=True)]
        return [*own, *map(free, added or self.added(None))]

    def added(self, result: Result | None) -> dict[str, list[Any]]:
        return as_columns(result["keyphrases"] if result else [], bool(self.options.labels))

    def flat(self, row: Row) -> list[Any]:
        return [*map(row.cells.get, range(len(self.columns))), *map(joined, self.added(row.result).values())]

    def _positions(self, names: tuple[str, ...], schema: Any) -> list[int]:
        if names != self._last[0] or schema is not self._last[1]:
            seen: Counter[str] = Counter()
            positions = []
            for index, name in enumerate(names):
                positions.append(self.columns.setdefault(Column(name, seen[name]), len(self.columns)))
                self.arrow_types.setdefault(positions[-1], set()).add(schema.field(index).type if schema else None)
                seen[name] += 1
            self._last = names, schema, positions
        return self._last[2]

    def _is_ascii(self) -> bool:
        values = (value for _, cells in self.spooled() if cells for value in cells.values())
        return all(as_text(value).isascii() for value in chain(self.header(), values))

    def _csv(self, rows: Iterable[Row]) -> Iterator[bytes]:
        yield _csv_bytes(self.header())
        yield from (_csv_bytes(self.flat(row)) for row in rows)

    def _json_lines(self, rows: Iterable[Row]) -> Iterator[bytes]:
        added = ["keyphrases", "language", *(["text"] if self.options.include_text else [])]
        names = self.header(added, distinct=True)
        for _, cells, result in rows:
            own = {names[position]: _json_value(value) for position, value in cells.items()}
            ours = zip(names[len(self.columns) :], map((result or {"keyphrases": []}).get, added), strict=True)
            yield json.dumps(own | dict(ours), default=as_text).encode() + b"\n"


def as_text(value: Any) -> str:
    """For a format that has no such type. Bytes that were not text are spelled out."""
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=as_text)
    return "" if value is None else str(value).encode(errors="backslashreplace").decode()


def _csv_bytes(values: Sequence[Any]) -> bytes:
    return csv_line(inert(as_text(value)) for value in values).encode()


def _json_value(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value
