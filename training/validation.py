"""Score a model on the validation data through its own pipeline, and fit the scale of its scores."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import gather_object
from datasets import Dataset

from ..configuration_hybridmatch import DEFAULT_STYLE
from ..eval.keyphrase_f1.keyphrase_f1 import keyphrase_scores, normalise
from ..pipeline_keyphrase import DEFAULT_BATCH_SIZE, KeyphraseExtractionPipeline
from ..selection import Selection, select, to_record

CUTOFFS = (1, 3, 5, 10, 15)
# Holds the scale near its old value where a few documents say little about it.
SCALE_INERTIA = 0.5


@dataclass
class Validation:
    scores: dict[str, dict[str, float]]  # for each corpus, the metric's result and its number of `documents`
    score_scale: list[float]

    def f1(self, k: int) -> float:
        return fmean(scores[f"f1@{k}"] for scores in self.scores.values())


@dataclass
class Outcome:
    """One document's top phrases."""

    phrases: list[str]
    gold: list[str]  # stemmed
    scale_inputs: list[np.ndarray]


def validate(
    pipeline: KeyphraseExtractionPipeline, corpora: dict[str, Dataset], best_k: int, accelerator: Accelerator
) -> Validation:
    cutoffs = sorted({*CUTOFFS, best_k})
    scores, everything = {}, []
    pipeline.model.eval()
    for name, documents in corpora.items():
        share = documents.select(range(accelerator.process_index, len(documents), accelerator.num_processes))
        outcomes = gather_object(_predict(pipeline, share, max(cutoffs)))
        predictions, references = [o.phrases for o in outcomes], [o.gold for o in outcomes]
        scores[name] = keyphrase_scores(predictions, references, cutoffs, references_stemmed=True)
        scores[name]["documents"] = len(outcomes)
        everything += outcomes
    return Validation(scores, _fit_scale(everything, pipeline.model.config.score_scale))


def _predict(pipeline: KeyphraseExtractionPipeline, documents: Dataset, top_k: int) -> list[Outcome]:
    selection, outcomes = Selection(top_k=top_k), []
    texts = (record["text"] for record in documents)
    for record, scored in zip(
        documents, pipeline.score(texts, DEFAULT_BATCH_SIZE, DEFAULT_STYLE, selection), strict=True
    ):
        outcome = Outcome([], normalise(record["keyphrases"], stem=not record["stemmed"]), [])
        if scored is not None:
            for phrase in select(scored, selection):
                outcome.phrases.append(to_record(scored, phrase, explain=False)["keyphrase"])
                outcome.scale_inputs.append(scored.scale_inputs[phrase.index].copy())
        outcomes.append(outcome)
    return outcomes


def _fit_scale(outcomes: list[Outcome], old_scale: list[float]) -> list[float]:
    """A logistic regression of "is gold" on the top phrases, which are the ones whose scores get read."""
    hits = [normalise([phrase], stem=True)[0] in outcome.gold for outcome in outcomes for phrase in outcome.phrases]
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
