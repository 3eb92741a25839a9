"""What makes a run itself, so that a saved state goes on only as the run that it was."""

import json
import zlib
from dataclasses import asdict
from typing import Any

from ..formats.text import InputError
from .corpora import Data
from .loop import Trainer
from .settings import Settings

# A resumed run must keep these, or it would be neither the old run nor a new one.
FIXED_SETTINGS = (
    "model", "encoder", "corpora", "max_windows", "augment", "batch_size", "learning_rate", "head_learning_rate",
    "weight_decay", "warmup_ratio", "dropout", "freeze_embeddings", "trained_layers", "teacher_weight", "seed",
    "best_k",
)  # fmt: skip


def identify(settings: Settings, data: Data, total_steps: int) -> dict[str, Any]:
    """The data is known by its content, so the files may move."""
    checksum = 0
    for documents in [corpus.documents for corpus in data.training] + list(data.validation.values()):
        for batch in documents.iter(1000):
            checksum = zlib.crc32(json.dumps([batch["text"], batch["keyphrases"]]).encode(), checksum)
    chosen = asdict(settings)
    return {name: chosen[name] for name in FIXED_SETTINGS} | {"data": checksum, "number of steps": total_steps}


def resume(trainer: Trainer, state: dict[str, Any], identity: dict[str, Any]) -> None:
    changed = [name for name, value in state["identity"].items() if identity[name] != value]
    if state["from_bundled"] and trainer.settings.starts_from_bundled:
        # An upgrade may have replaced the bundled checkpoint. The state has the weights and the config that count.
        changed = [name for name in changed if name != "starting model"]
        trainer.model.config.update(state["config"])
    if changed:
        raise InputError(f"Can't resume: the saved run had other {', '.join(changed)}. Repeat its command.")
    trainer.restore(state)
