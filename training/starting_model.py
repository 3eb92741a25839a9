"""The model that a run starts from."""

import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoTokenizer, PreTrainedConfig

from ..checkpoint import location_of
from ..configuration_hybridmatch import ConvolutionsConfig, HybridMatchConfig
from ..formats.text import InputError
from ..model_encoders import ConvolutionsEncoder
from ..model_matching import MatchingHead
from ..modeling_hybridmatch import HybridMatchForKeyphraseExtraction
from ..text_candidates import CandidateBuilder
from .corpora import Corpus
from .settings import Settings

RARITY_DOCUMENTS, MIN_RARITY_DOCUMENTS, RARITY_CHARACTERS = 2000, 30, 2500
# The convolutions are small, and most of what they know is in embeddings that a step seldom touches.
TRANSFORMER_RATE, CONVOLUTIONS_RATE = 1e-4, 3e-3
GROWING = ("scorer.marks.", "scorer.units.", "scorer.habit_vote.")


def load_model(settings: Settings) -> tuple[HybridMatchForKeyphraseExtraction, bool]:
    """The model, and whether it is a trained one as it stands, rather than one with new parts."""
    name = location_of(str(settings.model_name_or_path))
    if unknown := settings.model.keys() - {field.name for field in fields(HybridMatchConfig)}:
        raise InputError(f"The recipe's `model` has unknown fields: {', '.join(sorted(unknown))}.")
    try:
        config = AutoConfig.from_pretrained(name)
        if settings.encoder.get("model_type") == ConvolutionsConfig.model_type:
            return _with_convolutions(name, settings), False
        overrides = _encoder_overrides(getattr(config, "encoder_config", config), settings)
        if config.model_type != HybridMatchConfig.model_type:
            return HybridMatchForKeyphraseExtraction.from_encoder(name, overrides, **settings.model), False
        config.encoder_config.update(overrides)
        model, report = HybridMatchForKeyphraseExtraction.from_pretrained(
            name, config=config, dtype=torch.float32, output_loading_info=True
        )
        if report["missing_keys"] or model.tokenizer is None:
            raise ValueError("it lacks a tokenizer, or some of its weights.")
        return _changed(model, settings.model)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise InputError(f"Can't start from {name}: {error}") from error


def _changed(
    trained: HybridMatchForKeyphraseExtraction, changes: dict[str, Any]
) -> tuple[HybridMatchForKeyphraseExtraction, bool]:
    """The model with these fields, and whether it kept its shape. Marks and habits may be added, and start at zero."""
    # Without a path, an extractor can't take it for a bundled checkpoint and pass other languages on.
    fields = trained.config.to_dict() | {"_name_or_path": ""}
    if any(fields[name] != changes.get(name, fields[name]) for name in ("habits", "counts_keyphrases")):
        fields["score_scale"] = None
    model = HybridMatchForKeyphraseExtraction(HybridMatchConfig(**fields | changes))
    model.tokenizer = trained.tokenizer
    old, is_same = trained.state_dict(), fields["score_scale"] is not None
    adds_habits = model.config.habits[: len(trained.config.habits)] == trained.config.habits
    for name, weights in model.state_dict().items():
        kept = old.get(name, weights[:0])
        if kept.shape != weights.shape:
            if not (adds_habits and name.startswith(GROWING) and kept.shape[1:] == weights.shape[1:]):
                raise ValueError("it lacks weights that the recipe's `model` needs. Start from an encoder.")
            is_same = False
        weights[: len(kept)], weights[len(kept) :] = kept, 0
    return model, is_same


def _with_convolutions(name: str, settings: Settings) -> HybridMatchForKeyphraseExtraction:
    """A new model without a transformer, from the tokenizer and the embeddings of one that has one."""
    source = AutoModel.from_pretrained(name, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(name, config=source.config)
    table = source.get_input_embeddings()(torch.arange(len(tokenizer))[None])[0]
    edges = [tokenizer.pad_token_id, tokenizer.cls_token_id, tokenizer.sep_token_id]
    encoder_config = ConvolutionsConfig(**settings.encoder, vocab_size=len(table), edge_token_ids=edges)
    model = HybridMatchForKeyphraseExtraction(HybridMatchConfig(encoder_config=encoder_config, **settings.model))
    model.encoder.inherit_embeddings(table)
    model.tokenizer = tokenizer
    return model


def default_learning_rate(model: HybridMatchForKeyphraseExtraction) -> float:
    return CONVOLUTIONS_RATE if isinstance(model.encoder, ConvolutionsEncoder) else TRANSFORMER_RATE


def checksum(tensors: Iterable[torch.Tensor]) -> int:
    return zlib.crc32(b"".join(tensor.detach().float().cpu().numpy().tobytes() for tensor in tensors))


def _encoder_overrides(config: PreTrainedConfig, settings: Settings) -> dict[str, Any]:
    """Each architecture has its own names for its dropout rates."""
    if unknown := [name for name in settings.encoder if not hasattr(config, name)]:
        raise ValueError(f"its config has no {', '.join(unknown)}, which the recipe's `encoder` sets.")
    rates = [name for name, value in config.to_dict().items() if "dropout" in name and isinstance(value, float)]
    return settings.encoder | (dict.fromkeys(rates, settings.dropout) if settings.dropout is not None else {})


def count_token_rarities(
    model: HybridMatchForKeyphraseExtraction, corpora: list[Corpus], builder: CandidateBuilder
) -> None:
    """Store each token's inverse document frequency, scaled to lie from 0 to 1. Every corpus counts alike.

    In a multilingual model, a token is as common as it is in the language where it is commonest.
    """
    if not isinstance(model.scorer, MatchingHead) or model.scorer.token_rarities.any():
        return
    shares: dict[str, dict[str, np.ndarray]] = {}  # by language, and then by corpus
    for corpus in corpora:
        counts: dict[str, Counter[int]] = {}
        sample = corpus.documents.select(range(0, len(corpus.documents), 1 + len(corpus.documents) // RARITY_DOCUMENTS))
        for text in sample["text"]:
            language = builder.language_of(text)
            words = builder.splitter.split([text[:RARITY_CHARACTERS]], [language])
            counts.setdefault(language, Counter()).update(set(words.token_ids.tolist()))
        for language, own in counts.items():
            documents = own[builder.splitter.tokenizer.cls_id]
            if documents >= MIN_RARITY_DOCUMENTS or not builder.is_multilingual:
                share = np.bincount(list(own), list(own.values()), len(model.scorer.token_rarities)) / documents
                shares.setdefault(language, {})[corpus.plan.name] = share
    floor = 1 / RARITY_DOCUMENTS
    by_language = [np.mean(list(own.values()), axis=0) for own in shares.values()]
    rarities = np.log(np.max([np.zeros(len(model.scorer.token_rarities)), *by_language], axis=0) + floor) / np.log(
        floor
    )
    model.scorer.token_rarities.copy_(torch.from_numpy(rarities))
