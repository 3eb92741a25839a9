"""Why a gold phrase is not among its text's candidates, and so can't be learned."""

from collections.abc import Iterable
from typing import Any

from ..text_candidates import Batch, CandidateBuilder
from ..text_traits import Trait, has
from ..text_vocabulary import Vocabulary

EXAMPLES = 3


def explain_misses(documents: Iterable[dict[str, Any]], builder: CandidateBuilder) -> dict[str, list[str]]:
    """For each reason, a few of the phrases that it holds for."""
    misses: dict[str, dict[str, None]] = {}
    for document in documents:
        batch = builder.build([document["text"]])
        for phrase in document["keyphrases"]:
            if not batch.phrases_in([[phrase]]).any():
                misses.setdefault(_reason(phrase, batch, builder.max_phrase_words), {})[phrase] = None
    by_count = sorted(misses, key=lambda reason: -len(misses[reason]))
    return {reason: list(misses[reason])[:EXAMPLES] for reason in by_count}


def _reason(phrase: str, batch: Batch, max_words: int) -> str:
    runs = Vocabulary([phrase]).find(batch.words)
    if not len(runs.keys):
        is_written = phrase.casefold() in batch.words.texts[0].casefold()
        return "only a part of a longer word, or cut by a line break" if is_written else "not in the text"
    traits = batch.words.traits[runs.starts[0] :][: runs.lengths[0]]
    if has(traits, Trait.UNFIT).any() or not has(traits[1:], Trait.JOINS_PREVIOUS).all():
        return "has punctuation or an address in it"
    if len(traits) > max_words:
        return f"longer than {max_words} words"
    if has(traits[[0, -1]], Trait.FUNCTION_WORD).any():
        return "starts or ends with a function word"
    return "a piece of a name or of a clause" if has(traits, Trait.HAS_LETTER).any() else "only a number"
