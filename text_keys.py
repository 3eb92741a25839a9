"""The one key of a phrase: a string that all its variants share, and that string as a number for array code."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from .text_english import ACRONYMS_LIKE_WORDS
from .text_language import ENGLISH, get_language
from .text_pieces import HYPHEN, PIECE, is_word
from .text_traits import Trait, bounds_of

KEY_BASE = np.uint64(0x9E3779B97F4A7C15)
MAX_WORD_CHARACTERS = 64
IGNORED_IN_KEYS = str.maketrans(
    {"’": "'", "œ": "oe", "Œ": "Oe", "æ": "ae", "Æ": "Ae", "\xad": None, "\u200c": None, "\u200d": None}
)


def phrase_key(phrase: str, language: str = ENGLISH) -> str:
    """The same whatever the phrase's case, number, spelling, hyphens and spaces.

    Example:
        >>> phrase_key("Colour-blind drivers"), phrase_key("colorblind driver")
        ('colorblinddriver', 'colorblinddriver')
    """
    return words_key(words_of(phrase, language), language)


def words_of(phrase: str, language: str) -> list[str]:
    segments = get_language(language).segments
    pieces = filter(is_word, map(str.lstrip, PIECE.findall(phrase.rstrip())))
    return [word for piece in pieces for word, traits in segments(piece) if traits != Trait.BRIDGE]


def words_key(words: Sequence[str], language: str) -> str:
    if len(words) == 1 and words[0] in ACRONYMS_LIKE_WORDS:
        return words[0]
    return "".join([key for word in words for key in word_keys(word, language)])


@lru_cache(maxsize=100_000)
def word_keys(word: str, language: str) -> tuple[str, ...]:
    """One key for each part of a hyphenated word, so that "public-key" and "public key" are one phrase."""
    word, fold = word[:MAX_WORD_CHARACTERS], get_language(language).fold
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word).translate(IGNORED_IN_KEYS)
    if word.isalnum():
        return (fold(word),)
    return tuple(fold(part.replace(".", "") if part.endswith(".") else part) for part in HYPHEN.split(word))


def hash_keys(keys: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each key's hash, and its shift: hash(a + b) = hash(a) * shift(b) + hash(b), modulo 2**64."""
    lengths = np.fromiter(map(len, keys), np.int64, len(keys))
    bounds = bounds_of(lengths)
    codes = np.frombuffer("".join(keys).encode("utf-32-le", "surrogatepass"), np.uint32)
    powers = KEY_BASE ** np.arange(lengths.max(initial=0) + 1, dtype=np.uint64)
    sums = np.zeros(len(codes) + 1, np.uint64)
    np.cumsum(codes * powers[np.repeat(bounds[1:], lengths) - np.arange(len(codes))], out=sums[1:])
    return np.diff(sums[bounds]), powers[lengths]


class Groups:
    """Groups what has the same key in the same document. Groups are numbered by document, and then by key."""

    def __init__(self, keys: np.ndarray, documents: np.ndarray, document_count: int) -> None:
        bits = np.uint64(document_count.bit_length())
        combined = documents.astype(np.uint64) << (np.uint64(64) - bits) | keys >> bits
        self.members = combined.argsort()  # group by group
        combined = combined[self.members]
        is_first = np.ones(len(keys) + 1, bool)
        is_first[1:-1] = combined[1:] != combined[:-1]
        self.bounds = is_first.nonzero()[0]  # of each group in `members`
        self.ids = np.empty(len(keys), np.int64)  # each member's group
        self.ids[self.members] = is_first[:-1].cumsum() - 1

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def reduce(self, function: np.ufunc, values: np.ndarray) -> np.ndarray:
        return function.reduceat(values[self.members], self.bounds[:-1])

    def count(self, holds: np.ndarray) -> np.ndarray:
        return np.bincount(self.ids, holds, len(self)).astype(np.float32)
