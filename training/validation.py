"""Score a model on the validation data by the walk that users get, and fit the scale and the floor of its scores."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import gather_object
from datasets import Dataset

from ..eval.keyphrase_f1.keyphrase_f1 import keyphrase_scores, normalise
from ..extractor import Reader
from ..text_options import Options
from ..text_records import Recorder
from ..text_selection import ARTICLE_WORDS

CUTOFFS = (1, 3, 5, 10, 15)
# Holds the scale near its old value where a few documents say little about it.
SCALE_INERTIA = 0.5
FLOORS = np.arange(1, 70) / 100
# List F1 is jagged, so each floor is judged together with its neighbours.
FLOOR_SMOOTHING = 9
MIN_FLOOR_DOCUMENTS = 20


@dataclass
class Validation:
    scores: dict[str, dict[str, float]]  # for each corpus, the metric's result and its number of `documents`
    score_scale: list[float]
    score_floor: float | None = None

    def f1(self, k: int) -> float:
        return fmean(scores[f"f1@{k}"] for scores in self.scores.values())

    @property
    def fitted(self) -> dict[str, Any]:
        """The fields of the config that go with these weights."""
        return {"score_scale": self.score_scale, "score_floor": self.score_floor}


@dataclass
class Outcome:
    """One document's top phrases."""

    phrases: list[str]
    gold: list[str]  # stemmed
    scale_inputs: list[np.ndarray]
    is_short: bool = False

    @property
    def hits(self) -> list[bool]:
        return [normalise([phrase], stem=True)[0] in self.gold for phrase in self.phrases]


def validate(reader: Reader, corpora: dict[str, Dataset], best_k: int, accelerator: Accelerator) -> Validation:
    cutoffs = sorted({*CUTOFFS, best_k})
    scores, everything = {}, []
    for name, documents in corpora.items():
        share = documents.select(range(accelerator.process_index, len(documents), accelerator.num_processes))
        outcomes = gather_object(_predict(reader, share, max(cutoffs)))
        predictions, references = [o.phrases for o in outcomes], [o.gold for o in outcomes]
        scores[name] = keyphrase_scores(predictions, references, cutoffs, references_stemmed=True)
        scores[name]["documents"] = len(outcomes)
        everything += outcomes
    config = reader.checkpoint.config
    scale = _fit_scale(everything, config["score_scale"])
    return Validation(scores, scale, _fit_floor(everything, scale, config["score_floor"]))


def _predict(reader: Reader, documents: Dataset, top_k: int) -> list[Outcome]:
    options = Options().updated({"top_k": top_k})
    outcomes = [Outcome([], normalise(row["keyphrases"], stem=not row["stemmed"]), []) for row in documents]
    waiting = iter(outcomes)
    for texts in reader.batches((row["text"] for row in documents), options):
        own = [next(waiting) for _ in texts]
        if ranking := reader.rank(texts, None, options):
            recorder = Recorder(ranking, options)
            for document, (outcome, size) in enumerate(zip(own, np.diff(ranking.batch.words.bounds), strict=True)):
                outcome.is_short = bool(size < ARTICLE_WORDS)
                for choice in recorder.selector.select(document):
                    outcome.phrases.append(recorder.record(document, choice)["keyphrase"])
                    outcome.scale_inputs.append(ranking.scale_inputs(choice.phrase))
    return outcomes


def _fit_floor(outcomes: list[Outcome], scale: list[float], old_floor: float | None) -> float | None:
    """The floor with the best list F1 on the short texts, which are the ones that it applies to."""
    short = [outcome for outcome in outcomes if outcome.is_short and outcome.phrases]
    if len(short) < MIN_FLOOR_DOCUMENTS:
        return old_floor
    size = Options.top_k
    hits = np.concatenate([outcome.hits[:size] for outcome in short])
    # A list keeps its first phrase.
    log_odds = np.concatenate([[np.inf, *(row @ scale for row in o.scale_inputs[1:size])] for o in short])
    shown = log_odds >= np.log(FLOORS / (1 - FLOORS))[:, None]
    f1 = 2 * (shown & hits).sum(1) / (shown.sum(1) + sum(len(outcome.gold) for outcome in short))
    return round(float(FLOORS[np.convolve(f1, np.ones(FLOOR_SMOOTHING), "same").argmax()]), 2)


def _fit_scale(outcomes: list[Outcome], old_scale: list[float]) -> list[float]:
    """A logistic regression of "is gold" on the top phrases, which are the ones whose scores get read."""
    hits = [hit for outcome in outcomes for hit in outcome.hits]
    if not hits:
        return old_scale
    inputs = torch.from_numpy(np.stack([row for outcome in outcomes for row in outcome.scale_inputs])).double()
    old = inputs.new_tensor(old_scale)
    scale = old.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([scale], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        fit = torch.nn.functional.binary_cross_entropy_with_logits(
            inputs @ scale, inputs.new_tensor(hits), reduction="sum"
        )
        total = fit + SCALE_INERTIA * (scale - old).square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    slope, *rest = (round(weight, 4) for weight in scale.tolist())
    return [max(slope, 0.01), *rest]  # a better phrase never gets a lower score
