"""The records that a user sees. Strings are made only here, and only for the phrases that were chosen."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from .text_keys import words_key
from .text_labels import Labels
from .text_options import Options
from .text_overlap import Span
from .text_scores import PARTS, Ranking
from .text_selection import DECIMALS, Choice, Selector

Record = dict[str, Any]


class Recorder:
    """Makes the records of a batch's documents."""

    def __init__(self, ranking: Ranking, options: Options) -> None:
        self.ranking, self.options, self.batch = ranking, options, ranking.batch
        # Several phrases may have one label, so labels are counted only once they are merged.
        is_labelled = isinstance(options.candidates, Labels)
        self.selector = Selector(ranking, replace(options, top_k=None) if is_labelled else options)
        words = self.batch.words
        self.starts, self.ends = words.starts.data, words.ends.data
        self.is_defined = (self.batch.phrases.count(self.batch.is_defined) > 0).data
        if options.explain:
            # Ranking is blind to what all candidates get alike, so each part is told against its document's mean.
            documents = words.documents[self.batch.mentions.starts]
            sums = [np.bincount(documents, part, len(self.batch)) for part in ranking.outputs.mention_parts.T]
            self.mean_parts = np.transpose(sums / np.bincount(documents, minlength=len(self.batch)).clip(min=1))

    def records(self, document: int) -> list[Record]:
        choices = self.selector.select(document)
        if isinstance(self.options.candidates, Labels):
            return self._by_label(document, choices, self.options.candidates)[: self.options.most_phrases]
        return [self.record(document, choice) for choice in choices]

    def record(self, document: int, choice: Choice) -> Record:
        words, starts, ends, (phrase, spans) = self.batch.words, self.starts, self.ends, choice
        text, keyed, shown = words.texts[document], spans[0], spans[0]
        if len(spans) > 1:
            fitting = spans if self.selector.fits is None else self._fitting(phrase)
            if self.is_defined[phrase]:  # an acronym goes under its long form
                keyed = max(spans, key=lambda span: span[1] - span[0])
                fitting = [(first, end) for first, end in fitting if end - first > 1] or fitting
            shown = self._best_spelled(text, fitting)
        start, end = starts[shown[0]], ends[shown[1] - 1]
        record = {
            "keyphrase": text[start:end],
            "key": words_key([text[starts[word] : ends[word]] for word in range(*keyed)], words.languages[document]),
            "score": round(self.selector.scores[phrase], DECIMALS),
            "start": start,
            "end": end,
            "mentions": [[starts[first], ends[last - 1]] for first, last in spans],
        }
        if self.options.explain:
            parts = self.ranking.outputs.mention_parts[self.selector.mentions_of(phrase)]
            best = parts[parts.sum(-1).argmax()] - self.mean_parts[document]
            record["explanation"] = dict(zip(PARTS, best.round(DECIMALS).tolist(), strict=True))
        return record

    def _fitting(self, phrase: int) -> list[Span]:
        own = self.selector.mentions_of(phrase)
        runs = self.batch.mentions[own[np.asarray(self.selector.fits)[own]]]
        return sorted(zip(runs.starts.tolist(), (runs.starts + runs.lengths).tolist(), strict=True))

    def _best_spelled(self, text: str, spans: list[Span]) -> Span:
        """The commonest spelling that is on one line; among equals, not the one in a heading's capitals."""
        spellings = [text[self.starts[first] : self.ends[end - 1]] for first, end in spans]
        if spellings.count(spellings[0]) == len(spellings):
            return spans[0]
        counts = Counter(spellings)
        best = min(counts, key=lambda s: (len(s.splitlines()), -counts[s], sum(map(str.isupper, s))))
        return spans[spellings.index(best)]

    def _by_label(self, document: int, choices: list[Choice], labels: Labels) -> list[Record]:
        """For each label, the record of its best phrase, with the mentions of all of them."""
        found: dict[str, Record] = {}
        for choice in choices:
            record, own = self.record(document, choice), self.selector.mentions_of(choice.phrase)
            for key in sorted(set(self.batch.mentions.keys[own[self.batch.is_given[own]]].tolist())):
                for label in labels.labels_of(key, self.batch.words.languages[document]):
                    best = found.setdefault(label, record | {"label": label})
                    best["mentions"] = _outermost([*best["mentions"], *record["mentions"]])
        return list(found.values())


def _outermost(mentions: list[list[int]]) -> list[list[int]]:
    kept: list[list[int]] = []
    for start, end in sorted(mentions, key=lambda mention: (mention[0], -mention[1])):
        if not kept or end > kept[-1][1]:
            kept.append([start, end])
    return kept
