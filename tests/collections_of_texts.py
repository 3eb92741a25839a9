"""Texts that nobody shares, and an extractor that finds just the phrases that a test is about."""

import random
import re
from string import ascii_lowercase

from hybridmatch import phrase_key
from hybridmatch.themes import find_themes


def prose(seed, length=6):
    """Lower-case words that no other seed gives."""
    rng = random.Random(seed)
    return " ".join("".join(rng.choices(ascii_lowercase, k=6)) for _ in range(length))


def about(phrase, count, seed=""):
    return [f"{prose(f'{phrase}{seed}{i}', 3)} {phrase} {prose(f'{i}{seed}{phrase}', 4)}." for i in range(count)]


def finder(*phrases, most=None):
    def records(text):
        found = [[list(match.span()) for match in re.finditer(phrase, text, re.IGNORECASE)] for phrase in phrases]
        spelled = [(text[slice(*mentions[0])], mentions) for mentions in found if mentions]
        return [{"keyphrase": s, "key": phrase_key(s), "score": 0.5, "mentions": m} for s, m in spelled][:most]

    return lambda texts: map(records, texts)


def counted(texts, *phrases, **options):
    """Each theme's documents, which must be the same from texts as from their records."""
    find = finder(*phrases)
    results = [find_themes(texts, **how, **options) for how in ({"extractor": find}, {"records": find(texts)})]
    from_texts, from_records = ({theme["keyphrase"]: theme["documents"] for theme in own} for own in results)
    assert from_texts == from_records
    return from_texts
