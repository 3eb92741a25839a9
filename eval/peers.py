"""YAKE and KeyBERT, set up as their users would for each language. Each library is imported when it is asked for."""

import re
from collections.abc import Callable
from functools import cache

from ..formats.text import InputError
from ..text_pieces import UNSPACED
from .documents import Document

KEYBERT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
YAKE_MAX_WORDS = 3
# Those that yake-rust has stop words for. It panics at any other.
YAKE_LANGUAGES = (
    "ar bg da de el en es et fa fi fr hi hr hu hy id it ja lt lv nl no pl pt ro ru sk sl sv tr uk zh".split()
)
UNSPACED_LANGUAGES = ("ja", "zh")
UNSPACED_RUN = re.compile(f"{UNSPACED.pattern}+")
ADDED_SPACE = re.compile(f"(?<={UNSPACED.pattern}) | (?={UNSPACED.pattern})")
WESTERN_MARKS = str.maketrans({wide: f"{mark} " for wide, mark in zip("。！？，、；：", ".!?,,;:", strict=True)})

Peer = Callable[[list[Document], int], list[list[str]]]


def yake() -> Peer:
    from yake import KeywordExtractor

    extractor = cache(lambda language, k: KeywordExtractor(lan=language, n=YAKE_MAX_WORDS, top=k))
    return _one_at_a_time(lambda text, language, k: extractor(language, k).extract_keywords(text))


def yake_rust() -> Peer:
    from yake_rust import Yake

    @cache
    def extractor(language: str) -> Yake:
        if language not in YAKE_LANGUAGES:
            return Yake(stopwords=set(), ngrams=YAKE_MAX_WORDS)
        return Yake(language=language, ngrams=YAKE_MAX_WORDS)

    return _one_at_a_time(lambda text, language, k: extractor(language).get_n_best(text, n=k))


def keybert(encoder: str = KEYBERT_ENCODER) -> Peer:
    from keybert import KeyBERT

    model = KeyBERT(encoder)

    def extract(documents: list[Document], k: int) -> list[list[str]]:
        found = model.extract_keywords(list(map(_spaced, documents)), keyphrase_ngram_range=(1, 2), top_n=k)
        # It unwraps a list of one, and gives a bare [] when no text has a word.
        return list(map(_closed_up, documents, [found] * len(documents) if len(documents) == 1 or not found else found))

    return extract


def _one_at_a_time(extract: Callable[[str, str, int], list[tuple[str, float]]]) -> Peer:
    return lambda documents, k: [_closed_up(d, extract(_spaced(d), d["language"], k)) for d in documents]


def _spaced(document: Document) -> str:
    """The peers take words to lie between spaces, so ICU's dictionary puts some into Chinese and Japanese."""
    if document["language"] not in UNSPACED_LANGUAGES:
        return document["text"]
    try:
        from icu4py.breakers import WordBreaker
    except ImportError as error:
        raise InputError("Splitting Chinese and Japanese needs icu4py, from hybridmatch's `peers` extra.") from error
    text = UNSPACED_RUN.sub(lambda run: f" {' '.join(WordBreaker(run[0], document['language']))} ", document["text"])
    return text.translate(WESTERN_MARKS)


def _closed_up(document: Document, scored: list[tuple[str, float]]) -> list[str]:
    is_spaced = document["language"] in UNSPACED_LANGUAGES
    return [ADDED_SPACE.sub("", phrase) if is_spaced else phrase for phrase, _ in scored]
