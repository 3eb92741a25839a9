"""SpanKPE's head (Sun et al. 2020), a baseline: does a keyphrase start here, and if so, where does it end?"""

import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from .configuration_hybridmatch import HybridMatchConfig
from .model_head import Head, HeadInput, HeadOutput
from .model_losses import group_max, mean_by_document
from .text_scores import PARTS


class SpanHead(Head):
    learns_by_ranking = False

    def __init__(self, config: HybridMatchConfig) -> None:
        super().__init__(config)
        self.start = nn.Linear(self.word_size, 1)
        self.query = nn.Linear(self.word_size, config.phrase_size)
        self.key = nn.Linear(self.word_size, config.phrase_size, bias=False)

    def forward(self, given: HeadInput) -> HeadOutput:
        words, features, gold = given.words, given.features, given.gold_mentions
        starts, documents, size = features.mention_starts, features.word_documents, len(features.documents)
        queries, keys, steps = self.query(words), self.key(words), range(self.config.max_phrase_words)
        attention = torch.stack([(queries * keys.roll(-step, 0)).sum(-1) for step in steps], -1) / keys.shape[1] ** 0.5
        words_left = documents.bincount().cumsum(0)[documents] - torch.arange(len(words), device=words.device)
        beyond = words_left.new_tensor(steps) >= words_left[:, None]
        # Each word's logit of starting a keyphrase, and each mention's log chance of being the one from its start.
        start_logits = self.start(words)[:, 0]
        ends = attention.masked_fill(beyond, -torch.inf).log_softmax(-1)[starts, features.mention_lengths - 1]

        parts = words.new_zeros(len(ends), len(PARTS))
        parts[:, 0] = logsigmoid(start_logits)[starts] + ends
        output = HeadOutput(parts, words.new_ones(size, 1))
        if gold is not None:
            gold_starts = group_max(gold.to(words.dtype), starts, len(words))
            start_losses = binary_cross_entropy_with_logits(start_logits, gold_starts, reduction="none")
            end_loss = mean_by_document(-ends[gold], documents[starts[gold]], size)
            output.own_loss = mean_by_document(start_losses, documents, size) + end_loss
        return output
