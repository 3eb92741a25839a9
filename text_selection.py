"""Which of a document's scored phrases to show."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from .text_options import Options
from .text_overlap import Overlap, Span, extends
from .text_scores import Ranking
from .text_traits import Trait, bounds_of, has

DECIMALS = 4
# A text of this many words is about something, and gets a full list whatever the floor.
ARTICLE_WORDS = 120
# A shorter one gets no list if the model expects fewer keyphrases than this of it.
LEAST_COUNT = 0.2
# A phrase gives way to one that extends it if their logits are this close, among the next few in the ranking.
EXTENSION_MARGIN, EXTENSIONS_TRIED = 0.35, 3
# `diversity` chooses among this many times `top_k` of the best phrases, and promotes none that scores less than that.
DIVERSITY_POOL, DIVERSITY_FLOOR = 5, 0.15


class Choice(NamedTuple):
    """A phrase to show, and its mentions in the order of the text."""

    phrase: int
    spans: list[Span]


class Selector:
    """Filters and sorts the phrases of a whole batch at once, and then looks at only the best of each document.

    Its tables are memory views, whose items are much quicker to read than an array's.
    """

    def __init__(self, ranking: Ranking, options: Options) -> None:
        self.ranking, self.options, self.batch = ranking, options, ranking.batch
        batch, mentions, phrases = self.batch, self.batch.mentions, self.batch.phrases
        allowed = np.ones(len(phrases), bool)
        if options.threshold:
            allowed &= ranking.scores.round(DECIMALS) >= options.threshold
        # Whether each mention is of a form that was asked for: "e-mail" and "e mail" differ in length.
        self.fits: np.ndarray | None = None
        if options.min_words > 1 or options.max_words or options.candidates:
            fits = (mentions.lengths >= options.min_words) & (mentions.lengths <= (options.max_words or np.inf))
            self.fits = fits & batch.is_given if options.candidates else fits
            allowed &= phrases.count(self.fits) > 0
        self.excluded: dict[int, list[Span]] = {}
        if options.exclude:
            found, stride = options.exclude.find(batch.words), len(batch.words)
            is_banned = np.isin(mentions.lengths * stride + mentions.starts, found.lengths * stride + found.starts)
            allowed &= phrases.count(is_banned) == 0
            for start, length in zip(found.starts.tolist(), found.lengths.tolist(), strict=True):
                self.excluded.setdefault(int(batch.words.documents[start]), []).append((start, start + length))

        kept = allowed.nonzero()[0]
        documents = batch.phrase_documents[kept]
        self.ranked = kept[(documents * 4096.0 - ranking.logits[kept]).argsort()].data
        self.ranked_bounds = documents.searchsorted(np.arange(len(batch) + 1)).data
        self.logits, self.scores, self.mention_bounds = ranking.logits.data, ranking.scores.data, phrases.bounds.data
        starts = mentions.starts[phrases.members]
        self.starts, self.ends = starts.data, (starts + mentions.lengths[phrases.members]).data
        self.word_bounds, self.word_keys = batch.words.bounds.data, batch.words.keys.data
        self.lower_case_before = bounds_of(~has(batch.words.traits, Trait.CAPITALISED)).data

    def select(self, document: int) -> list[Choice]:
        """The phrases to show, best first."""
        options, count = self.options, self.options.most_phrases
        is_short = self.word_bounds[document + 1] - self.word_bounds[document] < ARTICLE_WORDS
        floor = self.ranking.floor if options.has_floor and is_short else None
        if floor is not None and self.is_about_nothing(document):
            return []
        choices = self._rank(document, floor or 0.0)
        if not options.diversity or count is None:
            return list(islice(choices, count))
        pool = list(islice(choices, DIVERSITY_POOL * count))
        pool[count:] = [choice for choice in pool[count:] if self.scores[choice.phrase] >= DIVERSITY_FLOOR]
        return self._diversify(document, pool, count)

    def is_about_nothing(self, document: int) -> bool:
        return self.ranking.log_counts is not None and self.ranking.log_counts[document] < math.log(LEAST_COUNT)

    def mentions_of(self, phrase: int) -> np.ndarray:
        return self.batch.phrases.members[self.mention_bounds[phrase] : self.mention_bounds[phrase + 1]]

    def _spans(self, phrase: int) -> list[Span]:
        first, end = self.mention_bounds[phrase], self.mention_bounds[phrase + 1]
        if end - first == 1:
            return [(self.starts[first], self.ends[first])]
        return sorted(zip(self.starts[first:end], self.ends[first:end], strict=True))

    def _rank(self, document: int, floor: float) -> Iterator[Choice]:
        """The allowed phrases, without those that only repeat another. The first is exempt from the floor."""
        ranked = self.ranked[self.ranked_bounds[document] : self.ranked_bounds[document + 1]]
        overlap = Overlap(self.excluded.get(document, []))
        name_endings: set[bytes] = set()
        lower_case = self.lower_case_before
        for place, phrase in enumerate(ranked):
            if self.scores[phrase] < floor and overlap.free:
                return
            spans = self._spans(phrase)
            if self.options.stop_words and self._has_stop_word(document, spans):
                continue
            if self.options.candidates:  # a user's own vocabulary has no repeats: each entry was asked for
                yield Choice(phrase, spans)
                continue
            start, end = spans[0]
            is_name = lower_case[start] == lower_case[end] and all(lower_case[a] == lower_case[b] for a, b in spans)
            if is_name and self.word_keys[start:end].tobytes() in name_endings:  # "Curie" after "Marie Curie"
                continue
            rivals = ranked[place + 1 : place + 1 + EXTENSIONS_TRIED]
            if not self._gives_way(document, phrase, spans, rivals, floor, overlap) and overlap.add(spans):
                if is_name:
                    name_endings.update(self.word_keys[word:end].tobytes() for word in range(start + 1, end))
                yield Choice(phrase, spans)

    def _gives_way(
        self, document: int, phrase: int, spans: list[Span], rivals: memoryview, floor: float, overlap: Overlap
    ) -> bool:
        for rival in rivals:
            if self.logits[rival] < self.logits[phrase] - EXTENSION_MARGIN or (
                self.scores[rival] < floor and overlap.free
            ):
                break
            longer = self._spans(rival)
            if extends(longer, spans) and overlap.add(longer, only_check=True):
                return not (self.options.stop_words and self._has_stop_word(document, longer))
        return False

    def _has_stop_word(self, document: int, spans: list[Span]) -> bool:
        words, stop_words = self.batch.words, self.options.stop_words
        spellings = {words.texts[document][words.starts[start] : words.ends[end - 1]] for start, end in spans}
        return stop_words is not None and any(stop_words.occur_in(s, words.languages[document]) for s in spellings)

    def _diversify(self, document: int, pool: list[Choice], count: int) -> list[Choice]:
        """Maximal marginal relevance: each pick weighs its score against its likeness to the picks before it."""
        if len(pool) <= count:
            return pool
        words, diversity = self.ranking.outputs.word_vectors, self.options.diversity
        centre = words[self.word_bounds[document] : self.word_bounds[document + 1]].mean(0)
        vectors = np.stack([words[slice(*choice.spans[0])].mean(0) for choice in pool]) - centre
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
        scores = self.ranking.scores[[choice.phrase for choice in pool]]
        merit = (1 - diversity) * scores / max(scores[0], 1e-9)
        picks, likeness = [0], vectors @ vectors[0]
        while len(picks) < count:
            gains = merit - diversity * likeness
            gains[picks] = -np.inf
            picks.append(int(gains.argmax()))
            likeness = np.maximum(likeness, vectors @ vectors[picks[-1]])
        return [pool[pick] for pick in sorted(picks)]
