"""Parquet."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from .columns import Header
from .rows import Row, TableOptions
from .streams import MAX_GROWTH, MAX_STREAMED_GROWTH, check_unpacked_size
from .text import Notify

BATCH_ROWS = 32


def read_parquet(path: Path, options: TableOptions, notify: Notify) -> Iterator[Row]:
    with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        size = sum(file.metadata.row_group(index).total_byte_size for index in range(file.num_row_groups))
        check_unpacked_size(size, path.stat().st_size, growth=MAX_STREAMED_GROWTH)
        header = Header(file.schema_arrow.names, file.schema_arrow)
        # In a file that packs so well, one long value may fill every row.
        batch_size = 1 if size > MAX_GROWTH * path.stat().st_size else BATCH_ROWS
        batches = file.iter_batches(batch_size, use_threads=False)
        rows = (_Values(batch, index) for batch in batches for index in range(len(batch)))
        yield from (Row(line, values, header) for line, values in enumerate(rows, 1))


class _Values(Sequence):
    """A row of a batch. A cell becomes a Python value only when it is used."""

    def __init__(self, batch: pyarrow.RecordBatch, row: int) -> None:
        self.batch, self.row = batch, row

    def __len__(self) -> int:
        return self.batch.num_columns

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return list(self)[position]
        scalar = self.batch.column(position)[self.row]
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
