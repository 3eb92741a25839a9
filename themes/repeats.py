"""How many documents have each passage, exactly, for more passages than fit in memory."""

import numpy as np

from .spool import Spool
from .words import mix

HASHES_AT_ONCE = 16_000_000
LAST = np.iinfo(np.uint64).max


class Repeats:
    """`add` all passages, `settle`, and then look them up in the order of their documents."""

    def __init__(self) -> None:
        self._spool, self._size = Spool(), 0

    def add(self, hashes: np.ndarray, documents: np.ndarray) -> None:
        _, places = np.unique(hashes + mix(documents.astype(np.uint64)), return_index=True)
        self._spool.append(hashes[places])
        self._size += len(places)

    def settle(self) -> None:
        """Only what repeats is kept. Hashes are spread evenly, so equal ranges of them are sorted one at a time."""
        parts = self._size // HASHES_AT_ONCE + 1
        width, repeated, counts = np.uint64(LAST // parts), [], []
        for part in range(parts):
            chosen = [np.zeros(0, np.uint64), *(hashes[hashes // width == part] for hashes in self._spool)]
            ordered = np.sort(np.concatenate(chosen))
            again, times = np.unique(ordered[1:][ordered[1:] == ordered[:-1]], return_counts=True)
            repeated.append(again)
            counts.append(times.astype(np.int32) + 1)
        # The last entry stands for all that does not repeat.
        self._hashes = np.concatenate([*repeated, np.array([LAST], np.uint64)])
        self._counts = np.concatenate([*counts, np.ones(1, np.int32)])
        self._first_documents = np.full(len(self._hashes), np.iinfo(np.int32).max, np.int32)

    def counts(self, hashes: np.ndarray) -> np.ndarray:
        return self._counts[self._places(hashes)]

    def is_first(self, hashes: np.ndarray, documents: np.ndarray) -> np.ndarray:
        """Whether no earlier document had each of these passages, which must be ones that repeat."""
        places = self._places(hashes)
        np.minimum.at(self._first_documents, places, documents.astype(np.int32))
        return self._first_documents[places] == documents

    def close(self) -> None:
        self._spool.close()

    def _places(self, hashes: np.ndarray) -> np.ndarray:
        places = self._hashes.searchsorted(hashes)
        return np.where(self._hashes[places] == hashes, places, -1)
