"""HybridMatch (Song, Jing and Feng, 2024) over any BERT-like encoder."""

import os
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase
from transformers import initialization as init
from transformers.utils import ModelOutput, cached_file

from .batch import Batch, group_log_softmax, group_max
from .candidates import PADDING_STEP
from .configuration_hybridmatch import DEFAULT_STYLE, HybridMatchConfig
from .losses import binary_loss, distillation_loss, hinge_loss, listwise_loss

# `save_pretrained` copies the files that this one imports, and a checkpoint needs its pipeline.
from .pipeline_keyphrase import KeyphraseExtractionPipeline  # noqa: F401
from .scorers import DocumentScorer, PaperScorer
from .span_scorer import SpanScorer

# Small passes stay in the processor's cache; an accelerator wants big ones.
CPU_TOKENS_AT_ONCE = 2048
RAGGED_TOKENS_AT_ONCE = 16384
ACCELERATOR_TOKENS_AT_ONCE = 65536
HUB_ARGUMENTS = ("cache_dir", "local_files_only", "revision", "subfolder", "token")


@dataclass
class KeyphraseOutput(ModelOutput):
    """What the model says of a batch. Phrases are numbered as in `mention_phrases`.

    Args:
        loss: The ranking loss, when there are labels.
        logits: `[phrases]`, the score of each phrase's best mention. Comparable within a document.
        scores: `[phrases]`, the estimated chance that each phrase is a keyphrase.
        scale_inputs: `[phrases, 2 + habits]`, what `config.score_scale` weighs to get that chance.
        mention_parts: `[mentions, 4]`, the terms of each mention's score: content, IM, RM and their product.
        word_vectors: `[words, width]`.
        habit_logits: `[phrases, habits]`, the logits under each habit alone, when they are asked for.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    scores: Tensor | None = None
    scale_inputs: Tensor | None = None
    mention_parts: Tensor | None = None
    word_vectors: Tensor | None = None
    habit_logits: Tensor | None = None


class HybridMatchForKeyphraseExtraction(PreTrainedModel):
    """Ranks the candidate phrases of documents. `CandidateBuilder` makes its inputs.

    It keeps its tokenizer, so that `save_pretrained` and `push_to_hub` write a whole checkpoint.
    """

    config_class = HybridMatchConfig
    base_model_prefix = "hybridmatch"
    _auto_class = "AutoModel"
    _supports_sdpa = True
    _keep_in_fp32_modules_strict: ClassVar[list[str]] = ["scorer"]

    def __init__(self, config: HybridMatchConfig) -> None:
        super().__init__(config)
        config.check()
        self.encoder = AutoModel.from_config(config.encoder_config)
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None  # its unused weights would stall distributed training
        scorer = SpanScorer if config.head == "span" else PaperScorer if config.matching == "paper" else DocumentScorer
        self.scorer = scorer(config)
        self.tokenizer: PreTrainedTokenizerBase | None = None
        self.post_init()

    @classmethod
    def from_encoder(cls, name_or_path: str, encoder_overrides: dict[str, Any] | None = None, **fields: Any) -> Self:
        """A new model on a pretrained encoder. `fields` go to `HybridMatchConfig`."""
        encoder_config = AutoConfig.from_pretrained(name_or_path, **(encoder_overrides or {}))
        encoder = AutoModel.from_pretrained(name_or_path, config=encoder_config, dtype=torch.float32)
        model = cls(HybridMatchConfig(encoder_config=encoder.config, **fields))
        pretrained = encoder.state_dict()
        model.encoder.load_state_dict({name: pretrained[name] for name in model.encoder.state_dict()})
        tokenizer = AutoTokenizer.from_pretrained(name_or_path)
        if len(tokenizer) <= len(tokenizer.all_special_ids):  # what transformers makes up when the files are missing
            raise ValueError(f"{name_or_path} has no tokenizer files.")
        model.tokenizer = tokenizer
        return model

    @classmethod
    def from_pretrained(cls, name_or_path: str | os.PathLike, *args: Any, **kwargs: Any) -> Any:
        where = {name: kwargs[name] for name in HUB_ARGUMENTS if kwargs.get(name)}
        loaded = super().from_pretrained(name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded
        if cached_file(name_or_path, "tokenizer.json", _raise_exceptions_for_missing_entries=False, **where):
            model.tokenizer = AutoTokenizer.from_pretrained(name_or_path, config=model.config, **where)
        return loaded

    def save_pretrained(self, save_directory: str | os.PathLike, *args: Any, **kwargs: Any) -> None:
        # The tokenizer goes after the model, and up in a commit of its own if `push_to_hub` is among the arguments.
        super().save_pretrained(save_directory, *args, **kwargs)
        if self.tokenizer is not None and kwargs.get("is_main_process", True):
            pushing = {name: kwargs[name] for name in ("push_to_hub", "repo_id", "token") if name in kwargs}
            self.tokenizer.save_pretrained(save_directory, **pushing)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, embeddings: nn.Module) -> None:
        self.encoder.set_input_embeddings(embeddings)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear):
            init.normal_(module.weight, std=(3 * module.in_features) ** -0.5)
            if module.bias is not None:
                init.zeros_(module.bias)
        elif isinstance(module, DocumentScorer):
            init.zeros_(module.token_rarities)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        token_words: Tensor,
        word_documents: Tensor,
        word_shapes: Tensor,
        word_is_fresh: Tensor,
        word_types: Tensor,
        word_families: Tensor,
        mention_starts: Tensor,
        mention_lengths: Tensor,
        mention_phrases: Tensor,
        labels: Tensor | None = None,
        habits: Tensor | None = None,
        style: str = DEFAULT_STYLE,
        encoder: nn.Module | None = None,
        soft_labels: Tensor | None = None,
        output_habit_logits: bool = False,
    ) -> KeyphraseOutput:
        """Score the phrases of a batch from `CandidateBuilder.collate`.

        Args:
            input_ids: `[windows, tokens]`, the windows of all documents.
            attention_mask: `[windows, tokens]`, 0 for padding, which is on the right.
            token_words: `[windows, tokens]`, each token's word, or -1.
            word_documents: `[words]`, each word's document, ascending.
            word_shapes: `[words]`, bits for case and punctuation.
            word_is_fresh: `[words]`, 0 within a word-for-word repeat of an earlier passage.
            word_types: `[words]`, equal for the same word within a document.
            word_families: `[words]`, equal for words of a document that start alike.
            mention_starts: `[mentions]`, each mention's first word, ascending.
            mention_lengths: `[mentions]`, in words.
            mention_phrases: `[mentions]`, each mention's phrase.
            labels: `[phrases]`, 1 for gold.
            habits: `[documents]`, the index in `config.habits` of each one's labeller, or -1 to train `style`.
            style: One of `config.styles`.
            encoder: A faster copy of `self.encoder` to run in its place.
            soft_labels: `[phrases, habits]`, a teacher's shares of each document, learned beside `labels`.
            output_habit_logits: Whether to return `habit_logits`. Only `matching="document"` has them.
        """
        batch = Batch(
            input_ids, token_words, word_documents, word_shapes, word_is_fresh, word_types, word_families,
            mention_starts, mention_lengths, mention_phrases, self.config.max_phrase_words,
        )  # fmt: skip
        words = self._embed_words(encoder or self.encoder, batch, attention_mask)
        # Half precision is too coarse for counts, and for telling close scores apart.
        with torch.autocast(words.device.type, enabled=False):
            by_habit = {"by_habit": True} if output_habit_logits or soft_labels is not None else {}
            scored = self.scorer(words, batch, style, habits, **by_habit)
            parts, documents, size = scored.parts.float(), batch.phrase_documents, len(batch.document_sizes)
            logits = group_max(parts.sum(-1), mention_phrases, len(documents))
            log_shares = group_log_softmax(logits, documents, size)
            log_rivals = documents.bincount()[documents].log()
            scale_inputs = torch.cat([log_shares[:, None], log_rivals[:, None], scored.habit_weights[documents]], -1)
            scores = torch.sigmoid(scale_inputs @ logits.new_tensor(self.config.score_scale))
            habit_logits = group_max(scored.by_habit, mention_phrases, len(documents)) if by_habit else None

            if labels is None:
                return KeyphraseOutput(None, logits, scores, scale_inputs, parts, words, habit_logits)

            gold = labels.bool()
            if isinstance(self.scorer, SpanScorer):
                loss = self.scorer.loss(words, batch, gold[mention_phrases])
            elif self.config.loss == "binary":
                loss = binary_loss(parts.sum(-1), gold[mention_phrases], documents[mention_phrases], size)
            elif self.config.loss == "hinge":
                loss = hinge_loss(logits, gold, documents, size, self.config.margin)
            else:
                loss = listwise_loss(log_shares, gold, documents, size)
            if soft_labels is not None and habit_logits is not None:
                loss = loss + distillation_loss(habit_logits, soft_labels, documents, size)
        return KeyphraseOutput(loss + scored.habit_loss, logits, scores, scale_inputs, parts, words, habit_logits)

    def _embed_words(self, encoder: nn.Module, batch: Batch, attention_mask: Tensor) -> Tensor:
        """Each word's vector: the mean of its tokens' last hidden states."""
        dtype = next(self.scorer.parameters()).dtype
        words = attention_mask.new_zeros(len(batch.word_documents), self.scorer.word_size, dtype=dtype)
        for rows, width in plan_passes(encoder, attention_mask):
            states = encoder(input_ids=batch.input_ids[rows, :width], attention_mask=attention_mask[rows, :width])[0]
            owners = batch.token_words[rows, : states.shape[1]].flatten()
            in_word = (owners >= 0).nonzero()[:, 0]
            present, sizes = owners[in_word].unique_consecutive(return_counts=True)  # no word spans two windows
            means = embedding_bag(in_word, states.flatten(0, 1).to(dtype), sizes.cumsum(0) - sizes, mode="mean")
            words.index_copy_(0, present, self.scorer.narrow(means).to(dtype))
        return words


def plan_passes(encoder: nn.Module, attention_mask: Tensor) -> list[tuple[Tensor, int]]:
    """Group windows into passes of the encoder: the rows of each, and its width."""
    width, ragged = attention_mask.shape[1], getattr(encoder, "drops_padding", False)
    rows = torch.arange(len(attention_mask), device=attention_mask.device)
    if ragged or attention_mask.device.type != "cpu":
        tokens_at_once = RAGGED_TOKENS_AT_ONCE if ragged else ACCELERATOR_TOKENS_AT_ONCE
        return [(part, width) for part in rows.split(max(tokens_at_once // width, 1))]
    widths = (-(-attention_mask.sum(1) // PADDING_STEP) * PADDING_STEP).clamp(max=width)
    return [
        (part, width)
        for width in widths.unique().tolist()
        for part in rows[widths == width].split(max(CPU_TOKENS_AT_ONCE // width, 1))
    ]
