"""A representation model that names BERTopic's topics."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import chain
from typing import Any

from bertopic.representation import BaseRepresentation

from ..extractor import Extractor
from .estimator import ExtractorEstimator, commonest_spellings

Topics = Mapping[int, list[tuple[str, float]]]
# What BERTopic fills up a short list of words with.
NO_WORD = ("", 1e-5)


class KeyphraseRepresentation(ExtractorEstimator, BaseRepresentation):
    """Names each topic by the keyphrases that many of its documents have, and few of the others.

    Example:
        >>> BERTopic(representation_model=KeyphraseRepresentation()).fit(texts).get_topic_info()

    Args:
        model: As for `Extractor`.
        nr_docs: The most documents that are read of each topic. They are drawn with a fixed seed.
        options: `Extractor`'s, for each document.
    """

    def __init__(self, model: Any = None, *, nr_docs: int = 200, **options: Any) -> None:
        self.model, self.nr_docs, self._options = model, nr_docs, options

    def extract_topics(self, topic_model: Any, documents: Any, c_tf_idf: Any, topics: Topics) -> Topics:
        if not (isinstance(self.nr_docs, int) and self.nr_docs >= 1):
            raise ValueError(f"nr_docs must be a whole number of 1 or more, not {self.nr_docs!r}.")
        distinct = documents.drop_duplicates(["Topic", "Document"])
        sample = distinct.sample(frac=1, random_state=0).groupby("Topic").head(self.nr_docs)
        results = Extractor(self.model, **self._options)(sample["Document"])

        sizes, spellings = Counter(sample["Topic"]), commonest_spellings(chain.from_iterable(results))
        mean_scores: dict[int, dict[str, float]] = {topic: defaultdict(float) for topic in topics}
        totals: dict[str, float] = defaultdict(float)
        for topic, records in zip(sample["Topic"], results, strict=True):
            for record in records:
                mean_scores[topic][record["key"]] += record["score"] / sizes[topic]
                totals[record["key"]] += record["score"] / sizes[topic]

        def name(own: dict[str, float]) -> list[tuple[str, float]]:
            # A phrase keeps only its topic's share of its weight, so one that all topics have names none.
            weighted = [(spellings[key], score * score / totals[key]) for key, score in own.items() if score]
            weighted.sort(key=lambda pair: -pair[1])
            return (weighted + [NO_WORD] * topic_model.top_n_words)[: topic_model.top_n_words]

        return {topic: name(own) for topic, own in mean_scores.items()}
