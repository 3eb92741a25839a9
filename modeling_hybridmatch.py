"""HybridMatch (Song, Jing and Feng, 2024) over any BERT-like encoder."""

import os
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase
from transformers import initialization as init
from transformers.utils import ModelOutput, cached_file

from .configuration_hybridmatch import ConvolutionsConfig, HybridMatchConfig
from .model_encoders import CompressedEmbedding, ConvolutionsEncoder
from .model_head import Head, HeadInput
from .model_losses import binary_loss, count_loss, distillation_loss, group_max, hinge_loss, listwise_loss
from .model_matching import MatchingHead
from .model_paper import PaperHead
from .model_span import SpanHead

# `save_pretrained` copies the files that this one imports, and a checkpoint needs its pipeline.
from .pipeline_keyphrase import KeyphraseExtractionPipeline  # noqa: F401
from .text_candidates import Batch
from .text_features import Features, compute_features
from .text_options import DEFAULT_STYLE, style_weights

# Windows are padded to a multiple of this, so the encoder sees few shapes and a window always has the same one.
PADDING_STEP = 16
# Small passes stay in the processor's cache; an accelerator wants big ones.
CPU_TOKENS_AT_ONCE = 2048
ACCELERATOR_TOKENS_AT_ONCE = 65536
HUB_ARGUMENTS = ("cache_dir", "local_files_only", "revision", "subfolder", "token")


@dataclass
class KeyphraseOutput(ModelOutput):
    """What the model says of a batch. Phrases are numbered as in `mention_phrases`.

    Args:
        loss: The ranking loss, when there are labels.
        logits: `[phrases]`, the score of each phrase's best mention. Comparable within a document.
        mention_parts: `[mentions, 4]`, the terms of each mention's score: content, IM, RM and their product.
        habit_weights: `[documents, habits]`, the mix of habits that each document was scored by.
        word_vectors: `[words, width]`.
        habit_logits: `[phrases, habits]`, the logits under each habit alone, when they are asked for.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    mention_parts: Tensor | None = None
    habit_weights: Tensor | None = None
    word_vectors: Tensor | None = None
    habit_logits: Tensor | None = None


class HybridMatchForKeyphraseExtraction(PreTrainedModel):
    """Ranks the candidate phrases of documents. `inputs_for` makes its inputs from a `CandidateBuilder`'s batch.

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
        encoder_config = config.encoder_config
        is_ours = encoder_config.model_type == ConvolutionsConfig.model_type
        self.encoder = ConvolutionsEncoder(encoder_config) if is_ours else AutoModel.from_config(encoder_config)
        if config.compressed_embeddings:
            self.set_input_embeddings(CompressedEmbedding(encoder_config.vocab_size, encoder_config.hidden_size))
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None  # its unused weights would stall distributed training
        head = SpanHead if config.head == "span" else PaperHead if config.matching == "paper" else MatchingHead
        self.scorer: Head = head(config)
        self.tokenizer: PreTrainedTokenizerBase | None = None
        self.post_init()

    @classmethod
    def from_encoder(cls, name_or_path: str, encoder_overrides: dict[str, Any] | None = None, **fields: Any) -> Self:
        """A new model on a pretrained encoder. `fields` go to `HybridMatchConfig`."""
        encoder_config = AutoConfig.from_pretrained(name_or_path, **(encoder_overrides or {}))
        encoder = AutoModel.from_pretrained(name_or_path, config=encoder_config, dtype=torch.float32)
        model = cls(HybridMatchConfig(encoder_config=encoder.config, **fields))
        if model.config.compressed_embeddings:
            encoder.set_input_embeddings(CompressedEmbedding.of(encoder.get_input_embeddings().weight))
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
        # Naming it here makes transformers copy the file into the checkpoint, for Inference Endpoints.
        from .handler import EndpointHandler  # noqa: F401

        super().save_pretrained(save_directory, *args, **kwargs)
        if self.tokenizer is not None and kwargs.get("is_main_process", True):
            self.tokenizer.save_pretrained(save_directory)

    def _upload_modified_files(self, working_dir: str | os.PathLike, *args: Any, **kwargs: Any) -> Any:
        # `save_pretrained(push_to_hub=True)` uploads before it returns, and the tokenizer belongs in that one commit.
        if self.tokenizer is not None:
            self.tokenizer.save_pretrained(working_dir)
        return super()._upload_modified_files(working_dir, *args, **kwargs)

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
        elif isinstance(module, MatchingHead):
            init.zeros_(module.token_rarities)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        token_words: Tensor,
        mention_phrases: Tensor,
        phrase_documents: Tensor,
        labels: Tensor | None = None,
        habits: Tensor | None = None,
        soft_labels: Tensor | None = None,
        keyphrase_counts: Tensor | None = None,
        style: str = DEFAULT_STYLE,
        encoder: nn.Module | None = None,
        output_habit_logits: bool = False,
        **features: Tensor,
    ) -> KeyphraseOutput:
        """Score the phrases of a batch.

        Args:
            input_ids: `[windows, tokens]`, the windows of all documents.
            attention_mask: `[windows, tokens]`, 0 for padding, which is on the right.
            token_words: `[windows, tokens]`, each token's word, or -1.
            mention_phrases: `[mentions]`, each mention's phrase.
            phrase_documents: `[phrases]`, each phrase's document, ascending.
            labels: `[phrases]`, 1 for gold.
            habits: `[documents]`, the index in `config.habits` of each one's labeller, or -1 to train `style`.
            soft_labels: `[phrases, habits]`, a teacher's shares of each document, learned beside `labels`.
            keyphrase_counts: `[documents]`, how many each has, or -1 if unknown. See `config.counts_keyphrases`.
            style: One of `config.styles`.
            encoder: A faster copy of `self.encoder` to run in its place.
            output_habit_logits: Whether to return `habit_logits`. Only `matching="document"` has them.
            features: The fields of `Features`.
        """
        config, dtype = self.config, next(self.scorer.parameters()).dtype
        given = Features(**{name: x.to(dtype) if x.is_floating_point() else x for name, x in features.items()})
        words, rarities = self._embed_words(encoder or self.encoder, input_ids, attention_mask, token_words, given)
        gold = None if labels is None else labels.bool()
        gold_mentions = None if gold is None else gold[mention_phrases]
        mix, by_habit = (
            words.new_tensor(style_weights(config.styles, style)),
            output_habit_logits or soft_labels is not None,
        )
        # Half precision is too coarse for counts, and for telling close scores apart.
        with torch.autocast(words.device.type, enabled=False):
            scored = self.scorer(HeadInput(words, rarities, token_words, given, mix, habits, gold_mentions, by_habit))
            parts, documents, size = scored.mention_parts.float(), phrase_documents, len(given.documents)
            logits = group_max(parts.sum(-1), mention_phrases, len(documents))
            habit_logits = group_max(scored.habit_logits, mention_phrases, len(documents)) if by_habit else None

            loss = None
            if gold is not None:
                loss = scored.own_loss + self._ranking_loss(
                    parts.sum(-1), logits, gold, mention_phrases, documents, size
                )
                if soft_labels is not None and habit_logits is not None:
                    loss = loss + distillation_loss(habit_logits, soft_labels, documents, size)
                if keyphrase_counts is not None and config.counts_keyphrases:
                    loss = loss + count_loss(logits, keyphrase_counts, documents, size)
        return KeyphraseOutput(loss, logits, parts, scored.habit_weights, words, habit_logits)

    def pool_words(self, states: Tensor, token_ids: Tensor, owners: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """The head's vector and rarity for each row of `features`. `owners` are the tokens' rows, or negative."""
        in_word = (owners >= 0).nonzero()[:, 0]
        states, token_ids, owners = (values.index_select(0, in_word) for values in (states, token_ids, owners))
        sums = features.new_zeros(features.shape[0], states.shape[1]).index_add(0, owners, states.to(features.dtype))
        sizes = torch.zeros_like(features[:, 0]).scatter_add(0, owners, torch.ones_like(owners, dtype=features.dtype))
        return self.scorer.embed_words(sums / sizes[:, None], token_ids, owners, features)

    def _ranking_loss(
        self, mention_logits: Tensor, logits: Tensor, gold: Tensor, phrases: Tensor, documents: Tensor, size: int
    ) -> Tensor:
        if not self.scorer.learns_by_ranking:
            return logits.new_zeros(())
        if self.config.loss == "binary":
            return binary_loss(mention_logits, gold[phrases], documents[phrases], size)
        if self.config.loss == "hinge":
            return hinge_loss(logits, gold, documents, size, self.config.margin)
        return listwise_loss(logits, gold, documents, size)

    def _embed_words(
        self,
        encoder: nn.Module,
        input_ids: Tensor,
        attention_mask: Tensor,
        token_words: Tensor,
        given: Features[Tensor],
    ) -> tuple[Tensor, Tensor]:
        features = given.word_features
        words, rarities = features.new_zeros(len(features), self.scorer.word_size), features.new_zeros(len(features))
        if isinstance(encoder, ConvolutionsEncoder):  # it reads windows end to end, so one unpadded row will do
            input_ids, token_words, attention_mask = (
                values[attention_mask.bool()][None] for values in (input_ids, token_words, attention_mask)
            )
        for rows, width in plan_passes(attention_mask):
            token_ids, owners = input_ids[rows, :width], token_words[rows, :width].flatten()
            states = encoder(input_ids=token_ids, attention_mask=attention_mask[rows, :width])[0]
            # No word spans two windows, and each window has special tokens, so the first of these is -1.
            present, places = owners.unique(return_inverse=True)
            with torch.autocast(words.device.type, enabled=False):
                pooled = self.pool_words(states.flatten(0, 1), token_ids.flatten(), places - 1, features[present[1:]])
            words[present[1:]], rarities[present[1:]] = pooled
        return words, rarities


def inputs_for(batch: Batch, config: HybridMatchConfig) -> dict[str, Tensor]:
    """The arguments of the model's `forward`, on the CPU. The batch must have a mention."""
    words = batch.words
    sizes = np.diff(words.window_bounds)
    width = min(-(-sizes.max() // PADDING_STEP) * PADDING_STEP, config.window_size)
    mask = np.arange(width) < sizes[:, None]
    input_ids, token_words = np.full(mask.shape, words.pad_token_id), np.full(mask.shape, -1)
    input_ids[mask], token_words[mask] = words.token_ids, words.token_words
    arrays = {
        "input_ids": input_ids,
        "attention_mask": mask.astype(np.int64),
        "token_words": token_words,
        "mention_phrases": batch.phrases.ids,
        "phrase_documents": batch.phrase_documents,
        **vars(compute_features(batch, config.max_phrase_words)),
    }
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def plan_passes(attention_mask: Tensor) -> list[tuple[Tensor, int]]:
    """Group windows into passes of the encoder: the rows of each, and its width."""
    width, rows = attention_mask.shape[1], torch.arange(len(attention_mask), device=attention_mask.device)
    if attention_mask.device.type != "cpu":
        return [(part, width) for part in rows.split(max(ACCELERATOR_TOKENS_AT_ONCE // width, 1))]
    widths = (-(-attention_mask.sum(1) // PADDING_STEP) * PADDING_STEP).clamp(max=width)
    return [
        (part, width)
        for width in widths.unique().tolist()
        for part in rows[widths == width].split(max(CPU_TOKENS_AT_ONCE // width, 1))
    ]
