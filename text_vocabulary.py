"""Given phrases, and where they occur: gold labels, and a user's `candidates` and `exclude`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from .text_keys import MAX_WORD_CHARACTERS, hash_keys, word_keys, words_key, words_of
from .text_language import get_language
from .text_traits import Trait, has
from .text_words import Words

PLAIN = re.compile(r"[\w\s-]*")
# Past this many words, a run goes on only as the start of an entry. Shorter ones may close up into one of its words.
FREE_WORDS = 3
# An entry's beginnings take memory by the square of its length, so a longer one is never found.
MAX_ENTRY_WORDS = 500


@dataclass
class Runs:
    """Runs of words."""

    starts: np.ndarray
    lengths: np.ndarray
    keys: np.ndarray

    @classmethod
    def join(cls, parts: Sequence["Runs"]) -> "Runs":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("starts", "lengths", "keys")))

    def __getitem__(self, chosen: np.ndarray | slice) -> "Runs":
        return Runs(self.starts[chosen], self.lengths[chosen], self.keys[chosen])


def phrase_hashes(phrases: Sequence[str], language: str) -> np.ndarray:
    return hash_keys([words_key(words_of(phrase, language), language) for phrase in phrases])[0]


def among(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """`np.isin`, without sorting the table again."""
    return ordered.take(ordered.searchsorted(keys), mode="clip") == keys if len(ordered) else np.zeros(len(keys), bool)


class Vocabulary:
    """Phrases to look for, whatever their length and form. The time to look hardly grows with their number."""

    def __init__(self, phrases: Sequence[str]) -> None:
        self.phrases = phrases
        self._tables: dict[str, _Table] = {}

    def keys(self, language: str) -> np.ndarray:
        """Each phrase's key, in their order."""
        return self._table(language).keys

    def entries_with(self, key: int, language: str) -> list[int]:
        """The places among the phrases of those that have this key."""
        table, wanted = self._table(language), np.uint64(key)
        return table.order[table.ordered.searchsorted(wanted) : table.ordered.searchsorted(wanted, "right")].tolist()

    def find(self, words: Words) -> Runs:
        languages = np.array(words.languages)
        return Runs.join(
            [
                self._table(code).find(words, (languages == code)[words.documents].nonzero()[0])
                for code in sorted(set(words.languages))
            ]
        )

    def _table(self, language: str) -> "_Table":
        if language not in self._tables:
            self._tables[language] = _Table(self.phrases, language)
        return self._tables[language]


class _Table:
    def __init__(self, phrases: Sequence[str], code: str) -> None:
        language, keys, beginnings, punctuated, loose = get_language(code), [], list[str](), [], []
        for phrase in phrases:
            words = words_of(phrase, code)
            keys.append(words_key(words, code))
            if not phrase.isascii():  # an unspaced script may be cut anywhere
                beginnings += accumulate(keys[-1][:MAX_WORD_CHARACTERS])
            if len(words) + phrase.count("-") > FREE_WORDS:
                beginnings += accumulate(_parts(phrase, code))
            punctuated.append(not PLAIN.fullmatch(phrase))
            ends = re.findall(r"[^\s-]+", " ".join(words[:1] + words[-1:]))
            loose.append(any(language.role_of(word.lower()) & Trait.FUNCTION_WORD for word in ends))
        self.keys = hash_keys(keys)[0]
        self.order = self.keys.argsort(kind="stable")
        self.ordered, self.beginnings = self.keys[self.order], np.unique(hash_keys(beginnings)[0])
        # Only "Washington, D.C." may match across punctuation, and "income" does not match "in come".
        self.punctuated, self.loose = (np.unique(self.keys[np.array(holds, bool)]) for holds in (punctuated, loose))

    def find(self, words: Words, starts: np.ndarray) -> Runs:
        is_function, joins = has(words.traits, Trait.FUNCTION_WORD), has(words.traits, Trait.JOINS_PREVIOUS)
        can_follow = np.append(~has(words.traits, Trait.STARTS_PARAGRAPH), False)
        can_follow[words.bounds] = False
        lone = Runs(starts, np.ones_like(starts), words.lone_keys[starts])
        found, keys, unbroken, length = [lone[among(lone.keys, self.ordered)]], words.keys[starts], starts >= 0, 1
        while len(starts):
            goes_on = can_follow[starts + length] & (length < FREE_WORDS or among(keys, self.beginnings))
            starts, keys, unbroken = starts[goes_on], keys[goes_on], unbroken[goes_on]
            last, length = starts + length, length + 1
            keys, unbroken = keys * words.shifts[last] + words.keys[last], unbroken & joins[last]
            hits = among(keys, self.ordered).nonzero()[0]
            hits = hits[unbroken[hits] | among(keys[hits], self.punctuated)]
            hits = hits[~(is_function[starts[hits]] | is_function[last[hits]]) | among(keys[hits], self.loose)]
            found.append(Runs(starts[hits], np.full(len(hits), length), keys[hits]))
        return Runs.join(found)


class StopWords:
    """Words, or runs of them, that no phrase may hold, not even as a part of a hyphenated word."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._keys: dict[str, set[str]] = {}

    def occur_in(self, phrase: str, language: str) -> bool:
        if language not in self._keys:
            self._keys[language] = {"".join(_parts(word, language)) for word in self.words}
        parts = _parts(phrase, language)
        runs = (run for start in range(len(parts)) for run in accumulate(parts[start:]))
        return not self._keys[language].isdisjoint(runs)


def _parts(phrase: str, code: str) -> list[str]:
    return [part for word in words_of(phrase, code)[:MAX_ENTRY_WORDS] for part in word_keys(word, code)]
