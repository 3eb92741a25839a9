"""What an earlier run wrote, read back from its output, and so what is left to do."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from hybridmatch.formats.text import InputError

from .sources import Item
from .writers import Format

# A line that begins with an id, as ours do, but goes on otherwise.
FOREIGN_JSON = re.compile(rb'\{"id": (?:-?\d+|"(?:[^"\\]|\\.)*"), "(?!keyphrases": \[[{\]]).{15}')


class Progress:
    def __init__(self, path: Path, line_format: Format) -> None:
        self.path, self.format = path, line_format
        self.kept_bytes = 0
        # Two tables may use the same ids, so a line is also known by a word from each of its phrases.
        self.done: dict[str, list[list[str]]] = {}
        start = (line_format.header or '{"id": ').encode()
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    if number == 1 and not (line.startswith(start) or start.startswith(line)):
                        raise ValueError("it starts otherwise")
                    if not line.endswith(b"\n") and not FOREIGN_JSON.match(line):  # cut short by the kill
                        break
                    if number > 1 or not line_format.header:
                        identifier, phrases = line_format.read(line.decode())
                        words = [word for phrase in phrases for word in re.findall(r"\w+", phrase)[:1]]
                        self.done.setdefault(identifier, []).append(words)
                except (ValueError, KeyError, TypeError) as error:
                    raise InputError(f"Line {number} of {path} is not a result that this command wrote.") from error
                self.kept_bytes += len(line)

    def remaining(self, items: Iterable[Item]) -> Iterator[Item]:
        """The items that are not done. None comes until every line is accounted for, so a misfit changes nothing."""
        waiting = []
        for item in items:
            if not self._tick_off(item):
                waiting.append(item)
            if not self.done:
                yield from waiting
                waiting.clear()
        if self.done:
            raise InputError(
                f"Can't resume: {self.path} has results that these inputs lack, such as {next(iter(self.done))}. "
                "Name the same inputs in the same way."
            )

    def _tick_off(self, item: Item) -> bool:
        if item.id is None or (key := self.format.written_id(item.id)) not in self.done:
            return False
        try:
            if item.is_row and not all(word in item.read() for word in self.done[key][0]):
                return False
        except InputError:
            return False
        self.done[key].pop(0)
        if not self.done[key]:
            del self.done[key]
        return True
