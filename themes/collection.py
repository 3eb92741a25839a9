"""The one count, behind `find_themes`, the command and the report."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import tee
from sqlite3 import OperationalError
from typing import Any, NamedTuple, Self

import numpy as np

from ..text_keys import phrase_key
from ..text_records import Record
from .groups import NO_GROUP, Groups
from .own_text import OwnText, Wording, own_texts
from .ranking import Ranking, Themes
from .shared import SharedText
from .spool import Spool
from .tally import Tally, Use
from .words import Words

BATCH_DOCUMENTS, BATCH_CHARACTERS = 2048, 100_000
SHARED_SHOWN = 10

Extract = Callable[[Iterator[str]], Iterable[list[Record]]]


class Document(NamedTuple):
    id: Any
    text: str
    records: Sequence[Record] | None = None  # if they were extracted already
    language: str = "en"  # for records without a key


class Collection:
    """`add` each document, and then ask for the `themes`, once. What is shared is known only when all are in."""

    def __init__(self, groups: Groups | None = None, keep_shared: bool = False) -> None:
        self.groups, self.keep_shared = groups, keep_shared
        self._spool, self._shared, self._tally = Spool(), SharedText(), Tally()
        self._batch: list[Document] = []
        self._characters = self._copies = self._with_shared = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: object, __: object) -> None:
        for part in (self._spool, self._shared, self._tally):
            part.close()
        if isinstance(error, OperationalError):
            raise OSError(f"Counting needs room in the temporary folder (TMPDIR): {error}.") from error

    def add(self, document: Document, group: Any = None) -> None:
        if self.groups:
            self.groups.add(group)
        self._batch.append(document)
        self._characters += len(document.text)
        if len(self._batch) == BATCH_DOCUMENTS or self._characters >= BATCH_CHARACTERS:
            self._close_batch()

    def themes(self, extract: Extract | None, min_documents: int, max_themes: int | None) -> Themes:
        """`extract` gets the texts without what they share, so that a footer can't take the places in their lists."""
        self._close_batch()
        if self.groups:
            self.groups.settle()
        self._shared.settle()
        counted, ahead = tee(self._own_texts())
        found = extract(own.text for _, _, own in ahead) if extract else (given.records for _, given, _ in ahead)
        for records, (number, document, own) in zip(found, counted, strict=True):
            group = self.groups.of(number) if self.groups else NO_GROUP
            uses = self._uses(number, group, document, own, records or ())
            self._tally.add(number, group, document.id, own.text, list(uses))
        themes = Ranking(self._tally, self.groups, min_documents, max_themes).themes()
        themes.copies, themes.with_shared_text = self._copies, self._with_shared
        themes.shared = self._tally.commonest_shared(SHARED_SHOWN)
        return themes

    def _close_batch(self) -> None:
        if self._batch and not self.keep_shared:
            self._shared.survey(Words([document.text for document in self._batch]), len(self._batch))
        if self._batch:
            self._spool.append(self._batch)
        self._batch, self._characters = [], 0

    def _own_texts(self) -> Iterator[tuple[int, Document, OwnText]]:
        """Each document that is no copy of an earlier one, with its number."""
        first, seen = 0, set()
        for batch in self._spool:
            words = Words(texts := [document.text for document in batch])
            is_shared = np.zeros(len(words), bool) if self.keep_shared else self._shared.find(words, first)
            for number, own in enumerate(own_texts(texts, words, is_shared), first):
                if own.copy_hash in seen:
                    self._copies += 1
                    self._tally.add_shared(own.text.strip())
                    continue
                if own.copy_hash and not self.keep_shared:
                    seen.add(own.copy_hash)
                self._with_shared += bool(own.shared)
                for passage in own.shared:
                    self._tally.add_shared(passage)
                yield number, batch[number - first], own
            first += len(batch)

    def _uses(
        self, number: int, group: int, document: Document, own: OwnText, records: Sequence[Record]
    ) -> Iterator[Use]:
        for record in records:
            mentions = record.get("mentions") or [(record.get("start", 0), record.get("end", 0))]
            start, end = mentions[0]
            if own.wordings:
                mentions = [(start, end) for start, end in mentions if own.text[start : start + 1] != "\n"]
                if not mentions:
                    continue
                start, end = mentions[0]
                wording, is_long, opens = own.wording_at(start)
                wording ^= own.wording_at(mentions[-1][0]).hash >> 1
            else:
                wording, is_long, opens = _wording_without_text(records)
            spelling = record.get("label") or " ".join(record["keyphrase"].split())
            key = record.get("label") or record.get("key") or phrase_key(spelling, document.language)
            is_long = is_long and not self.keep_shared
            score = 1.0 if "label" in record else float(record["score"])  # a label was asked for
            yield Use(key, spelling, number, group, score, start, end, wording, is_long, opens)


def _wording_without_text(records: Sequence[Record]) -> Wording:
    """Copies of a text have the same phrases in the same places. One phrase alone proves nothing."""
    places = tuple((record["keyphrase"], record.get("start")) for record in records)
    return Wording(hash(places), len(records) > 1, True)
