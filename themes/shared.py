"""Which words of a text are not its writer's own: signatures, disclaimers, quoted replies and menus.

Nobody writes a long passage twice by chance. A short one may be what many people have to say, so it is taken for
shared text only on further evidence: its form, its place, or the company that it always keeps.
"""

from functools import cache

import numpy as np

from ..text_english import FUNCTION_WORDS as ENGLISH_WORDS
from ..text_function_words import FUNCTION_WORDS
from .repeats import Repeats
from .words import TELLING_WORDS, Passages, Words, mix

# In words: a run that proves a copy, and what a sentence must have left once its names are taken out.
RUN_WORDS, PLAIN_WORDS = 12, 9
# Short sentences that keep together are a block from this many words, or this many sentences.
BLOCK_WORDS, BLOCK_SENTENCES = 8, 3
SIGNATURE_WORDS, MENU_WORDS = range(4, 17), range(5, 41)
# With fewer copies than this, a passage is someone's message, quoted in a thread, and the first copy stays.
THREAD_COPIES = 10
# The fewest documents that make a habit, and the share of all that weaker evidence needs.
HABIT, JOINED_SHARE, LINE_SHARE = 3, 0.03, 0.2
# A signature may open a few texts, whose writers wrote nothing else.
SELDOM = 0.1


class SharedText:
    """`survey` the whole collection, `settle`, and then `find` in it, in order."""

    def __init__(self) -> None:
        self._repeats, self._seen = Repeats(), set[int]()

    def survey(self, words: Words, count: int) -> None:
        """A text that comes again is passed over, or all that its first writer said would seem shared."""
        is_new = np.zeros(count, bool)
        for place, text in enumerate(words.text_hashes(count).tolist()):
            is_new[place] = text not in self._seen
            self._seen.add(text)
        kinds = [words.sentences, _openings(words), _pairs(words), _runs(words), _menus(words)]
        run_on, is_telling = _run_on_sentences(words)
        kinds.append(_chosen(run_on, is_telling & _is_set_apart(words, run_on.firsts)))
        kinds.append(_chosen(signatures := _signatures(words), _is_set_apart(words, signatures.firsts)))
        hashes, firsts, _ = map(np.concatenate, zip(*kinds, strict=True))
        documents = words.documents[firsts]
        self._repeats.add(hashes[is_new[documents]], documents[is_new[documents]])

    def settle(self) -> None:
        self._texts, self._seen = len(self._seen), set()
        self._repeats.settle()

    def find(self, words: Words, first_document: int) -> np.ndarray:
        """Whether each word is shared. Also parts the sentences of `words` that a common one was joined onto."""
        self._part_run_on_sentences(words)
        sentences, counts = words.sentences, self._repeats.counts(words.sentences.hashes)
        is_sure = (words.plain_sizes < TELLING_WORDS) | (words.plain_sizes >= PLAIN_WORDS)
        is_long = (words.sentence_sizes >= RUN_WORDS) & is_sure
        runs, *joined = self._commonest(words)
        copies = [runs, _chosen(sentences, is_long & (counts > 1) | self._in_blocks(words, counts))]
        found = [self._without_originals(passages, words.documents + first_document) for passages in copies]
        found += [*joined, _chosen(sentences, words.is_quoted & (counts > 1) | self._is_fixture(words, counts))]
        _, firsts, ends = map(np.concatenate, zip(*found, strict=True))
        depths = np.bincount(firsts, minlength=len(words) + 1) - np.bincount(ends, minlength=len(words) + 1)
        return _with_names_beside(words, depths.cumsum()[:-1] > 0)

    def close(self) -> None:
        self._repeats.close()

    def _least(self, share: float) -> float:
        return max(HABIT, share * self._texts)

    def _part_run_on_sentences(self, words: Words) -> None:
        """A sentence is parted once, before the longest end of it that is far commoner than the whole."""
        (hashes, firsts, _), is_telling = _run_on_sentences(words)
        counts, sentences = self._repeats.counts(hashes), words.sentence_of[firsts]
        is_known = counts >= np.where(is_telling, self._least(JOINED_SHARE), HABIT)
        is_known &= counts > 2 * self._repeats.counts(words.sentences.hashes)[sentences]
        _, longest = np.unique(sentences[is_known], return_index=True)
        words.start_sentences(np.union1d(words.sentences.firsts, firsts[is_known][longest]))

    def _in_blocks(self, words: Words, counts: np.ndarray) -> np.ndarray:
        """Two sentences keep together if each mostly comes with the other. A complaint above a footer does not."""
        pairs = _pairs(words)
        seconds, together = words.sentence_of[pairs.ends - 1], self._repeats.counts(pairs.hashes)
        is_first = np.ones(len(counts), bool)
        is_first[seconds] = (together < 2) | (2 * together <= np.maximum(counts[seconds], counts[seconds - 1]))
        blocks = is_first.cumsum() - 1
        lengths, sizes = np.bincount(blocks), np.bincount(blocks, words.sentence_sizes)
        return ((lengths >= BLOCK_SENTENCES) | (lengths > 1) & (sizes >= BLOCK_WORDS))[blocks]

    def _is_fixture(self, words: Words, counts: np.ndarray) -> np.ndarray:
        """A greeting, a label, or what never opens a text and is either mostly names or a line of very many texts."""
        hashes, firsts, ends = words.sentences
        seldom_opens = ~words.opens[firsts] & (self._repeats.counts(mix(hashes)) <= np.maximum(1, SELDOM * counts))
        names = words.names_before[ends] - words.names_before[firsts]
        is_names = (names > words.is_name[firsts]) & (2 * names >= ends - firsts) & (words.is_line | ~words.has_stop)
        is_everywhere = words.is_line & (counts >= self._least(LINE_SHARE))
        return (counts >= HABIT) & (words.is_label | seldom_opens & (is_names | is_everywhere))

    def _commonest(self, words: Words) -> list[Passages]:
        """Runs, signatures and menus. A footer repeats with the word before it too, but far less often than alone."""
        kinds, joined = [_runs(words), _signatures(words), _menus(words)], self._least(JOINED_SHARE)
        counts = [self._repeats.counts(passages.hashes) for passages in kinds]
        most = np.zeros(len(words.sentences.hashes), np.int32)
        for passages, own in zip(kinds, counts, strict=True):
            np.maximum.at(most, words.sentence_of[passages.firsts], own)
        return [
            _chosen(passages, (own >= least) & (2 * own > most[words.sentence_of[passages.firsts]]))
            for passages, own, least in zip(kinds, counts, (2, joined, joined), strict=True)
        ]

    def _without_originals(self, passages: Passages, documents: np.ndarray) -> Passages:
        is_first = self._repeats.is_first(passages.hashes, documents[passages.firsts])
        return _chosen(passages, ~is_first | (self._repeats.counts(passages.hashes) >= THREAD_COPIES))


def _chosen(passages: Passages, is_chosen: np.ndarray) -> Passages:
    return Passages(*(part[is_chosen] for part in passages))


def _openings(words: Words) -> Passages:
    hashes, firsts, ends = _chosen(words.sentences, words.opens[words.sentences.firsts])
    return Passages(mix(hashes), firsts, ends)


def _pairs(words: Words) -> Passages:
    hashes, firsts, ends = words.sentences
    return _chosen(Passages(mix(mix(hashes[:-1]) + hashes[1:]), firsts[:-1], ends[1:]), ~words.opens[firsts[1:]])


def _runs(words: Words) -> Passages:
    ends = words.sizes_before.searchsorted(words.sizes_before[:-1] + RUN_WORDS)
    firsts = (ends <= words.sentences.ends[words.sentence_of]).nonzero()[0]
    return words.passages(firsts, ends[firsts])


def _run_on_sentences(words: Words) -> tuple[Passages, np.ndarray]:
    """Where a capital may start a sentence after no full stop, and whether each has more than names to tell it by."""
    firsts = (words.is_name & (words.sentence_of == np.roll(words.sentence_of, 1)) & ~words.opens).nonzero()[0]
    ends = words.sentences.ends[words.sentence_of[firsts]]
    fits = ends - firsts >= SIGNATURE_WORDS.start
    passages, plain_sizes = words.as_sentences(firsts[fits], ends[fits])
    return passages, plain_sizes >= TELLING_WORDS


def _is_set_apart(words: Words, firsts: np.ndarray) -> np.ndarray:
    """What follows "my" or runs on from another name may be a product's name, so it is no evidence."""
    runs_on = words.is_name[firsts - 1] | np.isin(words.hashes[firsts - 1], _function_words())
    return words.follows_mark[firsts] | ~runs_on


def _signatures(words: Words) -> Passages:
    """Ends of sentences that are mostly names, as where "Sent from my iPhone" was joined onto the line before."""
    firsts = (words.is_name & ~words.opens).nonzero()[0]
    ends = words.sentences.ends[words.sentence_of[firsts]]
    names = words.names_before[ends] - words.names_before[firsts]
    fits = np.isin(ends - firsts, SIGNATURE_WORDS) & words.is_name[ends - 1] & (2 * names >= ends - firsts)
    return _apart(words.passages(firsts[fits], ends[fits]), 1)


def _menus(words: Words) -> Passages:
    """Starts of texts that are all names, as where "Home Products Pricing About Contact" runs into a page."""
    firsts, ends = words.opens.nonzero()[0][words.opens.cumsum() - 1], np.arange(len(words)) + 1
    fits = (words.names_before[ends] - words.names_before[firsts] == ends - firsts) & ~np.roll(words.opens, -1)
    fits &= np.isin(ends - firsts, MENU_WORDS) & (words.sentence_of == words.sentence_of[firsts])
    return _apart(words.passages(firsts[fits], ends[fits]), 2)


def _apart(passages: Passages, kind: int) -> Passages:
    """Counted apart from the same words as a sentence or a run."""
    return passages._replace(hashes=passages.hashes + np.uint64(kind))


def _with_names_beside(words: Words, is_shared: np.ndarray) -> np.ndarray:
    """The names and numbers that differ between copies go with the text around them."""
    is_first = np.diff(words.sentence_of * 2 + is_shared, prepend=-2) != 0
    firsts, parts = is_first.nonzero()[0], is_first.cumsum() - 1
    ends = np.append(firsts, len(words))[1:]
    is_names = words.names_before[ends] - words.names_before[firsts] == ends - firsts
    is_closed = np.isin(ends, words.sentences.ends[words.has_stop])
    leads_in = np.append(is_shared & ~words.opens, False)[ends] & ~is_closed
    is_beside = is_shared[firsts - 1] | leads_in
    return is_shared | (is_beside & ~words.opens[firsts] & is_names)[parts]


@cache
def _function_words() -> np.ndarray:
    return Words(list(ENGLISH_WORDS.union(*FUNCTION_WORDS.values()))).hashes
