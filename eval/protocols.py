"""Score predictions by a published protocol, with bootstrap intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..formats.text import InputError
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


def gold_of(documents: list[dict[str, Any]], protocol: Protocol) -> list[list[str]]:
    if not protocol.stem and any(document["stemmed"] for document in documents):
        raise InputError("This gold is already stemmed, so it needs a protocol that stems.")
    return [normalise(d["keyphrases"], protocol.stem and not d["stemmed"]) for d in documents]


def point_scores(predictions: Sequence[list[str]], gold: list[list[str]], protocol: Protocol) -> dict[str, float]:
    """The metric's keys. `gold` comes from `gold_of`, so it is already stemmed if the protocol stems."""
    return keyphrase_scores(predictions, gold, protocol.cutoffs, protocol.stem, protocol.average, protocol.stem)


def score(predictions: Sequence[list[str]], gold: list[list[str]], protocol: Protocol) -> dict[str, Any]:
    """The metric's keys, and under `intervals` the 95% interval of each, from resampling the documents."""
    each = [point_scores([phrases], [wanted], protocol) for phrases, wanted in zip(predictions, gold, strict=True)]
    gold_counts = np.array([len(phrases) for phrases in gold])
    intervals = {}
    for k in protocol.cutoffs:
        # Weighted by its own denominator, the mean of a ratio is the pooled ratio.
        denominators = (np.full(len(gold), k), gold_counts, k + gold_counts)
        for measure, denominator in zip(MEASURES, denominators, strict=True):
            values = np.array([scores[f"{measure}@{k}"] for scores in each])
            weights = denominator if protocol.average == "micro" else np.ones(len(gold))
            random = np.random.default_rng(0)
            draws = (random.integers(len(gold), size=len(gold)) for _ in range(RESAMPLES))
            means = [values[draw] @ weights[draw] / max(weights[draw].sum(), 1) for draw in draws]
            intervals[f"{measure}@{k}"] = np.percentile(means, [2.5, 97.5]).tolist()
    return point_scores(predictions, gold, protocol) | {"intervals": intervals}
