"""The head that we ship: content, and interaction- and representation-focused matching against the whole document.

`embed_words`, `summarise` and `score` are exported to ONNX by tracing, so they neither loop over documents nor turn a
tensor into a Python number.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding, gelu, normalize, one_hot

from .configuration_hybridmatch import HybridMatchConfig
from .model_head import Head, HeadInput, HeadOutput, PhraseConvolutions, mention_words
from .text_features import BITS, MARKS, MENTION_PRIORS, PHRASE_MATCHES, WORD_FEATURES, WORD_MATCHES, Features

RARITY_PRIORS = 4
HABIT_LOSS_WEIGHT = 0.1


class Summary(NamedTuple):
    """What is known of the documents as wholes."""

    vectors: Tensor  # [documents * summary_size, word_size], of unit length
    word_evidence: Tensor  # [words, n]: how a word matches the rest of its document, and last its rarity
    habit_weights: Tensor  # [documents, habits]


class Summarizer(nn.Module):
    """Sums up a document in `size` weighted means of its unit word vectors, so that matching takes linear time."""

    def __init__(self, word_size: int, size: int) -> None:
        super().__init__()
        self.attention = nn.Linear(word_size, size, bias=False)

    def forward(self, words: Tensor, features: Features[Tensor]) -> tuple[Tensor, Tensor]:
        """The vectors, and each word's weighted mean cosine with every *other* word of its document."""
        lengths = torch.linalg.vector_norm(words, dim=-1).clamp(min=1e-6)
        counts = (features.documents[:, None] == features.word_documents) & features.word_is_fresh
        left_out = (counts.to(words.dtype) - 1) * 1e9
        weights = (self.attention(words).transpose(0, 1) + left_out[:, None]).softmax(-1)  # [documents, size, words]
        vectors = (weights / lengths).flatten(0, 1) @ words
        size = self.attention.out_features
        own = weights.gather(0, features.word_documents.expand(1, size, -1))[0].transpose(0, 1)
        matches = _match_own(words, vectors, features.word_documents, size) / lengths[:, None]
        # A unit vector matches itself by 1, so its own weight is exactly what to take out.
        return vectors, (matches - own) / (1 - own).clamp(min=0.01)


class MatchingHead(Head):
    """Scores a mention by its content, and by IM, RM and their product.

    Each kind of matching yields a short vector of evidence. The mention's content and the labeller's habit decide what
    each piece of evidence is worth, so that repetition can count for a term and not for "the results".
    """

    token_rarities: Tensor

    def __init__(self, config: HybridMatchConfig) -> None:
        super().__init__(config)
        self.word_size = config.word_size
        self.narrow = nn.Linear(config.encoder_config.hidden_size, config.word_size)
        self.word_features = nn.Linear(WORD_FEATURES + 1, config.word_size, bias=False)
        self.register_buffer("token_rarities", torch.zeros(config.encoder_config.vocab_size))
        self.convolutions = PhraseConvolutions(config.word_size, config)
        self.hidden = nn.Linear(config.phrase_size + MENTION_PRIORS + RARITY_PRIORS, config.phrase_size)
        if config.use_marks:
            self.marks = nn.Linear(MARKS, config.phrase_size, bias=False)
        if config.use_im or config.use_rm:
            self.summarizer = Summarizer(config.word_size, config.summary_size)
        if config.use_im:
            self.im_evidence = nn.Linear(
                PHRASE_MATCHES + 3 * (WORD_MATCHES + 1 + config.summary_size), config.evidence_size
            )
        if config.use_rm:
            self.rm_projection = nn.Linear(config.phrase_size, config.word_size, bias=False)
            self.rm_evidence = nn.Linear(config.summary_size, config.evidence_size)
        # One unit that all habits share, and what each habit adds to it.
        self.units = nn.Linear(config.phrase_size, (1 + len(config.habits)) * (1 + 3 * config.evidence_size))
        self.habit_vote = nn.Linear(config.word_size, len(config.habits))

    def embed_words(self, means: Tensor, token_ids: Tensor, owners: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        rarities = torch.full_like(means[:, 0], -1).scatter_reduce(0, owners, self.token_rarities[token_ids], "amax")
        features = torch.cat([features[:, :-1], rarities[:, None], features[:, -1:]], -1)
        return self.narrow(means) + self.word_features(features), rarities

    def forward(self, given: HeadInput) -> HeadOutput:
        summary = self.summarise(given.words, given.word_rarities, given.features, given.style_weights)
        habit_weights, loss = summary.habit_weights, given.words.new_zeros(())
        if given.habits is not None:  # a document with a known habit trains that one alone, and the vote for it
            votes = self._vote(given.words, given.features)
            loss = HABIT_LOSS_WEIGHT * cross_entropy(votes, given.habits, ignore_index=-1, reduction="sum") / len(votes)
            known = one_hot(given.habits.clamp(min=0), len(self.config.habits)).to(votes.dtype)
            habit_weights = torch.where(given.habits[:, None] < 0, habit_weights, known)
        summary = summary._replace(habit_weights=habit_weights)

        parts, by_habit = [], []
        for chunk in given.chunks():
            mention_parts, units, evidence = self.score(given.words, summary, chunk)
            parts.append(mention_parts)
            if given.by_habit:
                each = (units * evidence[:, None]).sum(-1)
                by_habit.append(each[:, :1] + each[:, 1:])
        return HeadOutput(torch.cat(parts), habit_weights, loss, torch.cat(by_habit) if by_habit else None)

    def summarise(self, words: Tensor, rarities: Tensor, features: Features[Tensor], style_weights: Tensor) -> Summary:
        """The documents tilt the style's mix of habits, each toward the habit that suits it."""
        habit_weights = (style_weights.log() + self._vote(words, features) / self.config.habit_temperature).softmax(-1)
        rarities = rarities[:, None]
        if not (self.config.use_im or self.config.use_rm):
            return Summary(words[:1], rarities, habit_weights)
        vectors, soft_matches = self.summarizer(words, features)
        repeats, others = features.word_matches[:, :1], features.word_matches[:, 1:]
        evidence = torch.cat([repeats, repeats * rarities, others, 4 * soft_matches, rarities], -1)
        return Summary(normalize(vectors, dim=-1), evidence, habit_weights)

    def score(self, words: Tensor, summary: Summary, features: Features[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """The parts of each mention's logit. Also what each unit says that the evidence is worth, and that evidence."""
        config, starts, lengths = self.config, features.mention_starts, features.mention_lengths
        documents = features.word_documents.index_select(0, starts)
        convolved, word_sums = self.convolutions(words, starts, lengths)
        phrases = gelu(convolved)
        of_words, mean = mention_words(summary.word_evidence, starts, lengths, config.max_phrase_words)
        least, most, last = of_words.amin(0), of_words.amax(0), of_words[config.max_phrase_words - 1]
        rarities = [values[:, -1:] for values in (mean, least, most, last)]
        hidden = self.hidden(torch.cat([phrases, features.mention_priors, *rarities], -1))
        if config.use_marks:
            hidden = hidden + self.marks(embedding(features.mention_marks, hidden.new_tensor(BITS)))

        im = rm = torch.zeros_like(hidden[:, :1]).expand(-1, config.evidence_size)
        if config.use_im:
            matches = [features.mention_matches, mean[:, :-1], least[:, :-1], most[:, :-1]]
            im = gelu(self.im_evidence(torch.cat(matches, -1)))
        if config.use_rm:
            meaning = word_sums + self.rm_projection(phrases)
            norms = torch.linalg.vector_norm(meaning, dim=-1, keepdim=True).clamp(min=1e-6)
            cosines = _match_own(meaning, summary.vectors, documents, config.summary_size) / norms
            rm = gelu(self.rm_evidence(4 * cosines - 2))

        # A unit's first output is the content's, and the rest say what the evidence is worth.
        evidence = torch.cat([torch.ones_like(hidden[:, :1]), im, rm, im * rm], -1)
        units = self.units(gelu(hidden)).reshape(-1, 1 + len(config.habits), 1 + 3 * config.evidence_size)
        mix = torch.cat([torch.ones_like(summary.habit_weights[:, :1]), summary.habit_weights], -1)
        terms = (embedding(documents, mix)[:, None] @ units).flatten(1) * evidence
        adds_up_parts = np.eye(4, dtype=np.float32).repeat([1, *[config.evidence_size] * 3], 0)
        return terms @ terms.new_tensor(adds_up_parts), units, evidence

    def _vote(self, words: Tensor, features: Features[Tensor]) -> Tensor:
        members = (features.documents[:, None] == features.word_documents).to(words.dtype)
        return self.habit_vote(members @ words / members.sum(-1, keepdim=True).clamp(min=1))


def _match_own(vectors: Tensor, summaries: Tensor, documents: Tensor, size: int) -> Tensor:
    """Each vector's products with the `size` vectors that sum up its own document."""
    columns = documents[:, None] * size + torch.arange(size, device=documents.device)
    return (vectors @ summaries.transpose(0, 1)).gather(1, columns)
