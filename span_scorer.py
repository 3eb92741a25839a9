"""SpanKPE's head (Sun et al. 2020), a baseline: does a keyphrase start here, and if so, where does it end?"""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from .batch import Batch, group_max
from .configuration_hybridmatch import HybridMatchConfig
from .losses import mean_by_document
from .scorers import PARTS, Scores


class SpanScorer(nn.Module):
    def __init__(self, config: HybridMatchConfig) -> None:
        super().__init__()
        self.word_size = config.encoder_config.hidden_size
        self.narrow = nn.Identity()
        self.start = nn.Linear(self.word_size, 1)
        self.query = nn.Linear(self.word_size, config.phrase_size)
        self.key = nn.Linear(self.word_size, config.phrase_size, bias=False)

    def forward(self, words: Tensor, batch: Batch, style: str, habits: Tensor | None) -> Scores:
        start_logits, end_log_chances = self._predict(words, batch)
        parts = words.new_zeros(len(end_log_chances), len(PARTS))
        parts[:, 0] = logsigmoid(start_logits)[batch.mention_starts] + end_log_chances
        return Scores(parts, words.new_ones(len(batch.document_sizes), 1))

    def loss(self, words: Tensor, batch: Batch, gold_mentions: Tensor) -> Tensor:
        start_logits, end_log_chances = self._predict(words, batch)
        size = len(batch.document_sizes)
        gold_starts = group_max(gold_mentions.to(words.dtype), batch.mention_starts, len(words))
        starts = binary_cross_entropy_with_logits(start_logits, gold_starts, reduction="none")
        ends = -end_log_chances[gold_mentions]
        end_documents = batch.word_documents[batch.mention_starts[gold_mentions]]
        return mean_by_document(starts, batch.word_documents, size) + mean_by_document(ends, end_documents, size)

    def _predict(self, words: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each word's logit of starting a keyphrase, and each mention's log chance of being the one from its start."""
        queries, keys = self.query(words), self.key(words)
        steps = range(batch.max_phrase_words)
        attention = torch.stack([(queries * keys.roll(-step, 0)).sum(-1) for step in steps], -1) / keys.shape[1] ** 0.5
        words_left = batch.document_sizes.cumsum(0)[batch.word_documents] - torch.arange(
            len(words), device=words.device
        )
        beyond = words_left.new_tensor(steps) >= words_left[:, None]
        ends = attention.masked_fill(beyond, -torch.inf).log_softmax(-1)
        lengths = batch.mention_lengths.clamp(max=batch.max_phrase_words)
        return self.start(words)[:, 0], ends[batch.mention_starts, lengths - 1]
