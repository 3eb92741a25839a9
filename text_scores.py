"""From what the model says of mentions to a score for each phrase."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .text_candidates import Batch

# The terms of a mention's logit, which is their sum.
PARTS = ("content", "im", "rm", "im_x_rm")


class Outputs(NamedTuple):
    """What a runner returns for a batch."""

    mention_parts: np.ndarray
    habit_weights: np.ndarray
    word_vectors: np.ndarray


class Ranking:
    """A batch with all of its phrases scored. A score is the estimated chance of being a keyphrase.

    `leaning` is added to the phrases' logits.
    """

    def __init__(
        self, batch: Batch, outputs: Outputs, config: Mapping[str, Any], leaning: np.ndarray | None = None
    ) -> None:
        self.batch, self.outputs, self.floor = batch, outputs, config.get("score_floor")
        self.logits = batch.phrases.reduce(np.maximum, outputs.mention_parts @ np.ones(len(PARTS), np.float32))
        log_sums = self._logsumexp()
        # How many keyphrases each document is thought to have, if the model has learned to say.
        self.log_counts = log_sums if config.get("counts_keyphrases") else None
        if leaning is not None:
            self.logits = self.logits + leaning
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
