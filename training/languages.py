"""The languages of the training data, which choose the checkpoint to start from and open its card."""

from collections import Counter

from ..checkpoint import Checkpoint
from ..text_detection import detect_language
from ..text_language import ENGLISH
from .corpora import Corpus, sample

SAMPLED_DOCUMENTS = 300
# The detector sends a few short English texts in a hundred the wrong way.
MIN_FOREIGN_SHARE = 0.1
MIN_LANGUAGE_SHARE = 0.01
NAMES = {
    "ar": "Arabic", "de": "German", "en": "English", "es": "Spanish", "fr": "French", "hi": "Hindi", "it": "Italian",
    "ja": "Japanese", "ko": "Korean", "nl": "Dutch", "pl": "Polish", "pt": "Portuguese", "ru": "Russian",
    "tr": "Turkish", "zh": "Chinese",
}  # fmt: skip


def find_languages(corpora: list[Corpus]) -> list[str]:
    """ISO 639-1 codes, the commonest first."""
    is_english_word = Checkpoint(None).builder.splitter.tokenizer.is_one_token
    counts: Counter[str] = Counter()
    for corpus in corpora:
        texts = sample(corpus.documents, SAMPLED_DOCUMENTS)["text"]
        for text in texts:
            counts[detect_language(text, is_english_word)] += len(corpus.documents) // len(texts)
    if counts[ENGLISH] >= (1 - MIN_FOREIGN_SHARE) * counts.total():
        return [ENGLISH]
    return [code for code, count in counts.most_common() if count >= MIN_LANGUAGE_SHARE * counts.total()]


def spell_out(languages: list[str]) -> str:
    *others, last = (NAMES.get(code, f"`{code}`") for code in languages)
    return f"{', '.join(others)} and {last}" if others else last
