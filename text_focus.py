"""Lean a ranking toward the user's words.

Words are compared by their tokens' embeddings. The encoder's own vectors have been trained to say whether a word is
important, and say less of what it means.
"""

from collections.abc import Callable

import numpy as np

from .text_candidates import Batch
from .text_traits import Trait, bounds_of, has
from .text_words import Words

# What a logit gains for each unit of cosine between these two. Below the first, words are unrelated.
FOCUS_WEIGHT = 10.0
UNRELATED, SAME = 0.1, 0.6
MAX_FOCUS_WORDS = 512

Embed = Callable[[np.ndarray], np.ndarray]


def lean_toward(focus: Words, batch: Batch, embed: Embed) -> np.ndarray | None:
    """What each phrase's logit gains: the mean of how near its words come to a word of the focus."""
    wanted = (~has(focus.traits, Trait.FUNCTION_WORD)).nonzero()[0][:MAX_FOCUS_WORDS]
    if not len(wanted):
        return None
    words, mentions = batch.words, batch.mentions
    # A word means the same wherever it stands, so only the first with each spelling is looked up.
    token_sums = np.bincount(words.token_words + 1, words.token_ids)[1:].astype(np.uint64)
    _, firsts, places = np.unique(words.keys + token_sums, return_index=True, return_inverse=True)
    cosines = (_meanings(words, firsts, embed) @ _meanings(focus, wanted, embed).T).max(1)[places]
    cosines[np.isin(words.keys, focus.keys[wanted])] = SAME

    is_content = ~has(words.traits, Trait.FUNCTION_WORD)
    nearness = np.append(0, ((cosines.clip(UNRELATED, SAME) - UNRELATED) * is_content).cumsum())
    counts, ends = bounds_of(is_content), mentions.starts + mentions.lengths
    means = (nearness[ends] - nearness[mentions.starts]) / (counts[ends] - counts[mentions.starts]).clip(min=1)
    return FOCUS_WEIGHT * batch.phrases.reduce(np.maximum, means)


def _meanings(words: Words, chosen: np.ndarray, embed: Embed) -> np.ndarray:
    """The unit vectors of the chosen words."""
    tokens = np.isin(words.token_words, chosen).nonzero()[0]
    owners, firsts = np.unique(words.token_words[tokens], return_index=True)
    sums = np.add.reduceat(embed(words.token_ids[tokens]), firsts)[owners.searchsorted(chosen)]
    return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(min=1e-6)
