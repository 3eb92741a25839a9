"""A batch as the scorers see it: the words, mentions and phrases of several documents, packed end to end."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

# Mentions are scored this many at a time, which bounds the memory that a long document needs.
MENTIONS_AT_ONCE = 8192
# The longest documents that training sees. Longer ones have their counts and positions scaled down to this.
REFERENCE_WORDS = 8000


@dataclass
class Mentions:
    """Some of a batch's mentions."""

    starts: Tensor
    lengths: Tensor
    phrases: Tensor
    documents: Tensor
    words: Tensor  # [mentions, max_phrase_words]; a short mention repeats its last word
    mask: Tensor  # false at those repeats

    def mean(self, word_values: Tensor) -> Tensor:
        """Average `[words, n]` values over each mention."""
        shares = (self.mask / self.lengths[:, None]).to(word_values.dtype)
        return embedding_bag(self.words, word_values, per_sample_weights=shares, mode="sum")

    def multiply(self, vectors: Tensor, matrices: Tensor) -> Tensor:
        """Each mention's vector times its own document's matrix."""
        documents, sizes = self.documents.unique_consecutive(return_counts=True)
        pairs = zip(vectors.split(sizes.tolist()), matrices[documents], strict=True)
        return torch.cat([part @ matrix for part, matrix in pairs])


@dataclass
class Batch:
    """The index tensors of `CandidateBuilder.collate`, and what follows from them."""

    input_ids: Tensor
    token_words: Tensor
    word_documents: Tensor
    word_shapes: Tensor
    word_is_fresh: Tensor
    word_types: Tensor
    word_families: Tensor
    mention_starts: Tensor
    mention_lengths: Tensor
    mention_phrases: Tensor
    max_phrase_words: int

    def mentions(self) -> Iterator[Mentions]:
        steps = torch.arange(self.max_phrase_words, device=self.mention_starts.device)
        columns = (self.mention_starts, self.mention_lengths, self.mention_phrases)
        for starts, lengths, phrases in zip(*(column.split(MENTIONS_AT_ONCE) for column in columns), strict=True):
            # A user's own candidate can outgrow the convolutions. Its last words, where its head is, stand for it.
            seen = lengths.clamp(max=self.max_phrase_words)
            starts = starts + lengths - seen
            words = starts[:, None] + torch.minimum(steps, seen[:, None] - 1)
            yield Mentions(starts, seen, phrases, self.word_documents[starts], words, steps < seen[:, None])

    def per_word(self, token_values: Tensor) -> Tensor:
        """The greatest of `[windows, tokens]` values within each word."""
        in_word = self.token_words >= 0
        return group_max(token_values[in_word], self.token_words[in_word], len(self.word_documents))

    @cached_property
    def document_sizes(self) -> Tensor:
        return torch.bincount(self.word_documents)

    def count(self, groups: Tensor, words: Tensor | slice = slice(None)) -> Tensor:
        """The size of each group, at least 1. A member doesn't count if its word only echoes an earlier passage."""
        return groups.new_zeros(int(groups.max()) + 1).index_add_(0, groups, self.word_is_fresh[words]).clamp(min=1)

    @cached_property
    def fresh_sizes(self) -> Tensor:
        return self.count(self.word_documents)

    @cached_property
    def word_scales(self) -> Tensor:
        """For each word, the factor that brings its document down to `REFERENCE_WORDS`."""
        return (REFERENCE_WORDS / self.fresh_sizes).clamp(max=1)[self.word_documents]

    @cached_property
    def word_positions(self) -> Tensor:
        """How many fresh words of its own document stand before each word."""
        before = self.word_is_fresh.cumsum(0) - self.word_is_fresh
        return before - before[self.document_sizes.cumsum(0) - self.document_sizes][self.word_documents]

    @cached_property
    def phrase_counts(self) -> Tensor:
        return self.count(self.mention_phrases, self.mention_starts)

    @cached_property
    def phrase_starts(self) -> Tensor:
        """The word at which each phrase first occurs."""
        return -group_max(-self.mention_starts, self.mention_phrases, len(self.phrase_counts))

    @cached_property
    def phrase_documents(self) -> Tensor:
        return self.word_documents[self.phrase_starts]


def group_max(values: Tensor, groups: Tensor, size: int) -> Tensor:
    """The greatest of each group of rows."""
    owners = groups.view(-1, *[1] * (values.ndim - 1)).expand_as(values)
    return values.new_zeros(size, *values.shape[1:]).scatter_reduce(0, owners, values, "amax", include_self=False)


def group_log_softmax(values: Tensor, groups: Tensor, size: int) -> Tensor:
    shifted = values - group_max(values.detach(), groups, size)[groups]
    return shifted - values.new_zeros(size, *values.shape[1:]).index_add(0, groups, shifted.exp())[groups].log()


def pad_groups(values: Tensor, groups: Tensor, size: int) -> tuple[Tensor, Tensor]:
    """Lay values out with a row for each of the ascending `groups`. Indexing the rows with the mask undoes it."""
    sizes = torch.bincount(groups, minlength=size)
    mask = torch.arange(int(sizes.max()), device=groups.device) < sizes[:, None]
    return values.new_zeros(*mask.shape, *values.shape[1:]).index_put((mask,), values), mask
