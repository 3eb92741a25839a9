"""Bytes to text."""

import gzip
import io
import math
import re
from pathlib import Path
from typing import IO

import charset_normalizer

# The first that fits wins. Left to judge which reads best, the library garbles short texts.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
COMMON_IN_UTF_8 = re.compile(rb"[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf]")  # accents, quotes and dashes
NOT_TEXT = "this is not text: it is a binary file, or UTF-16 without its byte-order mark"
SAMPLE_BYTES = 1 << 18


class InputError(ValueError):
    """Something that the user gave us can't be used. The message says what and why."""


def encoding_of(data: bytes) -> str:
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    if not matches:
        raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252")
    encoding = min((name for match in matches for name in match.could_be_from_charset), key=ENCODINGS.index)
    if encoding == "cp1252" and COMMON_IN_UTF_8.search(data):
        raise InputError("it mixes UTF-8 with bytes that are not UTF-8; was it cut short, or joined from two files?")
    return "utf_8_sig" if encoding == "utf_8" else encoding


def decode(data: bytes) -> str:
    """The text of a whole file, with its line ends as "\\n"."""
    return io.TextIOWrapper(io.BytesIO(data), encoding_of(data)).read()


def open_text(path: Path) -> IO[str]:
    """Stream a text file, gzipped or not. A byte that doesn't fit its encoding comes out as a lone surrogate."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rb") as file:
        # ASCII says nothing of the encoding, so the sample is the first block with anything else in it.
        blocks = iter(lambda: file.read(SAMPLE_BYTES), b"")
        sample = next((block for block in blocks if not block.isascii()), b"")
    end = len(sample)
    while len(sample) == SAMPLE_BYTES and end and sample[end - 1] >= 0x80:  # end on a whole character
        end -= 2
    return opener(path, "rt", encoding=encoding_of(sample[:end]), errors="surrogateescape")
