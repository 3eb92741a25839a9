"""Which phrases would only repeat, or break up, what has been said better."""

from .candidates import Document
from .english import fold
from .words import HYPHEN, Trait, has, previous

Span = tuple[int, int]  # in words


class Redundancy:
    """Phrases are added best first, each as the spans of its mentions."""

    def __init__(self, document: Document) -> None:
        self.document = document
        traits = document.word_traits
        self.capitalised = has(traits, Trait.CAPITALISED)
        # At the start of a sentence, "New" is as likely to be just an adjective.
        opens_name = has(traits, Trait.NAME_OPENER) & previous(~self.capitalised) & ~has(traits, Trait.STARTS_SENTENCE)
        self.inside_name = self.capitalised & has(traits, Trait.JOINS_PREVIOUS) & previous(opens_name)
        self.covering: dict[int, list[Span]] = {}  # by word
        self.name_endings: set[bytes] = set()
        self.spellings: set[str] = set()

    def add(self, spans: list[Span]) -> None:
        for span in spans:
            for word in range(*span):
                self.covering.setdefault(word, []).append(span)
        self.spellings.add(self._closed_up(spans[0]))
        if self._is_name(spans):
            start, end = spans[0]
            self.name_endings.update(self.document.word_keys[word:end].tobytes() for word in range(start + 1, end))

    def rules_out(self, spans: list[Span]) -> bool:
        """Whether a phrase is only ever a fragment, another spelling ("policymaking") or a short name ("Curie")."""
        return (
            all(map(self._is_fragment, spans))
            or self._closed_up(spans[0]) in self.spellings
            or (self.document.word_keys[slice(*spans[0])].tobytes() in self.name_endings and self._is_name(spans))
        )

    def _is_fragment(self, span: Span) -> bool:
        """Whether a mention starts inside a name, lies inside a better mention, or cuts through one."""
        start, end = span
        rivals = self.covering.get(start, []) + self.covering.get(end - 1, [])
        return self.inside_name[start] or any(first < start or last > end for first, last in rivals)

    def _is_name(self, spans: list[Span]) -> bool:
        return all(self.capitalised[start:end].all() for start, end in spans)

    def _closed_up(self, span: Span) -> str:
        text = self.document.text[self.document.word_starts[span[0]] : self.document.word_ends[span[1] - 1]]
        return "".join(map(fold, HYPHEN.sub(" ", text).split()))
