"""The batches of a run. Each is a function of the seed and the step alone, whatever the processes and restarts."""

from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils.data import Dataset

from ..formats.text import InputError
from ..modeling_hybridmatch import inputs_for
from ..text_candidates import Batch, CandidateBuilder
from ..text_language import ENGLISH, UNKNOWN
from .augmentation import reshape
from .corpora import Corpus, CorpusPlan
from .settings import Settings
from .teacher import soft_labels

NO_HABIT = NO_COUNT = -1
# A pass of longer documents takes fewer of them, or a batch of whole papers would not fit in a laptop's memory.
CHARACTERS_A_DOCUMENT = 2500
# This share of other languages' texts is read without their word lists, as a language that we have none for must be.
UNKNOWN_SHARE = 0.12


class Example(NamedTuple):
    text: str
    keyphrases: list[str]
    language: str
    record: dict[str, Any]
    plan: CorpusPlan


class Batches(Dataset):
    """Item `step` is this process's share of that update's documents, as inputs for one or more forward passes."""

    def __init__(
        self, corpora: list[Corpus], builder: CandidateBuilder, config: Any, settings: Settings, share: slice
    ) -> None:
        self.corpora, self.builder, self.settings, self.share = corpora, builder, settings, share
        self.config, habits = config, config.habits
        if unknown := {corpus.plan.habit for corpus in corpora} - {None, *habits}:
            raise InputError(f"The corpora name habits that the model lacks: {unknown}. It has {habits}.")
        self.examples = [
            (number, row)
            for number, corpus in enumerate(corpora)
            for row in list(range(len(corpus.documents))) * corpus.plan.repeat
        ]
        self.orders: dict[int, np.ndarray] = {}

    def __getitem__(self, step: int) -> list[dict[str, torch.Tensor]]:
        size, at_once = self.settings.batch_size, self.settings.per_device_train_batch_size
        passes: list[list[Example]] = [[]]
        for example in map(self._draw, range(step * size, (step + 1) * size)[self.share]):
            characters = sum(len(member.text) for member in [*passes[-1], example])
            if passes[-1] and (len(passes[-1]) == at_once or characters > at_once * CHARACTERS_A_DOCUMENT):
                passes.append([])
            passes[-1].append(example)
        return [self._collate(examples) for examples in passes]

    def _example_at(self, place: int) -> tuple[int, int]:
        """Epochs follow each other without a gap, so every batch is full."""
        epoch, index = divmod(place, len(self.examples))
        if epoch not in self.orders:
            self.orders = {epoch: np.random.default_rng([self.settings.seed, epoch]).permutation(len(self.examples))}
        return self.examples[self.orders[epoch][index]]

    def _draw(self, place: int) -> Example:
        number, row = self._example_at(place)
        plan, record = self.corpora[number].plan, self.corpora[number].documents[row]
        text, keyphrases, language = record["text"], record["keyphrases"], self.builder.language_of(record["text"])
        random = Random(f"{self.settings.seed} {place}")
        if language == ENGLISH and random.random() < self.settings.augment:
            text, keyphrases = reshape(text, keyphrases, random)
        elif language != ENGLISH and "taught_keys" not in record and random.random() < UNKNOWN_SHARE:
            language = UNKNOWN
        opening = self.builder.opening(text, plan.max_windows or self.settings.max_windows, language)
        return Example(opening, keyphrases, language, record, plan)

    def _collate(self, examples: list[Example]) -> dict[str, torch.Tensor]:
        batch, is_gold, counts = self._read(examples)
        # Reshaping or cutting may take away a text's only gold phrase, and the model needs one candidate in any case.
        is_spoilt = (np.diff(batch.phrase_bounds) == 0) | (counts == 0) & [bool(e.keyphrases) for e in examples]
        if is_spoilt.any():
            examples = [self._plain(e) if spoilt else e for e, spoilt in zip(examples, is_spoilt, strict=True)]
            batch, is_gold, counts = self._read(examples)

        habits = self.config.habits
        is_known = (counts > 0) | [example.plan.keeps_empty and not example.keyphrases for example in examples]
        targets = {
            "labels": is_gold,
            "habits": np.array([habits.index(e.plan.habit) if e.plan.habit else NO_HABIT for e in examples]),
            "keyphrase_counts": np.where(is_known, counts, NO_COUNT).astype(np.float32),
        }
        if any("taught_keys" in example.record for example in examples):
            keys = np.split(batch.phrase_keys, batch.phrase_bounds[1:-1])
            targets["soft_labels"] = np.concatenate(
                [
                    (e.plan.teacher_weight or self.settings.teacher_weight) * soft_labels(own, e.record, habits)
                    for e, own in zip(examples, keys, strict=True)
                ]
            )
        return inputs_for(batch, self.config) | {name: torch.from_numpy(array) for name, array in targets.items()}

    def _read(self, examples: list[Example]) -> tuple[Batch, np.ndarray, np.ndarray]:
        batch = self.builder.build([e.text for e in examples], [e.language for e in examples])
        is_gold = batch.phrases_in([example.keyphrases for example in examples])
        return batch, is_gold, np.bincount(batch.phrase_documents[is_gold], minlength=len(examples))

    def _plain(self, example: Example) -> Example:
        text, language = example.record["text"], self.builder.language_of(example.record["text"])
        opening = self.builder.opening(text, example.plan.max_windows or self.settings.max_windows, language)
        text = opening if len(self.builder.build([opening], [language]).phrases) else text
        return example._replace(text=text, keyphrases=example.record["keyphrases"], language=language)
