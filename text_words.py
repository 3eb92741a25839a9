"""Texts to words and tokens, for a whole batch at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .text_breaks import add_neighbour_traits, cut_windows
from .text_lexicon import Lexicon
from .text_tokens import PieceTokenizer
from .text_traits import Trait, bounds_of, has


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
    def __init__(self, tokenizer: PieceTokenizer, window_size: int, capacity: int) -> None:
        self.tokenizer, self.window_size, self.lexicon = tokenizer, window_size, Lexicon(tokenizer, capacity)

    def split(self, texts: Sequence[str], languages: Sequence[str]) -> Words:
        pieces, piece_bounds = self.lexicon.read(texts, languages)
        lengths, token_counts = pieces["length"].astype(np.int64), pieces["token_count"].copy()
        ends = (pieces["gap"] + lengths).cumsum()
        traits = add_neighbour_traits(pieces["traits"].copy(), ends - lengths, ends)

        is_word = has(traits, Trait.WORD)
        at = is_word.nonzero()[0]
        bounds = at.searchsorted(piece_bounds)
        documents = np.repeat(np.arange(len(texts)), np.diff(bounds))
        word_ends = ends[at] - (ends[piece_bounds[:-1]] + len(self.tokenizer.text_prefix))[documents]

        tokens_before = bounds_of(token_counts)
        owners = np.repeat(np.arange(len(traits)), token_counts)
        token_ids = pieces["token_ids"][owners, np.arange(len(owners)) - tokens_before[owners]].astype(np.int64)
        token_words = np.where(is_word, is_word.cumsum() - 1, -1)[owners]
        window_bounds = tokens_before[piece_bounds]
        if cuts := cut_windows(traits, tokens_before, piece_bounds, self.window_size - 2):
            places = np.repeat(cuts, 2)
            token_ids = np.insert(token_ids, places, [self.tokenizer.sep_id, self.tokenizer.cls_id] * len(cuts))
            token_words = np.insert(token_words, places, -1)
            moved = window_bounds + places.searchsorted(window_bounds)
            window_bounds = np.sort(np.concatenate([moved, cuts + 2 * np.arange(len(cuts)) + 1]))

        return Words(
            texts=texts,
            languages=languages,
            bounds=bounds,
            documents=documents,
            starts=word_ends - lengths[at],
            ends=word_ends,
            traits=traits[at],
            keys=pieces["key"][at],
            lone_keys=pieces["lone_key"][at],
            families=pieces["family"][at],
            shifts=pieces["shift"][at],
            token_ids=token_ids,
            token_words=token_words,
            window_bounds=window_bounds,
            pad_token_id=self.tokenizer.pad_id,
        )
