"""What all heads share: their interface, and the convolutions that turn a mention's words into a vector."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from .configuration_hybridmatch import HybridMatchConfig
from .text_features import Features

# Mentions are scored this many at a time, which bounds the memory that a long document needs.
MENTIONS_AT_ONCE = 8192


@dataclass
class HeadInput:
    words: Tensor  # [words, word_size]
    word_rarities: Tensor
    token_words: Tensor
    features: Features[Tensor]
    style_weights: Tensor  # [habits]
    habits: Tensor | None = None  # [documents]: the one that each trains, or -1
    gold_mentions: Tensor | None = None
    by_habit: bool = False

    def chunks(self) -> Iterator[Features[Tensor]]:
        """The features, with a part of the mentions at a time."""
        of_mentions = {name: value for name, value in vars(self.features).items() if name.startswith("mention_")}
        for start in range(0, len(self.features.mention_starts), MENTIONS_AT_ONCE):
            yield replace(self.features, **{n: v[start : start + MENTIONS_AT_ONCE] for n, v in of_mentions.items()})


@dataclass
class HeadOutput:
    mention_parts: Tensor  # [mentions, 4]: content, IM, RM and their product, which add up to its logit
    habit_weights: Tensor  # [documents, habits]
    own_loss: Tensor | float = 0.0
    habit_logits: Tensor | None = None  # [mentions, habits], if `by_habit`


class Head(nn.Module):
    """Word vectors in, a score for each mention out: `forward` takes a `HeadInput` and returns a `HeadOutput`."""

    learns_by_ranking = True  # whether the config's loss is added to its own

    def __init__(self, config: HybridMatchConfig) -> None:
        super().__init__()
        self.config = config
        self.word_size = config.encoder_config.hidden_size

    def embed_words(self, means: Tensor, token_ids: Tensor, owners: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """Each word's vector and rarity, from the mean of its tokens' states. `owners` are the tokens' words."""
        return means, means.new_zeros(len(means))


class PhraseConvolutions(nn.Module):
    """One convolution for each phrase length, as a matrix product at just the places where a candidate starts."""

    def __init__(self, word_size: int, config: HybridMatchConfig) -> None:
        super().__init__()
        lengths = range(1, config.max_phrase_words + 1)
        self.kernels = nn.ModuleList(nn.Linear(length * word_size, config.phrase_size) for length in lengths)

    def forward(self, words: Tensor, starts: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """Each mention's convolution, and the sum of its words. The mentions come shortest first."""
        convolved, sums = [], []
        for length, kernel in enumerate(self.kernels, 1):
            places = starts.index_select(0, (lengths == length).nonzero()[:, 0])
            spans = nn.functional.embedding(places[:, None] + torch.arange(length, device=starts.device), words)
            convolved.append(kernel(spans.flatten(1)))
            sums.append(spans.sum(1))
        return torch.cat(convolved), torch.cat(sums)


def mention_words(values: Tensor, starts: Tensor, lengths: Tensor, max_words: int) -> tuple[Tensor, Tensor]:
    """`[max_words, mentions, n]`: the values of each mention's words, the last one repeated. And each one's mean."""
    steps = torch.arange(max_words, device=starts.device)[:, None]
    gathered = nn.functional.embedding(starts + torch.minimum(steps, lengths - 1), values)
    sizes = lengths[:, None].to(values.dtype)
    return gathered, (gathered.sum(0) - (max_words - sizes) * gathered[max_words - 1]) / sizes
