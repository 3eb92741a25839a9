"""Score predictions by a published protocol, with bootstrap intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
from scipy.stats import bootstrap

from ..formats.text import InputError
from .documents import Document
from .keyphrase_f1.keyphrase_f1 import keyphrase_scores, normalise

MEASURES = ("precision", "recall", "f1")
RESAMPLES = 1000


@dataclass(frozen=True)
class Protocol:
    stem: bool
    average: str
    cutoffs: tuple[int, ...]


PROTOCOLS = {
    "paper": Protocol(stem=True, average="macro", cutoffs=(1, 3, 5)),
    "openkp": Protocol(stem=False, average="macro", cutoffs=(1, 3, 5)),
    "promptrank": Protocol(stem=True, average="micro", cutoffs=(5, 10, 15)),  # the paper's Table 9 too
}


def gold_of(documents: list[Document], protocol: Protocol) -> list[list[str]]:
    if not protocol.stem and any(document["stemmed"] for document in documents):
        raise InputError("This gold is already stemmed, so it needs a protocol that stems.")
    return [normalise(d["keyphrases"], protocol.stem and not d["stemmed"]) for d in documents]


def point_scores(predictions: Sequence[list[str]], gold: list[list[str]], protocol: Protocol) -> dict[str, float]:
    """The metric's keys, over the documents that have gold. `gold` comes from `gold_of`."""
    labelled = [phrases for phrases, wanted in zip(predictions, gold, strict=True) if wanted]
    references = list(filter(None, gold))
    return keyphrase_scores(labelled, references, protocol.cutoffs, protocol.stem, protocol.average, protocol.stem)


def score(predictions: Sequence[list[str]], gold: list[list[str]], protocol: Protocol) -> dict[str, Any]:
    """The metric's keys, and under `intervals` the 95% interval of each."""
    pairs = zip(predictions, gold, strict=True)
    each = [point_scores([phrases], [wanted], protocol) for phrases, wanted in pairs if wanted]
    if not each:
        return {"intervals": {}}
    gold_counts = np.array([len(phrases) for phrases in gold if phrases])
    intervals = {}
    for k in protocol.cutoffs:
        # Weighted by its own denominator, the mean of a ratio is the pooled ratio.
        denominators = (np.full(len(each), k), gold_counts, k + gold_counts)
        for measure, denominator in zip(MEASURES, denominators, strict=True):
            values = np.array([scores[f"{measure}@{k}"] for scores in each])
            weights = denominator if protocol.average == "micro" else np.ones(len(each))
            intervals[f"{measure}@{k}"] = _interval(values * weights, weights)
    return point_scores(predictions, gold, protocol) | {"intervals": intervals}


def score_lists(lists: Sequence[list[str]], documents: list[Document]) -> dict[str, Any]:
    """List F1: twice the hits, over the phrases shown plus the gold. Whatever a text without gold shows counts."""
    shown, gold = [normalise(phrases, stem=True) for phrases in lists], gold_of(documents, PROTOCOLS["promptrank"])
    hits = np.array([len(set(own) & set(wanted)) for own, wanted in zip(shown, gold, strict=True)])
    sizes = np.array([len(own) + len(wanted) for own, wanted in zip(shown, gold, strict=True)])
    return {
        "list_f1": float(_pooled(2 * hits, sizes)),
        "list_length": fmean(map(len, shown)),
        "intervals": {"list_f1": _interval(2 * hits, sizes)},
    }


def _pooled(numerators: np.ndarray, denominators: np.ndarray, axis: int = -1) -> np.ndarray:
    return numerators.sum(axis) / denominators.sum(axis).clip(min=1)


def _interval(numerators: np.ndarray, denominators: np.ndarray) -> list[float]:
    """Of the pooled ratio, from resampling the documents."""
    if len(numerators) == 1:
        return [float(_pooled(numerators, denominators))] * 2
    samples = (numerators, denominators)
    result = bootstrap(samples, _pooled, n_resamples=RESAMPLES, batch=100, paired=True, method="percentile", rng=0)
    return list(map(float, result.confidence_interval))
