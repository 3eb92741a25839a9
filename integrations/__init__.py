"""`Extractor` inside other libraries. Each name imports only the library that it is for."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .bertopic import KeyphraseRepresentation
    from .datasets import keyphrase_features
    from .notebook import highlight
    from .sklearn import KeyphraseVectorizer
    from .spacy import KeyphraseComponent
    from .spark import with_keyphrases

__all__ = [
    "KeyphraseComponent",
    "KeyphraseRepresentation",
    "KeyphraseVectorizer",
    "highlight",
    "keyphrase_features",
    "with_keyphrases",
]
# A module's extra has the module's name.
_MODULES = {
    "KeyphraseComponent": "spacy",
    "KeyphraseRepresentation": "bertopic",
    "KeyphraseVectorizer": "sklearn",
    "highlight": "notebook",
    "keyphrase_features": "datasets",
    "with_keyphrases": "spark",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(importlib.import_module(f".{_MODULES[name]}", __name__), name)
    except ModuleNotFoundError as error:
        advice = f'{name} needs {error.name}: pip install ".[{_MODULES[name]}]" in a clone of hybridmatch'
        raise ModuleNotFoundError(advice, name=error.name) from error


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
