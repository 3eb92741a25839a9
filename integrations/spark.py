"""A column of records for a Spark DataFrame."""

import os
import pickle
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import pyarrow as pa
from pyspark import SparkFiles, TaskContext
from pyspark.sql import Column, DataFrame
from pyspark.sql.functions import arrow_udf, col
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import NullType, StringType

from ..checkpoint import FILES, NAMED, Checkpoint
from ..extractor import Extractor
from ..text_inputs import MAX_CHARACTERS
from ..text_labels import Labels
from .schema import records_type

RUNNING_OPTIONS = ("backend", "device", "dtype", "threads")


def with_keyphrases(
    frame: DataFrame,
    column: str | Column = "text",
    output: str = "keyphrases",
    *,
    model: str | os.PathLike | None = None,
    **options: Any,
) -> DataFrame:
    """`frame`, with the records of each text in `output`, and in `output + "_error"` why a text was refused.

    Example:
        >>> with_keyphrases(spark.read.parquet("reviews"), "body", model="fast", top_k=3).write.parquet("tagged")

    Args:
        model: As for `Extractor`. Only the driver needs to reach a folder or the Hub: it sends the checkpoint on.
        options: `Extractor`'s. `threads` is by default the task's share of the cores, `spark.task.cpus`.
    """
    error_column = f"{output}_error"
    if taken := [name for name in frame.columns if name.lower() in (output.lower(), error_column.lower())]:
        raise ValueError(f"There is a column {taken[0]} already. Name another with output=.")
    kind = frame.select(column).schema[0].dataType
    if not isinstance(kind, StringType | NullType):
        raise TypeError(f"The texts must be strings, and {column} is {kind.simpleString()}.")

    running = {name: options.pop(name) for name in RUNNING_OPTIONS if name in options}
    checkpoint = Checkpoint(model)
    checked = Extractor(checkpoint, **options).options  # a mistake shows here, and not in every task
    records = records_type(explain=checked.explain, labels=isinstance(checked.candidates, Labels))
    result_type = pa.struct({"records": records, "error": pa.string()})
    # Spark broadcasts a large function, so a checkpoint reaches each executor once.
    job = pickle.dumps((_packed(checkpoint), running, checked))

    @arrow_udf(from_arrow_type(result_type))  # type: ignore[call-overload]
    def keyphrases(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        extractor = _extractor(job, TaskContext.get().cpus())  # type: ignore[union-attr]
        for batch in batches:
            yield pa.array(_rows(extractor, batch), result_type)

    # Spark would copy a deterministic function into each filter on its result, and so run the model again.
    texts = col(column) if isinstance(column, str) else column
    results = frame.withColumn(output, keyphrases.asNondeterministic()(texts.cast("string").cast("binary")))
    result = col(f"`{output.replace('`', '``')}`")
    return results.withColumns({output: result["records"], error_column: result["error"]})


def _packed(checkpoint: Checkpoint) -> Checkpoint | dict[str, bytes]:
    """A bundled checkpoint is on the executors already, and pickles as its name. Any other goes as its files."""
    folder = Path(str(checkpoint.folder))
    if any(Path(bundled).resolve() == folder for bundled in NAMED.values()):
        return checkpoint
    return {path.name: path.read_bytes() for pattern in FILES for path in sorted(folder.glob(pattern))}


@lru_cache(maxsize=2)
def _extractor(job: bytes, cores: int) -> Extractor:
    """Spark keeps its Python workers between tasks, and they keep this."""
    model, running, options = pickle.loads(job)
    if isinstance(model, dict):
        files, model = model, mkdtemp(dir=SparkFiles.getRootDirectory())  # Spark deletes it with the application
        for name, content in files.items():
            Path(model, name).write_bytes(content)
    extractor = Extractor(model, **{"threads": cores} | running)
    extractor.options = options
    return extractor


def _rows(extractor: Extractor, batch: pa.Array) -> list[tuple[Any, str | None]]:
    read = [_read(content) for content in batch.to_pylist()]
    return list(zip(extractor([text for text, _ in read]), (error for _, error in read), strict=True))


def _read(content: bytes | None) -> tuple[str, str | None]:
    """A text, or why it is refused. It comes as bytes, because Spark's strings need not be valid UTF-8."""
    try:
        text = (content or b"").decode()
    except UnicodeDecodeError as error:
        return "", f"The text is not valid UTF-8, at byte {error.start:,}."
    if len(text) > MAX_CHARACTERS:
        return "", f"The text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}."
    return text, None
