"""Text to words, windows and candidate phrases: the one builder that training, evaluation and the pipeline share."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from transformers import PreTrainedTokenizerBase

from .configuration_hybridmatch import HybridMatchConfig
from .words import KEY_BASE, MAX_WORD_TOKENS, SHAPE_BITS, Splitter, Trait, has, previous

# Windows are padded to a multiple of this, so the encoder sees few shapes and a window always has the same one.
PADDING_STEP = 16
# A run of this many words that the text has already had is a running header, a notice or a quotation.
ECHO_WORDS = 8


@dataclass
class Document:
    """One text, ready for the model. A mention is a run of words; the mentions that share a key are a phrase."""

    text: str
    token_ids: np.ndarray
    token_words: np.ndarray  # the word that each token belongs to, or -1 for punctuation
    window_ends: list[int]  # in tokens
    word_starts: np.ndarray  # in characters
    word_ends: np.ndarray
    word_traits: np.ndarray
    word_keys: np.ndarray
    word_families: np.ndarray
    mention_starts: np.ndarray  # in words, ascending
    mention_lengths: np.ndarray
    mention_phrases: np.ndarray  # indices into `phrase_keys`
    phrase_keys: np.ndarray


@dataclass(frozen=True)
class Vocabulary:
    """Given phrases, keyed as the candidates are, so that case, plurals and hyphens make no difference."""

    keys: np.ndarray
    max_words: int
    punctuated_keys: np.ndarray  # of those like "Washington, D.C.", which alone may match across punctuation


class CandidateBuilder:
    """Turns texts into `Document`s, and documents into the model's inputs.

    Example:
        >>> builder = CandidateBuilder(tokenizer, model.config)
        >>> output = model(**builder.collate([builder.build("Sourdough rises on wild yeast.")]))
    """

    def __init__(
        self, tokenizer: PreTrainedTokenizerBase, config: HybridMatchConfig, remembered_words: int = 50_000
    ) -> None:
        if tokenizer.cls_token_id is None or tokenizer.sep_token_id is None:
            raise ValueError("HybridMatch needs a BERT-like tokenizer, with a cls_token and a sep_token.")
        self.splitter = Splitter(tokenizer, remembered_words)
        self.cls_id, self.sep_id, self.pad_id = tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id
        self.window_size = config.window_size
        self.max_phrase_words = config.max_phrase_words
        self.prune_candidates = config.prune_candidates

    def build(self, text: str, max_windows: int | None = None, vocabulary: Vocabulary | None = None) -> Document:
        """Read `text`, or its first `max_windows`. The phrases of `vocabulary` are candidates whatever their form."""
        pieces = self.splitter.split(text)
        piece_ends = _cut_windows(pieces, self.window_size - 2)[:max_windows]
        pieces = pieces[: piece_ends[-1] if piece_ends else 0]

        is_word = has(pieces["traits"], Trait.WORD)
        token_counts = pieces["token_count"]
        word_ends = np.cumsum(pieces["gap"] + pieces["length"])[is_word]
        traits, keys = pieces["traits"][is_word], pieces["key"][is_word]
        starts, lengths, mention_keys = self._find_mentions(traits, keys, pieces["shift"][is_word], vocabulary)
        phrase_keys, mention_phrases = np.unique(mention_keys, return_inverse=True)
        return Document(
            text=text,
            token_ids=pieces["token_ids"][np.arange(MAX_WORD_TOKENS) < token_counts[:, None]],
            token_words=np.repeat(np.where(is_word, np.cumsum(is_word) - 1, -1), token_counts),
            window_ends=np.cumsum(token_counts)[[end - 1 for end in piece_ends]].tolist(),
            word_starts=word_ends - pieces["length"][is_word],
            word_ends=word_ends,
            word_traits=traits,
            word_keys=keys,
            word_families=pieces["family"][is_word],
            mention_starts=starts,
            mention_lengths=lengths,
            mention_phrases=mention_phrases,
            phrase_keys=phrase_keys,
        )

    def vocabulary(self, phrases: Iterable[str]) -> Vocabulary:
        """The keys of `phrases`, in their order."""
        keys, punctuated, max_words = [], [], 0
        for phrase in phrases:
            pieces = self.splitter.split(phrase)
            words = pieces[has(pieces["traits"], Trait.WORD)]
            key = 0
            for word_key, shift in zip(words["key"].tolist(), words["shift"].tolist(), strict=True):
                key = (key * shift + word_key) % 2**64
            keys.append(key)
            if has(words["traits"], Trait.UNFIT).any() or not has(words["traits"][1:], Trait.JOINS_PREVIOUS).all():
                punctuated.append(key)
            max_words = max(max_words, len(words) + phrase.count("-"))
        return Vocabulary(np.array(keys, dtype=np.uint64), max_words, np.array(punctuated, dtype=np.uint64))

    def collate(self, documents: Sequence[Document]) -> dict[str, torch.Tensor]:
        """Pack documents into one batch, numbering words and phrases straight through. Each must have a word."""
        windows = [
            (index, start, end)
            for index, document in enumerate(documents)
            for start, end in zip([0, *document.window_ends], document.window_ends, strict=False)
        ]
        longest = max(end - start for _, start, end in windows) + 2
        shape = (len(windows), min(math.ceil(longest / PADDING_STEP) * PADDING_STEP, self.window_size))
        input_ids, attention_mask, token_words = np.full(shape, self.pad_id), np.zeros(shape, int), np.full(shape, -1)
        word_counts = [len(document.word_keys) for document in documents]
        first_words = np.cumsum([0, *word_counts])
        for row, (index, start, end) in enumerate(windows):
            size, words = end - start, documents[index].token_words[start:end]
            input_ids[row, [0, size + 1]] = self.cls_id, self.sep_id
            input_ids[row, 1 : size + 1] = documents[index].token_ids[start:end]
            attention_mask[row, : size + 2] = 1
            token_words[row, 1 : size + 1] = np.where(words < 0, -1, words + first_words[index])

        first_phrases = np.cumsum([0] + [len(document.phrase_keys) for document in documents])
        arrays = {
            "input_ids": input_ids,
            "attention_mask": attention_mask,
            "token_words": token_words,
            "word_documents": np.repeat(np.arange(len(documents)), word_counts),
            "word_shapes": np.concatenate([d.word_traits for d in documents]) % 2**SHAPE_BITS,
            "word_is_fresh": np.concatenate([~_find_echoes(d.word_keys) for d in documents]),
            "word_types": _join([_number(d.word_keys) for d in documents], first_words),
            "word_families": _join([_number(d.word_families) for d in documents], first_words),
            "mention_starts": _join([d.mention_starts for d in documents], first_words),
            "mention_lengths": np.concatenate([d.mention_lengths for d in documents]),
            "mention_phrases": _join([d.mention_phrases for d in documents], first_phrases),
        }
        return {name: torch.from_numpy(array).long() for name, array in arrays.items()}

    def _find_mentions(
        self, traits: np.ndarray, keys: np.ndarray, shifts: np.ndarray, vocabulary: Vocabulary | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The start, length and key of each candidate mention."""
        fit, has_letter = ~has(traits, Trait.UNFIT), has(traits, Trait.HAS_LETTER)
        continues = fit & has(traits, Trait.JOINS_PREVIOUS)
        same_sentence = ~has(traits, Trait.STARTS_SENTENCE)
        can_start = ~has(traits, Trait.FUNCTION_WORD)
        can_end = can_start | has(traits, Trait.SINGLE_CAPITAL) & _labels_a_noun(traits)

        found = []
        # Entry i of these four describes the run of `length` words that starts at word i.
        run_keys, unbroken, lettered, in_sentence = keys, fit, has_letter, np.ones_like(fit)
        for length in range(1, max(self.max_phrase_words, vocabulary.max_words if vocabulary else 0) + 1):
            last = slice(length - 1, None)
            if length > 1:
                run_keys = run_keys[:-1] * shifts[last] + keys[last]
                unbroken = unbroken[:-1] & continues[last]
                lettered = lettered[:-1] | has_letter[last]
                in_sentence = in_sentence[:-1] & same_sentence[last]
            chosen = unbroken & (length <= self.max_phrase_words)
            if self.prune_candidates:
                chosen &= lettered & can_start[: len(chosen)] & can_end[last]
            if vocabulary:
                chosen |= unbroken & np.isin(run_keys, vocabulary.keys)
                chosen |= in_sentence & np.isin(run_keys, vocabulary.punctuated_keys)
            starts = np.flatnonzero(chosen)
            found.append((starts, np.full_like(starts, length), run_keys[starts]))

        starts, lengths, mention_keys = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(starts, kind="stable")
        return starts[order], lengths[order], mention_keys[order]


def _labels_a_noun(traits: np.ndarray) -> np.ndarray:
    """Where "A" or "I" would be part of a name, as in "vitamin A" and "World War I"."""
    return previous(has(traits, Trait.LETTERED_NOUN))


def _cut_windows(pieces: np.ndarray, max_tokens: int) -> list[int]:
    """Where each window ends, in pieces. Windows are about equal, and end with a sentence where one is near."""
    tokens_before = np.concatenate([[0], np.cumsum(pieces["token_count"])])
    starts_sentence = has(pieces["traits"], Trait.STARTS_SENTENCE)
    ends, start = [], 0
    while (remaining := tokens_before[-1] - tokens_before[start]) > max_tokens:
        share = remaining // math.ceil(remaining / max_tokens)
        reach = tokens_before[start] + np.array([share // 2, share, max_tokens])
        earliest, ideal, latest = np.maximum(np.searchsorted(tokens_before, reach, side="right") - 1, start + 1)
        sentences = earliest + np.flatnonzero(starts_sentence[earliest : latest + 1])
        start = int(sentences[np.abs(sentences - ideal).argmin()] if len(sentences) else ideal)
        ends.append(start)
    return [*ends, len(pieces)] if len(pieces) else []


def _find_echoes(keys: np.ndarray) -> np.ndarray:
    """Which words lie in a word-for-word repeat of an earlier passage."""
    if len(keys) <= ECHO_WORDS:
        return np.zeros(len(keys), bool)
    passages = keys
    for length in range(1, ECHO_WORDS):
        passages = passages[:-1] * np.uint64(KEY_BASE) + keys[length:]
    is_repeat = np.ones(len(passages), int)
    is_repeat[np.unique(passages, return_index=True)[1]] = 0
    return np.convolve(is_repeat, np.ones(ECHO_WORDS, int)) > 0


def _number(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_inverse=True)[1]


def _join(indices: list[np.ndarray], offsets: np.ndarray) -> np.ndarray:
    return np.concatenate([part + offset for part, offset in zip(indices, offsets, strict=False)])
