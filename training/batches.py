"""The batches of a run. Each is a function of the seed and the step alone, whatever the processes and restarts."""

from random import Random

import numpy as np
import torch
from torch.utils.data import Dataset

from ..candidates import CandidateBuilder
from ..formats.text import InputError
from .augmentation import reshape
from .corpora import Corpus
from .settings import Settings

NO_HABIT = -1


class Batches(Dataset):
    """Item `step` is this process's share of that update's documents, as inputs for one or more forward passes."""

    def __init__(
        self, corpora: list[Corpus], builder: CandidateBuilder, habits: list[str], settings: Settings, share: slice
    ) -> None:
        self.corpora, self.builder, self.settings, self.share = corpora, builder, settings, share
        if unknown := {corpus.plan.habit for corpus in corpora} - {None, *habits}:
            raise InputError(f"The corpora name habits that the model lacks: {unknown}. It has {habits}.")
        self.habits = [habits.index(corpus.plan.habit) if corpus.plan.habit else NO_HABIT for corpus in corpora]
        self.examples = [
            (number, row)
            for number, corpus in enumerate(corpora)
            for row in list(range(len(corpus.documents))) * corpus.plan.repeat
        ]
        self.orders: dict[int, np.ndarray] = {}

    def __getitem__(self, step: int) -> list[dict[str, torch.Tensor]]:
        size, at_once = self.settings.batch_size, self.settings.per_device_train_batch_size
        places = range(step * size, (step + 1) * size)[self.share]
        return [self._collate(places[start : start + at_once]) for start in range(0, len(places), at_once)]

    def _example_at(self, place: int) -> tuple[int, int]:
        """Epochs follow each other without a gap, so every batch is full."""
        epoch, index = divmod(place, len(self.examples))
        if epoch not in self.orders:
            self.orders = {epoch: np.random.default_rng([self.settings.seed, epoch]).permutation(len(self.examples))}
        return self.examples[self.orders[epoch][index]]

    def _collate(self, places: range) -> dict[str, torch.Tensor]:
        documents, labels, habits = [], [], []
        for place in places:
            number, row = self._example_at(place)
            corpus = self.corpora[number]
            record = corpus.documents[row]
            original = record["text"], record["keyphrases"]
            random = Random(f"{self.settings.seed} {place}")
            reshaped = [reshape(*original, random)] if random.random() < self.settings.augment else []
            for text, keyphrases in [*reshaped, original]:  # reshaping may take away the only gold phrase
                document = self.builder.build(text, corpus.plan.max_windows or self.settings.max_windows)
                is_gold = np.isin(document.phrase_keys, self.builder.vocabulary(keyphrases).keys)
                if is_gold.any():
                    break
            if not len(is_gold):  # its first windows hold no candidate at all
                document = self.builder.build(text)
                is_gold = np.isin(document.phrase_keys, self.builder.vocabulary(keyphrases).keys)
            documents.append(document)
            labels.append(is_gold)
            habits.append(self.habits[number])
        targets = {"labels": torch.from_numpy(np.concatenate(labels)), "habits": torch.tensor(habits)}
        return self.builder.collate(documents) | targets
