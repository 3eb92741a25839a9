"""A request's `parameters` as `Options`, within limits on what they may cost."""

import json

import numpy as np
from fastapi import HTTPException

from ..extractor import Extractor
from ..text_options import Options
from ..text_vocabulary import Runs, Vocabulary
from ..text_words import Words
from .schema import MAX_NAME_CHARACTERS

MAX_CHARACTERS, MAX_FOCUS_CHARACTERS, MAX_MATCHED_WORDS = 200_000, 500, 1_000_000


def prepare_options(extractor: Extractor, parameters: str) -> Options:
    """`parameters` is JSON, so that it can be a cache's key."""
    if len(parameters) > MAX_CHARACTERS:
        advice = "Give a larger vocabulary to the server as it starts."
        raise HTTPException(422, f"parameters has over {MAX_CHARACTERS:,} characters. {advice}")
    given = {name[:MAX_NAME_CHARACTERS]: value for name, value in json.loads(parameters).items()}
    try:
        options = extractor.options_with(given)
    except (TypeError, ValueError) as error:
        raise HTTPException(422, str(error)) from None
    if given.get("focus") and len(str(options.focus)) > MAX_FOCUS_CHARACTERS:
        raise HTTPException(422, f"focus has over {MAX_FOCUS_CHARACTERS} characters.")
    for name in filter(given.get, ("candidates", "exclude")):
        _limit_matches(name, getattr(options, name))
    return options


def _limit_matches(name: str, vocabulary: Vocabulary) -> None:
    """Time and memory follow the matches, and a few kilobytes of phrases can match each word thousands of times."""
    find = vocabulary.find

    def find_within_limit(words: Words) -> Runs:
        found = find(words)
        entries = np.sort(np.concatenate([vocabulary.keys(language) for language in set(words.languages)]))
        entries_matched = entries.searchsorted(found.keys, "right") - entries.searchsorted(found.keys)
        if found.lengths @ entries_matched > MAX_MATCHED_WORDS:
            raise HTTPException(422, f"The phrases of {name} match over {MAX_MATCHED_WORDS:,} words between them.")
        return found

    vocabulary.find = find_within_limit  # type: ignore[method-assign]
