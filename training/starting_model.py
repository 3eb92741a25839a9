"""The model that a run starts from."""

import zlib
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from transformers import AutoConfig, PreTrainedConfig

from ..candidates import CandidateBuilder
from ..configuration_hybridmatch import HybridMatchConfig
from ..formats.text import InputError
from ..modeling_hybridmatch import HybridMatchForKeyphraseExtraction
from ..scorers import DocumentScorer
from .corpora import Corpus
from .settings import Settings

RARITY_DOCUMENTS = 2000


def load_model(settings: Settings) -> tuple[HybridMatchForKeyphraseExtraction, bool]:
    """The model, and whether it is a trained one rather than a new head on an encoder."""
    name = settings.model_name_or_path
    if unknown := settings.model.keys() - {field.name for field in fields(HybridMatchConfig)}:
        raise InputError(f"The recipe's `model` has unknown fields: {', '.join(sorted(unknown))}.")
    try:
        config = AutoConfig.from_pretrained(name)
        overrides = _encoder_overrides(getattr(config, "encoder_config", config), settings)
        if config.model_type != HybridMatchConfig.model_type:
            return HybridMatchForKeyphraseExtraction.from_encoder(name, overrides, **settings.model), False
        config.update(settings.model)
        config.encoder_config.update(overrides)
        model, report = HybridMatchForKeyphraseExtraction.from_pretrained(
            name, config=config, dtype=torch.float32, output_loading_info=True
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise InputError(f"Can't start from {name}: {error}") from error
    if report["missing_keys"] or model.tokenizer is None:
        raise InputError(
            f"{name} lacks a tokenizer, or weights that the recipe's `model` needs. Start from an encoder."
        )
    return model, True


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
    """Store each token's inverse document frequency, scaled to lie from 0 to 1. Every corpus counts alike."""
    if not isinstance(model.scorer, DocumentScorer):
        return
    shares = {}
    for corpus in corpora:
        counts = np.zeros(len(model.scorer.token_rarities))
        sample = corpus.documents.select(range(0, len(corpus.documents), 1 + len(corpus.documents) // RARITY_DOCUMENTS))
        for text in sample["text"]:
            counts[np.unique(builder.build(text, max_windows=2).token_ids)] += 1
        shares[corpus.plan.name] = counts / len(sample)
    floor = 1 / RARITY_DOCUMENTS
    rarities = np.log(np.mean(list(shares.values()), axis=0) + floor) / np.log(floor)
    model.scorer.token_rarities.copy_(torch.from_numpy(rarities))
