"""The paper's head: equations 2 to 11 as printed."""

import torch
from torch import Tensor, nn

from .configuration_hybridmatch import HybridMatchConfig
from .model_head import Head, HeadInput, HeadOutput, PhraseConvolutions, mention_words
from .model_losses import group_max, pad_groups
from .text_scores import PARTS

WINDOWS_AT_ONCE = 64


class PaperHead(Head):
    def __init__(self, config: HybridMatchConfig) -> None:
        super().__init__(config)
        self.convolutions = PhraseConvolutions(self.word_size, config)
        self.projection = nn.Linear(config.phrase_size, self.word_size, bias=False)
        self.hidden = nn.Linear(self.word_size, config.phrase_size)
        self.output = nn.Linear(config.phrase_size, 1)

    def forward(self, given: HeadInput) -> HeadOutput:
        config, words = self.config, given.words
        matching = WindowMatching(words, given.token_words, config)
        matching_part = PARTS.index("im_x_rm" if config.use_im == config.use_rm else "im" if config.use_im else "rm")
        chunks = []
        for chunk in given.chunks():
            starts, lengths = chunk.mention_starts, chunk.mention_lengths
            phrases = self.projection(self.convolutions(words, starts, lengths)[0].relu())  # eq. 2
            parts = words.new_zeros(len(phrases), len(PARTS))
            parts[:, 0] = config.content_weight * self.output(self.hidden(phrases).relu())[:, 0]  # eq. 11
            parts[:, matching_part] = config.matching_weight * matching.relevance(phrases, starts, lengths)
            chunks.append(parts)
        return HeadOutput(torch.cat(chunks), words.new_ones(len(given.features.documents), 1))


class WindowMatching:
    """Equations 3 to 10, for one batch. They have no parameters, and "the document" is a word's own window."""

    def __init__(self, words: Tensor, token_words: Tensor, config: HybridMatchConfig) -> None:
        rows = (token_words >= 0).nonzero()[:, 0]
        self.word_windows = group_max(rows, token_words[token_words >= 0], len(words))
        self.windows, self.mask = pad_groups(words, self.word_windows, len(token_words))
        self.config = config
        if config.use_im:
            chunks = zip(self.windows.split(WINDOWS_AT_ONCE), self.mask.split(WINDOWS_AT_ONCE), strict=True)
            self.word_matches = torch.cat([self._match_words(windows, mask) for windows, mask in chunks])

    def relevance(self, phrases: Tensor, starts: Tensor, lengths: Tensor) -> Tensor:
        """The paper's r for each mention."""
        if not self.config.use_im:
            # The mean of a softmax is a constant, so RM alone gives the share of its maximum.
            return self._match_phrases(phrases, starts)[:, 0] if self.config.use_rm else phrases.new_zeros(len(phrases))
        matches = mention_words(self.word_matches, starts, lengths, self.config.max_phrase_words)[1]  # eq. 7
        return (matches * self._match_phrases(phrases, starts) if self.config.use_rm else matches).mean(-1)  # eq. 10

    @staticmethod
    def _match_words(windows: Tensor, mask: Tensor) -> Tensor:
        similarity = (windows @ windows.mT).masked_fill(~mask[:, None], torch.finfo(windows.dtype).min)  # eq. 3
        return _max_and_mean(similarity.softmax(-1), mask)[mask]  # eq. 4 to 6

    def _match_phrases(self, phrases: Tensor, starts: Tensor) -> Tensor:
        used, groups = self.word_windows[starts].unique(return_inverse=True)
        order = groups.argsort(stable=True)
        padded, is_phrase = pad_groups(phrases[order], groups[order], len(used))
        similarity = padded @ self.windows[used].mT  # eq. 8
        return _max_and_mean(similarity, self.mask[used])[is_phrase].softmax(-1)[order.argsort()]  # eq. 9


def _max_and_mean(similarity: Tensor, mask: Tensor) -> Tensor:
    padding = ~mask[:, None]
    greatest = similarity.masked_fill(padding, torch.finfo(similarity.dtype).min).amax(-1)
    mean = similarity.masked_fill(padding, 0).sum(-1) / mask.sum(-1, keepdim=True).clamp(min=1)
    return torch.stack([greatest, mean], -1)
