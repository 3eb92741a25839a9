"""Split a text into pieces (words and punctuation), and find where a phrase may run on from one word to the next."""

import re
import unicodedata
from enum import IntEnum
from hashlib import blake2b
from typing import Any

import numpy as np
from transformers import PreTrainedTokenizerBase

from .english import ABBREVIATIONS, LETTERED_NOUNS, NAME_OPENERS, fold, is_function_word

MAX_WORD_TOKENS = 12
MAX_WORD_CHARACTERS = 64
KEY_BASE = 0x9E3779B97F4A7C15

# Thai, Lao, Tibetan, Myanmar, Khmer, kana and Han have no spaces, so each character counts as a word.
_UNSPACED = (
    r"\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
# `\w` leaves out combining accents, the soft hyphen and the joiners, all of which sit inside words.
_MARKS = "".join(c for c in map(chr, range(0x10000)) if unicodedata.category(c)[0] == "M") + "\xad\u200c\u200d"
_LETTER = rf"[^\W_{_UNSPACED}]"
_LETTERS = rf"{_LETTER}++(?:[{_MARKS}]++{_LETTER}*+)*+"
_JOINT = rf"""
      [-‐‑_&@]
    | ['’](?![sS](?!{_LETTER}))                   # O'Brien, but not a possessive
    | \.(?=[a-z\d]|[A-Z]{{2}}|(?<=Ph\.)D)         # Node.js and ASP.NET, but not "the end.The next"
    | (?<=[A-Z\d])/(?=[A-Z\d])                    # TCP/IP
    | (?<=\d)(?:,(?=\d{{3}})|:(?=\d))             # 10,000 and 9:30
"""
_WORD = rf"""
    (?:(?:[A-Za-z]\.){{2,}}+(?![a-z]) | \.NET\b | {_LETTERS})
    (?:(?:{_JOINT}){_LETTERS})*+
    (?:(?<=[A-Za-z])(?:\+\+\d*|[+\#])(?!{_LETTER}))?
    | (?=\w)[{_UNSPACED}][{_MARKS}]*+
"""
_POSSESSIVE = rf"(?<=[\w.])['’][sS](?!{_LETTER})"
_LINK = r"(?:https?://|www\.)[!-~]*[\w/]"
# A piece owns the white space before it, so the pieces' lengths add up to offsets.
PIECE = re.compile(rf"\s*+(?: {_LINK} | {_POSSESSIVE} | {_WORD} | [-=_*.]++ | \S )", re.VERBOSE)
WORD = re.compile(rf"{_WORD} | &", re.VERBOSE)
UNFIT_FOR_PHRASES = re.compile(r"[,@]|://|^www\.")
LINE_END = re.compile(r"\r\n|[\n\r\x85\u2028]")
HYPHEN = re.compile("[-‐‑]")
IGNORED_IN_KEYS = str.maketrans({"’": "'", "\xad": None, "\u200c": None, "\u200d": None})


class Trait(IntEnum):
    """What a piece is, as bits. Trained models read the first `SHAPE_BITS` of them, so those keep their order."""

    CAPITALISED = 1 << 0
    UPPER_CASE = 1 << 1
    HAS_DIGIT = 1 << 2
    HAS_LETTER = 1 << 3
    HYPHENATED = 1 << 4
    FUNCTION_WORD = 1 << 5
    STARTS_PARAGRAPH = 1 << 6
    # These five depend on the neighbours.
    JOINS_PREVIOUS = 1 << 7
    JOINS_NEXT = 1 << 8
    FOLLOWS_CAPITAL = 1 << 9
    PRECEDES_CAPITAL = 1 << 10
    STARTS_SENTENCE = 1 << 11

    WORD = 1 << 12
    UNFIT = 1 << 13
    POSSESSIVE = 1 << 14
    FULL_STOP = 1 << 15
    ENDS_SENTENCE = 1 << 16
    ABBREVIATION = 1 << 17
    DOTTED = 1 << 18
    SINGLE_CAPITAL = 1 << 19
    LETTERED_NOUN = 1 << 20
    APOSTROPHE = 1 << 21
    ENDS_IN_S = 1 << 22
    SPACED = 1 << 23
    NAME_OPENER = 1 << 24


SHAPE_BITS = 12

# A phrase's key is a polynomial in its words' keys: key(a b) = key(a) * shift(b) + key(b), modulo 2**64.
# A hyphenated word is keyed as the phrase of its parts, so "public-key" and "public key" are one phrase.
PIECE_FIELDS = np.dtype(
    [
        ("gap", "i4"),
        ("length", "i4"),
        ("traits", "i4"),
        ("token_count", "i4"),
        ("key", "u8"),
        ("shift", "u8"),
        ("family", "u8"),
        ("token_ids", "i4", MAX_WORD_TOKENS),
    ]
)


def has(traits: np.ndarray, trait: int) -> np.ndarray:
    return traits & int(trait) != 0


def previous(values: np.ndarray) -> np.ndarray:
    """For each position, the value before it, or zero."""
    shifted = np.zeros(len(values), values.dtype)
    shifted[1:] = values[:-1]
    return shifted


def following(values: np.ndarray) -> np.ndarray:
    """For each position, the value after it, or zero."""
    return previous(values[::-1])[::-1]


class Splitter(dict[str, bytes]):
    """Splits texts. It remembers each piece that it has described, so a common word is tokenised once."""

    def __init__(self, tokenizer: PreTrainedTokenizerBase, capacity: int) -> None:
        self.tokenizer, self.capacity = tokenizer, capacity
        # A copy of our own: other callers switch the shared one's truncation and padding on and off.
        self.backend = type(tokenizer.backend_tokenizer).from_str(tokenizer.backend_tokenizer.to_str())
        self.backend.no_truncation()
        self.backend.no_padding()
        self.backend.encode_special_tokens = True
        self.unknown_id = tokenizer.unk_token_id or 0

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.tokenizer, self.capacity)

    def split(self, text: str) -> np.ndarray:
        """The pieces of `text`, as an array of `PIECE_FIELDS`."""
        described = bytearray().join(map(self.__getitem__, PIECE.findall(text.rstrip())))
        pieces = np.frombuffer(described, dtype=PIECE_FIELDS)
        pieces["traits"] = _add_neighbour_traits(pieces["traits"].copy())
        return pieces

    def __missing__(self, spaced_piece: str) -> bytes:
        piece = spaced_piece.lstrip()
        gap = spaced_piece[: len(spaced_piece) - len(piece)]
        traits = _traits(piece) | Trait.SPACED * bool(gap)
        if len(LINE_END.findall(gap)) > 1 or "\u2029" in gap or "\f" in gap:
            traits |= Trait.STARTS_PARAGRAPH

        shown = piece[: MAX_WORD_CHARACTERS if traits & (Trait.WORD | Trait.POSSESSIVE) else 1]
        shown = shown.encode(errors="ignore").decode()  # lone surrogates make tokenizers raise
        token_ids = self.backend.encode(" " * bool(gap) + shown, add_special_tokens=False).ids[:MAX_WORD_TOKENS]
        if traits & Trait.WORD and not token_ids:
            token_ids = [self.unknown_id]

        padded_ids = token_ids + [0] * (MAX_WORD_TOKENS - len(token_ids))
        fields = (len(gap), len(piece), traits, len(token_ids), *_keys(piece), padded_ids)
        described = np.array(fields, dtype=PIECE_FIELDS).tobytes()
        if len(self) >= self.capacity:
            self.clear()
        if len(spaced_piece) <= MAX_WORD_CHARACTERS:
            self[spaced_piece] = described
        return described


def _traits(piece: str) -> int:
    if piece.lower() in ("'s", "’s"):
        return Trait.POSSESSIVE
    if not WORD.match(piece):
        return (
            Trait.FULL_STOP * (piece == ".")
            | Trait.ENDS_SENTENCE * (piece[0] in ".!?。！？")
            | Trait.APOSTROPHE * (piece in "'’")
        )
    head = piece[:MAX_WORD_CHARACTERS]
    checks = {
        Trait.WORD: True,
        Trait.CAPITALISED: head[0].isupper(),
        Trait.UPPER_CASE: any(map(str.isupper, head[1:])),
        Trait.HAS_DIGIT: any(map(str.isdigit, head)),
        Trait.HAS_LETTER: any(map(str.isalpha, head)),
        Trait.HYPHENATED: bool(HYPHEN.search(head)),
        Trait.FUNCTION_WORD: is_function_word(head),
        Trait.UNFIT: head != piece or bool(UNFIT_FOR_PHRASES.search(head)),
        Trait.ABBREVIATION: head in ABBREVIATIONS,
        Trait.DOTTED: head.endswith("."),
        Trait.SINGLE_CAPITAL: len(head) == 1 and head.isupper(),
        Trait.LETTERED_NOUN: head.lower() in LETTERED_NOUNS,
        Trait.NAME_OPENER: head in NAME_OPENERS,
        Trait.ENDS_IN_S: head[-1] in "sS",
    }
    return sum(trait for trait, holds in checks.items() if holds)


def _keys(piece: str) -> tuple[int, int, int]:
    """A word's key, its shift, and the key of its family: the words that start with the same five letters."""
    word = unicodedata.normalize("NFKC", piece[:MAX_WORD_CHARACTERS]).translate(IGNORED_IN_KEYS)
    parts = [fold(part.replace(".", "") if part.endswith(".") else part) for part in HYPHEN.split(word)]
    key = 0
    for part in parts:
        key = (key * KEY_BASE + _digest(part)) % 2**64
    return key, pow(KEY_BASE, len(parts), 2**64), _digest(parts[0][:5])


def _digest(part: str) -> int:
    return int.from_bytes(blake2b(part.encode(errors="ignore"), digest_size=8).digest())


def _add_neighbour_traits(traits: np.ndarray) -> np.ndarray:
    word, capital = has(traits, Trait.WORD), has(traits, Trait.CAPITALISED)
    paragraph = has(traits, Trait.STARTS_PARAGRAPH)
    opener = capital & has(traits, Trait.FUNCTION_WORD)

    # "Dr. Who", "John F. Kennedy" and "E. coli" run on past their full stops; "vitamin C. Doctors" does not.
    first_name = capital & ~opener & ~has(traits, Trait.LETTERED_NOUN)
    species = following(following(word & ~capital & ~has(traits, Trait.FUNCTION_WORD | Trait.HAS_DIGIT)))
    initial = has(traits, Trait.SINGLE_CAPITAL) & (previous(first_name) | species)
    inner_stop = has(traits, Trait.FULL_STOP) & previous(initial | has(traits, Trait.ABBREVIATION)) & ~following(opener)
    plural_possessive = (
        has(traits, Trait.APOSTROPHE) & ~has(traits, Trait.SPACED) & previous(has(traits, Trait.ENDS_IN_S))
    )
    bridge = (inner_stop | has(traits, Trait.POSSESSIVE) | plural_possessive) & ~paragraph & previous(word)

    # In "the U.S. The", the word's own full stop ends the sentence too.
    after_stop = previous(has(traits, Trait.ENDS_SENTENCE) & ~inner_stop) | previous(has(traits, Trait.DOTTED)) & opener
    sentence = paragraph | after_stop
    joins_previous = word & previous(word | bridge) & ~sentence
    joins_next = word & (following(joins_previous) | following(bridge & following(joins_previous)))

    for trait, holds in (
        (Trait.JOINS_PREVIOUS, joins_previous),
        (Trait.JOINS_NEXT, joins_next),
        (Trait.FOLLOWS_CAPITAL, joins_previous & previous(capital)),
        (Trait.PRECEDES_CAPITAL, joins_next & following(capital)),
        (Trait.STARTS_SENTENCE, sentence),
    ):
        traits[holds] |= int(trait)
    return traits
