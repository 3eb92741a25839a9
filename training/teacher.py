"""Distillation: a deeper model ranks the phrases of the training documents, and its ranking becomes soft labels."""

import json
from hashlib import sha256
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from datasets import Dataset, concatenate_datasets
from safetensors import SafetensorError
from tqdm.auto import tqdm
from transformers import pipeline

from ..candidates import Document
from ..configuration_hybridmatch import TASK, HybridMatchConfig
from ..formats.text import InputError
from .corpora import Corpus
from .settings import Settings
from .starting_model import checksum

# The phrases past these hold little of a teacher's probability.
KEPT_PHRASES = 96
DOCUMENTS_AT_ONCE = 16
# Each part is cached as it is finished, so a stopped run loses little.
PART_DOCUMENTS = 256
# With its weights and its tokens, these fields of a teacher's config decide its rankings.
READING_FIELDS = ("habits", "window_size", "max_phrase_words", "prune_candidates", "use_im", "use_rm")


def teach(corpora: list[Corpus], student: HybridMatchConfig, settings: Settings, accelerator: Accelerator) -> str:
    """Add soft labels to the corpora that are `taught`, and return the fingerprint of the teacher."""
    teacher = Teacher(str(settings.teacher), student, accelerator)
    for corpus in corpora:
        if corpus.plan.taught:
            corpus.documents = teacher.label(corpus, corpus.plan.max_windows or settings.max_windows)
    return teacher.fingerprint


class Teacher:
    """Adds two columns to a corpus: the keys of the best phrases, and their shares under each habit of the student."""

    def __init__(self, name_or_path: str, student: HybridMatchConfig, accelerator: Accelerator) -> None:
        self.accelerator = accelerator
        try:
            self.pipeline = pipeline(TASK, model=name_or_path, device=accelerator.device)
        except (OSError, ValueError, SafetensorError) as error:
            raise InputError(f"Can't load the teacher {name_or_path}: {error}") from error
        model, config = self.pipeline.model, self.pipeline.model.config
        if any(member.matching != "document" or member.head != "convolutions" for member in (config, student)):
            raise InputError('A teacher and its student both need matching="document" and head="convolutions".')
        if not set(config.habits) <= set(student.habits):
            raise InputError(f"The teacher's habits, {config.habits}, must be among the model's, {student.habits}.")
        self.to_student = np.array([[habit == other for other in student.habits] for habit in config.habits])
        reading = [getattr(config, name) for name in READING_FIELDS]
        vocabulary = sorted(self.pipeline.tokenizer.get_vocab().items())
        self.fingerprint = _digest(checksum(model.state_dict().values()), reading, vocabulary)

    def label(self, corpus: Corpus, max_windows: int | None) -> Dataset:
        documents, accelerator = corpus.documents, self.accelerator
        parts = [
            documents.select(range(start, min(start + PART_DOCUMENTS, len(documents))))
            for start in range(0, len(documents), PART_DOCUMENTS)
        ]
        # Each process fills its share of the cache. One that only waited for the others would time out.
        share = parts[accelerator.process_index :: accelerator.num_processes]
        for part in tqdm(share, f"The teacher reads {corpus.plan.name}", disable=not accelerator.is_main_process):
            self._cached_ranking(part, max_windows)
        accelerator.wait_for_everyone()
        rankings = concatenate_datasets([self._cached_ranking(part, max_windows) for part in parts])
        return concatenate_datasets([documents.flatten_indices(), rankings], axis=1)

    def _cached_ranking(self, part: Dataset, max_windows: int | None) -> Dataset:
        texts = list(part["text"])
        return part.map(
            self._rank,
            input_columns="text",
            batched=True,
            batch_size=DOCUMENTS_AT_ONCE,
            fn_kwargs={"max_windows": max_windows},
            remove_columns=part.column_names,
            new_fingerprint=_digest(self.fingerprint, self.to_student.tolist(), KEPT_PHRASES, max_windows, texts),
        )

    def _rank(self, texts: list[str], max_windows: int | None) -> dict[str, list[np.ndarray]]:
        documents = [self.pipeline.builder.build(text, max_windows) for text in texts]
        columns: dict[str, list[np.ndarray]] = {"taught_keys": [], "taught_shares": []}
        for document, logits in zip(documents, self._habit_logits(documents), strict=True):
            shares = logits.softmax(0).numpy()
            best = np.argsort(-shares.sum(-1))[:KEPT_PHRASES]
            columns["taught_keys"].append(document.phrase_keys[best])
            columns["taught_shares"].append((shares[best] @ self.to_student).ravel())
        return columns

    @torch.inference_mode()
    def _habit_logits(self, documents: list[Document]) -> tuple[torch.Tensor, ...]:
        extract, logits = self.pipeline, torch.zeros(0, len(self.to_student))
        if readable := [document for document in documents if len(document.phrase_keys)]:
            inputs = extract.ensure_tensor_on_device(**extract.builder.collate(readable))
            logits = extract.model(**inputs, encoder=extract.encoder, output_habit_logits=True).habit_logits
        return logits.cpu().split([len(document.phrase_keys) for document in documents])


def _digest(*values: object) -> str:
    return sha256(json.dumps(values).encode()).hexdigest()[:32]


def soft_labels(document: Document, record: dict[str, Any], habit_count: int) -> np.ndarray:
    """`[phrases, habits]`: the teacher's shares. Keys outlast reshaping, and what it took away is shared out anew."""
    labels = np.zeros((len(document.phrase_keys), habit_count), np.float32)
    if "taught_keys" in record:
        keys = np.array(record["taught_keys"], np.uint64)
        _, rows, taught = np.intersect1d(document.phrase_keys, keys, assume_unique=True, return_indices=True)
        labels[rows] = np.reshape(record["taught_shares"], (-1, habit_count))[taught]
    return labels / labels.sum(0).clip(min=1e-9)
