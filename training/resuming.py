"""What makes a run itself, so that a saved state goes on only as the run that it was."""

import json
import zlib
from dataclasses import asdict
from hashlib import file_digest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from transformers import AutoTokenizer

from ..configuration_hybridmatch import HybridMatchConfig
from ..formats.text import InputError
from ..modeling_hybridmatch import HybridMatchForKeyphraseExtraction as Model
from .corpora import Data
from .old_data import OldData
from .settings import Settings
from .state_format import STATE_FORMAT_VERSION

# A resumed run must keep these, or it would be neither the old run nor a new one.
FIXED_SETTINGS = (
    "model", "encoder", "corpora", "max_windows", "augment", "batch_size", "learning_rate", "head_learning_rate",
    "weight_decay", "warmup_ratio", "dropout", "freeze_embeddings", "trained_layers", "teacher_weight", "seed",
    "best_k",
)  # fmt: skip
READING_SETTINGS = (
    "text_column", "keyphrases_column", "keyphrase_separator", "sheet", "no_header", "encoding",
    "max_validation_documents",
)  # fmt: skip


def identify(settings: Settings, data: Data) -> dict[str, Any]:
    """`data` is as it was read, before any text rule has sifted it. It is known by content, so the files may move."""
    checksum = 0
    for documents in [corpus.documents for corpus in data.training] + list(data.validation.values()):
        for batch in documents.iter(1000):
            checksum = zlib.crc32(json.dumps([batch["text"], batch["keyphrases"]]).encode(), checksum)
    chosen = asdict(settings)
    reading = [len(data.training), *(chosen[name] for name in READING_SETTINGS)]
    return {name: chosen[name] for name in FIXED_SETTINGS} | {
        "data": checksum,
        "files": [*map(_digest, data.files), *reading] if data.files else None,
        "number of steps": settings.max_train_steps or f"{settings.num_train_epochs} epochs",
    }


def check_same_run(
    state: dict[str, Any], identity: dict[str, Any], settings: Settings, data: Data, model: Model
) -> None:
    saved = state["identity"]
    is_same = {name: value == saved.get(name, value) for name, value in identity.items()}
    # The same files are the same data, even if a later release reads them a little differently.
    is_same["data"] |= is_same.pop("files") and bool(saved.get("files"))
    if state["format_version"] < STATE_FORMAT_VERSION:
        old = OldData(state, data, model)
        is_same |= {"data": old.fits_data(settings), "number of steps": old.fits_steps(settings)}
    if changed := [name for name, holds in is_same.items() if not holds]:
        raise other_run(changed)


def other_run(changed: list[str]) -> InputError:
    return InputError(f"Can't resume: the saved run had other {', '.join(changed)}. Repeat its command.")


def describe_model(model: Model) -> dict[str, Any]:
    """All of the model but its weights, so that a state needs no other checkpoint."""
    with TemporaryDirectory() as folder:
        model.tokenizer.save_pretrained(folder)  # type: ignore[union-attr]
        tokenizer = {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}
    return {"config": json.loads(model.config.to_json_string()), "tokenizer": tokenizer}


def described_model(state: dict[str, Any]) -> Model:
    model = Model(HybridMatchConfig(**state["config"]))
    with TemporaryDirectory() as folder:
        for name, content in state["tokenizer"].items():
            Path(folder, Path(name).name).write_bytes(content)
        model.tokenizer = AutoTokenizer.from_pretrained(folder, config=model.config)
    return model


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
