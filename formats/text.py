"""Bytes to text."""

import gzip
import io
from pathlib import Path
from typing import IO

import charset_normalizer

# Left to choose among all that it knows, the library garbles short Windows-1252 texts.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
SAMPLE_BYTES = 1 << 18


class InputError(ValueError):
    """Something that the user gave us can't be used. The message says what and why."""


def encoding_of(data: bytes) -> str:
    match = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1, preemptive_behaviour=False).best()
    if match is None:
        raise InputError("this is not text in UTF-8, UTF-16 or Windows-1252")
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding


def decode(data: bytes) -> str:
    """The text of a whole file, with its line ends as "\\n"."""
    return io.TextIOWrapper(io.BytesIO(data), encoding_of(data)).read()


def open_text(path: Path) -> IO[str]:
    """Stream a text file, gzipped or not. A byte that doesn't fit its encoding comes out as a lone surrogate."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rb") as file:
        # ASCII says nothing of the encoding, so the sample is the first block with anything else in it.
        blocks = iter(lambda: file.read(SAMPLE_BYTES), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    end = len(sample)
    while len(sample) == SAMPLE_BYTES and end and sample[end - 1] >= 0x80:  # end on a whole character
        end -= 2
    return opener(path, "rt", encoding=encoding_of(sample[:end]), errors="surrogateescape")
