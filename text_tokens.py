"""A checkpoint's tokenizer, as it is used on one piece of a text at a time."""

from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers

from .text_traits import bounds_of

MAX_WORD_TOKENS = 12


@dataclass(frozen=True)
class SpecialTokens:
    cls: str | None
    sep: str | None
    pad: str | None
    unknown: str | None


class PieceTokenizer:
    """It has a tokenizer of its own, as other callers switch a shared one's truncation and padding on and off."""

    def __init__(self, tokenizer_json: str, special: SpecialTokens) -> None:
        if not (special.cls and special.sep):
            raise ValueError("HybridMatch needs a BERT-like tokenizer, with a cls_token and a sep_token.")
        self.special, self.backend = special, Tokenizer.from_str(tokenizer_json)
        self.backend.no_truncation()
        self.backend.no_padding()
        self.backend.encode_special_tokens = True
        self.cls_id, self.sep_id, self.pad_id, self.unknown_id = (
            self.backend.token_to_id(token or "") or 0 for token in astuple(special)
        )
        model, normalizer = self.backend.model, self.backend.normalizer
        # SentencePiece would put a space before each piece that it is given, even before a comma or a particle. It
        # needs one only at the start of a text.
        self.text_prefix = " " if isinstance(model, models.Unigram) else ""
        if self.text_prefix:
            self.backend.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")
        # A plain word needs none of BERT's steps but the last, and is four times as quick without them.
        self.word_pieces = model.tokenize if isinstance(model, models.WordPiece) else None
        self.is_uncased = normalizer is not None and normalizer.normalize_str("A") == "a"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.backend.to_str(), self.special)

    def is_one_token(self, word: str) -> bool:
        return self.backend.token_to_id(word) is not None

    def token_starts(self, piece: str) -> set[int]:
        return {max(start - 1, 0) for start, _ in self.backend.encode(" " + piece, add_special_tokens=False).offsets}

    def tokenise(self, pieces: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """A row of ids for each piece, filled up with the unknown token, and how many of each row are its own."""
        ids, owners, others = [], [], []
        for row, piece in enumerate(pieces):
            if self.word_pieces and piece.isascii() and (word := piece.lstrip()).isalnum():
                for token in self.word_pieces(word.lower() if self.is_uncased else word):
                    ids.append(token.id)
                    owners.append(row)
            else:
                others.append(row)
        encoding = self.backend.encode([pieces[row] for row in others], is_pretokenized=True, add_special_tokens=False)
        rows = np.array(owners + [others[word or 0] for word in encoding.word_ids], np.int64)
        order = rows.argsort(kind="stable")
        rows, tokens = rows[order], np.array(ids + encoding.ids, np.int32)[order]
        counts = np.bincount(rows, minlength=len(pieces))
        places = np.arange(len(rows)) - bounds_of(counts)[rows]
        table, kept = np.full((len(pieces), MAX_WORD_TOKENS), self.unknown_id, np.int32), places < MAX_WORD_TOKENS
        table[rows[kept], places[kept]] = tokens[kept]
        return table, np.minimum(counts, MAX_WORD_TOKENS)
