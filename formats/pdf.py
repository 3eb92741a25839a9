"""The text layer of a PDF."""

import io
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache, partial

import pypdf
from spellchecker import SpellChecker

from .documents import File
from .streams import check_unpacked_size
from .text import InputError

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it logs each flaw that it gets past

LIGATURE = re.compile("[\ufb00-\ufb06]")
SOFT_HYPHEN = re.compile(r"\xad(?: *\n\s*)?")
WRAPPED_WORD = re.compile(r"\b(\w+)- *\n\s*(\w+)")
MARGIN_LINES = 2  # at each end of a page, these may be a running header or footer
MAX_MARGIN_WORDS = 15


def pdf_text(file: File) -> str:
    texts = _page_texts(file.data)
    pages = [text.strip() for text in texts if text.strip()]
    # A scan may have a stamp on each page. But if nothing else is there, the pages are merely alike.
    filled = _without_running_lines(pages) or pages
    if not filled:
        raise InputError("the PDF has no text; if it is a scan, run OCR on it first")
    if len(filled) < len(texts):
        file.notify(f"{len(texts) - len(filled)} of {len(texts)} pages have no text; if they are scans, run OCR first")
    text = "\n\n".join(filled).replace("\u2010", "-")
    text = LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), SOFT_HYPHEN.sub("", text))
    words = set(re.findall(r"\w+(?:-\w+)*", WRAPPED_WORD.sub(" ", text).lower()))
    return WRAPPED_WORD.sub(partial(_rejoin, words, cache(partial(_is_english, words))), text)


def _page_texts(data: bytes) -> list[str]:
    try:
        pages, size = pypdf.PdfReader(io.BytesIO(data)).pages, 0
        for page in pages:
            if (contents := page.get_contents()) is not None:
                size += len(contents.get_data())
                check_unpacked_size(size, len(data))
        return [page.extract_text() for page in pages]
    except pypdf.errors.FileNotDecryptedError as error:
        raise InputError("the PDF needs a password") from error


def _without_running_lines(texts: list[str]) -> list[str]:
    """Drop the lines that recur at the ends of pages, whatever their numbers. Left and right pages may differ."""
    pages = [text.split("\n") for text in texts]
    margins = [_margin(lines) for lines in pages]
    counts = Counter(shape for margin in margins for shape in set(margin.values()))
    least = max(2, len(pages) / 3)
    kept = (
        [line for index, line in enumerate(lines) if counts[margin.get(index, "")] < least]
        for lines, margin in zip(pages, margins, strict=True)
    )
    return ["\n".join(lines) for lines in kept if lines]


def _margin(lines: list[str]) -> dict[int, str]:
    """The shapes of the short lines at a page's ends."""
    indices = range(len(lines))
    return {
        index: re.sub(r"\d+", "0", " ".join(words))
        for index in {*indices[:MARGIN_LINES], *indices[-MARGIN_LINES:]}
        if 0 < len(words := lines[index].split()) <= MAX_MARGIN_WORDS
    }


def _rejoin(words: set[str], is_english: Callable[[], bool], found: re.Match[str]) -> str:
    """A hyphen at a line's end is the typesetter's, unless something shows that the word has it."""
    left, right = found.groups()
    halves, whole = [left.lower(), right.lower()], (left + right).lower()
    if right in ("and", "or"):  # "pre- and post-war"
        hyphen = "" if whole in words or whole in _dictionary() else "- "
    elif not whole.isalpha() or (right[0].isupper() and not left.isupper()) or "-".join(halves) in words:
        hyphen = "-"
    elif whole in words or whole in _dictionary():
        hyphen = ""
    else:
        are_words = all(half in words or (len(half) > 1 and half in _dictionary()) for half in halves)
        hyphen = "-" if are_words and is_english() else ""
    return f"{left}{hyphen}{right}"


def _is_english(words: set[str]) -> bool:
    return 2 * len(_dictionary().known(words)) >= sum(map(str.isalpha, words))


@cache
def _dictionary() -> SpellChecker:
    return SpellChecker("en")
