"""Where results go. A file gains whole lines in order, so that after a kill it tells what is left to do."""

import io
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from hybridmatch.formats.text import InputError

from .progress import Progress
from .report import is_report, write_report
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
        if self.format_name == "csv" and (options.explain or options.include_text):
            raise InputError("CSV has no place for --explain or --include-text. Use --format jsonl.")
        self.format = FORMATS[self.format_name]
        self.is_report = self.format_name == "html"
        self.lines_path = Path(f"{self.path}.partial") if self.path and self.is_report else self.path
        self.files = [path for path in (self.path, self.lines_path) if path]
        self.progress: Progress | None = None
        self._protect_inputs([Path(name).resolve() for name in options.inputs])
        if options.resume:
            self._read_progress()
        elif not options.overwrite and (existing := [path for path in self.files if path.is_file()]):
            raise InputError(f"{existing[0]} exists. Pass --resume to go on with it, or --overwrite to replace it.")

    @contextmanager
    def open(self) -> Iterator[Callable[[Result], None]]:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding=None if self.format_name == "table" else "utf-8", errors="backslashreplace")
        kept_bytes = self.progress.kept_bytes if self.progress else 0
        with TemporaryDirectory() as folder, ExitStack() as stack:
            lines_path = self.lines_path or Path(folder, "results.jsonl")
            stream, started = sys.stdout, False
            if to_file := self.path or self.is_report:
                stream = stack.enter_context(lines_path.open("a", encoding="utf-8", newline=""))

            def write(result: Result) -> None:
                nonlocal started
                if not started:  # not before there is a result, so that a mistyped input costs nothing
                    if to_file and lines_path.is_file():
                        stream.truncate(kept_bytes)
                    stream.write("" if kept_bytes else self.format.header)
                    started = True
                print(self.format.write(result), end="", file=stream, flush=True)

            yield write
            if self.is_report and (started or kept_bytes):
                self._draw_report(lines_path)
        if self.lines_path and self.lines_path.is_file() and not self.lines_path.stat().st_size:
            self.lines_path.unlink()

    def _draw_report(self, lines_path: Path) -> None:
        if self.path is None:
            write_report(lines_path, sys.stdout)
            return
        with self.path.open("w", encoding="utf-8", errors="replace") as file:
            write_report(lines_path, file)
        lines_path.unlink()

    def _protect_inputs(self, inputs: list[Path]) -> None:
        """A file in an input folder is an input, unless it holds our own results."""
        if self.path is None:
            return
        path = self.path.resolve()
        if path in inputs:
            raise InputError(f"{self.path} is also an input.")
        if path.is_file() and any(folder in inputs for folder in path.parents) and not is_report(path):
            try:
                Progress(path, self.format)
            except InputError as error:
                raise InputError(f"{self.path} is in an input folder, so it is an input too.") from error

    def _read_progress(self) -> None:
        if self.path is None or self.lines_path is None or self.format_name == "table":
            raise InputError("--resume needs --output, in the format jsonl, csv or html.")
        if self.lines_path.exists():
            self.progress = Progress(self.lines_path, self.format)
        elif self.path.exists():
            raise InputError(f"{self.path} is finished, so there is nothing to resume. --overwrite replaces it.")
