"""From what the model says of mentions to a score for each phrase."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .text_candidates import Batch
from .text_traits import Trait, has

# The terms of a mention's logit, which is their sum.
PARTS = ("content", "im", "rm", "im_x_rm")
# What a phrase's logit gains for each unit of cosine with the focus.
FOCUS_WEIGHT = 6.0


class Outputs(NamedTuple):
    """What a runner returns for a batch."""

    mention_parts: np.ndarray
    habit_weights: np.ndarray
    word_vectors: np.ndarray


class Ranking:
    """A batch with all of its phrases scored. A score is the estimated chance of being a keyphrase."""

    def __init__(
        self, batch: Batch, outputs: Outputs, config: Mapping[str, Any], focus: np.ndarray | None = None
    ) -> None:
        self.batch, self.outputs, self.floor = batch, outputs, config.get("score_floor")
        self.logits = batch.phrases.reduce(np.maximum, outputs.mention_parts @ np.ones(len(PARTS), np.float32))
        log_sums = self._logsumexp()
        # How many keyphrases each document is thought to have, if the model has learned to say.
        self.log_counts = log_sums if config.get("counts_keyphrases") else None
        if focus is not None:
            self.logits = self.logits + FOCUS_WEIGHT * self._likeness(focus)
            log_sums = self._logsumexp()
        self.log_shares = self.logits - log_sums[batch.phrase_documents]

        log_rivals = np.log(np.diff(batch.phrase_bounds).clip(min=1))
        counts = [] if self.log_counts is None else [self.log_counts]
        self.document_inputs = np.column_stack([log_rivals, outputs.habit_weights, *counts])
        slope, *weights = config["score_scale"]
        log_odds = slope * self.log_shares + (self.document_inputs @ weights)[batch.phrase_documents]
        self.scores = (np.tanh(log_odds / 2) + 1) / 2  # a sigmoid that can't overflow

    def scale_inputs(self, phrase: int) -> np.ndarray:
        """What `score_scale` weighs."""
        return np.append(self.log_shares[phrase], self.document_inputs[self.batch.phrase_documents[phrase]])

    def _logsumexp(self) -> np.ndarray:
        sums = np.bincount(
            self.batch.phrase_documents, np.exp(self.logits.clip(-600, 600), dtype=float), len(self.batch)
        )
        return np.log(sums.clip(min=1e-300))

    def _likeness(self, focus: np.ndarray) -> np.ndarray:
        """For each phrase, how near its words come to the nearest of the focus's. Its nearest word counts half."""
        batch, vectors = self.batch, self.outputs.word_vectors
        cosines = (vectors @ focus.T).max(1) / np.linalg.norm(vectors, axis=1).clip(min=1e-6)
        cosines *= ~has(batch.words.traits, Trait.FUNCTION_WORD)
        starts, lengths = batch.mentions.starts, batch.mentions.lengths
        steps = np.arange(min(lengths.max(), batch.words.bounds[-1], 8))[:, None]
        return batch.phrases.reduce(np.maximum, cosines[starts + np.minimum(steps, lengths - 1)].max(0))


def focus_vectors(batch: Batch, outputs: Outputs) -> np.ndarray:
    """The unit vectors of the content words of a batch that is the focus."""
    vectors = outputs.word_vectors[~has(batch.words.traits, Trait.FUNCTION_WORD)]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-6)
