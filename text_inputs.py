"""What users pass in, as checked strings in batches."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any

MAX_CHARACTERS = 10_000_000


def as_texts(inputs: Any) -> Iterable[str]:
    """A list for whatever has a length, so that a bad item is found before any work is done. Else an iterator."""
    is_table = isinstance(inputs, Mapping) or hasattr(inputs, "columns") or hasattr(inputs, "column_names")
    if is_table or isinstance(inputs, bytes) or not isinstance(inputs, Iterable | Sized):
        hint = ' Pass one column, as in data["text"].' if is_table else ""
        raise TypeError(f"Expected a string or an iterable of strings, not {type(inputs).__name__}.{hint}")
    items: Any = inputs.to_pylist() if hasattr(inputs, "to_pylist") else inputs  # Arrow's items are not strings
    texts = (_checked(text, position) for position, text in enumerate(items))
    return list(texts) if isinstance(inputs, Sized) else texts


def in_batches(texts: Iterable[str], size: int, characters: int) -> Iterator[list[str]]:
    """A batch closes early at this many characters, so memory follows the longest text and not their number."""
    batch, filled = list[str](), 0
    try:
        for text in texts:
            if batch and len(text) > characters:  # matching costs a batch's words times its documents
                yield batch
                batch, filled = [], 0
            batch.append(text)
            filled += len(text)
            if len(batch) == size or filled >= characters:
                yield batch
                batch, filled = [], 0
    except Exception:
        if batch:
            yield batch  # a stream's good texts before the bad one are not lost
        raise
    if batch:
        yield batch


def _checked(text: Any, position: int) -> str:
    if not isinstance(text, str):
        # A missing value: None, NaN, or pandas' NA.
        if text is None or (isinstance(text, float) and text != text) or type(text).__name__ == "NAType":
            return ""
        raise TypeError(f"The input at position {position} is {type(text).__name__}, not a string.")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(
            f"The text at position {position} has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}."
        )
    return text
