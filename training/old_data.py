"""Could this be the data of a run that release 0.1.0 or 0.2.0 saved?

Their checksum covers only the documents in which their own text rules found a gold phrase, and those rules are gone.
For most documents the verdict is plain all the same. If few are in doubt, each choice of them is tried, which settles
the question. If many are, the data passes unless something else in the state speaks against it.
"""

import json
import math
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, product
from pathlib import Path
from typing import Any

from ..formats.labelled import TREEBANK_MARK
from ..formats.rows import TableOptions
from ..formats.tables import read_table, table_suffix
from ..modeling_hybridmatch import HybridMatchForKeyphraseExtraction
from ..text_english import FUNCTION_WORDS, IRREGULAR_PLURALS
from .corpora import Corpus, Data
from .settings import Settings

CHECKSUM_BATCH = 1000
# Trying the choices may take a checksum of this many documents in all, which is a few seconds' work.
MAX_SEARCHED_DOCUMENTS = 4_000_000
MAX_UNKNOWN_TOKEN_SHARE = 0.05
PLAIN_PHRASE = re.compile(r"[A-Za-z][a-z]+(?:[ -][A-Za-z][a-z]+)*")
IRREGULAR_FORMS = frozenset(chain(*IRREGULAR_PLURALS.items()))
PLAIN_TABLES = (".jsonl", ".json", ".csv", ".tsv", ".parquet")


class OldData:
    def __init__(self, state: dict[str, Any], data: Data, model: HybridMatchForKeyphraseExtraction) -> None:
        self.state, self.data, self.model = state, data, model
        self.verdicts = [[self._was_kept(row, corpus) for row in corpus.documents] for corpus in data.training]

    def fits_steps(self, settings: Settings) -> bool:
        def steps(*counted: bool | None) -> int:
            pairs = zip(self.data.training, self.verdicts, strict=True)
            examples = sum(corpus.plan.repeat * sum(map(own.count, counted)) for corpus, own in pairs)
            return settings.max_train_steps or math.ceil(settings.num_train_epochs * (examples / settings.batch_size))

        return steps(True) <= self.state["total_steps"] <= steps(True, None)

    def fits_data(self, settings: Settings) -> bool:
        sizes = [len(documents) for documents in self.data.validation.values()]
        if any([s["documents"] for s in past["scores"].values()] != sizes for past in self.state["history"].values()):
            return False
        doubtful, total = sum(own.count(None) for own in self.verdicts), sum(chain(sizes, map(len, self.verdicts)))
        is_searchable = total << doubtful <= MAX_SEARCHED_DOCUMENTS or not doubtful
        if is_searchable and not any(corpus.plan.statements_only for corpus in self.data.training):
            if self.state["identity"]["data"] in self._checksums(doubtful):
                return True
            if self.data.files and all(map(_is_read_as_before, self.data.files)):
                return False
        return bool(settings.augment) or self._has_the_tokens()

    def _was_kept(self, row: dict[str, Any], corpus: Corpus) -> bool | None:
        """`None` where it would take the old rules to say."""
        text, letters = row["text"], _letters(row["text"])
        for phrase in row["keyphrases"]:
            words = phrase.lower().split()
            is_short = len(words) <= self.model.config.max_phrase_words
            if PLAIN_PHRASE.fullmatch(phrase) and is_short and FUNCTION_WORDS.isdisjoint([words[0], words[-1]]):
                found = re.search(rf"(?<!\S){phrase}(?=[.,;:!?)]?(?:\s|$))", text, re.IGNORECASE | re.ASCII)
                if found and PLAIN_PHRASE.fullmatch(found[0]) and not corpus.plan.statements_only:
                    return True
        return None if any(_may_occur(phrase, letters) for phrase in row["keyphrases"]) else False

    def _checksums(self, doubtful: int) -> Iterator[int]:
        parts = chain((corpus.documents for corpus in self.data.training), self.data.validation.values())
        dumped = [[(json.dumps(row["text"]), json.dumps(row["keyphrases"])) for row in part] for part in parts]
        verdicts = self.verdicts + [[True] * len(documents) for documents in self.data.validation.values()]
        for choice in map(iter, product((True, False), repeat=doubtful)):
            checksum = 0
            for rows, own in zip(dumped, verdicts, strict=True):
                kept = [row for row, was in zip(rows, own, strict=True) if was or (was is None and next(choice))]
                for start in range(0, len(kept), CHECKSUM_BATCH):
                    texts, phrases = map(", ".join, zip(*kept[start : start + CHECKSUM_BATCH], strict=True))
                    checksum = zlib.crc32(f"[[{texts}], [{phrases}]]".encode(), checksum)
            yield checksum

    def _has_the_tokens(self) -> bool:
        """The optimizer remembers which tokens' embeddings had a gradient, so which tokens the texts had."""
        tokenizer: Any = self.model.tokenizer
        moments = (kept["exp_avg_sq"] for kept in self.state["optimizer"]["state"].values())
        size = self.model.config.encoder_config.vocab_size
        tables = (table for table in moments if table.shape[:-1] == (size,))
        seen = [token for table in tables for token in table.any(1).nonzero()[:, 0].tolist()]
        # Plain letters are tokenised alike, however a text is split into words.
        unknown = {token for token in seen if re.search("[a-z]{3}$", tokenizer.convert_ids_to_tokens(token))}
        allowed = MAX_UNKNOWN_TOKEN_SHARE * len(unknown)
        for batch in (batch for corpus in self.data.training for batch in corpus.documents.iter(CHECKSUM_BATCH)):
            if len(unknown) > allowed:
                unknown.difference_update(*tokenizer(batch["text"], verbose=False)["input_ids"])
        return len(unknown) <= allowed


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", unicodedata.normalize("NFKC", text).casefold())


def _may_occur(phrase: str, letters: str) -> bool:
    """A plural changes at most the last three letters of a word, unless it is irregular."""
    words = re.findall(r"[a-z]+", phrase.lower()) if phrase.isascii() else []
    return all(word[: max(len(word) - 3, 2)] in letters or word in IRREGULAR_FORMS for word in words)


def _is_read_as_before(path: Path) -> bool:
    """Today's readers differ on workbooks, repeated columns, `-LRB-`, and cells like `<a><b>` or `('a', 'b')`."""
    if table_suffix(path) not in PLAIN_TABLES:
        return False
    rows = read_table(path, TableOptions(), notify=lambda _: None)
    return not any(len(row.header.positions) < len(row.header.names) or _is_marked(row.values) for row in rows)


def _is_marked(values: Iterable[Any]) -> bool:
    return any(TREEBANK_MARK.search(str(value)) or re.fullmatch(r"\s*[<({].*[>)}]\s*", str(value)) for value in values)
