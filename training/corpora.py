"""Load the data that the settings name as cached `datasets`, and check that there is something to learn from it."""

import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from datasets import Dataset

from ..formats.labelled import Columns
from ..formats.text import InputError
from ..text_candidates import CandidateBuilder
from ..text_keys import phrase_key
from .augmentation import keep_statements
from .cache import load_file
from .hub_datasets import OPENKP, load_hub_splits
from .settings import Settings

MIN_FOUND_SHARE = 0.1
VALIDATION_SHARE = 0.1
MAX_CARVED_DOCUMENTS = 2000
MIN_PASSAGE_CANDIDATES = 20
COUNTED_AT_ONCE = 32


@dataclass
class CorpusPlan:
    """How a corpus takes part in an epoch: an entry under a recipe's `corpora`."""

    name: str
    habit: str | None = None  # the output unit that it trains; without one, the default style's whole mix
    repeat: int = 1
    max_documents: int | None = None
    max_windows: int | None = None
    skip_ids: str | None = None  # leave the documents whose ids start so out of training
    taught: bool = True  # whether a --teacher ranks its phrases
    teacher: str | None = None  # its own, in place of that one
    teacher_weight: float | None = None
    labelled: bool = True  # if not, it is only for a teacher to rank
    keeps_empty: bool = False  # whether a text without keyphrases is about nothing, and not just unlabelled
    statements_only: bool = False  # keep just the impersonal statements of forum questions, without their labels


@dataclass
class Corpus:
    plan: CorpusPlan
    documents: Dataset


@dataclass
class Data:
    training: list[Corpus]
    validation: dict[str, Dataset]


def load_data(settings: Settings) -> Data:
    columns = Columns.from_flags(settings)
    if settings.train_file:
        names = _short_names(settings.train_file)
        data = Data([Corpus(CorpusPlan(name), load_file(path, columns)) for name, path in names.items()], {})
    elif settings.corpora and not settings.dataset_name:
        data = _load_recipe_corpora(settings, columns)
    else:
        data = _load_from_hub(settings.dataset_name or OPENKP, settings.dataset_config_name, columns)
    if settings.validation_file:
        data.validation = {
            name: load_file(path, columns) for name, path in _short_names(settings.validation_file).items()
        }
    if not data.validation:
        for corpus in data.training:
            corpus.documents, data.validation[corpus.plan.name] = _carve(corpus)
    for name, documents in data.validation.items():
        documents = documents.filter(bool, input_columns="keyphrases")
        if not len(documents):
            raise InputError(f"{name}: no validation document has keyphrases.")
        data.validation[name] = _sample(documents, settings.max_validation_documents)
    return data


def keep_learnable(corpus: Corpus, builder: CandidateBuilder) -> float | None:
    """Drop the documents without a gold candidate, and return the share of gold phrases that are candidates."""
    documents, plan = corpus.documents, corpus.plan
    if plan.skip_ids:
        documents = documents.filter(_lacks_prefix, input_columns="id", fn_kwargs={"prefix": plan.skip_ids})
    documents = _sample(documents, plan.max_documents)
    counts = documents.map(
        _count_gold,
        input_columns=["text", "keyphrases"],
        batched=True,
        batch_size=COUNTED_AT_ONCE,
        remove_columns=documents.column_names,
        fn_kwargs={"builder": builder},
        desc=f"Finding the gold phrases of {plan.name}",
    )
    found, gold, candidates = (counts.data[name].to_numpy() for name in ("found", "gold", "candidates"))
    if not plan.labelled:
        corpus.documents = documents.select(np.flatnonzero(candidates))
        return None
    if not gold.any():
        raise InputError(f"{plan.name}: no document has any keyphrases.")
    if found.sum() < MIN_FOUND_SHARE * gold.sum():
        example = documents[int(np.flatnonzero((found < gold) & (gold > 0))[0])]["keyphrases"][:3]
        raise InputError(
            f"{plan.name}: only {found.sum()} of {gold.sum()} gold phrases occur in their texts, and HybridMatch can "
            f"only learn to extract phrases that do. One document has {example}. Check --text_column, "
            "--keyphrases_column and --keyphrase_separator."
        )
    corpus.documents = documents.select(np.flatnonzero((found > 0) | plan.keeps_empty & (gold == 0) & (candidates > 0)))
    if plan.statements_only:
        statements = corpus.documents.map(_as_statements, input_columns="text")
        corpus.documents = statements.filter(_is_a_passage, input_columns="text", fn_kwargs={"builder": builder})
        if not len(corpus.documents):
            raise InputError(f"{plan.name}: statements_only leaves no text. It reads what follows a blank line.")
    return found.sum() / gold.sum()


def _count_gold(texts: list[str], keyphrases: list[list[str]], builder: CandidateBuilder) -> dict[str, Any]:
    batch = builder.build(texts)
    pairs = zip(keyphrases, batch.words.languages, strict=True)
    return {
        "found": np.bincount(batch.phrase_documents[batch.phrases_in(keyphrases)], minlength=len(texts)),
        "gold": [len({phrase_key(phrase, language) for phrase in phrases}) for phrases, language in pairs],
        "candidates": np.diff(batch.phrase_bounds),
    }


def _as_statements(text: str) -> dict[str, str | list[str]]:
    return {"text": keep_statements(text), "keyphrases": []}


def _is_a_passage(text: str, builder: CandidateBuilder) -> bool:
    return len(builder.build([text]).phrases) >= MIN_PASSAGE_CANDIDATES


def _lacks_prefix(identifier: str, prefix: str) -> bool:
    return not identifier.startswith(prefix)


def _sample(documents: Dataset, count: int | None) -> Dataset:
    """`count` documents, the same ones every time. A file may be sorted by subject, so they are drawn at random."""
    if count is None or count >= len(documents):
        return documents
    return documents.select(np.sort(np.random.default_rng(0).permutation(len(documents))[:count]))


def _carve(corpus: Corpus) -> tuple[Dataset, Dataset]:
    """Set a tenth aside. Copies of one text go to the same side, or validation would reward remembering."""
    texts = np.array([zlib.crc32(text.encode()) for text in corpus.documents["text"]])
    distinct = np.unique(texts)
    if len(distinct) < 2:
        raise InputError(f"{corpus.plan.name}: one text is too few to both train and validate on.")
    count = min(max(round(VALIDATION_SHARE * len(distinct)), 1), MAX_CARVED_DOCUMENTS)
    aside = np.isin(texts, distinct[:count])
    return corpus.documents.select(np.flatnonzero(~aside)), corpus.documents.select(np.flatnonzero(aside))


def _short_names(paths: list[str]) -> dict[str, str]:
    """Names for files that can go on a public card: no folders."""
    names = [Path(path).name for path in paths]
    return {
        name if names.count(name) == 1 else f"{name} ({number})": path
        for number, (name, path) in enumerate(zip(names, paths, strict=True), 1)
    }


def _load_recipe_corpora(settings: Settings, columns: Columns) -> Data:
    if not settings.data_dir:
        raise InputError("This recipe reads its corpora from a folder. Name it with --data_dir.")
    data = Data([], {})
    for entry in settings.corpora:
        try:
            plan = CorpusPlan(**entry)
        except TypeError as error:
            raise InputError(f"The recipe's corpus {entry} is malformed: {error}") from error
        folder = Path(settings.data_dir, plan.name)
        data.training.append(
            Corpus(plan, load_file(folder / "train.jsonl.gz", replace(columns, needs_keyphrases=plan.labelled)))
        )
        if (folder / "validation.jsonl.gz").exists():
            data.validation[plan.name] = load_file(folder / "validation.jsonl.gz", columns)
    return data


def _load_from_hub(name: str, config_name: str | None, columns: Columns) -> Data:
    splits = load_hub_splits(name, config_name, columns, ["train", "validation"])
    if "train" not in splits:
        raise InputError(f"{name} has no train split.")
    shown = Path(name).name if Path(name).is_dir() else name
    validation = {shown: splits["validation"]} if "validation" in splits else {}
    return Data([Corpus(CorpusPlan(shown), splits["train"])], validation)
