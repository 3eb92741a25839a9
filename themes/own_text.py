"""What is left of each text once the shared passages are taken out."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .words import Words

# Many people write the same few words, so up to this many are never held against a phrase.
SHORT_WORDS = 6
# Fewer in what is tagged on without a full stop, like "Sent from my phone".
SHORT_TAG_WORDS = 3
# From this many words, two texts that are the same are one text.
COPY_WORDS = 9
LEADING_MARKS = " \t\r\n>-_=*|©"


class Wording(NamedTuple):
    """The sentence that a phrase is in, or the whole text if that sentence is short."""

    hash: int
    is_long: bool
    opens: bool


class OwnText(NamedTuple):
    text: str  # with line breaks in place of what is shared, so that offsets hold
    shared: list[str]
    copy_hash: int | None  # the same for its copies
    sentence_starts: list[int]
    wordings: list[Wording]

    def wording_at(self, offset: int) -> Wording:
        return self.wordings[max(bisect_right(self.sentence_starts, offset) - 1, 0)]


def own_texts(texts: Sequence[str], words: Words, is_shared: np.ndarray) -> Iterator[OwnText]:
    places = np.arange(len(texts) + 1)
    sizes = np.bincount(words.documents, words.sizes * ~is_shared, len(texts))
    hashes = words.text_hashes(len(texts), ~is_shared).view(np.int64)

    firsts = words.sentences.firsts
    documents = words.documents[firsts]
    own_before = np.cumsum(~is_shared) - ~is_shared
    opens = own_before[firsts] == own_before[words.documents.searchsorted(documents)]
    is_long = words.sentence_sizes > np.where(opens | words.has_stop, SHORT_WORDS, SHORT_TAG_WORDS)
    wording_hashes = np.where(is_long, words.sentences.hashes.view(np.int64), hashes[documents])
    is_long |= sizes[documents] > SHORT_WORDS
    wordings = list(map(Wording, wording_hashes.tolist(), is_long.tolist(), opens.tolist()))
    sentence_starts, sentence_bounds = words.starts[firsts].tolist(), documents.searchsorted(places).tolist()

    # A shared passage takes the punctuation after it along, up to the next word.
    is_first = is_shared & (words.opens | ~np.roll(is_shared, 1))
    is_last = is_shared & np.roll(words.opens | ~is_shared, -1)
    spans = list(zip(words.starts[is_first].tolist(), np.roll(words.starts, -1)[is_last].tolist(), strict=True))
    closes = np.roll(words.opens, -1)[is_last].tolist()
    span_bounds = words.documents[is_first].searchsorted(places).tolist()

    for place, (text, size, text_hash) in enumerate(zip(texts, sizes.tolist(), hashes.tolist(), strict=True)):
        parts, shared, done = [], [], 0
        for span in range(span_bounds[place], span_bounds[place + 1]):
            start, end = spans[span][0], len(text) if closes[span] else spans[span][1]
            kept = text[done:start].rstrip(LEADING_MARKS)
            parts += [kept, "\n" * (end - done - len(kept))]
            shared.append(text[start:end])
            done = end
        own = slice(sentence_bounds[place], sentence_bounds[place + 1])
        copy_hash = text_hash if size >= COPY_WORDS else None
        yield OwnText("".join([*parts, text[done:]]), shared, copy_hash, sentence_starts[own], wordings[own])
