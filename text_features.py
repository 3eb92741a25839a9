"""The counts and marks that need no weights, for training and for both backends alike."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from .text_candidates import Batch
from .text_keys import KEY_BASE, Groups
from .text_traits import SHAPE_BITS, Trait, bounds_of, following, has, previous
from .text_words import Words

# The longest documents that training sees. Longer ones have their counts and positions scaled down to this.
REFERENCE_WORDS = 8000
# A run of this many words that the text has already had is a running header, a notice or a quotation.
ECHO_WORDS = 8
WORD_FEATURES, WORD_MATCHES, MENTION_PRIORS, PHRASE_MATCHES, MARKS = SHAPE_BITS + 1, 3, 5, 8, 12
BITS = (np.arange(2**SHAPE_BITS)[:, None] >> np.arange(SHAPE_BITS) & 1).astype(np.float32)

Array = TypeVar("Array")


@dataclass
class Features(Generic[Array]):
    """Arrays, or in the model tensors. Those of words and those of mentions each run straight through the batch."""

    documents: Array  # their numbers
    word_documents: Array
    word_is_fresh: Array  # false within a word-for-word repeat of an earlier passage
    word_features: Array  # its case and punctuation, which an uncased or shallow encoder loses, and its place
    word_matches: Array  # how it recurs
    mention_starts: Array
    mention_lengths: Array  # ascending
    mention_priors: Array  # where it stands
    mention_matches: Array  # how its phrase recurs
    mention_marks: Array  # how it lies among its neighbours: an index into `BITS`


def compute_features(batch: Batch, max_phrase_words: int) -> Features[np.ndarray]:
    words, mentions, phrases = batch.words, batch.mentions, batch.phrases
    is_fresh = ~_find_echoes(words)
    fresh_before = bounds_of(is_fresh)
    sizes = np.diff(fresh_before[words.bounds]).clip(min=1).astype(np.float32)[words.documents]
    positions = (fresh_before[:-1] - fresh_before[words.bounds[:-1]][words.documents]).astype(np.float32)
    scales = np.minimum(REFERENCE_WORDS / sizes, 1)
    places = np.log1p(positions * scales) / 4 - 1

    types, families = (Groups(keys, words.documents, len(batch)) for keys in (words.lone_keys, words.families))
    counts, family_counts = (groups.count(is_fresh).clip(min=1)[groups.ids] for groups in (types, families))
    word_matches = [
        np.log1p((counts - 1) * scales),
        np.log1p((family_counts - counts).clip(min=0) * scales),
        (counts > 1) / (1 + types.reduce(np.minimum, positions)[types.ids] / 16),  # it stands in the title or the lead
    ]

    # A name or a user's candidate can outgrow the convolutions. Its last words, where its head is, stand for it.
    lengths = np.minimum(mentions.lengths, max_phrase_words)
    starts = mentions.starts + mentions.lengths - lengths
    first = phrases.reduce(np.minimum, mentions.starts)[phrases.ids]
    priors = [
        places[first],
        (positions / sizes)[first],
        places[starts],
        (np.log(np.minimum(sizes, REFERENCE_WORDS)) / 2 - 3)[starts],
        lengths / 2 - 1,
    ]

    phrase_counts = phrases.count(is_fresh[mentions.starts]).clip(min=1)
    count = phrase_counts[phrases.ids]
    matches = np.zeros((len(count), PHRASE_MATCHES), np.float32)
    # All of these are zero for a phrase that occurs once, and most do.
    if len(repeated := (count > 1).nonzero()[0]):
        count, at, length = count[repeated], starts[repeated], lengths[repeated]
        its_words = counts[at + np.minimum(np.arange(max_phrase_words)[:, None], length - 1)]
        # How often the run of words at [start + 1, length] recurs, with a border of zeros for the runs around it.
        recurrences = np.zeros((len(words) + 2, max_phrase_words + 2), np.float32)
        recurrences[at + 1, length] = (count - 1) * (mentions.lengths[repeated] == length)
        with_left, with_right = recurrences[at, length + 1], recurrences[at + 1, length + 1]
        # The share of a phrase's mentions that lie inside a repeated longer phrase: high for half a name.
        is_nested = (with_left + with_right > 0) & is_fresh[at]
        owners = phrases.ids[repeated]
        matches[repeated] = _columns(
            [
                np.log1p((count - 1) * scales[at]),
                np.ones_like(count),
                np.minimum((count - 1) / its_words.min(0), 1),  # its words keep to each other
                np.minimum((count - 1) / its_words.max(0), 1),
                np.minimum(with_left / count, 1),
                np.minimum(with_right / count, 1),
                np.bincount(owners, is_nested)[owners] / count,
                np.log1p(1000 * (count - 1) / sizes[at]) / 2,
            ]
        )

    word_features = np.empty((len(words), WORD_FEATURES), np.float32)
    word_features[:, :-1], word_features[:, -1] = BITS.take(words.traits % 2**SHAPE_BITS, 0), places
    marks = _marks(batch, max_phrase_words)
    return Features(
        np.arange(len(batch)),
        words.documents,
        is_fresh,
        word_features,
        _columns(word_matches),
        starts,
        lengths,
        _columns(priors),
        matches,
        marks,
    )


def _marks(batch: Batch, max_phrase_words: int) -> np.ndarray:
    """`MARKS` bits for each mention. Trained models read them, so they keep their order."""
    traits, names, mentions = batch.words.traits, batch.names, batch.mentions
    joins, content = has(traits, Trait.JOINS_PREVIOUS), ~has(traits, Trait.FUNCTION_WORD)
    negator = has(traits, Trait.NEGATOR)
    negated = joins & previous(negator)
    paragraphs = has(traits, Trait.STARTS_PARAGRAPH).cumsum()
    documents, bounds = batch.words.documents, batch.words.bounds
    last, first = paragraphs[bounds[documents + 1] - 1], paragraphs[bounds[documents]]
    outside_names = bounds_of(~names.may_be_inside)
    ends = mentions.starts + mentions.lengths
    at_start = [
        names.follows_part,
        names.follows_link,
        joins & previous(content),
        negated | joins & previous(negated),
        negator,
        (paragraphs == last) & (last > first),  # where footers are
    ]
    at_end = [names.precedes_part, names.precedes_link, following(joins & content)]
    whole = [
        mentions.lengths > max_phrase_words,
        outside_names[ends] == outside_names[mentions.starts],
        batch.is_defined,
    ]
    return (_bits(at_start)[mentions.starts] | _bits(at_end)[ends - 1] << 6 | _bits(whole) << 9).astype(np.int64)


def _find_echoes(words: Words) -> np.ndarray:
    """Which words lie in a word-for-word repeat of an earlier passage of their document."""
    count, echoes = len(words) - ECHO_WORDS + 1, np.zeros(len(words), bool)
    passages = words.documents[: max(count, 0)].astype(np.uint64)
    for step in range(ECHO_WORDS):
        passages = passages * KEY_BASE + words.lone_keys[step : step + len(passages)]
    ordered = np.sort(passages)
    if (ordered[1:] == ordered[:-1]).any():
        is_repeat = words.documents[:count] == words.documents[-count:]
        is_repeat[np.unique(passages, return_index=True)[1]] = False
        for step in range(ECHO_WORDS):
            echoes[step : step + count] |= is_repeat
    return echoes


def _columns(columns: list[np.ndarray]) -> np.ndarray:
    return np.stack(columns, -1, dtype=np.float32)


def _bits(masks: list[np.ndarray]) -> np.ndarray:
    bits = masks[0].astype(np.uint16)
    for place, mask in enumerate(masks[1:], 1):
        bits |= mask * np.uint16(1 << place)
    return bits
