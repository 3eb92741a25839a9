"""A user's own labels, each found by its name or by its aliases."""

from collections.abc import Mapping, Sequence

from .text_english import PARTICLES, verb_forms
from .text_vocabulary import Vocabulary


class Labels(Vocabulary):
    def __init__(self, aliases: Mapping[str, Sequence[str]]) -> None:
        pairs = [(form, label) for label in aliases for alias in (label, *aliases[label]) for form in _forms(alias)]
        super().__init__([form for form, _ in pairs])
        self.labels = [label for _, label in pairs]

    def labels_of(self, key: int, language: str) -> list[str]:
        return [self.labels[entry] for entry in self.entries_with(key, language)]


def _forms(alias: str) -> list[str]:
    """Keys take care of plurals and of other languages. An English alias may also be a verb: "refund", "log in"."""
    verb, _, particle = alias.partition(" ")
    if not (verb.isascii() and verb.islower()) or (particle and particle not in PARTICLES):
        return [alias]
    return [alias, *(f"{form} {particle}" for form in sorted(verb_forms(verb)))]
