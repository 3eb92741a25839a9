"""Interaction-focused matching (IM) and representation-focused matching (RM), in the paper's form and in ours."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, normalize

from .batch import Batch, Mentions, group_max, pad_groups

WINDOWS_AT_ONCE = 64


class WindowMatching:
    """Equations 3 to 10, for one batch. They have no parameters, and "the document" is a word's own window."""

    def __init__(self, words: Tensor, batch: Batch, use_im: bool, use_rm: bool) -> None:
        rows = torch.arange(len(batch.input_ids), device=words.device)
        self.word_windows = batch.per_word(rows[:, None].expand_as(batch.token_words))
        self.windows, self.mask = pad_groups(words, self.word_windows, len(rows))
        self.use_im, self.use_rm = use_im, use_rm
        if use_im:
            chunks = zip(self.windows.split(WINDOWS_AT_ONCE), self.mask.split(WINDOWS_AT_ONCE), strict=True)
            self.word_matches = torch.cat([self._match_words(windows, mask) for windows, mask in chunks])

    def relevance(self, phrases: Tensor, mentions: Mentions) -> Tensor:
        """The paper's r for each mention."""
        if self.use_im and self.use_rm:
            return (mentions.mean(self.word_matches) * self._match_phrases(phrases, mentions)).mean(-1)  # eq. 7, 10
        if self.use_im:
            return mentions.mean(self.word_matches).mean(-1)
        if self.use_rm:
            # The mean of a softmax is a constant, so RM alone gives the share of its maximum.
            return self._match_phrases(phrases, mentions)[:, 0]
        return phrases.new_zeros(len(phrases))

    @staticmethod
    def _match_words(windows: Tensor, mask: Tensor) -> Tensor:
        similarity = (windows @ windows.mT).masked_fill(~mask[:, None], torch.finfo(windows.dtype).min)  # eq. 3
        return _max_and_mean(similarity.softmax(-1), mask)[mask]  # eq. 4 to 6

    def _match_phrases(self, phrases: Tensor, mentions: Mentions) -> Tensor:
        used, groups = self.word_windows[mentions.starts].unique(return_inverse=True)
        order = groups.argsort(stable=True)
        padded, is_phrase = pad_groups(phrases[order], groups[order], len(used))
        similarity = padded @ self.windows[used].mT  # eq. 8
        return _max_and_mean(similarity, self.mask[used])[is_phrase].softmax(-1)[order.argsort()]  # eq. 9


def _max_and_mean(similarity: Tensor, mask: Tensor) -> Tensor:
    padding = ~mask[:, None]
    greatest = similarity.masked_fill(padding, torch.finfo(similarity.dtype).min).amax(-1)
    mean = similarity.masked_fill(padding, 0).sum(-1) / mask.sum(-1, keepdim=True).clamp(min=1)
    return torch.stack([greatest, mean], -1)


@dataclass
class Summary:
    """A few weighted means of each document's unit word vectors, and how each word matches them."""

    vectors: Tensor  # [documents, summary_size, word_size]
    word_matches: Tensor  # [words, summary_size]: the weighted mean cosine with every *other* word


class Summarizer(nn.Module):
    """Sums up a document of any length in `size` vectors, so soft matching takes linear time."""

    def __init__(self, word_size: int, size: int) -> None:
        super().__init__()
        self.attention = nn.Linear(word_size, size, bias=False)

    def forward(self, words: Tensor, batch: Batch) -> Summary:
        vectors, matches = [], []
        sizes = batch.document_sizes.tolist()
        lengths = torch.linalg.vector_norm(words, dim=-1, keepdim=True).clamp(min=1e-6)
        attention = self.attention(words).masked_fill(batch.word_is_fresh[:, None] == 0, torch.finfo(words.dtype).min)
        for document, length, logits in zip(*(x.split(sizes) for x in (words, lengths, attention)), strict=True):
            weights = logits.softmax(0)
            summary = (weights / length).T @ document
            vectors.append(summary)
            # A unit vector matches itself by 1, so its own weight is exactly what to take out.
            matches.append((document @ summary.T / length - weights) / (1 - weights).clamp(min=0.01))
        return Summary(torch.stack(vectors), torch.cat(matches))


class DocumentInteraction:
    """Our IM, for one batch: how a mention and its words match the rest of the whole document."""

    EXACT_WORD_FEATURES = 4
    PHRASE_FEATURES = 8

    @classmethod
    def size(cls, summary_size: int) -> int:
        return 3 * (cls.EXACT_WORD_FEATURES + summary_size) + cls.PHRASE_FEATURES

    def __init__(self, batch: Batch, summary: Summary, word_rarities: Tensor) -> None:
        self.batch = batch
        word_count = len(batch.word_types)
        self.word_counts = batch.count(batch.word_types)[batch.word_types]
        family_counts = batch.count(batch.word_families)[batch.word_families]
        first_places = -group_max(-batch.word_positions, batch.word_types, word_count)[batch.word_types]
        repeats = torch.log1p((self.word_counts - 1) * batch.word_scales)
        exact = [
            repeats,
            repeats * word_rarities,
            torch.log1p((family_counts - self.word_counts).clamp(min=0) * batch.word_scales),
            (self.word_counts > 1) / (1 + first_places / 16),  # it also stands in the title or the lead
        ]
        self.word_matches = torch.cat([torch.stack(exact, -1), 4 * summary.word_matches], -1)

        # How often the run of words at [start + 1, length] occurs, with a border of zeros for the runs around it.
        self.run_counts = self.word_counts.new_zeros(word_count + 2, batch.max_phrase_words + 2, dtype=torch.int32)
        fits = batch.mention_lengths <= batch.max_phrase_words
        counts = batch.phrase_counts[batch.mention_phrases[fits]].int()
        self.run_counts[batch.mention_starts[fits] + 1, batch.mention_lengths[fits]] = counts

        # The share of a phrase's mentions that lie inside a repeated longer phrase: high for half a name.
        longer = self._longer_counts(batch.mention_starts, batch.mention_lengths.clamp(max=batch.max_phrase_words))
        is_nested = (longer.amax(-1) > 1) * batch.word_is_fresh[batch.mention_starts]
        nested = torch.bincount(batch.mention_phrases, weights=is_nested.float())
        self.nested_shares = nested / batch.phrase_counts

    def features(self, mentions: Mentions) -> Tensor:
        count = self.batch.phrase_counts[mentions.phrases]
        scale = self.batch.word_scales[mentions.starts]
        word_counts = self.word_counts[mentions.words]
        repeated = count > 1
        longer = (self._longer_counts(mentions.starts, mentions.lengths) - 1).clamp(min=0) / count[:, None]
        phrase = [
            torch.log1p((count - 1) * scale),
            repeated.float(),
            ((count - 1) / word_counts.amin(-1)).clamp(max=1),  # its words keep to each other
            ((count - 1) / word_counts.amax(-1)).clamp(max=1),
            *longer.clamp(max=1).unbind(-1),
            self.nested_shares[mentions.phrases],
            repeated * torch.log1p(1000 * (count - 1) / self.batch.fresh_sizes[mentions.documents]) / 2,
        ]
        matches = embedding(mentions.words, self.word_matches)
        return torch.cat(
            [torch.stack(phrase, -1), mentions.mean(self.word_matches), matches.amin(1), matches.amax(1)], -1
        )

    def _longer_counts(self, starts: Tensor, lengths: Tensor) -> Tensor:
        """How often each run occurs with the word on its left, and with the word on its right."""
        return torch.stack([self.run_counts[starts, lengths + 1], self.run_counts[starts + 1, lengths + 1]], -1)


def match_representations(phrases: Tensor, mentions: Mentions, summary: Summary) -> Tensor:
    """Our RM: the cosines of each mention's vector with the summary of its whole document."""
    lengths = torch.linalg.vector_norm(phrases, dim=-1, keepdim=True).clamp(min=1e-6)
    return mentions.multiply(phrases, normalize(summary.vectors, dim=-1).mT) / lengths
