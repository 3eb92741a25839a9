"""Every use of a phrase, in a temporary database, so that memory does not grow with their number."""

import pickle
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

SCHEMA = """
    CREATE TABLE documents (document INTEGER PRIMARY KEY, id_and_text);
    CREATE TABLE uses (key, spelling, document, grouped, score, start, end, wording, is_long, opens);
    CREATE TABLE shared (passage);
    CREATE TABLE names (key PRIMARY KEY, name, times) WITHOUT ROWID;
"""
# Languages stem a name such as "iPhone" differently, so keys with the same commonest spelling are one theme.
NAMING = """
    INSERT INTO names SELECT key, spelling, max(times)
    FROM (SELECT key, spelling, count(*) AS times FROM uses GROUP BY key, spelling) GROUP BY key
"""
BY_NAME = "SELECT name, uses.* FROM uses CROSS JOIN names USING (key) ORDER BY name, document"
COMMONEST_SHARED = "SELECT passage, count(*) AS times FROM shared GROUP BY passage ORDER BY times DESC LIMIT ?"
SHARED_CHARACTERS = 160
# How far an example reaches on each side of its phrase.
REACH = 110
SENTENCE_END = re.compile(r"[.!?।؟]\s+|[。！？]|\n\s*\n")
PARAGRAPH_GAP = re.compile(r"\s*\n\s*\n\s*")


class Use(NamedTuple):
    key: str
    spelling: str
    document: int
    group: int
    score: float
    start: int
    end: int
    wording: int
    is_long: bool
    opens: bool


class Example(NamedTuple):
    id: Any
    passage: str
    span: list[int]  # of the phrase in the passage


class Tally:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")
        self._database.executescript(SCHEMA)
        self.sizes: Counter[int] = Counter()  # documents, by group

    def add(self, document: int, group: int, identifier: Any, text: str, uses: Sequence[Use]) -> None:
        self.sizes[group] += 1
        if uses:
            self._database.execute("INSERT INTO documents VALUES (?, ?)", (document, pickle.dumps((identifier, text))))
            self._database.executemany("INSERT INTO uses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", uses)

    def add_shared(self, passage: str) -> None:
        start = " ".join(passage[:SHARED_CHARACTERS].split()) + "…" * (len(passage) > SHARED_CHARACTERS)
        self._database.execute("INSERT INTO shared VALUES (?)", (start.encode(errors="replace"),))

    def commonest_shared(self, count: int) -> list[tuple[str, int]]:
        return [(passage.decode(), times) for passage, times in self._database.execute(COMMONEST_SHARED, (count,))]

    def phrases(self) -> Iterator[list[Use]]:
        """The uses of each phrase, one for each document, in order."""
        self._database.execute(NAMING)
        for _, rows in groupby(self._database.execute(BY_NAME), itemgetter(0)):
            yield list({use.document: use for use in (Use._make(row[1:]) for row in rows)}.values())

    def example(self, use: Use) -> Example | None:
        """Whole sentences around the phrase, as far as they fit."""
        (stored,) = self._database.execute("SELECT id_and_text FROM documents WHERE document = ?", (use.document,))
        identifier, text = pickle.loads(stored[0])
        if not text:
            return None
        before, after = text[max(use.start - REACH, 0) : use.start], text[use.end : use.end + REACH]
        if use.start > REACH:
            end = SENTENCE_END.search(before)
            before = before[end.end() :] if end else "…" + before.split(" ", 1)[-1]
        if use.end + REACH < len(text):
            ends = list(SENTENCE_END.finditer(after))
            after = after[: ends[-1].end()] if ends else after.rsplit(" ", 1)[0] + "…"
        before, phrase, after = map(_on_one_line, (before.lstrip(), text[use.start : use.end], after.rstrip()))
        return Example(identifier, before + phrase + after, [len(before), len(before) + len(phrase)])

    def close(self) -> None:
        self._database.close()


def _on_one_line(text: str) -> str:
    return re.sub(r"\s+", " ", PARAGRAPH_GAP.sub(" ¶ ", text))
