"""A user's own labels, each found by its name or by its aliases."""

from collections.abc import Mapping, Sequence

from .text_english import PARTICLES, verb_forms
from .text_vocabulary import Vocabulary


class Labels(Vocabulary):
    def __init__(self, aliases: Mapping[str, Sequence[str]]) -> None:
        pairs = [(form, label) for label in aliases for alias in (label, *aliases[label]) for form in _forms(alias)]
        super().__init__([form for form, _ in pairs])
        self.labels = [label for _, label in pairs]
        self._by_key: dict[str, dict[int, dict[str, None]]] = {}

    def labels_of(self, key: int, language: str) -> Sequence[str]:
        if language not in self._by_key:
            by_key: dict[int, dict[str, None]] = {}
            for own_key, label in zip(self.keys(language).tolist(), self.labels, strict=True):
                by_key.setdefault(own_key, {})[label] = None
            self._by_key[language] = by_key
        return list(self._by_key[language].get(key, ()))


def _forms(alias: str) -> list[str]:
    """Keys take care of plurals and of other languages. An English alias may also be a verb: "refund", "log in"."""
    verb, _, particle = alias.partition(" ")
    if not (verb.isascii() and verb.islower()) or (particle and particle not in PARTICLES):
        return [alias]
    return [alias, *(f"{form} {particle}" for form in sorted(verb_forms(verb)))]
