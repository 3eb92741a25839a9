"""Zero-shot extraction by a language model, and its rating of gold labels (the paper's section 4.4)."""

import json
import re
from contextlib import suppress
from pathlib import Path

from ..formats.text import InputError, decode

EXTRACTION_PROMPTS = {
    "keywords": "List the keywords of the text below.\n\n{document}",
    "keyphrases": "List the keyphrases of the text below.\n\n{document}",
    "json": (
        "A keyphrase is a short phrase, copied from a document, that names one of its main topics. Find the {k} best "
        "keyphrases of the document below, and put the most important first. Reply with a JSON array of strings and "
        "nothing else.\n\nDocument:\n{document}"
    ),
}
RATING_PROMPT = (
    "Someone labelled the document below with keyphrases. Judge the labels: do they name its main topics, leave none "
    "out, and include nothing beside the point? Give your reason in a sentence or two. Then write "
    '"Rating:" and your mark, a whole number from 1 (useless) to 10 (flawless).\n\n'
    "Document:\n{document}\n\nKeyphrases:\n{keyphrases}"
)
LIST_ITEM = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+(.+)$", re.MULTILINE)
GLOSS = re.compile(r"(?:: | [-–—] |:\*\*).*")
PREAMBLE = re.compile(r"\A[^\n:]*(?:key ?words?|key ?phrases?|here)[^\n:]*:", re.IGNORECASE)
PROSE = re.compile(r"\b(?:is|are|was|cannot|can't|[Ss]orry)\b|(?:^|, )I\b|[\[\]{}]")
# Some chat templates put the opening tag in the prompt.
REASONING = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
RATING = re.compile(
    r"rating(?:\s*\([^)]*\))?+\W{0,6}(\d+(?:\.\d+)?)(?:\s*(?:/|out of)\s*(\d+))?|^\W*(\d+)\W*$", re.IGNORECASE
)
# Anything longer is a sentence.
MAX_PHRASE_WORDS = 8


def load_prompt(name_or_path: str) -> str:
    if name_or_path in EXTRACTION_PROMPTS:
        return EXTRACTION_PROMPTS[name_or_path]
    if not Path(name_or_path).is_file():
        raise InputError(f"--llm-prompt must be a file, or one of {', '.join(EXTRACTION_PROMPTS)}.")
    prompt = decode(Path(name_or_path).read_bytes())
    if "{document}" not in prompt:
        raise InputError(f"{name_or_path} must say {{document}} where the text goes.")
    return prompt


def fill(prompt: str, **values: object) -> str:
    """Fill in the named places in one pass, and leave every other brace alone."""
    return re.sub(r"\{(\w+)\}", lambda place: str(values.get(place[1], place[0])), prompt)


def parse_keyphrases(reply: str) -> list[str] | None:
    """The phrases of a JSON array or of a bulleted, numbered or plain list. `None` for any other reply."""
    reply = REASONING.sub("", reply).strip()
    if array := re.search(r'\[\s*(?:"|\]$)', reply):
        with suppress(ValueError):
            listed = json.JSONDecoder().raw_decode(reply, array.start())[0]
            if all(isinstance(phrase, str) for phrase in listed):
                return listed
        return None
    marked = [GLOSS.sub("", item) for item in LIST_ITEM.findall(reply) if not item.rstrip().endswith(":")]
    items = marked or re.split(r"[,;\n]", PREAMBLE.sub("", reply))
    phrases = [phrase for item in items if (phrase := item.strip(" \t\r*\"'`.:"))]
    short = [phrase for phrase in phrases if len(phrase.split()) <= MAX_PHRASE_WORDS]
    is_prose = len(short) < max(len(phrases), 2) or PROSE.search(" , ".join(phrases))
    return (short or None) if marked or not is_prose else None


def parse_rating(reply: str) -> int | None:
    """The last rating in the reply, if it is a whole number from 1 to 10."""
    found = RATING.findall(REASONING.sub("", reply).strip())
    if not found:
        return None
    labelled, out_of, bare = found[-1]
    rating = float(labelled or bare)
    return int(rating) if rating in range(1, 11) and out_of in ("", "10") else None


def opening(text: str, max_words: int) -> str:
    """The text up to its `max_words`th word, to fit a model's context."""
    rest = text.split(maxsplit=max_words)[max_words:]
    return text[: -len(rest[0])].rstrip() if rest else text
