"""Load the data that the settings name as cached `datasets`, and check that there is something to learn from it."""

import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from datasets import Dataset

from ..formats.labelled import Columns
from ..formats.text import InputError
from ..text_candidates import CandidateBuilder
from ..text_keys import phrase_key
from .augmentation import keep_statements
from .hub_datasets import OPENKP, Source, find_splits, load_split
from .misses import explain_misses
from .settings import Settings

MIN_FOUND_SHARE = 0.1
VALIDATION_SHARE = 0.1
MAX_CARVED_DOCUMENTS = 2000
MIN_PASSAGE_CANDIDATES = 20
COUNTED_AT_ONCE = 32
EXPLAINED_DOCUMENTS = 30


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
    files: list[Path] = field(default_factory=list)  # all that it was read from; none if some of it is not a file


Sources = tuple[list[tuple[CorpusPlan, Source]], dict[str, Source]]  # for training, and for validation


class FoundGold(NamedTuple):
    share: float
    misses: dict[str, list[str]]  # a few phrases for each reason


def load_data(settings: Settings) -> Data:
    """The documents that the settings name. No text rule has a say in which those are."""
    columns = Columns.from_flags(settings)
    training, validation = _find_sources(settings)
    training += [(CorpusPlan(name, labelled=False), path) for name, path in _by_name(settings.unlabelled_file).items()]
    validation = _by_name(settings.validation_file) or validation
    data = Data(
        [
            Corpus(plan, load_split(source, plan.name, replace(columns, needs_keyphrases=plan.labelled)))
            for plan, source in training
        ],
        {name: load_split(source, name, columns) for name, source in validation.items()},
    )
    sources = [*(source for _, source in training), *validation.values()]
    data.files = sources if all(isinstance(source, Path) for source in sources) else []

    for corpus in data.training:
        plan = corpus.plan
        if plan.labelled and not validation:
            corpus.documents, data.validation[plan.name] = _carve(corpus)
        if prefix := plan.skip_ids:
            corpus.documents = corpus.documents.filter(_lacks_prefix, input_columns="id", fn_kwargs={"prefix": prefix})
        corpus.documents = sample(corpus.documents, plan.max_documents)
    if not data.validation:
        raise InputError("Choosing a checkpoint takes some labelled texts. Give a --train_file or a --validation_file.")
    for name, documents in data.validation.items():
        documents = documents.filter(bool, input_columns="keyphrases")
        if not len(documents):
            raise InputError(f"{name}: no validation document has keyphrases.")
        data.validation[name] = sample(documents, settings.max_validation_documents)
    return data


def keep_learnable(corpus: Corpus, builder: CandidateBuilder) -> FoundGold | None:
    """Drop the documents without a gold candidate, and say how much of the gold was found, if there is any."""
    documents, plan = corpus.documents, corpus.plan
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
    misses = explain_misses(documents.select(np.flatnonzero(found < gold)[:EXPLAINED_DOCUMENTS]), builder)
    if found.sum() < MIN_FOUND_SHARE * gold.sum():
        examples = "; ".join(f"{reason}: {phrases}" for reason, phrases in misses.items())
        raise InputError(
            f"{plan.name}: only {found.sum()} of {gold.sum()} gold phrases occur in their texts, and HybridMatch can "
            f"only learn to extract phrases that do. Some that were not found: {examples}. Check --text_column, "
            "--keyphrases_column and --keyphrase_separator."
        )
    corpus.documents = documents.select(np.flatnonzero((found > 0) | plan.keeps_empty & (gold == 0) & (candidates > 0)))
    if plan.statements_only:
        statements = corpus.documents.map(_as_statements, input_columns="text")
        corpus.documents = statements.filter(_is_a_passage, input_columns="text", fn_kwargs={"builder": builder})
        if not len(corpus.documents):
            raise InputError(f"{plan.name}: statements_only leaves no text. It reads what follows a blank line.")
    return FoundGold(found.sum() / gold.sum(), misses)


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


def sample(documents: Dataset, count: int | None) -> Dataset:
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


def _find_sources(settings: Settings) -> Sources:
    if settings.corpora and not (settings.train_file or settings.dataset_name):
        return _recipe_sources(settings)
    if settings.train_file or (settings.unlabelled_file and not settings.dataset_name):
        return [(CorpusPlan(name), path) for name, path in _by_name(settings.train_file).items()], {}
    name = settings.dataset_name or OPENKP
    splits = find_splits(name, settings.dataset_config_name, ["train", "validation"])
    if "train" not in splits:
        raise InputError(f"{name} has no train split.")
    shown = Path(name).name if Path(name).is_dir() else name
    return [(CorpusPlan(shown), splits["train"])], {shown: splits["validation"]} if "validation" in splits else {}


def _by_name(paths: list[str] | None) -> dict[str, Source]:
    """The files, under names that can go on a public card: no folders."""
    names = [Path(path).name for path in paths or []]
    return {
        name if names.count(name) == 1 else f"{name} ({number})": Path(path)
        for number, (name, path) in enumerate(zip(names, paths or [], strict=True), 1)
    }


def _recipe_sources(settings: Settings) -> Sources:
    if not settings.data_dir:
        raise InputError("This recipe reads its corpora from a folder. Name it with --data_dir.")
    try:
        plans = [CorpusPlan(**entry) for entry in settings.corpora]
    except TypeError as error:
        raise InputError(f"A corpus of the recipe is malformed: {error}") from error

    def file_of(plan: CorpusPlan, split: str) -> Path:
        packed = Path(str(settings.data_dir), plan.name, f"{split}.jsonl.gz")
        return packed if packed.exists() else packed.with_suffix("")

    validation: dict[str, Source] = {p.name: path for p in plans if (path := file_of(p, "validation")).exists()}
    return [(plan, file_of(plan, "train")) for plan in plans], validation
