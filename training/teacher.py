"""Distillation: a deeper model ranks the phrases of the training documents, and its ranking becomes soft labels."""

import json
import zlib
from hashlib import sha256
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from datasets import Dataset, concatenate_datasets
from tqdm.auto import tqdm

from ..configuration_hybridmatch import HybridMatchConfig
from ..extractor import Extractor
from ..formats.text import InputError
from ..text_features import compute_features
from ..text_options import Options
from .corpora import Corpus
from .settings import Settings
from .starting_model import checksum

# The phrases past these hold little of a teacher's probability.
KEPT_PHRASES = 96
DOCUMENTS_AT_ONCE = 64
# Each part is cached as it is finished, so a stopped run loses little.
PART_DOCUMENTS = 256
# With its weights and its tokens, these fields of a teacher's config decide its rankings.
READING_FIELDS = ("habits", "window_size", "max_phrase_words", "prune_candidates", "use_im", "use_rm")


def teach(
    corpora: list[Corpus], student: HybridMatchConfig, settings: Settings, accelerator: Accelerator
) -> str | None:
    """Add soft labels to the corpora that are taught, and return the fingerprint of their teachers, if any."""
    teachers: dict[str, Teacher] = {}
    for corpus in corpora:
        if name := corpus.plan.taught and (corpus.plan.teacher or settings.teacher):
            if name not in teachers:
                teachers[name] = Teacher(name, student, accelerator)
            corpus.documents = teachers[name].label(corpus, corpus.plan.max_windows or settings.max_windows)
        elif not corpus.plan.labelled:
            raise InputError(f"{corpus.plan.name} has no labels, so it needs a --teacher.")
    return " ".join(teacher.fingerprint for teacher in teachers.values()) or None


class Teacher:
    """Adds three columns to a corpus: its habits, the keys of the best phrases, and their shares under each habit."""

    def __init__(self, name: str, student: HybridMatchConfig, accelerator: Accelerator) -> None:
        self.accelerator = accelerator
        try:
            self.reader = Extractor(name, device=accelerator.device).reader
        except (OSError, ValueError) as error:
            raise InputError(f"Can't load the teacher {name}: {error}") from error
        model, self.builder = self.reader.runner.model, self.reader.checkpoint.builder
        self.config = config = model.config
        if any(member.matching != "document" or member.head != "convolutions" for member in (config, student)):
            raise InputError('A teacher and its student both need matching="document" and head="convolutions".')
        if len(config.habits) > 1 and not set(config.habits) <= set(student.habits):
            raise InputError(f"The teacher's habits, {config.habits}, must be among the model's, {student.habits}.")
        reading = [getattr(config, name) for name in READING_FIELDS]
        vocabulary = sorted(model.tokenizer.get_vocab().items())
        self.fingerprint = _digest(checksum(model.state_dict().values()), reading, vocabulary)

    def label(self, corpus: Corpus, max_windows: int | None) -> Dataset:
        documents, accelerator = corpus.documents, self.accelerator
        parts = [
            documents.select(range(start, min(start + PART_DOCUMENTS, len(documents))))
            for start in range(0, len(documents), PART_DOCUMENTS)
        ]
        # Each process fills its share of the cache. One that only waited for the others would time out.
        share = parts[accelerator.process_index :: accelerator.num_processes] if accelerator.num_processes > 1 else []
        progress = {"desc": f"The teacher reads {corpus.plan.name}", "disable": not accelerator.is_main_process}
        for part in tqdm(share, **progress) if share else ():
            self._cached_ranking(part, max_windows)
        accelerator.wait_for_everyone()
        rankings = [self._cached_ranking(part, max_windows) for part in (parts if share else tqdm(parts, **progress))]
        return concatenate_datasets([documents.flatten_indices(), concatenate_datasets(rankings)], axis=1)

    def _cached_ranking(self, part: Dataset, max_windows: int | None) -> Dataset:
        """Cached by what the teacher would be shown, so changed text rules make it read again."""
        texts = [self.builder.opening(text, max_windows, self.builder.language_of(text)) for text in part["text"]]
        batch = self.builder.build(texts)
        features = vars(compute_features(batch, self.config.max_phrase_words)).values()
        shown = [zlib.crc32(array.tobytes()) for array in (batch.words.token_ids, batch.phrase_keys, *features)]
        return part.map(
            lambda _, rows: self._rank([texts[row] for row in rows]),
            with_indices=True,
            batched=True,
            batch_size=DOCUMENTS_AT_ONCE,
            remove_columns=part.column_names,
            new_fingerprint=_digest(self.fingerprint, KEPT_PHRASES, shown),
        )

    def _rank(self, texts: list[str]) -> dict[str, list[Any]]:
        keys, shares = [], []
        for some in self.reader.batches(texts, Options()):
            batch, logits = self.builder.build(some), torch.zeros(0, len(self.config.habits))
            if len(batch.phrases):
                logits = self.reader.runner.forward(batch, output_habit_logits=True).habit_logits.cpu()
            for first, end in pairwise(batch.phrase_bounds):
                own = logits[first:end].softmax(0).numpy()
                best = np.argsort(-own.sum(-1))[:KEPT_PHRASES]
                keys.append(batch.phrase_keys[first:end][best])
                shares.append(own[best].ravel())
        return {"taught_habits": [self.config.habits] * len(texts), "taught_keys": keys, "taught_shares": shares}


def _digest(*values: object) -> str:
    return sha256(json.dumps(values).encode()).hexdigest()[:32]


def soft_labels(phrase_keys: np.ndarray, record: dict[str, Any], habits: list[str]) -> np.ndarray:
    """`[phrases, habits]`: the teacher's shares. Keys outlast reshaping, and what it took away is shared out anew."""
    labels = np.zeros((len(phrase_keys), len(habits)), np.float32)
    if "taught_keys" in record:
        keys, own = np.array(record["taught_keys"], np.uint64), record["taught_habits"]
        # A teacher with one habit, which the student lacks, teaches all of the student's.
        columns = list(map(habits.index, own if own[0] in habits else habits))
        _, rows, taught = np.intersect1d(phrase_keys, keys, assume_unique=True, return_indices=True)
        labels[rows[:, None], columns] = np.reshape(record["taught_shares"], (-1, len(own)))[taught]
    return labels / labels.sum(0).clip(min=1e-9)
