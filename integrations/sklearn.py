"""A scikit-learn transformer whose features are keyphrases."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.utils.validation import check_is_fitted

from ..extractor import Extractor
from ..text_inputs import as_texts, in_batches
from ..text_keys import phrase_key
from ..text_records import Record
from ..text_vocabulary import Vocabulary
from .estimator import ExtractorEstimator, commonest_spellings

# BERTopic joins all the documents of a topic into one text. So a long text gives more phrases, and is read in parts.
CHARACTERS_A_PHRASE, PART_CHARACTERS = 200, 200_000
PART = re.compile(rf".{{1,{PART_CHARACTERS}}}(?:\s|\Z)|.{{{PART_CHARACTERS}}}", re.DOTALL)


class KeyphraseVectorizer(TransformerMixin, ExtractorEstimator):
    """`fit` collects the texts' keyphrases, and `transform` counts their mentions, in any variant, without the model.

    Example:
        >>> make_pipeline(KeyphraseVectorizer(min_df=2), TfidfTransformer(), LogisticRegression()).fit(texts, labels)

    Args:
        model: As for `Extractor`.
        min_df, max_df, max_features, binary: As for `CountVectorizer`.
        options: `Extractor`'s. Unless `top_k` is named, a long text gives a phrase for every 200 characters.

    Attributes:
        vocabulary_: Each phrase's column, under its commonest spelling.
    """

    def __init__(
        self,
        model: Any = None,
        *,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        binary: bool = False,
        **options: Any,
    ) -> None:
        self.model, self._options = model, options
        self.min_df, self.max_df, self.max_features, self.binary = min_df, max_df, max_features, binary

    def fit(self, raw_documents: Any, y: Any = None) -> Self:
        self.fit_transform(raw_documents)
        return self

    def fit_transform(self, raw_documents: Any, y: Any = None) -> Any:
        texts, extractor = _listed(raw_documents), Extractor(self.model, **self._options)
        spellings = commonest_spellings(_keyphrases(extractor, texts)).values()
        if not spellings:
            raise ValueError("There is no keyphrase in these texts.")
        # A name that two languages share has a key in each, and is one feature.
        names = list({phrase_key(name): name for name in sorted(spellings)}.values())
        counter = CountVectorizer(
            analyzer=list, min_df=self.min_df, max_df=self.max_df, max_features=self.max_features, binary=self.binary
        )
        counts = counter.fit_transform(PhraseFinder(extractor, names)(texts))
        self.counter_, self.vocabulary_ = counter, counter.vocabulary_
        self.finder_ = PhraseFinder(extractor, list(self.vocabulary_))
        return counts

    def transform(self, raw_documents: Any) -> Any:
        check_is_fitted(self)
        return self.counter_.transform(self.finder_(_listed(raw_documents)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return self.counter_.get_feature_names_out()

    def build_tokenizer(self) -> Callable[[str], list[str]]:
        """BERTopic's `approximate_distribution` cuts a text with this, and joins the pieces with spaces."""
        return str.split

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class PhraseFinder:
    """Finds the mentions that `candidates=phrases` would, and scores none."""

    def __init__(self, extractor: Extractor, phrases: Sequence[str]) -> None:
        self.extractor, self.vocabulary = extractor, Vocabulary(phrases)

    def __call__(self, texts: Sequence[str]) -> Iterator[list[str]]:
        """For each text, each phrase as often as it is mentioned."""
        extractor = self.extractor
        for batch in in_batches(texts, 256, PART_CHARACTERS):
            languages = [extractor.options.language or extractor.language_of(text) for text in batch]
            found = {
                code: iter(self._find([text for text, own in zip(batch, languages, strict=True) if own == code], code))
                for code in set(languages)
            }
            yield from (next(found[code]) for code in languages)

    def _find(self, texts: list[str], language: str) -> list[list[str]]:
        reader = self.extractor.reader_for(language)
        batch = reader.checkpoint.builder.build(texts, [language] * len(texts), self.vocabulary)
        groups, keys = batch.phrases.ids[batch.is_given].tolist(), batch.mentions.keys[batch.is_given].tolist()
        # A group also holds the mentions of an acronym that its text defines.
        sizes, documents = np.diff(batch.phrases.bounds).tolist(), batch.phrase_documents.tolist()
        phrases, found = self.vocabulary.phrases, [list[str]() for _ in texts]
        for group, key in set(zip(groups, keys, strict=True)):
            found[documents[group]] += [
                phrases[entry] for entry in self.vocabulary.entries_with(key, language)
            ] * sizes[group]
        return found


def _listed(documents: Any) -> list[str]:
    if isinstance(documents, str):
        raise ValueError("Expected a list or a column of texts, not one string.")
    if isinstance(documents, list) and all(isinstance(text, str) for text in documents):
        return documents  # a topic of BERTopic's may be longer than `as_texts` allows
    return list(as_texts(documents))


def _keyphrases(extractor: Extractor, texts: list[str]) -> Iterator[Record]:
    options = extractor.options
    by_count: dict[int, list[str]] = {}
    for part in (part for text in texts for part in PART.findall(text)):
        count = len(part) // CHARACTERS_A_PHRASE
        grows = not options.names_top_k and count > (options.most_phrases or count)
        by_count.setdefault(count if grows else 0, []).append(part)
    for count, parts in by_count.items():
        for records in extractor(iter(parts), **{"top_k": count} if count else {}):
            yield from records
