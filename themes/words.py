"""A batch of texts as arrays of words and sentences, just exact enough to tell what was copied.

The model's own splitter needs a tokenizer and a language for each text, and costs far more than counting may.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..text_pieces import UNSPACED

LETTER, CAPITAL, CODE, DENSE, JOINER = (1 << bit for bit in range(5))
PUNCTUATION, STOP, BAR, COLON, COMMA, NEWLINE, QUOTE = (1 << bit for bit in range(5, 12))
MARKS = {
    CODE: "@/",
    JOINER: "@/.-_'’:",
    STOP: ".!?…。！？।؟",
    BAR: "|｜•·»>\t",
    COLON: ":：",
    COMMA: ",，،",
    NEWLINE: "\n",
    QUOTE: ">",
}
# A line this long that runs into a lower-case word was wrapped.
WRAPPED_LINE = 40
# In scripts without spaces, each character is an entry, and counts as this much of a word.
DENSE_SIZE = 0.5
# A sentence can be told without its names if it has this many other words.
TELLING_WORDS = 2


class Passages(NamedTuple):
    """Stretches of words, from `firsts` up to `ends`."""

    hashes: np.ndarray
    firsts: np.ndarray
    ends: np.ndarray


class Words:
    """Case and punctuation are no part of a hash, and all numbers, codes and addresses have the same one."""

    def __init__(self, texts: Sequence[str]) -> None:
        codes = np.frombuffer("\n\n".join(["", *texts, ""]).encode("utf-32-le", "surrogatepass"), np.uint32)
        table, used = np.zeros((2, codes.max() + 1), np.uint32), np.bincount(codes).nonzero()[0]
        table[:, used] = np.transpose([_describe(code) for code in used.tolist()])
        traits, folded = table[0][codes], table[1][codes]
        is_letter, is_dense = traits & LETTER > 0, traits & DENSE > 0
        is_letter[1:-1] |= (traits[1:-1] & JOINER > 0) & is_letter[:-2] & is_letter[2:]
        starts = (is_dense[1:] | is_letter[1:] & ~is_letter[:-1]).nonzero()[0] + 1
        ends = (is_dense[:-1] | is_letter[:-1] & ~is_letter[1:]).nonzero()[0] + 1

        is_inside = is_letter | is_dense
        own = np.bitwise_or.reduceat(traits * is_inside, starts)
        traits[1:][codes[:-1] != ord("\n")] &= ~np.uint32(QUOTE)
        gaps = np.bitwise_or.reduceat(traits * ~is_inside, np.append(0, ends))
        before, after = gaps[:-1], gaps[1:]
        pairs = (folded * is_inside).astype(np.uint64)
        pairs[1:] |= (folded * is_letter)[:-1].astype(np.uint64) * is_letter[1:] << np.uint64(32)
        self.hashes = np.where(own & CODE, np.uint64(1), np.add.reduceat(mix(pairs), starts))
        self.sizes = np.where(own & DENSE, DENSE_SIZE, 1.0)
        self.is_name = own & (CAPITAL | CODE) > 0
        self.follows_mark = before & (PUNCTUATION | NEWLINE) > 0

        text_starts = np.cumsum([2, *(len(text) + 2 for text in texts)])
        self.documents = text_starts.searchsorted(starts, "right") - 1
        self.starts, self.ends = starts - text_starts[self.documents], ends - text_starts[self.documents]
        self.opens = np.diff(self.documents, prepend=-1) > 0

        breaks = np.diff((codes == ord("\n")).nonzero()[0].searchsorted(starts), prepend=0)
        lines, line_firsts = (breaks > 0).cumsum() - 1, breaks.nonzero()[0]
        is_quoted = (before[line_firsts] & QUOTE > 0)[lines]
        is_wrapped = (breaks == 1) & np.roll(ends - starts[line_firsts][lines] >= WRAPPED_LINE, 1)
        is_wrapped &= ~self.is_name & (before & STOP == 0) & (is_quoted == np.roll(is_quoted, 1))
        starts_line = (breaks > 0) & ~is_wrapped
        self._starts_line, self._is_quoted, self._after = starts_line, is_quoted, after

        self.sizes_before, self.names_before = _sums_before(self.sizes), _sums_before(self.is_name.astype(int))
        self._chain = _sums_before(mix(self.hashes + mix(np.roll(self.hashes, 1))))
        self._plain_hashes_before = _sums_before(mix(self.hashes) * ~self.is_name)
        self._plain_sizes_before = _sums_before(self.sizes * ~self.is_name)
        # A line of a list or a signature and an entry of a menu are sentences too.
        self.start_sentences((starts_line | (before & (STOP | BAR) > 0) & ~is_wrapped).nonzero()[0])

    def __len__(self) -> int:
        return len(self.hashes)

    def start_sentences(self, firsts: np.ndarray) -> None:
        ends = np.append(firsts, len(self))[1:]
        self.sentences, self.plain_sizes = self.as_sentences(firsts, ends)
        self.sentence_of = np.repeat(np.arange(len(firsts)), ends - firsts)
        self.sentence_sizes = self.sizes_before[ends] - self.sizes_before[firsts]
        after = self._after[ends - 1]
        self.is_quoted, self.has_stop = self._is_quoted[firsts], after & STOP > 0
        self.is_line = self._starts_line[firsts] & (after & NEWLINE > 0)
        is_greeting = (after & COMMA > 0) & self.is_name[ends - 1]
        self.is_label = self.is_line & (is_greeting | (after & COLON > 0))

    def as_sentences(self, firsts: np.ndarray, ends: np.ndarray) -> tuple[Passages, np.ndarray]:
        """Hashed without their names, unless they have little else, and their sizes without."""
        sizes = self._plain_sizes_before[ends] - self._plain_sizes_before[firsts + 1]
        hashes = self._plain_hashes_before[ends] - self._plain_hashes_before[firsts + 1]
        # Any first word has a capital, so it is taken for a name only before another, and where it is not needed.
        is_plain = ~(self.is_name & np.roll(self.is_name, -1))[firsts] | (sizes < 2 * TELLING_WORDS)
        sizes, hashes = sizes + self.sizes[firsts] * is_plain, hashes + mix(self.hashes[firsts]) * is_plain
        hashes = np.where(sizes < TELLING_WORDS, self.passages(firsts, ends).hashes, hashes)
        return Passages(hashes, firsts, ends), sizes

    def passages(self, firsts: np.ndarray, ends: np.ndarray) -> Passages:
        return Passages(self.hashes[firsts] + self._chain[ends] - self._chain[firsts + 1], firsts, ends)

    def text_hashes(self, count: int, is_kept: np.ndarray | bool = True) -> np.ndarray:
        """For each of `count` texts, one number for all of its words that are kept."""
        hashes = np.zeros(count, np.uint64)
        np.add.at(hashes, self.documents, self.hashes * is_kept)
        return hashes


def mix(values: np.ndarray) -> np.ndarray:
    """Scrambles numbers, so that sums of different ones differ. Zero stays zero."""
    values = values * np.uint64(0x9E3779B97F4A7C15)
    values ^= values >> np.uint64(29)
    values *= np.uint64(0xD6E8FEB86659FD93)
    return values ^ values >> np.uint64(32)


def _sums_before(values: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros(1, values.dtype), values.cumsum()])


@cache
def _describe(code: int) -> tuple[int, int]:
    """A character's traits, and its lower case."""
    character = chr(code)
    traits = sum(trait for trait, marks in MARKS.items() if character in marks)
    if unicodedata.category(character)[0] in "LMN":
        traits |= DENSE if UNSPACED.match(character) else LETTER
        traits |= CAPITAL * character.isupper() | CODE * character.isdigit()
    elif not character.isspace():
        traits |= PUNCTUATION
    return traits, ord(character.lower()[0])
