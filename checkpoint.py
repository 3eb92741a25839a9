"""The one way to find and load a checkpoint. Its config and tokenizer are read without transformers."""

import json
import os
from functools import cached_property
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

import huggingface_hub

from .text_candidates import CandidateBuilder
from .text_tokens import PieceTokenizer, SpecialTokens

FORMAT_VERSION = 2
BUNDLED_CHECKPOINT = str(Path(__file__).parent)
FAST_CHECKPOINT = str(Path(BUNDLED_CHECKPOINT, "checkpoints", "fast"))
MULTILINGUAL_CHECKPOINT = str(Path(BUNDLED_CHECKPOINT, "checkpoints", "multilingual"))
NAMED = {"english": BUNDLED_CHECKPOINT, "fast": FAST_CHECKPOINT, "multilingual": MULTILINGUAL_CHECKPOINT}
FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model*.safetensors*"]


def check_format(version: int) -> None:
    if version > FORMAT_VERSION:
        raise ValueError(
            f"This checkpoint has format version {version}, and this hybridmatch reads up to {FORMAT_VERSION}. "
            "Upgrade hybridmatch to load it."
        )


def location_of(name: str) -> str:
    """A bundled checkpoint's folder. Any other name stays as it is, and so does that of a checkpoint right here."""
    return name if Path(name, "config.json").is_file() else NAMED.get(name, name)


def find_folder(name: str | os.PathLike | None) -> Path:
    """The folder of a bundled checkpoint's name, of a path, or of a repository on the Hub, which is downloaded."""
    path = Path(location_of(name) if isinstance(name, str) and name else name or NAMED["english"]).expanduser()
    if path.is_dir():
        return path.resolve()
    if not isinstance(name, str) or name.startswith((".", "/", "~")) or name.count("/") != 1:
        raise ValueError(
            f"There is no folder {name}. A model is a folder, OWNER/NAME on the Hub, or {', '.join(NAMED)}."
        )
    return Path(huggingface_hub.snapshot_download(name, allow_patterns=FILES))


class Checkpoint:
    """A checkpoint in a folder. `LoadedCheckpoint` is one that is already in memory."""

    def __init__(self, name: str | os.PathLike | None) -> None:
        self.folder: Path | None = find_folder(name)
        self.config = json.loads(self._read("config.json"))
        _check_kind(self.config)

    def __reduce__(self) -> tuple[Any, ...]:
        # A bundled one goes by name, as another machine may install it elsewhere. `datasets` keys its cache by pickles,
        # so the fingerprint goes along.
        name = next((name for name, folder in NAMED.items() if Path(folder).resolve() == self.folder), None)
        return *((_bundled, (name,)) if name else (Checkpoint, (self.folder,))), {"pickled_as": self.fingerprint}

    @cached_property
    def builder(self) -> CandidateBuilder:
        tokenizer, names = self._read("tokenizer.json"), json.loads(self._read("tokenizer_config.json"))
        special = (names.get(f"{role}_token") for role in ("cls", "sep", "pad", "unk"))
        return CandidateBuilder(PieceTokenizer(tokenizer, SpecialTokens(*special)), self.config)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything in the checkpoint that can change a result."""
        digest = sha256()
        for path in (path for pattern in FILES for path in sorted(Path(str(self.folder)).glob(pattern))):
            with path.open("rb") as file:
                digest.update(file_digest(file, "sha256").digest())
        return digest.hexdigest()[:32]

    @property
    def other_languages(self) -> Path | None:
        """The multilingual checkpoint, if this is the English or the fast one that it was installed with."""
        if self.folder is None:
            return None
        is_fast = self.folder.parts[-2:] == Path(FAST_CHECKPOINT).parts[-2:]
        root = self.folder.parents[1] if is_fast else self.folder
        folder = root.joinpath(*Path(MULTILINGUAL_CHECKPOINT).parts[-2:])
        return folder if (root / "__init__.py").exists() and folder.is_dir() else None

    def load_model(self) -> Any:
        from safetensors import SafetensorError

        from .modeling_hybridmatch import HybridMatchForKeyphraseExtraction

        try:
            return HybridMatchForKeyphraseExtraction.from_pretrained(str(self.folder), dtype="float32")
        except SafetensorError as error:
            raise ValueError(f"The weights in {self.folder} are damaged: {error}") from error

    def _read(self, name: str) -> str:
        path = Path(str(self.folder), name)
        if not path.is_file():
            raise ValueError(f"{self.folder} is not a HybridMatch checkpoint: it has no {name}.")
        return path.read_text(encoding="utf-8")


class LoadedCheckpoint(Checkpoint):
    def __init__(self, model: Any, tokenizer: Any = None) -> None:
        self.model, self.tokenizer, self.config = model, tokenizer, model.config.to_dict()
        self.folder = Path(model.name_or_path).resolve() if model.name_or_path else None
        _check_kind(self.config)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model, self.tokenizer)

    @cached_property
    def builder(self) -> CandidateBuilder:
        return CandidateBuilder.for_model(self.model, self.tokenizer)

    @cached_property
    def fingerprint(self) -> str:
        digest = sha256(
            f"{self.model.config.to_json_string()} {self.builder.splitter.tokenizer.backend.to_str()}".encode()
        )
        for weights in self.model.state_dict().values():
            digest.update(weights.float().cpu().contiguous().numpy().data)
        return digest.hexdigest()[:32]

    def load_model(self) -> Any:
        return self.model.eval()


def _bundled(name: str) -> Checkpoint:
    return Checkpoint(NAMED[name])


def _check_kind(config: dict[str, Any]) -> None:
    if config.get("model_type") != "hybridmatch":
        raise ValueError(f"This needs a HybridMatch checkpoint, not a {config.get('model_type')} model.")
    check_format(config["format_version"])
