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
    traits = words.traits
    is_short_form = has(traits, Trait.UPPER_CASE) & (words.ends - words.starts <= MAX_ACRONYM_LETTERS)
    opens = has(traits, Trait.FOLLOWS_BRACKET)
    opens[words.bounds[words.bounds < len(words)]] = False
    alone_inside = opens & is_short_form & ~has(traits, Trait.JOINS_NEXT)
    before_bracket = is_short_form & following(opens & has(traits, Trait.JOINS_NEXT))
    found = {
        acronym: run
        for acronym in (alone_inside | before_bracket).nonzero()[0].tolist()
        if (run := _long_form(words, acronym, -1 if alone_inside[acronym] else 1))
    }
    starts, lengths = np.array([(run[0], len(run)) for run in found.values()], np.int64).reshape(-1, 2).T
    keys = np.zeros(len(found), np.uint64)
    for step in range(lengths.max(initial=0)):
        word = starts + np.minimum(step, lengths - 1)
        keys = np.where(step < lengths, keys * words.shifts[word] + words.keys[word], keys)
    return np.array(list(found), np.int64), Runs(starts, lengths, keys)


def _long_form(words: Words, acronym: int, side: int) -> list[int] | None:
    """Before the acronym, it is the shortest run that spells it. After it, it is all that the bracket holds."""
    letters, run = (
        re.sub(r"s$|[\W_]", "", words.spelling(acronym)).lower(),
        _unbroken_run(words.traits, acronym + side, side),
    )
    content = {word: words.spelling(word).lower() for word in run if not words.traits[word] & Trait.FUNCTION_WORD}
    for form in [run[-count:] for count in range(2, len(run) + 1)] if side < 0 else [run]:
        if form[0] in content and form[-1] in content and _spells(letters, [content[w] for w in form if w in content]):
            return form
    return None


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
