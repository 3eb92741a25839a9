"""Open files, gzipped or not, within limits: a small file may unpack to something huge."""

import gzip
import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TypeVar

from .text import InputError, encoding_of, named_encoding

MB = 10**6
MAX_LINE_CHARACTERS = 50 * MB
# A packed file may grow to so many times its size. Prose grows about 4 times and XML 20; a run of one byte grows 1,000.
MAX_GROWTH = 100
MAX_STREAMED_GROWTH = 400
ALWAYS_UNPACKED_BYTES = 10 * MB
SAMPLE_BYTES = 1 << 18
GZIP_SIGNATURE = b"\x1f\x8b"

T = TypeVar("T")


def check_unpacked_size(size: int, packed_size: int, max_size: float = float("inf"), growth: int = MAX_GROWTH) -> None:
    limit = min(max(ALWAYS_UNPACKED_BYTES, growth * packed_size), max_size)
    if size > limit:
        raise InputError(f"it unpacks to more than {limit / MB:g} MB, which is the limit for this file")


def check_archive(file: IO[bytes], max_xml_size: float = float("inf")) -> None:
    """An Office file is a zip archive. `zipfile` never unpacks more of a part than its stated size."""
    packed_size = file.seek(0, io.SEEK_END)
    parts = zipfile.ZipFile(file).infolist()
    check_unpacked_size(sum(part.file_size for part in parts), packed_size)
    xml_size = sum(part.file_size for part in parts if part.filename.endswith(".xml"))
    check_unpacked_size(xml_size, packed_size, max_xml_size)


class _Unpacking(gzip.GzipFile):
    """Raises once it has given too much."""

    def __init__(self, file: IO[bytes], max_size: float, growth: int) -> None:
        self.check = partial(
            check_unpacked_size, packed_size=file.seek(0, io.SEEK_END), max_size=max_size, growth=growth
        )
        file.seek(0)
        super().__init__(fileobj=file, mode="rb")

    def read1(self, size: int = -1) -> bytes:
        block = super().read1(size)
        self.check(self.tell())
        return block


def _unpacking(file: IO[bytes], max_size: float, growth: int) -> Any:
    is_packed = file.read(len(GZIP_SIGNATURE)) == GZIP_SIGNATURE
    file.seek(0)
    return _Unpacking(file, max_size, growth) if is_packed else file


def read_blocks(file: IO[bytes], max_size: float = float("inf"), growth: int = MAX_STREAMED_GROWTH) -> Iterator[bytes]:
    return iter(partial(_unpacking(file, max_size, growth).read1, SAMPLE_BYTES), b"")


def unpack(data: bytes, max_size: float = float("inf")) -> bytes:
    if not data.startswith(GZIP_SIGNATURE):
        return data
    return b"".join(read_blocks(io.BytesIO(data), max_size, MAX_GROWTH))


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Stream a text file. A byte that doesn't fit its encoding comes out as a lone surrogate."""
    encoding = named_encoding(encoding or encoding_of(_sample(path)))
    with path.open("rb") as file:
        unpacked = _unpacking(file, float("inf"), MAX_STREAMED_GROWTH)
        text = io.TextIOWrapper(unpacked, encoding, errors="surrogateescape")
        while line := text.readline(MAX_LINE_CHARACTERS + 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise InputError(f"it has a line of more than {MAX_LINE_CHARACTERS:,} characters")
            yield line


def _sample(path: Path) -> bytes:
    """ASCII says nothing of the encoding, so the sample starts at the first block with anything else in it."""
    sample = b""
    with path.open("rb") as file, suppress(EOFError):  # the rows before a cut are still good
        for block in read_blocks(file):
            if sample or not block.isascii():
                sample += block
            if len(sample) >= SAMPLE_BYTES:
                break
        else:
            return sample
    end = len(sample) - len(sample) % 2
    while end and sample[end - 1] >= 0x80:  # end on a whole character
        end -= 2
    return sample[:end]


def peek(items: Iterator[T], count: int) -> tuple[list[T], Iterator[T]]:
    """The first items, and all of them. An error among the first waits for its turn, so nothing before it is lost."""
    first: list[T] = []
    try:
        first.extend(islice(items, count))
    except Exception as error:
        items = _raising(error)
    return first, chain(first, items)


def _raising(error: Exception) -> Iterator[Any]:
    yield from ()
    raise error
