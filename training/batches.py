"""The batches of a run. Each is a function of the seed and the step alone, whatever the processes and restarts."""

from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch.utils.data import Dataset

from ..candidates import CandidateBuilder, Document
from ..formats.text import InputError
from .augmentation import reshape
from .corpora import Corpus
from .settings import Settings
from .teacher import soft_labels

NO_HABIT = -1
# A pass of longer documents takes fewer of them, or a batch of whole papers would not fit in a laptop's memory.
TOKENS_A_DOCUMENT = 512


class Example(NamedTuple):
    document: Document
    is_gold: np.ndarray
    soft_labels: np.ndarray
    habit: int


class Batches(Dataset):
    """Item `step` is this process's share of that update's documents, as inputs for one or more forward passes."""

    def __init__(
        self, corpora: list[Corpus], builder: CandidateBuilder, habits: list[str], settings: Settings, share: slice
    ) -> None:
        self.corpora, self.builder, self.settings, self.share = corpora, builder, settings, share
        if unknown := {corpus.plan.habit for corpus in corpora} - {None, *habits}:
            raise InputError(f"The corpora name habits that the model lacks: {unknown}. It has {habits}.")
        self.habit_count = len(habits)
        self.habits = [habits.index(corpus.plan.habit) if corpus.plan.habit else NO_HABIT for corpus in corpora]
        self.examples = [
            (number, row)
            for number, corpus in enumerate(corpora)
            for row in list(range(len(corpus.documents))) * corpus.plan.repeat
        ]
        self.orders: dict[int, np.ndarray] = {}

    def __getitem__(self, step: int) -> list[dict[str, torch.Tensor]]:
        size, at_once = self.settings.batch_size, self.settings.per_device_train_batch_size
        passes: list[list[Example]] = [[]]
        for example in map(self._build, range(step * size, (step + 1) * size)[self.share]):
            tokens = sum(len(member.document.token_ids) for member in [*passes[-1], example])
            if passes[-1] and (len(passes[-1]) == at_once or tokens > at_once * TOKENS_A_DOCUMENT):
                passes.append([])
            passes[-1].append(example)
        return [self._collate(examples) for examples in passes]

    def _example_at(self, place: int) -> tuple[int, int]:
        """Epochs follow each other without a gap, so every batch is full."""
        epoch, index = divmod(place, len(self.examples))
        if epoch not in self.orders:
            self.orders = {epoch: np.random.default_rng([self.settings.seed, epoch]).permutation(len(self.examples))}
        return self.examples[self.orders[epoch][index]]

    def _build(self, place: int) -> Example:
        number, row = self._example_at(place)
        corpus = self.corpora[number]
        record = corpus.documents[row]
        text, keyphrases = record["text"], record["keyphrases"]
        max_windows = corpus.plan.max_windows or self.settings.max_windows
        random = Random(f"{self.settings.seed} {place}")

        def read(text: str, keyphrases: list[str], max_windows: int | None) -> Example:
            document = self.builder.build(text, max_windows)
            is_gold = np.isin(document.phrase_keys, self.builder.vocabulary(keyphrases).keys)
            return Example(document, is_gold, soft_labels(document, record, self.habit_count), self.habits[number])

        if random.random() < self.settings.augment:
            example = read(*reshape(text, keyphrases, random), max_windows)
            # Reshaping may take away the only gold phrase, or an unlabelled text's only candidate.
            if example.is_gold.any() if keyphrases else len(example.is_gold):
                return example
        example = read(text, keyphrases, max_windows)
        return example if len(example.is_gold) else read(text, keyphrases, None)  # the model needs one candidate

    def _collate(self, examples: list[Example]) -> dict[str, torch.Tensor]:
        documents, labels, taught, habits = zip(*examples, strict=True)
        targets = {"labels": torch.from_numpy(np.concatenate(labels)), "habits": torch.tensor(habits)}
        if self.settings.teacher:
            targets["soft_labels"] = self.settings.teacher_weight * torch.from_numpy(np.concatenate(taught))
        return self.builder.collate(documents) | targets
