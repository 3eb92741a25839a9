"""JSON Lines, a JSON array, or a single object."""

import json
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from .rows import MIXED_ENCODINGS, Row, TableOptions, has_stray_bytes
from .streams import read_blocks, read_lines, unpack
from .text import InputError, Notify, decode

DECODER = json.JSONDecoder(strict=False)
# After any byte-order mark: an array, or an object whose first line ends before it does.
SPANS_LINES = re.compile(rb"""[\s\x80-\xff]*(?:\[\s*["{\]]|\{(?:.*[\[{])? *[\r\n]|\{.*, *[\r\n]\s*")""")
NOT_SPACE = re.compile(r"\S")


def read_json(path: Path, options: TableOptions, notify: Notify) -> Iterator[Row]:
    with path.open("rb") as file:
        start = next(read_blocks(file), b"").replace(b"\0", b"")  # UTF-16 is ASCII with zeros between
    if SPANS_LINES.match(start):
        return _whole(decode(unpack(path.read_bytes()), options.encoding))
    return _lines(read_lines(path, options.encoding))


def _lines(lines: Iterator[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if has_stray_bytes(line):
            yield Row(number, problem=MIXED_ENCODINGS)
        elif not line.isspace():
            try:
                yield Row.from_record(number, DECODER.decode(line))
            except (ValueError, RecursionError) as error:
                yield Row(number, problem=f"this is not JSON ({getattr(error, 'msg', error)})")


def _whole(text: str) -> Iterator[Row]:
    """Values may follow one another, as jq prints them. Rows are numbered in order."""
    numbers, end = count(1), 0
    while start := NOT_SPACE.search(text, end):
        try:
            value, end = DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise InputError(f"this is not JSON ({error})") from error
        for record in value if isinstance(value, list) else [value]:
            yield Row.from_record(next(numbers), record)
