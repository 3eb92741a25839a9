"""A file with a line for each result, and beside it the record that lets a later run go on with it.

The record is OUTPUT.resume. Its first line is JSON: `format_version` and the run's `settings`. Each further line has
three fingerprints: of a document's origin, of its content, and of its result's line. It is written ahead of the results
and only grows, so wherever a run is killed, every whole line of results is on record.
"""

import json
import os
import re
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from hybridmatch.formats.text import InputError

from .destination import Destination
from .extraction import Problem, read_text
from .fingerprints import Identity, differences, fingerprint
from .sources import Item
from .writers import LineFormat

FORMAT_VERSION = 1
ENTRY, ENTRY_BYTES = re.compile(rb"([0-9a-f]{16}) ([0-9a-f]{16}) ([0-9a-f]{16})\n"), 51
NO_LINE = -1
REPLACE_IT = "pass --overwrite to start again, or name another --output"


def entry(identity: Identity, text: str, line: bytes) -> bytes:
    return f"{identity.origin()} {identity.content(text)} {fingerprint(line)}\n".encode()


class Journal:
    def __init__(self, destination: Destination, path: Path, line_format: LineFormat, settings: dict[str, Any]) -> None:
        self.destination, self.path, self.format, self.settings = destination, path, line_format, settings
        self.record, self.header = destination.beside(".resume"), line_format.header.encode()
        self.origins = self.contents = np.empty(0, np.uint64)  # of the earlier lines
        self.whole_bytes = self.record_bytes = 0  # where the two files end, but for a line that a kill cut short
        self.claimed = array("q")  # for each item, the earlier line that still holds for it
        self.succeeded = bytearray()  # for each other item, whether it has a line now
        self.kept = np.empty(0, np.int64)
        self.changed, self.is_started = 0, False

    def check_settings(self) -> None:
        with self.record.open("rb") as record:
            try:
                first = json.loads(record.readline())
                is_newer, earlier = first["format_version"] > FORMAT_VERSION, dict(first["settings"])
            except (ValueError, KeyError, TypeError) as error:
                raise InputError(f"Can't resume: {self.record} is damaged. To go on, {REPLACE_IT}.") from error
        if changes := ["a later hybridmatch began it"] if is_newer else differences(earlier, self.settings):
            raise InputError(f"Can't resume: {'; '.join(changes)}. Run it as it was begun, or {REPLACE_IT}.")

    def load(self) -> None:
        """Find each earlier line in the record."""
        lines, tail = array("Q"), b""
        with self.path.open("rb") as file:
            header = file.read(len(self.header))
            if not self.header.startswith(header):
                raise self._foreign(-1)
            for line in file:
                if line.endswith(b"\n"):
                    lines.append(int(fingerprint(line), 16))
                else:
                    tail = line
            self.whole_bytes = file.tell() - len(tail) if lines else 0
        is_open = bytearray([True]) * len(lines)
        self.origins, self.contents = np.zeros((2, len(lines)), np.uint64)
        index, is_ahead = _Index(np.array(lines, np.uint64), is_open), False
        for origin, content, result in self._entries_from_last():
            if (number := index.take(result)) == NO_LINE:
                is_ahead = True
            else:
                self.origins[number], self.contents[number] = int(origin, 16), int(content, 16)
        if any(is_open):
            raise self._foreign(is_open.index(True))
        if tail and not (is_ahead and (self.header or b'{"id": '.startswith(tail[:7]))):
            raise self._foreign(len(lines))

    def remaining(self, items: Iterable[Item], identify: Callable[[Item], Identity]) -> Iterator[Item]:
        """The items to do. None comes until every earlier line is accounted for, so a misfit changes nothing."""
        items, waiting, left = iter(items), [], len(self.origins)
        is_open = bytearray([True]) * left
        by_content, by_origin = _Index(self.contents, is_open), _Index(self.origins, is_open)
        while left and (item := next(items, None)):
            identity = identify(item)
            text = "" if identity.file else read_text(item.read)
            number = NO_LINE if isinstance(text, Problem) else by_content.take(identity.content(text))
            self.claimed.append(number)
            is_changed = number == NO_LINE and by_origin.take(identity.origin()) != NO_LINE
            self.changed += is_changed
            left -= is_changed or number != NO_LINE
            if number == NO_LINE:
                waiting.append(item)
        if left:
            lacking = self.format.id_in(next(self._lines([is_open.index(True)])).decode())
            raise InputError(
                f"Can't resume: {self.destination.name} has results that these inputs lack, such as {lacking}. "
                f"Name the same inputs in the same way, or {REPLACE_IT}."
            )
        self.kept = np.setdiff1d(self.claimed, [NO_LINE])
        if self.changed:
            self._rewrite(self.kept)
        yield from waiting
        waiting.clear()
        yield from items

    def append(self, outcomes: Sequence[tuple[bytes, bytes] | Problem]) -> None:
        """Each is a line and its entry."""
        self.succeeded.extend(not isinstance(outcome, Problem) for outcome in outcomes)
        results = [outcome for outcome in outcomes if not isinstance(outcome, Problem)]
        if not results:  # a mistyped input must not cost the file that was to be replaced
            return
        self._start()
        with self.record.open("ab") as record:
            record.write(b"".join(entry for _, entry in results))
            record.flush()
            os.fsync(record.fileno())  # or a power cut could leave lines that are not on record
        with self.path.open("ab") as file:
            file.write((b"" if file.tell() else self.header) + b"".join(line for line, _ in results))

    def finish(self) -> np.ndarray:
        """Put the lines in the inputs' order, and tell for each item whether it has one."""
        numbers = np.full(len(self.kept) + len(self.succeeded), NO_LINE)
        numbers[: len(self.claimed)] = self.claimed
        is_kept, succeeded = numbers != NO_LINE, np.array(self.succeeded, bool)
        numbers[is_kept] = self.kept.searchsorted(numbers[is_kept])
        numbers[~is_kept] = np.where(succeeded, len(self.kept) + succeeded.cumsum() - 1, NO_LINE)
        order = numbers[numbers != NO_LINE]
        if self.record_bytes:  # a line that was cut short goes, even if nothing follows it
            self._start()
        if (np.diff(order) < 0).any():
            self._rewrite(order)
        return numbers != NO_LINE

    def _start(self) -> None:
        """The results go first, so that old ones never lie beside a new record."""
        if self.is_started:
            return
        with self.path.open("ab") as file:
            file.truncate(self.whole_bytes)
        with self.record.open("ab") as record:
            record.truncate(self.record_bytes)
            if not self.record_bytes:
                record.write(json.dumps({"format_version": FORMAT_VERSION, "settings": self.settings}).encode() + b"\n")
        self.is_started = True

    def _entries_from_last(self) -> Iterator[tuple[bytes, ...]]:
        first, _, entries = self.record.read_bytes().partition(b"\n")
        starts = range(0, len(entries) - ENTRY_BYTES + 1, ENTRY_BYTES)
        self.record_bytes = len(first) + 1 + len(starts) * ENTRY_BYTES
        for start in reversed(starts):
            if found := ENTRY.fullmatch(entries, start, start + ENTRY_BYTES):
                yield found.groups()

    def _lines(self, numbers: Iterable[int]) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            starts = array("q", accumulate(map(len, file), initial=0))[bool(self.header) :]
            for number in numbers:
                file.seek(starts[number])
                yield file.readline()

    def _rewrite(self, numbers: Iterable[int]) -> None:
        with self.destination.open(self.path) as file:
            file.write(self.header)
            file.writelines(self._lines(numbers))
            self.whole_bytes = file.tell()

    def _foreign(self, number: int) -> InputError:
        return InputError(
            f"Can't resume: line {number + 1 + bool(self.header)} of {self.path} is not a result that this command "
            f"wrote. Undo the change, or {REPLACE_IT}."
        )


class _Index:
    """Finds the lines that have a fingerprint, each once. Millions would take gigabytes in a dict."""

    def __init__(self, fingerprints: np.ndarray, is_open: bytearray) -> None:
        order = fingerprints.argsort(kind="stable")
        self.numbers, self.ordered, self.is_open = order.data, fingerprints[order].data, is_open
        self.passed = np.zeros(len(order) + 1, np.int64).data  # at the first of equals, how many of them are gone

    def take(self, fingerprint: str | bytes) -> int:
        wanted = int(fingerprint, 16)
        first = bisect_left(self.ordered, wanted)
        while (place := first + self.passed[first]) < len(self.ordered) and self.ordered[place] == wanted:
            self.passed[first] += 1
            if self.is_open[number := self.numbers[place]]:
                self.is_open[number] = False
                return number
        return NO_LINE
