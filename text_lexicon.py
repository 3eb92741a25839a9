"""What each piece of a text is by itself: its traits, keys and tokens. Each is worked out once, and remembered."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from .text_english import ACRONYMS_LIKE_WORDS
from .text_keys import MAX_WORD_CHARACTERS, hash_keys, word_keys
from .text_language import Language, Segment, cut_korean, cut_unspaced, get_language
from .text_pieces import CUT_BY_TOKENS, HYPHEN, PIECE, UNSPACED, is_word
from .text_tokens import MAX_WORD_TOKENS, PieceTokenizer
from .text_traits import Trait, bounds_of, has

CHARACTERS_A_PIECE = 8
FAMILY_LETTERS = 5
UNFIT_FOR_PHRASES = re.compile(r"[,@]|://|^www\.")
LINE_END = re.compile(r"\r\n|[\n\r\x85\u2028]")
PUNCTUATION_TRAITS = (
    dict.fromkeys("!?。！？؟।", Trait.ENDS_SENTENCE)
    | dict.fromkeys("'’", Trait.APOSTROPHE)
    | dict.fromkeys(["'s", "’s", "'S", "’S", "・", "·"], Trait.BRIDGE)
    | dict.fromkeys("(（", Trait.OPENS_BRACKET)
    | {".": Trait.FULL_STOP | Trait.ENDS_SENTENCE, ":": Trait.COLON}
)
PIECE_FIELDS = np.dtype(
    [
        ("traits", "i8"),
        ("key", "u8"),
        ("lone_key", "u8"),
        ("family", "u8"),
        ("shift", "u8"),
        ("gap", "i4"),
        ("length", "i4"),
        ("token_count", "i8"),
        ("token_ids", "i4", MAX_WORD_TOKENS),
    ]
)


class Lexicon:
    """It remembers about `capacity` pieces, and then starts afresh."""

    def __init__(self, tokenizer: PieceTokenizer, capacity: int) -> None:
        self.tokenizer, self.capacity = tokenizer, capacity
        self.known: dict[str, dict[str, bytes]] = {}  # by language
        self.known_characters = 0
        edges = np.zeros(2, PIECE_FIELDS)
        edges["traits"], edges["token_count"] = Trait.EDGE, 1
        edges["token_ids"][:, 0] = tokenizer.cls_id, tokenizer.sep_id
        self.opening, self.closing = edges[0].tobytes(), edges[1].tobytes()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.tokenizer, self.capacity)

    def read(self, texts: Sequence[str], languages: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The pieces of all texts, each text between two edges, and the bounds of each text among them."""
        if self.known_characters > CHARACTERS_A_PIECE * self.capacity:
            self.known, self.known_characters = {}, 0  # not cleared, as another thread may be reading it
        known, found = self.known, [PIECE.findall((self.tokenizer.text_prefix + text).rstrip()) for text in texts]
        for code in set(languages):
            in_language = (pieces for pieces, language in zip(found, languages, strict=True) if language == code)
            if new := set(chain.from_iterable(in_language)).difference(known.setdefault(code, {})):
                known[code].update(self._describe(list(new), get_language(code)))
                self.known_characters += sum(map(len, new))
        described = [
            b"".join([self.opening, *map(known[language].__getitem__, pieces), self.closing])
            for pieces, language in zip(found, languages, strict=True)
        ]
        sizes = [len(part) // PIECE_FIELDS.itemsize for part in described]
        return np.frombuffer(b"".join(described), PIECE_FIELDS), bounds_of(sizes)

    def _describe(self, spaced_pieces: list[str], language: Language) -> dict[str, bytes]:
        """Each piece as rows of `PIECE_FIELDS`: one, or one for each word that it comes apart into."""
        all_traits, gaps, lengths, shown, ends, keys = [], [], [], [], [], list[str]()
        for spaced_piece in spaced_pieces:
            piece = spaced_piece.lstrip()
            gap = spaced_piece[: -len(piece)]
            is_plain = piece.isascii() and piece.isalpha()
            for segment, traits in ((piece, 0),) if is_plain else self._segments(piece, language):
                if is_plain or (traits != Trait.BRIDGE and is_word(segment)):
                    traits |= _word_traits(segment) | language.role_of(segment)
                    parts = word_keys(segment, language.code)
                    key = "".join(parts)
                    keys += (key, segment if segment in ACRONYMS_LIKE_WORDS else key, parts[0][:FAMILY_LETTERS])
                else:
                    traits |= _punctuation_traits(segment, gap)
                    keys += ("", "", "")
                all_traits.append(traits | (Trait.SPACED if gap == " " else _gap_traits(gap)))
                gaps.append(len(gap))
                lengths.append(len(segment))
                shown.append(
                    " " * bool(gap) + (segment[:MAX_WORD_CHARACTERS] if is_plain else _for_tokenizer(segment, traits))
                )
                gap = ""
            ends.append(len(shown) * PIECE_FIELDS.itemsize)

        described = np.zeros(len(shown), PIECE_FIELDS)
        described["traits"], described["gap"], described["length"] = all_traits, gaps, lengths
        hashes, shifts = hash_keys(keys)
        described["key"], described["lone_key"], described["family"] = hashes.reshape(-1, 3).T
        described["shift"] = shifts[::3]
        described["token_ids"], counts = self.tokenizer.tokenise(shown)
        described["token_count"] = np.maximum(counts, has(described["traits"], Trait.WORD))  # a word needs a token
        packed = described.tobytes()
        return {piece: packed[start:end] for piece, start, end in zip(spaced_pieces, [0, *ends], ends, strict=False)}

    def _segments(self, piece: str, language: Language) -> list[Segment]:
        if not piece.isascii() and len(piece) > 1:
            cut = cut_unspaced if CUT_BY_TOKENS.match(piece) else cut_korean if "가" <= piece[-1] <= "힣" else None
            if cut and len(piece) <= 4 * MAX_WORD_CHARACTERS:
                return cut(piece, self.tokenizer.token_starts(piece))
        return language.segments(piece) if is_word(piece) else [(piece, 0)]


def _word_traits(word: str) -> int:
    traits = Trait.WORD | Trait.ENDS_IN_S * (word[-1] in "sS")
    if word.isascii() and word.isalpha() and word[1:].islower() and len(word) <= MAX_WORD_CHARACTERS:
        return traits | Trait.HAS_LETTER | Trait.CAPITALISED * (word < "a")
    head = word[:MAX_WORD_CHARACTERS]
    traits |= Trait.CAPITALISED * head[0].isupper() | Trait.UPPER_CASE * (head[1:] != head[1:].lower())
    traits |= Trait.SINGLE_CAPITAL * (len(head) == 1 and head.isupper()) | Trait.UNFIT * (head != word)
    if not head.isascii() and UNSPACED.match(head):
        traits |= Trait.UNSPACED_SCRIPT | Trait.ONE_CHARACTER * (len(head) == 1)
    if head.isalpha():
        return traits | Trait.HAS_LETTER
    return (
        traits
        | Trait.HAS_DIGIT * any(map(str.isdigit, head))
        | Trait.HAS_LETTER * any(map(str.isalpha, head))
        | Trait.HYPHENATED * bool(HYPHEN.search(head))
        | Trait.UNFIT * bool(UNFIT_FOR_PHRASES.search(head))
        | Trait.DOTTED * head.endswith(".")
        | Trait.AMPERSAND * (head == "&")
    )


def _punctuation_traits(piece: str, gap: str) -> int:
    traits = PUNCTUATION_TRAITS.get(piece, Trait.ENDS_SENTENCE * piece.startswith("."))
    return traits & ~Trait.BRIDGE if gap else traits


@lru_cache(maxsize=64)
def _gap_traits(gap: str) -> int:
    line_ends = len(LINE_END.findall(gap))
    # A tab parts the cells of a pasted table, unless it indents a line.
    is_apart = line_ends > 1 or "\u2029" in gap or "\f" in gap or ("\t" in gap and not line_ends)
    return Trait.SPACED * bool(gap) | Trait.STARTS_LINE * bool(line_ends) | Trait.STARTS_PARAGRAPH * is_apart


def _for_tokenizer(piece: str, traits: int) -> str:
    shown = piece[: MAX_WORD_CHARACTERS if traits & (Trait.WORD | Trait.BRIDGE) else 1]
    if not shown.isascii():
        shown = shown.encode(errors="ignore").decode()  # lone surrogates make tokenizers raise
        shown = unicodedata.normalize("NFKC", shown) if traits & Trait.WORD else shown
    return shown
