"""Names that must stay whole, and acronyms that a text defines."""

import re

import numpy as np

from .text_traits import Trait, following, has, previous
from .text_vocabulary import Runs
from .text_words import Words

MAX_ACRONYM_LETTERS = 10
MAX_LONG_FORM_WORDS = 8


class Names:
    """Masks over the words of a batch."""

    def __init__(self, traits: np.ndarray) -> None:
        joins, function = has(traits, Trait.JOINS_PREVIOUS), has(traits, Trait.FUNCTION_WORD)
        capital = has(traits, Trait.CAPITALISED | Trait.UPPER_CASE)
        self.is_part = capital & ~function
        self.may_be_inside = capital | has(traits, Trait.HAS_DIGIT) | function & ~has(traits, Trait.CLAUSE_WORD)

        link = function & joins & previous(self.is_part) & following(joins & self.is_part)
        self.follows_part = joins & previous(self.is_part)
        self.follows_link, self.precedes_link = previous(link), following(link)
        self.precedes_part = following(joins & self.is_part)

        # "Spencer" is half of "Marks & Spencer", and "Madrid Fault" of "New Madrid Fault". But at the start of a
        # sentence, "New" is as likely to be just an adjective.
        ampersand = link & has(traits, Trait.AMPERSAND)
        opener = (traits & (Trait.NAME_OPENER | Trait.STARTS_SENTENCE) == Trait.NAME_OPENER) & ~previous(capital)
        self.cannot_start = previous(ampersand) | previous(opener) & joins & capital
        self.cannot_end = following(ampersand)


def find_acronyms(words: Words) -> tuple[np.ndarray, Runs]:
    """Each acronym that a bracket defines, as a word, and the run of words that it stands for."""
    traits, acronyms, starts, lengths, keys = words.traits, [], [], [], []
    is_short_form = has(traits, Trait.UPPER_CASE) & (words.ends - words.starts <= MAX_ACRONYM_LETTERS)
    opens = has(traits, Trait.FOLLOWS_BRACKET)
    opens[words.bounds[words.bounds < len(words)]] = False
    alone_inside = opens & is_short_form & ~has(traits, Trait.JOINS_NEXT)
    before_bracket = is_short_form & following(opens & has(traits, Trait.JOINS_NEXT))
    for acronym in (alone_inside | before_bracket).nonzero()[0].tolist():
        letters = re.sub(r"s$|[\W_]", "", words.spelling(acronym)).lower()
        step = -1 if alone_inside[acronym] else 1
        run = _unbroken_run(traits, acronym + step, step)
        # Before a bracket the long form is the shortest run that fits. Inside one it is the whole.
        for long_form in [run[-count:] for count in range(2, len(run) + 1)] if step < 0 else [run]:
            content = [words.spelling(word).lower() for word in long_form if not traits[word] & Trait.FUNCTION_WORD]
            if not (traits[long_form[0]] | traits[long_form[-1]]) & Trait.FUNCTION_WORD and _spells(letters, content):
                key = 0
                for word in long_form:
                    key = (key * int(words.shifts[word]) + int(words.keys[word])) % 2**64
                for column, value in (
                    (acronyms, acronym),
                    (starts, long_form[0]),
                    (lengths, len(long_form)),
                    (keys, key),
                ):
                    column.append(value)
                break
    return np.array(acronyms, np.int64), Runs(
        np.array(starts, np.int64), np.array(lengths, np.int64), np.array(keys, np.uint64)
    )


def _unbroken_run(traits: np.ndarray, word: int, step: int) -> list[int]:
    run = [word]
    while len(run) < MAX_LONG_FORM_WORDS and traits[run[-1]] & (Trait.JOINS_NEXT if step > 0 else Trait.JOINS_PREVIOUS):
        run.append(run[-1] + step)
    return sorted(run)


def _spells(letters: str, content_words: list[str]) -> bool:
    """Whether the letters occur in order, the first at the very start, and each word starts with one of them.

    One word may go without, as "Prevention" does in the CDC.
    """
    rest = iter(" ".join(content_words))
    unused = sum(word[0] not in letters for word in content_words)
    return content_words[0][0] == letters[:1] and unused <= (len(content_words) > 3) and all(c in rest for c in letters)
