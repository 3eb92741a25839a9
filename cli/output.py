"""Where `extract`'s results go: to a stream, to a journal, or through a journal to a file that is made last."""

import io
import json
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from hybridmatch.formats.text import InputError

from .destination import Destination
from .extraction import Extracted, Extraction, Problem
from .fingerprints import Identity, identify, settings_of
from .journal import REPLACE_IT, Journal, entry
from .sheet import Sheet
from .sources import Item
from .writers import Csv, Format, JsonLines, LineFormat, Table

FORMAT_BY_SUFFIX = {f".{name}": name for name in ("jsonl", "csv", "html", "xlsx", "parquet")}
FORMAT_BY_SUFFIX |= {".ndjson": "jsonl", ".htm": "html", ".txt": "table"}
BINARY_FORMATS = ("xlsx", "parquet")
START_OF_RESULTS = re.compile(
    rb'id,keyphrases,scores[,\n]|\{"id": (?:-?\d+|"(?:[^"\\]|\\.)*"), "keyphrases": \['
    rb'(?:\{"keyphrase": |\]\}|\], "lang)'
)


class Output:
    def __init__(self, options: Namespace) -> None:
        options.format = name = _format_of(options)
        self.options, self.destination = options, Destination(options, _holds_results)
        self.is_sheet = options.keep_columns or name in BINARY_FORMATS
        self.is_made_last = self.is_sheet or name == "html"
        self.format: Format = Table() if name == "table" else JsonLines()
        if name == "csv" and not self.is_made_last:
            self.format = Csv(has_labels=bool(options.labels))
        self.kept = self.changed = self.cut_cells = 0
        path = self.destination.path
        self.results = [path, self.destination.beside(".partial")] if path else []
        self.files = [*self.results, self.destination.beside(".resume")] if path else []
        if options.resume and (path is None or name == "table"):
            raise InputError("--resume needs --output to name a file, in any format but the table.")
        if not (options.resume or options.overwrite) and any(map(Path.exists, self.results)):
            with self.destination.locked():  # before the model is loaded
                self._refuse_existing()

    def write(self, extraction: Extraction, items: Iterable[Item]) -> None:
        with self.destination.locked(), ExitStack() as stack:
            if not (self.options.resume or self.options.overwrite):
                self._refuse_existing()
            if not isinstance(self.format, LineFormat) or not (self.destination.path or self.is_made_last):
                self._stream(extraction, items)
                return
            scratch = self.destination
            if scratch.path is None:
                scratch = copy(scratch)
                scratch.path = Path(stack.enter_context(TemporaryDirectory()), "results")
            path = scratch.beside(".partial" if self.is_made_last else "")
            journal = Journal(scratch, path, self.format, settings_of(extraction))
            if self.options.resume:
                self._load(journal)
            stack.enter_context(self._telling_how_to_go_on(journal))
            sheet = None
            if self.is_sheet:
                sheet = Sheet(self.options, stack.enter_context(TemporaryFile(dir=path.parent)))
                items = sheet.remembering(items)
            known_as = partial(identify, options=self.options)
            finish = partial(_line_and_entry, self.format, self.options.include_text or self.options.format == "html")
            for chunk in extraction.chunks(journal.remaining(items, known_as), known_as, finish):
                journal.append([outcome for _, outcome in chunk])
            has_line = journal.finish()
            self.kept, self.changed = len(journal.kept), journal.changed
            if self.is_made_last and has_line.any():
                self._make(path, sheet, has_line)
                path.unlink()
                journal.record.unlink()

    def _stream(self, extraction: Extraction, items: Iterable[Item]) -> None:
        is_for_terminal = self.options.format == "table" and not self.destination.name
        encoding = sys.stdout.encoding if is_for_terminal else "utf-8"
        finish = partial(_formatted, self.format, self.options.include_text)
        with ExitStack() as stack:
            stream = None
            for chunk in extraction.chunks(items, lambda item: item.id, finish):
                if text := "".join(outcome for _, outcome in chunk if type(outcome) is not Problem):
                    if stream is None:
                        stream, text = stack.enter_context(self.destination.open()), self.format.header + text
                    stream.write(text.encode(encoding, "backslashreplace"))
                    stream.flush()

    def _make(self, results: Path, sheet: Sheet | None, has_line: Iterable[bool]) -> None:
        with self.destination.open() as file:
            if sheet:
                with results.open("rb") as lines:
                    self.cut_cells = sheet.write((json.loads(next(lines)) if has else None for has in has_line), file)
                return
            from .report import write_report

            page = io.TextIOWrapper(file, "utf-8", "replace")
            write_report(results, page)
            page.detach()

    def _refuse_existing(self) -> None:
        for path in filter(Path.exists, self.results):
            raise InputError(f"{path.name} exists. Pass --resume to go on with it, or --overwrite to replace it.")

    def _load(self, journal: Journal) -> None:
        begun = [path for path in self.results if path.exists() and path.stat().st_size]
        if begun and journal.record.exists():
            journal.check_settings()
        if journal.path not in begun:
            if self.destination.path in begun:
                name = self.destination.name
                raise InputError(f"{name} is finished, so there is nothing to resume. --overwrite replaces it.")
        elif journal.record.exists():
            journal.load()
        else:
            raise InputError(
                f"Can't resume: {journal.path.name} has no {journal.record.name} beside it to say how it was made, so "
                "it is left as it is. If hybridmatch 0.2.0 or earlier began it, its results are another model's: "
                f"finish it with that version, {REPLACE_IT}."
            )

    @contextmanager
    def _telling_how_to_go_on(self, journal: Journal) -> Iterator[None]:
        try:
            yield
        except (OSError, KeyboardInterrupt) as error:
            if self.destination.path and (journal.is_started or self.options.resume):
                error.add_note(f"{self.destination.name} is not finished. The same command with --resume goes on.")
            raise


def _format_of(options: Namespace) -> str:
    by_default = "csv" if options.keep_columns else "table"
    name = options.format or (
        FORMAT_BY_SUFFIX.get(Path(options.output).suffix.lower()) if options.output else by_default
    )
    if name is None:
        raise InputError(f"Name {options.output}'s format with --format, or end it in {', '.join(FORMAT_BY_SUFFIX)}.")
    if name in ("csv", *BINARY_FORMATS) and (options.explain or options.include_text):
        raise InputError(f"The format {name} has no place for --explain or --include-text. Use --format jsonl.")
    if name in ("table", "html") and options.keep_columns:
        raise InputError("--keep-columns needs the format csv, xlsx, parquet or jsonl.")
    if name in BINARY_FORMATS and not options.output and sys.stdout.isatty():
        raise InputError(f"The format {name} can't be shown in a terminal. Name a file with --output.")
    return name


def _holds_results(path: Path) -> bool:
    from .report import is_report

    if Path(f"{path}.resume").exists():
        return True
    with path.open("rb") as file:
        return bool(START_OF_RESULTS.match(file.readline(10_000))) or is_report(path)


def _formatted(line_format: Format, with_text: bool, identifier: str | int | None, extracted: Extracted) -> str:
    result = {"id": identifier, "keyphrases": extracted.records, "language": extracted.language}
    return line_format.write(result | {"text": extracted.text} if with_text else result)


def _line_and_entry(
    line_format: Format, with_text: bool, identity: Identity, extracted: Extracted
) -> tuple[bytes, bytes]:
    line = _formatted(line_format, with_text, identity.id, extracted).encode()
    return line, entry(identity, extracted.text, line)
