"""Texts to words and tokens, for a whole batch at once."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers

from .text_breaks import add_neighbour_traits, cut_windows
from .text_english import ACRONYMS_LIKE_WORDS
from .text_keys import MAX_WORD_CHARACTERS, hash_keys, word_keys
from .text_language import Language, Segment, cut_korean, cut_unspaced, get_language
from .text_pieces import CUT_BY_TOKENS, HYPHEN, PIECE, UNSPACED, is_word
from .text_traits import Trait, bounds_of, has

MAX_WORD_TOKENS = 12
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


@dataclass(frozen=True)
class SpecialTokens:
    cls: str | None
    sep: str | None
    pad: str | None
    unknown: str | None


@dataclass
class Words:
    """The words and tokens of some texts, end to end. Each text is a document, and may have no word."""

    texts: Sequence[str]
    languages: Sequence[str]
    bounds: np.ndarray  # of each document's words
    documents: np.ndarray
    starts: np.ndarray  # in the characters of its own text
    ends: np.ndarray
    traits: np.ndarray
    keys: np.ndarray  # within a phrase
    lone_keys: np.ndarray  # as a phrase by itself
    families: np.ndarray  # the same for words that start alike
    shifts: np.ndarray
    token_ids: np.ndarray  # window by window, each with its two special tokens
    token_words: np.ndarray  # the word that each token belongs to, or -1
    window_bounds: np.ndarray  # in tokens
    pad_token_id: int

    def __len__(self) -> int:
        return len(self.traits)

    def spelling(self, word: int) -> str:
        return self.texts[self.documents[word]][self.starts[word] : self.ends[word]]


class Splitter:
    """Splits texts. It remembers each piece that it has described, so a common word is tokenised once."""

    def __init__(self, tokenizer_json: str, special: SpecialTokens, window_size: int, capacity: int) -> None:
        self.special, self.window_size, self.capacity = special, window_size, capacity
        # A tokenizer of our own: other callers switch a shared one's truncation and padding on and off.
        self.tokenizer = Tokenizer.from_str(tokenizer_json)
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True
        # SentencePiece would put a space before each piece that it is given, even before a comma or a particle.
        self.marks_spaces = isinstance(self.tokenizer.model, models.Unigram)
        if self.marks_spaces:
            self.tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")
        # A plain word needs none of BERT's steps but the last, and is four times as quick without them.
        model, normalizer = self.tokenizer.model, self.tokenizer.normalizer
        self.word_pieces = model.tokenize if isinstance(model, models.WordPiece) else None
        self.is_uncased = normalizer is not None and normalizer.normalize_str("A") == "a"
        if not (special.cls and special.sep):
            raise ValueError("HybridMatch needs a BERT-like tokenizer, with a cls_token and a sep_token.")
        self.cls_id, self.sep_id, self.pad_id, self.unknown_id = (
            self.tokenizer.token_to_id(token or "") or 0 for token in astuple(special)
        )
        self.known: dict[str, dict[str, bytes]] = {}  # by language
        self.known_characters = 0
        edges = np.zeros(2, PIECE_FIELDS)
        edges["traits"], edges["token_count"], edges["token_ids"][:, 0] = Trait.EDGE, 1, (self.cls_id, self.sep_id)
        edges["gap"][0] = -self.marks_spaces
        self.opening, self.closing = edges[0].tobytes(), edges[1].tobytes()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.tokenizer.to_str(), self.special, self.window_size, self.capacity)

    def is_one_token(self, word: str) -> bool:
        return self.tokenizer.token_to_id(word) is not None

    def split(self, texts: Sequence[str], languages: Sequence[str]) -> Words:
        pieces, piece_bounds = self._read(texts, languages)
        lengths, token_counts = pieces["length"].astype(np.int64), pieces["token_count"].copy()
        ends = (pieces["gap"] + lengths).cumsum()
        traits = add_neighbour_traits(pieces["traits"].copy(), ends - lengths, ends)

        is_word = has(traits, Trait.WORD)
        at = is_word.nonzero()[0]
        bounds = at.searchsorted(piece_bounds)
        documents = np.repeat(np.arange(len(texts)), np.diff(bounds))
        word_ends = ends[at] - (ends[piece_bounds[:-1]] + self.marks_spaces)[documents]

        tokens_before = bounds_of(token_counts)
        owners = np.repeat(np.arange(len(traits)), token_counts)
        token_ids = pieces["token_ids"][owners, np.arange(len(owners)) - tokens_before[owners]].astype(np.int64)
        token_words = np.where(is_word, is_word.cumsum() - 1, -1)[owners]
        window_bounds = tokens_before[piece_bounds]
        if cuts := cut_windows(traits, tokens_before, piece_bounds, self.window_size - 2):
            places = np.repeat(cuts, 2)
            token_ids = np.insert(token_ids, places, [self.sep_id, self.cls_id] * len(cuts))
            token_words = np.insert(token_words, places, -1)
            moved = window_bounds + places.searchsorted(window_bounds)
            window_bounds = np.sort(np.concatenate([moved, cuts + 2 * np.arange(len(cuts)) + 1]))

        keys = (pieces[name][at] for name in ("key", "lone_key", "family", "shift"))
        return Words(
            texts, languages, bounds, documents, word_ends - lengths[at], word_ends, traits[at], *keys,
            token_ids, token_words, window_bounds, self.pad_id,
        )  # fmt: skip

    def _read(self, texts: Sequence[str], languages: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The pieces of all texts, each text between two edges, and the bounds of each text among them."""
        if self.known_characters > 8 * self.capacity:
            self.known, self.known_characters = {}, 0  # not cleared, as another thread may be reading it
        known, lead = self.known, " " * self.marks_spaces
        found = [PIECE.findall(lead + text.rstrip()) if text.strip() else [lead] * len(lead) for text in texts]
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
        all_traits, gaps, lengths, keys, shown, ends = [], [], [], [], [], []
        for spaced_piece in spaced_pieces:
            piece = spaced_piece.lstrip()
            gap = spaced_piece[: -len(piece)] if piece else spaced_piece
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
        self._tokenise(shown, described)
        packed = described.tobytes()
        return {piece: packed[start:end] for piece, start, end in zip(spaced_pieces, [0, *ends], ends, strict=False)}

    def _segments(self, piece: str, language: Language) -> list[Segment]:
        if not piece.isascii() and len(piece) > 1:
            cut = cut_unspaced if CUT_BY_TOKENS.match(piece) else cut_korean if "가" <= piece[-1] <= "힣" else None
            if cut and len(piece) <= 4 * MAX_WORD_CHARACTERS:
                offsets = self.tokenizer.encode(" " + piece, add_special_tokens=False).offsets
                return cut(piece, (max(start - 1, 0) for start, _ in offsets))
        return language.segments(piece) if is_word(piece) else [(piece, 0)]

    def _tokenise(self, shown: list[str], described: np.ndarray) -> None:
        ids, owners, others = [], [], []
        for row, piece in enumerate(shown):
            if self.word_pieces and piece.isascii() and (word := piece.lstrip()).isalnum():
                own = self.word_pieces(word.lower() if self.is_uncased else word)
                ids += [token.id for token in own]
                owners += [row] * len(own)
            else:
                others.append(row)
        encoding = self.tokenizer.encode([shown[row] for row in others], is_pretokenized=True, add_special_tokens=False)
        order = np.argsort(owners := owners + [others[word] for word in encoding.word_ids], kind="stable")
        tokens, rows = np.array(ids + encoding.ids, np.int32)[order], np.array(owners, np.int64)[order]
        counts = np.bincount(rows, minlength=len(shown))
        places = np.arange(len(rows)) - bounds_of(counts)[rows]
        kept = places < MAX_WORD_TOKENS
        described["token_ids"][:, 0] = self.unknown_id  # a word needs a token
        described["token_ids"][rows[kept], places[kept]] = tokens[kept]
        described["token_count"] = np.maximum(np.minimum(counts, MAX_WORD_TOKENS), has(described["traits"], Trait.WORD))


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
