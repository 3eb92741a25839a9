"""From a document's scored phrases to the records that a user sees."""

import difflib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from itertools import compress, islice
from numbers import Integral, Real
from typing import Any

import numpy as np

from .candidates import Document, Vocabulary
from .redundancy import Redundancy, Span
from .scorers import PARTS

DECIMALS = 4
# `diversity` chooses among this many times `top_k` of the best phrases.
DIVERSITY_POOL = 5


@dataclass(frozen=True)
class Selection:
    """The options that choose among scored phrases. `KeyphraseExtractionPipeline` describes them."""

    top_k: int | None = 5
    threshold: float = 0.0
    min_words: int = 1
    max_words: int | None = None
    diversity: float = 0.0
    candidates: Vocabulary | None = None
    exclude: Vocabulary | None = None
    explain: bool = False

    def __post_init__(self) -> None:
        for name in ("top_k", "min_words", "max_words"):
            value = getattr(self, name)
            unlimited = value is None and name != "min_words"
            if not unlimited and not (_is_number(value, Integral) and value >= 1):
                raise ValueError(f"{name} must be a whole number of 1 or more, not {value!r}.")
        for name in ("threshold", "diversity"):
            value = getattr(self, name)
            if not (_is_number(value, Real) and 0 <= value <= 1):
                raise ValueError(f"{name} must be a number from 0 to 1, not {value!r}.")
        if self.max_words is not None and self.min_words > self.max_words:
            raise ValueError(f"min_words ({self.min_words}) is more than max_words ({self.max_words}).")
        if not isinstance(self.explain, bool):
            raise ValueError(f"explain must be True or False, not {self.explain!r}.")

    @classmethod
    def refuse_unknown(cls, names: Iterable[str]) -> None:
        known = [field.name for field in fields(cls)] + ["style", "batch_size"]
        for name in names:
            if name not in known:
                hint = "".join(f" Did you mean {close!r}?" for close in difflib.get_close_matches(name, known, n=1))
                raise TypeError(f"Unknown option {name!r}.{hint} The options are {', '.join(known)}.")


def _is_number(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


@dataclass
class ScoredDocument:
    """A document with its own share of a `KeyphraseOutput`."""

    document: Document
    logits: np.ndarray
    scores: np.ndarray
    scale_inputs: np.ndarray
    mention_parts: np.ndarray
    word_vectors: np.ndarray


@dataclass
class Phrase:
    """One phrase of a document, with its mentions in order."""

    index: int
    mentions: np.ndarray
    spans: list[Span]
    fits: np.ndarray  # whether each has a length that was asked for: "e-mail" and "e mail" differ


def select(scored: ScoredDocument, selection: Selection) -> list[Phrase]:
    """The phrases to show, best first."""
    ranked = _rank(scored, selection)
    if not selection.diversity or selection.top_k is None:
        return list(islice(ranked, selection.top_k))
    pool = list(islice(ranked, DIVERSITY_POOL * selection.top_k))
    return _diversify(scored, pool, selection.top_k, selection.diversity)


def to_record(scored: ScoredDocument, phrase: Phrase, explain: bool) -> dict[str, Any]:
    document = scored.document
    mentions = [[int(document.word_starts[first]), int(document.word_ends[end - 1])] for first, end in phrase.spans]
    spellings = [document.text[start:end] for start, end in mentions]
    counts = Counter(compress(spellings, phrase.fits))
    # The commonest spelling that is on one line; among equals, not the one in a heading's capitals.
    shown = min(counts, key=lambda s: (len(s.splitlines()), -counts[s], sum(map(str.isupper, s))))
    start, end = mentions[spellings.index(shown)]
    score = round(float(scored.scores[phrase.index]), DECIMALS)
    record = {"keyphrase": shown, "score": score, "start": start, "end": end, "mentions": mentions}
    if explain:
        parts = scored.mention_parts[phrase.mentions]
        # Ranking is blind to what all candidates get alike, so each part is told against its mean.
        best = parts[parts.sum(-1).argmax()] - scored.mention_parts.mean(0, dtype=np.float64)
        record["explanation"] = {name: round(float(part), DECIMALS) for name, part in zip(PARTS, best, strict=True)}
    return record


def _rank(scored: ScoredDocument, selection: Selection) -> Iterator[Phrase]:
    """The phrases that pass the filters, best first, without those that only repeat a better one."""
    document = scored.document
    allowed = scored.scores.astype(np.float64).round(DECIMALS) >= selection.threshold
    if selection.candidates:
        allowed &= np.isin(document.phrase_keys, selection.candidates.keys)
    if selection.exclude:
        allowed &= ~np.isin(document.phrase_keys, selection.exclude.keys)
    lengths = document.mention_lengths
    fits = (lengths >= selection.min_words) & (lengths <= (selection.max_words or np.inf))
    allowed &= np.bincount(document.mention_phrases, weights=fits) > 0

    by_phrase = np.argsort(document.mention_phrases, kind="stable")
    bounds = np.concatenate([[0], np.bincount(document.mention_phrases).cumsum()])
    indices = np.flatnonzero(allowed)
    redundancy = Redundancy(document)
    for index in indices[np.argsort(-scored.logits[indices], kind="stable")]:
        mentions = by_phrase[bounds[index] : bounds[index + 1]]
        starts = document.mention_starts[mentions]
        spans = list(zip(starts.tolist(), (starts + lengths[mentions]).tolist(), strict=True))
        # A user's own vocabulary has no fragments: each entry was asked for.
        if selection.candidates or not redundancy.rules_out(spans):
            redundancy.add(spans)
            yield Phrase(int(index), mentions, spans, fits[mentions])


def _diversify(scored: ScoredDocument, pool: list[Phrase], count: int, diversity: float) -> list[Phrase]:
    """Maximal marginal relevance: each pick weighs its score against its likeness to the picks before it."""
    if len(pool) <= count:
        return pool
    words = scored.word_vectors
    vectors = np.stack([words[slice(*phrase.spans[0])].mean(0) for phrase in pool]) - words.mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    scores = scored.scores[[phrase.index for phrase in pool]]
    merit = (1 - diversity) * scores / max(scores[0], 1e-9)
    picks, likeness = [0], vectors @ vectors[0]
    while len(picks) < count:
        gains = merit - diversity * likeness
        gains[picks] = -np.inf
        picks.append(int(gains.argmax()))
        likeness = np.maximum(likeness, vectors @ vectors[picks[-1]])
    return [pool[pick] for pick in sorted(picks)]
