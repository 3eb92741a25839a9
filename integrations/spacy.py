"""A spaCy component. Every spaCy pipeline imports this file through its entry point, so that must stay cheap."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup
from spacy.util import load_config_from_str, minibatch
from thinc.api import Config

import hybridmatch


@Language.factory("hybridmatch", assigns=["doc.spans", "doc._.keyphrases"])
class KeyphraseComponent:
    """Sets `doc._.keyphrases` to the records, and `doc.spans["keyphrases"]` to their mentions, the best phrase's first.

    A span's `id_` is its phrase's key, and its `label_` is its label or `KEYPHRASE`. The group's `attrs["scores"]` has
    a score for each span.

    Example:
        >>> nlp.add_pipe("hybridmatch", config={"model": "fast", "options": {"top_k": 3}})

    Args:
        model: A checkpoint's name or folder, as for `Extractor`.
        spans_key: Where in `doc.spans` the mentions go.
        options: `Extractor`'s.
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: str | None = None,
        spans_key: str = "keyphrases",
        options: dict[str, Any] | None = None,
    ) -> None:
        self.name, self.spans_key, self.options = name, spans_key, options or {}
        self.extractor = hybridmatch.Extractor(model, **self.options)
        _add_extension()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        _add_extension()  # a spawned process unpickles this, and so has not run `__init__`
        for batch in minibatch(docs, batch_size):
            for doc, records in zip(batch, self.extractor([doc.text for doc in batch]), strict=True):
                self._annotate(doc, records)
                yield doc

    def to_disk(self, path: Any, *, exclude: Iterable[str] = ()) -> None:
        """All is in spaCy's config file. That would drop a label such as "#1" without a word, so we refuse it."""
        if isinstance(labels := self.options.get("candidates"), Mapping):
            stored = load_config_from_str(Config({"labels": dict.fromkeys(labels, 0)}).to_str())["labels"]
            if lost := [label for label in labels if label not in stored]:
                raise ValueError(
                    f"spaCy's config can't store the label {lost[0]!r}. Rename it, or pickle the pipeline."
                )

    def _annotate(self, doc: Doc, records: list[dict[str, Any]]) -> None:
        spans, scores = list[Any](), []
        for record in records:
            label = record.get("label", "KEYPHRASE")
            for start, end in record["mentions"]:
                # spaCy may cut words elsewhere than we do.
                spans.append(doc.char_span(start, end, label, alignment_mode="expand", span_id=record["key"]))
                scores.append(record["score"])
        doc.spans[self.spans_key] = SpanGroup(doc, name=self.spans_key, spans=spans, attrs={"scores": scores})
        doc._.keyphrases = records


def _add_extension() -> None:
    if not Doc.has_extension("keyphrases"):
        Doc.set_extension("keyphrases", default=None)
