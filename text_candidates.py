"""Words to mentions and phrases: the one candidate builder that training, evaluation and every interface share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .text_detection import detect_language
from .text_keys import Groups
from .text_language import ENGLISH
from .text_names import Names, find_acronyms
from .text_tokens import PieceTokenizer, SpecialTokens
from .text_traits import Trait, following, has, previous
from .text_vocabulary import Runs, Vocabulary, among, phrase_hashes
from .text_words import Splitter, Words

REMEMBERED_WORDS = 100_000


@dataclass
class Batch:
    """Some texts, ready to be scored. A mention is a run of words; a document's mentions with one key are a phrase."""

    words: Words
    names: Names
    mentions: Runs  # the shortest first
    is_given: np.ndarray  # whether a mention is of the vocabulary that the batch was built with
    is_defined: np.ndarray  # whether it is an acronym that its text defines, or that acronym's long form
    phrases: Groups  # of mentions
    phrase_keys: np.ndarray
    phrase_documents: np.ndarray
    phrase_bounds: np.ndarray  # of each document's phrases

    def __len__(self) -> int:
        return len(self.words.texts)

    def phrases_in(self, phrase_lists: Sequence[Sequence[str]]) -> np.ndarray:
        """Which phrases are in their own document's list."""
        keys = [phrase_hashes(*pair) for pair in zip(phrase_lists, self.words.languages, strict=True)]
        documents = np.repeat(np.arange(len(self), dtype=np.uint64), list(map(len, keys)))
        own = self.words.documents[self.mentions.starts].astype(np.uint64)
        return self.phrases.count(among(self.mentions.keys + own, np.sort(np.concatenate(keys) + documents))) > 0


class CandidateBuilder:
    """Turns texts into a `Batch`. `config` is a checkpoint's, as a dictionary.

    Example:
        >>> batch = CandidateBuilder.for_model(model).build(["Sourdough rises on wild yeast."])
        >>> output = model(**inputs_for(batch, model.config))
    """

    def __init__(self, tokenizer: PieceTokenizer, config: Mapping[str, Any], capacity: int = REMEMBERED_WORDS) -> None:
        self.splitter = Splitter(tokenizer, config["window_size"], capacity)
        self.max_phrase_words = config["max_phrase_words"]
        self.max_name_words = config.get("max_name_words") or self.max_phrase_words
        self.prunes = config["prune_candidates"]
        self.is_everyday = config.get("everyday_candidates", False)
        self.is_multilingual = config.get("multilingual", False)

    @classmethod
    def for_model(cls, model: Any, tokenizer: Any = None, capacity: int = REMEMBERED_WORDS) -> Self:
        tokenizer = tokenizer or model.tokenizer
        if tokenizer is None:
            raise ValueError("This model came without a tokenizer. Pass one as tokenizer=.")
        special = SpecialTokens(tokenizer.cls_token, tokenizer.sep_token, tokenizer.pad_token, tokenizer.unk_token)
        return cls(PieceTokenizer(tokenizer.backend_tokenizer.to_str(), special), model.config.to_dict(), capacity)

    def language_of(self, text: str) -> str:
        """The language whose rules this checkpoint reads a text by."""
        return detect_language(text) if self.is_multilingual else ENGLISH

    def opening(self, text: str, max_windows: int | None, language: str) -> str:
        """As much of `text` as its first windows hold."""
        if max_windows is None or len(text) < max_windows * self.splitter.window_size // 2:
            return text
        words = self.splitter.split([text], [language])
        if len(words.window_bounds) - 1 <= max_windows:
            return text
        kept = words.token_words[: words.window_bounds[max_windows]].max() + 1
        return text[: words.starts[kept]] if kept < len(words) else text

    def build(
        self, texts: Sequence[str], languages: Sequence[str] | None = None, given: Vocabulary | None = None
    ) -> Batch:
        """The phrases of `given` are candidates whatever their form."""
        words = self.splitter.split(texts, languages or list(map(self.language_of, texts)))
        names = Names(words.traits)
        acronyms, long_forms = find_acronyms(words)
        found = given.find(words) if given else long_forms[:0]
        mentions = self._find_mentions(words, names)
        is_given = np.zeros(len(mentions.keys), bool)
        if len(found.keys) or len(acronyms):
            mentions, is_given = _merge(mentions, long_forms, found, len(words))

        documents, keys = words.documents[mentions.starts], mentions.keys
        is_defined = np.zeros(len(keys), bool)
        if len(acronyms):
            own, salt = documents.astype(np.uint64), words.documents[acronyms].astype(np.uint64)
            short_keys, firsts = np.unique(words.lone_keys[acronyms] + salt, return_index=True)
            is_short = among(keys + own, short_keys)
            keys = keys.copy()
            keys[is_short] = long_forms.keys[firsts[short_keys.searchsorted((keys + own)[is_short])]]
            is_defined = among(keys + own, np.sort(long_forms.keys + salt))

        phrases = Groups(keys, documents, len(texts))
        one_each = phrases.members[phrases.bounds[:-1]]
        bounds = documents[one_each].searchsorted(np.arange(len(texts) + 1))
        return Batch(words, names, mentions, is_given, is_defined, phrases, keys[one_each], documents[one_each], bounds)

    def _find_mentions(self, words: Words, names: Names) -> Runs:
        traits = words.traits
        fit, has_letter = ~has(traits, Trait.UNFIT), has(traits, Trait.HAS_LETTER)
        can_follow = np.append(fit & has(traits, Trait.JOINS_PREVIOUS), False)
        can_start, can_end, can_be_alone = self._edges(traits, names) if self.prunes else (fit, fit, fit)
        if self.is_everyday:
            can_follow[:-1] &= ~has(traits, Trait.CLAUSE_WORD)

        starts = (fit & can_start).nonzero()[0]
        alone = starts[can_be_alone[starts]]
        found = [Runs(alone, np.ones_like(alone), words.lone_keys[alone])]
        # Each round adds a word to the runs that can take one.
        keys, lettered = words.keys[starts], has_letter[starts] | (not self.prunes)
        is_name = (names.is_part & ~names.follows_part)[starts]
        for length in range(2, max(self.max_phrase_words, self.max_name_words) + 1):
            is_long = length > self.max_phrase_words
            goes_on = (can_follow[starts + length - 1] & (is_name | (not is_long))).nonzero()[0]
            starts = starts[goes_on]
            last = starts + length - 1
            keys = keys[goes_on] * words.shifts[last] + words.keys[last]
            lettered, is_name = lettered[goes_on] | has_letter[last], is_name[goes_on] & names.may_be_inside[last]
            chosen = can_end[last] & lettered
            if is_long:
                chosen &= is_name & ~names.precedes_part[last]
            chosen = chosen.nonzero()[0]
            found.append(Runs(starts[chosen], np.full(len(chosen), length), keys[chosen]))
        return Runs.join(found)

    def _edges(self, traits: np.ndarray, names: Names) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Which words a phrase may start with, end with, and consist of."""
        content, joins = ~has(traits, Trait.FUNCTION_WORD), has(traits, Trait.JOINS_PREVIOUS)
        is_label = has(traits, Trait.SINGLE_CAPITAL) & previous(has(traits, Trait.LETTERED_NOUN))  # vitamin A
        can_start, can_end = content & ~names.cannot_start, (content | is_label) & ~names.cannot_end
        # One Chinese character beside another word is most often a part of a word that the tokenizer lacks.
        has_neighbour = joins & previous(content) | following(joins & content)
        is_scrap = has(traits, Trait.ONE_CHARACTER) & has_neighbour
        can_be_alone = can_start & can_end & has(traits, Trait.HAS_LETTER) & ~is_scrap
        if self.is_everyday:
            particle = has(traits, Trait.PARTICLE) & joins & previous(has(traits, Trait.PARTICLE_VERB))
            can_start, can_end = can_start | has(traits, Trait.NEGATOR), can_end | particle
            can_be_alone &= ~following(particle & ~following(joins & content))  # but "power in rural areas"
        return can_start, can_end, can_be_alone


def _merge(proposed: Runs, long_forms: Runs, given: Runs, word_count: int) -> tuple[Runs, np.ndarray]:
    """Each run once, the shortest first, and whether it is among the `given` ones."""
    runs = Runs.join([given, proposed, long_forms])
    _, firsts = np.unique(runs.lengths * word_count + runs.starts, return_index=True)
    return runs[firsts], firsts < len(given.starts)
