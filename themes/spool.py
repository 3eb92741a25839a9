"""What is read twice, or is too much for memory, waits on disk."""

import pickle
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any


class Spool:
    """A list in a nameless file, which is filled first and then read any number of times."""

    def __init__(self) -> None:
        self._file, self._count = TemporaryFile(), 0  # noqa: SIM115  (`close` closes it)

    def append(self, item: Any) -> None:
        pickle.dump(item, self._file)
        self._count += 1

    def __iter__(self) -> Iterator[Any]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))

    def close(self) -> None:
        self._file.close()
