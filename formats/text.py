"""Bytes to text, and the one error that readers raise."""

import codecs
import io
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import charset_normalizer

# The first that fits wins. Left to judge which reads best, the library garbles short texts.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
COMMON_IN_UTF_8 = re.compile(rb"[\xc2\xc3][\x80-\xbf]|\xe2\x80[\x80-\xbf]")  # accents, quotes and dashes
NOT_WESTERN = re.compile(rb"[\xc0-\xff]{5}")  # no word in Windows-1252 has five accented letters in a row
NAME_THE_ENCODING = "name its encoding with --encoding"
NOT_TEXT = "this is not text: it is a binary file, or UTF-16 without its byte-order mark, which needs --encoding"

Notify = Callable[[str], None]  # takes what the user should know of a file that could be read


class InputError(ValueError):
    """Something that the user gave us can't be used. The message says what and why."""


def about(place: object, notify: Notify) -> Notify:
    return lambda note: notify(f"{place}: {note}")


@contextmanager
def blamed_on_the_file() -> Iterator[None]:
    """Given a damaged file, the libraries that parse it raise almost anything."""
    try:
        yield
    except (InputError, ImportError):
        raise
    except EOFError as error:
        raise InputError("it is cut short: the file ends before its data does") from error
    except MemoryError as error:
        raise InputError("there is not enough memory to read it") from error
    except Exception as error:
        cause = getattr(error, "strerror", None) or f"it is damaged, or not what its name says ({error})"
        raise InputError(cause) from error


def named_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise InputError(f"there is no encoding named {name!r}; try one like cp1251, shift_jis or mac_roman") from None
    return "utf_8_sig" if codecs.lookup(name).name == "utf-8" else name


def encoding_of(data: bytes) -> str:
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    fitting = {name for match in matches for name in match.could_be_from_charset}
    if "utf_8" in fitting:
        return "utf_8_sig"
    if "utf_16" in fitting:
        return "utf_16"
    if _is_partly_utf_8(data):
        raise InputError(
            "it mixes UTF-8 with bytes that are not UTF-8; was it cut short, or joined from two files? "
            f"If not, {NAME_THE_ENCODING}"
        )
    if not fitting or NOT_WESTERN.search(data):
        raise InputError(f"this is not text in UTF-8, UTF-16 or Windows-1252; if it is text, {NAME_THE_ENCODING}")
    return "cp1252"


def _is_partly_utf_8(data: bytes) -> bool:
    text = data.decode(errors="replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return beyond_ascii >= 2 * text.rstrip("\ufffd").count("\ufffd") + 2 or bool(COMMON_IN_UTF_8.search(data))


def decode(data: bytes, encoding: str | None = None) -> str:
    """The text of a whole file, with its line ends as "\\n"."""
    try:
        return io.TextIOWrapper(io.BytesIO(data), named_encoding(encoding or encoding_of(data))).read()
    except UnicodeDecodeError as error:
        raise InputError(f"it is not {encoding}: {error.reason} at byte {error.start:,}") from error
