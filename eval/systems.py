"""Every extractor behind one signature."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..checkpoint import NAMED
from ..extractor import Extractor
from ..formats.labelled import Columns, read_file
from ..formats.tables import table_suffix
from ..formats.text import InputError
from . import llm, peers
from .chat import Endpoint, ask_all
from .documents import Document

BASELINES = ("tfidf", "textrank")
PEERS: dict[str, Callable[..., peers.Peer]] = {
    "yake": peers.yake,
    "yake-rust": peers.yake_rust,
    "keybert": peers.keybert,
}
NAMES = ("hybridmatch", "fast", "multilingual", *BASELINES, *PEERS, "llm")
ONE_CORE = "1core"
VARIANTS: dict[str, dict[str, Any]] = {
    "onnx": {"backend": "onnx"},
    "torch": {"backend": "torch"},
    "float32": {"dtype": "float32"},
    "en": {"language": "en"},
    ONE_CORE: {"threads": 1},
}


@dataclass(frozen=True)
class System:
    # Each document's best K phrases, or None where a reply could not be parsed.
    top: Callable[[list[Document], int], Sequence[list[str] | None]]
    # The lists that a user gets with no options, if the system decides where they end.
    own_lists: Callable[[list[Document]], list[list[str]]] | None = None
    is_timed: bool = True


@dataclass(frozen=True)
class LlmSettings:
    endpoint: Endpoint
    prompt: str = "json"
    max_words: int = 3000


def is_checkpoint(name: str) -> bool:
    return name.partition(":")[0] not in (*BASELINES, *PEERS, "llm") and not table_suffix(Path(name))


def load_system(name: str, llm_settings: LlmSettings | None = None) -> System:
    """One of `NAMES`, a file of predictions, or a checkpoint. Ours take suffixes: `hybridmatch:keywords:torch`."""
    kind, *encoder = name.split(":", 1)
    if is_checkpoint(name):
        return _ours(load_checkpoint(name))
    if table_suffix(Path(name)):
        return _predictions(Path(name))
    if encoder and kind != "keybert":
        raise InputError(f"{name}: {kind} has no variants.")
    if kind in PEERS:
        try:
            return System(PEERS[kind](*encoder))
        except ImportError as error:
            raise InputError(f"{kind} needs {error.name}, which comes with hybridmatch's `peers` extra.") from error
    if kind in BASELINES:
        from . import baselines

        return System(lambda documents, k: getattr(baselines, kind)([document["text"] for document in documents], k))
    if llm_settings is None:
        raise InputError("There is no default endpoint. Name one with --llm-url and --llm-model.")
    return _llm(llm_settings)


def load_checkpoint(name: str) -> Extractor:
    model, *suffixes = [name] if Path(name).is_dir() else re.split(r":(?![\\/])", name)  # but C:\models is whole
    if model not in ("hybridmatch", *NAMED) and "/" not in model and not Path(model).is_dir():
        raise InputError(f"There is no system {name!r}. Name a checkpoint, a predictions file or {', '.join(NAMES)}.")
    options: dict[str, Any] = {}
    for suffix in suffixes:
        options |= VARIANTS.get(suffix, {"style": suffix})
    try:
        return Extractor(None if model == "hybridmatch" else model, **options)
    except (ValueError, ImportError) as error:
        raise InputError(f"{name}: {error}") from error


def _ours(extract: Extractor) -> System:
    def phrases(documents: list[Document], **options: Any) -> list[list[str]]:
        results = extract([document["text"] for document in documents], **options)
        return [[record["keyphrase"] for record in records] for records in results]

    return System(lambda documents, k: phrases(documents, top_k=k), own_lists=phrases)


def _llm(settings: LlmSettings) -> System:
    prompt = llm.load_prompt(settings.prompt)

    def extract(documents: list[Document], k: int) -> list[list[str] | None]:
        prompts = [llm.fill(prompt, k=k, document=llm.opening(d["text"], settings.max_words)) for d in documents]
        return [llm.parse_keyphrases(reply or "") for reply in ask_all(settings.endpoint, prompts)]

    return System(extract, is_timed=False)  # its replies may come from the cache


def _predictions(path: Path) -> System:
    """Rows of `id` and `keyphrases`, as `hybridmatch extract` writes them too."""
    rows = list(read_file(path, Columns(needs_text=False)))
    by_id = {row["id"]: row["keyphrases"] for row in rows}
    if len(by_id) < len(rows):
        raise InputError(f"{path}: the id {Counter(row['id'] for row in rows).most_common(1)[0][0]} is there twice.")

    def look_up(documents: list[Document], k: int) -> list[Any]:
        ids = [document["id"] for document in documents]
        # A prediction without an id is called PATH:LINE, and goes with the document on that line.
        found = [by_id.get(name, by_id.get(f"{path}:{name.rpartition(':')[2]}")) for name in ids]
        if missing := [d["id"] for d, own in zip(documents, found, strict=True) if own is None and d["keyphrases"]]:
            raise InputError(f"{path} has no predictions for {len(missing)} documents, such as the id {missing[0]}.")
        return found

    return System(look_up, is_timed=False)
