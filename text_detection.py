"""Which language a text is in. A library decides, unless the text is plainly English."""

import importlib
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from .text_english import FUNCTION_WORDS as ENGLISH_WORDS
from .text_function_words import FUNCTION_WORDS, NEGATORS
from .text_language import ENGLISH, UNKNOWN

SAMPLE_CHARACTERS = 600
GLANCE_CHARACTERS = 160
# Of a text with hardly a foreign sign, this share of English words settles it. A function word counts twice.
KNOWN_SHARE = 0.55
LETTERS = re.compile(r"[^\W\d_]+")
NOT_PROSE = re.compile(r"\S*(?:://|@|www\.)\S*")
_FOREIGN = frozenset().union(*FUNCTION_WORDS.values(), *NEGATORS.values())
# Words of other languages that English text often has too.
_SHARED = frozenset(
    """
    ad al ale ben bin bis co com come con da dan dare de del den die dies do door e ed el era et fra go hat hay hem
    hi ma man mes met mi min mon ne non o os par per plus po pod pour pro se sea son ta ten tot u um un van var via
    war y ya yo z
    """.split()
)
ONLY_ENGLISH = ENGLISH_WORDS - _FOREIGN - {"&", "am", "at", "for", "had", "i", "per", "under", "via", "vs"}
NEVER_ENGLISH = _FOREIGN - ENGLISH_WORDS - _SHARED
TRAINED = ("en", *FUNCTION_WORDS)
OTHERS = """
    af am az be bg bn ca cs cy da el et eu fa fi ga gl gu he hr hu hy id is ka kk km kn lo lt lv mk ml mn mr ms my ne
    no pa ro si sk sl sq sr sv sw ta te th tl uk ur vi
    """.split()
LANGUAGES = frozenset([*TRAINED, *OTHERS])
# On a few words the detector is easily swayed, so a rarer language must win by more: these are logs of odds.
ENGLISH_PRIOR, TRAINED_PRIOR = 16.0, 11.0
# It goes by letters, so a few loanwords outweigh a sentence's English grammar unless that counts too.
FUNCTION_WORD_WEIGHT = 20.0


def language_code(tag: str) -> str | None:
    """The code in a tag, as "pt" in "pt-BR". `None` if it names no language that we know."""
    code = re.split("[-_]", tag.lower())[0]
    return code if code in LANGUAGES else None


def detect_language(text: str, is_english_word: Callable[[str], bool] | None = None) -> str:
    """An ISO 639-1 code. `is_english_word` spares the detector the short texts that have no function word."""
    sample = _sample(text)
    if is_plainly_english(sample, is_english_word):
        return ENGLISH
    detector = _detector()
    if detector is None:
        return UNKNOWN
    ranking = detector.rank(NOT_PROSE.sub(" ", sample))
    words = sample.lower().split()
    for_english = FUNCTION_WORD_WEIGHT * (
        len(ONLY_ENGLISH.intersection(words)) - len(NEVER_ENGLISH.intersection(words))
    )
    return max(ranking, key=lambda pair: pair[1] + _prior(pair[0]) + max(for_english, 0) * (pair[0] == ENGLISH))[0]


def is_plainly_english(sample: str, is_english_word: Callable[[str], bool] | None) -> bool:
    middle = max(len(sample) - GLANCE_CHARACTERS, 0) // 2
    glance = sample[middle : middle + GLANCE_CHARACTERS]
    if glance.isascii():
        words = glance.lower().split()
        if len(ONLY_ENGLISH.intersection(words)) > 1 + len(words) // 16 and NEVER_ENGLISH.isdisjoint(words):
            return True
    words = LETTERS.findall(sample if sample.isascii() else NOT_PROSE.sub(" ", sample))
    plain = [word.lower() for word in words if not word.isupper()] or [word.lower() for word in words]  # no acronyms
    # A variable called w is one foreign word, however often it comes.
    english, foreign = (len(known.intersection(plain)) for known in (ONLY_ENGLISH, NEVER_ENGLISH))
    accented = sum(len(word) for word in set(words) if not word.isascii()) / 4
    if not words or english > 2 * (foreign + accented) + len(set(words)) / 16:
        return True
    if foreign + accented > len(set(words)) / 30 or is_english_word is None:
        return False
    known = sum(is_english_word(word) or is_english_word(word.removesuffix("s")) for word in plain)
    return known + english >= KNOWN_SHARE * len(plain)


def _sample(text: str) -> str:
    """A long text is sampled throughout, as a page's menu or a thesis's abstract may be in another language."""
    if len(text) <= SAMPLE_CHARACTERS:
        return text
    size = SAMPLE_CHARACTERS // 3
    return " ".join(text[start : start + size] for start in ((len(text) - size) * part // 6 for part in (1, 3, 5)))


def _prior(language: str) -> float:
    return ENGLISH_PRIOR if language == ENGLISH else TRAINED_PRIOR if language in TRAINED else 0.0


@cache
def _detector() -> Any:
    """py3langid's, or `None` where remote code runs without it."""
    try:
        langid = importlib.import_module("py3langid.langid")
    except ImportError:
        return None
    detector = langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)
    detector.set_languages(LANGUAGES.intersection(detector.labels))
    return detector
