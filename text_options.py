"""The options of an extraction, checked and made ready. `Extractor` describes them."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from typing import Any, Self

from .text_detection import LANGUAGES, language_code
from .text_labels import Labels
from .text_vocabulary import StopWords, Vocabulary

DEFAULT_STYLE = "balanced"
# A batch's documents are told apart by the top bits of a key, and matching grows with their number.
MAX_BATCH_SIZE = 1024


@dataclass(frozen=True)
class Options:
    top_k: int | None = 5
    threshold: float | None = None
    min_words: int = 1
    max_words: int | None = None
    style: str = DEFAULT_STYLE
    diversity: float = 0.0
    candidates: Vocabulary | None = None
    exclude: Vocabulary | None = None
    stop_words: StopWords | None = None
    focus: str | None = None
    language: str | None = None
    explain: bool = False
    batch_size: int = 64
    names_top_k: bool = False

    def __post_init__(self) -> None:
        for name in ("top_k", "min_words", "max_words", "batch_size"):
            value = getattr(self, name)
            unlimited = value is None and name in ("top_k", "max_words")
            if not unlimited and not (_is_number(value, Integral) and value >= 1):
                raise ValueError(f"{name} must be a whole number of 1 or more, not {value!r}.")
        for name, value in (
            ("threshold", 0 if self.threshold is None else self.threshold),
            ("diversity", self.diversity),
        ):
            if not (_is_number(value, Real) and 0 <= value <= 1):
                raise ValueError(f"{name} must be a number from 0 to 1, not {value!r}.")
        if self.max_words is not None and self.min_words > self.max_words:
            raise ValueError(f"min_words ({self.min_words}) is more than max_words ({self.max_words}).")
        if not isinstance(self.explain, bool):
            raise ValueError(f"explain must be True or False, not {self.explain!r}.")

    @property
    def has_floor(self) -> bool:
        """Whether the checkpoint decides where a list ends."""
        return not self.names_top_k and self.threshold is None and self.candidates is None

    @property
    def most_phrases(self) -> int | None:
        """Each label that is found is wanted, unless `top_k` says otherwise."""
        return None if isinstance(self.candidates, Labels) and not self.names_top_k else self.top_k

    def updated(self, given: Mapping[str, Any]) -> Self:
        """With these options, as a user writes them, in place of its own."""
        for name in given.keys() - set(OPTION_NAMES):
            hint = "".join(f" Did you mean {close!r}?" for close in difflib.get_close_matches(name, OPTION_NAMES, n=1))
            raise TypeError(f"Unknown option {name!r}.{hint} The options are {', '.join(OPTION_NAMES)}.")
        ready: dict[str, Any] = {
            name: None if value is None else _prepare(name, value) for name, value in given.items()
        }
        if ready.get("batch_size", 0) is None:  # as transformers says "the default"
            del ready["batch_size"]
        return replace(self, **ready, names_top_k=self.names_top_k or "top_k" in given) if given else self


OPTION_NAMES = [field.name for field in fields(Options) if field.name != "names_top_k"]


def style_weights(styles: Mapping[str, list[float]], style: str) -> list[float]:
    if not isinstance(style, str) or style not in styles:
        raise ValueError(f"style must be one of {sorted(styles)} for this model, not {style!r}.")
    return styles[style]


def _prepare(name: str, value: Any) -> Any:
    if name == "candidates" and isinstance(value, Mapping):
        labels = _strings("The labels of candidates", value)
        return Labels({label: _strings(f"In candidates, the aliases of {label!r}", value[label]) for label in labels})
    if name in ("candidates", "exclude"):
        return Vocabulary(_strings(name, value))
    if name == "stop_words":
        return StopWords(_strings(name, value))
    if name == "focus":
        return value if isinstance(value, str) else ", ".join(_strings(name, value))
    if name == "language":
        if not (code := language_code(str(value))):
            raise ValueError(f"language must be an ISO 639-1 code, not {value!r}: {', '.join(sorted(LANGUAGES))}.")
        return code
    return value


def _strings(name: str, values: Any) -> list[str]:
    listed = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else None
    if listed is None or not all(isinstance(value, str) for value in listed):
        raise ValueError(f"{name} must be a list of strings.")
    return listed


def _is_number(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)
