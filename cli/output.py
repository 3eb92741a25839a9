"""Where results go. A file gains whole lines in order, so that after a kill it tells what is left to do."""

import io
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hybridmatch.formats.text import InputError

from .report import write_report
from .writers import FORMATS, Result

FORMAT_BY_SUFFIX = {
    ".csv": "csv",
    ".html": "html",
    ".htm": "html",
    ".txt": "table",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}


class Output:
    def __init__(self, options: Namespace) -> None:
        self.path = Path(options.output) if options.output else None
        self.format_name = options.format or (FORMAT_BY_SUFFIX.get(self.path.suffix.lower()) if self.path else "table")
        if self.format_name is None:
            raise InputError(f"Name {self.path}'s format with --format, or end it in .jsonl, .csv or .html.")
        self.format = FORMATS[self.format_name]
        self.is_report = self.format_name == "html"
        self.lines_path = Path(f"{self.path}.partial") if self.path and self.is_report else self.path
        self.files = [path for path in (self.path, self.lines_path) if path]
        self.done: Counter[str] = Counter()
        self.kept_bytes = 0

        if any(Path(name).resolve() == path.resolve() for name in options.inputs for path in self.files):
            raise InputError(f"{self.path} is also an input.")
        if options.resume:
            self._read_progress()
        elif not options.overwrite and (existing := [path for path in self.files if path.is_file()]):
            raise InputError(f"{existing[0]} exists. Pass --resume to go on with it, or --overwrite to replace it.")

    def is_done(self, identifier: str | int | None) -> bool:
        """Whether an earlier run wrote this document. Ids may repeat, so each line answers for one."""
        if identifier is None or not self.done[key := self.format.written_id(identifier)]:
            return False
        self.done[key] -= 1
        return True

    @contextmanager
    def open(self) -> Iterator[Callable[[Result], None]]:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding=None if self.format_name == "table" else "utf-8", errors="backslashreplace")
        with TemporaryDirectory() as folder, ExitStack() as stack:
            lines_path = self.lines_path or Path(folder, "results.jsonl")
            stream = sys.stdout
            if self.path or self.is_report:
                stream = stack.enter_context(lines_path.open("a", encoding="utf-8", newline=""))
                if lines_path.is_file():
                    stream.truncate(self.kept_bytes)
            stream.write("" if self.kept_bytes else self.format.header)
            yield lambda result: print(self.format.write(result), end="", file=stream, flush=True)
            if self.is_report:
                self._draw_report(lines_path)

    def _draw_report(self, lines_path: Path) -> None:
        if self.path is None:
            write_report(lines_path, sys.stdout)
            return
        with self.path.open("w", encoding="utf-8", errors="replace") as file:
            write_report(lines_path, file)
        lines_path.unlink()

    def _read_progress(self) -> None:
        if self.path is None or self.lines_path is None or self.format_name == "table":
            raise InputError("--resume needs --output, in the format jsonl, csv or html.")
        if not self.lines_path.exists():
            if self.path.exists():
                raise InputError(f"{self.path} is finished, so there is nothing to resume. --overwrite replaces it.")
            return
        start = (self.format.header or '{"id": ').encode()
        with self.lines_path.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    if number == 1 and not (line.startswith(start) or start.startswith(line)):
                        raise ValueError("it starts otherwise")
                    if not line.endswith(b"\n"):  # cut short by the kill
                        break
                    if number > 1 or not self.format.header:
                        self.done[self.format.read_id(line.decode())] += 1
                except ValueError as error:
                    problem = f"line {number} is not {self.format_name} that this command wrote"
                    raise InputError(f"Can't resume {self.lines_path}: {problem}.") from error
                self.kept_bytes += len(line)
