"""Parquet."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from .columns import Header
from .rows import Row, TableOptions
from .text import Notify

BATCH_ROWS = 256


class _Values(Sequence):
    """A row of a batch. A column becomes Python values only once it is used."""

    def __init__(self, column: Any, width: int, index: int) -> None:
        self.column, self.positions, self.index_in_batch = column, range(width), index

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return list(self)[position]
        return self.column(self.positions[position])[self.index_in_batch]


def read_parquet(path: Path, options: TableOptions, notify: Notify) -> Iterator[Row]:
    with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        header, line = Header(file.schema_arrow.names, file.schema_arrow), 0
        for batch in file.iter_batches(batch_size=BATCH_ROWS):
            column = cache(partial(_python_values, batch))
            for index in range(len(batch)):
                line += 1
                yield Row(line, _Values(column, len(header.names), index), header)


def _python_values(batch: pyarrow.RecordBatch, position: int) -> list[Any]:
    return [_python_value(scalar) for scalar in batch.column(position)]


def _python_value(scalar: pyarrow.Scalar) -> Any:
    try:
        return scalar.as_py()
    except (ValueError, OverflowError, KeyError, pyarrow.ArrowException):
        return ArrowValue(scalar)


class ArrowValue:
    """What Python has no value for, such as a date past the year 9999."""

    def __init__(self, scalar: pyarrow.Scalar) -> None:
        self.scalar = scalar

    def __str__(self) -> str:
        return " ".join(pyarrow.repeat(self.scalar, 1).to_string()[1:-1].split())
