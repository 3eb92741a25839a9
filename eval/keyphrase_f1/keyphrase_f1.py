"""Precision, recall and F1 at K for keyphrase extraction."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any

import datasets
import evaluate
from nltk.stem.porter import PorterStemmer

DESCRIPTION = "Precision, recall and F1 of each document's top K keyphrases, by exact match of Porter stems."
INPUTS = """
Args:
    predictions: For each document, its phrases, best first.
    references: For each document, its gold phrases.
    k: One cut-off or a list of them. Defaults to [1, 3, 5].
    stem: Whether to compare Porter stems. Defaults to True.
    average: "macro" averages the documents' scores (the default); "micro" pools their counts.
    references_stemmed: Whether the gold is already stemmed, as SemEval-2010's is. Defaults to False.
Returns:
    precision@K, recall@K and f1@K for each K, from 0 to 1.
Examples:
    >>> metric = evaluate.load("eval/keyphrase_f1")
    >>> metric.compute(predictions=[["neural networks", "data"]], references=[["Neural Network"]], k=1)
    {'precision@1': 1.0, 'recall@1': 1.0, 'f1@1': 1.0}
"""

stem_word = lru_cache(maxsize=100_000)(PorterStemmer().stem)


def normalise(phrases: Sequence[str], stem: bool) -> list[str]:
    """Lower-case the phrases and drop repeats and empty ones, keeping their order."""
    split = (phrase.lower().split() for phrase in phrases)
    return list(dict.fromkeys(" ".join(map(stem_word, words) if stem else words) for words in split if words))


def precision_recall_f1(hits: int, predicted: int, gold: int) -> tuple[float, float, float]:
    return hits / predicted, hits / gold if gold else 0.0, 2 * hits / (predicted + gold)


def keyphrase_scores(
    predictions: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
    k: int | Sequence[int] = (1, 3, 5),
    stem: bool = True,
    average: str = "macro",
    references_stemmed: bool = False,
) -> dict[str, float]:
    """The metric as a plain function. Its arguments are those of `compute`."""
    cutoffs = [k] if isinstance(k, int) else list(k)
    if not cutoffs or not all(isinstance(cutoff, int) and cutoff >= 1 for cutoff in cutoffs):
        raise ValueError(f"k must be one or more whole numbers of 1 or more, not {k!r}.")
    if average not in ("macro", "micro"):
        raise ValueError(f'average must be "macro" or "micro", not {average!r}.')
    if references_stemmed and not stem:
        raise ValueError("Stemmed references can only be matched with stem=True.")
    if not len(predictions):
        raise ValueError("There are no documents to score.")

    ranked = [normalise(phrases, stem) for phrases in predictions]
    # Porter is not idempotent, so gold that is already stemmed is left alone.
    golds = [set(normalise(phrases, stem and not references_stemmed)) for phrases in references]
    scores = {}
    for cutoff in cutoffs:
        counts = [
            (len(gold.intersection(phrases[:cutoff])), cutoff, len(gold))
            for phrases, gold in zip(ranked, golds, strict=True)
        ]
        if average == "micro":
            counts = [(sum(hits for hits, _, _ in counts), cutoff * len(counts), sum(map(len, golds)))]
        columns = zip(*(precision_recall_f1(*count) for count in counts), strict=True)
        for name, values in zip(("precision", "recall", "f1"), columns, strict=True):
            scores[f"{name}@{cutoff}"] = fmean(values)
    return scores


@evaluate.utils.file_utils.add_start_docstrings(DESCRIPTION, INPUTS)
class KeyphraseF1(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        phrases = datasets.Sequence(datasets.Value("string"))
        return evaluate.MetricInfo(
            description=DESCRIPTION,
            citation="",
            inputs_description=INPUTS,
            features=datasets.Features({"predictions": phrases, "references": phrases}),
        )

    def _compute(self, predictions: list[list[str]], references: list[list[str]], **options: Any) -> dict[str, float]:
        return keyphrase_scores(predictions, references, **options)
