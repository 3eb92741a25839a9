"""Word vectors in, a score for each mention out: the paper's scorer and the one that we ship."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, gelu, one_hot

from .batch import REFERENCE_WORDS, Batch, Mentions
from .configuration_hybridmatch import HybridMatchConfig
from .matching import DocumentInteraction, Summarizer, WindowMatching, match_representations
from .words import SHAPE_BITS

# The terms of a mention's score, which is their sum.
PARTS = ("content", "im", "rm", "im_x_rm")


@dataclass
class Scores:
    parts: Tensor  # [mentions, len(PARTS)]
    habit_weights: Tensor  # [documents, habits]
    habit_loss: Tensor | float = 0.0
    by_habit: Tensor | None = None  # [mentions, habits]


class PhraseConvolutions(nn.Module):
    """One convolution for each phrase length, as a matrix product at just the places where a candidate starts."""

    def __init__(self, word_size: int, config: HybridMatchConfig) -> None:
        super().__init__()
        lengths = range(1, config.max_phrase_words + 1)
        self.kernels = nn.ModuleList(nn.Linear(length * word_size, config.phrase_size) for length in lengths)

    def forward(self, words: Tensor, mentions: Mentions) -> Tensor:
        order = mentions.lengths.argsort(stable=True)
        counts = torch.bincount(mentions.lengths, minlength=len(self.kernels) + 1)[1:].tolist()
        # One gather for all lengths, because each costs a pass over `words` on the way back.
        spans = words.index_select(0, mentions.words[order][mentions.mask[order]])
        spans_by_length = spans.split([count * length for length, count in enumerate(counts, 1)])
        outputs = [
            kernel(span.view(-1, kernel.in_features))
            for kernel, span in zip(self.kernels, spans_by_length, strict=True)
        ]
        return torch.cat(outputs).index_select(0, order.argsort())


class PaperScorer(nn.Module):
    """Equations 2 to 11."""

    def __init__(self, config: HybridMatchConfig) -> None:
        super().__init__()
        self.config = config
        self.word_size = config.encoder_config.hidden_size
        self.narrow = nn.Identity()
        self.convolutions = PhraseConvolutions(self.word_size, config)
        self.projection = nn.Linear(config.phrase_size, self.word_size, bias=False)
        self.hidden = nn.Linear(self.word_size, config.phrase_size)
        self.output = nn.Linear(config.phrase_size, 1)

    def forward(self, words: Tensor, batch: Batch, style: str, habits: Tensor | None) -> Scores:
        config = self.config
        matching = WindowMatching(words, batch, config.use_im, config.use_rm)
        matching_part = PARTS.index("im_x_rm" if config.use_im == config.use_rm else "im" if config.use_im else "rm")
        chunks = []
        for mentions in batch.mentions():
            phrases = self.projection(self.convolutions(words, mentions).relu())  # eq. 2
            parts = words.new_zeros(len(phrases), len(PARTS))
            parts[:, 0] = config.content_weight * self.output(self.hidden(phrases).relu())[:, 0]  # eq. 11
            parts[:, matching_part] = config.matching_weight * matching.relevance(phrases, mentions)
            chunks.append(parts)
        return Scores(torch.cat(chunks), words.new_ones(len(batch.document_sizes), 1))


class DocumentScorer(nn.Module):
    """Scores a mention by its content, and by IM, RM and their product against the whole document.

    Each kind of matching yields a short vector of evidence. The mention's content and the labeller's habit decide what
    each piece of evidence is worth, so that repetition can count for a term and not for "the results".
    """

    EVIDENCE_SIZE = 12
    PRIOR_FEATURES = 9
    HABIT_LOSS_WEIGHT = 0.1
    token_rarities: Tensor

    def __init__(self, config: HybridMatchConfig) -> None:
        super().__init__()
        self.config = config
        self.word_size = config.word_size
        self.narrow = nn.Linear(config.encoder_config.hidden_size, config.word_size)
        # Case and punctuation, which an uncased or shallow encoder loses, and the word's rarity and place.
        self.word_features = nn.Linear(SHAPE_BITS + 2, config.word_size, bias=False)
        self.register_buffer("token_rarities", torch.zeros(config.encoder_config.vocab_size))
        self.convolutions = PhraseConvolutions(config.word_size, config)
        self.hidden = nn.Linear(config.phrase_size + self.PRIOR_FEATURES, config.phrase_size)
        if config.use_im or config.use_rm:
            self.summarizer = Summarizer(config.word_size, config.summary_size)
        if config.use_im:
            self.im_evidence = nn.Linear(DocumentInteraction.size(config.summary_size), self.EVIDENCE_SIZE)
        if config.use_rm:
            self.rm_projection = nn.Linear(config.phrase_size, config.word_size, bias=False)
            self.rm_evidence = nn.Linear(config.summary_size, self.EVIDENCE_SIZE)
        # One unit that all habits share, and what each habit adds to it.
        self.units = nn.Linear(config.phrase_size, (1 + len(config.habits)) * (1 + 3 * self.EVIDENCE_SIZE))
        self.habit_vote = nn.Linear(config.word_size, len(config.habits))

    def forward(self, words: Tensor, batch: Batch, style: str, habits: Tensor | None, by_habit: bool = False) -> Scores:
        config = self.config
        rarities = batch.per_word(self.token_rarities[batch.input_ids])
        places = torch.log1p(batch.word_positions * batch.word_scales) / 4 - 1
        shapes = batch.word_shapes[:, None].short() >> torch.arange(SHAPE_BITS, device=words.device).short() & 1
        features = torch.cat([shapes, rarities[:, None], places[:, None]], -1).to(words.dtype)
        words = words.addmm_(features, self.word_features.weight.T)

        habit_weights, habit_loss = self._weigh_habits(words, batch, style, habits)
        unit_weights, unit_biases = self._mix_units(habit_weights)
        if config.use_im or config.use_rm:
            summary = self.summarizer(words, batch)
        if config.use_im:
            interaction = DocumentInteraction(batch, summary, rarities)

        chunks, habit_chunks = [], []
        for mentions in batch.mentions():
            phrases = gelu(self.convolutions(words, mentions))
            priors = _priors(mentions, batch, rarities, places).to(words.dtype)
            hidden = gelu(self.hidden(torch.cat([phrases, priors], -1)))
            mixed = mentions.multiply(hidden, unit_weights) + unit_biases[mentions.documents]

            im = rm = hidden.new_zeros(len(hidden), self.EVIDENCE_SIZE)
            if config.use_im:
                im = gelu(self.im_evidence(interaction.features(mentions).to(words.dtype)))
            if config.use_rm:
                meaning = mentions.mean(words) * mentions.lengths[:, None] + self.rm_projection(phrases)
                rm = gelu(self.rm_evidence(4 * match_representations(meaning, mentions, summary) - 2))
            evidence = torch.stack([im, rm, im * rm], 1)
            chunks.append(_weigh_evidence(mixed, evidence))
            if by_habit:
                units = self.units(hidden).unflatten(-1, (1 + len(config.habits), -1))
                habit_chunks.append(_weigh_evidence(units[:, :1] + units[:, 1:], evidence[:, None]).sum(-1))
        return Scores(torch.cat(chunks), habit_weights, habit_loss, torch.cat(habit_chunks) if by_habit else None)

    def _mix_units(self, habit_weights: Tensor) -> tuple[Tensor, Tensor]:
        """The weights and biases of one output layer for each document."""
        mix = torch.cat([torch.ones_like(habit_weights[:, :1]), habit_weights], -1)
        weights = mix @ self.units.weight.view(mix.shape[1], -1)
        return weights.view(len(mix), -1, self.units.in_features).mT, mix @ self.units.bias.view(mix.shape[1], -1)

    def _weigh_habits(
        self, words: Tensor, batch: Batch, style: str, habits: Tensor | None
    ) -> tuple[Tensor, Tensor | float]:
        """The style's mix of habits, tilted by each document. A document with a known habit trains that one alone."""
        votes = self.habit_vote(torch.stack([part.mean(0) for part in words.split(batch.document_sizes.tolist())]))
        preferences = votes.new_tensor(self.config.style_weights(style))
        weights = (preferences.log() + votes / self.config.habit_temperature).softmax(-1)
        if habits is None:
            return weights, 0.0
        known = one_hot(habits.clamp(min=0), len(self.config.habits)).to(weights.dtype)
        loss = cross_entropy(votes, habits, ignore_index=-1, reduction="sum") / len(habits)
        return torch.where(habits[:, None] < 0, weights, known), self.HABIT_LOSS_WEIGHT * loss


def _weigh_evidence(outputs: Tensor, evidence: Tensor) -> Tensor:
    """The parts of a score. A unit's first output is the content's, and the rest say what the evidence is worth."""
    worth = outputs[..., 1:].unflatten(-1, evidence.shape[-2:])
    return torch.cat([outputs[..., :1], (worth * evidence).sum(-1)], -1)


def _priors(mentions: Mentions, batch: Batch, rarities: Tensor, places: Tensor) -> Tensor:
    """What is known of a mention without any matching: where it stands, and how rare its words are in general."""
    size = batch.fresh_sizes[mentions.documents]
    first = batch.phrase_starts[mentions.phrases]
    word_rarities = rarities[mentions.words]
    priors = [
        places[first],
        batch.word_positions[first] / size,
        places[mentions.starts],
        size.clamp(max=REFERENCE_WORDS).log() / 2 - 3,
        mentions.lengths / 2 - 1,
        mentions.mean(rarities[:, None])[:, 0],
        word_rarities.amin(-1),
        word_rarities.amax(-1),
        word_rarities[:, -1],
    ]
    return torch.stack(priors, -1)
