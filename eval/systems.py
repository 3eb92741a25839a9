"""Every extractor behind one signature. A peer's library is imported only when it is asked for."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ..extractor import Extractor
from ..formats.labelled import Columns, read_file
from ..formats.tables import table_suffix
from ..formats.text import InputError
from . import llm
from .chat import Endpoint, ask_all

NAMES = ("hybridmatch", "tfidf", "textrank", "yake", "keybert", "llm")
VARIANTS = {"onnx": {"backend": "onnx"}, "float32": {"dtype": "float32"}}

Document = dict[str, Any]
# Documents and K in; each document's phrases out, or None where a reply could not be parsed.
System = Callable[[list[Document], int], Sequence[list[str] | None]]


@dataclass(frozen=True)
class LlmSettings:
    endpoint: Endpoint
    prompt: str = "json"
    max_words: int = 3000


def load_system(name: str, llm_settings: LlmSettings | None = None) -> System:
    """One of `NAMES`, a file of predictions, or a checkpoint. Ours take suffixes: `hybridmatch:keywords:onnx`."""
    try:
        if name in ("tfidf", "textrank"):
            from . import baselines

            return _on_texts(getattr(baselines, name))
        if name in ("yake", "keybert"):
            return _on_texts(_yake() if name == "yake" else _keybert())
    except ImportError as error:
        extra = "peers" if name in ("yake", "keybert") else "train"
        raise InputError(f"{name} needs {error.name}, which comes with hybridmatch's `{extra}` extra.") from error
    if name == "llm":
        if llm_settings is None:
            raise InputError("There is no default endpoint. Name one with --llm-url and --llm-model.")
        return _llm(llm_settings)
    if table_suffix(Path(name)):
        return _predictions(Path(name))
    extract = load_checkpoint(name)
    return _on_texts(lambda texts, k: [[r["keyphrase"] for r in records] for records in extract(texts, top_k=k)])


def load_checkpoint(name: str) -> Extractor:
    model, *suffixes = [name] if Path(name).is_dir() else name.split(":")
    if model != "hybridmatch" and "/" not in model and not Path(model).is_dir():
        raise InputError(f"There is no system {name!r}. Name a checkpoint, a predictions file or {', '.join(NAMES)}.")
    options: dict[str, Any] = {}
    for suffix in suffixes:
        options |= VARIANTS.get(suffix, {"style": suffix})
    try:
        return Extractor(None if model == "hybridmatch" else model, **options)
    except (ValueError, ImportError) as error:
        raise InputError(f"{name}: {error}") from error


def _on_texts(extract: Callable[[list[str], int], list[list[str]]]) -> System:
    return lambda documents, k: extract([document["text"] for document in documents], k)


def _yake() -> Callable[[list[str], int], list[list[str]]]:
    from yake import KeywordExtractor

    extractor = cache(lambda k: KeywordExtractor(top=k))
    return lambda texts, k: [[phrase for phrase, _ in extractor(k).extract_keywords(text)] for text in texts]


def _keybert() -> Callable[[list[str], int], list[list[str]]]:
    from keybert import KeyBERT

    model = KeyBERT()

    def extract(texts: list[str], k: int) -> list[list[str]]:
        found = model.extract_keywords(texts, keyphrase_ngram_range=(1, 2), top_n=k)
        # It unwraps a list of one, and gives a bare [] when no text has a word.
        per_text = [found] * len(texts) if len(texts) == 1 or not found else found
        return [[phrase for phrase, _ in pairs] for pairs in per_text]

    return extract


def _llm(settings: LlmSettings) -> System:
    prompt = llm.load_prompt(settings.prompt)

    def extract(documents: list[Document], k: int) -> list[list[str] | None]:
        prompts = [llm.fill(prompt, k=k, document=llm.opening(d["text"], settings.max_words)) for d in documents]
        return [llm.parse_keyphrases(reply or "") for reply in ask_all(settings.endpoint, prompts)]

    return extract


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
        if missing := [name for name, phrases in zip(ids, found, strict=True) if phrases is None]:
            raise InputError(f"{path} has no predictions for {len(missing)} documents, such as the id {missing[0]}.")
        return found

    return look_up
